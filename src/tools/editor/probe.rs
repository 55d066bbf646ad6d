//! For the tests and the fuzzer: asks everything of any text.

use std::path::Path;

use super::{Workspace, complete, rename, signatures};

/// Every question at a place. Each answer must lie in the text.
pub(super) fn ask_everything(text: &str, at: usize) {
    let path = Path::new("/a.grid");
    let files = Workspace::unsaved([(path, text)]);
    // Runs stop at their first look at the budget, which keeps this quick.
    files
        .cancel
        .store(true, std::sync::atomic::Ordering::Relaxed);
    let analysis = files.analyse(path);
    let mut ranges: Vec<_> = analysis
        .mistakes()
        .into_iter()
        .map(|finding| finding.range)
        .collect();
    ranges.extend(analysis.entries().into_iter().map(|entry| entry.range));
    ranges.extend(analysis.classes().into_iter().map(|class| class.0));
    ranges.extend(analysis.renamable(at));
    _ = (
        analysis.definition(at),
        signatures(&files, path, at),
        rename(&files, path, at, "zz", &[]),
    );
    ranges.extend(analysis.hover(at).map(|hover| hover.range));
    ranges.extend(
        files
            .analyse(path)
            .failures()
            .into_iter()
            .map(|finding| finding.range),
    );
    ranges.push(complete(&files, path, at).0);
    assert!(
        ranges.iter().all(|range| text.get(range.clone()).is_some()),
        "{text:?} at {at}: {ranges:?}"
    );
}

/// Also formats the text twice, if it parses.
#[cfg(fuzzing)]
#[allow(missing_docs)]
pub fn fuzz(text: &str) {
    use crate::base::diagnostic::{Code, SourceId};
    use crate::lang::format::{applied, edits};
    let text = &crate::base::text::normalize(text.into());
    ask_everything(text, text.floor_char_boundary(text.len() * 2 / 3));
    match edits(SourceId::INPUT, text) {
        Ok(first) => assert_eq!(
            edits(SourceId::INPUT, &applied(text, &first)).ok(),
            Some(Vec::new())
        ),
        Err(problems) => assert!(problems[0].code() != Code::Ambiguous),
    }
}
