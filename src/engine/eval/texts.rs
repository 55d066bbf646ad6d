//! The built-ins that take texts apart.

use std::sync::LazyLock;

use unicode_segmentation::UnicodeSegmentation;

use super::data::DataContext;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::{text, wording};
use crate::model::grid::{Dir, Shared};
use crate::model::value::{List, Packed, Scalar, Text, Value};

/// About what a short text costs, apart from its characters.
const TEXT_OVERHEAD: usize = 128;

impl DataContext<'_> {
    /// A text that is about to be read from end to end.
    pub fn scanned<'v>(&mut self, text: &'v Value) -> Result<&'v str, Problem> {
        self.budget
            .spend(text.as_str().len() / 64)
            .map(|()| text.as_str())
    }

    /// A text whose characters are about to be counted.
    pub fn counted<'v>(&mut self, text: &'v Value) -> Result<&'v Text, Problem> {
        self.budget
            .reserve(text.as_text().cost_of_counting())
            .map(|()| text.as_text())
    }

    pub fn split(&mut self, text: &str, separator: &str) -> Result<Value, Problem> {
        if separator.is_empty() && text.is_ascii() && !text.contains('\r') {
            self.budget.reserve(text.len() * size_of::<Value>())?;
            return Ok(Value::list((0..text.len()).map(|at| part(&text[at..=at]))));
        }
        let parts = || -> Box<dyn Iterator<Item = &str>> {
            match *separator.as_bytes() {
                [] => Box::new(text.graphemes(true)),
                [byte] => Box::new(text.split(char::from(byte))),
                _ => Box::new(text.split(separator)),
            }
        };
        self.budget
            .reserve(parts().count() * TEXT_OVERHEAD + text.len())?;
        Ok(Value::list(parts().map(part)))
    }

    pub fn replace(&mut self, text: &Value, old: &str, new: &str) -> Result<Value, Problem> {
        if old.is_empty() {
            let problem = Problem::new(Code::BadValue, "the text to be replaced is empty");
            return Err(
                problem.help("`join(split(t, \"\"), sep)` puts something between the characters")
            );
        }
        let text = self.scanned(text)?;
        self.budget.reserve(
            text.matches(old)
                .count()
                .saturating_mul(new.len())
                .saturating_add(text.len()),
        )?;
        Ok(Value::text(text.replace(old, new)))
    }

    pub fn reverse_text(&mut self, text: &str) -> Result<Value, Problem> {
        self.budget.reserve(text.len())?;
        Ok(Value::text(text.graphemes(true).rev().collect::<String>()))
    }

    pub fn ints_in(&mut self, text: &Value) -> Result<Value, Problem> {
        let string = self.scanned(text)?;
        let mut ints = Vec::new();
        let mut end = 0;
        while let Some(digits) = string[end..]
            .find(|c: char| c.is_ascii_digit())
            .map(|at| end + at)
        {
            end = digits
                + string[digits..]
                    .bytes()
                    .take_while(u8::is_ascii_digit)
                    .count();
            // A statement that is pasted from a page may have the sign that printers use.
            let start = string[..digits]
                .strip_suffix(['-', '−'])
                .map_or(digits, str::len);
            let too_long = || {
                let message = format!(
                    "{} does not fit in 64 bits",
                    wording::clip(&string[start..end], 40)
                );
                within(
                    Problem::new(Code::Overflow, message),
                    text.as_text(),
                    start..end,
                )
            };
            self.budget.grow(&mut ints, 1)?;
            let number = string[digits..end]
                .parse::<i128>()
                .ok()
                .and_then(|n| (if start < digits { -n } else { n }).try_into().ok());
            ints.push(number.ok_or_else(too_long)?);
        }
        Ok(Value::List(Shared::new(List::of_words(Scalar::Int, ints))))
    }

    pub fn dirs_in(&mut self, text: &Value) -> Result<Value, Problem> {
        self.budget
            .reserve(text.as_str().len() * size_of::<i64>())?;
        let dir = |(at, c): (usize, char)| {
            Dir::of_character(c).map(Packed::pack).ok_or_else(|| {
                let problem = Problem::new(Code::BadValue, format!("`{c}` is not a direction"));
                within(
                    problem.help("each character is one of ^ > v < U R D L T B N E S W"),
                    text.as_text(),
                    at..at + c.len_utf8(),
                )
            })
        };
        let dirs = text
            .as_str()
            .char_indices()
            .filter(|(_, c)| !c.is_whitespace())
            .map(dir)
            .collect::<Result<_, Problem>>()?;
        Ok(Value::List(Shared::new(List::of_words(Scalar::Dir, dirs))))
    }
}

/// Says where in a text a problem is: by a note on its source, if that has the same bytes.
fn within(problem: Problem, text: &Text, range: std::ops::Range<usize>) -> Problem {
    match text.origin().filter(|origin| origin.indent == 0) {
        Some(origin) => {
            let start = origin.span.range().start;
            problem.note_at(
                "it stands at",
                Span::new(origin.span.source, start + range.start..start + range.end),
            )
        }
        None => problem.note(text::place_in(text.as_str(), range)),
    }
}

/// A part of a text. One that is a single ASCII character is made only once.
pub(super) fn part(part: &str) -> Value {
    static ASCII: LazyLock<Vec<Value>> =
        LazyLock::new(|| (0..128).map(|byte| Value::text(char::from(byte))).collect());
    if let [byte] = part.as_bytes() {
        ASCII[usize::from(*byte)].clone()
    } else {
        Value::text(part)
    }
}
