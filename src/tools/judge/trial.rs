//! One run of a script under test, with everything captured.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::TIME_LIMIT;
use super::program::quote;
use crate::base::diagnostic::{Problem, SourceId};
use crate::lang::check::{Checked, Declared, Role};
use crate::lang::ir::{Item, Test};
use crate::script::interpreter::Observers;
use crate::script::run::{Blessing, Coverage, Testing};
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::status::ExitStatus;
use crate::{Capture, Diagnostic, Error, Host, Interpreter, Options};
use std::cell::RefCell;
use std::rc::Rc;

/// One who reads what a script prints, and writes what it reads.
pub(super) trait Partner {
    fn hear(&mut self, text: &str);

    /// As [`Host::read_input`].
    fn answer(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize>;
}

/// Captures like [`Capture`], and lets the script read files.
#[derive(Default)]
struct TrialHost {
    capture: Capture,
    was_asked_for_input: bool,
    partner: Option<Rc<RefCell<dyn Partner>>>,
}

impl Host for TrialHost {
    fn print(&mut self, text: &str) -> io::Result<()> {
        match &self.partner {
            Some(partner) => partner.borrow_mut().hear(text),
            None => self.capture.print(text)?,
        }
        Ok(())
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.capture.warn(warning);
    }

    fn read_input(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        self.was_asked_for_input = true;
        match &self.partner {
            Some(partner) => partner.borrow_mut().answer(buffer),
            None => self.capture.read_input(buffer),
        }
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        files::read_regular(path)
    }
}

/// A script that has been checked.
pub(super) struct Trial {
    interpreter: Interpreter<TrialHost>,
    program: Result<Checked, Error>,
    source: SourceId,
}

/// How its top level went.
pub(super) struct TrialRun {
    pub output: String,
    /// The warnings, then the errors.
    pub diagnostics: Vec<Diagnostic>,
    pub failed: bool,
    /// It, or one of its tests, asked for standard input.
    pub reads_input: bool,
    /// The first word that it was given and did not read.
    pub unread: Option<String>,
    pub time: Duration,
}

impl TrialRun {
    /// What stopped it.
    pub fn error(&self) -> Option<&Diagnostic> {
        self.diagnostics.last().filter(|_| self.failed)
    }
}

/// The command that runs a script as it is run here.
pub(super) fn command(context: &Context, path: &Path, seed: Option<u64>) -> String {
    let name = files::name_of(path);
    let trial = Trial::new(context, path, "");
    let is_declared = |name: &str| {
        trial
            .iter()
            .flat_map(Trial::options)
            .any(|option| option.name == name)
    };
    let mut command = format!("lagno run {}", quote(&name));
    command.extend(seed.map(|seed| format!(" --seed {seed}")));
    if context.global.strict {
        command.push_str(" --strict");
    }
    let settings = context.global.set.iter().filter(|set| is_declared(&set.0));
    command.extend(settings.map(|(name, value)| format!(" --set {name}={}", quote(value))));
    command
}

/// Reports why a script cannot start, if it cannot.
pub(super) fn check(context: &Context, path: &Path) -> Result<(), ExitStatus> {
    match Trial::new(context, path, &files::name_of(path)).map(|trial| trial.program) {
        Ok(program) => program
            .map(drop)
            .map_err(|error| context.report_error(&error)),
        Err(problem) => {
            context.report_problem(problem);
            Err(ExitStatus::CouldNotStart)
        }
    }
}

/// An error if `--set` names an option that none of the scripts has. One that cannot start may have
/// any.
pub(super) fn check_settings<'p>(
    context: &Context,
    scripts: impl IntoIterator<Item = &'p Path>,
) -> Result<(), Problem> {
    let mut options = Vec::new();
    for path in scripts
        .into_iter()
        .filter(|_| !context.global.set.is_empty())
    {
        let Ok(Trial {
            program: Ok(program),
            ..
        }) = Trial::new(context, path, &files::name_of(path))
        else {
            return Ok(());
        };
        options.extend(program.options);
    }
    context.check_settings(&options)
}

impl Trial {
    pub fn new(context: &Context, path: &Path, name: &str) -> Result<Self, Problem> {
        Self::with(context, path, name, context.options(), &[])
    }

