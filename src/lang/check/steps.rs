//! `cells + d in x`, which is false if a cell would leave the board. The sum alone just loses such
//! cells.

use super::Checker;
use super::pattern::Steps;
use crate::base::diagnostic::Span;
use crate::lang::ir::{Builtin, Conversion, Effects, Expr, ExprKind, If, Measure, Sets, Words};
use crate::model::value::Type;

/// What a chain of steps needs worked out first, and the conditions that each of them stays on the
/// board.
#[derive(Default)]
struct Guards {
    pinned: Steps,
    conditions: Vec<Expr>,
    /// The other side of `in` may change what the steps read.
    pin_all: bool,
}

impl Checker<'_> {
    /// `moved` is a [`Sets::Step`], and `test` gives the `in` of it.
    pub(super) fn stepped_in(
        &mut self,
        moved: Expr,
        later: Effects,
        span: Span,
        test: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let mut guards = Guards {
            pin_all: later.meets(Effects::UNREPEATABLE),
            ..Guards::default()
        };
        guards.pin_all |= moved.effects.meets(Effects::UNREPEATABLE);
        let moved = self.guard_steps(moved, &mut guards);
        let mut whole = test(self, moved);
        for condition in guards.conditions {
            whole = self.node(
                ExprKind::And(Box::new([whole, condition])),
                Type::Bool,
                span,
            );
        }
        if guards.pinned.statements.is_empty() {
            return whole;
        }
        let block = If {
            arms: Vec::new(),
            otherwise: guards.pinned.block(Some(whole)),
        };
        self.node(ExprKind::If(Box::new(block)), Type::Bool, span)
    }

    /// The same cells, in a form that can be worked out twice.
    fn guard_steps(&mut self, cells: Expr, guards: &mut Guards) -> Expr {
        let span = cells.span;
        if let Some([from, dir]) = cells.args_of(Sets::Step) {
            let from = self.guard_steps(from.clone(), guards);
            let dir = self.repeatable(dir.clone(), guards);
            let args = Box::new([from, dir]);
            guards.conditions.push(self.node(
                ExprKind::Builtin(Measure::Stays.into(), args.clone()),
                Type::Bool,
                span,
            ));
            return Expr {
                kind: ExprKind::Builtin(Sets::Step.into(), args),
                ..cells
            };
        }
        if let Some(list) = cells
            .converted(Conversion::Covered)
            .filter(|list| list.ty == Type::List(&Type::Cell))
        {
            // A list, unlike a set, can hold a cell that is off the board already.
            let list = self.repeatable(list.clone(), guards);
            let board = self.node(
                ExprKind::Builtin(Sets::All.into(), Box::new([])),
                Type::Cells,
                span,
            );
            let on_board =
                ExprKind::Builtin(Measure::ContainsAll.into(), Box::new([list.clone(), board]));
            guards
                .conditions
                .push(self.node(on_board, Type::Bool, span));
            return Expr {
                kind: ExprKind::Convert(Conversion::Covered, Box::new(list)),
                ..cells
            };
        }
        self.repeatable(cells, guards)
    }

    fn repeatable(&mut self, value: Expr, guards: &mut Guards) -> Expr {
        if is_cheap(&value) && !guards.pin_all {
            value
        } else {
            self.pin(value, &mut guards.pinned)
        }
    }
}

/// Whether naming it twice costs less than keeping it.
fn is_cheap(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::State(_) | ExprKind::ValueState(_) => {
            true
        }
        ExprKind::Convert(_, operand) => is_cheap(operand),
        ExprKind::Builtin(Builtin::Words(Words::ScaleDir), args) => args.iter().all(is_cheap),
        ExprKind::Builtin(_, args) => args.is_empty(),
        _ => false,
    }
}
