//! `lagno check`.

use std::path::PathBuf;

use super::console::{Console, StandardInput};
use crate::lang::check::Role;
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::status::{Completion, ExitStatus};

pub(super) fn check(context: &Context, paths: &[PathBuf]) -> Completion {
    let mut options = Vec::new();
    let check = |path: &PathBuf| match files::read_script(path, &files::name_of(path)) {
        Ok((source, warning)) => {
            let guessed = warning.is_some();
            if let Some(warning) = warning {
                context.report_problem(warning);
            }
            let mut interpreter = context.interpreter(
                Console::new(context, StandardInput::Nothing),
                &context.options(),
                false,
            );
            match interpreter.prepare(source, Role::Review) {
                Ok(mut program) => {
                    options.append(&mut program.options);
                    let lints = interpreter.lints(&program);
                    for lint in &lints {
                        context.report(lint);
                    }
                    let warned = guessed || interpreter.host().warned || !lints.is_empty();
                    if warned && context.global.strict {
                        ExitStatus::Failure
                    } else {
                        ExitStatus::Success
                    }
                }
                Err(error) => context.report_error(&error),
            }
        }
        Err(problem) => {
            context.report_problem(problem);
            ExitStatus::CouldNotStart
        }
    };
    let status = paths.iter().map(check).max().unwrap_or(ExitStatus::Success);
    if status == ExitStatus::CouldNotStart {
        Ok(status)
    } else {
        context.check_settings(&options).map(|()| status)
    }
}
