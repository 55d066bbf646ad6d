//! The pictures of a run under `--as`, which are made from one player's observations alone.

use super::console::Console;
use crate::base::diagnostic::{Problem, Source, SourceId, Sources, Span};
use crate::engine::view::Observation;
use crate::engine::world::World;
use crate::model::grid::CellSet;
use crate::model::notation::drawing;
use crate::script::interpreter::{Error, Interpreter};
use crate::script::run::{self, Caption, Event};
use crate::tools::picture::{self, Replay};

pub(super) struct Seen {
    observations: Vec<Observation>,
    /// One for each.
    captions: Vec<Caption>,
}

impl Seen {
    pub fn by(name: &str, interpreter: &mut Interpreter<Console>) -> Result<Self, Error> {
        interpreter.search(|search| {
            let viewer = search.evaluator.world.viewer_named(name)?;
            let observations = search.evaluator.observations(viewer)?;
            let captions = observations
                .iter()
                .map(|seen| Caption::of_view(search.evaluator, &seen.view, viewer))
                .collect();
            Ok(Self {
                observations,
                captions,
            })
        })
    }

    fn changed(&self, world: &World, at: usize) -> CellSet {
        let before = at
            .checked_sub(1)
            .map(|before| &self.observations[before].view.position);
        drawing::changed(&world.legend, before, &self.observations[at].view.position)
    }

    pub fn text(&self, world: &World) -> String {
        run::view_text(world, &self.observations[self.observations.len() - 1].view) + "\n"
    }

    pub fn svg(&self, world: &World) -> Result<String, Problem> {
        let last = self.observations.len() - 1;
        let view = &self.observations[last].view;
        picture::svg(
            world,
            &view.position,
            &self.changed(world, last),
            &self.captions[last],
        )
    }

    /// The page, which has none of the script's text or output; and the warning if it is cut short.
    pub fn replay(
        &self,
        world: &World,
        sources: &Sources,
        script: SourceId,
    ) -> (String, Option<Problem>) {
        let event = |at: usize| Event {
            span: Span::new(script, 0..0),
            title: at.checked_sub(1).map_or("the start".into(), |before| {
                run::what_happened(world, &self.observations[before], &self.observations[at])
            }),
            changes: Vec::new(),
            cells: self.changed(world, at),
            target: None,
            refusal: None,
            caption: self.captions[at].clone(),
            world,
            position: &self.observations[at].view.position,
            sources,
        };
        let mut replay = Replay::new(script);
        for at in 0..self.observations.len() {
            if replay.has_room() {
                replay.record(&event(at), "");
            }
        }
        let shortfall = replay.shortfall();
        let blank = Source::new(sources.get(script).name.clone(), None, String::new());
        (
            replay.finish(&blank, Some(&event(self.observations.len() - 1)), "", &[]),
            shortfall,
        )
    }
}
