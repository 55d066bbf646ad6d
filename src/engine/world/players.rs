//! Who plays with whom, who moves next, and who has won.

use super::World;
use crate::base::wording;
use crate::lang::ir::Verdict;
use crate::model::grid::{Kinds, Piece};
use crate::model::position::{Outcome, Position};

/// The slots of two states that no script can name. As states they are undone, compared and
/// compiled like any other.
#[derive(Clone, Copy)]
pub(crate) struct TurnOrder {
    /// An [`Out`].
    pub out: usize,
    /// During a move, one more than the player whom `next` has named. Otherwise 0.
    pub named: usize,
}

/// The players who are out, a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Out(pub i64);

impl Out {
    pub fn has(self, player: u8) -> bool {
        self.0
            .checked_shr(player.into())
            .is_some_and(|bits| bits & 1 != 0)
    }
}

impl World {
    pub fn out(&self, position: &Position) -> Out {
        self.order
            .map_or(Out(0), |order| Out(position.states()[order.out]))
    }

    pub fn has_outs(&self) -> bool {
        !self.outs.is_empty()
    }

    /// Those who are not out.
    pub fn playing(&self, out: Out) -> impl Iterator<Item = u8> + use<> {
        (0..self.players.len() as u8).filter(move |&player| !out.has(player))
    }

    /// That player, or else the first after them who is not out.
    pub fn first_in(&self, player: u8, out: Out) -> u8 {
        let from_there =
            std::iter::successors(Some(player), |&player| Some(self.next_turn(player)));
        from_there
            .take(self.turns().into())
            .find(|&player| !out.has(player))
            .unwrap_or(player)
    }

    /// Who is to move after a move. `named` is the value of that state.
    pub fn turn_after(&self, mover: u8, again: bool, named: i64, out: Out) -> u8 {
        let due = match named {
            1.. => named as u8 - 1,
            _ if again => mover,
            _ => self.next_turn(mover),
        };
        self.first_in(due, out)
    }

    pub fn team_of(&self, player: u8) -> u8 {
        self.players
            .get(usize::from(player))
            .map_or(0, |player| player.team)
    }

    pub fn teams(&self) -> impl Iterator<Item = u8> + Clone {
        (0..self.turns()).filter(|&player| self.team_of(player) == player)
    }

    pub fn members(&self, team: u8) -> impl Iterator<Item = u8> {
        (0..self.turns()).filter(move |&player| self.team_of(player) == team)
    }

    fn teams_left(&self, out: Out) -> impl Iterator<Item = u8> {
        self.teams()
            .filter(move |&team| self.members(team).any(|player| !out.has(player)))
    }

    /// `N and S`.
    pub fn team_name(&self, team: u8) -> String {
        let names: Vec<&str> = self
            .members(team)
            .map(|player| self.player_name(player))
            .collect();
        match names.split_last() {
            Some((last, earlier)) if !earlier.is_empty() => {
                format!("{} and {last}", wording::listed(earlier, 8))
            }
            _ => names.concat(),
        }
    }

    /// A team with a verb that agrees: `N and S win`.
    pub fn team_does(&self, team: u8, [one, several]: [&str; 2]) -> String {
        format!(
            "{} {}",
            self.team_name(team),
            if self.members(team).count() > 1 {
                several
            } else {
                one
            }
        )
    }

    /// The kinds that a player's team owns.
    pub fn allied(&self, player: u8) -> Kinds {
        let members = self
            .players
            .iter()
            .filter(|other| other.team == self.team_of(player));
        members.fold(Kinds::default(), |all, member| all.with(member.kinds))
    }

    /// The kinds of every team but that of the owner of `piece`; any kind, if there are no players.
    pub fn opposing(&self, piece: Piece) -> Kinds {
        if self.players.is_empty() {
            return Kinds::ANY_PIECE;
        }
        let own = self
            .players
            .iter()
            .find(|player| player.kinds.contains(piece))
            .map(|owner| owner.team);
        let others = self
            .players
            .iter()
            .filter(|player| Some(player.team) != own);
        others.fold(Kinds::default(), |all, other| all.with(other.kinds))
    }

    /// The value of `winners`.
    pub fn winners(&self, outcome: Option<Outcome>) -> impl Iterator<Item = Piece> {
        let winners = self
            .players
            .iter()
            .filter(move |player| outcome == Some(Outcome::Won(player.team)));
        winners.map(|winner| winner.piece)
    }

    /// The value of `solved`.
    pub fn is_solved(&self, outcome: Option<Outcome>) -> bool {
        self.turns() == 1 && outcome == Some(Outcome::Won(0))
    }

    /// How the game has ended, if so many are out that it has.
    pub fn last_standing(&self, out: Out) -> Option<Outcome> {
        if out == Out(0) {
            return None;
        }
        let mut left = self.teams_left(out);
        match (left.next(), left.next()) {
            (None, _) => Some(Outcome::Drawn),
            (Some(team), None) if self.teams().count() > 1 => Some(Outcome::Won(team)),
            _ => None,
        }
    }

    /// What a verdict on `player` means, unless [`Self::by_score`] is needed to say.
    pub fn outcome(&self, verdict: Verdict, player: u8, out: Out) -> Option<Outcome> {
        let team = self.team_of(player);
        match verdict {
            Verdict::Win => Some(Outcome::Won(team)),
            Verdict::Lose => {
                let mut others = self.teams_left(out).filter(|&other| other != team);
                Some(
                    others
                        .next()
                        .filter(|_| others.next().is_none())
                        .map_or(Outcome::Lost(team), Outcome::Won),
                )
            }
            Verdict::End if self.decider().is_some() && !self.players.is_empty() => None,
            Verdict::Draw | Verdict::End => Some(Outcome::Drawn),
        }
    }

    /// Of the teams that are not out, the one with the highest score wins, and a tie is a draw.
    pub fn by_score(&self, score: impl Fn(u8) -> i64, out: Out) -> Outcome {
        let mut best = None;
        let mut outcome = Outcome::Drawn;
        for (number, player) in (0..).zip(&self.players) {
            let own = Some(score(number));
            if own < best
                || (out != Out(0) && self.members(player.team).all(|member| out.has(member)))
            {
                continue;
            }
            let won = Outcome::Won(player.team);
            outcome = if own > best || outcome == won {
                won
            } else {
                Outcome::Drawn
            };
            best = own;
        }
        outcome
    }

    /// How far a player's team is ahead of the best of the others, each by its best member's
    /// number.
    pub fn lead(&self, numbers: &[i64], player: u8) -> i64 {
        let best = |is_ally: bool| {
            let some = (0..)
                .zip(numbers)
                .filter(|&(other, _)| (self.team_of(other) == self.team_of(player)) == is_ally);
            some.map(|(_, &number)| number).max().unwrap_or(0)
        };
        best(true).saturating_sub(best(false))
    }

    /// That of a game which declares none.
    pub fn plain_payoff(&self, outcome: Outcome, player: u8) -> i64 {
        match outcome {
            Outcome::Won(team) if team == self.team_of(player) => 1,
            Outcome::Won(_) => -1,
            Outcome::Lost(team) if team == self.team_of(player) => -1,
            Outcome::Lost(_) | Outcome::Drawn => 0,
        }
    }
}
