//! Declarations, as they take effect.

use super::{Run, Shell};
use crate::diagnostic::Span;
use crate::eval::{Eval, Evaluator, Machine};
use crate::grid::{Kinds, Position, Status};
use crate::ir::{Declaration, Player, State, World};

impl Shell<'_> {
    pub(super) fn declare(
        &mut self,
        declaration: &Declaration,
        span: Span,
        world: &mut World,
        machine: &mut Machine,
    ) -> Eval<()> {
        match declaration {
            Declaration::FreshWorld => {
                *world = World { functions: std::mem::take(&mut world.functions), ..World::default() };
                (machine.position, self.session.auto) = (Position::default(), false);
                self.forget_history(machine);
            }
            Declaration::Settle => {
                self.forget_history(machine);
                let title = format!(
                    "use {}",
                    Some(self.around.sources.text(span))
                        .filter(|name| !name.is_empty())
                        .unwrap_or(crate::library::DEFAULT)
                );
                Run { shell: self, world, machine }.announce(span, title, None, None);
                return Ok(());
            }
            Declaration::Legend(legend) => {
                world.legend = legend.clone();
                machine
                    .budget
                    .reserve((legend.pieces.len() + legend.marks.len()) * machine.position.geometry().words() * 8)?;
                machine.position.declare(legend.pieces.len(), legend.marks.len());
            }
            Declaration::Players(players) => {
                let mut evaluator = Evaluator::new(world, machine, self);
                let player = |(piece, forward): &(_, Option<_>)| {
                    Ok(Player {
                        piece: *piece,
                        forward: forward.as_ref().map(|dir| evaluator.dir(dir)).transpose()?,
                        kinds: Kinds::default(),
                    })
                };
                world.players = players.iter().map(player).collect::<Eval<_>>()?;
                machine.position.turn = 0;
                self.forget_history(machine);
            }
            Declaration::State(name, value) => {
                let initial = Evaluator::new(world, machine, self).value(value)?.to_state();
                world.states.push(State { name: name.clone(), ty: value.ty, initial });
                machine.position.declare_state(initial);
            }
            Declaration::Function(index, function) if *index == world.functions.len() => {
                // Nothing calls it yet, so it cannot change how the game stands.
                world.functions.push(function.clone());
                return Ok(());
            }
            Declaration::Function(index, function) => world.functions[*index] = function.clone(),
            Declaration::Rule(rule) if rule.phrase.rule == world.rules.len() => world.rules.push(rule.clone()),
            Declaration::Rule(rule) => world.rules[rule.phrase.rule] = rule.clone(),
            Declaration::Ending(ending) => world.endings.push(ending.clone()),
            Declaration::Stuck(verdict, pass) => (world.stuck, world.pass) = (*verdict, pass.clone()),
            Declaration::Score(score) => world.score = Some(score.clone()),
        }
        for player in &mut world.players {
            let owned = world.legend.each_piece().filter(|&piece| world.legend.owner(piece) == player.piece);
            player.kinds = owned.fold(Kinds::default(), |kinds, piece| kinds.with(Kinds::of(piece)));
        }
        // The rules have changed, so what was known about who has won or is stuck no longer holds, now or after `undo`.
        machine.position.status = Status::Unknown;
        self.session.history.iter_mut().for_each(|checkpoint| checkpoint.status = Status::Unknown);
        if let Some(testing) = &mut self.around.testing {
            testing.coverage.iter_mut().for_each(|coverage| coverage.survey(world));
        }
        Ok(())
    }

    pub(super) fn forget_history(&mut self, machine: &mut Machine) {
        machine.position.forget();
        self.session.history.clear();
        self.session.last_move = None;
        self.session.steps += 1;
    }
}
