//! One rule: its slots' domains, its body, and the values for which it is not refused.

use super::Candidates;
use super::dispatch::Exit;
use super::{Eval, Evaluator, Frame, Stop};
use crate::base::diagnostic::{Code, Problem};
use crate::engine::bytecode::{Chunk, EntryPoint};
use crate::engine::world::Routine;
use crate::lang::ir::{Rule, Tier};
use crate::model::value::{Move, Value};

/// What `written` is given, if `play` could find each in a text.
pub(super) fn short_forms(forms: &Value) -> Result<Vec<String>, Problem> {
    let forms: Vec<String> = forms
        .as_list()
        .iter()
        .map(|form| form.as_str().into())
        .collect();
    if forms
        .iter()
        .any(|text| text.is_empty() || text.starts_with(|c: char| c.is_whitespace() || c == ','))
    {
        let problem = Problem::new(
            Code::BadValue,
            "a short form cannot be empty, nor start with a space or a comma",
        );
        return Err(problem.help("`play` passes over those, and would lose the move"));
    }
    Ok(forms)
}

impl<'a> Evaluator<'a> {
    /// Runs `work` in a frame for the code of a rule or an ending, under the limit on steps inside
    /// one rule.
    #[inline(always)]
    pub(super) fn as_rule<'c, T>(
        &mut self,
        code: &'c Chunk,
        work: impl FnOnce(&mut Self, Frame<'c>) -> Eval<T>,
    ) -> Eval<T> {
        let outer = self.machine.budget.enter_rule();
        let in_rule = std::mem::replace(&mut self.machine.in_rule, true);
        let result = self.in_frame(code, work);
        self.machine.budget.leave_rule(outer);
        self.machine.in_rule = in_rule;
        result
    }

    /// The same, with the first slots set.
    #[inline(always)]
    fn with_slots<'c, T>(
        &mut self,
        code: &'c Chunk,
        values: &[Value],
        work: impl FnOnce(&mut Self, Frame<'c>) -> Eval<T>,
    ) -> Eval<T> {
        self.as_rule(
            code,
            #[inline(always)]
            |this, frame| {
                // A value that could not be found follows one that is not allowed, and so is never
                // read.
                for (var, value) in code
                    .slots
                    .iter()
                    .zip(values)
                    .filter(|(_, value)| !matches!(value, Value::Nothing))
                {
                    let at = frame.base + var.slot as usize;
                    if var.scalar.is_some() {
                        this.machine.words[at] = value.word()
                    } else {
                        this.machine.values[at].replace(value.clone())
                    }
                }
                work(this, frame)
            },
        )
    }

    /// Says whether the player goes again.
    #[inline(always)]
    fn run_from(&mut self, frame: Frame, entry: EntryPoint) -> Eval<bool> {
        self.machine.again = false;
        self.machine.weight = None;
        self.machine.written.0 = None;
        self.machine.journalled.clear();
        self.run(frame, frame.chunk.entry(entry))?;
        match self.machine.weight {
            Some((0, span)) => Err(self.machine.refuse(|| super::Cause::Weightless, span)),
            _ => Ok(self.goes_again(self.machine.again)),
        }
    }

    /// Whether the mover's turn goes on, which `next` decides if the move has one.
    #[inline(always)]
    pub(super) fn goes_again(&self, again: bool) -> bool {
        let position = &self.machine.position;
        match self.world.order.map(|order| position.states()[order.named]) {
            None | Some(0) => again,
            Some(named) => named == i64::from(position.turn) + 1,
        }
    }

    /// Every choice of values that a rule's domains allow, legal or not.
    pub fn candidate_moves(&mut self, rule: &'a Routine<Rule>, moves: &mut Vec<Move>) -> Eval<()> {
        let listed = self.each_candidate(rule, |this, frame| {
            this.machine.budget.grow(moves, 1)?;
            moves.push(this.move_in(rule, frame));
            Ok(true)
        });
        listed.map(drop)
    }

    /// The candidates that their rules take notes of, and then refuse.
    pub fn refused_moves(&mut self) -> Eval<Vec<Move>> {
        let mut moves = Vec::new();
        for rule in &self.world.rules {
            self.each_candidate(rule, |this, frame| {
                let is_refused = this.speculate(|this| this.try_body(rule, frame))?.is_none();
                moves.extend(
                    (is_refused && this.machine.written.0.is_some())
                        .then(|| this.move_in(rule, frame)),
                );
                Ok(true)
            })?;
        }
        Ok(moves)
    }

    /// A move with the notes that its rule takes, whether or not it is then refused.
    pub fn noted(&mut self, rule: &Routine<Rule>, values: &[Value]) -> Eval<Move> {
        self.speculate(|this| this.try_rule(rule, values))?;
        Ok(Move::Rule(
            rule.phrase.clone(),
            values.to_vec(),
            std::mem::take(&mut self.machine.written),
        ))
    }

    /// Checks the values against their domains and runs the body. Says whether the player goes
    /// again.
    #[inline(always)]
    pub(super) fn run_rule(&mut self, rule: &Routine<Rule>, values: &[Value]) -> Eval<bool> {
        self.with_slots(
            &rule.code,
            values,
            #[inline(always)]
            |this, frame| this.run_from(frame, EntryPoint::Check),
        )
    }

