//! Numbers for lines of play. Where `repeats` can tell two ways to a position apart, its line is a
//! part of a state, and so no two are ever merged.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;
use crate::base::limits;
use crate::model::position::Played;

/// A shorter line, and the move that follows it. The root's line is 0.
type Line = (u32, Played);

/// One search's, shared by its threads.
pub(crate) struct Lines {
    /// Nothing bounds the search's depth.
    is_endless: bool,
    known: Mutex<(HashMap<Line, u32>, Vec<Line>)>,
}

impl Lines {
    pub fn new(is_endless: bool) -> Self {
        Self {
            is_endless,
            known: Mutex::default(),
        }
    }

    fn known(&self) -> MutexGuard<'_, (HashMap<Line, u32>, Vec<Line>)> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn number(&self, line: Line, budget: &mut Budget) -> Result<u32, Problem> {
        let (numbers, lines) = &mut *self.known();
        let help =
            "give it a bound, as in `solve(goal, 9)`, `expect never COND within 9` or `value(5)`";
        limits::LINES_OF_PLAY
            .check(if self.is_endless { lines.len() } else { 0 })
            .map_err(|problem| problem.help(help))?;
        budget.reserve(if numbers.len() == numbers.capacity() {
            80 * numbers.len()
        } else {
            0
        })?;
        budget.grow(lines, 1)?;
        Ok(*numbers.entry(line).or_insert_with(|| {
            lines.push(line);
            lines.len() as u32
        }))
    }

    pub fn count(&self) -> usize {
        self.known().1.len()
    }

    /// Forgets all but the first so many. No state that names a later one may be used again.
    pub fn truncate(&self, count: usize) {
        let (numbers, lines) = &mut *self.known();
        for line in lines.drain(count..) {
            numbers.remove(&line);
        }
    }

    /// Tells of a line's moves, from the root on.
    pub fn replay(&self, line: u32, mut visit: impl FnMut(Played)) {
        let known = self.known();
        let last_of = |line: u32| known.1.get((line as usize).checked_sub(1)?);
        let moves: Vec<&Line> =
            std::iter::successors(last_of(line), |last| last_of(last.0)).collect();
        for &(_, played) in moves.into_iter().rev() {
            visit(played);
        }
    }
}
