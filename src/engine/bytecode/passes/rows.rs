//! A loop over a short list that is written out builds no list: the items stay in a row of
//! registers, and tuples in a row for each part.

use super::split::word_parts;
use crate::base::diagnostic::Span;
use crate::engine::bytecode::emitter::Label;
use crate::engine::bytecode::{Emitter, Op, Reg};
use crate::lang::ir::{Comparison, Expr, ExprKind, Iterable, Var};
use crate::model::value::Scalar;

const LONGEST: usize = 32;

/// Registers that hold the items of a loop.
#[derive(Clone, Copy)]
pub(in crate::engine::bytecode) struct Row {
    pub first: Reg,
    pub room: u8,
    /// The register that says how many there are.
    pub count: Reg,
    /// If they are tuples, how many parts each has.
    pub parts: Option<u32>,
}

impl Emitter {
    /// Works out the items into a row, if they are known to be few. Tuples go there only if the
    /// loop `takes_apart` its variable.
    pub(in crate::engine::bytecode) fn row(
        &mut self,
        items: &Iterable,
        var: Var,
        takes_apart: impl FnOnce() -> bool,
    ) -> Option<Row> {
        let (items, span) = match items {
            Iterable::Cells(set) => return self.neighbours(set),
            Iterable::List(Expr {
                kind: ExprKind::List(items),
                span,
                ..
            }) if items.len() <= LONGEST => (items, *span),
            _ => return None,
        };
        let ty = items.first()?.ty;
        let parts = word_parts(ty);
        let fits = if var.scalar.is_some() {
            Scalar::of(ty) == var.scalar
        } else {
            parts.is_some() && takes_apart()
        };
        if !fits || items.iter().any(|item| item.ty != ty) {
            return None;
        }
        let room = items.len() as u32;
        let first = self.temporaries(room * parts.unwrap_or(1));
        for (item, to) in items.iter().zip(first..) {
            if parts.is_some() {
                self.parts_to(item, to, room)
            } else {
                self.word_to(item, to)
            }
        }
        let count = self.temporary();
        self.emit(
            Op::Load {
                to: count,
                word: room.into(),
            },
            span,
        );
        Some(Row {
            first,
            room: room as u8,
            count,
            parts,
        })
    }

    /// As [`Self::each`].
    pub(in crate::engine::bytecode) fn each_in_row(
        &mut self,
        row: Row,
        var: Var,
        span: Span,
        body: impl FnOnce(&mut Self, Label, Label),
    ) {
        let [start, next, end] = [(); 3].map(|()| self.label());
        let at = self.temporary();
        let to = row.parts.map_or(var.slot, |parts| self.temporaries(parts));
        let outer = self.split.len();
        if row.parts.is_some() {
            self.split.push((var, to));
        }
        self.emit(Op::Load { to: at, word: 1 }, span);
        self.emit(
            Op::Branch {
                test: Comparison::GREATER,
                a: at,
                b: row.count,
                target: end.0,
            },
            span,
        );
        self.place(start);
        for part in 0..row.parts.unwrap_or(1) {
            let first = row.first + part * u32::from(row.room);
            self.emit(
                Op::GetInRow {
                    to: to + part,
                    first,
                    room: row.room,
                    at,
                },
                span,
            );
        }
        body(self, next, end);
        self.place(next);
        self.emit(
            Op::NextInt {
                var: at,
                last: row.count,
                target: start.0,
            },
            span,
        );
        self.place(end);
        self.split.truncate(outer);
    }
}
