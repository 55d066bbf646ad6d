//! Calls of a script's functions and of built-ins.

use super::convert::{Fit, list_of};
use super::{Checker, Surroundings, poison};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::lang::ir::{
    Builtin, Clause, Comprehension, Data, Effects, Expr, ExprKind, Io, Iterable, Meaning, Question,
    SIGNATURES, Signature, Solve, Words,
};
use crate::lang::ir::{Measure, Sets, Spatial};
use crate::lang::syntax::ast::{self, Name};
use crate::model::value::Type;

impl Checker<'_> {
    pub(super) fn call(&mut self, name: Name, args: &[ast::Expr], span: Span) -> Expr {
        if let Some(&index) = self.scope.function_names.get(name.text) {
            self.with_index(|index, names| index.mention_function(name, names.scope));
            return self.call_function(index, args, span);
        }
        let mut rows = Signature::named(name.text);
        rows.retain(|row| row.parameters.is_some());
        let Some(&row) = rows
            .first()
            .filter(|_| !self.scope.assumed_declared.contains(name.text))
        else {
            let stand_in = self.unknown_function(name);
            args.iter().for_each(|arg| _ = self.value(arg));
            return stand_in;
        };
        let args = match (row.meaning, args) {
            (Meaning::Builtin(Builtin::Question(Question::Legal)), [only])
                if let Some(command) = self.names().as_command(only) =>
            {
                return self.legal(&command, span);
            }
            (Meaning::Alter(how), [target, rest @ ..])
                if row.parameters.is_some_and(|all| all.len() == args.len()) =>
            {
                return self.alter_call(row, how, target, rest, span);
            }
            (Meaning::After, [moves, value]) => return self.after(moves, value, span),
            (Meaning::Solve { .. }, [goal, rest @ ..]) => [self.goal(goal)]
                .into_iter()
                .chain(rest.iter().map(|arg| self.value(arg)))
                .collect(),
            _ => args.iter().map(|arg| self.value(arg)).collect::<Vec<_>>(),
        };
        self.effect(row.meaning.effects(), span);
        match row.meaning {
            Meaning::Builtin(Builtin::Data(Data::Min | Data::Max))
                if args
                    .first()
                    .is_some_and(|first| self.is_other_than_ints(first)) =>
            {
                let list = if args.len() == 1 {
                    args
                } else {
                    vec![self.list_of_values(args, span)]
                };
                self.call_built_in(&rows[1..2], list, span)
            }
            Meaning::Builtin(Builtin::Data(fold @ (Data::Min | Data::Max | Data::Sum)))
                if !args.is_empty() =>
            {
                self.fold_ints(fold, args, span)
            }
            _ => self.call_built_in(&rows, args, span),
        }
    }

    fn is_other_than_ints(&self, arg: &Expr) -> bool {
        !(self.is(arg, Type::Int)
            || self.is(arg, Type::List(&Type::Int))
            || matches!(arg.ty, Type::Piece | Type::Layer))
    }

    /// `min`, `max` or `sum` of any number of ints and lists of ints.
    fn fold_ints(&mut self, fold: Data, args: Vec<Expr>, span: Span) -> Expr {
        const INTS: Type = Type::List(&Type::Int);
        let convert = |arg: Expr| {
            let arg = if arg.ty == Type::Layer {
                super::layers::all_numbers(arg)
            } else {
                arg
            };
            let ty = if arg.ty.depth() > 0 { INTS } else { Type::Int };
            self.convert(arg, ty)
        };
        let mut args: Vec<Expr> = args.into_iter().map(convert).collect();
        let all_ints = args.iter().all(|arg| arg.ty == Type::Int);
        let list = match (fold, args.len()) {
            (Data::Min | Data::Max, 2..=8) if all_ints => {
                let pair = if fold == Data::Min {
                    Words::Least
                } else {
                    Words::Greatest
                };
                let first = args.remove(0);
                return args.into_iter().fold(first, |a, b| {
                    self.node(
                        ExprKind::Builtin(pair.into(), Box::new([a, b])),
                        Type::Int,
                        span,
                    )
                });
            }
            _ if all_ints => list_of(args, INTS, span),
            (_, 1) => args.remove(0),
            _ => {
                let lists = args.into_iter().map(|arg| {
                    if arg.ty == Type::Int {
                        list_of(vec![arg], INTS, span)
                    } else {
                        arg
                    }
                });
                let list = self.new_var(INTS);
                let n = self.new_var(Type::Int);
                let clause = |var, items| Clause {
                    var,
                    items: Iterable::List(items),
                    unpacking: Vec::new(),
                    condition: None,
                };
                let clauses = vec![
                    clause(list, list_of(lists.collect(), INTS.list(), span)),
                    clause(n, Expr::variable(list, INTS, span)),
                ];
                self.node(
                    ExprKind::Comprehension(Box::new(Comprehension {
                        clauses,
                        item: Expr::variable(n, Type::Int, span),
                    })),
                    INTS,
                    span,
                )
            }
        };
        self.node(
            ExprKind::Builtin(fold.into(), Box::new([list])),
            Type::Int,
            span,
        )
    }

    fn unknown_function(&mut self, name: Name) -> Expr {
        if self.names().is_assumed(name.text) {
            return poison(name.span);
        }
        let problem = Problem::new(
            Code::UnknownName,
            format!("unknown function `{}`", name.text),
        );
        let known = SIGNATURES
            .iter()
            .filter(|row| row.parameters.is_some())
            .map(|row| row.name);
        let problem = match name.text {
            word if let Some(advice) = crate::lang::syntax::function_advice(word) => {
                problem.help(advice)
            }
            word if self.scope.starts_phrase(word) => problem.help(format!(
                "`{word}` starts a command, whose values follow it after a space"
            )),
            word if self.names().is_value_name(word) => {
                problem.help(format!("`{word}` is a value, not a function"))
            }
            word => problem
                .help("declare it with `fn` before it is used")
                .suggest(
                    word,
                    known.chain(self.scope.function_names.keys().map(String::as_str)),
                ),
        };
        self.fail(problem, name.span)
    }

    pub(super) fn call_function(&mut self, index: usize, args: &[ast::Expr], span: Span) -> Expr {
        let info = self.scope.functions[index].clone();
        if args.len() != info.parameters.len() {
            args.iter().for_each(|arg| _ = self.value(arg));
            let message = format!(
                "`{}` takes {}, not {}",
                info.name,
                wording::counted(info.parameters.len(), "argument"),
                args.len()
            );
            let problem = Problem::new(Code::WrongArguments, message)
                .help(format!("call it as `{}`", info.signature()));
            return self.fail(problem.note_at("declared at", info.origin.span), span);
        }
        let args = args
            .iter()
            .zip(&info.parameters)
            .map(|(arg, parameter)| self.expect(arg, parameter.1))
            .collect();

        let setting = self.setting;
        if let Some(&(effects, cause)) = info
            .causes
            .iter()
            .find(|cause| cause.0.meets(setting.forbidden))
        {
            self.report(
                self.forbidden(effects, span)
                    .note_at(format!("`{}` does so at", info.name), cause),
            );
        }
        let allowed = Surroundings {
            forbidden: Effects::NONE,
            ..setting
        };
        self.within(allowed, |this| {
            this.effect(info.effects.with(Effects::CALLS), span)
        });
        self.needs(info.effects, setting.forbidden, span);
        self.record_call(index, span);
        self.node(ExprKind::Call(index as u32, args), info.result, span)
    }

    /// Remembers what a replacement of the function, or of any that it calls, must respect.
    fn record_call(&mut self, callee: usize, span: Span) {
        self.program.calls = true;
        let Some(frame) = &self.frame else { return };
        let functions = &mut self.scope.functions;
        if frame.function != Some(callee) {
            functions[callee].caller = Some(span);
            frame
                .function
                .into_iter()
                .for_each(|caller| _ = functions[caller].callees.insert(callee));
        }
        let mut pending = vec![callee];
        while let Some(function) = pending.pop().map(|index| &mut functions[index]) {
            let forbidden = function.forbidden.with(self.setting.forbidden);
            if std::mem::replace(&mut function.forbidden, forbidden) != forbidden {
                pending.extend(&function.callees);
            }
        }
    }

    fn call_built_in(&mut self, rows: &[&Signature], mut args: Vec<Expr>, span: Span) -> Expr {
        // Where only a list will do, cells are one in reading order.
        let first_takes = |ty: Type| {
            rows.iter().any(|row| {
                row.parameters
                    .and_then(<[_]>::first)
                    .is_some_and(|first| first.1 == ty)
            })
        };
        if args
            .first()
            .is_some_and(|first| matches!(first.ty, Type::Cells | Type::Piece | Type::Mark))
            && first_takes(Type::List(&Type::Item))
            && !first_takes(Type::Cells)
        {
            args[0] = self.convert_for_variable(args[0].clone(), Type::List(&Type::Cell));
        }
        if args.iter().any(|arg| arg.ty.leaf() == Type::Error) {
            return poison(span);
        }
        let arity: Vec<&Signature> = rows
            .iter()
            .copied()
            .filter(|row| row.parameters.unwrap_or_default().len() == args.len())
            .collect();
        let first = args.first().map(|first| self.scope.resolve(first.ty));
        let fits = |row: &Signature, exactly: bool| {
            let fits = |(arg, ty)| {
                self.conversion(arg, ty)
                    .is_some_and(|fit| !exactly || fit == Fit::Same)
            };
            instance(row, first)
                .is_some_and(|(parameters, _)| args.iter().zip(parameters).all(fits))
        };
        let fitting = [true, false]
            .into_iter()
            .find_map(|exactly| arity.iter().find(|row| fits(row, exactly)));
        // With one way to call it, the argument that does not fit is pointed at.
        let only = arity.first().filter(|_| arity.len() == 1);
        let Some((row, (parameters, ty))) = fitting
            .or(only)
            .and_then(|row| Some((row, instance(row, first)?)))
        else {
            return self.wrong_arguments(rows, &args, span);
        };

        if matches!(
            row.meaning,
            Meaning::Builtin(Builtin::Data(Data::Length | Data::Any))
        ) && args[0].ty == Type::List(&Type::Bool)
        {
            let problem = Problem::new(
                Code::TypeMismatch,
                format!(
                    "`{}` looks at how long a list is, not at which of its items are true",
                    row.name
                ),
            );
            return self.fail(
                problem.help(format!(
                    "filter instead: `{}([x for x in xs if COND])`",
                    row.name
                )),
                span,
            );
        }
        let args: Vec<Expr> = args
            .into_iter()
            .zip(parameters)
            .map(|(arg, ty)| self.convert(arg, ty))
            .collect();
        if let Meaning::Builtin(Builtin::Data(Data::Sort | Data::LeastItem | Data::GreatestItem)) =
            row.meaning
            && !self.is_ordered(args[0].ty.parts()[0], "be sorted", span)
        {
            return poison(span);
        }
        let kind = match row.meaning {
            // A range to draw from is not listed.
            Meaning::Builtin(Builtin::Io(Io::RandomItem))
                if let Some(bounds) = args[0].args_of(Data::Range) =>
            {
                ExprKind::Builtin(Io::RandomInt.into(), bounds.into())
            }
            Meaning::Builtin(builtin) => {
                ExprKind::Builtin(builtin, operands(builtin, args, span).into())
            }
            Meaning::Solve { wants_way } => {
                let by_default = args.is_empty();
                let mut args = args.into_iter();
                let solved = || {
                    self.node(
                        ExprKind::Builtin(Question::Solved.into(), Box::new([])),
                        Type::Bool,
                        span,
                    )
                };
                ExprKind::Solve(Box::new(Solve {
                    goal: args.next().unwrap_or_else(solved),
                    by_default,
                    most: args.next(),
                    wants_way,
                }))
            }
            Meaning::After | Meaning::Alter(_) | Meaning::Constant(_) => {
                unreachable!("these are checked apart, or are not called")
            }
        };
        self.node(kind, ty, span)
    }

    pub(super) fn wrong_arguments(
        &mut self,
        rows: &[&Signature],
        args: &[Expr],
        span: Span,
    ) -> Expr {
        let given = if args.is_empty() {
            "no arguments".into()
        } else {
            wording::listed(args.iter().map(|arg| arg.ty.described()), 6)
        };
        let problem = Problem::new(
            Code::WrongArguments,
            format!("`{}` cannot be called with {given}", rows[0].name),
        );
        let forms: Vec<String> = rows.iter().map(|row| format!("`{row}`")).collect();
        self.fail(
            problem.help(format!("call it as {}", wording::alternatives(&forms))),
            span,
        )
    }

    /// A condition that a search tests in position after position.
    pub(super) fn goal(&mut self, condition: &ast::Expr) -> Expr {
        self.in_question(
            Effects::OUTSIDE
                .with(Effects::ASSIGNS)
                .with(Effects::STOPS)
                .with(Effects::KNOWS),
            |this| this.expect(condition, Type::Bool),
        )
    }

    /// Checks an expression that is evaluated in a position that will be taken back, so it cannot
    /// be jumped out of.
    pub(super) fn in_question<T>(
        &mut self,
        forbidden: Effects,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.sealed(
            Surroundings {
                name: "a question",
                forbidden: Effects::CHANGES_POSITION.with(forbidden),
            },
            check,
        )
    }

    /// Checks an expression of a rule that can do nothing but give its value.
    pub(super) fn looking<T>(
        &mut self,
        name: &'static str,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.sealed(
            Surroundings {
                name,
                forbidden: Surroundings::formula(name).forbidden.with(Effects::ASSIGNS),
            },
            check,
        )
    }

    fn sealed<T>(&mut self, setting: Surroundings, check: impl FnOnce(&mut Self) -> T) -> T {
        let loops = std::mem::take(&mut self.loops);
        let result = self.frame.as_mut().and_then(|frame| frame.result.take());
        let checked = self.within(setting, check);
        if let Some(frame) = &mut self.frame {
            frame.result = result;
        }
        self.loops = loops;
        checked
    }

    fn after(&mut self, moves: &ast::Expr, value: &ast::Expr, span: Span) -> Expr {
        self.effect(Effects::QUESTION, span);
        let moves = self.in_question(Effects::NONE, |this| this.playable(moves));
        let value = self.in_question(Effects::NONE, |this| this.value(value));
        let ty = value.ty;
        self.node(ExprKind::After(Box::new([moves, value])), ty, span)
    }

    /// What `play` takes: text, a move or a list of moves.
    pub(super) fn playable(&mut self, expr: &ast::Expr) -> Expr {
        let expr = self.value(expr);
        if expr.ty == Type::Text || self.conversion(&expr, Type::List(&Type::Move)).is_some() {
            return if expr.ty.depth() > 0 {
                self.convert(expr, Type::List(&Type::Move))
            } else {
                expr
            };
        }
        let problem = Problem::new(
            Code::TypeMismatch,
            format!("expected moves or text, found {}", expr.ty.described()),
        );
        self.fail(
            problem.help("short forms go in quotes, as in `play \"f5 d6\"` or `play \"{c}\"`"),
            expr.span,
        )
    }

    pub(super) fn legal(&mut self, command: &ast::Command, span: Span) -> Expr {
        if self.scope.function_names.contains_key("legal")
            && let Some(arg) = self.names().as_subtraction(command)
        {
            return self.call(
                Name {
                    text: "legal",
                    span,
                },
                &[arg],
                span,
            );
        }
        self.effect(Effects::QUESTION, span);
        let checked = self.in_question(Effects::NONE, |this| this.asked_command(command));
        self.named_cells.allow(span);
        match checked {
            Some(command) => self.node(ExprKind::Legal(Box::new(command)), Type::Bool, span),
            None => poison(span),
        }
    }
}

