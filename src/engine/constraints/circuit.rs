//! Conditions on the unknowns, as gates. Equal gates are one, and constants are folded away.

use std::ops::Not;
use std::sync::Arc;

use foldhash::HashMap;

use crate::model::grid::Index;

/// A gate's output, or its negation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct Lit(u32);

pub(super) const TRUE: Lit = Lit(0);
pub(super) const FALSE: Lit = Lit(1);

impl Lit {
    pub fn of(holds: bool) -> Self {
        if holds { TRUE } else { FALSE }
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    True,
    /// Says something of an unknown on that cell.
    Unknown(Index),
    /// Stands for what could not be encoded, and may be either.
    Free,
    And(Arc<[Lit]>),
    /// `low or (test and high)`, where `low` implies `high`.
    Threshold {
        test: Lit,
        high: Lit,
        low: Lit,
    },
    /// One of the first so many, where exactly one of them all holds.
    Among(Arc<[Lit]>, usize),
    /// Whether that flood reaches that cell.
    Reached(u32, Index),
}

/// The least set of nodes that has the starts, and the end of each edge that is taken.
pub(super) struct Flood {
    /// For each node: whether it is reached, and whether it is a start.
    pub nodes: Vec<(Lit, Lit)>,
    /// From a node to a node, and whether the first is reached and the way is open.
    pub edges: Vec<(u32, u32, Lit)>,
    /// Pairs that cannot both hold. That follows from the rest, but a solver would be long in learning it.
    pub clashes: Vec<[Lit; 2]>,
}

pub(super) struct Circuit {
    gates: Vec<Gate>,
    known: HashMap<Gate, Lit>,
    pub floods: Vec<Flood>,
}

impl Default for Circuit {
    fn default() -> Self {
        Self {
            gates: vec![Gate::True],
            known: HashMap::default(),
            floods: Vec::new(),
        }
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.gates.len()
    }

    pub fn gate(&self, lit: Lit) -> &Gate {
        &self.gates[lit.gate()]
    }

    /// One that is like no other.
    pub fn input(&mut self, gate: Gate) -> Lit {
        self.gates.push(gate);
        Lit(2 * (self.gates.len() as u32 - 1))
    }

    fn shared(&mut self, gate: Gate) -> Lit {
        let next = Lit(2 * self.gates.len() as u32);
        *self.known.entry(gate).or_insert_with_key(|gate| {
            self.gates.push(gate.clone());
            next
        })
    }

    pub fn all(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let mut lits: smallvec::SmallVec<[Lit; 8]> =
            lits.into_iter().filter(|&lit| lit != TRUE).collect();
        lits.sort_unstable();
        lits.dedup();
        match lits[..] {
            [] => TRUE,
            [FALSE, ..] => FALSE,
            [only] => only,
            _ if lits.array_windows().any(|&[a, b]| a == !b) => FALSE,
            _ => self.shared(Gate::And(lits[..].into())),
        }
    }

    pub fn any(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(lits.into_iter().map(Lit::not))
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.all([a, b])
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        self.any([a, b])
    }

    pub fn select(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (_, FALSE) => self.and(test, then),
            (FALSE, _) => self.and(!test, otherwise),
            _ => {
                let parts = [self.or(!test, then), self.or(test, otherwise)];
                self.all(parts)
            }
        }
    }

    pub fn same(&mut self, a: Lit, b: Lit) -> Lit {
        self.select(a, b, !b)
    }

    pub fn threshold(&mut self, test: Lit, high: Lit, low: Lit) -> Lit {
        match (test, high, low) {
            _ if high == low => low,
            (TRUE, ..) => high,
            (FALSE, ..) => low,
            (_, TRUE, _) => self.or(test, low),
            (_, _, FALSE) => self.and(test, high),
            _ => self.shared(Gate::Threshold { test, high, low }),
        }
    }

    /// Whether one of those that are chosen holds, where exactly one of them all does.
    pub fn among(&mut self, cases: impl Iterator<Item = (Lit, bool)>) -> Lit {
        let mut sides = [Vec::new(), Vec::new()];
        for (lit, is_chosen) in cases.filter(|case| case.0 != FALSE) {
            sides[usize::from(is_chosen)].push(lit);
        }
        let [mut no, mut yes] = sides;
        match (&yes[..], &no[..]) {
            ([], _) => FALSE,
            (_, []) => TRUE,
            (&[only], _) => only,
            (_, &[only]) => !only,
            _ => {
                yes.sort_unstable();
                no.sort_unstable();
                // A condition and its opposite share a gate.
                let is_turned = yes[0] > no[0];
                let [first, rest] = if is_turned { [no, yes] } else { [yes, no] };
                let lit = self.shared(Gate::Among(
                    [&first[..], &rest[..]].concat().into(),
                    first.len(),
                ));
                if is_turned { !lit } else { lit }
            }
        }
    }

