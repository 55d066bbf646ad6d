//! The words and slots of a rule.

use std::fmt;

use super::Type;

/// The shape of a rule's commands. A rule that replaces another of the same types keeps its phrase.
#[derive(Debug)]
pub(crate) struct Phrase {
    pub rule: usize,
    pub parts: Vec<Part>,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Part {
    Word(String),
    Slot { ty: Type, single: bool },
}

impl PartialEq for Phrase {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Phrase {}

impl std::hash::Hash for Phrase {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.rule.hash(state);
    }
}

impl Phrase {
    /// Each slot's type, and whether it has a single value.
    pub fn slots(&self) -> impl Iterator<Item = (Type, bool)> {
        self.parts.iter().filter_map(|part| {
            if let Part::Slot { ty, single } = *part {
                Some((ty, single))
            } else {
                None
            }
        })
    }

    pub fn starts_with(&self, word: &str) -> bool {
        matches!(self.parts.first(), Some(Part::Word(first)) if first == word)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| {
            if let Part::Word(word) = part {
                Some(word.as_str())
            } else {
                None
            }
        })
    }
}

/// `place PIECE at CELL`.
impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |part: &Part| match part {
            Part::Word(word) => word.clone(),
            Part::Slot { ty, .. } => ty.to_string().to_uppercase(),
        };
        f.write_str(&self.parts.iter().map(part).collect::<Vec<_>>().join(" "))
    }
}
