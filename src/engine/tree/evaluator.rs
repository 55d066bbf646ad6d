//! A [`GameTree`] on the reference evaluator.
//!
//! A state lists its differences from the root, so what a search costs does not grow with the
//! board.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::interner::Interner;
use super::lines::Lines;
use super::playout::{Finish, Finishes, Playouts};
use super::{Children, GameTree, Goal, Header, Searched, Tally, TurnsLeft, below, stream};
use crate::base::budget::{self, Budget};
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits;
use crate::engine::eval::{Candidates, Eval, Evaluator, LegalMove, Machine, Sealed};
use crate::engine::world::World;
use crate::lang::ir::Tier;
use crate::model::grid::Index;
use crate::model::position::{Change, Checkpoint, Field, Outcome, Position, Status};
use crate::model::value::{Move, Pick};

pub(crate) struct EvaluatorTree<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    root: Checkpoint,
    goal: Option<Goal<'e>>,
    numbers: &'e Numbers,
}

/// What one search has numbered, so that its states can be words.
pub(crate) struct Numbers {
    values: Interner,
    lines: Option<Lines>,
}

/// Marks the last word of a state, if that is its line of play.
const LINE: u64 = 1 << 62;

impl Numbers {
    pub fn new(root: &Position, is_endless: bool) -> Self {
        Self {
            values: Interner::new(root),
            lines: root.record.is_some().then(|| Lines::new(is_endless)),
        }
    }
}

/// A state's facts about the fields, and its line of play.
fn parts(state: &[u64]) -> (&[u64], u32) {
    match &state[1..] {
        [facts @ .., line] if line & LINE != 0 => (facts, *line as u32),
        facts => (facts, 0),
    }
}

/// Calls `work` with a game on a copy of the machine.
pub(crate) fn with_fork(
    world: &World,
    machine: Option<&Machine>,
    numbers: &Numbers,
    budget: &mut Budget,
    work: &mut dyn FnMut(&mut dyn GameTree),
) {
    if let Some(machine) = machine {
        work(&mut EvaluatorTree::new(
            &mut Evaluator::new(world, &mut machine.fork(budget.clone()), &mut Sealed),
            None,
            numbers,
        ));
    }
}

impl<'e, 'a> EvaluatorTree<'e, 'a> {
    pub fn new(
        evaluator: &'e mut Evaluator<'a>,
        goal: Option<Goal<'e>>,
        numbers: &'e Numbers,
    ) -> Self {
        Self {
            root: evaluator.machine.position.checkpoint(),
            evaluator,
            goal,
            numbers,
        }
    }

    fn load(&mut self, state: &[u64]) {
        let position = &mut self.evaluator.machine.position;
        let header = Header::read(state);
        position.rewind(self.root);
        let (facts, line) = parts(state);
        for &fact in facts {
            let Fact { field, index, bits } = Fact::read(fact);
            position.set(field, index, position.get(field, index) ^ bits);
        }
        self.numbers.values.read(position);
        if let Some(lines) = &self.numbers.lines {
            lines.replay(line, |played| position.replay(played));
        }
        position.turn = header.turn;
        position.status = header.outcome.map_or(Status::Open, Status::Over);
    }

    fn lead(&mut self) -> Searched<i64> {
        let lead = match self.evaluator.scores()?[..] {
            [first, second, ..] => first
                .checked_sub(second)
                .filter(|lead| lead.unsigned_abs() < i64::MAX as u64),
            ref only => only.first().copied(),
        };
        Ok(lead.ok_or_else(|| {
            Problem::new(
                Code::Overflow,
                "the difference of the scores does not fit in 64 bits",
            )
        })?)
    }

