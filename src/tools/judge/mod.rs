//! `lagno test`.

mod args;
mod bless;
mod case_run;
mod cases;
mod checker;
mod child;
mod compare;
mod interactor;
mod leniency;
mod listing;
mod naming;
mod nonsense;
mod program;
mod report;
mod script;
mod shrink;
mod stress;
mod suite;
mod tools;
mod trial;
mod validator;
mod verdict;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use crate::base::diagnostic::{Diagnostic, Problem, Sources, usage};
use crate::script::run::Coverage;
use crate::search::thread_count;
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::status::{Completion, ExitStatus};
pub(crate) use args::TestArgs;
use cases::CaseFiles;
use checker::OutputChecker;
use program::CommandLine;
use report::TestReport;
use stress::Stress;
use suite::Suite;
use tools::{Generator, Tool};
use validator::Validator;
use verdict::Jury;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// One thing that passes or fails.
#[derive(Default)]
struct Case {
    file: String,
    /// Empty for a script's top level.
    name: String,
    /// `None` if it passed.
    failure: Option<Failure>,
    time: Duration,
}

#[derive(Default)]
struct Failure {
    diagnostics: Vec<Diagnostic>,
    /// Diffs, output and advice.
    details: String,
}

impl Failure {
    fn saying(details: String) -> Self {
        Self {
            diagnostics: Vec::new(),
            details,
        }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self {
            diagnostics: vec![problem.resolve(&Sources::default())],
            details: String::new(),
        }
    }
}

/// What came of one script, or of one input.
#[derive(Default)]
struct Findings {
    cases: Vec<Case>,
    /// What `--bless` changed.
    changes: Vec<String>,
    coverage: Coverage,
    /// How long the program of `--against` took, and on which case.
    slowest: Option<(Duration, String)>,
}

pub(crate) fn test(context: &Context, args: &TestArgs) -> Completion {
    let cases = args.cases.as_deref().map(cases::find).transpose()?;
    check_junit(args, cases.iter().flatten().flat_map(CaseFiles::files))?;
    context.catch_signals(crate::tools::system::signals::Policy::Batch);
    let mut report = TestReport::new(context, args);
    if cases.is_some() || args.generator.is_some() {
        if let failed @ ExitStatus::CouldNotStart = judge_all(context, args, cases, &mut report)? {
            return Ok(failed);
        }
    } else {
        run_suites(context, args, &mut report)?;
    }
    if let Some(filter) = args
        .filter
        .as_ref()
        .filter(|_| report.is_empty() && !context.is_cancelled())
    {
        return Err(usage(format!("no case matches `{filter}`"))
            .help("`lagno test --list` names the cases"));
    }
    Ok(report.finish().max(if context.is_cancelled() {
        ExitStatus::Failure
    } else {
        ExitStatus::Success
    }))
}

/// Each script under the paths, and then its cases.
fn run_suites(context: &Context, args: &TestArgs, report: &mut TestReport) -> Result<(), Problem> {
    let here = [PathBuf::from(".")];
    let suites = suite::find(
        context,
        if args.paths.is_empty() {
            &here
        } else {
            &args.paths
        },
    )?;
    check_junit(args, suites.iter().flat_map(Suite::files))?;
    trial::check_settings(context, suites.iter().map(|suite| suite.script.as_path()))?;
    let mut jobs = Vec::new();
    for suite in &suites {
        let cases = suite
            .cases
            .iter()
            .filter(|case| is_picked(args, &suite.script) || is_picked(args, case.file()));
        jobs.push((suite, None));
        jobs.extend(cases.map(|case| (suite, Some(case))));
    }
    let work = |&(suite, case): &(&Suite, Option<&CaseFiles>)| match case {
        Some(case) => case_run::run(&Jury::of_script(context, &suite.script), args, case),
        None => script::run(context, args, suite),
    };
    in_parallel(context, &jobs, work, report);
    Ok(())
}

/// Whether `--filter` picks all that is in a file.
fn is_picked(args: &TestArgs, file: &Path) -> bool {
    args.filter
        .as_ref()
        .is_none_or(|filter| files::name_of(file).contains(filter))
}

