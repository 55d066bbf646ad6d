//! What can stand on a cell.

/// A kind of piece, numbered from 1 in the order of declaration.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Piece(pub u8);

impl Piece {
    /// What an empty cell holds.
    pub const NONE: Self = Self(0);

    pub fn number(self) -> usize {
        self.0.into()
    }
}

/// A kind of mark, numbered from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Mark(pub u8);

/// A kind of fence, numbered from 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Fence(pub u8);

impl Fence {
    /// A number for each side of each kind.
    pub fn plane(self, side: super::Side) -> usize {
        usize::from(self.0) * super::Side::COUNT + usize::from(side.0)
    }
}

/// A set of kinds of piece, which may include [`Piece::NONE`].
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct Kinds(pub u128);

impl Kinds {
    pub const ALL: Self = Self(!0);
    pub const EMPTY_CELLS: Self = Self(1);
    pub const ANY_PIECE: Self = Self(!1);

    /// The kinds that a piece value covers: itself, or nothing for `none`.
    #[inline]
    pub fn of(piece: Piece) -> Self {
        Self((1 << piece.0) & !1)
    }

    #[inline]
    pub fn contains(self, piece: Piece) -> bool {
        self.0 >> piece.0 & 1 != 0
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Piece> + Clone {
        let rest = std::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        rest.take_while(|&rest| rest != 0)
            .map(|rest| Piece(rest.trailing_zeros() as u8))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
