//! What a run may spend: steps, time and memory.
//!
//! Work counts down a local allowance, which costs one subtraction. When that runs out, the clock,
//! the cancel flag and the shared totals are consulted. Memory is the growth of the process since
//! the run began, sampled every few milliseconds and before any large allocation, so no value has
//! to know its own size.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::base::diagnostic::{Code, Problem};
use crate::base::limits;
use crate::base::platform::{Instant, memory_in_use, prefer_large_pages};

const ALLOWANCE: u64 = 2048;
const LARGE_ALLOCATION: usize = 256 << 10;
const MEMORY_SAMPLE: Duration = Duration::from_millis(2);

/// The ceilings that a user sets.
#[derive(Clone, Copy)]
pub(crate) struct Ceilings {
    pub steps: Option<u64>,
    pub time: Option<Duration>,
    pub memory: u64,
    /// Says how many bytes are in use.
    pub meter: fn() -> u64,
    /// Is asked every few milliseconds.
    pub should_stop: Option<fn() -> bool>,
}

struct Account {
    ceilings: Ceilings,
    start: Instant,
    /// Asking the system costs more than a short call does, so under a high ceiling it waits for
    /// the first sample.
    memory_at_start: OnceLock<u64>,
    steps: AtomicU64,
    cancel: Arc<AtomicBool>,
}

/// One thread's view of the budget.
#[derive(Clone)]
pub(crate) struct Budget {
    shared: Arc<Account>,
    left: i64,
    granted: i64,
    settled: u64,
    /// The step count at which the rule being run began.
    rule_start: Option<u64>,
    /// The step count at which a trial is given up.
    trial_end: u64,
    /// When the work in hand is given up, though the run goes on.
    pub deadline: Option<Instant>,
    memory_sampled: Instant,
    /// Set when another thread of the same search has failed.
    abandoned: Option<Arc<AtomicBool>>,
}

impl Budget {
    /// Where native code finds the allowance.
    #[cfg(feature = "native")]
    pub const LEFT: usize = std::mem::offset_of!(Self, left);

    pub fn new(ceilings: Ceilings, cancel: Arc<AtomicBool>) -> Self {
        let start = Instant::now();
        let memory_at_start = if ceilings.memory < 1 << 30 {
            (ceilings.meter)().into()
        } else {
            OnceLock::new()
        };
        let shared = Account {
            ceilings,
            start,
            memory_at_start,
            steps: AtomicU64::new(0),
            cancel,
        };
        let shared = Arc::new(shared);
        Self {
            shared,
            left: 0,
            granted: 0,
            settled: 0,
            rule_start: None,
            trial_end: u64::MAX,
            deadline: None,
            memory_sampled: start,
            abandoned: None,
        }
    }

    pub fn unlimited() -> Self {
        Self::new(
            Ceilings {
                steps: None,
                time: None,
                memory: u64::MAX,
                meter: memory_in_use,
                should_stop: None,
            },
            Arc::default(),
        )
    }

    /// A new budget with the same ceilings.
    pub fn renewed(&self) -> Self {
        Self::new(self.shared.ceilings, self.shared.cancel.clone())
    }

    /// The same budget for another thread, which also stops once `abandoned` is set.
    pub fn for_worker(&self, abandoned: Arc<AtomicBool>) -> Self {
        Self {
            left: 0,
            granted: 0,
            abandoned: Some(abandoned),
            ..self.clone()
        }
    }

    /// The same budget, for work on this thread that counts for itself.
    pub fn for_another_count(&self) -> Self {
        Self {
            left: 0,
            granted: 0,
            ..self.clone()
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, steps: usize) -> Result<(), Problem> {
        self.left -= steps as i64;
        if self.left < 0 { self.settle() } else { Ok(()) }
    }

    /// Asks leave to allocate.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Result<(), Problem> {
        if bytes >= LARGE_ALLOCATION {
            self.check_memory(bytes as u64)?;
        }
        self.spend(bytes / 256)
    }

