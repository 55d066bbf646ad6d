//! Questions about a puzzle of unknowns and constraints, which go to its solver.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{EngineUsed, Search, Stats};
use crate::base::platform::Instant;
use crate::engine::constraints::{Asking, Completion, Puzzle};
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::{Goal, Halt};
use crate::model::grid::CellSet;
use crate::model::value::Move;

const UNIT: &str = "dead ends";

/// Which of a puzzle's solutions are wanted.
#[derive(Clone, Copy)]
pub(crate) struct Completions {
    pub most: usize,
    /// With this, they depend on nothing that was asked before.
    pub seed: Option<u64>,
}

/// What all of a puzzle's solutions have in common.
pub(crate) struct Forced {
    /// Those that every solution makes.
    pub moves: Vec<Move>,
    /// How many moves one of them has.
    pub length: usize,
    /// The cells in which some two differ.
    pub open: CellSet,
    /// That the solver met in finding a solution, and in looking for a second.
    pub dead_ends: u64,
}

impl Search<'_, '_> {
    pub fn completions(
        &mut self,
        question: &'static str,
        goal: Option<Goal>,
        wanted: Completions,
    ) -> Eval<Vec<Vec<Move>>> {
        self.with_solver(
            question,
            goal.filter(|goal| !goal.is_solved()),
            |puzzle, asking| {
                let found = match wanted.seed {
                    Some(seed) => puzzle.drawn(asking, wanted.most, seed)?,
                    None => puzzle.some(asking, wanted.most)?,
                };
                Ok(found
                    .iter()
                    .map(|completion| moves_to(completion, puzzle, asking.evaluator, |_| true))
                    .collect())
            },
        )
    }

    /// `None` if there is no solution.
    pub fn forced(&mut self) -> Eval<Option<Forced>> {
        // What was learnt before would make it seem easier.
        self.settings.cache.keep_puzzle(None);
        self.with_solver("solutions", None, |puzzle, asking| {
            let found = puzzle.some(asking, 2)?;
            let dead_ends = asking.conflicts.load(Relaxed);
            let varies = match &found[..] {
                [] => return Ok(None),
                [only] => vec![false; only.len()],
                [first, ..] => puzzle.varying(asking, first)?,
            };
            let cells = puzzle
                .entries
                .iter()
                .zip(&varies)
                .filter(|entry| *entry.1)
                .map(|entry| entry.0.index);
            let open = CellSet::of(asking.evaluator.machine.position.geometry(), cells);
            let length = moves_to(&found[0], puzzle, asking.evaluator, |_| true).len();
            Ok(Some(Forced {
                length,
                moves: moves_to(&found[0], puzzle, asking.evaluator, |n| !varies[n]),
                open,
                dead_ends,
            }))
        })
    }

    fn with_solver<T>(
        &mut self,
        question: &'static str,
        goal: Option<Goal>,
        ask: impl FnOnce(&mut Puzzle, &mut Asking) -> Eval<T>,
    ) -> Eval<T> {
        let question = self.asked.unwrap_or(question);
        let start = Instant::now();
        let conflicts = Arc::new(AtomicU64::new(0));
        if let Some(monitor) = &self.settings.monitor {
            monitor.begin(question, UNIT, conflicts.clone());
        }
        let cache = &self.settings.cache;
        let mut path = EngineUsed::Solver("not started".into(), Vec::new());
        let answer = self.evaluator.speculate(|evaluator| {
            let asking = &mut Asking {
                evaluator,
                goal,
                conflicts: conflicts.clone(),
            };
            let mut puzzle = Puzzle::new(asking, cache.keep_puzzle(None))?;
            let answer = ask(&mut puzzle, asking);
            let (variables, clauses) = puzzle.size().unwrap_or_default();
            path = EngineUsed::Solver(
                format!("{variables} variables, {clauses} clauses"),
                puzzle.untranslated().to_vec(),
            );
            if answer.is_ok() && goal.is_none() {
                cache.keep_puzzle(Some(puzzle));
            }
            answer
        });
        let done = conflicts.load(Relaxed);
        self.stats = Some(Stats {
            question,
            unit: UNIT,
            done,
            time: start.elapsed(),
            path,
            bytes: None,
            remark: None,
        });
        answer.map_err(|stop| Halt::from(stop).explained(question, done, UNIT))
    }
}

/// Those for the entries that are wanted, by their places.
fn moves_to(
    completion: &Completion,
    puzzle: &Puzzle,
    evaluator: &Evaluator,
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<Move> {
    let change = |n: usize| {
        puzzle.entries[n].change(evaluator.world, &evaluator.machine.position, completion[n])
    };
    (0..completion.len())
        .filter(|&n| is_wanted(n))
        .filter_map(change)
        .collect()
}
