//! What the program and the REPL ask of an interpreter, beyond its public methods.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{Error, Interpreter};
use crate::base::budget::{Budget, Ceilings};
use crate::base::diagnostic::{Diagnostic, Problem, Source, SourceId, Sources};
use crate::engine::eval::{Eval, Evaluator, Sealed};
use crate::engine::world::World;
use crate::lang::check::index::SymbolIndex;
use crate::lang::check::{self, Checked, Role, Scope};
use crate::lang::ir::Item;
use crate::model::grid::CellSet;
use crate::model::position::Position;
use crate::script::host::Host;
use crate::script::run::{self, Environment, Runtime, Testing, Watcher};
use crate::search::{self, Search};

/// A copy of all that an interpreter has been told, which it can go back to at any time.
#[derive(Clone)]
pub(crate) struct Snapshot(Scope, Runtime);

/// How things stood before a source was run. It costs only what that changed, and serves while the
/// position stays as the source left it.
#[derive(Clone)]
pub(crate) struct Savepoint {
    scope: Scope,
    runtime: run::Saved,
    source: SourceId,
}

/// Those who want more of a run than its output.
#[derive(Default)]
pub(crate) struct Observers<'o> {
    pub watcher: Option<&'o mut dyn Watcher>,
    pub testing: Option<&'o mut Testing>,
}

impl<H: Host> Interpreter<H> {
    /// Checks a source, and takes its declarations into the scope. After an error that scope must
    /// be put back.
    pub(crate) fn prepare(&mut self, source: Source, role: Role) -> Result<Checked, Error> {
        let mut checked = self.review(source, role, None);
        if checked.knows {
            self.keep_line_up_to(usize::MAX);
        }
        let (errors, warnings): (Vec<_>, Vec<_>) =
            checked.problems.drain(..).partition(Problem::is_error);
        for warning in warnings {
            self.host.warn(warning.resolve(&self.sources));
        }
        let diagnostics: Vec<_> = errors
            .into_iter()
            .map(|error| error.resolve(&self.sources))
            .collect();
        if diagnostics.is_empty() {
            Ok(checked)
        } else {
            Err(Error {
                diagnostics,
                started: false,
            })
        }
    }

    /// Checks a source, and leaves its problems in it.
    pub(crate) fn review(
        &mut self,
        source: Source,
        role: Role,
        index: Option<SymbolIndex>,
    ) -> Checked {
        let host = &mut self.host;
        check::check(
            source,
            role,
            index,
            &self.set,
            &mut self.scope,
            &mut self.sources,
            &mut |path| host.read_file(path),
        )
    }

    /// What a source would run, if it has no mistake. Nothing changes.
    pub(crate) fn items_of(&mut self, source: Source, role: Role) -> Vec<Item> {
        let scope = self.scope.clone();
        let id = self.sources.next_id();
        let checked = self.review(source, role, None);
        self.scope = scope;
        self.sources.forget_from(id);
        if checked.problems.iter().any(Problem::is_error) {
            Vec::new()
        } else {
            checked.items
        }
    }

    /// Says what it was.
    pub(crate) fn set_skipping(&mut self, skipping: run::Skipping) -> run::Skipping {
        std::mem::replace(&mut self.settings.skipping, skipping)
    }

    /// Has the line of play kept on boards of up to so many cells, though nothing may be hidden.
    pub(crate) fn keep_line_up_to(&mut self, cells: usize) {
        self.settings.keeps_line_up_to = cells.max(self.settings.keeps_line_up_to);
    }

    /// Runs some items of a program, after those before them.
    pub(crate) fn run_part(
        &mut self,
        checked: &Checked,
        items: &[Item],
        observers: Observers,
    ) -> Result<Option<usize>, Error> {
        self.settings.keeps_record = checked.repeats;
        self.execute(items, observers)
    }

    /// The warnings of a prepared source that only `lagno check` gives.
    pub(crate) fn lints(&self, checked: &Checked) -> Vec<Diagnostic> {
        checked
            .lints
            .iter()
            .map(|lint| lint.clone().resolve(&self.sources))
            .collect()
    }

