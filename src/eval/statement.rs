//! Statements.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::general::place;
use super::{Branch, Cause, Eval, Evaluator, Stop};
use crate::diagnostic::Span;

use crate::ir::{Block, Builtin, Expr, SetItem, Stmt, StmtKind, Type, Value, Var};

impl Evaluator<'_> {
    #[inline(never)]
    pub fn run(&mut self, statements: &[Stmt]) -> Eval<()> {
        for statement in statements {
            self.execute(statement).map_err(|stop| stop.at(statement.span))?;
        }
        Ok(())
    }

    /// The commonest statements, kept apart so that they pay for no large frame.
    #[inline(always)]
    fn execute(&mut self, statement: &Stmt) -> Eval<()> {
        match &statement.kind {
            StmtKind::Set(var, value) if value.ty == Type::Int => {
                let n = self.int(value)?;
                self.machine.set_int(*var, n);
                Ok(())
            }
            StmtKind::If(choice) => {
                let block = self.choose(choice)?;
                if block.statements.is_empty() { Ok(()) } else { self.run(&block.statements) }
            }
            StmtKind::Command(command) if self.machine.in_rule => self.operate(command, statement.span),
            StmtKind::Command(command) => self.outer.command(self.world, self.machine, command, statement.span),
            _ => self.execute_other(statement),
        }
    }

    #[inline(never)]
    fn execute_other(&mut self, statement: &Stmt) -> Eval<()> {
        match &statement.kind {
            StmtKind::If(_) | StmtKind::Command(_) => self.run(std::slice::from_ref(statement))?,
            StmtKind::Set(var, value) => *self.machine.var_mut(*var) = self.value(value)?,
            StmtKind::Extend(var, more) => self.extend_variable(*var, more)?,
            StmtKind::SetItem(assignment) => self.set_item(assignment)?,
            StmtKind::Discard(expr) => _ = self.value(expr)?,
            StmtKind::For(parts) if let Some([low, high]) = parts.1.args_of(Builtin::Range) => {
                let range = self.int(low)?..=self.int(high)?;
                self.count_through(parts.0, range, &parts.2)?;
            }
            StmtKind::For(parts) => {
                let (var, items, body) = &**parts;
                self.each_item(items, |this, value| {
                    this.machine.set_var(*var, value);
                    this.round(body)
                })?;
            }
            StmtKind::While(parts) => {
                while self.test(&parts.0)? && self.round(&parts.1)? {
                    self.machine.budget.spend(1)?;
                }
            }
            StmtKind::Repeat(parts) => {
                let mut left = self.int(&parts.0)?;
                while left > 0 && self.round(&parts.1)? {
                    self.machine.budget.spend(1)?;
                    left -= 1;
                }
            }
            StmtKind::Break => return Err(Stop::Break),
            StmtKind::Continue => return Err(Stop::Continue),
            StmtKind::Return(value) => {
                self.machine.returned = value.as_ref().map_or(Ok(Value::Nothing), |value| self.value(value))?;
                return Err(Stop::Return);
            }
            StmtKind::Require(parts) => self.require(&parts.0, parts.1.as_ref(), statement.span)?,
            StmtKind::Again => self.machine.again = true,
            StmtKind::Action(action) => self.outer.action(self.world, self.machine, action, statement.span)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn count_through(&mut self, var: Var, range: RangeInclusive<i64>, body: &Block) -> Eval<()> {
        for n in range {
            self.machine.budget.spend(1)?;
            self.machine.set_int(var, n);
            if !self.round(body)? {
                break;
            }
        }
        Ok(())
    }

    /// Runs a loop's body once, and says whether the loop goes on.
    #[inline(always)]
    fn round(&mut self, body: &Block) -> Eval<bool> {
        match self.run(&body.statements) {
            Ok(()) | Err(Stop::Continue) => Ok(true),
            Err(Stop::Break) => Ok(false),
            Err(stop) => Err(stop),
        }
    }

    fn require(&mut self, condition: &Expr, message: Option<&Expr>, span: Span) -> Eval<()> {
        let shown = self.machine.explaining || !self.machine.in_rule;
        let mut witnesses = Vec::new();
        if if shown { self.judge(condition, &mut witnesses)? } else { self.test(condition)? } {
            self.machine.cover(span, Branch::Condition(true));
            return Ok(());
        }
        let message = message.filter(|_| shown).map(|message| self.value(message)).transpose()?;
        let refused = self.machine.refuse(Cause::Required { message, witnesses }, span);
        Err(if self.machine.in_rule {
            refused
        } else {
            self.outer.required(self.world, self.machine, condition).into()
        })
    }

    fn extend_variable(&mut self, var: Var, more: &Expr) -> Eval<()> {
        // The variable is read first, and then lets go of its value, which is usually left with no other owner.
        let mut value = self.machine.var(var).clone();
        let extended = if more.ty == Type::Cells {
            let more = self.set(more)?;
            self.machine.set_var(var, Value::Nothing);
            if let Value::Cells(set) = &mut value {
                let (set, geometry) = (Arc::make_mut(set), more.geometry());
                if set.geometry() != geometry {
                    *set = set.carried_to(geometry);
                }
                set.unite(&more);
            }
            Ok(())
        } else {
            let more = self.value(more)?;
            self.machine.set_var(var, Value::Nothing);
            self.extend(&mut value, &more)
        };
        self.machine.set_var(var, value);
        extended
    }

    fn set_item(&mut self, assignment: &SetItem) -> Eval<()> {
        let mut path = smallvec::SmallVec::<[(i64, Span); 4]>::new();
        for at in &assignment.path {
            path.push((self.int(at)?, at.span));
        }
        if let Some(old) = assignment.old {
            let step = |list: &'_ Value, &(at, span): &(i64, Span)| -> Eval<Value> {
                Ok(list.items()[place(at, list.items().len(), span)?].clone())
            };
            let whole = self.machine.var(assignment.var);
            *self.machine.var_mut(old) =
                path[1..].iter().try_fold(step(whole, &path[0])?, |list, at| step(&list, at))?;
        }
        let value = self.value(&assignment.value)?;
        let mut whole = std::mem::take(self.machine.var_mut(assignment.var));
        let slot = path.iter().try_fold(&mut whole, |list, &(at, span)| -> Eval<&mut Value> {
            let items = Self::unshared(&mut self.machine.budget, list)?;
            let at = place(at, items.len(), span)?;
            Ok(&mut items[at])
        });
        let assigned = slot.map(|slot| *slot = value);
        *self.machine.var_mut(assignment.var) = whole;
        assigned
    }
}
