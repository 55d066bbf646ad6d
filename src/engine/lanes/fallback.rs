//! Rules that have no compiled form are run by the evaluator, a lane at a time.

use super::apply::{group_of, values};
use super::{LaneMachine, each};
use crate::engine::compile::{Bits, Word, flags};
use crate::engine::eval::{Evaluator, Machine, Sealed, Stop};
use crate::engine::tree::{Halt, Searched};

/// A machine, and the registers of the position that it is in.
pub(super) struct Fallback {
    pub machine: Machine,
    pub loaded: Vec<Word>,
    pub spare: Vec<Word>,
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    /// Runs such rules on a variant's inputs, and gives their flags.
    #[inline(never)]
    pub(super) fn evaluate(
        &mut self,
        player: u8,
        variant: usize,
        lanes: u64,
    ) -> Searched<Bits<W, L>> {
        let world = self.world;
        let compiled = self.compiled;
        let side = self.side(player);
        let mut raised = Bits::ZERO;
        let Some(Fallback {
            machine,
            loaded,
            spare,
        }) = self.fallback.as_deref_mut()
        else {
            return Err(Halt::Unsure);
        };
        let inputs = self.sides[usize::from(player)].variants[variant].inputs();
        super::copy(inputs, &self.now);
        for lane in each(lanes) {
            let group = &side.groups[group_of(self.moves[lane])];
            let Some(rule) = group
                .rule
                .filter(|_| group.is_evaluated)
                .map(|rule| &world.rules[rule])
            else {
                continue;
            };
            for (word, register) in spare.iter_mut().zip(&self.now) {
                word[..W].copy_from_slice(&register.0.map(|row| row[lane]));
            }
            compiled.layout.write(&mut machine.position, loaded, spare);
            loaded.clone_from(spare);
            machine.position.forget();
            machine.position.turn = player;

            let before = machine.position.checkpoint();
            let top = &mut Sealed;
            let mut evaluator = Evaluator::new(world, machine, top);
            let slots =
                evaluator.fill_slots(rule, values(group, self.moves[lane], compiled.geometry));
            raised.0[0][lane] = match slots.and_then(|slots| evaluator.try_rule(rule, &slots)) {
                Err(Stop::Failed(problem)) if problem.is_cut_short() => return Err(problem.into()),
                Err(_) => return Err(Halt::Unsure),
                Ok(None) => flags::REFUSED,
                Ok(Some(again)) => {
                    let changes = machine.position.differences(before).ok_or(Halt::Unsure)?;
                    compiled
                        .layout
                        .update(world, &machine.position, &changes, spare)
                        .ok_or(Halt::Unsure)?;
                    for (register, word) in inputs.iter_mut().zip(&*spare) {
                        register.set_lane(lane, word);
                    }
                    if again { flags::AGAIN } else { 0 }
                }
            };
            machine.position.rewind(before);
        }
        Ok(raised)
    }
}