    /// Visits each legal move with its tag. A tag is a hash of the move, made different from those
    /// before it.
    fn each_tagged(
        &mut self,
        mut visit: impl FnMut(&mut Evaluator<'a>, LegalMove, Move, u32) -> Eval<bool>,
    ) -> Eval<Option<Outcome>> {
        let mut used = foldhash::HashSet::default();
        self.evaluator.each_move(&mut |evaluator, legal| {
            let one = evaluator.name(legal);
            let mut tag = foldhash::fast::FixedState::default().hash_one(&one) as u32 >> 2;
            while !used.insert(tag) {
                tag += 1;
            }
            visit(evaluator, legal, one, tag)
        })
    }
}

impl Drop for EvaluatorTree<'_, '_> {
    fn drop(&mut self) {
        self.evaluator.machine.position.rewind(self.root);
    }
}

/// The bits, all in one byte, by which a place differs from the root.
struct Fact {
    field: Field,
    index: Index,
    bits: i64,
}

impl Fact {
    fn read(word: u64) -> Self {
        let bits = i64::from(word as u8) << (8 * (word >> 8 & 7));
        Self {
            field: Field::from_code((word >> 44) as u16),
            index: (word >> 12) as Index,
            bits,
        }
    }

    fn word(&self) -> u64 {
        let byte = self.bits.trailing_zeros() / 8;
        u64::from(self.field.code()) << 44
            | u64::from(self.index) << 12
            | u64::from(byte) << 8
            | (self.bits as u64 >> (8 * byte))
    }
}

/// Appends the position as a state. Its facts are in ascending order.
fn save(position: &Position, root: Checkpoint, state: &mut Vec<u64>) {
    state.push(Header::of(position).word());
    for Change { field, index, was } in position.differences(root).unwrap_or_default() {
        let bytes = (0..8).map(|byte| (was ^ position.get(field, index)) & 0xff << (8 * byte));
        state.extend(
            bytes
                .filter(|&bits| bits != 0)
                .map(|bits| Fact { field, index, bits }.word()),
        );
    }
}

fn perft(evaluator: &mut Evaluator, left: TurnsLeft, ways: &AtomicU64) -> Eval<()> {
    evaluator.machine.budget.spend(1)?;
    let mut leaves = 0;
    let outcome = budget::deeper(|| {
        evaluator.each_move(&mut |evaluator, legal| {
            let left = left.after(legal.again);
            limits::SEARCH_DEPTH.check(left.depth)?;
            if left.turns == 0 {
                leaves += 1;
            } else {
                evaluator.conclude(legal.again)?;
                perft(evaluator, left, ways)?;
            }
            Ok(true)
        })
    })?;
    // A turn also ends when the game does.
    ways.fetch_add(
        if outcome.is_some() {
            u64::from(left.mid_turn && left.turns == 1)
        } else {
            leaves
        },
        Relaxed,
    );
    Ok(())
}

impl GameTree for EvaluatorTree<'_, '_> {
    fn root(&mut self) -> Vec<u64> {
        self.evaluator.machine.position.rewind(self.root);
        vec![Header::of(&self.evaluator.machine.position).word()]
    }

    fn identity<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        state
    }

    fn expand(
        &mut self,
        state: &[u64],
        _: bool,
        children: &mut Children,
    ) -> Searched<Option<Outcome>> {
        children.clear();
        self.load(state);
        let root = self.root;
        let Numbers { values, lines } = self.numbers;
        Ok(self.each_tagged(|evaluator, legal, _, tag| {
            evaluator.conclude(legal.again)?;
            evaluator.machine.budget.spend(1 + state.len() / 8)?;
            let Machine {
                position, budget, ..
            } = &mut *evaluator.machine;
            values.write(position, root, budget)?;
            save(position, root, &mut children.words);
            if let Some((lines, played)) = lines
                .as_ref()
                .zip(position.record.as_ref().and_then(|record| record.last()))
            {
                children
                    .words
                    .push(LINE | u64::from(lines.number((parts(state).1, played), budget)?));
            }
            children.finish(tag, legal.again, 0);
            Ok(true)
        })?)
    }

    fn outcome(&mut self, state: &[u64]) -> Searched<Option<Outcome>> {
        self.load(state);
        Ok(self.evaluator.each_move(&mut |_, _| Ok(false))?)
    }

    fn is_hopeless(&mut self, state: &[u64]) -> Searched<bool> {
        self.load(state);
        Ok(self.evaluator.is_hopeless()?)
    }

