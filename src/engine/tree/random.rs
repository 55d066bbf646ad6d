//! The random numbers of a game: PCG's, for one game or for many at once.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::engine::compile::lane_bits;
use crate::model::position::scramble;

const MULTIPLIER: u64 = 6_364_136_223_846_793_005;

/// A state and a stream. PCG's streams are alike when their parameters are, so both are scrambled.
#[inline]
fn parameters(seed: u64, game: u64) -> (u64, u64) {
    let stream = scramble(seed.wrapping_add(0x9e37_79b9_7f4a_7c15));
    (
        scramble(stream.wrapping_add(game.wrapping_mul(0x9e37_79b9_7f4a_7c15))),
        stream,
    )
}

#[inline]
pub(crate) fn stream(seed: u64, game: u64) -> Pcg32 {
    let (state, stream) = parameters(seed, game);
    Pcg32::new(state, stream)
}

/// Exactly uniform in `0..n`, for `n` from 1.
#[inline(always)]
pub(crate) fn below(random: &mut Pcg32, n: u32) -> u32 {
    unbiased(u64::from(random.next_u32()) * u64::from(n), n, || {
        random.next_u32()
    })
}

/// The high half of a draw times `n`, with the few biased draws rejected (Lemire's method).
#[inline(always)]
fn unbiased(mut product: u64, n: u32, mut draw: impl FnMut() -> u32) -> u32 {
    while (product as u32) < n && (product as u32) < n.wrapping_neg() % n {
        product = u64::from(draw()) * u64::from(n);
    }
    (product >> 32) as u32
}

/// A [`stream`] in each lane, laid out so that all can be stepped together.
pub(crate) struct Streams<const L: usize> {
    states: [u64; L],
    increments: [u64; L],
    /// Of the last draws and their counts.
    products: [u64; L],
}

#[inline(always)]
fn output(state: u64) -> u64 {
    let mixed = (state >> 18 ^ state) >> 27 & 0xffff_ffff;
    let turn = state >> 59;
    (mixed | mixed << 32) >> turn & 0xffff_ffff
}

impl<const L: usize> Streams<L> {
    pub fn new() -> Self {
        Self {
            states: [0; L],
            increments: [1; L],
            products: [0; L],
        }
    }

    #[inline]
    pub fn start(&mut self, lane: usize, seed: u64, game: u64) {
        let (state, stream) = parameters(seed, game);
        self.increments[lane] = stream << 1 | 1;
        self.states[lane] = state.wrapping_add(self.increments[lane]);
        self.next(lane);
    }

    #[inline(always)]
    fn next(&mut self, lane: usize) -> u32 {
        let state = self.states[lane];
        self.states[lane] = state
            .wrapping_mul(MULTIPLIER)
            .wrapping_add(self.increments[lane]);
        output(state) as u32
    }

    #[inline(always)]
    pub fn below(&mut self, lane: usize, n: u32) -> u32 {
        unbiased(u64::from(self.next(lane)) * u64::from(n), n, || {
            self.next(lane)
        })
    }

    /// The same in each of the lanes whose count is not 0. Says which those are; the rest get 0.
    #[inline(always)]
    pub fn all_below(&mut self, counts: &[u64; L], lanes: u64, draws: &mut [u64; L]) -> u64 {
        // The zero is hidden as in `Bits::of_lanes`.
        let bits = lane_bits();
        let hidden = std::hint::black_box(0);
        let mut drawn = 0;
        let mut doubt = 0;
        for lane in 0..L {
            let state = self.states[lane];
            let bit = lanes & bits[lane];
            let is_drawn = (u64::from((bit != 0) & (counts[lane] != 0))).wrapping_neg() ^ hidden;
            let count = counts[lane] & is_drawn & 0xffff_ffff;
            let next = state
                .wrapping_mul(MULTIPLIER)
                .wrapping_add(self.increments[lane]);
            self.states[lane] = state ^ (state ^ next) & is_drawn;
            let product = output(state) * count;
            draws[lane] = product >> 32;
            self.products[lane] = product;
            drawn |= bit & is_drawn;
            doubt |= (product & 0xffff_ffff).wrapping_sub(count);
        }
        if doubt >> 63 != 0 {
            self.redraw(counts, drawn, draws);
        }
        drawn
    }

    #[cold]
    fn redraw(&mut self, counts: &[u64; L], lanes: u64, draws: &mut [u64; L]) {
        for lane in (0..L).filter(|lane| lanes >> lane & 1 != 0) {
            draws[lane] =
                unbiased(self.products[lane], counts[lane] as u32, || self.next(lane)).into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_draw_what_their_streams_would() {
        let mut lanes = Streams::<4>::new();
        let mut streams = [0, 1, 2, 3].map(|game| stream(7, game));
        for lane in 0..4 {
            lanes.start(lane, 7, lane as u64);
        }
        for round in 0..200 {
            let counts = [1, 3_000_000_000, round % 3, 52];
            let asked = round % 16;
            let mut draws = [9; 4];
            let drawn = if counts[2] == 0 { asked & !4 } else { asked };
            let draw = |lane: usize| {
                if drawn >> lane & 1 == 0 {
                    0
                } else {
                    below(&mut streams[lane], counts[lane] as u32).into()
                }
            };
            let expected: [u64; 4] = std::array::from_fn(draw);
            assert_eq!(
                (lanes.all_below(&counts, asked, &mut draws), draws),
                (drawn, expected)
            );
            assert_eq!(lanes.below(2, 9), below(&mut streams[2], 9));
        }
    }
}
