//! Perfect play for two. The value is closed in on by asking whether it is at least this or that.

use std::sync::atomic::Ordering::Relaxed;

use super::Job;
use super::alpha_beta::{AlphaBeta, Experience, Interruption, SharedSearch};
use super::doubt::repeats;
use super::survey::{Ahead, survey};
use super::table::TranspositionTable;
use super::workers::Workers;
use crate::base::budget;
use crate::base::diagnostic::Problem;
use crate::engine::tree::{Child, Children, GameTree, Halt, Header, Searched};
use crate::model::position::Outcome;
use crate::model::value::Pick;

const REPEAT_PROBE: usize = 2000;
/// A small game has fewer positions than this, and so no line that passes the limit on a search's
/// depth.
const SMALL_GAME: usize = 10_000;
/// The table starts small, so that a small search stays in cache. Threads join in once it has
/// grown.
const FIRST_ENTRIES: usize = 1 << 9;
const SHARED_ENTRIES: usize = 1 << 13;
const MOST_ENTRIES: u64 = 1 << 25;

/// The value for the mover.
pub(super) fn value(game: &mut dyn GameTree, job: &mut Job, scored: bool) -> Searched<i64> {
    Solver::new(game, job, scored).value(game, &job.workers)
}

/// The first move, in the order of `moves()`, that gets the value. `None` if the game is over.
///
/// A win in one move settles the value at once, while the moves before it might never be refuted.
/// So where the game ahead is large, the first such win is taken. That depends on the game alone,
/// and so is the same on every engine.
pub(super) fn best(game: &mut dyn GameTree, job: &mut Job, scored: bool) -> Searched<Option<Pick>> {
    let root = game.root();
    let mut children = Children::default();
    let mut solver = Solver::new(game, job, scored);
    let value = solver.value(game, &job.workers)?;
    if game.expand(&root, false, &mut children)?.is_some() {
        return Ok(None);
    }
    let moves = job.order.sorted(game, &root, &children)?;
    if value == 1
        && !scored
        && let Some(win) = first_win(game, &root, &children, &moves)?
    {
        let is_small = win != moves[0].1.tag
            && match survey(game, &root, SMALL_GAME) {
                Err(Halt::Failed(problem)) if !problem.is_cut_short() => false,
                ahead => ahead? == Ahead::Small,
            };
        if !is_small {
            return game.pick(&root, win).map(Some);
        }
    }
    for (n, &(_, child)) in moves.iter().enumerate() {
        let is_left = n + 1 == moves.len() || (value == -1 && !scored);
        if is_left
            || solver
                .test(game, &job.workers, children.state(child), value, 1)?
                .is_ok_and(|bound| bound >= value)
        {
            return game.pick(&root, child.tag).map(Some);
        }
    }
    Ok(None)
}

/// The tag of the first move after which its mover has won.
fn first_win(
    game: &mut dyn GameTree,
    root: &[u64],
    children: &Children,
    moves: &[(usize, Child)],
) -> Searched<Option<u32>> {
    let won = Some(Outcome::Won(Header::read(root).turn));
    let mut replies = Children::default();
    for &(_, child) in moves {
        if game.expand(children.state(child), false, &mut replies)? == won {
            return Ok(Some(child.tag));
        }
    }
    Ok(None)
}

struct Solver<'s> {
    shared: SharedSearch<'s>,
    experience: Experience,
    most_entries: usize,
    /// At the root.
    turn: u8,
}

impl<'s> Solver<'s> {
    fn new(game: &mut dyn GameTree, job: &Job<'s>, scored: bool) -> Self {
        let most_entries =
            (game.budget().memory_left() / 4 / TranspositionTable::ENTRY_BYTES as u64)
                .min(MOST_ENTRIES) as usize;
        let shared = SharedSearch::new(TranspositionTable::new(FIRST_ENTRIES), job.done, scored);
        Self {
            shared,
            experience: Experience::default(),
            most_entries,
            turn: Header::read(&game.root()).turn,
        }
    }

    fn value(&mut self, game: &mut dyn GameTree, workers: &Workers) -> Searched<i64> {
        let root = game.root();
        // Most games that can repeat do so soon, and alpha-beta could take long to find that it has
        // no answer.
        if survey(game, &root, REPEAT_PROBE)? == Ahead::Repeats {
            return Err(repeats().into());
        }
        let bound = if self.shared.scored { i64::MAX } else { 1 };
        // Each question is near the last, and uses what that left in the table. They stride out
        // until both bounds are known.
        let mut low = -bound;
        let mut high = bound;
        let mut beta = 1;
        let mut stride = 0_i64;
        while low < high {
            let value = self.test(game, workers, &root, beta, 0)??;
            (low, high) = if value >= beta {
                (value, high)
            } else {
                (low, value)
            };
            beta = match (low == -bound, high == bound) {
                (false, true) => low.saturating_add(1 + stride / 2),
                (true, false) => high.saturating_sub(stride / 2).max(low + 1),
                _ => low.midpoint(high).max(low + 1),
            };
            stride = stride.saturating_add(1 + stride / 2).min(i64::MAX / 2);
        }
        Ok(low)
    }

    /// See [`AlphaBeta::test`]. The inner error says why the question is undecided.
    fn test(
        &mut self,
        game: &mut dyn GameTree,
        workers: &Workers,
        state: &[u64],
        beta: i64,
        depth: usize,
    ) -> Searched<Result<i64, Problem>> {
        loop {
            let entries = self.shared.table.len();
            let larger = 4 * self.shared.table.len();
            let threads = if entries >= SHARED_ENTRIES {
                workers.count()
            } else {
                1
            };
            if threads > 1 {
                self.shared.expect_threads();
            }
            self.shared.room = if larger <= self.most_entries {
                2 * entries as u64
            } else {
                u64::MAX
            };
            self.shared.stop.store(false, Relaxed);
            let shared = &self.shared;
            let experience = &self.experience;
            let turn = self.turn;
            let results =
                workers.share(game, threads as u64, |game, _, results: &mut Vec<_>| {
                    let mut search = AlphaBeta::new(game, shared, experience.clone());
                    let value = search.test(turn, state, beta, depth);
                    search.report();
                    shared.stop.store(true, Relaxed);
                    let answer = match value {
                        Ok(value) => Some(Ok(value)),
                        Err(Interruption::Undecided(doubt)) => Some(Err(doubt.into_problem())),
                        Err(Interruption::Stopped) => None,
                        Err(Interruption::Halt(halt)) => return Err(halt),
                    };
                    results.push((answer, search.experience));
                    Ok(())
                })?;
            let Some((value, experience)) = results
                .into_iter()
                .flatten()
                .max_by_key(|result| result.0.is_some())
            else {
                continue;
            };
            self.experience = experience;
            if let Some(value) = value {
                return Ok(value);
            }
            // A table that cannot grow only makes the search slower.
            match budget::check_system(0, (2 * larger * TranspositionTable::ENTRY_BYTES) as u64) {
                Ok(()) => self.shared.table = self.shared.table.grown(larger),
                Err(_) => self.most_entries = entries,
            }
        }
    }
}
