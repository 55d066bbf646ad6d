//! `put`, `change`, `clear` and `shift`.

use super::{Refusal, piece_on};
use crate::model::grid::{CellSet, Index, Mark, Piece};
use crate::model::position::Position;

/// The cells that an operation works on. One cell, the usual case, needs no set.
pub(crate) enum Cells {
    One(Index),
    Many(CellSet),
}

impl Cells {
    #[inline]
    pub(super) fn contains(&self, index: Index) -> bool {
        match self {
            Self::One(only) => *only == index,
            Self::Many(set) => set.contains(index),
        }
    }

    #[inline]
    pub(super) fn each(&self, mut visit: impl FnMut(Index)) {
        match self {
            Self::One(index) => visit(*index),
            Self::Many(set) => set.iter().for_each(visit),
        }
    }
}

pub(crate) fn put(position: &mut Position, piece: Piece, target: &Cells) -> Result<(), Refusal> {
    let mut taken = None;
    target.each(|index| taken = taken.or((position.piece(index) != Piece::NONE).then_some(index)));
    match taken {
        Some(index) => return Err(Refusal::Occupied(index)),
        None => target.each(|index| position.set_piece(index, piece)),
    }
    Ok(())
}

/// Makes every cell hold `piece`, whatever it held. [`Piece::NONE`] clears them.
pub(crate) fn change(position: &mut Position, target: &Cells, piece: Piece) {
    target.each(|index| position.set_piece(index, piece));
}

pub(crate) fn set_mark(position: &mut Position, mark: Mark, target: &Cells, present: bool) {
    target.each(|index| position.set_mark(index, mark, present));
}

pub(crate) fn shift(position: &mut Position, from: Index, to: Index) -> Result<(), Refusal> {
    let piece = piece_on(position, from)?;
    position.set_piece(from, Piece::NONE);
    position.set_piece(to, piece);
    Ok(())
}
