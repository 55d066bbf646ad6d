//! A problem's generator, validator and checker, each of which is a script or a command.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::child::{End, Finished};
use super::compare;
use super::program::Program;
use super::shrink::Sample;
use super::trial::{self, Trial};
use super::verdict::{Kind, Rejection, Verdict};
use crate::cli::context::Context;
use crate::cli::{files, usage};
use crate::diagnostic::{Diagnostic, Problem};
use crate::run::{Choices, Testing};
use crate::{Options, encoding, text};

const SEED: &str = "{seed}";

/// What an uncaught error leaves on standard error in Python, Java and Node. Each then exits as a wrong answer does.
const STACK_TRACES: [&str; 5] = [
    "Traceback (most recent call last)",
    "\nSyntaxError: ",
    "can't open file",
    "Exception in thread \"",
    "\nNode.js v",
];

/// The uncaught errors by which a validator says no: an assertion, or an input that it cannot read.
const REJECTIONS: [&str; 5] = ["AssertionError", "ValueError", "EOFError", "InputMismatch", "NoSuchElement"];

pub(super) enum Tool<'t> {
    Script(&'t Context, PathBuf),
    Command(Program<'t>),
}

impl<'t> Tool<'t> {
    /// A script need not end in `.grid`, but then it must check, and have no `#!` line for another language.
    pub fn new(context: &'t Context, flag: &str, given: &Path) -> Result<Self, Problem> {
        let words = given.to_string_lossy();
        let is_foreign = |text: &str| text.starts_with("#!") && !text.lines().next().unwrap_or("").contains("lagno");
        let checks =
            || Trial::new(context, given, "").is_ok_and(|trial| trial.can_start() && !is_foreign(trial.text()));
        let is_script = match given.extension().and_then(|extension| extension.to_str()) {
            Some("grid") => given.exists() || !words.contains(' '),
            Some("py" | "rb" | "pl" | "lua" | "js" | "sh") => false,
            _ => given.is_file() && checks(),
        };
        Ok(if is_script {
            Self::Script(context, given.into())
        } else {
            Self::Command(Program::new(context, flag, &words)?)
        })
    }

    pub fn script(&self) -> Option<&Path> {
        if let Self::Script(_, path) = self { Some(path) } else { None }
    }
}

/// What a command wrote, for the heading of a verdict.
fn message(finished: &Finished) -> String {
    let said = encoding::decode([&finished.errors[..], &finished.output].concat()).0;
    if said.trim().is_empty() { "\n".into() } else { format!(": {}", compare::excerpt(said.trim())) }
}

fn has_crashed(finished: &Finished) -> bool {
    let errors = String::from_utf8_lossy(&finished.errors);
    STACK_TRACES.iter().any(|trace| errors.contains(trace))
}

/// Whether a script stopped to say no, and not because it went wrong.
fn is_objection(error: &Diagnostic) -> bool {
    error.is_refusal() || ["expect_failed", "bad_move"].contains(&error.code())
}

pub(super) struct Generator<'g>(pub Tool<'g>);

impl<'g> Generator<'g> {
    fn with_seed(program: &Program<'g>, seed: u64) -> Program<'g> {
        let (mut seeded, seed) = (program.clone(), seed.to_string());
        seeded.words.iter_mut().for_each(|word| *word = word.replace(SEED, &seed));
        seeded.words.extend((seeded.words == program.words).then_some(seed));
        seeded
    }

    /// What prints the input of a seed.
    pub fn command(&self, seed: u64) -> String {
        match &self.0 {
            Tool::Script(context, path) => trial::command(context, path, Some(seed)),
            Tool::Command(program) => Self::with_seed(program, seed).command(),
        }
    }

    /// Only a script follows `choices`, and keeps to `time`.
    pub fn generate(&self, seed: u64, choices: Choices, time: Option<Duration>) -> Verdict<Sample> {
        const FAILED: &str = "the generator failed, not the program";
        match &self.0 {
            Tool::Script(context, path) => {
                let usual = context.options();
                let options = Options { seed: Some(seed), timeout: time.or(usual.timeout), ..usual };
                let mut testing = Testing { choices: Some(choices), ..Testing::default() };
                let run =
                    Trial::with(context, path, &files::name_of(path), options, &[])?.run(Vec::new(), &mut testing);
                match run.error() {
                    Some(error) => Err(Rejection::new(Kind::Tool, Some(error), format!("{FAILED}\n"))),
                    None => Ok(Sample { input: run.output.into(), choices: testing.choices.unwrap_or_default().made }),
                }
            }
            Tool::Command(program) => {
                let program = Self::with_seed(program, seed);
                let Finished { end, output, errors, .. } = program.run(&[], crate::limits::SOURCE_SIZE.most)?;
                if end.is_success() {
                    return Ok(Sample { input: output, choices: Vec::new() });
                }
                let details = text::printable(&format!("{FAILED}: {} {}\n", program.command(), program.fate(&end)));
                Err(Rejection::new(Kind::Tool, None, details).showing("on standard error", &errors))
            }
        }
    }
}

pub(super) struct Validator<'v>(pub Tool<'v>);

