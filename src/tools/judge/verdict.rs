//! The verdict on one input: is it valid, what is its answer, and is the program's output right?

use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use super::checker::OutputChecker;
use super::child::{Execution, Exit};
use super::leniency::Leniency;
use super::program::{CommandLine, quote};
use super::trial::{self, Trial};
use super::validator::Validator;
use super::{Failure, compare};
use crate::base::diagnostic::{Diagnostic, Problem};
use crate::base::{encoding, escape};
use crate::script::run::Coverage;
use crate::tools::system::context::Context;
use crate::tools::system::files;

/// A way to fail. Shrinking keeps to one.
#[derive(Clone, PartialEq)]
pub(super) enum FailureKind {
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
    pub kind: FailureKind,
    pub failure: Failure,
}

impl Rejection {
    pub fn new(kind: FailureKind, diagnostic: Option<&Diagnostic>, details: String) -> Self {
        Self {
            kind,
            failure: Failure {
                diagnostics: diagnostic.cloned().into_iter().collect(),
                details,
            },
        }
    }

    /// Adds a section to the details.
    pub fn showing(mut self, heading: &str, bytes: &[u8]) -> Self {
        self.failure.details += &compare::section(heading, &encoding::decode(bytes.into()).0);
        self
    }
}

impl From<Problem> for Rejection {
    fn from(problem: Problem) -> Self {
        Self {
            kind: FailureKind::Usage,
            failure: problem.into(),
        }
    }
}

pub(super) type Judgement<T = ()> = Result<T, Rejection>;

/// Everything that takes part in a verdict.
pub(super) struct Jury<'j> {
    pub context: &'j Context,
    pub script: Option<&'j Path>,
    pub program: Option<CommandLine<'j>>,
    pub validator: Option<Validator<'j>>,
    pub checker: Option<OutputChecker<'j>>,
    pub interactor: Option<super::interactor::Interactor<'j>>,
    pub leniency: Leniency,
}

impl<'j> Jury<'j> {
    /// One that holds a script to the answers as they stand.
    pub fn of_script(context: &'j Context, script: &'j Path) -> Self {
        Self {
            context,
            script: Some(script),
            program: None,
            validator: None,
            checker: None,
            interactor: None,
            leniency: Leniency::default(),
        }
    }

    pub fn validate(&self, input: &[u8]) -> Judgement {
        self.validator
            .as_ref()
            .map_or(Ok(()), |validator| validator.validate(input))
    }

    pub fn run_script(
        &self,
        script: &Path,
        input: &[u8],
        coverage: Option<&mut Coverage>,
    ) -> Judgement<String> {
        let run = Trial::new(self.context, script, &files::name_of(script))?
            .run_alone(input.to_vec(), coverage);
        match run.error() {
            Some(error) => Err(Rejection::new(
                FailureKind::Reference(error.code().into()),
                Some(error),
                String::new(),
            )),
            None => Ok(run.output),
        }
    }

    /// Runs the program, and notes its time. It is held to its bytes, as at a judge.
    pub fn judge(
        &self,
        program: &CommandLine,
        input: &[u8],
        answer: Option<&[u8]>,
        time: &mut Duration,
    ) -> Judgement {
        let Execution {
            end,
            output,
            errors,
            time: taken,
        } = program.run(input, answer.map_or(0, <[u8]>::len))?;
        *time = taken;
        let failed = |kind, word: &str| {
            Rejection::new(
                kind,
                None,
                format!("{word}: the program {}\n", program.fate(&end)),
            )
        };
        let expected = answer.map(|answer| encoding::decode(answer.into()).0);
        let compared = self
            .leniency
            .reconciled(expected.as_deref().unwrap_or(""), output.clone());
        let is_right = answer
            .into_iter()
            .chain(expected.as_deref().map(str::as_bytes))
            .any(|answer| compare::same_to_a_judge(answer, &compared));
        let decoded = encoding::decode(output.clone()).0;
        let answer_text = expected.as_deref().unwrap_or("");
        // Where only the encoding or a special space is wrong, the two would look alike.
        let looks_right = !is_right
            && answer.is_some()
            && compare::same_to_a_judge(answer_text.as_bytes(), decoded.as_bytes());
        let printed = if looks_right {
            output.escape_ascii().to_string().replace("\\n", "\n")
        } else {
            decoded
        };
        let mut rejection = match end {
            Exit::Cancelled => {
                return Err(Rejection::new(
                    FailureKind::Tool,
                    None,
                    "interrupted\n".into(),
                ));
            }
            Exit::Exited(status) if !status.success() => {
                failed(FailureKind::Crash(status), "crash")
            }
            Exit::TimedOut => failed(FailureKind::TimeOut, "time-out"),
            Exit::Flooded => failed(FailureKind::Flood, "output limit"),
            Exit::Exited(_) => match self
                .checker
                .as_ref()
                .map(|checker| checker.check(input, &output, answer))
            {
                Some(Err(rejection)) => rejection,
                None if !is_right => {
                    let difference = compare::first_difference(
                        answer_text,
                        &if looks_right {
                            printed.clone()
                        } else {
                            encoding::decode(compared).0
                        },
                    );
                    Rejection::new(
                        FailureKind::Wrong,
                        None,
                        format!("wrong answer\n{difference}"),
                    )
                }
                _ => return Ok(()),
            },
        }
        .showing("input", input);
        let details = &mut rejection.failure.details;
        let heading = if self.checker.is_some() {
            "one right answer"
        } else {
            "expected"
        };
        details.extend(
            expected
                .as_ref()
                .map(|expected| compare::section(heading, expected)),
        );
        *details += &compare::section(
            if looks_right {
                "the program printed, byte for byte"
            } else {
                "the program printed"
            },
            &printed,
        );
        Err(if errors.is_empty() {
            rejection
        } else {
            rejection.showing("and on standard error", &errors)
        })
    }

    /// How to watch the script at work on an input.
    pub fn replay_advice(&self, input: &Path) -> String {
        let Some(script) = self.script else {
            return String::new();
        };
        let command = trial::command(self.context, script, self.context.global.seed);
        let input = quote(&files::name_of(input));
        escape::printable(&format!(
            "to replay the script: {command} --input {input} --trace  # or --html replay.html\n"
        ))
    }
}
