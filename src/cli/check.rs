//! `lagno check`.

use std::path::PathBuf;

use super::console::Console;
use super::context::Context;
use super::{Status, files};
use crate::check::Role;

pub(super) fn check(context: &Context, paths: &[PathBuf]) -> Status {
    let check = |path: &PathBuf| match files::read_script(path, &files::name_of(path)) {
        Ok((source, warning)) => {
            warning.into_iter().for_each(|warning| context.report_problem(warning));
            let checked = context
                .interpreter(Console::new(context, false), &context.options(), false)
                .prepare(source, Role::Script);
            checked.map_or_else(|error| context.report_error(&error), |_| Status::Success)
        }
        Err(problem) => {
            context.report_problem(problem);
            Status::CouldNotStart
        }
    };
    paths.iter().map(check).max().unwrap_or(Status::Success)
}
