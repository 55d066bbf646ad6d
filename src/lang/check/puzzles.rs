//! Unknowns, constraints and estimates.

use std::sync::Arc;

use super::names::built_in_value;
use super::scope::{Binding, Origin};
use super::{Checker, Surroundings};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{
    Block, Command, Declaration, Domain, Effects, Expr, ExprKind, Formula, Function, Iterable,
    Operation, Question, Rule, Slot, Sought, Stmt, StmtKind, Target, Tier, Unknown, Verb,
};
use crate::lang::syntax::ast::{self, Name, Operator};
use crate::model::value::{Part, Phrase, Type, Value};

const DOMAIN: Surroundings = Surroundings::formula("an `unknown`");

const CONSTRAINT: Surroundings = Surroundings {
    name: "a constraint",
    forbidden: Surroundings::formula("")
        .forbidden
        .without(Effects::REQUIRES)
        .with(Effects::REPEATS),
};

/// Names for the slots of `set`, which hide none of the script's.
const CELL: &str = "the cell";
const VALUE: &str = "the value";

impl Checker<'_> {
    /// A puzzle is one of constraints or one of moves. Says whether the declaration may stand.
    pub(super) fn keep_to_one_kind(&mut self, declaration: &ast::Declaration, span: Span) -> bool {
        use ast::Declaration as D;
        let (own, other, message) = match declaration {
            D::Unknown(_) | D::Constraint(_) => (
                &mut self.scope.constraints,
                self.scope.play,
                "a game with players, rules or endings cannot have unknowns or constraints",
            ),
            D::Players(_) | D::Rule(_) | D::Ending { .. } | D::Hopeless(_) | D::Estimate(_) => (
                &mut self.scope.play,
                self.scope.constraints,
                "a puzzle of constraints has no players, rules, endings or estimates of its own",
            ),
            _ => return true,
        };
        let Some(other) = other else {
            own.get_or_insert(span);
            return true;
        };
        let problem = Problem::new(Code::Misplaced, message)
            .at(span)
            .note_at("it is one since", other);
        let problem = problem.help("say what a solution is in a `constraint`, or else drop `unknown` and say how to move in a `rule`");
        self.report(self.mention_sandbox(problem));
        false
    }

    pub(super) fn unknown(&mut self, unknown: &ast::Unknown, replaces: bool, span: Span) {
        let Some((what, range)) = self.sought(unknown) else {
            self.scope.assumed_declared.insert("rule set".into());
            return;
        };
        let reported = self.program.problems.len();
        let (expr, frame) = self.framed(DOMAIN, None, None, |this| {
            let flag = |n| Expr::constant(Value::Int(n), Type::Int, span);
            let cells = this.unknown_cells(unknown);
            let [least, most] = range.map_or([flag(0), flag(1)], |range| {
                range.map(|end| this.expect(end, Type::Int))
            });
            this.node(
                ExprKind::Tuple([cells, least, most].into()),
                Type::tuple(vec![Type::Cells, Type::Int, Type::Int]),
                span,
            )
        });
        if self.program.problems.len() > reported {
            self.scope.assumed_declared.insert("rule set".into());
        } else if let Some(rule) = self.set_rule(unknown, what, range, replaces, span) {
            self.emit(
                Declaration::Unknown(Unknown {
                    what,
                    domain: Arc::new(Formula { frame, expr, span }),
                    rule,
                }),
                span,
            );
        }
    }

    /// With the two ends of a layer's range.
    fn sought<'u, 's>(
        &mut self,
        unknown: &'u ast::Unknown<'s>,
    ) -> Option<(Sought, Option<[&'u ast::Expr<'s>; 2]>)> {
        let Name { text, span } = unknown.name;
        let range = unknown
            .range
            .as_ref()
            .map(|range| (&range.kind, range.span));
        let problem = match (self.lookup_at(text, span), range) {
            (Some(Binding::Mark(mark, _)), None) => return Some((Sought::Mark(mark), None)),
            (Some(Binding::Fence(fence, _)), None) => return Some((Sought::Fence(fence), None)),
            (
                Some(Binding::Layer(layer, _)),
                Some((ast::ExprKind::Binary(Operator::Range, least, most), _)),
            ) => {
                return Some((Sought::Layer(layer), Some([least, most])));
            }
            (Some(Binding::Layer(..)), _) => Problem::new(
                Code::TypeMismatch,
                "an unknown layer needs the range of its numbers",
            )
            .at(range.map_or(span, |range| range.1))
            .help(format!(
                "write `unknown {text} in 1..9`; a `constraint` can rule out some of those"
            )),
            (Some(Binding::Mark(..) | Binding::Fence(..)), Some((_, range))) => {
                Problem::new(Code::TypeMismatch, "only a layer has a range of numbers")
                    .at(range)
                    .help(format!(
                        "for some of the cells, write `unknown {text} at CELLS`"
                    ))
            }
            (None, _) if self.names().is_assumed(text) => return None,
            (None, _) => {
                let legend = &self.scope.legend;
                let known = legend
                    .marks
                    .iter()
                    .chain(&legend.layers)
                    .chain(legend.fences.iter().map(|fence| &fence.0));
                Problem::new(
                    Code::UnknownName,
                    format!("there is no mark, fence or layer called `{text}`"),
                )
                .at(span)
                .help(format!(
                    "declare it first: `mark {text}`, or `layer {text} = 0`"
                ))
                .suggest(text, known.map(String::as_str))
            }
            (Some(other), _) => Problem::new(
                Code::TypeMismatch,
                "only a mark, a fence or a layer can be unknown",
            )
            .at(span)
            .note_at(format!("`{text}` is declared at"), other.span())
            .help(format!(
                "declare it as `mark {text}`, or as `layer {text} = 0`"
            )),
        };
        self.report(problem);
        None
    }

    fn unknown_cells(&mut self, unknown: &ast::Unknown) -> Expr {
        match &unknown.at {
            Some(cells) => self.expect(cells, Type::Cells),
            None => self.built_in_named("all", unknown.name.span),
        }
    }

    /// Whatever the script has made of that name.
    fn built_in_named(&mut self, name: &str, span: Span) -> Expr {
        let Some((kind, ty, effects)) = built_in_value(name) else {
            unreachable!("it is in the table")
        };
        self.effect(effects, span);
        self.node(kind, ty, span)
    }

    /// Declares the move that fills an unknown in, and gives the number of its rule.
    fn set_rule(
        &mut self,
        unknown: &ast::Unknown,
        what: Sought,
        range: Option<[&ast::Expr; 2]>,
        replaces: bool,
        span: Span,
    ) -> Option<usize> {
        let name = unknown.name;
        let ((slots, statements), frame) =
            self.framed(Surroundings::RULE, Some(Type::Nothing), None, |this| {
                let cells = Iterable::Cells(this.unknown_cells(unknown));
                let mut slots = vec![this.own_slot(CELL, Type::Cell, cells, span)];
                slots[0].message = Some(this.said_of_cell(
                    &format!(" is not a cell where `{}` is unknown", name.text),
                    span,
                ));
                if let Some(range) = range {
                    let range =
                        Iterable::Range(Box::new(range.map(|end| this.expect(end, Type::Int))));
                    slots.push(this.own_slot(VALUE, Type::Int, range, span));
                } else if matches!(what, Sought::Fence(_)) {
                    let sides = Iterable::List(this.built_in_named("orthogonal", span));
                    slots.push(this.own_slot(VALUE, Type::Dir, sides, span));
                }
                let steps = this.set_steps(unknown, what, span);
                (
                    slots,
                    steps
                        .into_iter()
                        .flatten()
                        .map(|kind| Stmt { kind, span })
                        .collect(),
                )
            });

        let word = |word: &str| Part::Word(word.into());
        let slot = |ty| Part::Slot { ty, single: false };
        let mut parts = vec![word("set"), word(name.text), word("at"), slot(Type::Cell)];
        match what {
            Sought::Mark(_) => {}
            Sought::Fence(_) => parts.extend([word("toward"), slot(Type::Dir)]),
            Sought::Layer(_) => parts.extend([word("to"), slot(Type::Int)]),
        }
        let earlier = self.scope.rules.worded_like(&parts).cloned();
        if !self.once_only(
            earlier.as_ref().map(|known| known.1),
            replaces,
            &format!("`unknown {}`", name.text),
            span,
        ) {
            return None;
        }
        let phrase = earlier.map_or_else(
            || {
                Arc::new(Phrase {
                    rule: self.scope.rules.count(),
                    parts,
                })
            },
            |known| known.0,
        );
        let number = phrase.rule;
        self.scope.rules.set(
            phrase.clone(),
            Origin {
                unit: self.unit,
                span,
            },
        );
        let body = Block {
            statements,
            ..Block::default()
        };
        let rule = Rule {
            phrase,
            slots,
            frame,
            body,
            tier: Tier::Ordinary,
            is_secret: false,
            skips: false,
            header: span,
            span,
        };
        self.emit(Declaration::Rule(Arc::new(rule)), span);
        Some(number)
    }

    fn own_slot(&mut self, name: &str, ty: Type, items: Iterable, span: Span) -> Slot {
        let var = self.new_var(ty);
        self.locals.declare(
            name,
            Binding::Variable {
                var,
                ty,
                mutable: false,
                span,
            },
        );
        Slot {
            var,
            domain: Domain::Each(items),
            message: None,
            ty,
            span,
        }
    }

    /// The cell's name, and then some words.
    fn said_of_cell(&mut self, words: &str, span: Span) -> Expr {
        let parts = [
            ast::ExprKind::Name(CELL),
            ast::ExprKind::Text {
                text: words.into(),
                verbatim: None,
            },
        ];
        let kind = ast::ExprKind::Template(parts.map(|kind| ast::Expr { kind, span }).into());
        self.expect(&ast::Expr { kind, span }, Type::Text)
    }

    /// The body of `set`.
    fn set_steps(
        &mut self,
        unknown: &ast::Unknown,
        what: Sought,
        span: Span,
    ) -> [Option<StmtKind>; 2] {
        let made = |kind| Box::new(ast::Expr { kind, span });
        let [subject, cell, value] =
            [unknown.name.text, CELL, VALUE].map(|name| made(ast::ExprKind::Name(name)));
        // The index is to hear only of what the script wrote.
        let index = self.program.index.take();
        let mut require_not_in = |item, items, words: String| {
            let condition = self.expect(
                &made(ast::ExprKind::Binary(Operator::NotIn, item, items)),
                Type::Bool,
            );
            Some(StmtKind::Require(Box::new((
                condition,
                Some(self.said_of_cell(&words, span)),
            ))))
        };
        let operation = |operation| {
            Some(StmtKind::Command(Command {
                verb: Verb::Operation(Box::new(operation)),
                times: 1,
                tried: false,
            }))
        };
        let has_one = format!(" has its `{}` already", unknown.name.text);
        let steps = match (what, &unknown.range) {
            (Sought::Layer(_), Some(range)) => {
                let number = made(ast::ExprKind::Index(subject, cell));
                let is_blank = require_not_in(number.clone(), Box::new(range.clone()), has_one);
                [
                    is_blank,
                    self.as_statement(|this| this.assignment(&number, None, &value, span)),
                ]
            }
            (Sought::Fence(_), _) => {
                let [fence, at, dir] = [subject, cell, value].map(|operand| self.value(&operand));
                [
                    None,
                    operation(Operation::Fence {
                        fence,
                        at: Target::Cell(at),
                        dir,
                        present: true,
                    }),
                ]
            }
            _ => {
                let is_bare = require_not_in(cell.clone(), subject.clone(), has_one);
                let [mark, at] = [subject, cell].map(|operand| self.value(&operand));
                [
                    is_bare,
                    operation(Operation::Mark {
                        mark,
                        at: Target::Cell(at),
                        present: true,
                    }),
                ]
            }
        };
        self.program.index = index;
        steps
    }

    pub(super) fn constraint(&mut self, body: &ast::Block, replaces: bool, span: Span) {
        let (body, frame) = self.framed(CONSTRAINT, Some(Type::Nothing), None, |this| {
            this.body(body, Type::Nothing)
        });
        let body = Arc::new(Function {
            parameters: Vec::new(),
            result: Type::Nothing,
            frame,
            body,
            effects: Effects::REQUIRES,
            span,
        });
        self.emit(Declaration::Constraint { body, replaces }, span);
    }

    pub(super) fn estimate(&mut self, estimate: &ast::Expr, replaces: bool, span: Span) {
        let moves = Arc::new(self.formula(
            Surroundings::formula("an estimate"),
            estimate,
            Type::Int,
            span,
        ));
        self.emit(Declaration::Estimate { moves, replaces }, span);
    }

    /// One that the script did not write as a call.
    pub(super) fn question(
        &mut self,
        question: Question,
        args: Vec<Expr>,
        ty: Type,
        span: Span,
    ) -> Expr {
        self.effect(Effects::QUESTION.with(Effects::OUTSIDE), span);
        self.node(ExprKind::Builtin(question.into(), args.into()), ty, span)
    }

    /// `expect unique`, `expect solved` and `why solved`, which say more than yes or no.
    pub(super) fn puzzle_question(&mut self, statement: &ast::Statement) -> Option<StmtKind> {
        let span = statement.span;
        let word = |expr: &ast::Expr| {
            expr.word()
                .filter(|word| self.names().lookup(word).is_none())
                .map(str::to_owned)
        };
        let (question, message) = match &statement.kind {
            ast::StatementKind::Expect { condition, message } => match word(condition)?.as_str() {
                "unique" => (Question::ExpectUnique, message.as_ref()),
                "solved" if self.scope.constraints.is_some() => {
                    (Question::ExpectSolved, message.as_ref())
                }
                _ => return None,
            },
            ast::StatementKind::Why(command)
                if command.items.len() == 1
                    && word(&command.items[0])? == "solved"
                    && !self.scope.starts_phrase("solved") =>
            {
                (Question::WhySolved, None)
            }
            _ => return None,
        };
        let message = message.map_or(
            Expr::constant(Value::text(String::new()), Type::Text, span),
            |message| self.expect(message, Type::Text),
        );
        Some(StmtKind::Discard(Box::new(self.question(
            question,
            vec![message],
            Type::Bool,
            span,
        ))))
    }
}
