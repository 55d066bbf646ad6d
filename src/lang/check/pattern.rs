//! `let`, `var` and `for`, and the names that they give to the parts of a tuple.

use super::{Checker, poison};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{Block, Expr, ExprKind, Stmt, StmtKind, Var};
use crate::lang::syntax::ast::Pattern;
use crate::model::value::Type;

/// One statement of the script as several, and the variables with no name that those need.
#[derive(Default)]
pub(super) struct Steps {
    pub statements: Vec<Stmt>,
    temporaries: Vec<Var>,
}

impl Steps {
    pub fn set(&mut self, var: Var, value: Expr) {
        self.statements.push(Stmt {
            span: value.span,
            kind: StmtKind::Set(var, Box::new(value)),
        });
    }

    pub fn block(self, value: Option<Expr>) -> Block {
        let holders = self
            .temporaries
            .into_iter()
            .filter(|var| var.scalar.is_none())
            .collect();
        Block {
            statements: self.statements,
            value,
            holders,
        }
    }

    pub fn statement(mut self) -> StmtKind {
        match (&self.statements[..], &self.temporaries[..]) {
            ([_], []) => self.statements.remove(0).kind,
            _ => StmtKind::Block(Box::new(self.block(None))),
        }
    }
}

impl Checker<'_> {
    pub(super) fn temporary(&mut self, value: Expr, steps: &mut Steps) -> Var {
        let var = self.new_var(value.ty);
        steps.temporaries.push(var);
        steps.set(var, value);
        var
    }

    /// Has a value worked out now, and gives what stands for it from then on.
    pub(super) fn pin(&mut self, value: Expr, steps: &mut Steps) -> Expr {
        let ty = value.ty;
        let span = value.span;
        if value.as_const().is_some() {
            value
        } else {
            Expr::variable(self.temporary(value, steps), ty, span)
        }
    }

    pub(super) fn binding(&mut self, pattern: &Pattern, value: Expr, mutable: bool) -> StmtKind {
        let mut steps = Steps::default();
        self.unpack(pattern, value, mutable, &mut steps, &mut Vec::new());
        steps.statement()
    }

    /// The variable of a loop over items of that type, and what must come first in each round.
    pub(super) fn loop_variable(&mut self, pattern: &Pattern, ty: Type) -> (Var, Vec<Stmt>) {
        let var = self.new_var(ty);
        let kind = match *pattern {
            Pattern::Name(name) => {
                self.bind(name.text, var, ty, false, name.span);
                return (var, Vec::new());
            }
            Pattern::Parts(_, span) => Stmt {
                kind: self.binding(pattern, Expr::variable(var, ty, span), false),
                span,
            },
        };
        (var, vec![kind])
    }

    fn unpack<'s>(
        &mut self,
        pattern: &Pattern<'s>,
        value: Expr,
        mutable: bool,
        steps: &mut Steps,
        named: &mut Vec<&'s str>,
    ) {
        let (patterns, span) = match pattern {
            Pattern::Parts(patterns, span) => (patterns, *span),
            Pattern::Name(name) => {
                if named.contains(&name.text) {
                    self.report(
                        Problem::new(
                            Code::Duplicate,
                            format!("`{}` is named twice here", name.text),
                        )
                        .at(name.span),
                    );
                }
                named.push(name.text);
                let var = self.new_var(value.ty);
                self.bind(name.text, var, value.ty, mutable, name.span);
                return steps.set(var, value);
            }
        };
        // The names are all new, so a variable cannot change while it is taken apart.
        let whole = if matches!(value.kind, ExprKind::Var(_) | ExprKind::Tuple(_)) {
            value
        } else {
            self.pin(value, steps)
        };
        for (pattern, part) in patterns
            .iter()
            .zip(self.take_apart(whole, patterns.len(), span))
        {
            match pattern {
                Pattern::Name(name)
                    if name.text == "_" && matches!(part.kind, ExprKind::Part(..)) => {}
                Pattern::Name(name) if name.text == "_" => _ = self.pin(part, steps),
                _ => self.unpack(pattern, part, mutable, steps, named),
            }
        }
    }

    /// The `count` parts of a tuple that is written out, or that costs nothing to name again.
    /// `span` is what wants them.
    pub(super) fn take_apart(&mut self, whole: Expr, count: usize, span: Span) -> Vec<Expr> {
        if let Type::Unknown(_) = self.scope.resolve(whole.ty) {
            let parts = (0..count).map(|_| self.scope.unknowns.fresh()).collect();
            self.scope.unknowns.unify(whole.ty, Type::tuple(parts));
        }
        match self.scope.resolve(whole.ty) {
            Type::Tuple(types) if types.len() == count => {
                return self.literal_parts(&whole).unwrap_or_else(|| {
                    (0..count)
                        .map(|n| self.part(whole.clone(), n, whole.span))
                        .collect()
                });
            }
            ty if ty.is_wrong() => {}
            ty => {
                let shape = crate::base::wording::clip(self.sources.text(span), 60);
                let message = format!(
                    "`{shape}` takes a tuple of {count} parts, and this is {}",
                    ty.described()
                );
                let help = match ty {
                    Type::Tuple(_) => "give each part a name, or `_` to ignore it",
                    Type::List(_) => "a list has no fixed length: write `(xs[0], xs[1])`",
                    Type::Cell => "a cell's parts are `(col_of(c), row_of(c))`",
                    _ => "a tuple is written `(a, b)`",
                };
                self.report(
                    Problem::new(Code::TypeMismatch, message)
                        .at(span)
                        .help(help),
                );
            }
        }
        vec![poison(span); count]
    }

    /// The tuple must have that part.
    pub(super) fn part(&self, tuple: Expr, n: usize, span: Span) -> Expr {
        let ty = self.scope.resolve(tuple.ty).parts()[n];
        let effects = tuple.effects;
        Expr {
            kind: ExprKind::Part(Box::new(tuple), n as u32),
            ty,
            effects,
            span,
        }
    }
}
