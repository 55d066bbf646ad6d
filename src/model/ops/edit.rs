//! `put`, `change`, `clear` and `shift`.

use super::piles::move_piles;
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
    pub(super) fn find(&self, is_wanted: impl Fn(Index) -> bool) -> Option<Index> {
        match self {
            Self::One(index) => is_wanted(*index).then_some(*index),
            Self::Many(set) => set.iter().find(|&index| is_wanted(index)),
        }
    }

    #[inline(always)]
    pub(super) fn each(&self, mut visit: impl FnMut(Index)) {
        match self {
            Self::One(index) => visit(*index),
            Self::Many(set) => set.iter().for_each(visit),
        }
    }
}

pub(crate) fn put(position: &mut Position, piece: Piece, target: &Cells) -> Result<(), Refusal> {
    match target.find(|index| position.piece(index) != Piece::NONE) {
        Some(index) => return Err(Refusal::Occupied(index)),
        None => target.each(|index| position.set_piece(index, piece)),
    }
    Ok(())
}

pub(crate) fn clear(position: &mut Position, target: &Cells) {
    target.each(|index| position.clear(index));
}

/// Makes every cell's top `piece`, whatever it was.
pub(crate) fn change(position: &mut Position, target: &Cells, piece: Piece) {
    target.each(|index| position.set_piece(index, piece));
}

pub(crate) fn set_mark(position: &mut Position, mark: Mark, target: &Cells, present: bool) {
    target.each(|index| position.set_mark(index, mark, present));
}

pub(crate) fn shift(position: &mut Position, from: Index, to: Index) -> Result<(), Refusal> {
    let piece = piece_on(position, from)?;
    if position.has_piles() {
        move_piles(position, [(from, to)].into_iter());
        return Ok(());
    }
    position.set_piece(from, Piece::NONE);
    position.set_piece(to, piece);
    Ok(())
}