    /// Runs what was prepared as the last thing that this interpreter does, so it keeps a history
    /// only if the script has an `undo`, or if [`Self::last_move`] is wanted. An error leaves
    /// things as they were when it arose.
    pub(crate) fn finish_with(
        &mut self,
        checked: &Checked,
        observers: Observers,
        wants_last_move: bool,
    ) -> Result<(), Error> {
        self.settings.keeps_history = checked.undoes || wants_last_move;
        self.settings.keeps_record = checked.repeats;
        self.execute(&checked.items, observers).map(drop)
    }

    /// Checks a source and runs it, or else changes nothing. Gives the way back.
    pub(crate) fn attempt(
        &mut self,
        source: Source,
        role: Role,
        observers: Observers,
    ) -> Result<(Checked, Savepoint), Error> {
        let scope = self.scope.clone();
        let id = self.sources.next_id();
        let mut checked = match self.prepare(source, role) {
            Ok(checked) => checked,
            Err(error) => {
                self.scope = scope;
                self.sources.forget_from(id);
                return Err(error);
            }
        };
        let Runtime {
            world,
            machine,
            session,
        } = &mut self.runtime;
        let open = session.open_savepoint(world, machine, scope.assignable(&checked, &self.scope));
        let ran = self.execute(&checked.items, observers);
        let savepoint = Savepoint {
            scope,
            runtime: self.runtime.session.close_savepoint(open),
            source: id,
        };
        match ran {
            Ok(stopped) => {
                if let Some(item) = stopped {
                    self.scope.stop_at(&mut checked, item);
                }
                Ok((checked, savepoint))
            }
            Err(error) => {
                self.go_back(savepoint);
                self.sources.forget_from(id);
                Err(error)
            }
        }
    }

    pub(crate) fn go_back(&mut self, savepoint: Savepoint) {
        let Runtime {
            world,
            machine,
            session,
        } = &mut self.runtime;
        session.go_back(savepoint.runtime, world, machine);
        self.scope = savepoint.scope;
    }

    /// Gives up the way back from the latest source, and with it that source, if nothing can refer
    /// to it.
    pub(crate) fn keep(&mut self, checked: &Checked, savepoint: Savepoint) {
        if savepoint.scope.can_forget(checked) {
            self.scope = savepoint.scope;
            self.runtime.machine.set_globals(self.scope.globals());
            self.sources.forget_from(savepoint.source);
        }
    }

    pub(super) fn execute(
        &mut self,
        items: &[Item],
        Observers {
            watcher,
            mut testing,
        }: Observers,
    ) -> Result<Option<usize>, Error> {
        let machine = &mut self.runtime.machine;
        machine.set_globals(self.scope.globals());
        machine.budget = Budget::new(self.ceilings, self.cancel.clone());
        machine.observer.coverage = testing
            .as_ref()
            .and_then(|testing| testing.coverage.as_ref())
            .map(|_| Default::default());
        let environment = Environment {
            host: &mut self.host,
            sources: &mut self.sources,
            input: &mut self.input,
            settings: &self.settings,
            watcher: watcher.map(|watcher| watcher as _),
            testing: testing.as_deref_mut(),
        };
        let ran = run::run(items, &mut self.runtime, environment);
        let coverage = testing.and_then(|testing| testing.coverage.as_mut());
        if let Some((coverage, taken)) = coverage.zip(self.runtime.machine.observer.coverage.take())
        {
            coverage.close(&taken, &self.sources);
        }
        ran.map_err(|problem| self.failure(problem))
    }

    pub(crate) fn failure(&self, problem: Problem) -> Error {
        Error {
            diagnostics: vec![problem.resolve(&self.sources)],
            started: true,
        }
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot(self.scope.clone(), self.runtime.clone())
    }

    pub(crate) fn restore(&mut self, Snapshot(scope, runtime): Snapshot) {
        self.scope = scope;
        self.runtime = runtime;
    }

