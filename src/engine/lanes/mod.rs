//! A [`GameTree`] on compiled code, which works on `L` positions at a time, all with the same
//! player to move.
//!
//! The lanes are different games in `simulate`, different parts of the tree in `perft`, and the
//! children of one position in `solve` and `value`. A set of lanes is a `u64` with a bit for each.

mod apply;
mod candidates;
mod choice;
mod expand;
mod fallback;
mod game;
mod listing;
mod perft;
mod record;
mod rows;
mod sampler;
mod simulate;
mod turn;

use std::sync::Arc;

use crate::base::budget::Budget;
use crate::engine::compile::{
    Bits, Compiled, GoalProgram, Isa, Program, Runner, Side, Word, keep_rolled, ones as each,
};
use crate::engine::eval::Machine;
use crate::engine::tree::lines::Lines;
use crate::engine::tree::{GameTree, Halt, Header, Searched};
use crate::engine::world::World;
use crate::lang::ir::Verdict;
use crate::model::position::BoardKey;
use crate::model::position::Played;
use crate::model::position::Position;
use apply::{ANCHOR_BITS, Runners};
use fallback::Fallback;
pub(crate) use listing::Listing;
use record::TurnTree;
pub(crate) use rows::Lanes;

/// Many lanes suit many games; few suit the moves of one position.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Width {
    Wide,
    Narrow,
}

/// What all the threads of a search start from.
pub(crate) struct Setup {
    pub world: World,
    pub compiled: Arc<Compiled>,
    pub isa: Isa,
    pub root: Header,
    /// The root's registers.
    pub start: Vec<Word>,
    /// For each player's turn, if there is a goal.
    pub goals: Vec<GoalProgram>,
    pub hopeless: Vec<Program>,
    pub estimates: Vec<Program>,
    /// A puzzle's, which decides no ending, if the search wants it.
    pub score: Option<Program>,
    /// If the search wants it.
    pub advantage: Option<Program>,
    /// Where the rules call `repeats`: the moves that led to the root, and the lines that have been
    /// met since.
    pub played: Vec<Played>,
    pub lines: Lines,
    /// At the root, if some rules need it.
    pub machine: Option<Machine>,
}

impl Setup {
    pub fn new(
        world: &World,
        compiled: Arc<Compiled>,
        isa: Isa,
        machine: &Machine,
        start: Vec<Word>,
    ) -> Self {
        let record = machine
            .position
            .record
            .as_ref()
            .filter(|_| compiled.layout.has_record);
        let root = Header::of(&machine.position);
        let played = record.iter().flat_map(|record| record.moves()).collect();
        let machine = (!compiled.evaluated.is_empty()).then(|| machine.fork(Budget::unlimited()));
        Self {
            world: world.clone(),
            compiled,
            isa,
            root,
            start,
            goals: Vec::new(),
            hopeless: Vec::new(),
            estimates: Vec::new(),
            score: None,
            advantage: None,
            played,
            lines: Lines::new(false),
            machine,
        }
    }

    /// Another position as a state, if the code can take it. It has no line of play.
    pub fn state_of(&self, position: &Position) -> Option<Vec<u64>> {
        let registers = self.compiled.layout.registers(&self.world, position)?;
        let words = self.compiled.geometry.words().next_power_of_two();
        let mut state = vec![Header::of(position).word()];
        for register in &registers {
            state.extend_from_slice(&register[..words]);
        }
        Some(state)
    }
}

/// Makes lanes whose registers fit the board, and gives them to some code.
macro_rules! sized {
    ($setup:expr, $width:expr, $budget:expr, |$machine:pat_param| $work:expr) => {
        match ($setup.compiled.geometry.words(), $width) {
            // A browser has no wide vectors to fill, and must fetch every copy of the code.
            #[cfg(not(target_family = "wasm"))]
            (1, Width::Wide) => {
                $crate::engine::lanes::sized!(1, 32, $setup, $budget, $machine, $work)
            }
            (1, _) => {
                $crate::engine::lanes::sized!(1, 8, $setup, $budget, $machine, $work)
            }
            #[cfg(not(target_family = "wasm"))]
            (2, Width::Wide) => {
                $crate::engine::lanes::sized!(2, 16, $setup, $budget, $machine, $work)
            }
            (2, _) => {
                $crate::engine::lanes::sized!(2, 8, $setup, $budget, $machine, $work)
            }
            (3 | 4, _) => $crate::engine::lanes::sized!(4, 8, $setup, $budget, $machine, $work),
            #[cfg(not(target_family = "wasm"))]
            (9.., _) => $crate::engine::lanes::sized!(16, 8, $setup, $budget, $machine, $work),
            _ => $crate::engine::lanes::sized!(8, 8, $setup, $budget, $machine, $work),
        }
    };
    ($words:literal, $lanes:literal, $setup:expr, $budget:expr, $machine:pat_param, $work:expr) => {{
        let $machine = LaneMachine::<$words, $lanes>::new($setup, $budget);
        $work
    }};
}
use sized;

