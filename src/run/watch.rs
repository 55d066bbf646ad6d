//! Tells an onlooker, such as `--trace` or a replay, of each step.

use super::Run;
use super::describe::{caption, changes};
use crate::diagnostic::{Problem, Sources, Span};
use crate::grid::{CellSet, Checkpoint, Position};
use crate::world::World;

pub(crate) trait Watcher {
    fn see(&mut self, event: &Event);

    /// Whether more events would be used. Making one is not cheap.
    fn is_watching(&self) -> bool {
        true
    }
}

/// A move, an edit or a refusal, and the position after it.
pub(crate) struct Event<'e> {
    pub span: Span,
    /// What was done, with its values.
    pub title: String,
    /// What changed, a line for each kind of change.
    pub changes: Vec<String>,
    /// The cells that changed, or that a refusal is about.
    pub cells: CellSet,
    /// Why nothing happened, and whether the script went on.
    pub refusal: Option<(String, bool)>,
    pub caption: String,
    pub world: &'e World,
    pub position: &'e Position,
    pub sources: &'e Sources,
}

impl Run<'_, '_> {
    #[inline(always)]
    pub(super) fn is_watched(&self) -> bool {
        self.shell.environment.watcher.as_ref().is_some_and(|watcher| watcher.is_watching())
    }

    /// `since` is where the step began, if the journal still reaches there.
    #[cold]
    pub(super) fn announce(
        &mut self,
        span: Span,
        title: String,
        since: Option<Checkpoint>,
        refusal: Option<(&Problem, bool)>,
    ) {
        // A library game's own preparations are not the user's commands.
        if !self.is_watched() || self.shell.environment.sources.get(span.source).is_library() {
            return;
        }
        let caption = caption(&mut self.eval());
        let (position, geometry) = (&self.machine.position, self.machine.position.geometry());
        let named = refusal
            .iter()
            .flat_map(|(problem, _)| problem.cell_names())
            .filter_map(|name| crate::grid::Cell::parse(name));
        let event = Event {
            span,
            title,
            changes: since.map(|since| changes(self.world, position, since)).unwrap_or_default(),
            cells: since.map_or_else(|| CellSet::of_cells(geometry, named), |since| position.changed_cells(since)),
            refusal: refusal
                .map(|(problem, skipped)| (format!("{} ({})", problem.message(), problem.code().name()), skipped)),
            caption,
            world: self.world,
            position,
            sources: self.shell.environment.sources,
        };
        self.shell.environment.watcher.iter_mut().for_each(|watcher| watcher.see(&event));
    }
}
