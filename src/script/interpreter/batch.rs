//! Many games that step together, as an embedder sees them.

use std::num::{NonZeroU32, NonZeroUsize};

use super::{Error, Game, Interpreter, Outcome, State};
use crate::base::diagnostic::{Code, Problem};
use crate::engine::batch::{Crew, Failure, Stepper};
use crate::engine::cache::Cache;
use crate::engine::compile::Isa;
use crate::engine::eval::Evaluator;
use crate::engine::symmetry;
use crate::lang::ir::Effects;

use crate::script::host::Capture;

/// Games that step together, by [actions](Game::action_count). It is far faster than as many
/// [`State`]s.
///
/// It draws chance itself, and a game that ends starts again, so each always waits for a player.
/// A method panics if there is no game of its number, or if its slice is of another size than the
/// batch needs.
pub struct Batch {
    game: Game,
    /// A thread's games each. All but the last have `share`.
    parts: Vec<Stepper>,
    share: usize,
    crew: Crew,
    isa: Isa,
    /// More room for the compiled code may yet be had.
    can_widen: bool,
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
    /// Each player's, or a puzzle's one. There are none if it was cut short.
    pub payoffs: Vec<i64>,
}

impl Batch {
    /// With no instruction set, every game is on the evaluator.
    pub(crate) fn on(
        game: &Game,
        count: usize,
        seed: u64,
        threads: NonZeroUsize,
        isa: Option<Isa>,
    ) -> Result<Self, Error> {
        let actions = game.actions()?;
        let mut interpreter = game.start().interpreter();
        let cache = interpreter.settings.search.cache.clone();
        let share = count.div_ceil(threads.get()).max(1);
        let start = |evaluator: &mut Evaluator| {
            evaluator.drop_unread_record();
            // A row has no record of turns, which a `hide` or a `payoff` might read.
            let world = evaluator.world;
            let reads_rows = !world.hides.is_empty()
                || world
                    .payoff
                    .as_ref()
                    .is_some_and(|payoff| payoff.expr.effects.meets(Effects::REPEATS));
            let isa = isa.filter(|_| !(reads_rows && world.needs.meets(Effects::REPEATS)));
            let mut parts = Vec::new();
            for first in (0..count).step_by(share) {
                let setup = isa.and_then(|isa| cache.setup(evaluator, isa).ok());
                let machine = evaluator
                    .machine
                    .fork(evaluator.machine.budget.for_another_count());
                parts.push(Stepper::new(
                    world.clone(),
                    machine,
                    actions.clone(),
                    setup,
                    first..count.min(first + share),
                    seed,
                )?);
            }
            Ok(parts)
        };
        let parts = interpreter.question("batch", start)?;
        let crew = Crew::new(parts.len().max(1));
        Ok(Self {
            game: game.clone(),
            parts,
            share,
            crew,
            isa: isa.unwrap_or(Isa::available()[0]),
            can_widen: true,
            interpreter,
        })
    }

    /// Cuts a game short once its players have made so many moves.
    pub fn limit_moves(&mut self, most: NonZeroU32) {
        for part in &mut self.parts {
            part.most_moves = most.get();
        }
    }

    /// How many games it has.
    pub fn len(&self) -> usize {
        self.parts.iter().map(Stepper::len).sum()
    }

    /// Whether it has no game.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The place in [`Game::players`] of the player who is to move in a game. In a puzzle it is 0.
    pub fn mover(&self, game: usize) -> usize {
        self.parts[game / self.share].turn(game % self.share).into()
    }

    /// The legal actions of a game, ascending. There is at least one.
    pub fn actions(&self, game: usize) -> Vec<u32> {
        self.parts[game / self.share]
            .actions(game % self.share)
            .collect()
    }

    /// A legal action for each game, each as likely as the others.
    pub fn random_actions(&mut self) -> Vec<u32> {
        let mut actions = Vec::with_capacity(self.len());
        for part in &mut self.parts {
            part.random_actions(self.isa, &mut actions);
        }
        actions
    }

    /// A copy of one game, with its history.
    pub fn state(&self, game: usize) -> Result<State, Error> {
        let mut state = self.game.start();
        for pick in self.parts[game / self.share].picks(game % self.share) {
            state.play_pick(&pick)?;
        }
        Ok(state)
    }

    /// Makes an action in each game, and gives those that have ended, in order. If one is refused,
    /// no game changes.
    pub fn step(&mut self, actions: &[u32]) -> Result<Vec<Ended>, Error> {
        self.step_and_observe::<u8>(actions, None, None)
    }

    /// The same, and then [`Self::observe`]. Each thread does both while it has its games at hand.
    pub fn step_and_observe<T: Copy + Send + From<bool> + TryFrom<i64>>(
        &mut self,
        actions: &[u32],
        observations: Option<&mut [T]>,
        masks: Option<&mut [bool]>,
    ) -> Result<Vec<Ended>, Error> {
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
        self.widen()?;
        if let Some((first, failure)) = self.work(Some(actions), observations, masks)? {
            for part in &mut self.parts {
                part.take_back()
                    .map_err(|problem| self.interpreter.failure(problem))?;
            }
            return Err(match failure {
                Failure::Illegal(game) => self.refusal(first + game, actions[first + game]),
                Failure::Problem(problem) => self.failure(problem),
            });
        }
        let world = self.interpreter.world();
        let mut all = Vec::new();
        for (n, part) in self.parts.iter().enumerate() {
            all.extend(part.finished.iter().map(|ended| Ended {
                game: n * self.share + ended.game,
                outcome: ended.outcome.map(|outcome| Outcome::of(outcome, world)),
                payoffs: ended.payoffs.to_vec(),
            }));
        }
        Ok(all)
    }

