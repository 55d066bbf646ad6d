//! A board drawn with room between its cells, for fences and paths.
//!
//! The frame has a column and a line between each two of the board. A hexagon takes four columns.

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::Legend;
use crate::base::ansi;
use crate::model::grid::{Dir, Geometry, Index, Lattice, Side, column_name};
use crate::model::position::Fences;

pub(super) const POST: &str = "+";

/// Where a cell lies in the frame, before the slant of its line.
pub(super) fn centre(lattice: Lattice, column: u32, line: u32) -> (u32, u32) {
    match lattice {
        Lattice::Squares => (2 * column + 1, 2 * line + 1),
        Lattice::Hexagons => (4 * column + 2, 2 * line + 1),
    }
}

/// Half a step from a place.
fn toward(lattice: Lattice, (x, y): (u32, u32), dir: Dir) -> (u32, u32) {
    let across = if lattice == Lattice::Hexagons {
        2 * dir.right - dir.up
    } else {
        dir.right
    };
    (
        x.wrapping_add_signed(across),
        y.wrapping_add_signed(-dir.up),
    )
}

pub(super) fn beside(lattice: Lattice, centre: (u32, u32), side: Side) -> (u32, u32) {
    toward(lattice, centre, side.dir())
}

/// The character of a line along a step.
fn stroke(lattice: Lattice, dir: Dir) -> &'static str {
    let (x, y) = toward(lattice, (2, 2), dir);
    match (x, y) {
        (_, 2) => "-",
        (2, _) => "|",
        _ if (x < 2) == (y < 2) => "\\",
        _ => "/",
    }
}

/// That of a line across one.
pub(super) fn stroke_across(lattice: Lattice, side: Side) -> &'static str {
    match stroke(lattice, side.dir()) {
        "-" => "|",
        "|" => "-",
        "/" => "\\",
        _ => "/",
    }
}

/// Some text, and how wide it is without its colours.
pub(super) struct Patch {
    pub text: String,
    pub width: usize,
    pub is_cell: bool,
}

impl From<&str> for Patch {
    fn from(text: &str) -> Self {
        Self {
            text: text.into(),
            width: text.width(),
            is_cell: false,
        }
    }
}

pub(super) struct Frame<'f> {
    pub legend: &'f Legend,
    pub geometry: Geometry,
    pub columns: Range<u32>,
    pub lines: Range<u32>,
    /// It has the columns' letters and the rows' numbers.
    pub is_labelled: bool,
    pub color: bool,
}

/// By line and then by column of the frame.
type Patches = BTreeMap<(u32, u32), Patch>;

