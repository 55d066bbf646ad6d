//! An interpreter without its position, which any number of states can share.

use std::sync::Arc;

use super::Interpreter;
use crate::base::budget::{Budget, Ceilings};
use crate::base::diagnostic::Sources;
use crate::engine::eval::Machine;
use crate::engine::world::World;
use crate::lang::check::Scope;
use crate::model::position::Position;
use crate::script::host::{Capture, Host};
use crate::script::run::{Input, Runtime, Session, Settings};

pub(super) struct Frozen {
    pub world: World,
    pub settings: Settings,
    /// The statements by which a state has changed its game's rules.
    pub amendments: Vec<String>,
    scope: Scope,
    sources: Sources,
    /// For its top-level variables.
    machine: Machine,
    ceilings: Ceilings,
}

impl Frozen {
    pub fn thaw(&self, position: Position, session: Session) -> Interpreter<Capture> {
        let machine = self.machine.fork_at(position, Budget::unlimited());
        Interpreter {
            host: Capture::default(),
            ceilings: self.ceilings,
            set: Vec::new(),
            input: Input::default(),
            cancel: Arc::default(),
            settings: self.settings.clone(),
            sources: self.sources.clone(),
            scope: self.scope.clone(),
            runtime: Runtime {
                world: self.world.clone(),
                machine,
                session,
            },
        }
    }
}

impl<H: Host> Interpreter<H> {
    pub(super) fn freeze(&self, amendments: Vec<String>) -> Frozen {
        Frozen {
            world: self.runtime.world.clone(),
            settings: self.settings.clone(),
            amendments,
            scope: self.scope.clone(),
            sources: self.sources.clone(),
            machine: self
                .runtime
                .machine
                .fork_at(Position::default(), Budget::unlimited()),
            ceilings: self.ceilings,
        }
    }

    /// All that freezing leaves out.
    pub(super) fn into_play(self) -> (Position, Session) {
        (self.runtime.machine.position, self.runtime.session)
    }
}
