//! Maps whose keys are constants.

use super::statement::list;
use super::{Lowered, Lowering, Sym, decline, may_raise, no_form};
use crate::engine::compile::graph::{NONE, Node, TRUE};
use crate::model::value::{Order, Value};

pub(super) fn changes_keys<T>() -> Lowered<T> {
    decline(
        "it adds a key to a map, or removes one",
        "give the map all its keys from the start",
    )
}

impl Lowering<'_> {
    /// In the order of their keys.
    pub(super) fn entries(&self, map: &Sym) -> Lowered<Vec<(Value, Sym)>> {
        match map {
            Sym::Map(entries) => Ok(entries.clone()),
            Sym::Const(Value::Map(map)) => {
                let entries = map.sorted(Order::on(self.graph.geometry));
                Ok(entries
                    .map(|(key, value)| (key, Sym::Const(value.clone())))
                    .collect())
            }
            _ => no_form(),
        }
    }

    /// From a list of keys and values.
    pub(super) fn map_of(&mut self, entries: &Sym) -> Lowered<Sym> {
        let mut map: Vec<(Value, Sym)> = Vec::new();
        for (present, entry) in self.items(entries)? {
            let (TRUE, [Sym::Const(key), value]) = (present, &self.parts(&entry)?[..]) else {
                return changes_keys();
            };
            self.spend(1 + map.len() / 8)?;
            map.retain(|earlier| earlier.0 != *key);
            map.push((key.clone(), value.clone()));
        }
        let order = Order::on(self.graph.geometry);
        map.sort_by(|a, b| order.compare(&a.0, &b.0));
        Ok(Sym::Map(map))
    }

    /// An item for each key.
    pub(super) fn list_entries(&mut self, map: &Sym, item: fn(Sym, Sym) -> Sym) -> Lowered<Sym> {
        let entries = self.entries(map)?.into_iter();
        Ok(list(
            entries
                .map(|(key, value)| (TRUE, item(Sym::Const(key), value)))
                .collect(),
        ))
    }

    /// The value at a key, if it can have one, and where it has.
    fn find(&mut self, map: &Sym, key: &Sym) -> Lowered<(Option<Sym>, Node)> {
        // A constant map is better made a table.
        let Sym::Map(entries) = map else {
            return no_form();
        };
        let mut found = None;
        let mut has_key = NONE;
        for (known, value) in entries {
            self.spend(1)?;
            let is_here = self.equal(key, &Sym::Const(known.clone()))?;
            if is_here != NONE {
                has_key = self.graph.or(has_key, is_here);
                found = Some(match found {
                    Some(other) => self.merge(is_here, value.clone(), other)?,
                    None => value.clone(),
                });
            }
        }
        Ok((found, has_key))
    }

    pub(super) fn has_key(&mut self, map: &Sym, key: &Sym) -> Lowered<Node> {
        Ok(self.find(map, key)?.1)
    }

    pub(super) fn value_at(
        &mut self,
        map: &Sym,
        key: &Sym,
        otherwise: Option<&Sym>,
    ) -> Lowered<Sym> {
        match (self.find(map, key)?, otherwise) {
            ((Some(value), has_key), Some(otherwise)) => {
                self.merge(has_key, value, otherwise.clone())
            }
            ((Some(value), has_key), None) => {
                self.unless(has_key);
                Ok(value)
            }
            ((None, _), Some(otherwise)) => Ok(otherwise.clone()),
            ((None, _), None) => may_raise(),
        }
    }

    /// The values of two maps, key by key.
    pub(super) fn paired(&self, a: &Sym, b: &Sym) -> Lowered<Vec<(Value, Sym, Sym)>> {
        let these = self.entries(a)?;
        let those = self.entries(b)?;
        if !these
            .iter()
            .map(|entry| &entry.0)
            .eq(those.iter().map(|entry| &entry.0))
        {
            return changes_keys();
        }
        Ok(these
            .into_iter()
            .zip(those)
            .map(|((key, a), (_, b))| (key, a, b))
            .collect())
    }
}
