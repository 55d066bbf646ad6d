//! A picture's caption: wrapped words, and under them a table of the players' states.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::paint::INK;
use crate::base::escape::escaped;
use crate::script::run::Caption;

/// No character of one column is wider, on average.
const LETTER: i64 = 9;
const LINE: i64 = 22;
/// A line has room for so many characters, however narrow the board.
const LEAST_COLUMNS: usize = 40;
const MOST_LINES: usize = 40;

pub(super) struct CaptionBlock<'c> {
    lines: Vec<String>,
    table: &'c [Vec<String>],
    /// Of each column of the table.
    widths: Vec<i64>,
}

impl<'c> CaptionBlock<'c> {
    pub fn new(caption: &'c Caption, room: i64) -> Self {
        let columns = LEAST_COLUMNS.max((room / LETTER) as usize);
        let lines = textwrap::wrap(&caption.brief, columns)
            .into_iter()
            .filter(|line| !line.is_empty());
        let mut lines: Vec<String> = lines.map(Into::into).collect();
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES - 1.., ["…".to_owned()]);
        }
        let width = |column: usize| {
            caption
                .table
                .iter()
                .map(|row| row[column].width() as i64 * LETTER + 20)
                .max()
        };
        let widths = (0..caption.table.first().map_or(0, Vec::len))
            .filter_map(width)
            .collect();
        Self {
            lines,
            table: &caption.table,
            widths,
        }
    }

    pub fn width(&self) -> i64 {
        let lines = self.lines.iter().map(|line| line.width() as i64 * LETTER);
        lines.fold(self.widths.iter().sum(), i64::max)
    }

    pub fn height(&self) -> i64 {
        (self.lines.len() + self.table.len()) as i64 * LINE
    }

    /// Centred on `middle`, downwards from `top`.
    pub fn svg(&self, middle: i64, top: i64) -> String {
        let mut out = format!(
            "<g class=\"caption\" font-size=\"16\" fill=\"{INK}\" text-anchor=\"middle\">\n"
        );
        let mut y = top;
        for line in &self.lines {
            y += LINE;
            _ = writeln!(
                out,
                r#"<text x="{middle}" y="{}">{}</text>"#,
                y - 6,
                escaped(line)
            );
        }
        let across: i64 = self.widths.iter().sum();
        for (n, row) in self.table.iter().enumerate() {
            y += LINE;
            let mut x = middle - across / 2;
            if n == 0 {
                _ = writeln!(out, r##"<path d="M{x} {y}h{across}" stroke="#b9b5ab"/>"##);
            }
            for (entry, width) in row.iter().zip(&self.widths) {
                _ = writeln!(
                    out,
                    r#"<text x="{}" y="{}" font-size="15">{}</text>"#,
                    x + width / 2,
                    y - 5,
                    escaped(entry)
                );
                x += width;
            }
        }
        out + "</g>\n"
    }
}
