//! A number on every cell of a board.

use std::hash::{Hash, Hasher};

use super::{Cell, CellSet, Geometry, Index};

/// Two are equal if the cells of the same names hold the same numbers, whichever way their rows
/// run.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    geometry: Geometry,
    /// In reading order.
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

impl Layer {
    pub fn new(geometry: Geometry, numbers: Vec<i64>) -> Self {
        debug_assert_eq!(geometry.size(), numbers.len());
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

    /// Top first.
    pub fn rows(&self) -> std::slice::Chunks<'_, i64> {
        self.numbers.chunks(self.geometry.width.into())
    }

    /// Its rows, top first, as they would stand on a board whose rows run that way.
    pub fn rows_for(&self, rows_down: bool) -> impl Iterator<Item = &[i64]> {
        let mut rows = self.rows();
        let same = rows_down == self.geometry.rows_down;
        std::iter::from_fn(move || if same { rows.next() } else { rows.next_back() })
    }

    pub fn has_size_of(&self, board: Geometry) -> bool {
        (self.geometry.width, self.geometry.height) == (board.width, board.height)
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

    pub fn indices_within(&self, bounds: Bounds) -> impl Iterator<Item = Index> {
        (0..)
            .zip(&self.numbers)
            .filter(move |(_, number)| bounds.admits(**number))
            .map(|(index, _)| index)
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        self.has_size_of(other.geometry) && self.rows_for(true).eq(other.rows_for(true))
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
