//! Checked rules to set-wise bytecode, for one board. May decline a game, and says why.
//!
//! Each rule is run *symbolically*, twice, with `me` and everything constant folded away:
//!
//! 1. To **generate** moves, its first cell slot is left free. That cell is the *anchor*; later
//!    cell slots are offsets from it, and other slots are unrolled. Every condition then becomes a
//!    mask with a bit for each anchor, and each choice of offsets and values is a [`Group`] with
//!    one mask of legal moves. What cannot be said as a mask is left out, and the rule is then
//!    *inexact*: its masks hold candidates, which are tried. A last cell slot that would unroll too
//!    far is left *free*: a further program finds its cells, given the others.
//! 2. To **apply** a move, its cells are one-bit sets, and the result is the next position. Groups
//!    whose code differs only in constants share one program, with those constants as parameters.
//!
//! A rule that cannot be applied so is run by the evaluator, a lane at a time, and the rest stays
//! compiled.
//!
//! Compiled code never reports an error. Where one might arise it raises [`flags::UNSURE`], and the
//! search starts again on the evaluator.

mod bits;
mod fuse;
mod generate;
mod graph;
mod header;
mod isa;
mod layout;
mod lower;
mod moves;
#[cfg(all(feature = "native", target_arch = "x86_64"))]
mod native;
mod op;
mod piles;
mod planes;
mod program;
mod reader;
mod register;
mod rules;
mod runs;
mod schedule;
mod schema;
#[cfg(test)]
mod tests;
mod variants;
mod vm;

pub(crate) use bits::{Bits, keep_rolled, lane_bits, ones};
pub(crate) use header::Header;
pub(crate) use isa::Isa;
pub(crate) use layout::{Layout, Room};
pub(crate) use program::Program;
pub(crate) use reader::RowReader;
pub(crate) use rules::{compile, compile_goal, compile_guess, compile_hopeless, compile_score};
pub(crate) use vm::Runner;

use crate::base::diagnostic::Span;
use crate::model::grid::{Dir, Geometry};
use crate::model::position::Outcome;
use crate::model::value::Value;

/// The widest register, in 64-bit words.
pub(crate) const MOST_WORDS: usize = if cfg!(target_family = "wasm") { 8 } else { 16 };

/// Of one player.
pub(crate) const MOST_GROUPS: usize = 1 << 12;

/// A constant: a set of cells, a bool as no bits or all, or an int in the first word.
pub(crate) type Word = [u64; MOST_WORDS];

/// What applying a move reports, in one word.
pub(crate) mod flags {
    /// One more than the index of the ending that holds, or zero.
    pub const ENDING: u64 = 0xffff;
    pub const AGAIN: u64 = 1 << 16;
    pub const REFUSED: u64 = 1 << 17;
    pub const UNSURE: u64 = 1 << 18;
    pub const ASKS_STUCK: u64 = 1 << 19;
    /// From this bit on: one more than the player whom `next` named, or zero.
    pub const NAMED_SHIFT: u32 = 20;
}

/// A game, ready to run. A position is a register for each plane or state that a move can change.
pub(crate) struct Compiled {
    pub geometry: Geometry,
    pub layout: Layout,
    pub sides: Vec<Side>,
    /// Position in; for each player what `end` goes by, then whether it is unsure, out.
    pub scores: Option<Program>,
    /// Position and [`outcome_code`] in; each player's payoff, then whether it is unsure, out.
    pub payoffs: Option<Program>,
    /// Some ending reads `stuck`.
    pub asks_stuck: bool,
    /// The code takes these endings to hold for no player at the start.
    pub assumed_open: Vec<usize>,
    /// Why some rules are left to the evaluator.
    pub evaluated: Vec<Declined>,
}

impl Compiled {
    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.sides
            .iter()
            .flat_map(|side| side.variants.iter().chain([&side.generate]))
    }
}

/// How much work compiling may take, in nodes and expressions.
pub(crate) struct CompileBudget {
    most: usize,
    spent: usize,
    known: lower::Known,
    /// How often effort has been spent.
    charges: usize,
    /// By the time limit or an interruption, which is no fault of the rules.
    is_cut_short: bool,
}

impl CompileBudget {
    /// More than this would be a pause that a person notices, and code too long to be fast.
    pub const MOST: usize = 400_000;

