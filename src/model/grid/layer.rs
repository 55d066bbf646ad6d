//! A number on every cell of a board.

use std::hash::{Hash, Hasher};

use super::{Cell, CellSet, Geometry, Index};

/// Two are equal if the cells of the same names hold the same numbers, whichever way their rows
/// run.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    geometry: Geometry,
    /// In reading order, with 0 for each hole.
    numbers: Vec<i64>,
}

/// The numbers from `low` to `high`, or else all the others.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub low: i64,
    pub high: i64,
    pub inside: bool,
}

impl Bounds {
    #[inline(always)]
    pub fn admits(self, number: i64) -> bool {
        (self.low..=self.high).contains(&number) == self.inside
    }
}

/// Where native code finds its parts.
#[cfg(feature = "native")]
impl Layer {
    pub const GEOMETRY: usize = std::mem::offset_of!(Self, geometry);
    pub const NUMBERS: usize = std::mem::offset_of!(Self, numbers);
}

impl Layer {
    pub fn new(geometry: Geometry, mut numbers: Vec<i64>) -> Self {
        debug_assert_eq!(geometry.size(), numbers.len());
        if geometry.has_holes() {
            for (_, number) in (0..)
                .zip(&mut numbers)
                .filter(|&(index, _)| !geometry.has(index))
            {
                *number = 0;
            }
        }
        Self { geometry, numbers }
    }

    pub fn filled(geometry: Geometry, number: i64) -> Self {
        Self::new(geometry, vec![number; geometry.size()])
    }

    #[inline(always)]
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    #[inline(always)]
    pub fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    #[inline(always)]
    pub fn numbers_mut(&mut self) -> &mut [i64] {
        &mut self.numbers
    }

    #[inline(always)]
    pub fn get(&self, cell: Cell) -> Option<i64> {
        self.geometry
            .index(cell)
            .map(|index| self.numbers[index as usize])
    }

    /// The numbers of its cells alone.
    pub fn listed(&self) -> Vec<i64> {
        if !self.geometry.has_holes() {
            return self.numbers.clone();
        }
        self.geometry
            .indices()
            .map(|index| self.numbers[index as usize])
            .collect()
    }

    /// Top first.
    fn rows(&self) -> std::slice::Chunks<'_, i64> {
        self.numbers.chunks(self.geometry.width as usize)
    }

    /// Its rows, top first, as they would stand on a board whose rows run that way.
    pub fn rows_for(&self, rows_down: bool) -> impl Iterator<Item = &[i64]> {
        let mut rows = self.rows();
        let same = rows_down == self.geometry.rows_down;
        std::iter::from_fn(move || if same { rows.next() } else { rows.next_back() })
    }

    /// Whether it has a number for just the cells of a board.
    pub fn fits(&self, board: Geometry) -> bool {
        let own = self.geometry;
        let is_within = |a: Geometry, b: Geometry| {
            !b.has_holes() || a.indices().all(|index| b.contains(a.cell(index)))
        };
        own == board
            || ((own.width, own.height) == (board.width, board.height)
                && is_within(own, board)
                && is_within(board, own))
    }

    pub fn cells_within(&self, bounds: Bounds) -> CellSet {
        let bits = |numbers: &[i64]| {
            numbers.iter().rev().fold(0, |bits, &number| {
                bits << 1 | u64::from(bounds.admits(number))
            })
        };
        CellSet::from_words(self.geometry, |n| {
            bits(&self.numbers[n * 64..self.numbers.len().min(n * 64 + 64)])
        })
    }

    /// The first of [`Self::indices_within`].
    pub fn first_within(&self, bounds: Bounds) -> Option<Index> {
        if self.geometry.has_holes() || !bounds.inside {
            return self.indices_within(bounds).next();
        }
        let width = bounds.high.abs_diff(bounds.low);
        let is_within = |number: &i64| number.wrapping_sub(bounds.low) as u64 <= width;
        // Eight at a time, with no branch between them.
        let passed = 8 * self
            .numbers
            .as_chunks::<8>()
            .0
            .iter()
            .take_while(|few| {
                !few.iter()
                    .fold(false, |any, number| any | is_within(number))
            })
            .count();
        self.numbers[passed..]
            .iter()
            .position(is_within)
            .map(|at| (passed + at) as Index)
    }

    pub fn indices_within(&self, bounds: Bounds) -> impl Iterator<Item = Index> {
        (0..)
            .zip(&self.numbers)
            .filter(move |&(index, &number)| bounds.admits(number) && self.geometry.has(index))
            .map(|(index, _)| index)
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        self.fits(other.geometry) && self.rows_for(true).eq(other.rows_for(true))
    }
}

impl Eq for Layer {}

impl Hash for Layer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for row in self.rows_for(true) {
            row.hash(state);
        }
    }
}
