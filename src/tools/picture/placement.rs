//! Where a board's cells lie in a picture.

use super::CELL;
use crate::engine::world::World;
use crate::model::grid::{Geometry, Index, Outline, Side};
use crate::model::notation::Subject;

pub(super) type Point = (i64, i64);

const SIDE: i64 = CELL as i64;
/// From the top left of a cell's square, clockwise. A hexagon overhangs that by 4 at each end.
const SQUARE: [Point; 4] = [(0, 0), (48, 0), (48, 48), (0, 48)];
const HEXAGON: [Point; 6] = [(0, 10), (24, -4), (48, 10), (48, 38), (24, 52), (0, 38)];

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub geometry: Geometry,
    pub is_hexagonal: bool,
    is_round: bool,
    /// How far each line starts to the right of the one above, and how far below.
    pub slant: i64,
    pub pitch: i64,
    /// Where the first line would start.
    pub left: i64,
}

impl Placement {
    pub fn new(world: &World, geometry: Geometry) -> Self {
        let is_hexagonal = world.legend.looks_hexagonal(geometry.lattice());
        let is_round = is_hexagonal
            || geometry.has_paths()
            || world.legend.style(Subject::Board).shape.is_some();
        let (slant, pitch) = if is_hexagonal {
            (SIDE / 2, 42)
        } else {
            (0, SIDE)
        };
        let left = if geometry.outline == Outline::Hexagon {
            -slant * i64::from(geometry.width / 2)
        } else {
            0
        };
        Self {
            geometry,
            is_hexagonal,
            is_round,
            slant,
            pitch,
            left,
        }
    }

    /// The middle of the cell in a column and a line, which need not be on the board.
    pub fn middle_at(self, column: i64, line: i64) -> Point {
        (
            self.left + column * SIDE + line * self.slant + SIDE / 2,
            line * self.pitch + SIDE / 2,
        )
    }

    pub fn middle(self, index: Index) -> Point {
        let (column, line) = self.geometry.coordinates(index);
        self.middle_at(column.into(), line.into())
    }

    /// The top left corner of a cell's square.
    pub fn corner(self, index: Index) -> Point {
        let (x, y) = self.middle(index);
        (x - SIDE / 2, y - SIDE / 2)
    }

    pub fn size(self) -> Point {
        let lines_below = i64::from(self.geometry.height) - 1;
        let lean = if self.geometry.outline.can_wrap() {
            lines_below * self.slant
        } else {
            0
        };
        (
            i64::from(self.geometry.width) * SIDE + lean,
            lines_below * self.pitch + SIDE,
        )
    }

    /// How round the corners of a highlight are.
    pub fn rounding(self) -> u32 {
        if self.is_round { CELL / 2 } else { 0 }
    }

    /// A cell, as a part of a path.
    pub fn outline(self, index: Index) -> String {
        let (x, y) = self.corner(index);
        if self.is_hexagonal {
            format!("M{x} {y}m24-4l24 14v28l-24 14l-24-14v-28z")
        } else {
            format!("M{x} {y}h48v48h-48z")
        }
    }

    /// The two ends of a side, from the top left of its cell's square.
    pub fn ends(self, side: Side) -> [Point; 2] {
        let n = usize::from(side.0);
        if self.is_hexagonal {
            return [HEXAGON[n], HEXAGON[(n + 1) % 6]];
        }
        let n = n - (n + 1) / 3;
        [SQUARE[n], SQUARE[(n + 1) % 4]]
    }

    /// A side of a cell, as a part of a path.
    pub fn side(self, index: Index, side: Side) -> String {
        let (x, y) = self.corner(index);
        let [(a, b), (c, d)] = self.ends(side);
        format!("M{} {}L{} {}", x + a, y + b, x + c, y + d)
    }
}
