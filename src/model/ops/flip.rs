//! The Lagno rule.

use super::{Refusal, piece_on};
use crate::model::grid::{CellSet, Dir, Index, Piece};
use crate::model::position::{Area, Position};

/// An unbroken run of opposing pieces, starting next to a cell.
#[derive(Clone, Debug)]
pub(crate) struct FlipRun {
    pub dir: Dir,
    pub length: usize,
    /// The cell after it. `None` at the edge, or back at the start on a wrapped board.
    pub end: Option<Index>,
}

pub(crate) fn flip(
    position: &mut Position,
    from: Index,
    dirs: impl IntoIterator<Item = Dir>,
    opposing: &Area,
) -> Result<(), Refusal> {
    let piece = piece_on(position, from)?;
    let flipped = flips(position, piece, from, dirs, opposing);
    if flipped.is_empty() {
        return Err(Refusal::NoFlips {
            from,
            runs: Vec::new(),
        });
    }
    for index in flipped.iter() {
        position.set_piece(index, piece);
    }
    Ok(())
}

/// The cells that `piece` on `from` would flip.
pub(crate) fn flips(
    position: &Position,
    piece: Piece,
    from: Index,
    dirs: impl IntoIterator<Item = Dir>,
    opposing: &Area,
) -> CellSet {
    let mut flipped = CellSet::new(position.geometry());
    for run in runs(position, piece, from, dirs, opposing) {
        if run.end.is_some_and(|end| position.piece(end) == piece) {
            for index in position.geometry().walk(from, run.dir).take(run.length) {
                flipped.insert(index);
            }
        }
    }
    flipped
}

/// Every run from a cell, closed or not.
pub(crate) fn runs(
    position: &Position,
    piece: Piece,
    from: Index,
    dirs: impl IntoIterator<Item = Dir>,
    opposing: &Area,
) -> impl Iterator<Item = FlipRun> {
    let opposes = move |index| {
        ![piece, Piece::NONE].contains(&position.piece(index)) && opposing.contains(position, index)
    };
    let walk = position.geometry().walks(from);
    dirs.into_iter().filter_map(
        #[inline(always)]
        move |dir| {
            let mut length = 0;
            let end = walk(dir).find(|&index| {
                let goes_on = opposes(index);
                length += usize::from(goes_on);
                !goes_on
            });
            (length > 0).then_some(FlipRun { dir, length, end })
        },
    )
}
