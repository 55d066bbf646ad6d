//! An int that counts up until an ending stops the game, as in `draw when quiet >= 100`.
//!
//! No move starts from a position in which an ending holds. So the most that such a state can be is
//! the most that one move makes of a value below its limit.

use super::{Bound, BoundsAnalysis};
use crate::lang::ir::{Builtin, Comparison, Expr, ExprKind, Words};
use crate::model::value::Value;

/// A game ends once the state is this.
#[derive(Clone, Copy, PartialEq)]
struct Limit {
    at: i64,
    /// Or more.
    holds_beyond: bool,
}

impl BoundsAnalysis<'_> {
    /// The least and the greatest that an int state can be, given that it starts at `start`.
    pub fn range_of_state(&mut self, slot: usize, start: i64) -> [i64; 2] {
        let [least, most] = self.states[slot].range(self.geometry);
        let world = self.world;
        let mut mosts = vec![most];
        for ending in &world.endings {
            let mut limits = Vec::new();
            for turn in 0..world.turns() {
                self.turn = turn;
                limits.push(self.limit(&ending.condition.expr, slot));
            }
            limits.dedup();
            if let [Some(limit)] = limits[..]
                && start < limit.at
            {
                let reached = self.most_after_a_move(slot, [least, limit.at - 1]);
                mosts.extend(
                    Some(reached).filter(|&reached| limit.holds_beyond || reached <= limit.at),
                );
            }
        }
        if self.has_run_out() {
            [least, most]
        } else {
            [least, mosts.into_iter().fold(most, i64::min)]
        }
    }

    fn most_after_a_move(&mut self, slot: usize, before: [i64; 2]) -> i64 {
        let whole = std::mem::replace(&mut self.states[slot], Bound::Ints(before));
        let mut most = before[1];
        self.each_move(|this| {
            let after = std::mem::replace(&mut this.states[slot], Bound::Ints(before));
            most = most.max(after.range(this.geometry)[1]);
        });
        self.states[slot] = whole;
        most
    }

    fn limit(&mut self, condition: &Expr, slot: usize) -> Option<Limit> {
        match &condition.kind {
            ExprKind::Or(parts) => self
                .limit(&parts[0], slot)
                .or_else(|| self.limit(&parts[1], slot)),
            ExprKind::And(parts) if self.is_given(&parts[0]) => self.limit(&parts[1], slot),
            ExprKind::And(parts) if self.is_given(&parts[1]) => self.limit(&parts[0], slot),
            ExprKind::Compare(comparison, parts) if matches!(parts[0].kind, ExprKind::State(read) if read == slot) =>
            {
                let number = self.expr(&parts[1]).exact()?.as_int();
                match *comparison {
                    Comparison::EQUAL => Some(Limit {
                        at: number,
                        holds_beyond: false,
                    }),
                    Comparison::AT_LEAST => Some(Limit {
                        at: number,
                        holds_beyond: true,
                    }),
                    Comparison::GREATER => Some(Limit {
                        at: number.checked_add(1)?,
                        holds_beyond: true,
                    }),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether a condition holds wherever the game could go on.
    fn is_given(&mut self, condition: &Expr) -> bool {
        match &condition.kind {
            ExprKind::Not(operand)
                if matches!(
                    operand.as_builtin(),
                    Some((Builtin::Words(Words::Stuck), _))
                ) =>
            {
                !self.world.has_passes()
            }
            _ => self.expr(condition).exact() == Some(&Value::Bool(true)),
        }
    }
}
