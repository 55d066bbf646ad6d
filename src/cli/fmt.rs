//! `lagno fmt`.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Code, Problem, Source, Sources};
use crate::base::encoding::{self, Encoding};
use crate::base::{escape, text};
use crate::lang::format;
use crate::tools::diff;
use crate::tools::system::context::Context;
use crate::tools::system::status::{Completion, ExitStatus};
use crate::tools::system::{files, walk};

pub(super) fn fmt(context: &Context, paths: &[PathBuf], check: bool) -> Completion {
    let here = [PathBuf::from(".")];
    let mut scripts = Vec::new();
    for path in if paths.is_empty() { &here[..] } else { paths } {
        scripts.extend(if files::is_standard_input(path) {
            vec![path.clone()]
        } else {
            walk::scripts_under(path)?
        });
    }
    context.catch_signals(crate::tools::system::signals::Policy::Piped);
    let one = |path: &PathBuf| {
        one_file(context, path, check).unwrap_or_else(|problem| {
            context.report_problem(problem);
            ExitStatus::CouldNotStart
        })
    };
    Ok(scripts.iter().map(one).max().unwrap_or(ExitStatus::Success))
}

fn one_file(context: &Context, path: &Path, check: bool) -> Completion {
    let name = files::name_of(path);
    let bytes = files::read(path)?;
    let encoding = Encoding::of(&bytes);
    let mut sources = Sources::default();
    let original = encoding.decode(&bytes);
    if original.contains('\0') {
        return Err(Problem::unreadable(
            &name,
            &std::io::Error::other(encoding::ZERO_BYTE),
        ));
    }
    let (id, source) = sources.add(Source::new(
        &name,
        None,
        text::normalize(original.to_string()),
    ));
    let edits = match format::edits(id, &source.text) {
        Ok(edits) => edits,
        Err(problems) => {
            for problem in problems {
                context.report(&problem.resolve(&sources));
            }
            return Ok(ExitStatus::CouldNotStart);
        }
    };
    let is_piped = files::is_standard_input(path);
    if edits.is_empty() && (check || !is_piped) {
        return Ok(ExitStatus::Success);
    }
    if check {
        let formatted = format::applied(&source.text, &edits);
        let diff = diff::unified((&name, &source.text), (&name, &formatted));
        // A tab may be all that differs.
        context.print(&escape::printable(&diff.replace('\t', "→")));
        return Ok(ExitStatus::Failure);
    }
    let bytes = encoding
        .rewritten(&bytes, &format::applied(&original, &edits))
        .ok_or_else(|| {
            Problem::new(
                Code::Unwritable,
                format!("cannot write {name} back in its own encoding"),
            )
            .help("save it as UTF-8")
        })?;
    if is_piped {
        Ok(context.write(&bytes))
    } else {
        files::replace(path, &bytes).map(|()| ExitStatus::Success)
    }
}
