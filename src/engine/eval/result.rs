//! What a finished game is worth, and a guess at one that is not.

use super::{Eval, Evaluator, Frame, Machine, TopLevel};
use crate::engine::bytecode::{Request, Site};
use crate::engine::world::World;
use crate::lang::ir::Question;
use crate::model::grid::Piece;
use crate::model::position::Outcome;
use crate::model::value::Value;

/// The answer to one of the questions that read only the result.
pub(crate) fn about_result(world: &World, question: Question, outcome: Option<Outcome>) -> Value {
    match question {
        Question::Over => Value::Bool(outcome.is_some()),
        Question::Solved => Value::Bool(world.is_solved(outcome)),
        Question::Winner => Value::Piece(world.winners(outcome).next().unwrap_or(Piece::NONE)),
        Question::Winners => Value::list(world.winners(outcome).map(Value::Piece)),
        _ => unreachable!("this question reads more than the result"),
    }
}

/// All of the top level that a payoff or a caption can reach.
struct KnownResult(Option<Outcome>);

impl TopLevel for KnownResult {
    fn request(
        &mut self,
        world: &World,
        machine: &mut Machine,
        request: &Request,
        frame: Frame,
        _: &Site,
    ) -> Eval<()> {
        let &Request::Question { builtin, to, .. } = request else {
            return Err(super::misplaced().into());
        };
        machine.give(frame, to, about_result(world, builtin, self.0));
        Ok(())
    }
}

impl Evaluator<'_> {
    /// In a game that has ended so.
    pub fn payoff(&mut self, outcome: Outcome, player: u8) -> Eval<i64> {
        match &self.world.payoff {
            Some(payoff) => {
                Evaluator::new(self.world, self.machine, &mut KnownResult(Some(outcome)))
                    .formula(payoff, player)
            }
            None => Ok(self.world.plain_payoff(outcome, player)),
        }
    }

    /// The script's own, if it has one, in a game that stands so.
    pub fn caption(&mut self, outcome: Option<Outcome>, player: u8) -> Eval<Option<Value>> {
        let mut result = KnownResult(outcome);
        let mut evaluator = Evaluator::new(self.world, self.machine, &mut result);
        self.world
            .caption
            .as_ref()
            .map(|(caption, _)| evaluator.formula_value(caption, player))
            .transpose()
    }

    /// Each player's, or none if the game declares no `payoff`.
    pub fn payoffs(&mut self, outcome: Outcome) -> Eval<Vec<i64>> {
        let players = if self.world.payoff.is_some() {
            self.world.turns()
        } else {
            0
        };
        (0..players)
            .map(|player| self.payoff(outcome, player))
            .collect()
    }

    /// Each player's score, or none if the game has no `score`.
    pub fn scores(&mut self) -> Eval<Vec<i64>> {
        let Some(score) = &self.world.score else {
            return Ok(Vec::new());
        };
        (0..self.world.turns())
            .map(|player| self.formula(score, player))
            .collect()
    }

    /// Each player's, or none if the game has no `advantage`.
    pub fn advantages(&mut self) -> Eval<Vec<i64>> {
        let Some(advantage) = &self.world.advantage else {
            return Ok(Vec::new());
        };
        (0..self.world.turns())
            .map(|player| self.formula(advantage, player))
            .collect()
    }

    /// What `end` comes to. While a payoff decides that, it finds that nobody has won.
    pub(super) fn decide(&mut self) -> Eval<Outcome> {
        let scores = if self.world.score.is_some() {
            self.scores()?
        } else {
            self.payoffs(Outcome::Drawn)?
        };
        Ok(self.world.by_score(
            |player| scores[usize::from(player)],
            self.world.out(&self.machine.position),
        ))
    }
}
