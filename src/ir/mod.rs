//! The typed IR that the checker makes and everything later runs: slots in place of names, and every operator
//! resolved to one meaning.

mod builtin;
mod effects;
mod tree;
mod types;
mod value;
mod world;

pub(crate) use builtin::{Builtin, SIGNATURES, Signature};
pub(crate) use effects::Effects;
pub(crate) use tree::*;
pub(crate) use types::Type;
pub(crate) use value::{Move, Text, Value};
pub(crate) use world::{Ending, Formula, Function, Part, Phrase, Player, Rule, Slot, State, World, by_score};

pub(crate) use crate::syntax::ast::{Verbatim, Verdict};
