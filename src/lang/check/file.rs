//! Whole files: the main one, those that it uses, and tests.

use std::io;
use std::path::{Path, PathBuf};

use super::index::IndexedStatement;
use super::names::Wanted;
use super::options::Given;
use super::summary::FileSummary;
use super::{Checker, Role};
use crate::base::diagnostic::{Code, Problem, Source, SourceId, Span, tidy};
use crate::base::{budget, encoding, limits};
use crate::lang::ir::{Declaration, Effects, Item, Stmt, StmtKind, Test};
use crate::lang::library;
use crate::lang::syntax::Statements;
use crate::lang::syntax::ast::{self, Statement, StatementKind};

/// Takes the checker through a source, and through all that it uses.
pub(super) struct Loader<'c> {
    pub checker: Checker<'c>,
    pub read: &'c mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
    /// What the command line gives options, and what each open `use … with` does.
    pub set: &'c [(String, String)],
    pub given: Vec<Given>,
    pub in_test: bool,
    /// The chain of files being used, the main one first.
    pub using: Vec<Option<PathBuf>>,
    pub files_used: usize,
}

impl Loader<'_> {
    pub(super) fn main_file(&mut self, source: Source) {
        self.using.push(source.path.as_deref().map(tidy));
        let (id, source) = self.checker.sources.add(source);
        self.default_world(id, &source.text);
        self.file(id, &source.text, true);
    }

    fn file(&mut self, id: SourceId, text: &str, with_tests: bool) {
        if let Err(problem) = limits::SOURCE_SIZE.check(text.len()) {
            return self.checker.report(problem.at(Span::new(id, 0..0)));
        }
        if let Some(at) = text.find('\0') {
            let message = format!("this is not a text file: {}", encoding::ZERO_BYTE);
            let problem = Problem::new(Code::BadCharacter, message).at(Span::new(id, at..at + 1));
            return self
                .checker
                .report(problem.help("save a script as UTF-8; `lagno import` reads game files"));
        }
        let outer = self.begin_unit();
        let mut statements = Statements::new(id, text);
        let wanted = |text: &str| {
            let is_test = |rest: &str| rest.trim_start().starts_with('"') && rest.ends_with('}');
            with_tests || !text.strip_prefix("test").is_some_and(is_test)
        };
        while let Some(statement) = statements
            .next_where(wanted)
            .filter(|_| !self.checker.gave_up())
        {
            self.indexed(statement.span, |this| this.top_level(&statement));
            if self.checker.program.items.len().is_multiple_of(4096)
                && let Err(problem) = budget::check_system(
                    0,
                    size_of_val(&self.checker.program.items[..]) as u64 / 8
                        + statement.span.range().start.min(1 << 20) as u64,
                )
            {
                self.checker.report(problem.at(statement.span));
                break;
            }
        }
        self.checker.unit = outer;
    }

    fn begin_unit(&mut self) -> u32 {
        self.checker.scope.units += 1;
        std::mem::replace(&mut self.checker.unit, self.checker.scope.units)
    }

    fn top_level(&mut self, statement: &Statement) {
        let wanted = if self.is_asked() && self.checker.role.takes_value() {
            Wanted::Value
        } else {
            Wanted::Statement
        };
        let statement = &*self.checker.names().reading(statement, wanted);
        let span = statement.span;
        self.checker.effects = Effects::NONE;
        if self.checker.scope.implicit && statement.declares_board() {
            self.fresh_world(span);
        }
        let may_stop = !self.in_test
            && (self.checker.scope.may_stop || self.checker.sources.text(span).contains("stop"));
        let before =
            may_stop.then(|| (self.checker.program.items.len(), self.checker.scope.clone()));
        self.top_level_items(statement);
        self.checker
            .program
            .stops
            .extend(before.filter(|_| self.checker.effects.meets(Effects::STOPS)));
    }

    /// Whether this is the top level of the source that was given, and not of a test or a file that
    /// it uses.
    fn is_asked(&self) -> bool {
        self.using.len() == 1 && !self.in_test
    }

    fn top_level_items(&mut self, statement: &Statement) {
        let span = statement.span;
        let asked = self.is_asked();
        let kind = match &statement.kind {
            StatementKind::Expr(expr) if asked && self.checker.role == Role::Expression => {
                let value = self.checker.value(expr);
                Some(StmtKind::Set(
                    self.checker.new_var(value.ty),
                    Box::new(value),
                ))
            }
            StatementKind::Declaration(_)
            | StatementKind::Command { .. }
            | StatementKind::Bind { .. }
                if asked && self.checker.role == Role::Expression =>
            {
                return self.checker.report(
                    Problem::new(Code::Syntax, "expected an expression, found a statement")
                        .at(span),
                );
            }
            StatementKind::Declaration(declaration) => {
                return self.declare(declaration, false, span);
            }
            StatementKind::Redefinition(declaration) => {
                return self.declare(declaration, true, span);
            }
            StatementKind::Test { name, body } if !self.in_test => {
                let name = self.checker.literal_text(name).unwrap_or_default();
                return self.test(name, body);
            }
            StatementKind::Broken(broken)
                if !self.in_test
                    && self.checker.can_recover(broken)
                    && broken.text.starts_with("test") =>
            {
                return self.broken_test(broken, statement);
            }
            _ if asked && self.checker.role == Role::Entry => self.checker.entry(statement),
            _ => self.checker.statement(statement),
        };
        self.checker
            .emit_items(kind.map(|kind| Item::Do(Stmt { kind, span })));
    }

    pub(super) fn test(&mut self, name: String, body: &ast::Block) {
        let outer_unit = self.begin_unit();
        let outer_scope = self.checker.scope.clone();
        let outer_items = std::mem::take(&mut self.checker.program.items);
        let outer_assigned = std::mem::take(&mut self.checker.program.assigned);
        self.in_test = true;
        for statement in &body.statements {
            self.indexed(statement.span, |this| this.top_level(statement));
        }
        self.checker.settle_conditions();
        self.in_test = false;
        self.checker.unit = outer_unit;
        // The test's variables keep their numbers to themselves, so that one count serves the whole
        // run.
        let inner = std::mem::replace(self.checker.scope, outer_scope);
        let by_functions = inner.assigned_by_functions.keys();
        let own = std::mem::replace(&mut self.checker.program.assigned, outer_assigned);
        let assigned = own
            .keys()
            .chain(by_functions)
            .copied()
            .filter(|&slot| (slot as usize) < self.checker.scope.globals)
            .collect();
        let variables =
            std::mem::replace(&mut self.checker.scope.globals, inner.globals)..inner.globals;
        let items = std::mem::replace(&mut self.checker.program.items, outer_items);
        self.checker.emit_items(Some(Item::Test(Box::new(Test {
            name,
            items,
            assigned,
            variables,
        }))));
    }

    fn fresh_world(&mut self, span: Span) {
        if !self.in_test {
            self.checker.judge_cells();
        }
        self.checker.scope.fresh_world();
        self.checker.emit(Declaration::FreshWorld, span);
    }

    pub(super) fn use_game(&mut self, name: &str, span: Span) {
        self.use_source(
            library::find(name).map(|game| Source::library(name, game.source)),
            span,
        );
    }

    pub(super) fn use_file(&mut self, relative: &str, span: Span) {
        let (name, path) = self.checker.sources.get(span.source).beside(relative);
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
            self.checker
                .report(Problem::guessed_encoding(&name, guess).at(span));
        }
        Ok(Source::new(name, Some(path), text))
    }

    pub(super) fn use_source(&mut self, source: Result<Source, Problem>, span: Span) {
        let source = match source {
            Ok(source) => source,
            Err(problem) => {
                self.checker.scope.lost = true;
                return self.checker.report(problem.at(span));
            }
        };
        self.using.push(source.path.as_deref().map(tidy));
        let (id, source) = self.checker.sources.add(source);
        self.checker
            .with_index(|index, _| index.mention_file(span, id, &source.name));
        let summary = FileSummary::of(id, &source.text);
        let scope = &self.checker.scope;
        let needs_blank =
            summary.has_own_players() && !summary.has_use && (scope.implicit || !scope.has_board);
        if summary.has_board || (needs_blank && scope.implicit) {
            self.fresh_world(span);
        }
        if needs_blank && !summary.has_board {
            self.blank_board(span);
        }
        self.file(id, &source.text, false);
        self.checker.emit(Declaration::Settle, span);
        self.using.pop();
    }

    /// For a game with players of its own that declares no board.
    fn blank_board(&mut self, span: Span) {
        self.use_source(Ok(Source::library("blank", library::BLANK)), span);
        self.checker.set_boardless(true, span);
        self.checker.scope.implicit = true;
    }

    /// Gives a script its world, unless it has one or declares one.
    fn default_world(&mut self, id: SourceId, text: &str) {
        if self.checker.scope.has_board || !self.checker.scope.legend.pieces.is_empty() {
            return;
        }
        let summary = FileSummary::of(id, text);
        let start = Span::new(id, 0..0);
        if summary.has_board || summary.has_use {
            return;
        }
        if summary.has_own_players() {
            self.blank_board(start);
        } else {
            self.use_game(library::DEFAULT, start);
        }
        self.checker.scope.implicit = true;
    }

    /// Checks a statement of a file or a test, and notes it if that is the main file's.
    fn indexed(&mut self, span: Span, check: impl FnOnce(&mut Self)) {
        let items = [self.checker.program.items.len(); 2];
        let problems = [self.checker.program.problems.len(); 2];
        let Some(index) = self
            .checker
            .program
            .index
            .as_mut()
            .filter(|_| self.using.len() == 1)
        else {
            return check(self);
        };
        let test = index
            .statements
            .last()
            .filter(|_| self.in_test)
            .map(|last| last.test.unwrap_or(index.statements.len() - 1));
        let number = index.statements.len();
        index.statements.push(IndexedStatement {
            span,
            test,
            items,
            problems,
        });
        self.checker
            .with_index(|index, names| index.note_visible(span, names));
        check(self);
        if let Some(index) = &mut self.checker.program.index {
            let statement = &mut index.statements[number];
            statement.items[1] = self.checker.program.items.len();
            statement.problems[1] = self.checker.program.problems.len();
        }
    }

    fn declare(&mut self, declaration: &ast::Declaration, replaces: bool, span: Span) {
        use ast::Declaration as D;
        match declaration {
            D::UseGame(name, settings) => {
                self.with_settings(settings, span, |this| this.use_game(name.text, name.span))
            }
            D::UseFile(path, settings) => match self.checker.literal_text(path) {
                Some(relative) => {
                    self.with_settings(settings, span, |this| this.use_file(&relative, path.span))
                }
                None => self.checker.scope.lost = true,
            },
            D::Option(setting) => self.option(setting, span),
            D::Level(level) => self.checker.level(
                level,
                self.is_asked() && !self.checker.role.takes_value(),
                span,
            ),
            _ => self.checker.declaration(declaration, replaces, span),
        }
    }

    /// Checks the blocks of a `test` that did not parse.
    fn broken_test(&mut self, broken: &ast::Broken, statement: &Statement) {
        let source = self.checker.sources.shared(statement.span.source);
        let (words, blocks) = crate::lang::syntax::pieces(statement.span, &source.text);
        if words.first() != Some(&"test") {
            self.checker.statement(statement);
            return;
        }
        self.checker.report(broken.problem.clone());
        for block in &blocks {
            self.test(String::new(), block);
        }
    }
}