    pub fn at_most_one(&mut self, lits: &[Lit]) -> Lit {
        /// Up to so many, it is best to rule out each pair.
        const FEW: usize = 16;
        let mut clashes = Vec::new();
        let mut earlier = FALSE;
        for (n, &lit) in lits.iter().enumerate() {
            if lits.len() <= FEW {
                clashes.extend(lits[..n].iter().map(|&other| self.and(other, lit)));
            } else {
                clashes.push(self.and(earlier, lit));
                earlier = self.or(earlier, lit);
            }
        }
        !self.any(clashes)
    }

    /// Of each, whether it is the first that holds.
    pub fn firsts(&mut self, lits: impl Iterator<Item = Lit>) -> Vec<Lit> {
        let mut earlier = FALSE;
        let first = |lit| {
            let is_first = self.and(lit, !earlier);
            earlier = self.or(earlier, lit);
            is_first
        };
        lits.map(first).collect()
    }

    /// Which cells are reached, from some `starts` and along each cell's open `ways`. Ascending.
    pub fn flood(
        &mut self,
        starts: &[(Index, Lit)],
        mut ways: impl FnMut(&mut Self, Index) -> Vec<(Index, Lit)>,
    ) -> Vec<(Index, Lit)> {
        let number = self.floods.len() as u32;
        let mut flood = Flood {
            nodes: Vec::new(),
            edges: Vec::new(),
            clashes: Vec::new(),
        };
        let mut cells = Vec::new();
        let mut places = HashMap::default();
        for &(cell, start) in starts.iter().filter(|start| start.1 != FALSE) {
            places.insert(cell, cells.len() as u32);
            cells.push(cell);
            flood.nodes.push((
                if start == TRUE {
                    TRUE
                } else {
                    self.input(Gate::Reached(number, cell))
                },
                start,
            ));
        }
        let mut from = 0;
        while let Some(&cell) = cells.get(from) {
            for (next, is_open) in ways(self, cell).into_iter().filter(|way| way.1 != FALSE) {
                let to = *places.entry(next).or_insert_with(|| {
                    cells.push(next);
                    flood
                        .nodes
                        .push((self.input(Gate::Reached(number, next)), FALSE));
                    cells.len() as u32 - 1
                });
                if flood.nodes[to as usize].0 != TRUE {
                    flood
                        .edges
                        .push((from as u32, to, self.and(flood.nodes[from].0, is_open)));
                }
            }
            from += 1;
        }
        let has_start = self.any(starts.iter().map(|start| start.1));
        flood.clashes.extend(
            flood
                .nodes
                .iter()
                .filter(|_| has_start != TRUE)
                .map(|node| [node.0, !has_start]),
        );
        let mut reached: Vec<(Index, Lit)> = cells
            .into_iter()
            .zip(flood.nodes.iter().map(|node| node.0))
            .collect();
        reached.sort_unstable();
        self.floods.push(flood);
        reached
    }

    /// Notes that the latest flood rules out that both hold.
    pub fn clash(&mut self, pair: [Lit; 2]) {
        if let Some(flood) = self.floods.last_mut().filter(|_| !pair.contains(&FALSE)) {
            flood.clashes.push(pair);
        }
    }

    /// The cells of some unknowns that are enough to give these the values that they have.
    pub fn blame(&self, lits: [Lit; 2], holds: impl Fn(Lit) -> bool) -> Vec<Index> {
        let mut cells = Vec::new();
        let mut pending = lits.to_vec();
        let mut seen = foldhash::HashSet::default();
        while let Some(lit) = pending.pop() {
            let is_true = holds(lit) != lit.is_negated();
            match self.gate(lit) {
                _ if !seen.insert(lit.gate()) => {}
                &Gate::Unknown(cell) => cells.push(cell),
                &Gate::Reached(_, cell) => cells.extend(is_true.then_some(cell)),
                Gate::And(parts) if is_true => pending.extend(parts.iter()),
                Gate::And(parts) => pending.extend(parts.iter().find(|&&part| !holds(part))),
                Gate::Among(cases, _) => pending.extend(cases.iter().find(|&&case| holds(case))),
                &Gate::Threshold { test, high, low } => match (holds(low), holds(high)) {
                    (true, _) => pending.push(low),
                    (_, false) => pending.push(high),
                    _ => pending.extend([test, if is_true { high } else { low }]),
                },
                Gate::True | Gate::Free => {}
            }
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}