impl Validator<'_> {
    pub fn validate(&self, input: &[u8]) -> Verdict {
        const INVALID: &str = "invalid input, says the validator";
        const FAILED: &str = "the validator failed, not the program";
        let rejection = match &self.0 {
            Tool::Script(context, path) => {
                let run = Trial::new(context, path, &files::name_of(path))?.run_alone(input.into(), None);
                match run.error() {
                    None => return Ok(()),
                    // An input that cannot even be read is not valid.
                    Some(error) if is_objection(error) || ["bad_input", "bad_diagram"].contains(&error.code()) => {
                        let details = format!("{INVALID}: {}", compare::excerpt(error.message()));
                        Rejection::new(Kind::Invalid(error.line()), Some(error), details)
                    }
                    error => Rejection::new(Kind::Tool, error, format!("{FAILED}\n")),
                }
            }
            Tool::Command(program) => match program.run(input, 0)? {
                finished if finished.end.is_success() => return Ok(()),
                finished
                    if has_crashed(&finished) && !REJECTIONS.iter().any(|error| message(&finished).contains(error)) =>
                {
                    Rejection::new(Kind::Tool, None, format!("{FAILED}{}", message(&finished)))
                }
                finished if matches!(finished.end, End::Exited(_)) => {
                    Rejection::new(Kind::Invalid(None), None, format!("{INVALID}{}", message(&finished)))
                }
                finished => Rejection::new(Kind::Tool, None, format!("{FAILED}: it {}\n", program.fate(&finished.end))),
            },
        };
        Err(rejection.showing("input", input))
    }
}

pub(super) struct Checker<'c> {
    pub tool: Tool<'c>,
    /// A script with no option `answer` judges without one.
    pub needs_answer: bool,
}

impl<'c> Checker<'c> {
    const FAILED: &'static str = "the checker failed, not the program";

    pub fn new(tool: Tool<'c>) -> Result<Self, Problem> {
        let Tool::Script(context, path) = &tool else { return Ok(Self { tool, needs_answer: true }) };
        let trial = Trial::new(context, path, &files::name_of(path))?;
        let has = |name: &str| trial.options().iter().any(|option| option.name == name);
        if !has("output") {
            return Err(usage(format!("the checker {} has no option `output`", files::name_of(path)))
                .help("start it with `option output = \"\"`, and with `option answer = \"\"` if it needs the jury's"));
        }
        if let Some((name, _)) = context.global.set.iter().find(|set| ["output", "answer"].contains(&set.0.as_str())) {
            return Err(usage(format!("--set names `{name}`, which --checker sets")).help("leave it out"));
        }
        Ok(Self { needs_answer: has("answer"), tool })
    }

    pub fn check(&self, input: &[u8], output: &[u8], answer: Option<&[u8]>) -> Verdict {
        let mut verdict = self.ask(input, output, answer.unwrap_or_default());
        if let Some((rejection, answer)) = verdict.as_mut().err().zip(answer)
            && rejection.kind == Kind::Wrong
            && self.ask(input, answer, answer).is_err()
        {
            rejection.failure.details +=
                "the checker turns down the jury's answer too, if that is given as the output\n";
        }
        verdict
    }

    fn ask(&self, input: &[u8], output: &[u8], answer: &[u8]) -> Verdict {
        match &self.tool {
            Tool::Script(context, path) => {
                let set = [("output", output), ("answer", answer)]
                    .map(|(name, bytes)| (name.into(), compare::trimmed(bytes)));
                let run = Trial::with(context, path, &files::name_of(path), context.options(), &set)?
                    .run_alone(input.into(), None);
                match run.error() {
                    None => Ok(()),
                    Some(error) if is_objection(error) => {
                        let details = format!("wrong answer: {}", compare::excerpt(error.message()));
                        Err(Rejection::new(Kind::Wrong, Some(error), details))
                    }
                    error => Err(Rejection::new(Kind::Tool, error, format!("{}\n", Self::FAILED))),
                }
            }
            Tool::Command(program) => {
                Self::ask_command(program.clone(), [("input", input), ("output", output), ("answer", answer)])
            }
        }
    }

    /// As testlib's checkers are called, and by their exit statuses.
    fn ask_command(mut program: Program, files: [(&str, &[u8]); 3]) -> Verdict {
        let unwritable = |error| Problem::unwritable("the checker's files", &error);
        let folder = tempfile::Builder::new().prefix("lagno-").tempdir().map_err(unwritable)?;
        for (name, bytes) in files {
            std::fs::write(folder.path().join(name), bytes).map_err(unwritable)?;
            program.words.push(folder.path().join(name).to_string_lossy().into());
        }
        let finished = program.run(&[], 0)?;
        let status = if let End::Exited(status) = finished.end { status.code() } else { None };
        let (kind, verdict) = match status.filter(|&status| status == 0 || !has_crashed(&finished)) {
            Some(0) => return Ok(()),
            Some(1) => (Kind::Wrong, "wrong answer".into()),
            Some(2 | 4 | 8) => (Kind::Wrong, "presentation error".into()),
            Some(7) => (Kind::Wrong, "partial score".into()),
            _ => (Kind::Tool, format!("{}: it {}", Self::FAILED, program.fate(&finished.end))),
        };
        // testlib starts its message with the verdict.
        let said = message(&finished);
        let said = said.strip_prefix(": wrong answer ").map_or(said.clone(), |rest| format!(": {rest}"));
        Err(Rejection::new(kind, None, verdict + &said))
    }
}
