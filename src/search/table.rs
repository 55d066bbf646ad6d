//! What `value` has learnt of positions, shared by its threads with no lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::engine::tree::PositionKey;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: i32,
    pub high: i32,
    pub best: u32,
    /// How many nodes it took to learn.
    pub work: u32,
}

impl Bounds {
    pub const VACANT: Self = Self {
        low: i32::MIN,
        high: i32::MAX,
        best: u32::MAX,
        work: 0,
    };
}

/// The key is kept mixed with the rest, so an entry that two threads have written at once matches
/// none (Hyatt and Mann).
#[derive(Default)]
struct Cell([AtomicU64; 4]);

impl Cell {
    #[inline]
    fn read(&self) -> (PositionKey, Bounds) {
        let [first, second, bounds, rest] = self.0.each_ref().map(|word| word.load(Relaxed));
        let entry = Bounds {
            low: bounds as i32,
            high: (bounds >> 32) as i32,
            best: rest as u32,
            work: (rest >> 32) as u32,
        };
        ([first ^ bounds, second ^ bounds ^ rest], entry)
    }

    #[inline]
    fn write(
        &self,
        key: PositionKey,
        Bounds {
            low,
            high,
            best,
            work,
        }: Bounds,
    ) {
        let [bounds, rest] = [(low as u32, high as u32), (best, work)]
            .map(|(low, high)| u64::from(low) | u64::from(high) << 32);
        for (word, value) in
            self.0
                .iter()
                .zip([key[0] ^ bounds, key[1] ^ bounds ^ rest, bounds, rest])
        {
            word.store(value, Relaxed);
        }
    }
}

/// One line of the cache. Of its two entries the cheaper is replaced.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([Cell; 2]);

pub(super) struct TranspositionTable(Vec<Bucket>);

impl TranspositionTable {
    pub const ENTRY_BYTES: usize = size_of::<Cell>();

    /// `entries` is a power of two.
    pub fn new(entries: usize) -> Self {
        Self(
            std::iter::repeat_with(Bucket::default)
                .take(entries / 2)
                .collect(),
        )
    }

    pub fn len(&self) -> usize {
        2 * self.0.len()
    }

    pub fn grown(&self, entries: usize) -> Self {
        let larger = Self::new(entries);
        let old = self.0.iter().flat_map(|pair| &pair.0).map(Cell::read);
        for (key, entry) in old.filter(|(_, entry)| entry.work > 0) {
            larger.put(key, entry);
        }
        larger
    }

    #[inline]
    fn pair(&self, key: PositionKey) -> &[Cell; 2] {
        &self.0[key[0] as usize & (self.0.len() - 1)].0
    }

    #[inline]
    pub fn get(&self, key: PositionKey) -> Bounds {
        self.pair(key)
            .iter()
            .map(Cell::read)
            .find(|found| found.0 == key)
            .map_or(Bounds::VACANT, |found| found.1)
    }

    #[inline]
    pub fn put(&self, key: PositionKey, entry: Bounds) {
        let pair = self.pair(key);
        let [first, second] = pair.each_ref().map(Cell::read);
        pair[usize::from(second.0 == key || (first.0 != key && second.1.work < first.1.work))]
            .write(key, entry);
    }
}
