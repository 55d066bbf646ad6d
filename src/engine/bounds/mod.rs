//! What a value can ever be, whatever is played: an abstract interpretation of the rules.
//!
//! It gives the compiler the schema of each state, and the action space the values of each slot. It
//! looks at no condition that depends on the position, so a bound may be wider than play can reach,
//! and is never narrower.

mod analysis;
mod bound;
mod builtin;
mod counters;
#[cfg(test)]
mod tests;

pub(crate) use analysis::BoundsAnalysis;
pub(crate) use bound::{Bound, ListBound};
