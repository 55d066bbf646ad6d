//! The choices of values for some rules' slots, legal or not, to be drawn from.
//!
//! Those that differ only in a last slot are kept as one run, with that slot's set or list, so
//! listing them costs nothing for each.

use foldhash::HashMap;

use super::Frame;
use crate::base::budget::{Budget, refused_memory};
use crate::base::diagnostic::Problem;
use crate::model::value::{Packed, Value};

#[derive(Clone, Default)]
pub(crate) struct Candidates {
    runs: Vec<Run>,
    /// One for each slot of each run: a scalar, or an index into `values`.
    words: Vec<i64>,
    values: Vec<Value>,
    /// That of the next to be added.
    pub(super) rule: u32,
    /// How many have not been drawn.
    count: u32,
    /// The last takes the place of one that is drawn. These are the places where that has happened.
    moved: HashMap<u32, u32>,
}

#[derive(Clone, Copy)]
struct Run {
    /// The number of its first candidate.
    first: u32,
    rule: u32,
    words: u32,
    /// Where the last slot's values are, if it has several.
    items: Option<u32>,
}

impl Candidates {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.words.clear();
        self.values.clear();
        self.moved.clear();
        self.count = 0;
    }

    /// The one that is in a frame's slots; or one for each of `items` in the last of them.
    pub(super) fn add(
        &mut self,
        frame: Frame,
        words: &[i64],
        values: &[Value],
        items: Option<&Value>,
        budget: &mut Budget,
    ) -> Result<(), Problem> {
        let more = match items {
            None => 1,
            Some(Value::Cells(set)) => set.count(),
            Some(list) => list.as_list().len(),
        };
        if more == 0 {
            return Ok(());
        }
        let slots = &frame.chunk.slots[..frame.chunk.slots.len() - usize::from(items.is_some())];
        budget.spend(1)?;
        budget.grow(&mut self.runs, 1)?;
        budget.grow(&mut self.words, slots.len())?;
        budget.grow(&mut self.values, slots.len() + 1)?;
        let items = items.map(|items| self.keep(items) as u32);
        self.runs.push(Run {
            first: self.count,
            rule: self.rule,
            words: self.words.len() as u32,
            items,
        });
        self.count = u32::try_from(self.count as usize + more).map_err(|_| refused_memory())?;
        for var in slots {
            let at = frame.base + var.slot as usize;
            let word = if var.scalar.is_some() {
                words[at]
            } else {
                self.keep(&values[at]) as i64
            };
            self.words.push(word);
        }
        Ok(())
    }

    fn keep(&mut self, value: &Value) -> usize {
        self.values.push(value.clone());
        self.values.len() - 1
    }

    pub(super) fn count(&self) -> u32 {
        self.count
    }

    /// Takes out the one at a place, and gives its number.
    pub(super) fn take(&mut self, place: u32) -> u32 {
        self.count -= 1;
        let last = self.moved.get(&self.count).copied().unwrap_or(self.count);
        self.moved.insert(place, last).unwrap_or(place)
    }

    /// The candidate of a number: its rule, and what puts its values in that rule's frame.
    pub(super) fn get(&self, number: u32) -> (usize, impl Fn(Frame, &mut [i64], &mut [Value])) {
        let run = self.runs[self.runs.partition_point(|run| run.first <= number) - 1];
        let load = move |frame: Frame, words: &mut [i64], values: &mut [Value]| {
            let (slots, last) = frame
                .chunk
                .slots
                .split_at(frame.chunk.slots.len() - usize::from(run.items.is_some()));
            for (var, &word) in slots.iter().zip(&self.words[run.words as usize..]) {
                let at = frame.base + var.slot as usize;
                words[at] = word;
                if var.scalar.is_none() {
                    values[at].replace(self.values[word as usize].clone());
                }
            }
            let Some((var, items)) = last.first().zip(run.items) else {
                return;
            };
            let at = frame.base + var.slot as usize;
            let n = (number - run.first) as usize;
            match &self.values[items as usize] {
                Value::Cells(set) => {
                    words[at] = set
                        .nth(n)
                        .map_or(0, |index| set.geometry().cell(index).pack())
                }
                list if var.scalar.is_some() => words[at] = list.as_list().word(n).unwrap_or(0),
                list => values[at].replace(list.as_list().get(n).unwrap_or_default()),
            }
        };
        (run.rule as usize, load)
    }
}
