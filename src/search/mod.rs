//! `perft`, `solve`, `value`, `simulate` and `think`, over a [`GameTree`] with two implementations:
//! compiled code run in lockstep, and the reference evaluator.

mod alpha_beta;
mod bounded;
mod complete;
mod deepening;
mod doubt;
mod engine;
mod graph;
mod guided;
mod matches;
mod order;
mod perft;
mod simulate;
mod solutions;
mod solve;
mod store;
mod survey;
mod table;
mod think;
mod value;
mod workers;

#[cfg(test)]
mod agreement;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

#[cfg(test)]
pub(crate) use agreement::generator::game as generated_game;
pub(crate) use complete::Completions;
pub(crate) use matches::{Match, MatchResults, longest_game};
pub(crate) use solve::Solution;
pub(crate) use think::{Effort, Judged, Outlook, Thought};
pub(crate) use workers::thread_count;

use crate::base::diagnostic::Problem;
use crate::base::diagnostic::{Code, Sources};
use crate::base::platform::Instant;
use crate::base::wording;
use crate::engine::cache;
use crate::engine::compile::{Declined, Isa};
use crate::engine::eval::{Eval, Evaluator, Stop};
use crate::engine::lanes::Width;
use crate::engine::tree::{GameTree, Searched};
use crate::engine::tree::{Goal, Tally};
use crate::lang::ir::Effects;
use crate::model::notation::drawing;
use crate::model::value::{Move, Pick};
use engine::{Question, Ran};
use order::MoveOrder;
use workers::Workers;

/// How searches are to run.
#[derive(Clone)]
pub(crate) struct SearchSettings {
    /// `None` is one for each core.
    pub threads: Option<usize>,
    /// `None` is the evaluator.
    pub isa: Option<Isa>,
    /// Even a small search is compiled.
    pub is_eager: bool,
    pub monitor: Option<Arc<dyn Monitor>>,
    pub cache: Arc<cache::Cache>,
}

impl SearchSettings {
    /// Tells the monitor that a search has ended.
    pub fn tell(&self, stats: &Stats, sources: &Sources) {
        let Some(monitor) = &self.monitor else { return };
        let mut remarks = Vec::from_iter(stats.remark.clone());
        for Declined {
            reason,
            advice,
            span,
        } in stats.path.declined()
        {
            let quote = |span| {
                format!(
                    "`{}` at {}: {reason}",
                    wording::clip(sources.text(span), 50),
                    sources.line_of(span)
                )
            };
            remarks.extend(span.map(quote));
            if !advice.is_empty() {
                remarks.push(format!("to have it compiled, {advice}"));
            }
        }
        monitor.end(stats, remarks);
    }
}

/// Is told of each search, to show its progress and its rate.
pub(crate) trait Monitor: Send + Sync {
    /// `done` counts `unit`s as the search goes.
    fn begin(&self, question: &'static str, unit: &'static str, done: Arc<AtomicU64>);
    /// `remarks` say what could not be compiled, and what to do about it.
    fn end(&self, stats: &Stats, remarks: Vec<String>);
}

pub(crate) struct Stats {
    pub question: &'static str,
    pub unit: &'static str,
    pub done: u64,
    pub time: Duration,
    /// Which path ran, and why.
    pub path: EngineUsed,

    /// What `solve` spent on remembering positions.
    pub bytes: Option<usize>,
    /// What `think` made of the mover's knowledge.
    pub remark: Option<String>,
}

pub(crate) enum EngineUsed {
    /// With a description of the code, and why some rules are not in it.
    Compiled(String, Vec<Declined>),
    Evaluator(Declined),
    /// With its size, and what it only tests on candidates.
    Solver(String, Vec<Declined>),
}

impl EngineUsed {
    pub fn declined(&self) -> &[Declined] {
        match self {
            Self::Compiled(_, parts) | Self::Solver(_, parts) => parts,
            Self::Evaluator(declined) => std::slice::from_ref(declined),
        }
    }
}

impl fmt::Display for EngineUsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiled(description, _) => write!(f, "compiled ({description})"),
            Self::Solver(size, _) => write!(f, "constraint solver ({size})"),
            Self::Evaluator(declined) => write!(f, "evaluator, because {}", declined.reason),
        }
    }
}

/// One question about the evaluator's position, which is left as it was.
pub(crate) struct Search<'s, 'a> {
    pub evaluator: &'s mut Evaluator<'a>,
    pub settings: &'s SearchSettings,

    /// What the user asked for, if the searches are only its parts.
    pub asked: Option<&'static str>,
    /// How it went, once it has been asked.
    pub stats: Option<Stats>,
}

/// What kind of search one is.
#[derive(Clone, Copy)]
struct SearchKind {
    question: &'static str,
    /// What its progress is counted in.
    unit: &'static str,
    width: Width,
    /// Nothing bounds its depth.
    is_endless: bool,
    /// Its answer depends on the engine, which must therefore not depend on what was asked before.
    is_random: bool,
    prunes: bool,
    estimates: bool,
    /// Even in a puzzle; and the `advantage`.
    reads_score: bool,
}

