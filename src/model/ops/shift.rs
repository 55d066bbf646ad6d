//! Moving many pieces at once.

use smallvec::SmallVec;

use super::piles::move_piles;
use super::{Cells, Refusal};
use crate::model::grid::{Dir, Index, Piece};
use crate::model::position::Position;

/// The cells that hold a piece, the furthest along the direction first.
fn movers(position: &Position, cells: &Cells, dir: Dir) -> SmallVec<[Index; 16]> {
    let mut movers = SmallVec::new();
    cells.each(|index| movers.extend((position.piece(index) != Piece::NONE).then_some(index)));
    if dir.up < 0 || (dir.up == 0 && dir.right > 0) {
        movers.reverse();
    }
    movers
}

/// One step, for all of them or none.
pub(crate) fn shift_by(position: &mut Position, cells: &Cells, dir: Dir) -> Result<(), Refusal> {
    let mut steps = SmallVec::<[_; 16]>::new();
    for &from in &movers(position, cells, dir) {
        let to = position
            .geometry()
            .step(from, dir)
            .ok_or(Refusal::StepOffBoard { from, dir })?;
        steps.push((from, to, position.piece(from)));
    }
    if let Some(&(from, at, _)) = steps
        .iter()
        .find(|step| position.piece(step.1) != Piece::NONE && !cells.contains(step.1))
    {
        return Err(Refusal::InTheWay { from, at });
    }
    if position.has_piles() {
        move_piles(position, steps.iter().map(|&(from, to, _)| (from, to)));
        return Ok(());
    }
    for &(from, ..) in &steps {
        position.set_piece(from, Piece::NONE);
    }
    for &(_, to, piece) in &steps {
        position.set_piece(to, piece);
    }
    Ok(())
}

/// Each as far as it can go. The direction is not zero.
pub(crate) fn shift_along(position: &mut Position, cells: &Cells, dir: Dir) {
    let geometry = position.geometry();
    let movers = movers(position, cells, dir);
    // Where each has got to. One that comes to another's first cell ends just behind it, without
    // walking there.
    let mut ends: Vec<Index> = Vec::with_capacity(movers.len());
    let falling = movers.first() > movers.last();
    for &from in &movers {
        let piece = position.piece(from);
        let mut to = from;
        for next in geometry
            .walk(from, dir)
            .unwrapped()
            .take_while(|&next| position.piece(next) == Piece::NONE)
        {
            to = next;
            if cells.contains(next)
                && let Ok(ahead) = movers.binary_search_by(|mover| {
                    if falling {
                        next.cmp(mover)
                    } else {
                        mover.cmp(&next)
                    }
                })
            {
                to = geometry.step(ends[ahead], dir.opposite()).unwrap_or(next);
                break;
            }
        }
        if position.has_piles() {
            move_piles(position, [(from, to)].into_iter());
        } else if to != from {
            position.set_piece(from, Piece::NONE);
            position.set_piece(to, piece);
        }
        ends.push(to);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::grid::CellSet;
    use crate::model::grid::{Geometry, Outline, Topology};
    use crate::model::position::Stock;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn pieces_end_where_single_steps_would_leave_them(
            (width, height) in prop::sample::select(&[(120, 2), (2, 120), (60, 60), (1, 1)]),
            (right, up, wrap) in (-2..3, -2..3, any::<bool>()),
            pieces in prop::collection::vec((0..3600_u32, 1..4_u8), 0..40),
        ) {
            prop_assume!((right, up) != (0, 0));
            let board = |wrap| Geometry::from(Topology::new(Outline::Rectangle, width, height, false, wrap));
            let (geometry, dir, mut position) = (board(wrap), Dir { right, up }, Position::default());
            position.declare(Stock { pieces: 3, ..Stock::default() });
            position.replace_board(geometry);
            pieces.into_iter().for_each(|(index, kind)| position.set_piece(index % geometry.size() as Index, Piece(kind)));
            let (all, mut plain) = (|| 0..geometry.size() as Index, position.clone());
            let moves = |position: &Position, index| position.piece(index) != Piece(3);
            let free = |position: &Position, from| board(false).step(from, dir).filter(|&to| position.piece(to) == Piece::NONE);
            while let Some((from, to)) = plain.holding(crate::model::grid::Kinds(0b110)).iter().find_map(|from| Some((from, free(&plain, from)?))) {
                crate::model::ops::shift(&mut plain, from, to).unwrap();
            }

            let cells = Cells::Many(CellSet::of(geometry, all().filter(|&index| moves(&position, index))));
            shift_along(&mut position, &cells, dir);
            prop_assert!(all().all(|index| position.piece(index) == plain.piece(index)));
        }
    }
}
