//! Runs a search on the engine that suits it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::order::MoveOrder;
use super::workers::Workers;
use super::{EngineUsed, Job, SearchKind, SearchSettings};
use crate::base::budget::Budget;
use crate::engine::cache::CachedGame;
use crate::engine::compile::{self, Compiled, Declined, Isa, Program, Stage, Word};
use crate::engine::eval::Evaluator;
use crate::engine::lanes::{self, Setup, Width};
use crate::engine::tree::evaluator::{self, EvaluatorTree, Numbers};
use crate::engine::tree::lines::Lines;
use crate::engine::tree::{GameTree, Goal, Halt, Searched};

const LARGE_BOARD: usize = 1 << 12;

pub(super) struct Question<'q, T> {
    pub kind: SearchKind,
    pub goal: Option<Goal<'q>>,
    pub settings: &'q SearchSettings,
    pub done: &'q AtomicU64,
    pub search: &'q dyn Fn(&mut dyn GameTree, &mut Job) -> Searched<T>,
}

pub(super) struct Ran<T> {
    pub result: Searched<T>,
    pub path: EngineUsed,
    pub bytes: Option<usize>,
}

pub(super) fn because(reason: &str) -> Declined {
    Declined {
        reason: reason.into(),
        advice: "",
        span: None,
    }
}

