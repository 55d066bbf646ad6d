//! Assignments.

use super::Checker;
use super::alter::{Assignee, Changes, Root, Use};
use super::operator::arithmetic;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{
    Alteration, Data, Effects, Expr, ExprKind, Modification, Modify, SetItem, Stmt, StmtKind, Var,
};
use crate::lang::syntax::ast::{self, Operator};
use crate::model::value::{Type, Value};

/// The left side of `(a, (b, _)) = …`.
enum Targets {
    One(Assignee),
    Ignored,
    Parts(Vec<Targets>, Span),
}

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        left: &ast::Expr,
        op: Option<Operator>,
        value: &ast::Expr,
        span: Span,
    ) -> Option<StmtKind> {
        let mut changes = Changes::default();
        if let ast::ExprKind::Tuple(_) = left.kind {
            if let Some(op) = op {
                let problem = Problem::new(
                    Code::NotAssignable,
                    format!("`{}=` takes one target", op.spelling()),
                );
                self.report(
                    problem
                        .at(left.span)
                        .help("write it out, as in `(a, b) = (a + 1, b + 1)`"),
                );
            }
            let targets = self.targets(left, span, &mut changes);
            let value = self.value(value);
            let mut stores = Vec::new();
            self.pair_up(targets, value, &mut changes, &mut stores);
            for (target, value) in stores {
                self.store(target, value, &mut changes);
            }
            return Some(self.finish(changes, span).statement());
        }
        self.note(Use::Assigns, left);
        let target = self.target(left);
        if let Some(target) = &target {
            self.will_change(target, span);
        }
        let value = self.value(value);
        let target = target?;
        if let (Some((Type::Map(_), _)), Some(op), Type::Unknown(_)) =
            (target.path.last(), op, self.scope.resolve(target.ty))
        {
            // In `m[k] += [x]`, the operand is the first to tell what an empty map holds.
            match (op, value.ty) {
                (Operator::Add | Operator::Subtract, Type::List(_) | Type::Text) => {
                    self.scope.unknowns.unify(target.ty, value.ty)
                }
                (_, Type::Dir) => self.scope.unknowns.unify(target.ty, Type::Cell),
                (
                    Operator::Union | Operator::Intersect | Operator::Subtract,
                    Type::Cell | Type::Cells | Type::Piece | Type::Mark | Type::List(_),
                ) => self.scope.unknowns.unify(target.ty, Type::Cells),
                _ => self.scope.unknowns.unify(target.ty, Type::Int),
            }
        }
        let target = Assignee {
            ty: self.scope.resolve(target.ty),
            ..target
        };
        match (target.root, op) {
            _ if target.is_in_layer() => {
                let value = self.numbers_for(&target, op, value);
                self.write_numbers(target, op, value, &mut changes);
            }
            (Root::Variable(var), _) if target.path.iter().all(|step| step.0.item().is_some()) => {
                return Some(self.assign_through_lists(var, target, op, value, span));
            }
            (Root::State(state), _)
                if target.path.is_empty() && !self.appends(&target, op, &value) =>
            {
                if op.is_some() {
                    self.effect(Effects::READS, target.span);
                }
                let value = self.new_value(op, target.whole, value, span);
                changes.writes.push(self.write_state(state, value));
            }
            (_, None) => {
                let value = self.convert_for_variable(value, target.ty);
                match appended_entry(&value)
                    .filter(|_| matches!(target.path.last(), Some((Type::Map(_), _))))
                {
                    Some((old, more)) => self.store_appended(target, old, more, &mut changes),
                    None => self.store(target, value, &mut changes),
                }
            }
            (_, Some(op)) => self.update(target, op, value, span, &mut changes),
        }
        Some(self.finish(changes, span).statement())
    }

    fn appends(&self, target: &Assignee, op: Option<Operator>, operand: &Expr) -> bool {
        op == Some(Operator::Add)
            && matches!(target.ty, Type::List(_) | Type::Text)
            && self.is(operand, target.ty)
            && !may_interfere(operand)
    }

    fn new_value(&mut self, op: Option<Operator>, old: Expr, value: Expr, span: Span) -> Expr {
        let ty = old.ty;
        if ty == Type::Cell
            && matches!(op, Some(Operator::Union | Operator::Intersect))
            && self.covers_cells(value.ty)
        {
            let problem = Problem::new(Code::TypeMismatch, "expected a cell, found cells");
            return self.fail(
                problem.help("a variable that gathers cells starts as a set: `var s = cells(a1)`"),
                span,
            );
        }
        let value = match op {
            Some(op) => self.binary(op, old, value, span),
            None => value,
        };
        self.convert_for_variable(value, ty)
    }

    fn store(&mut self, target: Assignee, value: Expr, changes: &mut Changes) {
        match target.root {
            _ if target.is_in_layer() => self.write_numbers(target, None, value, changes),
            Root::Variable(var) if target.path.is_empty() => changes.steps.set(var, value),
            Root::State(state) if target.path.is_empty() => {
                let copy = self.copy_of(state, target.whole, changes);
                changes.steps.set(copy, value);
            }
            _ => self.change(target, Alteration::Set, vec![value], changes),
        }
    }

    /// `m[k] = old + more`. The entry lets go first, so that `old` can grow in place if it came
    /// from there.
    fn store_appended(&mut self, target: Assignee, old: Expr, more: Expr, changes: &mut Changes) {
        let ty = old.ty;
        let span = old.span;
        let target = self.pin_path(target, &mut changes.steps);
        let whole = self.new_var(ty);
        changes.steps.set(whole, old);
        let operand = self.pin(more, &mut changes.steps);
        if let Some(empty) = self.zero(ty, span) {
            self.store(target.clone(), empty, changes);
        }
        let append = Modify {
            var: whole,
            path: Vec::new(),
            places: Vec::new(),
            how: Modification::Append,
            operand,
        };
        changes.steps.statements.push(Stmt {
            span,
            kind: StmtKind::Modify(Box::new(append)),
        });
        self.store(target, Expr::variable(whole, ty, span), changes);
    }

    pub(super) fn change(
        &mut self,
        target: Assignee,
        how: Alteration,
        operands: Vec<Expr>,
        changes: &mut Changes,
    ) {
        let altered = self.alter(target, how, operands, changes);
        changes.steps.statements.push(Stmt {
            span: altered.span,
            kind: StmtKind::Discard(Box::new(altered)),
        });
    }

    /// `+=` and its like: in place if it can be, and otherwise by reading the old value first.
    fn update(
        &mut self,
        target: Assignee,
        op: Operator,
        operand: Expr,
        span: Span,
        changes: &mut Changes,
    ) {
        if self.appends(&target, Some(op), &operand) {
            let more = self.convert(operand, target.ty);
            return match self
                .literal_parts(&more)
                .filter(|items| items.len() == 1 && matches!(more.kind, ExprKind::List(_)))
            {
                Some(item) => self.change(target, Alteration::Push, item, changes),
                None => self.change(target, Alteration::Append, vec![more], changes),
            };
        }
        if let Some(op) = arithmetic(op)
            && self.scope.unknowns.agree(target.ty, Type::Int)
            && self.is(&operand, Type::Int)
            && !may_interfere(&operand)
        {
            self.scope.unknowns.unify(target.ty, Type::Int);
            let operand = self.convert(operand, Type::Int);
            return self.change(target, Alteration::Arithmetic(op), vec![operand], changes);
        }
        let target = self.pin_path(target, &mut changes.steps);
        let mut old = target.whole.clone();
        for (n, (ty, at)) in target.path.iter().cloned().enumerate() {
            old = match (ty, self.zero(target.ty, at.span)) {
                (Type::Map(_), Some(zero)) if n + 1 == target.path.len() => {
                    Expr::of(Data::Get, vec![old, at, zero], target.ty, target.span)
                }
                _ => self.item(old, at, target.span),
            };
        }
        let value = self.new_value(Some(op), old, operand, span);
        self.store(target, value, changes);
    }

    /// What a missing key starts from.
    fn zero(&self, ty: Type, span: Span) -> Option<Expr> {
        let none = |ty| Expr::constant(Value::list([]), ty, span);
        Some(match ty {
            Type::Int => Expr::constant(Value::Int(0), ty, span),
            Type::Text => Expr::constant(Value::text(""), ty, span),
            Type::List(_) => none(ty),
            Type::Cells => Expr::of(
                crate::lang::ir::Sets::Cells,
                vec![none(Type::List(&Type::Cell))],
                Type::Cells,
                span,
            ),
            _ => return None,
        })
    }

    /// Has the subscripts on the left worked out.
    fn targets(&mut self, left: &ast::Expr, span: Span, changes: &mut Changes) -> Targets {
        match &left.kind {
            ast::ExprKind::Tuple(parts) => Targets::Parts(
                parts
                    .iter()
                    .map(|part| self.targets(part, span, changes))
                    .collect(),
                left.span,
            ),
            ast::ExprKind::Name("_") => Targets::Ignored,
            _ => {
                self.note(Use::Assigns, left);
                let Some(target) = self.target(left) else {
                    return Targets::Ignored;
                };
                self.will_change(&target, span);
                Targets::One(self.pin_path(target, &mut changes.steps))
            }
        }
    }

    /// Has the right side worked out, and lists each target with its value.
    fn pair_up(
        &mut self,
        targets: Targets,
        value: Expr,
        changes: &mut Changes,
        stores: &mut Vec<(Assignee, Expr)>,
    ) {
        match targets {
            Targets::One(target) => {
                let value = if target.is_in_layer() {
                    self.numbers_for(&target, None, value)
                } else {
                    self.convert_for_variable(value, target.ty)
                };
                stores.push((target, self.pin(value, &mut changes.steps)));
            }
            Targets::Ignored => _ = self.pin(value, &mut changes.steps),
            Targets::Parts(targets, span) => {
                let whole = if let ExprKind::Tuple(_) = value.kind {
                    value
                } else {
                    self.pin(value, &mut changes.steps)
                };
                let parts = self.take_apart(whole, targets.len(), span);
                for (targets, part) in targets.into_iter().zip(parts) {
                    self.pair_up(targets, part, changes, stores);
                }
            }
        }
    }

    fn assign_through_lists(
        &mut self,
        var: Var,
        target: Assignee,
        op: Option<Operator>,
        value: Expr,
        span: Span,
    ) -> StmtKind {
        let ty = target.ty;
        let path: Vec<Expr> = target.path.into_iter().map(|step| step.1).collect();
        let old = (op.is_some() && !path.is_empty()).then(|| self.new_var(ty));
        let value = self.new_value(
            op,
            Expr::variable(old.unwrap_or(var), ty, target.span),
            value,
            span,
        );
        // Where the target is read: for `xs[i] = xs[i] + …`, the span of each item on the right.
        let read_at = std::cell::Cell::new(Vec::new());
        let is_target = |expr: &Expr| match old {
            Some(old) => matches!(expr.kind, ExprKind::Var(same) if same == old),
            None => self
                .same_item(expr, var, &path)
                .map(|spans| read_at.set(spans))
                .is_some(),
        };
        match modification(&value, &is_target) {
            Some((how, operand)) => {
                let places = if old.is_some() {
                    path.iter().map(|at| at.span).collect()
                } else {
                    read_at.take()
                };
                StmtKind::Modify(Box::new(Modify {
                    var,
                    path,
                    places,
                    how,
                    operand,
                }))
            }
            None if path.is_empty() => StmtKind::Set(var, Box::new(value)),
            None => StmtKind::SetItem(Box::new(SetItem {
                var,
                path,
                old,
                value,
            })),
        }
    }

    /// If an expression is that item of the variable, written the same way and sure to be the same
    /// again: each item's span.
    fn same_item(&self, expr: &Expr, var: Var, path: &[Expr]) -> Option<Vec<Span>> {
        let Some((last, before)) = path.split_last() else {
            return matches!(expr.kind, ExprKind::Var(same) if same == var).then(Vec::new);
        };
        let [list, at] = expr.args_of(Data::Item)? else {
            return None;
        };
        let same = self.sources.text(at.span) == self.sources.text(last.span)
            && !at.effects.meets(Effects::UNREPEATABLE);
        Some(
            [
                self.same_item(list, var, before).filter(|_| same)?,
                vec![expr.span],
            ]
            .concat(),
        )
    }
}

