//! The position, as the page draws it.

use super::game::LoadedGame;
use super::hint::can_be_solved;
use super::host::Page;
use super::protocol::{Level, Seen, View};
use super::{moves, sides};
use crate::base::diagnostic::Problem;
use crate::base::limits;
use crate::engine::eval::{Evaluator, Stop};
use crate::engine::view::Standing;
use crate::model::grid::{CellSet, Index};
use crate::model::notation::{Face, drawing};
use crate::model::position::Status;
use crate::model::value::Move;
use crate::script::run::{self, Caption};
use crate::tools::picture::scene;
use crate::tools::repl::{Repl, Sight};

/// Asks something in the position, or in what the viewer sees of it.
pub(super) fn look<T>(
    repl: &mut Repl<Page>,
    sight: Option<&Sight>,
    ask: impl FnOnce(&mut Evaluator) -> T,
) -> T {
    repl.interpreter().inspect(|evaluator| match sight {
        Some(sight) => evaluator.in_position(sight.position().snapshot(), ask),
        None => ask(evaluator),
    })
}

fn problem_of(stop: Option<Stop>) -> Option<Problem> {
    if let Stop::Failed(problem) = stop? {
        Some(problem)
    } else {
        None
    }
}

/// All that a reply tells, besides the board.
pub(super) struct Told {
    caption: Caption,
    pub legal: Vec<Move>,
    has_all_moves: bool,
    changed: CellSet,
    taken: Vec<Index>,
    news: String,
    /// An error that the rules raise here.
    fault: Option<Problem>,
    /// Whether someone has a move to choose.
    can_move: bool,
    pub is_over: bool,
}

impl LoadedGame {
    /// `None` if the board cannot be drawn.
    pub(super) fn view(&mut self) -> Option<View> {
        if let Err(problem) =
            limits::PICTURE_CELLS.check(self.repl.interpreter().position().geometry().size())
        {
            self.complain(problem.help("the page draws a smaller board; the REPL takes any"));
            return None;
        }
        let sight = self
            .repl
            .sight()
            .inspect_err(|error| self.repl.report(error))
            .ok()?;
        let told = self.told(sight.as_ref());
        let sides = look(&mut self.repl, sight.as_ref(), |evaluator| {
            sides::described(evaluator, &told.legal)
        });
        let (moves, unpicked) = look(&mut self.repl, sight.as_ref(), |evaluator| {
            moves::offered(evaluator, &told.legal)
        });
        let is_solved = sight.is_none() && self.repl.is_solved();
        let level = self.repl.level();

        let interpreter = self.repl.interpreter();
        let world = interpreter.world();
        let position = sight
            .as_ref()
            .map_or(interpreter.position(), Sight::position);
        let geometry = position.geometry();
        let mut glyphs = scene::Glyphs::new();
        let cells = || 0..geometry.size() as Index;
        let faults = told
            .fault
            .into_iter()
            .chain(problem_of(unpicked))
            .chain(told.caption.fault);
        let content = |index| {
            let words = Face::at(&world.legend, position, index).describe(&world.legend);
            words
                .strip_prefix("empty, ")
                .map_or_else(|| words.clone(), String::from)
        };
        let mut view = View {
            ground: scene::ground(world, position),
            cells: glyphs.of(world, position),
            glyphs: glyphs.all().to_vec(),
            names: cells()
                .map(|index| {
                    geometry
                        .has(index)
                        .then(|| geometry.cell(index).to_string())
                })
                .collect(),
            contents: cells().map(content).collect(),
            sides,
            changed: told.changed.iter().collect(),
            taken: told.taken,
            news: told.news,
            caption: told.caption.brief,
            table: told.caption.table,
            faults: faults
                .map(|fault| {
                    interpreter
                        .host()
                        .described(&fault.resolve(interpreter.sources()))
                })
                .collect(),
            players: (0..world.players.len() as u8)
                .map(|turn| world.player_name(turn).into())
                .collect(),
            mover: position.turn,
            can_move: told.can_move,
            is_over: told.is_over,
            can_be_solved: can_be_solved(world),
            is_solved,
            seen: sight.as_ref().map(|sight| Seen {
                viewer: sight.viewer,
                record: sight.record(world),
            }),
            levels: world
                .levels
                .iter()
                .map(|level| Level {
                    name: level.name.clone(),
                    par: level.par,
                })
                .collect(),
            level,
            fills: world.has_constraints() && sight.is_none(),
            own: Vec::new(),
            unmet: None,
            moves,
            has_all_moves: told.has_all_moves,
            first_picks: moves::first_picks(world),
            options: self.options.clone(),
        };
        if view.fills {
            self.show_entries(&mut view);
        }
        Some(view)
    }

    pub(super) fn told(&mut self, sight: Option<&Sight>) -> Told {
        let Some(sight) = sight else {
            return self.told_to_referee();
        };
        let world = self.repl.interpreter().world();
        Told {
            caption: sight.caption.clone(),
            legal: sight.moves(world),
            has_all_moves: true,
            changed: sight.changed(world),
            taken: Vec::new(),
            news: String::new(),
            fault: None,
            can_move: matches!(sight.standing(), Standing::ToMove(_)),
            is_over: false,
        }
    }

    fn told_to_referee(&mut self) -> Told {
        let interpreter = self.repl.interpreter();
        let (mut legal, listed) = interpreter.inspect(run::try_some_moves);
        let status =
            interpreter.inspect(|evaluator| evaluator.speculate(|evaluator| evaluator.status()));
        if matches!(status, Ok(Status::MustPass)) {
            legal.push(Move::Pass);
        }
        let caption = interpreter.inspect(Caption::of);
        let (world, position) = (interpreter.world(), interpreter.position());
        let (taken, news) = self
            .turn
            .as_ref()
            .map(|turn| turn.news(world, position, !legal.is_empty()))
            .unwrap_or_default();
        Told {
            caption,
            can_move: !legal.is_empty(),
            legal,
            has_all_moves: matches!(listed, Ok(true)),
            changed: drawing::changed(
                &world.legend,
                self.turn.as_ref().map(|turn| &turn.start),
                position,
            ),
            taken,
            news,
            is_over: matches!(status, Ok(Status::Over(_))),
            fault: problem_of(listed.err().or(status.err())),
        }
    }
}
