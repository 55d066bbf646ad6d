//! A program as operations on vectors, each of which holds one word of a register for a few lanes.
//! Every value is given once.

use smallvec::{SmallVec, smallvec};

use crate::lang::ir::Arithmetic;

/// What machine code is made for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    /// Of a register.
    pub words: usize,
    pub lanes: usize,
    /// How many lanes a vector holds.
    pub vector: usize,
}

impl Shape {
    pub fn is_avx512(self) -> bool {
        self.vector == 8
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct Value(pub u32);

pub(super) const ZERO: Value = Value(0);
pub(super) const ONES: Value = Value(1);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A comparison gives all bits or none.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Op {
    // These are in memory from the start.
    Const(u64),
    /// From that place in the code's data.
    Vector(u32),
    /// That word of the position, counting on from one register to the next.
    Position(u32),
    /// The same, of the runner's own registers.
    Own(u32),

    /// What a loop's round starts with.
    Carried,
    Copy,
    And,
    Or,
    Xor,
    /// `!a & b`.
    NotAnd,
    Add,
    Subtract,
    /// Of the low halves.
    MultiplyHalves,
    Left(u8),
    Right(u8),
    /// By 64 or more, these give zero.
    LeftBy,
    RightBy,
    Equal,
    Greater,
    /// From indices and a vector. AVX2 has an index for each half of a word.
    Permute,
    /// From the table at that place in the data.
    Gather(u32),
    /// A call of [`crate::engine::compile::bits::in_turn`].
    InTurn(Arithmetic),

    // AVX-512 only.
    /// Any function of three bits, by its table of truth. The first operand is the highest digit.
    Logic(u8),
    /// The high word, once two have been shifted left as one.
    Funnel(u8),
    Multiply,
    Count,
    /// Whether they share a bit.
    Meets,
    /// Without a sign.
    Least,

    // AVX2 only.
    /// From a vector and indices.
    PermuteBytes,
    AddBytes,
    /// Of the differences between their bytes.
    SumBytes,
}

impl Op {
    pub fn arity(self) -> usize {
        match self {
            Self::Const(_) | Self::Vector(_) | Self::Position(_) | Self::Own(_) | Self::Carried => {
                0
            }
            Self::Copy | Self::Left(_) | Self::Right(_) | Self::Gather(_) | Self::Count => 1,
            Self::Logic(_) => 3,
            _ => 2,
        }
    }

    pub fn is_in_memory(self) -> bool {
        self.arity() == 0 && self != Self::Carried
    }

    pub fn commutes(self) -> bool {
        use Op::{Add, AddBytes, And, Equal, Least, Meets, Multiply, MultiplyHalves, Or, Xor};
        matches!(
            self,
            And | Or | Xor | Add | AddBytes | Multiply | MultiplyHalves | Equal | Meets | Least
        )
    }
}

/// Each operand's own table of truth.
pub(super) const TRUTHS: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The table of a function of operands that have those tables.
pub(super) fn compose(table: u8, [a, b, c]: [u8; 3]) -> u8 {
    (0..8).fold(0, |all, row| {
        all | (table >> ((a >> row & 1) * 4 + (b >> row & 1) * 2 + (c >> row & 1)) & 1) << row
    })
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub op: Op,
    pub operands: [Value; 3],
    /// The loop or the skipped stretch that it is in; 0 for neither.
    pub block: u32,
}

impl Definition {
    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.op.arity()]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Define(Value),
    /// In that word of the runner's registers.
    Store(u32, Value),
    /// To the matching `Join`, if it is zero in every lane that is in use. What is defined on the
    /// way then holds anything.
    Skip(Value),
    Join,
    /// Of that loop.
    Enter(usize),
    /// The loop, if it is zero in every lane that is in use. Each has one.
    Leave(Value),
    Repeat(usize),
}

pub(super) struct Loop {
    pub carried: Vec<Carried>,
    /// It might never end.
    pub is_counted: bool,
}

/// `next` is never another of the loop's carried values.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub value: Value,
    pub first: Value,
    pub next: Value,
}

pub(super) struct Code {
    pub shape: Shape,
    pub values: Vec<Definition>,
    pub steps: Vec<Step>,
    pub loops: Vec<Loop>,
    /// Tables, each of which starts on a whole vector.
    pub data: Vec<u64>,
}

impl Code {
    pub fn reads(&self, step: Step) -> SmallVec<[Value; 4]> {
        match step {
            Step::Define(value) => self.values[value.index()].operands().into(),
            Step::Store(_, value) | Step::Skip(value) | Step::Leave(value) => smallvec![value],
            Step::Join => SmallVec::new(),
            Step::Enter(this) => self.loops[this]
                .carried
                .iter()
                .map(|one| one.first)
                .collect(),
            Step::Repeat(this) => self.loops[this]
                .carried
                .iter()
                .map(|one| one.next)
                .collect(),
        }
    }
}
