//! Statements and blocks.

use super::Checker;
use super::names::Wanted;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::Expr;
use crate::lang::ir::Question;
use crate::lang::ir::{
    Action, Block, Builtin, Data, Effects, ExprKind, If, Io, Stmt, StmtKind, Var,
};
use crate::lang::syntax::ast::{self, Statement, StatementKind};
use crate::model::value::Noting;
use crate::model::value::Type;

impl Checker<'_> {
    /// `None` for a statement that was wrong.
    pub(super) fn statement(&mut self, statement: &Statement) -> Option<StmtKind> {
        self.with_index(|index, names| index.note_visible(statement.span, names));
        let statement = self.names().reading(statement, Wanted::Statement);
        self.as_statement(|this| this.statement_kind(&statement))
    }

    fn statement_kind(&mut self, statement: &Statement) -> Option<StmtKind> {
        use StatementKind as S;
        let span = statement.span;
        if let S::Break | S::Continue | S::Return(_) = statement.kind {
            self.effects = self.effects.with(Effects::JUMPS);
        }
        if let Some(question) = self.puzzle_question(statement) {
            return Some(question);
        }
        Some(match &statement.kind {
            S::Command {
                command,
                tried: false,
            } if let Some(which) = self.names().level_in(command) => {
                return self.set_up_level(which, span);
            }
            S::Broken(broken) => return self.broken(broken, span),
            S::Declaration(_) | S::Redefinition(_) | S::Test { .. } => {
                self.assume_declared(self.sources.text(span).to_owned().as_str());
                let what = if let S::Test { .. } = statement.kind {
                    "a `test`"
                } else {
                    "a declaration"
                };
                return self.misplaced(
                    &format!("{what} cannot stand inside a block"),
                    "move it to the top level",
                    span,
                );
            }
            S::Bind {
                mutable,
                pattern,
                value,
            } => {
                let value = self.value(value);
                self.binding(pattern, value, *mutable)
            }
            S::Assign { target, op, value } => return self.assignment(target, *op, value, span),
            S::Expr(expr) => return self.evaluation(expr),
            S::For {
                pattern,
                items,
                body,
            } => {
                let (items, ty) = self.iterable(items);
                let (var, body) = self.nested(|this| {
                    let (var, unpacking) = this.loop_variable(pattern, ty);
                    let mut body = this.loop_body(body);
                    body.statements.splice(..0, unpacking);
                    (var, body)
                });
                StmtKind::For(Box::new((var, items, body)))
            }
            S::While { condition, body } => StmtKind::While(Box::new((
                self.expect(condition, Type::Bool),
                self.loop_body(body),
            ))),
            S::Repeat { count, body } => StmtKind::Repeat(Box::new((
                self.expect(count, Type::Int),
                self.loop_body(body),
            ))),
            S::Break | S::Continue if self.loops == 0 => {
                return self.misplaced(
                    "there is no loop here",
                    "remove it, or move it into one",
                    span,
                );
            }
            S::Break => StmtKind::Break,
            S::Continue => StmtKind::Continue,
            S::Return(value) => return self.return_statement(value.as_ref(), span),
            S::Require { condition, message } => {
                self.effect(Effects::REQUIRES, span);
                let condition = self.expect(condition, Type::Bool);
                StmtKind::Require(Box::new((
                    condition,
                    message
                        .as_ref()
                        .map(|message| self.expect(message, Type::Text)),
                )))
            }
            S::Again => {
                self.effect(Effects::AGAIN, span);
                StmtKind::Again
            }
            S::Next(player) => self.next(player, span),
            S::Weight(weight) => {
                self.effect(Effects::WEIGHS, span);
                StmtKind::Weight(Box::new(self.expect(weight, Type::Int)))
            }
            S::Written(forms) => self.written(forms, span),
            S::Picked(cells) => {
                self.effect(Effects::PICKED, span);
                let cells = self.looking("`picked`", |this| this.expect(cells, Type::Cells));
                StmtKind::Note(Noting::Picks, Box::new(cells))
            }
            S::Command { command, tried } => match self.names().as_subtraction(command) {
                Some(expr) => return self.evaluation(&expr),
                None => StmtKind::Command(self.command(command, *tried)?),
            },
            _ => StmtKind::Action(Box::new(self.action(statement)?)),
        })
    }

    /// Where the short form stands alone at the head of a list, the others are worked out only for `play`.
    fn written(&mut self, forms: &ast::Expr, span: Span) -> StmtKind {
        const TEXTS: Type = Type::List(&Type::Text);
        let alone = |text: Expr| Expr {
            ty: TEXTS,
            effects: text.effects,
            span: text.span,
            kind: ExprKind::List(Box::new([text])),
        };
        self.effect(Effects::WRITTEN, span);
        // Searches pass over it, so it can change nothing.
        let forms = self.looking("`written`", |this| {
            let forms = this.value(forms);
            if forms.ty.depth() > 0 {
                this.convert(forms, TEXTS)
            } else {
                alone(this.convert(forms, Type::Text))
            }
        });
        let head = forms
            .args_of(Data::Concat)
            .map_or(&forms, |parts| &parts[0]);
        let short = match &head.kind {
            ExprKind::List(items)
                if !items.is_empty()
                    && !matches!(&forms.kind, ExprKind::List(all) if all.len() == 1) =>
            {
                alone(items[0].clone())
            }
            _ => return StmtKind::Note(Noting::ShortForm, Box::new(forms)),
        };
        let steps =
            [(Noting::ShortForm, short), (Noting::AllForms, forms)].map(|(noting, forms)| Stmt {
                kind: StmtKind::Note(noting, Box::new(forms)),
                span,
            });
        StmtKind::Block(Box::new(Block {
            statements: steps.into(),
            ..Block::default()
        }))
    }

    fn action(&mut self, statement: &Statement) -> Option<Action> {
        use StatementKind as S;
        let span = statement.span;
        let optional = |this: &mut Self, expr: &Option<ast::Expr>, ty| {
            expr.as_ref().map(|expr| this.expect(expr, ty))
        };
        let (effects, action) = match &statement.kind {
            S::Board(board) => (Effects::COMMANDS, self.board(board, span)?),
            S::Undo(count) => {
                self.program.undoes = true;
                (
                    Effects::COMMANDS,
                    Action::Undo(optional(self, count, Type::Int)),
                )
            }
            S::Seed(seed) => (Effects::OUTSIDE, Action::Seed(self.expect(seed, Type::Int))),
            S::Print(values) => (
                Effects::OUTSIDE,
                Action::Print(values.iter().map(|value| self.value(value)).collect()),
            ),
            S::Show(None) => (Effects::OUTSIDE.with(Effects::READS), Action::Show),
            S::Show(Some(player)) => {
                let view = ExprKind::Builtin(
                    Question::View.into(),
                    Box::new([self.expect(player, Type::Piece)]),
                );
                self.effect(Effects::QUESTION, span);
                (
                    Effects::OUTSIDE,
                    Action::Print(vec![self.node(view, Type::Text, span)]),
                )
            }
            S::Why(command) => (
                Effects::NONE,
                Action::Why(self.tried_command(command, span)?, command.span),
            ),
            S::Simulate(counts) => {
                let counts = counts
                    .iter()
                    .map(|count| self.expect(count, Type::Int))
                    .collect();
                (
                    Effects::OUTSIDE.with(Effects::ASKS),
                    Action::Simulate(counts),
                )
            }
            S::Debug(values) => (
                Effects::OUTSIDE,
                Action::Debug(values.iter().map(|value| self.value(value)).collect()),
            ),
            S::Stop => {
                self.scope.may_stop = true;
                (Effects::OUTSIDE.with(Effects::STOPS), Action::Stop)
            }
            S::Expect { condition, message } => (
                Effects::OUTSIDE,
                Action::Expect(
                    self.expect(condition, Type::Bool),
                    optional(self, message, Type::Text),
                ),
            ),
            S::ExpectBoard(diagram) => (
                Effects::OUTSIDE.with(Effects::READS),
                Action::ExpectBoard(None, self.expect(diagram, Type::Text)),
            ),
            S::ExpectLayer(name, table) => {
                let layer = self.expect(
                    &ast::Expr {
                        kind: ast::ExprKind::Name(name.text),
                        span: name.span,
                    },
                    Type::Layer,
                );
                (
                    Effects::OUTSIDE,
                    Action::ExpectBoard(Some(layer), self.expect(table, Type::Text)),
                )
            }
            S::ExpectRefused {
                command: row,
                because,
            } => {
                let command = self.tried_command(row, span);
                let because = optional(self, because, Type::Text);
                (
                    Effects::NONE,
                    Action::ExpectRefused {
                        command: command?,
                        span: row.span,
                        because,
                    },
                )
            }
            S::ExpectNever { condition, within } => {
                let condition = self.goal(condition);
                let within = optional(self, within, Type::Int);
                (
                    Effects::OUTSIDE.with(Effects::ASKS),
                    Action::ExpectNever { condition, within },
                )
            }
            _ => unreachable!("every other statement is checked before it gets here"),
        };
        self.effect(effects, span);
        Some(action)
    }

    fn misplaced<T>(&mut self, message: &str, help: &str, span: Span) -> Option<T> {
        self.report(Problem::new(Code::Misplaced, message).at(span).help(help));
        None
    }

    /// An expression that stands as a statement.
    fn evaluation(&mut self, expr: &ast::Expr) -> Option<StmtKind> {
        if let Some(command) = self.names().as_command(expr) {
            return self.command(&command, false).map(StmtKind::Command);
        }
        if let ast::ExprKind::If { arms, otherwise } = &expr.kind {
            let arms = arms
                .iter()
                .map(|(condition, then)| (self.expect(condition, Type::Bool), self.block(then)))
                .collect();
            let otherwise = otherwise
                .as_ref()
                .map(|block| self.block(block))
                .unwrap_or_default();
            return Some(StmtKind::If(Box::new(If { arms, otherwise })));
        }
        if expr.word().is_some_and(|word| {
            !self.names().is_value_name(word)
                && !self.names().is_function(word)
                && !self.names().is_assumed(word)
        }) {
            return self
                .command(
                    &ast::Command {
                        items: vec![expr.clone()],
                        span: expr.span,
                    },
                    false,
                )
                .map(StmtKind::Command);
        }
        let value = self.expression(expr);
        // These sound like commands, and are not.
        let gives_new = [
            Data::Sort.into(),
            Data::Reverse.into(),
            Data::ReverseText.into(),
            Data::Replace.into(),
            Builtin::from(Io::Shuffle),
        ];
        let gives_new = value
            .as_builtin()
            .is_some_and(|call| gives_new.contains(&call.0));
        let acts = matches!(value.kind, ExprKind::Alter(_) | ExprKind::If(_))
            || value.effects.meets(Effects::OUTSIDE);
        let is_call = matches!(value.kind, ExprKind::Call(..))
            || (matches!(expr.kind, ast::ExprKind::Call(..)) && acts && !gives_new);
        if !is_call && value.ty != Type::Error {
            let problem = Problem::new(
                Code::UnusedValue,
                format!(
                    "this is {}, and nothing is done with it",
                    value.ty.described()
                ),
            );
            self.report(
                match &self.frame {
                    _ if gives_new => problem.help("it gives a new value, and changes nothing: assign it, as in `xs = sort(xs)`"),
                    Some(frame) if frame.function.is_some() && frame.result == Some(Type::Nothing) => {
                        problem.help(format!("if it is the function's value, declare that with `-> {}`", value.ty))
                    }
                    Some(frame) if frame.function.is_some() => problem.help("put `return` before it"),
                    Some(_) => problem.help("put `require` before a condition"),
                    None => problem,
                }
                .at(expr.span),
            );
        }
        Some(StmtKind::Discard(Box::new(value)))
    }

    /// A statement typed at the REPL, where a bare expression prints its value.
    pub(super) fn entry(&mut self, statement: &Statement) -> Option<StmtKind> {
        let expr = match &statement.kind {
            StatementKind::Expr(expr) if self.names().as_command(expr).is_none() => {
                Some(expr.clone())
            }
            StatementKind::Command {
                command,
                tried: false,
            } => self.names().as_subtraction(command),
            _ => None,
        };
        if let Some(expr) = expr {
            let reported = self.program.problems.len();
            let value = self.as_statement(|this| this.expression(&expr));
            if self.program.problems.len() == reported && value.ty != Type::Nothing {
                // A script allows no bare expression. One that does something is kept.
                let acts = value
                    .effects
                    .meets(Effects::OUTSIDE.with(Effects::CHANGES_POSITION));
                let code = if acts {
                    format!("let _ = {}", self.sources.text(statement.span))
                } else {
                    String::new()
                };
                self.program.rewrites.push((statement.span, code));
                return Some(StmtKind::Action(Box::new(Action::Print(vec![value]))));
            }
            self.program.problems.truncate(reported);
        }
        self.statement(statement)
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, span: Span) -> Option<StmtKind> {
        let Some(result) = self.frame.as_ref().and_then(|frame| frame.result) else {
            return self.misplaced(
                "there is nothing to return from here",
                "`return` leaves a `fn` or a rule's body",
                span,
            );
        };
        let (message, help) = match (value, result) {
            (None, Type::Nothing | Type::Error) => return Some(StmtKind::Return(None)),
            (Some(_), Type::Nothing) => (
                "no value is expected here".into(),
                "a function that gives one says its type, as in `fn f() -> int`",
            ),
            (Some(value), _) => {
                return Some(StmtKind::Return(Some(Box::new(self.expect(value, result)))));
            }
            (None, _) => (
                format!("this function must give {}", result.described()),
                "put the value after `return`",
            ),
        };
        self.report(
            Problem::new(Code::TypeMismatch, message)
                .at(span)
                .help(help),
        );
        None
    }

    pub(super) fn body(&mut self, block: &ast::Block, result: Type) -> Block {
        if result == Type::Nothing {
            self.block(block)
        } else {
            self.value_block(block, Some(result))
        }
    }

    pub(super) fn loop_body(&mut self, block: &ast::Block) -> Block {
        self.loops += 1;
        let body = self.block(block);
        self.loops -= 1;
        body
    }

    fn block(&mut self, block: &ast::Block) -> Block {
        let first = self
            .frame
            .as_ref()
            .map_or(self.scope.globals, |frame| frame.size);
        let statements = self.nested(|this| this.statements(&block.statements));
        let is_own = |var: &Var| var.global == self.frame.is_none() && var.slot as usize >= first;
        Block {
            holders: variables_set(&statements)
                .into_iter()
                .filter(|var| var.scalar.is_none() && is_own(var))
                .collect(),
            statements,
            value: None,
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Vec<Stmt> {
        statements
            .iter()
            .filter_map(|statement| {
                Some(Stmt {
                    kind: self.statement(statement)?,
                    span: statement.span,
                })
            })
            .collect()
    }

    /// A block that ends in a value, or never ends.
    pub(super) fn value_block(&mut self, block: &ast::Block, want: Option<Type>) -> Block {
        self.nested(|this| {
            let (last, before) = block.statements.split_last().unzip();
            let mut statements = this.statements(before.unwrap_or_default());
            if let Some(last) = &last {
                this.with_index(|index, names| index.note_visible(last.span, names));
            }
            let reading = last.map(|last| this.names().reading(last, Wanted::Value));
            let statement = reading.as_deref();
            let last = statement
                .filter(|last| !leaves(last))
                .and_then(|last| match &last.kind {
                    StatementKind::Expr(expr) => Some(std::borrow::Cow::Borrowed(expr)),
                    StatementKind::Command {
                        command,
                        tried: false,
                    } => this
                        .names()
                        .as_subtraction(command)
                        .map(std::borrow::Cow::Owned),
                    _ => None,
                });
            statements.extend(
                this.statements(
                    statement
                        .filter(|_| last.is_none())
                        .map_or(&[], std::slice::from_ref),
                ),
            );
            let value = this.as_statement(|this| match (last.as_deref(), want) {
                (
                    Some(ast::Expr {
                        kind: ast::ExprKind::If { arms, otherwise },
                        span,
                    }),
                    _,
                ) => Some(this.choice(arms, otherwise.as_ref(), want, *span)),
                (Some(expr), Some(want)) => Some(this.expect(expr, want)),
                (Some(expr), None) => Some(this.value(expr)),
                (None, _) if statement.is_some_and(leaves) => None,
                (None, _) => {
                    let wanted = want.map_or("a value".into(), Type::described);
                    let problem = Problem::new(
                        Code::TypeMismatch,
                        format!("this block must end in {wanted}"),
                    );
                    let end = Span::new(
                        block.span.source,
                        block.span.range().end - 1..block.span.range().end,
                    );
                    Some(this.fail(
                        problem.help("make its last line the value, or a `return`"),
                        end,
                    ))
                }
            });
            Block {
                statements,
                value,
                holders: Vec::new(),
            }
        })
    }
}

fn variables_set(statements: &[Stmt]) -> Vec<Var> {
    let set = |statement: &Stmt| match &statement.kind {
        StmtKind::Set(var, _) => vec![*var],
        StmtKind::Block(steps) => variables_set(&steps.statements)
            .into_iter()
            .filter(|var| !steps.holders.contains(var))
            .collect(),
        _ => Vec::new(),
    };
    statements.iter().flat_map(set).collect()
}

/// Whether control never goes on past the statement. A broken one may be such.
fn leaves(statement: &Statement) -> bool {
    let ends_so = |block: &ast::Block| block.statements.last().is_some_and(leaves);
    match &statement.kind {
        StatementKind::Return(_)
        | StatementKind::Break
        | StatementKind::Continue
        | StatementKind::Stop
        | StatementKind::Broken(_) => true,
        StatementKind::While { condition, body } => {
            matches!(condition.kind, ast::ExprKind::Bool(true)) && !breaks(body)
        }
        StatementKind::Expr(ast::Expr {
            kind:
                ast::ExprKind::If {
                    arms,
                    otherwise: Some(otherwise),
                },
            ..
        }) => arms
            .iter()
            .map(|arm| &arm.1)
            .chain([otherwise])
            .all(ends_so),
        _ => false,
    }
}

fn breaks(body: &ast::Block) -> bool {
    body.statements
        .iter()
        .any(|statement| match &statement.kind {
            StatementKind::Break => true,
            StatementKind::Expr(ast::Expr {
                kind: ast::ExprKind::If { arms, otherwise },
                ..
            }) => arms.iter().map(|arm| &arm.1).chain(otherwise).any(breaks),
            _ => false,
        })
}