pub(crate) fn with_game(
    setup: &Setup,
    width: Width,
    budget: &mut Budget,
    work: &mut dyn FnMut(&mut dyn GameTree),
) {
    *budget = sized!(setup, width, budget.clone(), |mut machine| {
        work(&mut machine);
        machine.budget
    });
}

struct LaneMachine<'c, const W: usize, const L: usize> {
    world: &'c World,
    compiled: &'c Compiled,
    isa: Isa,
    setup: &'c Setup,
    budget: Budget,
    sides: Vec<Runners<'c, W, L>>,
    scores: Option<Runner<'c, W, L>>,
    payoffs: Option<Runner<'c, W, L>>,
    advantages: Option<Runner<'c, W, L>>,
    /// If players can go out, the register that says who has, or else its constant value.
    out: Option<Result<usize, i64>>,
    hopeless: Vec<Runner<'c, W, L>>,
    estimates: Vec<Runner<'c, W, L>>,
    /// Of each ending.
    verdicts: Vec<Verdict>,
    /// The positions being worked on.
    now: Vec<Bits<W, L>>,
    /// The move to make in each lane.
    moves: [u32; L],
    /// The positions after those moves, and their [`flags`].
    next: Vec<Bits<W, L>>,
    flags: Bits<W, L>,
    /// What [`crate::engine::compile::Stage::Finish`] gives.
    free_cells: Bits<W, L>,
    /// The last inputs of a move's programs, if any of them reads those.
    asked: Vec<Bits<W, L>>,
    record: Option<TurnTree>,
    /// The moves that are made will not be gone on from, so they stay out of the record.
    is_only_trying: bool,
    key_factors: Vec<[BoardKey; crate::engine::compile::MOST_WORDS]>,
    /// That of the state last loaded.
    line: u32,
    fallback: Option<Box<Fallback>>,
    /// What `expand` and `perft` work in, kept to save allocating.
    listed: Vec<u32>,
    scratch: candidates::Scratch<L>,
}

/// The first `count` lanes, of which there is at least one.
#[inline(always)]
fn first_lanes(count: usize) -> u64 {
    !0 >> (64 - count)
}

#[inline(always)]
fn copy<const W: usize, const L: usize>(to: &mut [Bits<W, L>], from: &[Bits<W, L>]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from | Bits::ZERO;
        keep_rolled();
    }
}

/// Runs a program whose last output says where it is unsure. The position is empty if it has been
/// put in the inputs.
#[inline(always)]
fn run<const W: usize, const L: usize>(
    runner: &mut Runner<W, L>,
    isa: Isa,
    position: &[Bits<W, L>],
    lanes: u64,
) -> Searched<()> {
    let is_sure = runner.run(isa, position, lanes)
        && !(runner.program.can_be_unsure() && runner.last_output().lanes() & lanes != 0);
    is_sure.then_some(()).ok_or(Halt::Unsure)
}

impl<'c, const W: usize, const L: usize> LaneMachine<'c, W, L> {
    fn new(setup: &'c Setup, budget: Budget) -> Self {
        let &Setup {
            ref world,
            ref compiled,
            isa,
            ..
        } = setup;
        let runners =
            |(player, side): (usize, &'c Side)| Runners::new(side, setup.goals.get(player));
        let sides = compiled.sides.iter().enumerate().map(runners).collect();
        let scores = compiled
            .scores
            .as_ref()
            .or(setup.score.as_ref())
            .map(Runner::new);
        let now = vec![Bits::ZERO; setup.start.len()];
        let listed = Vec::new();
        let is_asked = compiled.layout.has_record || compiled.asks_stuck;
        let fallback = |machine: &Machine| Fallback {
            machine: machine.fork(budget.for_another_count()),
            loaded: setup.start.clone(),
            spare: setup.start.clone(),
        };
        Self {
            free_cells: Bits::ZERO,
            asked: vec![
                Bits::ZERO;
                if is_asked {
                    usize::from(world.turns()) + 1
                } else {
                    0
                }
            ],
            record: compiled
                .layout
                .has_record
                .then(|| TurnTree::new(&setup.played)),
            key_factors: if compiled.layout.has_record {
                compiled.layout.key_factors()
            } else {
                Vec::new()
            },
            line: 0,
            is_only_trying: false,
            payoffs: compiled.payoffs.as_ref().map(Runner::new),
            advantages: setup.advantage.as_ref().map(Runner::new),
            out: world
                .order
                .map(|order| compiled.layout.int_state(order.out)),
            hopeless: setup.hopeless.iter().map(Runner::new).collect(),
            estimates: setup.estimates.iter().map(Runner::new).collect(),
            fallback: setup.machine.as_ref().map(fallback).map(Box::new),
            world,
            compiled,
            isa,
            setup,
            budget,
            sides,
            scores,
            verdicts: world.endings.iter().map(|ending| ending.verdict).collect(),
            next: now.clone(),
            now,
            moves: [0; L],
            flags: Bits::ZERO,
            listed,
            scratch: Default::default(),
        }
    }

    #[inline(always)]
    fn side(&self, player: u8) -> &'c Side {
        &self.compiled.sides[usize::from(player)]
    }