/// `--cases`, or else `--gen`.
fn judge_all(
    context: &Context,
    args: &TestArgs,
    cases: Option<Vec<CaseFiles>>,
    report: &mut TestReport,
) -> Completion {
    let program = args
        .against
        .as_ref()
        .map(|command| CommandLine::new(context, "--against", command))
        .transpose()?;
    let interactor = args.interactor.as_deref();
    let needs_script = program.is_none()
        || (cases.is_none() && interactor.is_none())
        || args.bless
        || !args.paths.is_empty();
    let flag = if cases.is_none() {
        "--gen"
    } else if args.bless {
        "--bless"
    } else {
        "--cases"
    };
    let script = needs_script.then(|| only_script(args, flag)).transpose()?;
    let tool = |flag, given: &Option<PathBuf>| {
        given
            .as_ref()
            .map(|given| Tool::new(context, flag, given))
            .transpose()
    };
    let tools = [
        tool("--gen", &args.generator)?,
        tool("--validate", &args.validate)?,
        tool("--checker", &args.checker)?,
    ];
    let scripts = || {
        script
            .into_iter()
            .chain(interactor)
            .chain(tools.iter().flatten().filter_map(Tool::script))
    };
    if let Err(status) = scripts().try_for_each(|script| trial::check(context, script)) {
        return Ok(status);
    }
    trial::check_settings(context, scripts())?;

    let [generator, validator, checker] = tools;
    let convention = args.judge.unwrap_or_default();
    let jury = &Jury {
        context,
        script,
        program,
        validator: validator.map(|tool| Validator::new(tool, convention)),
        checker: checker
            .map(|tool| OutputChecker::new(tool, convention))
            .transpose()?,
        interactor: interactor
            .map(|script| interactor::Interactor::new(context, script))
            .transpose()?,
        leniency: leniency::Leniency::of(args),
    };
    if let (Some(generator), Some(script), Some(program)) = (
        &generator.map(Generator),
        script.or(interactor),
        &jury.program,
    ) {
        return Ok(Stress {
            jury,
            script,
            generator,
            program,
        }
        .run(args, report));
    }
    let mut cases = cases.unwrap_or_default();
    cases.retain(|case| is_picked(args, case.file()));
    // One at a time until the checker has been tried on nonsense, so that it is always with the
    // same case.
    let mut rest = &cases[..];
    while let (Some(checker), [case, later @ ..]) = (&jury.checker, rest)
        && !checker.is_tried()
        && !context.is_cancelled()
    {
        let findings = case_run::run(jury, args, case);
        checker.check_trust()?;
        report.add(findings);
        rest = later;
    }
    in_parallel(
        context,
        rest,
        |case| case_run::run(jury, args, case),
        report,
    );
    Ok(ExitStatus::Success)
}

/// The report must not replace anything that the tests are made of.
fn check_junit<'a>(
    args: &TestArgs,
    mut parts: impl Iterator<Item = &'a Path>,
) -> Result<(), Problem> {
    let Some(junit) = &args.junit else {
        return Ok(());
    };
    let commands = args
        .against
        .iter()
        .map(String::as_str)
        .chain(args.tools().filter_map(|tool| tool.to_str()));
    let words: Vec<PathBuf> = commands
        .flat_map(|command| shlex::split(command).unwrap_or_default())
        .map(Into::into)
        .collect();
    let mut named = words.iter().chain(&args.paths).chain(args.tools());
    let is_report = |file: &Path| files::is_same(file, junit);
    let is_tested = |extension: &std::ffi::OsStr| {
        ["in", "out", "ans", "err"]
            .iter()
            .any(|known| extension == *known)
    };
    let is_golden = ["grid", "in"]
        .iter()
        .any(|extension| junit.with_extension(extension).exists());
    if (junit.is_file() && (named.any(|file| is_report(file)) || parts.any(is_report)))
        || junit
            .extension()
            .is_some_and(|extension| extension == "grid" || (is_tested(extension) && is_golden))
    {
        return Err(
            usage(format!("--junit would write over {}", junit.display()))
                .help("it takes the report's name, as in `--junit report.xml`"),
        );
    }
    Ok(())
}

fn only_script<'a>(args: &'a TestArgs, flag: &str) -> Result<&'a Path, Problem> {
    match &args.paths[..] {
        [script] if !script.is_dir() => Ok(script),
        _ => Err(
            usage(format!("{flag} needs exactly one script")).help(format!(
                "name it first, as in `lagno test solution.grid {flag} …`"
            )),
        ),
    }
}

/// Works through the files on several threads, and reports on each in order as soon as those before
/// it are done.
fn in_parallel<T: Sync>(
    context: &Context,
    paths: &[T],
    work: impl Fn(&T) -> Findings + Sync,
    report: &mut TestReport,
) {
    let threads = thread_count(context.options().threads);
    let next = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads.min(paths.len())] {
            let next = &next;
            let work = &work;
            let worker = move || {
                let mine = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                    .take_while(|&n| n < paths.len() && !context.is_cancelled());
                mine.for_each(|n| _ = sender.send((n, work(&paths[n]))));
            };
            _ = std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, worker);
        }
        let mut early = BTreeMap::new();
        let mut due = 0;
        for (n, findings) in receiver {
            early.insert(n, findings);
            while let Some(findings) = early.remove(&due) {
                report.add(findings);
                due += 1;
            }
        }
    });
}
