//! 128 bits that stand for the pieces, marks and layers of a board.
//!
//! A board is taken as planes of bits: one for each kind of piece, and for each binary digit of
//! anything else. Its key is the sum of their words, each times a random factor of its own. So a
//! key follows a change of one cell, or of a whole word, at the cost of a product. Two boards share
//! one with a chance of at most one in 2⁶⁴. Only differences between keys mean anything.

use super::Field;
use crate::model::grid::Index;

pub(crate) type BoardKey = u128;

/// The SplitMix64 finaliser.
pub(crate) fn scramble(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// That of one word of a plane, which is named by its kind of piece or its digit.
pub(crate) fn factor(field: Field, plane: u32, word: u32) -> BoardKey {
    let name = u64::from(field.code()) << 40 | u64::from(plane) << 32 | u64::from(word);
    let [low, high] =
        [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344].map(|seed| scramble(name ^ seed));
    u128::from(high) << 64 | u128::from(low)
}

/// The key once a cell has gone from one value to another.
pub(super) fn rekeyed(
    mut key: BoardKey,
    field: Field,
    index: Index,
    [old, new]: [i64; 2],
) -> BoardKey {
    let worth = |plane: u32| factor(field, plane, index / 64) << (index % 64);
    if field == Field::Pieces {
        let [old, new] = [old, new].map(|kind| if kind == 0 { 0 } else { worth(kind as u32) });
        return key.wrapping_sub(old).wrapping_add(new);
    }
    let mut changed = old ^ new;
    while changed != 0 {
        let digit = changed.trailing_zeros();
        key = if new >> digit & 1 != 0 {
            key.wrapping_add(worth(digit))
        } else {
            key.wrapping_sub(worth(digit))
        };
        changed &= changed.wrapping_sub(1);
    }
    key
}
