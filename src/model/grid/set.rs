//! A set of cells of one board.
//!
//! A bit for each cell, in reading order. On a large board a few cells are kept as a sorted list
//! instead, so that `c + around` costs eight cells and not a million.

use std::ops::Range;

use smallvec::SmallVec;

use super::plane::{self, Plane};
use super::{Cell, Dir, Geometry, Index};

/// Enough for 19x19 without the heap.
const INLINE_WORDS: usize = 6;
const MOST_LISTED: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct CellSet {
    geometry: Geometry,
    cells: Cells,
}

#[derive(Clone, Debug)]
#[repr(u64)]
enum Cells {
    /// Of a small board. The words beyond it are zero.
    Inline([u64; INLINE_WORDS]),
    Listed(SmallVec<[Index; 10]>),
    Large(Plane),
}

/// How native code finds its parts.
#[cfg(feature = "native")]
impl CellSet {
    pub const INLINE_WORDS: usize = INLINE_WORDS;
    pub const GEOMETRY: usize = std::mem::offset_of!(Self, geometry);
    pub const FORM: usize = std::mem::offset_of!(Self, cells);
    pub const CONTENTS: usize = Self::FORM + size_of::<u64>();
    /// The form whose contents are a [`Plane`].
    pub const LARGE: i64 = 2;

    pub fn of_small(geometry: Geometry, words: [u64; INLINE_WORDS]) -> Self {
        Self {
            geometry,
            cells: Cells::Inline(words),
        }
    }

    pub fn small_words(&self) -> Option<&[u64; INLINE_WORDS]> {
        if let Cells::Inline(words) = &self.cells {
            Some(words)
        } else {
            None
        }
    }
}

