//! The position that a search looks for.

use crate::engine::eval::Frame;

/// What a search looks for, and the frame that asks.
#[derive(Clone, Copy)]
pub(crate) struct Goal<'g> {
    pub code: &'g crate::engine::bytecode::GoalCode,
    pub frame: Frame<'g>,
}

impl Goal<'_> {
    pub fn is_solved(self) -> bool {
        self.code
            .condition
            .args_of(crate::lang::ir::Question::Solved)
            .is_some()
    }
}
