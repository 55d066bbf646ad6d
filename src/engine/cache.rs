//! When to compile, and keeping what has been compiled.
//!
//! A search starts on the evaluator. Rules are compiled once their searches have cost about as much
//! there as compiling would, and a compilation that takes longer than that is put off again. So it
//! never costs much more than it saves.

use std::sync::{Arc, Mutex, PoisonError};

use crate::engine::compile::{
    self, CompileBudget, Compiled, Declined, Isa, Layout, Program, Room, Word,
};
use crate::engine::constraints::Puzzle;
use crate::engine::eval::Evaluator;
use crate::engine::lanes::Setup;
use crate::model::grid::Geometry;

const ENTRIES: usize = 8;
const FIRST_EFFORT: usize = 25_000;
/// About how many of the evaluator's steps take as long as a unit of effort.
const STEPS_PER_EFFORT: u64 = 2;

/// Code, and the position's registers.
type Loaded = (Arc<Compiled>, Vec<Word>);

#[derive(Default)]
pub(crate) struct Cache {
    /// The latest last.
    games: Mutex<Vec<CachedGame>>,
    /// The latest, with what its solver has learnt.
    puzzle: Mutex<Option<Puzzle>>,
}

#[derive(Clone)]
pub(crate) struct CachedGame {
    edition: u64,
    geometry: Geometry,
    room: Room,
    code: Compilation,
}

#[derive(Clone)]
enum Compilation {
    /// That effort is to be made after so many more steps.
    Due {
        effort: usize,
        steps: u64,
    },
    Ready(Arc<Compiled>),
    Declined(Declined),
}

impl Compilation {
    fn due(effort: usize) -> Self {
        Self::Due {
            effort,
            steps: effort as u64 * STEPS_PER_EFFORT,
        }
    }
}

impl Cache {
    /// The entry for the evaluator's rules and board, to be put back.
    pub(crate) fn take(&self, evaluator: &Evaluator) -> CachedGame {
        let edition = evaluator.world.edition;
        let geometry = evaluator.machine.position.geometry();
        let mut entries = self.games.lock().unwrap_or_else(PoisonError::into_inner);
        let found = entries
            .iter()
            .rposition(|entry| entry.edition == edition && entry.geometry == geometry);
        found.map_or(
            CachedGame {
                edition,
                geometry,
                room: Room::default(),
                code: Compilation::due(FIRST_EFFORT),
            },
            |at| entries.remove(at),
        )
    }

    /// What the lanes need to play from the evaluator's position, if its rules can be compiled.
    pub fn setup(&self, evaluator: &mut Evaluator, isa: Isa) -> Result<Setup, Declined> {
        let mut entry = self.take(evaluator);
        let loaded = loop {
            entry.hurry();
            if let Some(loaded) = entry.code(evaluator) {
                break loaded;
            }
        };
        self.put(entry);
        let (compiled, start) = loaded?;
        Ok(Setup::new(
            evaluator.world,
            compiled,
            isa,
            evaluator.machine,
            start,
        ))
    }

    /// A new one, in which the evaluator's rules will be compiled with that room.
    pub fn with_room(evaluator: &Evaluator, room: Room) -> Self {
        let cache = Self::default();
        let mut entry = cache.take(evaluator);
        entry.widen(room);
        cache.put(entry);
        cache
    }

    pub(crate) fn copy(&self) -> Self {
        let games = self
            .games
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        Self {
            games: Mutex::new(games),
            puzzle: Mutex::default(),
        }
    }

    /// Gives the one that was kept.
    pub(crate) fn keep_puzzle(&self, puzzle: Option<Puzzle>) -> Option<Puzzle> {
        std::mem::replace(
            &mut self.puzzle.lock().unwrap_or_else(PoisonError::into_inner),
            puzzle,
        )
    }

    pub(crate) fn put(&self, entry: CachedGame) {
        let mut entries = self.games.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() == ENTRIES {
            entries.remove(0);
        }
        entries.push(entry);
    }
}

impl CachedGame {
    /// How many steps to try on the evaluator first. `None` if there is nothing else to run.
    pub fn trial(&self) -> Option<u64> {
        match &self.code {
            Compilation::Due { steps, .. } => Some(*steps),
            // Even code that is ready has its registers to set up.
            Compilation::Ready(compiled) => {
                Some(200 + compiled.programs().map(Program::len).sum::<usize>() as u64 / 4)
            }
            Compilation::Declined(_) => None,
        }
    }

    pub fn charge(&mut self, spent: u64) {
        if let Compilation::Due { steps, .. } = &mut self.code {
            *steps = steps.saturating_sub(spent);
        }
    }

    /// `None` if another trial is to come first.
    pub fn code(&mut self, evaluator: &mut Evaluator) -> Option<Result<Loaded, Declined>> {
        let world = evaluator.world;
        let machine = &mut *evaluator.machine;
        if let Compilation::Due { effort: most, .. } = self.code {
            // The position may be at fault, and that is not to be held against the rules.
            let layout = match Layout::new(world, machine, self.room) {
                Ok(layout) => layout,
                Err(declined) => {
                    self.code = Compilation::due(most);
                    return Some(Err(declined));
                }
            };
            let effort = &mut CompileBudget::up_to(most);
            self.code = match compile::compile(world, machine, layout, effort) {
                Ok(compiled) => Compilation::Ready(Arc::new(compiled)),
                Err(declined) if effort.was_cut_short() => return Some(Err(declined)),
                Err(_) if effort.fell_short() => Compilation::Due {
                    effort: CompileBudget::MOST.min(4 * most),
                    steps: most as u64 * STEPS_PER_EFFORT,
                },
                Err(declined) => Compilation::Declined(declined),
            };
        }
        match &self.code {
            Compilation::Due { .. } => None,
            Compilation::Declined(declined) => Some(Err(declined.clone())),
            Compilation::Ready(compiled) => {
                let start = compiled.layout.registers(world, &machine.position);
                let start = start.filter(|_| evaluator.hold_for_nobody(&compiled.assumed_open));
                let found = start.map(|start| (compiled.clone(), start));
                if found.is_none() {
                    self.code = Compilation::due(FIRST_EFFORT);
                }
                found.map(Ok)
            }
        }
    }

    /// Has the rules compiled again, with more room for layers, lists and piles.
    pub fn widen(&mut self, room: Room) {
        self.room = room;
        self.code = Compilation::Due {
            effort: CompileBudget::MOST,
            steps: 0,
        };
    }

    /// Makes the next attempt the last.
    pub fn hurry(&mut self) {
        if let Compilation::Due { effort, .. } = &mut self.code {
            *effort = CompileBudget::MOST;
        }
    }
}
