//! Checked expressions and statements.

use super::Cut;
use super::Spatial;
use super::{Builtin, Command, Data, Effects, Sets, Words};
use crate::base::diagnostic::Span;
use crate::model::grid::Bounds;
use crate::model::grid::Outline;
use crate::model::value::{End, Scalar, Type, Value};

/// A variable of the top level, or of the `fn` or rule being run.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Var {
    pub slot: u32,
    pub global: bool,
    /// What its word stands for, if it is kept unboxed.
    pub scalar: Option<Scalar>,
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
pub(crate) enum ExprKind {
    Const(Value),
    Var(Var),
    State(usize),
    /// A state that is no word.
    ValueState(usize),
    /// The same, to be changed and written straight back. So it may be moved out, if nothing could
    /// go back to it.
    Taken(usize),
    /// Of the position.
    Layer(u16),
    Not(Box<Expr>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    /// Of two ints.
    Compare(Comparison, Box<[Expr; 2]>),
    Builtin(Builtin, Box<[Expr]>),
    /// One that the script did not write.
    Convert(Conversion, Box<Expr>),
    Call(u32, Box<[Expr]>),
    List(Box<[Expr]>),
    Tuple(Box<[Expr]>),
    /// Of a tuple.
    Part(Box<Expr>, u32),
    Alter(Box<Alter>),
    Template(Box<[Expr]>),
    Comprehension(Box<Comprehension>),
    If(Box<If>),
    Legal(Box<Command>),
    /// Moves, and what is asked after them.
    After(Box<[Expr; 2]>),
    Solve(Box<Solve>),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Conversion {
    /// A piece, mark, cell or list, as the cells that it covers.
    Covered,
    /// A piece as its one cell.
    Located,
    /// Cells as a list in reading order.
    Listed,
}

impl Conversion {
    /// What carries it out.
    pub fn builtin(self) -> Builtin {
        match self {
            Self::Covered => Sets::Cells.into(),
            Self::Located => Words::Locate.into(),
            Self::Listed => Data::ListCells.into(),
        }
    }
}

/// `solve`, or `solvable`.
#[derive(Clone, Debug)]
pub(crate) struct Solve {
    pub goal: Expr,
    /// The script left the goal out, so it is `solved`.
    pub by_default: bool,
    pub most: Option<Expr>,
    pub wants_way: bool,
}

/// What a loop, a comprehension or a slot goes through.
#[derive(Clone, Debug)]
pub(crate) enum Iterable {
    /// From the first to the second, both included.
    Range(Box<[Expr; 2]>),
    Cells(Expr),
    List(Expr),
}

impl Iterable {
    pub fn operands(&self) -> &[Expr] {
        match self {
            Self::Range(bounds) => &bounds[..],
            Self::Cells(items) | Self::List(items) => std::slice::from_ref(items),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// Bit by bit.
    And,
    Or,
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
            Self::Divide => a
                .checked_div(b)
                .map(|quotient| quotient - i64::from(inexact(a % b))),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Remainder if b == 0 => None,
            Self::Remainder => {
                Some(a.wrapping_rem(b)).map(|rest| if inexact(rest) { rest + b } else { rest })
            }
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

    /// With its operands the other way round.
    pub fn mirrored(self) -> Self {
        Self(self.0.reverse_bits() >> 5)
    }

    pub fn from_bits(bits: i64) -> Self {
        Self(bits as u8)
    }

    pub fn bits(self) -> i64 {
        self.0.into()
    }

    /// The numbers for which the comparison of those `bits` with `n` holds.
    #[inline]
    pub fn bounds(bits: i64, n: i64) -> Bounds {
        let inside = bits & 0b010 != 0;
        let reaches = |side: i64| (bits & side != 0) == inside;
        Bounds {
            low: if reaches(0b001) { i64::MIN } else { n },
            high: if reaches(0b100) { i64::MAX } else { n },
            inside,
        }
    }

    pub fn negated(self) -> Self {
        Self(self.0 ^ 0b111)
    }

    #[inline(always)]
    pub fn holds(self, a: i64, b: i64) -> bool {
        self.0 >> (u8::from(a > b) + u8::from(a >= b)) & 1 != 0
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
    pub items: Iterable,
    /// Gives names to the parts of the variable.
    pub unpacking: Vec<Stmt>,
    pub condition: Option<Expr>,
}

/// With no arms, it is a block that gives a value.
#[derive(Clone, Debug)]
pub(crate) struct If {
    pub arms: Vec<(Expr, Block)>,
    pub otherwise: Block,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub statements: Vec<Stmt>,
    pub value: Option<Expr>,
    /// Its own variables that hold values. They are let go at its end, lest they make a change in
    /// place copy.
    pub holders: Vec<Var>,
}

#[derive(Clone, Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum StmtKind {
    Set(Var, Box<Expr>),
    SetItem(Box<SetItem>),
    Modify(Box<Modify>),
    /// The steps of one statement of the script.
    Block(Box<Block>),
    If(Box<If>),
    Discard(Box<Expr>),
    For(Box<(Var, Iterable, Block)>),
    While(Box<(Expr, Block)>),
    Repeat(Box<(Expr, Block)>),
    Break,
    Continue,
    Return(Option<Box<Expr>>),
    Require(Box<(Expr, Option<Expr>)>),
    Again,
    /// A list of texts, which is worked out only if that much is being noted.
    /// `written` or `picked`, which is worked out only if so much is being noted.
    Note(crate::model::value::Noting, Box<Expr>),
    Weight(Box<Expr>),
    Command(Command),
    Action(Box<Action>),
}

/// `xs[i][j] = value`. For `+=` the old item is first copied to `old`, so that the indices are
/// evaluated once.
#[derive(Clone, Debug)]
pub(crate) struct SetItem {
    pub var: Var,
    pub path: Vec<Expr>,
    pub old: Option<Var>,
    pub value: Expr,
}

/// A change to a variable, or to an item of one, that is made in place. That keeps a loop which
/// builds one linear.
#[derive(Clone, Debug)]
pub(crate) struct Modify {
    pub var: Var,
    pub path: Vec<Expr>,
    /// Where each index that is out of range is shown.
    pub places: Vec<Span>,
    pub how: Modification,
    pub operand: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Modification {
    /// Of a list or a text.
    Append,
    /// Of a set.
    Include,
    Exclude,
}

impl Modification {
    pub const ALL: [Self; 3] = [Self::Append, Self::Include, Self::Exclude];

    /// What gives the same result as a new value.
    pub fn builtin(self) -> Builtin {
        match self {
            Self::Append => Data::Concat.into(),
            Self::Include => Sets::Union.into(),
            Self::Exclude => Sets::Difference.into(),
        }
    }
}

/// Any other change in place to a variable, or to a part of one. The path is worked out, and then
/// the operands.
#[derive(Clone, Debug)]
pub(crate) struct Alter {
    pub var: Var,
    /// The variable is a map.
    pub in_map: bool,
    /// An index, a key or the number of a tuple's part, for each step in.
    pub path: Vec<Expr>,
    pub how: Alteration,
    pub operands: Vec<Expr>,
}

/// The first four add a key that is missing at the end of the path.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Alteration {
    Set,
    Arithmetic(Arithmetic),
    /// A list or a text.
    Append,
    /// One item.
    Push,
    /// Gives the item.
    Pop(End),
    /// A key.
    Remove,
    /// To a layer. The operands are those of [`super::Write::Numbers`].
    Numbers(Option<Arithmetic>),
}

/// Options that are `None` stay as they were.
#[derive(Clone, Debug)]
pub(crate) struct Board {
    pub outline: Outline,
    /// Its width and height, the side of a hexagon or a triangle, or nothing for `auto`.
    pub size: Vec<Expr>,
    pub rows_down: Option<bool>,
    pub wrap: Option<bool>,
    /// Each is worked out on the board that those before it have left.
    pub cuts: Vec<Cut<Expr>>,
}

/// A statement that only the top level can carry out.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    Board(Board),
    Print(Vec<Expr>),
    Show,
    Seed(Expr),
    Undo(Option<Expr>),
    Why(Command, Span),
    /// The number of games, and then the efforts.
    Simulate(Vec<Expr>),
    Debug(Vec<Expr>),
    Stop,
    /// With its own message, perhaps.
    Expect(Expr, Option<Expr>),
    /// With a layer, the text is a table.
    ExpectBoard(Option<Expr>, Expr),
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

impl Expr {
    pub fn variable(var: Var, ty: Type, span: Span) -> Self {
        Self {
            kind: ExprKind::Var(var),
            ty,
            effects: Effects::NONE,
            span,
        }
    }

    pub fn constant(value: Value, ty: Type, span: Span) -> Self {
        Self {
            kind: ExprKind::Const(value),
            ty,
            effects: Effects::NONE,
            span,
        }
    }

    /// A built-in that has no effects of its own.
    pub fn of(builtin: impl Into<Builtin>, args: Vec<Expr>, ty: Type, span: Span) -> Self {
        Self {
            effects: super::effects_of(&args),
            kind: ExprKind::Builtin(builtin.into(), args.into()),
            ty,
            span,
        }
    }

    pub fn as_const(&self) -> Option<&Value> {
        if let ExprKind::Const(value) = &self.kind {
            Some(value)
        } else {
            None
        }
    }

    /// Whether it is one of the board's lists of directions.
    pub fn is_directions(&self) -> bool {
        [Spatial::Orthogonal, Spatial::Diagonal, Spatial::Around]
            .into_iter()
            .any(|dirs| self.args_of(dirs).is_some())
    }

    /// The built-in that gives its value, with its arguments.
    pub fn as_builtin(&self) -> Option<(Builtin, &[Expr])> {
        match &self.kind {
            ExprKind::Builtin(builtin, args) => Some((*builtin, args)),
            ExprKind::Convert(conversion, operand) => {
                Some((conversion.builtin(), std::slice::from_ref(operand)))
            }
            _ => None,
        }
    }

    /// The arguments, if that built-in gives its value.
    pub fn args_of(&self, builtin: impl Into<Builtin>) -> Option<&[Expr]> {
        self.as_builtin()
            .filter(|call| call.0 == builtin.into())
            .map(|call| call.1)
    }

    /// What the script wrote, if this is such a conversion of it.
    pub fn converted(&self, conversion: Conversion) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Convert(this, operand) if *this == conversion => Some(operand),
            _ => None,
        }
    }
}
