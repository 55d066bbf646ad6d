//! The threads of a batch. A step takes microseconds, so they outlast it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::base::platform::Instant;

/// To be put to sleep and woken costs about so much, so the caller first waits that long awake.
const PATIENCE: Duration = Duration::from_micros(100);

pub(crate) struct Crew {
    helpers: usize,
    /// With the process that started it. A forked child has none of its threads.
    pool: Option<(u32, ThreadPool)>,
}

impl Crew {
    /// The caller is one of the threads.
    pub fn new(threads: usize) -> Self {
        Self {
            helpers: threads - 1,
            pool: None,
        }
    }

    /// Does the work for each part, and gives the results in order.
    pub fn run<P: Send, R: Send>(&mut self, parts: Vec<P>, work: impl Fn(P) -> R + Sync) -> Vec<R> {
        let Some(pool) = self.pool() else {
            return parts.into_iter().map(work).collect();
        };
        let mut results: Vec<Option<R>> = parts.iter().map(|_| None).collect();
        let left = AtomicUsize::new(parts.len());
        let finish = |(part, result): (P, &mut Option<R>)| {
            *result = Some(work(part));
            left.fetch_sub(1, Ordering::Relaxed);
        };
        pool.in_place_scope(|scope| {
            let mut jobs = parts.into_iter().zip(&mut results);
            let own = jobs.next();
            for job in jobs {
                scope.spawn(|_| finish(job));
            }
            own.map(finish);
            let since = Instant::now();
            while left.load(Ordering::Relaxed) > 0 && since.elapsed() < PATIENCE {
                std::hint::spin_loop();
            }
        });
        results.into_iter().flatten().collect()
    }

    /// If the system refuses threads, the caller does all the work.
    fn pool(&mut self) -> Option<&ThreadPool> {
        self.forget_a_parents_pool();
        if self.pool.is_none() && self.helpers > 0 {
            let built = ThreadPoolBuilder::new()
                .num_threads(self.helpers)
                .stack_size(8 << 20)
                .build();
            self.pool = built.ok().map(|pool| (std::process::id(), pool));
            self.helpers *= usize::from(self.pool.is_some());
        }
        self.pool.as_ref().map(|(_, pool)| pool)
    }

    fn forget_a_parents_pool(&mut self) {
        std::mem::forget(
            self.pool
                .take_if(|(process, _)| *process != std::process::id()),
        );
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.forget_a_parents_pool();
    }
}
