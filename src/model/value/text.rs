//! Texts.

use std::collections::TryReserveError;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use unicode_segmentation::UnicodeSegmentation;

use crate::base::diagnostic::Verbatim;

/// Text that remembers where it was read, so that a mistake in a diagram or a move list can be
/// shown in place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    string: String,
    origin: Option<Verbatim>,
    /// Where each character ends, once that has been asked. `None` inside if each is one byte.
    ends: OnceLock<Option<Vec<usize>>>,
}

impl Text {
    pub fn new(string: String, origin: Option<Verbatim>) -> Self {
        Self {
            string,
            origin,
            ends: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn origin(&self) -> Option<Verbatim> {
        self.origin
    }

    /// The bytes that counting its characters has yet to allocate, at most.
    pub fn cost_of_counting(&self) -> usize {
        if self.ends.get().is_some() || self.string.is_ascii() {
            0
        } else {
            self.string.len() * size_of::<usize>()
        }
    }

    fn ends(&self) -> Option<&[usize]> {
        self.ends
            .get_or_init(|| (!self.string.is_ascii()).then(|| ends_from(&self.string, 0).collect()))
            .as_deref()
    }

    /// How many characters it has, as a reader counts them.
    pub fn count(&self) -> usize {
        self.ends().map_or(self.string.len(), <[usize]>::len)
    }

    #[inline]
    pub fn character(&self, at: usize) -> Option<&str> {
        self.characters(at, at)
    }

    /// From the `first` to the `last`, which is no earlier.
    #[inline]
    pub fn characters(&self, first: usize, last: usize) -> Option<&str> {
        let Some(ends) = self.ends() else {
            return self.string.get(first..=last);
        };
        let end = *ends.get(last)?;
        Some(&self.string[first.checked_sub(1).map_or(0, |before| ends[before])..end])
    }

    /// The place of the character that a byte is in.
    pub fn place_of(&self, byte: usize) -> usize {
        self.ends()
            .map_or(byte, |ends| ends.partition_point(|&end| end <= byte))
    }

    /// Whether that many more bytes fit without moving it.
    pub fn has_room(&self, more: usize) -> bool {
        self.string.capacity() - self.string.len() >= more
    }

    pub fn append(&mut self, more: &str) -> Result<(), TryReserveError> {
        self.string.try_reserve(more.len())?;
        self.string.push_str(more);
        self.origin = None;
        match self.ends.get_mut() {
            // What is added may join the last character.
            Some(Some(ends)) => {
                ends.pop();
                ends.extend(ends_from(&self.string, ends.last().copied().unwrap_or(0)));
            }
            Some(None) if !more.is_ascii() => _ = self.ends.take(),
            _ => {}
        }
        Ok(())
    }
}

fn ends_from(string: &str, start: usize) -> impl Iterator<Item = usize> {
    string[start..]
        .grapheme_indices(true)
        .map(move |(at, character)| start + at + character.len())
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.string == other.string
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.string.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_are_counted_alike_however_a_text_was_built() {
        let mut text = Text::default();
        for more in ["ab", "e", "\u{301}", "돌", "🇰", "🇷", "🇰", "", "x"] {
            text.append(more).unwrap();
            let characters = (0..=text.count()).map(|at| text.character(at));
            assert!(
                characters.eq(text.as_str().graphemes(true).map(Some).chain([None])),
                "{text:?}"
            );
        }
    }
}
