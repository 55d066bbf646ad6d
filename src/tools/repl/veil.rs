//! Shows a person only what their player sees, in a game with secrets that is not over.
//!
//! All that is drawn or listed then comes from a [`Sight`]. An entry may make a move or take one
//! back, but may not look at the position.

use super::{FrontEnd, Repl};
use crate::base::diagnostic::{Code, Problem, Source, usage};
use crate::engine::view::{Observation, Standing};
use crate::engine::world::World;
use crate::lang::check::Role;
use crate::lang::ir::{Action, Declaration, Effects, Expr, Item, StmtKind, Verb};
use crate::model::grid::CellSet;
use crate::model::notation::drawing;
use crate::model::position::Position;
use crate::model::value::Move;
use crate::script::interpreter::{Error, Observers};
use crate::script::run::{self, Caption, Skipping};

/// Whose view has been asked for.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Viewer {
    /// That of whoever plays against the computer, and otherwise the referee's.
    #[default]
    Usual,
    Referee,
    /// By name, so that it outlasts a `:reload`.
    Player(String),
}

/// What one player may be shown.
pub(crate) struct Sight {
    pub viewer: u8,
    pub caption: Caption,
    seen: Vec<Observation>,
}

impl Sight {
    fn now(&self) -> &Observation {
        &self.seen[self.seen.len() - 1]
    }

    pub fn position(&self) -> &Position {
        &self.now().view.position
    }

    pub fn standing(&self) -> Standing {
        self.now().view.standing
    }

    /// None unless it is the viewer's turn.
    pub fn moves(&self, world: &World) -> Vec<Move> {
        run::in_order(world, self.now().legal.clone())
    }

    /// The cells that the last move was seen to change.
    pub fn changed(&self, world: &World) -> CellSet {
        let before = self
            .seen
            .iter()
            .nth_back(1)
            .map(|before| &before.view.position);
        drawing::changed(&world.legend, before, self.position())
    }

    /// The moves, as far as they were seen.
    pub fn record(&self, world: &World) -> Vec<String> {
        self.seen
            .array_windows()
            .map(|[before, now]| run::what_happened(world, before, now))
            .collect()
    }
}

impl<F: FrontEnd> Repl<F> {
    /// `--as`.
    pub fn look_as(&mut self, name: &str) -> Result<(), Problem> {
        let world = self.interpreter.world();
        self.viewer = match world.viewer_named(name) {
            Err(_) if name == "off" => Viewer::Referee,
            viewer => viewer.map(|_| Viewer::Player(name.into()))?,
        };
        Ok(())
    }

    /// `:as`.
    pub(super) fn change_viewer(&mut self, name: &str) -> Result<(), Problem> {
        if name.is_empty() {
            return Err(usage("`:as` needs a player")
                .help("`:as off` shows everything, and `:as solver` a puzzle's one view"));
        }
        self.look_as(name)?;
        self.draw(None);
        Ok(())
    }

    pub fn set_viewer(&mut self, viewer: Viewer) {
        self.viewer = viewer;
    }

    /// The player whose view is shown, unless everything is.
    pub fn viewer(&mut self) -> Option<u8> {
        if !self.interpreter.world().has_secrets
            || matches!(
                self.interpreter.inspect(|evaluator| evaluator.outcome()),
                Ok(Some(_))
            )
        {
            return None;
        }
        let world = self.interpreter.world();
        let is_person = |&player: &u8| {
            !self
                .seats()
                .iter()
                .any(|seat| seat == world.player_name(player))
        };
        match &self.viewer {
            Viewer::Referee => None,
            Viewer::Usual if self.seats().is_empty() => None,
            Viewer::Player(name) => Some(world.viewer_named(name).unwrap_or(0)),
            Viewer::Usual => {
                let mover = self.interpreter.position().turn;
                (0..=mover)
                    .rev()
                    .chain((0..world.turns()).rev())
                    .find(is_person)
            }
        }
    }

    /// `None` if everything is shown.
    pub fn sight(&mut self) -> Result<Option<Sight>, Error> {
        let Some(viewer) = self.viewer() else {
            return Ok(None);
        };
        let seen = self
            .interpreter
            .search(|search| search.evaluator.observations(viewer))?;
        let caption = self
            .interpreter
            .inspect(|evaluator| Caption::of_view(evaluator, &seen[seen.len() - 1].view, viewer));
        Ok(Some(Sight {
            viewer,
            caption,
            seen,
        }))
    }

