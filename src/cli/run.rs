//! `lagno run` and `-e`, with `--trace` and the pictures.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::args::{Cli, RunArgs};
use super::console::{Console, Output, StandardInput};
use super::seen::Seen;
use crate::base::diagnostic::{Problem, Source, SourceId, Span, usage};
use crate::base::{escape, text, wording};
use crate::lang::check::Role;
use crate::lang::library;
use crate::model::grid::CellSet;
use crate::model::notation::drawing;
use crate::script::interpreter::Observers;
use crate::script::run::{self, Event, Watcher};
use crate::tools::picture::{self, Replay};
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::signals::{self, Policy};
use crate::tools::system::status::{Completion, ExitStatus, to_stderr};
use crate::{Error, Host, Interpreter};
use clap::CommandFactory;

pub(super) fn run(context: &Context, args: &RunArgs) -> Completion {
    check_pictures(args)?;
    let draws = args.svg.is_some() || args.html.is_some() || args.code.is_some();
    if args.level.is_some() && !draws {
        return Err(usage("--level is for a picture, and none is asked for")
            .help("add --svg or --html; `lagno repl` and `lagno play` take it too"));
    }
    if args.viewer.is_some() && !draws {
        return Err(usage("--as is for a picture, and none is asked for")
            .help("add --svg or --html; in a script, write `show for PLAYER`"));
    }
    let input = input(args)?;
    let source = source(context, args)?;
    let mut console = Console::new(context, input);
    console.outputs = args.svg.iter().chain(&args.html).cloned().collect();
    let output = console.output.clone();
    output.borrow_mut().transcript = args.html.as_ref().map(|_| Default::default());
    let mut interpreter = console.into_interpreter();
    if args.viewer.is_some() {
        interpreter.keep_line_up_to(usize::MAX);
    }
    let script = interpreter.sources().next_id();
    let replay = args
        .html
        .as_ref()
        .filter(|_| args.viewer.is_none())
        .map(|_| Replay::new(script));
    let mut audience = Audience {
        trace: args.trace,
        json: context.is_json(),
        replay,
        output,
    };

    let prepared = interpreter.prepare(source, Role::Script);
    prepared
        .iter()
        .try_for_each(|program| context.check_settings(&program.options))?;
    let level = args
        .level
        .as_deref()
        .filter(|_| prepared.is_ok())
        .map(|level| interpreter.scope().level_called(level))
        .transpose()?;
    context.catch_signals(Policy::Batch);
    let ran = prepared.and_then(|program| {
        let observers = Observers {
            watcher: audience.is_watching().then_some(&mut audience),
            testing: None,
        };
        let ran = interpreter.finish_with(&program, observers, args.svg.is_some());
        // Freeing a million statements one by one would only delay the exit.
        std::mem::forget(program);
        ran.and_then(|()| {
            level.map_or(Ok(()), |level| {
                interpreter.set_up_level(level, Observers::default())
            })
        })
    });
    let mut problems = Vec::new();
    let started = ran.as_ref().map_or_else(Error::started, |()| true);
    let seen = match args
        .viewer
        .as_ref()
        .filter(|_| started)
        .map(|name| Seen::by(name, &mut interpreter))
        .transpose()
    {
        Ok(seen) => seen,
        Err(error) => {
            _ = audience.output.borrow_mut().flush();
            return Ok(context.report_error(ran.as_ref().err().unwrap_or(&error)));
        }
    };
    if ran.is_ok() && args.code.is_some() && !interpreter.has_printed() {
        let board = match &seen {
            Some(seen) => seen.text(interpreter.world()),
            None => interpreter.inspect(run::board_and_caption),
        };
        _ = interpreter.host_mut().print(&board);
    }
    let flushed = audience.output.borrow_mut().flush();
    let closed = audience.output.borrow().closed;
    let mut status = match &ran {
        Err(error) if !(closed && error.first().code() == "unwritable") => {
            context.report_error(error)
        }
        _ if closed => {
            signals::note_closed_pipe();
            ExitStatus::Failure
        }
        _ => ExitStatus::Success,
    };
    problems.extend(
        flushed
            .err()
            .filter(|_| !closed && ran.is_ok())
            .map(|error| Problem::unwritable("standard output", &error)),
    );

    let mut is_free = |path: &&PathBuf| {
        let free = interpreter.host().outputs.contains(path);
        let error = std::io::Error::other("the script has read it");
        if !free {
            problems.push(
                Problem::unwritable(&files::name_of(path), &error)
                    .help("give the picture another name"),
            );
        }
        free
    };
    let svg = args.svg.as_ref().filter(&mut is_free);
    let html = args.html.as_ref().filter(&mut is_free);
    if let Some(path) = svg.filter(|_| started) {
        let svg = match &seen {
            Some(seen) => seen.svg(interpreter.world()),
            None => draw(&mut interpreter),
        };
        problems.extend(
            svg.and_then(|svg| files::replace(path, svg.as_bytes()))
                .err(),
        );
    }
    if let Some((path, seen)) = html.zip(seen) {
        let (page, shortfall) = seen.replay(interpreter.world(), interpreter.sources(), script);
        if let Some(limit) = shortfall {
            context.report_problem(limit);
        }
        problems.extend(files::replace(path, page.as_bytes()).err());
    }
    if let Some((path, replay)) = html.zip(audience.replay) {
        let printed = audience.output.borrow_mut().take_transcript();
        if let Some(limit) = replay.shortfall() {
            context.report_problem(limit);
        }
        problems.extend(
            files::replace(
                path,
                page(&mut interpreter, replay, script, &printed, ran.err()).as_bytes(),
            )
            .err(),
        );
    }
    for problem in problems {
        context.report_problem(problem);
        status = status.max(ExitStatus::Failure);
    }
    Ok(status)
}

