//! Diagrams: written bare, and read as people type them.
//!
//! Spaces between cells, coordinates round the edge, blank lines and the other letter case are all
//! understood, each only where it cannot be a symbol.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Content, Legend};
use crate::base::diagnostic::{Code, Problem};
use crate::base::{limits, wording};
use crate::model::grid::{Geometry, column_name};
use crate::model::position::Position;

/// One line a row, with no newline after the last.
pub(crate) fn write(legend: &Legend, position: &Position) -> String {
    let geometry = position.geometry();
    let row = |line| -> String {
        (0..geometry.width.into())
            .map(|column| legend.symbol(Content::at(position, geometry.at(column, line))))
            .collect()
    };
    (0..geometry.height.into())
        .map(row)
        .collect::<Vec<_>>()
        .join("\n")
}

pub(crate) struct Diagram {
    pub geometry: Geometry,
    /// In reading order.
    pub cells: Vec<Content>,
    /// Its row numbers ran against the board's, and were followed.
    pub upended: bool,
}

/// A mistake, and the bytes of the text that it is about.
pub(crate) type Fault = (Problem, Range<usize>);

/// A line of the text, or what is left of it, and the offset at which that starts.
type TextLine<'t> = (usize, &'t str);

/// Reads a diagram for `board`, whose size is taken from the diagram if `auto`.
pub(crate) fn read(
    legend: &Legend,
    text: &str,
    board: Geometry,
    auto: bool,
) -> Result<Diagram, Fault> {
    let reader = DiagramReader {
        legend,
        board,
        auto,
        space: legend.content(" "),
    };
    let mut lines: Vec<TextLine> = Vec::new();
    let mut at = 0;
    for line in text.split('\n') {
        lines.push((at, line));
        at += line.len() + 1;
    }
    let lines = reader.without_blank_ends(&lines);
    let (mut rows, lettered) = reader.without_letters(lines);
    let numbered_down = reader.strip_numbers(&mut rows, lettered);
    if rows.is_empty() || (!auto && rows.len() != usize::from(board.height)) {
        let wanted = if auto {
            String::new()
        } else {
            format!(", but the board has {}", board.height)
        };
        let problem = Problem::new(
            Code::BadDiagram,
            format!(
                "the diagram has {}{wanted}",
                wording::counted(rows.len(), "row")
            ),
        );
        let (at, line) = rows
            .get(usize::from(board.height))
            .or(rows.last())
            .copied()
            .unwrap_or((0, ""));
        return Err((problem.help(reader.size_help()), at..at + line.len()));
    }
    limits::BOARD_SIDE
        .check(rows.len())
        .map_err(|problem| (problem, 0..1))?;
    let mut rows = rows
        .into_iter()
        .map(|row| reader.row(row))
        .collect::<Result<Vec<_>, _>>()?;

    let upended = rows.len() > 1 && numbered_down.is_some_and(|down| down != board.rows_down);
    if upended {
        rows.reverse();
    }
    let width = if auto {
        rows.iter().map(Vec::len).max().unwrap_or(0).max(1)
    } else {
        board.width.into()
    };
    let geometry = Geometry {
        width: width as u16,
        height: rows.len() as u16,
        ..board
    };
    for row in &mut rows {
        row.resize(width, Content::EMPTY);
    }
    Ok(Diagram {
        geometry,
        cells: rows.concat(),
        upended,
    })
}

struct DiagramReader<'a> {
    legend: &'a Legend,
    board: Geometry,
    auto: bool,
    /// What a space stands for, if it is a symbol.
    space: Option<Content>,
}

