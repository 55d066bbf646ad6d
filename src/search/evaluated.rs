//! A [`Game`] on the reference evaluator.
//!
//! A state lists its differences from the root, so what a search costs does not grow with the board.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand_pcg::Pcg32;

use super::game::{Children, Game, Header, Pick, Searched, TurnsLeft};
use super::{Tally, below, stream};
use crate::budget::{self, Budget};
use crate::diagnostic::{Code, Problem};
use crate::eval::{Eval, Evaluator, Machine, Sealed};
use crate::grid::{Change, Checkpoint, Field, Index, Outcome, Position, Status};
use crate::ir::{Expr, Rule, Value, World};
use crate::limits;

const PASS: u32 = u32::MAX - 1;

pub(super) struct Evaluated<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    root: Checkpoint,
    goal: Option<&'e Expr>,
}

/// Calls `work` with a game on a copy of the machine.
pub(super) fn with_fork(
    world: &World,
    machine: Option<&Machine>,
    budget: &mut Budget,
    work: &mut dyn FnMut(&mut dyn Game),
) {
    if let Some(machine) = machine {
        work(&mut Evaluated::new(&mut Evaluator::new(world, &mut machine.fork(budget.clone()), &mut Sealed), None));
    }
}

impl<'e, 'a> Evaluated<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>, goal: Option<&'e Expr>) -> Self {
        Self { root: evaluator.machine.position.checkpoint(), evaluator, goal }
    }

    fn load(&mut self, state: &[u64]) {
        let (position, header) = (&mut self.evaluator.machine.position, Header::read(state));
        position.rewind(self.root);
        for &fact in &state[1..] {
            let Fact { field, index, bits } = Fact::read(fact);
            position.set(field, index, position.get(field, index) ^ bits);
        }
        (position.turn, position.status) = (header.turn, header.outcome.map_or(Status::Open, Status::Over));
    }

    /// Visits each legal move with its tag. A tag is a hash of the move, made different from those before it.
    fn each_tagged(&mut self, mut visit: impl FnMut(&mut Evaluator<'a>, &Rule, bool, u32) -> Eval<bool>) -> Eval<bool> {
        let mut used = foldhash::HashSet::default();
        self.evaluator.each_move(&mut |evaluator, rule, again| {
            let mut tag = foldhash::fast::FixedState::default()
                .hash_one((rule.phrase.rule, evaluator.slot_values(rule))) as u32
                >> 2;
            while !used.insert(tag) {
                tag += 1;
            }
            visit(evaluator, rule, again, tag)
        })
    }

    /// Makes a random legal move: tries the candidates in a random order, and keeps the first that is not refused.
    fn random_move(
        &mut self,
        random: &mut Pcg32,
        candidates: &mut Vec<(&'a Rule, usize)>,
        values: &mut Vec<Value>,
    ) -> Eval<bool> {
        for forced in [true, false] {
            candidates.clear();
            values.clear();
            self.evaluator.each_candidate_by(forced, &mut |evaluator, rule| {
                evaluator.machine.budget.grow(candidates, 1)?;
                candidates.push((rule, values.len()));
                values.extend_from_slice(evaluator.slot_values(rule));
                Ok(true)
            })?;
            while !candidates.is_empty() {
                let (rule, start) = candidates.swap_remove(below(random, candidates.len() as u32) as usize);
                if let Some(again) = self.evaluator.try_candidate(rule, &values[start..][..rule.slots.len()])? {
                    self.evaluator.conclude(again)?;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Drop for Evaluated<'_, '_> {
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
        Self { field: Field::from_code((word >> 44) as u16), index: (word >> 12) as Index, bits }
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
        state.extend(bytes.filter(|&bits| bits != 0).map(|bits| Fact { field, index, bits }.word()));
    }
}

/// For a mover with no legal move: makes the pass, or says how the game ends. A puzzle that is stuck has simply
/// stopped, which a search treats as a draw.
fn pass_or_end(evaluator: &mut Evaluator) -> Eval<Option<Outcome>> {
    if evaluator.world.players.is_empty() {
        return Ok(Some(Outcome::Drawn));
    }
    match evaluator.stuck_status()? {
        Status::Over(outcome) => Ok(Some(outcome)),
        _ => evaluator.make_pass().map(|()| None),
    }
}

fn perft(evaluator: &mut Evaluator, left: TurnsLeft, ways: &AtomicU64) -> Eval<()> {
    let TurnsLeft { turns, mid_turn, depth } = left;
    limits::SEARCH_DEPTH.check(depth)?;
    let ends_here = u64::from(mid_turn && turns == 1);
    if turns == 0 || matches!(evaluator.machine.position.status, Status::Over(_)) {
        ways.fetch_add(if turns == 0 { 1 } else { ends_here }, Relaxed);
        return Ok(());
    }
    evaluator.machine.budget.spend(1)?;
    let mut leaves = 0;
    let moved = budget::deeper(|| {
        evaluator.each_move(&mut |evaluator, _, again| {
            if turns == 1 && !again {
                limits::SEARCH_DEPTH.check(depth + 1)?;
                leaves += 1;
            } else {
                evaluator.conclude(again)?;
                perft(evaluator, left.after(again), ways)?;
            }
            Ok(true)
        })
    })?;
    if !moved {
        match pass_or_end(evaluator)? {
            Some(_) => leaves = ends_here,
            None => budget::deeper(|| perft(evaluator, left.after(false), ways))?,
        }
    }
    ways.fetch_add(leaves, Relaxed);
    Ok(())
}

impl Game for Evaluated<'_, '_> {
    fn root(&mut self) -> Vec<u64> {
        self.evaluator.machine.position.rewind(self.root);
        vec![Header::of(&self.evaluator.machine.position).word()]
    }

    fn identity<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        state
    }

    fn expand(&mut self, state: &[u64], _: bool, children: &mut Children) -> Searched<Option<Outcome>> {
        children.clear();
        if let Some(outcome) = Header::read(state).outcome {
            return Ok(Some(outcome));
        }
        self.load(state);
        let root = self.root;
        let moved = self.each_tagged(|evaluator, _, again, tag| {
            evaluator.conclude(again)?;
            evaluator.machine.budget.spend(1 + state.len() / 8)?;
            save(&evaluator.machine.position, root, &mut children.words);
            children.finish(tag, again, 0);
            Ok(true)
        })?;
        let outcome = if moved { return Ok(None) } else { pass_or_end(self.evaluator)? };
        if outcome.is_none() {
            save(&self.evaluator.machine.position, root, &mut children.words);
            children.finish(PASS, false, 0);
        }
        Ok(outcome)
    }

    fn pick(&mut self, state: &[u64], wanted: u32) -> Searched<Pick> {
        self.load(state);
        let mut pick = None;
        self.each_tagged(|evaluator, rule, _, tag| {
            let chosen = rule.slots.iter().zip(evaluator.slot_values(rule)).filter(|(slot, _)| !slot.single);
            pick = (tag == wanted).then(|| (rule.phrase.rule, chosen.map(|(_, value)| value.clone()).collect()));
            Ok(pick.is_none())
        })?;
        Ok(pick)
    }

    fn margin(&mut self, state: &[u64]) -> Searched<i64> {
        self.load(state);
        let scores = self.evaluator.scores()?;
        let margin = scores[0].checked_sub(scores[1]).filter(|margin| margin.unsigned_abs() < i64::MAX as u64);
        Ok(margin
            .ok_or_else(|| Problem::new(Code::Overflow, "the difference of the scores does not fit in 64 bits"))?)
    }

    fn meets_goal(&mut self, state: &[u64]) -> Searched<bool> {
        self.load(state);
        Ok(self.goal.map_or(Ok(false), |goal| self.evaluator.test(goal))?)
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
        let (mut candidates, mut values) = (Vec::new(), Vec::new());
        for game in games {
            self.evaluator.machine.position.rewind(self.root);
            let mut random = stream(seed, game);
            for moves in 0.. {
                self.evaluator.machine.budget.spend(1)?;
                let status = self.evaluator.machine.position.status;
                let outcome = match status {
                    Status::Over(outcome) => Some(outcome),
                    _ if self.random_move(&mut random, &mut candidates, &mut values)? => None,
                    _ => pass_or_end(self.evaluator)?,
                };
                match outcome {
                    Some(outcome) => tally.record(outcome, moves),
                    None if moves == limits::GAME_LENGTH.most as u64 => tally.unfinished += 1,
                    None => continue,
                }
                break;
            }
        }
        Ok(())
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.evaluator.machine.budget
    }
}
