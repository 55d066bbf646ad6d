//! The children of one position or of several, a lane for each.

use super::turn::Outcomes;
use super::{ANCHOR_BITS, LaneMachine, each, first_lanes};
use crate::engine::compile::Stage;
use crate::engine::tree::{Child, Children, Header, Searched};
use crate::model::position::Outcome;

/// A child whose replies were counted keeps its masks after its position, if they are at most this
/// many words.
const MOST_KEPT: usize = 16;

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    #[inline(always)]
    pub(super) fn children(
        &mut self,
        state: &[u64],
        replies: bool,
        children: &mut Children,
    ) -> Searched<Option<Outcome>> {
        children.clear();
        let Header {
            turn,
            outcome: None,
        } = Header::read(state)
        else {
            return Ok(Header::read(state).outcome);
        };
        self.load(state);
        let mut moves = std::mem::take(&mut self.listed);
        moves.clear();
        match &state[1 + self.now.len() * W..] {
            [] => {
                self.generate(turn, 1, false)?;
                self.list(turn, 0, &mut moves);
            }
            masks => {
                for (n, &word) in masks.iter().enumerate() {
                    moves.extend(
                        each(word).map(|bit| ((n / W) << ANCHOR_BITS | (n % W * 64 + bit)) as u32),
                    );
                }
            }
        }
        if self.sides[usize::from(turn)].has_free {
            moves = self.finish_all(turn, &moves)?;
        }
        let mut at = 0;
        let mut passing = false;
        let mut outcome = None;
        loop {
            if at < moves.len() {
                let count = L.min(moves.len() - at);
                for lane in 0..L {
                    self.moves[lane] = moves[at + lane.min(count - 1)];
                }
                self.add_children(turn, first_lanes(count), passing, replies, children)?;
                at += count;
            } else if !children.list.is_empty() {
                break;
            } else if self.passers(turn, 1, Outcomes::Wanted)? != 0 && !passing {
                moves.push(self.pass(turn));
                passing = true;
            } else {
                outcome = Some(self.stuck_outcome(turn, 0));
                break;
            }
        }
        self.listed = moves;
        Ok(outcome)
    }

    /// For a game in which a mover who is stuck has no child, and every move is in the masks.
    #[inline(always)]
    pub(super) fn all_children(
        &mut self,
        states: &Children,
        prunes: bool,
        children: &mut Children,
        ends: &mut Vec<usize>,
    ) -> Searched<()> {
        let mut moves = Vec::new();
        let mut parents = Vec::new();
        let mut listed = self.now.clone();
        // A child can be hopeless only if it differs from its parent in something that the
        // condition reads.
        let is_read =
            |&n: &usize| prunes && self.hopeless.iter().any(|runner| runner.program.reads(n));
        let read = (0..self.now.len()).filter(is_read).collect::<Vec<_>>();
        let mut doubtful = Vec::new();
        let is_alike = |a: &Child, b: &Child| states.state(*a)[0] == states.state(*b)[0];
        for batch in states
            .list
            .chunk_by(is_alike)
            .flat_map(|alike| alike.chunks(L))
        {
            let Header { turn, outcome } = Header::read(states.state(batch[0]));
            let mut counts = [0; L];
            for (lane, &parent) in batch.iter().enumerate() {
                self.load_lane(lane, states.state(parent));
            }
            moves.clear();
            parents.clear();
            if outcome.is_none() {
                self.generate(turn, first_lanes(batch.len()), false)?;
                for lane in 0..batch.len() {
                    self.list(turn, lane, &mut moves);
                    parents.resize(moves.len(), lane);
                }
            }
            super::copy(&mut listed, &self.now);
            for (moves, parents) in moves.chunks(L).zip(parents.chunks(L)) {
                let from: [usize; L] =
                    std::array::from_fn(|lane| parents.get(lane).copied().unwrap_or(0) % L);
                self.moves[..moves.len()].copy_from_slice(moves);
                for (now, listed) in self.now.iter_mut().zip(&listed) {
                    now.0 = listed.0.map(|row| from.map(|lane| row[lane]));
                }
                let made = self.make(turn, first_lanes(moves.len()), false, Outcomes::Wanted)?;
                let changed = read.iter().fold(0, |changed, &n| {
                    changed | (self.now[n] ^ self.next[n]).lanes()
                });
                for lane in each(made.legal()) {
                    if (changed & !made.ended) >> lane & 1 != 0 {
                        doubtful.push(children.list.len());
                    }
                    self.write_child(turn, lane, children);
                    children.finish(self.moves[lane], self.goes_again(lane), 0);
                    counts[from[lane]] += 1;
                }
                self.budget.spend(L)?;
            }
            for count in &counts[..batch.len()] {
                ends.push(ends.last().unwrap_or(&0) + count);
            }
        }
        let mut hopeless = Vec::new();
        for batch in doubtful.chunks(L) {
            for (lane, &child) in batch.iter().enumerate() {
                let words = children.state(children.list[child])[1..].chunks_exact(W);
                for (register, words) in self.next.iter_mut().zip(words) {
                    register.set_lane(lane, words);
                }
            }
            hopeless.extend(
                each(self.hopeless_lanes(first_lanes(batch.len()))?).map(|lane| batch[lane]),
            );
        }
        let mut n = 0;
        let mut dropped = hopeless.iter().peekable();
        let mut before = 0;
        children.list.retain(|_| {
            n += 1;
            dropped.next_if_eq(&&(n - 1)).is_none()
        });
        for end in ends {
            before += hopeless[before..]
                .iter()
                .take_while(|&&child| child < *end)
                .count();
            *end -= before;
        }
        Ok(())
    }

    /// Of those of `next`.
    #[inline(always)]
    pub(super) fn hopeless_lanes(&mut self, lanes: u64) -> Searched<u64> {
        self.hopeless.iter_mut().try_fold(0, |found, runner| {
            super::run(runner, self.isa, &self.next, lanes & !found)?;
            Ok(found | lanes & runner.output(0).lanes())
        })
    }

    #[inline(always)]
    fn write_child(&self, turn: u8, lane: usize, children: &mut Children) {
        children.words.push(self.header_after(turn, lane).word());
        for register in &self.next {
            children
                .words
                .extend(register.0.iter().map(|row| row[lane % L]));
        }
    }

    /// Puts in the place of each move with a free slot those that it can become.
    #[inline(never)]
    fn finish_all(&mut self, turn: u8, moves: &[u32]) -> Searched<Vec<u32>> {
        let mut all = Vec::new();
        for batch in moves.chunks(L) {
            self.moves[..batch.len()].copy_from_slice(batch);
            let unfinished = self.unfinished(turn, first_lanes(batch.len()));
            self.call(turn, unfinished, Stage::Finish)?;
            for (lane, &one) in batch.iter().enumerate() {
                if unfinished >> lane & 1 != 0 {
                    all.extend(self.finishes(lane))
                } else {
                    all.push(one)
                }
            }
        }
        Ok(all)
    }

    #[inline(always)]
    fn add_children(
        &mut self,
        turn: u8,
        lanes: u64,
        passing: bool,
        replies: bool,
        children: &mut Children,
    ) -> Searched<()> {
        let made = self.make(turn, lanes, passing, Outcomes::Wanted)?;
        let next_turn = self.world.next_turn(turn);
        let counted = if replies { made.handed_on } else { 0 };
        if counted != 0 {
            self.generate(next_turn, counted, true)?;
        }
        let groups = self.groups(next_turn);
        let counts = if counted != 0 {
            self.count(next_turn)
        } else {
            self.flags
        };
        for lane in each(made.legal()) {
            self.write_child(turn, lane, children);
            if self.record.is_some() {
                let at = children.words.len() - W;
                children.words[at] = self.line_after(turn, lane)?;
            }
            let is_counted = counted >> lane & 1 != 0;
            for group in 0..if is_counted && groups * W <= MOST_KEPT {
                groups
            } else {
                0
            } {
                children
                    .words
                    .extend(self.mask(next_turn, group).0.iter().map(|row| row[lane]));
            }
            children.finish(
                self.moves[lane],
                self.goes_again(lane),
                if is_counted {
                    counts.int(lane) as u16
                } else {
                    0
                },
            );
        }
        Ok(self.budget.spend(L)?)
    }
}
