//! What the end of a line is worth to each player, where results are averaged over samples.

use smallvec::SmallVec;

use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::playout::Finish;
use crate::engine::world::World;
use crate::lang::ir::Verdict;
use crate::model::position::Outcome;
use crate::search::think::rewards::Rewards;

pub(super) type Worths = SmallVec<[f64; 4]>;

/// Random play soon loses a puzzle that good play would solve. So a loss after more moves is worth
/// this much of a solution, or the few playouts that happen to solve it would outweigh any risk
/// that is taken now.
const SURVIVAL: f64 = 0.4;

/// What is sought.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    Payoff,
    /// In a puzzle that cannot be won.
    Score,
    /// From 0 to 1.
    Win,
}

impl Aim {
    pub fn of(world: &World) -> Self {
        let can_be_won = world
            .endings
            .iter()
            .any(|ending| ending.verdict == Verdict::Win);
        match (&world.payoff, &world.score) {
            (Some(_), _) => Self::Payoff,
            (None, Some(_)) if world.turns() == 1 && !can_be_won => Self::Score,
            _ => Self::Win,
        }
    }

    /// Of the evaluator's position, so many moves from the root. With no outcome, the line was cut
    /// off there.
    pub fn worths(
        self,
        evaluator: &mut Evaluator,
        outcome: Option<Outcome>,
        moves: u32,
    ) -> Eval<Worths> {
        let numbers = match (self, outcome) {
            (Self::Payoff, Some(outcome)) => evaluator.payoffs(outcome)?,
            (Self::Score, _) => evaluator.scores()?,
            _ => Vec::new(),
        };
        Ok(self.given(evaluator.world, outcome, moves, &numbers))
    }

    /// `numbers` are the payoffs or the score.
    pub fn given(
        self,
        world: &World,
        outcome: Option<Outcome>,
        moves: u32,
        numbers: &[i64],
    ) -> Worths {
        let lateness = f64::from(moves - 1) / f64::from(moves + 8);
        match (self, outcome) {
            (Self::Payoff, None) => Worths::from_elem(0.0, world.turns().into()),
            (Self::Payoff | Self::Score, _) => {
                numbers.iter().map(|&number| number as f64).collect()
            }
            (Self::Win, _) if world.turns() > 1 => {
                let rewards = Rewards::of(world);
                let worth = |player| {
                    rewards
                        .worth(
                            Finish {
                                outcome,
                                lead: 0,
                                moves,
                            },
                            player,
                        )
                        .into()
                };
                (0..world.turns()).map(worth).collect()
            }
            (Self::Win, Some(Outcome::Won(_))) => Worths::from_elem(1.0 - 0.02 * lateness, 1),
            (Self::Win, _) => Worths::from_elem(
                if moves > 1 {
                    SURVIVAL + 0.1 * lateness
                } else {
                    0.0
                },
                1,
            ),
        }
    }
}
