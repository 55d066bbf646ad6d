//! A problem's tools, each of which is a script or a command: what they share, and the generator.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::child::Execution;
use super::compare;
use super::program::CommandLine;
use super::shrink::Sample;
use super::trial::{self, Trial};
use super::verdict::{FailureKind, Judgement, Rejection};
use crate::Options;
use crate::base::diagnostic::{Diagnostic, Problem};
use crate::base::{encoding, escape};
use crate::script::run::{Choices, Testing};
use crate::tools::system::context::Context;
use crate::tools::system::files;

const SEED: &str = "{seed}";

/// What an uncaught error leaves on standard error in Python, Java and Node. Each then exits as a
/// wrong answer does.
const STACK_TRACES: [&str; 3] = [
    "Traceback (most recent call last)",
    "Exception in thread \"",
    "\nNode.js v",
];

/// What Python, Java, Perl, Lua, awk and the shells say of a program that they cannot find or
/// compile.
const START_FAILURES: [&str; 19] = [
    "\nSyntaxError: ",
    "\nIndentationError: ",
    "\nTabError: ",
    ": can't open file ",
    ": can't find '__main__' module",
    "No module named ",
    "Error: Could not find or load main class",
    "Error: Main method not found",
    "Error: LinkageError",
    " jarfile ",
    "no main manifest attribute",
    "error: compilation failed",
    "Can't open perl script",
    "compilation aborted at ",
    "lua: cannot open ",
    "awk: cannot open ",
    "sh: 0: cannot open ",
    ": Syntax error: ",
    ": syntax error near unexpected token",
];

pub(super) enum Tool<'t> {
    Script(&'t Context, PathBuf),
    Command(CommandLine<'t>),
}

impl<'t> Tool<'t> {
    /// A script need not end in `.grid`, but then it must check, and have no `#!` line for another
    /// language.
    pub fn new(context: &'t Context, flag: &str, given: &Path) -> Result<Self, Problem> {
        let words = given.to_string_lossy();
        let is_foreign = |text: &str| {
            text.starts_with("#!") && !text.lines().next().unwrap_or("").contains("lagno")
        };
        let checks = || {
            Trial::new(context, given, "")
                .is_ok_and(|trial| trial.can_start() && !is_foreign(trial.text()))
        };
        let is_script = match given.extension().and_then(|extension| extension.to_str()) {
            Some("grid") => given.exists() || !words.contains(' '),
            Some("py" | "rb" | "pl" | "lua" | "js" | "sh") => false,
            _ => given.is_file() && checks(),
        };
        Ok(if is_script {
            Self::Script(context, given.into())
        } else {
            Self::Command(CommandLine::new(context, flag, &words)?)
        })
    }

    pub fn script(&self) -> Option<&Path> {
        if let Self::Script(_, path) = self {
            Some(path)
        } else {
            None
        }
    }
}

/// A new folder with those files in it, and the command with their paths as its last arguments.
pub(super) fn with_files<'c>(
    program: &CommandLine<'c>,
    files: &[(&str, &[u8])],
) -> Result<(tempfile::TempDir, CommandLine<'c>), Problem> {
    let unwritable = |error| Problem::unwritable("a temporary file", &error);
    let folder = tempfile::Builder::new()
        .prefix("lagno-")
        .tempdir()
        .map_err(unwritable)?;
    let mut program = program.clone();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).map_err(unwritable)?;
        program
            .words
            .push(folder.path().join(name).to_string_lossy().into());
    }
    Ok((folder, program))
}

/// Kattis's exit statuses for yes and for no.
pub(super) const ACCEPTED: i32 = 42;
pub(super) const REJECTED: i32 = 43;

/// What a command wrote, for the heading of a verdict.
pub(super) fn message(finished: &Execution) -> String {
    let said = encoding::decode([&finished.errors[..], &finished.output].concat()).0;
    if said.trim().is_empty() {
        "\n".into()
    } else {
        format!(": {}", compare::excerpt(said.trim()))
    }
}

pub(super) fn has_not_started(finished: &Execution) -> bool {
    let errors = String::from_utf8_lossy(&finished.errors);
    // A shell's statuses for a command that it cannot run or find.
    matches!(finished.end.code(), Some(126 | 127))
        || START_FAILURES.iter().any(|words| errors.contains(words))
}

pub(super) fn has_crashed(finished: &Execution) -> bool {
    let errors = String::from_utf8_lossy(&finished.errors);
    STACK_TRACES.iter().any(|trace| errors.contains(trace))
}

/// Whether a script stopped to say no, and not because it went wrong.
pub(super) fn is_objection(error: &Diagnostic) -> bool {
    error.is_refusal() || ["expect_failed", "bad_move"].contains(&error.code())
}

pub(super) struct Generator<'g>(pub Tool<'g>);

impl<'g> Generator<'g> {
    fn with_seed(program: &CommandLine<'g>, seed: u64) -> CommandLine<'g> {
        let mut seeded = program.clone();
        let seed = seed.to_string();
        for word in &mut seeded.words {
            *word = word.replace(SEED, &seed);
        }
        if seeded.words == program.words {
            seeded.words.push(seed);
        }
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
    pub fn generate(
        &self,
        seed: u64,
        choices: Choices,
        time: Option<Duration>,
    ) -> Judgement<Sample> {
        const FAILED: &str = "the generator failed, not the program";
        match &self.0 {
            Tool::Script(context, path) => {
                let usual = context.options();
                let options = Options {
                    seed: Some(seed),
                    timeout: time.or(usual.timeout),
                    ..usual
                };
                let mut testing = Testing {
                    choices: Some(choices),
                    ..Testing::default()
                };
                let run = Trial::with(context, path, &files::name_of(path), options, &[])?
                    .run(Vec::new(), &mut testing);
                match run.error() {
                    Some(error) => Err(Rejection::new(
                        FailureKind::Tool,
                        Some(error),
                        format!("{FAILED}\n"),
                    )),
                    None => Ok(Sample {
                        input: run.output.into(),
                        choices: testing.choices.unwrap_or_default().made,
                    }),
                }
            }
            Tool::Command(program) => {
                let program = Self::with_seed(program, seed);
                let Execution {
                    end,
                    output,
                    errors,
                    ..
                } = program.run(&[], crate::base::limits::SOURCE_SIZE.most)?;
                if end.is_success() {
                    return Ok(Sample {
                        input: output,
                        choices: Vec::new(),
                    });
                }
                let details = escape::printable(&format!(
                    "{FAILED}: {} {}\n",
                    program.command(),
                    program.fate(&end)
                ));
                Err(Rejection::new(FailureKind::Tool, None, details)
                    .showing("on standard error", &errors))
            }
        }
    }
}
