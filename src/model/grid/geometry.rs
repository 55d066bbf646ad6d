//! A handle on a board's topology, and steps on it.

use std::collections::BTreeMap;
use std::ops::{Deref, Range};
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashSet;

use super::topology::Joins;
use super::{BadPath, Cell, CellSet, Dir, Topology};

/// A cell of one board, counted in reading order from the top left.
pub(crate) type Index = u32;

/// Each topology is kept once and for good, as types are. So every set and layer can say in one
/// word which board it is of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Geometry(&'static Topology);

static ONE_CELL: Topology = Topology::rectangle(1, 1);

impl Default for Geometry {
    fn default() -> Self {
        Self(&ONE_CELL)
    }
}

impl From<Topology> for Geometry {
    fn from(topology: Topology) -> Self {
        static KNOWN: LazyLock<Mutex<HashSet<&'static Topology>>> =
            LazyLock::new(|| Mutex::new([&ONE_CELL].into_iter().collect()));
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&same) = known.get(&topology) {
            return Self(same);
        }
        let new = Box::leak(Box::new(topology));
        known.insert(new);
        Self(new)
    }
}

impl Deref for Geometry {
    type Target = Topology;

    #[inline(always)]
    fn deref(&self) -> &Topology {
        self.0
    }
}

impl PartialEq for Geometry {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Geometry {}

/// A rectangle of cells that one step moves by the same number of places in reading order.
pub(super) struct Band {
    pub columns: Range<u32>,
    pub lines: Range<u32>,
    pub distance: i64,
}

#[derive(Clone)]
pub(crate) struct Walk {
    geometry: Geometry,
    start: Index,
    at: (u32, u32),
    dir: Dir,
    wraps: bool,
}

impl Walk {
    /// It stops at the border, even of a wrapped board.
    pub fn unwrapped(self) -> Self {
        Self {
            wraps: false,
            ..self
        }
    }
}

impl Iterator for Walk {
    type Item = Index;

    #[inline(always)]
    fn next(&mut self) -> Option<Index> {
        self.at = self.geometry.step_from(self.at, self.dir, self.wraps)?;
        Some(self.geometry.at(self.at.0, self.at.1)).filter(|&index| index != self.start)
    }
}

impl Geometry {
    /// A whole rectangle with the same options.
    pub fn resized(self, width: usize, height: usize) -> Self {
        Topology::new(
            super::Outline::Rectangle,
            width as u32,
            height as u32,
            self.rows_down,
            self.wrap,
        )
        .into()
    }

    /// Only the cells of the paths, each joined to the next of its own.
    pub fn with_paths(self, paths: &[Vec<Cell>]) -> Result<Topology, BadPath> {
        let mut joins = Joins::new();
        for path in paths {
            for &cell in path {
                joins
                    .entry(self.index(cell).ok_or(BadPath::OffBoard(cell))?)
                    .or_default();
            }
            for &[a, b] in path.array_windows() {
                self.join(&mut joins, a, b)?;
                self.join(&mut joins, b, a)?;
            }
        }
        let kept = self.keeping(|index| joins.contains_key(&index));
        Ok(Topology {
            joins: Some(joins),
            wrap: false,
            ..kept
        })
    }

    fn join(self, joins: &mut Joins, from: Cell, to: Cell) -> Result<(), BadPath> {
        let straight = self.offset(from, to).in_steps();
        let straight =
            straight.filter(|&(way, _)| self.lattice().around().contains(&Dir::AROUND[way]));
        let (way, _) = straight.ok_or(BadPath::Crooked(from, to))?;
        let [start, end] = [from, to].map(|cell| self.at(cell.col - 1, self.line_of(cell.row)));
        match joins.entry(start).or_default()[way].replace(end) {
            Some(other) if other != end => Err(BadPath::Forked(from, [self.cell(other), to])),
            _ => Ok(()),
        }
    }

