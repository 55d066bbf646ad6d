//! Reads the command line. Each flag either acts or is a usage error.

use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::args::{Cli, CliCommand};
use crate::base::diagnostic::{Problem, usage};
use crate::tools::system::context::Context;
use crate::tools::system::status::ExitStatus;

/// The flags that act on a script as it runs.
const RUNNING: [&str; 9] = [
    "strict",
    "set",
    "seed",
    "threads",
    "max_steps",
    "max_memory",
    "timeout",
    "stats",
    "engine",
];

/// The arguments; or, once help or a mistake has been shown, the exit status.
pub(super) fn parse(words: Vec<OsString>) -> Result<Cli, ExitStatus> {
    let color = color_in(&words);
    let parsed = Cli::command().color(color).try_get_matches_from(&words);
    let parsed = parsed.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches)));
    let fail = |mut global: crate::tools::system::options::Global, problem| {
        global.color = color;
        Context::new(global).report_problem(problem);
        ExitStatus::CouldNotStart
    };
    let defaults = || Cli::parse_from(["lagno"]).global;
    match parsed {
        Ok((cli, matches)) => {
            match idle_flag(&cli, &matches).or_else(|| lost_setting(&cli, &words)) {
                Some(problem) => Err(fail(cli.global, problem)),
                None => Ok(cli),
            }
        }
        Err(error) if let Some(problem) = unknown_subcommand(&error, &words) => {
            Err(fail(defaults(), problem))
        }
        Err(error) if error.use_stderr() => {
            _ = error.print();
            Err(ExitStatus::CouldNotStart)
        }
        Err(help) => Err(match help.print() {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                fail(defaults(), Problem::unwritable("standard output", &error));
                ExitStatus::Failure
            }
            _ => ExitStatus::Success,
        }),
    }
}

/// `--color`, which help must obey though it is shown before the flags are known.
fn color_in(words: &[OsString]) -> ColorChoice {
    let words: Vec<_> = words
        .iter()
        .map(|word| word.to_string_lossy())
        .take_while(|word| word != "--")
        .collect();
    let value = |n: usize| {
        if words[n] == "--color" {
            words.get(n + 1).map(|value| &**value)
        } else {
            words[n].strip_prefix("--color=")
        }
    };
    (0..words.len())
        .find_map(|n| ColorChoice::from_str(value(n)?, false).ok())
        .unwrap_or_default()
}

/// A mistyped subcommand is read as a script, and clap then blames whatever follows it.
fn unknown_subcommand(error: &clap::Error, words: &[OsString]) -> Option<Problem> {
    let command = Cli::command();
    let names = || {
        command
            .get_subcommands()
            .map(clap::Command::get_name)
            .chain(["help"])
    };
    let blames_next = matches!(
        error.kind(),
        ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument
    );
    let script =
        (2..words.len()).filter(|_| blames_next).map_while(|end| {
            match Cli::try_parse_from(&words[..end]) {
                Ok(cli) => cli.command.is_none().then_some(cli.run.file),
                Err(_) => Some(None),
            }
        });
    let script = script.flatten().next().filter(|script| {
        !script.exists() && script != Path::new("-") && script.extension().is_none()
    })?;
    let word = script.to_string_lossy();
    let problem = usage(format!("there is no subcommand or script called `{word}`"));
    Some(
        problem
            .help(format!(
                "the subcommands are {}",
                crate::base::wording::listed(names(), 20)
            ))
            .suggest(&word, names()),
    )
}

/// Of a flag that stands both before and after a subcommand, clap keeps only the later values.
fn lost_setting(cli: &Cli, words: &[OsString]) -> Option<Problem> {
    let given = words
        .iter()
        .map(|word| word.to_string_lossy())
        .take_while(|word| word != "--")
        .filter(|word| word == "--set" || word.starts_with("--set="));
    (cli.command.is_some() && !cli.global.set.is_empty() && given.count() > cli.global.set.len())
        .then(|| {
            usage("--set stands on both sides of the subcommand").help("put every one after it")
        })
}

