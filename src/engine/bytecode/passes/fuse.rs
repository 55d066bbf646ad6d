//! A comprehension that is only counted, or has one item chosen, builds no list. Every item is
//! still worked out, so that an error in one is not passed over.

use super::split::word_parts;
use crate::base::diagnostic::Span;
use crate::engine::bytecode::{Emitter, Op, Ref, Reg};
use crate::lang::ir::{Comparison, Comprehension, Data, Expr, ExprKind};
use crate::model::value::{Scalar, Type, Value};

/// The comprehension, if the built-in can be worked out as a word from one item at a time.
pub(in crate::engine::bytecode) fn reduced(builtin: Data, args: &[Expr]) -> Option<&Comprehension> {
    let [
        Expr {
            kind: ExprKind::Comprehension(list),
            ..
        },
    ] = args
    else {
        return None;
    };
    let fits = match builtin {
        // With no condition there is nothing to find out by counting, and a list too long to be made had better fail at once.
        Data::Length => list.clauses.iter().any(|clause| clause.condition.is_some()),
        Data::Any => true,
        Data::First => Scalar::of(list.item.ty).is_some(),
        Data::Min | Data::Max => list.item.ty == Type::Int,
        _ => false,
    };
    fits.then_some(list)
}

/// The comprehension, if the least or greatest is wanted of tuples that start with an int.
pub(in crate::engine::bytecode) fn ranked(builtin: Data, args: &[Expr]) -> Option<&Comprehension> {
    let (
        [
            Expr {
                kind: ExprKind::Comprehension(list),
                ..
            },
        ],
        Data::LeastItem | Data::GreatestItem,
    ) = (args, builtin)
    else {
        return None;
    };
    (word_parts(list.item.ty).is_some() && list.item.ty.parts().first() == Some(&Type::Int))
        .then_some(list)
}

impl Emitter {
    /// For what [`reduced`] gives.
    pub(in crate::engine::bytecode) fn reduce(
        &mut self,
        builtin: Data,
        list: &Comprehension,
        span: Span,
        to: Reg,
    ) {
        let count = self.temporary();
        let chosen = self.temporary();
        self.emit(Op::Load { to: count, word: 0 }, span);
        self.comprehend(&list.clauses, &list.item, &mut |this| {
            match builtin {
                Data::Length | Data::Any if matches!(list.item.kind, ExprKind::Var(_)) => {}
                Data::Length | Data::Any => this.discard(&list.item),
                _ => this.choose(builtin, &list.item, count, chosen),
            }
            this.emit(
                Op::AddK {
                    to: count,
                    a: count,
                    k: 1,
                },
                span,
            );
        });
        match builtin {
            Data::Length => self.emit(Op::Copy { to, from: count }, span),
            Data::Any => self.is_positive(count, to, span),
            _ => {
                let found = self.label();
                self.branch_on(count, true, found, span);
                // The built-in itself says that there is nothing to choose.
                let args = [self.constant(Value::list([])); 4];
                self.emit(
                    Op::Data {
                        builtin,
                        to: chosen,
                        args,
                    },
                    span,
                );
                self.place(found);
                self.emit(Op::Copy { to, from: chosen }, span);
            }
        }
    }

    fn choose(&mut self, builtin: Data, item: &Expr, count: Reg, chosen: Reg) {
        let [take, pass] = [(); 2].map(|()| self.label());
        let word = self.word(item);
        self.branch_on(count, false, take, item.span);
        let op = match builtin {
            Data::Min => Op::Branch {
                test: Comparison::AT_LEAST,
                a: word,
                b: chosen,
                target: pass.0,
            },
            Data::Max => Op::Branch {
                test: Comparison::AT_MOST,
                a: word,
                b: chosen,
                target: pass.0,
            },
            _ => Op::Jump { target: pass.0 },
        };
        self.emit(op, item.span);
        self.place(take);
        self.emit(
            Op::Copy {
                to: chosen,
                from: word,
            },
            item.span,
        );
        self.place(pass);
    }

    /// For what [`ranked`] gives: a list of only those tuples that no earlier one beats by its
    /// first part.
    pub(in crate::engine::bytecode) fn contenders(
        &mut self,
        builtin: Data,
        list: &Comprehension,
        span: Span,
    ) -> Ref {
        let (worst, is_worse) = match builtin {
            Data::LeastItem => (i64::MAX, Comparison::GREATER),
            _ => (i64::MIN, Comparison::LESS),
        };
        let types = list.item.ty.parts();
        let kept = self.temporary();
        let best = self.temporary();
        self.will_hold(kept);
        self.emit(Op::NewList { to: kept }, span);
        self.emit(
            Op::Load {
                to: best,
                word: worst,
            },
            span,
        );
        self.comprehend(&list.clauses, &list.item, &mut |this| {
            let pass = this.label();
            let first = this.temporaries(types.len() as u32);
            this.parts_to(&list.item, first, 1);
            this.emit(
                Op::Branch {
                    test: is_worse,
                    a: first,
                    b: best,
                    target: pass.0,
                },
                span,
            );
            this.emit(
                Op::Copy {
                    to: best,
                    from: first,
                },
                span,
            );
            let part =
                |(&ty, slot)| Expr::variable(this.as_variable(slot, Scalar::of(ty)), ty, span);
            let parts = types.iter().zip(first..).map(part).collect();
            this.push(
                Ref::local(kept),
                &Expr {
                    kind: ExprKind::Tuple(parts),
                    ..list.item
                },
            );
            this.place(pass);
        });
        self.hold(kept, Type::Nothing)
    }
}
