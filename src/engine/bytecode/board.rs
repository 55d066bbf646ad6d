//! The `board` statement.

use super::request::NewBoard;
use super::{Emitter, Request};
use crate::base::diagnostic::Span;
use crate::lang::ir::{Board, Cut};

impl Emitter {
    pub(super) fn board(&mut self, board: &Board, span: Span) {
        let Board {
            outline,
            rows_down,
            wrap,
            ..
        } = *board;
        let sides: Vec<_> = board.size.iter().map(|side| self.counted(side)).collect();
        let size = sides
            .first()
            .zip(sides.last())
            .map(|(&width, &height)| [width, height]);
        self.request(
            Request::Board(NewBoard {
                outline,
                size,
                rows_down,
                wrap,
                is_whole: board.cuts.is_empty(),
            }),
            span,
        );
        for (n, cut) in (1..).zip(&board.cuts) {
            let (cut, at) = match cut {
                Cut::Without(cells) => (Cut::Without(self.value(cells)), cells.span),
                Cut::Paths(paths) => (Cut::Paths(self.value(paths)), paths.span),
            };
            self.request(
                Request::Cut {
                    cut,
                    span: at,
                    is_last: n == board.cuts.len(),
                },
                span,
            );
        }
    }
}
