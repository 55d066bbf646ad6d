//! Lists and makes the moves of a batch's games, each on the engine that has it.

use super::codes::Codes;
use super::numbers::Legal;
use super::{BatchGame, Last, Stepper};
use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;
use crate::engine::compile::Room;
use crate::engine::eval::{Eval, Evaluator, Sealed};
use crate::engine::lanes::{Lanes, Listing, Setup};
use crate::engine::tree::{Halt, Header};
use crate::model::position::Position;

pub(super) struct InLanes {
    pub lanes: Lanes,
    /// For each player's turn.
    pub codes: Vec<Codes>,
    // The rest is worked in.
    listing: Listing,
    sets: Vec<u64>,
    by_turn: Vec<Vec<usize>>,
}

type LaneWork = fn(&mut Stepper, &[usize]) -> Result<(), Halt>;

impl Stepper {
    pub(super) fn lanes_for(&mut self, setup: Setup) -> Result<InLanes, Problem> {
        let mut lanes = Lanes::new(setup, &self.start, self.len());
        lanes.begin(&self.machine.budget);
        let codes = |turn| {
            Codes::new(
                &self.world,
                &lanes,
                turn,
                &mut self.numbers,
                &mut self.machine.budget,
            )
        };
        Ok(InLanes {
            codes: (0..self.world.turns())
                .map(codes)
                .collect::<Result<_, _>>()?,
            sets: vec![0; (self.stride + 1) * lanes.width()],
            by_turn: vec![Vec::new(); self.world.turns().into()],
            listing: Listing::default(),
            lanes,
        })
    }

    /// The room to compile for next, if a game may have left the lanes for want of it.
    pub fn wider(&self) -> Option<Room> {
        self.in_lanes.as_ref()?.lanes.compiled().layout.wider()
    }

    /// Goes on with other code for the same rules.
    pub fn change_code(&mut self, setup: Setup) -> Result<(), Problem> {
        self.machine.budget = Budget::unlimited();
        let mut new = self.lanes_for(setup)?;
        let Some(old) = self.in_lanes.take() else {
            return Ok(());
        };
        for ended in &mut self.finished {
            if let Last::Row(row) = &ended.last {
                ended.last = Last::Alone(Box::new(old.lanes.position(row, &self.start)));
            }
        }
        for game in 0..self.len() {
            let seat = &mut self.seats[game];
            let is_adopted = match &seat.alone {
                Some(position) => new.lanes.adopt(game, position),
                None => new
                    .lanes
                    .adopt(game, &old.lanes.position(old.lanes.row(game), &self.start)),
            };
            if is_adopted {
                seat.alone = None;
            } else if seat.alone.is_none() {
                self.replay_alone(game)?;
            }
        }
        self.in_lanes = Some(new);
        self.begin(&Budget::unlimited());
        self.list(&Vec::from_iter(0..self.len()))
    }

    /// Has the lanes do some work, for as many games at a time as have one player to move. Gives
    /// those that it leaves for the evaluator.
    fn in_lanes(&mut self, games: &[usize], work: LaneWork) -> Result<Vec<usize>, Problem> {
        let Some(in_lanes) = &mut self.in_lanes else {
            return Ok(games.into());
        };
        let width = in_lanes.lanes.width();
        let mut by_turn = std::mem::take(&mut in_lanes.by_turn);
        by_turn.resize(self.world.turns().into(), Vec::new());
        let mut left = Vec::new();
        for &game in games {
            match &self.seats[game] {
                BatchGame {
                    alone: None, turn, ..
                } => by_turn[usize::from(*turn)].push(game),
                BatchGame { alone: Some(_), .. } => left.push(game),
            }
        }
        for games in &mut by_turn {
            for some in games.chunks(width) {
                self.try_in_lanes(some, work, &mut left)?;
            }
            games.clear();
        }
        if let Some(in_lanes) = &mut self.in_lanes {
            in_lanes.by_turn = by_turn;
        }
        Ok(left)
    }

    fn try_in_lanes(
        &mut self,
        games: &[usize],
        work: LaneWork,
        left: &mut Vec<usize>,
    ) -> Result<(), Problem> {
        self.machine.budget.spend(games.len())?;
        match (work(self, games), games) {
            (Ok(()), _) => Ok(()),
            (Err(Halt::Failed(problem)), _) => Err(problem),
            (Err(Halt::Unsure), &[game]) => {
                self.has_lost_a_game = true;
                left.push(game);
                self.replay_alone(game)
            }
            (Err(Halt::Unsure), _) => games
                .chunks(games.len() / 2)
                .try_for_each(|half| self.try_in_lanes(half, work, left)),
        }
    }

    pub(super) fn list(&mut self, games: &[usize]) -> Result<(), Problem> {
        for game in self.in_lanes(games, Self::list_in_lanes)? {
            self.list_alone(game)?;
        }
        Ok(())
    }

