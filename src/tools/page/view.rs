//! The position, as the page draws it.

use serde_json::{Value as Json, json};

use super::host::Page;
use super::{LoadedGame, can_be_solved, moves, sides};
use crate::base::limits;
use crate::engine::eval::Evaluator;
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

/// All that a reply tells, besides the board.
struct Told {
    caption: Caption,
    legal: Vec<Move>,
    has_all_moves: bool,
    changed: CellSet,
    /// Whether someone has a move to choose.
    can_move: bool,
    is_over: bool,
}

impl LoadedGame {
    /// Null if the board cannot be drawn.
    pub(super) fn view(&mut self) -> Json {
        if let Err(problem) =
            limits::PICTURE_CELLS.check(self.repl.interpreter().position().geometry().size())
        {
            self.complain(problem.help("the page draws a smaller board; the REPL takes any"));
            return Json::Null;
        }
        let Ok(sight) = self
            .repl
            .sight()
            .inspect_err(|error| self.repl.report(error))
        else {
            return Json::Null;
        };
        let told = match &sight {
            Some(sight) => self.told_to(sight),
            None => self.told_to_referee(),
        };
        let sides = look(&mut self.repl, sight.as_ref(), |evaluator| {
            sides::described(evaluator, &told.legal)
        });
        let landings = look(&mut self.repl, sight.as_ref(), |evaluator| {
            moves::landings(evaluator, &told.legal)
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
        let fills = world.has_constraints() && sight.is_none();
        let mut view = json!({
            "fills": fills,
            "isSolved": is_solved,
            "levels": world.levels.iter().map(|level| json!({ "name": level.name, "par": level.par })).collect::<Vec<_>>(),
            "level": level,
            "ground": scene::ground(world, position),
            "cells": glyphs.of(world, position),
            "glyphs": glyphs.all(),
            "names": cells().map(|index| geometry.has(index).then(|| geometry.cell(index).to_string())).collect::<Vec<_>>(),
            "contents": cells().map(|index| Face::at(&world.legend, position, index).describe(&world.legend)).collect::<Vec<_>>(),
            "changed": told.changed.iter().collect::<Vec<_>>(),
            "caption": told.caption.brief,
            "table": told.caption.table,
            "sides": sides,
            "landings": landings,
            "players": (0..world.players.len() as u8).map(|turn| world.player_name(turn)).collect::<Vec<_>>(),
            "mover": position.turn,
            "canMove": told.can_move,
            "isOver": told.is_over,
            "canBeSolved": can_be_solved(world),
            "moves": told.legal.iter().map(|one| moves::described(world, geometry, one)).collect::<Vec<_>>(),
            "hasAllMoves": told.has_all_moves,
            "firstSlots": moves::first_slots(world),
            "options": self.options,
            "seen": sight.as_ref().map(|sight| json!({ "viewer": sight.viewer, "record": sight.record(world) })),
        });
        if fills {
            self.show_entries(&mut view);
        }
        view
    }

    fn told_to(&mut self, sight: &Sight) -> Told {
        let world = self.repl.interpreter().world();
        Told {
            caption: sight.caption(world),
            legal: sight.moves(world),
            has_all_moves: true,
            changed: sight.changed(world),
            can_move: matches!(sight.standing(), Standing::ToMove(_)),
            is_over: false,
        }
    }

    fn told_to_referee(&mut self) -> Told {
        let interpreter = self.repl.interpreter();
        let (mut legal, has_all_moves) = interpreter.inspect(run::some_moves);
        let status =
            interpreter.inspect(|evaluator| evaluator.speculate(|evaluator| evaluator.status()));
        if matches!(status, Ok(Status::MustPass)) {
            legal.push(Move::Pass);
        }
        Told {
            caption: interpreter.inspect(Caption::of),
            can_move: !legal.is_empty(),
            legal,
            has_all_moves,
            changed: drawing::changed(
                &interpreter.world().legend,
                self.before.as_ref(),
                interpreter.position(),
            ),
            is_over: matches!(status, Ok(Status::Over(_))),
        }
    }
}
