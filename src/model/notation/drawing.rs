//! A board drawn for people: with coordinates, chosen cells marked, and cut to a window when it is
//! large.

use std::collections::BTreeSet;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::frame::{Frame, Patch};
use super::{Content, Face, Legend};
use crate::base::{ansi, escape};
use crate::model::grid::Topology;
use crate::model::grid::{CellSet, Geometry, Index, Piece, column_name};
use crate::model::position::Position;

/// The most columns and rows that a diagnostic draws.
const NEARBY: (usize, usize) = (19, 19);
const PIECE_COLORS: [&str; 6] = ["1;36", "1;33", "1;35", "1;32", "1;31", "1;34"];

pub(crate) struct Drawing<'a> {
    pub legend: &'a Legend,
    pub geometry: Geometry,
    pub face: &'a dyn Fn(Index) -> Face,
    /// Drawn in brackets, and kept inside the window.
    pub marked: &'a CellSet,
    /// Drawn in parentheses.
    pub targets: Option<&'a CellSet>,
    pub color: bool,
}

/// The part of a position round some cells, with those in brackets.
pub(crate) fn around(legend: &Legend, position: &Position, marked: &CellSet) -> String {
    around_faces(
        legend,
        position.geometry(),
        &|index| Face::at(legend, position, index),
        marked,
    )
}

pub(crate) fn around_faces(
    legend: &Legend,
    geometry: Geometry,
    face: &dyn Fn(Index) -> Face,
    marked: &CellSet,
) -> String {
    Drawing {
        legend,
        geometry,
        face,
        marked,
        targets: None,
        color: false,
    }
    .within(NEARBY)
}

/// The cells that look otherwise than they did on the same board.
pub(crate) fn changed(legend: &Legend, before: Option<&Position>, position: &Position) -> CellSet {
    let geometry = position.geometry();
    let before = before.filter(|before| before.geometry() == geometry);
    let differs = |&index: &Index| {
        before.is_some_and(|before| {
            Face::at(legend, before, index) != Face::at(legend, position, index)
        })
    };
    CellSet::of(geometry, geometry.indices().filter(differs))
}

/// The whole board with its coordinates, in a form that `setup` reads unless it shows numbers.
pub(crate) fn plain(legend: &Legend, position: &Position) -> String {
    let geometry = position.geometry();
    let face = &|index| Face::at(legend, position, index);
    let marked = &CellSet::new(geometry);
    let drawing = Drawing {
        legend,
        geometry,
        face,
        marked,
        targets: None,
        color: false,
    };
    drawing.lines(0..geometry.width, 0..geometry.height, false)
}

/// Two drawings next to each other, each under its title.
pub(crate) fn side_by_side(left: (&str, &str), right: (&str, &str)) -> String {
    let lines = |(title, drawing): (&str, &str)| -> Vec<String> {
        [title]
            .into_iter()
            .chain(drawing.lines())
            .map(Into::into)
            .collect()
    };
    let left = lines(left);
    let right = lines(right);
    let width = left.iter().map(|line| line.width()).max().unwrap_or(0) + 4;
    let line = |n: usize| {
        let [left, right] = [&left, &right].map(|side| side.get(n).map_or("", String::as_str));
        format!("{left}{}{right}\n", " ".repeat(width - left.width()))
    };
    (0..left.len().max(right.len())).map(line).collect()
}

