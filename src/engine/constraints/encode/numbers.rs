//! Sums and counts. A bound on one is a decision diagram over its terms.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::Encoder;
use super::symbol::{Cases, Sym};
use crate::engine::constraints::circuit::{FALSE, Lit, TRUE};
use crate::lang::ir::{Arithmetic, Comparison};
use crate::model::value::Value;

/// A sum is taken value by value only if it has at most so many.
const MOST_VALUES: usize = 1024;
/// Of one diagram.
const MOST_NODES: usize = 1 << 20;

/// Its values ascend from 0.
type Term = Cases<i64>;

/// Every value that it can have fits in 64 bits.
#[derive(Clone, PartialEq)]
pub(super) struct Sum {
    least: i64,
    terms: Arc<[Term]>,
}

/// For some terms: whether those from a place on add up to at least so much.
pub(super) type Diagrams = HashMap<Arc<[Term]>, HashMap<(usize, i64), Lit>>;

fn top(term: &Term) -> i64 {
    term[term.len() - 1].1
}

impl Sum {
    /// `None` if it could overflow.
    fn new(least: i64, terms: Arc<[Term]>) -> Option<Self> {
        let span = terms
            .iter()
            .try_fold(0_i64, |span, term| span.checked_add(top(term)))?;
        least.checked_add(span).map(|_| Self { least, terms })
    }

    fn of_cases(cases: impl Iterator<Item = (Lit, i64)>) -> Option<Self> {
        let mut cases: Vec<(Lit, i64)> = cases.filter(|case| case.0 != FALSE).collect();
        cases.sort_by_key(|case| case.1);
        let least = cases.first()?.1;
        let term = cases
            .iter()
            .map(|&(lit, n)| Some((lit, n.checked_sub(least)?)))
            .collect::<Option<Term>>()?;
        Self::new(
            least,
            Some(term)
                .filter(|term| top(term) > 0)
                .into_iter()
                .collect(),
        )
    }

    pub fn of(value: &Sym) -> Option<Self> {
        match value {
            &Sym::Const(Value::Int(least)) => Some(Self {
                least,
                terms: Arc::default(),
            }),
            Sym::Cases(cases) if matches!(cases[0].1, Value::Int(_)) => {
                Self::of_cases(cases.iter().map(|(lit, n)| (*lit, n.as_int())))
            }
            Sym::Sum(sum) => Some(sum.clone()),
            _ => None,
        }
    }

    pub fn count(lits: impl Iterator<Item = Lit> + Clone) -> Self {
        let terms = lits
            .clone()
            .filter(|lit| !lit.is_constant())
            .map(|lit| [(!lit, 0), (lit, 1)].into())
            .collect();
        Self {
            least: lits.filter(|&lit| lit == TRUE).count() as i64,
            terms,
        }
    }

    pub fn total(sums: &[Self]) -> Option<Self> {
        let least = sums
            .iter()
            .try_fold(0_i64, |least, sum| least.checked_add(sum.least))?;
        Self::new(
            least,
            sums.iter()
                .flat_map(|sum| sum.terms.iter().cloned())
                .collect(),
        )
    }

    fn times(&self, factor: i64) -> Option<Self> {
        let scaled = |term: &Term| {
            Self::of_cases(
                term.iter()
                    .map(|&(lit, n)| Some((lit, n.checked_mul(factor)?)))
                    .collect::<Option<Vec<_>>>()?
                    .into_iter(),
            )
        };
        let mut parts = self.terms.iter().map(scaled).collect::<Option<Vec<_>>>()?;
        parts.push(Self::new(self.least.checked_mul(factor)?, Arc::default())?);
        Self::total(&parts)
    }

    /// The terms that both start with cancel.
    fn minus(&self, other: &Self) -> Option<Self> {
        let common = self
            .terms
            .iter()
            .zip(other.terms.iter())
            .take_while(|(a, b)| a == b)
            .count();
        let [own, other] = [self, other].map(|sum| Self {
            least: sum.least,
            terms: sum.terms[common..].into(),
        });
        Self::total(&[own, other.times(-1)?])
    }

