//! Lists, which also serve as queues and heaps.

use std::hash::{Hash, Hasher};

use super::heap::Heap;
use super::{Order, Scalar, Value};
use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;

/// Scalars are kept as words, and all else as values, so at most one of the two vectors holds
/// anything. A list knows what its words are, and so can be read by code that was checked while its
/// type was unknown.
#[derive(Clone, Default, Debug)]
pub(crate) struct List {
    kind: Scalar,
    words: Vec<i64>,
    values: Vec<Value>,
    /// How many items at the front have been taken out; or [`IN_HEAP`], so that one test of a bound
    /// tells both.
    start: usize,
    heap: Option<Box<Heap>>,
}

const IN_HEAP: usize = usize::MAX;

/// Where native code finds its parts.
#[cfg(feature = "native")]
impl List {
    pub const KIND: usize = std::mem::offset_of!(Self, kind);
    pub const WORDS: usize = std::mem::offset_of!(Self, words);
    pub const VALUES: usize = std::mem::offset_of!(Self, values);
    pub const START: usize = std::mem::offset_of!(Self, start);
}

/// Which item to take out.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum End {
    First,
    Last,
    Least,
}

impl List {
    /// The gap at the front is closed once it is so much longer than the list.
    pub const GAP: usize = 64;

    pub fn of_words(kind: Scalar, words: Vec<i64>) -> Self {
        Self {
            kind,
            words,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        match &self.heap {
            None => self.words.len() + self.values.len() - self.start,
            Some(heap) => heap_len(heap),
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Empties it and keeps its room, unless that is much. Says whether it has.
    pub fn clear_if_small(&mut self) -> bool {
        let is_small = self.heap.is_none() && self.words.capacity() + self.values.capacity() <= 128;
        if is_small {
            self.words.clear();
            self.values.clear();
            self.start = 0;
        }
        is_small
    }

    /// For so many more words or values, if the budget has it. If not, adding them will say so.
    pub fn make_room(&mut self, of_words: bool, count: usize, budget: &mut Budget) {
        _ = if of_words {
            budget.grow(&mut self.words, count)
        } else {
            budget.grow(&mut self.values, count)
        };
    }

    pub fn bytes(&self) -> usize {
        self.len()
            * if self.words.is_empty() {
                size_of::<Value>()
            } else {
                size_of::<i64>()
            }
    }

    #[inline(always)]
    pub fn words(&self) -> &[i64] {
        self.words
            .get(self.start..)
            .unwrap_or_else(|| self.flat().map_or(&[], |flat| &flat.words))
    }

    #[inline(always)]
    pub fn values(&self) -> &[Value] {
        self.values
            .get(self.start..)
            .unwrap_or_else(|| self.flat().map_or(&[], |flat| &flat.values))
    }

    #[cold]
    fn flat(&self) -> Option<&Self> {
        self.heap.as_deref().map(Heap::flat)
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [i64] {
        self.leave_heap();
        self.words.get_mut(self.start..).unwrap_or_default()
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [Value] {
        self.leave_heap();
        self.values.get_mut(self.start..).unwrap_or_default()
    }

    #[inline(always)]
    fn leave_heap(&mut self) {
        #[cold]
        fn flatten(list: &mut List) {
            *list = list
                .heap
                .take()
                .map(|heap| heap.into_flat())
                .unwrap_or_default();
        }
        if self.start == IN_HEAP {
            flatten(self);
        }
    }

    /// An item that is a scalar.
    #[inline(always)]
    pub fn word(&self, at: usize) -> Option<i64> {
        #[cold]
        fn in_heap(list: &List, at: usize) -> Option<i64> {
            list.get(at).map(|item| item.word())
        }
        self.words
            .get(at.saturating_add(self.start))
            .copied()
            .or_else(|| in_heap(self, at))
    }

    /// An item that is no scalar, unless it is in a heap.
    #[inline(always)]
    pub fn borrow(&self, at: usize) -> Option<&Value> {
        self.values.get(at.saturating_add(self.start))
    }

    #[inline]
    pub fn get(&self, at: usize) -> Option<Value> {
        let word = || {
            Some(
                self.kind
                    .boxed(*self.words.get(at.saturating_add(self.start))?),
            )
        };
        self.borrow(at)
            .cloned()
            .or_else(word)
            .or_else(|| self.heap.as_ref()?.get(at))
    }

    pub fn iter(&self) -> impl Iterator<Item = Value> + Clone {
        let kind = self
            .heap
            .as_ref()
            .map_or(self.kind, |heap| heap.flat().kind);
        self.words()
            .iter()
            .map(move |&word| kind.boxed(word))
            .chain(self.values().iter().cloned())
    }

    /// There must be such an item.
    pub fn set(&mut self, at: usize, item: Value) {
        match self.words_mut().get_mut(at) {
            Some(word) => *word = item.word(),
            None => self.values_mut()[at] = item,
        }
    }

    /// A list of the same length, in order.
    pub fn sorted(&self, order: Order) -> Self {
        let plain = self.flat().unwrap_or(self);
        let mut words = plain.words().to_vec();
        let mut values =
            Vec::from_iter(plain.values().iter().map(|item| order.ranked(item.clone())));
        match plain.kind {
            Scalar::Int => words.sort_unstable(),
            kind => words.sort_unstable_by_key(|&word| order.rank_of_word(kind, word)),
        }
        values.sort_unstable();
        Self {
            values: values.into_iter().map(|item| item.value).collect(),
            ..Self::of_words(plain.kind, words)
        }
    }

    /// If it is a heap, a few items among which are its least and its greatest.
    pub fn extremes(&self, order: Order) -> Option<Self> {
        self.heap
            .as_deref()
            .filter(|heap| heap.order == order)
            .map(Heap::extremes)
    }

    #[inline(always)]
    pub fn pop(
        &mut self,
        end: End,
        order: Order,
        budget: &mut Budget,
    ) -> Result<Option<Value>, Problem> {
        if end == End::Least || self.start == IN_HEAP {
            return self.pop_from_heap(end, order, budget);
        }
        if self.is_empty() {
            return Ok(None);
        }
        if end == End::Last {
            return Ok(self
                .words
                .pop()
                .map(|word| self.kind.boxed(word))
                .or_else(|| self.values.pop()));
        }
        let item = match self.words.get(self.start) {
            Some(&word) => self.kind.boxed(word),
            None => std::mem::take(&mut self.values[self.start]),
        };
        self.start += 1;
        if self.start > Self::GAP + self.len() {
            self.close_gap();
        }
        Ok(Some(item))
    }

    #[cold]
    fn close_gap(&mut self) {
        self.words.drain(..self.start.min(self.words.len()));
        self.values.drain(..self.start.min(self.values.len()));
        self.start = 0;
    }

    #[inline(never)]
    fn pop_from_heap(
        &mut self,
        end: End,
        order: Order,
        budget: &mut Budget,
    ) -> Result<Option<Value>, Problem> {
        if end == End::Least && self.heap.as_ref().is_none_or(|heap| heap.order != order) {
            self.leave_heap();
            *self = Self {
                heap: Some(Box::new(Heap::new(order, std::mem::take(self)))),
                start: IN_HEAP,
                ..Self::default()
            };
        }
        self.heap
            .as_mut()
            .map_or(Ok(None), |heap| heap.pop(end, budget))
    }

    /// The plain list at whose end items are added.
    #[inline(always)]
    fn back(&mut self, budget: &mut Budget) -> Result<&mut Self, Problem> {
        #[cold]
        fn in_heap<'l>(list: &'l mut List, budget: &mut Budget) -> Result<&'l mut List, Problem> {
            list.heap
                .as_mut()
                .unwrap_or_else(|| unreachable!("its start says that it is a heap"))
                .added(budget)
        }
        if self.start == IN_HEAP {
            in_heap(self, budget)
        } else {
            Ok(self)
        }
    }

    #[inline(always)]
    pub fn push_word(
        &mut self,
        kind: Scalar,
        word: i64,
        budget: &mut Budget,
    ) -> Result<(), Problem> {
        let list = self.back(budget)?;
        budget.grow(&mut list.words, 1)?;
        list.kind = kind;
        list.words.push(word);
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, item: Value, budget: &mut Budget) -> Result<(), Problem> {
        if let Some(kind) = item.scalar() {
            return self.push_word(kind, item.word(), budget);
        }
        let list = self.back(budget)?;
        budget.grow(&mut list.values, 1)?;
        list.values.push(item);
        Ok(())
    }

    pub fn append(&mut self, more: &Self, budget: &mut Budget) -> Result<(), Problem> {
        let list = self.back(budget)?;
        let more = more.heap.as_deref().map_or(more, Heap::flat);
        let words = more.words();
        let values = more.values();
        budget.grow(&mut list.words, words.len())?;
        budget.grow(&mut list.values, values.len())?;
        list.kind = if words.is_empty() {
            list.kind
        } else {
            more.kind
        };
        list.words.extend_from_slice(words);
        list.values.extend_from_slice(values);
        Ok(())
    }
}

#[inline(never)]
fn heap_len(heap: &Heap) -> usize {
    heap.len()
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
