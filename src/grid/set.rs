//! A set of cells of one board.
//!
//! A bit for each cell, in reading order. On a large board a few cells are kept as a sorted list instead, so that
//! `c + around` costs eight cells and not a million.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Cell, Dir, Geometry, Index};

/// Enough for 19x19 without the heap.
const INLINE_WORDS: usize = 6;
const MOST_LISTED: usize = 256;

type Words = SmallVec<[u64; INLINE_WORDS]>;

#[derive(Debug)]
pub(crate) struct CellSet {
    geometry: Geometry,
    cells: Cells,
}

#[derive(Debug)]
enum Cells {
    Bits(Words),
    Listed(SmallVec<[Index; 2 * INLINE_WORDS]>),
}

impl Clone for CellSet {
    #[inline]
    fn clone(&self) -> Self {
        let cells = match &self.cells {
            Cells::Bits(words) => Cells::Bits(SmallVec::from_slice(words)),
            Cells::Listed(list) => Cells::Listed(SmallVec::from_slice(list)),
        };
        Self { geometry: self.geometry, cells }
    }
}

impl CellSet {
    #[inline]
    pub fn new(geometry: Geometry) -> Self {
        let cells = match geometry.words() {
            words @ ..=INLINE_WORDS => Cells::Bits(SmallVec::from_buf_and_len([0; INLINE_WORDS], words)),
            _ => Cells::Listed(SmallVec::new()),
        };
        Self { geometry, cells }
    }

    #[inline]
    pub fn of(geometry: Geometry, indices: impl IntoIterator<Item = Index>) -> Self {
        let mut set = Self::new(geometry);
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }

    /// Those of `cells` that are on the board.
    pub fn of_cells(geometry: Geometry, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self::of(geometry, cells.into_iter().filter_map(|cell| geometry.index(cell)))
    }

    /// The set whose `n`th word is `word(n)`, cut to the board.
    #[inline]
    pub fn from_words(geometry: Geometry, word: impl Fn(usize) -> u64) -> Self {
        let mut set = Self::new(geometry);
        let words = set.words_mut();
        words.iter_mut().enumerate().for_each(|(n, slot)| *slot = word(n));
        words[geometry.words() - 1] &= !0 >> (geometry.words() * 64 - geometry.size());
        set
    }

    /// The cells in these columns and lines of the diagram, which count from 0 and must be on the board.
    pub fn rectangle(geometry: Geometry, columns: Range<u32>, lines: Range<u32>) -> Self {
        let mut set = Self::new(geometry);
        let words = set.words_mut();
        for line in lines {
            let (mut at, end) = (geometry.at(columns.start, line), geometry.at(columns.end, line));
            while at < end {
                let run = (end - at).min(64 - at % 64);
                words[at as usize / 64] |= !0 >> (64 - run) << (at % 64);
                at += run;
            }
        }
        set
    }

    #[inline]
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    /// The cells of the same names on another board.
    pub fn carried_to(&self, geometry: Geometry) -> Self {
        Self::of_cells(geometry, self.cells())
    }

    /// Whether it is a short list, which is cheaper to go through than to combine word by word.
    #[inline]
    pub fn is_listed(&self) -> bool {
        matches!(self.cells, Cells::Listed(_))
    }

    /// About what it costs to go through the set, in steps.
    #[inline]
    pub fn weight(&self) -> usize {
        if self.is_listed() { 0 } else { self.geometry.words() / 16 }
    }

    #[inline]
    pub fn contains(&self, index: Index) -> bool {
        match &self.cells {
            Cells::Bits(words) => words[index as usize / 64] >> (index % 64) & 1 != 0,
            Cells::Listed(list) => list.binary_search(&index).is_ok(),
        }
    }