    /// Writes for each game in turn its mover's [observation](State::observe); and whether each
    /// action is legal.
    pub fn observe<T: Copy + Send + From<bool> + TryFrom<i64>>(
        &mut self,
        observations: Option<&mut [T]>,
        masks: Option<&mut [bool]>,
    ) -> Result<(), Error> {
        match self.work(None, observations, masks)? {
            Some((_, Failure::Problem(problem))) => Err(self.failure(problem)),
            _ => Ok(()),
        }
    }

    /// Writes over the observation of each game that the last step ended, with one of its last
    /// position. The viewer is the player who would have moved next.
    pub fn observe_ended<T: Copy + Send + From<bool> + TryFrom<i64>>(
        &mut self,
        observations: &mut [T],
    ) -> Result<(), Error> {
        let tensor = self.game.tensor()?;
        assert_eq!(
            observations.len(),
            self.len() * tensor.len(),
            "the size of the observations"
        );
        let budget = self.interpreter.budget();
        let mut parts = self
            .parts
            .iter_mut()
            .zip(observations.chunks_mut(self.share * tensor.len()));
        let observed = parts.try_for_each(|(part, observations)| {
            part.begin(&budget);
            part.observe_ended(tensor, observations)
        });
        observed.map_err(|problem| self.failure(problem))
    }

    pub(super) fn sample(&mut self) -> Result<symmetry::Sample, Error> {
        symmetry::sample(
            &mut self.parts[0],
            self.game.actions()?,
            &self.interpreter.budget(),
        )
        .map_err(|problem| self.failure(problem))
    }

    /// Gives the first failure, and the number of the first game of its part.
    fn work<T: Copy + Send + From<bool> + TryFrom<i64>>(
        &mut self,
        actions: Option<&[u32]>,
        observations: Option<&mut [T]>,
        masks: Option<&mut [bool]>,
    ) -> Result<Option<(usize, Failure)>, Error> {
        let tensor = observations
            .as_ref()
            .map(|_| self.game.tensor())
            .transpose()?;
        let (count, share) = (self.len(), self.share);
        let mut observations = shares(
            observations,
            count,
            share,
            tensor.map_or(0, |tensor| tensor.len()),
        );
        let mut masks = shares(masks, count, share, self.game.action_count()? as usize);
        let mut actions = actions
            .into_iter()
            .flat_map(|actions| actions.chunks(share));
        let jobs = self
            .parts
            .iter_mut()
            .map(|part| {
                (
                    part,
                    actions.next(),
                    tensor.zip(observations.next()),
                    masks.next(),
                )
            })
            .collect();
        let budget = self.interpreter.budget();
        let results = self.crew.run(jobs, |(part, actions, observations, masks)| {
            match actions {
                Some(actions) => part.step(actions, &budget)?,
                None => part.begin(&budget),
            }
            if let Some((tensor, observations)) = observations {
                part.observe(tensor, observations)?;
            }
            if let Some(masks) = masks {
                part.write_masks(masks);
            }
            Ok(())
        });
        let failures = results
            .into_iter()
            .enumerate()
            .filter_map(|(n, result)| Some((n * share, result.err()?)));
        Ok(failures
            .min_by_key(|(first, failure)| (!matches!(failure, Failure::Illegal(_)), *first)))
    }

    /// Compiles the rules with more room for layers, lists and piles, if a game may have outgrown
    /// what there was.
    fn widen(&mut self) -> Result<(), Error> {
        if !self.can_widen || !self.parts.iter().any(|part| part.has_lost_a_game) {
            return Ok(());
        }
        let (parts, isa) = (&mut self.parts, self.isa);
        self.can_widen = self.interpreter.question("batch", |evaluator| {
            let Some(room) = parts[0].wider() else {
                return Ok(false);
            };
            evaluator.drop_unread_record();
            let cache = Cache::with_room(evaluator, room);
            for part in parts {
                let setup = cache.setup(evaluator, isa);
                evaluator.machine.budget.settle()?;
                let Ok(setup) = setup else { return Ok(false) };
                part.change_code(setup)?;
                part.has_lost_a_game = false;
            }
            Ok(true)
        })?;
        Ok(())
    }

    fn failure(&self, problem: Problem) -> Error {
        self.interpreter.heed(self.interpreter.failure(problem))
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

/// Each thread's share of a slice that has so many entries for `each` game.
fn shares<T>(
    slice: Option<&mut [T]>,
    games: usize,
    share: usize,
    each: usize,
) -> impl Iterator<Item = &mut [T]> {
    assert!(
        slice
            .as_ref()
            .is_none_or(|slice| slice.len() == games * each),
        "a slice must have {each} entries for each of {games} games"
    );
    slice
        .into_iter()
        .flat_map(move |slice| slice.chunks_mut((share * each).max(1)))
}