    fn list_in_lanes(&mut self, games: &[usize]) -> Result<(), Halt> {
        let InLanes {
            lanes,
            codes,
            listing,
            sets,
            ..
        } = self.in_lanes.as_mut().ok_or(Halt::Unsure)?;
        let codes = &mut codes[usize::from(self.seats[games[0]].turn)];
        let width = lanes.width();
        lanes.list(games, listing)?;
        for (&game, &outcome) in games.iter().zip(&listing.outcomes) {
            self.seats[game].outcome = outcome;
            self.seats[game].irregular.clear();
        }
        sets.fill(0);
        let has_irregular = lanes.isa().run(
            #[inline(always)]
            |_| codes.add_regular(listing, width, sets),
        );
        let actions = self.numbers.actions.count();
        if has_irregular {
            codes.each_irregular(
                listing,
                (&self.world, lanes),
                &mut self.numbers,
                |lane, one| {
                    self.seats[games[lane]].irregular.push(one);
                    if one.number < actions {
                        sets[one.number as usize / 64 * width + lane] |= 1 << (one.number % 64);
                    }
                },
            )?;
        }
        for (w, words) in sets.chunks_exact(width).take(self.stride).enumerate() {
            for (&game, &word) in games.iter().zip(words) {
                self.legal[game * self.stride + w] = word;
            }
        }
        Ok(())
    }

    fn list_alone(&mut self, game: usize) -> Result<(), Problem> {
        let mut moves = Vec::new();
        self.seats[game].outcome = self.on_evaluator(game, |evaluator| {
            evaluator.each_move(&mut |evaluator, legal| {
                moves.push((
                    evaluator.name(legal).pick(),
                    evaluator.machine.odds() as u64,
                ));
                Ok(true)
            })
        })?;
        let legal = &mut self.legal[game * self.stride..][..self.stride];
        legal.fill(0);
        self.seats[game].irregular.clear();
        for (pick, weight) in moves {
            let number = self.numbers.of_pick(&self.world, pick)?;
            if self.numbers.is_action(number) {
                legal[number as usize / 64] |= 1 << (number % 64);
            } else {
                self.seats[game].irregular.push(Legal {
                    number,
                    code: 0,
                    weight,
                });
            }
        }
        Ok(())
    }

    /// Makes the move that is chosen in each.
    pub(super) fn play(&mut self, games: &[usize]) -> Result<(), Problem> {
        for game in self.in_lanes(games, Self::play_in_lanes)? {
            let pick = self.numbers.pick(self.chosen[game]);
            self.seats[game].trail.push(self.chosen[game]);
            self.on_evaluator(game, |evaluator| evaluator.make_pick(&pick))?;
        }
        Ok(())
    }

    fn play_in_lanes(&mut self, games: &[usize]) -> Result<(), Halt> {
        let lanes = &mut self.in_lanes.as_mut().ok_or(Halt::Unsure)?.lanes;
        lanes.play(games, &self.codes)?;
        for &game in games {
            self.seats[game].turn = Header::read(lanes.row(game)).turn;
            self.seats[game].trail.push(self.chosen[game]);
        }
        Ok(())
    }

    /// For a game whose row is up to date.
    pub(super) fn return_to_lanes(&mut self, game: usize) {
        if let Some(in_lanes) = &self.in_lanes {
            self.seats[game].alone = None;
            self.seats[game].turn = Header::read(in_lanes.lanes.row(game)).turn;
        }
    }

    /// Gives a game to the evaluator, which plays its moves again.
    pub(super) fn replay_alone(&mut self, game: usize) -> Result<(), Problem> {
        let picks = self.picks(game);
        self.seats[game].alone = Some(Box::new(self.start.clone()));
        self.on_evaluator(game, |evaluator| {
            picks
                .iter()
                .try_for_each(|pick| evaluator.make_pick(pick).map(drop))
        })
    }

    pub(super) fn on_evaluator<T>(
        &mut self,
        game: usize,
        work: impl FnOnce(&mut Evaluator) -> Eval<T>,
    ) -> Result<T, Problem> {
        let Some(mut position) = self.seats[game].alone.take() else {
            unreachable!("the game is in the lanes")
        };
        let result = self.in_position(&mut position, work);
        self.seats[game].turn = position.turn;
        self.seats[game].alone = Some(position);
        result
    }

    pub(super) fn in_position<T>(
        &mut self,
        position: &mut Position,
        work: impl FnOnce(&mut Evaluator) -> Eval<T>,
    ) -> Result<T, Problem> {
        std::mem::swap(position, &mut self.machine.position);
        let result = work(&mut Evaluator::new(
            &self.world,
            &mut self.machine,
            &mut Sealed,
        ));
        std::mem::swap(position, &mut self.machine.position);
        position.forget();
        Ok(result?)
    }
}
