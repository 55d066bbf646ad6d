//! Positions that alpha-beta cannot decide, because the answer hangs on a repeat, a rule that fails
//! or an endless line.
//!
//! To stop at the first of those would make the result depend on the order of moves, and so on
//! engines and threads. The search goes on with the other moves instead. It then has an answer just
//! when some proof avoids them all.

use std::rc::Rc;

use foldhash::HashMap;

use crate::base::diagnostic::{Code, Problem};
use crate::engine::tree::PositionKey;

/// With so many positions in doubt, the search gives up.
const MOST_DOUBTS: usize = 200_000;

pub(super) fn repeats() -> Problem {
    Problem::new(
        Code::RepeatingGame,
        "this game can repeat a position, so it has no value",
    )
}

/// Why a position is undecided.
#[derive(Clone)]
pub(super) enum Doubt {
    TooDeep(Rc<Problem>),
    Repeats,
    Fails(Rc<Problem>),
}

impl Doubt {
    /// The one to report, whichever was met first.
    pub fn or_graver(self, other: Option<Self>) -> Self {
        let gravity = |doubt: &Self| match doubt {
            Self::TooDeep(_) => (0, String::new()),
            Self::Repeats => (1, String::new()),
            Self::Fails(problem) => (2, format!("{problem:?}")),
        };
        other
            .filter(|other| gravity(other) > gravity(&self))
            .unwrap_or(self)
    }

    pub fn into_problem(self) -> Problem {
        match self {
            Self::TooDeep(problem) | Self::Fails(problem) => Rc::unwrap_or_clone(problem),
            Self::Repeats => repeats(),
        }
    }
}

/// The positions in doubt for one question, so that none is searched twice.
#[derive(Default)]
pub(super) struct Doubts {
    known: HashMap<PositionKey, Doubt>,
    in_order: Vec<PositionKey>,
    /// Positions on the line being searched that a repeat has led back to.
    returned_to: Vec<PositionKey>,
}

impl Doubts {
    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.in_order.is_empty() && self.returned_to.is_empty()
    }

    pub fn get(&self, key: PositionKey) -> Option<Doubt> {
        self.known.get(&key).cloned()
    }

    pub fn return_to(&mut self, key: PositionKey) -> Doubt {
        if !self.returned_to.contains(&key) {
            self.returned_to.push(key);
        }
        Doubt::Repeats
    }

    /// Leaves a position undecided.
    pub fn add(&mut self, key: PositionKey, doubt: &Doubt) -> Result<(), Problem> {
        self.returned_to.retain(|other| *other != key);
        self.known.insert(key, doubt.clone());
        self.in_order.push(key);
        if self.len() < MOST_DOUBTS {
            return Ok(());
        }
        let gravest = self.known.values().fold(doubt.clone(), |gravest, other| {
            gravest.or_graver(Some(other.clone()))
        });
        Err(gravest.into_problem())
    }

    /// Leaves a position decided. The doubts that arose within it, all but the first `earlier`, may
    /// have hung on it.
    pub fn resolve(&mut self, key: PositionKey, earlier: usize) {
        if let Some(at) = self.returned_to.iter().position(|other| *other == key) {
            self.returned_to.swap_remove(at);
            for stale in self.in_order.drain(earlier..) {
                self.known.remove(&stale);
            }
        }
    }
}
