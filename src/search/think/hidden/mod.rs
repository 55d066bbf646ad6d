//! A good move from the mover's knowledge alone, and a move for the best mean payoff.
//!
//! [`Search::think_in_samples`] reads the position only to learn what the mover has observed. All
//! else is done with the position put away, so that it cannot be looked at.

mod clues;
mod replay;
mod root;
mod sampler;
mod setup;
#[cfg(test)]
mod tests;
mod tree;
mod worth;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use root::Root;
use sampler::{Allowance, Sample, Sampler};
use setup::SetupGuesser;
use worth::Aim;

use super::{Effort, Judged, Outlook, Task, Thought};
use crate::base::platform::Instant;
use crate::base::wording;
use crate::engine::compile::Declined;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::lanes::{self, Setup, Width};
use crate::engine::tree::{GameTree, Halt, below, stream};
use crate::engine::view::{Observation, Standing};
use crate::lang::ir::Effects;
use crate::model::position::Position;
use crate::model::value::Move;
use crate::search::engine::{because, describe};
use crate::search::{EngineUsed, Search, SearchKind, SearchSettings, Stats};

/// The evaluator's steps that may go on samples for each playout, and at least.
const STEPS_PER_PLAYOUT: u64 = 1500;
const LEAST_STEPS: u64 = 300_000;
/// How many samples are wanted, at least and at most.
const SAMPLES: [u64; 2] = [32, 2000];
/// How many moves may be made at the root for each playout, to see what they do at once.
const MOVES_PER_PLAYOUT: u64 = 40;

struct Thinker<'t> {
    task: Task<'t>,
    settings: &'t SearchSettings,
    start: Instant,
    done: &'t AtomicU64,
    path: EngineUsed,
    remark: Option<String>,
}

impl Search<'_, '_> {
    pub(in crate::search) fn think_in_samples(&mut self, task: Task) -> Eval<Thought<Move>> {
        let start = Instant::now();
        let SearchKind { question, unit, .. } = SearchKind::THINK;
        let question = self.asked.unwrap_or(question);
        let done = Arc::new(AtomicU64::new(0));
        if let Some(monitor) = &self.settings.monitor {
            monitor.begin(question, unit, done.clone());
        }
        let path = EngineUsed::Evaluator(because("it made no playout"));
        let mut thinker = Thinker {
            task,
            settings: self.settings,
            start,
            done: &done,
            path,
            remark: None,
        };
        let thought = self
            .evaluator
            .speculate(|evaluator| thinker.think(evaluator));
        let Thinker { path, remark, .. } = thinker;
        let done = done.load(Relaxed);
        self.stats = Some(Stats {
            question,
            unit,
            done,
            time: start.elapsed(),
            path,
            bytes: None,
            remark,
        });
        thought.map_err(|stop| Halt::from(stop).explained(question, done, unit))
    }
}

