//! The REPL.

mod assist;
mod meta;
mod save;
mod session;

use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::context::Context;
use super::signals::Policy;
use super::{Outcome, Status};
use crate::diagnostic::Problem;
use crate::text::{self, Encoding};
use crate::{library, syntax};
use assist::Assistant;
use session::Session;

const HINT: &str = "Type a move or an expression. Tab completes, :help explains, Ctrl-D leaves.";

pub(super) fn repl(context: &Context, start: Option<&str>) -> Outcome {
    let interactive = io::stdin().is_terminal() && io::stdout().is_terminal();
    let mut session = Session::new(context, interactive);
    context.catch_signals(if interactive { Policy::Terminal } else { Policy::Piped });
    if let Some(start) = start {
        // A game's name wins over a file's, since `lagno` beside the program is the program. `./lagno` is the file.
        let is_word = start.chars().all(syntax::is_name_char);
        let is_game = library::find(start).is_ok() || (is_word && !Path::new(start).is_file());
        let name = if is_game { library::find(start)?.name.into() } else { text::quoted(start) };
        if let Err(error) = session.accept(&format!("use {name}")) {
            return Ok(context.report_error(&error));
        }
    }
    session.draw(None);
    if interactive { converse(&mut session) } else { follow(&mut session) }
        .map_err(|error| Problem::unreadable("standard input", &error))?;
    Ok(Status::Success)
}

/// At a terminal.
fn converse(session: &mut Session) -> io::Result<()> {
    let color = session.context.colors(&io::stdout());
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .max_history_size(5000)
        .map_err(io::Error::other)?
        .build();
    let mut editor = Editor::<Assistant, FileHistory>::with_config(config).map_err(io::Error::other)?;
    let history = history_file();
    history.iter().for_each(|file| _ = editor.load_history(file));
    session.say(&text::paint(color, "2", HINT));
    loop {
        editor.set_helper(Some(Assistant::new(session, color)));
        let entry = match editor.readline("> ") {
            Ok(entry) => text::normalize(entry),
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => continue,
            Err(error) => return Err(io::Error::other(error)),
        };
        // History is a convenience: the REPL works without it.
        if editor.add_history_entry(&entry).unwrap_or(false) {
            history.iter().for_each(|file| _ = editor.append_history(file));
        }
        if !session.enter(&entry) {
            return Ok(());
        }
    }
}

/// Over a pipe.
fn follow(session: &mut Session) -> io::Result<()> {
    let (mut input, mut entry) = (io::stdin().lock(), String::new());
    loop {
        let mut bytes = Vec::new();
        if input.read_until(b'\n', &mut bytes)? == 0 {
            session.enter(&entry);
            return Ok(());
        }
        // Other encodings can be told, and cut into lines, only once all of the input is there.
        if !Encoding::of(&bytes).is_utf8() {
            io::Read::read_to_end(&mut input, &mut bytes)?;
        }
        let (lines, encoding) = text::decode(bytes);
        encoding
            .guess()
            .into_iter()
            .for_each(|guess| session.context.report_problem(Problem::guessed_encoding("standard input", guess)));
        for line in lines.split_inclusive('\n') {
            entry += line;
            if !is_unfinished(&entry) && !session.enter(&std::mem::take(&mut entry)) {
                return Ok(());
            }
        }
    }
}

/// `--` is a pass, and a command of the REPL's own is always one line.
fn is_unfinished(entry: &str) -> bool {
    !entry.trim_start().starts_with(':') && !entry.trim_end().ends_with("--") && syntax::is_unfinished(entry)
}

fn history_file() -> Option<PathBuf> {
    let folder = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let state = folder("XDG_STATE_HOME")
        .or_else(|| folder("LOCALAPPDATA"))
        .or_else(|| Some(folder("HOME")?.join(".local/state")))?
        .join("lagno");
    std::fs::create_dir_all(&state).ok().map(|()| state.join("history"))
}