    /// How many indices it has, those of holes included.
    #[inline]
    pub fn size(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// How many 64-bit words hold a bit for each cell.
    #[inline]
    pub fn words(self) -> usize {
        self.size().div_ceil(64)
    }

    /// Its cells, in reading order.
    #[inline]
    pub fn indices(self) -> impl DoubleEndedIterator<Item = Index> + Clone {
        (0..self.size() as Index).filter(move |&index| self.has(index))
    }

    /// Those of one line of the diagram.
    pub fn indices_in(self, line: u32) -> impl DoubleEndedIterator<Item = Index> + Clone {
        (self.at(0, line)..self.at(self.width, line)).filter(move |&index| self.has(index))
    }

    /// The line of the diagram, from 0 at the top, that shows a row.
    #[inline]
    pub fn line_of(self, row: u32) -> u32 {
        if self.rows_down {
            row - 1
        } else {
            self.height - row
        }
    }

    #[inline]
    pub fn row_of(self, line: u32) -> u32 {
        if self.rows_down {
            line + 1
        } else {
            self.height - line
        }
    }

    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        self.index(cell).is_some()
    }

    /// Whether a cell is in the rectangle round the board.
    #[inline]
    pub fn surrounds(self, cell: Cell) -> bool {
        cell.col.wrapping_sub(1) < self.width && cell.row.wrapping_sub(1) < self.height
    }

    #[inline]
    pub fn index(self, cell: Cell) -> Option<Index> {
        self.surrounds(cell)
            .then(|| self.at(cell.col - 1, self.line_of(cell.row)))
            .filter(|&index| self.has(index))
    }

    #[inline]
    pub fn at(self, column: u32, line: u32) -> Index {
        line * self.width + column
    }

    /// The column and the line, both from 0.
    #[inline]
    pub fn coordinates(self, index: Index) -> (u32, u32) {
        (index % self.width, index / self.width)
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
        self.step_from(self.coordinates(index), dir, self.wrap)
            .map(|(column, line)| self.at(column, line))
    }

    /// The steps that stay on the board, each with the cell that it reaches.
    #[inline(always)]
    pub fn steps(
        self,
        index: Index,
        dirs: impl IntoIterator<Item = Dir>,
    ) -> impl Iterator<Item = (Dir, Index)> {
        let from = self.coordinates(index);
        dirs.into_iter().filter_map(move |dir| {
            let (column, line) = self.step_from(from, dir, self.wrap)?;
            Some((dir, self.at(column, line)))
        })
    }

    #[inline(always)]
    fn step_from(self, (column, line): (u32, u32), dir: Dir, wraps: bool) -> Option<(u32, u32)> {
        if let Some(joins) = &self.joins {
            return follow(joins, self.at(column, line), dir).map(|index| self.coordinates(index));
        }
        let width = i64::from(self.width);
        let height = i64::from(self.height);
        let x = i64::from(column) + i64::from(dir.right);
        let y = i64::from(line) - i64::from(dir.up);
        let (column, line) = if ((x as u64) < width as u64) & ((y as u64) < height as u64) {
            (x as u32, y as u32)
        } else if wraps {
            (x.rem_euclid(width) as u32, y.rem_euclid(height) as u32)
        } else {
            return None;
        };
        self.has(self.at(column, line)).then_some((column, line))
    }

    #[inline]
    pub fn step_cell(self, cell: Cell, dir: Dir) -> Cell {
        let near = self.beside(cell, dir);
        match self.index(cell) {
            Some(_) if !self.has_paths() && self.contains(near) => near,
            Some(index) => self
                .step(index, dir)
                .map_or(Cell::OUTSIDE, |index| self.cell(index)),
            None => Cell::OUTSIDE,
        }
    }

    /// The name at an offset from a cell, whether or not the board has it.
    #[inline]
    pub fn beside(self, cell: Cell, dir: Dir) -> Cell {
        let rows = if self.rows_down { -dir.up } else { dir.up };
        Cell {
            col: cell.col.wrapping_add_signed(dir.right),
            row: cell.row.wrapping_add_signed(rows),
        }
    }

    /// The cells met by stepping on from `start`, until the edge or, on a wrapped board, just
    /// before `start`.
    #[inline(always)]
    pub fn walk(self, start: Index, dir: Dir) -> Walk {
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
            wraps: self.wrap,
        }
    }

