//! Games that step together: in lanes where compiled code can take them, and one by one on the
//! evaluator where it cannot.
//!
//! The two list the same actions and draw chance alike, so which of them has a game never shows. A
//! game leaves the lanes when compiled code is unsure of it, and comes back when it starts again.

mod numbers;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rand_pcg::Pcg32;

use crate::base::budget::Budget;
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits;
use crate::engine::actions::ActionSpace;
use crate::engine::eval::{Evaluator, Machine, Sealed};
use crate::engine::lanes::{Lanes, Listing};
use crate::engine::tree::{Halt, Header, below, stream};
use crate::engine::world::World;
use crate::model::position::{Outcome, Position};
use crate::model::value::Pick;
use numbers::MoveNumbers;

/// A legal move, as the batch knows it.
#[derive(Clone, Copy)]
struct Legal {
    /// Its action, or for chance a number beyond those.
    number: u32,
    /// What the lanes call it.
    code: u32,
    weight: u64,
}

/// One game.
struct BatchGame {
    /// The numbers of its moves so far.
    trail: Vec<u32>,
    /// How many of those were players'.
    length: u32,
    chance: Pcg32,
    /// Where the evaluator has the game. Otherwise it is a row of the lanes.
    alone: Option<Box<Position>>,
    turn: u8,
    /// In no order.
    legal: Vec<Legal>,
    outcome: Option<Outcome>,
}

/// A game that a step has ended, or with no outcome cut short.
pub(crate) struct EndedGame {
    pub game: usize,
    pub outcome: Option<Outcome>,
    trail: Vec<u32>,
}

/// What is needed to take back a game's part of a step.
struct Before {
    moves: usize,
    length: u32,
    chance: Pcg32,
}

pub(crate) struct Stepper {
    world: World,
    start: Position,
    machine: Machine,
    numbers: MoveNumbers,
    lanes: Option<Lanes>,
    listing: Listing,
    seats: Vec<BatchGame>,
    /// For random actions.
    choices: Vec<Pcg32>,
    /// A game is cut short after so many players' moves.
    pub most_moves: u32,
    pub finished: Vec<EndedGame>,
}

impl Stepper {
    /// Starts `count` games from the machine's position.
    pub fn new(
        world: World,
        machine: Machine,
        actions: Arc<ActionSpace>,
        mut lanes: Option<Lanes>,
        count: usize,
        seed: u64,
    ) -> Result<Self, Problem> {
        let seat = |game: usize| BatchGame {
            trail: Vec::new(),
            length: 0,
            chance: stream(seed, 2 * game as u64),
            alone: None,
            turn: 0,
            legal: Vec::new(),
            outcome: None,
        };
        machine.budget.clone().reserve(count.saturating_mul(1024))?;
        if let Some(lanes) = &mut lanes {
            lanes.add_games(count);
        }
        let mut stepper = Self {
            start: machine.position.snapshot(),
            numbers: MoveNumbers::new(actions, machine.position.geometry()),
            world,
            machine,
            lanes,
            listing: Listing::default(),
            seats: (0..count).map(seat).collect(),
            choices: (0..count)
                .map(|game| stream(seed, 2 * game as u64 + 1))
                .collect(),
            most_moves: u32::MAX,
            finished: Vec::new(),
        };
        for game in 0..count {
            stepper.restart(game);
        }
        stepper.settle((0..count).collect())?;
        Ok(stepper)
    }

    pub fn len(&self) -> usize {
        self.seats.len()
    }

    pub fn turn(&self, game: usize) -> u8 {
        self.seats[game].turn
    }

    /// In no order.
    pub fn actions(&self, game: usize) -> impl Iterator<Item = u32> {
        self.seats[game].legal.iter().map(|legal| legal.number)
    }

    /// A game's moves so far, those of chance included.
    pub fn picks(&self, game: usize) -> Vec<Pick> {
        self.seats[game]
            .trail
            .iter()
            .map(|&number| self.numbers.pick(number))
            .collect()
    }

    pub fn random_action(&mut self, game: usize) -> u32 {
        let legal = &mut self.seats[game].legal;
        let rank = below(&mut self.choices[game], legal.len() as u32);
        legal
            .select_nth_unstable_by_key(rank as usize, |legal| legal.number)
            .1
            .number
    }

