//! How some games ended.

use crate::model::position::Outcome;

#[derive(Clone, Default, PartialEq, Debug)]
pub(crate) struct Tally {
    /// By player; missing entries are zero.
    pub wins: Vec<u64>,
    /// Likewise, the games that someone lost with no one player to have won.
    pub losses: Vec<u64>,
    pub draws: u64,
    pub unfinished: u64,
    /// In the finished games.
    pub moves: u64,
}

impl Tally {
    pub fn wins(&self, player: u8) -> u64 {
        self.wins.get(usize::from(player)).copied().unwrap_or(0)
    }

    pub fn all_losses(&self) -> u64 {
        self.losses.iter().sum()
    }

    #[inline]
    pub(crate) fn record(&mut self, outcome: Outcome, moves: u64) {
        self.moves += moves;
        match outcome {
            Outcome::Won(player) => *count_of(&mut self.wins, player.into()) += 1,
            Outcome::Lost(player) => *count_of(&mut self.losses, player.into()) += 1,
            Outcome::Drawn => self.draws += 1,
        }
    }

    pub fn plus(mut self, other: Self) -> Self {
        for (own, more) in [
            (&mut self.wins, other.wins),
            (&mut self.losses, other.losses),
        ] {
            for (player, count) in more.into_iter().enumerate() {
                *count_of(own, player) += count;
            }
        }
        let draws = self.draws + other.draws;
        let unfinished = self.unfinished + other.unfinished;
        Self {
            draws,
            unfinished,
            moves: self.moves + other.moves,
            ..self
        }
    }
}

#[inline]
fn count_of(counts: &mut Vec<u64>, player: usize) -> &mut u64 {
    if counts.len() <= player {
        counts.resize(player + 1, 0);
    }
    &mut counts[player]
}
