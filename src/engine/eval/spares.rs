//! Small lists, tuples and sets that have been let go, kept to be used again. A loop that makes and
//! drops one each round then neither allocates nor touches a count of owners.

use crate::model::grid::{CellSet, Shared};
use crate::model::value::{List, Tuple, Value};

/// Of each kind.
const MOST: usize = 8;

/// Nothing else owns any of them, and they own nothing.
#[derive(Default)]
pub(super) struct Spares {
    lists: Vec<Shared<List>>,
    tuples: Vec<Tuple>,
    sets: Vec<Shared<CellSet>>,
}

impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Spares {
    /// Puts a value in a place, and lets go of what was there.
    #[inline(always)]
    pub fn replace(&mut self, place: &mut Value, new: Value) {
        if matches!(place, Value::List(_) | Value::Tuple(_) | Value::Cells(_)) {
            self.keep(std::mem::replace(place, new));
        } else {
            place.replace(new);
        }
    }

    #[inline]
    pub fn keep(&mut self, value: Value) {
        match value {
            Value::List(mut list) => {
                if self.lists.len() < MOST
                    && Shared::get_mut(&mut list).is_some_and(List::clear_if_small)
                {
                    self.lists.push(list);
                }
            }
            Value::Tuple(tuple) => {
                if self.tuples.len() < MOST
                    && tuple.is_unique()
                    && tuple.iter().all(|part| part.scalar().is_some())
                {
                    self.tuples.push(tuple);
                }
            }
            Value::Cells(set) => {
                if self.sets.len() < MOST && set.is_unique() && set.weight() == 0 {
                    self.sets.push(set);
                }
            }
            other => drop(other),
        }
    }

    #[inline]
    pub fn list(&mut self) -> Value {
        Value::List(self.lists.pop().unwrap_or_default())
    }

    /// Its parts mean nothing, and own nothing.
    #[cfg(feature = "native")]
    #[inline(always)]
    pub fn blank_tuple(&mut self, count: usize) -> Tuple {
        match self.tuples.pop() {
            Some(spare) if spare.len() == count => spare,
            _ => Tuple::blank(count),
        }
    }

    /// Of values that it takes from where they are.
    #[inline]
    pub fn tuple(&mut self, parts: &mut [Value]) -> Value {
        Value::Tuple(match self.tuples.pop() {
            Some(mut spare) if spare.len() == parts.len() => {
                spare.change(|own| {
                    for (own, part) in own.iter_mut().zip(parts) {
                        match part.scalar() {
                            Some(kind) => own.replace_with_word(kind, part.word()),
                            None => own.replace(std::mem::take(part)),
                        }
                    }
                });
                spare
            }
            _ => Tuple::taking(parts),
        })
    }

    #[inline]
    pub fn set(&mut self, set: CellSet) -> Shared<CellSet> {
        let Some(mut spare) = self.sets.pop() else {
            return Shared::new(set);
        };
        *Shared::make_mut(&mut spare) = set;
        spare
    }
}
