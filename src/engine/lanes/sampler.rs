//! Draws a move, each as likely, where some have a free slot and so are not all in the masks.
//!
//! Until its cells have been found, such a move holds as many lots as it could have cells. A lot is
//! drawn, the cells of its move are found, and it wins if there are more of them than its rank. If
//! not, the move's spare lots are thrown away and another is drawn. Every legal move has exactly
//! one lot in each draw.

use super::apply::{ANCHOR_BITS, finished, group_of};
use super::{LaneMachine, each, keep_rolled};
use crate::engine::compile::{Isa, Stage};
use crate::engine::tree::Searched;
use crate::engine::tree::random::Streams;

/// Those of all the lanes.
pub(super) struct Lots<const W: usize, const L: usize> {
    /// Of each word of the masks whose moves have a free slot: its first move, its bits, and how
    /// many bits the earlier words have.
    first_moves: Vec<u32>,
    words: Vec<[u64; L]>,
    before: Vec<[u32; L]>,
    pub lanes: Vec<Sampler<W>>,
}

impl<const W: usize, const L: usize> Lots<W, L> {
    /// For so many groups with a free slot.
    pub fn new(groups: usize) -> Self {
        let words = groups * W;
        Self {
            first_moves: Vec::new(),
            words: vec![[0; L]; words],
            before: vec![[0; L]; words],
            lanes: vec![Sampler::default(); L],
        }
    }

    /// Takes out the one at that place among a lane's unfinished moves.
    #[inline(always)]
    fn take(&mut self, isa: Isa, lane: usize, place: u32) -> u32 {
        let own = &mut self.lanes[lane];
        own.unfinished -= 1;
        let [rank, last] = [place, own.unfinished].map(|place| {
            own.moved
                .iter()
                .rfind(|moved| moved.0 == place)
                .map_or(place, |moved| moved.1)
        });
        own.moved.push((place, last));
        let word = self.before[..self.first_moves.len()]
            .partition_point(|before| before[lane % L] <= rank)
            - 1;
        self.first_moves[word]
            | isa.nth_bit(
                self.words[word][lane % L],
                rank - self.before[word][lane % L],
            )
    }
}

/// One lane's.
#[derive(Clone, Default)]
pub(super) struct Sampler<const W: usize> {
    /// How many moves are yet to be given their free cells. The last takes the place of one that
    /// is drawn: these are the places where that has happened, and the ranks that came there.
    unfinished: u32,
    moved: Vec<(u32, u32)>,
    known: Vec<Alike<W>>,
    /// Of the known moves.
    total: u32,
    /// Where the last one that won is: its entry and its cell.
    won: (usize, usize),
}

/// Moves that differ in one cell: the free one of a move, or else the anchor of a group.
#[derive(Clone)]
struct Alike<const W: usize> {
    start: u32,
    is_free: bool,
    cells: [u64; W],
    count: u32,
    weight: u32,
}

impl<const W: usize> Sampler<W> {
    #[inline(always)]
    fn add(&mut self, start: u32, is_free: bool, cells: [u64; W], weight: u32) -> u32 {
        let count = cells.iter().map(|word| word.count_ones()).sum();
        self.known.push(Alike {
            start,
            is_free,
            cells,
            count,
            weight,
        });
        self.total += count * weight;
        count
    }

    #[inline(always)]
    fn win(&mut self, isa: Isa, entry: usize, mut rank: u32) -> u32 {
        let known = &self.known[entry];
        let mut w = 0;
        while w + 1 < W && rank >= known.cells[w].count_ones() {
            rank -= known.cells[w].count_ones();
            w += 1;
        }
        self.won = (entry, w * 64 + isa.nth_bit(known.cells[w], rank) as usize);
        if known.is_free {
            finished(known.start, self.won.1)
        } else {
            known.start | self.won.1 as u32
        }
    }

    /// Throws away the lots of the move that won, since it is refused.
    pub fn strike(&mut self) {
        let known = &mut self.known[self.won.0];
        known.cells[self.won.1 / 64] ^= 1 << (self.won.1 % 64);
        known.count -= 1;
        self.total -= known.weight;
    }
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    #[inline(always)]
    pub(super) fn deal(&self, player: u8, lanes: u64, lots: &mut Lots<W, L>) {
        for lane in each(lanes) {
            lots.lanes[lane].moved.clear();
            lots.lanes[lane].known.clear();
            lots.lanes[lane].total = 0;
        }
        lots.first_moves.clear();
        let masks = self.sides[usize::from(player)].generate.outputs();
        let mut before = [0; L];
        for (n, group) in self.side(player).groups[..self.groups(player)]
            .iter()
            .enumerate()
        {
            let mask = masks(n);
            let start = (n as u32) << ANCHOR_BITS;
            if group.free.is_none() {
                for lane in each(mask.lanes() & lanes) {
                    lots.lanes[lane].add(
                        start,
                        false,
                        mask.0.map(|row| row[lane % L]),
                        group.weight,
                    );
                }
                continue;
            }
            for (w, row) in (0..).zip(&mask.0) {
                let at = lots.first_moves.len();
                lots.first_moves.push(start | (64 * w));
                lots.words[at] = *row;
                lots.before[at] = before;
                for (before, word) in before.iter_mut().zip(row) {
                    *before += word.count_ones();
                }
                keep_rolled();
            }
        }
        for lane in each(lanes) {
            lots.lanes[lane].unfinished = before[lane % L];
        }
    }

    /// Sets `moves`, and says in which lanes there is none left.
    #[inline(always)]
    pub(super) fn draw(
        &mut self,
        isa: Isa,
        player: u8,
        mut lanes: u64,
        lots: &mut Lots<W, L>,
        random: &mut Streams<L>,
    ) -> Searched<u64> {
        let groups = &self.side(player).groups;
        let mut stuck = 0;
        let mut ranks = [0; L];
        let most = groups
            .iter()
            .filter_map(|group| group.free)
            .map(|free| free.most)
            .max()
            .unwrap_or(1);
        while lanes != 0 {
            let mut unfinished = 0;
            for lane in each(lanes) {
                let own = &mut lots.lanes[lane];
                let all @ 1.. = own.total + most * own.unfinished else {
                    stuck |= 1 << lane;
                    continue;
                };
                let mut lot = random.below(lane % L, all);
                if let Some(lot) = lot.checked_sub(own.total) {
                    self.moves[lane % L] = lots.take(isa, lane, lot / most);
                    ranks[lane % L] = lot % most;
                    unfinished |= 1 << lane;
                    continue;
                }
                let passed = own.known.iter().take_while(|known| {
                    lot.checked_sub(known.count * known.weight)
                        .map(|rest| lot = rest)
                        .is_some()
                });
                let entry = passed.count();
                self.moves[lane % L] = own.win(isa, entry, lot / own.known[entry].weight);
            }
            if unfinished != 0 {
                self.call(player, unfinished, Stage::Finish)?;
            }
            lanes = 0;
            for lane in each(unfinished).map(|lane| lane % L) {
                debug_assert!(groups[group_of(self.moves[lane])].free.is_some());
                let own = &mut lots.lanes[lane];
                let cells = std::array::from_fn(|w| self.free_cells.0[w][lane]);
                let count = own.add(self.moves[lane], true, cells, 1);
                debug_assert!(count <= most);
                if ranks[lane] < count {
                    self.moves[lane] = own.win(isa, own.known.len() - 1, ranks[lane]);
                } else {
                    lanes |= 1 << lane;
                }
            }
            self.budget.spend(L)?;
        }
        Ok(stuck)
    }
}
