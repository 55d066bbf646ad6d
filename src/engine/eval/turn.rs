//! A turn: who is to move, which moves are legal, and when and how the game ends.
//!
//! This is the one definition for a single position. Commands, `why`, the REPL and the searches all
//! go through it, and none of them knows of tiers, passes, `again` or endings.
//!
//! 1. If an ending has held, the game is over.
//! 2. The legal moves are those of the chance rules; if there is none, those of the forced rules;
//!    or else the others'.
//! 3. A mover who has none is stuck, and passes if the game has passes and another player can move.
//!    Otherwise the game ends as `when stuck` says.
//! 4. A move or a pass goes in the record and the line of play, if those are kept. Players go out,
//!    and unless that ends the game the endings are tested for the mover.
//! 5. The turn goes to whom `next` named; or stays, after `again` or a move of chance; or passes
//!    on. It passes over those who are out.

use super::observer::{Branch, Cause};
use super::{Candidates, Eval, Evaluator, Frame};
use crate::base::diagnostic::Span;
use crate::engine::bytecode::Reg;
use crate::engine::world::Routine;
use crate::engine::world::TurnOrder;
use crate::lang::ir::{Effects, Formula, Rule, Stuck, Tier, Verdict};
use crate::model::position::{MoveKind, Outcome, Status};
use crate::model::value::Noting;
use crate::model::value::{Move, Pick, Value, Written};

const TIERS: [Tier; 3] = [Tier::Chance, Tier::Forced, Tier::Ordinary];

/// A legal move whose body has just run.
#[derive(Clone, Copy)]
pub(crate) struct LegalMove<'a> {
    /// `None` is a pass.
    rule: Option<(&'a Rule, Frame<'a>)>,
    pub again: bool,
}

/// Is told of a legal move, and says whether to go on.
type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>, LegalMove<'a>) -> Eval<bool>;

impl<'a> Evaluator<'a> {
    /// Makes a move of a rule. A mover who is stuck is not noticed here: the move is refused for
    /// its own reason, and the caller may then [`Self::pass_if_forced`].
    #[inline(always)]
    pub fn make(&mut self, rule: &Routine<Rule>, values: &[Value]) -> Eval<Written> {
        if let Status::Over(_) = self.ending_status()? {
            return Err(self.machine.refuse(|| Cause::GameOver, rule.header));
        }
        for &tier in &TIERS[..rule.tier as usize] {
            if self.world.has(tier) && self.can_move_by(&[tier])? {
                return Err(self.machine.refuse(|| Cause::Forced(tier), rule.header));
            }
        }
        let again = if self.machine.position.line.is_some() {
            self.along_line(Move::of(&rule.phrase, values), |this| {
                this.run_rule(rule, values)
            })?
        } else {
            self.run_rule(rule, values)?
        };
        let written = std::mem::take(&mut self.machine.written);
        self.machine.observer.record(rule.header, Branch::Made);
        self.conclude(again).map(|()| written)
    }

    /// Runs the body of a move, and adds that to the line of play.
    #[inline(never)]
    fn along_line<T>(&mut self, one: Move, body: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let line = self.machine.position.line_so_far(self.world.edition);
        let result = body(self)?;
        if let Some(line) = line {
            self.machine.position.extend_line(line, one);
        }
        Ok(result)
    }

    /// Makes a move of these rules, or a pass that is known to be forced.
    pub fn make_move(&mut self, one: &Move) -> Eval<()> {
        match one {
            Move::Rule(phrase, values, _) => {
                self.make(&self.world.rules[phrase.rule], values).map(drop)
            }
            Move::Pass => self.make_pass(),
        }
    }

    /// The move that has those values in its `in` slots. The slots after one that is not allowed
    /// have no value.
    pub fn move_of(&mut self, pick: &Pick) -> Eval<Move> {
        let Some((rule, chosen)) = pick else {
            return Ok(Move::Pass);
        };
        let rule = &self.world.rules[*rule];
        let mut values = self.fill_slots(rule, chosen.iter().cloned())?;
        values.resize(rule.slots.len(), Value::Nothing);
        Ok(Move::of(&rule.phrase, &values))
    }

