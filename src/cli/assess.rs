//! `lagno assess`.

use std::path::Path;
use std::time::Duration;

use super::console::{Console, StandardInput};
use crate::base::diagnostic::{Problem, Source, usage};
use crate::base::escape;
use crate::lang::check::Role;
use crate::script::interpreter::Observers;
use crate::tools::assess::{self, Report};
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::signals::Policy;
use crate::tools::system::status::Completion;

pub(super) fn assess(context: &Context, game: &str, time: Duration) -> Completion {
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
    let seed = interpreter.seed();
    let sources = interpreter.sources().clone();
    Ok(
        match interpreter.search(|search| assess::sample(search, time, seed, &sources)) {
            Ok(samples) => {
                let report = Report::new(&samples, interpreter.world(), &sources);
                context.print(&if context.is_json() {
                    format!("{}\n", report.json())
                } else {
                    escape::printable(&report.text())
                })
            }
            Err(error) => context.report_error(&error),
        },
    )
}