impl Drawing<'_> {
    /// As much as fits in this many characters and lines.
    pub fn fitted(&self, (width, height): (usize, usize)) -> String {
        let room = |cell_width: usize| {
            if self.is_framed() {
                let step = if self.is_hex() {
                    6 * (cell_width + 2)
                } else {
                    cell_width + 3
                };
                return (
                    (width.saturating_sub(self.margin() + 2) / step).max(1),
                    (height.saturating_sub(3) / 2).max(1),
                );
            }
            let step = if self.is_hex() {
                (cell_width + 2).next_multiple_of(2)
            } else {
                cell_width + 2
            };
            let cells = width.saturating_sub(self.margin() + 1) / step;
            let lines = height.saturating_sub(2).max(1);
            // The slant of a hex board takes half a cell for each line.
            let lines = if self.is_hex() {
                lines.min(self.geometry.height as usize).min(cells.max(1))
            } else {
                lines
            };
            (
                cells
                    .saturating_sub(if self.is_hex() { lines / 2 } else { 0 })
                    .max(1),
                lines,
            )
        };
        // Numbers widen the cells, and so narrow the window.
        let (columns, lines) = self.window(room(self.symbol_width(self.geometry.width)));
        self.within(room(self.layout(&columns, &lines).1))
    }

    /// The columns and lines to draw.
    fn window(&self, (most_columns, most_lines): (usize, usize)) -> (Range<u32>, Range<u32>) {
        let Topology { width, height, .. } = *self.geometry;
        let mut focus: Vec<Index> = self.marked.iter().take(256).collect();
        if focus.is_empty() && (width as usize > most_columns || height as usize > most_lines) {
            focus.extend(
                self.geometry
                    .indices()
                    .find(|&index| !(self.face)(index).is_blank()),
            );
        }
        let window = |length: u32, most: usize, part: fn((u32, u32)) -> u32| {
            let most = most.min(length as usize) as u32;
            let places = || {
                focus
                    .iter()
                    .map(|&index| part(self.geometry.coordinates(index)))
            };
            let low = places().min().unwrap_or(0);
            let high = places().max().unwrap_or(0);
            let middle = if high - low < most {
                (low + high).div_ceil(2)
            } else {
                places().next().unwrap_or(0)
            };
            let start = middle.saturating_sub(most / 2).min(length - most);
            start..start + most
        };
        (
            window(width, most_columns, |at| at.0),
            window(height, most_lines, |at| at.1),
        )
    }

    fn within(&self, room: (usize, usize)) -> String {
        let Topology { width, height, .. } = *self.geometry;
        let (columns, lines) = self.window(room);
        let whole = columns.len() == width as usize && lines.len() == height as usize;
        let caption = if whole {
            String::new()
        } else {
            format!("(part of {width}x{height})\n")
        };
        self.lines(columns, lines, true) + &caption
    }

    /// The layers that have a number to show in a window, and the width of a cell there.
    fn layout(&self, columns: &Range<u32>, lines: &Range<u32>) -> (BTreeSet<u16>, usize) {
        let geometry = self.geometry;
        let indices = lines
            .clone()
            .flat_map(|line| columns.clone().map(move |column| geometry.at(column, line)));
        let mut layers = BTreeSet::new();
        let mut wide = Vec::new();
        for face in indices.filter(|&index| geometry.has(index)).map(self.face) {
            layers.extend(face.numbers.iter().map(|number| number.0));
            if !face.numbers.is_empty() || !face.buried.is_empty() {
                wide.push(face);
            }
        }
        let widths = wide.iter().map(|face| self.label(face, &layers).width());
        let width = widths.fold(self.symbol_width(columns.end), usize::max);
        (layers, width)
    }

    /// `O`, `5`, or both: `O:5`.
    fn label(&self, face: &Face, layers: &BTreeSet<u16>) -> String {
        match (face.entry(self.legend), face.numbers.is_empty()) {
            (symbol, true) => symbol.into(),
            _ if face.content == Content::EMPTY => face.numbers_in(layers.iter().copied()),
            (symbol, _) => format!("{symbol}:{}", face.numbers_in(layers.iter().copied())),
        }
    }

    /// With `roomy`, each cell has space for its own brackets.
    fn lines(&self, columns: Range<u32>, lines: Range<u32>, roomy: bool) -> String {
        if self.legend.boardless
            && self
                .geometry
                .indices()
                .all(|index| (self.face)(index).is_blank())
        {
            return String::new();
        }
        let (layers, width) = self.layout(&columns, &lines);
        let mut out = if self.is_framed() {
            self.framed(columns, lines, &layers, roomy)
        } else {
            self.packed(columns, lines, &layers, width, roomy)
        };
        if self.legend.layers.len() > 1 && !layers.is_empty() {
            out += &format!(
                "(numbers: {})\n",
                layers
                    .iter()
                    .map(|&layer| self.legend.layer_name(layer))
                    .collect::<Vec<_>>()
                    .join("/")
            );
        }
        out
    }

    /// Each cell next to the last.
    fn packed(
        &self,
        columns: Range<u32>,
        lines: Range<u32>,
        layers: &BTreeSet<u16>,
        width: usize,
        roomy: bool,
    ) -> String {
        let margin = self.margin();
        // Each line of a hex board starts half a cell further in, so a cell must take an even room.
        let step = width + if roomy { 2 } else { 1 };
        let (width, half) = if self.is_hex() {
            (width + step % 2, step.div_ceil(2))
        } else {
            (width, 0)
        };
        let step = width + if roomy { 2 } else { 1 };
        let cell = |text: &str, [open, close]: [char; 2], style: &str| {
            let gap = " ".repeat(width.saturating_sub(text.width()));
            let text = escape::printable(text);
            let padded = if layers.is_empty() {
                text + &gap
            } else {
                gap + &text
            };
            let plain = if roomy {
                format!("{open}{padded}{close}")
            } else {
                format!(" {padded}")
            };
            ansi::paint(self.color, style, &plain)
        };
        let letters: String = columns
            .clone()
            .map(|column| cell(&column_name(column + 1), [' '; 2], "2"))
            .collect();
        let mut out = format!("{:margin$}{}\n", "", letters.trim_end());
        for line in lines.clone() {
            let indices = columns.clone().map(|column| self.geometry.at(column, line));
            // Among hexagons a number stands by its row's first cell.
            let skipped = if self.is_hex() {
                indices
                    .clone()
                    .position(|index| self.geometry.has(index))
                    .unwrap_or(0)
            } else {
                0
            };
            let mut row = " ".repeat(half * (line - lines.start) as usize + step * skipped);
            row += &ansi::paint(
                self.color,
                "2",
                &format!("{:>margin$}", self.geometry.row_of(line)),
            );
            for index in indices.skip(skipped) {
                if self.geometry.has(index) {
                    let face = (self.face)(index);
                    let (brackets, style) = self.emphasis(index, &face);
                    row += &cell(&self.label(&face, layers), brackets, &style);
                } else {
                    row += &" ".repeat(step);
                }
            }
            out += row.trim_end();
            out.push('\n');
        }
        out
    }

    /// With fences or paths between the cells.
    fn framed(
        &self,
        columns: Range<u32>,
        lines: Range<u32>,
        layers: &BTreeSet<u16>,
        roomy: bool,
    ) -> String {
        let cell = |index| {
            let face = (self.face)(index);
            let ([open, close], style) = self.emphasis(index, &face);
            let label = escape::printable(&self.label(&face, layers));
            let text = if roomy {
                format!("{open}{label}{close}")
            } else {
                label
            };
            Patch {
                width: text.width(),
                text: ansi::paint(self.color, &style, &text),
                is_cell: true,
            }
        };
        let frame = Frame {
            legend: self.legend,
            geometry: self.geometry,
            columns,
            lines,
            is_labelled: true,
            color: self.color,
        };
        frame.draw(&cell, &|index| (self.face)(index).fences)
    }

    /// A cell's brackets, and its colour.
    fn emphasis(&self, index: Index, face: &Face) -> ([char; 2], String) {
        let style = self.style(face);
        let is_target = self.targets.is_some_and(|targets| targets.contains(index));
        let is_empty = face.content.piece == Piece::NONE;
        if self.marked.contains(index) && !(is_target && is_empty) {
            (['[', ']'], format!("{style};7"))
        } else if is_target {
            (['(', ')'], if is_empty { "32" } else { style }.into())
        } else {
            ([' '; 2], style.into())
        }
    }

    fn is_framed(&self) -> bool {
        self.geometry.has_paths() || !self.legend.fences.is_empty()
    }

    fn style(&self, face: &Face) -> &'static str {
        match face.content.piece {
            Piece::NONE if face.content.marks == 0 && face.numbers.is_empty() => "2",
            Piece::NONE if face.content.marks == 0 => "0",
            Piece::NONE => "31",
            piece => PIECE_COLORS[(self.legend.owner(piece).number() - 1) % PIECE_COLORS.len()],
        }
    }

    fn is_hex(&self) -> bool {
        self.legend.looks_hexagonal(self.geometry.lattice())
    }

    fn margin(&self) -> usize {
        self.geometry.height.to_string().len()
    }

    fn symbol_width(&self, last_column: u32) -> usize {
        self.legend
            .symbols
            .iter()
            .map(|entry| entry.0.width())
            .fold(column_name(last_column).len(), usize::max)
    }
}
