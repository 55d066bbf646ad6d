//! `--checker`: whether an output is one of the right ones.

use std::sync::OnceLock;

use super::args::Convention;
use super::child::Execution;
use super::program::CommandLine;
use super::tools::{ACCEPTED, REJECTED, with_files};
use super::tools::{Tool, has_crashed, has_not_started, is_objection, message};
use super::trial::Trial;
use super::verdict::{FailureKind, Judgement, Rejection};
use super::{compare, nonsense};
use crate::base::diagnostic::{Problem, usage};
use crate::base::wording;
use crate::tools::system::files;

const FAILED: &str = "the checker failed, not the program";

/// How testlib starts the message of `_pc(n)`. The exit status is then n, so it may be 0.
const PARTLY_CORRECT: &str = "partially correct (";

pub(super) struct OutputChecker<'c> {
    tool: Tool<'c>,
    convention: Convention,
    /// A script with no option `answer` judges without one.
    pub needs_answer: bool,
    /// Once it has been tried on nonsense: the nonsense that it passed, if it did.
    passed_nonsense: OnceLock<Option<Vec<u8>>>,
}

impl<'c> OutputChecker<'c> {
    pub fn new(tool: Tool<'c>, convention: Convention) -> Result<Self, Problem> {
        let passed_nonsense = OnceLock::new();
        let Tool::Script(context, path) = &tool else {
            return Ok(Self {
                tool,
                convention,
                needs_answer: true,
                passed_nonsense,
            });
        };
        let trial = Trial::new(context, path, &files::name_of(path))?;
        let has = |name: &str| trial.options().iter().any(|option| option.name == name);
        if !has("output") {
            return Err(usage(format!("the checker {} has no option `output`", files::name_of(path)))
                .help("start it with `option output = \"\"`, and with `option answer = \"\"` if it needs the jury's"));
        }
        if let Some((name, _)) = context
            .global
            .set
            .iter()
            .find(|set| ["output", "answer"].contains(&set.0.as_str()))
        {
            return Err(
                usage(format!("--set names `{name}`, which --checker sets")).help("leave it out")
            );
        }
        Ok(Self {
            needs_answer: has("answer"),
            tool,
            convention,
            passed_nonsense,
        })
    }

    /// For an output that is to become the answer.
    pub fn check_own_answer(&self, input: &[u8], output: &[u8]) -> Judgement {
        self.ask(input, output, output)?;
        self.check(input, output, Some(output))
    }

    /// Its first verdict is followed by a trial on nonsense.
    pub fn check(&self, input: &[u8], output: &[u8], answer: Option<&[u8]>) -> Judgement {
        let mut verdict = self.ask(input, output, answer.unwrap_or_default());
        if let Some((rejection, answer)) = verdict.as_mut().err().zip(answer)
            && rejection.kind == FailureKind::Wrong
            && self.ask(input, answer, answer).is_err()
        {
            self.check_start([input, answer, answer])?;
            rejection.failure.details +=
                "the checker turns down the jury's answer too, if that is given as the output\n";
        }
        if verdict
            .as_ref()
            .err()
            .is_none_or(|rejection| rejection.kind == FailureKind::Wrong)
        {
            let model = answer.filter(|_| verdict.is_err()).unwrap_or(output);
            self.passed_nonsense
                .get_or_init(|| self.try_nonsense(input, model, answer.unwrap_or_default()));
            self.check_trust()?;
        }
        verdict
    }

    pub fn is_tried(&self) -> bool {
        self.passed_nonsense.get().is_some()
    }

    /// An error if it has passed nonsense.
    pub fn check_trust(&self) -> Result<(), Problem> {
        let Some(Some(nonsense)) = self.passed_nonsense.get() else {
            return Ok(());
        };
        let shown = wording::clip(&compare::trimmed(nonsense).replace('\n', " "), 40);
        let help = match self.tool {
            Tool::Script(..) => {
                "a script says no with a failed `expect`; what it prints does not count"
            }
            Tool::Command(_) => match self.convention {
                Convention::Testlib => {
                    "a command is given the input, the output and the answer, and says no by exiting with 1; for one that prints a score, give --judge cms"
                }
                Convention::Kattis => {
                    "a command reads the output, is given the input, the answer and a folder, and says no by exiting with 43"
                }
                Convention::Cms => {
                    "a command is given the input, the answer and the output, and says no by printing a score below 1"
                }
            },
        };
        Err(
            usage("the checker accepts nonsense, so it cannot tell right from wrong")
                .note(format!("it passed the output `{shown}`"))
                .help(help),
        )
    }

    /// Gives the nonsense that it passes. A checker that gibberish breaks has said nothing yet, and
    /// gets a second try.
    fn try_nonsense(&self, input: &[u8], model: &[u8], answer: &[u8]) -> Option<Vec<u8>> {
        let shaped = nonsense::shaped_like(model, nonsense::LOW);
        let is_telling = |output: &Vec<u8>| !compare::same_to_a_judge(output, model);
        for output in [nonsense::GIBBERISH.to_vec(), shaped]
            .into_iter()
            .filter(is_telling)
        {
            match self.ask(input, &output, answer) {
                Ok(()) => return Some(output),
                Err(rejection) if rejection.kind == FailureKind::Wrong => break,
                Err(_) => {}
            }
        }
        None
    }