impl Thinker<'_> {
    fn think(&mut self, evaluator: &mut Evaluator) -> Eval<Thought<Move>> {
        let unjudged = |one| Judged {
            one,
            outlook: Outlook::Unknown,
        };
        let mut random = stream(self.task.seed, 0);
        let mover = match evaluator.standing(0)? {
            Standing::ToMove(mover) => mover,
            Standing::Chance | Standing::Over { .. } => {
                let drawn = evaluator.draw_chance(|n| below(&mut random, n))?;
                return Ok(Thought {
                    moves: drawn.into_iter().map(unjudged).collect(),
                    choices: 0,
                });
            }
        };
        let mut legal = evaluator.sorted_moves()?;
        let choices = legal.len();
        // Of moves that seem alike the first is chosen, so they are shuffled.
        for last in 1..choices {
            legal.swap(last, below(&mut random, last as u32 + 1) as usize);
        }
        let mut moves = if choices == 0
            || self.task.effort == Effort::Playouts(0)
            || (choices == 1 && self.task.wanted == 1)
        {
            legal.into_iter().take(1).map(unjudged).collect()
        } else if evaluator.world.has_secrets {
            let seen = evaluator.observations(mover)?;
            evaluator.in_position(Position::default(), |blind| {
                let samples = self.draw_samples(blind, mover, &seen)?;
                let samples = self.guess_setup(blind, mover, &seen, samples)?;
                self.judge(blind, &legal, samples)
            })?
        } else {
            let position = evaluator.machine.position.without_line();
            let samples = vec![Sample {
                position,
                weight: 1.0,
            }];
            evaluator.in_position(Position::default(), |evaluator| {
                self.judge(evaluator, &legal, (samples, false))
            })?
        };
        moves.truncate(self.task.wanted);
        Ok(Thought { moves, choices })
    }

    /// At least one, and whether that is only the nearest to a fit that could be found.
    fn draw_samples(
        &mut self,
        evaluator: &mut Evaluator,
        mover: u8,
        seen: &[Observation],
    ) -> Eval<(Vec<Sample>, bool)> {
        let (wanted, allowances) = match self.task.effort {
            Effort::Playouts(playouts) => {
                let steps = playouts.saturating_mul(STEPS_PER_PLAYOUT).max(LEAST_STEPS);
                let until = |times| {
                    Allowance::Steps(
                        steps
                            .saturating_mul(times)
                            .saturating_add(evaluator.machine.budget.steps()),
                    )
                };
                (playouts / 4, [until(4), until(1)])
            }
            Effort::Time(time) => (
                u64::MAX,
                [0.9, 0.6]
                    .map(|share| Allowance::Until(self.start + time.mul_f64(share).min(LONGEST))),
            ),
        };
        let bytes =
            1024 + self.task.cells as u64 * (2 + 8 * seen[0].view.position.layers().len() as u64);
        let room = evaluator.machine.budget.most_memory() / 4 / bytes;
        let mut sampler = Sampler::new(
            evaluator,
            mover,
            seen,
            stream(self.task.seed, u64::MAX),
            allowances,
        );
        let samples =
            sampler.draw(wanted.clamp(SAMPLES[0], SAMPLES[1]).min(room).max(1) as usize)?;
        if samples.is_empty() {
            self.remark =
                Some("it found no line of play that fits all that the mover has seen, and judged by the nearest".into());
            return Ok((vec![sampler.nearest()?], true));
        }
        self.remark = Some(format!(
            "it judged by {} of play that the mover could not rule out",
            wording::counted(samples.len(), "line")
        ));
        Ok((samples, false))
    }

    /// The same samples, unless the script has set up pieces that the mover cannot see.
    fn guess_setup(
        &mut self,
        evaluator: &mut Evaluator,
        viewer: u8,
        seen: &[Observation],
        samples: (Vec<Sample>, bool),
    ) -> Eval<(Vec<Sample>, bool)> {
        let mut guesser = SetupGuesser {
            evaluator,
            viewer,
            random: stream(self.task.seed, u64::MAX - 2),
        };
        if !guesser.is_needed(&seen[0])? {
            return Ok(samples);
        }
        let guesses = guesser.guess(&samples.0, &seen[seen.len() - 1])?;
        if guesses.is_empty() {
            return Ok(samples);
        }
        self.remark = Some(
            "no move made the hidden set-up, so it took each hidden piece to be of any kind".into(),
        );
        Ok((guesses, true))
    }

    fn judge(
        &mut self,
        evaluator: &mut Evaluator,
        legal: &[Move],
        samples: (Vec<Sample>, bool),
    ) -> Eval<Vec<Judged<Move>>> {
        evaluator.machine.position = samples.0[0].position.snapshot();
        let setup = self.compiled(evaluator, samples.1);
        let mut budget = evaluator.machine.budget.for_another_count();
        let mut root = Root::new(
            evaluator,
            legal,
            samples,
            stream(self.task.seed, u64::MAX - 1),
            self.task.playouts(false),
        );
        root.survey(|made| match self.task.effort {
            Effort::Playouts(playouts) => {
                (made as u64)
                    < playouts
                        .saturating_mul(MOVES_PER_PLAYOUT)
                        .max(SAMPLES[0] * legal.len() as u64)
            }
            Effort::Time(time) => self.start.elapsed() < time.mul_f64(0.95),
        })?;
        match setup {
            Ok(setup) => {
                self.path = EngineUsed::Compiled(
                    describe(&setup.compiled, setup.isa),
                    setup.compiled.evaluated.clone(),
                );
                let mut searched = Ok(());
                lanes::with_game(&setup, Width::Wide, &mut budget, &mut |game| {
                    searched = self.search(&mut root, Some((&setup, game)))
                });
                searched?;
            }
            Err(declined) => {
                self.path = EngineUsed::Evaluator(declined);
                self.search(&mut root, None)?;
            }
        }
        Ok(root.ranked())
    }

    /// The code for the playouts, compiled in a sample.
    fn compiled(&self, evaluator: &mut Evaluator, is_makeshift: bool) -> Result<Setup, Declined> {
        let world = evaluator.world;
        let reason = match (self.settings.isa, Aim::of(world)) {
            (None, _) => "it was asked for",
            (_, Aim::Win) if world.advantage.is_some() => "`advantage` takes the place of playouts",
            (_, Aim::Score) => "each sample's playouts are scored",
            _ if world.needs.meets(Effects::REPEATS) => {
                "each sample has a past of its own, which `repeats` reads"
            }
            _ if is_makeshift => "its sample may be no position of the game",
            (Some(isa), _) => return self.settings.cache.setup(evaluator, isa),
        };
        Err(because(reason))
    }

    fn search(&self, root: &mut Root, mut lanes: Option<(&Setup, &mut dyn GameTree)>) -> Eval<()> {
        let mut made = 0;
        while !root.is_settled() {
            let left = match self.task.effort {
                Effort::Playouts(all) => all.min(super::MOST_PLAYOUTS).saturating_sub(made),
                Effort::Time(time) if self.start.elapsed() >= time && made > 0 => 0,
                Effort::Time(_) => super::MOST_PLAYOUTS - made,
            };
            if left == 0 {
                break;
            }
            // A descent costs as much as many playouts in lanes.
            let each = if lanes.is_some() {
                (made / 1000).clamp(1, 16).min(left)
            } else {
                1
            };
            let descents = if lanes.is_some() {
                (made / 16 / each).clamp(8, 64)
            } else {
                1
            }
            .min(left / each);
            root.round(descents as usize, each as usize, &mut lanes)?;
            made += descents * each;
            self.done.store(made, Relaxed);
        }
        Ok(())
    }
}

/// So that adding it to the clock cannot overflow.
const LONGEST: std::time::Duration = std::time::Duration::from_secs(u32::MAX as u64);
