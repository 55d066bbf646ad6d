//! What a node of the graph, or an instruction of a program, does.

use std::sync::Arc;

use super::Word;
use crate::lang::ir::Arithmetic;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub(super) enum LaneOp {
    Unknown,
    /// An index into the graph's constants.
    Const(u32),
    /// The same, but nothing is folded with it, so that code for another value has the same shape.
    Parameter(u32),
    Input(u32),
    Not,
    And,
    Or,
    Xor,
    Select,
    Any,
    First,
    Last,
    Count,
    /// Of the first cell; beyond the board if there is none.
    Index,
    /// The cell of an index.
    Cell,
    /// The entry of that table at an index, or else its last.
    Table(u32),
    Arithmetic(Arithmetic),

    Less,
    /// Operands: a set, the cells that stay on the board, and the distance.
    Shift,

    // Whole operations. Each names a list of strides.
    /// From own and opposing pieces, the cells from which something would flip.
    Flippable(u16),
    /// From a cell, own and opposing pieces, what flips.
    Flips(u16),
    Line(u16, u16),
    Flood(u16),
    /// From some cells, the runs through others along the one stride.
    Ray(u16),
    /// The same along each stride, with the cells that end them.
    Sight(u16),
    /// One step along each.
    Spread(u16),

    /// The sum of a layer over some cells. Operands: the cells, and the planes.
    Total,
    /// Operands: a layer's planes, which are so many, and those to add to the lowest of them. It
    /// gives the cells where the sum does not fit, and each [`Self::Digit`].
    AddPlanes(u8),

    // Only in a graph.
    /// Operands: the first of some nodes, and the rest.
    List,
    Digit(u8),
    /// What a loop's round starts with.
    Carried(u32),
    Loop(u32),
    /// Operands: a loop, and the value of it that is wanted at its end.
    After,

    // Only in a program.
    AndNot,
    /// The third operand if the first two share a cell, and otherwise nothing.
    Meets,
    OrOr,
    /// `a | b & c`.
    OrAnd,
    OrAndNot,
    AndAnd,
    AndAndNot,
    AndNotNot,
    /// Of so many plain operands; then of so many terms that are an `And`, an `AndNot` and a
    /// `Meets`.
    Union([u8; 4]),
    /// Of so many plain operands, and so many negated.
    Intersection([u8; 2]),
    /// `And` and `Shift`, with constants after the first operand. Those are read from the program,
    /// where they take a word and not one for each lane, so that a long program's registers stay in
    /// the first-level cache.
    AndConst,
    ShiftConst,
    /// `Shift`, with a distance for each lane.
    ShiftEach,
    /// Passes over so many instructions, if its operand is false in every lane that is in use.
    Skip(u32),
    Back(u32),
}

impl LaneOp {
    /// It takes any number of operands.
    pub fn is_long(self) -> bool {
        matches!(
            self,
            Self::Total | Self::AddPlanes(_) | Self::Union(_) | Self::Intersection(_)
        )
    }

    /// Roughly, in plain instructions.
    pub fn cost(self) -> usize {
        match self {
            Self::Unknown
            | Self::Const(_)
            | Self::Parameter(_)
            | Self::Input(_)
            | Self::Carried(_)
            | Self::Not => 0,
            Self::Digit(_) => 0,
            Self::Total | Self::AddPlanes(_) => 10,
            Self::Ray(_)
            | Self::Spread(_)
            | Self::Table(_)
            | Self::Last
            | Self::Count
            | Self::Index => 4,
            Self::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder)
            | Self::Line(..)
            | Self::Sight(_) => 20,
            Self::Flippable(_) | Self::Flips(_) | Self::Flood(_) | Self::Loop(_) => 40,
            _ => 1,
        }
    }
}

/// One step in one direction.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct Stride {
    /// The cells that the step can arrive at.
    pub arrivals: Word,
    /// Those of them from which it can go on.
    pub inner: Word,
    pub distance: i64,
    /// Within one word, the bits that its steps reach from the first if it goes on in reading
    /// order, or else from the last.
    pub path: u64,
    /// The most steps that fit on the board.
    pub reach: u32,
}

pub(super) type Table = Arc<[Word]>;
