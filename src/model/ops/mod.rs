//! The built-in operations, as functions on a position. Each either succeeds or changes nothing.

mod edit;
mod fences;
mod flip;
mod piles;
mod push;
mod shift;

pub(crate) use edit::{Cells, change, clear, put, set_mark, shift};
pub(crate) use fences::{clear_fence, put_fence};
pub(crate) use flip::{FlipRun, flip, flips, runs};
pub(crate) use piles::{carry, stack, unstack};
pub(crate) use push::push;
pub(crate) use shift::{shift_along, shift_by};

use crate::base::diagnostic::Code;
use crate::model::grid::{Cell, Dir, Index, Piece};
use crate::model::grid::{Fence, Side};
use crate::model::position::Position;

/// Why an operation did nothing. It is turned into words only when shown.
#[derive(Clone, Debug)]
pub(crate) enum Refusal {
    Occupied(Index),
    OffBoard(Cell),
    NoPiece(Index),
    NotOnBoard(Piece),
    Fenced {
        fence: Fence,
        at: Index,
        side: Side,
    },
    /// The pile is lower than `count`.
    TooFew {
        from: Index,
        count: usize,
    },
    /// `runs` is filled in only for a refusal that will be shown.
    NoFlips {
        from: Index,
        runs: Vec<FlipRun>,
    },
    StepOffBoard {
        from: Index,
        dir: Dir,
    },
    PushOffBoard {
        from: Index,
        dir: Dir,
        last: Index,
    },
    Immovable {
        from: Index,
        dir: Dir,
        at: Index,
    },
    InTheWay {
        from: Index,
        at: Index,
    },
    TooMany {
        from: Index,
        dir: Dir,
        at: Index,
        most: i64,
    },
}

impl Refusal {
    pub fn code(&self) -> Code {
        match self {
            Self::Occupied(_) | Self::Fenced { .. } => Code::Occupied,
            Self::OffBoard(_) | Self::StepOffBoard { .. } => Code::OffBoard,
            Self::NoPiece(_) | Self::NotOnBoard(_) | Self::TooFew { .. } => Code::NoPiece,
            Self::NoFlips { .. } => Code::NoFlips,
            Self::PushOffBoard { .. } => Code::PushOffBoard,
            Self::Immovable { .. } | Self::InTheWay { .. } | Self::TooMany { .. } => Code::Blocked,
        }
    }
}

#[inline]
pub(crate) fn on_board(position: &Position, cell: Cell) -> Result<Index, Refusal> {
    position
        .geometry()
        .index(cell)
        .ok_or(Refusal::OffBoard(cell))
}

#[inline]
fn piece_on(position: &Position, index: Index) -> Result<Piece, Refusal> {
    Some(position.piece(index))
        .filter(|&piece| piece != Piece::NONE)
        .ok_or(Refusal::NoPiece(index))
}
