//! The game shell: whose turn it is, which moves are legal, and when and how the game ends.

use super::{Branch, Cause, Eval, Evaluator, Stop};
use crate::diagnostic::{Code, Problem, Span};
use crate::grid::{Outcome, Status};
use crate::ir::{Formula, Move, Rule, Value, Verdict, by_score};

/// Is told of a legal move just after its body has run, and whether it said `again`. Says whether to go on.
type OnMove<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, &'a Rule, bool) -> Eval<bool>;

impl<'a> Evaluator<'a> {
    /// Makes a move of a rule, and says whether the player goes again. A mover who is stuck is not noticed here: the
    /// move is refused for its own reason, and the caller may then ask for the [`Self::status`].
    #[inline]
    pub fn make(&mut self, rule: &Rule, values: &[Value]) -> Eval<bool> {
        if let Status::Over(_) = self.ending_status()? {
            return Err(self.machine.refuse(Cause::GameOver, rule.header));
        }
        if !rule.forced && self.world.rules.iter().any(|rule| rule.forced) && self.can_move_by(true)? {
            return Err(self.machine.refuse(Cause::Forced, rule.header));
        }
        let again = self.run_rule(rule, values)?;
        self.machine.cover(rule.header, Branch::Made);
        self.conclude(again)?;
        Ok(again)
    }

    pub fn pass(&mut self, span: Span) -> Eval<()> {
        match self.status()? {
            Status::MustPass => self.make_pass(),
            Status::Over(_) => Err(self.machine.refuse(Cause::GameOver, span)),
            _ => Err(self.machine.refuse(Cause::CannotPass, span)),
        }
    }

    /// Makes the passes that are forced now, and says whether there were any.
    pub fn pass_if_forced(&mut self) -> Eval<bool> {
        let mut passed = false;
        while self.world.stuck.is_none() && self.status()? == Status::MustPass {
            self.make_pass()?;
            passed = true;
        }
        Ok(passed)
    }

    /// Passes, without asking whether that is forced.
    pub fn make_pass(&mut self) -> Eval<()> {
        if let Some(pass) = &self.world.pass {
            self.run_rule(pass, &[])?;
        }
        self.conclude(false)
    }

    /// Ends a move: tests the endings for the player who made it, and hands on the turn.
    #[inline]
    pub fn conclude(&mut self, again: bool) -> Eval<()> {
        let mover = self.machine.position.turn;
        let outcome = if self.world.endings.is_empty() { None } else { self.ending_for(mover)? };
        let position = &mut self.machine.position;
        position.status = outcome.map_or(Status::Open, Status::Over);
        position.turn = if again { mover } else { self.world.next_turn(mover) };
        Ok(())
    }

    /// The status as far as the endings tell it.
    #[inline]
    pub fn ending_status(&mut self) -> Eval<Status> {
        if self.machine.position.status == Status::Unknown {
            let (turn, turns) = (usize::from(self.machine.position.turn), usize::from(self.world.turns()));
            let mut outcome = None;
            for player in (0..turns).map(|n| (turn + turns - 1 + n) % turns) {
                outcome = if outcome.is_none() { self.ending_for(player as u8)? } else { outcome };
            }
            self.machine.position.status = outcome.map_or(Status::Open, Status::Over);
        }
        Ok(self.machine.position.status)
    }

    /// The whole status. It stays `Open` only in a game without players, where nobody is ever stuck.
    pub fn status(&mut self) -> Eval<Status> {
        if self.ending_status()? == Status::Open && !self.world.players.is_empty() {
            self.machine.position.status = if self.can_move()? { Status::Playable } else { self.stuck_status()? };
        }
        Ok(self.machine.position.status)
    }

    /// What becomes of a mover who has no legal move.
    pub fn stuck_status(&mut self) -> Eval<Status> {
        let stuck = self.machine.position.turn;
        if self.world.stuck.is_none() {
            for other in (0..self.world.turns()).filter(|&other| other != stuck) {
                if self.as_player(other, Self::can_move)? {
                    return Ok(Status::MustPass);
                }
            }
        }
        self.verdict(self.world.stuck.unwrap_or(Verdict::End), stuck).map(Status::Over)
    }

    pub fn outcome(&mut self) -> Eval<Option<Outcome>> {
        Ok(if let Status::Over(outcome) = self.status()? { Some(outcome) } else { None })
    }

    fn ending_for(&mut self, player: u8) -> Eval<Option<Outcome>> {
        for ending in &self.world.endings {
            if self.formula(&ending.condition, player)?.as_bool() {
                self.machine.cover(ending.condition.span, Branch::Condition(true));
                return self.verdict(ending.verdict, player).map(Some);
            }
        }
        Ok(None)
    }

    fn verdict(&mut self, verdict: Verdict, player: u8) -> Eval<Outcome> {
        match self.world.outcome(verdict, player) {
            Some(outcome) => Ok(outcome),
            None => Ok(by_score(self.scores()?.into_iter())),
        }
    }

    /// Each player's score, or none if the game has no `score`.
    pub fn scores(&mut self) -> Eval<Vec<i64>> {
        let Some(score) = &self.world.score else { return Ok(Vec::new()) };
        (0..self.world.players.len() as u8).map(|player| self.score(player, score.span)).collect()
    }

