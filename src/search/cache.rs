//! When to compile, and keeping what has been compiled.
//!
//! A search starts on the evaluator. Rules are compiled once their searches have cost about as much there as compiling
//! would, and a compilation that takes longer than that is put off again. So it never costs much more than it saves.

use std::sync::{Arc, Mutex, PoisonError};

use crate::compile::{self, Compiled, Declined, Effort, Layout, Program, Word};
use crate::eval::Evaluator;
use crate::grid::Geometry;

const ENTRIES: usize = 8;
const FIRST_EFFORT: usize = 25_000;
/// About how many of the evaluator's steps take as long as a unit of effort.
const STEPS_PER_EFFORT: u64 = 2;

/// Code, and the position's registers.
type Loaded = (Arc<Compiled>, Vec<Word>);

/// The latest last.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Vec<Entry>>);

#[derive(Clone)]
pub(super) struct Entry {
    edition: u64,
    geometry: Geometry,
    /// The fewest for a layer.
    digits: usize,
    code: Code,
}

#[derive(Clone)]
enum Code {
    /// That effort is to be made after so many more steps.
    Due {
        effort: usize,
        steps: u64,
    },
    Ready(Arc<Compiled>),
    Declined(Declined),
}

impl Code {
    fn due(effort: usize) -> Self {
        Self::Due { effort, steps: effort as u64 * STEPS_PER_EFFORT }
    }
}

impl Cache {
    /// The entry for the evaluator's rules and board, to be put back.
    pub(super) fn take(&self, evaluator: &Evaluator) -> Entry {
        let (edition, geometry) = (evaluator.world.edition, evaluator.machine.position.geometry());
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = entries.iter().rposition(|entry| entry.edition == edition && entry.geometry == geometry);
        found.map_or(Entry { edition, geometry, digits: 0, code: Code::due(FIRST_EFFORT) }, |at| entries.remove(at))
    }

    pub(super) fn copy(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }

    pub(super) fn put(&self, entry: Entry) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() == ENTRIES {
            entries.remove(0);
        }
        entries.push(entry);
    }
}

impl Entry {
    /// How many steps to try on the evaluator first. `None` if there is nothing else to run.
    pub fn trial(&self) -> Option<u64> {
        match &self.code {
            Code::Due { steps, .. } => Some(*steps),
            // Even code that is ready has its registers to set up.
            Code::Ready(compiled) => Some(200 + compiled.programs().map(Program::len).sum::<usize>() as u64 / 4),
            Code::Declined(_) => None,
        }
    }

    pub fn charge(&mut self, spent: u64) {
        if let Code::Due { steps, .. } = &mut self.code {
            *steps = steps.saturating_sub(spent);
        }
    }

    /// `None` if another trial is to come first.
    pub fn code(&mut self, evaluator: &mut Evaluator) -> Option<Result<Loaded, Declined>> {
        let (world, machine) = (evaluator.world, &mut *evaluator.machine);
        if let Code::Due { effort: most, .. } = self.code {
            // The position may be at fault, and that is not to be held against the rules.
            let layout = match Layout::new(world, &machine.position, self.digits) {
                Ok(layout) => layout,
                Err(declined) => {
                    self.code = Code::due(most);
                    return Some(Err(declined));
                }
            };
            let effort = &mut Effort::up_to(most);
            self.code = match compile::compile(world, machine, layout, effort) {
                Ok(compiled) => Code::Ready(Arc::new(compiled)),
                Err(declined) if effort.was_cut_short() => return Some(Err(declined)),
                Err(_) if effort.fell_short() => {
                    Code::Due { effort: Effort::MOST.min(4 * most), steps: most as u64 * STEPS_PER_EFFORT }
                }
                Err(declined) => Code::Declined(declined),
            };
        }
        match &self.code {
            Code::Due { .. } => None,
            Code::Declined(declined) => Some(Err(declined.clone())),
            Code::Ready(compiled) => {
                let found = compiled.layout.registers(world, &machine.position).map(|start| (compiled.clone(), start));
                if found.is_none() {
                    self.code = Code::due(FIRST_EFFORT);
                }
                found.map(Ok)
            }
        }
    }

    /// Has the rules compiled again, with more digits for layers.
    pub fn widen(&mut self, digits: usize) {
        (self.digits, self.code) = (digits, Code::Due { effort: Effort::MOST, steps: 0 });
    }

    /// Makes the next attempt the last.
    pub fn hurry(&mut self) {
        if let Code::Due { effort, .. } = &mut self.code {
            *effort = Effort::MOST;
        }
    }
}
