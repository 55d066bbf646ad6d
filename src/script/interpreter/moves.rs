//! A move, as an embedder sees it.

use std::fmt;
use std::sync::Arc;

use super::Value;
use crate::model;
use crate::model::grid;
use crate::model::notation::Legend;

/// A move, as [`State::moves`](super::State::moves) lists it. `Display` writes its command:
/// `place B at d3`.
///
/// It belongs to the rule that it came from. In another game or interpreter, or after the next
/// `use`, it equals no move and cannot be played; its [`Self::short`] form can.
#[derive(Clone, Debug)]
pub struct Move {
    pub(super) one: model::value::Move,
    pub(super) legend: Arc<Legend>,
}

impl Move {
    /// The value of each slot of its rule, in order. A pass has none.
    pub fn values(&self) -> Vec<Value> {
        let model::value::Move::Rule(_, values, _) = &self.one else {
            return Vec::new();
        };
        // No slot holds a map, so the board does not matter.
        values
            .iter()
            .map(|value| Value {
                value: value.clone(),
                legend: self.legend.clone(),
                geometry: grid::Geometry::default(),
            })
            .collect()
    }

    /// Its short form, which [`State::play_text`](super::State::play_text) reads: `d3`.
    pub fn short(&self) -> String {
        self.one.short_form(&self.legend)
    }

    /// Whether it is the pass that `when stuck pass` forces.
    pub fn is_pass(&self) -> bool {
        self.one == model::value::Move::Pass
    }
}

impl PartialEq for Move {
    fn eq(&self, other: &Self) -> bool {
        self.one == other.one
    }
}

impl Eq for Move {}

impl std::hash::Hash for Move {
    fn hash<S: std::hash::Hasher>(&self, state: &mut S) {
        self.one.hash(state);
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.one.command(&self.legend))
    }
}