    #[inline]
    pub fn insert(&mut self, index: Index) {
        match &mut self.cells {
            Cells::Listed(list) if list.len() < MOST_LISTED => {
                if let Err(at) = list.binary_search(&index) {
                    list.insert(at, index);
                }
            }
            _ => self.words_mut()[index as usize / 64] |= 1 << (index % 64),
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        match &self.cells {
            Cells::Bits(words) => words.iter().map(|word| word.count_ones() as usize).sum(),
            Cells::Listed(list) => list.len(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// In reading order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Index> + '_ {
        let (mut next_word, mut bits) = (0, 0u64);
        std::iter::from_fn(move || match &self.cells {
            Cells::Listed(list) => {
                next_word += 1;
                list.get(next_word - 1).copied()
            }
            Cells::Bits(words) => {
                while bits == 0 {
                    bits = *words.get(next_word)?;
                    next_word += 1;
                }
                let index = (next_word as Index - 1) * 64 + bits.trailing_zeros();
                bits &= bits - 1;
                Some(index)
            }
        })
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.iter().map(|index| self.geometry.cell(index))
    }

    pub fn last(&self) -> Option<Index> {
        match &self.cells {
            Cells::Bits(words) => words.iter().rposition(|&word| word != 0).map(|n| n as Index * 64 + words[n].ilog2()),
            Cells::Listed(list) => list.last().copied(),
        }
    }

    /// Both sets must be of one board, here and below.
    pub fn union(mut self, other: &Self) -> Self {
        match &other.cells {
            Cells::Bits(theirs) => self.words_mut().iter_mut().zip(theirs).for_each(|(word, other)| *word |= other),
            Cells::Listed(list) => list.iter().for_each(|&index| self.insert(index)),
        }
        self
    }

    pub fn intersection(mut self, other: &Self) -> Self {
        match (&mut self.cells, &other.cells) {
            (Cells::Bits(words), Cells::Bits(theirs)) => words.iter_mut().zip(theirs).for_each(|(a, b)| *a &= b),
            (Cells::Listed(_), _) => return self.filter(|index| other.contains(index)),
            (_, Cells::Listed(_)) => return other.filter(|index| self.contains(index)),
        }
        self
    }

    pub fn difference(mut self, other: &Self) -> Self {
        match (&mut self.cells, &other.cells) {
            (Cells::Bits(words), Cells::Bits(theirs)) => words.iter_mut().zip(theirs).for_each(|(a, b)| *a &= !b),
            (Cells::Bits(words), _) => other.iter().for_each(|at| words[at as usize / 64] &= !(1 << (at % 64))),
            (Cells::Listed(_), _) => return self.filter(|index| !other.contains(index)),
        }
        self
    }

    pub fn filter(&self, keep: impl Fn(Index) -> bool) -> Self {
        Self::of(self.geometry, self.iter().filter(|&index| keep(index)))
    }

    /// The cells one step away along any of `dirs`.
    pub fn spread(&self, dirs: &[Dir]) -> Self {
        let geometry = self.geometry;
        let mut reached = Self::new(geometry);
        if self.is_listed() || self.count() <= usize::from(geometry.height) {
            for index in self.iter() {
                dirs.iter().filter_map(|&dir| geometry.step(index, dir)).for_each(|next| reached.insert(next));
            }
            return reached;
        }
        for band in dirs.iter().flat_map(|&dir| geometry.bands(dir)) {
            let mut moving = Self::rectangle(geometry, band.columns, band.lines).intersection(self);
            let from = &*moving.words_mut();
            let word = |n: i64| usize::try_from(n).ok().and_then(|n| from.get(n)).map_or(0, |&word| u128::from(word));
            let (whole, bits) = (band.distance.div_euclid(64), band.distance.rem_euclid(64));
            for (n, slot) in (0..).zip(reached.words_mut()) {
                *slot |= ((word(n - whole) << 64 | word(n - whole - 1)) << bits >> 64) as u64;
            }
        }
        reached
    }

    /// The bits, which a listed set first becomes.
    #[inline]
    fn words_mut(&mut self) -> &mut [u64] {
        if let Cells::Listed(list) = &self.cells {
            let mut words: Words = smallvec![0; self.geometry.words()];
            list.iter().for_each(|&index| words[index as usize / 64] |= 1 << (index % 64));
            self.cells = Cells::Bits(words);
        }
        match &mut self.cells {
            Cells::Bits(words) => words,
            Cells::Listed(_) => unreachable!("just made into bits"),
        }
    }
}

/// Sets are equal if they name the same cells, even on different boards.
impl PartialEq for CellSet {
    fn eq(&self, other: &Self) -> bool {
        if self.geometry == other.geometry {
            return self.iter().eq(other.iter());
        }
        let in_other = |cell| other.geometry.index(cell).is_some_and(|index| other.contains(index));
        self.count() == other.count() && self.cells().all(in_other)
    }
}

impl Eq for CellSet {}

impl std::hash::Hash for CellSet {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        // A sum, since equal sets of different boards go through their cells in different orders.
        let mixed = |cell: Cell| (u64::from(cell.col) << 32 | u64::from(cell.row)).wrapping_pow(3);
        state.write_u64(self.cells().map(mixed).fold(0, u64::wrapping_add));
    }
}
