//! A loop that takes each entry of a map apart goes through the keys, and builds no pairs.

use crate::base::diagnostic::Span;
use crate::engine::bytecode::emitter::Label;
use crate::engine::bytecode::{Emitter, Op, Ref};
use crate::lang::ir::{Data, Expr, Iterable, Var};
use crate::model::value::{Scalar, Type};

/// The map, if these are its entries.
pub(in crate::engine::bytecode) fn map_of(items: &Iterable) -> Option<&Expr> {
    let Iterable::List(list) = items else {
        return None;
    };
    list.args_of(Data::Entries)
        .map(|args| &args[0])
        .filter(|map| matches!(map.ty, Type::Map(_)))
}

impl Emitter {
    /// `entry` must only be taken apart.
    pub(in crate::engine::bytecode) fn each_entry(
        &mut self,
        map: &Expr,
        entry: Var,
        span: Span,
        body: impl FnOnce(&mut Self, Label, Label),
    ) {
        let Type::Map(&[key_type, value_type]) = map.ty else {
            unreachable!("it was found to be a map")
        };
        let register = self.own_value(map);
        let held = self.hold(register, map.ty);
        let key = self.temporaries(2);
        for (register, ty) in [(key, key_type), (key + 1, value_type)] {
            self.will_hold(register);
            self.hold(register, ty);
        }
        let whole = Expr::variable(self.as_variable(register, None), map.ty, map.span);
        let keys = Iterable::List(Expr::of(Data::Keys, vec![whole], key_type.list(), map.span));
        let kind = Scalar::of(key_type);
        self.split.push((entry, key));
        self.each_item(
            &keys,
            self.as_variable(key, kind),
            span,
            |this, next, end| {
                let found = this.label();
                this.emit(
                    Op::Find {
                        kind,
                        to: key + 1,
                        map: held,
                        key: Ref::local(key),
                        target: found.0,
                    },
                    span,
                );
                this.place(found);
                body(this, next, end);
            },
        );
        self.split.pop();
    }
}
