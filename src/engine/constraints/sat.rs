//! Gives a circuit to BatSat, each gate as it is first needed.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};

use super::circuit::{Circuit, FALSE, Flood, Gate, Lit, TRUE};
use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;

/// Holds the solver to a budget, and counts its dead ends.
struct Watch {
    budget: RefCell<Result<Budget, Problem>>,
    conflicts: Arc<AtomicU64>,
}

impl Callbacks for Watch {
    fn on_new_clause(&mut self, _: &[batsat::Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.conflicts.fetch_add(1, Relaxed);
        }
    }

    fn stop(&self) -> bool {
        let mut budget = self.budget.borrow_mut();
        if let Ok(Err(problem)) = budget.as_mut().map(|budget| budget.spend(8)) {
            *budget = Err(problem);
        }
        budget.is_err()
    }
}

pub(super) struct Sat {
    solver: batsat::Solver<Watch>,
    /// Of each gate that it has.
    lits: Vec<Option<batsat::Lit>>,
    /// Those whose clauses it has yet to be given.
    pending: Vec<Lit>,
    floods: Vec<u32>,
}

impl Sat {
    pub fn new() -> Self {
        let watch = Watch {
            budget: RefCell::new(Ok(Budget::unlimited())),
            conflicts: Arc::default(),
        };
        let mut solver = batsat::Solver::new(SolverOpts::default(), watch);
        let truth = batsat::Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self {
            solver,
            lits: vec![Some(truth)],
            pending: Vec::new(),
            floods: Vec::new(),
        }
    }

    pub fn size(&self) -> (u32, u64) {
        (self.solver.num_vars(), self.solver.num_clauses())
    }

    /// Takes in a gate that it will try first as `first_guess`, and before those that come later.
    pub fn introduce(&mut self, lit: Lit, first_guess: bool) {
        if self.lits.len() <= lit.gate() {
            self.lits.resize(lit.gate() + 1, None);
        }
        if self.lits[lit.gate()].is_none() {
            self.lits[lit.gate()] = Some(batsat::Lit::new(
                self.solver.new_var_default(),
                first_guess == lit.is_negated(),
            ));
            self.pending.push(lit);
        }
    }

    fn lit(&mut self, lit: Lit) -> batsat::Lit {
        self.introduce(lit, lit.is_negated());
        let own = self.lits[lit.gate()].unwrap_or(batsat::Lit::UNDEF);
        if lit.is_negated() { !own } else { own }
    }

    pub fn clause(&mut self, lits: impl IntoIterator<Item = Lit>) {
        let mut clause = lits
            .into_iter()
            .filter(|&lit| lit != FALSE)
            .map(|lit| self.lit(lit))
            .collect();
        self.solver.add_clause_reuse(&mut clause);
    }

    /// The condition must hold, `unless` one of those does. Its outermost gates become clauses.
    pub fn require(&mut self, circuit: &Circuit, condition: Lit, unless: [Lit; 2]) {
        let mut parts = vec![condition];
        let mut seen = foldhash::HashSet::default();
        while let Some(part) = parts.pop() {
            match circuit.gate(part) {
                _ if part == TRUE => {}
                Gate::And(lits) if part.is_negated() => {
                    self.clause(lits.iter().map(|&lit| !lit).chain(unless))
                }
                Gate::And(lits) if seen.insert(part) => parts.extend(lits.iter().rev()),
                Gate::And(_) => {}
                _ => self.clause([part].into_iter().chain(unless)),
            }
        }
    }

    fn define_pending(&mut self, circuit: &Circuit, budget: &mut Budget) -> Result<(), Problem> {
        loop {
            budget.spend(4)?;
            let Some(lit) = self.pending.pop() else {
                return Ok(());
            };
            let gate = if lit.is_negated() { !lit } else { lit };
            match circuit.gate(gate) {
                Gate::True | Gate::Unknown(_) | Gate::Free => {}
                Gate::And(parts) => self.define_any(!gate, parts.iter().map(|&part| !part)),
                Gate::Among(cases, chosen) => {
                    self.define_any(gate, cases[..*chosen].iter().copied());
                    self.define_any(!gate, cases[*chosen..].iter().copied());
                }
                &Gate::Threshold { test, high, low } => {
                    for clause in [
                        [!gate, high, FALSE],
                        [!gate, test, low],
                        [gate, !low, FALSE],
                        [gate, !test, !high],
                    ] {
                        self.clause(clause);
                    }
                }
                &Gate::Reached(flood, _) if !self.floods.contains(&flood) => {
                    self.floods.push(flood);
                    self.define_flood(&circuit.floods[flood as usize]);
                }
                Gate::Reached(..) => {}
            }
        }
    }

    fn define_any(&mut self, any: Lit, parts: impl Iterator<Item = Lit> + Clone) {
        for part in parts.clone() {
            self.clause([!part, any]);
        }
        self.clause(parts.chain([!any]));
    }

