//! Numbers for the values of states that are more than a word, so that a search can treat every
//! state as a word.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;
use crate::model::position::{Checkpoint, Position};
use crate::model::value::Value;

/// One search's, shared by its threads. Such a state's word is otherwise unused: here it differs
/// from the root's by the number of its value, and the root's own value is 0.
pub(crate) struct Interner {
    /// Each such state, with its word at the root.
    states: Vec<(u16, i64)>,
    known: Mutex<(HashMap<Value, i64>, Vec<Value>)>,
}

impl Interner {
    pub fn new(root: &Position) -> Self {
        let states = (0..)
            .zip(root.states().iter().copied())
            .filter(|&(slot, _)| root.value(usize::from(slot)).is_some());
        Self {
            states: states.collect(),
            known: Mutex::default(),
        }
    }

    /// Sets the words from the values.
    #[inline]
    pub fn write(
        &self,
        position: &mut Position,
        root: Checkpoint,
        budget: &mut Budget,
    ) -> Result<(), Problem> {
        if self.states.is_empty() {
            return Ok(());
        }
        for (slot, at_root) in position.replaced_values(root) {
            let Some(now) = position.value(slot.into()) else {
                continue;
            };
            now.charge(budget)?;
            let number = if *now == at_root {
                0
            } else {
                self.number(now, budget)?
            };
            let word = self
                .states
                .iter()
                .find(|state| state.0 == slot)
                .map_or(0, |state| state.1);
            position.set_state(slot.into(), word ^ number);
        }
        Ok(())
    }

    fn number(&self, value: &Value, budget: &mut Budget) -> Result<i64, Problem> {
        let (numbers, values) = &mut *self.known.lock().unwrap_or_else(PoisonError::into_inner);
        budget.reserve(if numbers.len() == numbers.capacity() {
            64 * numbers.len()
        } else {
            0
        })?;
        budget.grow(values, 1)?;
        Ok(*numbers.entry(value.clone()).or_insert_with(|| {
            values.push(value.clone());
            values.len() as i64
        }))
    }

    /// Sets the values from the words, in a position that holds those of the root.
    #[inline]
    pub fn read(&self, position: &mut Position) {
        for &(slot, at_root) in &self.states {
            if let Some(at) =
                ((position.states()[usize::from(slot)] ^ at_root) as usize).checked_sub(1)
            {
                position.set_value(
                    slot,
                    self.known.lock().unwrap_or_else(PoisonError::into_inner).1[at].clone(),
                );
            }
        }
    }
}
