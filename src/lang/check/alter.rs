//! What can be assigned to, and changes to it in place: through maps and tuples, to states, and by
//! `pop_…` and `remove`.
//!
//! A state is changed by way of a copy, which is written back by a command, since the journal must
//! keep the old value.

use super::call::instance;
use super::pattern::Steps;
use super::scope::Binding;
use super::{Checker, poison};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::lang::ir::{
    Alter, Alteration, Command, Effects, Expr, ExprKind, If, Operation, Signature, Stmt, StmtKind,
    Var, Verb, Write, effects_of,
};
use crate::lang::syntax::ast;
use crate::model::value::{End, Scalar, Type};

/// A variable or a state, or a part of one.
#[derive(Clone)]
pub(super) struct Assignee {
    pub root: Root,
    /// The root, as a value.
    pub whole: Expr,
    /// Each subscript, with the type of what it is applied to.
    pub path: Vec<(Type, Expr)>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Root {
    Variable(Var),
    State(u16),
    Layer(u16),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Indexes,
    Assigns,
    /// By `pop_…` or `remove`.
    TakesFrom,
}

/// The changes that one statement makes.
#[derive(Default)]
pub(super) struct Changes {
    pub steps: Steps,
    /// The copy of each state that is changed.
    copies: Vec<(u16, Expr)>,
    pub writes: Vec<Write>,
}

fn root_of<'e, 's>(expr: &'e ast::Expr<'s>) -> &'e ast::Expr<'s> {
    if let ast::ExprKind::Index(items, _) = &expr.kind {
        root_of(items)
    } else {
        expr
    }
}

impl Checker<'_> {
    pub(super) fn note(&mut self, how: Use, target: &ast::Expr) {
        let binding = root_of(target)
            .word()
            .and_then(|name| self.names().lookup(name));
        self.uses
            .extend(binding.map(|binding| (how, binding.span(), target.span)));
    }

