//! `lagno assess`.

use std::path::Path;
use std::time::Duration;

use super::console::{Console, StandardInput};
use crate::base::diagnostic::{Problem, Source, usage};
use crate::base::escape;
use crate::lang::check::Role;
use crate::script::interpreter::Observers;
use crate::tools::assess::LevelReport;
use crate::tools::assess::{self, Report};
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::signals::Policy;
use crate::tools::system::status::Completion;

pub(super) fn assess(
    context: &Context,
    game: &str,
    level: Option<&str>,
    time: Duration,
) -> Completion {
    if context
        .global
        .timeout
        .is_some_and(|timeout| timeout <= time)
    {
        let problem = usage(format!(
            "--timeout would stop an assessment of {} s",
            time.as_secs_f64()
        ));
        return Err(problem.help("lower --seconds, which says how long it takes"));
    }
    if !files::names_game(game) {
        // Left to `use`, the error would quote a line that the user did not write.
        files::read_regular(Path::new(game)).map_err(|error| Problem::unreadable(game, &error))?;
    }
    let mut console = Console::new(context, StandardInput::Nothing);
    console.muted = true;
    let mut interpreter = console.into_interpreter();
    context.catch_signals(Policy::Batch);
    match interpreter.attempt(
        Source::new("<assess>", None, files::use_of(game)?),
        Role::Entry,
        Observers::default(),
    ) {
        Ok((checked, _)) => context.check_settings(&checked.options)?,
        Err(error) => return Ok(context.report_error(&error)),
    }
    let level = level
        .map(|level| interpreter.scope().level_called(level))
        .transpose()?;
    let print = |json: serde_json::Value, text: String| {
        context.print(&if context.is_json() {
            format!("{json}\n")
        } else {
            escape::printable(&text)
        })
    };
    let world = interpreter.world();
    if world.has_constraints() || (world.can_be_solved() && !world.levels.is_empty()) {
        let numbers: Vec<usize> = level
            .map_or(1..=world.levels.len(), |level| level..=level)
            .collect();
        let report = LevelReport::new(&mut interpreter, &numbers, time);
        return Ok(report.map_or_else(
            |error| context.report_error(&error),
            |report| print(report.json(), report.text()),
        ));
    }
    if let Some(Err(error)) =
        level.map(|level| interpreter.set_up_level(level, Observers::default()))
    {
        return Ok(context.report_error(&error));
    }
    let seed = interpreter.seed();
    let sources = interpreter.sources().clone();
    Ok(
        match interpreter.search(|search| assess::sample(search, time, seed, &sources)) {
            Ok(samples) => {
                let report = Report::new(&samples, interpreter.world(), &sources);
                print(report.json(), report.text())
            }
            Err(error) => context.report_error(&error),
        },
    )
}
