//! Looks up an entry in every lane. A gather is slow, so a table is packed into as few vectors as
//! will hold it, which are permuted.

use super::builder::Builder;
use super::code::{Op, Value, ZERO};

/// A longer table is gathered from.
const MOST_VECTORS: usize = 4;

impl Builder {
    /// The entry at an index, or else the last.
    pub fn entry(&mut self, mut table: &[u64], index: Value) -> Value {
        while let [.., before, last] = table
            && before == last
        {
            table = &table[..table.len() - 1];
        }
        let index = self.at_most(index, table.len() as u64 - 1);
        let least = table.iter().map(|&entry| entry as i64).min().unwrap_or(0) as u64;
        let possible = table
            .iter()
            .fold(0, |all, entry| all | entry.wrapping_sub(least));
        let width = (64 - possible.leading_zeros()).next_power_of_two();
        if table.len() <= self.shape().vector || width == 64 {
            return self.word_at(table, index);
        }
        let in_a_word = 64 / width;
        let pack = |entries: &[u64]| {
            entries
                .iter()
                .rev()
                .fold(0, |word, entry| word << width | entry.wrapping_sub(least))
        };
        let packed: Vec<u64> = table.chunks(in_a_word as usize).map(pack).collect();
        let which = self.right(index, in_a_word.ilog2());
        let word = self.word_at(&packed, which);
        let place = self.left(index, width.ilog2());
        let place = self.mask(place, 63);
        let entry = self.right_by(word, place);
        let entry = self.mask(entry, possible);
        self.plus(entry, least)
    }

    /// The index is in the table, in the lanes that are in use.
    fn word_at(&mut self, table: &[u64], index: Value) -> Value {
        let vector = self.shape().vector;
        let possible = table.iter().fold(0, |all, entry| all | entry);
        if table.len() == 1 || index == ZERO {
            return self.constant(table[0]);
        }
        if table.len() > MOST_VECTORS * vector {
            let mut padded = table.to_vec();
            padded.resize(table.len().next_power_of_two(), 0);
            // This mask must not be folded away: a lane that is not in use may hold anything.
            let last = self.constant(padded.len() as u64 - 1);
            let index = self.apply(Op::And, &[index, last], !0);
            let at = self.data(&padded);
            return self.apply(Op::Gather(at), &[index], possible);
        }
        if table.len() > vector {
            let half = table.len().next_power_of_two() / 2;
            let is_later = self.mask(index, half as u64);
            let is_later = self.any(is_later);
            let earlier = self.word_at(&table[..half], index);
            let later = self.word_at(&table[half..], index);
            return self.select(is_later, later, earlier);
        }
        let mut indices = index;
        if !self.shape().is_avx512() {
            let low = self.left(index, 1);
            let low = self.mask(low, 6);
            let high = self.left(low, 32);
            let both = self.or(low, high);
            indices = self.plus(both, 1 << 32);
        }
        let entries = self.vector(table);
        self.apply(Op::Permute, &[indices, entries], possible)
    }
}