impl CellSet {
    /// Whether the sets of a board hold their bits themselves.
    pub fn is_small(geometry: Geometry) -> bool {
        geometry.size() <= 64 * INLINE_WORDS
    }

    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            cells: if Self::is_small(geometry) {
                Cells::Inline([0; INLINE_WORDS])
            } else {
                Cells::Listed(SmallVec::new())
            },
        }
    }

    #[inline]
    pub fn of(geometry: Geometry, indices: impl IntoIterator<Item = Index>) -> Self {
        let mut set = Self::new(geometry);
        for index in indices {
            set.insert(index);
        }
        set
    }

    /// Those of `cells` that are on the board.
    pub fn of_cells(geometry: Geometry, cells: impl IntoIterator<Item = Cell>) -> Self {
        Self::of(
            geometry,
            cells.into_iter().filter_map(|cell| geometry.index(cell)),
        )
    }

    /// The set whose `n`th word is `word(n)`, cut to the board.
    #[inline]
    pub fn from_words(geometry: Geometry, word: impl Fn(usize) -> u64) -> Self {
        let mut set = Self::new(geometry);
        let words = &mut set.words_mut()[..geometry.words()];
        for (n, slot) in words.iter_mut().enumerate() {
            *slot = word(n);
        }
        words[geometry.words() - 1] &= !0 >> (geometry.words() * 64 - geometry.size());
        set.without_holes()
    }

    pub fn all(geometry: Geometry) -> Self {
        Self::from_words(geometry, |_| !0)
    }

    #[inline]
    fn without_holes(mut self) -> Self {
        let geometry = self.geometry;
        match &geometry.present {
            None => {}
            Some(_) if self.is_listed() => self.retain(|index| geometry.has(index)),
            Some(present) => {
                for (word, present) in self.words_mut().iter_mut().zip(present) {
                    *word &= present;
                }
            }
        }
        self
    }

    /// The cells in these columns and lines of the diagram, which count from 0 and must be in the
    /// rectangle round the board.
    pub fn rectangle(geometry: Geometry, columns: Range<u32>, lines: Range<u32>) -> Self {
        let mut set = Self::new(geometry);
        if set.is_listed() && columns.len() * lines.len() <= MOST_LISTED.min(geometry.words()) {
            return Self::of(
                geometry,
                lines.flat_map(|line| columns.clone().map(move |column| geometry.at(column, line))),
            )
            .without_holes();
        }
        let words = set.words_mut();
        for line in lines {
            let mut at = geometry.at(columns.start, line);
            let end = geometry.at(columns.end, line);
            while at < end {
                let run = (end - at).min(64 - at % 64);
                words[at as usize / 64] |= !0 >> (64 - run) << (at % 64);
                at += run;
            }
        }
        set.without_holes()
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

    /// Its cells, if it is a short list.
    #[inline]
    pub fn listed(&self) -> Option<&[Index]> {
        if let Cells::Listed(list) = &self.cells {
            Some(list)
        } else {
            None
        }
    }

    /// About what it costs to go through the set, in steps.
    #[inline]
    pub fn weight(&self) -> usize {
        if self.is_listed() {
            0
        } else {
            self.geometry.words() / 16
        }
    }

    #[inline(always)]
    pub fn contains(&self, index: Index) -> bool {
        match &self.cells {
            Cells::Inline(words) => words[index as usize / 64] >> (index % 64) & 1 != 0,
            Cells::Listed(list) => list.binary_search(&index).is_ok(),
            Cells::Large(plane) => plane.contains(index),
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, index: Index) {
        match &mut self.cells {
            Cells::Inline(words) => words[index as usize / 64] |= 1 << (index % 64),
            Cells::Listed(list) if list.is_empty() => list.push(index),
            _ => self.insert_on_large_board(index),
        }
    }

    fn insert_on_large_board(&mut self, index: Index) {
        match &mut self.cells {
            // A list that is longer than the bits would be is slower too.
            Cells::Listed(list) if list.len() < MOST_LISTED.min(self.geometry.words().max(10)) => {
                match list.iter().rposition(|&other| other <= index) {
                    Some(at) if list[at] == index => {}
                    before => {
                        // A few cells are moved sooner one by one.
                        list.push(index);
                        let list = &mut list[before.map_or(0, |at| at + 1)..];
                        for at in (1..list.len()).rev() {
                            list[at] = list[at - 1];
                        }
                        list[0] = index;
                    }
                }
            }
            Cells::Large(plane) if plane.contains(index) => {}
            Cells::Large(plane) => plane.toggle(index),
            _ => self.words_mut()[index as usize / 64] |= 1 << (index % 64),
        }
    }

    #[inline]
    pub fn remove(&mut self, index: Index) {
        match &mut self.cells {
            Cells::Inline(words) => words[index as usize / 64] &= !(1 << (index % 64)),
            Cells::Listed(list) => _ = list.binary_search(&index).map(|at| list.remove(at)),
            Cells::Large(plane) if plane.contains(index) => plane.toggle(index),
            Cells::Large(_) => {}
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        match &self.cells {
            Cells::Inline(words) => plane::count_bits(&words[..self.geometry.words()]),
            Cells::Listed(list) => list.len(),
            Cells::Large(plane) => plane.count(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        match &self.cells {
            Cells::Inline(words) => words.iter().fold(0, |all, word| all | word) == 0,
            _ => self.count() == 0,
        }
    }

    /// The `n`th cell in reading order, from 0.
    pub fn nth(&self, n: usize) -> Option<Index> {
        match &self.cells {
            Cells::Inline(words) => plane::nth_bit(words.iter().copied(), n),
            Cells::Listed(list) => list.get(n).copied(),
            Cells::Large(plane) => plane::nth(&[plane], n),
        }
    }

    /// The next cell in reading order, for a `cursor` that starts at 0 and that only this changes.
    #[inline(always)]
    pub fn next(&self, cursor: &mut usize) -> Option<Index> {
        let Some(words) = self.words() else {
            *cursor += 1;
            return self.listed()?.get(*cursor - 1).copied();
        };
        let mut at = *cursor / 64;
        let mut bits = *words.get(at)? & (!0 << (*cursor % 64));
        while bits == 0 {
            at += 1;
            bits = *words.get(at)?;
        }
        *cursor = at * 64 + bits.trailing_zeros() as usize + 1;
        Some(*cursor as Index - 1)
    }

    /// In reading order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Index> + '_ {
        let mut cursor = 0;
        std::iter::from_fn(move || self.next(&mut cursor))
    }

    /// The same as a loop over [`Self::iter`], but quicker.
    pub fn for_each(&self, mut visit: impl FnMut(Index)) {
        let Some(words) = self.words() else {
            return self.iter().for_each(visit);
        };
        for (first, mut word) in (0..).step_by(64).zip(words.iter().copied()) {
            while word != 0 {
                visit(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }

    /// Whether so many of its cells have indices that are each a distance on from the last. Those
    /// of a straight line do, but so may cells that pass from one side of the board to the other.
    pub fn may_have_run(&self, length: usize, distance: usize) -> bool {
        let Some(words) = self.words() else {
            return true;
        };
        let mut starts = SmallVec::<[u64; 20]>::from_slice(words);
        let mut starts = &mut starts[..];
        let mut known = 1;
        while known < length {
            let more = known.min(length - known);
            let whole = more.saturating_mul(distance) / 64;
            let bits = more.wrapping_mul(distance) % 64;
            let kept = starts.len().saturating_sub(whole);
            let mut any = 0;
            for n in 0..kept {
                let beyond = starts
                    .get(n + whole + 1)
                    .map_or(0, |word| word << 1 << (63 - bits));
                starts[n] &= starts[n + whole] >> bits | beyond;
                any |= starts[n];
            }
            starts = &mut starts[..kept];
            if any == 0 {
                return false;
            }
            known += more;
        }
        true
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.iter().map(|index| self.geometry.cell(index))
    }

    /// Both sets must be of one board, here and below.
    #[inline]
    pub fn unite(&mut self, other: &Self) {
        match other.words() {
            Some(theirs) => self.add_words(theirs),
            None => {
                for index in other.iter() {
                    self.insert(index);
                }
            }
        }
    }

    #[inline]
    pub fn add_words(&mut self, words: &[u64]) {
        if self.listed().is_some_and(<[Index]>::is_empty) {
            self.cells = Cells::Large(Plane::new(words.to_vec()));
            return;
        }
        for (word, other) in self.words_mut().iter_mut().zip(words) {
            *word |= other;
        }
    }

    #[inline]
    pub fn intersect(&mut self, other: &Self) {
        match other.words() {
            _ if self.is_listed() => self.retain(|index| other.contains(index)),
            Some(theirs) => {
                for (word, other) in self.words_mut().iter_mut().zip(theirs) {
                    *word &= other;
                }
            }
            None => *self = other.filter(|index| self.contains(index)),
        }
    }

    #[inline]
    pub fn subtract(&mut self, other: &Self) {
        match other.words() {
            _ if self.is_listed() => self.retain(|index| !other.contains(index)),
            Some(theirs) => {
                for (word, other) in self.words_mut().iter_mut().zip(theirs) {
                    *word &= !other;
                }
            }
            None => {
                for index in other.iter() {
                    self.remove(index);
                }
            }
        }
    }

    #[inline]
    pub fn retain(&mut self, keep: impl Fn(Index) -> bool) {
        match &mut self.cells {
            Cells::Listed(list) => {
                let items = &mut list[..];
                let mut kept = 0;
                for at in 0..items.len() {
                    items[kept] = items[at];
                    kept += usize::from(keep(items[at]));
                }
                list.truncate(kept);
            }
            _ => *self = self.filter(keep),
        }
    }

    pub fn filter(&self, keep: impl Fn(Index) -> bool) -> Self {
        Self::of(self.geometry, self.iter().filter(|&index| keep(index)))
    }

    /// The cells one step away along any of `dirs`.
    #[inline]
    pub fn spread(&self, dirs: impl IntoIterator<Item = Dir> + Clone) -> Self {
        let geometry = self.geometry;
        let mut reached = Self::new(geometry);
        if self.is_listed() || geometry.has_paths() || self.count() <= geometry.height as usize {
            let mut step = |index| {
                geometry
                    .steps(index, dirs.clone())
                    .for_each(|(_, next)| reached.insert(next))
            };
            match self.listed() {
                Some(list) => {
                    for &index in list {
                        step(index);
                    }
                }
                None => self.iter().for_each(step),
            }
            return reached;
        }
        for band in dirs
            .into_iter()
            .flat_map(|dir| geometry.bands(dir, geometry.wrap))
        {
            let mut moving = Self::rectangle(geometry, band.columns, band.lines);
            moving.intersect(self);
            let from = &*moving.words_mut();
            let word = |n: i64| {
                usize::try_from(n)
                    .ok()
                    .and_then(|n| from.get(n))
                    .map_or(0, |&word| u128::from(word))
            };
            let whole = band.distance.div_euclid(64);
            let bits = band.distance.rem_euclid(64);
            for (n, slot) in (0..).zip(reached.words_mut()) {
                *slot |= ((word(n - whole) << 64 | word(n - whole - 1)) << bits >> 64) as u64;
            }
        }
        reached.without_holes()
    }

    /// A bit for each cell, in reading order.
    pub fn into_words(mut self) -> Vec<u64> {
        self.words_mut().to_vec()
    }

    /// The bits, unless it is listed.
    #[inline(always)]
    fn words(&self) -> Option<&[u64]> {
        match &self.cells {
            Cells::Inline(words) => Some(&words[..self.geometry.words().min(INLINE_WORDS)]),
            Cells::Listed(_) => None,
            Cells::Large(plane) => Some(plane.words()),
        }
    }

    /// The bits, which a listed set first becomes.
    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u64] {
        if let Cells::Listed(list) = &self.cells {
            let mut plane = Plane::new(vec![0; self.geometry.words()]);
            for &index in list {
                plane.toggle(index);
            }
            self.cells = Cells::Large(plane);
        }
        match &mut self.cells {
            Cells::Inline(words) => words,
            Cells::Large(plane) => plane.words_mut(),
            Cells::Listed(_) => unreachable!("just made into bits"),
        }
    }
}

/// Sets are equal if they name the same cells, even on different boards.
impl PartialEq for CellSet {
    fn eq(&self, other: &Self) -> bool {
        if self.geometry == other.geometry {
            return self
                .words()
                .zip(other.words())
                .map_or_else(|| self.iter().eq(other.iter()), |(a, b)| a == b);
        }
        let in_other = |cell| {
            other
                .geometry
                .index(cell)
                .is_some_and(|index| other.contains(index))
        };
        self.count() == other.count() && self.cells().all(in_other)
    }
}

impl Eq for CellSet {}

impl std::hash::Hash for CellSet {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        // A sum, since equal sets of different boards go through their cells in different orders.
        let mixed = |cell: Cell| {
            std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), cell)
        };
        state.write_u64(self.cells().map(mixed).fold(0, u64::wrapping_add));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    /// A board of each form, and two sets on it that may be listed or not.
    fn sets() -> impl Strategy<Value = (Geometry, [BTreeSet<Index>; 2])> {
        (
            prop::sample::select(&[(1, 1), (8, 8), (19, 19), (20, 20), (500, 300)]),
            any::<bool>(),
        )
            .prop_flat_map(|((width, height), wrap)| {
                let geometry = Geometry::from(super::super::Topology {
                    wrap,
                    ..super::super::Topology::rectangle(width, height)
                });
                let set = || {
                    prop_oneof![Just(4), Just(900)].prop_flat_map(move |most| {
                        prop::collection::vec(0..geometry.size() as Index, 0..most)
                    })
                };
                [set(), set()].prop_map(move |sets| (geometry, sets.map(BTreeSet::from_iter)))
            })
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_set_behaves_as_the_standard_one((geometry, [a, b]) in sets(), right in -2..3, up in -2..3) {
            let [x, y] = [&a, &b].map(|set| CellSet::of(geometry, set.iter().rev().copied()));
            let changed = |change: &dyn Fn(&mut CellSet)| {
                let mut set = x.clone();
                // Counting first makes the counts that the change must keep.
                set.count();
                change(&mut set);
                assert!((0..=set.count()).map(|n| set.nth(n)).eq(set.iter().map(Some).chain([None])));
                set.iter().collect::<Vec<_>>()
            };
            prop_assert!(changed(&|set| set.unite(&y)).iter().eq(a.union(&b)));
            prop_assert!(changed(&|set| set.intersect(&y)).iter().eq(a.intersection(&b)));
            prop_assert!(changed(&|set| set.subtract(&y)).iter().eq(a.difference(&b)));
            let dir = Dir { right, up };
            let stepped: BTreeSet<Index> = a.iter().filter_map(|&index| geometry.step(index, dir)).collect();
            prop_assert!(x.spread([dir]).iter().eq(stepped));
        }
    }
}
