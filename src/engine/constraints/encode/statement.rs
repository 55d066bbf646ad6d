//! Statements, under guards.

use super::operation::{Operation, Operator};
use super::symbol::{Items, Sym};
use super::{Encoder, numbers::Sum};
use crate::base::diagnostic::Span;
use crate::engine::constraints::circuit::{FALSE, Gate, Lit, TRUE};
use crate::engine::eval::Eval;
use crate::lang::ir::{
    Alter, Alteration, Block, Clause, Comparison, Comprehension, Data, Expr, ExprKind, If,
    Iterable, Modification, Stmt, StmtKind, Var, Visitor,
};
use crate::model::value::{Type, Value};

/// How often a loop is unrolled, if only the unknowns can say when it ends.
const MOST_ROUNDS: usize = 1024;

/// Where control has left by `return`, `break` or `continue`.
#[derive(Clone)]
pub(super) struct Exits {
    returned: Lit,
    result: Sym,
    broke: Lit,
    continued: Lit,
}

impl Exits {
    pub const NONE: Self = Self {
        returned: FALSE,
        result: Sym::Void,
        broke: FALSE,
        continued: FALSE,
    };

    fn taken(&self) -> [Lit; 3] {
        [self.returned, self.broke, self.continued]
    }
}

/// What some code may do that outlasts it.
#[derive(Default)]
struct Traces {
    assigned: Vec<Var>,
    returns: bool,
}

impl Visitor for Traces {
    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Set(var, _) => self.assigned.push(*var),
            StmtKind::SetItem(change) => self.assigned.push(change.var),
            StmtKind::Modify(change) => self.assigned.push(change.var),
            StmtKind::Return(_) => self.returns = true,
            _ => {}
        }
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Alter(alter) = &expr.kind {
            self.assigned.push(alter.var);
        }
    }
}

impl Encoder<'_, '_> {
    /// Runs `work` where a condition holds.
    pub fn under<T>(&mut self, condition: Lit, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let outer = self.guard;
        let before = self.exits.taken();
        self.guard = self.circuit.and(outer, condition);
        let result = work(self)?;
        let new_exits = self
            .exits
            .taken()
            .into_iter()
            .zip(before)
            .filter(|(now, before)| now != before);
        self.guard = self
            .circuit
            .all(new_exits.map(|(now, _)| !now).chain([outer]));
        Ok(result)
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.variables.len();
        let result = work(self);
        self.variables.truncate(known);
        result
    }

    pub fn variable(&self, var: Var) -> Sym {
        let declared = self.variables[self.frame..]
            .iter()
            .rfind(|known| known.0 == var);
        declared.map_or_else(
            || Sym::Const(self.evaluator.machine.variable(var, self.asker)),
            |known| known.1.clone(),
        )
    }

    fn assign(&mut self, var: Var, value: Sym) {
        let Some(at) = self
            .variables
            .iter()
            .rposition(|known| known.0 == var)
            .filter(|&at| at >= self.frame)
        else {
            return self.variables.push((var, value, self.guard));
        };
        let (_, old, declared) = self.variables[at].clone();
        self.variables[at].1 = if declared == self.guard {
            value
        } else {
            self.select(self.guard, value, old)
        };
    }

    /// Of a function or a constraint.
    pub fn body(&mut self, body: &Block, parameters: Vec<(Var, Sym)>) -> Eval<Sym> {
        let guard = self.guard;
        let exits = std::mem::replace(&mut self.exits, Exits::NONE);
        let frame = std::mem::replace(&mut self.frame, self.variables.len());
        self.variables.extend(
            parameters
                .into_iter()
                .map(|(var, value)| (var, value, guard)),
        );
        let value = self.block(body)?;
        self.variables.truncate(self.frame);
        self.frame = frame;
        self.guard = guard;
        let Exits {
            returned, result, ..
        } = std::mem::replace(&mut self.exits, exits);
        Ok(self.select(returned, result, value))
    }

    fn block(&mut self, block: &Block) -> Eval<Sym> {
        self.scoped(|this| {
            this.statements(&block.statements)?;
            block
                .value
                .as_ref()
                .map_or(Ok(Sym::Void), |value| this.expr(value))
        })
    }