/// What the engines take for the arguments that a script gave.
fn operands(builtin: Builtin, mut args: Vec<Expr>, span: Span) -> Vec<Expr> {
    let usual = |dirs: Spatial| Expr::of(dirs, Vec::new(), Type::DIRS, span);
    match (builtin, args.len()) {
        (Builtin::Measure(Measure::Line), 2) => args.push(usual(Spatial::Axes)),
        (Builtin::Sets(Sets::Flips), 2) => args.push(usual(Spatial::Spokes)),
        (Builtin::Spatial(Spatial::FencedCosts), _) => {
            let pair = args.split_off(3);
            args.push(Expr {
                effects: crate::lang::ir::effects_of(&pair),
                kind: ExprKind::Tuple(pair.into()),
                ty: Type::tuple(vec![Type::Layer, Type::Fence]),
                span,
            });
        }
        _ => {}
    }
    args
}

/// The types of a built-in's parameters and result, given that of its `first` argument, which says
/// what `T` and `K` are.
pub(super) fn instance(row: &Signature, first: Option<Type>) -> Option<(Vec<Type>, Type)> {
    fn fill(ty: Type, parts: &[Type]) -> Type {
        match (ty, parts) {
            (Type::Key, [key, ..]) => *key,
            (Type::Item, [.., item]) => *item,
            (_, []) => ty,
            _ => ty.map_parts(|part| fill(part, parts)),
        }
    }
    let parameters = row.parameters.unwrap_or_default();
    let parts = match parameters
        .first()
        .filter(|first| first.1.parts().contains(&Type::Item))
    {
        Some(generic) => first.filter(|first| first.has_shape_of(generic.1))?.parts(),
        None => &[],
    };
    Some((
        parameters
            .iter()
            .map(|parameter| fill(parameter.1, parts))
            .collect(),
        fill(row.result, parts),
    ))
}