/// Whether a function in the operand may change the target, which must then be read before it.
fn may_interfere(operand: &Expr) -> bool {
    operand.effects.meets(Effects::CALLS)
        && operand
            .effects
            .meets(Effects::ASSIGNS.with(Effects::CHANGES_POSITION))
}

/// For a value such as `get(m, k, []) + [x]`: the entry, and what is appended.
fn appended_entry(value: &Expr) -> Option<(Expr, Expr)> {
    let entry = std::cell::Cell::new(None);
    let is_entry = |expr: &Expr| {
        let is_entry = expr
            .args_of(Data::Get)
            .or(expr.args_of(Data::Lookup))
            .is_some();
        entry.set(is_entry.then(|| expr.clone()));
        is_entry
    };
    let (how, more) = modification(value, &is_entry)?;
    let entry = entry
        .take()
        .filter(|entry| how == Modification::Append && entry.ty == value.ty)?;
    Some((entry, more))
}

/// How a new value can be made in place from the old one, if that is its first operand.
fn modification(value: &Expr, is_old: &dyn Fn(&Expr) -> bool) -> Option<(Modification, Expr)> {
    if let ExprKind::Template(parts) = &value.kind {
        let rest = parts.split_first().filter(|(first, _)| is_old(first))?.1;
        return Some((
            Modification::Append,
            Expr {
                kind: ExprKind::Template(rest.into()),
                ..*value
            },
        ));
    }
    Modification::ALL
        .into_iter()
        .find_map(|how| match value.args_of(how.builtin())? {
            [first, operand] if is_old(first) => Some((how, operand.clone())),
            [first, operand] => {
                // In `t + a + b` the whole of `a + b` is appended, and likewise for sets.
                let (_, earlier) = modification(first, is_old).filter(|inner| inner.0 == how)?;
                let joins = if how == Modification::Append {
                    how
                } else {
                    Modification::Include
                };
                let kind = ExprKind::Builtin(joins.builtin(), Box::new([earlier, operand.clone()]));
                Some((
                    how,
                    Expr {
                        kind,
                        ty: operand.ty,
                        ..*value
                    },
                ))
            }
            _ => None,
        })
}
