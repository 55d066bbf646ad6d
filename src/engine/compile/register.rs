//! What each instruction does, said once for the two things that a register can be: bits in
//! memory, or a note of the machine code that will make them.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::op::{LaneOp, Stride};
use super::program::{Instruction, Program};
use super::{MOST_WORDS, planes, runs};
use crate::lang::ir::Arithmetic;

/// A bitboard in each lane. A bool is all bits or none, and an int is the first word.
pub(super) trait Register:
    Copy + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    fn words(&self) -> usize;

    /// A register like this one, with those words in every lane.
    fn constant(&self, words: &[u64]) -> Self;

    fn any(&self) -> Self;
    fn first(&self) -> Self;
    fn last(&self) -> Self;
    fn size(&self) -> Self;

    /// The index of the first cell, or else the most that there can be.
    fn index(&self) -> Self;

    /// The one cell of that index. Beyond the register it may be any, or none.
    fn cell(&self) -> Self;

    /// The entry at that index, or else the last. The table holds the first word of each, then the
    /// second.
    fn entry(&self, table: &[u64]) -> Self;

    /// It wraps on overflow, and gives zero for a zero divisor. Such a lane has been flagged as
    /// unsure.
    fn arithmetic(&self, op: Arithmetic, other: &Self) -> Self;

    fn less(&self, other: &Self) -> Self;

    /// Moves every bit: towards the end of the reading order if `ON`, else towards its start.
    fn moved<const ON: bool>(&self, places: u32) -> Self;

    /// The same within the first word, by each lane's own number of places, which is under 64.
    fn moved_each<const ON: bool>(&self, places: &Self) -> Self;

    /// Moves each lane by its own distance. No bit may leave the board.
    fn shifted_each(&self, distances: &Self) -> Self;

    /// Goes round until nothing changes in any lane.
    fn settled(self, round: impl Fn(Self) -> Self) -> Self;

    /// One of the operations that name a list of strides.
    fn along(op: LaneOp, strides: &[Stride], operands: [&Self; 3]) -> Self {
        runs::along(op, strides, operands)
    }

    #[inline(always)]
    fn nothing(&self) -> Self {
        self.constant(&[0; MOST_WORDS])
    }

    #[inline(always)]
    fn word(&self, first: u64) -> Self {
        let mut words = [0; MOST_WORDS];
        words[0] = first;
        self.constant(&words)
    }

    #[inline(always)]
    fn shifted(&self, distance: i64) -> Self {
        if distance >= 0 {
            self.moved::<true>(distance as u32)
        } else {
            self.moved::<false>(-distance as u32)
        }
    }
}

/// Carries out any instruction but a jump.
#[inline(always)]
pub(super) fn operate<R: Register>(
    program: &Program,
    instruction: &Instruction,
    registers: &mut [R],
) {
    let [a, b, c] = instruction.operands;
    let a = &registers[a as usize];
    let b = &registers[b as usize];
    let c = &registers[c as usize];
    let constant = |n: usize| &program.constants[instruction.operands[n] as usize - program.inputs];
    let listed = || &program.lists[instruction.list[0] as usize..instruction.list[1] as usize];
    // Each arm stores for itself; a shared store would pass every result through the stack.
    macro_rules! arms {
        ($($op:pat => $value:expr,)*) => {
            match instruction.op {
                $($op => registers[instruction.result as usize] = $value,)*
                LaneOp::Skip(_) | LaneOp::Back(_) => {}
            }
        };
    }
    arms! {
        LaneOp::Unknown | LaneOp::Const(_) | LaneOp::Parameter(_) | LaneOp::Input(_) => a.nothing(),
        LaneOp::Carried(_) | LaneOp::Loop(_) | LaneOp::After | LaneOp::List | LaneOp::Digit(_) => a.nothing(),
        LaneOp::Not => !*a,
        LaneOp::And | LaneOp::Arithmetic(Arithmetic::And) => *a & *b,
        LaneOp::AndNot => *a & !*b,
        LaneOp::Meets => (*a & *b).any() & *c,
        LaneOp::Or | LaneOp::Arithmetic(Arithmetic::Or) => *a | *b,
        LaneOp::OrOr => *a | *b | *c,
        LaneOp::OrAnd => *a | *b & *c,
        LaneOp::OrAndNot => *a | *b & !*c,
        LaneOp::AndAnd => *a & *b & *c,
        LaneOp::AndAndNot => *a & *b & !*c,
        LaneOp::AndNotNot => *a & !*b & !*c,
        LaneOp::Union(counts) => planes::union(registers, listed(), counts),
        LaneOp::Intersection([plain, _]) => planes::intersection(registers, listed(), plain),
        LaneOp::Total => planes::total(&registers[listed()[0] as usize], listed()[1..].iter().map(|&plane| &registers[plane as usize])),
        LaneOp::AddPlanes(count) => planes::add(registers, listed(), count.into()),
        LaneOp::Xor => *a ^ *b,
        LaneOp::Select => *a & *b | !*a & *c,
        LaneOp::Any => a.any(),
        LaneOp::First => a.first(),
        LaneOp::Last => a.last(),
        LaneOp::Count => a.size(),
        LaneOp::Index => a.index(),
        LaneOp::Cell => a.cell(),
        LaneOp::Table(table) => a.entry(&program.tables[table as usize]),
        LaneOp::Arithmetic(Arithmetic::Add) => a.arithmetic(Arithmetic::Add, b),
        LaneOp::Arithmetic(Arithmetic::Subtract) => a.arithmetic(Arithmetic::Subtract, b),
        LaneOp::Arithmetic(op) => a.arithmetic(op, b),
        LaneOp::Less => a.less(b),
        LaneOp::Shift => (*a & *b).shifted(constant(2)[0] as i64),
        LaneOp::AndConst => *a & a.constant(constant(1)),
        LaneOp::ShiftConst => (*a & a.constant(constant(1))).shifted(constant(2)[0] as i64),
        LaneOp::ShiftEach => (*a & *b).shifted_each(c),
        op @ (LaneOp::Flippable(list) | LaneOp::Flips(list) | LaneOp::Line(list, _) | LaneOp::Flood(list) | LaneOp::Ray(list) | LaneOp::Sight(list) | LaneOp::Spread(list)) =>
            R::along(op, &program.strides[usize::from(list)], [a, b, c]),
    }
}
