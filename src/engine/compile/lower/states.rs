//! Reading and writing a state, which the position holds as the atoms of its schema.

use super::statement::list;
use super::{Lowered, Lowering, Sym, no_form};
use crate::engine::compile::graph::{NONE, Node, TRUE};
use crate::engine::compile::schema::{ITEMS_PER_INT, Schema};
use crate::lang::ir::{Arithmetic, Comparison};
use crate::model::value::Value;

fn int(n: usize) -> Sym {
    Sym::Const(Value::Int(n as i64))
}

impl Lowering<'_> {
    /// Where a state's atoms are among those of the position.
    fn atoms_of(&self, slot: usize) -> std::ops::Range<usize> {
        let first = self.schemas[..slot].iter().map(Schema::width).sum();
        first..first + self.schemas[slot].width()
    }

    pub(super) fn read_state(&mut self, slot: usize) -> Lowered<Sym> {
        let schemas = self.schemas.clone();
        let atoms = self.board.states[self.atoms_of(slot)].to_vec();
        self.spend(atoms.len() / 4)?;
        self.assemble(&schemas[slot], &atoms)
    }

    pub(super) fn write_state(&mut self, slot: usize, value: &Sym) -> Lowered<()> {
        let schemas = self.schemas.clone();
        let places = self.atoms_of(slot);
        let old = self.board.states[places.clone()].to_vec();
        let new = self.take_apart(&schemas[slot], value, &old)?;
        for ((at, new), old) in places.zip(new).zip(old) {
            self.board.states[at] = self.merge(self.progress.guard, new, old)?;
        }
        Ok(())
    }

    fn assemble(&mut self, schema: &Schema, mut atoms: &[Sym]) -> Lowered<Sym> {
        let mut take = |count: usize| atoms.split_off(..count).unwrap_or_default();
        Ok(match schema {
            Schema::Atom(_) => take(1)[0].clone(),
            Schema::Fixed(value) => Sym::Const(value.clone()),
            Schema::Tuple(parts) => Sym::Tuple(
                parts
                    .iter()
                    .map(|part| self.assemble(part, take(part.width())))
                    .collect::<Lowered<_>>()?,
            ),
            Schema::Map(keys, value) => {
                let entry =
                    |key: &Value| Ok((key.clone(), self.assemble(value, take(value.width()))?));
                Sym::Map(keys.iter().map(entry).collect::<Lowered<_>>()?)
            }
            Schema::Sublist(all) => {
                let mut items = Vec::new();
                for some in all.chunks(ITEMS_PER_INT) {
                    let bits = &take(1)[0];
                    for (n, item) in some.iter().enumerate() {
                        items.push((self.has_bit(bits, n), Sym::Const(item.clone())));
                    }
                }
                list(items)
            }
            Schema::List {
                item,
                shortest,
                longest,
            } => {
                let length = if shortest < longest {
                    take(1)[0].clone()
                } else {
                    int(*longest)
                };
                let mut items = Vec::new();
                let mut present = TRUE;
                for n in 0..*longest {
                    // Each is made from the last, so that it can be seen to imply it.
                    let reaches = self.compare(Comparison::GREATER, &length, &int(n));
                    present = self.graph.and(present, reaches);
                    items.push((present, self.assemble(item, take(item.width()))?));
                }
                list(items)
            }
        })
    }

    pub(super) fn has_bit(&mut self, bits: &Sym, n: usize) -> Node {
        let bits = self.number(bits).node;
        let bit = self.graph.int(1 << n);
        let masked = self.graph.and(bits, bit);
        self.graph.any(masked)
    }

    /// The atoms of a value. Where it has another shape than the schema's, the evaluator is to go
    /// on.
    fn take_apart(&mut self, schema: &Schema, value: &Sym, mut old: &[Sym]) -> Lowered<Vec<Sym>> {
        self.spend(1)?;
        let mut take = |count: usize| old.split_off(..count).unwrap_or_default();
        let mut atoms = Vec::new();
        match schema {
            Schema::Atom(_) => atoms.push(value.clone()),
            Schema::Fixed(_) => self.may_fail_if(TRUE),
            Schema::Tuple(parts) => {
                for (part, value) in parts.iter().zip(self.parts(value)?) {
                    atoms.extend(self.take_apart(part, &value, take(part.width()))?);
                }
            }
            Schema::Map(keys, schema) => {
                let entries = self.entries(value)?;
                if !entries.iter().map(|entry| &entry.0).eq(keys) {
                    return super::maps::changes_keys();
                }
                for (_, value) in entries {
                    atoms.extend(self.take_apart(schema, &value, take(schema.width()))?);
                }
            }
            Schema::Sublist(all) => {
                let present = self.presence(all, value)?;
                for present in present.chunks(ITEMS_PER_INT) {
                    atoms.push(self.with_bits(&take(1)[0], present)?);
                }
            }
            Schema::List {
                item,
                shortest,
                longest,
            } => {
                let items = self.items(value)?;
                let (items, length) = self.packed(items, *longest)?;
                let fits = self.in_range(&length, &int(*shortest), &int(*longest));
                self.unless(fits);
                if shortest < longest {
                    take(1);
                    atoms.push(length);
                }
                for n in 0..*longest {
                    atoms.extend(self.item_atoms(item, items.get(n), take(item.width()))?);
                }
            }
        }
        Ok(atoms)
    }

    /// Blanks where there is no item, so that equal lists have equal atoms.
    fn item_atoms(
        &mut self,
        schema: &Schema,
        item: Option<&(Node, Sym)>,
        old: &[Sym],
    ) -> Lowered<Vec<Sym>> {
        let geometry = self.graph.geometry;
        let blanks = schema
            .atoms()
            .into_iter()
            .map(|atom| Sym::Const(atom.blank(geometry)));
        let Some((present, item)) = item else {
            return Ok(blanks.collect());
        };
        let atoms = self.under(*present, |this| this.take_apart(schema, item, old))?;
        atoms
            .into_iter()
            .zip(blanks)
            .map(|(atom, blank)| self.merge(*present, atom, blank))
            .collect()
    }

    /// Where a list has each of `all`, which it must hold in that order.
    fn presence(&mut self, all: &[Value], list: &Sym) -> Lowered<Vec<Node>> {
        let mut present = vec![NONE; all.len()];
        for (here, item) in self.items(list)? {
            self.spend(1 + all.len() / 8)?;
            let Some(at) = all
                .iter()
                .position(|known| Sym::Const(known.clone()) == item)
            else {
                return no_form();
            };
            let later = present[at..]
                .iter()
                .fold(NONE, |any, &later| self.graph.or(any, later));
            let is_out_of_order = self.graph.and(here, later);
            self.may_fail_if(is_out_of_order);
            present[at] = self.graph.or(present[at], here);
        }
        Ok(present)
    }

    /// An int with those bits. It is made from the old one, most of whose bits it is likely to
    /// keep.
    pub(super) fn with_bits(&mut self, old: &Sym, bits: &[Node]) -> Lowered<Sym> {
        let (kept, changed): (Vec<usize>, Vec<usize>) =
            (0..bits.len()).partition(|&n| self.has_bit(old, n) == bits[n]);
        let mut new = self.arithmetic(
            Arithmetic::And,
            old,
            &int(kept.iter().map(|n| 1 << n).sum()),
        )?;
        for n in changed.into_iter().filter(|&n| bits[n] != NONE) {
            let bit = self.merge(bits[n], int(1 << n), int(0))?;
            new = self.arithmetic(Arithmetic::Or, &new, &bit)?;
        }
        Ok(new)
    }
}
