//! Layers: reading them, comparing them and writing to them.

use super::Checker;
use super::alter::{Assignee, Changes, Root};
use super::operator::{arithmetic, comparison};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{Alteration, Data, Effects, Expr, Sets, Write};
use crate::lang::syntax::ast::Operator;
use crate::model::value::{Type, Value};

const INTS: Type = Type::List(&Type::Int);

/// What stands for the cells, where all of a layer is meant.
fn whole(span: Span) -> Expr {
    Expr::constant(Value::Nothing, Type::Nothing, span)
}

pub(super) fn all_numbers(layer: Expr) -> Expr {
    let span = layer.span;
    Expr::of(Data::Numbers, vec![layer, whole(span)], INTS, span)
}

/// The type of a layer's subscript, once that has been converted.
pub(super) fn numbers_at(cells: &Expr) -> Type {
    if cells.ty == Type::Cell {
        Type::Int
    } else {
        INTS
    }
}

impl Assignee {
    /// Whether it is a layer of the position, or some cells of any layer.
    pub fn is_in_layer(&self) -> bool {
        matches!(self.root, Root::Layer(_))
            || self.path.last().is_some_and(|step| step.0 == Type::Layer)
    }
}

impl Checker<'_> {
    /// What stands between the brackets after a layer, as a cell, a list of cells or a set.
    pub(super) fn layer_subscript(&mut self, at: Expr) -> Expr {
        let ty = [Type::Cell, Type::List(&Type::Cell)]
            .into_iter()
            .find(|&ty| self.scope.unknowns.agree(at.ty, ty));
        if ty.is_none() && !self.covers_cells(at.ty) {
            let problem = Problem::new(
                Code::TypeMismatch,
                format!("a layer is indexed by cells, not by {}", at.ty.described()),
            );
            return self.fail(
                problem.help("`cell(col, row)` makes a cell of two numbers, which count from 1"),
                at.span,
            );
        }
        self.convert(at, ty.unwrap_or(Type::Cells))
    }

    /// `dust > 4` and its like, if it is one.
    pub(super) fn compared_layer(
        &mut self,
        op: Operator,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Option<Expr> {
        let (layer, number, test) = match comparison(op)? {
            test if left.ty == Type::Layer => (left, right, test),
            test => (right, left, test.mirrored()),
        };
        (layer.ty == Type::Layer && self.is(number, Type::Int)).then(|| {
            let test = Expr::constant(Value::Int(test.bits()), Type::Int, span);
            let args = vec![layer.clone(), self.convert(number.clone(), Type::Int), test];
            self.effect(Effects::READS, span);
            self.node(
                Expr::of(Sets::Compared, args, Type::Cells, span).kind,
                Type::Cells,
                span,
            )
        })
    }

    /// Converts what is written to a layer: several cells take one number or one each.
    pub(super) fn numbers_for(
        &mut self,
        target: &Assignee,
        op: Option<Operator>,
        value: Expr,
    ) -> Expr {
        let name = crate::base::wording::clip(self.sources.text(target.span), 40);
        let (message, help) = match (target.ty, value.ty, op) {
            (Type::Layer, Type::Int, _) | (Type::Layer, _, Some(_)) => (
                "a whole layer is assigned only another layer".into(),
                format!(
                    "write `{name}[all] {}= n`",
                    op.map_or("", Operator::spelling)
                ),
            ),
            (INTS, Type::List(_), Some(op)) => (
                format!("`{}=` takes one number for all of the cells", op.spelling()),
                "for one each, write a loop".into(),
            ),
            (INTS, Type::List(_), None) => return self.convert(value, INTS),
            (INTS, ..) => return self.convert(value, Type::Int),
            (ty, ..) => return self.convert(value, ty),
        };
        self.fail(
            Problem::new(Code::TypeMismatch, message).help(help),
            value.span,
        )
    }

    /// The value has been through [`Self::numbers_for`].
    pub(super) fn write_numbers(
        &mut self,
        mut target: Assignee,
        op: Option<Operator>,
        value: Expr,
        changes: &mut Changes,
    ) {
        let how = op.and_then(arithmetic);
        let cells = target.path.pop().map_or(whole(target.span), |step| step.1);
        match target.root {
            Root::Layer(layer) if cells.ty == Type::Cell => changes.writes.push(Write::Number {
                layer,
                cell: cells,
                how,
                value,
            }),
            Root::Layer(layer) => changes.writes.push(Write::Numbers {
                layer,
                cells,
                how,
                value,
            }),
            _ => self.change(
                target,
                Alteration::Numbers(how),
                vec![cells, value],
                changes,
            ),
        }
    }
}
