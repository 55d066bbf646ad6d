//! Expressions, other than operators and calls.

use super::names::built_in_value;
use super::scope::Binding;
use super::{Checker, poison};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::{budget, limits};
use crate::lang::ir::{Block, Data, Effects, Expr, ExprKind, If, SIGNATURES};
use crate::lang::syntax::{KEYWORDS, ast};
use crate::model::grid::{Cell, Dir};
use crate::model::value::{Scalar, Type, Value};

impl Checker<'_> {
    /// An expression that must give a value.
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Expr {
        let checked = self.expression(expr);
        if checked.ty != Type::Nothing {
            return checked;
        }
        let problem = Problem::new(Code::TypeMismatch, "this gives no value");
        self.fail(
            problem.help("a function that gives one says its type, as in `fn f() -> int`"),
            expr.span,
        )
    }

    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Expr {
        let outer = std::mem::take(&mut self.effects);
        let mut checked = budget::deeper(|| self.dispatch(expr));
        self.effects = self.effects.with(outer);
        checked.ty = self.known(checked.ty, expr.span);
        self.note_cells_in(&checked);
        if checked.ty.is_wrong() {
            poison(expr.span)
        } else {
            checked
        }
    }

    /// A type with all that is known of it, if that is within the limits.
    pub(super) fn known(&mut self, ty: Type, span: Span) -> Type {
        let ty = self.scope.resolve(ty);
        let within = limits::NESTING
            .check(ty.nesting())
            .and_then(|()| limits::TYPE_SIZE.check(ty.size()));
        within.map_or_else(|problem| self.fail(problem, span).ty, |()| ty)
    }

    fn dispatch(&mut self, expr: &ast::Expr) -> Expr {
        use ast::ExprKind as E;
        let span = expr.span;
        match &expr.kind {
            E::Int(n) => Expr::constant(Value::Int(*n), Type::Int, span),
            E::Bool(holds) => Expr::constant(Value::Bool(*holds), Type::Bool, span),
            E::Text { text, verbatim } => {
                Expr::constant(Value::text_from(text.clone(), *verbatim), Type::Text, span)
            }
            E::Template(parts) => {
                let parts = parts.iter().map(|part| self.value(part)).collect();
                self.node(ExprKind::Template(parts), Type::Text, span)
            }
            E::Name(name) => self.name(name, span),
            E::Group(inner) => Expr {
                span,
                ..self.expression(inner)
            },
            E::List(items) => self.list(items, span),
            E::Tuple(parts) => self.tuple(parts, span),
            E::Map(entries) => self.map(entries, span),
            E::Comprehension { item, clauses } => self.comprehension(item, clauses, span),
            E::If { arms, otherwise } => self.choice(arms, otherwise.as_ref(), None, span),
            E::Not(operand) => {
                let operand = self.expect(operand, Type::Bool);
                self.node(ExprKind::Not(Box::new(operand)), Type::Bool, span)
            }
            E::Negate(operand) => self.negate(operand, span),
            E::Binary(op, left, right) => {
                let left = self.value(left);
                let right = self.value(right);
                self.binary(*op, left, right, span)
            }
            E::Index(items, at) => self.index(items, at, span),
            E::Call(name, args) => self.call(*name, args, span),
            E::Legal(command) => self.legal(command, span),
        }
    }

    pub(super) fn name(&mut self, name: &str, span: Span) -> Expr {
        self.with_index(|index, names| index.note_visible(span, names));
        let (kind, ty, effects) = match self.lookup_at(name, span) {
            Some(Binding::Variable {
                var, ty, mutable, ..
            }) => {
                let changes = self.note_use(var, ty, span) && mutable;
                (
                    ExprKind::Var(var),
                    ty,
                    if changes {
                        Effects::VARIABLES
                    } else {
                        Effects::NONE
                    },
                )
            }
            Some(Binding::Piece(piece, _)) => (
                ExprKind::Const(Value::Piece(piece)),
                Type::Piece,
                Effects::WORLD,
            ),
            Some(Binding::Mark(mark, _)) => (
                ExprKind::Const(Value::Mark(mark)),
                Type::Mark,
                Effects::WORLD,
            ),
            Some(Binding::Fence(fence, _)) => (
                ExprKind::Const(Value::Fence(fence)),
                Type::Fence,
                Effects::WORLD,
            ),
            Some(Binding::State(slot, ty, _)) => {
                let kind = if Scalar::of(ty).is_some() {
                    ExprKind::State(slot)
                } else {
                    ExprKind::ValueState(slot)
                };
                (kind, ty, Effects::WORLD.with(Effects::READS))
            }
            Some(Binding::Layer(slot, _)) => (
                ExprKind::Layer(slot),
                Type::Layer,
                Effects::WORLD.with(Effects::READS),
            ),
            Some(Binding::Gone(declared)) => {
                let problem = Problem::new(
                    Code::UnknownName,
                    format!("`{name}` belonged to a world that has been replaced"),
                );
                return self.fail(
                    problem
                        .note_at("declared at", declared)
                        .help("declare it again, after the `use`"),
                    span,
                );
            }
            None if self.scope.assumed_declared.contains(name) => return poison(span),
            None => match built_in_value(name) {
                Some(found) => found,
                None => return self.unknown_name(name, span),
            },
        };
        if let ExprKind::Const(Value::Cell(cell)) = kind
            && cell != Cell::OUTSIDE
        {
            return self.named_cell(cell, name, span);
        }
        self.effect(effects, span);
        self.node(kind, ty, span)
    }

    pub(super) fn unknown_name(&mut self, name: &str, span: Span) -> Expr {
        if self.names().is_assumed(name) {
            return poison(span);
        }
        let problem = Problem::new(Code::UnknownName, format!("unknown name `{name}`"));
        let problem = if self.names().is_function(name) {
            problem.help(format!(
                "`{name}` is a function: call it as `{name}(…)`, with no space before the bracket"
            ))
        } else if KEYWORDS.contains(&name) {
            problem.help(format!("`{name}` starts a statement, and is not a value"))
        } else if name
            .strip_suffix('0')
            .is_some_and(|column| Cell::parse(&format!("{column}1")).is_some())
        {
            problem.help("rows count from 1")
        } else {
            let locals = self.locals.names();
            let built_in = SIGNATURES
                .iter()
                .map(|row| row.name)
                .chain(Dir::NAMES)
                .chain(["true", "false"]);
            problem.suggest(
                name,
                locals
                    .chain(self.scope.declared_names())
                    .chain(built_in)
                    .chain(KEYWORDS.iter().copied()),
            )
        };
        self.fail(problem, span)
    }

    /// An `if` that gives a value, of the type `want` if that is known.
    pub(super) fn choice(
        &mut self,
        arms: &[(ast::Expr, ast::Block)],
        otherwise: Option<&ast::Block>,
        want: Option<Type>,
        span: Span,
    ) -> Expr {
        let arm = |(condition, then): &(ast::Expr, ast::Block)| {
            (
                self.expect(condition, Type::Bool),
                self.value_block(then, want),
            )
        };
        let arms = arms.iter().map(arm).collect();
        let Some(otherwise) = otherwise else {
            let problem = Problem::new(
                Code::TypeMismatch,
                "this `if` gives no value when its condition is false",
            );
            return self.fail(problem.help("add `else { … }`"), span);
        };
        let mut choice = If {
            arms,
            otherwise: self.value_block(otherwise, want),
        };
        let values = || {
            choice
                .arms
                .iter()
                .map(|arm| &arm.1)
                .chain([&choice.otherwise])
                .filter_map(|block| block.value.as_ref())
        };
        let ty = want
            .or_else(|| self.common_type(values()))
            .or(values().next().map(|first| first.ty))
            .unwrap_or(Type::Nothing);
        let blocks = choice
            .arms
            .iter_mut()
            .map(|arm| &mut arm.1)
            .chain([&mut choice.otherwise]);
        blocks.for_each(|block: &mut Block| {
            block.value = block.value.take().map(|value| self.convert(value, ty))
        });
        self.node(ExprKind::If(Box::new(choice)), ty, span)
    }

    /// A cell by its name. Where only the run can tell whether it is a slip, the run is asked to.
    fn named_cell(&mut self, cell: Cell, name: &str, span: Span) -> Expr {
        let constant = Expr::constant(Value::Cell(cell), Type::Cell, span);
        if self.sources.get(span.source).is_library() {
            return constant;
        }
        self.named_cells.note_cell(cell, span);
        match self.named_cells.namesake(name) {
            Some(meant) if !self.scope.extent.is_known() => {
                let meant = Expr::constant(Value::text(meant), Type::Text, span);
                self.effect(Effects::READS, span);
                self.node(
                    ExprKind::Builtin(Data::NamedCell.into(), Box::new([constant, meant])),
                    Type::Cell,
                    span,
                )
            }
            _ => constant,
        }
    }
}