    /// Makes a legal action in each game. After an error all are as they were.
    pub fn step(&mut self, actions: &[u32], budget: Budget) -> Result<(), Problem> {
        let before = |seat: &BatchGame| Before {
            moves: seat.trail.len(),
            length: seat.length,
            chance: seat.chance.clone(),
        };
        let before: Vec<Before> = self.seats.iter().map(before).collect();
        let chosen = |(game, &action): (usize, &u32)| {
            let legal = self.seats[game]
                .legal
                .iter()
                .find(|legal| legal.number == action);
            (
                game,
                *legal.unwrap_or_else(|| unreachable!("the caller has checked it")),
            )
        };
        let moves = actions.iter().enumerate().map(chosen).collect();
        self.finished.clear();
        self.machine.budget = budget;
        let stepped = self
            .play(moves)
            .and_then(|()| self.settle((0..self.len()).collect()));
        if stepped.is_err() {
            self.take_back(before)?;
        }
        stepped
    }

    fn take_back(&mut self, before: Vec<Before>) -> Result<(), Problem> {
        self.machine.budget = Budget::unlimited();
        for EndedGame { game, trail, .. } in self.finished.drain(..) {
            self.seats[game].trail = trail;
        }
        for (
            game,
            Before {
                moves,
                length,
                chance,
            },
        ) in before.into_iter().enumerate()
        {
            let seat = &mut self.seats[game];
            seat.trail.truncate(moves);
            seat.length = length;
            seat.chance = chance;
            self.leave_lanes(game)?;
            self.list_alone(game)?;
        }
        Ok(())
    }

    /// Draws chance and starts ended games again, until each of these waits for a player.
    fn settle(&mut self, mut games: Vec<usize>) -> Result<(), Problem> {
        for _ in 0..limits::GAME_LENGTH.most {
            if games.is_empty() {
                return Ok(());
            }
            self.list(&games)?;
            let mut drawn = Vec::new();
            games.retain(|&game| {
                let seat = &mut self.seats[game];
                if let Some(one) = self.numbers.draw(&mut seat.legal, &mut seat.chance) {
                    drawn.push((game, one));
                } else if seat.outcome.is_some() || seat.length >= self.most_moves {
                    self.end(game);
                } else {
                    return false;
                }
                true
            });
            self.play(drawn)?;
        }
        Err(
            Problem::new(Code::GameOver, "no player ever has a move to choose")
                .help("a batch needs a game that is not over"),
        )
    }

    fn end(&mut self, game: usize) {
        let seat = &mut self.seats[game];
        if seat.length > 0 {
            let room = Vec::with_capacity(seat.trail.len());
            self.finished.push(EndedGame {
                game,
                outcome: seat.outcome,
                trail: std::mem::replace(&mut seat.trail, room),
            });
        }
        self.restart(game);
    }

    fn restart(&mut self, game: usize) {
        let seat = &mut self.seats[game];
        seat.trail.clear();
        seat.length = 0;
        seat.turn = self.start.turn;
        seat.alone = None;
        match &mut self.lanes {
            Some(lanes) => lanes.restart(game),
            None => seat.alone = Some(Box::new(self.start.clone())),
        }
    }

    /// Has the lanes do some work, for as many games at a time as have one player to move. Gives
    /// those that it leaves for the evaluator.
    fn in_lanes<T: Copy>(
        &mut self,
        items: &[T],
        game_of: fn(T) -> usize,
        work: fn(&mut Self, &[T]) -> Result<(), Halt>,
    ) -> Result<Vec<T>, Problem> {
        let mut by_turn = vec![Vec::new(); self.world.turns().into()];
        let mut left = Vec::new();
        for &item in items {
            match &self.seats[game_of(item)] {
                BatchGame {
                    alone: None, turn, ..
                } => by_turn[usize::from(*turn)].push(item),
                BatchGame { alone: Some(_), .. } => left.push(item),
            }
        }
        let width = self.lanes.as_ref().map_or(1, Lanes::width);
        let mut pending: Vec<&[T]> = by_turn
            .iter()
            .flat_map(|items| items.chunks(width))
            .collect();
        while let Some(some) = pending.pop() {
            self.machine.budget.spend(some.len())?;
            match (work(self, some), some) {
                (Ok(()), _) => {}
                (Err(Halt::Failed(problem)), _) => return Err(problem),
                (Err(Halt::Unsure), &[item]) => {
                    self.leave_lanes(game_of(item))?;
                    left.push(item);
                }
                (Err(Halt::Unsure), _) => pending.extend(some.chunks(some.len() / 2)),
            }
        }
        Ok(left)
    }

