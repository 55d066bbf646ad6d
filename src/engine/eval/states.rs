//! Changing a state that is no word, without a copy where that cannot be noticed.
//!
//! The journal keeps such a state's old value whole. But nothing goes back to the middle of a
//! rule's body, so only the first change there needs a copy; and a run that keeps no history needs
//! none at the top level.

use super::Machine;
use crate::engine::world::World;
use crate::model::value::Value;

impl Machine {
    pub(super) fn take_value_state(&mut self, world: &World, state: u16) -> Value {
        let is_free = if self.in_rule {
            self.journalled.contains(&state)
        } else {
            self.is_final
        };
        match self.position.value_mut(state) {
            // A set may be of an earlier board.
            value if is_free && !matches!(value, Value::Cells(_)) => {
                std::mem::replace(value, Value::Bool(false))
            }
            _ => world.state(&self.position, state.into()),
        }
    }

    pub(super) fn write_value_state(&mut self, state: u16, value: Value) {
        if self.in_rule && self.journalled.contains(&state) {
            *self.position.value_mut(state) = value;
            return;
        }
        self.position.set_value(state, value);
        if self.in_rule {
            self.journalled.push(state);
        }
    }
}
