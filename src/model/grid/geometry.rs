//! The shape of a board, and steps on it.

use super::{Cell, Dir};

/// A cell of one board, counted in reading order from the top left.
pub(crate) type Index = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Geometry {
    pub width: u16,
    pub height: u16,
    /// Row 1 is at the top.
    pub rows_down: bool,
    pub wrap: bool,
}

impl Default for Geometry {
    fn default() -> Self {
        Self {
            width: 1,
            height: 1,
            rows_down: false,
            wrap: false,
        }
    }
}

/// A rectangle of cells that one step moves by the same number of places in reading order.
pub(crate) struct Band {
    pub columns: std::ops::Range<u32>,
    pub lines: std::ops::Range<u32>,
    pub distance: i64,
}

pub(crate) struct Walk {
    geometry: Geometry,
    start: Index,
    at: (u32, u32),
    dir: Dir,
}

impl Iterator for Walk {
    type Item = Index;

    #[inline(always)]
    fn next(&mut self) -> Option<Index> {
        self.at = self.geometry.step_from(self.at, self.dir)?;
        Some(self.geometry.at(self.at.0, self.at.1)).filter(|&index| index != self.start)
    }
}

impl Geometry {
    #[inline]
    pub fn size(self) -> usize {
        usize::from(self.width) * usize::from(self.height)
    }

    /// How many 64-bit words hold a bit for each cell.
    #[inline]
    pub fn words(self) -> usize {
        self.size().div_ceil(64)
    }

    /// The line of the diagram, from 0 at the top, that shows a row.
    #[inline]
    pub fn line_of(self, row: u32) -> u32 {
        if self.rows_down {
            row - 1
        } else {
            u32::from(self.height) - row
        }
    }

    #[inline]
    pub fn row_of(self, line: u32) -> u32 {
        if self.rows_down {
            line + 1
        } else {
            u32::from(self.height) - line
        }
    }

    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        cell.col.wrapping_sub(1) < self.width.into()
            && cell.row.wrapping_sub(1) < self.height.into()
    }

    #[inline]
    pub fn index(self, cell: Cell) -> Option<Index> {
        self.contains(cell)
            .then(|| self.at(cell.col - 1, self.line_of(cell.row)))
    }

    #[inline]
    pub fn at(self, column: u32, line: u32) -> Index {
        line * u32::from(self.width) + column
    }

    /// The column and the line, both from 0.
    #[inline]
    pub fn coordinates(self, index: Index) -> (u32, u32) {
        (index % u32::from(self.width), index / u32::from(self.width))
    }

    #[inline]
    pub fn cell(self, index: Index) -> Cell {
        let (column, line) = self.coordinates(index);
        Cell {
            col: column + 1,
            row: self.row_of(line),
        }
    }

    #[inline(always)]
    pub fn step(self, index: Index, dir: Dir) -> Option<Index> {
        self.step_from(self.coordinates(index), dir)
            .map(|(column, line)| self.at(column, line))
    }

    /// The cells that one step along each direction reaches.
    #[inline(always)]
    pub fn steps(
        self,
        index: Index,
        dirs: impl IntoIterator<Item = Dir>,
    ) -> impl Iterator<Item = Index> {
        let from = self.coordinates(index);
        dirs.into_iter()
            .filter_map(move |dir| self.step_from(from, dir))
            .map(move |(column, line)| self.at(column, line))
    }

    #[inline(always)]
    fn step_from(self, (column, line): (u32, u32), dir: Dir) -> Option<(u32, u32)> {
        let width = i64::from(self.width);
        let height = i64::from(self.height);
        let x = i64::from(column) + i64::from(dir.right);
        let y = i64::from(line) - i64::from(dir.up);
        if ((x as u64) < width as u64) & ((y as u64) < height as u64) {
            Some((x as u32, y as u32))
        } else {
            self.wrap
                .then(|| (x.rem_euclid(width) as u32, y.rem_euclid(height) as u32))
        }
    }

    #[inline]
    pub fn step_cell(self, cell: Cell, dir: Dir) -> Cell {
        let rows = if self.rows_down { -dir.up } else { dir.up };
        let near = Cell {
            col: cell.col.wrapping_add_signed(dir.right),
            row: cell.row.wrapping_add_signed(rows),
        };
        match self.index(cell) {
            Some(_) if self.contains(near) => near,
            Some(index) => self
                .step(index, dir)
                .map_or(Cell::OUTSIDE, |index| self.cell(index)),
            None => Cell::OUTSIDE,
        }
    }

    /// The cells met by stepping on from `start`, until the edge or, on a wrapped board, just
    /// before `start`.
    #[inline(always)]
    pub fn walk(self, start: Index, dir: Dir) -> impl Iterator<Item = Index> {
        self.walks(start)(dir)
    }

    /// The same for any direction, with the start worked out once.
    #[inline(always)]
    pub fn walks(self, start: Index) -> impl Fn(Dir) -> Walk {
        let at = self.coordinates(start);
        move |dir| Walk {
            geometry: self,
            start,
            at,
            dir,
        }
    }

    /// The direction from `from` to `to`, not going round an edge.
    pub fn between(self, from: Cell, to: Cell) -> Dir {
        let rows = to.row as i32 - from.row as i32;
        Dir {
            right: to.col as i32 - from.col as i32,
            up: if self.rows_down { -rows } else { rows },
        }
    }

    /// Splits the board by how a step moves its cells: one band, or up to four on a wrapped board.
    pub fn bands(self, dir: Dir) -> impl Iterator<Item = Band> {
        let axis = move |length: u16, step: i64| {
            let length = i64::from(length);
            let steps = if self.wrap {
                [step.rem_euclid(length), step.rem_euclid(length) - length]
            } else {
                [step, length]
            };
            let moved = steps.into_iter().filter(move |step| step.abs() < length);
            moved.map(move |step| ((-step).max(0) as u32..(length - step.max(0)) as u32, step))
        };
        axis(self.height, -i64::from(dir.up)).flat_map(move |(lines, down)| {
            axis(self.width, dir.right.into()).map(move |(columns, right)| Band {
                columns,
                lines: lines.clone(),
                distance: down * i64::from(self.width) + right,
            })
        })
    }
}
