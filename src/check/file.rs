//! Whole files: the main one, those that it uses, and tests.

use std::path::PathBuf;

use super::default::Survey;
use super::{Checker, Role};
use crate::diagnostic::{Code, Problem, Source, SourceId, Span, tidy};
use crate::ir::{Declaration, Effects, Expr, Item, Stmt, StmtKind, Test, Var};
use crate::syntax::Statements;
use crate::syntax::ast::{self, Statement, StatementKind};
use crate::{budget, encoding, library, limits};

impl Checker<'_> {
    pub(super) fn main_file(&mut self, source: Source) {
        self.using.push(source.path.as_deref().map(tidy));
        let (id, source) = self.sources.add(source);
        self.default_world(id, &source.text);
        self.file(id, &source.text, true);
    }

    fn file(&mut self, id: SourceId, text: &str, with_tests: bool) {
        if let Err(problem) = limits::SOURCE_SIZE.check(text.len()) {
            return self.report(problem.at(Span::new(id, 0..0)));
        }
        if let Some(at) = text.find('\0') {
            let message = format!("this is not a text file: {}", encoding::ZERO_BYTE);
            let problem = Problem::new(Code::BadCharacter, message).at(Span::new(id, at..at + 1));
            return self.report(problem.help("save a script as UTF-8; `lagno import` reads game files"));
        }
        let outer = self.begin_unit();
        let mut statements = Statements::new(id, text);
        let wanted = |text: &str| {
            with_tests || !text.strip_prefix("test").is_some_and(|rest| rest.trim_start().starts_with('"'))
        };
        while let Some(statement) = statements.next_where(wanted).filter(|_| !self.gave_up()) {
            self.indexed(statement.span, |this| this.top_level(&statement));
            if self.program.items.len().is_multiple_of(4096)
                && let Err(problem) = budget::check_system(
                    0,
                    size_of_val(&self.program.items[..]) as u64 / 8 + statement.span.range().start.min(1 << 20) as u64,
                )
            {
                self.report(problem.at(statement.span));
                break;
            }
        }
        self.unit = outer;
    }

    fn begin_unit(&mut self) -> u32 {
        self.scope.units += 1;
        std::mem::replace(&mut self.unit, self.scope.units)
    }

    fn top_level(&mut self, statement: &Statement) {
        let (statement, span) = (self.reading(statement), statement.span);
        self.effects = Effects::NONE;
        if self.scope.implicit && statement.declares_board() {
            self.fresh_world(span);
        }
        let may_stop = !self.in_test && (self.scope.may_stop || self.sources.text(span).contains("stop"));
        let before = may_stop.then(|| (self.program.items.len(), self.scope.clone()));
        self.top_level_items(statement);
        self.program.stops.extend(before.filter(|_| self.effects.meets(Effects::STOPS)));
    }

    fn top_level_items(&mut self, statement: &Statement) {
        let (span, asked) = (statement.span, self.using.len() == 1 && !self.in_test);
        let kind = match &statement.kind {
            StatementKind::Expr(expr) if asked && self.role == Role::Expression => {
                let value = self.value(expr);
                Some(StmtKind::Set(self.new_var(value.ty), Box::new(value)))
            }
            StatementKind::Declaration(_) | StatementKind::Command { .. } | StatementKind::Bind { .. }
                if asked && self.role == Role::Expression =>
            {
                return self.report(Problem::new(Code::Syntax, "expected an expression, found a statement").at(span));
            }
            StatementKind::Declaration(declaration) => return self.declaration(declaration, false, span),
            StatementKind::Redefinition(declaration) => return self.declaration(declaration, true, span),
            StatementKind::Test { name, body } if !self.in_test => {
                let name = self.literal_text(name).unwrap_or_default();
                return self.test(name, body);
            }
            _ if asked && self.role == Role::Entry => self.entry(statement),
            _ => self.statement(statement),
        };
        self.emit_items(kind.map(|kind| Item::Do(Stmt { kind, span })));
    }

    fn emit_items(&mut self, item: Option<Item>) {
        let items = &mut self.program.items;
        // Doubling would cost a script of a million lines as much again as it needs.
        if items.len() == items.capacity() {
            items.reserve_exact((items.len() / 8).max(16));
        }
        items.extend(item);
    }

    pub(super) fn emit(&mut self, declaration: Declaration, span: Span) {
        self.program.declares = true;
        self.emit_items(Some(Item::Declare(Box::new((declaration, span)))));
    }

    /// Has a value worked out here, and kept in a variable with no name.
    pub(super) fn keep(&mut self, value: Expr, span: Span) -> Var {
        let var = self.new_var(value.ty);
        self.emit_items(Some(Item::Do(Stmt { kind: StmtKind::Set(var, Box::new(value)), span })));
        var
    }

    pub(super) fn test(&mut self, name: String, body: &ast::Block) {
        let outer_unit = self.begin_unit();
        let (outer_scope, outer_items) = (self.scope.clone(), std::mem::take(&mut self.program.items));
        let outer_assigned = std::mem::take(&mut self.program.assigned);
        self.in_test = true;
        body.statements.iter().for_each(|statement| self.indexed(statement.span, |this| this.top_level(statement)));
        self.settle_conditions();
        (self.in_test, self.unit) = (false, outer_unit);
        // The test's variables keep their numbers to themselves, so that one count serves the whole run.
        let inner = std::mem::replace(self.scope, outer_scope);
        let (by_functions, own) =
            (inner.assigned_by_functions.keys(), std::mem::replace(&mut self.program.assigned, outer_assigned));
        let assigned =
            own.keys().chain(by_functions).copied().filter(|&slot| (slot as usize) < self.scope.globals).collect();
        let variables = std::mem::replace(&mut self.scope.globals, inner.globals)..inner.globals;
        let items = std::mem::replace(&mut self.program.items, outer_items);
        self.emit_items(Some(Item::Test(Box::new(Test { name, items, assigned, variables }))));
    }

    fn fresh_world(&mut self, span: Span) {
        if !self.in_test {
            self.judge_cells();
        }
        self.scope.fresh_world();
        self.emit(Declaration::FreshWorld, span);
    }

    pub(super) fn use_game(&mut self, name: &str, span: Span) {
        self.use_source(library::find(name).map(|game| Source::library(name, game.source)), span);
    }

    pub(super) fn use_file(&mut self, relative: &str, span: Span) {
        let (name, path) = self.sources.get(span.source).beside(relative);
        let source = self.read_used(name, path, span);
        self.use_source(source, span);
    }

    fn read_used(&mut self, name: String, path: PathBuf, span: Span) -> Result<Source, Problem> {
        if self.using.contains(&Some(tidy(&path))) {
            return Err(Problem::new(Code::UseCycle, format!("{name} uses itself")));
        }
        self.files_used += 1;
        limits::USE_DEPTH.check(self.using.len())?;
        limits::USE_COUNT.check(self.files_used)?;
        let bytes = (self.read)(&path).map_err(|error| Problem::unreadable(&name, &error))?;
        let (text, encoding) = encoding::decode(bytes);
        if let Some(guess) = encoding.guess() {
            self.report(Problem::guessed_encoding(&name, guess).at(span));
        }
        Ok(Source::new(name, Some(path), text))
    }

    pub(super) fn use_source(&mut self, source: Result<Source, Problem>, span: Span) {
        let source = match source {
            Ok(source) => source,
            Err(problem) => {
                self.scope.lost = true;
                return self.report(problem.at(span));
            }
        };
        self.using.push(source.path.as_deref().map(tidy));
        let (id, source) = self.sources.add(source);
        self.mention_file(span, id);
        if Survey::of(id, &source.text).has_board {
            self.fresh_world(span);
        }
        self.file(id, &source.text, false);
        self.emit(Declaration::Settle, span);
        self.using.pop();
    }
}
