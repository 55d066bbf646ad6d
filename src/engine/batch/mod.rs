//! Games that step together: in lanes where compiled code can take them, and one by one on the
//! evaluator where it cannot.
//!
//! The two list the same actions and draw chance alike, so which of them has a game never shows. A
//! game leaves the lanes when compiled code is unsure of it, and comes back when it starts again.

mod codes;
mod crew;
mod engines;
mod numbers;
mod sights;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use rand_pcg::Pcg32;
use smallvec::SmallVec;

use crate::base::budget::Budget;
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits;
use crate::engine::actions::ActionSpace;
use crate::engine::compile::{Isa, ones};
use crate::engine::eval::Machine;
use crate::engine::lanes::Setup;
use crate::engine::tree::{below, stream};
use crate::engine::world::World;
use crate::model::position::{Outcome, Position};
use crate::model::value::Pick;
pub(crate) use crew::Crew;
use engines::InLanes;
use numbers::{Legal, MoveNumbers};

/// One game.
struct BatchGame {
    /// The numbers of its moves so far.
    trail: Vec<u32>,
    /// Its legal moves that the lanes' tables do not give, and so all of chance's. In no order.
    irregular: Vec<Legal>,
    /// Where the evaluator has the game. Otherwise it is a row of the lanes.
    alone: Option<Box<Position>>,
    /// How many of its moves were players'.
    length: u32,
    turn: u8,
    outcome: Option<Outcome>,
}

/// A game that a step has ended, or with no outcome cut short.
pub(crate) struct EndedGame {
    pub game: usize,
    pub outcome: Option<Outcome>,
    /// Each player's. None if it was cut short.
    pub payoffs: Payoffs,
    trail: Vec<u32>,
    last: Last,
}

type Payoffs = SmallVec<[i64; 2]>;

/// The position in which a game ended.
enum Last {
    Row(SmallVec<[u64; 8]>),
    Alone(Box<Position>),
}

/// What is needed to take back a game's part of a step.
struct Before {
    moves: u32,
    length: u32,
    was_alone: bool,
}

/// Why a step was not made.
pub(crate) enum Failure {
    /// That game has no such action.
    Illegal(usize),
    Problem(Problem),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

/// Some games of a batch, which one thread steps. It numbers them from 0.
pub(crate) struct Stepper {
    world: World,
    start: Position,
    machine: Machine,
    numbers: MoveNumbers,
    in_lanes: Option<InLanes>,
    seats: Vec<BatchGame>,
    /// A bit for each legal action of each game, in so many words.
    legal: Vec<u64>,
    stride: usize,
    /// The move that each game is about to make.
    chosen: Vec<u32>,
    codes: Vec<u32>,
    /// For each game, the streams of its chance and of its random actions.
    chances: Vec<Pcg32>,
    choices: Vec<Pcg32>,
    /// A game is cut short after so many players' moves.
    pub most_moves: u32,
    /// In order.
    pub finished: Vec<EndedGame>,
    /// Compiled code has been unsure of a game.
    pub has_lost_a_game: bool,
    steps_before: u64,
    before: Vec<Before>,
    chances_before: Vec<Pcg32>,
    finished_before: Vec<EndedGame>,
    spare_trails: Vec<Vec<u32>>,
    /// The games that are being settled.
    unsettled: Vec<usize>,
}

impl Stepper {
    /// Starts those games of a batch from the machine's position.
    pub fn new(
        world: World,
        machine: Machine,
        actions: Arc<ActionSpace>,
        setup: Option<Setup>,
        games: Range<usize>,
        seed: u64,
    ) -> Result<Self, Problem> {
        let count = games.len();
        let stride = (actions.count() as usize).div_ceil(64).max(1);
        let start = machine.position.snapshot();
        let room = setup
            .as_ref()
            .map_or(16 * start.geometry().size(), |setup| {
                16 * setup.start.len() * start.geometry().words()
            });
        machine
            .budget
            .clone()
            .reserve(count.saturating_mul(1024 + 8 * stride + room))?;
        let seat = || BatchGame {
            trail: Vec::new(),
            irregular: Vec::new(),
            alone: None,
            length: 0,
            turn: 0,
            outcome: None,
        };
        let streams = |which: u64| {
            games
                .clone()
                .map(|game| stream(seed, 2 * game as u64 + which))
                .collect()
        };
        let mut stepper = Self {
            numbers: MoveNumbers::new(actions, start.geometry()),
            start,
            world,
            machine,
            in_lanes: None,
            seats: std::iter::repeat_with(seat).take(count).collect(),
            legal: vec![0; count * stride],
            stride,
            chosen: vec![0; count],
            codes: vec![0; count],
            chances: streams(0),
            choices: streams(1),
            most_moves: u32::MAX,
            finished: Vec::new(),
            has_lost_a_game: false,
            steps_before: 0,
            before: Vec::new(),
            chances_before: Vec::new(),
            finished_before: Vec::new(),
            spare_trails: Vec::new(),
            unsettled: Vec::new(),
        };
        stepper.in_lanes = setup.map(|setup| stepper.lanes_for(setup)).transpose()?;
        for game in 0..count {
            stepper.restart(game);
        }
        stepper.settle((0..count).collect())?;
        Ok(stepper)
    }

