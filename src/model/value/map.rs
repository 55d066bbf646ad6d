//! Maps. One is a hash table, and its keys are sorted only when they are listed.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::OnceLock;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::order::Ranked;
use super::{Order, Scalar, Value};
use crate::base::budget::{Budget, refused_memory};
use crate::base::diagnostic::Problem;
use crate::model::grid::Shared;

/// The room that a key takes in a tree.
const BYTES_IN_ORDER: usize = 2 * size_of::<Ranked>();

/// As in a list, scalar keys are kept as words, apart from all others.
#[derive(Clone, Default, Debug)]
pub(crate) struct Map {
    kind: Scalar,
    /// The values of the words from 0 up, if those are many of the keys. A key that is missing has
    /// nothing.
    dense: Vec<Value>,
    in_dense: usize,
    words: HashTable<(i64, Value)>,
    /// Each key with its hash.
    values: HashTable<(u64, Value, Value)>,
    /// The keys once more, from when the first or last is asked for.
    in_order: OnceLock<Box<(Order, BTreeSet<Ranked>)>>,
}

/// A key that is ready to be looked up.
#[derive(Clone, Copy)]
pub(crate) enum Key<'v> {
    Word(Scalar, i64),
    Hashed(u64, &'v Value),
}

impl<'v> Key<'v> {
    #[inline(always)]
    pub fn of(key: &'v Value, budget: &mut Budget) -> Result<Self, Problem> {
        let Value::Text(text) = key else {
            return Self::of_other(key, budget);
        };
        budget.spend(text.as_str().len() / 256)?;
        let mut hasher = FixedState::default().build_hasher();
        hasher.write(text.as_str().as_bytes());
        Ok(Self::Hashed(hasher.finish(), key))
    }

    fn of_other(key: &'v Value, budget: &mut Budget) -> Result<Self, Problem> {
        key.charge(budget)?;
        Ok(match key.scalar() {
            Some(kind) => Self::Word(kind, key.word()),
            None => Self::Hashed(FixedState::default().hash_one(key), key),
        })
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Word(kind, word) => kind.boxed(word),
            Self::Hashed(_, key) => key.clone(),
        }
    }
}

#[inline(always)]
fn hash_of(word: i64) -> u64 {
    FixedState::default().hash_one(word)
}

#[inline(always)]
fn is_entry(hash: u64, key: &Value) -> impl Fn(&(u64, Value, Value)) -> bool {
    move |entry| {
        entry.0 == hash
            && (matches!((&entry.1, key), (Value::Text(a), Value::Text(b)) if Shared::ptr_eq(a, b))
                || entry.1 == *key)
    }
}

#[inline(always)]
fn is_there(value: &Value) -> bool {
    !matches!(value, Value::Nothing)
}