/// No picture may cost a script, or the other picture.
fn check_pictures(args: &RunArgs) -> Result<(), Problem> {
    let is_script = |picture: &PathBuf| {
        args.file
            .as_ref()
            .is_some_and(|script| files::is_same(script, picture))
            || (picture.is_file()
                && picture
                    .extension()
                    .is_some_and(|extension| extension == "grid"))
    };
    if args.svg.iter().chain(&args.html).any(is_script) {
        return Err(
            usage("the picture would be written over the script").help("give it another name")
        );
    }
    let is_input = |picture: &PathBuf| {
        files::is_our_input(picture)
            || args
                .input
                .as_ref()
                .is_some_and(|input| files::is_same(input, picture))
    };
    if args
        .svg
        .iter()
        .chain(&args.html)
        .any(|picture| picture.is_file() && is_input(picture))
    {
        return Err(
            usage("the picture would be written over standard input").help("give it another name")
        );
    }
    if args
        .svg
        .as_ref()
        .zip(args.html.as_ref())
        .is_some_and(|(svg, html)| files::is_same(svg, html))
    {
        return Err(usage("--svg and --html name one file").help("give each its own"));
    }
    Ok(())
}

fn input(args: &RunArgs) -> Result<StandardInput, Problem> {
    match (
        args.input.as_deref().map(StandardInput::of).transpose()?,
        args.file.as_deref().is_some_and(files::is_standard_input),
    ) {
        (Some(StandardInput::Standard), true) => Err(usage(
            "the script and --input cannot both be standard input",
        )
        .help("give one of them a file")),
        (Some(input), _) => Ok(input),
        (None, true) => Ok(StandardInput::Nothing),
        (None, false) => Ok(StandardInput::Standard),
    }
}

fn source(context: &Context, args: &RunArgs) -> Result<Source, Problem> {
    let path = match (&args.code, &args.file) {
        (Some(code), _) => return Ok(Source::new("<code>", None, text::normalize(code.clone()))),
        (None, Some(path)) => path,
        (None, None) => {
            return Err(
                usage("there is nothing to run").help("name a script, or give code with `-e`")
            );
        }
    };

    let name = files::name_of(path);
    let (source, warning) =
        files::read_script(path, &name).map_err(|problem| match library::find(&name) {
            Ok(_) => problem.help(format!(
                "`lagno repl {name}` opens the library's game of that name"
            )),
            Err(_) => problem.help("check the path").suggest(
                &name,
                Cli::command()
                    .get_subcommands()
                    .map(clap::Command::get_name),
            ),
        })?;
    if let Some(warning) = warning {
        context.report_problem(warning);
    }
    Ok(source)
}

fn draw(interpreter: &mut Interpreter<Console>) -> Result<String, Problem> {
    let caption = interpreter.inspect(run::Caption::of);
    picture::svg(
        interpreter.world(),
        interpreter.position(),
        &interpreter.last_move(),
        &caption,
    )
}

fn page(
    interpreter: &mut Interpreter<Console>,
    replay: Replay,
    script: SourceId,
    printed: &str,
    error: Option<Error>,
) -> String {
    let caption = interpreter.inspect(run::Caption::of);
    let started = error.as_ref().is_none_or(Error::started);
    let world = interpreter.world();
    let position = interpreter.position();
    let sources = interpreter.sources();
    let span = Span::new(script, 0..0);
    let title = "the end of the run".into();
    let cells = CellSet::new(position.geometry());
    let end = Event {
        span,
        title,
        changes: Vec::new(),
        cells,
        target: None,
        refusal: None,
        caption,
        world,
        position,
        sources,
    };
    replay.finish(
        sources.get(script),
        started.then_some(&end),
        printed,
        error.as_ref().map_or(&[], Error::diagnostics),
    )
}

/// Those who watch a run.
struct Audience {
    trace: bool,
    json: bool,
    replay: Option<Replay>,
    output: Rc<RefCell<Output>>,
}

impl Watcher for Audience {
    fn is_watching(&self) -> bool {
        self.trace || self.replay.as_ref().is_some_and(Replay::has_room)
    }

    fn see(&mut self, event: &Event) {
        if let Some(replay) = self.replay.as_mut().filter(|replay| replay.has_room()) {
            replay.record(event, &self.output.borrow_mut().take_transcript());
        }
        if self.trace {
            _ = self.output.borrow_mut().flush();
            let entry = escape::printable(&trace(event));
            to_stderr(&if self.json {
                format!("{}\n", serde_json::json!({ "trace": entry }))
            } else {
                entry + "\n"
            });
        }
    }
}

fn trace(event: &Event) -> String {
    let code = wording::clip(event.sources.text(event.span), 100);
    let mut entry = format!(
        "{}: {}\n",
        event.sources.line_of(event.span),
        if event.title.starts_with("use ") {
            &event.title
        } else {
            &code
        }
    );
    let made = (!event.title.starts_with("use ")
        && !code.starts_with(event.title.trim_end_matches('…')))
    .then(|| format!("makes {}", event.title));
    let refusal = event.refusal.as_ref().map(|(reason, skipped)| {
        format!("{}: {reason}", if *skipped { "skipped" } else { "refused" })
    });
    let board = drawing::around(&event.world.legend, event.position, &event.cells);
    let lines = made
        .iter()
        .chain(&event.changes)
        .chain(&refusal)
        .map(String::as_str)
        .chain(board.lines())
        .chain(event.caption.line.lines());
    for line in lines {
        entry += &format!("  {line}\n");
    }
    entry
}
