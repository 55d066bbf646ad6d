//! Drawing a move of chance by its weight.

use super::{Candidates, Eval, Evaluator, Machine};
use crate::base::diagnostic::{Code, Problem};
use crate::lang::ir::Tier;
use crate::model::position::Status;
use crate::model::value::Move;

pub(super) fn weight(weight: i64) -> Result<u64, Problem> {
    u64::try_from(weight).map_err(|_| {
        Problem::new(Code::BadValue, format!("a weight cannot be {weight}"))
            .help("give 0, which refuses the move, or more")
    })
}

impl Machine {
    /// Of the move whose body has just run.
    pub fn odds(&self) -> u128 {
        self.weight.map_or(1, |weight| weight.0.into())
    }
}

/// One of the items, exactly as likely as its share of the weights. `below(n)` draws from `0..n`.
pub(crate) fn draw<T>(mut items: Vec<(T, u128)>, below: impl FnMut(u32) -> u32) -> Option<T> {
    let place = draw_place(items.iter().map(|item| item.1), below)?;
    Some(items.swap_remove(place).0)
}

/// The same, as its place among them.
pub(crate) fn draw_place(
    mut weights: impl Iterator<Item = u128> + Clone,
    mut below: impl FnMut(u32) -> u32,
) -> Option<usize> {
    let total: u128 = weights.clone().sum();
    let mut left = match u32::try_from(total) {
        Ok(0) => return None,
        Ok(total) => below(total).into(),
        Err(_) => {
            let bits = || {
                (0..8).fold(0, |bits, _| bits << 16 | u128::from(below(1 << 16)))
                    >> total.leading_zeros()
            };
            std::iter::repeat_with(bits).find(|&drawn| drawn < total)?
        }
    };
    weights.position(|weight| left.checked_sub(weight).map(|rest| left = rest).is_none())
}

impl Evaluator<'_> {
    /// Whether chance is to move.
    pub fn is_chance_due(&mut self) -> Eval<bool> {
        Ok(self.world.has(Tier::Chance)
            && !matches!(self.ending_status()?, Status::Over(_))
            && self.can_move_by(&[Tier::Chance])?)
    }

    /// A move of chance, if one is due.
    pub fn draw_chance(&mut self, below: impl FnMut(u32) -> u32) -> Eval<Option<Move>> {
        Ok(draw(self.chances()?, below))
    }

    /// The legal moves of chance, with their weights.
    pub fn chances(&mut self) -> Eval<Vec<(Move, u128)>> {
        let mut moves = Vec::new();
        if self.is_chance_due()? {
            self.each_move(&mut |this, visited| {
                this.machine.budget.grow(&mut moves, 1)?;
                moves.push((this.name(visited), this.machine.odds()));
                Ok(true)
            })?;
        }
        Ok(moves)
    }

    /// Runs the body of one, if any is legal, and says whether it has.
    pub(super) fn make_chance(
        &mut self,
        candidates: &mut Candidates,
        below: impl FnMut(u32) -> u32,
    ) -> Eval<bool> {
        self.list_candidates(Tier::Chance, candidates)?;
        let before = self.machine.position.checkpoint();
        let mut legal = Vec::new();
        for candidate in 0..candidates.count() {
            if self.try_candidate(candidates, candidate)?.is_some() {
                self.machine.budget.grow(&mut legal, 1)?;
                legal.push((candidate, self.machine.odds()));
                self.machine.position.rewind(before);
            }
        }
        draw(legal, below).map_or(Ok(false), |candidate| {
            Ok(self.try_candidate(candidates, candidate)?.is_some())
        })
    }
}
