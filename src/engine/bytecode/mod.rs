//! The scalar machine's instructions, and the translation of checked code into them.
//!
//! Types are static, so registers are too. A register number names both a *word*, which holds a
//! scalar unboxed, and a *value*, which holds anything else; an instruction knows which it means. A
//! function's registers are its variables and then its temporaries. At the top level the variables
//! are the global ones.
//!
//! Sets of cells that are being worked out go on a stack of their own, as
//! [`crate::model::position::Area`]s. One such as `empty` is only described there, and is listed if
//! the position is about to change.

mod board;
mod builtin;
mod collections;
mod command;
mod condition;
mod emitter;

mod expression;
mod op;
mod passes;
mod request;
mod rule;
mod statement;
#[cfg(test)]
mod tests;
#[cfg(feature = "native")]
mod versions;

use std::ops::Range;

pub(crate) use collections::AlterOperands;
pub(crate) use emitter::Emitter;
pub(crate) use op::{Op, Ref, Reg, Storage, WordOrValue};
pub(crate) use request::{
    Argument, CommandRequest, Counted, GoalCode, NewBoard, Operand, OperationRequest, Region,
    Request, Target, Verb,
};
pub(crate) use rule::{EntryPoint, Expected};
#[cfg(feature = "native")]
pub(crate) use versions::{Version, Versions};

/// The registers that [`Op::Neighbours`] may fill.
pub(crate) const MOST_NEIGHBOURS: usize = 8;

use crate::base::diagnostic::Span;
use crate::lang::ir::Var;
use crate::model::value::Value;

/// The code of one function, rule, ending or top-level statement.
#[derive(Default, Debug)]
pub(crate) struct Chunk {
    pub ops: Vec<Op>,
    /// One for each instruction.
    pub sites: Vec<Site>,
    pub constants: Vec<Value>,
    pub commands: Vec<CommandRequest>,
    pub requests: Vec<Request>,
    /// The indexes of assignments to items, each with its place.
    pub paths: Vec<Box<[(Reg, Span)]>>,
    pub alters: Vec<AlterOperands>,
    /// Of a rule: its slots, and where each [`EntryPoint`] starts.
    pub slots: Vec<Var>,
    pub entries: Vec<u32>,
    /// How many registers it needs, and which of them must be emptied of values when it ends.
    pub registers: usize,
    pub holding: Range<usize>,
    /// The instructions that give an operation its set, which may follow the position meanwhile.
    pub regions: Vec<Range<u32>>,
    #[cfg(feature = "native")]
    pub native: Versions,
}

/// Where an instruction comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub span: Span,
    /// Where the first two operands are written, for an error that is about one of them.
    pub operands: [Span; 2],
    /// What is blamed if the budget runs out. Without one, the caller's is.
    pub statement: Option<Span>,
    /// The registers from this one on hold nothing that this instruction or a later one reads.
    #[cfg_attr(not(feature = "native"), expect(dead_code))]
    pub in_use: Reg,
}
