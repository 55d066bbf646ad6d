//! `lagno fmt`.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::{Outcome, Status, files, walk};
use crate::diagnostic::{Code, Problem, Source, Sources};
use crate::encoding::{self, Encoding};
use crate::format;
use crate::text;

pub(super) fn fmt(context: &Context, paths: &[PathBuf], check: bool) -> Outcome {
    let here = [PathBuf::from(".")];
    let mut scripts = Vec::new();
    for path in if paths.is_empty() { &here[..] } else { paths } {
        scripts.extend(if files::is_standard_input(path) { vec![path.clone()] } else { walk::scripts_under(path)? });
    }
    context.catch_signals(super::signals::Policy::Piped);
    let one = |path: &PathBuf| {
        one_file(context, path, check).unwrap_or_else(|problem| {
            context.report_problem(problem);
            Status::CouldNotStart
        })
    };
    Ok(scripts.iter().map(one).max().unwrap_or(Status::Success))
}

fn one_file(context: &Context, path: &Path, check: bool) -> Outcome {
    let (name, bytes) = (files::name_of(path), files::read(path)?);
    let (encoding, mut sources) = (Encoding::of(&bytes), Sources::default());
    let original = encoding.decode(&bytes);
    if original.contains('\0') {
        return Err(Problem::unreadable(&name, &std::io::Error::other(encoding::ZERO_BYTE)));
    }
    let (id, source) = sources.add(Source::new(&name, None, text::normalize(original.to_string())));
    let edits = match format::edits(id, &source.text) {
        Ok(edits) => edits,
        Err(problems) => {
            problems.into_iter().for_each(|problem| context.report(&problem.resolve(&sources)));
            return Ok(Status::CouldNotStart);
        }
    };
    let is_piped = files::is_standard_input(path);
    if edits.is_empty() && (check || !is_piped) {
        return Ok(Status::Success);
    }
    if check {
        let formatted = format::applied(&source.text, &edits);
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_secs(1))
            .diff_lines(&source.text, &formatted);
        // A tab may be all that differs.
        context.print(&text::printable(&diff.unified_diff().header(&name, &name).to_string().replace('\t', "→")));
        return Ok(Status::Failure);
    }
    let bytes = encoding.rewritten(&bytes, &format::applied(&original, &edits)).ok_or_else(|| {
        Problem::new(Code::Unwritable, format!("cannot write {name} back in its own encoding")).help("save it as UTF-8")
    })?;
    if is_piped { Ok(context.write(&bytes)) } else { files::replace(path, &bytes).map(|()| Status::Success) }
}
