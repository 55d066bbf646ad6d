//! Remembers positions for a breadth-first search, exactly and in few bytes.
//!
//! A position is the set of *facts* by which it differs from the root. Facts are numbered as they
//! are first met, so the numbers stay small, and a set of them is written as a bitmap or as a list
//! of gaps, whichever is shorter. Records lie end to end in the order found, which is also the
//! order to expand them, so there is no queue.
//!
//! The index is open addressing of its own, since the time goes in waiting for memory: a slot holds
//! the hash beside the offset, so a look-up misses the cache once, many can be started together,
//! and growing reads no record.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::base::budget::{Budget, refused_memory};
use crate::base::diagnostic::{Code, Problem};

/// Where a record starts. It holds its parent's offset in four bytes, then its key: a length and
/// that many bytes.
pub(super) type Offset = u32;

const SMALL_FACTS: u64 = 1 << 16;
const PARENT: usize = size_of::<Offset>();

#[derive(Default)]
pub(super) struct Store {
    records: Vec<u8>,
    /// Half of a hash, then one more than an offset; or 0. They are roughly in the order of their
    /// hashes.
    slots: Vec<u64>,
    count: usize,
    /// One more than the number of each small fact that has one; and the numbers of the others.
    small: Vec<u32>,
    numbers: HashMap<u64, u32>,
    facts: Vec<u64>,
}

impl Store {
    pub fn count(&self) -> usize {
        self.count
    }

    /// The offset of the next record to be added.
    pub fn end(&self) -> Offset {
        self.records.len() as Offset
    }

