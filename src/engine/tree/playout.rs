//! Random games from given states, with what a tree search wants to know of each.

use std::ops::Range;

use crate::model::position::Outcome;

/// Some playouts to be made.
#[derive(Clone, Copy)]
pub(crate) struct Playouts<'p> {
    /// None of them has an outcome in its header.
    pub starts: &'p [&'p [u64]],
    /// The number of the first, which with the seed chooses its random numbers.
    pub first: u64,
    pub seed: u64,
    /// A playout is cut off after so many moves.
    pub most: u32,
    /// Whether [`Finish::lead`] is wanted.
    pub leads: bool,
}

/// How a line of play ended.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Finish {
    /// `None` if it was cut off.
    pub outcome: Option<Outcome>,
    /// The first player's score, less the second's if there is one.
    pub lead: i64,
    pub moves: u32,
}

/// What came of some playouts, in any order.
#[derive(Default)]
pub(crate) struct Finishes {
    /// Each with its number, and its part of `trails`.
    pub list: Vec<(u64, Finish, Range<usize>)>,
    /// The moves that they made, as far as the engine knows their tags.
    pub trails: Vec<MoveKey>,
    /// If the game declares a `payoff`, each player's for each of them. Those of one that was cut
    /// off mean nothing.
    pub payoffs: Vec<i64>,
}

impl Finishes {
    pub fn add(&mut self, number: u64, finish: Finish, trail: &[MoveKey]) {
        self.list.push((
            number,
            finish,
            self.trails.len()..self.trails.len() + trail.len(),
        ));
        self.trails.extend_from_slice(trail);
    }
}

/// A player's move, whatever the position. Different moves seldom share a slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct MoveKey {
    pub slot: u16,
    pub player: u8,
}

impl MoveKey {
    pub const SLOTS: usize = 1 << 14;

    #[inline(always)]
    pub fn of(player: u8, tag: u32) -> Self {
        let hash = (tag ^ u32::from(player) << 24).wrapping_mul(0x9e37_79b1);
        Self {
            slot: (hash >> (32 - Self::SLOTS.ilog2())) as u16,
            player,
        }
    }
}
