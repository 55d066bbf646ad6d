//! Shares independent tasks among threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::game::{Game, Halt, Searched};
use crate::budget::Budget;
use crate::diagnostic::Code;

/// Calls its second argument with a game of its own, at the root.
pub(super) type Start<'s> = &'s (dyn Fn(&mut Budget, &mut dyn FnMut(&mut dyn Game)) + Sync);

/// The number asked for, or else one for each core.
pub(crate) fn thread_count(asked: Option<usize>) -> usize {
    asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

pub(super) struct Workers<'s> {
    pub threads: Option<usize>,
    pub start: Start<'s>,
}

impl Workers<'_> {
    pub fn count(&self) -> usize {
        thread_count(self.threads)
    }

    /// Runs tasks `0..tasks`, each thread adding to a total of its own.
    pub fn share<T: Default + Send>(
        &self,
        game: &mut dyn Game,
        tasks: u64,
        task: impl Fn(&mut dyn Game, u64, &mut T) -> Searched<()> + Sync,
    ) -> Searched<Vec<T>> {
        let (next, abandoned) = (AtomicU64::new(0), Arc::new(AtomicBool::new(false)));
        let work = |game: &mut dyn Game| {
            let mut total = T::default();
            let mut mine = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&n| n < tasks);
            let done = mine.try_for_each(|n| task(game, n, &mut total).map_err(|halt| (n, halt)));
            done.map(|()| total).inspect_err(|_| abandoned.store(true, Relaxed))
        };
        let threads = if tasks > 1 { self.count().min(tasks as usize) } else { 1 };
        if threads == 1 {
            return Ok(vec![work(game).map_err(|failure| failure.1)?]);
        }

        let budget = game.budget().for_worker(abandoned.clone());
        let worker = || {
            let (mut budget, mut result) = (budget.clone(), Ok(T::default()));
            (self.start)(&mut budget, &mut |game| result = work(game));
            result
        };
        let results: Vec<_> = std::thread::scope(|scope| {
            // A thread that the system refuses leaves its share to the others, and this one is among them.
            let spawn = |_| std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, worker).ok();
            let (others, own): (Vec<_>, _) = ((1..threads).filter_map(spawn).collect(), worker());
            let joined =
                others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.chain([own]).collect()
        });
        // The threads that only stopped because another had failed say that they were interrupted.
        let (totals, failures): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
        let rank = |(n, halt): &(u64, Halt)| {
            (matches!(halt, Halt::Failed(problem) if problem.code() == Code::Interrupted), *n)
        };
        match failures.into_iter().filter_map(Result::err).min_by_key(rank) {
            Some((_, halt)) => Err(halt),
            None => Ok(totals.into_iter().flatten().collect()),
        }
    }
}
