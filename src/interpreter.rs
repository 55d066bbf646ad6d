//! Source in, output and diagnostics out. The one way in, for the program and for embedders alike.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::budget::{Budget, Ceilings};
use crate::check::{self, Program, Role, Scope};
use crate::compile::Isa;
use crate::diagnostic::{Diagnostic, Problem, Source, Sources};
use crate::eval::{Evaluator, Sealed};
use crate::host::Host;
use crate::ir::{self, Item, StmtKind};
use crate::notation::Legend;
use crate::run::{self, Input, State, Surroundings, Testing, Watcher};
use crate::{search, text};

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
}

impl Default for Options {
    fn default() -> Self {
        Self { strict: false, seed: None, threads: None, max_steps: None, max_memory: 2 << 30, timeout: None }
    }
}

/// Why a script did not run to its end. `Display` draws every diagnostic.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    started: bool,
}

impl Error {
    /// The first error: for a script that started, the only one.
    pub fn first(&self) -> &Diagnostic {
        &self.diagnostics[0]
    }

    /// Every error, in order. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether the script passed its checks and began to run.
    pub fn started(&self) -> bool {
        self.started
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| diagnostic.fmt(f))
    }
}

impl std::error::Error for Error {}

/// The value of an expression. `Display` writes it as `print` does: `d3`, `RT`, `place B at d3`.
#[derive(Clone, Debug)]
pub struct Value {
    value: ir::Value,
    legend: Arc<Legend>,
}

impl Value {
    /// The number, if it is an int.
    pub fn as_int(&self) -> Option<i64> {
        matches!(self.value, ir::Value::Int(_)).then(|| self.value.as_int())
    }

    /// The truth, if it is a bool.
    pub fn as_bool(&self) -> Option<bool> {
        matches!(self.value, ir::Value::Bool(_)).then(|| self.value.word() != 0)
    }

    /// The items of a list, or the cells of a set in reading order.
    pub fn items(&self) -> Option<Vec<Self>> {
        let item = |value| Self { value, legend: self.legend.clone() };
        match &self.value {
            ir::Value::List(items) => Some(items.iter().map(item).collect()),
            ir::Value::Cells(set) => Some(set.cells().map(ir::Value::Cell).map(item).collect()),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.value.write(&self.legend, &mut text, usize::MAX);
        f.pad(&text)
    }
}

/// Runs scripts one after another in one world, as the REPL does.
pub struct Interpreter<H> {
    host: H,
    ceilings: Ceilings,
    input: Input,
    pub(crate) cancel: Arc<AtomicBool>,
    pub(crate) settings: run::Settings,
    pub(crate) sources: Sources,
    pub(crate) scope: Scope,
    pub(crate) state: State,
}

/// A point that an interpreter can go back to.
#[derive(Clone)]
pub(crate) struct Snapshot(Scope, State);

/// Those who want more of a run than its output.
#[derive(Default)]
pub(crate) struct Onlookers<'o> {
    pub watcher: Option<&'o mut dyn Watcher>,
    pub testing: Option<&'o mut Testing>,
}

impl<H: Host> Interpreter<H> {
    /// An interpreter with the default options.
    pub fn new(host: H) -> Self {
        Self::with_options(host, &Options::default())
    }

    /// An interpreter that has run nothing yet.
    pub fn with_options(host: H, options: &Options) -> Self {
        let search = search::Settings {
            threads: options.threads.map(|threads| threads.max(1)),
            isa: Isa::available().pop(),
            monitor: None,
        };
        Self {
            host,
            ceilings: Ceilings { steps: options.max_steps, time: options.timeout, memory: options.max_memory },
            input: Input::default(),
            cancel: Arc::default(),
            settings: run::Settings {
                strict: options.strict,
                fixed_seed: options.seed.is_some(),
                keeps_history: true,
                search,
            },
            sources: Sources::default(),
            scope: Scope::default(),
            state: State::new(Budget::unlimited(), options.seed.unwrap_or(0)),
        }
    }

    /// Checks a script and runs it, leaving out its tests. If it fails, the world and the position are as they were.
    ///
    /// `name` is what diagnostics call the script, and the path that `use "…"` and `file()` are relative to.
    pub fn run(&mut self, name: &str, source: &str) -> Result<(), Error> {
        self.all_or_nothing(script(name, source), Role::Script).map(drop)
    }

