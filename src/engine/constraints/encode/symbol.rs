//! A value that depends on the unknowns, and how one of several is chosen.

use std::sync::Arc;

use foldhash::HashMap;

use super::Encoder;
use super::numbers::Sum;
use super::operation::{Deferred, Operator};
use crate::engine::constraints::circuit::{FALSE, Gate, Lit, TRUE};
use crate::model::grid::{CellSet, Index};
use crate::model::value::Value;

/// Exactly one holds, whatever the unknowns are.
pub(super) type Cases<T = Value> = Arc<[(Lit, T)]>;
/// The cells that may be in a set, ascending, and whether each is.
pub(super) type Members = Arc<[(Index, Lit)]>;
/// The items that may be in a list, and whether each is.
pub(super) type Items = Arc<[(Lit, Sym)]>;

/// A set, a list or a tuple is taken case by case only if it has at most so many.
const MOST_CASES: usize = 512;

#[derive(Clone)]
pub(super) enum Sym {
    Const(Value),
    Bool(Lit),
    Cases(Cases),
    Sum(Sum),
    Cells(Members),
    List(Items),
    /// The lengths of the stretches of these that hold.
    Runs(Arc<[Lit]>),
    Tuple(Arc<[Sym]>),
    /// An int for each index of the board.
    Layer(Arc<[Sym]>),
    /// It can be worked out once the unknowns are known.
    Deferred(Arc<Deferred>),
    /// Nothing is known of it.
    Opaque,
    /// An error has been raised, so it does not matter.
    Void,
}

impl Sym {
    pub fn int(n: i64) -> Self {
        Self::Const(Value::Int(n))
    }

    pub fn truth(lit: Lit) -> Self {
        if lit.is_constant() {
            Self::Const(Value::Bool(lit == TRUE))
        } else {
            Self::Bool(lit)
        }
    }

    pub fn as_const(&self) -> Option<&Value> {
        if let Self::Const(value) = self {
            Some(value)
        } else {
            None
        }
    }

    pub fn list(items: impl IntoIterator<Item = (Lit, Self)>) -> Self {
        let items: Items = items.into_iter().filter(|item| item.0 != FALSE).collect();
        let values: Option<Vec<Value>> = items
            .iter()
            .map(|(lit, item)| item.as_const().filter(|_| *lit == TRUE).cloned())
            .collect();
        values.map_or(Self::List(items), |values| Self::Const(Value::list(values)))
    }

    pub fn tuple(parts: Vec<Self>) -> Self {
        let values: Option<Vec<Value>> =
            parts.iter().map(|part| part.as_const().cloned()).collect();
        values.map_or_else(
            || Self::Tuple(parts.into()),
            |values| Self::Const(Value::tuple(values)),
        )
    }

    pub fn parts(&self) -> Option<Vec<Self>> {
        match self {
            Self::Const(Value::Tuple(parts)) => {
                Some(parts.iter().cloned().map(Self::Const).collect())
            }
            Self::Tuple(parts) => Some(parts.to_vec()),
            _ => None,
        }
    }