/// A flag that would do nothing.
fn idle_flag(cli: &Cli, matches: &ArgMatches) -> Option<Problem> {
    let settings = &cli.global.set;
    if let Some(n) = (0..settings.len()).find(|&n| {
        settings[..n]
            .iter()
            .any(|earlier| earlier.0 == settings[n].0)
    }) {
        return Some(
            usage(format!("--set names `{}` twice", settings[n].0))
                .help("give each option one value"),
        );
    }
    let (what, used): (&str, &[&str]) = match cli.command.as_ref()? {
        CliCommand::Test(test) if test.runs.is_some() && test.generator.is_none() => {
            return Some(
                usage("--runs needs --gen").help("it says how many inputs a stress test makes"),
            );
        }
        CliCommand::Test(test)
            if test.against.is_some() && test.generator.is_none() && test.cases.is_none() =>
        {
            return Some(
                usage("--against needs --gen or --cases")
                    .help("one of them gives the program its inputs"),
            );
        }
        CliCommand::Test(test) if test.no_shrink && test.generator.is_none() => {
            return Some(
                usage("--no-shrink needs --gen").help("only a stress test shrinks its input"),
            );
        }
        CliCommand::Test(test)
            if (test.tolerance.is_some() || test.judge.is_some())
                && test.generator.is_none()
                && test.cases.is_none() =>
        {
            let flag = if test.judge.is_some() {
                "--judge"
            } else {
                "--tolerance"
            };
            return Some(
                usage(format!("{flag} needs --gen or --cases"))
                    .help("one of them gives the outputs that it is for"),
            );
        }
        CliCommand::Test(test) if test.interactor.is_some() && !test.paths.is_empty() => {
            return Some(
                usage("with --interactor, a script has no answers to give").help("leave it out"),
            );
        }
        CliCommand::Test(test)
            if test.tools().next().is_some()
                && test.generator.is_none()
                && test.cases.is_none() =>
        {
            let flag = if test.validate.is_some() {
                "--validate"
            } else {
                "--checker"
            };
            return Some(
                usage(format!("{flag} needs --gen or --cases"))
                    .help("one of them gives it its inputs"),
            );
        }
        CliCommand::Test(test)
            if test.against.is_some() && test.cases.is_some() && test.coverage =>
        {
            return Some(
                usage("--coverage does nothing for a program")
                    .help("leave out --against, to run the script"),
            );
        }
        CliCommand::Test(test) if test.list => ("`lagno test --list`", &["threads"]),
        CliCommand::Test(test)
            if test.against.is_some()
                && test.paths.is_empty()
                && test.cases.is_some()
                && !test.tools().any(|tool| tool.is_file()) =>
        {
            ("a program", &["threads", "timeout"])
        }
        CliCommand::Run(_)
        | CliCommand::Repl { .. }
        | CliCommand::Assess { .. }
        | CliCommand::Test(_) => return None,
        CliCommand::Engine { .. } => (
            "`lagno engine`",
            &[
                "set",
                "seed",
                "threads",
                "max_steps",
                "max_memory",
                "timeout",
            ],
        ),
        CliCommand::Match(terms) if terms.check_moves => (
            "--check-moves",
            &["set", "seed", "max_steps", "max_memory", "timeout"],
        ),
        CliCommand::Match(_) => (
            "`lagno match`",
            &[
                "set",
                "seed",
                "threads",
                "max_steps",
                "max_memory",
                "timeout",
            ],
        ),
        CliCommand::Check { .. } => ("`lagno check`", &["strict", "set"]),
        CliCommand::Fmt { .. } => ("`lagno fmt`", &[]),
        CliCommand::Lsp { .. } => ("`lagno lsp`", &[]),
        CliCommand::Play { .. } => (
            "`lagno play`",
            &[
                "strict",
                "set",
                "threads",
                "max_steps",
                "max_memory",
                "timeout",
            ],
        ),
        CliCommand::Import { .. } => ("`lagno import`", &[]),
        CliCommand::Games { .. } => ("`lagno games`", &[]),
        CliCommand::Explain { .. } => ("`lagno explain`", &[]),
        CliCommand::Completions { .. } => ("`lagno completions`", &[]),
    };
    let is_given = |flag: &&str| {
        !used.contains(flag) && matches.value_source(flag) == Some(ValueSource::CommandLine)
    };
    let flag = RUNNING.into_iter().find(is_given)?.replace('_', "-");
    Some(
        usage(format!("--{flag} does nothing for {what}"))
            .help("leave it out: it acts on a script as it runs"),
    )
}