    /// Checks one statement, in which what `pop_…` or `remove` changes must not be assigned to or
    /// indexed as well.
    pub(super) fn as_statement<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.uses);
        let checked = check(self);
        let mut uses = std::mem::replace(&mut self.uses, outer);
        uses.sort_by_key(|&(how, declared, _)| (declared, how == Use::TakesFrom));
        for pair in uses.windows(2) {
            if let [
                (how @ (Use::Indexes | Use::Assigns), first, _),
                (Use::TakesFrom, second, span),
            ] = *pair
                && first == second
            {
                let name = self.sources.text(first);
                let verb = if how == Use::Assigns {
                    "assigns to"
                } else {
                    "indexes"
                };
                let problem = Problem::new(
                    Code::Ambiguous,
                    format!("this changes `{name}`, which its own statement {verb}"),
                );
                self.report(
                    problem
                        .at(span)
                        .help("do it in a statement before, as in `let x = pop_first(xs)`"),
                );
            }
        }
        checked
    }

    pub(super) fn target(&mut self, expr: &ast::Expr) -> Option<Assignee> {
        let ast::ExprKind::Index(items, at) = &expr.kind else {
            return self.root(expr);
        };
        let target = self.target(items);
        let at = self.value(at);
        let mut target = target?;
        let at = self.subscript(target.ty, at);
        let ty = match self.scope.resolve(target.ty) {
            _ if at.ty == Type::Error => Type::Error,
            Type::List(_) if target.is_in_layer() => {
                let problem = Problem::new(
                    Code::NotAssignable,
                    "these numbers are a new list, and no part of the layer",
                );
                self.fail(
                    problem.help("name the cell: `numbers[cs[0]] = n`"),
                    items.span,
                )
                .ty
            }
            Type::Layer => super::layers::numbers_at(&at),
            Type::List(_) if at.ty.depth() > 0 => {
                let problem = Problem::new(
                    Code::NotAssignable,
                    "several items of a list cannot be assigned to at once",
                );
                self.fail(
                    problem.help(
                        "assign to them in a loop, or join the pieces of a new list with `+`",
                    ),
                    at.span,
                )
                .ty
            }
            Type::List(&item) | Type::Map(&[_, item]) => item,
            Type::Tuple(parts) => parts[at.as_const().map_or(0, |n| n.as_int() as usize)],
            Type::Error => Type::Error,
            ty => {
                let what = if let Type::Unknown(_) = ty {
                    "a value of an unknown type".into()
                } else {
                    ty.described()
                };
                let problem = Problem::new(
                    Code::TypeMismatch,
                    format!("{what} has no items to assign to"),
                );
                let help = if let Type::Unknown(_) = ty {
                    "put the inner list or map in first, as in `m[a] = get(m, a, [:])`; or use one map, as in `m[(a, b)] += 1`"
                } else {
                    "lists, tuples, maps and layers do"
                };
                self.fail(problem.help(help), expr.span).ty
            }
        };
        target.path.push((self.scope.resolve(target.ty), at));
        Some(Assignee {
            ty,
            span: expr.span,
            ..target
        })
    }

    fn root(&mut self, expr: &ast::Expr) -> Option<Assignee> {
        let name = expr.word().unwrap_or("");
        let span = expr.span;
        let (root, whole) = match self.lookup_at(name, span) {
            Some(Binding::Variable {
                var,
                ty,
                mutable: true,
                ..
            }) => {
                self.note_assignment(var, ty);
                self.note_use(var, ty, span);
                (Root::Variable(var), Expr::variable(var, ty, span))
            }
            Some(Binding::State(slot, ty, _)) => {
                let kind = if Scalar::of(ty).is_some() {
                    ExprKind::State(slot)
                } else {
                    ExprKind::ValueState(slot)
                };
                (
                    Root::State(slot as u16),
                    Expr {
                        kind,
                        ty,
                        effects: Effects::READS,
                        span,
                    },
                )
            }
            Some(Binding::Layer(slot, _)) => (
                Root::Layer(slot),
                Expr {
                    kind: ExprKind::Layer(slot),
                    ty: Type::Layer,
                    effects: Effects::READS,
                    span,
                },
            ),
            other => {
                self.not_assignable(name, other, span);
                return None;
            }
        };
        let ty = self.known(whole.ty, span);
        Some(Assignee {
            root,
            whole: Expr { ty, ..whole },
            path: Vec::new(),
            ty,
            span,
        })
    }

    /// Notes that the statement at `span` changes the target.
    pub(super) fn will_change(&mut self, target: &Assignee, span: Span) {
        let effects = match target.root {
            Root::Variable(var) => Effects::ASSIGNS.with(if var.global {
                Effects::OUTSIDE
            } else {
                Effects::NONE
            }),
            // A cell that is named may be off the board.
            Root::Layer(_)
                if target
                    .path
                    .first()
                    .is_some_and(|step| step.1.ty != Type::Cells) =>
            {
                Effects::WRITES.with(Effects::WORLD).with(Effects::OPERATES)
            }
            Root::State(_) | Root::Layer(_) => Effects::WRITES.with(Effects::WORLD),
        };
        self.effect(effects, span);
    }

    fn not_assignable(&mut self, name: &str, binding: Option<Binding>, span: Span) {
        let problem = Problem::new(
            Code::NotAssignable,
            format!(
                "`{}` cannot be assigned to",
                wording::clip(self.sources.text(span), 40)
            ),
        );
        let problem = match binding {
            Some(variable @ Binding::Variable { .. }) => {
                problem.note_at("declared at", variable.span())
            }
            None if self.names().is_assumed(name) => return,
            None if !name.is_empty() => {
                let problem = Problem::new(
                    Code::UnknownName,
                    format!("there is no variable called `{name}`"),
                );
                let names = self.locals.names().chain(self.scope.declared_names());
                problem
                    .help(format!("declare it with `var {name} = …`"))
                    .suggest(name, names)
            }
            _ => problem
                .help("only a `var`, a `state`, a `layer` or a part of one can be; `==` compares"),
        };
        self.report(problem.at(span));
    }

    /// Has the subscripts worked out now.
    pub(super) fn pin_path(&mut self, target: Assignee, steps: &mut Steps) -> Assignee {
        Assignee {
            path: target
                .path
                .into_iter()
                .map(|(ty, at)| (ty, self.pin(at, steps)))
                .collect(),
            ..target
        }
    }

    /// The change as an expression. Anything that must come before it or after it goes in
    /// `changes`.
    pub(super) fn alter(
        &mut self,
        mut target: Assignee,
        how: Alteration,
        mut operands: Vec<Expr>,
        changes: &mut Changes,
    ) -> Expr {
        let var = match target.root {
            Root::Variable(var) => var,
            Root::Layer(_) => unreachable!("a layer of the position is changed by writes"),
            Root::State(state) => {
                target = self.pin_path(target, &mut changes.steps);
                operands = operands
                    .into_iter()
                    .map(|operand| self.pin(operand, &mut changes.steps))
                    .collect();
                self.copy_of(state, target.whole, changes)
            }
        };
        let ty = if let Alteration::Pop(_) = how {
            self.scope.resolve(target.ty).item().unwrap_or(Type::Error)
        } else {
            Type::Nothing
        };
        let in_map = matches!(target.path.first(), Some((Type::Map(_), _)));
        let path: Vec<Expr> = target.path.into_iter().map(|step| step.1).collect();
        let effects = effects_of(path.iter().chain(&operands)).with(Effects::ASSIGNS);
        Expr {
            kind: ExprKind::Alter(Box::new(Alter {
                var,
                in_map,
                path,
                how,
                operands,
            })),
            ty,
            effects,
            span: target.span,
        }
    }

    /// The variable that stands for a state until the end of the statement. It is first given
    /// `value`.
    pub(super) fn copy_of(&mut self, state: u16, value: Expr, changes: &mut Changes) -> Var {
        if let Some((
            _,
            Expr {
                kind: ExprKind::Var(var),
                ..
            },
        )) = changes.copies.iter().find(|copy| copy.0 == state)
        {
            return *var;
        }
        let value = if let ExprKind::ValueState(slot) = value.kind {
            Expr {
                kind: ExprKind::Taken(slot),
                ..value
            }
        } else {
            value
        };
        let ty = value.ty;
        let span = value.span;
        let var = self.temporary(value, &mut changes.steps);
        changes.copies.push((state, Expr::variable(var, ty, span)));
        var
    }

    pub(super) fn write_state(&self, state: u16, value: Expr) -> Write {
        let is_word = Scalar::of(self.scope.states[state.into()]).is_some();
        if is_word {
            Write::State { state, value }
        } else {
            Write::ValueState { state, value }
        }
    }

    /// Adds the one command that makes all the changes to the position.
    pub(super) fn finish(
        &self,
        Changes {
            mut steps,
            copies,
            mut writes,
        }: Changes,
        span: Span,
    ) -> Steps {
        writes.extend(
            copies
                .into_iter()
                .map(|(state, value)| self.write_state(state, value)),
        );
        if !writes.is_empty() {
            let verb = Verb::Operation(Box::new(Operation::Assign(writes.into())));
            steps.statements.push(Stmt {
                kind: StmtKind::Command(Command {
                    verb,
                    times: 1,
                    tried: false,
                }),
                span,
            });
        }
        steps
    }

    /// `pop_…` or `remove`.
    pub(super) fn alter_call(
        &mut self,
        row: &Signature,
        how: Alteration,
        place: &ast::Expr,
        rest: &[ast::Expr],
        span: Span,
    ) -> Expr {
        self.note(Use::TakesFrom, place);
        let target = self.target(place);
        let operands = rest
            .iter()
            .map(|operand| self.value(operand))
            .collect::<Vec<_>>();
        let Some(target) = target.filter(|target| target.ty != Type::Error) else {
            return poison(span);
        };
        self.will_change(&target, span);
        if let Type::Unknown(_) = self.scope.resolve(target.ty) {
            let [key, item] = [(); 2].map(|()| self.scope.unknowns.fresh());
            self.scope.unknowns.unify(
                target.ty,
                if how == Alteration::Remove {
                    Type::map(key, item)
                } else {
                    item.list()
                },
            );
        }
        let ty = self.scope.resolve(target.ty);
        let Some((parameters, result)) = instance(row, Some(ty)).filter(|_| !target.is_in_layer())
        else {
            let given = if target.is_in_layer() {
                "a layer's numbers".into()
            } else {
                ty.described()
            };
            let problem = Problem::new(
                Code::WrongArguments,
                format!("`{}` cannot be called with {given}", row.name),
            );
            let help = match ty {
                Type::List(_) if how == Alteration::Remove => {
                    "`xs -= [x]` takes every `x` out of a list".into()
                }
                Type::Cells => {
                    "`s -= c` takes a cell out of a set, and `first(s)` is its first".into()
                }
                _ => format!("call it as `{row}`"),
            };
            return self.fail(problem.help(help), span);
        };
        if how == Alteration::Pop(End::Least) && !self.is_ordered(result, "be the least", span) {
            return poison(span);
        }
        let keys = operands
            .into_iter()
            .map(|key| self.key(key, parameters[1]))
            .collect();
        let root = target.root;
        let mut changes = Changes::default();
        let altered = Expr {
            span,
            ..self.alter(target, how, keys, &mut changes)
        };
        if let Root::Variable(_) = root {
            return self.node(altered.kind, result, span);
        }
        let value = self.pin(altered, &mut changes.steps);
        let otherwise = self.finish(changes, span).block(Some(value));
        self.node(
            ExprKind::If(Box::new(If {
                arms: Vec::new(),
                otherwise,
            })),
            result,
            span,
        )
    }
}
