//! `m[k] |= cells` and `m[k] -= cells` change the set in the map, and do not copy it.

use crate::engine::bytecode::{Emitter, Op};
use crate::lang::ir::{Alter, Alteration, Builtin, Data, Effects, Expr, ExprKind, Sets};

fn is_same_key(one: &Expr, other: &Expr) -> bool {
    match (&one.kind, &other.kind) {
        (ExprKind::Var(one), ExprKind::Var(other)) => one == other,
        (ExprKind::Const(one), ExprKind::Const(other)) => one == other,
        _ => false,
    }
}

fn is_no_cells(set: &Expr) -> bool {
    set.args_of(Sets::Cells).is_some_and(|args| matches!(args[0].as_const(), Some(crate::model::value::Value::List(list)) if list.is_empty()))
}

impl Emitter {
    pub(in crate::engine::bytecode) fn change_entry(&mut self, alter: &Alter) -> Option<Op> {
        let (Alteration::Set, [key], [value], true) = (
            alter.how,
            &alter.path[..],
            &alter.operands[..],
            alter.in_map,
        ) else {
            return None;
        };
        let (Builtin::Sets(how @ (Sets::Union | Sets::Difference)), [old, cells]) =
            value.as_builtin()?
        else {
            return None;
        };
        let [map, read_key, otherwise] = old.args_of(Data::Get)? else {
            return None;
        };
        let is_entry = matches!(map.kind, ExprKind::Var(var) if var == alter.var)
            && is_same_key(key, read_key);
        if !is_entry || !is_no_cells(otherwise) || cells.effects.meets(Effects::UNREPEATABLE) {
            return None;
        }
        let key = self.input(key, Effects::NONE);
        self.set(cells);
        self.sets -= 1;
        Some(Op::ChangeEntry {
            include: how == Sets::Union,
            map: self.reference(alter.var),
            key,
        })
    }
}
