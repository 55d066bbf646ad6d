//! The legal moves of some games that are kept as rows, a lane for each.

use super::apply::{ANCHOR_BITS, anchor_of, group_of};
use super::rows::Rows;
use super::turn::Outcomes;
use super::{LaneMachine, each, first_lanes};
use crate::engine::compile::{Stage, flags};
use crate::engine::tree::{Header, Searched};
use crate::model::position::Outcome;

#[derive(Default)]
pub(crate) struct Listing {
    /// Each word of each group's mask, in every lane. Each bit is a legal move.
    pub masks: Vec<u64>,
    /// The lane and the code of those that are in no mask: a pass, and moves with a free cell.
    pub others: Vec<(usize, u32)>,
    /// A lane has either moves or one of these.
    pub outcomes: Vec<Option<Outcome>>,
    /// Candidates that have yet to be tried.
    pending: Vec<(usize, u32)>,
}

impl Listing {
    /// That of the first bit of the `n`th word of the masks, each of which has so many.
    pub fn first_code(n: usize, words: usize) -> u32 {
        ((n / words) << ANCHOR_BITS | (n % words * 64)) as u32
    }
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    /// The games have the same player to move.
    #[inline(always)]
    pub(super) fn list_games(
        &mut self,
        rows: &Rows,
        games: &[usize],
        listing: &mut Listing,
    ) -> Searched<()> {
        let player = Header::read(rows.row(games[0])).turn;
        listing.outcomes.clear();
        listing.masks.clear();
        listing.others.clear();
        let mut playing = 0;
        for (lane, &game) in games.iter().enumerate() {
            let row = rows.row(game);
            let outcome = Header::read(row).outcome;
            playing |= u64::from(outcome.is_none()) << lane;
            listing.outcomes.push(outcome);
            self.load_lane(lane % L, row);
        }
        if playing == 0 {
            return Ok(());
        }
        self.generate(player, playing, false)?;
        let has_free = self.sides[usize::from(player)].has_free;
        if !self.side(player).exact && !has_free {
            self.strike_refused(player, playing)?;
        }
        let wanted: [u64; L] = std::array::from_fn(|lane| (playing >> lane & 1).wrapping_neg());
        for group in 0..self.groups(player) {
            for word in &self.mask(player, group).0 {
                listing
                    .masks
                    .extend(word.iter().zip(wanted).map(|(word, wanted)| word & wanted));
            }
        }
        if has_free {
            self.is_only_trying = true;
            let tried = self.keep_legal(player, rows, games, listing);
            self.is_only_trying = false;
            tried?;
        }

        let mut any = [0; L];
        for word in listing.masks.as_chunks::<L>().0 {
            any = std::array::from_fn(|lane| any[lane] | word[lane]);
        }
        let mut able = (0..L).fold(0, |able, lane| able | u64::from(any[lane] != 0) << lane);
        for (lane, _) in &listing.others {
            able |= 1 << lane;
        }
        match playing & !able {
            0 => Ok(()),
            stuck => self.pass_or_end(player, stuck, rows, games, listing),
        }
    }

    /// Finishes and tries the candidates, a lane for each, and leaves only the legal moves.
    #[inline(never)]
    fn keep_legal(
        &mut self,
        player: u8,
        rows: &Rows,
        games: &[usize],
        listing: &mut Listing,
    ) -> Searched<()> {
        let groups = &self.side(player).groups;
        let Listing {
            masks,
            others,
            pending,
            ..
        } = listing;
        pending.clear();
        for (n, word) in masks
            .as_chunks_mut::<L>()
            .0
            .iter_mut()
            .enumerate()
            .filter(|(n, _)| !groups[n / W].exact)
        {
            let first = Listing::first_code(n, W);
            for (parent, word) in word.iter_mut().enumerate() {
                pending.extend(each(std::mem::take(word)).map(|bit| (parent, first + bit as u32)));
            }
        }
        let mut parents = [usize::MAX; L];
        while !pending.is_empty() {
            let count = pending.len().min(L);
            for (lane, (parent, code)) in pending.drain(pending.len() - count..).enumerate() {
                if std::mem::replace(&mut parents[lane], parent) != parent {
                    self.load_lane(lane % L, rows.row(games[parent]));
                }
                self.moves[lane] = code;
            }
            let unfinished = self.unfinished(player, first_lanes(count));
            if unfinished != 0 {
                self.call(player, unfinished, Stage::Finish)?;
            }
            for lane in each(unfinished) {
                let is_exact = groups[group_of(self.moves[lane])]
                    .free
                    .is_some_and(|free| free.exact);
                let list = if is_exact {
                    &mut *others
                } else {
                    &mut *pending
                };
                list.extend(self.finishes(lane).map(|code| (parents[lane], code)));
            }
            let tried = first_lanes(count) & !unfinished;
            if tried != 0 {
                self.apply(player, tried, false, Stage::Test)?;
            }
            for lane in each(tried & !self.flagged(flags::REFUSED)) {
                let code = self.moves[lane];
                let anchor = anchor_of(code) as usize;
                if groups[group_of(code)].free.is_some() {
                    others.push((parents[lane], code));
                } else {
                    masks[(group_of(code) * W + anchor / 64) * L + parents[lane]] |=
                        1 << (anchor % 64);
                }
            }
            self.budget.spend(L)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn pass_or_end(
        &mut self,
        player: u8,
        stuck: u64,
        rows: &Rows,
        games: &[usize],
        listing: &mut Listing,
    ) -> Searched<()> {
        for lane in each(stuck) {
            self.load_lane(lane, rows.row(games[lane]));
        }
        let passing = self.passers(player, stuck, Outcomes::Wanted)?;
        for lane in each(stuck & !passing) {
            listing.outcomes[lane] = Some(self.stuck_outcome(player, lane));
        }
        listing
            .others
            .extend(each(passing).map(|lane| (lane, self.pass(player))));
        Ok(())
    }
}
