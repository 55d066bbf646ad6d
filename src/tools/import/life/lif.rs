//! Life 1.05, which has pictures that each start at a `#P x y`, and Life 1.06, which has a line
//! `x y` for each cell.

use super::{LifeRule, Pattern, Read, coordinates};
use crate::tools::import::{damaged, lines, unsupported};

fn is_header(line: &str) -> bool {
    line.get(..7)
        .is_some_and(|start| start.eq_ignore_ascii_case("#Life 1"))
}

/// Older files have no header. Unlike a row of Sokoban, their `#` lines have a letter and then a
/// space, or nothing.
pub(in crate::tools::import) fn is_likely(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_directive = |line: &str| {
        matches!(
            line.as_bytes(),
            [b'#', b'A'..=b'Z'] | [b'#', b'A'..=b'Z', b' ', ..]
        )
    };
    let is_row = |line: &str| line.chars().all(|c| ".*Oo".contains(c));
    lines
        .clone()
        .take_while(|line| line.starts_with('#'))
        .any(is_header)
        || (lines.clone().any(is_directive)
            && lines.clone().any(is_row)
            && lines.all(|line| is_directive(line) || is_row(line)))
}

pub(in crate::tools::import) fn read(text: &str) -> Read {
    let mut pattern = Pattern::default();
    let mut left = 0;
    let mut row = 0;
    for line in lines(text)
        .map(|(_, line)| line.trim())
        .filter(|line| !line.is_empty() && !is_header(line))
    {
        let place = crate::base::text::range_in(text, line);
        if let Some(directive) = line.strip_prefix('#') {
            match directive.split_at_checked(1).unwrap_or(("", directive)) {
                ("N", "") => pattern.rule = LifeRule::default(),
                ("N", name) => pattern.note(Some(name), name),
                ("R" | "r", rule) => pattern.rule = LifeRule::read(rule, place)?,
                ("P", "") => [left, row] = [0, 0],
                ("P", corner) if let Some(corner) = coordinates(corner) => [left, row] = corner,
                ("P", _) => return damaged("this is not `#P` and two numbers", place),
                ("I" | "B", name) if name.starts_with(' ') => {
                    return unsupported("it is built from named parts, in Xlife's format", place);
                }
                (_, note) => pattern.note(note.trim_start().strip_prefix("Name:"), note),
            }
        } else if let Some([x, y]) = coordinates(line) {
            pattern.add(x..x + 1, y, place)?;
        } else if line.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            return damaged("this is not the two numbers of a cell", place);
        } else {
            pattern.add_row((place.start, line), left, row)?;
            row += 1;
        }
    }
    Ok(pattern)
}
