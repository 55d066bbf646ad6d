//! Lists.

use std::hash::{Hash, Hasher};

use super::{Scalar, Value};
use crate::budget::Budget;
use crate::diagnostic::Problem;

/// Scalars are kept as words, and all else as values, so at most one of the two vectors holds anything.
/// A list knows what its words are, and so can be read by code that was checked while its type was unknown.
#[derive(Clone, Default, Debug)]
pub(crate) struct List {
    kind: Scalar,
    words: Vec<i64>,
    values: Vec<Value>,
}

impl List {
    pub fn of_words(kind: Scalar, words: Vec<i64>) -> Self {
        Self { kind, words, values: Vec::new() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.words.len() + self.values.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.words()) + size_of_val(self.values())
    }

    #[inline(always)]
    pub fn words(&self) -> &[i64] {
        &self.words
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [i64] {
        &mut self.words
    }

    #[inline(always)]
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [Value] {
        &mut self.values
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<Value> {
        self.values.get(at).cloned().or_else(|| Some(self.kind.boxed(*self.words.get(at)?)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> + Clone {
        self.words.iter().map(|&word| self.kind.boxed(word)).chain(self.values.iter().cloned())
    }

    /// There must be such an item.
    pub fn set(&mut self, at: usize, item: Value) {
        match self.words.get_mut(at) {
            Some(word) => *word = item.word(),
            None => self.values[at] = item,
        }
    }

    #[inline(always)]
    pub fn push_word(&mut self, kind: Scalar, word: i64, budget: &mut Budget) -> Result<(), Problem> {
        budget.grow(&mut self.words, 1)?;
        self.kind = kind;
        self.words.push(word);
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, item: Value, budget: &mut Budget) -> Result<(), Problem> {
        if let Some(kind) = item.scalar() {
            return self.push_word(kind, item.word(), budget);
        }
        budget.grow(&mut self.values, 1)?;
        self.values.push(item);
        Ok(())
    }

    pub fn append(&mut self, more: &Self, budget: &mut Budget) -> Result<(), Problem> {
        budget.grow(&mut self.words, more.words.len())?;
        budget.grow(&mut self.values, more.values.len())?;
        self.kind = if more.words.is_empty() { self.kind } else { more.kind };
        self.words.extend_from_slice(&more.words);
        self.values.extend_from_slice(&more.values);
        Ok(())
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        let mut list = Self::default();
        for item in items {
            match item.scalar() {
                Some(kind) => {
                    list.kind = kind;
                    list.words.push(item.word());
                }
                None => list.values.push(item),
            }
        }
        list
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.words() == other.words() && self.values() == other.values()
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.words(), self.values()).hash(state);
    }
}
