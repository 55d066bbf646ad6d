//! Going back to how everything stood, at the cost of what has changed since.

use super::history::WayBack;
use super::{Progress, Session};
use crate::engine::eval::{Machine, SavedGlobals};
use crate::engine::world::World;

/// The runtime's part of a savepoint.
#[derive(Clone)]
pub(crate) struct Saved {
    world: World,
    progress: Progress,
    globals: SavedGlobals,
    way: WayBack,
}

/// One that is still gathering what it needs.
#[must_use]
pub(crate) struct Saving {
    world: World,
    progress: Progress,
    globals: SavedGlobals,
    outer: Option<WayBack>,
}

impl Session {
    /// Of the global variables, only those `assigned` may be changed before it is closed.
    pub fn open_savepoint(
        &mut self,
        world: &World,
        machine: &Machine,
        assigned: impl Iterator<Item = u32>,
    ) -> Saving {
        let globals = machine.save_globals(assigned);
        let outer = self.history.open(&machine.position);
        Saving {
            world: world.clone(),
            progress: self.progress.clone(),
            globals,
            outer,
        }
    }

    pub fn close_savepoint(
        &mut self,
        Saving {
            world,
            progress,
            globals,
            outer,
        }: Saving,
    ) -> Saved {
        Saved {
            world,
            progress,
            globals,
            way: self.history.close(outer),
        }
    }

    pub fn go_back(&mut self, savepoint: Saved, world: &mut World, machine: &mut Machine) {
        *world = savepoint.world;
        self.progress = savepoint.progress;
        machine.restore_globals(savepoint.globals);
        self.history.go_back(savepoint.way, &mut machine.position);
    }
}