    fn list(&mut self, games: &[usize]) -> Result<(), Problem> {
        for game in self.in_lanes(games, |game| game, Self::list_in_lanes)? {
            self.list_alone(game)?;
        }
        Ok(())
    }

    fn list_in_lanes(&mut self, games: &[usize]) -> Result<(), Halt> {
        let lanes = self.lanes.as_mut().ok_or(Halt::Unsure)?;
        lanes.list(games, &mut self.listing)?;
        for (lane, &game) in games.iter().enumerate() {
            let seat = &mut self.seats[game];
            seat.outcome = self.listing.outcomes[lane];
            seat.legal.clear();
            for &code in self.listing.moves(lane) {
                seat.legal
                    .push(self.numbers.of_code(&self.world, lanes, seat.turn, code)?);
            }
        }
        Ok(())
    }

    fn list_alone(&mut self, game: usize) -> Result<(), Problem> {
        let mut moves = Vec::new();
        let outcome = self.on_evaluator(game, |evaluator| {
            Ok(evaluator.each_move(&mut |evaluator, legal| {
                moves.push((
                    evaluator.name(legal).pick(),
                    evaluator.machine.odds() as u64,
                ));
                Ok(true)
            })?)
        })?;
        let legal = |(pick, weight)| {
            Ok(Legal {
                number: self.numbers.of_pick(&self.world, pick)?,
                code: 0,
                weight,
            })
        };
        self.seats[game].legal = moves
            .into_iter()
            .map(legal)
            .collect::<Result<_, Problem>>()?;
        self.seats[game].outcome = outcome;
        Ok(())
    }

    fn play(&mut self, moves: Vec<(usize, Legal)>) -> Result<(), Problem> {
        for (game, one) in self.in_lanes(&moves, |one| one.0, Self::play_in_lanes)? {
            let pick = self.numbers.pick(one.number);
            self.on_evaluator(game, |evaluator| {
                Ok(evaluator.make_pick(&pick).map(drop)?)
            })?;
        }
        for (game, one) in moves {
            self.seats[game].trail.push(one.number);
            self.seats[game].length += u32::from(self.numbers.is_action(one.number));
        }
        Ok(())
    }

    fn play_in_lanes(&mut self, moves: &[(usize, Legal)]) -> Result<(), Halt> {
        let lanes = self.lanes.as_mut().ok_or(Halt::Unsure)?;
        lanes.play(&mut moves.iter().map(|(game, one)| (*game, one.code)))?;
        for &(game, _) in moves {
            let Header { turn, .. } = lanes.header(game);
            self.seats[game].turn = turn;
        }
        Ok(())
    }

    /// Gives a game to the evaluator, which plays its moves again.
    fn leave_lanes(&mut self, game: usize) -> Result<(), Problem> {
        let picks = self.picks(game);
        self.seats[game].alone = Some(Box::new(self.start.clone()));
        self.on_evaluator(game, |evaluator| {
            picks
                .iter()
                .try_for_each(|pick| Ok(evaluator.make_pick(pick).map(drop)?))
        })
    }

    fn on_evaluator<T>(
        &mut self,
        game: usize,
        work: impl FnOnce(&mut Evaluator) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let BatchGame {
            alone: Some(position),
            turn,
            ..
        } = &mut self.seats[game]
        else {
            unreachable!("the game is in the lanes")
        };
        std::mem::swap(&mut **position, &mut self.machine.position);
        let result = work(&mut Evaluator::new(
            &self.world,
            &mut self.machine,
            &mut Sealed,
        ));
        std::mem::swap(&mut **position, &mut self.machine.position);
        position.forget();
        *turn = position.turn;
        result
    }
}
