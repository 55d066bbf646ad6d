//! Going back to how everything stood, at the cost of what has changed since.

use super::history::WayBack;
use super::{Progress, Session};
use crate::eval::{Machine, SavedGlobals};
use crate::world::World;

#[derive(Clone)]
pub(crate) struct Savepoint {
    world: World,
    progress: Progress,
    globals: SavedGlobals,
    way: WayBack,
}

/// A savepoint that is still gathering what it needs.
#[must_use]
pub(crate) struct OpenSavepoint {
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
    ) -> OpenSavepoint {
        let (globals, outer) = (machine.save_globals(assigned), self.history.open(&machine.position));
        OpenSavepoint { world: world.clone(), progress: self.progress.clone(), globals, outer }
    }

    pub fn close_savepoint(&mut self, OpenSavepoint { world, progress, globals, outer }: OpenSavepoint) -> Savepoint {
        Savepoint { world, progress, globals, way: self.history.close(outer) }
    }

    pub fn go_back(&mut self, savepoint: Savepoint, world: &mut World, machine: &mut Machine) {
        (*world, self.progress) = (savepoint.world, savepoint.progress);
        machine.restore_globals(savepoint.globals);
        self.history.go_back(savepoint.way, &mut machine.position);
    }
}
