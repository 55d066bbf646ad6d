//! The one style of a script. Only the blanks between tokens change, so comments, texts and
//! diagrams stay as they are.
//!
//! Blanks can matter: `f (x)` is a command and `f(x)` a call. So the result is parsed again, and a
//! statement that would read otherwise is laid out once more with its spaces only evened.

mod layout;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::base::diagnostic::{Code, Problem, SourceId, Span};
use crate::base::text::{self, Cursor};
use crate::lang::syntax::{Outline, outlines, outlines_in};

/// What to put in the place of a part of a text.
pub(crate) type Edit = (Range<usize>, String);

/// The changes that put a text in the style, in order; or its syntax errors.
pub(crate) fn edits(source: SourceId, text: &str) -> Result<Vec<Edit>, Vec<Problem>> {
    let before = outlines(source, text)?;
    let mut delicate = Vec::<Range<usize>>::new();
    loop {
        let edits = layout::edits(text, &before, &delicate);
        if edits.is_empty() {
            return Ok(edits);
        }
        let has_changed = |outline: &&Outline| {
            let Range { start, end } = outline.range;
            let own = &edits[edits.partition_point(|edit| edit.0.start <= start)
                ..edits.partition_point(|edit| edit.0.start < end)];
            let own: Vec<Edit> = own
                .iter()
                .map(|(range, new)| (range.start - start..range.end - start, new.clone()))
                .collect();
            let is_same =
                |after: Vec<Outline>| after.iter().map(|after| &after.shape).eq([&outline.shape]);
            !own.is_empty()
                && !outlines_in(source, &applied(&text[start..end], &own), text).is_ok_and(is_same)
        };
        let changed: Vec<Range<usize>> = before
            .iter()
            .filter(has_changed)
            .map(|outline| outline.range.clone())
            .collect();
        match changed.first() {
            None => return Ok(edits),
            Some(_) if delicate.is_empty() => delicate = changed,
            Some(range) => {
                let problem = Problem::new(
                    Code::Ambiguous,
                    "this cannot be formatted without changing how it is read",
                );
                return Err(vec![
                    problem
                        .at(Span::new(source, range.clone()))
                        .help("put brackets round its values"),
                ]);
            }
        }
    }
}

/// Makes edits in a text as it was written, with its own line ends, though their places are in its
/// normalised form.
pub(crate) fn applied(original: &str, edits: &[Edit]) -> String {
    let mut result = String::new();
    let mut cursor = Cursor::new(original);
    let usual = text::newline_of(original);
    for (range, new) in edits {
        result += cursor.take_to(range.start);
        let old = cursor.take_to(range.end);
        result += &new.replace(
            '\n',
            if old.contains(['\r', '\n']) {
                text::newline_of(old)
            } else {
                usual
            },
        );
    }
    result + cursor.rest()
}
