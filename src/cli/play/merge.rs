//! The page's text of a script and its file's, merged line by line.

use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffTag, DiffableStr, MergeResolution, TextDiff, TextMerge};

use crate::text;

/// A run of lines.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Part {
    Agreed(String),
    Conflict { ours: String, theirs: String },
}

/// `base` is the text that both started from. Without it nobody can tell who changed a line, so each difference is a
/// conflict.
pub(super) fn merge(base: Option<&str>, ours: &str, theirs: &str) -> Vec<Part> {
    let ours = ended(ours);
    let theirs = ended(theirs);
    match base {
        Some(base) => three_way(&ended(base), &ours, &theirs),
        None => two_way(&ours, &theirs),
    }
}

/// A last line with no end would run into a line that the other side has added.
fn ended(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.into() } else { format!("{text}\n") }
}

fn three_way(base: &str, ours: &str, theirs: &str) -> Vec<Part> {
    let merged = TextMerge::from_lines(base, ours, theirs);
    let mut parts = Vec::new();
    for region in merged.regions() {
        let base: Vec<&str> = region.base_range().filter_map(|line| merged.base_line(line)).collect();
        let ours: Vec<&str> = region.ours_range().filter_map(|line| merged.ours_line(line)).collect();
        let theirs: Vec<&str> = region.theirs_range().filter_map(|line| merged.theirs_line(line)).collect();
        let agreed = match region.resolution() {
            MergeResolution::Unchanged | MergeResolution::Ours | MergeResolution::Both => Some(ours.concat()),
            MergeResolution::Theirs => Some(theirs.concat()),
            _ => side_by_side(&base, &ours, &theirs),
        };
        parts
            .push(agreed.map_or_else(|| Part::Conflict { ours: ours.concat(), theirs: theirs.concat() }, Part::Agreed));
    }
    parts
}

/// Lines of the base, and what one side has in their place.
struct Hunk<'a> {
    old: Range<usize>,
    new: &'a [&'a str],
}

fn hunks<'a>(base: &[&'a str], side: &'a [&'a str]) -> impl Iterator<Item = Hunk<'a>> {
    let operations = similar::capture_diff_slices(Algorithm::Myers, base, side);
    let changes = operations.into_iter().filter(|operation| operation.tag() != DiffTag::Equal);
    changes.map(|change| Hunk { old: change.old_range(), new: &side[change.new_range()] })
}

impl Hunk<'_> {
    fn clashes_with(&self, next: &Self) -> bool {
        let overlaps = next.old.start < self.old.end || next.old == self.old;
        // It may be one addition, which both sides have.
        let repeats = next.old.start == self.old.end && next.new.iter().any(|line| self.new.contains(line));
        overlaps || repeats
    }
}

/// Like Git, `TextMerge` takes changes to neighbouring lines for a conflict. This makes both, if no line has two.
fn side_by_side(base: &[&str], ours: &[&str], theirs: &[&str]) -> Option<String> {
    let mut all: Vec<Hunk> = hunks(base, ours).chain(hunks(base, theirs)).collect();
    all.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));
    if all.windows(2).any(|pair| pair[0].clashes_with(&pair[1])) {
        return None;
    }
    let mut lines = base.to_vec();
    for hunk in all.into_iter().rev() {
        lines.splice(hunk.old, hunk.new.iter().copied());
    }
    Some(lines.concat())
}

fn two_way(ours: &str, theirs: &str) -> Vec<Part> {
    let diff = TextDiff::from_lines(ours, theirs);
    let mut parts = Vec::new();
    for operation in diff.ops() {
        let ours = operation.old_range().filter_map(|line| diff.old_slice(line)).collect();
        let theirs = operation.new_range().filter_map(|line| diff.new_slice(line)).collect();
        parts.push(match operation.tag() {
            DiffTag::Equal => Part::Agreed(ours),
            _ => Part::Conflict { ours, theirs },
        });
    }
    parts
}

