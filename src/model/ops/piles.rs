//! `stack`, `carry` and `unstack`.

use super::Refusal;
use crate::model::grid::{Index, Piece};
use crate::model::position::Position;

pub(crate) fn stack(position: &mut Position, piece: Piece, at: Index, under: bool) {
    let mut pile = position.pile(at);
    pile.insert(if under { pile.len() } else { 0 }, piece);
    position.set_pile(at, &pile);
}

/// Moves the top `count`, in their order.
pub(crate) fn carry(
    position: &mut Position,
    count: usize,
    from: Index,
    onto: Index,
) -> Result<(), Refusal> {
    let pile = position.pile(from);
    let (carried, left) = pile
        .split_at_checked(count)
        .ok_or(Refusal::TooFew { from, count })?;
    position.set_pile(from, left);
    let mut joined = position.pile(onto);
    joined.insert_from_slice(0, carried);
    position.set_pile(onto, &joined);
    Ok(())
}

pub(crate) fn unstack(position: &mut Position, at: Index) -> Result<(), Refusal> {
    let pile = position.pile(at);
    let (_, left) = pile.split_first().ok_or(Refusal::NoPiece(at))?;
    position.set_pile(at, left);
    Ok(())
}

/// Moves whole piles all at once, each from the first cell of a pair to the second.
#[cold]
pub(super) fn move_piles(position: &mut Position, steps: impl Iterator<Item = (Index, Index)>) {
    let lifted: Vec<_> = steps
        .map(|(from, to)| (from, to, position.pile(from)))
        .collect();
    for (from, ..) in &lifted {
        position.clear(*from);
    }
    for (_, to, pile) in &lifted {
        position.set_pile(*to, pile);
    }
}
