//! The checker's look-ups of local names and of rules, each in constant time however many there
//! are.

use std::sync::Arc;

use foldhash::HashMap;
use imbl::{OrdSet, Vector};

use super::scope::{Binding, Origin, SharedMap};
use crate::model::value::{Part, Phrase};

/// The names declared inside the open blocks.
#[derive(Default)]
pub(super) struct Locals {
    /// In order, each with the binding that it hides.
    declared: Vec<(String, Option<Binding>)>,
    visible: HashMap<String, Binding>,
}

impl Locals {
    pub fn get(&self, name: &str) -> Option<Binding> {
        self.visible.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(|local| local.0.as_str())
    }

    pub fn declare(&mut self, name: &str, binding: Binding) {
        self.declared
            .push((name.into(), self.visible.insert(name.into(), binding)));
    }

    pub fn count(&self) -> usize {
        self.declared.len()
    }

    /// Ends all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        for (name, hidden) in self.declared.drain(count..).rev() {
            match hidden {
                Some(binding) => self.visible.insert(name, binding),
                None => self.visible.remove(&name),
            };
        }
    }
}

/// The phrases of the rules, in the order of [`Phrase::rule`].
#[derive(Clone, Default)]
pub(super) struct Phrases {
    known: Vector<(Arc<Phrase>, Origin)>,
    by_wording: SharedMap<String, usize>,
    /// Which parts of a phrase are words, for each way that occurs.
    shapes: OrdSet<Vec<bool>>,
    first_words: OrdSet<String>,
}

fn word_of(part: &Part) -> Option<&str> {
    if let Part::Word(word) = part {
        Some(word)
    } else {
        None
    }
}

/// A phrase without the types of its slots. `None` is a slot.
fn wording<'w>(words: impl Iterator<Item = Option<&'w str>>) -> String {
    words.flat_map(|word| [word.unwrap_or("()"), " "]).collect()
}

impl Phrases {
    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Phrase> {
        self.known.iter().map(|known| &*known.0)
    }

    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.known.iter().map(|known| known.1)
    }

    pub fn one_starts_with(&self, word: &str) -> bool {
        self.first_words.contains(word)
    }

    /// The phrase with the same words in the same places, whatever its slots hold.
    pub fn worded_like(&self, parts: &[Part]) -> Option<&(Arc<Phrase>, Origin)> {
        self.by_wording
            .get(&wording(parts.iter().map(word_of)))
            .map(|&index| &self.known[index])
    }

    /// Adds a phrase, or replaces the one that is worded like it.
    pub fn set(&mut self, phrase: Arc<Phrase>, origin: Origin) {
        if let Some(known) = self.known.get_mut(phrase.rule) {
            *known = (phrase, origin);
            return;
        }
        let words = || phrase.parts.iter().map(word_of);
        self.by_wording.insert(wording(words()), phrase.rule);
        self.shapes
            .insert(words().map(|word| word.is_some()).collect());
        self.first_words.extend(words().take(1).flatten());
        self.known.push_back((phrase, origin));
    }

    /// The phrase that a row of `length` items spells, given each item's word if it is one. Where
    /// two fit, the one with a word in the first place where they differ wins.
    pub fn spelt_by<'w>(
        &self,
        length: usize,
        word_at: impl Fn(usize) -> Option<&'w str>,
    ) -> Option<&Arc<Phrase>> {
        let mut shapes = self
            .shapes
            .iter()
            .rev()
            .filter(|shape| shape.len() == length);
        let index = shapes.find_map(|shape| {
            let words = shape
                .iter()
                .enumerate()
                .map(|(n, &is_word)| is_word.then(|| word_at(n).unwrap_or("")));
            self.by_wording.get(&wording(words))
        });
        index.map(|&index| &self.known[index].0)
    }
}
