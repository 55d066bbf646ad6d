//! Lists, whose items may depend on the unknowns, and may or may not be there.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Encoder;
use super::numbers::Sum;
use super::symbol::{Cases, Items, Sym};
use crate::engine::constraints::circuit::{FALSE, Lit, TRUE};
use crate::lang::ir::{Comparison, Data};
use crate::model::grid::Index;
use crate::model::value::Value;

/// Of a list whose items are each compared with, or placed after, all those before.
const MOST_ITEMS: usize = 512;

impl Encoder<'_, '_> {
    pub fn of_data(&mut self, builtin: Data, operands: &[Sym]) -> Option<Sym> {
        let holds = match (builtin, operands) {
            (Data::Equal, [a, b]) => self.equal(a, b)?,
            (Data::InList, [item, list]) => self.is_among(item, list)?,
            (Data::AllInList, [some, list]) => {
                self.for_every(some, |this, item| this.is_among(item, list))?
            }
            (Data::Any, [list]) => !self.for_every(list, |_, _| Some(FALSE))?,
            (Data::ListCells, [set]) => return self.listed(set),
            (Data::Number, [layer, Sym::Const(cell)]) => {
                let numbers = self.numbers(layer)?;
                return Some(
                    self.geometry
                        .index(cell.as_cell())
                        .map_or_else(|| self.raise(), |index| numbers[index as usize].clone()),
                );
            }
            (Data::Numbers, [layer, cells]) => return self.numbers_at(layer, cells),
            (_, [list, rest @ ..])
                if matches!(
                    list,
                    Sym::List(_) | Sym::Runs(_) | Sym::Const(Value::List(_))
                ) =>
            {
                let items = self.items(list)?;
                self.work += items.len();
                return self.of_list(builtin, &items, rest);
            }
            _ => return None,
        };
        Some(Sym::truth(holds))
    }

    fn of_list(&mut self, builtin: Data, items: &Items, rest: &[Sym]) -> Option<Sym> {
        match (builtin, rest) {
            (Data::Length, []) => Some(Sum::count(items.iter().map(|item| item.0)).into_sym()),
            (Data::Sum, []) => {
                let parts = items
                    .iter()
                    .map(|(is_there, n)| self.only_if(*is_there, &Sum::of(n)?));
                Sum::total(&parts.collect::<Option<Vec<_>>>()?).map(Sum::into_sym)
            }
            (Data::Min | Data::Max | Data::LeastItem | Data::GreatestItem, []) => {
                self.extreme(items, matches!(builtin, Data::Max | Data::GreatestItem))
            }
            (Data::AllDifferent, []) => self.all_different(items).map(Sym::truth),
            (Data::Reverse, []) => Some(Sym::list(items.iter().rev().cloned())),
            (Data::Concat, [more]) => Some(Sym::list(
                items.iter().chain(self.items(more)?.iter()).cloned(),
            )),
            (Data::First, []) => Some(self.first_of(items.to_vec(), None)),
            (Data::Last, []) => Some(self.first_of(items.iter().rev().cloned().collect(), None)),
            (Data::Item, [Sym::Const(place)]) if items.iter().any(|item| item.0 != TRUE) => {
                let item = self
                    .packed(items)?
                    .get(crate::base::limits::as_size(place.as_int()))
                    .cloned();
                let (is_there, item) = item.unwrap_or((FALSE, Sym::Void));
                self.fails_if(!is_there);
                Some(item)
            }
            (Data::IndexOf, [wanted]) => {
                let mut places = Vec::new();
                for (place, (is_there, item)) in (0..).zip(self.packed(items)?.iter()) {
                    let is_it = self.equal(item, wanted)?;
                    places.push((self.circuit.and(*is_there, is_it), Sym::int(place)));
                }
                Some(self.first_of(places, Some(Sym::int(-1))))
            }
            (Data::Without, [unwanted]) => {
                self.filtered(items, |this, _, item| this.is_among(item, unwanted))
            }
            (Data::Distinct, []) if items.len() <= MOST_ITEMS => self
                .filtered(items, |this, n, item| {
                    this.is_among(item, &Sym::List(items[..n].into()))
                }),
            (Data::Sort, []) => self.sorted(items),
            _ => None,
        }
    }