/// The page sees a file's text normalised. This gives its `edited` text with the other lines as they are `written`,
/// and with the file's line ends.
pub(super) fn as_written(written: &str, edited: &str) -> String {
    let newline = text::newline_of(written);
    let written = written.tokenize_lines();
    let old: Vec<String> = written.iter().map(|&line| text::normalize(line.into())).collect();
    let new: Vec<String> = edited.split_inclusive('\n').map(Into::into).collect();
    let mut whole = String::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        match operation.tag() {
            DiffTag::Equal => whole += &written[operation.old_range()].concat(),
            _ => whole += &new[operation.new_range()].concat().replace('\n', newline),
        }
    }
    whole
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform8;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Part, as_written, merge};

    /// With each conflict as `<ours|theirs>`.
    fn merged(base: Option<&str>, ours: &str, theirs: &str) -> String {
        let text = |part| match part {
            Part::Agreed(lines) => lines,
            Part::Conflict { ours, theirs } => format!("<{ours}|{theirs}>"),
        };
        merge(base, ours, theirs).into_iter().map(text).collect()
    }

    #[test]
    fn only_changes_to_the_same_lines_conflict() {
        let base = Some("a\nb\nc\n");
        assert_eq!(merged(base, "A\nb\nc\n", "a\nB\nc\n"), "A\nB\nc\n");
        assert_eq!(merged(base, "A\nb\nc\n", "A\nb\n"), "A\nb\n");
        assert_eq!(merged(base, "a\n1\nc\n", "a\n2\nc\n"), "a\n<1\n|2\n>c\n");
        assert_eq!(merged(base, "a\nc\n", "a\n2\nc\n"), "a\n<|2\n>c\n");
        assert_eq!(merged(base, "a\nb\nc\n1\n", "a\nb\nc\n2\n"), "a\nb\nc\n<1\n|2\n>");
        assert_eq!(merged(None, "A\nb\nc\n", "a\nb\n"), "<A\n|a\n>b\n<c\n|>");
    }

    #[test]
    fn changes_to_neighbouring_lines_are_both_made_and_none_twice() {
        let base = Some("a\nb\nc\n");
        assert_eq!(merged(base, "A\nb\nC\n", "a\nB\nc\n"), "A\nB\nC\n");
        assert_eq!(merged(base, "a\nB\nc\n", "a\n1\nb\n2\nc\n"), "a\n1\nB\n2\nc\n");
        assert_eq!(merged(base, "a\nc\n", "a\nb\nC\n"), "a\nC\n");
        assert_eq!(merged(base, "a\nB\n1\nc\n", "a\nb\n1\nc\n"), "a\n<B\n1\n|b\n1\n>c\n");
        assert_eq!(merged(base, "c\n", "a\n1\nb\nc\n"), "<|a\n1\nb\n>c\n");
    }

    #[test]
    fn a_last_line_with_no_end_stays_a_line() {
        assert_eq!(merged(Some("a\nb\n"), "a\nB", "a\nb\nc\n"), "a\nB\nc\n");
        assert_eq!(merged(Some("a\nb"), "a\nb\nc", "a\nB"), "a\nB\nc\n");
    }

    #[test]
    fn lines_that_were_not_edited_are_saved_as_they_were_written() {
        assert_eq!(as_written("a\u{a0}b\r\nc\r\nd\n", "a b\nC\n\nd\n"), "a\u{a0}b\r\nC\r\n\r\nd\n");
    }

    /// Each of the lines `0` to `7` is kept, dropped, replaced or added to. New lines start with the `side`.
    fn edited(side: &str, edits: &[u8]) -> String {
        let line = |(n, edit)| match edit {
            &0 => String::new(),
            1 => format!("{side}{n}\n"),
            2 => format!("{n}\n{side}{n}\n"),
            _ => format!("{n}\n"),
        };
        edits.iter().enumerate().map(line).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_new_line_is_lost(ours in uniform8(0..7u8), theirs in uniform8(0..7u8)) {
            let base = edited("", &[3; 8]);
            let ours = edited("ours", &ours);
            let theirs = edited("theirs", &theirs);
            let merged = merged(Some(&base), &ours, &theirs);
            for line in ours.lines().chain(theirs.lines()).filter(|line| line.len() > 1) {
                prop_assert_eq!(merged.matches(line).count(), 1, "{} in {}", line, merged);
            }
        }
    }
}
