//! One rule: its slots' domains, its body, and the values for which it is not refused.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Cause, Eval, Evaluator, Misfit, Stop};
use crate::ir::{Builtin, Expr, Rule, Slot, Type, Value, Var};

/// Is told of a candidate or a legal move, and says whether to go on.
pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Evaluator<'a>) -> Eval<bool>;

impl<'a> Evaluator<'a> {
    /// Checks the values against their domains and runs the body. Says whether the player goes again.
    #[inline]
    pub(super) fn run_rule(&mut self, rule: &Rule, values: &[Value]) -> Eval<bool> {
        self.with_slots(rule, values, |this| {
            for (slot, value) in rule.slots.iter().zip(values) {
                if !this.admits(slot, value)? {
                    let misfit = this.machine.explaining.then(|| this.misfit(slot, &slot.domain, value)).transpose()?;
                    return Err(this.machine.refuse(Cause::NotAllowed(misfit), slot.span));
                }
            }
            this.body(rule)
        })
    }

    /// Runs `work` in the rule's frame, with the first slots set.
    #[inline(always)]
    pub(super) fn with_slots<T>(
        &mut self,
        rule: &Rule,
        values: &[Value],
        work: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Eval<T> {
        let start = self.machine.stack.len();
        values.iter().for_each(|value| self.machine.stack.push(value.clone()));
        self.in_frame(start, rule.frame, |this| this.as_rule(work))
    }

    /// Runs `work` under the limit on steps inside one rule.
    #[inline(always)]
    pub(super) fn as_rule<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let (outer, in_rule) = (self.machine.budget.enter_rule(), std::mem::replace(&mut self.machine.in_rule, true));
        let result = work(self);
        self.machine.budget.leave_rule(outer);
        self.machine.in_rule = in_rule;
        result
    }

    #[inline]
    pub(super) fn body(&mut self, rule: &Rule) -> Eval<bool> {
        self.machine.again = false;
        match self.run(&rule.body.statements) {
            Ok(()) | Err(Stop::Return) => Ok(self.machine.again),
            Err(stop) => Err(stop),
        }
    }

    #[inline(always)]
    fn admits(&mut self, slot: &Slot, value: &Value) -> Eval<bool> {
        if let Value::Dir(dir) = value
            && dir.unit_bit() & slot.unit_dirs != 0
        {
            return Ok(true);
        }
        self.is_in_domain(slot, value)
    }

    fn is_in_domain(&mut self, slot: &Slot, value: &Value) -> Eval<bool> {
        match (&slot.domain, value) {
            (domain, _) if slot.single => {
                let only = self.value(domain)?;
                self.same(value, &only)
            }
            (domain, Value::Cell(cell)) => self.contains(domain, *cell),
            (domain, _) if let Some(list) = domain.as_const() => self.is_among(value, list),
            (domain, _) if let Some([low, high]) = domain.args_of(Builtin::Range) => {
                Ok((self.int(low)?..=self.int(high)?).contains(&value.as_int()))
            }
            (domain, _) => {
                let list = self.value(domain)?;
                self.is_among(value, &list)
            }
        }
    }

    fn misfit(&mut self, slot: &Slot, part: &Expr, value: &Value) -> Eval<Box<Misfit>> {
        if let Some([left, right]) = part.args_of(Builtin::Intersect).filter(|_| !slot.single) {
            let culprit = if self.contains(left, value.as_cell())? { right } else { left };
            return self.misfit(slot, culprit, value);
        }
        let allowed = match part.args_of(Builtin::Range) {
            Some(bounds) => Value::List(Arc::new(self.values(bounds)?)),
            None => self.value(part)?,
        };
        Ok(Box::new(Misfit { value: value.clone(), part: part.clone(), allowed, single: slot.single }))
    }

    /// Visits each distinct choice of values for the slots from `n` on, in the rule's frame.
    pub(super) fn each_candidate(&mut self, rule: &Rule, n: usize, visit: Visit<'_, 'a>) -> Eval<bool> {
        // Each candidate has the limit on steps to itself.
        self.machine.budget.enter_rule();
        let Some(slot) = rule.slots.get(n) else { return visit(self) };
        self.each_value(slot, |this, value| {
            this.machine.set_var(Var::Local(n as u32), value);
            this.each_candidate(rule, n + 1, visit)
        })
    }

    fn each_value(&mut self, slot: &Slot, mut visit: impl FnMut(&mut Self, Value) -> Eval<bool>) -> Eval<bool> {
        if slot.single {
            let only = self.value(&slot.domain)?;
            return visit(self, only);
        }
        let distinct = slot.domain.ty == Type::Cells || slot.domain.args_of(Builtin::Range).is_some();
        let mut seen = HashSet::default();
        self.each_item(&slot.domain, |this, value| {
            let off_board = matches!(value, Value::Cell(cell) if this.index(cell).is_none());
            if distinct || (!off_board && seen.insert(value.clone())) { visit(this, value) } else { Ok(true) }
        })
    }

    /// The values of the candidate being visited.
    pub fn slot_values(&self, rule: &Rule) -> &[Value] {
        &self.machine.stack[self.machine.base..][..rule.slots.len()]
    }

    /// How many of the first slots' values are in their domains, before one that is not.
    pub fn allowed(&mut self, rule: &Rule, values: &[Value]) -> Eval<usize> {
        self.with_slots(rule, values, |this| {
            for (n, (slot, value)) in rule.slots.iter().zip(values).enumerate() {
                if !this.admits(slot, value)? {
                    return Ok(n);
                }
            }
            Ok(values.len())
        })
    }

    /// The values that the next slot may take after `earlier` ones, at most `most` of them.
    /// None, if one of the earlier values is not allowed.
    pub fn domain(&mut self, rule: &Rule, earlier: &[Value], most: usize) -> Eval<Vec<Value>> {
        if self.allowed(rule, earlier)? < earlier.len() {
            return Ok(Vec::new());
        }
        self.with_slots(rule, earlier, |this| {
            let mut values = Vec::new();
            this.each_value(&rule.slots[earlier.len()], |_, value| {
                values.push(value);
                Ok(values.len() < most)
            })?;
            Ok(values)
        })
    }
}
