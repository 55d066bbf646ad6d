//! The world of a script that declares no board: the sandbox, or for a game with players of its own, a blank one.

use super::Checker;
use super::scope::Binding;
use super::tables::Phrases;
use crate::diagnostic::{Code, Problem, Source, SourceId, Span};
use crate::ir::{Declaration, Expr, Type};
use crate::syntax::Statements;
use crate::syntax::ast::{self, Name, Statement, StatementKind};
use crate::{library, limits};

/// What a file's top level says of its world.
#[derive(Default)]
pub(super) struct Survey {
    pub has_board: bool,
    has_use: bool,
    pieces: Vec<String>,
    players: Vec<String>,
}

impl Survey {
    pub fn of(id: SourceId, text: &str) -> Self {
        let mut statements = Statements::new(id, text);
        let likely = |text: &str| {
            let starts = ["use", "piece", "players"].iter().any(|word| text.starts_with(word));
            !text.starts_with("test ") && (starts || text.contains("board"))
        };
        let (mut survey, mut broken) = (Self::default(), 0);
        // A script with more mistakes than are shown will not run, and each can cost a scan to its end.
        while let Some(statement) = statements.next_where(likely) {
            broken += usize::from(matches!(statement.kind, StatementKind::Broken(_)));
            survey.add(&statement);
            if survey.has_board || broken > limits::DIAGNOSTICS.most {
                break;
            }
        }
        survey
    }

    fn add(&mut self, statement: &Statement) {
        use ast::Declaration as D;
        match &statement.kind {
            StatementKind::Declaration(D::UseGame(..) | D::UseFile(..)) => self.has_use = true,
            StatementKind::Broken(broken) if broken.text.starts_with("use") => self.has_use = true,
            StatementKind::Declaration(D::Pieces(kinds)) => {
                self.pieces.extend(kinds.iter().map(|kind| kind.name.text.into()));
            }
            StatementKind::Declaration(D::Players(players)) => {
                self.players = players.iter().map(|player| player.0.text.into()).collect();
            }
            _ => self.has_board |= statement.declares_board(),
        }
    }

    fn has_own_players(&self) -> bool {
        !self.players.is_empty() && self.players.iter().all(|player| self.pieces.contains(player))
    }
}

impl Checker<'_> {
    /// Gives a script its world, unless it has one or declares one.
    pub(super) fn default_world(&mut self, id: SourceId, text: &str) {
        if self.scope.has_board || !self.scope.legend.pieces.is_empty() {
            return;
        }
        let (survey, start) = (Survey::of(id, text), Span::new(id, 0..0));
        if survey.has_board || survey.has_use {
            return;
        }
        if survey.has_own_players() {
            self.use_source(Ok(Source::library("blank", library::BLANK)), start);
            self.set_boardless(true, start);
        } else {
            self.use_game(library::DEFAULT, start);
        }
        self.scope.implicit = true;
    }

    /// Players in a test or at the REPL come when the sandbox is already there. If they are not its pieces, it goes.
    pub(super) fn leave_sandbox_for(&mut self, players: &[(Name, Option<ast::Expr>)], span: Span) {
        let is_library = |span: Span| self.sources.get(span.source).is_library();
        let is_own = |name: &Name| matches!(self.lookup(name.text), Some(Binding::Piece(_, at)) if !is_library(at));
        let of_sandbox: Vec<bool> = self.scope.rules.origins().map(|origin| is_library(origin.span)).collect();
        if !self.scope.implicit || of_sandbox.first() != Some(&true) || !players.iter().all(|player| is_own(&player.0))
        {
            return;
        }
        if of_sandbox.contains(&false) {
            let problem =
                Problem::new(Code::Misplaced, "these players come after rules that were added to the sandbox");
            return self.report(problem.at(span).help("declare `players` before the rules, or start with a `board`"));
        }
        self.scope.rules = Phrases::default();
        self.emit(Declaration::LeaveSandbox, span);
        self.set_boardless(self.scope.legend.layers.is_empty(), span);
    }

    /// A board that nothing asked for is drawn once the script speaks of cells.
    pub(super) fn note_cells_in(&mut self, expr: &Expr) {
        if self.scope.legend.boardless && expr.ty.holds(&|part| matches!(part, Type::Cell | Type::Cells | Type::Layer))
        {
            self.set_boardless(false, expr.span);
        }
    }

    fn set_boardless(&mut self, boardless: bool, span: Span) {
        self.scope.legend.boardless = boardless;
        self.emit(Declaration::Style(self.scope.legend.clone().into()), span);
    }
}
