//! Cells of a position, described rather than listed.

use std::borrow::Cow;
use std::sync::Arc;

use super::{CellSet, Index, Kinds, Mark, Position};

/// `empty`, `B | W` and `goal` cost nothing to name and one look-up to test, however large the board.
/// The first two kinds follow the position as it changes.
#[derive(Clone, Debug)]
pub(crate) enum Area {
    Holding(Kinds),
    Marked(Mark),
    Set(CellSet),
    Shared(Arc<CellSet>),
}

impl Area {
    #[inline]
    pub fn contains(&self, position: &Position, index: Index) -> bool {
        match self {
            Self::Holding(kinds) => kinds.contains(position.piece(index)),
            Self::Marked(mark) => position.has_mark(index, *mark),
            Self::Set(set) => set.contains(index),
            Self::Shared(set) => set.contains(index),
        }
    }

    pub fn count(&self, position: &Position) -> usize {
        match self {
            Self::Holding(kinds) => position.count(*kinds),
            _ => self.as_set(position).count(),
        }
    }

    #[inline]
    pub fn as_set(&self, position: &Position) -> Cow<'_, CellSet> {
        match self {
            Self::Holding(kinds) => Cow::Owned(position.holding(*kinds)),
            Self::Marked(mark) => Cow::Owned(position.marked(*mark)),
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

    /// The same cells on the position's board, if this area was made for another.
    #[inline]
    pub fn current(self, position: &Position) -> Self {
        match self.fixed() {
            Some(set) if set.geometry() != position.geometry() => Self::Set(set.carried_to(position.geometry())),
            _ => self,
        }
    }

    pub fn union(self, other: Self, position: &Position) -> Self {
        match (&self, &other) {
            (Self::Holding(a), Self::Holding(b)) => Self::Holding(a.with(*b)),
            _ => Self::Set(self.into_set(position).union(&other.as_set(position))),
        }
    }

    pub fn intersection(self, other: Self, position: &Position) -> Self {
        if let (Self::Holding(a), Self::Holding(b)) = (&self, &other) {
            return Self::Holding(Kinds(a.0 & b.0));
        }
        Self::Set(match (self.listed(), other.listed()) {
            (Some(few), _) => few.filter(|index| other.contains(position, index)),
            (_, Some(few)) => few.filter(|index| self.contains(position, index)),
            _ => self.into_set(position).intersection(&other.as_set(position)),
        })
    }

    pub fn difference(self, other: Self, position: &Position) -> Self {
        if let (Self::Holding(a), Self::Holding(b)) = (&self, &other) {
            return Self::Holding(a.without(*b));
        }
        if let Some(few) = self.listed() {
            return Self::Set(few.filter(|index| !other.contains(position, index)));
        }
        let set = self.into_set(position);
        if set.is_listed() {
            return Self::Set(set).difference(other, position);
        }
        Self::Set(set.difference(&other.as_set(position)))
    }

    /// About what it cost to make, in steps.
    #[inline]
    pub fn weight(&self) -> usize {
        self.fixed().map_or(0, CellSet::weight)
    }

    #[inline]
    fn fixed(&self) -> Option<&CellSet> {
        match self {
            Self::Set(set) => Some(set),
            Self::Shared(set) => Some(set),
            _ => None,
        }
    }

    fn listed(&self) -> Option<&CellSet> {
        self.fixed().filter(|set| set.is_listed())
    }
}
