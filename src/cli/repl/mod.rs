//! Reading the REPL's entries: from a line editor, a plain terminal or a pipe.

mod assist;
mod terminal;

use std::io::{self, BufRead, IsTerminal};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::console::{Console, StandardInput};
use crate::base::diagnostic::{Problem, usage};
use crate::base::{ansi, encoding, text};
use crate::lang::syntax;
use crate::search::Effort;
use crate::tools::system::context::Context;
use crate::tools::system::signals::{self, Policy};
use crate::tools::system::status::{Completion, ExitStatus};
use assist::Assistant;

type Repl<'c> = crate::tools::repl::Repl<Console<'c>>;

const HINT: &str = "Type a move or an expression. Tab completes, :help explains, Ctrl-D leaves.";

pub(super) fn repl(
    context: &Context,
    start: Option<&str>,
    level: Option<&str>,
    input: Option<&Path>,
    computer: &[String],
    viewer: Option<&str>,
    thinking: Option<Effort>,
) -> Completion {
    let input = input.map_or(Ok(StandardInput::Nothing), StandardInput::of)?;
    if let StandardInput::Standard = input {
        return Err(
            usage("the REPL reads its entries from standard input").help("give --input a file")
        );
    }
    let interactive = is_interactive();
    let options = context.options();
    let mut repl = Repl::new(
        Console::new(context, input).into_interpreter(),
        options.seed,
    );
    context.catch_signals(if interactive {
        Policy::Terminal
    } else {
        Policy::Piped
    });
    if let Some(start) = start
        && let Err(error) = repl.accept(&crate::tools::system::files::use_of(start)?)
    {
        return Ok(context.report_error(&error));
    }
    context.check_settings(&repl.options)?;
    let level = level
        .map(|level| repl.interpreter().scope().level_called(level))
        .transpose()?;
    if let Err(error) = repl.open_level(level) {
        return Ok(context.report_error(&error));
    }
    repl.seat_computer(computer, thinking)?;
    viewer.map_or(Ok(()), |viewer| repl.look_as(viewer))?;
    repl.begin();
    let is_dumb = std::env::var("TERM")
        .is_ok_and(|term| ["dumb", "cons25", "emacs"].contains(&term.to_lowercase().as_str()));
    match (interactive, is_dumb) {
        (true, false) => converse(&mut repl),
        (true, true) => converse_plainly(&mut repl),
        (false, _) => follow(&mut repl),
    }
    .map_err(|error| Problem::unreadable("standard input", &error))?;
    if repl.front_end().output.borrow().closed || context.has_no_reader() {
        signals::note_closed_pipe();
    }
    Ok(if context.has_lost_output() {
        ExitStatus::Failure
    } else {
        ExitStatus::Success
    })
}

fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Says whether to go on.
fn enter(repl: &mut Repl, entry: &str) -> bool {
    repl.front_end().context.cancel.store(false, Relaxed);
    let goes_on = repl.enter(entry);
    let console = repl.front_end();
    console.flush();
    goes_on
        && !console.output.borrow().closed
        && !console.context.has_lost_output()
        && !console.context.has_no_reader()
}

/// At a terminal.
fn converse(repl: &mut Repl) -> io::Result<()> {
    let color = repl.front_end().context.colors(&io::stdout());
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .max_history_size(5000)
        .map_err(io::Error::other)?
        .build();
    let mut editor =
        Editor::<Assistant, FileHistory>::with_config(config).map_err(io::Error::other)?;
    let history = crate::tools::system::files::own_folder("XDG_STATE_HOME", ".local/state")
        .map(|folder| folder.join("history"));
    history
        .iter()
        .for_each(|file| _ = editor.load_history(file));
    repl.say(&ansi::paint(color, "2", HINT));
    loop {
        editor.set_helper(Some(Assistant::new(repl, color)));
        let entry = match editor.readline("> ") {
            Ok(entry) => text::normalize(entry),
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => continue,
            Err(error) => return Err(io::Error::other(error)),
        };
        // History is a convenience: the REPL works without it.
        if editor.add_history_entry(&entry).unwrap_or(false) {
            history
                .iter()
                .for_each(|file| _ = editor.append_history(file));
        }
        // A paste is as many entries as it would be if typed.
        let mut pending = String::new();
        if !enter_lines(repl, &mut pending, &entry)
            || !(pending.is_empty() || enter(repl, &pending))
        {
            return Ok(());
        }
    }
}

/// At a terminal that cannot edit a line, where Ctrl-C comes as a signal.
fn converse_plainly(repl: &mut Repl) -> io::Result<()> {
    let input = super::console::read_in_background();
    let mut entry = String::new();
    let mut bytes = Vec::new();
    repl.say(&HINT.replace("Tab completes, ", ""));
    loop {
        repl.front_end().context.cancel.store(false, Relaxed);
        repl.front_end()
            .context
            .print(if entry.is_empty() { "> " } else { "" });
        while !bytes.ends_with(b"\n") && !repl.front_end().context.is_cancelled() {
            match input.recv_timeout(Duration::from_millis(50)) {
                Ok(more) => bytes.extend(more?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
        let lines = encoding::decode(std::mem::take(&mut bytes)).0;
        if !lines.ends_with('\n') {
            entry.clear();
            repl.say("");
        } else if !enter_lines(repl, &mut entry, &lines) {
            return Ok(());
        }
    }
}

/// Adds lines to an unfinished entry, and enters each that they finish. Says whether to go on.
fn enter_lines(repl: &mut Repl, entry: &mut String, lines: &str) -> bool {
    let mut lines = lines.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        *entry += line;
        let next = lines.peek().copied().unwrap_or("");
        let goes_on =
            is_unfinished(entry) || (!entry.starts_with(':') && syntax::continues(entry, next));
        if !goes_on && !enter(repl, &std::mem::take(entry)) {
            return false;
        }
        if !goes_on && repl.front_end().context.is_cancelled() && is_interactive() {
            break;
        }
    }
    true
}

/// Over a pipe.
fn follow(repl: &mut Repl) -> io::Result<()> {
    let mut input = io::stdin().lock();
    let mut entry = String::new();
    loop {
        let mut bytes = Vec::new();
        if input.read_until(b'\n', &mut bytes)? == 0 {
            enter(repl, &entry);
            return Ok(());
        }
        // Other encodings can be told, and cut into lines, only once all of the input is there.
        if str::from_utf8(&bytes).is_err() {
            io::Read::read_to_end(&mut input, &mut bytes)?;
        }
        let (lines, encoding) = encoding::decode_text(bytes)?;
        if let Some(guess) = encoding.guess() {
            repl.front_end()
                .context
                .report_problem(Problem::guessed_encoding("standard input", guess))
        }
        if !enter_lines(repl, &mut entry, &lines) {
            return Ok(());
        }
    }
}

/// `--` is a pass, and a command of the REPL's own is always one line.
fn is_unfinished(entry: &str) -> bool {
    !entry.trim_start().starts_with(':')
        && !entry.trim_end().ends_with("--")
        && syntax::is_unfinished(entry)
}
