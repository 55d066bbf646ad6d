//! `random`. Its sequence for a seed is promised for good.

use rand_pcg::rand_core::Rng;

use super::Run;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::engine::eval::Eval;
use crate::model::value::Value;

impl Run<'_, '_> {
    pub(super) fn random_int(&mut self, low: i64, high: i64, span: Span) -> Eval<Value> {
        let draw = || self.up_to(high.abs_diff(low), 0.clamp(low, high).abs_diff(low), span);
        chosen(
            (low <= high)
                .then(draw)
                .map(|step| Value::Int(low.wrapping_add_unsigned(step))),
            span,
        )
    }

    pub(super) fn random_item(&mut self, list: &Value, span: Span) -> Eval<Value> {
        chosen(
            self.below(list.as_list().len(), span)
                .and_then(|at| list.as_list().get(at)),
            span,
        )
    }

    /// Of the set on top of the stack.
    pub(super) fn random_cell(&mut self, span: Span) -> Eval<Value> {
        let set = self.machine.pop_set();
        let index = self
            .below(set.count(&self.machine.position), span)
            .and_then(|n| set.nth(&self.machine.position, n));
        chosen(
            index.map(|index| Value::Cell(self.machine.position.geometry().cell(index))),
            span,
        )
    }

    /// Each place, from the last, takes one of the items that are left.
    pub(super) fn shuffle(&mut self, list: &Value, span: Span) -> Eval<Value> {
        self.machine
            .budget
            .reserve(list.as_list().len() * 2 * size_of::<Value>())?;
        let mut items: Vec<Value> = list.as_list().iter().collect();
        for last in (1..items.len()).rev() {
            items.swap(last, self.up_to(last as u64, last as u64, span) as usize);
        }
        Ok(Value::list(items))
    }

    fn below(&mut self, count: usize, span: Span) -> Option<usize> {
        count
            .checked_sub(1)
            .map(|last| self.up_to(last as u64, 0, span) as usize)
    }

    /// Exactly uniform in `0..=most`. Shrinking leads it towards the `simplest`.
    pub(super) fn up_to(&mut self, most: u64, simplest: u64, span: Span) -> u64 {
        let mask = u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        let random = &mut self.shell.session.progress.random;
        let drawn = std::iter::repeat_with(|| random.next_u64() & mask)
            .find(|&n| n <= most)
            .unwrap_or(0);
        let choices = self
            .shell
            .environment
            .testing
            .as_mut()
            .and_then(|testing| testing.choices.as_mut());
        choices.map_or(drawn, |choices| choices.make(span, drawn, simplest, most))
    }
}

fn chosen(value: Option<Value>, span: Span) -> Eval<Value> {
    Ok(value.ok_or_else(|| {
        Problem::new(Code::OutOfRange, "there is nothing to choose from").at(span)
    })?)
}