    pub fn len(&self) -> usize {
        self.seats.len()
    }

    #[inline]
    pub fn turn(&self, game: usize) -> u8 {
        self.seats[game].turn
    }

    /// How many the last call took, outside the lanes.
    pub fn steps(&self) -> u64 {
        self.machine.budget.steps() - self.steps_before
    }

    /// A bit for each action.
    #[inline]
    pub fn legal(&self, game: usize) -> &[u64] {
        &self.legal[game * self.stride..][..self.stride]
    }

    /// Ascending.
    pub fn actions(&self, game: usize) -> impl Iterator<Item = u32> {
        let words = self.legal(game).iter().enumerate();
        words.flat_map(|(w, &word)| ones(word).map(move |bit| (w * 64 + bit) as u32))
    }

    /// A game's moves so far, those of chance included.
    pub fn picks(&self, game: usize) -> Vec<Pick> {
        self.picks_of(&self.seats[game].trail)
    }

    pub fn picks_of_ended(&self, ended: &EndedGame) -> Vec<Pick> {
        self.picks_of(&ended.trail)
    }

    fn picks_of(&self, trail: &[u32]) -> Vec<Pick> {
        trail
            .iter()
            .map(|&number| self.numbers.pick(number))
            .collect()
    }

    /// Appends one for each game.
    pub fn random_actions(&mut self, isa: Isa, actions: &mut Vec<u32>) {
        let games = self.legal.chunks_exact(self.stride).zip(&mut self.choices);
        isa.run(
            #[inline(always)]
            |isa| {
                for (legal, random) in games {
                    let mut rank = below(random, legal.iter().map(|word| word.count_ones()).sum());
                    let mut w = 0;
                    while let Some(rest) = rank.checked_sub(legal[w].count_ones()) {
                        rank = rest;
                        w += 1;
                    }
                    actions.push(w as u32 * 64 + isa.nth_bit(legal[w], rank));
                }
            },
        );
    }

    /// Makes an action in each game. After a failure, here or in another part of the batch, it must
    /// be [taken back](Self::take_back).
    pub fn step(&mut self, actions: &[u32], budget: &Budget) -> Result<(), Failure> {
        self.begin(budget);
        self.before.clear();
        self.before.extend(self.seats.iter().map(|seat| Before {
            moves: seat.trail.len() as u32,
            length: seat.length,
            was_alone: seat.alone.is_some(),
        }));
        self.chances_before.clone_from(&self.chances);
        std::mem::swap(&mut self.finished, &mut self.finished_before);
        self.spare_trails
            .extend(self.finished.drain(..).map(|ended| ended.trail));

        for (game, &action) in actions.iter().enumerate() {
            let word = self.legal(game).get(action as usize / 64);
            if word.is_none_or(|word| word >> (action % 64) & 1 == 0) {
                return Err(Failure::Illegal(game));
            }
            let seat = &self.seats[game];
            let irregular = seat.irregular.iter().find(|one| one.number == action);
            let regular = || {
                self.in_lanes.as_ref().map_or(0, |in_lanes| {
                    in_lanes.codes[usize::from(seat.turn)].of_regular(action)
                })
            };
            self.codes[game] = irregular.map_or_else(regular, |one| one.code);
        }
        for seat in &mut self.seats {
            seat.length = seat.length.saturating_add(1);
        }
        self.chosen.copy_from_slice(actions);
        let mut games = std::mem::take(&mut self.unsettled);
        games.extend(0..self.len());
        self.play(&games)?;
        self.settle(games)?;
        self.finished.sort_unstable_by_key(|ended| ended.game);
        Ok(())
    }

