//! The typed IR that the checker makes and everything later runs: slots in place of names, and
//! every operator resolved to one meaning.

mod builtin;
mod command;
mod definition;
mod effects;
mod mentions;
mod puzzle;
mod tree;
mod walk;

pub(crate) use builtin::*;
pub(crate) use command::*;
pub(crate) use definition::*;
pub(crate) use effects::Effects;
pub(crate) use mentions::Mentions;
pub(crate) use puzzle::{Level, Sought, Unknown, level_number};
pub(crate) use tree::*;
pub(crate) use walk::Visitor;

pub(crate) use crate::lang::syntax::ast::{Cut, Stuck, Tier, Verdict};