    pub fn bytes(&self) -> usize {
        self.records.len() + size_of_val(&self.slots[..]) + self.facts.len() * 24
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// Brings into the cache what looking for these will need.
    #[inline]
    pub fn prepare(&self, hashes: impl Iterator<Item = u64> + Clone) {
        let slots =
            hashes.map(|hash| (hash, self.slots.get(self.home(hash)).copied().unwrap_or(0)));
        std::hint::black_box(slots.clone().fold(0, |all, (_, slot)| all ^ slot));
        let record = |(hash, slot): (u64, u64)| {
            if (slot ^ hash) >> 32 == 0 {
                slot as u32 as usize + PARENT
            } else {
                0
            }
        };
        std::hint::black_box(slots.fold(0, |all, slot| {
            all ^ self.records.get(record(slot)).unwrap_or(&0)
        }));
    }

    /// The offset of a key's position, or else the slot for it.
    #[inline]
    fn probe(&self, key: &[u8], hash: u64) -> Result<Offset, usize> {
        let mut at = self.home(hash);
        while let Some(&slot @ 1..) = self.slots.get(at) {
            let offset = slot as u32 - 1;
            if (slot ^ hash) >> 32 == 0 && self.records[offset as usize + PARENT..].starts_with(key)
            {
                return Ok(offset);
            }
            at = if at + 1 == self.slots.len() {
                0
            } else {
                at + 1
            };
        }
        Err(at)
    }

    #[inline]
    pub fn find(&self, key: &[u8], hash: u64) -> Option<Offset> {
        self.probe(key, hash).ok()
    }

    /// Adds a position, and gives its offset if it is new.
    #[inline]
    pub fn insert(
        &mut self,
        key: &[u8],
        hash: u64,
        parent: Offset,
        budget: &mut Budget,
    ) -> Result<Option<Offset>, Problem> {
        if 5 * self.count >= 4 * self.slots.len() {
            self.grow_table(budget)?;
        }
        let Err(at) = self.probe(key, hash) else {
            return Ok(None);
        };
        if Offset::try_from(self.records.len() + PARENT + key.len()).is_err() {
            let problem = Problem::new(
                Code::OutOfBudget,
                "out of budget: one search remembers at most 4 GiB of positions",
            );
            return Err(problem.help("no flag raises this: ask for less"));
        }
        let offset = self.end();
        budget.grow(&mut self.records, PARENT + key.len())?;
        self.records.extend(parent.to_le_bytes());
        self.records.extend_from_slice(key);
        self.slots[at] = hash >> 32 << 32 | u64::from(offset + 1);
        self.count += 1;
        Ok(Some(offset))
    }

    /// By half, so that the old slots and the new together take at most 25 bytes a position.
    #[cold]
    fn grow_table(&mut self, budget: &mut Budget) -> Result<(), Problem> {
        let length = (self.slots.len() * 3 / 2).max(256);
        let mut slots = Vec::new();
        budget.reserve(length * size_of::<u64>())?;
        slots
            .try_reserve_exact(length)
            .map_err(|_| refused_memory())?;
        slots.resize(length, 0);
        for slot in std::mem::replace(&mut self.slots, slots)
            .into_iter()
            .filter(|&slot| slot != 0)
        {
            let mut at = self.home(slot);
            while self.slots[at] != 0 {
                at = if at + 1 == length { 0 } else { at + 1 };
            }
            self.slots[at] = slot;
        }
        Ok(())
    }

    pub fn parent(&self, offset: Offset) -> Offset {
        Offset::from_le_bytes(std::array::from_fn(|n| self.records[offset as usize + n]))
    }

    /// The offset of the next record.
    pub fn after(&self, offset: Offset) -> Offset {
        let mut rest = &self.records[offset as usize + PARENT..];
        let length = read_number(&mut rest) as usize / 2;
        (self.records.len() - rest.len() + length) as Offset
    }

    pub fn facts(&self, offset: Offset, facts: &mut Vec<u64>) {
        let mut rest = &self.records[offset as usize + PARENT..];
        let head = read_number(&mut rest) as usize;
        let mut body = &rest[..head / 2];
        facts.clear();
        if head % 2 == 1 {
            for (n, mut byte) in body.iter().copied().enumerate() {
                while byte != 0 {
                    facts.push(self.facts[n * 8 + byte.trailing_zeros() as usize]);
                    byte &= byte - 1;
                }
            }
            return;
        }
        let mut number = 0;
        while !body.is_empty() {
            number += read_number(&mut body);
            facts.push(self.facts[number as usize]);
        }
    }

    #[inline]
    fn number_of(&self, fact: u64) -> Option<u32> {
        if fact < SMALL_FACTS {
            self.small.get(fact as usize)?.checked_sub(1)
        } else {
            self.numbers.get(&fact).copied()
        }
    }

    /// Gives numbers to those that have none.
    pub fn learn(&mut self, facts: &[u64]) {
        for &fact in facts {
            if self.number_of(fact).is_some() {
                continue;
            }
            if fact < SMALL_FACTS {
                self.small
                    .resize(self.small.len().max(fact as usize + 1), 0);
                self.small[fact as usize] = self.facts.len() as u32 + 1;
            } else {
                self.numbers.insert(fact, self.facts.len() as u32);
            }
            self.facts.push(fact);
        }
    }

    /// Appends a position's key, if all its facts have numbers. They are used up.
    #[inline]
    pub fn encode(&self, facts: &mut [u64], key: &mut Vec<u8>) -> Option<()> {
        for fact in facts.iter_mut() {
            *fact = self.number_of(*fact)?.into();
        }
        let bitmap = facts.iter().max().map_or(0, |&last| last as usize / 8 + 1);
        if bitmap <= facts.len() {
            write_number(bitmap as u32 * 2 + 1, key);
            let start = key.len();
            key.resize(start + bitmap, 0);
            for &number in facts.iter() {
                key[start + number as usize / 8] |= 1 << (number % 8);
            }
            return Some(());
        }
        facts.sort_unstable();
        for n in (1..facts.len()).rev() {
            facts[n] -= facts[n - 1];
        }
        write_number(
            2 * facts
                .iter()
                .map(|gap| (gap | 1).ilog2() / 7 + 1)
                .sum::<u32>(),
            key,
        );
        for &gap in facts.iter() {
            write_number(gap as u32, key);
        }
        Some(())
    }
}

#[inline]
pub(super) fn hash(key: &[u8]) -> u64 {
    FixedState::default().hash_one(key)
}

/// Seven bits a byte, the low ones first.
fn write_number(mut number: u32, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn read_number(bytes: &mut &[u8]) -> u32 {
    let length = bytes
        .iter()
        .position(|&byte| byte < 0x80)
        .map_or(bytes.len(), |last| last + 1);
    let number = bytes[..length]
        .iter()
        .rev()
        .fold(0, |number, &byte| number << 7 | u32::from(byte & 0x7f));
    *bytes = &bytes[length..];
    number
}
