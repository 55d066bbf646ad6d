//! A bit for each cell of a board, in reading order.
//!
//! A plane can count its cells by blocks. It does so when first asked, and then keeps the counts as
//! single cells come and go, so that a loop which takes the first cell each time does not read the
//! whole board each time.

use std::sync::OnceLock;

use super::Index;

/// The words in a block.
pub(crate) const BLOCK: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Plane {
    words: Vec<u64>,
    counts: OnceLock<Box<[u16]>>,
}

impl Plane {
    /// Where native code finds them.
    #[cfg(feature = "native")]
    pub const WORDS: usize = std::mem::offset_of!(Self, words);

    pub fn new(words: Vec<u64>) -> Self {
        Self {
            words,
            counts: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        self.counts.take();
        &mut self.words
    }

    #[inline(always)]
    pub fn contains(&self, index: Index) -> bool {
        self.words[index as usize / 64] >> (index % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn toggle(&mut self, index: Index) {
        let word = &mut self.words[index as usize / 64];
        *word ^= 1 << (index % 64);
        if let Some(counts) = self.counts.get_mut() {
            let count = &mut counts[index as usize / 64 / BLOCK];
            *count = if *word >> (index % 64) & 1 != 0 {
                *count + 1
            } else {
                *count - 1
            };
        }
    }

    pub fn counts(&self) -> &[u16] {
        self.counts.get_or_init(|| {
            self.words
                .chunks(BLOCK)
                .map(|block| count_bits(block) as u16)
                .collect()
        })
    }

    pub fn count(&self) -> usize {
        if self.words.len() <= BLOCK {
            count_bits(&self.words)
        } else {
            self.counts().iter().map(|&count| usize::from(count)).sum()
        }
    }
}

#[inline]
pub(crate) fn count_bits(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// The `n`th cell, from 0, of some planes that share no cell.
pub(crate) fn nth(planes: &[&Plane], mut n: usize) -> Option<Index> {
    let length = planes.first()?.words.len();
    let mut start = 0;
    if length > BLOCK {
        let counts: smallvec::SmallVec<[&[u16]; 4]> =
            planes.iter().map(|plane| plane.counts()).collect();
        // Many blocks at a time, and then one.
        for stride in [32, 1] {
            let count = |block: usize| -> Option<usize> {
                let blocks = block..counts[0].len().min(block + stride);
                (!blocks.is_empty()).then(|| {
                    counts
                        .iter()
                        .map(|counts| {
                            counts[blocks.clone()]
                                .iter()
                                .map(|&count| u32::from(count))
                                .sum::<u32>() as usize
                        })
                        .sum()
                })
            };
            while let Some(rest) = n.checked_sub(count(start)?) {
                n = rest;
                start += stride;
            }
        }
    }
    let words = (start * BLOCK..length)
        .map(|at| planes.iter().fold(0, |word, plane| word | plane.words[at]));
    Some((start * BLOCK * 64) as Index + nth_bit(words, n)?)
}

#[inline]
pub(crate) fn nth_bit(words: impl Iterator<Item = u64>, mut n: usize) -> Option<Index> {
    for (at, word) in (0..).zip(words).filter(|(_, word)| *word != 0) {
        match n.checked_sub(word.count_ones() as usize) {
            Some(rest) => n = rest,
            None => {
                return Some(
                    at * 64
                        + (0..n)
                            .fold(word, |rest, _| rest & (rest - 1))
                            .trailing_zeros(),
                );
            }
        }
    }
    None
}