    /// Gives it the budget for a call.
    pub fn begin(&mut self, budget: &Budget) {
        self.machine.budget = budget.for_another_count();
        self.steps_before = self.machine.budget.steps();
        if let Some(in_lanes) = &mut self.in_lanes {
            in_lanes.lanes.begin(budget);
        }
    }

    /// Undoes the last step, however far it got.
    pub fn take_back(&mut self) -> Result<(), Problem> {
        if let Some(in_lanes) = &mut self.in_lanes {
            in_lanes.lanes.take_back();
        }
        self.begin(&Budget::unlimited());
        std::mem::swap(&mut self.finished, &mut self.finished_before);
        for EndedGame { game, trail, .. } in self.finished_before.drain(..) {
            self.seats[game].trail = trail;
        }
        self.chances.clone_from(&self.chances_before);
        for (
            game,
            Before {
                moves,
                length,
                was_alone,
            },
        ) in std::mem::take(&mut self.before).into_iter().enumerate()
        {
            let seat = &mut self.seats[game];
            let has_moved = seat.trail.len() != moves as usize || seat.length != length;
            seat.trail.truncate(moves as usize);
            seat.length = length;
            if !was_alone {
                self.return_to_lanes(game);
            } else if has_moved {
                self.replay_alone(game)?;
            }
        }
        self.list(&Vec::from_iter(0..self.len()))
    }

    /// Draws chance and starts ended games again, until each of these waits for a player.
    fn settle(&mut self, mut games: Vec<usize>) -> Result<(), Problem> {
        let mut drawn = Vec::new();
        for _ in 0..limits::GAME_LENGTH.most {
            if games.is_empty() {
                self.unsettled = games;
                return Ok(());
            }
            self.list(&games)?;
            drawn.clear();
            let mut kept = 0;
            for n in 0..games.len() {
                let game = games[n];
                let seat = &mut self.seats[game];
                if let Some(one) = self
                    .numbers
                    .draw(&mut seat.irregular, &mut self.chances[game])
                {
                    self.chosen[game] = one.number;
                    self.codes[game] = one.code;
                    drawn.push(game);
                } else if seat.outcome.is_some() || seat.length >= self.most_moves {
                    self.end(game)?;
                } else {
                    continue;
                }
                games[kept] = game;
                kept += 1;
            }
            games.truncate(kept);
            self.play(&drawn)?;
        }
        Err(
            Problem::new(Code::GameOver, "no player ever has a move to choose")
                .help("a batch needs a game that is not over"),
        )
    }

    fn end(&mut self, game: usize) -> Result<(), Problem> {
        if self.seats[game].length > 0 {
            let outcome = self.seats[game].outcome;
            let mut last = match (self.seats[game].alone.take(), &self.in_lanes) {
                (None, Some(in_lanes)) => Last::Row(in_lanes.lanes.row(game).into()),
                (position, _) => Last::Alone(position.unwrap_or_default()),
            };
            let payoffs = outcome.map_or(Ok(Payoffs::new()), |outcome| {
                self.payoffs(&mut last, outcome)
            })?;
            let trail = std::mem::replace(
                &mut self.seats[game].trail,
                self.spare_trails.pop().unwrap_or_default(),
            );
            self.finished.push(EndedGame {
                game,
                outcome,
                payoffs,
                trail,
                last,
            });
        }
        self.restart(game);
        Ok(())
    }

    fn restart(&mut self, game: usize) {
        let seat = &mut self.seats[game];
        seat.trail.clear();
        seat.length = 0;
        seat.turn = self.start.turn;
        seat.alone = None;
        match &mut self.in_lanes {
            Some(in_lanes) => in_lanes.lanes.restart(game),
            None => seat.alone = Some(Box::new(self.start.clone())),
        }
    }
}
