//! Shares independent tasks among threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::base::budget::Budget;
use crate::base::diagnostic::Code;
use crate::engine::tree::{GameTree, Halt, Searched};

/// Calls its second argument with a game of its own, at the root.
pub(super) type Start<'s> = &'s (dyn Fn(&mut Budget, &mut dyn FnMut(&mut dyn GameTree)) + Sync);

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
        game: &mut dyn GameTree,
        tasks: u64,
        task: impl Fn(&mut dyn GameTree, u64, &mut T) -> Searched<()> + Sync,
    ) -> Searched<Vec<T>> {
        let work = |game: &mut dyn GameTree, numbers: Tasks| {
            let mut total = T::default();
            for n in numbers {
                task(game, n, &mut total).map_err(|halt| (n, halt))?;
            }
            Ok(total)
        };
        let threads = if tasks > 1 {
            self.count().min(tasks as usize)
        } else {
            1
        };
        if threads == 1 {
            return Ok(vec![
                work(game, &mut (0..tasks)).map_err(|failure: FailedTask| failure.1)?,
            ]);
        }
        in_threads(threads, tasks, game.budget(), |mut budget, numbers| {
            let mut result = Ok(T::default());
            (self.start)(&mut budget, &mut |game| result = work(game, numbers));
            result
        })
    }
}

/// The tasks that fall to one thread.
pub(super) type Tasks<'n> = &'n mut dyn Iterator<Item = u64>;
/// A task, and what stopped it.
type FailedTask = (u64, Halt);

/// Has each thread take its tasks from `0..tasks`. When one fails, the others' budgets stop them.
pub(super) fn in_threads<T: Send>(
    threads: usize,
    tasks: u64,
    budget: &Budget,
    work: impl Fn(Budget, Tasks) -> Result<T, FailedTask> + Sync,
) -> Searched<Vec<T>> {
    let next = AtomicU64::new(0);
    let abandoned = Arc::new(AtomicBool::new(false));
    let worker = || {
        let numbers =
            &mut std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&n| n < tasks);
        work(budget.for_worker(abandoned.clone()), numbers)
            .inspect_err(|_| abandoned.store(true, Relaxed))
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        // A thread that the system refuses leaves its share to the others, and this one is among
        // them.
        let spawn = |_| {
            std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, worker)
                .ok()
        };
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let own = worker();
        let joined = others.into_iter().map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        joined.chain([own]).collect()
    });
    // The threads that only stopped because another had failed say that they were interrupted.
    let (totals, failures): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    let rank = |(n, halt): &FailedTask| {
        (
            matches!(halt, Halt::Failed(problem) if problem.code() == Code::Interrupted),
            *n,
        )
    };
    match failures
        .into_iter()
        .filter_map(Result::err)
        .min_by_key(rank)
    {
        Some((_, halt)) => Err(halt),
        None => Ok(totals.into_iter().flatten().collect()),
    }
}