impl Map {
    #[inline]
    pub fn len(&self) -> usize {
        self.in_dense + self.words.len() + self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn bytes(&self) -> usize {
        let in_order = self
            .in_order
            .get()
            .map_or(0, |_| self.len() * BYTES_IN_ORDER);
        in_order
            + size_of_val(&self.dense[..])
            + self.words.allocation_size()
            + self.values.allocation_size()
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<&Value> {
        match key {
            Key::Word(_, word) if let Some(value) = self.dense.get(word as usize) => {
                Some(value).filter(|value| is_there(value))
            }
            Key::Word(_, word) => self
                .words
                .find(hash_of(word), |entry| entry.0 == word)
                .map(|entry| &entry.1),
            Key::Hashed(hash, key) => self
                .values
                .find(hash, is_entry(hash, key))
                .map(|entry| &entry.2),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut Value> {
        match key {
            Key::Word(_, word) if (word as usize) < self.dense.len() => {
                Some(&mut self.dense[word as usize]).filter(|value| is_there(value))
            }
            Key::Word(_, word) => self
                .words
                .find_mut(hash_of(word), |entry| entry.0 == word)
                .map(|entry| &mut entry.1),
            Key::Hashed(hash, key) => self
                .values
                .find_mut(hash, is_entry(hash, key))
                .map(|entry| &mut entry.2),
        }
    }

    /// The value of a key, which is first added if it is missing.
    #[inline(always)]
    pub fn entry(
        &mut self,
        key: Key,
        first: impl FnOnce() -> Value,
        budget: &mut Budget,
    ) -> Result<&mut Value, Problem> {
        let found = match key {
            Key::Word(_, word) if (word as usize) < self.dense.len() => {
                let value = &mut self.dense[word as usize];
                if !is_there(value) {
                    self.in_dense += 1;
                    value.replace(first());
                    keep_in_order(&mut self.in_order, key);
                }
                return Ok(value);
            }
            Key::Word(_, word) => self
                .words
                .find_bucket_index(hash_of(word), |entry| entry.0 == word),
            Key::Hashed(hash, key) => self.values.find_bucket_index(hash, is_entry(hash, key)),
        };
        let value = match (found, key) {
            (None, _) => return self.add(key, first(), budget),
            (Some(at), Key::Word(..)) => self.words.get_bucket_mut(at).map(|entry| &mut entry.1),
            (Some(at), Key::Hashed(..)) => self.values.get_bucket_mut(at).map(|entry| &mut entry.2),
        };
        Ok(value.unwrap_or_else(|| unreachable!("just found")))
    }

    #[inline(never)]
    fn add(&mut self, key: Key, value: Value, budget: &mut Budget) -> Result<&mut Value, Problem> {
        keep_in_order(&mut self.in_order, key);
        match key {
            Key::Word(kind, word) => {
                self.kind = kind;
                if self.words.len() == self.words.capacity() {
                    self.make_room(budget)?;
                }
                if (word as usize) < self.dense.len() {
                    return self.entry(key, || value, budget);
                }
                Ok(&mut self
                    .words
                    .insert_unique(hash_of(word), (word, value), |entry| hash_of(entry.0))
                    .into_mut()
                    .1)
            }
            Key::Hashed(hash, key) => {
                if self.values.len() == self.values.capacity() {
                    grow(&mut self.values, |entry| entry.0, budget)?;
                }
                Ok(&mut self
                    .values
                    .insert_unique(hash, (hash, key.clone(), value), |entry| entry.0)
                    .into_mut()
                    .2)
            }
        }
    }

    /// For one more word: in the dense part, if the keys would fill a quarter of a larger one.
    #[cold]
    fn make_room(&mut self, budget: &mut Budget) -> Result<(), Problem> {
        let size = (2 * self.len()).max(self.dense.len() * 3 / 2);
        let fits = |entry: &(i64, Value)| (entry.0 as usize) < size;
        if self.words.iter().any(fits)
            && self.in_dense + self.words.iter().filter(|entry| fits(entry)).count() >= size / 4
        {
            let more = size - self.dense.len();
            budget.grow(&mut self.dense, more)?;
            self.dense.resize_with(size, Value::default);
            for (word, value) in self.words.extract_if(|entry| fits(entry)) {
                self.dense[word as usize] = value;
                self.in_dense += 1;
            }
        }
        grow(&mut self.words, |entry| hash_of(entry.0), budget)
    }

    pub fn remove(&mut self, key: Key) {
        if let Some((order, keys)) = self.in_order.get_mut().map(Box::as_mut) {
            keys.remove(&order.ranked(key.to_value()));
        }
        match key {
            Key::Word(_, word) if let Some(value) = self.dense.get_mut(word as usize) => {
                self.in_dense -= usize::from(is_there(&std::mem::take(value)))
            }
            Key::Word(_, word) => {
                _ = self
                    .words
                    .find_entry(hash_of(word), |entry| entry.0 == word)
                    .map(|entry| entry.remove())
            }
            Key::Hashed(hash, key) => {
                _ = self
                    .values
                    .find_entry(hash, is_entry(hash, key))
                    .map(|entry| entry.remove())
            }
        }
        // Going through a map costs its room, not what it holds.
        if self.dense.len() + self.words.capacity() + self.values.capacity() > 16 * self.len() + 64
        {
            for entry in (0..)
                .zip(std::mem::take(&mut self.dense))
                .filter(|entry| is_there(&entry.1))
            {
                self.words
                    .insert_unique(hash_of(entry.0), entry, |entry| hash_of(entry.0));
            }
            self.in_dense = 0;
            self.words
                .shrink_to(2 * self.words.len(), |entry| hash_of(entry.0));
            self.values
                .shrink_to(2 * self.values.len(), |entry| entry.0);
        }
    }

    /// A map of the first and the last entry alone.
    pub fn ends(&self, order: Order, budget: &mut Budget) -> Result<Self, Problem> {
        let sort = || {
            Box::new((
                order,
                self.sorted(order)
                    .map(|(key, _)| order.ranked(key))
                    .collect::<BTreeSet<_>>(),
            ))
        };
        let kept = self.in_order.get().filter(|kept| kept.0 == order);
        if kept.is_none() {
            budget.reserve(self.len() * (BYTES_IN_ORDER + 160))?;
        }
        // A new board may have turned the order of cells round.
        let kept = self.in_order.get_or_init(sort);
        let resorted = OnceLock::new();
        let keys = if kept.0 == order {
            &kept.1
        } else {
            &resorted.get_or_init(sort).1
        };
        let mut ends = Self::default();
        for end in keys.first().into_iter().chain(keys.last()) {
            let key = Key::of(&end.value, budget)?;
            ends.entry(key, || self.get(key).cloned().unwrap_or_default(), budget)?;
        }
        Ok(ends)
    }

    fn by_word(&self) -> impl Iterator<Item = (i64, &Value)> {
        (0..)
            .zip(&self.dense)
            .filter(|entry| is_there(entry.1))
            .chain(self.words.iter().map(|entry| (entry.0, &entry.1)))
    }

    pub fn unordered(&self) -> impl Iterator<Item = (Value, &Value)> {
        let words = self
            .by_word()
            .map(|(word, value)| (self.kind.boxed(word), value));
        words.chain(
            self.values
                .iter()
                .map(|(_, key, value)| (key.clone(), value)),
        )
    }

    pub fn sorted(&self, order: Order) -> impl Iterator<Item = (Value, &Value)> {
        let mut words: Vec<_> = self
            .by_word()
            .map(|entry| (order.rank_of_word(self.kind, entry.0), entry))
            .collect();
        words.sort_unstable_by_key(|entry| entry.0);
        let mut values: Vec<_> = self
            .values
            .iter()
            .map(|(_, key, value)| (order.ranked(key.clone()), value))
            .collect();
        values.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let words = words
            .into_iter()
            .map(|(_, (word, value))| (self.kind.boxed(word), value));
        words.chain(values.into_iter().map(|(key, value)| (key.value, value)))
    }
}

#[inline(always)]
fn keep_in_order(in_order: &mut OnceLock<Box<(Order, BTreeSet<Ranked>)>>, key: Key) {
    if let Some((order, keys)) = in_order.get_mut().map(Box::as_mut) {
        keys.insert(order.ranked(key.to_value()));
    }
}

#[cold]
fn grow<T>(
    table: &mut HashTable<T>,
    rehash: impl Fn(&T) -> u64,
    budget: &mut Budget,
) -> Result<(), Problem> {
    budget.reserve(2 * table.allocation_size())?;
    table.try_reserve(1, rehash).map_err(|_| refused_memory())
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self
                .by_word()
                .all(|(word, value)| other.get(Key::Word(self.kind, word)) == Some(value))
            && self
                .values
                .iter()
                .all(|(hash, key, value)| other.get(Key::Hashed(*hash, key)) == Some(value))
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // A sum, since equal maps go through their keys in different orders.
        let hashes = self
            .unordered()
            .map(|entry| foldhash::quality::FixedState::default().hash_one(entry));
        state.write_u64(hashes.fold(0, u64::wrapping_add));
    }
}
