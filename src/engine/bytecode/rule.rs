//! Rules. One chunk has several ways in, all on one frame, whose first variables are the slots.

use super::emitter::{Emitter, Label};
use super::{Chunk, Op, Reg};
use crate::base::diagnostic::Span;
use crate::lang::ir::Spatial;
use crate::lang::ir::{Data, Domain, Expr, ExprKind, Iterable, Rule, Sets, Slot, Words};
use crate::model::grid::Piece;
use crate::model::value::{Type, Value};

#[derive(Clone, Copy)]
pub(crate) enum EntryPoint {
    /// Refuses a value that is not in its slot's domain, and goes on to the body.
    Check,
    Body,
    /// Puts each distinct choice of values in the slots. The body may be run between two of them.
    Candidates,
    /// Gives whether that slot's value is in its domain.
    Admits(usize),
    /// Yields with each value of that slot in it.
    Values(usize),
}

impl Chunk {
    #[inline(always)]
    pub fn entry(&self, entry: EntryPoint) -> u32 {
        self.entries[match entry {
            EntryPoint::Check => 0,
            EntryPoint::Body => 1,
            EntryPoint::Candidates => 2,
            EntryPoint::Admits(slot) => 3 + 2 * slot,
            EntryPoint::Values(slot) => 4 + 2 * slot,
        }]
    }
}

/// The smallest part of a domain that leaves a value out, as far as the words of a refusal depend
/// on it.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Expected {
    /// `(p = me)`.
    Mover,
    Single,
    Empty,
    Mine,
    Kind(Piece),
    /// What is allowed is its two ends.
    Range,
    Constant,
    /// What is allowed is the slot's own message.
    Said,
    Other,
}

impl Emitter {
    pub fn rule(mut self, rule: &Rule) -> Chunk {
        self.begin(rule.frame, false);
        self.chunk.slots = rule.slots.iter().map(|slot| slot.var).collect();
        for slot in &rule.slots {
            self.declare(slot.var);
        }

        let candidates = self.here();
        let mut in_use = self.free;
        self.candidates(&rule.slots, rule.header, &mut in_use);
        self.emit(Op::Return, rule.header);
        // The loops over the slots keep their registers while the body runs.
        self.free = in_use;
        let check = self.here();
        let refusals: Vec<Label> = rule.slots.iter().map(|_| self.label()).collect();
        for (slot, &refusal) in rule.slots.iter().zip(&refusals) {
            let admitted = self.scoped_word(slot.span, |this| this.admits(slot));
            self.branch_on(admitted, false, refusal, slot.span);
        }
        self.chunk.entries = vec![check, self.here(), candidates];
        if rule.tier == crate::lang::ir::Tier::Chance {
            self.emit(Op::Again, rule.header);
        }
        self.statements(&rule.body.statements);
        self.emit(Op::Return, rule.header);

        for (slot, &refusal) in rule.slots.iter().zip(&refusals) {
            self.place(refusal);
            self.refuse(slot);
            self.chunk.entries.push(self.here());
            let from = self.scoped_word(slot.span, |this| this.admits(slot));
            self.emit(Op::ReturnWord { from }, slot.span);
            self.chunk.entries.push(self.here());
            self.each_value(slot, |this| this.emit(Op::Yield, slot.span));
            self.emit(Op::Return, slot.span);
        }
        self.into_chunk()
    }

    fn candidates(&mut self, slots: &[Slot], span: Span, in_use: &mut Reg) {
        let Some((slot, rest)) = slots.split_first() else {
            *in_use = self.free;
            return self.emit(Op::Candidate, span);
        };
        let body = |this: &mut Self| this.candidates(rest, span, in_use);
        match &slot.domain {
            Domain::Each(Iterable::Cells(set)) if rest.is_empty() => {
                let set = Expr::of(Sets::Cells, vec![set.clone()], Type::Cells, set.span);
                self.offer(slot, &set, Iterable::Cells, body);
            }
            Domain::Each(Iterable::List(list)) if rest.is_empty() => {
                self.offer(slot, &choices(list), Iterable::List, body)
            }
            _ => self.each_value(slot, body),
        }
    }

    /// The loop over a last slot, which is not needed only to list the candidates.
    fn offer(
        &mut self,
        slot: &Slot,
        items: &Expr,
        iterable: fn(Expr) -> Iterable,
        body: impl FnOnce(&mut Self),
    ) {
        self.scoped(slot.span, |this| {
            let done = this.label();
            let register = this.own_value(items);
            let held = this.hold(register, items.ty);
            this.emit(
                Op::Offer {
                    items: held,
                    target: done.0,
                },
                slot.span,
            );
            let items = iterable(Expr::variable(
                this.as_variable(register, None),
                items.ty,
                items.span,
            ));
            this.each(
                &items,
                slot.var,
                slot.span,
                || false,
                |this, _, _| body(this),
            );
            this.place(done);
        });
    }

