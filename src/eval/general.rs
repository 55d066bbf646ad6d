//! The built-ins on numbers, text and lists.

use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::{Eval, Evaluator, fail};
use crate::diagnostic::{Code, Problem, Span};
use crate::ir::{Builtin, Expr, Value};
use crate::text;

/// About what a short text costs, apart from its characters.
const TEXT_OVERHEAD: usize = 112;

impl Evaluator<'_> {
    pub(super) fn general(&mut self, builtin: Builtin, args: &[Expr], span: Span) -> Eval<Value> {
        use Builtin as B;
        match (builtin, args) {
            (B::InRange, [n, low, high]) => {
                let n = self.int(n)?;
                Ok(Value::Bool((self.int(low)?..=self.int(high)?).contains(&n)))
            }
            (B::Min | B::Max | B::Sum, _) => self.fold_ints(builtin, args, span),
            (_, [only]) => {
                let value = self.value(only)?;
                self.unary(builtin, &value, span)
            }
            (_, [left, right]) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(builtin, left, &right, span)
            }
            _ => Err(super::misplaced().at(span).into()),
        }
    }

    fn unary(&mut self, builtin: Builtin, value: &Value, span: Span) -> Eval<Value> {
        let (items, text) = (value.items(), value.as_str());
        self.machine.budget.spend(text.len() / 64)?;
        Ok(match builtin {
            Builtin::Count if matches!(value, Value::Text(_)) => {
                Value::Int(if text.is_ascii() { text.len() } else { text.graphemes(true).count() } as i64)
            }
            Builtin::Count => Value::Int(items.len() as i64),
            Builtin::Any => Value::Bool(!items.is_empty()),
            Builtin::First | Builtin::Last => {
                match if builtin == Builtin::First { items.first() } else { items.last() } {
                    Some(item) => item.clone(),
                    None => return fail(Code::OutOfRange, "this list is empty", span),
                }
            }
            Builtin::Abs => match value.as_int().checked_abs() {
                Some(n) => Value::Int(n),
                None => return fail(Code::Overflow, "the result does not fit in 64 bits", span),
            },
            Builtin::Int => match text.trim().parse() {
                Ok(n) => Value::Int(n),
                Err(_) => {
                    return fail(
                        Code::BadValue,
                        format!("{} is not a whole number of 64 bits", value.brief(&self.world.legend)),
                        span,
                    );
                }
            },
            _ => {
                self.machine.budget.reserve(text.len())?;
                Value::text(if builtin == Builtin::Upper { text.to_uppercase() } else { text.to_lowercase() })
            }
        })
    }

    fn binary(&mut self, builtin: Builtin, mut left: Value, right: &Value, span: Span) -> Eval<Value> {
        Ok(match builtin {
            Builtin::Index => return self.item(&left, right.as_int(), span),
            Builtin::InList => Value::Bool(self.is_among(&left, right)?),
            Builtin::AllInList => Value::Bool(self.without(&left, right)?.is_empty()),
            Builtin::Without => Value::List(Arc::new(self.without(&left, right)?)),
            Builtin::InText | Builtin::TextOrder => {
                self.machine.budget.spend(right.as_str().len() / 64)?;
                let (left, right) = (left.as_str(), right.as_str());
                if builtin == Builtin::InText {
                    Value::Bool(right.contains(left))
                } else {
                    Value::Int(left.cmp(right) as i64)
                }
            }
            Builtin::Range => {
                let (low, high) = (left.as_int(), right.as_int());
                let mut items = Vec::new();
                self.machine
                    .budget
                    .grow(&mut items, if high < low { 0 } else { (high.abs_diff(low) as usize).saturating_add(1) })?;
                items.extend((low..=high).map(Value::Int));
                Value::List(Arc::new(items))
            }
            Builtin::Join => {
                let mut text = String::new();
                let cells = if let Value::Cells(_) = left {
                    Value::list(self.area_of(&left).as_set(&self.machine.position).cells().map(Value::Cell))
                } else {
                    left
                };
                for (n, item) in cells.items().iter().enumerate() {
                    self.machine.budget.spend(1)?;
                    if n > 0 {
                        self.write(right, &mut text)?;
                    }
                    self.write(item, &mut text)?;
                }
                Value::text(text)
            }
            Builtin::Split => {
                let (text, separator) = (left.as_str(), right.as_str());
                let parts = || -> Box<dyn Iterator<Item = &str>> {
                    if separator.is_empty() { Box::new(text.graphemes(true)) } else { Box::new(text.split(separator)) }
                };
                self.machine.budget.reserve(parts().count() * TEXT_OVERHEAD + text.len())?;
                Value::list(parts().map(Value::text))
            }
            _ => {
                self.extend(&mut left, right)?;
                left
            }
        })
    }

    /// Appends to a list or a text, in place if nothing else shares it.
    pub(super) fn extend(&mut self, value: &mut Value, more: &Value) -> Eval<()> {
        let budget = &mut self.machine.budget;
        match value {
            Value::Text(text) => {
                let full = text.string.capacity() - text.string.len() < more.as_str().len();
                let copied = if Arc::strong_count(text) > 1 || full { text.string.len() } else { 0 };
                budget.reserve(copied + more.as_str().len())?;
                let text = Arc::make_mut(text);
                text.string.try_reserve(more.as_str().len()).map_err(|_| crate::budget::refused_memory())?;
                text.string.push_str(more.as_str());
                text.origin = None;
            }
            _ => {
                let items = Self::unshared(budget, value)?;
                budget.grow(items, more.items().len())?;
                items.extend_from_slice(more.items());
            }
        }
        Ok(())
    }

    /// The items of a list, copied first if anything else shares them.
    #[inline]
    pub(super) fn unshared<'v>(budget: &mut crate::budget::Budget, list: &'v mut Value) -> Eval<&'v mut Vec<Value>> {
        let Value::List(items) = list else { return Err(super::misplaced().into()) };
        if Arc::strong_count(items) > 1 {
            budget.reserve(items.len() * size_of::<Value>())?;
        }
        Ok(Arc::make_mut(items))
    }

    fn item(&mut self, whole: &Value, at: i64, span: Span) -> Eval<Value> {
        let Value::Text(text) = whole else { return Ok(whole.items()[place(at, whole.items().len(), span)?].clone()) };
        let text = &text.string;
        self.machine.budget.spend(text.len() / 256)?;
        if text.is_ascii() {
            let at = place(at, text.len(), span)?;
            return Ok(Value::text(&text[at..=at]));
        }
        let at = place(at, text.graphemes(true).count(), span)?;
        Ok(Value::text(text.graphemes(true).nth(at).unwrap_or("")))
    }

    fn fold_ints(&mut self, builtin: Builtin, args: &[Expr], span: Span) -> Eval<Value> {
        let mut result = (builtin == Builtin::Sum).then_some(0_i128);
        for arg in args {
            let value = self.value(arg)?;
            self.machine.budget.spend(value.items().len() / 8)?;
            for n in value.items().iter().map(|item| i128::from(item.as_int())) {
                result = Some(result.map_or(n, |so_far| match builtin {
                    Builtin::Min => so_far.min(n),
                    Builtin::Max => so_far.max(n),
                    _ => so_far + n,
                }));
            }
        }
        match result.map(i64::try_from) {
            Some(Ok(n)) => Ok(Value::Int(n)),
            Some(Err(_)) => fail(Code::Overflow, "the sum does not fit in 64 bits", span),
            None => fail(Code::OutOfRange, "there are no numbers to choose from", span),
        }
    }

    pub(super) fn equal(&mut self, left: &Expr, right: &Expr) -> Eval<bool> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        self.same(&left, &right)
    }

    /// Equality within the budget: lists that share their items can be far larger to compare than to hold.
    #[inline]
    pub(super) fn same(&mut self, a: &Value, b: &Value) -> Eval<bool> {
        let (Value::List(a), Value::List(b)) = (a, b) else {
            self.machine.budget.spend(a.as_str().len() / 256)?;
            return Ok(a == b);
        };
        self.same_lists(a, b)
    }

    fn same_lists(&mut self, a: &[Value], b: &[Value]) -> Eval<bool> {
        if a.len() != b.len() {
            return Ok(false);
        }
        self.machine.budget.spend(1 + a.len() / 8)?;
        for (a, b) in a.iter().zip(b) {
            if !self.same(a, b)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    pub(super) fn is_among(&mut self, value: &Value, list: &Value) -> Eval<bool> {
        self.machine.budget.spend(list.items().len() / 16)?;
        for item in list.items() {
            if self.same(value, item)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn without(&mut self, list: &Value, unwanted: &Value) -> Eval<Vec<Value>> {
        self.machine.budget.reserve(size_of_val(list.items()))?;
        let mut kept = Vec::new();
        for item in list.items() {
            if !self.is_among(item, unwanted)? {
                kept.push(item.clone());
            }
        }
        Ok(kept)
    }
}

#[inline]
pub(super) fn place(at: i64, length: usize, span: Span) -> Eval<usize> {
    match usize::try_from(at) {
        Ok(at) if at < length => Ok(at),
        _ => Err(no_item(at, length).at(span).into()),
    }
}

#[cold]
fn no_item(at: i64, length: usize) -> Problem {
    let message = format!("there is no item {at} among {}, which count from 0", text::counted(length, "item"));
    let problem = Problem::new(Code::OutOfRange, message);
    if at < 0 {
        problem.help("an index is never negative: `last(xs)` is the last item, as is `xs[count(xs) - 1]`")
    } else {
        problem
    }
}
