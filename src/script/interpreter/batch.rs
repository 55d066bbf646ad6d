//! Many games that step together, as an embedder sees them.

use std::num::NonZeroU32;

use super::{Error, Game, Interpreter, Outcome, State};
use crate::base::diagnostic::{Code, Problem};
use crate::engine::batch::Stepper;
use crate::engine::compile::Isa;
use crate::engine::eval::Evaluator;
use crate::engine::lanes::Lanes;
use crate::script::host::Capture;

/// Games that step together, by [actions](Game::action_count). It is far faster than as many
/// [`State`]s.
///
/// It draws chance itself, and a game that ends starts again, so each always waits for a player.
/// The methods that take a game's number panic if there is no such game.
pub struct Batch {
    game: Game,
    stepper: Stepper,
    /// At the start, for its limits and its sources.
    interpreter: Interpreter<Capture>,
}

/// A game that a [`Batch::step`] has ended, and started again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ended {
    /// Its number in the batch.
    pub game: usize,
    /// `None` if it was [cut short](Batch::limit_moves). A puzzle that has no move left is
    /// [`Outcome::Drawn`].
    pub outcome: Option<Outcome>,
}

impl Batch {
    /// With no instruction set, every game is on the evaluator.
    pub(crate) fn on(
        game: &Game,
        count: usize,
        seed: u64,
        isa: Option<Isa>,
    ) -> Result<Self, Error> {
        let actions = game.actions()?.clone();
        let mut interpreter = game.start().interpreter();
        let cache = interpreter.settings.search.cache.clone();
        let start = |evaluator: &mut Evaluator| {
            evaluator.drop_unread_record();
            let lanes = isa
                .and_then(|isa| cache.setup(evaluator, isa).ok())
                .map(Lanes::new);
            let machine = evaluator.machine.fork(evaluator.machine.budget.clone());
            Ok(Stepper::new(
                evaluator.world.clone(),
                machine,
                actions,
                lanes,
                count,
                seed,
            )?)
        };
        let stepper = interpreter.question("batch", start)?;
        Ok(Self {
            game: game.clone(),
            stepper,
            interpreter,
        })
    }

    /// Cuts a game short once its players have made so many moves.
    pub fn limit_moves(&mut self, most: NonZeroU32) {
        self.stepper.most_moves = most.get();
    }

    /// How many games it has.
    pub fn len(&self) -> usize {
        self.stepper.len()
    }

    /// Whether it has no game.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The place in [`Game::players`] of the player who is to move in a game. In a puzzle it is 0.
    pub fn mover(&self, game: usize) -> usize {
        self.stepper.turn(game).into()
    }

    /// The legal actions of a game, ascending. There is at least one.
    pub fn actions(&self, game: usize) -> Vec<u32> {
        let mut actions: Vec<u32> = self.stepper.actions(game).collect();
        actions.sort_unstable();
        actions
    }

    /// A legal action for each game, each as likely as the others.
    pub fn random_actions(&mut self) -> Vec<u32> {
        (0..self.len())
            .map(|game| self.stepper.random_action(game))
            .collect()
    }

    /// A copy of one game, with its history.
    pub fn state(&self, game: usize) -> Result<State, Error> {
        let mut state = self.game.start();
        for pick in self.stepper.picks(game) {
            state.play_pick(&pick)?;
        }
        Ok(state)
    }

    /// Makes an action in each game, and gives those that have ended, in order. If one is refused,
    /// no game changes.
    pub fn step(&mut self, actions: &[u32]) -> Result<Vec<Ended>, Error> {
        if actions.len() != self.len() {
            let message = format!(
                "a batch of {} needs as many actions, not {}",
                self.len(),
                actions.len()
            );
            return Err(self
                .interpreter
                .failure(Problem::new(Code::BadValue, message).help("give one for each game")));
        }
        for (game, &action) in actions.iter().enumerate() {
            if !self.stepper.actions(game).any(|legal| legal == action) {
                return Err(self.refusal(game, action));
            }
        }
        self.stepper
            .step(actions, self.interpreter.budget())
            .map_err(|problem| self.interpreter.failure(problem))?;
        let world = self.interpreter.world();
        let public = |ended: &crate::engine::batch::EndedGame| Ended {
            game: ended.game,
            outcome: ended.outcome.map(|outcome| Outcome::of(outcome, world)),
        };
        let mut ended: Vec<Ended> = self.stepper.finished.iter().map(public).collect();
        ended.sort_by_key(|ended| ended.game);
        Ok(ended)
    }

    fn refusal(&self, game: usize, action: u32) -> Error {
        let Err(error) = self
            .state(game)
            .and_then(|mut state| state.play_action(action))
        else {
            unreachable!("the engines agree on what is legal")
        };
        error.about(&format!("game {game} of the batch"))
    }
}
