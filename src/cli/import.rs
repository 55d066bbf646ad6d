//! `lagno import`.

use std::path::Path;

use crate::base::diagnostic::{Code, Problem, Sources, usage};
use crate::base::{limits, wording};
use crate::tools::import::{Collection, Format};
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::status::{Completion, ExitStatus};

pub(super) fn import(
    context: &Context,
    path: &Path,
    pick: Option<usize>,
    as_levels: bool,
    format: Option<Format>,
) -> Completion {
    let name = files::name_of(path);
    let collection = Collection::read(&name, files::read(path)?, format)?;
    if let Some(guess) = collection.guessed_encoding {
        context.report_problem(Problem::guessed_encoding(&name, guess));
    }
    if let Some(pick) = pick.filter(|pick| !(1..=collection.count()).contains(pick)) {
        let message = format!(
            "there is no {} {pick}: {name} holds {}",
            collection.noun(),
            collection.count()
        );
        return Err(usage(message).help("`--pick` counts from 1"));
    }
    if as_levels && collection.noun() != "level" {
        return Err(usage(format!(
            "--levels is for Sokoban, and {name} holds {}s",
            collection.noun()
        ))
        .help("leave it out"));
    }
    let printed = context.print(&if as_levels {
        collection.levels()
    } else {
        collection.script(pick)
    });
    if let Some(warning) = collection.warning(pick) {
        context.report_problem(warning);
    }

    let mut sources = Sources::default();
    let (source, _) = sources.add(collection.source.clone());
    let mut refusals = collection.refusals(pick, source);
    let shown = refusals
        .by_ref()
        .take(limits::DIAGNOSTICS.most)
        .map(|problem| context.report(&problem.resolve(&sources)))
        .count();
    if let more @ 1.. = refusals.count() {
        let problem = Problem::new(
            Code::BadRecord,
            format!(
                "{name} has {} that cannot be imported",
                wording::counted(more, &format!("more {}", collection.noun()))
            ),
        );
        context.report_problem(problem.help("the script has a comment in the place of each"));
    }
    Ok(if shown > 0 {
        ExitStatus::Failure
    } else {
        printed
    })
}
