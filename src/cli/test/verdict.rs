//! The verdict on one input: is it valid, what is its answer, and is the program's output right?

use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use super::checker::Checker;
use super::child::{End, Finished};
use super::program::{Program, quote};
use super::trial::{self, Trial};
use super::validator::Validator;
use super::{Failure, compare};
use crate::cli::context::Context;
use crate::cli::files;
use crate::diagnostic::{Diagnostic, Problem};
use crate::run::Coverage;
use crate::{encoding, text};

/// A way to fail. Shrinking keeps to one.
#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Wrong,
    Crash(ExitStatus),
    TimeOut,
    Flood,
    /// The validator turned the input down, at this line if it is a script.
    Invalid(Option<usize>),
    /// The script failed with this code.
    Reference(String),
    /// A generator, validator or checker did not do its job.
    Tool,
    /// It could not be started, or a file could not be read.
    Usage,
}

pub(super) struct Rejection {
    pub kind: Kind,
    pub failure: Failure,
}

impl Rejection {
    pub fn new(kind: Kind, diagnostic: Option<&Diagnostic>, details: String) -> Self {
        Self { kind, failure: Failure { diagnostics: diagnostic.cloned().into_iter().collect(), details } }
    }

    /// Adds a section to the details.
    pub fn showing(mut self, heading: &str, bytes: &[u8]) -> Self {
        self.failure.details += &compare::section(heading, &encoding::decode(bytes.into()).0);
        self
    }
}

impl From<Problem> for Rejection {
    fn from(problem: Problem) -> Self {
        Self { kind: Kind::Usage, failure: problem.into() }
    }
}

pub(super) type Verdict<T = ()> = Result<T, Rejection>;

/// Everything that takes part in a verdict.
pub(super) struct Jury<'j> {
    pub context: &'j Context,
    pub script: Option<&'j Path>,
    pub program: Option<Program<'j>>,
    pub validator: Option<Validator<'j>>,
    pub checker: Option<Checker<'j>>,
}

impl<'j> Jury<'j> {
    /// One that holds a script to the answers as they stand.
    pub fn of_script(context: &'j Context, script: &'j Path) -> Self {
        Self { context, script: Some(script), program: None, validator: None, checker: None }
    }

    pub fn validate(&self, input: &[u8]) -> Verdict {
        self.validator.as_ref().map_or(Ok(()), |validator| validator.validate(input))
    }

    pub fn run_script(&self, script: &Path, input: &[u8], coverage: Option<&mut Coverage>) -> Verdict<String> {
        let run = Trial::new(self.context, script, &files::name_of(script))?.run_alone(input.to_vec(), coverage);
        match run.error() {
            Some(error) => Err(Rejection::new(Kind::Reference(error.code().into()), Some(error), String::new())),
            None => Ok(run.output),
        }
    }

    /// Runs the program, and notes its time. It is held to its bytes, as at a judge.
    pub fn judge(&self, program: &Program, input: &[u8], answer: Option<&[u8]>, time: &mut Duration) -> Verdict {
        let Finished { end, output, errors, time: taken } = program.run(input, answer.map_or(0, <[u8]>::len))?;
        *time = taken;
        let failed =
            |kind, word: &str| Rejection::new(kind, None, format!("{word}: the program {}\n", program.fate(&end)));
        let expected = answer.map(|answer| encoding::decode(answer.into()).0);
        let is_right = answer
            .into_iter()
            .chain(expected.as_deref().map(str::as_bytes))
            .any(|answer| compare::same_to_a_judge(answer, &output));
        let (decoded, answer_text) = (encoding::decode(output.clone()).0, expected.as_deref().unwrap_or(""));
        // Where only the encoding or a special space is wrong, the two would look alike.
        let looks_right =
            !is_right && answer.is_some() && compare::same_to_a_judge(answer_text.as_bytes(), decoded.as_bytes());
        let printed = if looks_right { output.escape_ascii().to_string().replace("\\n", "\n") } else { decoded };
        let mut rejection = match end {
            End::Cancelled => return Err(Rejection::new(Kind::Tool, None, "interrupted\n".into())),
            End::Exited(status) if !status.success() => failed(Kind::Crash(status), "crash"),
            End::TimedOut => failed(Kind::TimeOut, "time-out"),
            End::Flooded => failed(Kind::Flood, "output limit"),
            End::Exited(_) => match self.checker.as_ref().map(|checker| checker.check(input, &output, answer)) {
                Some(Err(rejection)) => rejection,
                None if !is_right => {
                    let difference = compare::first_difference(answer_text, &printed);
                    Rejection::new(Kind::Wrong, None, format!("wrong answer\n{difference}"))
                }
                _ => return Ok(()),
            },
        }
        .showing("input", input);
        let details = &mut rejection.failure.details;
        let heading = if self.checker.is_some() { "one right answer" } else { "expected" };
        details.extend(expected.as_ref().map(|expected| compare::section(heading, expected)));
        *details += &compare::section(
            if looks_right { "the program printed, byte for byte" } else { "the program printed" },
            &printed,
        );
        Err(if errors.is_empty() { rejection } else { rejection.showing("and on standard error", &errors) })
    }

    /// How to watch the script at work on an input.
    pub fn replay_advice(&self, input: &Path) -> String {
        let Some(script) = self.script else { return String::new() };
        let (command, input) =
            (trial::command(self.context, script, self.context.global.seed), quote(&files::name_of(input)));
        text::printable(&format!("to replay the script: {command} --input {input} --trace  # or --html replay.html\n"))
    }
}
