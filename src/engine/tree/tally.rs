//! How some games ended.

use crate::engine::eval::{Eval, Evaluator};
use crate::engine::world::Out;
use crate::model::position::Outcome;

#[derive(Clone, Default, PartialEq, Debug)]
pub(crate) struct Tally {
    /// By each team's first player; missing entries are zero.
    pub wins: Vec<u64>,
    /// Likewise, the games that someone lost with no one player to have won.
    pub losses: Vec<u64>,
    pub draws: u64,
    pub unfinished: u64,
    /// In the finished games.
    pub moves: u64,
    /// By player, the finished games in which they went out.
    pub outs: Vec<u64>,
    /// By player, if the game declares a `payoff`.
    pub payoffs: Vec<Sums>,
}

/// Of some numbers and of their squares. They are exact, so that the order of adding cannot show.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(crate) struct Sums {
    plain: i128,
    squares: u128,
}

impl Sums {
    fn add(&mut self, more: Self) {
        self.plain += more.plain;
        self.squares = self.squares.saturating_add(more.squares);
    }

    /// The mean of so many, and the bounds within which it lies with 95% confidence. It takes two
    /// to tell those.
    pub fn mean(self, count: u64) -> (f64, Option<[f64; 2]>) {
        let count = count.max(1) as f64;
        let mean = self.plain as f64 / count;
        let variance = (self.squares as f64 - count * mean * mean).max(0.0) / (count - 1.0);
        let reach = 1.96 * (variance / count).sqrt();
        (mean, (count > 1.0).then_some([mean - reach, mean + reach]))
    }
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

    /// Of a finished game.
    pub(crate) fn record_players(&mut self, payoffs: impl IntoIterator<Item = i64>, out: Out) {
        for (player, payoff) in payoffs.into_iter().enumerate() {
            let squares = u128::from(payoff.unsigned_abs()).pow(2);
            count_of(&mut self.payoffs, player).add(Sums {
                plain: payoff.into(),
                squares,
            });
        }
        for player in (0..64 - out.0.leading_zeros() as u8).filter(|&player| out.has(player)) {
            *count_of(&mut self.outs, player.into()) += 1;
        }
    }

    /// The same, of the game that the evaluator has just finished.
    pub(crate) fn record_players_of(
        &mut self,
        evaluator: &mut Evaluator,
        outcome: Outcome,
    ) -> Eval<()> {
        let out = evaluator.world.out(&evaluator.machine.position);
        self.record_players(evaluator.payoffs(outcome)?, out);
        Ok(())
    }

    pub fn plus(mut self, other: Self) -> Self {
        for (player, more) in other.payoffs.into_iter().enumerate() {
            count_of(&mut self.payoffs, player).add(more);
        }
        for (own, more) in [
            (&mut self.wins, other.wins),
            (&mut self.losses, other.losses),
            (&mut self.outs, other.outs),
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
fn count_of<T: Clone + Default>(counts: &mut Vec<T>, player: usize) -> &mut T {
    if counts.len() <= player {
        counts.resize(player + 1, T::default());
    }
    &mut counts[player]
}
