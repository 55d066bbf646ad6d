//! Declarations, as they take effect.

use std::sync::Arc;

use super::{Run, Shell};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::engine::bytecode::{Chunk, Emitter};
use crate::engine::constraints::Reads;
use crate::engine::eval::{Eval, Machine};
use crate::engine::world::TurnOrder;
use crate::engine::world::{Ending, Player, Routine, StateVariable, World};
use crate::lang::ir::Unknown;
use crate::lang::ir::{Declaration, Stuck, place_ending};
use crate::lang::ir::{Formula, Hide};
use crate::model::grid::Kinds;
use crate::model::grid::Lattice;
use crate::model::position::{Position, Status};
use crate::model::value::{Type, Value};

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
        // What a file estimates or says is hopeless holds of its own rules, and may not of a
        // variant's.
        if matches!(
            declaration,
            Declaration::Rule(_) | Declaration::Ending { .. } | Declaration::Players(_)
        ) || matches!(declaration, Declaration::Function(index, _) if *index < world.functions.len())
        {
            world
                .hopeless
                .retain(|condition| condition.span.source == span.source);
            world
                .estimates
                .retain(|estimate| estimate.span.source == span.source);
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
            Declaration::Level(level) => {
                let earlier = world
                    .levels
                    .iter()
                    .rev()
                    .take_while(|earlier| earlier.span.source == span.source)
                    .count();
                self.session
                    .progress
                    .note_level(Some(super::AtLevel::Due(world.levels.len() + 1 - earlier)));
                world.levels.push_back(level.clone());
                return Ok(());
            }
            Declaration::Unknown(Unknown { what, domain, rule }) => {
                world.unknowns.retain(|earlier| earlier.what != *what);
                world.unknowns.push_back(Unknown {
                    what: *what,
                    domain: routine(domain, machine, Emitter::formula_of_value),
                    rule: *rule,
                });
            }
            &Declaration::Constraint { ref body, replaces } => {
                if replaces {
                    world.constraints.clear();
                }
                world
                    .constraints
                    .push_back(routine(body, machine, Emitter::function));
            }
            &Declaration::Estimate {
                ref moves,
                replaces,
            } => {
                if replaces {
                    world.estimates.clear();
                }
                world
                    .estimates
                    .push_back(routine(moves, machine, Emitter::formula));
            }
            Declaration::Settle => {
                let level = self.session.progress.level();
                self.forget_history(machine);
                self.session.progress.note_level(level);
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
                let player = |(team, &(piece, forward)): (u8, &(_, Option<_>))| Player {
                    team,
                    piece,
                    forward: forward.map(|dir| machine.variable(dir, None).as_dir()),
                    kinds: Kinds::default(),
                };
                world.players = (0..).zip(players).map(player).collect();
                if let Some(order) = world.order {
                    machine.position.set_state(order.out, 0);
                }
                machine.position.turn = 0;
                self.start_record(world, &mut machine.position);
                self.forget_history(machine);
            }
            Declaration::State {
                name,
                ty,
                first,
                is_constant,
            } => {
                if let Some((_, states)) = world
                    .caption
                    .as_mut()
                    .filter(|(caption, _)| caption.span.source == span.source)
                {
                    *states = world.states.len() + 1;
                }
                let initial = machine.variable(*first, None);
                let is_drawn = self.session.progress.has_drawn && !is_constant;
                self.add_state(
                    StateVariable {
                        name: name.clone(),
                        ty: *ty,
                        initial,
                        is_drawn,
                    },
                    world,
                    machine,
                );
            }
            Declaration::TurnOrder => {
                world.order = Some(TurnOrder {
                    out: world.states.len(),
                    named: world.states.len() + 1,
                });
                for name in ["out when", "next"] {
                    let state = StateVariable {
                        name: name.into(),
                        ty: Type::Int,
                        initial: Value::Int(0),
                        is_drawn: false,
                    };
                    self.add_state(state, world, machine);
                }
            }
            Declaration::Team(members) => {
                let first = members
                    .iter()
                    .filter_map(|&member| world.player_of(member))
                    .min()
                    .unwrap_or(0);
                for player in world
                    .players
                    .iter_mut()
                    .filter(|player| members.contains(&player.piece))
                {
                    player.team = first;
                }
            }
            &Declaration::Out {
                ref condition,
                replaces,
            } => {
                if replaces {
                    world.outs.clear();
                }
                world
                    .outs
                    .push_back(routine(condition, machine, Emitter::formula));
            }
            Declaration::Payoff(payoff) => {
                world.payoff = Some(routine(payoff, machine, Emitter::formula))
            }
            Declaration::Caption(caption) => {
                world.caption = Some((
                    routine(caption, machine, Emitter::formula_of_value),
                    world.states.len(),
                ));
            }
            Declaration::Advantage(advantage) => {
                world.advantage = Some(routine(advantage, machine, Emitter::formula))
            }
            &Declaration::Hide { ref hide, replaces } => {
                world
                    .hides
                    .retain(|earlier| !replaces || earlier.what != hide.what);
                let code = |formula: &Option<Arc<Formula>>| {
                    formula
                        .as_ref()
                        .map(|formula| routine(formula, machine, Emitter::formula_of_value))
                };
                let [at, disguise, condition] =
                    [&hide.at, &hide.disguise, &hide.condition].map(code);
                // `redefine hide … when false` is how one is removed.
                if condition
                    .as_ref()
                    .is_none_or(|condition| condition.expr.as_const() != Some(&Value::Bool(false)))
                {
                    world.hides.push_back(Hide {
                        what: hide.what,
                        at,
                        disguise,
                        condition,
                        span: hide.span,
                    });
                }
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
        if world.has_outs() {
            limits::PLAYERS_WHO_GO_OUT.check(world.players.len())?;
        }
        Reads::check_domains(world)?;
        world.recount_secrets();
        if self.keeps_line(world, &machine.position) {
            machine.position.line.get_or_insert_default();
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

    fn add_state(&mut self, state: StateVariable, world: &mut World, machine: &mut Machine) {
        self.session.history.preserve(&machine.position);
        machine.position.declare_state(state.initial.clone());
        world.states.push_back(state);
    }

    pub(super) fn forget_history(&mut self, machine: &mut Machine) {
        self.session.forget(&mut machine.position);
        self.session.progress.steps += 1;
    }
}