    /// Makes a move that is known to be legal.
    pub fn make_pick(&mut self, pick: &Pick) -> Eval<Move> {
        let Move::Rule(phrase, values, _) = self.move_of(pick)? else {
            return self.make_pass().map(|()| Move::Pass);
        };
        let written = self.make(&self.world.rules[phrase.rule], &values)?;
        Ok(Move::Rule(phrase, values, written))
    }

    /// Stops keeping the line of play, and the record of turns unless the rules read it.
    pub fn drop_unread_record(&mut self) {
        self.machine.position.line = None;
        if !self.world.needs.meets(Effects::REPEATS) {
            self.machine.position.record = None;
        }
    }

    /// Runs `work` so that the moves which it names or makes have the short forms that their rules
    /// write.
    pub fn writing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let noting = if self.machine.noting == Noting::Nothing {
            Noting::ShortForm
        } else {
            self.machine.noting
        };
        self.noting(noting, work)
    }

    pub fn noting<T>(&mut self, noting: Noting, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.machine.noting, noting);
        let result = work(self);
        self.machine.noting = outer;
        result
    }

    pub fn pass(&mut self, span: Span) -> Eval<()> {
        match self.status()? {
            Status::MustPass => self.make_pass(),
            Status::Over(_) => Err(self.machine.refuse(|| Cause::GameOver, span)),
            _ => Err(self.machine.refuse(|| Cause::CannotPass, span)),
        }
    }

    /// Makes the passes that are forced now, and says whether there were any.
    #[inline]
    pub fn pass_if_forced(&mut self) -> Eval<bool> {
        let mut passed = false;
        while self.world.has_passes() && self.status()? == Status::MustPass {
            self.make_pass()?;
            passed = true;
        }
        Ok(passed)
    }

    /// Passes, without asking whether that is forced.
    pub fn make_pass(&mut self) -> Eval<()> {
        self.along_line(Move::Pass, Self::run_pass)?;
        self.conclude(false)
    }

    fn run_pass(&mut self) -> Eval<()> {
        self.machine.journalled.clear();
        self.world
            .pass_body()
            .map_or(Ok(()), |body| self.run_body(body))
    }

    /// Of a pass, or of a constraint.
    pub fn run_body(&mut self, body: &Routine<crate::lang::ir::Function>) -> Eval<()> {
        self.as_rule(&body.code, |this, frame| this.run(frame, 0).map(drop))
    }

    /// Ends a move: tests the endings for the player who made it, and hands on the turn.
    #[inline(always)]
    pub fn conclude(&mut self, again: bool) -> Eval<()> {
        let mover = self.machine.position.turn;
        let again = self.goes_again(again);
        self.machine.position.note(
            mover,
            if again {
                MoveKind::Midway
            } else {
                MoveKind::TurnEnded
            },
        );
        let (next, mut outcome) = match self.world.order {
            Some(order) => self.reorder(order, again)?,
            None if again => (mover, None),
            None => (self.world.next_turn(mover), None),
        };
        if outcome.is_none() && !self.world.endings.is_empty() {
            outcome = self.ending_for(mover, next)?;
        }
        let position = &mut self.machine.position;
        position.status = outcome.map_or(Status::Open, Status::Over);
        position.turn = next;
        Ok(())
    }

    /// Puts out those for whom `out when` holds. Says who is to move, and whether that has ended
    /// the game.
    #[inline(never)]
    fn reorder(&mut self, order: TurnOrder, again: bool) -> Eval<(u8, Option<Outcome>)> {
        let world = self.world;
        let named = self.machine.position.states()[order.named];
        self.machine.position.set_state(order.named, 0);
        let mut out = world.out(&self.machine.position);
        for player in world.playing(out) {
            for condition in &world.outs {
                if self.formula(condition, player)? != 0 {
                    self.machine
                        .observer
                        .record(condition.span, Branch::Condition(true));
                    out.0 |= 1 << player;
                    break;
                }
            }
        }
        self.machine.position.set_state(order.out, out.0);
        Ok((
            world.turn_after(self.machine.position.turn, again, named, out),
            world.last_standing(out),
        ))
    }

    /// The status as far as the endings tell it.
    #[inline(always)]
    pub fn ending_status(&mut self) -> Eval<Status> {
        if self.machine.position.status == Status::Unknown {
            self.test_endings()?;
        }
        Ok(self.machine.position.status)
    }

    /// After an edit nobody has moved, so they are tested for each player, the previous one first.
    fn test_endings(&mut self) -> Eval<()> {
        let turn = usize::from(self.machine.position.turn);
        let turns = usize::from(self.world.turns());
        let out = self.world.out(&self.machine.position);
        let mut outcome = self.world.last_standing(out);
        for player in (0..turns)
            .map(|n| (turn + turns - 1 + n) % turns)
            .filter(|&player| !out.has(player as u8))
        {
            outcome = if outcome.is_none() {
                self.ending_for(player as u8, turn as u8)?
            } else {
                outcome
            };
        }
        self.machine.position.status = outcome.map_or(Status::Open, Status::Over);
        Ok(())
    }

    /// The whole status. It stays `Open` only in a game without players, where nobody is ever
    /// stuck.
    pub fn status(&mut self) -> Eval<Status> {
        if self.ending_status()? == Status::Open && !self.world.players.is_empty() {
            self.machine.position.status = if self.can_move_by(&TIERS)? {
                Status::Playable
            } else {
                self.stuck_outcome()?.map_or(Status::MustPass, Status::Over)
            };
        }
        Ok(self.machine.position.status)
    }

    pub fn outcome(&mut self) -> Eval<Option<Outcome>> {
        Ok(if let Status::Over(outcome) = self.status()? {
            Some(outcome)
        } else {
            None
        })
    }

    /// How the game ends for a mover who has no legal move, unless that mover passes. A puzzle that
    /// is stuck has simply stopped, which is a draw to a search.
    fn stuck_outcome(&mut self) -> Eval<Option<Outcome>> {
        let stuck = self.machine.position.turn;
        let world = self.world;
        if world.has_constraints() {
            return Ok(Some(if self.is_solved()? {
                Outcome::Won(0)
            } else {
                Outcome::Drawn
            }));
        }
        let playing = world.playing(world.out(&self.machine.position));
        for other in playing.filter(|&other| other != stuck && world.has_passes()) {
            let can_move = |this: &mut Self| {
                // The pass may be what lets chance move again, as by putting the dice away.
                if world.has(Tier::Chance) {
                    this.run_pass()?;
                }
                this.as_player(other, |this| this.can_move_by(&TIERS))
            };
            if self.speculate(can_move)? {
                return Ok(None);
            }
        }
        let verdict = match &world.stuck {
            Stuck::Depends(condition, verdicts) => {
                verdicts[usize::from(self.formula(condition, stuck)? == 0)]
            }
            _ => world.stuck_verdicts()[0],
        };
        self.verdict(verdict, stuck).map(Some)
    }

    /// The value of `stuck`.
    pub fn is_stuck(&mut self) -> Eval<bool> {
        let next = self
            .machine
            .next_mover
            .unwrap_or(self.machine.position.turn);
        let outer = std::mem::replace(&mut self.machine.in_formula, false);
        let can_move = self.as_player(next, |this| this.can_move_by(&TIERS));
        self.machine.in_formula = outer;
        Ok(!can_move?)
    }

    /// `next` is who would move next.
    fn ending_for(&mut self, player: u8, next: u8) -> Eval<Option<Outcome>> {
        let ending = self.ending_that_holds(player, next)?;
        ending
            .map(|n| self.verdict(self.world.endings[n].verdict, player))
            .transpose()
    }

    /// The place of the first that holds for a player who has just moved.
    pub fn ending_that_holds(&mut self, player: u8, next: u8) -> Eval<Option<usize>> {
        self.machine.next_mover = Some(next);
        let ending = self.first_ending(player);
        self.machine.next_mover = None;
        ending
    }

    fn first_ending(&mut self, player: u8) -> Eval<Option<usize>> {
        let endings = &self.world.endings;
        for (n, ending) in (0..endings.len()).map(|n| (n, &endings[n])) {
            if self.formula(&ending.condition, player)? != 0 {
                self.machine
                    .observer
                    .record(ending.condition.span, Branch::Condition(true));
                return Ok(Some(n));
            }
        }
        Ok(None)
    }

    fn verdict(&mut self, verdict: Verdict, player: u8) -> Eval<Outcome> {
        let outcome = self
            .world
            .outcome(verdict, player, self.world.out(&self.machine.position));
        outcome.map_or_else(|| self.decide(), Ok)
    }

    /// Whether those endings are false for every player, with no error.
    pub fn hold_for_nobody(&mut self, endings: &[usize]) -> bool {
        let world = self.world;
        let mut cases = endings
            .iter()
            .flat_map(|&n| (0..world.turns()).map(move |player| (&world.endings[n], player)));
        cases.all(|(ending, player)| {
            self.speculate(|this| matches!(this.formula(&ending.condition, player), Ok(0)))
        })
    }

    pub fn is_hopeless(&mut self) -> Eval<bool> {
        for condition in &self.world.hopeless {
            if self.formula(condition, self.machine.position.turn)? != 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The greatest of a puzzle's estimates, and its place among them.
    pub fn estimate(&mut self) -> Eval<(i64, usize)> {
        let mut greatest = (0, 0);
        for (n, estimate) in self.world.estimates.iter().enumerate() {
            greatest = greatest.max((self.formula(estimate, 0)?, n));
        }
        Ok(greatest)
    }

    /// The word that it gives with `me` as that player.
    pub fn formula(&mut self, formula: &Routine<Formula>, player: u8) -> Eval<i64> {
        self.in_formula(formula, player, |this, frame| {
            Ok(this.run(frame, 0)?.word())
        })
    }

    /// The same, for code from [`crate::engine::bytecode::Emitter::formula_of_value`].
    pub fn formula_value(&mut self, formula: &Routine<Formula>, player: u8) -> Eval<Value> {
        self.in_formula(formula, player, |this, frame| {
            this.run(frame, 0)?;
            Ok(this.machine.take(frame, formula.frame as Reg))
        })
    }

    #[inline(always)]
    fn in_formula<T>(
        &mut self,
        formula: &Routine<Formula>,
        player: u8,
        work: impl FnOnce(&mut Self, Frame) -> Eval<T>,
    ) -> Eval<T> {
        self.machine.budget.spend(1)?;
        self.machine.in_formula = true;
        let result = self.as_player(player, |this| this.as_rule(&formula.code, work));
        self.machine.in_formula = false;
        result
    }

    #[inline]
    fn as_player<T>(&mut self, player: u8, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let turn = std::mem::replace(&mut self.machine.position.turn, player);
        let result = work(self);
        self.machine.position.turn = turn;
        result
    }

    pub(super) fn can_move_by(&mut self, tiers: &[Tier]) -> Eval<bool> {
        self.each_rule_move(tiers, &mut { usize::MAX }, &mut |_, _| Ok(false))
    }

    /// Visits the legal moves of the first tier that has any, and says whether one has. Gives up
    /// when `tries` runs out.
    fn each_rule_move(
        &mut self,
        tiers: &[Tier],
        tries: &mut usize,
        visit: Visit<'_, 'a>,
    ) -> Eval<bool> {
        self.speculate(|this| {
            let before = this.machine.position.checkpoint();
            let mut found = false;
            let world = this.world;
            for &tier in tiers {
                for rule in world.tier(tier) {
                    let goes_on = this.each_candidate(rule, |this, frame| {
                        *tries -= 1;
                        let Some(again) = this.try_body(rule, frame)? else {
                            return Ok(*tries > 0);
                        };
                        found = true;
                        // What the visitor does, a whole search perhaps, is not the rule's doing.
                        this.machine.budget.leave_rule(None);
                        let goes_on = visit(
                            this,
                            LegalMove {
                                rule: Some((rule, frame)),
                                again,
                            },
                        )?;
                        this.machine.budget.enter_rule();
                        this.machine.position.rewind(before);
                        Ok(goes_on && *tries > 0)
                    })?;
                    if !goes_on {
                        return Ok(found);
                    }
                }
                if found {
                    break;
                }
            }
            Ok(found)
        })
    }

    /// Visits the legal moves in rule order and then slot order, a forced pass included, and takes
    /// each back. The visitor may [`Self::conclude`] one. If there is none, gives the way that the
    /// game has ended.
    pub fn each_move(&mut self, visit: Visit<'_, 'a>) -> Eval<Option<Outcome>> {
        if let Status::Over(outcome) = self.ending_status()? {
            return Ok(Some(outcome));
        }
        if self.each_rule_move(&TIERS, &mut { usize::MAX }, visit)? {
            return Ok(None);
        }
        let outcome = self.stuck_outcome()?;
        if outcome.is_none() {
            self.speculate(|this| {
                this.run_pass().and_then(|()| {
                    visit(
                        this,
                        LegalMove {
                            rule: None,
                            again: false,
                        },
                    )
                })
            })?;
        }
        Ok(outcome)
    }

    /// The move that is being visited.
    pub fn name(&self, visited: LegalMove) -> Move {
        visited
            .rule
            .map_or(Move::Pass, |(rule, frame)| self.move_in(rule, frame))
    }

    pub fn moves(&mut self) -> Eval<Vec<Move>> {
        let mut moves = Vec::new();
        self.writing(|this| {
            this.each_move(&mut |this, visited| {
                this.machine.budget.grow(&mut moves, 1)?;
                moves.push(this.name(visited));
                Ok(true)
            })
        })?;
        Ok(moves)
    }

    /// The legal moves other than a pass, as far as `tries` candidates find them, and whether that
    /// is all of them.
    pub fn some_moves(&mut self, mut tries: usize) -> (Vec<Move>, Eval<bool>) {
        self.speculate(|this| {
            let mut moves = Vec::new();
            match this.ending_status() {
                Ok(Status::Over(_)) => return (moves, Ok(true)),
                Ok(_) => {}
                Err(stop) => return (moves, Err(stop)),
            }
            let searched = this.writing(|this| {
                this.each_rule_move(&TIERS, &mut tries, &mut |this, visited| {
                    moves.push(this.name(visited));
                    Ok(true)
                })
            });
            (moves, searched.map(|_| tries > 0))
        })
    }

    /// Makes a move of chance by its weight, or else any legal move, each as likely: tries the
    /// candidates in a random order, and keeps the first that is not refused. If there is none,
    /// gives the way that the game has ended. `below(n)` draws from `0..n`.
    pub fn random_move(
        &mut self,
        candidates: &mut Candidates,
        mut below: impl FnMut(u32) -> u32,
    ) -> Eval<Option<Outcome>> {
        if let Status::Over(outcome) = self.ending_status()? {
            return Ok(Some(outcome));
        }
        if self.world.has(Tier::Chance) && self.make_chance(candidates, &mut below)? {
            return self.conclude(true).map(|()| None);
        }
        for tier in [Tier::Forced, Tier::Ordinary] {
            self.list_candidates(tier, candidates)?;
            while candidates.count() > 0 {
                let candidate = candidates.take(below(candidates.count()));
                if let Some(again) = self.try_candidate(candidates, candidate)? {
                    return self.conclude(again).map(|()| None);
                }
            }
        }
        let outcome = self.stuck_outcome()?;
        if outcome.is_none() {
            self.make_pass()?;
        }
        Ok(outcome)
    }
}