    fn pick(&mut self, state: &[u64], wanted: u32) -> Searched<Pick> {
        self.load(state);
        let mut pick = None;
        self.each_tagged(|_, _, one, tag| {
            pick = one.pick();
            Ok(tag != wanted)
        })?;
        Ok(pick)
    }

    fn margin(&mut self, state: &[u64]) -> Searched<i64> {
        self.load(state);
        self.lead()
    }

    fn advantages(&mut self, states: &Children, advantages: &mut Vec<i64>) -> Searched<()> {
        for &one in &states.list {
            let state = states.state(one);
            if Header::read(state).outcome.is_some() {
                advantages.extend((0..self.evaluator.world.turns()).map(|_| 0));
            } else {
                self.load(state);
                advantages.extend(self.evaluator.advantages()?);
            }
        }
        Ok(())
    }

    fn estimates(&mut self, states: &Children, estimates: &mut Vec<i64>) -> Searched<()> {
        for &one in &states.list {
            self.load(states.state(one));
            estimates.push(self.evaluator.estimate()?.0);
        }
        Ok(())
    }

    fn without_line<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        &state[..1 + parts(state).0.len()]
    }

    fn lines(&self) -> Option<&Lines> {
        self.numbers.lines.as_ref()
    }

    fn meets_goal(&mut self, state: &[u64]) -> Searched<bool> {
        self.load(state);
        Ok(self.goal.map_or(Ok(false), |goal| {
            self.evaluator
                .run_thunk(goal.frame, goal.code.entry)
                .map(|holds| holds != 0)
        })?)
    }

    fn facts(&self, state: &[u64], facts: &mut Vec<u64>) {
        facts.extend_from_slice(&state[1..]);
    }

    fn restore(&self, facts: &mut [u64], state: &mut Vec<u64>) {
        facts.sort_unstable();
        state.extend_from_slice(facts);
    }

    fn perft(&mut self, state: &[u64], left: TurnsLeft, ways: &AtomicU64) -> Searched<()> {
        self.load(state);
        Ok(perft(self.evaluator, left, ways)?)
    }

    fn simulate(&mut self, games: Range<u64>, seed: u64, tally: &mut Tally) -> Searched<()> {
        let mut candidates = Candidates::default();
        for game in games {
            self.evaluator.machine.position.rewind(self.root);
            let mut random = stream(seed, game);
            for moves in 0.. {
                self.evaluator.machine.budget.spend(1)?;
                match self
                    .evaluator
                    .random_move(&mut candidates, |n| below(&mut random, n))?
                {
                    Some(outcome) => {
                        tally.record(outcome, moves);
                        tally.record_players_of(self.evaluator, outcome)?;
                    }
                    None if moves == limits::GAME_LENGTH.most as u64 => tally.unfinished += 1,
                    None => continue,
                }
                break;
            }
        }
        Ok(())
    }

    fn play_out(&mut self, playouts: Playouts, finishes: &mut Finishes) -> Searched<()> {
        let mut candidates = Candidates::default();
        for (number, start) in (playouts.first..).zip(playouts.starts) {
            self.load(start);
            let mut random = stream(playouts.seed, number);
            let mut moves = 0;
            let mut outcome = None;
            while outcome.is_none() && moves < playouts.most {
                self.evaluator.machine.budget.spend(1)?;
                outcome = self
                    .evaluator
                    .random_move(&mut candidates, |n| below(&mut random, n))?;
                moves += u32::from(outcome.is_none());
            }
            let outcome = outcome.or(Header::of(&self.evaluator.machine.position).outcome);
            let lead = if playouts.leads { self.lead()? } else { 0 };
            finishes.add(
                number,
                Finish {
                    outcome,
                    lead,
                    moves,
                },
                &[],
            );
        }
        Ok(())
    }

    fn weights(&mut self, state: &[u64], _: &Children) -> Searched<Vec<u128>> {
        if self.evaluator.world.has(Tier::Chance) {
            self.load(state);
        }
        Ok(self
            .evaluator
            .chances()?
            .into_iter()
            .map(|chance| chance.1)
            .collect())
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.evaluator.machine.budget
    }
}
