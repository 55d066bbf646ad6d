//! A loop that takes apart each of a list's tuples of words reads them where they lie.

use super::split::word_parts;
use crate::base::diagnostic::Span;
use crate::engine::bytecode::emitter::Label;
use crate::engine::bytecode::{Emitter, Op};
use crate::lang::ir::{Effects, Expr, Iterable, Var};
use crate::model::value::Type;

/// The list, and how many parts each item has, if they are tuples of words.
pub(in crate::engine::bytecode) fn of_words(items: &Iterable) -> Option<(&Expr, u8)> {
    let Iterable::List(
        list @ Expr {
            ty: Type::List(item),
            ..
        },
    ) = items
    else {
        return None;
    };
    Some((list, word_parts(**item)?.try_into().ok()?))
}

impl Emitter {
    /// `tuple` must only be taken apart.
    pub(in crate::engine::bytecode) fn each_in_parts(
        &mut self,
        (list, count): (&Expr, u8),
        tuple: Var,
        span: Span,
        body: impl FnOnce(&mut Self, Label, Label),
    ) {
        let [start, next, end] = [(); 3].map(|()| self.label());
        // The body may assign to a variable that holds the list.
        let list = self.value_before(list, Effects::ASSIGNS);
        let cursor = self.temporary();
        let first = self.temporaries(count.into());
        self.start_at_end(cursor, next, span);
        self.split.push((tuple, first));
        self.place(start);
        body(self, next, end);
        self.place(next);
        self.emit(
            Op::NextParts {
                count,
                first,
                list,
                cursor,
                target: start.0,
            },
            span,
        );
        self.place(end);
        self.split.pop();
    }
}
