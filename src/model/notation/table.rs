//! Tables of numbers, which is how a layer is written and read.

use std::fmt::Write;

use super::diagram::Fault;
use crate::base::diagnostic::{Code, Problem};
use crate::base::{limits, text, wording};
use crate::model::grid::{Geometry, Layer};

/// One line a row, with no newline after the last. Gives up once `out` is longer than `most`.
pub(crate) fn write(layer: &Layer, out: &mut String, most: usize) {
    let geometry = layer.geometry();
    for line in 0..geometry.height {
        if out.len() > most {
            return;
        }
        out.push_str(if line > 0 { "\n" } else { "" });
        for column in 0..geometry.width {
            let index = geometry.at(column, line);
            out.push_str(if column > 0 { " " } else { "" });
            if geometry.has(index) {
                _ = write!(out, "{}", layer.numbers()[index as usize])
            } else {
                out.push(' ')
            }
        }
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
    if board.has_holes() {
        return read_round_holes(text, &rows, board);
    }
    let free = sizing == Sizing::Free;
    let mut numbers = Vec::new();
    let mut width = (!free).then_some(board.width as usize);
    for &row in rows.iter().take(if free {
        usize::MAX
    } else {
        board.height as usize
    }) {
        let before = numbers.len();
        let in_words =
            row.contains(char::is_whitespace) || (board.width == 1 && sizing == Sizing::Fixed);
        numbers.extend(numbers_in(text, row, in_words)?);
        let count = numbers.len() - before;
        let width = *width.get_or_insert(numbers.len());
        limits::BOARD_AREA
            .check(numbers.len())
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
    if rows.is_empty() || (!free && rows.len() != board.height as usize) {
        let wanted = if free {
            String::new()
        } else {
            format!(", but the board has {}", board.height)
        };
        let row = rows
            .get(board.height as usize)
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
    Ok(Layer::new(
        if free {
            board.resized(width.unwrap_or(1), rows.len())
        } else {
            board
        },
        numbers,
    ))
}

/// A row has a number for each of its cells; or else for each column, with 0 in the holes.
fn read_round_holes(text: &str, rows: &[&str], board: Geometry) -> Result<Layer, Fault> {
    let wrong_size = |message: String, row: &str| {
        (
            Problem::new(Code::BadDiagram, message)
                .help("write a number for each cell, and none for a hole"),
            text::range_in(text, row),
        )
    };
    let lines: Vec<u32> = (0..board.height)
        .filter(|&line| board.indices_in(line).next().is_some())
        .collect();
    let rows: Vec<&str> = rows.iter().copied().filter(|row| !row.is_empty()).collect();
    if rows.len() != lines.len() {
        let message = format!(
            "the table has {}, but the board has {}",
            wording::counted(rows.len(), "row"),
            lines.len()
        );
        return Err(wrong_size(message, rows.last().unwrap_or(&&text[..0])));
    }
    let mut all = vec![0; board.size()];
    for (line, row) in lines.into_iter().zip(rows) {
        let cells = board.indices_in(line).count();
        let mut numbers = numbers_in(text, row, row.contains(char::is_whitespace) || cells == 1)?;
        if numbers.len() == board.width as usize {
            let mut indices = board.at(0, line)..;
            numbers.retain(|&number| {
                indices.next().is_some_and(|index| board.has(index)) || number != 0
            });
        }
        if numbers.len() != cells {
            let found = wording::counted(numbers.len(), "number");
            return Err(wrong_size(
                format!(
                    "this row has {found}, but row {} of the board has {cells}",
                    board.row_of(line)
                ),
                row,
            ));
        }
        for (index, number) in board.indices_in(line).zip(numbers) {
            all[index as usize] = number;
        }
    }
    Ok(Layer::new(board, all))
}

/// Those of one row of a text: its words, or else its digits.
fn numbers_in(text: &str, row: &str, in_words: bool) -> Result<Vec<i64>, Fault> {
    let read =
        |word| number(word, in_words).map_err(|problem| (problem, text::range_in(text, word)));
    if in_words {
        row.split_whitespace().map(read).collect()
    } else {
        row.split_inclusive(|_| true).map(read).collect()
    }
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