    pub(super) fn score(&mut self, player: u8, span: Span) -> Eval<i64> {
        let Some(score) = &self.world.score else {
            return Err(Problem::new(Code::BadValue, "this game has no `score`")
                .at(span)
                .help("declare one, as in `score count(me)`")
                .into());
        };
        // A score can ask for a score.
        self.machine.calls += 1;
        let depth = crate::limits::CALL_DEPTH.check(self.machine.calls).map_err(|problem| problem.at(span).into());
        let value = depth.and_then(|()| crate::budget::deeper(|| self.formula(score, player)));
        self.machine.calls -= 1;
        Ok(value?.as_int())
    }

    fn formula(&mut self, formula: &Formula, player: u8) -> Eval<Value> {
        self.machine.budget.spend(1)?;
        let start = self.machine.stack.len();
        let evaluate = |this: &mut Self| {
            this.in_frame(start, formula.frame, |this| this.as_rule(|this| this.value(&formula.expr)))
        };
        self.as_player(player, evaluate).map_err(|stop| stop.at(formula.span))
    }

    fn as_player<T>(&mut self, player: u8, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let turn = std::mem::replace(&mut self.machine.position.turn, player);
        let result = work(self);
        self.machine.position.turn = turn;
        result
    }

    fn can_move(&mut self) -> Eval<bool> {
        Ok(self.can_move_by(true)? || self.can_move_by(false)?)
    }

    fn can_move_by(&mut self, forced: bool) -> Eval<bool> {
        self.each_move_by(forced, &mut |_, _, _| Ok(false))
    }

    /// Visits the mover's legal moves other than a pass, taking each back, and says whether there were any.
    /// It does not ask whether the game is over.
    pub fn each_move(&mut self, visit: OnMove<'_, 'a>) -> Eval<bool> {
        Ok(self.each_move_by(true, visit)? || self.each_move_by(false, visit)?)
    }

    fn each_move_by(&mut self, forced: bool, visit: OnMove<'_, 'a>) -> Eval<bool> {
        let (before, mut found) = (self.machine.position.checkpoint(), false);
        self.each_candidate_by(forced, &mut |this, rule| {
            let go_on = match this.body(rule) {
                Ok(again) => {
                    found = true;
                    // What the visitor does, a whole search perhaps, is not the rule's doing.
                    this.machine.budget.leave_rule(None);
                    visit(this, rule, again).inspect(|_| _ = this.machine.budget.enter_rule())
                }
                Err(Stop::Refused) => Ok(true),
                Err(stop) => Err(stop.amend(|problem| this.while_trying(rule, problem))),
            };
            this.machine.position.rewind(before);
            go_on
        })?;
        Ok(found)
    }

    /// Visits every choice of slot values of the forced rules, or of the others, legal or not.
    pub fn each_candidate_by(
        &mut self,
        forced: bool,
        visit: &mut dyn FnMut(&mut Self, &'a Rule) -> Eval<bool>,
    ) -> Eval<()> {
        // Looking is not testing, and nothing refused here is shown.
        let (coverage, explaining) = (self.machine.coverage.take(), std::mem::take(&mut self.machine.explaining));
        let mut going = Ok(true);
        for rule in self.world.rules.iter().filter(|rule| rule.forced == forced) {
            if let Ok(true) = going {
                let all = |this: &mut Self| this.each_candidate(rule, 0, &mut |this| visit(this, rule));
                going = self.with_slots(rule, &[], all).map_err(|stop| stop.at(rule.header));
            }
        }
        (self.machine.coverage, self.machine.explaining) = (coverage, explaining);
        going.map(drop)
    }

    /// Runs a candidate's body. `None` if it is refused, and then it has changed nothing.
    pub fn try_candidate(&mut self, rule: &Rule, values: &[Value]) -> Eval<Option<bool>> {
        let before = self.machine.position.checkpoint();
        self.with_slots(rule, values, |this| match this.body(rule) {
            Err(Stop::Refused) => {
                this.machine.position.rewind(before);
                Ok(None)
            }
            other => other.map(Some).map_err(|stop| stop.amend(|problem| this.while_trying(rule, problem))),
        })
    }

    #[cold]
    fn while_trying(&self, rule: &Rule, problem: Problem) -> Problem {
        if matches!(problem.code(), Code::OutOfBudget | Code::Interrupted) {
            return problem;
        }
        problem.note(format!("while trying `{}`", self.current_move(rule).command(&self.world.legend)))
    }

    pub fn current_move(&self, rule: &Rule) -> Move {
        Move::Rule(rule.phrase.clone(), self.slot_values(rule).to_vec())
    }

    /// The legal moves, in rule order and then slot order.
    pub fn moves(&mut self) -> Eval<Vec<Move>> {
        let mut moves = Vec::new();
        if !matches!(self.ending_status()?, Status::Over(_)) {
            self.each_move(&mut |this, rule, _| {
                this.machine.budget.grow(&mut moves, 1)?;
                moves.push(this.current_move(rule));
                Ok(true)
            })?;
        }
        if moves.is_empty() && self.status()? == Status::MustPass {
            moves.push(Move::Pass);
        }
        Ok(moves)
    }
}
