//! How a game has ended, as an embedder sees it.

use crate::engine::world::World;
use crate::model;

/// How a game has ended. Players go by the names of their pieces.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// That player has won, with any others of the team. It is the first of them in turn order.
    Won(String),
    /// Likewise that player's team has lost, and there is not exactly one other to have won.
    Lost(String),
    /// Nobody has won or lost.
    Drawn,
    /// The `win when` of a game with no players has come true.
    Solved,
    /// The `lose when` of a game with no players has come true.
    Failed,
}

impl Outcome {
    pub(super) fn of(outcome: model::position::Outcome, world: &World) -> Self {
        match (outcome, world.players.is_empty()) {
            (model::position::Outcome::Won(player), false) => {
                Self::Won(world.player_name(player).into())
            }
            (model::position::Outcome::Lost(player), false) => {
                Self::Lost(world.player_name(player).into())
            }
            (model::position::Outcome::Won(_), true) => Self::Solved,
            (model::position::Outcome::Lost(_), true) => Self::Failed,
            (model::position::Outcome::Drawn, _) => Self::Drawn,
        }
    }
}
