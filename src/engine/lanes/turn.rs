//! A turn, for many lanes at once: the counterpart of [`crate::engine::eval`]'s, and the only
//! other.
//!
//! Forced rules and the endings' conditions are in the compiled code. What follows from them is
//! here: whether a move stands, who is next, who is stuck, who passes, and how a game has ended.
//! The algorithms know none of that.

use std::ops::Range;

use super::{ANCHOR_BITS, LaneMachine, each};
use crate::engine::compile::outcome_code;
use crate::engine::compile::{Bits, Program, Stage, flags};
use crate::engine::tree::{Halt, Header, Searched};
use crate::engine::world::Out;
use crate::lang::ir::{Tier, Verdict};
use crate::model::position::Outcome;

/// What came of a move in each lane. A lane is in one of these.
#[derive(Clone, Copy, Default)]
pub(super) struct Made {
    pub refused: u64,
    pub ended: u64,
    pub again: u64,
    /// It is the next player's turn.
    pub handed_on: u64,
    /// By `next`, or since players are out, the mover is another than those two would give.
    pub jumped: u64,
}

impl Made {
    #[inline(always)]
    pub fn legal(self) -> u64 {
        self.ended | self.again | self.handed_on | self.jumped
    }
}

/// Whether the caller will ask how games have ended, for which scores may have to be worked out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcomes {
    Wanted,
    Unwanted,
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    /// Makes `moves` in the positions `now`, giving `next`. With `passing`, some of them may be
    /// [`Self::pass`].
    #[inline(always)]
    pub(super) fn make(
        &mut self,
        player: u8,
        lanes: u64,
        passing: bool,
        outcomes: Outcomes,
    ) -> Searched<Made> {
        let flagged = self.apply(player, lanes, passing, Stage::Make)?;
        let mut made = Made {
            handed_on: lanes & !flagged,
            ..Made::default()
        };
        if flagged != 0 {
            made.refused = self.flagged(flags::REFUSED) & lanes;
            made.ended = self.flagged(flags::ENDING) & lanes & !made.refused;
            made.again = flagged & !made.refused & !made.ended;
            if self.needs_scores(outcomes) {
                let by_score =
                    each(made.ended).filter(|&lane| self.ending(lane) == Some(Verdict::End));
                self.score(by_score.map(|lane| 1 << lane).sum(), true)?;
            }
        }
        Ok(if self.out.is_some() {
            self.reorder(player, made)
        } else {
            made
        })
    }

    /// Sorts the legal moves afresh, in a game with `next` or `out when`.
    #[inline(never)]
    fn reorder(&self, player: u8, made: Made) -> Made {
        let mut sorted = Made {
            refused: made.refused,
            ended: made.ended,
            ..Made::default()
        };
        for lane in each(made.legal() & !made.ended) {
            let turn = self.turn_after(player, lane);
            let kind = match self.goes_again(lane) {
                _ if self
                    .world
                    .last_standing(self.out_in(&self.next, lane))
                    .is_some() =>
                {
                    &mut sorted.ended
                }
                true if turn == player => &mut sorted.again,
                false if turn == self.world.next_turn(player) => &mut sorted.handed_on,
                _ => &mut sorted.jumped,
            };
            *kind |= 1 << lane;
        }
        sorted
    }

    /// Who is out in a lane of `now` or `next`.
    pub(super) fn out_in(&self, position: &[Bits<W, L>], lane: usize) -> Out {
        Out(self.out.map_or(0, |out| {
            out.map_or_else(|constant| constant, |register| position[register].int(lane))
        }))
    }

    /// Who is to move in a lane whose move was legal.
    #[inline(always)]
    pub(super) fn turn_after(&self, player: u8, lane: usize) -> u8 {
        match self.goes_again(lane) {
            again if self.out.is_some() => {
                let named = self.flags.int(lane) >> flags::NAMED_SHIFT;
                self.world
                    .turn_after(player, again, named, self.out_in(&self.next, lane))
            }
            true => player,
            false => self.world.next_turn(player),
        }
    }

    /// Who is to move in a lane whose move was legal, and how its game has ended, if it has.
    #[inline(always)]
    pub(super) fn header_after(&self, player: u8, lane: usize) -> Header {
        let out = self.out_in(&self.next, lane);
        let by_ending = || {
            self.ending(lane)
                .map(|verdict| self.outcome(verdict, player, lane, out))
        };
        Header {
            turn: self.turn_after(player, lane),
            outcome: self.world.last_standing(out).or_else(by_ending),
        }
    }

    #[inline(always)]
    pub(super) fn goes_again(&self, lane: usize) -> bool {
        self.flags.int(lane) as u64 & flags::AGAIN != 0
    }

    /// The move that a player makes to pass.
    #[inline(always)]
    pub(super) fn pass(&self, player: u8) -> u32 {
        (self.groups(player) as u32) << ANCHOR_BITS
    }

    /// Of the lanes of `now` in which the mover is stuck, those that go on with a pass. The rest
    /// have ended as [`Self::stuck_outcome`] says. It may spoil `moves`, `next`, `flags` and the
    /// other players' masks.
    #[inline(never)]
    pub(super) fn passers(&mut self, player: u8, stuck: u64, outcomes: Outcomes) -> Searched<u64> {
        let passing = if self.world.has_passes() {
            self.others_can_move(player, stuck)?
        } else {
            0
        };
        if let Some(runner) = &mut self.sides[usize::from(player)].stuck {
            super::run(runner, self.isa, &self.now, stuck)?;
        }
        if self.needs_scores(outcomes) {
            self.score(stuck & !passing, false)?;
        }
        Ok(passing)
    }

    #[inline(always)]
    fn others_can_move(&mut self, player: u8, lanes: u64) -> Searched<u64> {
        let ask = |this: &mut Self| {
            (0..this.world.turns())
                .filter(|&other| other != player)
                .try_fold(0, |able, other| {
                    Ok(able | this.has_move(other, lanes & !able)?)
                })
        };
        if !self.world.has(Tier::Chance) || self.world.pass_body().is_none() {
            return ask(self);
        }
        self.moves = [self.pass(player); L];
        self.make_again(player, lanes)?;
        if self.flagged(flags::UNSURE) & lanes != 0 {
            Err(Halt::Unsure)
        } else {
            self.aside(true, ask)
        }
    }

    /// Of the lanes of `now`, those in which a player has a legal move. It spoils what
    /// [`Self::passers`] may.
    #[inline(never)]
    pub(super) fn has_move(&mut self, player: u8, lanes: u64) -> Searched<u64> {
        self.isa.run(
            #[inline(always)]
            |_| {
                self.generate(player, lanes, false)?;
                self.can_move(player, lanes & self.count(player).lanes())
            },
        )
    }

    /// Leaves in the masks only the candidates of the first tier that has a legal move.
    #[inline(never)]
    pub(super) fn settle_tiers(&mut self, player: u8, lanes: u64, in_next: bool) -> Searched<()> {
        for tier in &self.side(player).tiers {
            let tried = lanes
                & tier
                    .clone()
                    .fold(0, |some, group| some | self.mask(player, group).lanes());
            if tried == 0 {
                continue;
            }
            let able = Bits::of_lanes(self.aside(in_next, |this| {
                this.try_candidates(player, tried, tier.clone())
            })?);
            for group in tier.start..self.groups(player) {
                let mask = self.sides[usize::from(player)].generate.output_mut(group);
                *mask = *mask & if group < tier.end { able } else { !able };
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn stuck_outcome(&self, player: u8, lane: usize) -> Outcome {
        let fails = self.sides[usize::from(player)]
            .stuck
            .as_ref()
            .is_some_and(|runner| runner.output(0).int(lane) == 0);
        self.outcome(
            self.world.stuck_verdicts()[usize::from(fails)],
            player,
            lane,
            self.out_in(&self.now, lane),
        )
    }

    /// Whether a count of moves depends on who is stuck, or might pass over an error there.
    #[inline(always)]
    pub(super) fn being_stuck_counts(&self, player: u8) -> bool {
        self.world.has_passes()
            || self
                .side(player)
                .stuck
                .as_ref()
                .is_some_and(Program::can_be_unsure)
            || self.needs_scores(Outcomes::Unwanted)
    }

    /// Whether a pass must be made even to be counted, since its body may raise an error.
    #[inline(always)]
    pub(super) fn passing_can_fail(&self) -> bool {
        self.world.pass_body().is_some()
    }

    /// Of the lanes of `now` in which a player's masks have a candidate, those in which one is
    /// legal.
    #[inline(always)]
    pub(super) fn can_move(&mut self, player: u8, lanes: u64) -> Searched<u64> {
        if self.side(player).exact {
            Ok(lanes)
        } else {
            self.try_candidates(player, lanes, 0..self.groups(player))
        }
    }

    #[inline(never)]
    fn try_candidates(&mut self, player: u8, lanes: u64, groups: Range<usize>) -> Searched<u64> {
        let exact = groups
            .clone()
            .filter(|&group| self.side(player).groups[group].exact);
        let mut able = lanes & exact.fold(0, |some, group| some | self.mask(player, group).lanes());
        // Each lane's next word of the masks, and the candidates that it has taken from earlier
        // ones.
        let mut next = [groups.start * W; L];
        let mut taken = [const { Vec::new() }; L];
        loop {
            let mut trying = 0;
            for lane in each(lanes & !able) {
                while taken[lane].is_empty() && next[lane] < groups.end * W {
                    let group = next[lane] / W;
                    let w = next[lane] % W;
                    taken[lane].extend(
                        each(self.mask(player, group).0[w][lane])
                            .map(|bit| (group << ANCHOR_BITS | (w * 64 + bit)) as u32),
                    );
                    next[lane] += 1;
                }
                if let Some(one) = taken[lane].pop() {
                    self.moves[lane] = one;
                    trying |= 1 << lane;
                }
            }
            let unfinished = self.unfinished(player, trying);
            if trying == 0 {
                return Ok(able);
            } else if unfinished != 0 {
                self.call(player, unfinished, Stage::Finish)?;
                for lane in each(unfinished) {
                    taken[lane].extend(self.finishes(lane));
                }
            }
            if trying != unfinished {
                self.call(player, trying & !unfinished, Stage::Test)?;
                able |= trying & !unfinished & !self.flagged(flags::REFUSED);
            }
            self.budget.spend(L)?;
        }
    }

    #[inline(always)]
    pub(super) fn flagged(&self, flag: u64) -> u64 {
        Bits::<1, L>::ints(|lane| self.flags.int(lane) & flag as i64).lanes()
    }

    /// The verdict of the ending, if any, that a lane's move met.
    #[inline(always)]
    fn ending(&self, lane: usize) -> Option<Verdict> {
        let number = self.flags.int(lane) as u64 & flags::ENDING;
        (number != 0).then(|| self.verdicts[number as usize - 1])
    }

    /// Even a caller that wants no outcome must not pass over an error in a score.
    #[inline(always)]
    fn needs_scores(&self, outcomes: Outcomes) -> bool {
        self.compiled
            .scores
            .as_ref()
            .is_some_and(|scores| outcomes == Outcomes::Wanted || Program::can_be_unsure(scores))
    }

    /// Works out the scores in `now` or `next`, for `outcome` to read.
    #[inline(never)]
    pub(super) fn score(&mut self, lanes: u64, in_next: bool) -> Searched<()> {
        let Some(runner) = self.scores.as_mut().filter(|_| lanes != 0) else {
            return Ok(());
        };
        super::run(
            runner,
            self.isa,
            if in_next { &self.next } else { &self.now },
            lanes,
        )
    }

    /// From the scores last worked out. With one player, the second output is the zero that says
    /// they are sure.
    #[inline(always)]
    pub(super) fn lead(&self, lane: usize) -> Option<i64> {
        let scores = self.scores.as_ref()?;
        scores
            .output(0)
            .int(lane)
            .checked_sub(scores.output(1).int(lane))
            .filter(|lead| lead.unsigned_abs() < i64::MAX as u64)
    }

    #[inline(never)]
    fn outcome(&self, verdict: Verdict, player: u8, lane: usize, out: Out) -> Outcome {
        let score = |player: u8| {
            self.scores
                .as_ref()
                .map_or(0, |scores| scores.output(player.into()).int(lane))
        };
        self.world
            .outcome(verdict, player, out)
            .unwrap_or_else(|| self.world.by_score(score, out))
    }

    /// Works out the payoffs in those lanes of `now` whose games have an outcome, if the game
    /// declares any.
    pub(super) fn pay(&mut self, lanes: u64, outcomes: &[Option<Outcome>; L]) -> Searched<()> {
        let Some(runner) = &mut self.payoffs else {
            return Ok(());
        };
        let outcome = Bits::ints(|lane| outcome_code(outcomes[lane]) as i64);
        runner.inputs()[self.now.len()] = outcome;
        super::run(runner, self.isa, &self.now, lanes & outcome.lanes())
    }

    /// Each player's, as last worked out.
    pub(super) fn payoffs_in(&self, lane: usize) -> impl Iterator<Item = i64> {
        let players = 0..usize::from(self.world.turns());
        self.payoffs.iter().flat_map(move |runner| {
            players
                .clone()
                .map(move |player| runner.output(player).int(lane))
        })
    }
}
