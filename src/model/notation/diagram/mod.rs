//! Diagrams: written bare, and read as people type them.
//!
//! Spaces between cells, coordinates round the edge, blank lines and the other letter case are all
//! understood, each only where it cannot be a symbol.

mod fenced;
mod shaped;

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::Face;
use super::frame::{Frame, Patch};
use super::{Content, Legend};
use crate::base::diagnostic::{Code, Problem};
use crate::base::{limits, wording};
use crate::model::grid::{Geometry, column_name};
use crate::model::grid::{Index, Piece};
use crate::model::position::Position;
use crate::model::position::{Fences, Pile};

/// One line a row, with no newline after the last.
pub(crate) fn write(legend: &Legend, position: &Position) -> String {
    let geometry = position.geometry();
    let entry = |index| legend.entry(Content::at(position, index), position.buried(index));
    if !legend.fences.is_empty() {
        let frame = Frame {
            legend,
            geometry,
            columns: 0..geometry.width,
            lines: 0..geometry.height,
            is_labelled: false,
            color: false,
        };
        let cell = |index| Patch {
            is_cell: true,
            ..entry(index).as_ref().into()
        };
        return frame
            .draw(&cell, &|index| position.fences(index))
            .trim_end_matches('\n')
            .into();
    }
    let cell = |index| {
        if geometry.has(index) {
            entry(index)
        } else {
            " ".into()
        }
    };
    let row = |line| -> String {
        (0..geometry.width)
            .map(|column| cell(geometry.at(column, line)))
            .collect()
    };
    (0..geometry.height).map(row).collect::<Vec<_>>().join("\n")
}

pub(crate) struct Diagram {
    pub geometry: Geometry,
    /// In reading order.
    pub cells: Vec<Content>,
    /// Its row numbers ran against the board's, and were followed.
    pub upended: bool,
    /// What lies under the top pieces.
    pub piles: BTreeMap<Index, Pile>,
    pub fences: BTreeMap<Index, Fences>,
}

impl Diagram {
    fn empty(geometry: Geometry) -> Self {
        let cells = vec![Content::EMPTY; geometry.size()];
        Self {
            geometry,
            cells,
            upended: false,
            piles: BTreeMap::new(),
            fences: BTreeMap::new(),
        }
    }

    fn put(&mut self, index: Index, (content, buried): Entry) {
        self.cells[index as usize] = content;
        if !buried.is_empty() {
            self.piles.insert(index, buried);
        }
    }

    pub fn face(&self, index: Index) -> Face {
        Face {
            buried: self
                .piles
                .get(&index)
                .map_or(Vec::new(), |pile| pile.to_vec()),
            fences: self.fences.get(&index).copied().unwrap_or_default(),
            ..self.cells[index as usize].into()
        }
    }
}

/// What is on one cell, and what lies under that.
type Entry = (Content, Pile);

/// The cells of a row, and the piles by their columns.
#[derive(Default)]
struct Row {
    cells: Vec<Content>,
    piles: Vec<(usize, Pile)>,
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
        brackets: legend.brackets(),
    };
    let mut lines: Vec<TextLine> = Vec::new();
    let mut at = 0;
    for line in text.split('\n') {
        lines.push((at, line));
        at += line.len() + 1;
    }
    if let Some(framed) = reader.framed(&lines) {
        return reader.fenced(framed);
    }
    let lines = reader.without_blank_ends(&lines);
    if board.is_shaped() {
        return reader.shaped(lines);
    }
    let (mut rows, lettered) = reader.without_letters(lines);
    let numbered_down = reader.strip_numbers(&mut rows, lettered);
    if rows.is_empty() || (!auto && rows.len() != board.height as usize) {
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
            .get(board.height as usize)
            .or(rows.last())
            .copied()
            .unwrap_or((0, ""));
        return Err((problem.help(reader.size_help()), at..at + line.len()));
    }

    let mut rows = rows
        .into_iter()
        .map(|row| reader.row(row))
        .collect::<Result<Vec<_>, _>>()?;

    let upended = rows.len() > 1 && numbered_down.is_some_and(|down| down != board.rows_down);
    if upended {
        rows.reverse();
    }
    let width = if auto {
        rows.iter()
            .map(|row| row.cells.len())
            .max()
            .unwrap_or(0)
            .max(1)
    } else {
        board.width as usize
    };
    limits::BOARD_AREA
        .check(width * rows.len())
        .map_err(|problem| (problem, 0..1))?;
    let mut diagram = Diagram {
        upended,
        ..Diagram::empty(board.resized(width, rows.len()))
    };
    for (line, row) in rows.into_iter().enumerate() {
        diagram.cells[line * width..][..row.cells.len()].copy_from_slice(&row.cells);
        diagram.piles.extend(
            row.piles
                .into_iter()
                .map(|(column, pile)| ((line * width + column) as Index, pile)),
        );
    }
    Ok(diagram)
}

