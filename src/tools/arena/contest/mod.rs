//! `lagno match`: the script is the referee between two players.

mod args;
mod game;
mod legality;
mod program;
mod report;
mod standing;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;

pub(crate) use args::MatchArgs;

use super::rules::Rules;
use crate::base::diagnostic::{Problem, usage};
use crate::script::interpreter::Options;
use crate::tools::system::context::Context;
use crate::tools::system::signals::Policy;
use crate::tools::system::status::{Completion, ExitStatus};
use args::{Entrant, Kind, Terms};
use game::{Halted, Table};
use legality::Comparison;
use program::Program;
use report::Report;

const GAMES: u64 = 20;
const MOST_GAMES_TO_SETTLE: u64 = 100_000;

pub(crate) fn referee(context: &Context, args: &MatchArgs) -> Completion {
    let terms = args.terms(context.global.timeout)?;
    let entrants = args.entrants(terms)?;
    // --timeout and --threads are the match's, and not a search's.
    let rules = match Rules::load(
        context,
        &args.game,
        Options {
            timeout: None,
            threads: Some(1),
            ..context.options()
        },
    )? {
        Ok(rules) => rules,
        Err(error) => return Ok(context.report_error(&error)),
    };
    check_fit(args, &rules, &entrants)?;
    context.catch_signals(Policy::Batch);
    let done = if args.check_moves {
        check_moves(args, &rules, &entrants, terms)
    } else {
        play(args, &rules, &entrants, terms)
    };
    match done {
        Ok(status) => Ok(status),
        Err(Halted::Usage(problem)) => Err(problem),
        Err(Halted::Rules(error)) if !context.is_cancelled() => Ok(context.report_error(&error)),
        Err(_) => Ok(ExitStatus::Failure),
    }
}

fn check_fit(args: &MatchArgs, rules: &Rules, entrants: &[Entrant]) -> Result<(), Problem> {
    let has_program = entrants
        .iter()
        .any(|entrant| matches!(entrant.kind, Kind::Program(..)));
    let (message, help) = match rules.game.teams().len() {
        _ if has_program && rules.game.has_secrets() => (
            "this game hides things, and a protocol would tell a program every move",
            "`think` players see only their own view",
        ),
        _ if args.check_moves && !has_program => (
            "--check-moves needs a program to ask",
            "give one as `--player uci:COMMAND` or `--player gtp:COMMAND`",
        ),
        _ if args.check_moves => return Ok(()),
        _ if entrants.len() != 2 => (
            "a match needs --player twice",
            "as in `--player 'uci:./mine' --player think:1000`",
        ),
        2 if rules.game.players().len() == 2 => return Ok(()),
        _ => (
            "a match is for a game of two opponents",
            "`simulate N thinking …` plays any game",
        ),
    };
    Err(usage(message).help(help))
}

fn check_moves(
    args: &MatchArgs,
    rules: &Rules,
    entrants: &[Entrant],
    terms: Terms,
) -> Result<ExitStatus, Halted> {
    let mut status = ExitStatus::Success;
    for entrant in entrants {
        if let Kind::Program(protocol, command) = &entrant.kind {
            let program =
                Program::start(rules, *protocol, command, terms).map_err(Halted::Usage)?;
            let (text, agrees) = Comparison {
                rules,
                program,
                positions: 0,
            }
            .run(&entrant.name, args.games.unwrap_or(GAMES))?;
            status = status.max(rules.context.print(&text)).max(if agrees {
                ExitStatus::Success
            } else {
                ExitStatus::Failure
            });
        }
    }
    Ok(status)
}

/// Games are counted in their order, so the number of threads changes no verdict.
fn play(
    args: &MatchArgs,
    rules: &Rules,
    entrants: &[Entrant],
    terms: Terms,
) -> Result<ExitStatus, Halted> {
    let games = args.games.unwrap_or(if args.sprt.is_some() {
        MOST_GAMES_TO_SETTLE
    } else {
        GAMES
    });
    let threads = u64::from(rules.context.global.threads.unwrap_or(1)).min(games);
    let next = AtomicU64::new(0);
    let mut report = Report::new(rules, entrants);
    let (sender, results) = mpsc::channel();
    let halted = std::thread::scope(|scope| {
        for sender in vec![sender; threads as usize] {
            let mut numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                .take_while(|&number| number < games);
            let work = move || {
                let mut table = Table {
                    rules,
                    entrants,
                    terms,
                    opening: args.opening.unwrap_or(2),
                    programs: [None, None],
                };
                _ = numbers
                    .try_for_each(|number| sender.send((number, table.play(number))).map_err(drop));
            };
            _ = std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, work);
        }
        let mut early = BTreeMap::new();
        for (number, played) in results {
            early.insert(number, played);
            while let Some(played) = early.remove(&report.standing.count()) {
                report.add(played?);
                if args
                    .sprt
                    .is_some_and(|leads| report.standing.settled(leads).is_some())
                {
                    return Ok(());
                }
            }
        }
        Ok(())
    });
    let has_games = report.standing.count() > 0;
    let text = report.finish(args.sprt);
    let status = if has_games {
        rules.context.print(&text)
    } else {
        ExitStatus::Failure
    };
    halted.map(|()| status)
}
