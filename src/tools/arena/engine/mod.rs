//! `lagno engine`: any script as an engine on standard input and output.

mod gtp;
mod uci;

use std::io::BufRead;
use std::sync::mpsc;

use super::rules::Rules;
use super::words::Protocol;
use crate::search::Effort;
use crate::tools::system::context::Context;
use crate::tools::system::signals::Policy;
use crate::tools::system::status::{Completion, ExitStatus};

/// `thinking` is for a move whose command sets no limit.
pub(crate) fn serve(context: &Context, game: &str, thinking: Effort) -> Completion {
    let rules = match Rules::load(context, game, context.options())? {
        Ok(rules) => rules,
        Err(error) => return Ok(context.report_error(&error)),
    };
    context.catch_signals(Policy::Piped);
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| {
            sender.send(crate::base::encoding::decode(line).0.trim().to_owned())
        })
    });

    let Some(first) = lines.iter().find(|line| !line.is_empty()) else {
        return Ok(ExitStatus::Success);
    };
    match first.split_whitespace().next() {
        Some("uci") => uci::serve(rules, Protocol::Uci, thinking, first, &lines),
        Some("ugi" | "isready" | "position" | "go" | "setoption" | "uginewgame" | "ucinewgame") => {
            uci::serve(rules, Protocol::Ugi, thinking, first, &lines)
        }
        _ => gtp::serve(rules, thinking, [first].into_iter().chain(lines.iter())),
    }
    Ok(if context.has_lost_output() {
        ExitStatus::Failure
    } else {
        ExitStatus::Success
    })
}

/// What to spend on a move, with so many seconds on the clock, and so many more to come after it.
fn share_of(left: f64, increment: f64, moves_to_go: Option<f64>) -> Effort {
    let seconds =
        (left / moves_to_go.unwrap_or(30.0).clamp(1.0, 50.0) + 0.75 * increment).min(0.7 * left);
    Effort::Time(std::time::Duration::try_from_secs_f64(seconds).unwrap_or_default())
}

/// On one line, whatever the script has put in it.
fn reason(error: &crate::script::interpreter::Error) -> String {
    crate::base::escape::printable(&error.first().message().replace('\n', " "))
}
