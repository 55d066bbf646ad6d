//! Whether two outputs agree, and how to show that they do not.

use std::path::Path;

use crate::base::diagnostic::Problem;
use crate::base::{encoding, escape, wording};
use crate::tools::system::files;

const MOST_LINES: usize = 60;

/// The text of a file in the one form.
pub(super) fn read(path: &Path) -> Result<String, Problem> {
    let decoded = encoding::decode_text(files::read(path)?);
    let (content, _) =
        decoded.map_err(|error| Problem::unreadable(&files::name_of(path), &error))?;
    Ok(content)
}

/// A golden file may lack its final newline, and nothing else.
pub(super) fn same_as_golden(golden: &str, actual: &str) -> bool {
    golden == actual
        || (!golden.ends_with('\n')
            && !golden.is_empty()
            && actual.strip_suffix('\n') == Some(golden))
}

/// As judges compare: white space at the end of a line, and blank lines at the end, do not count.
pub(super) fn same_to_a_judge(expected: &[u8], actual: &[u8]) -> bool {
    fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
        bytes
            .trim_ascii_end()
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii_end)
    }
    lines(expected).eq(lines(actual))
}

/// The text, without the white space that a judge ignores.
pub(super) fn trimmed(bytes: &[u8]) -> String {
    encoding::decode(bytes.into())
        .0
        .trim_ascii_end()
        .split('\n')
        .map(str::trim_ascii_end)
        .collect::<Vec<_>>()
        .join("\n")
}

/// A line that says where a program's output first departs from the answer.
pub(super) fn first_difference(expected: &str, actual: &str) -> String {
    fn differing<'t>(
        mut a: impl Iterator<Item = &'t str>,
        mut b: impl Iterator<Item = &'t str>,
    ) -> Option<(usize, [Option<&'t str>; 2])> {
        (1..)
            .map(|n| (n, [a.next(), b.next()]))
            .take_while(|(_, pair)| *pair != [None, None])
            .find(|(_, [a, b])| a != b)
    }
    let [expected, actual] = [expected, actual].map(|text| trimmed(text.as_bytes()));
    let Some((line, lines)) = differing(expected.lines(), actual.lines()) else {
        return String::new();
    };
    let mut place = format!("line {line}");
    let mut parts = lines;
    let mut nothing = "no more lines";
    if let [Some(a), Some(b)] = lines {
        match differing(a.split_whitespace(), b.split_whitespace()) {
            Some((word, words)) if a.contains(' ') || b.contains(' ') => {
                place = format!("{place}, word {word}");
                parts = words;
                nothing = "the end of the line";
            }
            _ if a.len().max(b.len()) > 20 => {
                let same = a
                    .chars()
                    .zip(b.chars())
                    .take_while(|(a, b)| a == b)
                    .map(|(c, _)| c.len_utf8())
                    .sum::<usize>();
                place = format!("{place}, column {}", a[..same].chars().count() + 1);
                parts = [Some(&a[same..]), Some(&b[same..])];
            }
            _ => {}
        }
    }
    let [expected, actual] = parts.map(|part| {
        part.map_or(nothing.into(), |part| {
            format!("`{}`", wording::clip(part, 30))
        })
    });
    escape::printable(&format!(
        "the outputs first differ at {place}: expected {expected}, found {actual}\n"
    ))
}

pub(super) fn diff(expected: (&str, &str), actual: (&str, &str)) -> String {
    // A space at the end of a line may be the whole difference.
    let visible = |text: &str| {
        text.lines()
            .map(|line| {
                format!(
                    "{}{}\n",
                    line.trim_end_matches(' '),
                    "·".repeat(line.len() - line.trim_end_matches(' ').len())
                )
            })
            .collect::<String>()
    };
    let old = visible(expected.1);
    let new = visible(actual.1);
    excerpt(&crate::tools::diff::unified(
        (expected.0, &old),
        (actual.0, &new),
    ))
}

/// The start of a long text, safe to show.
pub(super) fn excerpt(text: &str) -> String {
    let shown: String = text
        .lines()
        .take(MOST_LINES)
        .map(|line| escape::printable(&wording::clip(line, 200)) + "\n")
        .collect();
    match text.lines().count().saturating_sub(MOST_LINES) {
        0 => shown,
        more => format!("{shown}({})\n", wording::counted(more, "more line")),
    }
}

/// An excerpt under a heading.
pub(super) fn section(heading: &str, text: &str) -> String {
    let lines: String = excerpt(text)
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect();
    if lines.is_empty() {
        format!("{heading}: nothing\n")
    } else {
        format!("{heading}:\n{lines}")
    }
}
