//! A position of a game as a value, with the steps that led to it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::frozen::Frozen;
use super::{Error, Game, Interpreter, Move, Outcome, Value};
use crate::base::diagnostic::{Code, Problem};
use crate::engine::eval::Evaluator;
use crate::lang::ir::Effects;
use crate::model;
use crate::model::grid::{Cell, Piece};
use crate::model::position::{Position, Status};
use crate::model::value::Pick;
use crate::script::host::Capture;
use crate::script::run::Session;
use crate::search::Effort;

/// One call that changed a [`State`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Step {
    /// A move, as its command.
    Move(String),
    /// The short forms that [`State::play_text`] was given.
    Play(String),
    /// The statements that [`State::run`] was given.
    Run(String),
    /// An [`State::undo`] of what those did.
    Undo,
}

/// A position of a [`Game`], with its history. `Display` draws it, as `show` does.
///
/// A call that fails changes nothing. Two states are equal if they have one game and one position,
/// however they came to it; where the rules call `repeats`, the positions before it count too.
#[derive(Clone)]
pub struct State {
    game: Game,
    /// The game's own, until statements are run.
    frozen: Arc<Frozen>,
    position: Position,
    session: Session,
    history: Vec<Step>,
}

impl State {
    pub(super) fn new(
        game: Game,
        frozen: Arc<Frozen>,
        position: Position,
        session: Session,
    ) -> Self {
        Self {
            game,
            frozen,
            position,
            session,
            history: Vec::new(),
        }
    }

    /// The game that it started from.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// What has been done since the start, as [`Game::replay`] takes it.
    pub fn history(&self) -> &[Step] {
        &self.history
    }

    /// The name of the player whose turn it is, even if that is to pass, chance comes first or the
    /// game is over. `None` in a puzzle.
    pub fn mover(&self) -> Option<&str> {
        let world = &self.frozen.world;
        (!world.players.is_empty()).then(|| world.player_name(self.position.turn))
    }

    /// Whether the next move is chance's.
    pub fn is_chance(&self) -> Result<bool, Error> {
        self.interpreter()
            .question("moves()", |evaluator| evaluator.is_chance_due())
    }

    /// How the game has ended, or `None` while it goes on.
    pub fn outcome(&self) -> Result<Option<Outcome>, Error> {
        self.interpreter().outcome()
    }

    /// The players who have won, in turn order.
    pub fn winners(&self) -> Result<Vec<&str>, Error> {
        let outcome = self
            .interpreter()
            .question("winners", |evaluator| evaluator.outcome())?;
        let world = &self.frozen.world;
        Ok(world
            .winners(outcome)
            .map(|piece| world.legend.piece_name(piece))
            .collect())
    }

    /// What the game is worth to each player, or to a puzzle's one. They are 0 until it is over.
    pub fn payoffs(&self) -> Result<Vec<i64>, Error> {
        self.interpreter().question("payoff", |evaluator| {
            let outcome = evaluator.outcome()?;
            let players = 0..evaluator.world.turns();
            players
                .map(|player| outcome.map_or(Ok(0), |outcome| evaluator.payoff(outcome, player)))
                .collect()
        })
    }

    /// The legal moves of chance, each with its weight. There are none while a player is to move.
    pub fn chances(&self) -> Result<Vec<(Move, u128)>, Error> {
        let chances = self
            .interpreter()
            .question("moves()", |evaluator| evaluator.writing(Evaluator::chances))?;
        Ok(chances
            .into_iter()
            .map(|(one, weight)| (self.public(one), weight))
            .collect())
    }

    /// How many columns and rows the board has.
    pub fn board_size(&self) -> (u32, u32) {
        let geometry = self.position.geometry();
        (geometry.width, geometry.height)
    }

    /// The name of the piece on a cell, whose column and row count from 1: `d3` is `(4, 3)`. `None`
    /// if the cell is empty or off the board.
    pub fn piece_at(&self, column: u32, row: u32) -> Option<&str> {
        let piece = self
            .position
            .piece_at(Cell { col: column, row })
            .filter(|&piece| piece != Piece::NONE)?;
        Some(self.frozen.world.legend.piece_name(piece))
    }

