//! Tuples, maps, and changes in place through them.

use super::emitter::Emitter;
use super::expression::later;
use super::{Op, Ref, Reg, WordOrValue};
use crate::base::diagnostic::Span;
use crate::lang::ir::{self, Alteration, Effects, Expr, effects_of};
use crate::model::value::Scalar;

/// An [`ir::Alter`] whose operands have been worked out.
#[derive(Debug)]
pub(crate) struct AlterOperands {
    pub whole: Ref,
    /// Each with its place.
    pub path: Box<[(WordOrValue, Span)]>,
    pub how: Alteration,
    pub operands: Box<[WordOrValue]>,
}

impl Emitter {
    /// It must outlast code with the `later` effects.
    pub(super) fn input(&mut self, expr: &Expr, later: Effects) -> WordOrValue {
        let kind = Scalar::of(expr.ty);
        WordOrValue {
            kind,
            at: if kind.is_some() {
                Ref::local(self.word_before(expr, later))
            } else {
                self.value_before(expr, later)
            },
        }
    }

    pub(super) fn tuple(&mut self, parts: &[Expr], to: Reg) -> Op {
        let first = self.free;
        parts.iter().for_each(|part| _ = self.own_value(part));
        Op::NewTuple {
            to,
            first,
            count: parts.len() as u32,
        }
    }

    /// `m[k]`, or `get(m, k, otherwise)`.
    pub(super) fn lookup(&mut self, args: &[Expr], call: &Expr, to: Reg) {
        let map = self.value_before(&args[0], later(args, 0));
        let key = self.input(&args[1], later(args, 1));
        let missing = match (args.get(2), Scalar::of(call.ty)) {
            (None, _) => Op::NoKey { map, key },
            (Some(otherwise), Some(_)) if let Some(word) = otherwise.as_const() => Op::Load {
                to,
                word: word.word(),
            },
            (Some(otherwise), Some(_)) => Op::Copy {
                to,
                from: self.word(otherwise),
            },
            (Some(otherwise), None) => Op::Clone {
                to: Ref::local(to),
                from: self.value(otherwise),
            },
        };
        let found = self.label();
        self.emit(
            Op::Find {
                kind: key.kind,
                to,
                map,
                key: key.at,
                target: found.0,
            },
            call.span,
        );
        self.emit(missing, call.span);
        self.place(found);
    }

    pub(super) fn alter(&mut self, alter: &ir::Alter, to: Reg) -> Op {
        if let Some(op) = self.change_entry(alter) {
            return op;
        }
        let ir::Alter {
            var,
            in_map,
            path,
            how,
            operands,
        } = alter;
        let whole = self.reference(*var);
        if let (Alteration::Pop(end), []) = (*how, &path[..]) {
            return Op::Pop {
                end,
                to,
                list: whole,
            };
        }
        if let (Alteration::Set | Alteration::Arithmetic(_), [key], [value], true) =
            (*how, &path[..], &operands[..], *in_map)
            && let Some(kind) = Scalar::of(value.ty)
        {
            let how = if let Alteration::Arithmetic(op) = *how {
                Some(op)
            } else {
                None
            };
            return Op::SetKey {
                kind,
                how,
                map: whole,
                key: self.input(key, value.effects),
                from: self.word(value),
            };
        }
        let step = |(n, at): (usize, &Expr)| {
            (
                self.input(at, later(path, n).with(effects_of(operands))),
                at.span,
            )
        };
        let path = path.iter().enumerate().map(step).collect();
        let operands = operands
            .iter()
            .enumerate()
            .map(|(n, operand)| self.input(operand, later(operands, n)))
            .collect();
        self.chunk.alters.push(AlterOperands {
            whole,
            path,
            how: *how,
            operands,
        });
        Op::Alter {
            to,
            alter: self.chunk.alters.len() as u32 - 1,
        }
    }
}
