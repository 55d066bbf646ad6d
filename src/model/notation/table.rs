//! Tables of numbers, which is how a layer is written and read.

use std::fmt::Write;

use super::diagram::Fault;
use crate::base::diagnostic::{Code, Problem};
use crate::base::{limits, text, wording};
use crate::model::grid::{Geometry, Layer};

/// One line a row, with no newline after the last. Gives up once `out` is longer than `most`.
pub(crate) fn write(layer: &Layer, out: &mut String, most: usize) {
    for (line, row) in layer.rows().enumerate() {
        if out.len() > most {
            return;
        }
        out.push_str(if line > 0 { "\n" } else { "" });
        row.iter().enumerate().for_each(|(column, number)| {
            _ = write!(out, "{}{number}", if column > 0 { " " } else { "" })
        });
    }
}

pub(crate) fn written(layer: &Layer) -> String {
    let mut out = String::new();
    write(layer, &mut out, usize::MAX);
    out
}

/// How the size of a table is settled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sizing {
    Fixed,
    /// The board is `auto`, but holds pieces or marks.
    Occupied,
    /// The table says.
    Free,
}

pub(crate) fn read(text: &str, board: Geometry, sizing: Sizing) -> Result<Layer, Fault> {
    let range = |part: &str| text::range_in(text, part);
    let wrong_size = |message: String, row: &str| {
        let help = match sizing {
            Sizing::Free => "write a line for each row, with as many numbers in each".into(),
            Sizing::Occupied => {
                "an `auto` board takes a table's size only while it has no pieces or marks".into()
            }
            Sizing::Fixed => format!(
                "write {} of {}, or declare another `board`",
                wording::counted(board.height, "row"),
                wording::counted(board.width, "number")
            ),
        };
        (
            Problem::new(Code::BadDiagram, message).help(help),
            range(row),
        )
    };
    // The DOS end-of-file mark may follow the last row.
    let rows: Vec<&str> = text
        .trim_matches(|c: char| c.is_whitespace() || c == '\x1a')
        .lines()
        .map(str::trim)
        .collect();
    let free = sizing == Sizing::Free;
    let mut numbers = Vec::new();
    let mut width = (!free).then_some(usize::from(board.width));
    for &row in rows.iter().take(if free {
        limits::BOARD_SIDE.most + 1
    } else {
        board.height.into()
    }) {
        let before = numbers.len();
        let in_words =
            row.contains(char::is_whitespace) || (board.width == 1 && sizing == Sizing::Fixed);
        let mut add = |word: &str| {
            number(word, in_words)
                .map(|number| numbers.push(number))
                .map_err(|problem| (problem, range(word)))
        };
        if in_words {
            row.split_whitespace().try_for_each(&mut add)?
        } else {
            row.split_inclusive(|_| true).try_for_each(&mut add)?
        }
        let count = numbers.len() - before;
        let width = *width.get_or_insert(numbers.len());
        limits::BOARD_SIDE
            .check(width)
            .map_err(|problem| (problem, range(row)))?;
        if count != width {
            let other = if free {
                format!("the first has {width}")
            } else {
                format!("the board is {width} wide")
            };
            return Err(wrong_size(
                format!(
                    "this row has {}, but {other}",
                    wording::counted(count, "number")
                ),
                row,
            ));
        }
    }
    if rows.is_empty() || (!free && rows.len() != usize::from(board.height)) {
        let wanted = if free {
            String::new()
        } else {
            format!(", but the board has {}", board.height)
        };
        let row = rows
            .get(usize::from(board.height))
            .or(rows.last())
            .map_or(&text[..0], |row| row);
        return Err(wrong_size(
            format!(
                "the table has {}{wanted}",
                wording::counted(rows.len(), "row")
            ),
            row,
        ));
    }
    limits::BOARD_SIDE
        .check(rows.len())
        .map_err(|problem| (problem, range(rows[0])))?;
    Ok(Layer::new(
        Geometry {
            width: width.unwrap_or(1) as u16,
            height: rows.len() as u16,
            ..board
        },
        numbers,
    ))
}

#[inline]
fn number(word: &str, in_words: bool) -> Result<i64, Problem> {
    (if word == "." { "0" } else { word }).parse().map_err(|_| {
        let help = if in_words {
            "a number is digits, perhaps after a sign, and fits in 64 bits; `.` is 0"
        } else {
            "a row with no spaces has one digit a cell; for any other form, write `numbers[all] = ints(text)`"
        };
        Problem::new(Code::BadDiagram, format!("`{}` is not a number", wording::clip(word, 40))).help(help)
    })
}
