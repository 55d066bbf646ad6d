//! `--validate`: whether an input is one that the problem allows.

use std::sync::OnceLock;

use super::args::Convention;
use super::child::Exit;
use super::tools::{ACCEPTED, with_files};
use super::tools::{Tool, has_crashed, has_not_started, is_objection, message};
use super::trial::Trial;
use super::verdict::{FailureKind, Judgement, Rejection};
use super::{compare, nonsense};
use crate::base::diagnostic::Problem;
use crate::tools::system::files;

const INVALID: &str = "invalid input, says the validator";
const FAILED: &str = "the validator failed, not the program";
const NEVER_OBJECTS: &str = "it passes nonsense too, and what it prints does not count\n\
    a script says no with a failed `expect`, and a command with an exit status other than 0";

/// The uncaught errors of a command that cannot read its input.
const READ_ERRORS: [&str; 4] = ["ValueError", "EOFError", "InputMismatch", "NoSuchElement"];

pub(super) struct Validator<'v> {
    tool: Tool<'v>,
    convention: Convention,
    /// Whether it objects to nonsense, once that has been tried.
    can_object: OnceLock<bool>,
}

enum Reply {
    /// With what it printed.
    Passes(String),
    Objects(Rejection),
    /// It could not read the input, or went wrong itself.
    Stumbles(Rejection),
}

impl<'v> Validator<'v> {
    pub fn new(tool: Tool<'v>, convention: Convention) -> Self {
        Self {
            tool,
            convention,
            can_object: OnceLock::new(),
        }
    }

    pub fn validate(&self, input: &[u8]) -> Judgement {
        let rejection = match self.ask(input)? {
            // What it printed may be its way to say no, unless it has the usual one.
            Reply::Passes(said) if said.trim().is_empty() || self.can_object(input) => {
                return Ok(());
            }
            Reply::Passes(said) => Rejection::new(
                FailureKind::Tool,
                None,
                format!("{FAILED}: {NEVER_OBJECTS}\n"),
            )
            .showing("it printed", said.as_bytes()),
            Reply::Objects(rejection) | Reply::Stumbles(rejection) => rejection,
        };
        Err(rejection.showing("input", input))
    }

    fn can_object(&self, model: &[u8]) -> bool {
        *self.can_object.get_or_init(|| {
            let [low, high] =
                [nonsense::LOW, nonsense::HIGH].map(|number| nonsense::shaped_like(model, number));
            [nonsense::GIBBERISH, b"", &low, &high]
                .iter()
                .any(|input| matches!(self.ask(input), Ok(Reply::Objects(_))))
        })
    }

    fn ask(&self, input: &[u8]) -> Result<Reply, Problem> {
        match &self.tool {
            Tool::Script(context, path) => {
                let run =
                    Trial::new(context, path, &files::name_of(path))?.run_as_judge(input.into());
                let Some(error) = run.error() else {
                    return Ok(Reply::Passes(run.output));
                };
                let details = format!("{INVALID}: {}", compare::excerpt(error.message()));
                let invalid =
                    Rejection::new(FailureKind::Invalid(error.line()), Some(error), details);
                Ok(match error.code() {
                    _ if is_objection(error) => Reply::Objects(invalid),
                    "bad_input" | "bad_diagram" => Reply::Stumbles(invalid),
                    _ => Reply::Stumbles(Rejection::new(
                        FailureKind::Tool,
                        Some(error),
                        format!("{FAILED}\n"),
                    )),
                })
            }
            Tool::Command(program) => {
                let finished = match self.convention {
                    Convention::Cms => {
                        let (_folder, program) = with_files(program, &[("input", input)])?;
                        program.run(input, 0)?
                    }
                    _ => program.run(input, 0)?,
                };
                let is_kattis = self.convention == Convention::Kattis;
                let said = message(&finished);
                let errors = String::from_utf8_lossy(&finished.errors);
                let invalid =
                    || Rejection::new(FailureKind::Invalid(None), None, format!("{INVALID}{said}"));
                let failed = |why: &str| {
                    Reply::Stumbles(Rejection::new(
                        FailureKind::Tool,
                        None,
                        format!("{FAILED}{why}"),
                    ))
                };
                Ok(match &finished.end {
                    end if end.is_success() && is_kattis => {
                        failed(": it exited with 0, where Kattis's exit with 42 or 43\n")
                    }
                    end if end.code() == Some(ACCEPTED) && !is_kattis => failed(
                        ": it exited with 42, as Kattis's do; for those, give --judge kattis\n",
                    ),
                    end if end.code() == Some(ACCEPTED) => Reply::Passes(String::new()),
                    end if end.is_success() => Reply::Passes(format!(
                        "{errors}{}",
                        String::from_utf8_lossy(&finished.output)
                    )),
                    Exit::Exited(_) if has_not_started(&finished) => failed(&said),
                    Exit::Exited(_)
                        if !has_crashed(&finished) || errors.contains("AssertionError") =>
                    {
                        Reply::Objects(invalid())
                    }
                    Exit::Exited(_) if READ_ERRORS.iter().any(|error| errors.contains(error)) => {
                        Reply::Stumbles(invalid())
                    }
                    Exit::Exited(_) => failed(&said),
                    end => failed(&format!(": it {}\n", program.fate(end))),
                })
            }
        }
    }
}