struct DiagramReader<'a> {
    legend: &'a Legend,
    board: Geometry,
    auto: bool,
    /// What a space stands for, if it is a symbol.
    space: Option<Content>,
    brackets: [&'static str; 2],
}

impl DiagramReader<'_> {
    fn without_blank_ends<'l, 't>(&self, mut lines: &'l [TextLine<'t>]) -> &'l [TextLine<'t>] {
        // Where a space is a cell, a line of them may be a row. Empty lines go first.
        let needed = if self.space.is_some() && !self.auto {
            self.board.height as usize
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
                columns == self.board.width && (!could_be_row || rows > self.board.height as usize)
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
            let cells = |row: TextLine| {
                self.symbols(row)
                    .filter(|symbol| !symbol.1.trim().is_empty())
                    .count()
            };
            rows.iter()
                .all(|&row| cells(row) > self.board.width as usize)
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

    fn row(&self, (start, line): TextLine) -> Result<Row, Fault> {
        let line = if self.space.is_none_or(|space| space == Content::EMPTY) {
            line.trim_end()
        } else {
            line
        };
        let whole = start..start + line.len();
        let width = self.board.width as usize;
        let Row {
            mut cells,
            mut piles,
        } = Row::default();
        let mut spaced = true;
        for (at, symbol) in self.symbols((start, line)) {
            let blank = symbol.trim().is_empty();
            spaced &= blank || cells.len() % 2 == 0;
            match (self.content(symbol), self.space) {
                (Some(content), _) => cells.push(content),
                (None, Some(space)) if symbol == "\t" => {
                    cells.resize((cells.len() / 8 + 1) * 8, space)
                }
                (None, _) if blank => {}
                (None, _) => {
                    let (content, buried) = self
                        .entry(symbol)
                        .map_err(|problem| (problem, at..at + symbol.len()))?;
                    piles.extend((!buried.is_empty()).then_some((cells.len(), buried)));
                    cells.push(content);
                }
            }
            limits::BOARD_AREA
                .check(cells.len() / 2)
                .map_err(|problem| (problem, whole.clone()))?;
        }
        if self.auto {
            return Ok(Row { cells, piles });
        }
        if self.space.is_some() && spaced && cells.len() == 2 * width - 1 {
            for (column, _) in &mut piles {
                *column /= 2;
            }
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
        Ok(Row { cells, piles })
    }

    /// Each character of a line, or each pile in its brackets, with its offset in the text.
    fn symbols<'t>(&self, (start, line): TextLine<'t>) -> impl Iterator<Item = (usize, &'t str)> {
        let [open, close] = self.brackets;
        let mut characters = line.grapheme_indices(true);
        std::iter::from_fn(move || {
            let (at, symbol) = characters.next()?;
            if symbol != open {
                return Some((start + at, symbol));
            }
            let end = characters
                .find(|later| later.1 == close)
                .map_or(line.len(), |(end, _)| end + close.len());
            Some((start + at, &line[at..end]))
        })
    }

    fn entry(&self, symbol: &str) -> Result<Entry, Problem> {
        let [open, close] = self.brackets;
        let Some(inside) = symbol
            .strip_prefix(open)
            .and_then(|rest| rest.strip_suffix(close))
        else {
            return Ok((
                self.content(symbol).ok_or_else(|| self.unknown(symbol))?,
                Pile::new(),
            ));
        };
        let mut whole = Content::EMPTY;
        let mut pile = Pile::new();
        for symbol in inside
            .graphemes(true)
            .rev()
            .filter(|symbol| !symbol.trim().is_empty())
        {
            let content = self.content(symbol).ok_or_else(|| self.unknown(symbol))?;
            whole.marks |= content.marks;
            pile.push(content.piece);
        }
        if pile.is_empty() || (pile.len() > 1 && pile.contains(&Piece::NONE)) {
            let problem = Problem::new(
                Code::BadDiagram,
                format!("`{}` is not a pile", wording::clip(symbol, 20)),
            );
            return Err(problem.help("a pile is pieces alone, bottom first"));
        }
        limits::PILE_HEIGHT.check(pile.len())?;
        whole.piece = pile.remove(0);
        Ok((whole, pile))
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
        let problem = Problem::new(
            Code::BadDiagram,
            format!(
                "`{}` is not a symbol of this game",
                wording::clip(symbol, 8)
            ),
        )
        .help(format!("the symbols are {}", wording::listed(known, 16)));
        let [open, close] = self.brackets;
        match self.legend.fences.is_empty() {
            _ if symbol.starts_with(open) => problem.note(format!("this pile has no `{close}`")),
            true if symbol == "+" => {
                problem.note("a diagram of a maze needs a fence: declare `fence wall` first")
            }
            false if symbol.contains(['|', '-', '/', '\\', '_']) => {
                problem.note("a fence stands in line with the `+` at its two ends")
            }
            _ => problem,
        }
    }

    fn size_help(&self) -> String {
        if self.auto {
            return "write a line for each row".into();
        }
        let crate::model::grid::Topology { width, height, .. } = *self.board;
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
