//! The least or the greatest of two values is found without a list of them.

use crate::base::diagnostic::Span;
use crate::engine::bytecode::{Emitter, Op, Ref, Reg};
use crate::lang::ir::{Comparison, Data, Expr, ExprKind};

/// The two, in a call such as `max(a, b)`.
pub(in crate::engine::bytecode) fn compared(builtin: Data, args: &[Expr]) -> Option<&[Expr; 2]> {
    match (builtin, &args.first()?.kind) {
        (Data::LeastItem | Data::GreatestItem, ExprKind::List(items)) => items.as_array(),
        _ => None,
    }
}

impl Emitter {
    /// Of equal ones it is the first.
    pub(in crate::engine::bytecode) fn extreme_of_two(
        &mut self,
        builtin: Data,
        [a, b]: &[Expr; 2],
        span: Span,
        to: Reg,
    ) {
        let first = self.value_before(a, b.effects);
        let second = self.value(b);
        let order = self.temporary();
        let [takes_second, done] = [self.label(), self.label()];
        let test = if builtin == Data::LeastItem {
            Comparison::LESS
        } else {
            Comparison::GREATER
        };
        self.emit(
            Op::Data {
                builtin: Data::Order,
                to: order,
                args: [second, first, first, first],
            },
            span,
        );
        self.emit(
            Op::Unbox {
                to: order,
                from: Ref::local(order),
            },
            span,
        );
        self.emit(
            Op::BranchK {
                test,
                a: order,
                k: 0,
                target: takes_second.0,
            },
            span,
        );
        self.emit(
            Op::Clone {
                to: Ref::local(to),
                from: first,
            },
            span,
        );
        self.jump(done, span);
        self.place(takes_second);
        self.emit(
            Op::Clone {
                to: Ref::local(to),
                from: second,
            },
            span,
        );
        self.place(done);
    }
}
