//! Changes in place to a part of a list, a map or a tuple.

use super::statement::list;
use super::{Lowered, Lowering, Sym, decline, may_raise};
use crate::engine::compile::graph::{NONE, Node, TRUE};
use crate::lang::ir::{Alter, Alteration, Comparison, Data, Modify, SetItem};
use crate::model::value::{End, Value};

/// Gives the new value of a part from the old.
type Update<'c, 'a> = &'c mut dyn FnMut(&mut Lowering<'a>, &Sym) -> Lowered<Sym>;

impl<'a> Lowering<'a> {
    pub(super) fn set_item(&mut self, change: &SetItem) -> Lowered<()> {
        let path = self.exprs(&change.path)?;
        if let Some(old) = change.old {
            let item = path
                .iter()
                .try_fold(self.variable(change.var), |list, at| self.item(&list, at))?;
            self.declare(old, item);
        }
        let value = self.exprs(std::slice::from_ref(&change.value))?.remove(0);
        self.change_variable(change.var, &path, &mut |_, _| Ok(value.clone()))
    }

    pub(super) fn modify_item(&mut self, change: &Modify) -> Lowered<()> {
        let path = self.exprs(&change.path)?;
        let operand = self.exprs(std::slice::from_ref(&change.operand))?.remove(0);
        self.change_variable(change.var, &path, &mut |this, old| {
            this.apply(
                change.how.builtin(),
                &[old.clone(), operand.clone()],
                change.operand.ty,
                change.operand.span,
            )
        })
    }

    /// Gives the item that it takes out, if it does.
    pub(super) fn alter(&mut self, alter: &Alter) -> Lowered<Sym> {
        let path = self.exprs(&alter.path)?;
        let operands = self.exprs(&alter.operands)?;
        if let (Alteration::Pop(end @ (End::First | End::Last)), [], Some(at)) =
            (alter.how, &path[..], self.place_of(alter.var))
        {
            let whole = self.variables[at].1.clone();
            let (item, rest) = self.pop(&whole, end, self.assignment_condition(at))?;
            self.variables[at].1 = rest;
            return Ok(item);
        }
        let mut taken = None;
        self.change_variable(alter.var, &path, &mut |this, old| match alter.how {
            Alteration::Set => Ok(operands[0].clone()),
            Alteration::Arithmetic(op) => this.arithmetic(op, old, &operands[0]),
            Alteration::Append => {
                let more = &alter.operands[0];
                this.apply(
                    Data::Concat.into(),
                    &[old.clone(), operands[0].clone()],
                    more.ty,
                    more.span,
                )
            }
            Alteration::Push => Ok(list(
                [this.items(old)?, vec![(TRUE, operands[0].clone())]].concat(),
            )),
            Alteration::Pop(end @ (End::First | End::Last)) => {
                let (item, rest) = this.pop(old, end, TRUE)?;
                taken = Some(match taken.take() {
                    Some(other) => this.merge(this.progress.guard, item, other)?,
                    None => item,
                });
                Ok(rest)
            }
            Alteration::Remove => super::maps::changes_keys(),
            Alteration::Pop(End::Least) => decline("it sorts a list", "find the item with `min`"),
            Alteration::Numbers(_) => {
                decline("it changes a copy of a layer", "change the layer itself")
            }
        })?;
        Ok(taken.unwrap_or(Sym::Const(Value::Nothing)))
    }

    /// The item at one end of a list; and the list, without that where the condition holds.
    fn pop(&mut self, whole: &Sym, end: End, condition: Node) -> Lowered<(Sym, Sym)> {
        let mut items = self.items(whole)?;
        if end == End::Last {
            items.reverse();
        }
        let item = self.first_of(items.clone())?;
        let mut has_passed = self.graph.not(condition);
        for (present, _) in &mut items {
            let stays = self.graph.and(*present, has_passed);
            has_passed = self.graph.or(has_passed, *present);
            *present = stays;
        }
        items.retain(|item| item.0 != NONE);
        if end == End::Last {
            items.reverse();
        }
        Ok((item, list(items)))
    }

    /// Changes the part at the end of a path where `condition` holds. Only that part is merged, so
    /// no list grows for it.
    pub(super) fn changed(
        &mut self,
        whole: &Sym,
        path: &[Sym],
        condition: Node,
        change: Update<'_, 'a>,
    ) -> Lowered<Sym> {
        let Some((step, rest)) = path.split_first() else {
            let new = change(self, whole)?;
            return self.merge(condition, new, whole.clone());
        };
        let mut is_found = NONE;
        let mut change_part = |this: &mut Self, part: &mut Sym, is_here: Node| -> Lowered<()> {
            this.spend(1)?;
            if is_here != NONE {
                is_found = this.graph.or(is_found, is_here);
                let condition = this.graph.and(condition, is_here);
                *part = this.under(is_here, |this| this.changed(part, rest, condition, change))?;
            }
            Ok(())
        };
        let new = match whole {
            Sym::Tuple(_) | Sym::Const(Value::Tuple(_)) => {
                let mut parts = self.parts(whole)?;
                let at = self.number(step).low as usize;
                change_part(self, &mut parts[at], TRUE)?;
                Sym::Tuple(parts)
            }
            Sym::Map(_) | Sym::Const(Value::Map(_)) => {
                let mut entries = self.entries(whole)?;
                for (key, value) in &mut entries {
                    let is_here = self.equal(step, &Sym::Const(key.clone()))?;
                    change_part(self, value, is_here)?;
                }
                Sym::Map(entries)
            }
            _ => {
                let mut items = self.items(whole)?;
                let (places, _) = self.places(&items)?;
                for ((present, item), place) in items.iter_mut().zip(places) {
                    let is_here = self.compare(Comparison::EQUAL, &place, step);
                    let is_here = self.graph.and(*present, is_here);
                    change_part(self, item, is_here)?;
                }
                list(items)
            }
        };
        match (is_found, &new) {
            (NONE, Sym::Map(_)) => return super::maps::changes_keys(),
            (NONE, _) => return may_raise(),
            _ => self.unless(is_found),
        }
        Ok(new)
    }

    fn change_variable(
        &mut self,
        var: crate::lang::ir::Var,
        path: &[Sym],
        change: Update<'_, 'a>,
    ) -> Lowered<()> {
        let Some(at) = self.place_of(var) else {
            return super::no_form();
        };
        let condition = self.assignment_condition(at);
        let old = self.variables[at].1.clone();
        self.variables[at].1 = self.changed(&old, path, condition, change)?;
        Ok(())
    }
}
