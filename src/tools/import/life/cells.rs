//! A pattern as one picture, with notes after `!`.

use super::{Pattern, Read};
use crate::tools::import::lines;

pub(in crate::tools::import) fn is_likely(text: &str) -> bool {
    let mut body = lines(text)
        .map(|(_, line)| line.trim_end())
        .filter(|line| !line.starts_with('!'));
    let is_row = |line: &str| line.chars().all(|c| ".O*".contains(c));
    // A position of Othello with white's discs alone is 65 characters long.
    let has_life = |line: &str| is_row(line) && line.contains(['O', '*']) && line.len() != 65;
    (text.starts_with('!') || body.clone().all(is_row)) && body.any(has_life)
}

pub(in crate::tools::import) fn read(text: &str) -> Read {
    let mut pattern = Pattern::default();
    let mut row = 0;
    for (offset, line) in lines(text) {
        if let Some(note) = line.strip_prefix('!') {
            pattern.note(note.strip_prefix("Name:"), note);
        } else {
            pattern.add_row((offset, line.trim_end()), 0, row)?;
            row += 1;
        }
    }
    Ok(pattern)
}
