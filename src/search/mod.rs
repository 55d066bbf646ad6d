//! `perft`, `solve`, `value` and `simulate`, over a [`Game`] with two implementations: compiled code run in lockstep,
//! and the reference evaluator.

mod evaluated;
mod game;
mod lockstep;
mod perft;
mod simulate;
mod solve;
mod store;
mod value;
mod workers;

#[cfg(test)]
mod agreement;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use simulate::below;
pub(crate) use simulate::{Tally, stream};
pub(crate) use solve::Solution;
pub(crate) use workers::thread_count;

use crate::budget::Budget;
use crate::compile::{self, Compiled, Declined, Isa};
use crate::diagnostic::{Code, Problem, Span};
use crate::eval::{Eval, Evaluator};
use crate::ir::{Expr, Move, Value};
use evaluated::Evaluated;
use game::{Game, Halt, Header, Pick, Searched};
use lockstep::Width;
use workers::Workers;

/// How searches are to run.
#[derive(Clone)]
pub(crate) struct Settings {
    /// `None` is one for each core.
    pub threads: Option<usize>,
    /// `None` is the evaluator.
    pub isa: Option<Isa>,
    pub monitor: Option<Arc<dyn Monitor>>,
}

/// Is told of each search, to show its progress and its rate.
pub(crate) trait Monitor: Send + Sync {
    /// `done` counts `unit`s as the search goes.
    fn begin(&self, question: &'static str, unit: &'static str, done: Arc<AtomicU64>);
    /// `declined_at` names the line of [`Stats::declined_at`].
    fn end(&self, stats: &Stats, declined_at: Option<String>);
}

pub(crate) struct Stats {
    pub question: &'static str,
    pub unit: &'static str,
    pub done: u64,
    pub time: Duration,
    /// Which path ran, and why.
    pub path: String,
    /// The code that could not be compiled.
    pub declined_at: Option<Span>,
    /// What `solve` spent on remembering positions.
    pub bytes: Option<usize>,
}

/// One question about the evaluator's position, which is left as it was.
pub(crate) struct Search<'s, 'a> {
    pub evaluator: &'s mut Evaluator<'a>,
    pub settings: &'s Settings,
    /// How it went, once it has been asked.
    pub stats: Option<Stats>,
}

/// What a search is run with.
struct Job<'j> {
    workers: Workers<'j>,
    done: &'j AtomicU64,
    bytes: Option<usize>,
}

impl Search<'_, '_> {
    pub fn perft(&mut self, turns: usize) -> Eval<u64> {
        self.run(("perft", "ways"), Width::Wide, None, |game, job| perft::count(game, job, turns))
    }

    pub fn simulate(&mut self, games: u64, seed: u64) -> Eval<Tally> {
        self.run(("simulate", "games"), Width::Wide, None, |game, job| simulate::play(game, job, games, seed))
    }

    /// A shortest way of at most `most` moves to a position in which `goal` holds.
    pub fn solve(&mut self, goal: &Expr, most: Option<u64>) -> Eval<Solution<Move>> {
        let found =
            self.run(("solve", "positions"), Width::Narrow, Some(goal), |game, job| solve::shortest(game, job, most))?;
        let way = found.way.map(|picks| self.name(&picks)).transpose()?;
        Ok(Solution { way, visited: found.visited, cut_off: found.cut_off })
    }

    /// The value for the mover, and a move that gets it unless the game is over.
    pub fn value(&mut self) -> Eval<(i64, Option<Move>)> {
        let scored = self.evaluator.world.is_scored();
        let (value, pick) =
            self.run(("value", "positions"), Width::Narrow, None, |game, job| value::perfect_play(game, job, scored))?;
        Ok((value, self.name(pick.as_slice())?.pop()))
    }

