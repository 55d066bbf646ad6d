//! Levels: each is a function with no name, which `setup level` calls.

use std::sync::Arc;

use super::scope::{DeclaredLevel, FunctionInfo, Origin, Scope};
use super::{Checker, Surroundings};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{
    Block, Comparison, Declaration, Effects, Expr, ExprKind, Function, If, Item, Level, Question,
    Stmt, StmtKind, Test, level_number,
};
use crate::lang::syntax::ast;
use crate::model::value::{Type, Value};

impl Scope {
    /// The number, from 1, of the level that a person has named or numbered.
    pub fn level_called(&self, typed: &str) -> Result<usize, Problem> {
        let levels = || self.levels.iter().map(|declared| &declared.level);
        let named = level_number(levels(), &Value::text(typed.to_owned()));
        named.or_else(|problem| {
            level_number(levels(), &Value::Int(typed.parse().map_err(|_| problem)?))
        })
    }
}

impl Checker<'_> {
    /// With `is_case`, `lagno test` tries it.
    pub(super) fn level(&mut self, level: &ast::Level, is_case: bool, span: Span) {
        let name = self.literal_text(&level.name).unwrap_or_default();
        let origin = Origin {
            unit: self.unit,
            span: level.name.span,
        };
        let is_twin = |earlier: &&DeclaredLevel| {
            earlier.origin.unit == self.unit && earlier.level.name == name
        };
        if let Some(earlier) = self.scope.levels.iter().find(is_twin) {
            let problem =
                Problem::new(Code::Duplicate, "two levels have this name").at(origin.span);
            self.report(
                problem
                    .note_at("first declared at", earlier.origin.span)
                    .help("give each its own"),
            );
        }
        let par = level.par.as_ref().and_then(|par| self.par(par));

        let function = self.scope.functions.len();
        self.scope.functions.push_back(FunctionInfo::new(
            "level",
            Vec::new(),
            Type::Nothing,
            origin,
        ));
        let setting = Surroundings {
            name: "a level",
            ..Surroundings::TOP
        };
        let (body, frame) = self.framed(setting, Some(Type::Nothing), Some(function), |this| {
            this.body(&level.body, Type::Nothing)
        });
        let effects = self.scope.functions[function].effects;
        let body = Function {
            parameters: Vec::new(),
            result: Type::Nothing,
            frame,
            body,
            effects,
            span,
        };
        self.emit(Declaration::Function(function, Arc::new(body)), span);

        let level = Level {
            name: name.clone(),
            par,
            span: origin.span,
        };
        self.scope.levels.push_back(DeclaredLevel {
            level: level.clone(),
            function,
            origin,
        });
        self.emit(Declaration::Level(level), span);
        if is_case {
            self.level_case(name, function, origin.span);
        }
    }

    fn par(&mut self, par: &ast::Expr) -> Option<u64> {
        let problem = match par.kind {
            _ if self.scope.constraints.is_some() => {
                Problem::new(Code::Misplaced, "a puzzle of constraints has no `par`")
                    .help("its solution has one move for each blank")
            }
            ast::ExprKind::Int(moves) => return u64::try_from(moves).ok(),
            _ => Problem::new(Code::BadValue, "`par` takes a number that is written out")
                .help("as in `level \"easy\" par 8 { … }`"),
        };
        self.report(problem.at(par.span));
        None
    }

    fn level_case(&mut self, name: String, function: usize, span: Span) {
        let has_board = std::mem::replace(&mut self.scope.has_board, true);
        let number = Expr::constant(Value::Int(self.scope.levels.len() as i64), Type::Int, span);
        let steps = [
            self.call_function(function, &[], span),
            self.question(Question::ExpectLevel, vec![number], Type::Bool, span),
        ];
        self.scope.has_board = has_board;
        let items = steps.map(|step| Item::Do(discarded(step))).into();
        let assigned = self.scope.assigned_by_functions.keys().copied().collect();
        let variables = self.scope.globals..self.scope.globals;
        self.emit_items(Some(Item::Test(Box::new(Test {
            name,
            items,
            assigned,
            variables,
        }))));
    }

    /// `setup level WHICH`.
    pub(super) fn set_up_level(&mut self, which: &ast::Expr, span: Span) -> Option<StmtKind> {
        let which = self.value(which);
        let (question, which) = match self.scope.resolve(which.ty) {
            Type::Text => (Question::LevelNamed, which),
            _ => (Question::LevelNumbered, self.convert(which, Type::Int)),
        };
        let all = self.scope.levels.clone();
        let known = which
            .as_const()
            .or(all.is_empty().then_some(&Value::Int(1)));
        let numbers = match known
            .map(|which| level_number(all.iter().map(|declared| &declared.level), which))
        {
            _ if which.ty == Type::Error || self.names().is_assumed("level") => return None,
            None => 1..=all.len(),
            Some(Ok(number)) => number..=number,
            Some(Err(problem)) => {
                self.report(problem.at(which.span));
                return None;
            }
        };
        self.effect(Effects::COMMANDS.with(Effects::WORLD), span);
        let int = |n: usize| Expr::constant(Value::Int(n as i64), Type::Int, span);
        let var = self.new_var(Type::Int);
        let number = Expr::variable(var, Type::Int, span);
        let chosen = self.question(question, vec![which, int(all.len())], Type::Int, span);
        let arm = |n: usize| {
            let is_it = Expr {
                kind: ExprKind::Compare(Comparison::EQUAL, Box::new([number.clone(), int(n)])),
                ty: Type::Bool,
                effects: Effects::NONE,
                span,
            };
            (
                is_it,
                Block {
                    statements: vec![discarded(self.call_function(
                        all[n - 1].function,
                        &[],
                        span,
                    ))],
                    ..Block::default()
                },
            )
        };
        let choice = If {
            arms: numbers.map(arm).collect(),
            otherwise: Block::default(),
        };
        let noted = self.question(Question::LevelSetUp, vec![number], Type::Bool, span);
        let steps = [
            StmtKind::Set(var, Box::new(chosen)),
            StmtKind::If(Box::new(choice)),
            StmtKind::Discard(Box::new(noted)),
        ];
        Some(StmtKind::Block(Box::new(Block {
            statements: steps.map(|kind| Stmt { kind, span }).into(),
            ..Block::default()
        })))
    }
}

fn discarded(expr: Expr) -> Stmt {
    Stmt {
        span: expr.span,
        kind: StmtKind::Discard(Box::new(expr)),
    }
}