    /// Makes room for `more` items, if the budget allows it.
    #[inline(always)]
    pub fn grow<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), Problem> {
        if items.capacity() - items.len() < more {
            self.reallocate(items, more)
        } else {
            Ok(())
        }
    }

    /// A small vector doubles or more, and a large one grows by a quarter.
    #[cold]
    fn reallocate<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), Problem> {
        let extra = more
            .max(items.len() / 4)
            .max(items.len().clamp(4, 4096))
            .max((3 * items.len()).min(16));
        self.reserve(extra.saturating_mul(size_of::<T>()))?;
        items
            .try_reserve_exact(extra)
            .map_err(|_| refused_memory())?;
        prefer_large_pages(items);
        Ok(())
    }

    /// Starts counting the steps of a rule. Pass the result to `leave_rule`.
    #[inline]
    pub fn enter_rule(&mut self) -> Option<u64> {
        self.rule_start.replace(self.steps())
    }

    /// This thread's, so far.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.settled + (self.granted - self.left) as u64
    }

    pub fn counts_steps(&self) -> bool {
        self.shared.ceilings.steps.is_some()
    }

    /// Makes the budget run out after so many steps. Pass the result to `end_trial`.
    pub fn begin_trial(&mut self, steps: u64) -> u64 {
        let beyond = (self.left - steps as i64).max(0);
        self.granted -= beyond;
        self.left -= beyond;
        let end = self.trial_end.min(self.steps() + steps);
        std::mem::replace(&mut self.trial_end, end)
    }

    /// Says whether its steps ran out.
    pub fn end_trial(&mut self, outer: u64) -> bool {
        self.steps() > std::mem::replace(&mut self.trial_end, outer)
    }

    pub fn rule_start(&self) -> Option<u64> {
        self.rule_start
    }

    #[inline]
    pub fn leave_rule(&mut self, outer: Option<u64>) {
        self.rule_start = outer;
    }

    /// Checks every ceiling now.
    #[cold]
    pub fn settle(&mut self) -> Result<(), Problem> {
        // With no allowance left, a failure that its caller passes over is met again at the very
        // next step.
        self.account()
            .inspect_err(|_| (self.granted, self.left) = (0, 0))
    }

    fn account(&mut self) -> Result<(), Problem> {
        let used = (self.granted - self.left) as u64;
        self.settled += used;
        let total = self.shared.steps.fetch_add(used, Relaxed) + used;
        let ceilings = self.shared.ceilings;
        self.granted = ceilings
            .steps
            .map_or(ALLOWANCE, |most| most.saturating_sub(total).min(ALLOWANCE))
            as i64;
        self.granted = self
            .trial_end
            .saturating_sub(self.settled)
            .min(self.granted as u64) as i64;
        self.left = self.granted;

        if self.shared.cancel.load(Relaxed)
            || self
                .abandoned
                .as_ref()
                .is_some_and(|flag| flag.load(Relaxed))
        {
            return Err(interrupted());
        }
        if let Some(most) = ceilings.steps.filter(|&most| total > most) {
            return Err(out_of_budget(
                format!("out of budget: more than {most} steps"),
                "--max-steps",
            ));
        }
        if self.settled > self.trial_end {
            return Err(Problem::new(
                Code::OutOfBudget,
                "out of budget: the trial is over",
            ));
        }
        if self
            .rule_start
            .is_some_and(|start| self.settled - start > limits::RULE_STEPS.most as u64)
        {
            return Err(limits::RULE_STEPS
                .exceeded()
                .help("look for a loop in the rule that never ends"));
        }
        let now = Instant::now();
        if let Some(most) = ceilings.time.filter(|&most| now - self.shared.start > most) {
            let seconds = most.as_secs_f64();
            return Err(out_of_budget(
                format!("out of budget: more than {seconds} s of time"),
                "--timeout",
            ));
        }
        if self.deadline.is_some_and(|deadline| now > deadline) {
            return Err(Problem::new(
                Code::OutOfBudget,
                "out of budget: the time is up",
            ));
        }
        if now - self.memory_sampled > MEMORY_SAMPLE {
            self.memory_sampled = now;
            self.check_memory(0)?;
            if ceilings
                .should_stop
                .is_some_and(|should_stop| should_stop())
            {
                self.shared.cancel.store(true, Relaxed);
                return Err(interrupted());
            }
        }
        Ok(())
    }

    pub fn most_memory(&self) -> u64 {
        self.shared.ceilings.memory
    }

    /// The bytes that may still be allocated.
    pub fn memory_left(&self) -> u64 {
        self.shared.ceilings.memory.saturating_sub(self.growth())
    }

    fn growth(&self) -> u64 {
        let now = (self.shared.ceilings.meter)();
        now.saturating_sub(*self.shared.memory_at_start.get_or_init(|| now))
    }

    fn check_memory(&self, more: u64) -> Result<(), Problem> {
        let grown = self.growth();
        if grown.saturating_add(more) >= self.shared.ceilings.memory {
            return Err(self.out_of_memory());
        }
        check_system(grown, more)
    }

    fn out_of_memory(&self) -> Problem {
        let most = self.shared.ceilings.memory;
        let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
        let (shift, unit) = units
            .into_iter()
            .find(|(shift, _)| most.trailing_zeros() >= *shift)
            .unwrap_or((0, "bytes"));
        out_of_budget(
            format!(
                "out of budget: more than {} {unit} of memory",
                most >> shift
            ),
            "--max-memory",
        )
    }
}

/// The system may have less to give than the ceiling allows, and an allocation that it refuses
/// aborts the process. So it is asked ahead for `more` bytes, and for what the `grown` bytes might
/// add before the next look. Nothing is touched.
pub(crate) fn check_system(grown: u64, more: u64) -> Result<(), Problem> {
    const SMALL: u64 = 1 << 20;
    // A module's memory never shrinks, so there the asking would itself count as growth.
    if cfg!(target_family = "wasm") {
        return Ok(());
    }
    let wanted = if grown.saturating_add(more) < SMALL {
        0
    } else {
        more.saturating_add(grown / 2 + 8 * SMALL)
    };
    let mut probe = Vec::<u8>::new();
    let granted = probe.try_reserve_exact(usize::try_from(wanted).unwrap_or(usize::MAX));
    std::hint::black_box(&probe);
    granted.map_err(|_| refused_memory())
}

pub(crate) fn refused_memory() -> Problem {
    let problem = Problem::new(
        Code::OutOfBudget,
        "out of budget: the system refuses more memory",
    );
    problem.help(
        "it has less to give than --max-memory allows: raise its limit (`ulimit`), or ask for less",
    )
}

fn interrupted() -> Problem {
    Problem::new(Code::Interrupted, "interrupted")
}

fn out_of_budget(message: String, flag: &str) -> Problem {
    Problem::new(Code::OutOfBudget, message).help(format!("raise it with {flag}, or ask for less"))
}

/// Runs one level of a recursion whose depth the user chooses, moving to a new stack when this one
/// is nearly full.
#[inline]
pub(crate) fn deeper<T>(work: impl FnOnce() -> T) -> T {
    // Enough for the deepest expression that can stand between two calls of this function.
    const NEEDED: usize = if cfg!(debug_assertions) {
        3 << 20
    } else {
        1 << 20
    };
    stacker::maybe_grow(NEEDED, 8 << 20, work)
}
