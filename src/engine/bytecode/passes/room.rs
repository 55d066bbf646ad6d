//! A list that is built from a range is given its room at once.

use crate::engine::bytecode::builtin::is_plain;
use crate::engine::bytecode::{Emitter, Op, Reg};
use crate::lang::ir::{Clause, Comprehension, Effects, Iterable};
use crate::model::value::Scalar;

/// A list that is known to be shorter has room enough, or soon gets it.
const LEAST: i64 = 32;

impl Emitter {
    pub(in crate::engine::bytecode) fn make_room(&mut self, list: Reg, items: &Comprehension) {
        let [
            Clause {
                items: Iterable::Range(bounds),
                condition: None,
                ..
            },
        ] = &items.clauses[..]
        else {
            return;
        };
        let known = bounds[0].as_const().zip(bounds[1].as_const());
        let is_short =
            known.is_some_and(|(first, last)| last.as_int().saturating_sub(first.as_int()) < LEAST);
        let may_end_early = items
            .item
            .effects
            .meets(Effects::JUMPS.with(Effects::REQUIRES));
        if is_short || may_end_early || !bounds.iter().all(is_plain) {
            return;
        }
        self.scoped(items.item.span, |this| {
            let [first, last] = this.words(bounds);
            let of_words = Scalar::of(items.item.ty).is_some();
            this.emit(
                Op::MakeRoom {
                    of_words,
                    list,
                    first,
                    last,
                },
                items.item.span,
            );
        });
    }
}