    pub fn up_to(most: usize) -> Self {
        Self {
            most,
            spent: 0,
            known: lower::Known::default(),
            charges: 0,
            is_cut_short: false,
        }
    }

    /// Whether it is time to look at the clock.
    fn is_due_to_look(&mut self) -> bool {
        self.charges += 1;
        self.charges.is_multiple_of(64)
    }

    fn cut_short(&mut self) {
        self.most = 0;
        self.is_cut_short = true;
    }

    pub fn was_cut_short(&self) -> bool {
        self.is_cut_short
    }

    fn has_run_out(&self) -> bool {
        self.spent > self.most
    }

    /// Whether more might have been enough.
    pub fn fell_short(&self) -> bool {
        self.has_run_out() && self.most < Self::MOST
    }
}

/// The code for one player's turn.
pub(crate) struct Side {
    /// Position in; a mask for each group, then whether it is unsure, out.
    pub generate: Program,
    /// The last one is the pass, which has no mask.
    pub groups: Vec<Group>,
    /// In: the position; the cells; how often each player has left the resulting board; `stuck`;
    /// and the move, as its anchor, its free cell and its group. From the move they work out each
    /// cell that is a fixed distance from the anchor. Out: see [`Stage`].
    pub variants: Vec<Program>,
    /// How many cells that is.
    pub cells: usize,
    /// The groups of each tier that may shut out those after it, where only trying its candidates
    /// can tell.
    pub tiers: Vec<std::ops::Range<usize>>,
    /// Of every group.
    pub exact: bool,
    pub goes_again: bool,
    /// A rule calls `repeats`, for which its resulting board is needed.
    pub tests_by_making: bool,
    /// Position in; the condition of `when stuck`, then whether it is unsure, out.
    pub stuck: Option<Program>,
}

/// What is done with a move. The last output of each is [`flags`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// Gives the next position.
    Make,
    /// Tells only whether it is refused.
    Test,
    /// Gives the cells that its free slot can have.
    Finish,
}

/// Position and [`outcome_code`] in; whether the goal holds, then whether it is unsure, out.
pub(crate) struct GoalProgram {
    pub program: Program,
    pub needs_outcome: bool,
}

/// Moves of one rule that differ only in their anchor.
pub(crate) struct Group {
    /// `None` is the pass.
    pub rule: Option<usize>,
    /// A choice for each `in` slot.
    pub choices: Vec<SlotChoice>,
    /// The offset from the anchor of each cell slot that is not free, and that as a distance in
    /// reading order.
    pub cells: Vec<(Dir, i32)>,
    /// For each [`Stage`].
    pub variants: [usize; 3],
    /// Every bit of its mask is a legal move.
    pub exact: bool,
    pub goes_again: bool,
    /// Its rule or an ending calls `repeats`.
    pub reads_record: bool,
    pub weight: u32,
    pub free: Option<Free>,
    /// Its rule is run by the evaluator, before its programs.
    pub is_evaluated: bool,
}

/// Of a last cell slot that is not unrolled.
#[derive(Clone, Copy)]
pub(crate) struct Free {
    /// Every cell that [`Stage::Finish`] gives makes a legal move.
    pub exact: bool,
    /// It gives no more than so many.
    pub most: u32,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum SlotChoice {
    Value(Value),
    Cell(Dir),
    Free,
}

impl SlotChoice {
    fn is_cell(&self) -> bool {
        !matches!(self, Self::Value(_))
    }
}

/// Why a game runs on the evaluator.
#[derive(Clone, Debug)]
pub(crate) struct Declined {
    pub reason: String,
    /// How to write it so that it is compiled. It may be empty.
    pub advice: &'static str,
    pub span: Option<Span>,
}

/// A game's result as an int: 0 in play, `1 + p` if player `p` won, and a higher number otherwise.
pub(crate) fn outcome_code(outcome: Option<Outcome>) -> u64 {
    match outcome {
        None => 0,
        Some(Outcome::Won(player)) => 1 + u64::from(player),
        Some(Outcome::Lost(player)) => 256 + u64::from(player),
        Some(Outcome::Drawn) => 255,
    }
}

pub(crate) fn outcome_of(code: u64) -> Option<Outcome> {
    match code {
        0 => None,
        255 => Some(Outcome::Drawn),
        256.. => Some(Outcome::Lost(code as u8)),
        _ => Some(Outcome::Won(code as u8 - 1)),
    }
}