    fn numbers_at(&mut self, layer: &Sym, cells: &Sym) -> Option<Sym> {
        let numbers = self.numbers(layer)?;
        let number = |index: Index| numbers[index as usize].clone();
        if let Sym::Const(Value::Nothing) = cells {
            return Some(Sym::list(
                self.geometry.indices().map(|index| (TRUE, number(index))),
            ));
        }
        if let Some(members) = self.members(cells) {
            return Some(Sym::list(
                members.iter().map(|&(index, lit)| (lit, number(index))),
            ));
        }
        let mut items = Vec::new();
        for (is_there, cell) in self.items(cells)?.iter() {
            let mut cases = Vec::new();
            for (lit, cell) in self.cases(cell)?.iter() {
                let index = self.geometry.index(cell.as_cell());
                let is_off = self
                    .circuit
                    .all([*is_there, *lit, Lit::of(index.is_none())]);
                self.fails_if(is_off);
                cases.push((*lit, index.map_or(Sym::int(0), number)));
            }
            items.push((*is_there, self.one_of(cases)));
        }
        Some(Sym::list(items))
    }

    pub fn for_every(
        &mut self,
        list: &Sym,
        mut holds: impl FnMut(&mut Self, &Sym) -> Option<Lit>,
    ) -> Option<Lit> {
        let mut parts = Vec::new();
        for (is_there, item) in self.items(list)?.iter() {
            let holds = holds(self, item)?;
            parts.push(self.circuit.or(!*is_there, holds));
        }
        self.work += parts.len();
        Some(self.circuit.all(parts))
    }

    fn is_among(&mut self, wanted: &Sym, list: &Sym) -> Option<Lit> {
        if let (Sym::Cases(cases), Sym::Const(list)) = (wanted, list) {
            return Some(self.test(cases, |value| {
                list.as_list().iter().any(|item| item == *value)
            }));
        }
        self.for_every(list, |this, item| {
            this.equal(item, wanted).map(|same| !same)
        })
        .map(|none| !none)
    }

    fn filtered(
        &mut self,
        items: &Items,
        mut goes: impl FnMut(&mut Self, usize, &Sym) -> Option<Lit>,
    ) -> Option<Sym> {
        let mut kept = Vec::new();
        for (n, (is_there, item)) in items.iter().enumerate() {
            let goes = goes(self, n, item)?;
            kept.push((self.circuit.and(*is_there, !goes), item.clone()));
        }
        Some(Sym::list(kept))
    }

    /// With no `otherwise`, it is an error if none is there.
    fn first_of(&mut self, items: Vec<(Lit, Sym)>, otherwise: Option<Sym>) -> Sym {
        let mut firsts = self
            .circuit
            .firsts(items.iter().map(|item| item.0).chain([TRUE]));
        let is_none = firsts.pop().unwrap_or(TRUE);
        if otherwise.is_none() {
            self.fails_if(is_none);
        }
        let cases = firsts.into_iter().zip(items.into_iter().map(|item| item.1));
        self.one_of(
            cases
                .chain([(is_none, otherwise.unwrap_or(Sym::Void))])
                .collect(),
        )
    }

