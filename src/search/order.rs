//! The order of `moves()`, which decides between equal answers.
//!
//! Compiled code lists moves in an order of its own, and that changes whenever the compiler learns
//! something. So a search finds any answer first, and then asks here which moves would have come
//! before it.

use foldhash::HashMap;

use crate::engine::eval::{Evaluator, Machine, Sealed};
use crate::engine::tree::{Child, Children, GameTree, Halt, Searched};
use crate::engine::world::World;
use crate::model::value::Pick;

/// Follows one line of play on the evaluator.
pub(super) struct MoveOrder<'w> {
    world: &'w World,
    /// `None` if the game lists its moves in the order of `moves()` already.
    machine: Option<Machine>,
}

impl<'w> MoveOrder<'w> {
    pub fn new(world: &'w World, machine: Option<Machine>) -> Self {
        Self { world, machine }
    }

    /// The children of the position reached, in order, each with its index in the game's own.
    pub fn sorted(
        &mut self,
        game: &mut dyn GameTree,
        state: &[u64],
        children: &Children,
    ) -> Searched<Vec<(usize, Child)>> {
        let mut listed: Vec<(usize, Child)> = children.list.iter().copied().enumerate().collect();
        if let Some(machine) = self.machine.as_mut().filter(|_| listed.len() > 1) {
            let moves = Evaluator::new(self.world, machine, &mut Sealed).moves()?;
            let ranks: HashMap<Pick, usize> = moves
                .iter()
                .map(crate::model::value::Move::pick)
                .zip(0..)
                .collect();
            let rank = |child: &Child| {
                ranks
                    .get(&game.pick(state, child.tag)?)
                    .copied()
                    .ok_or(Halt::Unsure)
            };
            let ranks = children
                .list
                .iter()
                .map(rank)
                .collect::<Searched<Vec<usize>>>()?;
            listed.sort_by_key(|&(n, _)| ranks[n]);
        }
        Ok(listed)
    }

    pub fn follow(&mut self, pick: &Pick) -> Searched<()> {
        if let Some(machine) = &mut self.machine {
            Evaluator::new(self.world, machine, &mut Sealed).make_pick(pick)?;
            machine.position.forget();
        }
        Ok(())
    }
}
