//! A cell by its name.

use std::fmt;

/// A column and a row, both from 1. It belongs to no board, so it outlives one, and may lie beyond
/// it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(C)]
pub(crate) struct Cell {
    pub col: u32,
    pub row: u32,
}

impl Cell {
    /// Where a step off the board leads.
    pub const OUTSIDE: Self = Self { col: 0, row: 0 };

    /// Reads one to three letters and a number from 1, in either case.
    pub fn parse(name: &str) -> Option<Self> {
        let letters = name.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (column, row) = name.split_at(letters);
        if !(1..=3).contains(&letters) || !row.starts_with(|c| matches!(c, '1'..='9')) {
            return None;
        }
        let col = column.bytes().fold(0, |col, letter| {
            col * 26 + u32::from(letter.to_ascii_lowercase() - b'a') + 1
        });
        Some(Self {
            col,
            row: row.parse::<i32>().ok()? as u32,
        })
    }
}

/// `a` to `z`, then `aa`, as in a spreadsheet.
pub(crate) fn column_name(col: u32) -> String {
    if col == 0 {
        String::new()
    } else {
        format!(
            "{}{}",
            column_name((col - 1) / 26),
            (b'a' + ((col - 1) % 26) as u8) as char
        )
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::OUTSIDE {
            f.write_str("outside")
        } else {
            write!(f, "{}{}", column_name(self.col), self.row)
        }
    }
}
