//! A command that the user gave, and running it.

use std::time::Duration;

use super::TIME_LIMIT;
use super::child::{self, Execution, Exit};
use crate::base::diagnostic::{Problem, usage};
use crate::tools::system::context::Context;

/// How much more than is expected of it a program may write before it is killed.
const FLOOD: usize = 16 << 20;

#[derive(Clone)]
pub(super) struct CommandLine<'p> {
    context: &'p Context,
    pub words: Vec<String>,
}

impl<'p> CommandLine<'p> {
    pub fn new(context: &'p Context, flag: &str, command: &str) -> Result<Self, Problem> {
        let words = split(command, cfg!(windows))
            .filter(|words| !words.is_empty())
            .ok_or_else(|| {
                usage(format!("{flag} needs a command, with its quotes closed"))
                    .help(format!("for example {flag} 'python3 mine.py'"))
            })?;
        Ok(Self { context, words })
    }

    /// As a shell would take it.
    pub fn command(&self) -> String {
        self.words
            .iter()
            .map(|word| quote(word))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn time(&self) -> Duration {
        self.context.global.timeout.unwrap_or(TIME_LIMIT)
    }

    /// `expected` is about how many bytes it should write.
    pub fn run(&self, input: &[u8], expected: usize) -> Result<Execution, Problem> {
        child::run(&self.words, input.to_vec(), self.time(), FLOOD + expected, || self.context.is_cancelled()).map_err(
            |error| {
                let is_missing = error.kind() == std::io::ErrorKind::NotFound;
                let why = if is_missing { "there is no such program".into() } else { error.kind().to_string() };
                usage(format!("cannot start `{}`: {why}", self.words[0])).help(
                "no shell runs it: write `./mine` for a program in this folder, `python3 mine.py` for a script, and \
                 `sh -c '…'` for a pipeline",
            )
            },
        )
    }

    /// What follows the name of a program that ended so.
    pub fn fate(&self, end: &Exit) -> String {
        match end {
            Exit::Exited(status) => format!("ended with {status}"),
            Exit::TimedOut => format!(
                "was killed after {} s (--timeout)",
                self.time().as_secs_f64()
            ),
            Exit::Flooded => format!("was killed after writing more than {} MiB", FLOOD >> 20),
            Exit::Cancelled => "was interrupted".into(),
        }
    }
}

pub(super) fn quote(word: &str) -> String {
    shlex::try_quote(word).map(String::from).unwrap_or_default()
}

/// On Windows a backslash parts the folders of a path, and escapes nothing.
fn split(command: &str, windows: bool) -> Option<Vec<String>> {
    // No argument holds a zero byte, so that can stand in for a backslash.
    let words = shlex::split(&if windows {
        command.replace('\\', "\0")
    } else {
        command.into()
    })?;
    Some(
        words
            .into_iter()
            .map(|word| word.replace('\0', "\\"))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_backslash_escapes_except_on_windows() {
        assert_eq!(
            super::split(r"./my\ program 'a\b'", false).unwrap(),
            ["./my program", r"a\b"]
        );
        assert_eq!(
            super::split(r#".\mine.exe "C:\My Files\" 'a\b'"#, true).unwrap(),
            [r".\mine.exe", r"C:\My Files\", r"a\b"]
        );
    }
}