    /// The legal moves, in the order of `moves()`. There are none once the game is over.
    pub fn moves(&self) -> Result<Vec<Move>, Error> {
        self.interpreter().moves()
    }

    /// The actions of the legal moves, ascending. There are none while chance is to move.
    pub fn actions(&self) -> Result<Vec<u32>, Error> {
        self.check_rules_are_the_games("actions")?;
        let mut actions = Vec::new();
        for one in self.moves()? {
            match self.game.action(&one)? {
                Some(action) => actions.push(action),
                None if self.is_chance()? => break,
                None => {
                    let problem = Problem::new(
                        Code::BadValue,
                        format!("`{one}` is legal here, and has no action"),
                    );
                    return Err(self
                        .interpreter()
                        .failure(problem.help(
                            "actions number only what play can reach from the game's start",
                        )));
                }
            }
        }
        actions.sort_unstable();
        Ok(actions)
    }

    /// The value of an expression, such as `count(B)`. Whatever else it does is forgotten.
    pub fn eval(&self, expression: &str) -> Result<Value, Error> {
        self.interpreter().eval(expression)
    }

    /// A good move, from a tree search with so many playouts. `None` if there is no move.
    pub fn think(&self, playouts: u64, seed: u64) -> Result<Option<Move>, Error> {
        self.think_with(Effort::Playouts(playouts), seed, Arc::default())
    }

    /// It fails once `stop` is set.
    pub(crate) fn think_with(
        &self,
        effort: Effort,
        seed: u64,
        stop: Arc<std::sync::atomic::AtomicBool>,
    ) -> Result<Option<Move>, Error> {
        let mut interpreter = self.interpreter();
        interpreter.stop_on(stop);
        let mut thought = interpreter.search(|search| search.think(effort, seed, 1))?;
        Ok(thought.moves.pop().map(|best| self.public(best.one)))
    }

    /// Makes a move, or gives the refusal. A rule's `else skip` does not apply, and a forced pass
    /// is a move like any other.
    pub fn play(&mut self, one: &Move) -> Result<(), Error> {
        if !one.is_pass() && self.frozen.world.has_passes() {
            self.interpreter().question(&one.to_string(), |evaluator| {
                match evaluator.status()? {
                    Status::MustPass => Err(Problem::new(
                        Code::NotAllowed,
                        "the player has no move, and must pass",
                    )
                    .into()),
                    _ => Ok(()),
                }
            })?;
        }
        self.change(Step::Move(one.to_string()), |interpreter| {
            interpreter.play(one)
        })
    }

    /// Makes the move of that [action](Game::action_count).
    pub fn play_action(&mut self, action: u32) -> Result<(), Error> {
        self.check_rules_are_the_games("actions")?;
        let actions = self.game.actions()?;
        let Some(pick) = actions.pick(action) else {
            let message = format!(
                "there is no action {action}: this game has {}",
                actions.count()
            );
            return Err(self
                .interpreter()
                .failure(Problem::new(Code::NotAllowed, message).help("they count from 0")));
        };
        self.play_pick(&pick)
    }

    /// Makes the moves whose short forms are in a text, such as `f5 d6 c3`, and any pass that is
    /// forced before one.
    pub fn play_text(&mut self, moves: &str) -> Result<(), Error> {
        self.change(Step::Play(moves.into()), |interpreter| {
            interpreter.play_text(moves)
        })
    }

    /// Runs statements, and gives what they print. What they declare belongs to this state and its
    /// clones, not to the game.
    pub fn run(&mut self, statements: &str) -> Result<String, Error> {
        let mut amendments = self.frozen.amendments.clone();
        let edition = self.frozen.world.edition;
        let (frozen, output) = self.change(Step::Run(statements.into()), |interpreter| {
            interpreter.run("<statements>", statements)?;
            if interpreter.world().edition != edition {
                amendments.push(statements.into());
            }
            Ok((
                interpreter.freeze(amendments),
                std::mem::take(&mut interpreter.host.output),
            ))
        })?;
        self.frozen = Arc::new(frozen);
        Ok(output)
    }

