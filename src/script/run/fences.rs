//! Fences, in the words of a refusal.

use crate::base::wording;
use crate::engine::world::World;
use crate::model::grid::{Fence, Geometry, Index, Side};
use crate::model::position::Position;
use crate::model::value::Value;

pub(super) fn lying(
    world: &World,
    geometry: Geometry,
    fence: Fence,
    at: Index,
    side: Side,
) -> String {
    let fence = wording::with_article(world.legend.fence_name(fence));
    match geometry.step(at, side.dir()) {
        Some(next) => format!(
            "{fence} lies between {} and {}",
            geometry.cell(at),
            geometry.cell(next)
        ),
        None => format!(
            "{fence} lies on the side {} of {}",
            side.dir(),
            geometry.cell(at)
        ),
    }
}

/// A fence across the step that a move's values seem to name: from its first cell, or else from the
/// mover's only piece.
pub(super) fn in_the_way(world: &World, position: &Position, values: &[Value]) -> Option<String> {
    let geometry = position.geometry();
    let index = |value: &Value| {
        if let Value::Cell(cell) = *value {
            geometry.index(cell)
        } else {
            None
        }
    };
    let cells: Vec<Index> = values.iter().filter_map(index).collect();
    let dir = values.iter().find_map(|value| {
        if let Value::Dir(dir) = *value {
            Some(dir)
        } else {
            None
        }
    });
    let mover = || match world.players.get(usize::from(position.turn)) {
        Some(player) => position.locate(player.piece).ok(),
        None => position.locate(world.legend.each_piece().next()?).ok(),
    };
    let (from, to) = match (&cells[..], dir) {
        (&[from, ..], Some(_)) => (from, None),
        (&[], Some(_)) => (mover()?, None),
        (&[from, to, ..], None) => (from, Some(to)),
        (&[to], None) => (mover()?, Some(to)),
        (&[], None) => return None,
    };
    let is_crossed = |side: &Side| {
        dir.map_or_else(
            || geometry.step(from, side.dir()) == to,
            |dir| dir == side.dir(),
        )
    };
    let side = geometry.lattice().sides().find(is_crossed)?;
    let fence = world
        .legend
        .visible_fences(position.fences(from))
        .on(side)
        .next()?;
    Some(lying(world, geometry, fence, from, side))
}
