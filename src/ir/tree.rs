//! Checked expressions, statements and top-level items.

use std::sync::Arc;

use super::{Builtin, Effects, Ending, Formula, Function, Phrase, Rule, Type, Value, Verdict};
use crate::diagnostic::Span;
use crate::grid::Piece;
use crate::notation::Legend;

/// What a script runs, in order. A `use` has been replaced by the items of its file.
pub(crate) enum Item {
    Do(Stmt),
    Declare(Box<(Declaration, Span)>),
    Test(Box<Test>),
}

pub(crate) struct Test {
    pub name: String,
    pub items: Vec<Item>,
}

pub(crate) enum Declaration {
    FreshWorld,
    /// The end of a `use`: what the file did cannot be undone.
    Settle,
    Legend(Arc<Legend>),
    Players(Vec<(Piece, Option<Expr>)>),
    State(String, Expr),
    Function(usize, Arc<Function>),
    Rule(Arc<Rule>),
    Ending(Arc<Ending>),
    Stuck(Option<Verdict>, Option<Arc<Rule>>),
    Score(Arc<Formula>),
}

/// A variable of the top level, or of the `fn` or rule being run.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Var {
    Global(u32),
    Local(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// Of this node and all below it.
    pub effects: Effects,
    pub span: Span,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum ExprKind {
    Const(Value),
    Var(Var),
    State(usize),
    Not(Box<Expr>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    /// Of two ints.
    Compare(Comparison, Box<[Expr; 2]>),
    Builtin(Builtin, Box<[Expr]>),
    Call(u32, Box<[Expr]>),
    List(Box<[Expr]>),
    Template(Box<[Expr]>),
    Comprehension(Box<Comprehension>),
    If(Box<If>),
    Legal(Box<Command>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    /// Division is floored. `None` on overflow or a zero divisor.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let inexact = |remainder: i64| remainder != 0 && (remainder < 0) != (b < 0);
        match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b).map(|quotient| quotient - i64::from(inexact(a % b))),
            Self::Remainder if b == 0 => None,
            Self::Remainder => Some(a.wrapping_rem(b)).map(|rest| if inexact(rest) { rest + b } else { rest }),
        }
    }
}

/// The orderings for which it holds: a bit each for less, equal and greater.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Comparison(u8);

impl Comparison {
    pub const LESS: Self = Self(0b001);
    pub const EQUAL: Self = Self(0b010);
    pub const AT_MOST: Self = Self(0b011);
    pub const GREATER: Self = Self(0b100);
    pub const UNEQUAL: Self = Self(0b101);
    pub const AT_LEAST: Self = Self(0b110);

    #[inline(always)]
    pub fn holds(self, a: i64, b: i64) -> bool {
        self.0 >> (a.cmp(&b) as i8 + 1) & 1 != 0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Comprehension {
    pub clauses: Vec<Clause>,
    pub item: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub var: Var,
    pub items: Expr,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct If {
    pub arms: Vec<(Expr, Block)>,
    pub otherwise: Block,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub statements: Vec<Stmt>,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum StmtKind {
    Set(Var, Box<Expr>),
    /// `xs += ys`, or `set = set | more`, done in place.
    Extend(Var, Box<Expr>),
    SetItem(Box<SetItem>),
    If(Box<If>),
    Discard(Box<Expr>),
    For(Box<(Var, Expr, Block)>),
    While(Box<(Expr, Block)>),
    Repeat(Box<(Expr, Block)>),
    Break,
    Continue,
    Return(Option<Box<Expr>>),
    Require(Box<(Expr, Option<Expr>)>),
    Again,
    Command(Command),
    Action(Box<Action>),
}

/// `xs[i][j] = value`. For `+=` the old item is first copied to `old`, so that the indices are evaluated once.
#[derive(Clone, Debug)]
pub(crate) struct SetItem {
    pub var: Var,
    pub path: Vec<Expr>,
    pub old: Option<Var>,
    pub value: Expr,
}

/// A statement that only the top level can carry out.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// A `size` of `None` is `auto`. Options that are `None` stay as they were.
    Board {
        size: Option<[Expr; 2]>,
        rows_down: Option<bool>,
        wrap: Option<bool>,
    },
    Print(Vec<Expr>),
    Show,
    Seed(Expr),
    Undo(Option<Expr>),
    Why(Command, Span),
    Simulate(Expr),
    Expect(Expr),
    ExpectBoard(Expr),
    ExpectRefused {
        command: Command,
        span: Span,
        because: Option<Expr>,
    },
    ExpectNever {
        condition: Expr,
        within: Option<Expr>,
    },
}

/// Kept small, since a script may be a million of them.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub verb: Verb,
    pub args: Args,
    pub times: u32,
    pub tried: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Verb {
    Op(Op),
    Rule(Arc<Phrase>),
    Pass,
    Play,
    Turn,
    Setup,
}

/// An operation. Optional arguments that were left out are filled in, with [`Value::Nothing`] where no value could say
/// the default.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Op {
    /// A piece or mark, and cells.
    Put,
    /// Cells, and a piece.
    Change,
    Clear,
    /// A mark, and cells.
    Unmark,
    Shift,
    /// A cell, directions, and `turning`.
    Flip,
    /// A cell, a direction, `moving`, and `up to`.
    Push,
    /// Assigns to a state.
    Assign(u16),
}

/// A command's values. A piece that stands for a cell or for cells is left as the piece, to be located at each step.
#[derive(Clone, Debug)]
pub(crate) enum Args {
    Const(Box<[Value]>),
    Computed(Box<[Expr]>),
}

impl Args {
    pub fn effects(&self) -> Effects {
        match self {
            Self::Const(_) => Effects::NONE,
            Self::Computed(exprs) => exprs.iter().fold(Effects::NONE, |all, expr| all.with(expr.effects)),
        }
    }
}

impl Expr {
    pub fn constant(value: Value, ty: Type, span: Span) -> Self {
        Self { kind: ExprKind::Const(value), ty, effects: Effects::NONE, span }
    }

    pub fn as_const(&self) -> Option<&Value> {
        if let ExprKind::Const(value) = &self.kind { Some(value) } else { None }
    }

    /// The arguments, if this is a call of `builtin`.
    #[inline]
    pub fn args_of(&self, builtin: Builtin) -> Option<&[Expr]> {
        match &self.kind {
            ExprKind::Builtin(this, args) if *this == builtin => Some(args),
            _ => None,
        }
    }
}
