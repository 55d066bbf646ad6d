//! Expressions. Each can be asked for as a word, as a value or as a set, whichever its code gives
//! by nature.

use super::emitter::Emitter;
use super::passes::split;
use super::{Counted, GoalCode, Op, Ref, Reg, Request};
use crate::base::diagnostic::Span;
use crate::lang::ir::{
    Arithmetic, Block, Builtin, Clause, Effects, Expr, ExprKind, If, Var, effects_of,
};
use crate::model::value::{Scalar, Type, Value};

/// Where the code of an expression leaves its result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bank {
    Word,
    Value,
    Set,
}

impl Emitter {
    pub(super) fn bank(&self, expr: &Expr) -> Bank {
        let by_type = if Scalar::of(expr.ty).is_some() {
            Bank::Word
        } else {
            Bank::Value
        };
        match (&expr.kind, expr.as_builtin()) {
            (ExprKind::Var(var), _) if var.scalar.is_none() => Bank::Value,
            (ExprKind::ValueState(_) | ExprKind::Taken(_), _) => Bank::Value,
            (_, Some((Builtin::Sets(_), _))) => Bank::Set,
            (_, Some((Builtin::Spatial(_), _))) => Bank::Value,
            (_, Some((Builtin::Data(builtin), args)))
                if !Self::gives_word(builtin, args, expr.ty) =>
            {
                Bank::Value
            }
            _ => by_type,
        }
    }

    /// A register that holds the word. It may be a variable's own.
    pub(super) fn word(&mut self, expr: &Expr) -> Reg {
        self.word_before(expr, Effects::NONE)
    }

    /// The same, for a word that must outlast code with those effects.
    pub(super) fn word_before(&mut self, expr: &Expr, later: Effects) -> Reg {
        match expr.kind {
            ExprKind::Var(var)
                if var.scalar.is_some() && self.is_local(var) && !may_change(var, later) =>
            {
                var.slot
            }
            _ => self.own_word(expr),
        }
    }

    pub(super) fn own_word(&mut self, expr: &Expr) -> Reg {
        let to = self.temporary();
        self.word_to(expr, to);
        to
    }

    /// `to` is written last, so the expression may read it.
    pub(super) fn word_to(&mut self, expr: &Expr, to: Reg) {
        self.scoped(expr.span, |this| match this.bank(expr) {
            Bank::Word => this.natural(expr, to),
            Bank::Value | Bank::Set => {
                let from = this.value(expr);
                this.emit(Op::Unbox { to, from }, expr.span);
            }
        });
    }

    /// The value, borrowed until the end of the scope.
    pub(super) fn value(&mut self, expr: &Expr) -> Ref {
        self.value_before(expr, Effects::NONE)
    }

    pub(super) fn value_before(&mut self, expr: &Expr, later: Effects) -> Ref {
        match &expr.kind {
            ExprKind::Const(value) => self.constant(value.clone()),
            ExprKind::Var(var) if var.scalar.is_none() && !may_change(*var, later) => {
                self.reference(*var)
            }
            ExprKind::Part(tuple, part)
                if let ExprKind::Var(var) = tuple.kind
                    && let Some(first) = self.parts_of(var)
                    && self.bank(expr) == Bank::Value =>
            {
                Ref::local(first + part)
            }
            _ => {
                let register = self.own_value(expr);
                self.hold(register, expr.ty)
            }
        }
    }

    /// A temporary that holds the value, for an instruction to move it out.
    pub(super) fn own_value(&mut self, expr: &Expr) -> Reg {
        let to = self.temporary();
        self.value_to(expr, to);
        to
    }

    /// The expression must not read `to`.
    pub(super) fn value_to(&mut self, expr: &Expr, to: Reg) {
        if Scalar::of(expr.ty).is_none() {
            self.will_hold(to);
        }
        self.scoped(expr.span, |this| {
            match (this.bank(expr), Scalar::of(expr.ty)) {
                (Bank::Word, Some(kind)) => {
                    let from = this.word(expr);
                    this.emit(
                        Op::Box {
                            kind,
                            to: Ref::local(to),
                            from,
                        },
                        expr.span,
                    );
                }
                (Bank::Set, _) => {
                    this.set(expr);
                    this.sets -= 1;
                    this.emit(Op::StoreSet { to }, expr.span);
                }
                _ => this.natural(expr, to),
            }
        });
    }

