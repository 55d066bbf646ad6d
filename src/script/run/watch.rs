//! Tells an onlooker, such as `--trace` or a replay, of each step.

use super::Caption;
use super::Run;
use super::describe::{changes, differences};
use crate::base::diagnostic::{Problem, Sources, Span};
use crate::engine::world::World;
use crate::model::grid::{Cell, CellSet};
use crate::model::notation::drawing;
use crate::model::position::{Checkpoint, Position};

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
    /// The last cell that a move names: where it went.
    pub target: Option<Cell>,
    /// Why nothing happened, and whether the script went on.
    pub refusal: Option<(String, bool)>,
    pub caption: Caption,
    pub world: &'e World,
    pub position: &'e Position,
    pub sources: &'e Sources,
}

/// What is known of a step, besides its place and its title.
#[derive(Default)]
pub(super) struct Details<'d> {
    /// Where it began, if the journal still reaches there.
    pub since: Option<Checkpoint>,
    /// For an `undo`, how things stood before it.
    pub undone: Option<Position>,
    pub target: Option<Cell>,
    pub refusal: Option<(&'d Problem, bool)>,
}

impl Run<'_, '_> {
    /// Keeps the position in which a step was refused, since the steps before it are taken back
    /// before that is told.
    #[cold]
    pub(super) fn note_refusal(&mut self) {
        self.shell.refused_in = Some((self.machine.position.snapshot(), self.step_caption()));
    }

    /// With no rules yet nobody can move, but that is no result.
    fn step_caption(&mut self) -> Caption {
        if self.world.rules.is_empty() {
            Caption::after(String::new(), self.world, &self.machine.position)
        } else {
            Caption::of(&mut self.eval())
        }
    }

    #[inline(always)]
    pub(super) fn is_watched(&self) -> bool {
        self.shell
            .environment
            .watcher
            .as_ref()
            .is_some_and(|watcher| watcher.is_watching())
    }

    #[cold]
    pub(super) fn announce(
        &mut self,
        span: Span,
        title: String,
        Details {
            since,
            undone,
            target,
            refusal,
        }: Details,
    ) {
        let refused_in = self.shell.refused_in.take().filter(|_| refusal.is_some());
        // A library game's own preparations are not the user's commands.
        if !self.is_watched() || self.shell.environment.sources.get(span.source).is_library() {
            return;
        }
        let caption = refused_in
            .as_ref()
            .map_or_else(|| self.step_caption(), |then| then.1.clone());
        let position = refused_in
            .as_ref()
            .map_or(&self.machine.position, |then| &then.0);
        let named = refusal
            .iter()
            .flat_map(|(problem, _)| problem.cell_names())
            .filter_map(|name| Cell::parse(name));
        let (changes, cells) = match (since, undone) {
            (Some(since), _) => (
                changes(self.world, position, since),
                position.changed_cells(since),
            ),
            (_, Some(before)) => {
                let cells = drawing::changed(&self.world.legend, Some(&before), position);
                (differences(self.world, &before, position, &cells), cells)
            }
            _ => (Vec::new(), CellSet::of_cells(position.geometry(), named)),
        };
        let event = Event {
            span,
            title,
            changes,
            cells,
            target,
            refusal: refusal.map(|(problem, skipped)| {
                (
                    format!("{} ({})", problem.message(), problem.code().name()),
                    skipped,
                )
            }),
            caption,
            world: self.world,
            position,
            sources: self.shell.environment.sources,
        };
        if let Some(watcher) = &mut self.shell.environment.watcher {
            watcher.see(&event);
        }
    }
}
