//! Cells of a position, described rather than listed.

use std::borrow::Cow;

use super::Position;
use crate::model::grid::{Bounds, Cell, CellSet, Index, Kinds, Layer, Mark, Shared};

/// `empty`, `B | W`, `goal` and `dust > 4` cost nothing to name and one look-up to test, however
/// large the board. The first two kinds follow the position as it changes.
#[derive(Clone, Debug)]
pub(crate) enum Area {
    Holding(Kinds),
    Marked(Mark),
    /// The layer is of this board.
    Numbered(Shared<Layer>, Bounds),
    Set(CellSet),
    Shared(Shared<CellSet>),
}

impl Area {
    #[inline(always)]
    pub fn contains(&self, position: &Position, index: Index) -> bool {
        match self {
            Self::Holding(kinds) => kinds.contains(position.piece(index)),
            Self::Marked(mark) => position.has_mark(index, *mark),
            Self::Numbered(layer, bounds) => bounds.admits(layer.numbers()[index as usize]),
            Self::Set(set) => set.contains(index),
            Self::Shared(set) => set.contains(index),
        }
    }

    pub fn count(&self, position: &Position) -> usize {
        match self {
            Self::Holding(kinds) => position.count(*kinds),
            Self::Marked(mark) => position.count_marked(*mark),
            Self::Numbered(layer, bounds) => layer.indices_within(*bounds).count(),
            Self::Set(set) => set.count(),
            Self::Shared(set) => set.count(),
        }
    }

    #[inline]
    pub fn of_cell(position: &Position, cell: Cell) -> Self {
        Self::Set(CellSet::of_cells(position.geometry(), [cell]))
    }

    #[inline]
    pub fn is_empty(&self, position: &Position) -> bool {
        match self {
            Self::Numbered(..) => self.nth(position, 0).is_none(),
            _ => self
                .fixed()
                .map_or_else(|| self.count(position) == 0, CellSet::is_empty),
        }
    }

    #[inline]
    pub fn is_listed(&self) -> bool {
        self.fixed().is_some_and(CellSet::is_listed)
    }

    /// The `n`th cell in reading order, from 0.
    pub fn nth(&self, position: &Position, n: usize) -> Option<Index> {
        match self {
            Self::Holding(kinds) => position.nth_holding(*kinds, n),
            Self::Marked(mark) => position.nth_marked(*mark, n),
            Self::Numbered(layer, bounds) if n == 0 => layer.first_within(*bounds),
            Self::Numbered(layer, bounds) => layer.indices_within(*bounds).nth(n),
            Self::Set(set) => set.nth(n),
            Self::Shared(set) => set.nth(n),
        }
    }

    #[inline]
    pub fn as_set(&self, position: &Position) -> Cow<'_, CellSet> {
        match self {
            Self::Holding(kinds) => Cow::Owned(position.holding(*kinds)),
            Self::Marked(mark) => Cow::Owned(position.marked(*mark)),
            Self::Numbered(layer, bounds) => Cow::Owned(layer.cells_within(*bounds)),
            Self::Set(set) => Cow::Borrowed(set),
            Self::Shared(set) => Cow::Borrowed(set),
        }
    }

    #[inline]
    pub fn into_set(self, position: &Position) -> CellSet {
        match self {
            Self::Set(set) => set,
            _ => self.as_set(position).into_owned(),
        }
    }

    /// Makes it the same cells on the position's board, if it was made for another.
    #[inline(always)]
    pub fn carry_to(&mut self, position: &Position) {
        #[cold]
        fn carry(area: &mut Area, position: &Position) {
            *area = Area::Set(area.as_set(position).carried_to(position.geometry()));
        }
        if self
            .fixed()
            .is_some_and(|set| set.geometry() != position.geometry())
        {
            carry(self, position);
        }
    }

    /// Lists the cells, so that it no longer follows the position.
    #[inline]
    pub fn freeze(&mut self, position: &Position) {
        if self.fixed().is_none() {
            self.set_mut(position);
        }
    }

    #[inline]
    fn set_mut(&mut self, position: &Position) -> &mut CellSet {
        if !matches!(self, Self::Set(_)) {
            *self = Self::Set(self.as_set(position).into_owned());
        }
        let Self::Set(set) = self else {
            unreachable!("just made a set")
        };
        set
    }

    #[inline]
    pub fn unite(&mut self, other: &Self, position: &Position) {
        match (&mut *self, other) {
            (Self::Holding(a), Self::Holding(b)) => *a = a.with(*b),
            _ => self.set_mut(position).unite(&other.as_set(position)),
        }
    }

    #[inline]
    pub fn intersect(&mut self, other: &mut Self, position: &Position) {
        if other.is_listed() && !self.is_listed() {
            std::mem::swap(self, other);
        }
        match (&mut *self, &*other) {
            (Self::Holding(a), Self::Holding(b)) => *a = Kinds(a.0 & b.0),
            (this, _) if this.is_listed() => this
                .set_mut(position)
                .retain(|index| other.contains(position, index)),
            (this, _) => this.set_mut(position).intersect(&other.as_set(position)),
        }
    }

    #[inline]
    pub fn subtract(&mut self, other: &Self, position: &Position) {
        match (&mut *self, other) {
            (Self::Holding(a), Self::Holding(b)) => *a = a.without(*b),
            (this, _) => other.take_from(this.set_mut(position), position),
        }
    }

    /// Removes its cells from a set, at the cost of the smaller of the two.
    #[inline]
    pub fn take_from(&self, set: &mut CellSet, position: &Position) {
        if set.is_listed() {
            set.retain(|index| !self.contains(position, index))
        } else {
            set.subtract(&self.as_set(position))
        }
    }

    /// About what it cost to make, in steps.
    #[inline]
    pub fn weight(&self) -> usize {
        match self {
            Self::Set(set) => set.weight(),
            // It may be gone through, or only looked up. This much keeps a time limit prompt either
            // way.
            Self::Numbered(layer, _) => (layer.numbers().len() / 1024).min(64),
            _ => 0,
        }
    }

    #[inline]
    fn fixed(&self) -> Option<&CellSet> {
        match self {
            Self::Set(set) => Some(set),
            Self::Shared(set) => Some(set),
            _ => None,
        }
    }
}
