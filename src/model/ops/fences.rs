//! Putting fences up, and taking them down.

use super::{Cells, Refusal};
use crate::model::grid::{Fence, Side};
use crate::model::position::Position;

pub(crate) fn put_fence(
    position: &mut Position,
    fence: Fence,
    cells: &Cells,
    side: Side,
) -> Result<(), Refusal> {
    if let Some(at) = cells.find(|index| position.has_fence(index, fence, side)) {
        return Err(Refusal::Fenced { fence, at, side });
    }
    cells.each(|index| position.set_fence(index, fence, side, true));
    Ok(())
}

pub(crate) fn clear_fence(position: &mut Position, fence: Fence, cells: &Cells, side: Side) {
    cells.each(|index| position.set_fence(index, fence, side, false));
}
