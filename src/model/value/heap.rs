//! A list that `pop_min` has been at: sorted items, and then those that were added since.

use std::collections::BTreeMap;
use std::collections::btree_map::OccupiedEntry;
use std::sync::OnceLock;

use super::order::Ranked;
use super::{End, List, Order, Value};
use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;

/// A tree, and not a binary heap, so that both ends are at hand and it can be listed without a
/// sort.
#[derive(Clone, Debug)]
pub(super) struct Heap {
    pub order: Order,
    /// Each item, and how many times it is there.
    sorted: BTreeMap<Ranked, usize>,
    count: usize,
    added: List,
    /// The sorted items one by one, once one in their middle has been asked for.
    indexed: OnceLock<List>,
    /// All of it as a plain list, once that has been asked for.
    flat: OnceLock<List>,
}

impl Heap {
    pub fn new(order: Order, added: List) -> Self {
        Self {
            order,
            sorted: BTreeMap::new(),
            count: 0,
            added,
            indexed: OnceLock::new(),
            flat: OnceLock::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count + self.added.len()
    }

    pub fn flat(&self) -> &List {
        self.flat
            .get_or_init(|| self.sorted_items().chain(self.added.iter()).collect())
    }

    fn sorted_items(&self) -> impl Iterator<Item = Value> {
        self.sorted
            .iter()
            .flat_map(|(item, &times)| std::iter::repeat_n(item.value.clone(), times))
    }

    pub fn into_flat(mut self) -> List {
        self.flat();
        self.flat.take().unwrap_or_default()
    }

    pub fn get(&self, at: usize) -> Option<Value> {
        match at.checked_sub(self.count) {
            Some(at) => self.added.get(at),
            None if at == 0 => self.ends().next(),
            None if at + 1 == self.count => self.ends().nth(1),
            None => self
                .indexed
                .get_or_init(|| self.sorted_items().collect())
                .get(at),
        }
    }

    fn ends(&self) -> impl Iterator<Item = Value> {
        [self.sorted.first_key_value(), self.sorted.last_key_value()]
            .into_iter()
            .flatten()
            .map(|end| end.0.value.clone())
    }

    /// The items among which are the least and the greatest.
    pub fn extremes(&self) -> List {
        self.ends().chain(self.added.iter()).collect()
    }

    /// The items after the sorted ones, to be changed.
    #[inline]
    pub fn added(&mut self, budget: &mut Budget) -> Result<&mut List, Problem> {
        // Listing it had no budget to spend.
        self.flat
            .take()
            .map_or(Ok(()), |flat| budget.spend(flat.len() / 8))?;
        Ok(&mut self.added)
    }

    pub fn pop(&mut self, end: End, budget: &mut Budget) -> Result<Option<Value>, Problem> {
        self.added(budget)?;
        self.indexed
            .take()
            .map_or(Ok(()), |indexed| budget.spend(indexed.len() / 8))?;
        while end == End::Least
            && let Some(item) = self.added.pop(End::Last, self.order, budget)?
        {
            item.charge(budget)?;
            *self.sorted.entry(self.order.ranked(item)).or_default() += 1;
            self.count += 1;
            budget.spend(1)?;
        }
        if self.count == 0 || (end == End::Last && !self.added.is_empty()) {
            return self.added.pop(
                if end == End::Last { end } else { End::First },
                self.order,
                budget,
            );
        }
        self.count -= 1;
        Ok(if end == End::Last {
            self.sorted.last_entry()
        } else {
            self.sorted.first_entry()
        }
        .map(take_one))
    }
}

fn take_one(mut entry: OccupiedEntry<Ranked, usize>) -> Value {
    *entry.get_mut() -= 1;
    if *entry.get() == 0 {
        entry.remove_entry().0.value
    } else {
        entry.key().value.clone()
    }
}