    /// That leaves a ring of cells free to reach one another, which `cut_rings` sees to.
    fn define_flood(&mut self, flood: &Flood) {
        let mut ways_in: Vec<Vec<Lit>> = flood.nodes.iter().map(|node| vec![node.1]).collect();
        for &(_, to, is_taken) in &flood.edges {
            ways_in[to as usize].push(is_taken);
        }
        for (node, ways) in flood.nodes.iter().zip(ways_in) {
            self.define_any(node.0, ways.into_iter());
        }
        for pair in &flood.clashes {
            self.clause(pair.map(|lit| !lit));
        }
    }

    /// Whether all can hold, with those. If so, [`Self::holds`] says how.
    pub fn solve(
        &mut self,
        circuit: &Circuit,
        assumed: &[Lit],
        budget: &mut Budget,
        conflicts: &Arc<AtomicU64>,
    ) -> Result<bool, Problem> {
        let assumed: Vec<batsat::Lit> = assumed.iter().map(|&lit| self.lit(lit)).collect();
        loop {
            self.define_pending(circuit, budget)?;
            *self.solver.cb_mut() = Watch {
                budget: RefCell::new(Ok(budget.clone())),
                conflicts: conflicts.clone(),
            };
            let answer = self.solver.solve_limited(&assumed);
            *budget = self.solver.cb().budget.replace(Ok(Budget::unlimited()))?;
            if answer != lbool::TRUE {
                return Ok(false);
            }
            let cuts: Vec<_> = self
                .floods
                .iter()
                .flat_map(|&flood| self.rings(&circuit.floods[flood as usize]))
                .collect();
            if cuts.is_empty() {
                return Ok(true);
            }
            self.cut_rings(cuts);
        }
    }

    pub fn has(&self, lit: Lit) -> bool {
        self.lits.get(lit.gate()).is_some_and(Option::is_some)
    }

    /// In the last solution. A gate that it does not have is false.
    pub fn holds(&self, lit: Lit) -> bool {
        let own = self.lits.get(lit.gate()).copied().flatten();
        own.is_some_and(|own| self.solver.value_lit(own) == lbool::TRUE) != lit.is_negated()
    }

    /// Each group of nodes that the last solution has as reached, though no way leads to it; and
    /// the ways in that it has.
    fn rings(&self, Flood { nodes, edges, .. }: &Flood) -> Vec<(Vec<Lit>, Vec<Lit>)> {
        let mut onward = vec![Vec::new(); nodes.len()];
        let mut backward = vec![Vec::new(); nodes.len()];
        for &(from, to, is_taken) in edges {
            backward[to as usize].push((from as usize, is_taken));
            if self.holds(is_taken) {
                onward[from as usize].push(to as usize);
            }
        }
        let mut is_stray: Vec<bool> = nodes.iter().map(|node| self.holds(node.0)).collect();
        let mut pending: Vec<usize> = (0..nodes.len())
            .filter(|&node| self.holds(nodes[node].1))
            .collect();
        while let Some(node) = pending.pop() {
            if std::mem::take(&mut is_stray[node]) {
                pending.extend(&onward[node]);
            }
        }

        let mut rings = Vec::new();
        for first in 0..nodes.len() {
            let mut ring = std::collections::BTreeSet::new();
            pending.push(first);
            while let Some(node) = pending.pop() {
                if std::mem::take(&mut is_stray[node]) {
                    ring.insert(node);
                    pending.extend(&onward[node]);
                    pending.extend(
                        backward[node]
                            .iter()
                            .filter(|edge| self.holds(edge.1))
                            .map(|edge| edge.0),
                    );
                }
            }
            let from_outside = ring
                .iter()
                .flat_map(|&node| &backward[node])
                .filter(|edge| !ring.contains(&edge.0));
            let ways_in = from_outside
                .map(|edge| edge.1)
                .chain(ring.iter().map(|&node| nodes[node].1));
            if !ring.is_empty() {
                rings.push((
                    ring.iter().map(|&node| nodes[node].0).collect(),
                    ways_in.collect(),
                ));
            }
        }
        rings
    }

    /// None of a ring is reached unless one of its ways in is taken.
    fn cut_rings(&mut self, rings: Vec<(Vec<Lit>, Vec<Lit>)>) {
        for (ring, ways_in) in rings {
            let is_entered = batsat::Lit::new(self.solver.new_var_default(), true);
            let mut clause: Vec<_> = ways_in
                .into_iter()
                .map(|way| self.lit(way))
                .chain([!is_entered])
                .collect();
            self.solver.add_clause_reuse(&mut clause);
            for node in ring {
                let node = self.lit(node);
                self.solver.add_clause_reuse(&mut vec![!node, is_entered]);
            }
        }
    }
}