    /// The values of all the slots, given those of the `in` slots. They stop short at one that is
    /// not allowed.
    pub fn fill_slots(
        &mut self,
        rule: &Routine<Rule>,
        mut chosen: impl Iterator<Item = Value>,
    ) -> Eval<Vec<Value>> {
        let mut values = Vec::new();
        for slot in &rule.slots {
            let Some(value) = (if slot.is_single() {
                self.domain(rule, &values, 1)?.pop()
            } else {
                chosen.next()
            }) else {
                break;
            };
            values.push(value);
        }
        Ok(values)
    }

    /// Runs a rule and no more of a turn. Says whether the player goes again, unless it is refused.
    pub fn try_rule(&mut self, rule: &Routine<Rule>, values: &[Value]) -> Eval<Option<bool>> {
        match (values.len() == rule.slots.len()).then(|| self.run_rule(rule, values)) {
            None | Some(Err(Stop::Refused)) => Ok(None),
            Some(again) => again.map(Some),
        }
    }

    /// Runs the body for the candidate in a frame. `None` if it is refused, and then it has changed
    /// nothing.
    #[inline]
    pub(super) fn try_body(&mut self, rule: &Rule, frame: Frame) -> Eval<Option<bool>> {
        let before = self.machine.position.checkpoint();
        match self.run_from(frame, EntryPoint::Body) {
            Ok(again) => Ok(Some(again)),
            Err(Stop::Refused) => {
                self.machine.position.rewind(before);
                Ok(None)
            }
            Err(stop) => Err(stop.amend(|problem| self.while_trying(rule, frame, problem))),
        }
    }

    #[inline]
    pub(super) fn try_candidate(
        &mut self,
        candidates: &Candidates,
        number: u32,
    ) -> Eval<Option<bool>> {
        let (rule, load) = candidates.get(number);
        let rule = &*self.world.rules[rule];
        self.as_rule(&rule.code, |this, frame| {
            this.machine.budget.spend(1)?;
            load(frame, &mut this.machine.words, &mut this.machine.values);
            this.try_body(rule, frame)
        })
    }

    #[cold]
    fn while_trying(&self, rule: &Rule, frame: Frame, problem: Problem) -> Problem {
        if problem.is_cut_short() {
            return problem;
        }
        problem.note(format!(
            "while trying `{}`",
            self.move_in(rule, frame).command(&self.world.legend)
        ))
    }

    pub(super) fn move_in(&self, rule: &Rule, frame: Frame) -> Move {
        Move::Rule(
            rule.phrase.clone(),
            rule.slots
                .iter()
                .map(|slot| self.machine.variable(slot.var, Some(frame)))
                .collect(),
            self.machine.written.clone(),
        )
    }

    /// Puts each distinct choice of values in the rule's frame, while `visit` says to go on. Says
    /// whether it always did.
    pub(super) fn each_candidate(
        &mut self,
        rule: &'a Routine<Rule>,
        mut visit: impl FnMut(&mut Self, Frame<'a>) -> Eval<bool>,
    ) -> Eval<bool> {
        let visited = self.as_rule(&rule.code, |this, frame| {
            let mut next = rule.code.entry(EntryPoint::Candidates);
            while let Exit::Yielded(resume) = this.run(frame, next)? {
                // Each candidate has the limit on steps to itself.
                this.machine.budget.enter_rule();
                if !visit(this, frame)? {
                    return Ok(false);
                }
                next = resume;
            }
            Ok(true)
        });
        visited.map_err(|stop| stop.at(rule.header))
    }

    pub(super) fn list_candidates(&mut self, tier: Tier, candidates: &mut Candidates) -> Eval<()> {
        candidates.clear();
        for rule in self.world.tier(tier) {
            candidates.rule = rule.phrase.rule as u32;
            self.machine.candidates = Some(std::mem::take(candidates));
            let listed = self.each_candidate(rule, |_, _| Ok(true));
            *candidates = self.machine.candidates.take().unwrap_or_default();
            listed?;
        }
        Ok(())
    }

    /// How many of the first slots' values are in their domains, before one that is not.
    pub fn allowed(&mut self, rule: &Routine<Rule>, values: &[Value]) -> Eval<usize> {
        self.with_slots(&rule.code, values, |this, frame| {
            for n in 0..values.len() {
                if this
                    .run(frame, rule.code.entry(EntryPoint::Admits(n)))?
                    .word()
                    == 0
                {
                    return Ok(n);
                }
            }
            Ok(values.len())
        })
    }

    /// The values that the next slot may take after `earlier` ones, at most `most` of them.
    /// None, if one of the earlier values is not allowed.
    pub fn domain(
        &mut self,
        rule: &Routine<Rule>,
        earlier: &[Value],
        most: usize,
    ) -> Eval<Vec<Value>> {
        if self.allowed(rule, earlier)? < earlier.len() {
            return Ok(Vec::new());
        }
        self.with_slots(&rule.code, earlier, |this, frame| {
            let mut values = Vec::new();
            let mut next = rule.code.entry(EntryPoint::Values(earlier.len()));
            while values.len() < most
                && let Exit::Yielded(resume) = this.run(frame, next)?
            {
                values.push(
                    this.machine
                        .variable(rule.slots[earlier.len()].var, Some(frame)),
                );
                next = resume;
            }
            Ok(values)
        })
    }
}