    fn each_value(&mut self, slot: &Slot, body: impl FnOnce(&mut Self)) {
        match &slot.domain {
            Domain::Single(only) => {
                self.scoped(slot.span, |this| this.assign(slot.var, only));
                body(self);
            }
            Domain::Each(Iterable::List(list)) => self.each(
                &Iterable::List(choices(list)),
                slot.var,
                slot.span,
                || false,
                |this, _, _| body(this),
            ),
            Domain::Each(items) => self.each(
                items,
                slot.var,
                slot.span,
                || false,
                |this, _, _| body(this),
            ),
        }
    }

    /// A register that says whether the slot's value is in its domain.
    fn admits(&mut self, slot: &Slot) -> Reg {
        let value = Expr::variable(slot.var, slot.ty, slot.span);
        let (builtin, operands) = match &slot.domain {
            Domain::Each(Iterable::Cells(cells) | Iterable::List(cells))
                if slot.ty == Type::Cell =>
            {
                return self.is_in(cells, slot.var.slot);
            }
            Domain::Single(only) => (Data::Equal.into(), std::slice::from_ref(only)),
            Domain::Each(items @ Iterable::Range(_)) => (Words::InRange.into(), items.operands()),
            Domain::Each(items) => (Data::InList.into(), items.operands()),
        };
        let kind = ExprKind::Builtin(
            builtin,
            [value]
                .into_iter()
                .chain(operands.iter().cloned())
                .collect(),
        );
        self.word(&Expr {
            kind,
            ty: Type::Bool,
            effects: crate::lang::ir::effects_of(operands),
            span: slot.span,
        })
    }

    fn refuse(&mut self, slot: &Slot) {
        let shown = self.label();
        self.emit(Op::IfShown { target: shown.0 }, slot.span);
        self.emit(Op::Refuse { by_slot: true }, slot.span);
        self.place(shown);
        match &slot.domain {
            _ if let Some(message) = &slot.message => {
                self.refuse_for(slot, message, Expected::Said)
            }
            Domain::Single(only) => {
                self.refuse_for(
                    slot,
                    only,
                    if only.args_of(Words::Me).is_some() {
                        Expected::Mover
                    } else {
                        Expected::Single
                    },
                );
            }
            Domain::Each(Iterable::Range(bounds)) => {
                let ends = Expr {
                    kind: ExprKind::List(bounds.clone()),
                    ty: Type::List(&Type::Int),
                    ..bounds[0]
                };
                self.refuse_for(slot, &ends, Expected::Range);
            }
            Domain::Each(Iterable::Cells(part) | Iterable::List(part)) => {
                self.refuse_for_part(slot, part)
            }
        }
    }

    fn refuse_for_part(&mut self, slot: &Slot, part: &Expr) {
        let Some([left, right]) = part.args_of(Sets::Intersection) else {
            return self.refuse_for(slot, part, expected(part));
        };
        let in_left = self.scoped_word(slot.span, |this| this.is_in(left, slot.var.slot));
        let label = self.label();
        self.branch_on(in_left, true, label, slot.span);
        self.refuse_for_part(slot, left);
        self.place(label);
        self.refuse_for_part(slot, right);
    }

    fn refuse_for(&mut self, slot: &Slot, part: &Expr, expected: Expected) {
        self.scoped(slot.span, |this| {
            let value = this.value(&Expr::variable(slot.var, slot.ty, slot.span));
            let allowed = this.value(part);
            this.emit_with(
                Op::RefuseValue {
                    expected,
                    value,
                    allowed,
                },
                slot.span,
                [part.span; 2],
            );
        });
    }
}

fn expected(part: &Expr) -> Expected {
    let covering = part
        .args_of(Sets::Cells)
        .map(|args| &args[0])
        .filter(|inner| inner.ty == Type::Piece);
    match covering {
        _ if part.args_of(Sets::Empty).is_some() => Expected::Empty,
        _ if part.args_of(Sets::Mine).is_some() => Expected::Mine,
        Some(piece) if piece.args_of(Words::Me).is_some() => Expected::Mine,
        Some(piece) if let Some(kind) = piece.as_const() => Expected::Kind(kind.as_piece()),
        _ if part.as_const().is_some() || part.is_directions() => Expected::Constant,
        _ => Expected::Other,
    }
}

/// What a list offers a slot.
fn choices(list: &Expr) -> Expr {
    if is_distinct(list) {
        return list.clone();
    }
    Expr {
        kind: ExprKind::Builtin(Data::Choices.into(), Box::new([list.clone()])),
        ..*list
    }
}

/// Whether a list is known to hold no item twice, and no cell that could be off the board.
fn is_distinct(list: &Expr) -> bool {
    let Some(Value::List(items)) = list.as_const() else {
        return list.is_directions() || list.args_of(Spatial::Placements).is_some();
    };
    list.ty != Type::List(&Type::Cell)
        && items.iter().collect::<foldhash::HashSet<_>>().len() == items.len()
}