    /// How `to` lies from `from` in the drawing.
    pub fn offset(self, from: Cell, to: Cell) -> Dir {
        let rows = to.row as i32 - from.row as i32;
        Dir {
            right: to.col as i32 - from.col as i32,
            up: if self.rows_down { -rows } else { rows },
        }
    }

    /// The step from `from` to `to`, not going round an edge. On paths there may be none.
    pub fn between(self, from: Cell, to: Cell) -> Option<Dir> {
        let offset = self.offset(from, to);
        if !self.has_paths() || from == to {
            return Some(offset);
        }
        let unit = Dir::AROUND[offset.in_steps()?.0];
        let end = self.index(to)?;
        let before = self
            .walk(self.index(from)?, unit)
            .position(|index| index == end)?;
        unit.times(before as i64 + 1)
    }

    /// The fewest steps of `orthogonal` from one cell to another, were there no holes.
    pub fn distance(self, from: Cell, to: Cell) -> i64 {
        let offset = self.offset(from, to);
        let laps = if self.wrap { -1..=1 } else { 0..=0 };
        let ways = laps.clone().flat_map(|across| {
            laps.clone().map(move |up| Dir {
                right: offset.right + across * self.width as i32,
                up: offset.up + up * self.height as i32,
            })
        });
        ways.map(|way| self.lattice().length(way))
            .min()
            .unwrap_or(0)
    }

    /// The one name for a step: on a wrapped board, two directions may reach the same cell.
    pub fn within_a_lap(self, dir: Dir) -> Dir {
        if !self.wrap {
            return dir;
        }
        Dir {
            right: dir.right.rem_euclid(self.width as i32),
            up: dir.up.rem_euclid(self.height as i32),
        }
    }

    /// The most cells that a straight line along `dir` could have, were there no holes.
    pub fn longest_line(self, dir: Dir) -> u64 {
        let axes = [
            (self.width, dir.right.unsigned_abs()),
            (self.height, dir.up.unsigned_abs()),
        ];
        if self.wrap {
            let [a, b] =
                axes.map(|(length, step)| u64::from(length) / gcd(length.into(), step.into()));
            return a * b / gcd(a, b);
        }
        let steps = axes
            .into_iter()
            .filter_map(|(length, step)| (length - 1).checked_div(step));
        1 + u64::from(steps.min().unwrap_or(0))
    }

    /// The cells from which a step stays on the board, parted by how many places in reading order
    /// it moves them.
    pub fn shifts(self, dir: Dir) -> Vec<(CellSet, i64)> {
        if !self.has_paths() {
            let part = |band: Band| {
                let mut starts = CellSet::rectangle(self, band.columns, band.lines);
                if self.has_holes() {
                    starts = starts.filter(|from| self.step(from, dir).is_some());
                }
                (starts, band.distance)
            };
            return self.bands(dir, self.wrap).map(part).collect();
        }
        let mut parts = BTreeMap::new();
        for from in self.indices() {
            if let Some(to) = self.step(from, dir) {
                let distance = i64::from(to) - i64::from(from);
                parts
                    .entry(distance)
                    .or_insert_with(|| CellSet::new(self))
                    .insert(from);
            }
        }
        parts
            .into_iter()
            .map(|(distance, cells)| (cells, distance))
            .collect()
    }

    /// The same for the whole rectangle and no paths, at no cost for each cell: one band, or up to
    /// four if it `wraps`.
    pub(super) fn bands(self, dir: Dir, wraps: bool) -> impl Iterator<Item = Band> {
        let axis = move |length: u32, step: i64| {
            let length = i64::from(length);
            let steps = if wraps {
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

#[inline(never)]
fn follow(joins: &Joins, from: Index, dir: Dir) -> Option<Index> {
    if dir == Dir::ZERO {
        return Some(from);
    }
    let (way, steps) = dir.in_steps()?;
    (0..steps).try_fold(from, |at, _| joins.get(&at)?[way])
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
