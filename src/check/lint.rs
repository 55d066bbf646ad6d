//! Code that is valid and probably wrong. Only `lagno check` says so: a run's warnings are stored in users' golden
//! files, so a run can never gain one.

use super::Checker;
use crate::diagnostic::{Code, Problem, Span};
use crate::grid::Cell;
use crate::ir::{Conversion, Expr, Sets, Type, Value};
use crate::{limits, text};

/// The cells that a world's code names, to be held against all of its boards once those are known.
#[derive(Default)]
pub(super) struct NamedCells {
    /// Those that are off every board so far.
    doubtful: Vec<(Cell, Span)>,
    /// The widest and the highest board. One whose size is worked out counts as the largest there can be.
    extent: (i64, i64),
}

impl NamedCells {
    fn fits(&self, cell: Cell) -> bool {
        i64::from(cell.col) <= self.extent.0 && i64::from(cell.row) <= self.extent.1
    }
}

impl Checker<'_> {
    fn lint(&mut self, problem: Problem, span: Span) {
        if self.program.lints.len() < limits::DIAGNOSTICS.most && !self.sources.get(span.source).is_library() {
            self.program.lints.push(problem.at(span).warning());
        }
    }

    /// `robot + d in empty` asks about a subset, and holds where the step leaves the board.
    pub(super) fn lint_subset(&mut self, left: &Expr, span: Span) {
        if let Some([from, dirs]) = left.args_of(Sets::Spread)
            && let Some(piece) = from.converted(Conversion::Covered)
            && piece.ty == Type::Piece
            && dirs.as_const().is_none_or(|dirs| dirs.as_list().len() == 1)
        {
            let [piece, dirs] = [piece, dirs].map(|part| text::clip(self.sources.text(part.span), 40));
            let message = format!("`{piece} + {dirs}` is a set, and at the edge an empty one, which is `in` every set");
            self.lint(
                Problem::new(Code::EmptySubset, message)
                    .help(format!("for one piece, write `where({piece}) + {dirs}`")),
                span,
            );
        }
    }

    pub(super) fn note_board(&mut self, size: Option<&[Expr; 2]>) {
        let side = |n: usize| {
            size.and_then(|size| size[n].as_const())
                .map_or(i64::MAX, |length| if let Value::Int(n) = length { *n } else { i64::MAX })
        };
        let extent = &mut self.named_cells.extent;
        *extent = (extent.0.max(side(0)), extent.1.max(side(1)));
    }

    pub(super) fn note_cell(&mut self, cell: Cell, span: Span) {
        if !self.named_cells.fits(cell) {
            self.named_cells.doubtful.push((cell, span));
        }
    }

    /// Inside `span` a cell off the board is meant: it is a rectangle's corner, or a test that it is refused.
    pub(super) fn allow_cells(&mut self, span: Span) {
        while self.named_cells.doubtful.pop_if(|named| span.contains(named.1)).is_some() {}
    }

    /// Ends a world.
    pub(super) fn lint_cells(&mut self) {
        let named = std::mem::take(&mut self.named_cells);
        for &(_, span) in named.doubtful.iter().filter(|(cell, _)| !named.fits(*cell) && named.extent != (0, 0)) {
            let name = self.sources.text(span);
            let message = format!("`{name}` is not a declared name, so it is a cell, and one off the board");
            self.lint(Problem::new(Code::StrayCell, message), span);
        }
        self.program.lints.sort_by_key(Problem::span);
    }
}