    pub fn value(&self, holds: &mut dyn FnMut(Lit) -> bool) -> i64 {
        let value = |term: &Term| {
            term.iter()
                .find(|case| holds(case.0))
                .map_or(0, |case| case.1)
        };
        self.least + self.terms.iter().map(value).sum::<i64>()
    }

    pub fn into_sym(self) -> Sym {
        if self.terms.is_empty() {
            Sym::int(self.least)
        } else {
            Sym::Sum(self)
        }
    }
}

impl Encoder<'_, '_> {
    pub fn arithmetic(&mut self, op: Arithmetic, a: &Sym, b: &Sym) -> Option<Sym> {
        let (a, b) = (Sum::of(a)?, Sum::of(b)?);
        self.work += a.terms.len() + b.terms.len();
        let result = match op {
            Arithmetic::Add => Sum::total(&[a, b]),
            Arithmetic::Subtract => a.minus(&b),
            Arithmetic::Multiply if b.terms.is_empty() => a.times(b.least),
            Arithmetic::Multiply if a.terms.is_empty() => b.times(a.least),
            _ => None,
        };
        result.map(Sum::into_sym)
    }

    /// `n += k` under a condition stays a sum.
    pub fn selected_sum(&mut self, test: Lit, then: &Sym, otherwise: &Sym) -> Option<Sym> {
        let (then, otherwise) = (Sum::of(then)?, Sum::of(otherwise)?);
        let more = then.minus(&otherwise).filter(|more| {
            more.terms.len() <= then.terms.len().saturating_sub(otherwise.terms.len())
        })?;
        self.work += then.terms.len();
        Sum::total(&[otherwise, self.only_if(test, &more)?]).map(Sum::into_sym)
    }

    /// Otherwise 0.
    pub fn only_if(&mut self, test: Lit, sum: &Sum) -> Option<Sum> {
        if test == TRUE {
            return Some(sum.clone());
        }
        let mut parts = vec![Sum::of_cases([(test, sum.least), (!test, 0)].into_iter())?];
        for term in sum.terms.iter() {
            let mut cases = vec![(self.circuit.or(!test, term[0].0), 0)];
            cases.extend(
                term[1..]
                    .iter()
                    .map(|&(lit, n)| (self.circuit.and(test, lit), n)),
            );
            parts.push(Sum::of_cases(cases.into_iter())?);
        }
        Sum::total(&parts)
    }

    pub fn compare(&mut self, comparison: Comparison, a: &Sym, b: &Sym) -> Option<Lit> {
        let (a, b) = (Sum::of(a)?, Sum::of(b)?);
        let is_equality = comparison == Comparison::EQUAL || comparison == Comparison::UNEQUAL;
        let holds = if is_equality && a.terms.len() == 1 && b.terms.len() == 1 {
            let (a, b) = (self.values_of(&a)?, self.values_of(&b)?);
            self.have_one_value(&a, &b)
        } else {
            let difference = a.minus(&b)?;
            if let [term] = &difference.terms[..] {
                return Some(self.test(term, |n| comparison.holds(difference.least + n, 0)));
            }
            if !is_equality {
                let bound = self.at_least(
                    &difference,
                    i64::from(comparison.holds(0, 0) != comparison.holds(1, 0)),
                )?;
                return Some(if comparison.holds(1, 0) {
                    bound
                } else {
                    !bound
                });
            }
            let bounds = [
                self.at_least(&difference, 0)?,
                !self.at_least(&difference, 1)?,
            ];
            self.circuit.all(bounds)
        };
        Some(if comparison == Comparison::EQUAL {
            holds
        } else {
            !holds
        })
    }

    pub fn have_one_value<T: Eq + std::hash::Hash>(
        &mut self,
        a: &[(Lit, T)],
        b: &[(Lit, T)],
    ) -> Lit {
        self.work += a.len() + b.len();
        let mut by_value: HashMap<&T, Vec<Lit>> = HashMap::default();
        for (lit, value) in b {
            by_value.entry(value).or_default().push(*lit);
        }
        let mut matches = Vec::new();
        for (lit, value) in a {
            matches.extend(
                by_value
                    .get(value)
                    .into_iter()
                    .flatten()
                    .map(|&other| self.circuit.and(*lit, other)),
            );
        }
        self.circuit.any(matches)
    }