    fn run<T>(
        &mut self,
        (question, unit): (&'static str, &'static str),
        width: Width,
        goal: Option<&Expr>,
        search: impl Fn(&mut dyn Game, &mut Job) -> Searched<T>,
    ) -> Eval<T> {
        self.evaluator.ending_status()?;
        let (start, done) = (Instant::now(), Arc::new(AtomicU64::new(0)));
        self.settings.monitor.iter().for_each(|monitor| monitor.begin(question, unit, done.clone()));
        let coverage = self.evaluator.machine.coverage.take();

        let (world, threads) = (self.evaluator.world, self.settings.threads);
        let (mut result, mut bytes, mut declined_at) = (Err(Halt::Unsure), None, None);
        let mut path = match self.compile(goal) {
            Ok((compiled, isa)) => {
                let root = Header::of(&self.evaluator.machine.position);
                let worker = |budget: &mut Budget, work: &mut dyn FnMut(&mut dyn Game)| {
                    lockstep::with_game(world, &compiled, isa, width, root, budget, work);
                };
                let mut job = Job { workers: Workers { threads, start: &worker }, done: &done, bytes: None };
                worker(&mut self.evaluator.machine.budget, &mut |game| result = search(game, &mut job));
                bytes = job.bytes;
                describe(&compiled, isa)
            }
            Err(Declined { reason, span }) => {
                declined_at = span;
                format!("evaluator, because {reason}")
            }
        };
        if let Err(Halt::Unsure) = result {
            if path.starts_with("compiled") {
                path = "evaluator, because compiled code met a possible error, or a state beyond its range".into();
            }
            done.store(0, Relaxed);
            let template = (width == Width::Wide).then(|| self.evaluator.machine.fork(Budget::unlimited()));
            let worker = |budget: &mut Budget, work: &mut dyn FnMut(&mut dyn Game)| {
                evaluated::with_fork(world, template.as_ref(), budget, work)
            };
            let mut job = Job { workers: Workers { threads, start: &worker }, done: &done, bytes: None };
            result = search(&mut Evaluated::new(self.evaluator, goal), &mut job);
            bytes = job.bytes;
        }

        self.evaluator.machine.coverage = coverage;
        let done = done.load(Relaxed);
        self.stats = Some(Stats { question, unit, done, time: start.elapsed(), path, declined_at, bytes });
        result.map_err(|halt| match halt {
            Halt::Failed(problem) if matches!(problem.code(), Code::OutOfBudget | Code::Interrupted) => {
                problem.note(format!("`{question}` had got to {done} {unit}, and has no answer")).into()
            }
            Halt::Failed(problem) => problem.into(),
            Halt::Unsure => Problem::new(Code::BadValue, "the rules gave two answers for one position").into(),
        })
    }

    fn compile(&mut self, goal: Option<&Expr>) -> Result<(Compiled, Isa), Declined> {
        let isa = self.settings.isa.ok_or_else(|| Declined { reason: "it was asked for".into(), span: None })?;
        Ok((compile::compile(self.evaluator.world, self.evaluator.machine, goal)?, isa))
    }

    /// Plays through a line of moves to fill in their `=` slots.
    fn name(&mut self, picks: &[Pick]) -> Eval<Vec<Move>> {
        let (before, coverage) = (self.evaluator.machine.position.checkpoint(), self.evaluator.machine.coverage.take());
        let moves = picks.iter().map(|pick| make(self.evaluator, pick)).collect();
        self.evaluator.machine.position.rewind(before);
        self.evaluator.machine.coverage = coverage;
        moves
    }
}

fn make(evaluator: &mut Evaluator, pick: &Pick) -> Eval<Move> {
    let Some((rule, chosen)) = pick else { return evaluator.make_pass().map(|()| Move::Pass) };
    let (rule, mut chosen, mut values) = (&evaluator.world.rules[*rule], chosen.iter().cloned(), Vec::<Value>::new());
    for slot in &rule.slots {
        let value = if slot.single { evaluator.domain(rule, &values, 1)?.pop() } else { chosen.next() };
        values.extend(value);
    }
    evaluator.make(rule, &values)?;
    Ok(Move::Rule(rule.phrase.clone(), values))
}

fn describe(compiled: &Compiled, isa: Isa) -> String {
    let side = &compiled.sides[0];
    let longest = side.variants.iter().map(compile::Program::len).max().unwrap_or(0);
    let how =
        if compiled.sides.iter().all(|side| side.exact) { "legality as masks" } else { "candidates tried in turn" };
    format!(
        "compiled ({}, {how}; {} instructions to list moves, {longest} to make one)",
        isa.name(),
        side.generate.len()
    )
}
