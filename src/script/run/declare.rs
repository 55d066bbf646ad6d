//! Declarations, as they take effect.

use std::sync::Arc;

use super::{Run, Shell};
use crate::base::diagnostic::Span;
use crate::engine::bytecode::{Chunk, Emitter};
use crate::engine::eval::{Eval, Machine};
use crate::engine::world::{Ending, Player, Routine, StateVariable, World};
use crate::lang::ir::{Declaration, Stuck, place_ending};
use crate::model::grid::Kinds;
use crate::model::grid::Lattice;
use crate::model::position::{Position, Status};

fn routine<T>(
    definition: &Arc<T>,
    machine: &Machine,
    translate: fn(Emitter, &T) -> Chunk,
) -> Arc<Routine<T>> {
    let code = translate(
        Emitter::new(machine.observer.coverage.is_some()),
        definition,
    );
    Arc::new(Routine {
        definition: definition.clone(),
        code,
    })
}

impl Shell<'_> {
    pub(super) fn declare(
        &mut self,
        declaration: &Declaration,
        span: Span,
        world: &mut World,
        machine: &mut Machine,
    ) -> Eval<()> {
        // What a file says is hopeless holds of its own rules, and may not of a variant's.
        if matches!(
            declaration,
            Declaration::Rule(_) | Declaration::Ending { .. } | Declaration::Players(_)
        ) || matches!(declaration, Declaration::Function(index, _) if *index < world.functions.len())
        {
            world
                .hopeless
                .retain(|condition| condition.span.source == span.source);
        }
        match declaration {
            Declaration::FreshWorld => {
                *world = World {
                    functions: std::mem::take(&mut world.functions),
                    has_stale_effects: world.has_stale_effects,
                    ..World::default()
                };
                self.forget_history(machine);
                machine.position = Position::default();
                self.session.progress.auto = false;
            }
            Declaration::LeaveSandbox => {
                (world.rules, world.tiers) = Default::default();
                machine.position.replace_board(machine.position.geometry());
                self.forget_history(machine);
            }
            Declaration::Settle => {
                self.forget_history(machine);
                let title = match self.environment.sources.text(span) {
                    "" if world.rules.is_empty() => "start".to_owned(),
                    "" => format!("use {}", crate::lang::library::DEFAULT),
                    name => format!("use {name}"),
                };
                Run {
                    shell: self,
                    world,
                    machine,
                }
                .announce(span, title, super::Details::default());
                return Ok(());
            }
            Declaration::Legend(legend) => {
                self.session.history.preserve(&machine.position);
                world.legend = legend.clone();
                machine
                    .budget
                    .reserve(legend.stock().planes() * machine.position.geometry().words() * 8)?;
                machine.position.declare(legend.stock());
            }
            Declaration::Style(legend) => {
                let old = std::mem::replace(&mut world.legend, legend.clone());
                // Only hexagons that are drawn on squares matter to a rule: its `line` is then an
                // error.
                if old.looks_hexagonal(Lattice::Squares) == legend.looks_hexagonal(Lattice::Squares)
                {
                    return Ok(());
                }
            }
            Declaration::Players(players) => {
                let player = |&(piece, forward): &(_, Option<_>)| Player {
                    piece,
                    forward: forward.map(|dir| machine.variable(dir, None).as_dir()),
                    kinds: Kinds::default(),
                };
                world.players = players.iter().map(player).collect();
                machine.position.turn = 0;
                self.start_record(world, &mut machine.position);
                self.forget_history(machine);
            }
            Declaration::State(name, ty, first) => {
                self.session.history.preserve(&machine.position);
                let state = StateVariable {
                    name: name.clone(),
                    ty: *ty,
                    initial: machine.variable(*first, None),
                };
                machine.position.declare_state(state.initial.clone());
                world.states.push_back(state);
            }
            Declaration::Layer(first) => {
                machine
                    .budget
                    .reserve(machine.position.geometry().size() * size_of::<i64>())?;
                self.session.history.preserve(&machine.position);
                machine
                    .position
                    .declare_layer(machine.variable(*first, None).as_int());
            }
            Declaration::Function(index, function) if *index == world.functions.len() => {
                // Nothing calls it yet, so it cannot change how the game stands.
                world
                    .functions
                    .push_back(routine(function, machine, Emitter::function));
                return Ok(());
            }
            Declaration::Function(index, function) => {
                let was_self_contained = world.is_self_contained(*index as u32);
                world.functions[*index] = routine(function, machine, Emitter::function);
                world.has_stale_effects |=
                    was_self_contained && !world.is_self_contained(*index as u32);
            }
            Declaration::Rule(rule) => world.set_rule(routine(rule, machine, Emitter::rule)),
            &Declaration::Ending {
                verdict,
                ref condition,
                replaces,
            } => {
                let ending = Ending {
                    verdict,
                    condition: routine(condition, machine, Emitter::formula),
                };
                place_ending(
                    &mut world.endings,
                    ending,
                    replaces.then_some(|earlier: &Ending| earlier.verdict == verdict),
                );
            }
            Declaration::Stuck(Stuck::Ends(verdict)) => world.stuck = Stuck::Ends(*verdict),
            Declaration::Stuck(Stuck::Depends(condition, verdicts)) => {
                world.stuck =
                    Stuck::Depends(routine(condition, machine, Emitter::formula), *verdicts)
            }
            Declaration::Needs(needs) => {
                world.needs = *needs;
                return Ok(());
            }
            Declaration::Stuck(Stuck::Pass(body)) => {
                world.stuck = Stuck::Pass(
                    body.as_ref()
                        .map(|body| routine(body, machine, Emitter::function)),
                )
            }
            Declaration::Hopeless(condition) => {
                world
                    .hopeless
                    .push_back(routine(condition, machine, Emitter::formula))
            }
            Declaration::Score(score) => {
                world.score = Some(routine(score, machine, Emitter::formula))
            }
        }
        for player in &mut world.players {
            let owned = world
                .legend
                .each_piece()
                .filter(|&piece| world.legend.owner(piece) == player.piece);
            player.kinds = owned.fold(Kinds::default(), |kinds, piece| {
                kinds.with(Kinds::of(piece))
            });
        }
        // The rules have changed, so what was known about who has won or is stuck no longer holds.
        machine.position.status = Status::Unknown;
        world.new_edition();
        self.session.history.outdate();
        if let Some(testing) = &mut self.environment.testing
            && let Some(coverage) = &mut testing.coverage
        {
            coverage.survey(world);
        }
        Ok(())
    }

    pub(super) fn forget_history(&mut self, machine: &mut Machine) {
        self.session.forget(&mut machine.position);
        self.session.progress.steps += 1;
    }
}
