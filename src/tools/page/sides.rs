//! The sides of the cells, which are picked to put up a fence.

use super::protocol;

use super::moves::{MOST_TRIED, changes};
use crate::engine::eval::Evaluator;
use crate::model::grid::{Index, Side};
use crate::model::position::Field;
use crate::model::value::Move;
use crate::tools::picture::scene;

/// There are none if no move puts up a fence.
pub(super) fn described(evaluator: &mut Evaluator, moves: &[Move]) -> Vec<protocol::Side> {
    if evaluator.world.legend.fences.is_empty() {
        return Vec::new();
    }
    let mut builders = foldhash::HashMap::<(Index, Side), Vec<usize>>::default();
    for (n, one) in moves.iter().enumerate().take(MOST_TRIED) {
        for change in changes(evaluator, one) {
            if let (Field::Fence(_, side), 0) = (change.field, change.was) {
                builders.entry((change.index, side)).or_default().push(n);
            }
        }
    }
    listed(evaluator, builders)
}

/// The same, given the numbers of the moves that build on each.
pub(super) fn listed(
    evaluator: &Evaluator,
    mut builders: foldhash::HashMap<(Index, Side), Vec<usize>>,
) -> Vec<protocol::Side> {
    if builders.is_empty() {
        return Vec::new();
    }
    let position = &evaluator.machine.position;
    let geometry = position.geometry();
    let mut sides = Vec::new();
    for index in geometry.indices() {
        for side in geometry.lattice().sides() {
            // One that is drawn between two cells is told of once.
            let is_shared = geometry.contains(geometry.beside(geometry.cell(index), side.dir()))
                && geometry.step(index, side.dir()).is_some();
            if is_shared && side > side.opposite() {
                continue;
            }
            let facing = geometry
                .step(index, side.dir())
                .map(|next| (next, side.opposite()));
            let names = [(index, side)].into_iter().chain(facing);
            let names: Vec<_> = names
                .map(|(index, side)| [geometry.cell(index).to_string(), side.dir().to_string()])
                .collect();
            let mut moves = builders.remove(&(index, side)).unwrap_or_default();
            moves.dedup();
            sides.push(protocol::Side {
                line: scene::side(evaluator.world, position, index, side),
                names,
                moves,
            });
        }
    }
    sides
}