    /// The same list, in which each item is at its place: those that may be missing are the last.
    pub fn packed(&mut self, items: &Items) -> Option<Items> {
        if items.iter().all(|item| item.0 == TRUE) {
            return Some(items.clone());
        }
        (items.len() <= MOST_ITEMS).then_some(())?;
        self.work += items.len() * items.len();
        // Whether there are at least 0, 1, 2… so far.
        let mut counts = vec![TRUE];
        let mut places: Vec<Vec<(Lit, Sym)>> = vec![Vec::new(); items.len()];
        for (is_there, item) in items.iter() {
            counts.push(FALSE);
            for place in (0..counts.len() - 1).rev() {
                places[place].push((
                    self.circuit
                        .all([*is_there, counts[place], !counts[place + 1]]),
                    item.clone(),
                ));
            }
            for count in (1..counts.len()).rev() {
                counts[count] = self
                    .circuit
                    .threshold(*is_there, counts[count - 1], counts[count]);
            }
        }
        let item = |(mut cases, &is_there): (Vec<(Lit, Sym)>, &Lit)| {
            cases.push((!is_there, Sym::Void));
            (is_there, self.one_of(cases))
        };
        Some(
            places
                .into_iter()
                .zip(&counts[1..])
                .map(item)
                .filter(|item| item.0 != FALSE)
                .collect(),
        )
    }

    pub fn equal(&mut self, a: &Sym, b: &Sym) -> Option<Lit> {
        self.work += 1;
        let either = |test: fn(&Sym) -> bool| test(a) || test(b);
        let mut parts = Vec::new();
        match (a, b) {
            (Sym::Void, _) | (_, Sym::Void) => return Some(FALSE),
            (Sym::Const(Value::Cells(_)), Sym::Const(_))
            | (Sym::Cells(_), _)
            | (_, Sym::Cells(_)) => {
                let either: BTreeSet<Index> = self
                    .members(a)?
                    .iter()
                    .chain(self.members(b)?.iter())
                    .map(|member| member.0)
                    .collect();
                for index in either {
                    parts.push(self.circuit.same(self.has(a, index)?, self.has(b, index)?));
                }
            }
            (Sym::Const(a), Sym::Const(b)) => return Some(Lit::of(a == b)),
            (Sym::Runs(line), Sym::Const(clue)) | (Sym::Const(clue), Sym::Runs(line)) => {
                return self.has_runs(line, clue.as_list().words());
            }
            (Sym::Cases(cases), Sym::Const(value)) | (Sym::Const(value), Sym::Cases(cases)) => {
                return Some(self.test(cases, |other| other == value));
            }
            (Sym::Cases(a), Sym::Cases(b)) => return Some(self.have_one_value(a, b)),
            _ if either(|value| matches!(value, Sym::Deferred(_) | Sym::Opaque)) => return None,
            _ if either(|value| matches!(value, Sym::Bool(_))) => {
                let (a, b) = (self.truth(a), self.truth(b));
                return Some(self.circuit.same(a, b));
            }
            _ if either(|value| matches!(value, Sym::Sum(_))) => {
                return self.compare(Comparison::EQUAL, a, b);
            }
            _ if either(|value| matches!(value, Sym::Tuple(_))) => {
                for (a, b) in a.parts()?.iter().zip(&b.parts()?) {
                    parts.push(self.equal(a, b)?);
                }
            }
            _ if either(|value| matches!(value, Sym::Layer(_))) => {
                let (a, b) = (self.numbers(a)?, self.numbers(b)?);
                for index in self.geometry.indices() {
                    parts.push(self.equal(&a[index as usize], &b[index as usize])?);
                }
            }
            _ => {
                let (a, b) = (self.items(a)?, self.items(b)?);
                let (a, b) = (self.packed(&a)?, self.packed(&b)?);
                for n in 0..a.len().max(b.len()) {
                    let [(has_a, a), (has_b, b)] =
                        [&a, &b].map(|items| items.get(n).cloned().unwrap_or((FALSE, Sym::Void)));
                    let same = self.equal(&a, &b)?;
                    parts.extend([
                        self.circuit.same(has_a, has_b),
                        self.circuit.or(!has_a, same),
                    ]);
                }
            }
        }
        self.work += parts.len();
        Some(self.circuit.all(parts))
    }