impl Frame<'_> {
    pub fn draw(&self, cell: &dyn Fn(Index) -> Patch, fences: &dyn Fn(Index) -> Fences) -> String {
        let mut patches = Patches::new();
        if self.is_labelled {
            self.add_paths(&mut patches);
        }
        for line in self.lines.clone() {
            for column in self.columns.clone() {
                let (x, y) = self.place(column, line);
                let index = self.geometry.at(column, line);
                // Among hexagons they are there for `setup`, and only hinder a person.
                let is_read = !self.is_labelled || self.geometry.lattice() == Lattice::Squares;
                if !self.legend.fences.is_empty() && is_read {
                    self.add_posts((x, y), &mut patches);
                }
                if self.geometry.has(index) {
                    patches.insert((y, x), cell(index));
                    self.add_fences((x, y), fences(index), &mut patches);
                }
            }
        }
        self.typeset(&patches)
    }

    fn place(&self, column: u32, line: u32) -> (u32, u32) {
        let lattice = self.geometry.lattice();
        let (x, y) = centre(
            lattice,
            column - self.columns.start,
            line - self.lines.start,
        );
        (
            if lattice == Lattice::Hexagons {
                x + y - 1
            } else {
                x
            },
            y,
        )
    }

    fn add_posts(&self, (x, y): (u32, u32), patches: &mut Patches) {
        let across: &[i32] = if self.geometry.lattice() == Lattice::Hexagons {
            &[-2, 0, 2]
        } else {
            &[-1, 1]
        };
        for &across in across {
            for y in [y - 1, y + 1] {
                patches.insert((y, x.wrapping_add_signed(across)), POST.into());
            }
        }
    }

    fn add_fences(&self, centre: (u32, u32), fences: Fences, patches: &mut Patches) {
        let lattice = self.geometry.lattice();
        for side in lattice.sides() {
            let symbols: String = fences
                .on(side)
                .map(|fence| self.legend.fence_symbol(fence, lattice, side))
                .collect();
            let (x, y) = beside(lattice, centre, side);
            if !symbols.is_empty() {
                patches.insert((y, x), symbols.as_str().into());
            }
        }
    }

    /// With fences there is no room for them.
    fn add_paths(&self, patches: &mut Patches) {
        let geometry = self.geometry;
        let lattice = geometry.lattice();
        if !geometry.has_paths() || !self.legend.fences.is_empty() {
            return;
        }
        let is_shown = |(column, line): (u32, u32)| {
            self.columns.contains(&column) && self.lines.contains(&line)
        };
        for from in geometry.indices() {
            for (dir, to) in geometry.steps(from, lattice.around().iter().copied()) {
                let mut at = geometry.coordinates(from);
                while at != geometry.coordinates(to) {
                    if is_shown(at) {
                        self.add_stroke(self.place(at.0, at.1), dir, patches);
                    }
                    at = (
                        at.0.wrapping_add_signed(dir.right),
                        at.1.wrapping_add_signed(-dir.up),
                    );
                }
            }
        }
    }

    /// From the middle of a cell to its border.
    fn add_stroke(&self, centre: (u32, u32), dir: Dir, patches: &mut Patches) {
        let lattice = self.geometry.lattice();
        let stroke = stroke(lattice, dir);
        let border = toward(lattice, centre, dir);
        let between = (centre.0.midpoint(border.0), centre.1);
        let is_far = dir.up == 0 && lattice == Lattice::Hexagons;
        for (x, y) in [centre, border]
            .into_iter()
            .chain(is_far.then_some(between))
        {
            let crosses = patches
                .get(&(y, x))
                .is_some_and(|earlier| earlier.text != stroke);
            patches.insert((y, x), if crosses { "×" } else { stroke }.into());
        }
    }

    /// Between two fences, a hexagon has three to itself.
    fn columns_of_a_cell(&self) -> usize {
        if self.geometry.lattice() == Lattice::Hexagons && !self.legend.fences.is_empty() {
            3
        } else {
            1
        }
    }

    /// The widths of the even columns, and of the odd ones.
    fn widths(&self, patches: &Patches) -> [usize; 2] {
        let mut widths = [1; 2];
        for (&(_, x), patch) in patches {
            let width = if patch.is_cell {
                patch.width.div_ceil(self.columns_of_a_cell())
            } else {
                patch.width
            };
            widths[x as usize % 2] = widths[x as usize % 2].max(width);
        }
        if self.is_labelled {
            widths[1] = widths[1].max(column_name(self.columns.end).len());
        }
        if self.geometry.lattice() == Lattice::Hexagons {
            [widths[0].max(widths[1]); 2]
        } else {
            widths
        }
    }

    fn typeset(&self, patches: &Patches) -> String {
        let widths = self.widths(patches);
        let margin = if self.is_labelled {
            self.geometry.height.to_string().len() + 1
        } else {
            0
        };
        let mut out = String::new();
        if self.is_labelled {
            let letter = |column| {
                (
                    self.place(column, self.lines.start).0,
                    self.dim(&column_name(column + 1)),
                )
            };
            let letters: Vec<(u32, Patch)> = self.columns.clone().map(letter).collect();
            out += &format!(
                "{:margin$}{}\n",
                "",
                self.line(letters.iter().map(|(x, patch)| (*x, patch)), widths)
            );
        }
        let last = 2 * self.lines.len() as u32;
        for y in if self.legend.fences.is_empty() {
            1..last
        } else {
            0..last + 1
        } {
            let mut line = " ".repeat(margin);
            if self.is_labelled && y % 2 == 1 {
                line = self
                    .dim(&format!(
                        "{:>1$} ",
                        self.geometry.row_of(self.lines.start + y / 2),
                        margin - 1
                    ))
                    .text;
            }
            line += &self.line(
                patches
                    .range((y, 0)..(y + 1, 0))
                    .map(|(&(_, x), patch)| (x, patch)),
                widths,
            );
            out += line.trim_end();
            out.push('\n');
        }
        out
    }

    fn line<'p>(
        &self,
        patches: impl Iterator<Item = (u32, &'p Patch)>,
        widths: [usize; 2],
    ) -> String {
        let mut line = String::new();
        let mut used = 0;
        for (x, patch) in patches {
            let columns = if patch.is_cell {
                self.columns_of_a_cell()
            } else {
                1
            };
            let first = x as usize - columns / 2;
            let room = widths[first % 2] * columns;
            let start = first / 2 * (widths[0] + widths[1]) + first % 2 * widths[0];
            let is_on_squares = self.geometry.lattice() == Lattice::Squares;
            // A post or a level line fills its column, and anything else stands in the middle.
            // Among hexagons a post marks where its column starts.
            let (indent, copies) = match patch.text.as_str() {
                _ if patch.is_cell => ((room - patch.width) / 2, 1),
                POST if !is_on_squares => (0, 1),
                POST | "-" => (0, room),
                _ => ((room - patch.width) / 2, 1),
            };
            line += &" ".repeat(start + indent - used);
            line += &patch.text.repeat(copies);
            used = start + indent + copies * patch.width;
        }
        line
    }

    fn dim(&self, text: &str) -> Patch {
        Patch {
            text: ansi::paint(self.color, "2", text),
            width: text.width(),
            is_cell: false,
        }
    }
}
