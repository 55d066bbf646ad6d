//! The children of one position, a lane for each.

use super::{ANCHOR_BITS, Lockstep, each, first_lanes};
use crate::compile::flags;
use crate::grid::Outcome;
use crate::search::game::{Children, Header, Searched};

/// A child whose replies were counted keeps its masks after its position, if they are at most this many words.
const MOST_KEPT: usize = 16;

impl<const W: usize, const L: usize> Lockstep<'_, W, L> {
    #[inline(always)]
    pub(super) fn children(
        &mut self,
        state: &[u64],
        replies: bool,
        children: &mut Children,
    ) -> Searched<Option<Outcome>> {
        children.clear();
        let Header { turn, outcome: None } = Header::read(state) else { return Ok(Header::read(state).outcome) };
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
                    moves.extend(each(word).map(|bit| ((n / W) << ANCHOR_BITS | (n % W * 64 + bit)) as u32));
                }
            }
        }
        let (mut at, mut passing, mut outcome) = (0, false, None);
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
            } else if !passing && self.passers(turn, 1)? != 0 {
                moves.push((self.groups(turn) as u32) << ANCHOR_BITS);
                passing = true;
            } else {
                self.score(1, false)?;
                outcome = Some(self.outcome(self.world.stuck_verdict(), turn, 0));
                break;
            }
        }
        self.listed = moves;
        Ok(outcome)
    }

    #[inline(always)]
    fn add_children(
        &mut self,
        turn: u8,
        mut lanes: u64,
        passing: bool,
        replies: bool,
        children: &mut Children,
    ) -> Searched<()> {
        let (flagged, next_turn) = (self.apply(turn, lanes, passing)?, self.world.next_turn(turn));
        if flagged != 0 {
            lanes &= !self.flagged(flags::REFUSED);
            self.score_endings(flagged & lanes)?;
        }
        let counted = if replies { lanes & !flagged } else { 0 };
        if counted != 0 {
            self.generate(next_turn, counted, true)?;
        }
        let (groups, counts) = (self.groups(next_turn), if counted != 0 { self.count(next_turn) } else { self.flags });
        for lane in each(lanes) {
            let again = self.flags.int(lane) as u64 & flags::AGAIN != 0;
            let outcome = self.ending(lane).map(|verdict| self.outcome(verdict, turn, lane));
            children.words.push(Header { turn: if again { turn } else { next_turn }, outcome }.word());
            for register in &self.next {
                children.words.extend(register.0.iter().map(|row| row[lane]));
            }
            let is_counted = counted >> lane & 1 != 0;
            for group in 0..if is_counted && groups * W <= MOST_KEPT { groups } else { 0 } {
                children.words.extend(self.mask(next_turn, group).0.iter().map(|row| row[lane]));
            }
            children.finish(self.moves[lane], again, if is_counted { counts.int(lane) as u16 } else { 0 });
        }
        Ok(self.budget.spend(L)?)
    }
}