    fn all_different(&mut self, items: &Items) -> Option<Lit> {
        let mut parts = Vec::new();
        let is_word = |item: &Sym| {
            matches!(
                item,
                Sym::Const(_) | Sym::Cases(_) | Sym::Bool(_) | Sym::Sum(_)
            )
        };
        let cases: Option<Vec<Cases>> = items
            .iter()
            .map(|item| {
                Some(&item.1)
                    .filter(|item| is_word(item))
                    .and_then(|item| self.cases(item))
            })
            .collect();
        let Some(cases) = cases else {
            (items.len() <= MOST_ITEMS).then_some(())?;
            for (n, (is_there, item)) in items.iter().enumerate() {
                let is_repeated = self.is_among(item, &Sym::List(items[..n].into()))?;
                parts.push(!self.circuit.and(*is_there, is_repeated));
            }
            return Some(self.circuit.all(parts));
        };
        let mut places = HashMap::default();
        let mut holders: Vec<Vec<Lit>> = Vec::new();
        for (item, cases) in items.iter().zip(&cases) {
            for (lit, value) in cases.iter() {
                let place = *places.entry(value).or_insert(holders.len());
                holders.resize(holders.len().max(place + 1), Vec::new());
                holders[place].push(self.circuit.and(item.0, *lit));
            }
        }
        // With no value to spare, each is taken. That follows, but a solver would be slow to see
        // it.
        let spare = holders
            .len()
            .cmp(&items.iter().filter(|item| item.0 == TRUE).count());
        for holders in holders {
            self.work += holders.len();
            parts.push(self.circuit.at_most_one(&holders));
            parts.extend(spare.is_eq().then(|| self.circuit.any(holders)));
        }
        Some(if spare.is_lt() {
            FALSE
        } else {
            self.circuit.all(parts)
        })
    }

    /// Each int's cases, and all their values, ascending.
    fn ints(&mut self, items: &[(Lit, Sym)]) -> Option<(Vec<Cases<i64>>, Vec<i64>)> {
        let cases = items
            .iter()
            .map(|item| self.values_of(&Sum::of(&item.1)?))
            .collect::<Option<Vec<_>>>()?;
        let values: BTreeSet<i64> = cases
            .iter()
            .flat_map(|cases| cases.iter().map(|case| case.1))
            .collect();
        self.work += values.len() * cases.len();
        (values.len() * cases.len() <= MOST_ITEMS * MOST_ITEMS)
            .then(|| (cases, values.into_iter().collect()))
    }

    /// Of each item, whether it is there and passes a test.
    fn passing(
        &mut self,
        items: &[(Lit, Sym)],
        cases: &[Cases<i64>],
        passes: impl Fn(&i64) -> bool + Copy,
    ) -> Vec<Lit> {
        let one = |(item, cases): (&(Lit, Sym), &Cases<i64>)| {
            let passes = self.test(cases, passes);
            self.circuit.and(item.0, passes)
        };
        items.iter().zip(cases).map(one).collect()
    }

    pub fn extreme(&mut self, items: &[(Lit, Sym)], is_greatest: bool) -> Option<Sym> {
        let (cases, values) = self.ints(items)?;
        let has_any = self.circuit.any(items.iter().map(|item| item.0));
        self.fails_if(!has_any);
        let mut bounds = Vec::new();
        for value in values {
            let beyond = self.passing(items, &cases, |&n| (n >= value) == is_greatest);
            let is_any = self.circuit.any(beyond);
            bounds.push((if is_greatest { is_any } else { !is_any }, value));
        }
        Some(Self::int_of(&self.between(&bounds)))
    }

