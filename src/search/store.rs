//! Remembers positions for a breadth-first search, exactly and in few bytes.
//!
//! A position is the set of *facts* by which it differs from the root. Facts are numbered as they are first met, so
//! the numbers stay small, and a set of them is written as a bitmap or as a list of gaps, whichever is shorter.
//! Records lie end to end in the order found, which is also the order to expand them, so there is no queue.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::budget::{Budget, refused_memory};
use crate::diagnostic::{Code, Problem};

/// Where a record starts. It holds its parent's offset in four bytes, then its key: a length and that many bytes.
pub(super) type Offset = u32;

const PARENT: usize = size_of::<Offset>();

#[derive(Default)]
pub(super) struct Store {
    records: Vec<u8>,
    table: HashTable<Offset>,
    numbers: HashMap<u64, u64>,
    facts: Vec<u64>,
    key: Vec<u8>,
    body: Vec<u8>,
}

impl Store {
    pub fn count(&self) -> usize {
        self.table.len()
    }

    /// The offset of the next record to be added.
    pub fn end(&self) -> Offset {
        self.records.len() as Offset
    }

    pub fn bytes(&self) -> usize {
        self.records.len() + self.table.allocation_size() + self.facts.len() * 24
    }

    /// Where a position is, if it has been added. `facts` is used up.
    pub fn find(&mut self, facts: &mut [u64]) -> Option<Offset> {
        self.encode(facts);
        self.find_key(hash(&self.key))
    }

    #[inline]
    fn find_key(&self, hash: u64) -> Option<Offset> {
        self.table.find(hash, |&offset| self.records[offset as usize + PARENT..].starts_with(&self.key)).copied()
    }

    /// Adds a position, and gives its offset if it is new. `facts` is used up.
    pub fn insert(
        &mut self,
        facts: &mut [u64],
        parent: Offset,
        budget: &mut Budget,
    ) -> Result<Option<Offset>, Problem> {
        self.encode(facts);
        let hash = hash(&self.key);
        if self.find_key(hash).is_some() {
            return Ok(None);
        }
        if self.table.len() == self.table.capacity() {
            self.grow_table(budget)?;
        }
        if Offset::try_from(self.records.len() + PARENT + self.key.len()).is_err() {
            let problem =
                Problem::new(Code::OutOfBudget, "out of budget: one search remembers at most 4 GiB of positions");
            return Err(problem.help("no flag raises this: ask for less"));
        }
        let offset = self.end();
        budget.grow(&mut self.records, PARENT + self.key.len())?;
        self.records.extend(parent.to_le_bytes());
        self.records.extend_from_slice(&self.key);
        self.table.insert_unique(hash, offset, |_| unreachable!("the table has room"));
        Ok(Some(offset))
    }

    /// Builds the table afresh from the records, so that the old and the new are never in memory together.
    #[cold]
    fn grow_table(&mut self, budget: &mut Budget) -> Result<(), Problem> {
        let capacity = (self.table.capacity() * 2).max(448);
        budget.reserve(self.table.allocation_size())?;
        self.table = HashTable::new();
        self.table.try_reserve(capacity, |_| 0).map_err(|_| refused_memory())?;
        let mut offset = 0;
        while offset < self.end() {
            let next = self.after(offset);
            self.table.insert_unique(hash(&self.records[offset as usize + PARENT..next as usize]), offset, |_| 0);
            offset = next;
            budget.spend(1)?;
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
            facts.extend((0..body.len() * 8).filter(|n| body[n / 8] >> (n % 8) & 1 != 0).map(|n| self.facts[n]));
            return;
        }
        let mut number = 0;
        while !body.is_empty() {
            number += read_number(&mut body);
            facts.push(self.facts[number as usize]);
        }
    }

    fn encode(&mut self, facts: &mut [u64]) {
        for fact in facts.iter_mut() {
            *fact = *self.numbers.entry(*fact).or_insert_with(|| {
                self.facts.push(*fact);
                self.facts.len() as u64 - 1
            });
        }
        facts.sort_unstable();
        self.body.clear();
        facts.iter().fold(0, |last, &number| {
            write_number((number - last) as u32, &mut self.body);
            number
        });
        let bitmap = facts.last().map_or(0, |&last| last as usize / 8 + 1);
        let as_bitmap = bitmap < self.body.len();
        if as_bitmap {
            self.body.truncate(bitmap);
            self.body.fill(0);
            facts.iter().for_each(|&number| self.body[number as usize / 8] |= 1 << (number % 8));
        }
        self.key.clear();
        write_number(self.body.len() as u32 * 2 + u32::from(as_bitmap), &mut self.key);
        self.key.extend_from_slice(&self.body);
    }
}

fn hash(key: &[u8]) -> u64 {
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
    let length = bytes.iter().position(|&byte| byte < 0x80).map_or(bytes.len(), |last| last + 1);
    let number = bytes[..length].iter().rev().fold(0, |number, &byte| number << 7 | u32::from(byte & 0x7f));
    *bytes = &bytes[length..];
    number
}