    /// Asks the rules something for the sake of a display, which must not take long.
    pub(crate) fn inspect<T>(&mut self, look: impl FnOnce(&mut Evaluator) -> T) -> T {
        let ceilings = Ceilings {
            steps: None,
            time: Some(Duration::from_secs(1)),
            ..self.ceilings
        };
        self.ask(Budget::new(ceilings, Arc::default()), look)
    }

    pub(crate) fn ask<T>(
        &mut self,
        budget: Budget,
        question: impl FnOnce(&mut Evaluator) -> T,
    ) -> T {
        self.runtime.machine.budget = budget;
        question(&mut Evaluator::new(
            &self.runtime.world,
            &mut self.runtime.machine,
            &mut Sealed,
        ))
    }

    /// Runs a search as a script would, with a budget of its own.
    pub(crate) fn search<T>(
        &mut self,
        ask: impl FnOnce(&mut Search) -> Eval<T>,
    ) -> Result<T, Error> {
        let settings = self.settings.search.clone();
        let (answer, stats) = self.ask(
            Budget::new(self.ceilings, self.cancel.clone()),
            |evaluator| {
                let mut search = Search::new(evaluator, &settings);
                (ask(&mut search), search.stats)
            },
        );
        if let Some(stats) = &stats {
            settings.tell(stats, &self.sources);
        }
        answer.map_err(|stop| self.failure(stop.into()))
    }

    /// Has calls stop while a flag of the caller's is set.
    pub(crate) fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.cancel = flag;
    }

    /// What diagnostics are to call standard input.
    pub(crate) fn name_input(&mut self, name: String) {
        self.sources.name_input(name);
    }

    pub(crate) fn set_options(&mut self, set: Vec<(String, String)>) {
        self.set = set;
    }

    pub(crate) fn search_with(&mut self, settings: search::SearchSettings) {
        self.settings.search = settings;
    }

    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn set_tiering(&mut self, tiering: crate::engine::eval::Tiering) {
        self.runtime.machine.tiering = tiering;
    }

    pub(crate) fn world(&self) -> &World {
        &self.runtime.world
    }

    pub(crate) fn position(&self) -> &Position {
        &self.runtime.machine.position
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.sources
    }

    pub(crate) fn has_sandbox(&self) -> bool {
        self.scope.has_sandbox(self.sources())
    }

    pub(crate) fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The cells that the latest step changed, if that was a move.
    pub(crate) fn last_move(&self) -> CellSet {
        let position = self.position();
        let since = self.runtime.session.progress.last_move;
        since.map_or_else(
            || CellSet::new(position.geometry()),
            |since| position.changed_cells(since),
        )
    }

    pub(crate) fn at_level(&self) -> Option<run::AtLevel> {
        self.runtime.session.progress.level()
    }

    /// They count from 1.
    pub(crate) fn set_up_level(
        &mut self,
        number: usize,
        observers: Observers,
    ) -> Result<(), Error> {
        self.attempt(
            Source::new("<level>", None, format!("setup level {number}")),
            Role::Entry,
            observers,
        )
        .map(drop)
    }

    /// Leaves nothing to undo.
    pub(crate) fn forget_history(&mut self) {
        self.runtime
            .session
            .forget(&mut self.runtime.machine.position);
    }

    pub(crate) fn seed(&self) -> u64 {
        self.runtime.session.progress.seed
    }

    pub(crate) fn has_printed(&self) -> bool {
        self.runtime.session.progress.printed
    }

    /// Whether the latest step was a move of a rule.
    #[cfg(feature = "page")]
    pub(crate) fn has_just_moved(&self) -> bool {
        self.runtime.session.progress.last_move.is_some()
    }

    /// What the host has given of the input, and the script has not taken.
    #[cfg(feature = "cli")]
    pub(crate) fn unread_input(&self) -> &str {
        self.sources
            .input()
            .get(self.runtime.session.progress.input_at..)
            .unwrap_or("")
    }

    /// Goes up whenever the position is changed.
    pub(crate) fn steps_made(&self) -> u64 {
        self.runtime.session.progress.steps
    }

    /// How many commands can be undone.
    pub(crate) fn commands_made(&self) -> usize {
        self.runtime.session.commands()
    }
}
