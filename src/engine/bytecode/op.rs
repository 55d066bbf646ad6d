//! The instructions.

use std::fmt;

use super::Expected;
use crate::lang::ir::Spatial;
use crate::lang::ir::{Arithmetic, Comparison, Data, Measure, Sets, Words};
use crate::model::value::{End, Scalar};

/// A register of the present frame.
pub(crate) type Reg = u32;

/// A value that an instruction borrows, or changes where it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ref(u32);

#[derive(Debug)]
pub(crate) enum Storage {
    Local(usize),
    Global(usize),
    Constant(usize),
}

impl Ref {
    const GLOBAL: u32 = 1 << 30;
    const CONSTANT: u32 = 1 << 31;

    pub const fn local(register: Reg) -> Self {
        Self(register)
    }

    pub fn global(slot: u32) -> Self {
        Self(slot | Self::GLOBAL)
    }

    pub fn constant(at: usize) -> Self {
        Self(at as u32 | Self::CONSTANT)
    }

    #[inline(always)]
    pub fn place(self) -> Storage {
        match self.0 {
            ..Self::GLOBAL => Storage::Local(self.0 as usize),
            Self::GLOBAL..Self::CONSTANT => Storage::Global((self.0 - Self::GLOBAL) as usize),
            _ => Storage::Constant((self.0 - Self::CONSTANT) as usize),
        }
    }

    /// As an argument of a built-in that takes its word.
    #[inline(always)]
    pub fn register(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place().fmt(f)
    }
}

/// An operand that is a word of that kind in a register, or else a value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WordOrValue {
    pub kind: Option<Scalar>,
    pub at: Ref,
}

/// `to` receives the result. A value that is given as a [`Reg`] is moved out of it, and `k` is a
/// constant.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
#[rustfmt::skip]
pub(crate) enum Op {
    // Words.
    Load { to: Reg, word: i64 },
    Copy { to: Reg, from: Reg },
    GetGlobal { to: Reg, global: u32 },
    SetGlobal { global: u32, from: Reg },
    GetState { to: Reg, state: u32 },
    /// The value of a state that is no word.
    GetValueState { to: Reg, state: u32 },
    TakeValueState { to: Reg, state: u16 },
    GetLayer { to: Reg, layer: u16 },
    /// Of a layer of the position, without a reference to that.
    GetNumber { to: Reg, layer: u16, cell: Reg },
    Add { to: Reg, a: Reg, b: Reg },
    Subtract { to: Reg, a: Reg, b: Reg },
    Multiply { to: Reg, a: Reg, b: Reg },
    Divide { to: Reg, a: Reg, b: Reg },
    Remainder { to: Reg, a: Reg, b: Reg },
    AddK { to: Reg, a: Reg, k: u32 },
    Compare { test: Comparison, to: Reg, a: Reg, b: Reg },
    Both { to: Reg, a: Reg, b: Reg },
    Either { to: Reg, a: Reg, b: Reg },
    // One of a row of registers, counting from 1.
    GetInRow { to: Reg, first: Reg, room: u8, at: Reg },
    SetInRow { first: Reg, room: u8, at: Reg, from: Reg },
    /// Fills a row with the cells that are a step away, in reading order.
    Neighbours { first: Reg, count: Reg, cell: Reg, dirs: Ref },

    // Jumps. Those that go back spend a step.
    Jump { target: u32 },
    Loop { target: u32 },
    Branch { test: Comparison, a: Reg, b: Reg, target: u32 },
    BranchK { test: Comparison, a: Reg, k: i32, target: u32 },
    // These take the next item and go back, unless there is none.
    NextInt { var: Reg, last: Reg, target: u32 },
    NextWord { var: Reg, list: Ref, cursor: Reg, target: u32 },
    NextValue { var: Reg, list: Ref, cursor: Reg, target: u32 },
    /// The words of a tuple go in so many registers.
    NextParts { count: u8, first: Reg, list: Ref, cursor: Reg, target: u32 },
    NextCell { var: Reg, set: Ref, cursor: Reg, target: u32 },

    // Calls. The frame of what is called starts at `args`.
    Call { function: u32, args: Reg, to: Reg },
    /// Calls the game's `score` for a player, until the next `Rewind`.
    CallScore { player: Reg, args: Reg, to: Reg },
    Return,
    ReturnWord { from: Reg },
    ReturnValue { from: Reg },
    /// Control has come to the end of a block that should have given a value.
    NoValue { of_function: bool },
    /// Remembers the position, for `Rewind`.
    Checkpoint,
    Rewind,