    /// Whether a move that is about to be made may be told of.
    pub(super) fn may_show(&mut self, one: &Move) -> bool {
        !self.interpreter.world().is_secret(one)
            || self.viewer().is_none()
            || self.is_viewers_turn()
    }

    pub(super) fn is_viewers_turn(&mut self) -> bool {
        let viewer = self.viewer();
        let standing = self.interpreter.inspect(|evaluator| evaluator.standing(0));
        viewer.is_none_or(|viewer| {
            standing.is_ok_and(|standing| standing == Standing::ToMove(viewer))
        })
    }

    /// [`Self::accept`], for what a person has entered.
    pub fn accept_typed(&mut self, code: &str) -> Result<bool, Error> {
        let Some(viewer) = self.viewer() else {
            return self.accept(code);
        };
        let world = self.interpreter.world();
        let name = if world.players.is_empty() {
            ""
        } else {
            world.player_name(viewer)
        };
        let own = [
            format!("view({name})"),
            format!("knowledge({name})"),
            format!("show for {name}"),
            "me".into(),
            "over".into(),
        ];
        let words = code.split_whitespace().collect::<Vec<_>>().join(" ");
        let asked = words.strip_prefix("print ").unwrap_or(&words);
        if asked == "show" {
            return self.accept(&own[0]);
        }
        if own.iter().any(|own| own == asked)
            || words.starts_with("use ")
            || (asked == "moves()" && self.is_viewers_turn())
        {
            return self.accept(code);
        }
        let tried = words
            .strip_prefix("why ")
            .filter(|_| self.is_viewers_turn());
        let code = tried.unwrap_or(code);
        let items = self
            .interpreter
            .items_of(Source::new("<repl>", None, code.into()), Role::Entry);
        if !items.iter().all(is_blind) {
            let problem = Problem::new(Code::NotAllowed, "this could tell what is hidden from you");
            return Err(self
                .interpreter
                .failure(problem.help("enter `show`, or on your turn a move, `moves()` or `:hint`; `:as off` shows everything")));
        }
        let is_move =
            items.iter().any(|item| matches!(item, Item::Do(statement) if matches!(statement.kind, StmtKind::Command(_))));
        // The warning for a move that is skipped would give its reason.
        let skipping = self.interpreter.set_skipping(Skipping::Never);
        let is_viewers_turn = self.is_viewers_turn();
        let done = if tried.is_some() {
            self.try_out(code)
        } else {
            self.accept(code)
        };
        self.interpreter.set_skipping(skipping);
        done.map_err(|error| match error {
            error if !is_move => error,
            // Even the script's own message is for the player who is refused.
            error if !is_viewers_turn && error.started() => {
                let problem = Problem::new(
                    Code::NotAllowed,
                    "it is not your turn, and this move could not be made",
                );
                self.interpreter
                    .failure(problem.help("`:as` and a player's name changes the viewer"))
            }
            error => error.veiled(),
        })
    }

    /// `why`, with nothing of what the move would do.
    fn try_out(&mut self, command: &str) -> Result<bool, Error> {
        let source = Source::new("<repl>", None, command.into());
        let (_, before) = self
            .interpreter
            .attempt(source, Role::Entry, Observers::default())?;
        self.interpreter.go_back(before);
        self.say("it is legal");
        Ok(false)
    }
}

/// Whether it shows nothing of the position.
fn is_blind(item: &Item) -> bool {
    let is_plain = |expr: &Expr| {
        !expr
            .effects
            .meets(Effects::READS.with(Effects::ASKS).with(Effects::CALLS))
    };
    match item {
        Item::Test(_) => false,
        Item::Declare(declared) => matches!(
            declared.0,
            Declaration::Function(..) | Declaration::Style(_)
        ),
        Item::Do(statement) => match &statement.kind {
            StmtKind::Command(command) => {
                matches!(command.verb, Verb::Rule(..) | Verb::Play(_) | Verb::Pass)
            }
            StmtKind::Set(_, value) => is_plain(value),
            StmtKind::Action(action) => match &**action {
                Action::Print(values) => values.iter().all(is_plain),
                Action::Seed(value) | Action::Undo(Some(value)) => is_plain(value),
                Action::Undo(None) => true,
                _ => false,
            },
            _ => false,
        },
    }
}