    /// In whatever language, a command that cannot start makes the same complaint with its files as
    /// without them.
    fn check_start(&self, files: [&[u8]; 3]) -> Judgement {
        let (Tool::Command(program), Convention::Testlib) = (&self.tool, self.convention) else {
            return Ok(());
        };
        let finished = run_on(program, files)?;
        let errors = String::from_utf8_lossy(&finished.errors);
        let is_verdict = errors.trim().is_empty()
            || errors.starts_with("wrong ")
            || errors.starts_with(PARTLY_CORRECT);
        if is_verdict || program.run(&[], 0)?.errors != finished.errors {
            return Ok(());
        }
        let details = format!(
            "{FAILED}: it says the same of the jury's answer, and of no files{}",
            message(&finished)
        );
        Err(Rejection::new(FailureKind::Tool, None, details))
    }

    fn ask(&self, input: &[u8], output: &[u8], answer: &[u8]) -> Judgement {
        match &self.tool {
            Tool::Script(context, path) => {
                let set = [("output", output), ("answer", answer)]
                    .map(|(name, bytes)| (name.into(), compare::trimmed(bytes)));
                let run = Trial::with(
                    context,
                    path,
                    &files::name_of(path),
                    context.options(),
                    &set,
                )?
                .run_as_judge(input.into());
                match run.error() {
                    None => Ok(()),
                    Some(error) if is_objection(error) => {
                        let details =
                            format!("wrong answer: {}", compare::excerpt(error.message()));
                        Err(Rejection::new(FailureKind::Wrong, Some(error), details))
                    }
                    error => Err(Rejection::new(
                        FailureKind::Tool,
                        error,
                        format!("{FAILED}\n"),
                    )),
                }
            }
            Tool::Command(program) => match self.convention {
                Convention::Testlib => {
                    verdict_of(program, &run_on(program, [input, output, answer])?)
                }
                Convention::Kattis => ask_as_kattis(program, input, output, answer),
                Convention::Cms => ask_as_cms(program, input, output, answer),
            },
        }
    }
}

/// As testlib's checkers are called.
fn run_on(
    program: &CommandLine,
    [input, output, answer]: [&[u8]; 3],
) -> Result<Execution, Problem> {
    let (_folder, program) = with_files(
        program,
        &[("input", input), ("output", output), ("answer", answer)],
    )?;
    program.run(&[], 0)
}

fn ask_as_kattis(program: &CommandLine, input: &[u8], output: &[u8], answer: &[u8]) -> Judgement {
    let (folder, mut program) = with_files(program, &[("input", input), ("answer", answer)])?;
    program
        .words
        .push(folder.path().join("").to_string_lossy().into());
    let mut finished = program.run(output, 0)?;
    for name in ["judgemessage.txt", "teammessage.txt", "judgeerror.txt"] {
        finished
            .errors
            .extend(files::read_regular(&folder.path().join(name)).unwrap_or_default());
    }
    match finished.end.code() {
        Some(ACCEPTED) => Ok(()),
        Some(REJECTED) => Err(Rejection::new(
            FailureKind::Wrong,
            None,
            format!("wrong answer{}", message(&finished)),
        )),
        _ => Err(Rejection::new(
            FailureKind::Tool,
            None,
            format!(
                "{FAILED}: it {}, not with 42 or 43{}",
                program.fate(&finished.end),
                message(&finished)
            ),
        )),
    }
}

fn ask_as_cms(program: &CommandLine, input: &[u8], output: &[u8], answer: &[u8]) -> Judgement {
    let (_folder, program) = with_files(
        program,
        &[("input", input), ("answer", answer), ("output", output)],
    )?;
    let mut finished = program.run(&[], 0)?;
    let printed = String::from_utf8_lossy(&std::mem::take(&mut finished.output)).into_owned();
    let said = message(&finished).replace("translate:", "");
    let (kind, verdict) = match printed
        .lines()
        .next()
        .and_then(|score| score.trim().parse::<f64>().ok())
    {
        _ if !finished.end.is_success() => (
            FailureKind::Tool,
            format!("{FAILED}: it {}", program.fate(&finished.end)),
        ),
        Some(1.0) => return Ok(()),
        Some(0.0) => (FailureKind::Wrong, "wrong answer".into()),
        Some(score @ 0.0..1.0) => (FailureKind::Wrong, format!("partial score of {score}")),
        _ => (
            FailureKind::Tool,
            format!("{FAILED}: it printed no score from 0 to 1"),
        ),
    };
    Err(Rejection::new(kind, None, verdict + &said))
}

/// By testlib's exit statuses.
fn verdict_of(program: &CommandLine, finished: &Execution) -> Judgement {
    let is_partial = String::from_utf8_lossy(&finished.errors)
        .lines()
        .any(|line| line.starts_with(PARTLY_CORRECT));
    let failed = || {
        (
            FailureKind::Tool,
            format!("{FAILED}: it {}", program.fate(&finished.end)),
        )
    };
    let (kind, verdict) = match finished.end.code() {
        Some(_) if is_partial => (FailureKind::Wrong, "partial score".into()),
        Some(0) => return Ok(()),
        Some(ACCEPTED | REJECTED) => (
            FailureKind::Tool,
            format!("{FAILED}: it exited as Kattis's do; for those, give --judge kattis"),
        ),
        _ if has_crashed(finished) || has_not_started(finished) => failed(),
        Some(1) => (FailureKind::Wrong, "wrong answer".into()),
        Some(2 | 4 | 8) => (FailureKind::Wrong, "presentation error".into()),
        Some(7) => (FailureKind::Wrong, "partial score".into()),
        _ => failed(),
    };
    // testlib starts its message with the verdict.
    let said = message(finished);
    let said = said
        .strip_prefix(": wrong answer ")
        .map_or(said.clone(), |rest| format!(": {rest}"));
    Err(Rejection::new(kind, None, verdict + &said))
}