    // Values.
    Clone { to: Ref, from: Ref },
    Move { to: Ref, from: Reg },
    Drop { value: Ref },
    /// Drops a top-level variable that is about to get the function's result, if nothing can see it
    /// meanwhile.
    DropUnseen { value: Ref, function: u32 },
    Box { kind: Scalar, to: Ref, from: Reg },
    Unbox { to: Reg, from: Ref },
    NewList { to: Reg },
    /// In a new list, for an item for each int from `first` to `last`, if that can be had.
    MakeRoom { of_words: bool, list: Reg, first: Reg, last: Reg },
    NewText { to: Reg },
    PushWord { kind: Scalar, list: Ref, from: Reg },
    PushValue { list: Ref, from: Reg },
    /// To a list or a text.
    Append { to: Ref, more: Ref },
    /// Appends a value to a text, as it prints.
    Write { text: Ref, value: Ref },
    Length { to: Reg, list: Ref },
        Equal { to: Reg, a: Ref, b: Ref },
    HasWord { to: Reg, list: Ref, word: Reg },
    GetWord { to: Reg, list: Ref, at: Reg },
    GetValue { to: Reg, list: Ref, at: Reg },
    SetWord { list: Ref, at: Reg, from: Reg },
    // An item of an item, at any depth, without a reference to the lists between.
    GetPathWord { to: Reg, list: Ref, path: u32 },
    SetPathWord { list: Ref, path: u32, from: Reg },
    SetPath { list: Ref, path: u32, from: Reg },
    /// Of the values in that many registers.
    NewTuple { to: Reg, first: Reg, count: u32 },
    GetPartWord { to: Reg, tuple: Ref, part: u32 },
    /// Stores a word of that kind in a map, or with `how` combines it with the int there.
    SetKey { kind: Scalar, how: Option<Arithmetic>, map: Ref, key: WordOrValue, from: Reg },
    // These fill whichever half of `to` suits what they find, or both.
    GetPart { to: Reg, tuple: Ref, part: u32 },
    Pop { end: End, to: Reg, list: Ref },
    Alter { to: Reg, alter: u32 },
    /// Jumps if the key is there.
    Find { kind: Option<Scalar>, to: Reg, map: Ref, key: Ref, target: u32 },
    /// The error, if it was not.
    NoKey { map: Ref, key: WordOrValue },
    HasKey { to: Reg, map: Ref, key: WordOrValue },
    NumberIn { to: Reg, layer: Ref, cell: Reg },

    // Sets, on their stack.
    CoverPiece { piece: Reg },
    CoverCell { cell: Reg },
    /// The cells that any other value stands for.
    Cover { value: Ref },
    StoreSet { to: Reg },
    DropSets { count: u32 },
    Include { set: Ref },
    Exclude { set: Ref },
    /// Either of those, for a set in a map. A key that is missing is first given no cells.
    ChangeEntry { include: bool, map: Ref, key: WordOrValue },
    // Whether a cell is in a set, where that needs no set.
    InSet { to: Reg, cell: Reg, set: Ref },
    Holds { to: Reg, cell: Reg, piece: Reg },
    HasMark { to: Reg, cell: Reg, mark: Reg },
    IsVacant { to: Reg, cell: Reg },
    OnBoard { to: Reg, cell: Reg },
    /// Whether a step along one of the directions leads to the cell from the top set.
    IsReached { to: Reg, cell: Reg, dirs: Ref },
    /// As `IsReached`, along one direction.
    IsStepAway { to: Reg, cell: Reg, dir: Reg },

    /// A measure of the cells whose numbers, in a layer of the position, compare so with one.
    Survey { builtin: Measure, to: Reg, layer: u16, test: Comparison, number: Reg },

    // Built-ins. But for `Data`, an argument is a word if it is a scalar, and on the stack if it is
    // a set.
    Words { builtin: Words, to: Reg, args: [Ref; 3] },
    Sets { builtin: Sets, args: [Ref; 3] },
    Measure { builtin: Measure, to: Reg, args: [Ref; 3] },
    Data { builtin: Data, to: Reg, args: [Ref; 4] },
    Spatial { builtin: Spatial, to: Reg, args: [Ref; 4] },

    // Rules.
    /// An error if the piece is `none`.
    CheckPiece { piece: Reg },
    Make { command: u32 },
    Again,
    /// Jumps unless so much is to be noted of the move.
    UnlessNoting { noting: crate::model::value::Noting, target: u32 },
    /// The move's forms, or the cells that pick it.
    Note { note: Ref },
    Weight { from: Reg },
    Stuck { to: Reg },
    /// The slots hold a candidate.
    Candidate,
    /// If candidates are being listed, adds one for each of the items in the last slot, and jumps.
    Offer { items: Ref, target: u32 },
    /// Leaves, to be resumed at the next instruction.
    Yield,
    /// For coverage: the condition of an `if` has turned out so.
    Took { holds: bool },

    // Refusals, and the values that explain them.
    /// Jumps if a refusal would be put into words.
    IfShown { target: u32 },
    /// Refuses without a reason.
    Refuse { by_slot: bool },
    RefuseValue { expected: Expected, value: Ref, allowed: Ref },
    RefuseRequired { reads_board: bool, repeats: bool, witnesses: Reg, message: Option<Ref> },
    CountWitnesses { to: Reg },
    Witness { value: Ref },
    /// Drops those from one count up to another, or to the end.
    DropWitnesses { from: Reg, to: Option<Reg> },

    /// Anything that only the top level can do.
    Request { request: u32 },
}

impl Op {
    #[cfg(feature = "native")]
    pub fn target(mut self) -> Option<u32> {
        self.target_mut().copied()
    }

    /// Whether it pushes or pops sets, commands and requests aside.
    #[cfg(feature = "native")]
    pub fn uses_sets(self) -> bool {
        let pushes = matches!(
            self,
            Self::CoverPiece { .. }
                | Self::CoverCell { .. }
                | Self::Cover { .. }
                | Self::Sets { .. }
        );
        let changes = matches!(
            self,
            Self::Include { .. } | Self::Exclude { .. } | Self::ChangeEntry { .. }
        );
        let tests = matches!(
            self,
            Self::Measure { .. } | Self::IsReached { .. } | Self::IsStepAway { .. }
        );
        pushes || changes || tests || matches!(self, Self::StoreSet { .. } | Self::DropSets { .. })
    }

    pub(super) fn target_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Jump { target }
            | Self::Loop { target }
            | Self::Branch { target, .. }
            | Self::BranchK { target, .. }
            | Self::NextInt { target, .. }
            | Self::NextWord { target, .. }
            | Self::NextValue { target, .. }
            | Self::NextParts { target, .. }
            | Self::NextCell { target, .. }
            | Self::Find { target, .. }
            | Self::Offer { target, .. }
            | Self::UnlessNoting { target, .. }
            | Self::IfShown { target } => Some(target),
            _ => None,
        }
    }
}
