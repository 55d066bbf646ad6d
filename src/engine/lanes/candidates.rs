//! The bits of a player's masks, lane by lane; and trying them where their positions lie.

use super::apply::{ANCHOR_BITS, anchor_of, group_of};
use super::{LaneMachine, each, keep_rolled};
use crate::engine::compile::{Bits, Group, Stage, flags};
use crate::engine::tree::Searched;

/// What listing candidates works in.
#[derive(Default)]
pub(super) struct Scratch<const L: usize> {
    /// A bit for each word of the masks that is not zero.
    occupied: Vec<Bits<1, L>>,
    /// The first candidate of each lane, then the second.
    rounds: Vec<[u32; L]>,
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    /// Tells of each lane's candidates in some groups, in order, and with how many came before in
    /// that lane.
    #[inline(always)]
    pub(super) fn each_candidate(
        &mut self,
        player: u8,
        lanes: u64,
        is_wanted: impl Fn(&Group) -> bool,
        mut visit: impl FnMut(usize, usize, u32),
    ) {
        let groups = &self.side(player).groups[..self.groups(player)];
        let mask = self.sides[usize::from(player)].generate.outputs();
        let occupied = &mut self.scratch.occupied;
        occupied.clear();
        for (block, groups) in groups.chunks(64 / W).enumerate() {
            let mut words = Bits::<1, L>::ZERO;
            for (n, _) in groups
                .iter()
                .enumerate()
                .filter(|(_, group)| is_wanted(group))
            {
                for (w, row) in mask(block * 64 / W + n).0.iter().enumerate() {
                    words = Bits::ints(|lane| {
                        words.int(lane) | i64::from(row[lane] != 0) << (n * W + w)
                    });
                    keep_rolled();
                }
            }
            occupied.push(words);
        }
        let occupied = &occupied[..];
        for lane in each(lanes).map(|lane| lane % L) {
            let mut before = 0;
            for (block, words) in occupied.iter().enumerate() {
                for n in each(words.0[0][lane]).map(|n| 64 * block + n) {
                    let first = ((n / W) << ANCHOR_BITS | (n % W * 64)) as u32;
                    for bit in each(mask(n / W).0[n % W][lane]) {
                        visit(lane, before, first | bit as u32);
                        before += 1;
                    }
                }
            }
        }
    }

    /// Leaves in the masks only the moves that are legal in `now`. No group may have a free slot.
    /// It spoils `moves`, `next` and `flags`.
    #[inline(never)]
    pub(super) fn strike_refused(&mut self, player: u8, lanes: u64) -> Searched<()> {
        self.isa.run(
            #[inline(always)]
            |_| {
                let mut rounds = std::mem::take(&mut self.scratch.rounds);
                let mut counts = [0; L];
                let most = (self.count(player) & Bits::of_lanes(lanes)).0[0]
                    .into_iter()
                    .max()
                    .unwrap_or(0);
                rounds.resize(rounds.len().max(most as usize), [0; L]);
                let listed = &mut rounds[..];
                let note = |lane: usize, round: usize, one: u32| {
                    listed[round][lane] = one;
                    counts[lane] = round + 1;
                };
                self.each_candidate(player, lanes, |group| !group.exact, note);
                self.is_only_trying = true;
                let tried = self.try_rounds(player, &rounds, &counts);
                self.is_only_trying = false;
                self.scratch.rounds = rounds;
                tried
            },
        )
    }

    #[inline(always)]
    fn try_rounds(&mut self, player: u8, rounds: &[[u32; L]], counts: &[usize; L]) -> Searched<()> {
        for (round, moves) in rounds.iter().enumerate() {
            let trying = Bits::<1, L>::bools(|lane| counts[lane] > round).lanes();
            if trying == 0 {
                break;
            }
            self.moves = *moves;
            if self.apply(player, trying, false, Stage::Test)? != 0 {
                for lane in each(trying & self.flagged(flags::REFUSED)) {
                    self.strike(player, lane, moves[lane % L]);
                }
            }
            self.budget.spend(L)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn strike(&mut self, player: u8, lane: usize, one: u32) {
        let mask = self.sides[usize::from(player)]
            .generate
            .output_mut(group_of(one));
        let anchor = anchor_of(one);
        mask.0[anchor as usize / 64][lane] &= !(1 << (anchor % 64));
    }
}
