//! The layout of a position: its fields, each an int for every cell or for the position as a whole.
//!
//! The journal, the searches, the compiler and the descriptions of changes all go by this list, and
//! none by a list of its own.

use crate::model::grid::{Fence, Index, Mark, Side};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum Field {
    /// On each cell, the number of its kind of piece.
    Pieces,
    /// On each cell, 1 or 0.
    Mark(Mark),
    /// On each cell, 1 or 0. The facing side of its neighbour has the same.
    Fence(Fence, Side),
    /// On each cell, the kind of piece at that depth under the top one, from 0.
    Buried(u16),
    /// On each cell, any int.
    Layer(u16),
    /// One value, at index 0.
    State(u16),
}

impl Field {
    pub fn is_on_cells(self) -> bool {
        match self {
            Self::Pieces | Self::Mark(_) | Self::Fence(..) | Self::Buried(_) | Self::Layer(_) => {
                true
            }
            Self::State(_) => false,
        }
    }

    /// A number of 16 bits that names it. The numbers are in the order of the fields.
    pub fn code(self) -> u16 {
        match self {
            Self::Pieces => 0,
            Self::Mark(mark) => 1 << 12 | u16::from(mark.0),
            Self::Fence(fence, side) => 2 << 12 | u16::from(fence.0) << 3 | u16::from(side.0),
            Self::Buried(depth) => 3 << 12 | depth,
            Self::Layer(slot) => 4 << 12 | slot,
            Self::State(slot) => 5 << 12 | slot,
        }
    }

    pub fn from_code(code: u16) -> Self {
        match (code >> 12, code % (1 << 12)) {
            (0, _) => Self::Pieces,
            (1, mark) => Self::Mark(Mark(mark as u8)),
            (2, plane) => Self::Fence(Fence((plane >> 3) as u8), Side(plane as u8 % 8)),
            (3, depth) => Self::Buried(depth),
            (4, slot) => Self::Layer(slot),
            (_, slot) => Self::State(slot),
        }
    }
}

/// One place in which a position differs from an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Change {
    pub field: Field,
    pub index: Index,
    pub was: i64,
}