    /// `set` adds to what `--set` gives.
    pub fn with(
        context: &Context,
        path: &Path,
        name: &str,
        options: Options,
        set: &[(String, String)],
    ) -> Result<Self, Problem> {
        let (script, warning) = files::read_script(path, name)?;
        let options = Options {
            timeout: options.timeout.or(Some(TIME_LIMIT)),
            ..options
        };
        let mut interpreter = context.interpreter(TrialHost::default(), &options, false);
        interpreter.set_options([&context.global.set, set].concat());
        let source = interpreter.sources().next_id();
        let warning = warning.map(|warning| warning.resolve(interpreter.sources()));
        interpreter.host_mut().capture.warnings.extend(warning);
        let program = interpreter.prepare(script, Role::Script);
        Ok(Self {
            interpreter,
            program,
            source,
        })
    }

    pub fn can_start(&self) -> bool {
        self.program.is_ok()
    }

    pub fn options(&self) -> &[Declared] {
        self.program
            .as_ref()
            .map_or(&[], |program| &program.options)
    }

    pub fn text(&self) -> &str {
        &self.interpreter.sources().get(self.source).text
    }

    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.program
            .iter()
            .flat_map(|program| &program.items)
            .filter_map(|item| {
                if let Item::Test(test) = item {
                    Some(&**test)
                } else {
                    None
                }
            })
    }

    pub fn blessing(&self) -> Blessing {
        Blessing::new(self.source)
    }

    /// Runs the top level, and no test.
    pub fn run_alone(&mut self, input: Vec<u8>, coverage: Option<&mut Coverage>) -> TrialRun {
        let mut testing = Testing {
            coverage: coverage.is_some().then(Coverage::default),
            ..Testing::default()
        };
        let run = self.run(input, &mut testing);
        if let Some((all, more)) = coverage.zip(testing.coverage) {
            all.merge(more);
        }
        run
    }

    /// Runs a validator or checker, which must pass over no objection: a failed test fails the run,
    /// and so does a refused move under `else skip`.
    pub fn run_as_judge(&mut self, input: Vec<u8>) -> TrialRun {
        self.interpreter
            .set_skipping(crate::script::run::Skipping::Never);
        let mut testing = Testing {
            filter: Some(String::new()),
            ..Testing::default()
        };
        let run = self.run(input, &mut testing);
        match testing.cases.into_iter().find(|case| !case.passed) {
            Some(case) => TrialRun {
                diagnostics: case.diagnostics,
                failed: true,
                ..run
            },
            None => run,
        }
    }

    /// The same, as an interactor.
    pub fn talk_with<P: Partner + 'static>(&mut self, partner: P) -> (TrialRun, P) {
        let partner = Rc::new(RefCell::new(partner));
        self.interpreter.host_mut().partner = Some(partner.clone());
        let run = self.run_as_judge(Vec::new());
        (
            run,
            Rc::into_inner(partner).map_or_else(
                || unreachable!("the run has dropped its host"),
                RefCell::into_inner,
            ),
        )
    }

    pub fn run(&mut self, input: Vec<u8>, testing: &mut Testing) -> TrialRun {
        let start = Instant::now();
        let interpreter = &mut self.interpreter;
        interpreter.host_mut().capture.input = input;
        let observers = Observers {
            watcher: None,
            testing: Some(&mut *testing),
        };
        let ran = self
            .program
            .as_ref()
            .map_err(Error::clone)
            .and_then(|program| interpreter.finish_with(program, observers, false));
        let unread = interpreter
            .unread_input()
            .split_whitespace()
            .next()
            .map(String::from);
        let TrialHost {
            capture,
            was_asked_for_input: reads_input,
            ..
        } = std::mem::take(interpreter.host_mut());
        let Capture {
            output,
            warnings: mut diagnostics,
            ..
        } = capture;
        diagnostics.extend(
            ran.as_ref()
                .err()
                .into_iter()
                .flat_map(|error| error.diagnostics().to_vec()),
        );
        let time = start
            .elapsed()
            .saturating_sub(testing.cases.iter().map(|case| case.time).sum());
        TrialRun {
            output,
            diagnostics,
            failed: ran.is_err(),
            reads_input,
            unread,
            time,
        }
    }
}
