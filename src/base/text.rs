//! Text in one form, whatever its line ends, and places in it.

use crate::base::wording::clip;

/// Every line ending becomes `\n` and every no-break space a space. Byte-order marks go, since
/// files that were joined together have them in the middle.
pub(crate) fn normalize(mut text: String) -> String {
    if text.as_bytes().contains(&b'\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.is_ascii() {
        text = text
            .replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ")
            .replace('\u{feff}', "");
    }
    text
}

/// The bytes that [`normalize`] leaves of a character.
pub(crate) fn normal_length(c: char) -> usize {
    if c.is_ascii() {
        1
    } else {
        normalize(c.into()).len()
    }
}

/// The first line end of a text.
pub(crate) fn newline_of(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(ending) if ending.starts_with("\r\n") => "\r\n",
        Some(ending) if ending.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Walks a file's own text by offsets into its normalised form.
pub(crate) struct Cursor<'t> {
    rest: &'t str,
    at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, at: 0 }
    }

    pub fn rest(&self) -> &'t str {
        self.rest
    }

    pub fn take_to(&mut self, offset: usize) -> &'t str {
        let from = self.rest;
        while let Some(c) = self.rest.chars().next().filter(|_| self.at < offset) {
            self.rest = &self.rest[if self.rest.starts_with("\r\n") {
                2
            } else {
                c.len_utf8()
            }..];
            self.at += normal_length(c);
        }
        &from[..from.len() - self.rest.len()]
    }
}

/// The bytes of a text that are that part of it.
pub(crate) fn range_in(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Where some bytes of a text are, for one that has no source to point into.
pub(crate) fn place_in(text: &str, range: std::ops::Range<usize>) -> String {
    let before = &text[..range.start];
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    format!(
        "in line {line}, column {column} of this text: {}",
        clip(&text[range], 40)
    )
}