    pub fn at_least(&mut self, sum: &Sum, bound: i64) -> Option<Lit> {
        let terms = &sum.terms;
        let bound = bound.saturating_sub(sum.least);
        let mut most: Vec<i64> = terms
            .iter()
            .rev()
            .scan(0, |most, term| {
                Some(*most + top(term)).inspect(|more| *most = *more)
            })
            .collect();
        most.reverse();
        most.push(0);
        self.work += terms.len();
        if (1..=most[0]).contains(&bound)
            && terms.iter().all(|term| term.len() == 2 && top(term) == 1)
        {
            let lits: Vec<Lit> = terms.iter().map(|term| term[1].0).collect();
            match bound {
                1 => return Some(self.circuit.any(lits)),
                2 => return Some(!self.circuit.at_most_one(&lits)),
                _ => {}
            }
        }

        let mut known = self.diagrams.remove(terms).unwrap_or_default();
        let settled = |known: &HashMap<_, Lit>, at: usize, bound: i64| match bound {
            ..=0 => Some(TRUE),
            _ if bound > most[at] => Some(FALSE),
            _ => known.get(&(at, bound)).copied(),
        };
        // The bounds that are wanted at each place, from the first; and then their gates, from the
        // last.
        let mut wanted = vec![BTreeSet::from_iter(
            settled(&known, 0, bound).is_none().then_some(bound),
        )];
        let mut nodes = 0;
        for (at, term) in terms.iter().enumerate() {
            nodes += wanted[at].len() * term.len();
            (nodes <= MOST_NODES).then_some(())?;
            let rests = wanted[at]
                .iter()
                .flat_map(|bound| term.iter().map(move |case| bound - case.1));
            wanted.push(
                rests
                    .filter(|&rest| settled(&known, at + 1, rest).is_none())
                    .collect(),
            );
        }
        self.work += nodes;
        for (at, term) in terms
            .iter()
            .enumerate()
            .rev()
            .filter(|(at, _)| !wanted[*at].is_empty())
        {
            let steps: Vec<Lit> = term
                .iter()
                .map(|step| self.test(term, |&n| n >= step.1))
                .collect();
            for &bound in &wanted[at] {
                let mut holds = FALSE;
                for (&is_reached, case) in steps.iter().zip(term.iter()) {
                    holds = self.circuit.threshold(
                        is_reached,
                        settled(&known, at + 1, bound - case.1)?,
                        holds,
                    );
                }
                known.insert((at, bound), holds);
            }
        }
        let holds = settled(&known, 0, bound);
        self.diagrams.insert(terms.clone(), known);
        holds
    }

    /// Ascending.
    pub fn values_of(&mut self, sum: &Sum) -> Option<Cases<i64>> {
        if let [term] = &sum.terms[..] {
            return Some(term.iter().map(|&(lit, n)| (lit, sum.least + n)).collect());
        }
        let mut values = BTreeSet::from([sum.least]);
        for term in sum.terms.iter() {
            self.work += values.len() * term.len();
            values = values
                .iter()
                .flat_map(|value| term.iter().map(move |case| value + case.1))
                .collect();
            (values.len() <= MOST_VALUES).then_some(())?;
        }
        let bounds = values
            .iter()
            .map(|&value| Some((self.at_least(sum, value)?, value)))
            .collect::<Option<Vec<_>>>()?;
        Some(self.between(&bounds))
    }

    /// From whether a number is at least each of some ascending values. It is at least the first.
    pub fn between(&mut self, bounds: &[(Lit, i64)]) -> Cases<i64> {
        let case = |(n, &(is_reached, value)): (usize, &(Lit, i64))| {
            let is_passed = bounds.get(n + 1).map_or(FALSE, |next| next.0);
            (
                self.circuit
                    .and(if n == 0 { TRUE } else { is_reached }, !is_passed),
                value,
            )
        };
        bounds
            .iter()
            .enumerate()
            .map(case)
            .filter(|case| case.0 != FALSE)
            .collect()
    }

    pub fn int_of(cases: &[(Lit, i64)]) -> Sym {
        match cases {
            [] => Sym::Void,
            [(_, only)] => Sym::int(*only),
            _ => Sym::Cases(cases.iter().map(|&(lit, n)| (lit, Value::Int(n))).collect()),
        }
    }
}