impl SearchKind {
    const PERFT: Self = Self {
        question: "perft",
        unit: "ways",
        width: Width::Wide,
        is_endless: false,
        is_random: false,
        prunes: false,
        estimates: false,
        reads_score: false,
    };
    const THINK: Self = Self {
        question: "think",
        unit: "playouts",
        reads_score: true,
        ..Self::SIMULATE
    };
    const SIMULATE: Self = Self {
        question: "simulate",
        unit: "games",
        is_random: true,
        ..Self::PERFT
    };

    fn exact(question: &'static str, bound: Option<u64>) -> Self {
        Self {
            question,
            unit: "positions",
            width: Width::Narrow,
            is_endless: bound.is_none(),
            ..Self::PERFT
        }
    }
}

/// What a search is run with.
struct Job<'j> {
    workers: Workers<'j>,
    order: MoveOrder<'j>,
    done: &'j AtomicU64,
    bytes: Option<usize>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(evaluator: &'s mut Evaluator<'a>, settings: &'s SearchSettings) -> Self {
        Self {
            evaluator,
            settings,
            asked: None,
            stats: None,
        }
    }

    /// `None` if it is not done by the deadline.
    pub fn within<T>(
        &mut self,
        deadline: Option<Instant>,
        ask: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Eval<Option<T>> {
        let outer = std::mem::replace(&mut self.evaluator.machine.budget.deadline, deadline);
        let answer = ask(self);
        self.evaluator.machine.budget.deadline = outer;
        match answer {
            Err(Stop::Failed(problem))
                if problem.code() == Code::OutOfBudget
                    && deadline.is_some_and(|deadline| Instant::now() > deadline) =>
            {
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }

    pub fn perft(&mut self, turns: usize) -> Eval<u64> {
        self.run(SearchKind::PERFT, None, |game, job| {
            perft::count(game, job, turns)
        })
    }

    pub fn simulate(&mut self, games: u64, seed: u64) -> Eval<Tally> {
        self.run(SearchKind::SIMULATE, None, |game, job| {
            simulate::play(game, job, games, seed)
        })
    }

    /// Up to `wanted` good moves.
    pub fn think(&mut self, effort: Effort, seed: u64, wanted: usize) -> Eval<Thought<Move>> {
        let Thought { moves, choices } = self.pick(effort, seed, wanted)?;
        let name = |Judged { one, outlook }| {
            Ok(Judged {
                one: self.name(&[one])?.remove(0),
                outlook,
            })
        };
        Ok(Thought {
            moves: moves.into_iter().map(name).collect::<Eval<_>>()?,
            choices,
        })
    }

    fn pick(&mut self, effort: Effort, seed: u64, wanted: usize) -> Eval<Thought<Pick>> {
        let world = self.evaluator.world;
        let cells = self.evaluator.machine.position.geometry().size();
        let task = think::Task {
            world,
            effort,
            seed,
            wanted,
            cells,
        };
        if !world.has_secrets && world.payoff.is_none() {
            return self.run(SearchKind::THINK, None, |game, job| {
                think::think(game, job, task)
            });
        }
        let Thought { moves, choices } = self.think_in_samples(task)?;
        let pick = |Judged { one, outlook }: Judged<Move>| Judged {
            one: one.pick(),
            outlook,
        };
        Ok(Thought {
            moves: moves.into_iter().map(pick).collect(),
            choices,
        })
    }

    /// The first of the shortest ways, of at most `most` moves, to a position in which `goal`
    /// holds.
    pub fn solve(&mut self, goal: Goal, most: Option<u64>) -> Eval<Solution<Vec<Move>>> {
        self.shortest(Some(goal), most)
    }

    /// The same. With no goal, it is to `solved`.
    pub fn shortest(&mut self, goal: Option<Goal>, most: Option<u64>) -> Eval<Solution<Vec<Move>>> {
        let (kind, aim) = self.aim(goal, most);
        let Solution {
            way,
            visited,
            cut_off,
        } = self.run(kind, goal, |game, job| {
            if kind.estimates {
                guided::shortest(game, job, aim)
            } else {
                solve::shortest(game, job, aim)
            }
        })?;
        if let Some(way) = way.as_ref().filter(|_| kind.estimates) {
            self.check_estimates(way)?;
        }
        Ok(Solution {
            way: way.map(|picks| self.name(&picks)).transpose()?,
            visited,
            cut_off,
        })
    }

    /// Whether there is such a way.
    pub fn solvable(&mut self, goal: Goal, most: Option<u64>) -> Eval<bool> {
        let (kind, aim) = self.aim(Some(goal), most);
        if kind.estimates {
            return Ok(self.solve(goal, most)?.way.is_some());
        }
        self.run(kind, Some(goal), |game, job| solve::exists(game, job, aim))
    }

    /// Up to so many ways to different solved positions, in a puzzle of moves.
    pub fn solutions(&mut self, wanted: usize) -> Eval<Vec<Vec<Move>>> {
        let (kind, aim) = self.aim(None, None);
        let kind = SearchKind {
            question: "solutions",
            is_random: true,
            ..kind
        };
        let ways = self.run(kind, None, |game, job| {
            solutions::some(game, job, aim, kind.estimates, wanted)
        })?;
        ways.iter().map(|way| self.name(way)).collect()
    }

    /// With no goal, it is at `solved`.
    fn aim(&self, goal: Option<Goal>, most: Option<u64>) -> (SearchKind, solve::Aim) {
        let world = self.evaluator.world;
        let is_solved =
            goal.is_none_or(Goal::is_solved) && world.turns() == 1 && !world.has_constraints();
        let prunes = is_solved && !world.hopeless.is_empty();
        let mut kind = SearchKind {
            prunes,
            ..SearchKind::exact("solve", most)
        };
        if is_solved && !world.estimates.is_empty() {
            kind = SearchKind {
                estimates: true,
                is_random: true,
                width: Width::Wide,
                ..kind
            };
        }
        (
            kind,
            solve::Aim {
                most,
                prunes,
                is_solved,
                is_win: is_solved && world.players.is_empty(),
            },
        )
    }

    /// None may be more than the moves that are left of a way.
    fn check_estimates(&mut self, way: &[Pick]) -> Eval<()> {
        self.evaluator.speculate(|evaluator| {
            for (made, pick) in way.iter().enumerate() {
                let (estimate, which) = evaluator.estimate()?;
                let left = way.len() - made;
                if estimate > left as i64 {
                    let world = evaluator.world;
                    let message = format!(
                        "the estimate is too high: it is {estimate} where {} solve the puzzle",
                        wording::counted(left, "move")
                    );
                    let problem = Problem::new(Code::BadValue, message).at(world.estimates[which].span);
                    let problem = problem.figure(drawing::plain(&world.legend, &evaluator.machine.position));
                    return Err(problem
                        .help("an estimate may be too low, but never too high, or the way that is found may not be a shortest")
                        .into());
                }
                evaluator.make_pick(pick)?;
            }
            Ok(())
        })
    }

    /// The value for the mover, perhaps only within some turns.
    pub fn value(&mut self, turns: Option<u64>) -> Eval<i64> {
        let scored = self.evaluator.world.is_scored();
        self.run(
            SearchKind::exact("value", turns),
            None,
            |game, job| match turns {
                Some(turns) => bounded::value(game, job, turns),
                None => value::value(game, job, scored),
            },
        )
    }

    /// The first move that gets it, unless the game is over.
    pub fn best(&mut self, turns: Option<u64>) -> Eval<Option<Move>> {
        let scored = self.evaluator.world.is_scored();
        let pick = self.run(
            SearchKind::exact("value", turns),
            None,
            |game, job| match turns {
                Some(turns) => bounded::best(game, job, turns),
                None => value::best(game, job, scored),
            },
        )?;
        Ok(self.name(pick.as_slice())?.pop())
    }

    fn run<T>(
        &mut self,
        kind @ SearchKind { question, unit, .. }: SearchKind,
        goal: Option<Goal>,
        search: impl Fn(&mut dyn GameTree, &mut Job) -> Searched<T>,
    ) -> Eval<T> {
        self.evaluator.ending_status()?;
        let question = self.asked.unwrap_or(question);
        let start = Instant::now();
        let done = Arc::new(AtomicU64::new(0));
        if let Some(monitor) = &self.settings.monitor {
            monitor.begin(question, unit, done.clone());
        }

        let effects = goal
            .map_or(Effects::NONE, |goal| goal.code.condition.effects)
            .with(self.evaluator.world.needs);
        let unread = self
            .evaluator
            .machine
            .position
            .record
            .take_if(|_| !effects.meets(Effects::REPEATS));
        let line = self.evaluator.machine.position.line.take();
        let settings = self.settings;
        let search = &search;
        let Ran {
            result,
            path,
            bytes,
        } = self.evaluator.speculate(|evaluator| {
            Question {
                kind,
                goal,
                settings,
                done: &done,
                search,
            }
            .ask(evaluator)
        });
        if unread.is_some() {
            self.evaluator.machine.position.record = unread;
        }
        self.evaluator.machine.position.line = line;
        let done = done.load(Relaxed);
        self.stats = Some(Stats {
            question,
            unit,
            done,
            time: start.elapsed(),
            path,
            bytes,
            remark: None,
        });
        result.map_err(|halt| halt.explained(question, done, unit))
    }

    /// Plays through a line of moves to fill in their `=` slots.
    fn name(&mut self, picks: &[Pick]) -> Eval<Vec<Move>> {
        self.evaluator.speculate(|evaluator| {
            evaluator
                .writing(|evaluator| picks.iter().map(|pick| evaluator.make_pick(pick)).collect())
        })
    }
}
