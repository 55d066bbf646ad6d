//! What a batch shows of its games: observations, and the payoffs of those that end.

use super::{Last, Payoffs, Stepper};
use crate::base::diagnostic::Problem;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tensor::{Number, Row, Scene, Tensor, spread};
use crate::engine::tree::Header;
use crate::model::position::{Outcome, Status};

/// Of more than so many, few are legal at once.
const DENSE_ACTIONS: usize = 1024;

impl Stepper {
    /// For each game, an entry for each action.
    pub fn write_masks(&self, masks: &mut [bool]) {
        let actions = self.numbers.actions.count().max(1) as usize;
        for (game, mask) in masks.chunks_exact_mut(actions).enumerate() {
            if actions <= DENSE_ACTIONS {
                spread(self.legal(game), mask);
            } else {
                mask.fill(false);
                self.actions(game)
                    .for_each(|action| mask[action as usize] = true);
            }
        }
    }

    /// Each game, as its mover sees it.
    pub fn observe<T: Number>(
        &mut self,
        tensor: &Tensor,
        observations: &mut [T],
    ) -> Result<(), Problem> {
        let hides = !self.world.hides.is_empty();
        let scene = |turn: u8| Scene {
            viewer: turn,
            turn,
            is_chance: false,
            outcome: None,
        };
        let standings = (0..self.world.turns())
            .map(|turn| tensor.paint_standing(&self.world, scene(turn)))
            .collect::<Result<Vec<Vec<T>>, _>>()?;
        for (game, entries) in observations.chunks_exact_mut(tensor.len()).enumerate() {
            let seat = &self.seats[game];
            let scene = scene(seat.turn);
            let paint = |evaluator: &mut Evaluator| evaluator.paint(tensor, scene, entries);
            match &self.in_lanes {
                Some(in_lanes) if seat.alone.is_none() && hides => {
                    let mut last = Last::Row(in_lanes.lanes.row(game).into());
                    self.at_last(&mut last, None, paint)?;
                }
                Some(in_lanes) if seat.alone.is_none() => {
                    let row = Row {
                        reader: &in_lanes.lanes.reader,
                        words: in_lanes.lanes.row(game),
                    };
                    let standing = &standings[usize::from(seat.turn)];
                    let (entries, last) = entries.split_at_mut(entries.len() - standing.len());
                    tensor.paint_position(&self.world, &row, seat.turn, entries)?;
                    last.copy_from_slice(standing);
                }
                _ => self.on_evaluator(game, paint)?,
            }
        }
        Ok(())
    }

    /// The last position of each game that the last step ended, as whoever would move next sees it.
    /// The others' entries are left as they are.
    pub fn observe_ended<T: Number>(
        &mut self,
        tensor: &Tensor,
        observations: &mut [T],
    ) -> Result<(), Problem> {
        let mut finished = std::mem::take(&mut self.finished);
        let observed = finished.iter_mut().try_for_each(|ended| {
            let entries = &mut observations[ended.game * tensor.len()..][..tensor.len()];
            let outcome = self.real_outcome(&ended.last, ended.outcome);
            self.at_last(&mut ended.last, outcome, |evaluator| {
                let turn = evaluator.machine.position.turn;
                evaluator.paint(
                    tensor,
                    Scene {
                        viewer: turn,
                        turn,
                        is_chance: false,
                        outcome,
                    },
                    entries,
                )
            })
        });
        self.finished = finished;
        observed
    }

    pub(super) fn payoffs(
        &mut self,
        last: &mut Last,
        outcome: Outcome,
    ) -> Result<Payoffs, Problem> {
        let players = 0..self.world.turns();
        if self.world.payoff.is_none() {
            return Ok(players
                .map(|player| self.world.plain_payoff(outcome, player))
                .collect());
        }
        self.at_last(last, Some(outcome), |evaluator| {
            players
                .map(|player| evaluator.payoff(outcome, player))
                .collect()
        })
    }

    /// A puzzle that has no move left has only stopped.
    fn real_outcome(&self, last: &Last, outcome: Option<Outcome>) -> Option<Outcome> {
        match last {
            _ if !self.world.players.is_empty() => outcome,
            Last::Row(row) => Header::read(row).outcome,
            Last::Alone(position) => Header::of(position).outcome,
        }
    }

    fn at_last<T>(
        &mut self,
        last: &mut Last,
        outcome: Option<Outcome>,
        work: impl FnOnce(&mut Evaluator) -> Eval<T>,
    ) -> Result<T, Problem> {
        let mut of_row;
        let position = match (last, &self.in_lanes) {
            (Last::Alone(position), _) => &mut **position,
            (Last::Row(row), Some(in_lanes)) => {
                of_row = in_lanes.lanes.position(row, &self.start);
                &mut of_row
            }
            (Last::Row(_), None) => unreachable!("a row is of the lanes"),
        };
        let status = position.status;
        position.status = outcome.map_or(status, Status::Over);
        let result = self.in_position(position, work);
        position.status = status;
        result
    }
}