impl<T> Question<'_, T> {
    pub fn ask(&self, evaluator: &mut Evaluator) -> Ran<T> {
        let ran = self
            .settings
            .isa
            .ok_or_else(|| because("it was asked for"))
            .and_then(|isa| {
                let mut entry = self.settings.cache.take(evaluator);
                let ran = self.ask_with(&mut entry, isa, evaluator);
                self.settings.cache.put(entry);
                ran
            });
        ran.unwrap_or_else(|declined| self.evaluated(evaluator, self.settings.threads, declined))
    }

    fn ask_with(
        &self,
        entry: &mut CachedGame,
        isa: Isa,
        evaluator: &mut Evaluator,
    ) -> Result<Ran<T>, Declined> {
        // The evaluator takes more steps than compiled code, and `--max-steps` would count them.
        let is_eager = self.settings.is_eager
            || self.kind.is_random
            || evaluator.machine.budget.counts_steps();
        loop {
            if is_eager {
                entry.hurry();
            } else if let Some(steps) = entry.trial() {
                let start = evaluator.machine.budget.steps();
                let outer = evaluator.machine.budget.begin_trial(steps);
                let ran = self.evaluated(evaluator, Some(1), because("the search is small"));
                entry.charge(evaluator.machine.budget.steps() - start);
                if !evaluator.machine.budget.end_trial(outer) || ran.result.is_ok() {
                    return Ok(ran);
                }
            }
            if let Some((compiled, start)) = entry.code(evaluator).transpose()? {
                match (
                    self.compiled(evaluator, &compiled, start, isa)?,
                    compiled.layout.wider(),
                ) {
                    (
                        Ran {
                            result: Err(Halt::Unsure),
                            ..
                        },
                        Some(room),
                    ) => entry.widen(room),
                    (
                        Ran {
                            result: Err(Halt::Unsure),
                            ..
                        },
                        None,
                    ) => {
                        let reason = "compiled code met a possible error, a very long loop, or a value beyond its room";
                        return Err(Declined {
                            advice: "an error is reported next, with its line; if none is, keep ints within 30 bits, lists within 64 items, and a map's keys fixed",
                            ..because(reason)
                        });
                    }
                    (ran, _) => return Ok(ran),
                }
            }
        }
    }

    fn compiled(
        &self,
        evaluator: &mut Evaluator,
        compiled: &Arc<Compiled>,
        start: Vec<Word>,
        isa: Isa,
    ) -> Result<Ran<T>, Declined> {
        let world = evaluator.world;
        let machine = &mut *evaluator.machine;
        let width = self.kind.width;
        let goal = |goal: Goal| {
            compile::compile_goal(world, machine, compiled, &goal.code.condition, goal.frame)
        };
        let goals = self.goal.map(goal).transpose()?.unwrap_or_default();
        let hopeless = self
            .kind
            .prunes
            .then(|| compile::compile_hopeless(world, machine, compiled))
            .transpose()?;
        let is_scored_puzzle =
            self.kind.reads_score && world.score.is_some() && world.players.is_empty();
        let advantage = world.advantage.as_ref().filter(|_| self.kind.reads_score);
        let advantage = advantage
            .map(|advantage| compile::compile_guess(world, machine, compiled, &advantage.expr));
        let estimates = world.estimates.iter().filter(|_| self.kind.estimates);
        let estimates = estimates
            .map(|estimate| compile::compile_guess(world, machine, compiled, &estimate.expr))
            .collect::<Result<_, _>>()?;
        let setup = Setup {
            goals,
            estimates,
            advantage: advantage.transpose()?,
            score: is_scored_puzzle
                .then(|| compile::compile_score(world, machine, compiled))
                .transpose()?,
            hopeless: hopeless.unwrap_or_default(),
            lines: Lines::new(self.kind.is_endless),
            ..Setup::new(world, compiled.clone(), isa, machine, start)
        };
        let worker = |budget: &mut Budget, work: &mut dyn FnMut(&mut dyn GameTree)| {
            lanes::with_game(&setup, width, budget, work);
        };
        let follower = (width == Width::Narrow)
            .then(|| machine.fork(machine.budget.for_worker(Arc::default())));
        let mut job = self.job(
            Workers {
                threads: self.settings.threads,
                start: &worker,
            },
            MoveOrder::new(world, follower),
        );
        let mut result = Err(Halt::Unsure);
        worker(&mut machine.budget, &mut |game| {
            result = (self.search)(game, &mut job)
        });

        Ok(Ran {
            result,
            path: EngineUsed::Compiled(describe(compiled, isa), compiled.evaluated.clone()),
            bytes: job.bytes,
        })
    }

    fn evaluated(
        &self,
        evaluator: &mut Evaluator,
        threads: Option<usize>,
        why: Declined,
    ) -> Ran<T> {
        // Each thread needs a copy of the board, and an exact search starts its threads many times.
        let is_large = self.kind.unit == "positions"
            && evaluator.machine.position.geometry().size() > LARGE_BOARD;
        let threads = if is_large { Some(1) } else { threads };
        let is_shared = threads != Some(1);
        let world = evaluator.world;
        let template = is_shared.then(|| evaluator.machine.fork(Budget::unlimited()));
        let numbers = &Numbers::new(&evaluator.machine.position, self.kind.is_endless);
        let worker = |budget: &mut Budget, work: &mut dyn FnMut(&mut dyn GameTree)| {
            evaluator::with_fork(world, template.as_ref(), numbers, budget, work)
        };
        let mut job = self.job(
            Workers {
                threads,
                start: &worker,
            },
            MoveOrder::new(world, None),
        );
        let result = (self.search)(
            &mut EvaluatorTree::new(evaluator, self.goal, numbers),
            &mut job,
        );
        Ran {
            result,
            path: EngineUsed::Evaluator(why),
            bytes: job.bytes,
        }
    }

    fn job<'j>(&'j self, workers: Workers<'j>, order: MoveOrder<'j>) -> Job<'j> {
        self.done.store(0, Relaxed);
        Job {
            workers,
            order,
            done: self.done,
            bytes: None,
        }
    }
}

pub(super) fn describe(compiled: &Compiled, isa: Isa) -> String {
    let side = &compiled.sides[0];
    let longest = side.variants.iter().map(Program::len).max().unwrap_or(0);
    let how = if compiled.sides.iter().all(|side| side.exact) {
        "legality as masks"
    } else {
        "candidates tried in turn"
    };
    let how = if compiled.evaluated.is_empty() {
        how.into()
    } else {
        format!("{how}, some rules on the evaluator")
    };
    let tests = side
        .groups
        .iter()
        .filter(|group| !group.exact)
        .map(|group| side.variants[group.variants[Stage::Test as usize]].len());
    let test = tests
        .max()
        .map_or(String::new(), |longest| format!(", {longest} to try one"));
    format!(
        "{}, {how}; {} instructions to list moves{test}, {longest} to make one",
        isa.name(),
        side.generate.len()
    )
}
