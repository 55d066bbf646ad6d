//! Conditions as jumps; and `require` and `expect`, which keep the values that decided them.

use super::emitter::{Emitter, Label};
use super::{Op, Ref, Reg, Request};
use crate::base::diagnostic::Span;
use crate::lang::ir::{Comparison, Data, Effects, Expr, ExprKind};
use crate::model::value::Scalar;

impl Emitter {
    /// Jumps if the condition is `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, label: Label) {
        self.scoped(condition.span, |this| match &condition.kind {
            ExprKind::Not(operand) => this.branch(operand, !when, label),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let decisive = matches!(condition.kind, ExprKind::Or(_));
                let after = this.label();
                this.branch(
                    &operands[0],
                    decisive,
                    if decisive == when { label } else { after },
                );
                this.branch(&operands[1], when, label);
                this.place(after);
            }
            ExprKind::Compare(test, operands) => {
                this.compare(*test, &operands[0], &operands[1], when, label)
            }
            _ if let Some([a, b]) = condition.args_of(Data::Equal)
                && Scalar::of(a.ty).is_some() =>
            {
                this.compare(Comparison::EQUAL, a, b, when, label);
            }
            ExprKind::Const(value) if (value.word() != 0) == when => {
                this.jump(label, condition.span)
            }
            ExprKind::Const(_) => {}
            _ => {
                let holds = this.word(condition);
                this.branch_on(holds, when, label, condition.span);
            }
        });
    }

    fn compare(
        &mut self,
        test: Comparison,
        left: &Expr,
        right: &Expr,
        when: bool,
        Label(target): Label,
    ) {
        let test = if when { test } else { test.negated() };
        let a = self.word_before(left, right.effects);
        let op = match right
            .as_const()
            .and_then(|value| i32::try_from(value.word()).ok())
        {
            Some(k) => Op::BranchK { test, a, k, target },
            None => Op::Branch {
                test,
                a,
                b: self.word(right),
                target,
            },
        };
        self.emit(op, left.span);
    }

    pub(super) fn branch_on(&mut self, holds: Reg, when: bool, Label(target): Label, span: Span) {
        let test = if when {
            Comparison::UNEQUAL
        } else {
            Comparison::EQUAL
        };
        self.emit(
            Op::BranchK {
                test,
                a: holds,
                k: 0,
                target,
            },
            span,
        );
    }

    pub(super) fn is_positive(&mut self, count: Reg, to: Reg, span: Span) {
        let zero = self.temporary();
        self.emit(Op::Load { to: zero, word: 0 }, span);
        self.emit(
            Op::Compare {
                test: Comparison::GREATER,
                to,
                a: count,
                b: zero,
            },
            span,
        );
    }

    pub(super) fn truth_to(&mut self, condition: &Expr, to: Reg) {
        let fails = self.label();
        let end = self.label();
        let span = condition.span;
        self.branch(condition, false, fails);
        self.emit(Op::Load { to, word: 1 }, span);
        self.jump(end, span);
        self.place(fails);
        self.emit(Op::Load { to, word: 0 }, span);
        self.place(end);
    }

    /// Nothing that costs or changes anything is worked out twice, and witnesses are gathered only
    /// if they will be shown.
    pub(super) fn require(&mut self, condition: &Expr, message: Option<&Expr>, span: Span) {
        let shown = self.label();
        let holds = self.label();
        let repeatable = !condition.effects.meets(Effects::UNREPEATABLE);
        let was_copy = self.is_copy;
        self.is_copy = true;
        if repeatable {
            self.branch(condition, true, holds);
            self.emit(Op::IfShown { target: shown.0 }, span);
            self.emit(Op::Refuse { by_slot: false }, span);
        } else if !was_copy {
            self.emit(Op::IfShown { target: shown.0 }, span);
            self.branch(condition, true, holds);
            self.emit(Op::Refuse { by_slot: false }, span);
        }
        self.place(shown);
        self.with_witnesses(condition, |this, witnesses| {
            let message = message.map(|message| this.value(message));
            let reads_board = condition.effects.meets(Effects::READS.with(Effects::ASKS));
            let repeats = condition.effects.meets(Effects::REPEATS);
            this.emit_with(
                Op::RefuseRequired {
                    reads_board,
                    repeats,
                    witnesses,
                    message,
                },
                span,
                [condition.span; 2],
            );
        });
        self.is_copy = was_copy;
        self.place(holds);
    }

    pub(super) fn expect(&mut self, condition: &Expr, message: Option<&Expr>) {
        let holds = self.label();
        if !condition.effects.meets(Effects::UNREPEATABLE) {
            self.branch(condition, true, holds);
        }
        self.with_witnesses(condition, |this, witnesses| {
            let reads_board = condition.effects.meets(Effects::READS);
            let message = message.map(|message| this.value(message));
            this.request(
                Request::Unexpected {
                    witnesses,
                    reads_board,
                    message,
                },
                condition.span,
            );
        });
        self.place(holds);
    }

    /// `fail` emits what happens if the condition does not hold, given the count of witnesses from
    /// before it.
    fn with_witnesses(&mut self, condition: &Expr, fail: impl FnOnce(&mut Self, Reg)) {
        let holds = self.label();
        let span = condition.span;
        self.scoped(span, |this| {
            let before = this.count_witnesses(span);
            let result = this.temporary();
            this.explain(condition, result);
            this.branch_on(result, true, holds, span);
            this.scoped(span, |this| fail(this, before));
            this.place(holds);
            this.emit(
                Op::DropWitnesses {
                    from: before,
                    to: None,
                },
                span,
            );
        });
    }

    fn count_witnesses(&mut self, span: Span) -> Reg {
        let to = self.temporary();
        self.emit(Op::CountWitnesses { to }, span);
        to
    }

    /// Works out a condition, and leaves as witnesses the operands of the part that decided it.
    fn explain(&mut self, condition: &Expr, to: Reg) {
        let span = condition.span;
        self.scoped(span, |this| {
            let kind = match &condition.kind {
                ExprKind::Not(operand) => {
                    this.explain(operand, to);
                    ExprKind::Not(Box::new(Expr::variable(
                        this.as_variable(to, Some(Scalar::Bool)),
                        condition.ty,
                        span,
                    )))
                }
                ExprKind::And(operands) | ExprKind::Or(operands) => {
                    let decisive = matches!(condition.kind, ExprKind::Or(_));
                    let end = this.label();
                    let before = this.count_witnesses(span);
                    this.explain(&operands[0], to);
                    this.branch_on(to, decisive, end, span);
                    let of_left = this.count_witnesses(span);
                    this.explain(&operands[1], to);
                    this.branch_on(to, !decisive, end, span);
                    this.emit(
                        Op::DropWitnesses {
                            from: before,
                            to: Some(of_left),
                        },
                        span,
                    );
                    return this.place(end);
                }
                ExprKind::If(block)
                    if let ([], Some(value)) = (&block.arms[..], &block.otherwise.value) =>
                {
                    this.statements(&block.otherwise.statements);
                    this.explain(value, to);
                    return this.let_go(&block.otherwise);
                }
                ExprKind::Compare(test, operands) => ExprKind::Compare(
                    *test,
                    Box::new(operands.each_ref().map(|side| this.witness(side))),
                ),
                ExprKind::Builtin(builtin, args) if !args.is_empty() => {
                    ExprKind::Builtin(*builtin, this.witnesses(args))
                }
                ExprKind::Call(function, args) => ExprKind::Call(*function, this.witnesses(args)),
                _ => this.witness(condition).kind,
            };
            this.word_to(
                &Expr {
                    kind,
                    ty: condition.ty,
                    effects: condition.effects,
                    span,
                },
                to,
            );
        });
    }

    fn witnesses(&mut self, operands: &[Expr]) -> Box<[Expr]> {
        operands
            .iter()
            .map(|operand| self.witness(operand))
            .collect()
    }

    /// Works out an operand, notes it unless the source spells it out, and gives what stands for it
    /// from then on.
    fn witness(&mut self, operand: &Expr) -> Expr {
        if let Some(texts) = operand.args_of(Data::Order) {
            return Expr {
                kind: ExprKind::Builtin(Data::Order.into(), self.witnesses(texts)),
                ..*operand
            };
        }
        if operand.as_const().is_some() {
            return operand.clone();
        }
        let register = self.own_value(operand);
        self.hold(register, operand.ty);
        self.emit(
            Op::Witness {
                value: Ref::local(register),
            },
            operand.span,
        );
        Expr::variable(self.as_variable(register, None), operand.ty, operand.span)
    }
}
