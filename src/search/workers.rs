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
        // A pool of its own, so that one script's long search never delays another's under `lagno test`.
        let threads = if tasks > 1 { self.count().min(tasks as usize) } else { 1 };
        let pool =
            (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build());
        let Some(Ok(pool)) = pool else { return Ok(vec![work(game).map_err(|failure| failure.1)?]) };

        let budget = game.budget().for_worker(abandoned.clone());
        let results = pool.broadcast(|_| {
            let (mut budget, mut result) = (budget.clone(), Ok(T::default()));
            (self.start)(&mut budget, &mut |game| result = work(game));
            result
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