    /// The item at a place is at least a value unless more items than its place are less.
    fn sorted(&mut self, items: &Items) -> Option<Sym> {
        (items.len() <= MOST_ITEMS / 4).then_some(())?;
        let (cases, values) = self.ints(items)?;
        let lesser: Vec<Sum> = values
            .iter()
            .map(|&value| Sum::count(self.passing(items, &cases, |&n| n < value).into_iter()))
            .collect();
        let length = Sum::count(items.iter().map(|item| item.0));
        let mut sorted = Vec::new();
        for count in 1..=items.len() as i64 {
            let bounds = lesser
                .iter()
                .zip(&values)
                .map(|(lesser, &value)| Some((!self.at_least(lesser, count)?, value)))
                .collect::<Option<Vec<_>>>()?;
            sorted.push((
                self.at_least(&length, count)?,
                Self::int_of(&self.between(&bounds)),
            ));
        }
        Some(Sym::list(sorted))
    }

    /// An item for each cell at which a run may end.
    pub fn lengths_of_runs(&mut self, line: &[Lit]) -> Items {
        self.work += line.len() * line.len();
        // Whether the run that gets to here is at least 1, 2, 3… long.
        let mut bounds: Vec<Lit> = Vec::new();
        let mut items = Vec::new();
        for (n, &is_in) in line.iter().enumerate() {
            bounds.insert(0, TRUE);
            bounds = bounds
                .iter()
                .map(|&so_far| self.circuit.and(so_far, is_in))
                .take_while(|&bound| bound != FALSE)
                .collect();
            let ends = self
                .circuit
                .and(is_in, !line.get(n + 1).copied().unwrap_or(FALSE));
            let lengths: Vec<(Lit, i64)> = bounds.iter().copied().zip(1..).collect();
            items.extend((ends != FALSE).then(|| (ends, Self::int_of(&self.between(&lengths)))));
        }
        items.into()
    }

    /// Follows the automaton of a clue along a line. Each state is a place in the tightest line
    /// that fits, with a gap at each end.
    fn has_runs(&mut self, line: &[Lit], clue: &[i64]) -> Option<Lit> {
        let tightest = clue.iter().fold(0_i64, |length, &run| {
            length.saturating_add(run).saturating_add(1)
        }) - 1;
        if clue.iter().any(|&run| run < 1) || tightest > line.len() as i64 {
            return Some(FALSE);
        }
        let runs = clue
            .iter()
            .flat_map(|&run| std::iter::repeat_n(true, run as usize).chain([false]));
        let pattern: Vec<bool> = [false].into_iter().chain(runs).collect();
        let can_finish = |state: usize, left: usize| state + left + 2 >= pattern.len();
        self.work += line.len() * pattern.len();
        let mut states = vec![FALSE; pattern.len()];
        states[0] = TRUE;
        // All but the last of these follow from it. They let the solver reason from either end.
        let mut parts = Vec::new();
        for (n, &is_in) in line.iter().enumerate() {
            let mut arrivals = vec![Vec::new(); pattern.len()];
            let mut by_cell = [vec![is_in], vec![!is_in]];
            for (from, &is_at) in states.iter().enumerate().filter(|state| *state.1 != FALSE) {
                let mut leaving = vec![!is_at];
                let stays = (!pattern[from]).then_some(from);
                for to in stays
                    .into_iter()
                    .chain([from + 1])
                    .filter(|&to| to < pattern.len() && can_finish(to, line.len() - n - 1))
                {
                    let is_taken = self
                        .circuit
                        .and(is_at, if pattern[to] { is_in } else { !is_in });
                    arrivals[to].push(is_taken);
                    by_cell[usize::from(pattern[to])].push(is_taken);
                    leaving.push(is_taken);
                }
                parts.push(self.circuit.any(leaving));
            }
            parts.extend(by_cell.map(|ways| self.circuit.any(ways)));
            states = arrivals
                .into_iter()
                .map(|ways| self.circuit.any(ways))
                .collect();
        }
        parts.push(self.circuit.any(states));
        Some(self.circuit.all(parts))
    }
}
