//! The King rule.

use super::piles::move_piles;
use super::{Refusal, piece_on};
use crate::model::grid::{Dir, Index, Piece};
use crate::model::position::{Area, Position};

/// Steps the piece on `from`, pushing at most `most` pieces, all of them in `moving`.
/// On a wrapped board the cell that it leaves is free, so a full ring turns.
#[inline(always)]
pub(crate) fn push(
    position: &mut Position,
    from: Index,
    dir: Dir,
    moving: &Area,
    most: i64,
) -> Result<(), Refusal> {
    let geometry = position.geometry();
    let mover = piece_on(position, from)?;
    let first = geometry
        .step(from, dir)
        .ok_or(Refusal::StepOffBoard { from, dir })?;
    let mut at = first;
    let mut pushed = 0;
    while at != from && position.piece(at) != Piece::NONE {
        if !moving.contains(position, at) {
            return Err(Refusal::Immovable { from, dir, at });
        }
        if pushed >= most {
            return Err(Refusal::TooMany {
                from,
                dir,
                at,
                most,
            });
        }
        at = geometry.step(at, dir).ok_or(Refusal::PushOffBoard {
            from,
            dir,
            last: at,
        })?;
        pushed += 1;
    }
    if position.has_piles() {
        let movers = [from]
            .into_iter()
            .chain(geometry.walk(from, dir).take(pushed as usize));
        move_piles(
            position,
            movers.map(|mover| (mover, geometry.step(mover, dir).unwrap_or(mover))),
        );
        return Ok(());
    }
    position.set_piece(from, Piece::NONE);
    while at != first {
        let behind = geometry.step(at, dir.opposite()).unwrap_or(first);
        position.set_piece(at, position.piece(behind));
        at = behind;
    }
    position.set_piece(first, mover);
    Ok(())
}
