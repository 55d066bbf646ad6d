//! Lists, tuples and maps as they are written, and indexes into them.

use super::alter::Use;
use super::convert::{Fit, list_of};
use super::infer::Condition;
use super::{Checker, poison};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{
    Builtin, Clause, Comprehension, Conversion, Data, Expr, ExprKind, Iterable, Measure, effects_of,
};
use crate::lang::syntax::ast;
use crate::model::grid::Shared;
use crate::model::value::{Type, Value};

impl Checker<'_> {
    pub(super) fn list(&mut self, items: &[ast::Expr], span: Span) -> Expr {
        let items = items.iter().map(|item| self.value(item)).collect();
        self.list_of_values(items, span)
    }

    pub(super) fn list_of_values(&mut self, items: Vec<Expr>, span: Span) -> Expr {
        let ty = self
            .common_type(items.iter())
            .or(items.first().map(|first| first.ty))
            .unwrap_or_else(|| self.scope.unknowns.fresh());
        let items: Vec<Expr> = items
            .into_iter()
            .map(|item| self.convert(item, ty))
            .collect();
        if items.iter().any(|item| item.ty == Type::Error) {
            poison(span)
        } else {
            list_of(items, ty.list(), span)
        }
    }

    pub(super) fn tuple(&mut self, parts: &[ast::Expr], span: Span) -> Expr {
        tuple_of(parts.iter().map(|part| self.value(part)).collect(), span)
    }

    pub(super) fn map(&mut self, entries: &ast::Expr, span: Span) -> Expr {
        let entries = self.value(entries);
        match entries.ty.item() {
            Some(Type::Unknown(_)) => {
                let ty = Type::map(self.scope.unknowns.fresh(), self.scope.unknowns.fresh());
                Expr::constant(Value::Map(Shared::default()), ty, span)
            }
            Some(Type::Tuple(parts)) if self.is_ordered(parts[0], "be a key", span) => Expr::of(
                Data::MapOf,
                vec![entries],
                Type::map(parts[0], parts[1]),
                span,
            ),
            _ => poison(span),
        }
    }

    /// Reports a type whose values cannot do `what`, for want of an order.
    pub(super) fn is_ordered(&mut self, ty: Type, what: &'static str, span: Span) -> bool {
        self.meets(ty, Condition::Ordered(what), span)
    }

    pub(super) fn key(&mut self, key: Expr, ty: Type) -> Expr {
        let key = self.convert(key, ty);
        if self.is_ordered(key.ty, "be a key", key.span) {
            key
        } else {
            poison(key.span)
        }
    }

    /// Something to loop over, and the type of its items.
    pub(super) fn iterable(&mut self, expr: &ast::Expr) -> (Iterable, Type) {
        let items = self.value(expr);
        match items.ty {
            Type::List(&item) if let Some([low, high]) = items.args_of(Data::Range) => {
                (Iterable::Range(Box::new([low.clone(), high.clone()])), item)
            }
            Type::List(&item) => (Iterable::List(items), item),
            Type::Error => (Iterable::List(items), Type::Error),
            Type::Map(parts) => {
                let entry = Type::tuple(parts.to_vec());
                (
                    Iterable::List(Expr::of(
                        Data::Entries,
                        vec![items],
                        entry.list(),
                        expr.span,
                    )),
                    entry,
                )
            }
            Type::Text => {
                let args = vec![
                    items,
                    Expr::constant(Value::text(""), Type::Text, expr.span),
                ];
                (
                    Iterable::List(Expr::of(Data::Split, args, Type::Text.list(), expr.span)),
                    Type::Text,
                )
            }
            ty if self.covers_cells(ty) => (
                Iterable::Cells(self.convert(items, Type::Cells)),
                Type::Cell,
            ),
            ty => {
                let problem = Problem::new(
                    Code::TypeMismatch,
                    format!("expected a list or cells, found {}", ty.described()),
                );
                let help = match ty {
                    Type::Layer => {
                        "`numbers[all]` is the list of a layer's numbers, and `numbers > 0` some of its cells"
                    }
                    Type::Int => "`1..n` is the list of the numbers from 1 to n",
                    Type::Tuple(_) => {
                        "a tuple is taken apart by `let (a, b) = t`; a list is written `[a, b]`"
                    }
                    _ => "`[x]` is a list of one",
                };
                (
                    Iterable::List(self.fail(problem.help(help), expr.span)),
                    Type::Error,
                )
            }
        }
    }

    pub(super) fn comprehension(
        &mut self,
        item: &ast::Expr,
        clauses: &[ast::Clause],
        span: Span,
    ) -> Expr {
        let comprehension = self.nested(|this| {
            let clause = |clause: &ast::Clause| {
                let (items, ty) = this.iterable(&clause.items);
                let (var, unpacking) = this.loop_variable(&clause.pattern, ty);
                let condition = clause
                    .condition
                    .as_ref()
                    .map(|condition| this.expect(condition, Type::Bool));
                Clause {
                    var,
                    items,
                    unpacking,
                    condition,
                }
            };
            let clauses = clauses.iter().map(clause).collect();
            Comprehension {
                clauses,
                item: this.value(item),
            }
        });
        let ty = if comprehension.item.ty == Type::Error {
            Type::Error
        } else {
            comprehension.item.ty.list()
        };
        self.node(ExprKind::Comprehension(Box::new(comprehension)), ty, span)
    }

    pub(super) fn index(&mut self, items: &ast::Expr, at: &ast::Expr, span: Span) -> Expr {
        self.note(Use::Indexes, items);
        let items = self.value(items);
        let at = self.value(at);
        let at = self.subscript(items.ty, at);
        self.item(items, at, span)
    }

    /// Converts what stands between the brackets after a value of that type.
    pub(super) fn subscript(&mut self, ty: Type, at: Expr) -> Expr {
        match self.scope.resolve(ty) {
            Type::Map(&[key, _]) => self.key(at, key),
            Type::Layer => self.layer_subscript(at),
            Type::Tuple(parts) => match at.as_const() {
                Some(&Value::Int(n)) if (0..parts.len() as i64).contains(&n) => at,
                _ if at.ty == Type::Error => at,
                _ => {
                    let message = format!(
                        "a part of {} is named by a written number from 0 to {}",
                        ty.described(),
                        parts.len() - 1
                    );
                    let help =
                        "its parts may differ in type; for an index that is worked out, use a list";
                    self.fail(
                        Problem::new(Code::TypeMismatch, message).help(help),
                        at.span,
                    )
                }
            },
            Type::Error => at,
            _ => {
                let ty = if at.ty.depth() > 0 {
                    Type::List(&Type::Int)
                } else {
                    Type::Int
                };
                self.convert(at, ty)
            }
        }
    }

    /// `at` has been through [`Self::subscript`].
    pub(super) fn item(&mut self, items: Expr, at: Expr, span: Span) -> Expr {
        let (builtin, ty): (Builtin, _) = match self.scope.resolve(items.ty) {
            Type::Cells if at.ty.depth() > 0 => {
                let cells = self.convert(items, Type::List(&Type::Cell));
                return self.item(cells, at, span);
            }
            ty @ (Type::List(_) | Type::Text)
                if let Some([first, last]) = at.args_of(Data::Range) =>
            {
                return Expr::of(
                    Data::Slice,
                    vec![items, first.clone(), last.clone()],
                    ty,
                    span,
                );
            }
            ty @ (Type::List(_) | Type::Text) if at.ty.depth() > 0 => (Data::Pick.into(), ty),
            Type::List(item) => (Data::Item.into(), *item),
            ty @ (Type::Text | Type::Error) => (Data::Character.into(), ty),
            Type::Cells => (Measure::Nth.into(), Type::Cell),
            Type::Map(&[_, value]) => (Data::Lookup.into(), value),
            Type::Tuple(_) | Type::Layer if at.ty == Type::Error => return at,
            Type::Layer => (
                if at.ty == Type::Cell {
                    Data::Number
                } else {
                    Data::Numbers
                }
                .into(),
                super::layers::numbers_at(&at),
            ),
            Type::Tuple(_) => {
                return self.part(
                    items,
                    crate::base::limits::as_size(at.as_const().map_or(0, Value::as_int)),
                    span,
                );
            }
            ty => {
                let problem = Problem::new(
                    Code::TypeMismatch,
                    format!("{} has no items to index", ty.described()),
                );
                return self.fail(problem.help(no_items(ty)), items.span);
            }
        };
        self.effect(builtin.effects(), items.span);
        let item = Expr::of(builtin, vec![items, at], ty, span);
        Expr {
            effects: item.effects.with(builtin.effects()),
            ..item
        }
    }

    /// The parts of a tuple, a list or a map that is written out, which can be converted one by
    /// one.
    pub(super) fn literal_parts(&self, expr: &Expr) -> Option<Vec<Expr>> {
        let types = self.scope.resolve(expr.ty).parts().iter().cycle();
        let constant = |(value, &ty)| Expr::constant(value, ty, expr.span);
        Some(match &expr.kind {
            ExprKind::Tuple(parts) | ExprKind::List(parts) => parts.to_vec(),
            ExprKind::Const(Value::Tuple(parts)) => {
                parts.iter().cloned().zip(types).map(constant).collect()
            }
            ExprKind::Const(Value::List(items)) => items.iter().zip(types).map(constant).collect(),
            ExprKind::Comprehension(list) => vec![list.item.clone()],
            _ => expr.args_of(Data::MapOf)?.to_vec(),
        })
    }

    /// Each of those parts with the type that it needs, if what is wanted has its shape and holds a
    /// tuple or a map.
    pub(super) fn parts_for(&self, expr: &Expr, want: Type) -> Option<Vec<(Expr, Type)>> {
        let want = self.scope.resolve(want);
        if want.leaf().parts().is_empty() || !want.has_shape_of(self.scope.resolve(expr.ty)) {
            return None;
        }
        let types = if let Type::Map(parts) = want {
            vec![Type::tuple(parts.to_vec()).list()]
        } else {
            want.parts().to_vec()
        };
        Some(
            self.literal_parts(expr)?
                .into_iter()
                .zip(types.into_iter().cycle())
                .collect(),
        )
    }

    /// In a tuple a piece is a kind, and never its cells.
    pub(super) fn fits_as_part(&self, part: &Expr, want: Type) -> bool {
        let is_kind = matches!(part.ty.leaf(), Type::Piece | Type::Mark);
        self.conversion(part, want).is_some_and(|fit| {
            !(is_kind && matches!(fit, Fit::By(Conversion::Covered | Conversion::Located)))
        })
    }

    pub(super) fn convert_parts(
        &mut self,
        expr: Expr,
        parts: Vec<(Expr, Type)>,
        want: Type,
    ) -> Expr {
        let convert = |(part, ty): (Expr, Type)| {
            if self.fits_as_part(&part, ty) || self.parts_for(&part, ty).is_some() {
                self.convert(part, ty)
            } else {
                self.fail(self.mismatch(&part, ty), part.span)
            }
        };
        let mut parts: Vec<Expr> = parts.into_iter().map(convert).collect();
        let ty = self.scope.resolve(want);
        let span = expr.span;
        match (ty, expr.kind) {
            _ if parts.iter().any(|part| part.ty == Type::Error) => poison(span),
            (_, ExprKind::Comprehension(list)) => {
                let effects = expr.effects.with(parts[0].effects);
                Expr {
                    kind: ExprKind::Comprehension(Box::new(Comprehension {
                        item: parts.remove(0),
                        ..*list
                    })),
                    ty,
                    effects,
                    span,
                }
            }
            (Type::Tuple(_), _) => tuple_of(parts, span),
            (Type::Map(_), _) => Expr::of(Data::MapOf, parts, ty, span),
            _ => list_of(parts, ty, span),
        }
    }
}

fn no_items(ty: Type) -> &'static str {
    match ty {
        Type::Unknown(_) => {
            "its type is not known yet: put an item in first, or unpack it with `let (a, b) = …`"
        }
        _ => {
            "lists, cells, text, tuples, maps and layers do; a list after a word needs a space before its `[`"
        }
    }
}

/// A tuple of checked parts, made a constant if they all are.
fn tuple_of(parts: Vec<Expr>, span: Span) -> Expr {
    let ty = Type::tuple(parts.iter().map(|part| part.ty).collect());
    match parts
        .iter()
        .map(|part| part.as_const().cloned())
        .collect::<Option<Vec<_>>>()
    {
        _ if ty.is_wrong() => poison(span),
        Some(values) => Expr::constant(Value::tuple(values), ty, span),
        None => Expr {
            effects: effects_of(&parts),
            kind: ExprKind::Tuple(parts.into()),
            ty,
            span,
        },
    }
}