    fn statements(&mut self, statements: &[Stmt]) -> Eval<()> {
        statements.iter().try_for_each(|statement| {
            if self.guard == FALSE {
                Ok(())
            } else {
                self.statement(statement)
            }
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Eval<()> {
        self.spend()?;
        self.place = statement.span;
        match &statement.kind {
            StmtKind::Set(var, value) => {
                let value = self.expr(value)?;
                self.assign(*var, value);
            }
            StmtKind::SetItem(change) => {
                let path = self.exprs(&change.path)?;
                if let Some(old) = change.old {
                    let mut item = self.variable(change.var);
                    for (step, index) in path.iter().enumerate() {
                        item =
                            self.item(item, index, nested(change.value.ty, path.len() - step))?;
                    }
                    self.assign(old, item);
                }
                let value = self.expr(&change.value)?;
                let whole = self.changed(self.variable(change.var), &path, &mut |_, _| {
                    Ok(value.clone())
                })?;
                self.assign(change.var, whole);
            }
            StmtKind::Modify(change) => {
                let path = self.exprs(&change.path)?;
                let operand = self.expr(&change.operand)?;
                let ty = if change.how == Modification::Append {
                    change.operand.ty
                } else {
                    Type::Cells
                };
                let operation = Operation {
                    operator: Operator::Builtin(change.how.builtin()),
                    types: [ty; 2][..].into(),
                    result: ty,
                    span: statement.span,
                };
                let whole = self.changed(self.variable(change.var), &path, &mut |this, old| {
                    this.operate(&operation, vec![old, operand.clone()])
                })?;
                self.assign(change.var, whole);
            }
            StmtKind::Block(steps) => self.statements(&steps.statements)?,
            StmtKind::If(choice) => _ = self.choice(choice)?,
            StmtKind::Discard(expr) => _ = self.expr(expr)?,
            StmtKind::Require(parts) => {
                let holds = self.condition(&parts.0)?;
                self.require(holds, Some(statement.span));
            }
            StmtKind::For(parts) => {
                let (var, items, body) = &**parts;
                let items = self.iterable(items)?;
                self.go_through(items, Some(*var), body, statement)?;
            }
            StmtKind::Repeat(parts) => {
                let count = self.expr(&parts.0)?;
                let is_negative = self.compare(Comparison::LESS, &count, &Sym::int(0));
                self.fails_if(is_negative.unwrap_or(FALSE));
                let rounds = self.range(&Sym::int(1), &count)?;
                self.go_through(rounds, None, &parts.1, statement)?;
            }
            StmtKind::While(parts) => {
                self.looping(|this| this.go_while(&parts.0, &parts.1, statement))?
            }
            StmtKind::Break => self.exits.broke = self.leave(self.exits.broke),
            StmtKind::Continue => self.exits.continued = self.leave(self.exits.continued),
            StmtKind::Return(value) => {
                let value = value
                    .as_ref()
                    .map_or(Ok(Sym::Void), |value| self.expr(value))?;
                self.give(value);
            }
            StmtKind::Again
            | StmtKind::Note(..)
            | StmtKind::Weight(_)
            | StmtKind::Command(_)
            | StmtKind::Action(_) => self.pass_over(statement, "it is a command"),
        }
        Ok(())
    }

    fn leave(&mut self, exit: Lit) -> Lit {
        let guard = std::mem::replace(&mut self.guard, FALSE);
        self.circuit.or(exit, guard)
    }

    fn give(&mut self, value: Sym) {
        self.exits.result = self.select(self.guard, value, self.exits.result.clone());
        self.exits.returned = self.leave(self.exits.returned);
    }

    /// Forgets all that a statement may change, in place of running it.
    fn pass_over(&mut self, statement: &Stmt, reason: &str) {
        self.give_up(statement.span, reason);
        let mut traces = Traces::default();
        statement.walk(&mut traces);
        self.forget(&traces);
        if traces.returns {
            let returns = self.circuit.input(Gate::Free);
            _ = self.under(returns, |this| {
                this.give(Sym::Opaque);
                Ok(())
            });
        }
    }

    fn forget(&mut self, traces: &Traces) {
        for known in self.variables[self.frame..]
            .iter_mut()
            .filter(|known| traces.assigned.contains(&known.0))
        {
            known.1 = Sym::Opaque;
        }
    }

    pub fn choice(&mut self, choice: &If) -> Eval<Sym> {
        let mut results = Vec::new();
        let mut is_left = TRUE;
        for (condition, then) in &choice.arms {
            let holds = self.under(is_left, |this| this.condition(condition))?;
            let is_taken = self.circuit.and(is_left, holds);
            results.push((is_taken, self.under(is_taken, |this| this.block(then))?));
            is_left = self.circuit.and(is_left, !holds);
        }
        results.push((
            is_left,
            self.under(is_left, |this| this.block(&choice.otherwise))?,
        ));
        Ok(self.one_of(results))
    }

    fn looping(&mut self, rounds: impl FnOnce(&mut Self) -> Eval<()>) -> Eval<()> {
        self.under(TRUE, |this| {
            let outer = (
                std::mem::replace(&mut this.exits.broke, FALSE),
                std::mem::replace(&mut this.exits.continued, FALSE),
            );
            rounds(this)?;
            (this.exits.broke, this.exits.continued) = outer;
            Ok(())
        })
    }

    fn round(&mut self, is_taken: Lit, variable: Option<(Var, Sym)>, body: &Block) -> Eval<()> {
        self.spend()?;
        self.under(is_taken, |this| {
            this.scoped(|this| {
                this.variables
                    .extend(variable.map(|(var, value)| (var, value, this.guard)));
                this.block(body)
            })?;
            this.exits.continued = FALSE;
            Ok(())
        })
    }

    fn go_through(
        &mut self,
        items: Option<Items>,
        var: Option<Var>,
        body: &Block,
        statement: &Stmt,
    ) -> Eval<()> {
        let Some(items) = items else {
            self.pass_over(statement, "what it goes through has no encoding");
            return Ok(());
        };
        self.looping(|this| {
            items.iter().try_for_each(|(is_there, item)| {
                this.round(*is_there, var.map(|var| (var, item.clone())), body)
            })
        })
    }

    fn go_while(&mut self, condition: &Expr, body: &Block, statement: &Stmt) -> Eval<()> {
        let entry = self.guard;
        let mut open_rounds = 0;
        while self.guard != FALSE {
            let holds = self.condition(condition)?;
            self.guard = self.circuit.and(self.guard, holds);
            open_rounds += usize::from(self.guard != entry);
            if self.guard != FALSE
                && (open_rounds > MOST_ROUNDS.min(4 * self.geometry.size() + 64)
                    || !self.has_room())
            {
                self.pass_over(statement, "only the unknowns say when it ends");
                break;
            }
            self.round(TRUE, None, body)?;
        }
        Ok(())
    }

    fn iterable(&mut self, items: &Iterable) -> Eval<Option<Items>> {
        let list = match items {
            Iterable::Range(ends) => {
                let ends = self.exprs(&ends[..])?;
                return self.range(&ends[0], &ends[1]);
            }
            Iterable::Cells(cells) => self
                .expr(cells)
                .map(|cells| self.listed(&cells).unwrap_or(cells))?,
            Iterable::List(list) => self.expr(list)?,
        };
        Ok(if let Sym::Void = list {
            Some(Items::default())
        } else {
            self.items(&list)
        })
    }

    /// The ints from one to another.
    pub fn range(&mut self, low: &Sym, high: &Sym) -> Eval<Option<Items>> {
        let mut values = |end: &Sym| self.values_of(&Sum::of(end)?);
        let (Some(lows), Some(highs)) = (values(low), values(high)) else {
            return Ok([low, high]
                .iter()
                .any(|end| matches!(end, Sym::Void))
                .then(Items::default));
        };
        let (Some(&(_, first)), Some(&(_, last))) = (lows.first(), highs.last()) else {
            return Ok(None);
        };
        self.evaluator.machine.budget.reserve(
            crate::base::limits::as_size(last.saturating_sub(first).max(0))
                .saturating_mul(size_of::<(Lit, Sym)>()),
        )?;
        let item = |n: i64| {
            let bounds = [
                self.test(&lows, |&low| low <= n),
                self.test(&highs, |&high| n <= high),
            ];
            (self.circuit.all(bounds), Sym::int(n))
        };
        Ok(Some((first..=last).map(item).collect()))
    }

    pub fn comprehension(&mut self, comprehension: &Comprehension, span: Span) -> Eval<Sym> {
        let mut items = Vec::new();
        if self.clauses(
            &comprehension.clauses,
            &comprehension.item,
            TRUE,
            &mut items,
        )? {
            return Ok(Sym::list(items));
        }
        let mut traces = Traces::default();
        comprehension
            .clauses
            .iter()
            .for_each(|clause| clause.walk(&mut traces));
        comprehension.item.walk(&mut traces);
        self.forget(&traces);
        Ok(self.give_up(span, "what it goes through has no encoding"))
    }

    /// Says whether all that they go through has an encoding.
    fn clauses(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        is_there: Lit,
        items: &mut Vec<(Lit, Sym)>,
    ) -> Eval<bool> {
        let Some((clause, rest)) = clauses.split_first() else {
            items.push((is_there, self.expr(item)?));
            return Ok(true);
        };
        let Some(source) = self.iterable(&clause.items)? else {
            return Ok(false);
        };
        for (is_in_source, value) in source.iter() {
            self.spend()?;
            let one = |this: &mut Self| {
                this.variables.push((clause.var, value.clone(), this.guard));
                this.statements(&clause.unpacking)?;
                let is_kept = clause
                    .condition
                    .as_ref()
                    .map_or(Ok(TRUE), |condition| this.condition(condition))?;
                let is_there = this.circuit.all([is_there, *is_in_source, is_kept]);
                this.under(is_kept, |this| {
                    if this.guard == FALSE {
                        Ok(true)
                    } else {
                        this.clauses(rest, item, is_there, items)
                    }
                })
            };
            if !self.under(*is_in_source, |this| {
                if this.guard == FALSE {
                    Ok(true)
                } else {
                    this.scoped(one)
                }
            })? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn item(&mut self, list: Sym, index: &Sym, ty: Type) -> Eval<Sym> {
        let result = if let Type::List(&item) = ty { item } else { ty };
        self.operate(
            &Operation {
                operator: Operator::Builtin(Data::Item.into()),
                types: [ty, Type::Int][..].into(),
                result,
                span: self.place,
            },
            vec![list, index.clone()],
        )
    }

    /// Lists within lists, once the item at the end of a path has been changed.
    fn changed(
        &mut self,
        whole: Sym,
        path: &[Sym],
        change: &mut dyn FnMut(&mut Self, Sym) -> Eval<Sym>,
    ) -> Eval<Sym> {
        let Some((index, rest)) = path.split_first() else {
            return change(self, whole);
        };
        if matches!((&whole, index), (Sym::Void, _) | (_, Sym::Void)) {
            return Ok(Sym::Void);
        }
        let (Some(items), Some(places)) = (
            self.items(&whole).and_then(|items| self.packed(&items)),
            self.cases(index),
        ) else {
            return Ok(self.give_up(self.place, "the list that it changes has no encoding"));
        };
        let mut items = items.to_vec();
        self.work += items.len();
        for (lit, place) in places.iter() {
            self.cases_taken.push(*lit);
            let slot = items.get_mut(crate::base::limits::as_size(place.as_int()));
            self.fails_if(slot.as_ref().map_or(TRUE, |slot| !slot.0));
            if let Some((_, item)) = slot {
                let new = self.changed(item.clone(), rest, change)?;
                *item = self.select(*lit, new, item.clone());
            }
            self.cases_taken.pop();
        }
        Ok(Sym::list(items))
    }

    pub fn alter(&mut self, alter: &Alter, expr: &Expr) -> Eval<Sym> {
        let path = self.exprs(&alter.path)?;
        let operands = self.exprs(&alter.operands)?;
        let whole = self.variable(alter.var);
        let is_pop = matches!(alter.how, Alteration::Pop(_));
        let taken = if is_pop { expr.ty } else { Type::Nothing };
        let is_list = |whole: &Sym| matches!(whole, Sym::List(_) | Sym::Const(Value::List(_)));
        match (alter.how, &path[..], &operands[..]) {
            (Alteration::Push, [], [item]) if let Some(items) = self.items(&whole) => {
                self.work += items.len();
                self.assign(
                    alter.var,
                    Sym::list(items.iter().cloned().chain([(TRUE, item.clone())])),
                );
                return Ok(Sym::Void);
            }
            (Alteration::Arithmetic(op), [_], [operand]) if is_list(&whole) => {
                let operation = Operation {
                    operator: Operator::Arithmetic(op),
                    types: Default::default(),
                    result: Type::Int,
                    span: expr.span,
                };
                let whole = self.changed(whole, &path, &mut |this, old| {
                    this.operate(&operation, vec![old, operand.clone()])
                })?;
                self.assign(alter.var, whole);
                return Ok(Sym::Void);
            }
            _ => {}
        }
        // The variable's own type is not at hand. It matters only that it is no word, and whether
        // it is a map.
        let ty = if alter.in_map {
            Type::map(Type::Int, Type::Int)
        } else {
            Type::Int.list()
        };
        let types = [ty]
            .into_iter()
            .chain(
                alter
                    .path
                    .iter()
                    .chain(&alter.operands)
                    .map(|operand| operand.ty),
            )
            .collect();
        let operation = Operation {
            operator: Operator::Alter {
                how: alter.how,
                steps: path.len(),
            },
            types,
            result: taken,
            span: expr.span,
        };
        let both = self.operate(
            &operation,
            [whole].into_iter().chain(path).chain(operands).collect(),
        )?;
        let mut part = |n: u32| {
            self.operate(
                &Operation {
                    operator: Operator::Part(n),
                    ..operation.clone()
                },
                vec![both.clone()],
            )
        };
        let (whole, item) = (part(0)?, part(1)?);
        self.assign(alter.var, whole);
        Ok(item)
    }
}

/// So many lists, one within another, of that type.
fn nested(ty: Type, depth: usize) -> Type {
    (0..depth).fold(ty, |ty, _| ty.list())
}
