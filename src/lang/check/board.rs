//! The `board` statement.

use super::Checker;
use super::stray::Extent;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::Data;
use crate::lang::ir::{Action, Board, Cut, Expr, ExprKind};
use crate::lang::syntax::ast;
use crate::model::grid::Outline;
use crate::model::value::Type;
use crate::model::value::Value;

const PATHS: Type = Type::List(&Type::List(&Type::Cell));

impl Checker<'_> {
    pub(super) fn board(&mut self, board: &ast::BoardDeclaration, span: Span) -> Option<Action> {
        let size: Vec<Expr> = board
            .size
            .iter()
            .map(|side| self.expect(side, Type::Int))
            .collect();
        self.note_board(board.outline, &size);
        self.scope.has_board = true;
        let cut = |cut: &Cut<ast::Expr>| match cut {
            Cut::Without(cells) => Cut::Without(self.expect(cells, Type::Cells)),
            Cut::Paths(paths) => Cut::Paths(self.paths(paths)),
        };
        let cuts = board.cuts.iter().map(cut).collect();
        if let Some(problem) = self.misfit(board) {
            self.report(problem.at(span));
            return None;
        }
        Some(Action::Board(Board {
            outline: board.outline,
            size,
            rows_down: board.rows_down,
            wrap: board.wrap,
            cuts,
        }))
    }

    /// A list whose items are lists of cells, or sets. Any other list would make sets of them all,
    /// and lose their order.
    fn paths(&mut self, paths: &ast::Expr) -> Expr {
        let span = paths.span;
        match &paths.kind {
            ast::ExprKind::List(items) => {
                let items = items
                    .iter()
                    .map(|path| self.sets_or(path, Type::Cells, Type::List(&Type::Cell)))
                    .collect();
                self.node(ExprKind::List(items), PATHS, span)
            }
            ast::ExprKind::Binary(ast::Operator::Add, first, second) => {
                let parts = vec![self.paths(first), self.paths(second)];
                Expr::of(Data::Concat, parts, PATHS, span)
            }
            _ => self.sets_or(paths, Type::List(&Type::Cells), PATHS),
        }
    }

    fn sets_or(&mut self, expr: &ast::Expr, sets: Type, lists: Type) -> Expr {
        let value = self.value(expr);
        if self.is(&value, sets) {
            value
        } else {
            self.convert(value, lists)
        }
    }

    /// Why its parts do not go together, or cannot stand here.
    fn misfit(&self, board: &ast::BoardDeclaration) -> Option<Problem> {
        let misplaced =
            |message: &str, help: &str| Some(Problem::new(Code::Misplaced, message).help(help));
        let is_auto = board.size.is_empty();
        let paths = board
            .cuts
            .iter()
            .filter(|cut| matches!(cut, Cut::Paths(_)))
            .count();
        if self.blocks > 0 && (board.rows_down.is_some() || board.wrap.is_some() || is_auto) {
            let help = "give the options once, at the top level; a later `board` keeps them";
            return misplaced("a `board` with options cannot stand inside a block", help);
        }
        if is_auto && !board.cuts.is_empty() {
            return misplaced(
                "`board auto` has no cells yet to cut",
                "give the board a size",
            );
        }
        if paths > 1 {
            return misplaced("a board has one list of paths", "join the lists with `+`");
        }
        if board.wrap == Some(true) && (paths > 0 || !board.outline.can_wrap()) {
            let what = if paths > 0 {
                "board with paths"
            } else {
                board.outline.name()
            };
            return misplaced(
                &format!("a {what} cannot wrap"),
                "only a rectangle or a rhombus without paths can",
            );
        }
        None
    }

    fn note_board(&mut self, outline: Outline, size: &[Expr]) {
        let length = |side: &Expr| match &side.kind {
            ExprKind::Const(Value::Int(length)) => Some(*length),
            ExprKind::Var(var) if var.global => {
                self.scope.option_values.get(&var.slot)?.parse().ok()
            }
            _ => None,
        };
        let across = |side: Option<&Expr>| {
            side.and_then(length)
                .map_or(i64::MAX, |side| outline.across(side))
        };
        let board = Extent(across(size.first()), across(size.last()));
        self.scope.extent = self.scope.extent.with(board);
        self.named_cells.note_board(board);
    }
}