impl DiagramReader<'_> {
    fn without_blank_ends<'l, 't>(&self, mut lines: &'l [TextLine<'t>]) -> &'l [TextLine<'t>] {
        // Where a space is a cell, a line of them may be a row. Empty lines go first.
        let needed = if self.space.is_some() && !self.auto {
            self.board.height.into()
        } else {
            0
        };
        for blank in [
            |line: &str| line.is_empty(),
            |line: &str| line.trim().is_empty(),
        ] {
            while lines.len() > needed {
                match lines {
                    [rest @ .., last] if blank(last.1) => lines = rest,
                    [first, rest @ ..] if blank(first.1) => lines = rest,
                    _ => break,
                }
            }
        }
        lines
    }

    /// Drops the column letters above and below, and says whether there were any.
    fn without_letters<'t>(&self, mut lines: &[TextLine<'t>]) -> (Vec<TextLine<'t>>, bool) {
        let all = lines.len();
        let is_header = |line: &str, rows: usize| {
            let Some(columns) = lettered_columns(line) else {
                return false;
            };
            let could_be_row = line
                .split_whitespace()
                .flat_map(|word| word.graphemes(true))
                .all(|s| self.content(s).is_some());
            if self.auto {
                !could_be_row
            } else {
                columns == u32::from(self.board.width)
                    && (!could_be_row || rows > self.board.height.into())
            }
        };
        if let [first, rest @ ..] = lines
            && is_header(first.1, lines.len())
        {
            lines = rest;
        }
        if let [rest @ .., last] = lines
            && is_header(last.1, lines.len())
        {
            lines = rest;
        }
        (lines.to_vec(), lines.len() < all)
    }

    /// Drops the row numbers from either side, and says whether they grew downwards.
    fn strip_numbers(&self, rows: &mut [TextLine], lettered: bool) -> Option<bool> {
        let count = rows.len();
        let digits_are_symbols =
            ('0'..='9').any(|digit| self.legend.claimed(&digit.to_string()).is_some());
        let too_wide = |rows: &[TextLine]| {
            let cells = |row: &TextLine| {
                row.1
                    .split_whitespace()
                    .map(|word| word.graphemes(true).count())
                    .sum::<usize>()
            };
            rows.iter().all(|row| cells(row) > self.board.width.into())
        };
        let mut order = None;
        for left in [true, false] {
            if digits_are_symbols
                && !(if self.auto {
                    lettered && left
                } else {
                    too_wide(rows)
                })
            {
                continue;
            }
            let numbered = |down: bool| -> Option<Vec<TextLine>> {
                let number = |line: usize| if down { line + 1 } else { count - line }.to_string();
                rows.iter()
                    .enumerate()
                    .map(|(line, &row)| strip_number(row, &number(line), left))
                    .collect()
            };
            let usual = order.unwrap_or(self.board.rows_down);
            if let Some((down, stripped)) = [usual, !usual]
                .into_iter()
                .find_map(|down| Some((down, numbered(down)?)))
            {
                rows.copy_from_slice(&stripped);
                order = Some(down);
            }
        }
        order
    }

    fn row(&self, (start, line): TextLine) -> Result<Vec<Content>, Fault> {
        let line = if self.space.is_none_or(|space| space == Content::EMPTY) {
            line.trim_end()
        } else {
            line
        };
        let whole = start..start + line.len();
        let width = usize::from(self.board.width);
        let mut cells = Vec::new();
        let mut spaced = true;
        for (at, symbol) in line.grapheme_indices(true) {
            let blank = symbol.trim().is_empty();
            spaced &= blank || cells.len() % 2 == 0;
            match (self.content(symbol), self.space) {
                (Some(content), _) => cells.push(content),
                (None, Some(space)) if symbol == "\t" => {
                    cells.resize((cells.len() / 8 + 1) * 8, space)
                }
                (None, _) if blank => {}
                (None, _) => {
                    return Err((self.unknown(symbol), start + at..start + at + symbol.len()));
                }
            }
            limits::BOARD_SIDE
                .check(cells.len() / 2)
                .map_err(|problem| (problem, whole.clone()))?;
        }
        if self.auto {
            limits::BOARD_SIDE
                .check(cells.len())
                .map_err(|problem| (problem, whole.clone()))?;
        } else if self.space.is_some() && spaced && cells.len() == 2 * width - 1 {
            cells = cells.into_iter().step_by(2).collect();
        } else if let Some(space) = self.space.filter(|_| cells.len() < width) {
            // Editors drop trailing spaces.
            cells.resize(width, space);
        } else if cells.len() != width {
            let message = format!(
                "this row has {}, but the board is {width} wide",
                wording::counted(cells.len(), "cell")
            );
            return Err((
                Problem::new(Code::BadDiagram, message).help(self.size_help()),
                whole,
            ));
        }
        Ok(cells)
    }

    fn content(&self, symbol: &str) -> Option<Content> {
        let other_case = || {
            self.legend
                .claimed(&symbol.to_uppercase())
                .or_else(|| self.legend.claimed(&symbol.to_lowercase()))
        };
        self.legend.content(symbol).or_else(other_case)
    }

    fn unknown(&self, symbol: &str) -> Problem {
        let empty = self.legend.symbol(Content::EMPTY);
        let others = self
            .legend
            .symbols
            .iter()
            .filter(|entry| entry.0 != empty)
            .map(|entry| (entry.0.as_str(), entry.1));
        let known = [(empty, Content::EMPTY)].into_iter().chain(others);
        let known =
            known.map(|(symbol, content)| format!("`{symbol}` {}", self.legend.describe(content)));
        Problem::new(
            Code::BadDiagram,
            format!(
                "`{}` is not a symbol of this game",
                wording::clip(symbol, 8)
            ),
        )
        .help(format!("the symbols are {}", wording::listed(known, 16)))
    }

    fn size_help(&self) -> String {
        if self.auto {
            return "write a line for each row".into();
        }
        let Geometry { width, height, .. } = self.board;
        format!(
            "write {} of {}, or declare another `board`",
            wording::counted(height, "row"),
            wording::counted(width, "cell")
        )
    }
}

/// How many columns a line names, if it is their letters in order. Go's diagrams leave out `i`.
fn lettered_columns(line: &str) -> Option<u32> {
    let letters = line
        .split_whitespace()
        .collect::<String>()
        .to_ascii_lowercase();
    let mut rest = letters.as_str();
    let mut columns = 0;
    for name in (1..).map(column_name) {
        match rest.strip_prefix(&name) {
            Some(after) => (rest, columns) = (after, columns + 1),
            None if name == "i" => {}
            None => break,
        }
    }
    (rest.is_empty() && columns > 0).then_some(columns)
}

/// The row without its number and the one space beside that.
fn strip_number<'t>((start, line): TextLine<'t>, number: &str, left: bool) -> Option<TextLine<'t>> {
    if left {
        let rest = line.trim_start().strip_prefix(number)?;
        let rest = rest.strip_prefix([' ', '\t']).unwrap_or(rest);
        Some((start + line.len() - rest.len(), rest))
    } else {
        let rest = line.trim_end().strip_suffix(number)?;
        Some((start, rest.strip_suffix([' ', '\t']).unwrap_or(rest)))
    }
}