    /// The value of an expression, such as `moves()` or `count(B)`.
    pub fn eval(&mut self, expression: &str) -> Result<Value, Error> {
        let program = self.all_or_nothing(script("<expression>", expression), Role::Expression)?;
        let value = match program.items.last() {
            Some(Item::Do(ir::Stmt { kind: StmtKind::Set(var, _), .. })) => self.state.machine.variable(*var, None),
            _ => ir::Value::Nothing,
        };
        Ok(Value { value, legend: self.state.world.legend.clone() })
    }

    /// Finds every syntax and type error in a script, and changes nothing.
    pub fn check(&mut self, name: &str, source: &str) -> Result<(), Error> {
        let scope = self.scope.clone();
        let checked = self.prepare(script(name, source), Role::Script);
        self.scope = scope;
        checked.map(drop)
    }

    /// The host that it was made with.
    pub fn host(&self) -> &H {
        &self.host
    }

    /// The host, to change.
    pub fn host_mut(&mut self) -> &mut H {
        &mut self.host
    }

    fn all_or_nothing(&mut self, source: Source, role: Role) -> Result<Program, Error> {
        let scope = self.scope.clone();
        let done = self.prepare(source, role).and_then(|program| {
            let state = Some(self.state.clone());
            let ran = self.execute(&program, Onlookers::default());
            if let (Err(_), Some(state)) = (&ran, state) {
                self.state = state;
            }
            ran.map(|()| program)
        });
        done.inspect_err(|_| self.scope = scope)
    }

    /// Checks a source, and takes its declarations into the scope. After an error that scope must be put back.
    pub(crate) fn prepare(&mut self, source: Source, role: Role) -> Result<Program, Error> {
        let host = &mut self.host;
        let mut program =
            check::check(source, role, &mut self.scope, &mut self.sources, &mut |path| host.read_file(path));
        let (errors, warnings): (Vec<_>, Vec<_>) = program.problems.drain(..).partition(Problem::is_error);
        warnings.into_iter().for_each(|warning| self.host.warn(warning.resolve(&self.sources)));
        let diagnostics: Vec<_> = errors.into_iter().map(|error| error.resolve(&self.sources)).collect();
        if diagnostics.is_empty() { Ok(program) } else { Err(Error { diagnostics, started: false }) }
    }

    /// The warnings of a prepared source that only `lagno check` gives.
    pub(crate) fn lints(&self, program: &Program) -> Vec<Diagnostic> {
        program.lints.iter().map(|lint| lint.clone().resolve(&self.sources)).collect()
    }

    /// Runs what was prepared. An error leaves things as they were when it arose.
    pub(crate) fn execute(&mut self, program: &Program, onlookers: Onlookers) -> Result<(), Error> {
        self.state.machine.set_globals(self.scope.globals());
        self.state.machine.budget = Budget::new(self.ceilings, self.cancel.clone());
        let surroundings = Surroundings {
            host: &mut self.host,
            sources: &mut self.sources,
            input: &mut self.input,
            settings: &self.settings,
            watcher: onlookers.watcher.map(|watcher| watcher as _),
            testing: onlookers.testing,
        };
        let ran = run::run(&program.items, &mut self.state, surroundings);
        ran.map_err(|problem| Error { diagnostics: vec![problem.resolve(&self.sources)], started: true })
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot(self.scope.clone(), self.state.clone())
    }

    pub(crate) fn restore(&mut self, Snapshot(scope, state): Snapshot) {
        (self.scope, self.state) = (scope, state);
    }

    /// Asks the rules something for the sake of a display, which must not take long.
    pub(crate) fn glance<T>(&mut self, look: impl FnOnce(&mut Evaluator) -> T) -> T {
        self.state.machine.budget =
            Budget::new(Ceilings { steps: None, time: Some(Duration::from_secs(1)), ..self.ceilings }, Arc::default());
        look(&mut Evaluator::new(&self.state.world, &mut self.state.machine, &mut Sealed))
    }
}

fn script(name: &str, source: &str) -> Source {
    Source::new(name, Some(PathBuf::from(name)), text::normalize(source.into()))
}
