//! Statements and loops.

use super::emitter::{Emitter, Label, LoopLabels};
use super::expression::{later, may_change};
use super::passes::{entries, parts, split};
use super::{Op, Ref, Reg, Request};
use crate::base::diagnostic::Span;
use crate::lang::ir::{
    Action, Block, Comparison, Expr, ExprKind, Iterable, Modification, Modify, SetItem, Stmt,
    StmtKind, Var,
};
use crate::model::value::{Scalar, Type, Value};

impl Emitter {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        let span = statement.span;
        let outer = self.statement.replace(statement.span);
        self.scoped(span, |this| match &statement.kind {
            StmtKind::Set(var, value) => {
                this.with_last_uses(value, &|dead| dead == *var, |this| this.assign(*var, value))
            }
            StmtKind::SetItem(assignment) => this.set_item(assignment, span),
            StmtKind::Modify(change) => this.modify(change, span),
            StmtKind::Block(steps) => this.block(steps),
            StmtKind::If(choice) => this.choice(choice, Self::block),
            StmtKind::Discard(expr) => this.discard(expr),
            StmtKind::For(parts) => {
                let ends = super::passes::ends::for_loop(&parts.1, &parts.2);
                let takes_apart =
                    || split::is_only_taken_apart(parts.0, 0, |visitor| parts.2.walk(visitor));
                this.each(
                    ends.as_ref().unwrap_or(&parts.1),
                    parts.0,
                    span,
                    takes_apart,
                    |this, next, end| this.loop_body(&parts.2, next, end),
                )
            }
            StmtKind::While(parts) => {
                let start = this.label();
                let next = this.label();
                let end = this.label();
                this.place(start);
                this.branch(&parts.0, false, end);
                this.loop_body(&parts.1, next, end);
                this.place(next);
                this.emit(Op::Loop { target: start.0 }, span);
                this.place(end);
            }
            StmtKind::Repeat(parts) => {
                let counter = this.temporary();
                let bounds = [
                    Expr::constant(Value::Int(1), Type::Int, span),
                    parts.0.clone(),
                ];
                let counter = this.as_variable(counter, Some(Scalar::Int));
                this.each(
                    &Iterable::Range(Box::new(bounds)),
                    counter,
                    span,
                    || false,
                    |this, next, end| this.loop_body(&parts.1, next, end),
                );
            }
            StmtKind::Break | StmtKind::Continue => {
                let Some(&LoopLabels { end, next, sets }) = this.loops.last() else {
                    unreachable!("the checker found the loop")
                };
                this.drop_sets(sets, span);
                this.jump(
                    if let StmtKind::Break = statement.kind {
                        end
                    } else {
                        next
                    },
                    span,
                );
            }
            StmtKind::Return(Some(value)) => this.give(value),
            StmtKind::Return(None) => {
                this.drop_sets(0, span);
                this.emit(Op::Return, span);
            }
            StmtKind::Require(parts) => this.require(&parts.0, parts.1.as_ref(), span),
            &StmtKind::Note(noting, ref note) => {
                let after = this.label();
                this.emit(
                    Op::UnlessNoting {
                        noting,
                        target: after.0,
                    },
                    span,
                );
                this.scoped(span, |this| {
                    let note = this.value(note);
                    this.emit(Op::Note { note }, span);
                });
                this.place(after);
            }
            StmtKind::Weight(weight) => {
                let from = this.word(weight);
                this.emit(Op::Weight { from }, span);
            }
            StmtKind::Again => this.emit(Op::Again, span),
            StmtKind::Command(command) => {
                let command = this.command(command, span);
                this.chunk.commands.push(command);
                this.emit(
                    Op::Make {
                        command: this.chunk.commands.len() as u32 - 1,
                    },
                    span,
                );
            }
            StmtKind::Action(action) => this.action(action, span),
        });
        self.statement = outer;
    }

    pub(super) fn discard(&mut self, expr: &Expr) {
        let to = self.temporary();
        self.typed_to(expr, to);
        if expr.ty != Type::Nothing {
            self.hold(to, expr.ty);
        }
    }

    fn block(&mut self, block: &Block) {
        self.with_split_tuples(block, |this| this.statements(&block.statements));
        self.let_go(block);
    }

    pub(super) fn let_go(&mut self, block: &Block) {
        if let Some(last) = block.statements.last() {
            for &var in &block.holders {
                self.emit(
                    Op::Drop {
                        value: self.reference(var),
                    },
                    last.span,
                );
            }
        }
    }

    fn loop_body(&mut self, body: &Block, next: Label, end: Label) {
        self.loops.push(LoopLabels {
            end,
            next,
            sets: self.sets,
        });
        self.block(body);
        self.loops.pop();
    }

    /// `body` is told where the next round starts, and where the loop ends.
    pub(super) fn each(
        &mut self,
        items: &Iterable,
        var: Var,
        span: Span,
        takes_apart: impl Fn() -> bool,
        body: impl FnOnce(&mut Self, Label, Label),
    ) {
        if let Some(map) = entries::map_of(items).filter(|_| takes_apart()) {
            return self.scoped(span, |this| this.each_entry(map, var, span, body));
        }
        self.scoped(span, |this| match this.row(items, var, &takes_apart) {
            Some(row) => this.each_in_row(row, var, span, body),
            None if let Some(tuples) = parts::of_words(items).filter(|_| takes_apart()) => {
                this.each_in_parts(tuples, var, span, body)
            }
            None => this.each_item(items, var, span, body),
        });
    }

    pub(super) fn each_item(
        &mut self,
        items: &Iterable,
        var: Var,
        span: Span,
        body: impl FnOnce(&mut Self, Label, Label),
    ) {
        let start = self.label();
        let next = self.label();
        let end = self.label();
        let target = start.0;
        let slot = var.slot;
        self.declare(var);
        self.scoped(span, |this| {
            let advance = match items {
                Iterable::Range(bounds) => {
                    this.word_to(&bounds[0], slot);
                    let last = this.own_word(&bounds[1]);
                    this.emit(
                        Op::Branch {
                            test: Comparison::GREATER,
                            a: slot,
                            b: last,
                            target: end.0,
                        },
                        span,
                    );
                    Op::NextInt {
                        var: slot,
                        last,
                        target,
                    }
                }
                Iterable::Cells(set) => {
                    let register = this.temporary();
                    let cursor = this.temporary();
                    this.will_hold(register);
                    this.set(set);
                    this.sets -= 1;
                    this.emit(Op::StoreSet { to: register }, span);
                    this.start_at_end(cursor, next, span);
                    Op::NextCell {
                        var: slot,
                        set: this.hold(register, Type::Cells),
                        cursor,
                        target,
                    }
                }
                Iterable::List(list) => {
                    // The body may assign to a variable that holds the list.
                    let list = this.value_before(list, crate::lang::ir::Effects::ASSIGNS);
                    let cursor = this.temporary();
                    this.start_at_end(cursor, next, span);
                    if var.scalar.is_some() {
                        Op::NextWord {
                            var: slot,
                            list,
                            cursor,
                            target,
                        }
                    } else {
                        Op::NextValue {
                            var: slot,
                            list,
                            cursor,
                            target,
                        }
                    }
                }
            };
            this.place(start);
            body(this, next, end);
            this.place(next);
            this.emit(advance, span);
            this.place(end);
        });
    }

    /// A loop over items takes each at its end, the first too.
    pub(super) fn start_at_end(&mut self, cursor: Reg, next: Label, span: Span) {
        self.emit(
            Op::Load {
                to: cursor,
                word: 0,
            },
            span,
        );
        self.jump(next, span);
    }

    pub(super) fn assign(&mut self, var: Var, value: &Expr) {
        let op = match var.scalar {
            Some(_) if self.is_local(var) => return self.word_to(value, var.slot),
            Some(_) => Op::SetGlobal {
                global: var.slot,
                from: self.word(value),
            },
            None if let Some(first) = self.parts_of(var) => return self.parts_to(value, first, 1),
            None => {
                if !var.global {
                    self.declare(var);
                }
                match value.kind {
                    ExprKind::Const(_) | ExprKind::Var(_) => Op::Clone {
                        to: self.reference(var),
                        from: self.value(value),
                    },
                    _ => Op::Move {
                        to: self.reference(var),
                        from: self.own_value(value),
                    },
                }
            }
        };
        self.emit(op, value.span);
    }

    /// The indexes of an assignment, which are worked out once, before its `value`.
    fn path(&mut self, path: &[Expr], value: &Expr) -> Box<[(Reg, Span)]> {
        (0..path.len())
            .map(|n| {
                (
                    self.word_before(&path[n], later(path, n).with(value.effects)),
                    path[n].span,
                )
            })
            .collect()
    }

    fn get_path(&mut self, whole: Ref, path: &[(Reg, Span)], item: Var, span: Span) {
        let to = item.slot;
        self.declare(item);
        self.scoped(span, |this| match (path, item.scalar) {
            ([_, _, ..], Some(_)) => {
                let path = this.keep_path(path);
                this.emit(
                    Op::GetPathWord {
                        to,
                        list: whole,
                        path,
                    },
                    span,
                )
            }
            (&[(at, span)], Some(_)) => this.emit(
                Op::GetWord {
                    to,
                    list: whole,
                    at,
                },
                span,
            ),
            (&[(at, span)], None) => this.emit(
                Op::GetValue {
                    to,
                    list: whole,
                    at,
                },
                span,
            ),
            ([], _) => this.emit(
                Op::Clone {
                    to: Ref::local(to),
                    from: whole,
                },
                span,
            ),
            ([first, rest @ ..], _) => {
                let inner = this.temporary();
                this.get_path(
                    whole,
                    std::slice::from_ref(first),
                    this.as_variable(inner, None),
                    span,
                );
                let inner = this.hold(inner, Type::Nothing);
                this.get_path(inner, rest, item, span);
            }
        });
    }

    /// Moves a value to a variable, or to an item of it.
    fn store(&mut self, list: Ref, path: &[(Reg, Span)], from: Reg, span: Span) {
        if path.is_empty() {
            return self.emit(Op::Move { to: list, from }, span);
        }
        let path = self.keep_path(path);
        self.emit(Op::SetPath { list, path, from }, span);
    }

    pub(super) fn keep_path(&mut self, path: &[(Reg, Span)]) -> u32 {
        self.chunk.paths.push(path.into());
        self.chunk.paths.len() as u32 - 1
    }

    fn set_item(
        &mut self,
        SetItem {
            var,
            path,
            old,
            value,
        }: &SetItem,
        span: Span,
    ) {
        let list = self.reference(*var);
        let path = self.path(path, value);
        if let Some(old) = *old {
            self.get_path(list, &path, old, span);
        }
        match (&path[..], Scalar::of(value.ty)) {
            (&[(at, span)], Some(_)) => {
                let from = self.word(value);
                self.emit(Op::SetWord { list, at, from }, span);
            }
            ([_, _, ..], Some(_)) => {
                let from = self.word(value);
                let path = self.keep_path(&path);
                self.emit(Op::SetPathWord { list, path, from }, span);
            }
            _ => {
                let from = self.own_value(value);
                self.store(list, &path, from, span);
            }
        }
    }

    fn modify(
        &mut self,
        Modify {
            var,
            path,
            places,
            how,
            operand,
        }: &Modify,
        span: Span,
    ) {
        let whole = self.reference(*var);
        let mut path = self.path(path, operand);
        for (index, &place) in path.iter_mut().zip(places) {
            index.1 = place;
        }
        if path.is_empty() && !may_change(*var, operand.effects) {
            return self.apply(*how, whole, operand, |_| ());
        }
        // The old value is read first, and its place then lets go of it, which usually leaves it
        // with no other owner.
        let old = self.temporary();
        let nothing = self.temporary();
        self.get_path(whole, &path, self.as_variable(old, None), span);
        self.apply(*how, Ref::local(old), operand, |this| {
            this.emit(
                Op::Drop {
                    value: Ref::local(nothing),
                },
                span,
            );
            this.store(whole, &path, nothing, span);
        });
        self.store(whole, &path, old, span);
    }

    /// Works out the operand, runs `then`, and changes the value at `to`.
    pub(super) fn apply(
        &mut self,
        how: Modification,
        to: Ref,
        operand: &Expr,
        then: impl FnOnce(&mut Self),
    ) {
        let op = match (how, &operand.kind) {
            (Modification::Append, ExprKind::List(items)) if let [item] = &items[..] => {
                match Scalar::of(item.ty) {
                    Some(kind) => Op::PushWord {
                        kind,
                        list: to,
                        from: self.own_word(item),
                    },
                    None => Op::PushValue {
                        list: to,
                        from: self.own_value(item),
                    },
                }
            }
            // The operand may be the variable itself.
            (Modification::Append, _) => Op::Append {
                to,
                more: self.value_before(operand, crate::lang::ir::Effects::ASSIGNS),
            },
            (Modification::Include | Modification::Exclude, _) => {
                self.set(operand);
                self.sets -= 1;
                if how == Modification::Include {
                    Op::Include { set: to }
                } else {
                    Op::Exclude { set: to }
                }
            }
        };
        then(self);
        self.emit(op, operand.span);
    }

    fn action(&mut self, action: &Action, span: Span) {
        let request = match action {
            Action::Board(board) => return self.board(board, span),
            Action::Print(values) => Request::Print(self.line(values, span)),
            Action::Show => Request::Show,
            Action::Seed(seed) => Request::Seed(self.word(seed)),
            Action::Undo(count) => Request::Undo(count.as_ref().map(|count| self.word(count))),
            Action::Why(command, at) => Request::Why(self.command(command, *at)),
            Action::Simulate(counts) => {
                Request::Simulate(counts.iter().map(|count| self.counted(count)).collect())
            }
            Action::Debug(values) => Request::Debug(self.line(values, span)),
            Action::Stop => Request::Stop,
            Action::Expect(condition, message) => return self.expect(condition, message.as_ref()),
            Action::ExpectBoard(layer, diagram) => Request::ExpectBoard {
                layer: layer
                    .as_ref()
                    .map(|layer| (self.value_before(layer, diagram.effects), layer.span)),
                diagram: self.value(diagram),
                span: diagram.span,
                is_literal: diagram.as_const().is_some(),
            },
            Action::ExpectRefused {
                command,
                span,
                because,
            } => {
                let because = because.as_ref().map(|because| {
                    (
                        self.value_before(because, crate::lang::ir::Effects::ASSIGNS),
                        because.span,
                    )
                });
                Request::ExpectRefused {
                    command: self.command(command, *span),
                    because,
                }
            }
            Action::ExpectNever { condition, within } => {
                let within = within.as_ref().map(|within| self.counted(within));
                Request::ExpectNever {
                    goal: self.goal(condition),
                    within,
                }
            }
        };
        self.request(request, span);
    }

    /// The values as they print, parted by spaces, and a newline.
    fn line(&mut self, values: &[Expr], span: Span) -> Ref {
        let to = self.temporary();
        self.will_hold(to);
        self.emit(Op::NewText { to }, span);
        let line = self.hold(to, Type::Text);
        let literal = |text| Expr::constant(Value::text(text), Type::Text, span);
        for (n, value) in values.iter().enumerate() {
            if n > 0 {
                self.write(line, &literal(" "));
            }
            self.write(line, value);
        }
        self.write(line, &literal("\n"));
        line
    }
}
