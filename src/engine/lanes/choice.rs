//! Picks one candidate in each lane by its weight, where the masks hold them all.

use super::{ANCHOR_BITS, keep_rolled};
use crate::engine::compile::{Bits, Isa, Runner};
use crate::engine::tree::random::Streams;

/// Up to so many words, it is quicker to pass over them all in every lane at once than to look up
/// each lane's own.
const FEW_WORDS: usize = 8;

/// What choosing works in. The loops over lanes go from memory to memory, or the optimiser takes
/// the lanes one by one.
pub(super) struct Chooser<const L: usize> {
    /// For each word of the masks, how many bits come before it; and last, how many there are.
    sums: Vec<Bits<1, L>>,
    /// Which of them all is picked.
    ranks: Bits<1, L>,
    /// The word that holds it, and how many words come before that. Where words are few, `passed`
    /// has instead the bits that come before in its low half, and the word's first move in its high
    /// half.
    word: Bits<1, L>,
    passed: Bits<1, L>,
}

impl<const L: usize> Chooser<L> {
    pub fn new() -> Self {
        Self {
            sums: Vec::new(),
            ranks: Bits::ZERO,
            word: Bits::ZERO,
            passed: Bits::ZERO,
        }
    }

    /// Says in which of the lanes there is a move. The others are given any number.
    #[inline(always)]
    pub fn choose<const W: usize>(
        &mut self,
        isa: Isa,
        masks: Masks<W, L>,
        lanes: u64,
        random: &mut Streams<L>,
        moves: &mut [u32; L],
    ) -> u64 {
        let able = isa.run(
            #[inline(always)]
            |_| self.draw(masks, lanes, random),
        );
        if able != 0 {
            isa.run(
                #[inline(always)]
                |isa| self.find(isa, masks, moves),
            );
        }
        able
    }

    /// Counts the bits of the masks and draws a rank among them. Says in which of the lanes there
    /// is any.
    #[inline(always)]
    fn draw<const W: usize>(
        &mut self,
        masks: Masks<W, L>,
        lanes: u64,
        random: &mut Streams<L>,
    ) -> u64 {
        self.sums.resize(masks.words() + 1, Bits::ZERO);
        let mut total = Bits::<1, L>::ZERO;
        for (n, sum) in self.sums[1..].iter_mut().enumerate() {
            let row = Bits([*masks.word(n)]);
            let count = if masks.is_plain { row } else { row.count() };
            total = match masks.weight(n) {
                1 => Bits::ints(|lane| total.int(lane).wrapping_add(count.int(lane))),
                weight => Bits::ints(|lane| {
                    total
                        .int(lane)
                        .wrapping_add(i64::from(count.int(lane) as u32) * i64::from(weight))
                }),
            };
            *sum = total;
            keep_rolled();
        }
        random.all_below(&self.sums[masks.words()].0[0], lanes, &mut self.ranks.0[0])
    }

    /// The moves of those ranks.
    #[inline(always)]
    fn find<const W: usize>(&mut self, isa: Isa, masks: Masks<W, L>, moves: &mut [u32; L]) {
        let Self {
            sums,
            ranks: Bits([ranks]),
            word: Bits([word]),
            passed: Bits([passed]),
        } = self;
        let sums = &sums[..masks.words()];
        let is_few = masks.words() <= FEW_WORDS && masks.weights.is_empty();
        *passed = [0; L];
        if masks.is_plain || !is_few {
            for Bits([sum]) in &sums[1..] {
                for lane in 0..L {
                    passed[lane] += !ranks[lane].wrapping_sub(sum[lane]) >> 63;
                }
                keep_rolled();
            }
        }
        if masks.is_plain {
            for lane in 0..L {
                moves[lane] = (passed[lane] as u32) << ANCHOR_BITS;
            }
            return;
        }
        let start = |n: u64| (((n / W as u64) << ANCHOR_BITS) | (n % W as u64 * 64)) as u32;
        if !is_few {
            for lane in 0..L {
                let n = passed[lane] as usize;
                let rank = ranks[lane].wrapping_sub(sums[n].0[0][lane]) as u32;
                let bit = isa.nth_bit(
                    masks.word(n)[lane],
                    if masks.weights.is_empty() {
                        rank
                    } else {
                        rank / masks.weight(n).max(1)
                    },
                );
                moves[lane] = start(n as u64) | (bit % 64);
            }
            return;
        }
        if let [_] = sums {
            for (lane, word) in masks.word(0).iter().enumerate() {
                moves[lane] = isa.nth_bit(*word, ranks[lane] as u32) % 64;
            }
            return;
        }
        *word = *masks.word(0);
        // The zero is hidden as in `Bits::of_lanes`.
        let hidden = std::hint::black_box(0);
        for (n, Bits([sum])) in sums.iter().enumerate().skip(1) {
            let next = masks.word(n);
            let start = u64::from(start(n as u64)) << 32;
            for lane in 0..L {
                let goes_on =
                    u64::from(ranks[lane] as i64 >= sum[lane] as i64).wrapping_neg() ^ hidden;
                word[lane] ^= (word[lane] ^ next[lane]) & goes_on;
                passed[lane] ^= (passed[lane] ^ (start | sum[lane])) & goes_on;
            }
            keep_rolled();
        }
        for lane in 0..L {
            let bit = isa.nth_bit(word[lane], ranks[lane].wrapping_sub(passed[lane]) as u32);
            moves[lane] = (passed[lane] >> 32) as u32 | (bit % 64);
        }
    }
}

/// A player's masks, as one run of words.
#[derive(Clone, Copy)]
pub(super) struct Masks<'m, const W: usize, const L: usize> {
    pub runner: &'m Runner<'m, W, L>,
    pub groups: usize,
    /// With no cell slot each mask is 0 or 1, and is its own count.
    pub is_plain: bool,
    /// Of each group; or none, if all are 1.
    pub weights: &'m [u32],
}

impl<'m, const W: usize, const L: usize> Masks<'m, W, L> {
    #[inline(always)]
    fn words(self) -> usize {
        if self.is_plain {
            self.groups
        } else {
            self.groups * W
        }
    }

    #[inline(always)]
    fn weight(self, n: usize) -> u32 {
        self.weights
            .get(if self.is_plain { n } else { n / W })
            .copied()
            .unwrap_or(1)
    }

    #[inline(always)]
    fn word(self, n: usize) -> &'m [u64; L] {
        if self.is_plain {
            &self.runner.output(n).0[0]
        } else {
            &self.runner.output(n / W).0[n % W]
        }
    }
}
