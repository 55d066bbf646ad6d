//! The program: arguments, the terminal, files, child processes and the exit status. All process I/O is here.

mod args;
mod assess;
mod check;
mod children;
mod console;
mod context;
mod files;
mod fmt;
mod import;
mod lsp;
mod parse;
mod play;
mod progress;
#[cfg(test)]
mod reference;
mod repl;
mod run;
mod signals;
mod test;
mod walk;
mod whole;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::CommandFactory;

use crate::diagnostic::{Problem, usage};
use crate::{library, manual};
use args::{Cli, Command, RunArgs};
use context::Context;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    /// It ran, and failed.
    Failure = 1,
    CouldNotStart = 2,
}

/// An `Err` is something that kept the command from starting.
type Outcome = Result<Status, Problem>;

#[allow(missing_docs)]
pub fn main() -> ExitCode {
    let Cli { command, run, global } = match parse::parse() {
        Ok(cli) => cli,
        Err(status) => return ExitCode::from(status as u8),
    };
    let context = Context::new(global);
    let outcome = match command {
        Some(_) if run != RunArgs::default() => Err(usage("a script and its options go after `run`, or stand alone")),
        None if run == RunArgs::default() => repl::repl(&context, None, None, &[], None),
        None => run::run(&context, &run),
        Some(Command::Run(run)) => run::run(&context, &run),
        Some(Command::Repl { start, input, computer, thinking }) => {
            repl::repl(&context, start.as_deref(), input.as_deref(), &computer, thinking)
        }
        Some(Command::Play { start, port, no_open }) => {
            play::play(&context, start.as_deref(), port.unwrap_or(0), !no_open)
        }
        Some(Command::Assess { game, seconds }) => assess::assess(&context, &game, seconds),
        Some(Command::Check { files }) => check::check(&context, &files),
        Some(Command::Fmt { paths, check }) => fmt::fmt(&context, &paths, check),
        Some(Command::Lsp { .. }) => Ok(lsp::serve()),
        Some(Command::Test(test)) => test::test(&context, &test),
        Some(Command::Import { file, pick, format }) => import::import(&context, &file, pick, format),
        Some(Command::Games { name: None }) => Ok(context.print(&manual::games())),
        Some(Command::Games { name: Some(name) }) => library::find(&name).map(|game| context.print(game.source)),
        Some(Command::Explain { code }) => manual::explain(code.as_deref()).map(|page| context.print(&page)),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lagno", &mut script);
            Ok(context.print(&String::from_utf8_lossy(&script)))
        }
    };
    let status = outcome.unwrap_or_else(|problem| {
        context.report_problem(problem);
        Status::CouldNotStart
    });
    signals::obey();
    ExitCode::from(status as u8)
}

/// If this fails there is nowhere left to say so.
fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
