//! The program: arguments, the terminal, files, child processes and the exit status. All process
//! I/O is here.

mod args;
mod assess;
mod check;
mod console;
mod fmt;
mod import;
mod lsp;
mod parse;
mod play;
#[cfg(test)]
mod reference;
mod repl;
mod run;
mod seen;

use std::ffi::OsString;

use crate::base::diagnostic::usage;
use crate::lang::library;
use crate::tools::system::context::Context;
use crate::tools::system::signals;
use crate::tools::system::status::ExitStatus;
use crate::tools::{judge, manual};
use args::{Cli, CliCommand, RunArgs};
use clap::CommandFactory;

#[allow(missing_docs)]
pub fn main(words: Vec<OsString>) -> u8 {
    let Cli {
        command,
        run,
        global,
    } = match parse::parse(words) {
        Ok(cli) => cli,
        Err(status) => return status as u8,
    };
    let context = Context::new(global);
    let outcome = match command {
        Some(_) if run != RunArgs::default() => Err(usage(
            "a script and its options go after `run`, or stand alone",
        )),
        None if run == RunArgs::default() => {
            repl::repl(&context, None, None, None, &[], None, None)
        }
        None => run::run(&context, &run),
        Some(CliCommand::Run(run)) => run::run(&context, &run),
        Some(CliCommand::Repl {
            start,
            level,
            input,
            computer,
            viewer,
            thinking,
        }) => repl::repl(
            &context,
            start.as_deref(),
            level.as_deref(),
            input.as_deref(),
            &computer,
            viewer.as_deref(),
            thinking,
        ),
        Some(CliCommand::Play {
            start,
            level,
            port,
            no_open,
        }) => play::play(
            &context,
            start.as_deref(),
            level.as_deref(),
            port.unwrap_or(0),
            !no_open,
        ),
        Some(CliCommand::Assess {
            game,
            level,
            seconds,
        }) => assess::assess(&context, &game, level.as_deref(), seconds),
        Some(CliCommand::Engine { game, thinking }) => {
            crate::tools::arena::serve(&context, &game, thinking)
        }
        Some(CliCommand::Match(terms)) => crate::tools::arena::referee(&context, &terms),
        Some(CliCommand::Check { files }) => check::check(&context, &files),
        Some(CliCommand::Fmt { paths, check }) => fmt::fmt(&context, &paths, check),
        Some(CliCommand::Lsp { .. }) => Ok(lsp::serve()),
        Some(CliCommand::Test(test)) => judge::test(&context, &test),
        Some(CliCommand::Import {
            file,
            pick,
            levels,
            format,
        }) => import::import(&context, &file, pick, levels, format),
        Some(CliCommand::Games { name: None }) => Ok(context.print(&manual::games())),
        Some(CliCommand::Games { name: Some(name) }) => {
            library::find(&name).map(|game| context.print(game.source))
        }
        Some(CliCommand::Explain { code }) => {
            manual::explain(code.as_deref()).map(|page| context.print(&page))
        }
        Some(CliCommand::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "lagno", &mut script);
            Ok(context.print(&String::from_utf8_lossy(&script)))
        }
    };
    let status = outcome.unwrap_or_else(|problem| {
        context.report_problem(problem);
        ExitStatus::CouldNotStart
    });
    signals::obey();
    status as u8
}
