//! Commands and operations.

use std::sync::Arc;

use super::{Arithmetic, Effects, Expr};
use crate::model::value::Phrase;

/// Kept small, since a script may be a million of them.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub verb: Verb,
    pub times: u32,
    pub tried: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Verb {
    Operation(Box<Operation>),
    /// A value for each slot. A piece that stands for a cell is located afresh at each step.
    Rule(Arc<Phrase>, Box<[Expr]>),
    Pass,
    Play(Box<Expr>),
    Turn(Box<Expr>),
    /// Of the pieces and marks, or else of that layer.
    Setup(Option<u16>, Box<Expr>),
}

/// A change to the position, with its operands in the order in which they are worked out.
///
/// `W` gives a word, `V` any other value and `S` a set of cells: here expressions, and in bytecode
/// registers.
#[derive(Clone, Debug)]
pub(crate) enum Operation<W = Expr, V = Expr, S = Expr> {
    Put {
        piece: W,
        at: Target<W, V, S>,
    },
    Change {
        at: Target<W, V, S>,
        piece: W,
    },
    Clear {
        at: Target<W, V, S>,
    },
    Mark {
        mark: W,
        at: Target<W, V, S>,
        present: bool,
    },
    Fence {
        fence: W,
        at: Target<W, V, S>,
        dir: W,
        present: bool,
    },
    Stack {
        piece: W,
        at: Locator<W>,
        under: bool,
    },
    Carry {
        count: W,
        from: Locator<W>,
        onto: Locator<W>,
    },
    Unstack {
        at: Locator<W>,
    },
    Shift {
        from: Locator<W>,
        to: Locator<W>,
    },
    /// One step, or else `along` as far as each can go.
    ShiftAll {
        at: Target<W, V, S>,
        dir: W,
        along: bool,
    },
    Flip {
        from: Locator<W>,
        dirs: V,
        turning: Option<Region<W, V, S>>,
    },
    Push {
        from: Locator<W>,
        dir: W,
        moving: Option<Region<W, V, S>>,
        most: W,
    },
    /// In order, and as one.
    Assign(Box<[Write<W, V>]>),
}

/// An assignment to a part of the position.
#[derive(Clone, Debug)]
pub(crate) enum Write<W = Expr, V = Expr> {
    State {
        state: u16,
        value: W,
    },
    /// To a state that is no word.
    ValueState {
        state: u16,
        value: V,
    },
    /// To one cell of a layer. With `how`, the value is combined with the number there.
    Number {
        layer: u16,
        cell: W,
        how: Option<Arithmetic>,
        value: W,
    },
    /// The cells are a set or a list, and the value an int or a list; or they are nothing, and it
    /// is a whole layer.
    Numbers {
        layer: u16,
        cells: V,
        how: Option<Arithmetic>,
        value: V,
    },
}

impl Write {
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::State { value, .. } | Self::ValueState { value, .. } => vec![value],
            Self::Number {
                cell: at, value, ..
            }
            | Self::Numbers {
                cells: at, value, ..
            } => vec![at, value],
        }
    }
}

/// One cell.
#[derive(Clone, Debug)]
pub(crate) enum Locator<W = Expr> {
    Cell(W),
    /// Wherever that is at each step.
    Piece(W),
}

/// The cells that an operation works on. Those that are named one by one must be on the board.
#[derive(Clone, Debug)]
pub(crate) enum Target<W = Expr, V = Expr, S = Expr> {
    Cell(W),
    List(V),
    Region(Region<W, V, S>),
}

#[derive(Clone, Debug)]
pub(crate) enum Region<W = Expr, V = Expr, S = Expr> {
    /// Whatever it covers at each step.
    Piece(W),
    /// The same for a mark, a cell or a list.
    Covered(V),
    Set(S),
}

impl<W> Locator<W> {
    pub fn operand(&self) -> &W {
        let (Self::Cell(operand) | Self::Piece(operand)) = self;
        operand
    }
}

impl Target {
    pub fn operand(&self) -> &Expr {
        match self {
            Self::Cell(operand) | Self::List(operand) => operand,
            Self::Region(region) => region.operand(),
        }
    }
}

impl Region {
    pub fn operand(&self) -> &Expr {
        let (Self::Piece(operand) | Self::Covered(operand) | Self::Set(operand)) = self;
        operand
    }
}

impl Operation {
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Put { piece: first, at }
            | Self::Mark {
                mark: first, at, ..
            } => vec![first, at.operand()],
            Self::Change { at, piece } => vec![at.operand(), piece],
            Self::ShiftAll { at, dir, .. } => vec![at.operand(), dir],
            Self::Clear { at } => vec![at.operand()],
            Self::Fence { fence, at, dir, .. } => vec![fence, at.operand(), dir],
            Self::Stack { piece, at, .. } => vec![piece, at.operand()],
            Self::Carry { count, from, onto } => vec![count, from.operand(), onto.operand()],
            Self::Unstack { at } => vec![at.operand()],
            Self::Shift { from, to } => vec![from.operand(), to.operand()],
            Self::Flip {
                from,
                dirs,
                turning,
            } => [from.operand(), dirs]
                .into_iter()
                .chain(turning.iter().map(Region::operand))
                .collect(),
            Self::Push {
                from,
                dir,
                moving,
                most,
            } => [from.operand(), dir]
                .into_iter()
                .chain(moving.iter().map(Region::operand))
                .chain([most])
                .collect(),
            Self::Assign(writes) => writes.iter().flat_map(Write::operands).collect(),
        }
    }
}

pub(crate) fn effects_of<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Effects {
    exprs
        .into_iter()
        .fold(Effects::NONE, |all, expr| all.with(expr.effects))
}
