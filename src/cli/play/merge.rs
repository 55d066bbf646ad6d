//! The page's text of a script and its file's, merged line by line.

use serde::Serialize;

use crate::base::text;
use crate::tools::diff::{self, Hunk};

/// A run of lines.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Section {
    Agreed(String),
    Conflict { ours: String, theirs: String },
}

/// `base` is the text that both started from. Without it nobody can tell who changed a line, so
/// each difference is a conflict.
pub(super) fn merge(base: Option<&str>, ours: &str, theirs: &str) -> Vec<Section> {
    let ours = ended(ours);
    let theirs = ended(theirs);
    let mut sections = match base {
        Some(base) => three_way(&ended(base), &ours, &theirs),
        None => two_way(&ours, &theirs),
    };
    sections.retain(|section| !matches!(section, Section::Agreed(text) if text.is_empty()));
    sections
}

/// A last line with no end would run into a line that the other side has added.
fn ended(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') {
        text.into()
    } else {
        format!("{text}\n")
    }
}

/// Lines of the base, and what one side has in their place.
struct Change<'a> {
    old: std::ops::Range<usize>,
    new: &'a [&'a str],
    is_ours: bool,
}

impl Change<'_> {
    fn clashes_with(&self, next: &Self) -> bool {
        let overlaps = next.old.start < self.old.end || next.old == self.old;
        // It may be one addition, which both sides have.
        let repeats =
            next.old.start == self.old.end && next.new.iter().any(|line| self.new.contains(line));
        overlaps || repeats
    }
}

fn three_way(base: &str, ours: &str, theirs: &str) -> Vec<Section> {
    let [base, ours, theirs] = [base, ours, theirs].map(diff::lines);
    let mut changes = Vec::new();
    for (side, is_ours) in [(&ours, true), (&theirs, false)] {
        for Hunk { old, new } in diff::hunks(&base, side) {
            changes.push(Change {
                old,
                new: &side[new],
                is_ours,
            });
        }
    }
    changes.sort_by_key(|change| (change.old.start, change.old.end));

    let mut sections = Vec::new();
    let mut done = 0;
    let mut rest = &changes[..];
    while let Some(first) = rest.first() {
        sections.push(Section::Agreed(base[done..first.old.start].concat()));
        done = first.old.end;
        let mut touching = 1;
        while let Some(next) = rest.get(touching).filter(|next| next.old.start <= done) {
            done = done.max(next.old.end);
            touching += 1;
        }
        sections.push(settle(&base[..done], &rest[..touching]));
        rest = &rest[touching..];
    }
    sections.push(Section::Agreed(base[done..].concat()));
    sections
}

/// Some changes that touch, the last of which ends where `base` does. All are made, unless a line
/// has two.
fn settle(base: &[&str], changes: &[Change]) -> Section {
    let with = |is_made: &dyn Fn(&Change) -> bool| {
        let mut text = String::new();
        let mut done = changes[0].old.start;
        for change in changes.iter().filter(|change| is_made(change)) {
            text += &base[done..change.old.start].concat();
            text += &change.new.concat();
            done = change.old.end;
        }
        text + &base[done..].concat()
    };
    let ours = with(&|change| change.is_ours);
    let theirs = with(&|change| !change.is_ours);
    if ours == theirs {
        Section::Agreed(ours)
    } else if changes
        .array_windows()
        .any(|[first, next]| first.clashes_with(next))
    {
        Section::Conflict { ours, theirs }
    } else {
        Section::Agreed(with(&|_| true))
    }
}

fn two_way(ours: &str, theirs: &str) -> Vec<Section> {
    let [ours, theirs] = [ours, theirs].map(diff::lines);
    let mut sections = Vec::new();
    let mut done = 0;
    for Hunk { old, new } in diff::hunks(&ours, &theirs) {
        sections.push(Section::Agreed(ours[done..old.start].concat()));
        done = old.end;
        sections.push(Section::Conflict {
            ours: ours[old].concat(),
            theirs: theirs[new].concat(),
        });
    }
    sections.push(Section::Agreed(ours[done..].concat()));
    sections
}

/// The page sees a file's text normalised. This gives its `edited` text with the other lines as
/// they are `written`, and with the file's line ends.
pub(super) fn as_written(written: &str, edited: &str) -> String {
    let newline = text::newline_of(written);
    let normal = text::normalize(written.into());
    let old = diff::lines(&normal);
    let new = diff::lines(edited);
    let mut cursor = text::Cursor::new(written);
    let mut offset = 0;
    let mut take = |lines: &[&str]| {
        offset += lines.iter().map(|line| line.len()).sum::<usize>();
        cursor.take_to(offset)
    };
    let mut whole = String::new();
    let mut done = 0;
    for hunk in diff::hunks(&old, &new) {
        whole += take(&old[done..hunk.old.start]);
        done = hunk.old.end;
        take(&old[hunk.old]);
        whole += &new[hunk.new].concat().replace('\n', newline);
    }
    whole + cursor.rest()
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform8;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Section, as_written, merge};

    /// With each conflict as `<ours|theirs>`.
    fn merged(base: Option<&str>, ours: &str, theirs: &str) -> String {
        let text = |part| match part {
            Section::Agreed(lines) => lines,
            Section::Conflict { ours, theirs } => format!("<{ours}|{theirs}>"),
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
        assert_eq!(
            merged(base, "a\nb\nc\n1\n", "a\nb\nc\n2\n"),
            "a\nb\nc\n<1\n|2\n>"
        );
        assert_eq!(merged(None, "A\nb\nc\n", "a\nb\n"), "<A\n|a\n>b\n<c\n|>");
    }

    #[test]
    fn changes_to_neighbouring_lines_are_both_made_and_none_twice() {
        let base = Some("a\nb\nc\n");
        assert_eq!(merged(base, "A\nb\nC\n", "a\nB\nc\n"), "A\nB\nC\n");
        assert_eq!(
            merged(base, "a\nB\nc\n", "a\n1\nb\n2\nc\n"),
            "a\n1\nB\n2\nc\n"
        );
        assert_eq!(merged(base, "a\nc\n", "a\nb\nC\n"), "a\nC\n");
        assert_eq!(
            merged(base, "a\nB\n1\nc\n", "a\nb\n1\nc\n"),
            "a\n<B\n1\n|b\n1\n>c\n"
        );
        assert_eq!(merged(base, "c\n", "a\n1\nb\nc\n"), "<|a\n1\nb\n>c\n");
    }

    #[test]
    fn a_last_line_with_no_end_stays_a_line() {
        assert_eq!(merged(Some("a\nb\n"), "a\nB", "a\nb\nc\n"), "a\nB\nc\n");
        assert_eq!(merged(Some("a\nb"), "a\nb\nc", "a\nB"), "a\nB\nc\n");
    }

    #[test]
    fn lines_that_were_not_edited_are_saved_as_they_were_written() {
        assert_eq!(
            as_written("a\u{a0}b\r\nc\r\nd\n", "a b\nC\n\nd\n"),
            "a\u{a0}b\r\nC\r\n\r\nd\n"
        );
    }

    /// Each of the lines `0` to `7` is kept, dropped, replaced or added to. New lines start with
    /// the `side`.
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
