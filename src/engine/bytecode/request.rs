//! Commands, and what else the machine asks of the top level, with their operands in registers.

use std::sync::Arc;

use super::{Ref, Reg};
use crate::base::diagnostic::Span;
use crate::lang::ir::{self, Expr, Io, Question};
use crate::model::grid::Outline;
use crate::model::value::{Phrase, Scalar};

/// A word.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Register(Reg),
    Constant(i64),
}

/// Its one set, if it has any, is on top of the stack.
pub(crate) type OperationRequest = ir::Operation<Operand, Ref, ()>;
pub(crate) type Target = ir::Target<Operand, Ref, ()>;
pub(crate) type Region = ir::Region<Operand, Ref, ()>;

#[derive(Debug)]
pub(crate) struct CommandRequest {
    pub verb: Verb,
    pub times: u32,
    pub tried: bool,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Verb {
    Operation {
        operation: OperationRequest,
        has_set: bool,
    },
    Rule {
        phrase: Arc<Phrase>,
        args: Box<[Argument]>,
        /// Values that depend on the position must be worked out after a forced pass, so the top
        /// level does that, by running the code that starts here. It may do so twice if they are
        /// `repeatable`.
        deferred: Option<u32>,
        repeatable: bool,
    },
    Pass,
    /// With the code that gave the moves or the diagram.
    Play(Ref, Span),
    Setup(Option<u16>, Ref, Span),
    Turn(Operand),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Argument {
    Word(Scalar, Operand),
    Value(Ref),
    /// Cells that stand for a set, and must all be on the board.
    Listed(Ref),
    /// A piece, whose cell is found at each step.
    Locate(Operand),
}

/// An int that counts something, and the code that gave it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counted(pub Reg, pub Span);

/// Options that are `None` stay as they were.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NewBoard {
    pub outline: Outline,
    /// `None` is `auto`.
    pub size: Option<[Counted; 2]>,
    pub rows_down: Option<bool>,
    pub wrap: Option<bool>,
    /// No [`Request::Cut`] follows.
    pub is_whole: bool,
}

/// A condition that a search tests in position after position.
#[derive(Debug)]
pub(crate) struct GoalCode {
    pub condition: Expr,
    /// Where its code starts. That runs in the frame of the question.
    pub entry: u32,
}

#[derive(Debug)]
pub(crate) enum Request {
    /// The result is a value, or a word if it is a scalar.
    Io {
        builtin: Io,
        to: Reg,
        args: [Ref; 3],
    },
    Question {
        builtin: Question,
        to: Reg,
        args: [Ref; 3],
    },
    Legal {
        command: CommandRequest,
        to: Reg,
    },
    /// Makes moves that a `Rewind` will take back.
    Suppose(Ref, Span),
    Solve {
        goal: GoalCode,
        by_default: bool,
        most: Option<Counted>,
        wants_way: bool,
        to: Reg,
    },
    Board(NewBoard),
    /// With the code that gave its cells.
    Cut {
        cut: ir::Cut<Ref>,
        span: Span,
        is_last: bool,
    },
    Print(Ref),
    Debug(Ref),
    Stop,
    Show,
    Seed(Reg),
    Undo(Option<Reg>),
    Why(CommandRequest),
    /// The number of games, and then the efforts.
    Simulate(Box<[Counted]>),
    /// An `expect` does not hold, for the witnesses after that count.
    Unexpected {
        witnesses: Reg,
        reads_board: bool,
        message: Option<Ref>,
    },
    ExpectBoard {
        /// If there is one, the diagram is a table.
        layer: Option<(Ref, Span)>,
        diagram: Ref,
        span: Span,
        is_literal: bool,
    },
    ExpectRefused {
        command: CommandRequest,
        because: Option<(Ref, Span)>,
    },
    ExpectNever {
        goal: GoalCode,
        within: Option<Counted>,
    },
}
