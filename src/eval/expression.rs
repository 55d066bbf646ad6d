//! Expressions. Ints and bools have their own entry points, which build no [`Value`].

use std::sync::Arc;

use super::{Branch, Eval, Evaluator, Stop, fail};
use crate::diagnostic::{Code, Span};
use crate::grid::{Cell, Dir, Piece};
use crate::ir::{Arithmetic, Block, Builtin, Clause, Expr, ExprKind, If, Type, Value};
use crate::{budget, limits};

impl Evaluator<'_> {
    #[inline(always)]
    pub fn value(&mut self, expr: &Expr) -> Eval<Value> {
        match &expr.kind {
            ExprKind::Const(value) => Ok(value.clone()),
            ExprKind::Var(var) => Ok(self.machine.var(*var).clone()),
            ExprKind::Builtin(builtin, args) => self.builtin(*builtin, args, expr),
            _ => self.compound(expr),
        }
    }

    fn compound(&mut self, expr: &Expr) -> Eval<Value> {
        Ok(match &expr.kind {
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Builtin(..) => return self.value(expr),
            ExprKind::State(slot) => Value::from_state(expr.ty, self.machine.position.states()[*slot]),
            ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Compare(..) => {
                Value::Bool(self.test(expr)?)
            }
            ExprKind::Arithmetic(op, operands) => Value::Int(self.arithmetic(*op, operands, &expr.span)?),
            ExprKind::Call(function, args) => given(self.call(*function as usize, args, expr.span)?, expr)?,
            ExprKind::List(items) => Value::List(Arc::new(self.values(items)?)),
            ExprKind::Template(parts) => Value::text(self.template(parts)?),
            ExprKind::Comprehension(comprehension) => {
                let mut items = Vec::new();
                self.comprehend(&comprehension.clauses, &comprehension.item, &mut items)?;
                Value::List(Arc::new(items))
            }
            ExprKind::If(choice) => {
                let block = self.choose(choice)?;
                given(self.block_value(block)?, expr)?
            }
            ExprKind::Legal(command) => Value::Bool(self.outer.legal(self.world, self.machine, command, expr.span)?),
        })
    }

    pub fn values(&mut self, exprs: &[Expr]) -> Eval<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    #[inline(always)]
    pub fn int(&mut self, expr: &Expr) -> Eval<i64> {
        if let ExprKind::Const(Value::Int(n)) = expr.kind {
            return Ok(n);
        }
        match &expr.kind {
            ExprKind::Var(var) => Ok(self.machine.var(*var).as_int()),
            ExprKind::Arithmetic(op, operands) => self.arithmetic(*op, operands, &expr.span),
            _ => self.compound_int(expr),
        }
    }

    #[inline(never)]
    fn compound_int(&mut self, expr: &Expr) -> Eval<i64> {
        Ok(self.value(expr)?.as_int())
    }

    fn arithmetic(&mut self, op: Arithmetic, [left, right]: &[Expr; 2], span: &Span) -> Eval<i64> {
        let (a, b) = (self.int(left)?, self.int(right)?);
        op.apply(a, b).map_or_else(|| no_result(a, b, *span), Ok)
    }

    #[inline(always)]
    pub fn test(&mut self, expr: &Expr) -> Eval<bool> {
        match &expr.kind {
            ExprKind::Compare(comparison, operands) => {
                Ok(comparison.holds(self.int(&operands[0])?, self.int(&operands[1])?))
            }
            _ => self.compound_test(expr),
        }
    }

    fn compound_test(&mut self, expr: &Expr) -> Eval<bool> {
        Ok(match &expr.kind {
            ExprKind::Not(operand) => !self.test(operand)?,
            ExprKind::And(operands) => self.test(&operands[0])? && self.test(&operands[1])?,
            ExprKind::Or(operands) => self.test(&operands[0])? || self.test(&operands[1])?,
            _ => self.value(expr)?.as_bool(),
        })
    }

    #[inline]
    pub fn cell(&mut self, expr: &Expr) -> Eval<Cell> {
        Ok(self.value(expr)?.as_cell())
    }

    #[inline]
    pub fn dir(&mut self, expr: &Expr) -> Eval<Dir> {
        Ok(self.value(expr)?.as_dir())
    }

    #[inline]
    pub fn piece(&mut self, expr: &Expr) -> Eval<Piece> {
        Ok(self.value(expr)?.as_piece())
    }

    /// The block that an `if` takes.
    #[inline(always)]
    pub(super) fn choose<'e>(&mut self, choice: &'e If) -> Eval<&'e Block> {
        for (condition, then) in &choice.arms {
            let holds = self.test(condition)?;
            self.machine.cover(condition.span, Branch::Condition(holds));
            if holds {
                return Ok(then);
            }
        }
        Ok(&choice.otherwise)
    }

    fn block_value(&mut self, block: &Block) -> Eval<Value> {
        self.run(&block.statements)?;
        block.value.as_ref().map_or(Ok(Value::Nothing), |value| self.value(value))
    }

    fn call(&mut self, function: usize, args: &[Expr], span: Span) -> Eval<Value> {
        let (function, start) = (&self.world.functions[function], self.machine.stack.len());
        self.machine.budget.spend(1)?;
        if self.machine.calls >= limits::CALL_DEPTH.most {
            return Err(limits::CALL_DEPTH
                .exceeded()
                .at(span)
                .help("look for a recursion that never ends, or write a loop")
                .into());
        }
        for arg in args {
            let value = self.value(arg).inspect_err(|_| self.machine.stack.truncate(start))?;
            self.machine.stack.push(value);
        }
        self.machine.calls += 1;
        let result = budget::deeper(|| self.in_frame(start, function.frame, |this| this.block_value(&function.body)));
        self.machine.calls -= 1;
        match result {
            Err(Stop::Return) => Ok(std::mem::take(&mut self.machine.returned)),
            other => other,
        }
    }

    fn template(&mut self, parts: &[Expr]) -> Eval<String> {
        let mut text = String::new();
        for part in parts {
            let value = self.value(part)?;
            self.write(&value, &mut text)?;
        }
        Ok(text)
    }

    /// Appends a value as it prints, within the budget.
    pub fn write(&mut self, value: &Value, out: &mut String) -> Eval<()> {
        if matches!(value, Value::Cells(set) if set.geometry() != self.machine.position.geometry()) {
            return self.write(&self.as_cells(value), out);
        }
        let start = out.len();
        self.machine.budget.reserve(value.as_str().len())?;
        let mut room = 1 << 16;
        loop {
            value.write(&self.world.legend, out, start + room);
            if out.len() <= start + room || matches!(value, Value::Text(_)) {
                return Ok(());
            }
            out.truncate(start);
            room *= 4;
            self.machine.budget.reserve(room)?;
        }
    }

    fn comprehend(&mut self, clauses: &[Clause], item: &Expr, items: &mut Vec<Value>) -> Eval<()> {
        let Some((clause, inner)) = clauses.split_first() else {
            let value = self.value(item)?;
            self.machine.budget.grow(items, 1)?;
            items.push(value);
            return Ok(());
        };
        self.each_item(&clause.items, |this, value| {
            this.machine.set_var(clause.var, value);
            if clause.condition.as_ref().map_or(Ok(true), |condition| this.test(condition))? {
                this.comprehend(inner, item, items)?;
            }
            Ok(true)
        })?;
        Ok(())
    }

    /// Visits the items of a list, range or set while `visit` says to go on, and says whether it always did.
    #[inline(always)]
    pub(super) fn each_item(&mut self, items: &Expr, visit: impl FnMut(&mut Self, Value) -> Eval<bool>) -> Eval<bool> {
        if let Some([low, high]) = items.args_of(Builtin::Range) {
            let range = self.int(low)?..=self.int(high)?;
            self.each(range.map(Value::Int), visit)
        } else if items.ty == Type::Cells {
            let set = self.set(items)?;
            self.each(set.cells().map(Value::Cell), visit)
        } else {
            let list = self.value(items)?;
            self.each(list.items().iter().cloned(), visit)
        }
    }

    #[inline(always)]
    fn each(
        &mut self,
        items: impl Iterator<Item = Value>,
        mut visit: impl FnMut(&mut Self, Value) -> Eval<bool>,
    ) -> Eval<bool> {
        for value in items {
            self.machine.budget.spend(1)?;
            if !visit(self, value)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The checker takes `while true` for a loop that never ends, and misses a `break` inside an expression.
#[inline]
fn given(value: Value, expr: &Expr) -> Eval<Value> {
    match value {
        Value::Nothing if expr.ty != Type::Nothing => {
            fail(Code::BadValue, "this ended without giving a value", expr.span)
        }
        value => Ok(value),
    }
}

#[cold]
fn no_result(a: i64, b: i64, span: Span) -> Eval<i64> {
    match b {
        0 => fail(Code::DivisionByZero, format!("{a} is divided by zero"), span),
        _ => fail(Code::Overflow, format!("the result for {a} and {b} does not fit in 64 bits"), span),
    }
}
