//! Source in, output and diagnostics out. The one way in, for the program and for embedders alike.

mod batch;
mod error;
mod frozen;
mod game;
mod inside;
mod moves;
mod observations;
mod outcome;
mod play;
mod state;
#[cfg(feature = "serde")]
mod stored;
mod value;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub use batch::{Batch, Ended};
pub use error::Error;
pub use game::{Game, Script};
pub(crate) use inside::{Observers, Savepoint, Snapshot};
pub use moves::Move;
pub use observations::{Plane, Symmetry};
pub use outcome::Outcome;
pub use state::{State, Step};
pub use value::{Kind, Value};

use crate::base::budget::{Budget, Ceilings};
use crate::base::diagnostic::{Code, Source, Sources};
use crate::base::text;
use crate::engine::compile::Isa;
use crate::lang::check::{Checked, Role, Scope};
use crate::lang::ir::{self, Item, StmtKind};
use crate::model;
use crate::script::host::Host;
use crate::script::run::{self, Input, Runtime};
use crate::search;

/// How scripts are run. The limits apply afresh to each call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Makes a move that `else skip` would skip an error.
    pub strict: bool,
    /// Overrides every `seed` statement.
    pub seed: Option<u64>,
    /// For `perft` and `simulate`. `None` is one for each core.
    pub threads: Option<usize>,
    /// Steps are rounds of loops, calls, commands and positions searched.
    pub max_steps: Option<u64>,
    /// How many bytes the process may grow by. The default is 2 GiB.
    pub max_memory: u64,
    /// How long a call may take.
    pub timeout: Option<Duration>,
    /// Says how many bytes are in use, if `max_memory` is not to go by the whole process.
    pub memory_meter: Option<fn() -> u64>,
    /// Is asked every few milliseconds, by each thread that works. Once it says yes, the call fails
    /// with the code `interrupted`.
    pub should_stop: Option<fn() -> bool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            strict: false,
            seed: None,
            threads: None,
            max_steps: None,
            max_memory: 2 << 30,
            timeout: None,
            memory_meter: None,
            should_stop: None,
        }
    }
}

/// Runs scripts one after another in one world, as the REPL does.
///
/// It is `Send` if its host is. A call that declares nothing and stores no text leaves nothing
/// behind but the moves that can be undone, each about 16 bytes for every cell that it changed.
pub struct Interpreter<H> {
    host: H,
    ceilings: Ceilings,
    /// Each option that is set from outside, and its value as text.
    set: Vec<(String, String)>,
    input: Input,
    cancel: Arc<AtomicBool>,
    settings: run::Settings,
    sources: Sources,
    scope: Scope,
    runtime: Runtime,
}

/// Stops an [`Interpreter`] from another thread.
#[derive(Clone, Debug)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Makes the call under way, or else the next that does any work, fail with the code
    /// `interrupted`. It changes nothing, and later calls run as usual.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }
}

impl<H: Host> Interpreter<H> {
    /// An interpreter with the default options.
    pub fn new(host: H) -> Self {
        Self::with_options(host, &Options::default())
    }

    /// An interpreter that has run nothing yet.
    pub fn with_options(host: H, options: &Options) -> Self {
        let search = search::SearchSettings {
            threads: options.threads.map(|threads| threads.max(1)),
            isa: Isa::available().pop(),
            is_eager: false,
            monitor: None,
            cache: Arc::default(),
        };
        Self {
            host,
            ceilings: Ceilings {
                steps: options.max_steps,
                time: options.timeout,
                memory: options.max_memory,
                meter: options
                    .memory_meter
                    .unwrap_or(crate::base::platform::memory_in_use),
                should_stop: options.should_stop,
            },
            set: Vec::new(),
            input: Input::default(),
            cancel: Arc::default(),
            settings: run::Settings {
                skipping: if options.strict {
                    run::Skipping::Strict
                } else {
                    run::Skipping::Skips
                },
                fixed_seed: options.seed.is_some(),
                keeps_history: true,
                keeps_record: true,
                keeps_line_up_to: 0,
                search,
            },
            sources: Sources::default(),
            scope: Scope::default(),
            runtime: Runtime::new(Budget::unlimited(), options.seed.unwrap_or(0)),
        }
    }

    /// Checks a script and runs it, leaving out its tests. If it fails, the world and the position
    /// are as they were.
    ///
    /// `name` is what diagnostics call the script, and the path that `use "…"` and `file()` are
    /// relative to.
    pub fn run(&mut self, name: &str, source: &str) -> Result<(), Error> {
        self.all_or_nothing(script(name, source), Role::Script, |_, _| ())
    }

    /// The value of an expression, such as `moves()` or `count(B)`.
    ///
    /// Like a script, it opens the default game if there is no board yet. A declaration, a `let` or
    /// a move is an error. Any other statement is run, and gives an empty value.
    pub fn eval(&mut self, expression: &str) -> Result<Value, Error> {
        self.all_or_nothing(
            script("<expression>", expression),
            Role::Expression,
            |runtime, checked| {
                let value = match checked.items.last() {
                    Some(Item::Do(ir::Stmt {
                        kind: StmtKind::Set(var, _),
                        ..
                    })) if !checked.stopped => runtime.machine.variable(*var, None),
                    _ => model::value::Value::Nothing,
                };
                Value {
                    value,
                    legend: runtime.world.legend.clone(),
                    geometry: runtime.machine.position.geometry(),
                }
            },
        )
    }

    /// Finds every syntax and type error in a script, and changes nothing.
    pub fn check(&mut self, name: &str, source: &str) -> Result<(), Error> {
        let scope = self.scope.clone();
        let first_source = self.sources.next_id();
        let checked = self.prepare(script(name, source), Role::Script);
        self.scope = scope;
        self.sources.forget_from(first_source);
        checked.map(drop)
    }

    /// A handle with which any thread can stop this interpreter's calls.
    pub fn canceller(&self) -> Canceller {
        Canceller(self.cancel.clone())
    }

    /// The host that it was made with.
    pub fn host(&self) -> &H {
        &self.host
    }

    /// The host, to change.
    pub fn host_mut(&mut self) -> &mut H {
        &mut self.host
    }

    fn all_or_nothing<T>(
        &mut self,
        source: Source,
        role: Role,
        result: impl FnOnce(&Runtime, &Checked) -> T,
    ) -> Result<T, Error> {
        let (checked, savepoint) = self
            .attempt(source, role, Observers::default())
            .map_err(|error| self.heed(error))?;
        let result = result(&self.runtime, &checked);
        self.keep(&checked, savepoint);
        Ok(result)
    }

    /// For one call.
    fn budget(&self) -> Budget {
        Budget::new(self.ceilings, self.cancel.clone())
    }

    /// A request to cancel is spent on the call that it stops.
    fn heed(&self, error: Error) -> Error {
        if error.first().code() == Code::Interrupted.name() {
            self.cancel.store(false, Relaxed);
        }
        error
    }
}

fn script(name: &str, source: &str) -> Source {
    Source::new(
        name,
        Some(PathBuf::from(name)),
        text::normalize(source.into()),
    )
}
