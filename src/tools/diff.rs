//! How two texts differ, line by line.

use std::fmt::Write;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT: usize = 3;

/// Some old lines, and the new ones in their place.
#[derive(Clone, PartialEq)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Each with its end.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

pub(crate) fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let range = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| Hunk {
            old: range(hunk.before),
            new: range(hunk.after),
        })
        .collect()
}

/// As `diff -u` gives it, for two texts with their names.
pub(crate) fn unified((old_name, old): (&str, &str), (new_name, new): (&str, &str)) -> String {
    let [old, new] = [old, new].map(lines);
    let mut out = format!("--- {old_name}\n+++ {new_name}\n");
    for near in hunks(&old, &new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let first = &near[0];
        let last = &near[near.len() - 1];
        let before = first.old.start.min(CONTEXT);
        let after = (old.len() - last.old.end).min(CONTEXT);
        let place = |start: usize, end: usize| match before + end - start + after {
            0 => format!("{start},0"),
            1 => format!("{}", start - before + 1),
            length => format!("{},{length}", start - before + 1),
        };
        _ = writeln!(
            out,
            "@@ -{} +{} @@",
            place(first.old.start, last.old.end),
            place(first.new.start, last.new.end)
        );
        let mut done = first.old.start - before;
        for hunk in near {
            show(' ', &old[done..hunk.old.start], &mut out);
            show('-', &old[hunk.old.clone()], &mut out);
            show('+', &new[hunk.new.clone()], &mut out);
            done = hunk.old.end;
        }
        show(' ', &old[done..done + after], &mut out);
    }
    out
}

fn show(sign: char, lines: &[&str], out: &mut String) {
    for line in lines {
        let end = if line.ends_with('\n') {
            ""
        } else {
            "\n\\ No newline at end of file\n"
        };
        _ = write!(out, "{sign}{line}{end}");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_diff_has_the_usual_form() {
        let diff = super::unified(("a", "1\n2\n3\n4\n5\n6"), ("b", "1\n2\n3\n4\nx\n6\n"));
        let expected = "--- a\n+++ b\n@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n-6\n\\ No newline at end of file\n+x\n+6\n";
        assert_eq!(diff, expected);
    }
}
