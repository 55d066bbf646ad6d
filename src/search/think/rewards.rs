//! What the end of a line of play is worth to each player, from 0 to 1.

use crate::base::limits;
use crate::engine::tree::playout::Finish;
use crate::engine::world::World;
use crate::model::position::Outcome;

#[derive(Clone, Copy)]
pub(super) struct Rewards {
    pub players: u8,
    /// How many teams they make, and the team of each.
    pub sides: u8,
    pub teams: [u8; limits::PIECE_KINDS.most],
    /// One player's score matters, or else the margin between two is all that does.
    pub leads: bool,
    /// A usual score of a puzzle, and how far scores usually are from it.
    pub scale: Option<[f32; 2]>,
    pub bar: Option<Bar>,
}

/// In place of the game's own rewards: one player wins by reaching this [`Rewards::merit`], and the
/// rest otherwise.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    pub player: u8,
    pub least: i64,
}

/// A puzzle's solution of so many moves is worth half way between the most and the least that one
/// can be.
const USUAL_SOLUTION: f32 = 16.0;

impl Rewards {
    pub fn of(world: &World) -> Self {
        let players = world.turns();
        let sides = world.teams().count() as u8;
        let leads = if players == 1 {
            world.score.is_some()
        } else {
            players == 2 && sides == 2 && world.is_scored()
        };
        let teams = std::array::from_fn(|player| world.team_of(player as u8));
        Self {
            players,
            sides,
            teams,
            leads,
            scale: None,
            bar: None,
        }
    }

    fn team(&self, player: u8) -> u8 {
        self.teams[usize::from(player)]
    }

    pub fn is_won(&self, finish: Finish, player: u8) -> bool {
        finish.outcome == Some(Outcome::Won(self.team(player)))
    }

    /// What a game is usually worth.
    pub fn even(&self) -> f32 {
        1.0 / f32::from(self.sides.max(2))
    }

    pub fn worth(&self, finish: Finish, player: u8) -> f32 {
        let sole = |winner: u8| f32::from(u8::from(winner == self.team(player)));
        match (self.bar, finish.outcome) {
            (Some(bar), _) => f32::from(u8::from(
                (self.merit(finish, bar.player) >= bar.least)
                    == (self.team(player) == self.team(bar.player)),
            )),
            _ if self.players == 1 => self.worth_alone(finish),
            (_, Some(Outcome::Won(winner))) => sole(winner),
            (_, Some(Outcome::Lost(loser))) => {
                (1.0 - sole(loser)) / f32::from(self.sides.max(2) - 1)
            }
            (_, None) if self.leads && finish.lead != 0 => sole(u8::from(finish.lead < 0)),
            (_, None | Some(Outcome::Drawn)) => self.even(),
        }
    }

    /// Any solution is worth more than anything else.
    fn worth_alone(
        &self,
        Finish {
            outcome,
            lead,
            moves,
        }: Finish,
    ) -> f32 {
        let rest = match (self.scale, outcome) {
            (Some([usual, spread]), _) => {
                let above = (lead as f32 - usual) / spread;
                0.5 + 0.5 * above / (1.0 + above.abs())
            }
            (_, Some(Outcome::Won(_))) => USUAL_SOLUTION / (USUAL_SOLUTION + moves as f32),
            (_, None) => 0.2,
            (_, Some(Outcome::Drawn)) => 0.1,
            (_, Some(Outcome::Lost(_))) => 0.0,
        };
        0.5 * rest
            + if matches!(outcome, Some(Outcome::Won(_))) {
                0.5
            } else {
                0.0
            }
    }

    /// Whether a player who can bring this about need look no further.
    pub fn is_enough(&self, finish: Finish, player: u8) -> bool {
        match (self.bar, self.players) {
            (None, 1) => !self.leads && finish.outcome == Some(Outcome::Won(0)),
            _ => self.worth(finish, player) == 1.0,
        }
    }

    /// How well a player has won: by the margin where that counts, and otherwise by how soon.
    pub fn merit(&self, finish: Finish, player: u8) -> i64 {
        match finish.outcome {
            Some(_) if self.leads => Self::lead_of(finish, player),
            _ if self.is_won(finish, player) => -i64::from(finish.moves),
            _ => i64::MIN,
        }
    }

    fn lead_of(finish: Finish, player: u8) -> i64 {
        if player == 0 {
            finish.lead
        } else {
            -finish.lead
        }
    }

    /// Greater for what a player would rather have: more, then a larger lead, then a quicker win or
    /// a slower loss.
    pub fn rank(&self, finish: Finish, player: u8) -> impl Ord + use<> {
        let is_won = self.is_won(finish, player);
        // A puzzle's score may not have been scaled yet, and is compared exactly.
        let worth = if self.players == 1 && self.leads {
            f32::from(u8::from(is_won))
        } else {
            self.worth(finish, player)
        };
        (
            worth.to_bits(),
            Self::lead_of(finish, player),
            i64::from(finish.moves) * if is_won { -1 } else { 1 },
        )
    }

    /// Sets `scale` by the scores of some playouts.
    pub fn calibrate(&mut self, scores: &[i64]) {
        let count = scores.len().max(1) as f32;
        let usual = scores.iter().map(|&score| score as f32).sum::<f32>() / count;
        let spread = scores
            .iter()
            .map(|&score| (score as f32 - usual).abs())
            .sum::<f32>()
            / count;
        self.scale = Some([usual, (2.0 * spread).max(1.0)]);
    }
}
