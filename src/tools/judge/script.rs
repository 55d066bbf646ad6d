//! One script: its `test` blocks, and its top level against its golden files.

use std::path::Path;

use super::cases::CaseFiles;
use super::suite::{Goldens, Suite};
use super::trial::{Trial, TrialRun};
use super::{Case, Failure, Findings, TestArgs, bless, compare};
use crate::base::diagnostic::{Code, Diagnostic, Problem};
use crate::base::escape;
use crate::script::run::{Coverage, Testing};
use crate::tools::system::context::Context;
use crate::tools::system::files;

pub(super) fn run(context: &Context, args: &TestArgs, suite: &Suite) -> Findings {
    let Suite {
        script: path,
        goldens,
        cases,
    } = suite;
    let file = files::name_of(path);
    let filter = args
        .filter
        .as_deref()
        .filter(|filter| !file.contains(filter))
        .unwrap_or("");
    let mut script = ScriptTests {
        context,
        args,
        path,
        goldens,
        cases,
        file: &file,
        filter,
        findings: Findings::default(),
    };
    if let Err(problem) = script.run() {
        script.findings.cases.push(Case {
            file: file.clone(),
            failure: Some(problem.into()),
            ..Case::default()
        });
    }
    script.findings
}

struct ScriptTests<'s> {
    context: &'s Context,
    args: &'s TestArgs,
    path: &'s Path,
    goldens: &'s Goldens,
    cases: &'s [CaseFiles],
    file: &'s str,
    /// Empty if every case of the file is wanted.
    filter: &'s str,
    findings: Findings,
}

