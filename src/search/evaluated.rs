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
use crate::grid::{Checkpoint, Difference, Mark, Outcome, Piece, Position, Status};
use crate::ir::{Expr, Rule, Value, World};
use crate::limits;

/// A fact is a plane and a place in it: a kind of piece and the cell that now holds it, a mark and a cell where it has
/// come or gone, or a bit of a state that has changed.
const PLACE_BITS: u32 = 22;
const MARKS: u32 = 128;
const STATES: u32 = 192;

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
            let (plane, place) = (fact as u32 >> PLACE_BITS, fact as u32 % (1 << PLACE_BITS));
            match plane {
                STATES => {
                    position.set_state(place as usize / 64, position.states()[place as usize / 64] ^ 1 << (place % 64))
                }
                MARKS.. => position.set_mark(
                    place,
                    Mark((plane - MARKS) as u8),
                    !position.has_mark(place, Mark((plane - MARKS) as u8)),
                ),
                _ => position.set_piece(place, Piece(plane as u8)),
            }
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

/// Appends the position as a state.
fn save(position: &Position, root: Checkpoint, state: &mut Vec<u64>) {
    state.push(Header::of(position).word());
    let (start, fact) = (state.len(), |plane: u32, place: u32| u64::from(plane << PLACE_BITS | place));
    for difference in position.differences(root).unwrap_or_default() {
        match difference {
            Difference::Piece { index, .. } => state.push(fact(position.piece(index).0.into(), index)),
            Difference::Mark { index, mark } => state.push(fact(MARKS + u32::from(mark.0), index)),
            Difference::State { slot, was } => {
                let bits = (0..64).filter(|bit| (was ^ position.states()[slot]) >> bit & 1 != 0);
                state.extend(bits.map(|bit| fact(STATES, slot as u32 * 64 + bit)));
            }
        }
    }
    state[start..].sort_unstable();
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

    fn facts(&self, state: &[u64], facts: &mut Vec<u32>) {
        facts.extend(state[1..].iter().map(|&fact| fact as u32));
    }

    fn restore(&self, facts: &mut [u32], state: &mut Vec<u64>) {
        facts.sort_unstable();
        state.extend(facts.iter().map(|&fact| u64::from(fact)));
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