    /// Takes back the latest call that played, or the latest move or edit of [`Self::run`].
    pub fn undo(&mut self) -> Result<(), Error> {
        self.change(Step::Undo, Interpreter::undo)?;
        if let [.., Step::Move(_) | Step::Play(_), _] = self.history[..] {
            self.history.truncate(self.history.len() - 2);
        }
        Ok(())
    }

    pub(super) fn play_pick(&mut self, pick: &Pick) -> Result<(), Error> {
        let one = self
            .interpreter()
            .question("the action", |evaluator| evaluator.move_of(pick))?;
        self.play(&self.public(one))
    }

    pub(super) fn take(&mut self, step: &Step) -> Result<(), Error> {
        match step {
            Step::Play(moves) => self.play_text(moves),
            Step::Run(statements) => self.run(statements).map(drop),
            Step::Undo => self.undo(),
            Step::Move(command) => match self
                .moves()?
                .into_iter()
                .find(|one| one.to_string() == *command)
            {
                Some(one) => self.play(&one),
                None => {
                    let message = format!(
                        "`{}` is not a legal move here",
                        crate::base::wording::clip(command, 60)
                    );
                    Err(self.interpreter().failure(
                        Problem::new(Code::BadMove, message).help("replay it in its own game"),
                    ))
                }
            },
        }
    }

    /// One in this position, whose changes are its own.
    pub(crate) fn interpreter(&self) -> Interpreter<Capture> {
        self.frozen
            .thaw(self.position.snapshot(), self.session.without_history())
    }

    fn change<T>(
        &mut self,
        step: Step,
        work: impl FnOnce(&mut Interpreter<Capture>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let spare = self.session.without_history();
        let session = std::mem::replace(&mut self.session, spare);
        let commands = session.commands();
        let mut interpreter = self
            .frozen
            .thaw(std::mem::take(&mut self.position), session);
        let result = work(&mut interpreter);
        // Equal states must know as much of how they stand. An error is met again by whatever asks
        // next.
        _ = interpreter.outcome();
        (self.position, self.session) = interpreter.into_play();
        let played_nothing = matches!(step, Step::Play(_)) && self.session.commands() == commands;
        if result.is_ok() && !played_nothing {
            self.history.push(step);
        }
        result
    }

    fn public(&self, one: model::value::Move) -> Move {
        Move {
            one,
            legend: self.frozen.world.legend.clone(),
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn geometry(&self) -> crate::model::grid::Geometry {
        self.position.geometry()
    }

    /// After how many moves a game between players who think is cut off.
    #[cfg(feature = "cli")]
    pub(crate) fn longest_game(&self) -> usize {
        crate::search::longest_game(&self.frozen.world, self.position.geometry().size(), &[1])
    }

    /// The same position, which costs less to keep. It has no history.
    #[cfg(feature = "cli")]
    pub(crate) fn without_undo(&self) -> Self {
        Self::new(
            self.game.clone(),
            self.frozen.clone(),
            self.position.snapshot(),
            self.session.without_history(),
        )
    }

    /// The cells that the last move changed.
    #[cfg(feature = "page")]
    pub(crate) fn last_move(&self) -> crate::model::grid::CellSet {
        self.frozen
            .thaw(self.position.clone(), self.session.clone())
            .last_move()
    }

    pub(super) fn check_rules_are_the_games(&self, wanted: &str) -> Result<(), Error> {
        if self.frozen.amendments.is_empty() {
            return Ok(());
        }
        let problem = Problem::new(
            Code::StaleDefinition,
            format!("this state's rules have been changed, so it has no {wanted}"),
        );
        Err(self
            .interpreter()
            .failure(problem.help("put the change in a game's script")))
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        let has_memory = self.frozen.world.needs.meets(Effects::REPEATS);
        self.game == other.game
            && self.frozen.amendments == other.frozen.amendments
            && self.position == other.position
            && (!has_memory || self.position.earlier() == other.position.earlier())
    }
}

impl Eq for State {}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.position.hash(hasher);
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut interpreter = self.interpreter();
        match interpreter.run("<statements>", "show") {
            Ok(()) => f.write_str(&interpreter.host.output),
            Err(error) => error.fmt(f),
        }
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State")
            .field("game", &self.game)
            .field("history", &self.history)
            .finish()
    }
}