    /// Pushes the cells that the expression stands for.
    pub(super) fn set(&mut self, expr: &Expr) {
        let depth = self.sets;
        self.scoped(expr.span, |this| {
            let op = match expr.ty {
                _ if this.bank(expr) == Bank::Set => return this.natural(expr, 0),
                Type::Piece => Op::CoverPiece {
                    piece: this.word(expr),
                },
                Type::Cell => Op::CoverCell {
                    cell: this.word(expr),
                },
                _ => Op::Cover {
                    value: this.value(expr),
                },
            };
            this.emit(op, expr.span);
        });
        self.sets = depth + 1;
    }

    /// As a word if its type is a scalar, and otherwise as a value.
    pub(super) fn typed_to(&mut self, expr: &Expr, to: Reg) {
        if Scalar::of(expr.ty).is_some() {
            self.word_to(expr, to)
        } else {
            self.value_to(expr, to)
        }
    }

    /// Emits the expression into its own [`Bank`].
    fn natural(&mut self, expr: &Expr, to: Reg) {
        let span = expr.span;
        let into = Ref::local(to);
        let op = match &expr.kind {
            ExprKind::Const(value) if self.bank(expr) == Bank::Word => Op::Load {
                to,
                word: value.word(),
            },
            ExprKind::Const(value) => Op::Clone {
                to: into,
                from: self.constant(value.clone()),
            },
            ExprKind::Var(var) if var.scalar.is_none() => Op::Clone {
                to: into,
                from: self.reference(*var),
            },
            ExprKind::Var(var) if self.is_local(*var) => Op::Copy { to, from: var.slot },
            ExprKind::Var(var) => Op::GetGlobal {
                to,
                global: var.slot,
            },
            ExprKind::State(state) => Op::GetState {
                to,
                state: *state as u32,
            },
            ExprKind::ValueState(state) => Op::GetValueState {
                to,
                state: *state as u32,
            },
            ExprKind::Taken(state) => Op::TakeValueState {
                to,
                state: *state as u16,
            },
            ExprKind::Layer(layer) => Op::GetLayer { to, layer: *layer },
            ExprKind::Tuple(parts) => self.tuple(parts, to),
            ExprKind::Part(tuple, part)
                if let ExprKind::Var(var) = tuple.kind
                    && let Some(first) = self.parts_of(var) =>
            {
                if self.bank(expr) == Bank::Word {
                    Op::Copy {
                        to,
                        from: first + part,
                    }
                } else {
                    Op::Clone {
                        to: into,
                        from: Ref::local(first + part),
                    }
                }
            }
            ExprKind::Part(tuple, part) if self.bank(expr) == Bank::Word => Op::GetPartWord {
                to,
                tuple: self.value(tuple),
                part: *part,
            },
            ExprKind::Part(tuple, part) => Op::GetPart {
                to,
                tuple: self.value(tuple),
                part: *part,
            },
            ExprKind::Alter(alter) => self.alter(alter, to),
            ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) => {
                return self.truth_to(expr, to);
            }
            ExprKind::Arithmetic(op, operands) => self.arithmetic(*op, operands, to),
            ExprKind::Compare(test, operands) => {
                let [a, b] = self.words(operands);
                Op::Compare {
                    test: *test,
                    to,
                    a,
                    b,
                }
            }
            ExprKind::Builtin(builtin, args) => return self.builtin(*builtin, args, expr, to),
            ExprKind::Convert(conversion, operand) => {
                return self.builtin(
                    conversion.builtin(),
                    std::slice::from_ref(operand),
                    expr,
                    to,
                );
            }
            ExprKind::Call(function, args) => {
                let call = self.call(*function, args, to);
                self.end_last_uses(expr);
                call
            }
            ExprKind::List(items) => {
                self.emit(Op::NewList { to }, span);
                return items.iter().for_each(|item| self.push(into, item));
            }
            ExprKind::Template(parts) => {
                self.emit(Op::NewText { to }, span);
                return parts.iter().for_each(|part| self.write(into, part));
            }
            ExprKind::Comprehension(list) => {
                self.emit(Op::NewList { to }, span);
                self.make_room(to, list);
                return self.comprehend(&list.clauses, &list.item, &mut |this| {
                    this.push(into, &list.item)
                });
            }
            ExprKind::If(choice) => {
                return self.choice(choice, |this, block| this.block_to(block, expr, to));
            }
            ExprKind::Legal(command) => {
                let command = self.command(command, span);
                return self.request(Request::Legal { command, to }, span);
            }
            ExprKind::After(parts) => {
                let moves = self.value(&parts[0]);
                self.emit(Op::Checkpoint, span);
                self.request(Request::Suppose(moves, parts[0].span), span);
                self.result_to(&parts[1], expr, to);
                Op::Rewind
            }
            ExprKind::Solve(solve) => {
                let most = solve.most.as_ref().map(|most| self.counted(most));
                let goal = self.goal(&solve.goal);
                let by_default = solve.by_default;
                let wants_way = solve.wants_way;
                return self.request(
                    Request::Solve {
                        goal,
                        by_default,
                        most,
                        wants_way,
                        to,
                    },
                    span,
                );
            }
        };
        self.emit(op, span);
    }

    /// Two words, in order.
    pub(super) fn words(&mut self, [a, b]: &[Expr; 2]) -> [Reg; 2] {
        [self.word_before(a, b.effects), self.word(b)]
    }

    fn arithmetic(&mut self, op: Arithmetic, operands: &[Expr; 2], to: Reg) -> Op {
        use Arithmetic as A;
        if let (A::Add, Some(&Value::Int(k))) = (op, operands[1].as_const())
            && let Ok(k) = u32::try_from(k)
        {
            return Op::AddK {
                to,
                a: self.word(&operands[0]),
                k,
            };
        }
        let [a, b] = self.words(operands);
        match op {
            A::Add => Op::Add { to, a, b },
            A::Subtract => Op::Subtract { to, a, b },
            A::Multiply => Op::Multiply { to, a, b },
            A::Divide => Op::Divide { to, a, b },
            A::Remainder => Op::Remainder { to, a, b },
            A::And => Op::Both { to, a, b },
            A::Or => Op::Either { to, a, b },
        }
    }

    /// The arguments become the first registers of the function's frame.
    fn call(&mut self, function: u32, args: &[Expr], to: Reg) -> Op {
        let first = self.free;
        for arg in args {
            let register = self.temporary();
            self.typed_to(arg, register);
        }
        Op::Call {
            function,
            args: first,
            to,
        }
    }

    pub(super) fn push(&mut self, list: Ref, item: &Expr) {
        self.scoped(item.span, |this| {
            let op = match Scalar::of(item.ty) {
                Some(kind) => Op::PushWord {
                    kind,
                    list,
                    from: this.word(item),
                },
                None => Op::PushValue {
                    list,
                    from: this.own_value(item),
                },
            };
            this.emit(op, item.span);
        });
    }

    pub(super) fn write(&mut self, text: Ref, part: &Expr) {
        self.scoped(part.span, |this| {
            let value = this.value(part);
            this.emit(Op::Write { text, value }, part.span);
        });
    }

    /// `take` emits what is done with each item.
    pub(super) fn comprehend(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        take: &mut dyn FnMut(&mut Self),
    ) {
        let Some((clause, inner)) = clauses.split_first() else {
            return self.scoped(item.span, take);
        };
        let takes_apart = || {
            split::is_only_taken_apart(clause.var, 0, |visitor| {
                for clause in clauses {
                    clause.walk(visitor);
                }
                item.walk(visitor);
            })
        };
        self.each(
            &clause.items,
            clause.var,
            item.span,
            takes_apart,
            |this, next, _| {
                this.statements(&clause.unpacking);
                if let Some(condition) = &clause.condition {
                    this.branch(condition, false, next);
                }
                this.comprehend(inner, item, take);
            },
        );
    }

    pub(super) fn choice(&mut self, choice: &If, mut emit: impl FnMut(&mut Self, &Block)) {
        let end = self.label();
        let has_else = !choice.otherwise.statements.is_empty() || choice.otherwise.value.is_some();
        for (n, (condition, then)) in choice.arms.iter().enumerate() {
            let next = self.label();
            self.branch(condition, false, next);
            self.took(true, condition.span);
            emit(self, then);
            if n + 1 < choice.arms.len() || has_else || self.covering || then.value.is_some() {
                self.jump(end, condition.span);
            }
            self.place(next);
            self.took(false, condition.span);
        }
        emit(self, &choice.otherwise);
        self.place(end);
    }

    fn took(&mut self, holds: bool, span: Span) {
        if self.covering {
            self.emit(Op::Took { holds }, span);
        }
    }

    fn block_to(&mut self, block: &Block, whole: &Expr, to: Reg) {
        self.statements(&block.statements);
        match &block.value {
            Some(value) => {
                self.result_to(value, whole, to);
                self.let_go(block)
            }
            // The checker takes `while true` for a loop that never ends, and misses a `break`
            // inside an expression.
            None => self.emit(Op::NoValue { of_function: false }, whole.span),
        }
    }

    /// A part whose value is that of the `whole`.
    fn result_to(&mut self, part: &Expr, whole: &Expr, to: Reg) {
        if self.bank(whole) == Bank::Word {
            self.word_to(part, to)
        } else {
            self.value_to(part, to)
        }
    }

    /// Returns the value from the function.
    pub(super) fn give(&mut self, value: &Expr) {
        if let (ExprKind::If(choice), 0) = (&value.kind, self.sets) {
            return self.choice(choice, |this, block| {
                this.statements(&block.statements);
                match &block.value {
                    Some(value) => this.give(value),
                    None => this.emit(Op::NoValue { of_function: false }, value.span),
                }
            });
        }
        self.scoped(value.span, |this| {
            let op = match value.kind {
                _ if Scalar::of(value.ty).is_some() => Op::ReturnWord {
                    from: this.word(value),
                },
                ExprKind::Var(var) if !var.global => Op::ReturnValue { from: var.slot },
                _ => {
                    let from = this.temporary();
                    let in_function = this.in_function;
                    this.with_last_uses(value, &|var| in_function && !var.global, |this| {
                        this.value_to(value, from)
                    });
                    Op::ReturnValue { from }
                }
            };
            this.drop_sets(0, value.span);
            this.emit(op, value.span);
        });
    }

    /// Before a jump out of the middle of an expression.
    pub(super) fn drop_sets(&mut self, keeping: u32, span: Span) {
        if self.sets > keeping {
            self.emit(
                Op::DropSets {
                    count: self.sets - keeping,
                },
                span,
            );
        }
    }

    pub(super) fn counted(&mut self, count: &Expr) -> Counted {
        Counted(self.own_word(count), count.span)
    }

    pub(super) fn goal(&mut self, condition: &Expr) -> GoalCode {
        let entry = self.thunk(condition.span, |this| {
            let from = this.scoped_word(condition.span, |this| this.word(condition));
            this.emit(Op::ReturnWord { from }, condition.span);
        });
        GoalCode {
            condition: condition.clone(),
            entry,
        }
    }
}

/// Whether code with these effects may assign to the variable.
pub(super) fn may_change(var: Var, effects: Effects) -> bool {
    effects.meets(Effects::ASSIGNS) || (var.global && effects.meets(Effects::CALLS))
}

/// The effects of the operands after the `n`th.
pub(super) fn later(operands: &[Expr], n: usize) -> Effects {
    effects_of(&operands[n + 1..])
}