impl ScriptTests<'_> {
    fn run(&mut self) -> Result<(), Problem> {
        let has_goldens = self.goldens.files().next().is_some();
        // What goes into a golden file must not depend on where the tests are run from.
        let name = if has_goldens || self.args.bless {
            self.path.file_name().unwrap_or_default().to_string_lossy()
        } else {
            self.file.into()
        };
        let mut trial = Trial::new(self.context, self.path, &name)?;
        let wanted: Vec<String> = trial
            .tests()
            .map(|test| test.name.clone())
            .filter(|name| name.contains(self.filter))
            .collect();
        if wanted.is_empty()
            && !self.filter.is_empty()
            && (trial.can_start() || !trial.text().contains(self.filter))
        {
            return Ok(());
        }
        // Then the top level runs here only for the sake of the tests.
        let is_left_to_cases = !has_goldens && !self.cases.is_empty();
        if is_left_to_cases && wanted.is_empty() {
            return Ok(());
        }
        let top_counts = self.filter.is_empty() && (has_goldens || wanted.is_empty());
        if self.args.list {
            let names = wanted.into_iter().chain(top_counts.then(String::new));
            self.findings.cases.extend(names.map(|name| Case {
                file: self.file.into(),
                name,
                ..Case::default()
            }));
            return Ok(());
        }

        let first_case = self
            .cases
            .iter()
            .find_map(CaseFiles::case)
            .filter(|_| is_left_to_cases);
        let input_file = self
            .goldens
            .input
            .as_deref()
            .or(first_case.map(|case| case.input.as_path()));
        let input = input_file.map(files::read).transpose()?.unwrap_or_default();
        let lacks_input = |run: &TrialRun| run.reads_input && input_file.is_none();
        let expected_errors = self
            .goldens
            .errors
            .as_deref()
            .map(compare::read)
            .transpose()?;
        // A script whose golden is a failed diagram is meant to have one.
        let keeps_diagrams = expected_errors.as_ref().is_some_and(|errors| {
            errors.contains("[expect_failed]") || errors.contains("[bad_diagram]")
        });
        if self.args.bless
            && !keeps_diagrams
            && ["board", "layer"]
                .iter()
                .any(|word| trial.text().contains(word))
        {
            let mut testing = Testing {
                filter: Some(self.filter.into()),
                blessing: Some(trial.blessing()),
                ..Testing::default()
            };
            let run = trial.run(input.clone(), &mut testing);
            let mut diagnostics = run
                .diagnostics
                .iter()
                .chain(testing.cases.iter().flat_map(|case| &case.diagnostics));
            let cut_short = self.context.is_cancelled() || diagnostics.any(is_stop);
            if let Some(blessing) = testing.blessing.filter(|_| !cut_short) {
                if lacks_input(&run) && blessing.rewrites().next().is_some() {
                    let details = format!("--bless has kept the diagrams: {}\n", self.no_input());
                    let failure = Some(Failure::saying(details));
                    self.findings.cases.push(Case {
                        file: self.file.into(),
                        failure,
                        ..Case::default()
                    });
                    return Ok(());
                }
                self.findings
                    .changes
                    .extend(bless::diagrams(self.path, trial.text(), &blessing)?);
            }
            trial = Trial::new(self.context, self.path, &name)?;
        }

        let mut testing = Testing {
            filter: Some(self.filter.into()),
            coverage: self.args.coverage.then(Coverage::default),
            ..Testing::default()
        };
        let run = trial.run(input, &mut testing);
        let reached = testing.cases.len();
        let reached_all = reached >= wanted.len();
        for test in testing.cases {
            let details = if test.output.is_empty() {
                String::new()
            } else {
                compare::section("it printed", &test.output)
            };
            let failure = (!test.passed).then_some(Failure {
                diagnostics: test.diagnostics,
                details,
            });
            self.findings.cases.push(Case {
                file: self.file.into(),
                name: test.name,
                failure,
                time: test.time,
            });
        }
        for name in wanted.into_iter().skip(reached) {
            let failure = Some(Failure::saying(
                "not run: the script stopped before this test\n".into(),
            ));
            self.findings.cases.push(Case {
                file: self.file.into(),
                name,
                failure,
                ..Case::default()
            });
        }
        self.findings.coverage = testing.coverage.unwrap_or_default();

        let time = run.time;
        let lacks_input = lacks_input(&run);
        let changes = self.findings.changes.len();
        let failure = match is_left_to_cases {
            true if reached_all => None,
            true => Some(Failure {
                diagnostics: run.diagnostics,
                details: String::new(),
            }),
            false => self.judge_top_level(run, trial.can_start(), lacks_input, expected_errors)?,
        };
        let has_new_golden = self.findings.changes.len() > changes;
        if top_counts || failure.is_some() || has_new_golden {
            self.findings.cases.push(Case {
                file: self.file.into(),
                name: String::new(),
                failure,
                time,
            });
        }
        Ok(())
    }

    fn no_input(&self) -> String {
        let input = files::name_of(&self.path.with_extension("in"));
        escape::printable(&format!(
            "the script reads input, and there is no {input}; if it is to have none, make that empty"
        ))
    }

    fn judge_top_level(
        &mut self,
        run: TrialRun,
        started: bool,
        lacks_input: bool,
        expected_errors: Option<String>,
    ) -> Result<Option<Failure>, Problem> {
        // Warnings in the file are no sign that anyone meant the script to fail.
        let only_warnings = |errors: &String| {
            !errors.is_empty() && errors.lines().all(|line| line.starts_with("warning["))
        };
        if run.failed
            && (expected_errors.as_ref().is_none_or(only_warnings) || self.context.is_cancelled())
        {
            let details = if self.args.bless {
                "--bless never accepts a new failure; if it is meant, bless again with an empty .err file\n"
            } else {
                ""
            };
            return Ok(Some(Failure {
                diagnostics: run.diagnostics,
                details: details.into(),
            }));
        }
        if !self.filter.is_empty() {
            return Ok(None);
        }
        let errors: String = run
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.compact() + "\n")
            .collect();
        let expected_output = self
            .goldens
            .output
            .as_deref()
            .map(compare::read)
            .transpose()?;
        let objection = objection(
            &run,
            started,
            expected_output.as_deref().unwrap_or(""),
            expected_errors.as_deref().unwrap_or(""),
        );
        let has_content = [&expected_output, &expected_errors]
            .into_iter()
            .flatten()
            .any(|golden| !golden.is_empty());
        let no_input = (lacks_input && has_content).then(|| self.no_input());
        let objection = objection.or(no_input.as_deref());
        let goldens = [
            ("out", &self.goldens.output, expected_output, &run.output),
            ("err", &self.goldens.errors, expected_errors, &errors),
        ];
        let mut details = String::new();
        for (extension, found, expected, actual) in goldens {
            let golden = found
                .clone()
                .unwrap_or_else(|| self.path.with_extension(extension));
            let is_due = expected
                .as_ref()
                .map_or(extension == "out" && !actual.is_empty(), |expected| {
                    !compare::same_as_golden(expected, actual)
                });
            match expected {
                _ if is_due
                    && self.args.bless
                    && let Some(objection) = objection =>
                {
                    let details = format!("--bless has kept the golden files: {objection}\n");
                    return Ok(Some(Failure {
                        diagnostics: run.diagnostics,
                        details,
                    }));
                }
                _ if is_due && self.args.bless => {
                    self.findings.changes.push(bless::golden(&golden, actual)?)
                }
                Some(expected) if is_due => {
                    details +=
                        &compare::diff((&files::name_of(&golden), &expected), ("actual", actual))
                }
                _ => {}
            }
        }
        let advice = no_input
            .as_deref()
            .unwrap_or("if the new result is right, `lagno test --bless` writes it");
        Ok((!details.is_empty()).then(|| Failure::saying(format!("{details}{advice}\n"))))
    }
}

/// Whether a run ended for want of time, steps or memory, and not for anything that the script did.
fn is_stop(diagnostic: &Diagnostic) -> bool {
    [Code::OutOfBudget, Code::Interrupted]
        .iter()
        .any(|code| code.name() == diagnostic.code())
}

/// Why a failed run cannot know what its golden files should hold.
fn objection(
    run: &TrialRun,
    started: bool,
    old_output: &str,
    old_errors: &str,
) -> Option<&'static str> {
    let error = run.diagnostics.last().filter(|_| run.failed)?;
    let is_stored = |error: &Diagnostic| old_errors.contains(&format!("error[{}]", error.code()));
    let is_new = !old_errors.is_empty() && !run.diagnostics.iter().any(is_stored);
    let cuts_output = run.output.lines().count() < old_output.lines().count();
    match () {
        _ if is_stop(error) => Some("the run was stopped, so it has no result"),
        _ if !started && cuts_output => {
            Some("the script does not start; if that is meant, remove its .out file")
        }
        _ if is_new && (cuts_output || !started) => {
            Some("this is a new kind of failure; if it is meant, empty the .err file")
        }
        _ => None,
    }
}
