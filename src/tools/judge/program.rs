//! A command that the user gave, and running it.

use std::time::Duration;

use super::TIME_LIMIT;
use super::child::{self, Execution, Exit};
use crate::base::diagnostic::Problem;
use crate::tools::system::context::Context;
use crate::tools::system::dialogue::{cannot_start, command_words};

/// How much more than is expected of it a program may write before it is killed.
const FLOOD: usize = 16 << 20;

#[derive(Clone)]
pub(super) struct CommandLine<'p> {
    context: &'p Context,
    pub words: Vec<String>,
}

impl<'p> CommandLine<'p> {
    pub fn new(context: &'p Context, flag: &str, command: &str) -> Result<Self, Problem> {
        Ok(Self {
            context,
            words: command_words(flag, command)?,
        })
    }

    /// As a shell would take it.
    pub fn command(&self) -> String {
        self.words
            .iter()
            .map(|word| quote(word))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn time(&self) -> Duration {
        self.context.global.timeout.unwrap_or(TIME_LIMIT)
    }

    /// `expected` is about how many bytes it should write.
    pub fn run(&self, input: &[u8], expected: usize) -> Result<Execution, Problem> {
        child::run(
            &self.words,
            input.to_vec(),
            self.time(),
            FLOOD + expected,
            || self.context.is_cancelled(),
        )
        .map_err(|error| cannot_start(&self.words[0], &error))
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