    /// How many masks a player has, which is also the group of a pass.
    #[inline(always)]
    fn groups(&self, player: u8) -> usize {
        self.side(player).groups.len() - 1
    }

    #[inline(always)]
    fn mask(&self, player: u8, group: usize) -> &Bits<W, L> {
        self.sides[usize::from(player)].generate.output(group)
    }

    /// Works out a player's masks, in the positions `now` or `next`.
    #[inline(always)]
    fn generate(&mut self, player: u8, lanes: u64, in_next: bool) -> Searched<()> {
        self.run_generate(player, lanes, in_next)?;
        if self.side(player).tiers.is_empty() {
            Ok(())
        } else {
            self.settle_tiers(player, lanes, in_next)
        }
    }

    /// Runs `work`, perhaps with `next` as `now`, and then puts back all but the masks.
    #[inline(never)]
    fn aside<T>(&mut self, in_next: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (
            self.now.clone(),
            self.next.clone(),
            self.asked.clone(),
            self.moves,
            self.flags,
        );
        if in_next {
            copy(&mut self.now, &self.next);
        }
        self.asked.fill(Bits::ZERO);
        let result = work(self);
        (self.now, self.next, self.asked, self.moves, self.flags) = saved;
        result
    }

    #[inline(always)]
    fn run_generate(&mut self, player: u8, lanes: u64, in_next: bool) -> Searched<()> {
        let runner = &mut self.sides[usize::from(player)].generate;
        run(
            runner,
            self.isa,
            if in_next { &self.next } else { &self.now },
            lanes,
        )?;
        Ok(self
            .budget
            .spend(lanes.count_ones() as usize + runner.program.len() / 8)?)
    }

    /// The number of bits in each lane's masks.
    #[inline(always)]
    fn count(&self, player: u8) -> Bits<W, L> {
        let mut total = Bits::ZERO;
        if self.side(player).cells == 0 {
            for group in 0..self.groups(player) {
                let mask = self.mask(player, group);
                total = Bits::ints(|lane| total.int(lane) + mask.int(lane));
                keep_rolled();
            }
            return total;
        }
        for group in 0..self.groups(player) {
            let count = self.mask(player, group).count();
            total = Bits::ints(|lane| total.int(lane) + count.int(lane));
            keep_rolled();
        }
        total
    }

    /// Appends one lane's moves, in the order of their groups and anchors.
    #[inline(always)]
    fn list(&self, player: u8, lane: usize, moves: &mut Vec<u32>) {
        for group in 0..self.groups(player) {
            for (w, row) in self.mask(player, group).0.iter().enumerate() {
                moves.extend(
                    each(row[lane]).map(|bit| (group << ANCHOR_BITS | (w * 64 + bit)) as u32),
                );
            }
        }
    }

    /// Puts one state in every lane of `now`.
    #[inline(always)]
    fn load(&mut self, state: &[u64]) {
        for (register, words) in self.now.iter_mut().zip(state[1..].chunks_exact(W)) {
            *register = Bits::splat(words);
        }
        if self.record.is_some() {
            self.load_line();
        }
    }

    /// Puts a state in one lane of `now`.
    #[inline(always)]
    fn load_lane(&mut self, lane: usize, state: &[u64]) {
        for (register, words) in self.now.iter_mut().zip(state[1..].chunks_exact(W)) {
            register.set_lane(lane, words);
        }
    }

    fn start(&self) -> impl Iterator<Item = u64> {
        self.setup
            .start
            .iter()
            .flat_map(|word| word[..W].iter().copied())
    }
}