    /// Whether the two are surely one value.
    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Const(a), Self::Const(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Cases(a), Self::Cases(b)) => Arc::ptr_eq(a, b),
            (Self::Sum(a), Self::Sum(b)) => a == b,
            (Self::Cells(a), Self::Cells(b)) => Arc::ptr_eq(a, b),
            (Self::List(a), Self::List(b)) => Arc::ptr_eq(a, b),
            (Self::Tuple(a), Self::Tuple(b)) | (Self::Layer(a), Self::Layer(b)) => {
                Arc::ptr_eq(a, b)
            }
            (Self::Deferred(a), Self::Deferred(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Encoder<'_, '_> {
    pub fn truth(&mut self, value: &Sym) -> Lit {
        match value {
            Sym::Const(value) => Lit::of(*value == Value::Bool(true)),
            Sym::Bool(lit) => *lit,
            Sym::Cases(cases) => self.test(cases, |value| *value == Value::Bool(true)),
            Sym::Void => FALSE,
            _ => {
                let lit = self.circuit.input(Gate::Free);
                if let Sym::Deferred(deferred) = value {
                    self.deferred.push((lit, deferred.clone()));
                }
                lit
            }
        }
    }

    pub fn test<T>(&mut self, cases: &[(Lit, T)], holds: impl Fn(&T) -> bool) -> Lit {
        self.circuit
            .among(cases.iter().map(|(lit, value)| (*lit, holds(value))))
    }

    /// From cells in any order, of which some may come twice.
    pub fn set(&mut self, members: impl IntoIterator<Item = (Index, Lit)>) -> Sym {
        let mut members: Vec<(Index, Lit)> = members
            .into_iter()
            .filter(|member| member.1 != FALSE)
            .collect();
        self.work += members.len();
        members.sort_by_key(|member| member.0);
        let one = |same: &[(Index, Lit)]| {
            (
                same[0].0,
                self.circuit.any(same.iter().map(|member| member.1)),
            )
        };
        let members: Members = members.chunk_by(|a, b| a.0 == b.0).map(one).collect();
        if members.iter().all(|member| member.1 == TRUE) {
            return Sym::Const(Value::cells(CellSet::of(
                self.geometry,
                members.iter().map(|member| member.0),
            )));
        }
        Sym::Cells(members)
    }

    pub fn members(&mut self, set: &Sym) -> Option<Members> {
        match set {
            Sym::Cells(members) => Some(members.clone()),
            Sym::Const(Value::Cells(set)) if set.geometry() == self.geometry => {
                Some(set.iter().map(|index| (index, TRUE)).collect())
            }
            Sym::Const(Value::Cells(set)) => Some(
                set.carried_to(self.geometry)
                    .iter()
                    .map(|index| (index, TRUE))
                    .collect(),
            ),
            _ => None,
        }
    }

    pub fn items(&mut self, list: &Sym) -> Option<Items> {
        match list {
            Sym::List(items) => Some(items.clone()),
            Sym::Const(Value::List(list)) => {
                Some(list.iter().map(|item| (TRUE, Sym::Const(item))).collect())
            }
            Sym::Runs(line) => Some(self.lengths_of_runs(line)),
            _ => None,
        }
    }

    pub fn numbers(&self, layer: &Sym) -> Option<Arc<[Sym]>> {
        match layer {
            Sym::Layer(numbers) => Some(numbers.clone()),
            Sym::Const(Value::Layer(layer)) if layer.geometry() == self.geometry => {
                Some(layer.numbers().iter().map(|&n| Sym::int(n)).collect())
            }
            _ => None,
        }
    }

    /// Every value that it can have, if they are few.
    pub fn cases(&mut self, value: &Sym) -> Option<Cases> {
        match value {
            Sym::Const(value) => Some([(TRUE, value.clone())].into()),
            Sym::Bool(lit) => Some([(!*lit, Value::Bool(false)), (*lit, Value::Bool(true))].into()),
            Sym::Cases(cases) => Some(cases.clone()),
            Sym::Sum(sum) => Some(
                self.values_of(sum)?
                    .iter()
                    .map(|&(lit, n)| (lit, Value::Int(n)))
                    .collect(),
            ),
            Sym::Cells(members) => {
                let geometry = self.geometry;
                let cells: Vec<_> = members
                    .iter()
                    .map(|&(index, lit)| (lit, Sym::Const(Value::Cell(geometry.cell(index)))))
                    .collect();
                self.product(&cells, |cells| {
                    Value::cells(CellSet::of_cells(
                        geometry,
                        cells.iter().map(Value::as_cell),
                    ))
                })
            }
            Sym::List(items) => self.product(items, Value::list),
            Sym::Tuple(parts) => self.product(
                &Vec::from_iter(parts.iter().map(|part| (TRUE, part.clone()))),
                Value::tuple,
            ),
            Sym::Runs(line) if line.len() <= MOST_CASES.ilog2() as usize => {
                let lengths = self.lengths_of_runs(line);
                self.product(&lengths, Value::list)
            }
            _ => None,
        }
    }

    fn product(
        &mut self,
        items: &[(Lit, Sym)],
        whole: impl Fn(Vec<Value>) -> Value,
    ) -> Option<Cases> {
        let mut choices = Vec::new();
        let mut count = 1;
        for (is_there, item) in items {
            let cases = self.cases(item)?;
            count = Some(count * (cases.len() + usize::from(*is_there != TRUE)))
                .filter(|&count| count <= MOST_CASES)?;
            choices.push((*is_there, cases));
        }
        let mut ways = vec![(TRUE, Vec::new())];
        for (is_there, cases) in choices {
            for (so_far, values) in std::mem::take(&mut ways) {
                for (lit, value) in cases.iter() {
                    ways.push((
                        self.circuit.all([so_far, is_there, *lit]),
                        [&values[..], std::slice::from_ref(value)].concat(),
                    ));
                }
                ways.push((self.circuit.and(so_far, !is_there), values));
            }
            self.work += ways.len();
            ways.retain(|way| way.0 != FALSE);
        }
        Some(
            ways.into_iter()
                .map(|(lit, values)| (lit, whole(values)))
                .collect(),
        )
    }

    /// One of some values, of whose conditions exactly one holds.
    pub fn one_of(&mut self, mut cases: Vec<(Lit, Sym)>) -> Sym {
        self.work += cases.len();
        cases.retain(|case| case.0 != FALSE);
        let stand_in = cases
            .iter()
            .map(|case| &case.1)
            .find(|value| !matches!(value, Sym::Void))
            .cloned()
            .unwrap_or(Sym::Void);
        for case in cases.iter_mut().filter(|case| matches!(case.1, Sym::Void)) {
            case.1 = stand_in.clone();
        }
        if cases.iter().all(|case| case.1.is(&stand_in)) || cases.len() == 1 {
            return stand_in;
        }
        self.chosen(&cases).unwrap_or_else(|| {
            let select = |otherwise: Sym, (lit, then): (Lit, Sym)| {
                self.deferred_call(Operator::Select, vec![Sym::Bool(lit), then, otherwise])
            };
            cases.into_iter().fold(stand_in, select)
        })
    }

    pub fn select(&mut self, test: Lit, then: Sym, otherwise: Sym) -> Sym {
        self.one_of(vec![(test, then), (!test, otherwise)])
    }

    fn chosen(&mut self, cases: &[(Lit, Sym)]) -> Option<Sym> {
        let is_any = |test: fn(&Sym) -> bool| cases.iter().any(|case| test(&case.1));
        if is_any(|value| matches!(value, Sym::Bool(_) | Sym::Const(Value::Bool(_)))) {
            let truths: Vec<(Lit, Lit)> = cases
                .iter()
                .map(|(lit, value)| (*lit, self.truth(value)))
                .collect();
            return Some(Sym::truth(self.truth_of_cases(&truths)));
        }
        if is_any(|value| matches!(value, Sym::Cells(_) | Sym::Const(Value::Cells(_)))) {
            return self.chosen_set(cases);
        }
        if is_any(|value| {
            matches!(
                value,
                Sym::List(_) | Sym::Runs(_) | Sym::Const(Value::List(_))
            )
        }) {
            return self.chosen_list(cases);
        }
        if let Some(tuples) = cases
            .iter()
            .map(|case| case.1.parts())
            .collect::<Option<Vec<_>>>()
        {
            return Some(Sym::tuple(self.each_chosen(cases, &tuples)));
        }
        if let Some(layers) = cases
            .iter()
            .map(|case| self.numbers(&case.1))
            .collect::<Option<Vec<_>>>()
        {
            return Some(Sym::Layer(self.each_chosen(cases, &layers).into()));
        }
        if let [(test, then), (_, otherwise)] = cases
            && let Some(sum) = self.selected_sum(*test, then, otherwise)
        {
            return Some(sum);
        }
        let mut values = Vec::new();
        for (lit, value) in cases {
            let inner = self.cases(value)?;
            values.extend(
                inner
                    .iter()
                    .map(|(inner, value)| (self.circuit.and(*lit, *inner), value.clone())),
            );
        }
        self.gathered(values)
    }

    /// Joins the cases that have one value.
    fn gathered(&mut self, values: Vec<(Lit, Value)>) -> Option<Sym> {
        /// Beyond so many, to say which cases do not give a value costs more than it is worth.
        const FEW: usize = 64;
        self.work += values.len();
        let mut places = HashMap::default();
        let mut groups: Vec<(Vec<Lit>, Value)> = Vec::new();
        for (lit, value) in values.iter().filter(|case| case.0 != FALSE) {
            let place = *places.entry(value).or_insert_with(|| {
                groups.push((Vec::new(), value.clone()));
                groups.len() - 1
            });
            groups[place].0.push(*lit);
        }
        if groups.len() > 16 * MOST_CASES {
            return None;
        }
        let case = |(lits, value): (Vec<Lit>, Value)| {
            (
                if values.len() <= FEW {
                    self.test(&values, |other| *other == value)
                } else {
                    self.circuit.any(lits)
                },
                value,
            )
        };
        let cases: Cases = groups.into_iter().map(case).collect();
        Some(if let [(_, only)] = &cases[..] {
            Sym::Const(only.clone())
        } else {
            Sym::Cases(cases)
        })
    }

    fn truth_of_cases(&mut self, truths: &[(Lit, Lit)]) -> Lit {
        match *truths {
            [(test, then), (_, otherwise)] => self.circuit.select(test, then, otherwise),
            _ if truths.iter().all(|case| case.1.is_constant()) => {
                self.test(truths, |&truth| truth == TRUE)
            }
            _ => {
                let parts: Vec<Lit> = truths
                    .iter()
                    .map(|&(lit, truth)| self.circuit.or(!lit, truth))
                    .collect();
                self.circuit.all(parts)
            }
        }
    }

    fn each_chosen(&mut self, cases: &[(Lit, Sym)], rows: &[impl AsRef<[Sym]>]) -> Vec<Sym> {
        let column = |n: usize| {
            self.one_of(
                cases
                    .iter()
                    .zip(rows)
                    .map(|(case, row)| (case.0, row.as_ref()[n].clone()))
                    .collect(),
            )
        };
        (0..rows[0].as_ref().len()).map(column).collect()
    }

    fn chosen_set(&mut self, cases: &[(Lit, Sym)]) -> Option<Sym> {
        let mut all = Vec::new();
        for (lit, set) in cases {
            all.extend(
                self.members(set)?
                    .iter()
                    .map(|&(index, member)| (index, *lit, member)),
            );
        }
        all.sort_by_key(|member| member.0);
        let mut members = Vec::new();
        for same in all.chunk_by(|a, b| a.0 == b.0) {
            let is_common =
                same.len() == cases.len() && same.iter().all(|member| member.2 == same[0].2);
            if is_common {
                members.push((same[0].0, same[0].2));
            } else {
                members.extend(
                    same.iter()
                        .map(|&(index, lit, member)| (index, self.circuit.and(lit, member))),
                );
            }
        }
        Some(self.set(members))
    }

    /// Lists of one length are chosen item by item. Others keep what they start with in common.
    fn chosen_list(&mut self, cases: &[(Lit, Sym)]) -> Option<Sym> {
        let lists = cases
            .iter()
            .map(|case| self.items(&case.1))
            .collect::<Option<Vec<_>>>()?;
        self.work += lists.iter().map(|list| list.len()).sum::<usize>();
        if lists
            .iter()
            .all(|list| list.len() == lists[0].len() && list.iter().all(|item| item.0 == TRUE))
        {
            let rows: Vec<Vec<Sym>> = lists
                .iter()
                .map(|list| list.iter().map(|item| item.1.clone()).collect())
                .collect();
            return Some(Sym::list(
                self.each_chosen(cases, &rows)
                    .into_iter()
                    .map(|item| (TRUE, item)),
            ));
        }
        let is_common = |&n: &usize| {
            lists.iter().all(|list| {
                list.get(n)
                    .is_some_and(|item| item.0 == lists[0][n].0 && item.1.is(&lists[0][n].1))
            })
        };
        let common = (0..lists[0].len()).take_while(is_common).count();
        let mut items = lists[0][..common].to_vec();
        for (case, list) in cases.iter().zip(&lists) {
            items.extend(
                list[common..]
                    .iter()
                    .map(|(is_there, item)| (self.circuit.and(case.0, *is_there), item.clone())),
            );
        }
        Some(Sym::list(items))
    }
}
