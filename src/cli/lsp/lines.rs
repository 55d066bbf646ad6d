//! The protocol's names for files and places, which are URIs, and lines with a count of code units.

use super::protocol::{self, Position, TextEdit};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::base::diagnostic::tidy;
use crate::base::text::{self, normal_length};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Utf8,
    Utf16,
}

impl Unit {
    pub fn count(self, text: &str) -> usize {
        if self == Self::Utf8 {
            text.len()
        } else {
            text.encode_utf16().count()
        }
    }
}

/// A text as the editor has it, and the way between its places and offsets into its normalised
/// form.
pub(super) struct LineIndex {
    written: Arc<str>,
    unit: Unit,
    /// Each line without its end, and its offset once normalised.
    lines: Vec<(Range<usize>, usize)>,
}

impl LineIndex {
    pub fn new(written: Arc<str>, unit: Unit) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        let mut offset = 0;
        loop {
            let end = written[start..]
                .find(['\r', '\n'])
                .map_or(written.len(), |length| start + length);
            lines.push((start..end, offset));
            if end == written.len() {
                return Self {
                    written,
                    unit,
                    lines,
                };
            }
            offset += written[start..end]
                .chars()
                .map(normal_length)
                .sum::<usize>()
                + 1;
            start = end
                + if written[end..].starts_with("\r\n") {
                    2
                } else {
                    1
                };
        }
    }

    /// The offset of a position in the text as it is written, and in the normalised one. One past
    /// an end is at it.
    pub fn offsets(&self, Position { line, character }: Position) -> (usize, usize) {
        let last = self.lines.len() - 1;
        let mut left = if line > last { usize::MAX } else { character };
        let (range, mut offset) = self.lines[line.min(last)].clone();
        for (at, c) in self.written[range.clone()].char_indices() {
            let Some(rest) = left.checked_sub(self.unit.count(c.encode_utf8(&mut [0; 4]))) else {
                return (range.start + at, offset);
            };
            left = rest;
            offset += normal_length(c);
        }
        (range.end, offset)
    }

    fn place(&self, offset: usize) -> Position {
        let line = self.lines.partition_point(|line| line.1 <= offset) - 1;
        let text = &self.written[self.lines[line].0.clone()];
        let mut at = self.lines[line].1;
        let has_reached = |c: char| {
            at += normal_length(c);
            at > offset
        };
        Position {
            line,
            character: self
                .unit
                .count(&text[..text.find(has_reached).unwrap_or(text.len())]),
        }
    }

    pub fn range(&self, range: &Range<usize>) -> protocol::Range {
        protocol::Range {
            start: self.place(range.start),
            end: self.place(range.end),
        }
    }

    pub fn edit(&self, range: &Range<usize>, new: &str) -> TextEdit {
        TextEdit {
            range: self.range(range),
            new_text: new.replace('\n', text::newline_of(&self.written)),
        }
    }
}

/// A document that is no file, such as `untitled:1`, is known by its URI alone.
pub(super) fn path_of(uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else {
        return percent_encode(uri.as_bytes(), NON_ALPHANUMERIC)
            .to_string()
            .into();
    };
    let local = rest
        .strip_prefix("//localhost/")
        .or(rest.strip_prefix("///"))
        .map_or(rest.into(), |local| format!("/{local}"));
    let path = percent_decode_str(&local).decode_utf8_lossy();
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    tidy(Path::new(&path[usize::from(has_drive)..]))
}

pub(super) fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_')
        .remove(b'~');
    let path = std::path::absolute(path)
        .unwrap_or(path.into())
        .to_string_lossy()
        .into_owned();
    let path = if cfg!(windows) {
        format!("/{}", path.replace('\\', "/"))
    } else {
        path
    };
    format!("file://{}", percent_encode(path.as_bytes(), ESCAPED))
}
