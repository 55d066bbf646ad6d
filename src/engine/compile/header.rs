//! Whose turn it is and how the game has ended, as one word.

use super::{outcome_code, outcome_of};
use crate::model::position::{Outcome, Position, Status};

/// The first word of a state. The outcome is that of the endings: a mover who is stuck shows only
/// on expanding.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub turn: u8,
    pub outcome: Option<Outcome>,
}

impl Header {
    pub fn of(position: &Position) -> Self {
        Self {
            turn: position.turn,
            outcome: if let Status::Over(outcome) = position.status {
                Some(outcome)
            } else {
                None
            },
        }
    }

    #[inline]
    pub fn read(state: &[u64]) -> Self {
        Self {
            turn: state[0] as u8,
            outcome: outcome_of(state[0] >> 8),
        }
    }

    #[inline]
    pub fn word(self) -> u64 {
        u64::from(self.turn) | outcome_code(self.outcome) << 8
    }
}
