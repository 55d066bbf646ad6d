//! Completes a puzzle of unknowns and constraints, with a SAT solver.
//!
//! `encode` runs the constraints symbolically into a `circuit`, and `sat` gives that to the solver.
//! What has no encoding is left free, so the solver may offer too much and never too little. The
//! evaluator checks each offer.
//!
//! The givens are assumptions. So what the solver has learnt serves every question that differs
//! only in those.

mod circuit;
mod encode;
mod sat;
#[cfg(test)]
mod tests;
mod unknowns;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use rand_pcg::Pcg32;

pub(crate) use unknowns::{Entry, Fault, Reads};

use crate::base::diagnostic::Span;
use crate::engine::compile::Declined;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::{Goal, below, stream};
use crate::model::grid::Index;
use crate::model::position::Position;
use circuit::{FALSE, Gate, Lit};
use encode::Encoding;
use sat::Sat;

/// With more values than this among the unknowns, the givens are encoded as constants.
const MOST_OPEN_VALUES: i64 = 20_000;

/// The value of each entry.
pub(crate) type Completion = Vec<i64>;

/// The constraints, encoded for some positions.
pub(crate) struct Puzzle {
    pub entries: Vec<Entry>,
    edition: u64,
    /// It serves those that differ from this only in their entries that are `open`.
    position: Position,
    open: Vec<bool>,
    encoding: Encoding,
    /// The one that learns.
    solver: Option<Sat>,
}

/// One question.
pub(crate) struct Asking<'q, 'a> {
    pub evaluator: &'q mut Evaluator<'a>,
    pub goal: Option<Goal<'q>>,
    /// Counts the solver's dead ends.
    pub conflicts: Arc<AtomicU64>,
}

impl Puzzle {
    /// That which is `kept`, if it serves.
    pub fn new(asking: &mut Asking, kept: Option<Self>) -> Eval<Self> {
        let evaluator = &mut *asking.evaluator;
        let entries = evaluator.entries()?;
        evaluator.check_for_blanks(&entries)?;
        if let Some(kept) =
            kept.filter(|kept| asking.goal.is_none() && kept.serves(evaluator, &entries))
        {
            return Ok(kept);
        }
        let position = evaluator.machine.position.without_past();
        let blanks: Vec<bool> = entries
            .iter()
            .map(|entry| entry.given(&position).is_none())
            .collect();
        let values: i64 = entries
            .iter()
            .map(|entry| entry.range[1].saturating_sub(entry.range[0]).max(0))
            .sum();
        let mut open = if values <= MOST_OPEN_VALUES && asking.goal.is_none() {
            vec![true; entries.len()]
        } else {
            blanks.clone()
        };
        let mut encoding = Encoding::of(evaluator, &entries, &open, asking.goal)?;
        // With the givens known, more may be encoded.
        if !encoding.untranslated.is_empty() && open != blanks {
            open = blanks;
            encoding = Encoding::of(evaluator, &entries, &open, asking.goal)?;
        }
        Ok(Self {
            entries,
            edition: evaluator.world.edition,
            position,
            open,
            encoding,
            solver: None,
        })
    }

    fn serves(&self, evaluator: &Evaluator, entries: &[Entry]) -> bool {
        let now = &evaluator.machine.position;
        if self.edition != evaluator.world.edition
            || self.entries != entries
            || self.position.geometry() != now.geometry()
        {
            return false;
        }
        let mut then = self.position.clone();
        for (entry, _) in entries.iter().zip(&self.open).filter(|entry| *entry.1) {
            entry.write(&mut then, now.get(entry.field, entry.index));
        }
        then == *now
    }

    /// The code that is only tested on candidates, and why.
    pub fn untranslated(&self) -> &[Declined] {
        &self.encoding.untranslated
    }

    /// How many variables and clauses the solver has.
    pub fn size(&self) -> Option<(u32, u64)> {
        self.solver.as_ref().map(Sat::size)
    }

    /// Up to so many, and fewer only if there are no more. Which they are depends on what was asked
    /// before.
    pub fn some(&mut self, asking: &mut Asking, wanted: usize) -> Eval<Vec<Completion>> {
        let mut sat = self.solver.take().unwrap_or_else(|| self.new_solver(None));
        let found = self.enumerate(&mut sat, asking, wanted, &[]);
        self.solver = Some(sat);
        found
    }

    /// The same, but the seed alone says which they are.
    pub fn drawn(
        &mut self,
        asking: &mut Asking,
        wanted: usize,
        seed: u64,
    ) -> Eval<Vec<Completion>> {
        let random = &mut stream(seed, 0);
        if wanted > 1
            && let mut all = self.some(asking, wanted)?
            && all.len() < wanted
        {
            all.sort();
            shuffle(&mut all, random);
            return Ok(all);
        }
        // An encoding that was kept may have been made with other givens.
        let mut own = Self::new(asking, None)?;
        let mut sat = own.new_solver(Some(random));
        let found = own.enumerate(&mut sat, asking, wanted, &[]);
        if self.solver.is_none() {
            own.solver = Some(sat);
            *self = own;
        }
        found
    }

    /// Of each entry of a completion, whether some other completion has another value there.
    pub fn varying(&mut self, asking: &mut Asking, one: &Completion) -> Eval<Vec<bool>> {
        let mut sat = self.solver.take().unwrap_or_else(|| self.new_solver(None));
        let mut varies = vec![false; one.len()];
        loop {
            let differences = (0..one.len())
                .filter(|&n| !varies[n])
                .map(|n| !self.lit(n, one[n]))
                .collect::<Vec<_>>();
            let differs = self.encoding.circuit.any(differences);
            let Some(other) = self.enumerate(&mut sat, asking, 1, &[differs])?.pop() else {
                break;
            };
            for ((varies, one), other) in varies.iter_mut().zip(one).zip(other) {
                *varies |= *one != other;
            }
        }
        self.solver = Some(sat);
        Ok(varies)
    }

    /// In a position with no blank: cells that are enough to break the `require` at a place.
    pub fn blame(evaluator: &mut Evaluator, place: Span) -> Eval<Vec<Index>> {
        let entries = evaluator.entries()?;
        let encoding = Encoding::of(evaluator, &entries, &vec![true; entries.len()], None)?;
        let position = &evaluator.machine.position;
        let is_so = |entry: &Entry, lits: &[Lit]| {
            (entry.range[0]..)
                .zip(lits)
                .map(|(value, &lit)| {
                    if value == position.get(entry.field, entry.index) {
                        lit
                    } else {
                        !lit
                    }
                })
                .collect::<Vec<_>>()
        };
        let assumed: Vec<Lit> = entries
            .iter()
            .zip(&encoding.entries)
            .flat_map(|(entry, lits)| is_so(entry, lits))
            .collect();
        let is_there =
            |span: Span| span.source == place.source && span.range().contains(&place.range().start);
        let requirements: Vec<_> = encoding
            .requirements
            .iter()
            .filter(|requirement| requirement.span.is_some_and(is_there))
            .collect();
        let mut sat = Sat::new();
        for requirement in &requirements {
            sat.introduce(requirement.guard, true);
            sat.introduce(requirement.condition, true);
        }
        if !encoding.solve(&mut sat, evaluator, &assumed, &Arc::default())? {
            return Ok(Vec::new());
        }
        let broken = requirements
            .iter()
            .find(|requirement| sat.holds(requirement.guard) && !sat.holds(requirement.condition));
        Ok(broken.map_or(Vec::new(), |broken| {
            encoding
                .circuit
                .blame([broken.guard, broken.condition], |lit| sat.holds(lit))
        }))
    }

    /// Whether an entry has a value.
    fn lit(&self, entry: usize, value: i64) -> Lit {
        self.encoding.entries[entry][(value - self.entries[entry].range[0]) as usize]
    }

    /// With `random`, it looks in an order of its own.
    fn new_solver(&self, random: Option<&mut Pcg32>) -> Sat {
        let mut sat = Sat::new();
        let mut inputs: Vec<(Lit, bool)> = self
            .encoding
            .entries
            .iter()
            .flatten()
            .map(|&lit| (lit, lit.is_negated()))
            .collect();
        if let Some(random) = random {
            shuffle(&mut inputs, random);
            inputs
                .iter_mut()
                .for_each(|input| input.1 = below(random, 2) == 0);
        }
        for (lit, first_guess) in inputs {
            sat.introduce(lit, first_guess);
        }
        for requirement in &self.encoding.requirements {
            sat.require(
                &self.encoding.circuit,
                requirement.condition,
                [!requirement.guard, requirement.failed],
            );
        }
        sat
    }

    fn enumerate(
        &mut self,
        sat: &mut Sat,
        asking: &mut Asking,
        wanted: usize,
        also: &[Lit],
    ) -> Eval<Vec<Completion>> {
        // What is ruled out for this question alone is so only while this holds.
        let is_asking = self.encoding.circuit.input(Gate::Free);
        let position = &asking.evaluator.machine.position;
        let givens: Vec<Option<i64>> = self
            .entries
            .iter()
            .map(|entry| entry.given(position))
            .collect();
        let given = givens
            .iter()
            .enumerate()
            .filter_map(|(n, given)| Some(self.lit(n, (*given)?)));
        let mut assumed: Vec<Lit> = given
            .chain(also.iter().copied())
            .chain([is_asking, FALSE])
            .collect();
        let mut found = Vec::new();
        // A completion on which a constraint raises an error is sought last, and is then run.
        for failed in [!self.encoding.failed, self.encoding.failed] {
            assumed.pop();
            assumed.push(failed);
            while failed != FALSE
                && found.len() < wanted
                && self
                    .encoding
                    .solve(sat, asking.evaluator, &assumed, &asking.conflicts)?
            {
                let value = |(entry, lits): (&Entry, &Vec<Lit>)| {
                    entry.range[0] + lits.iter().position(|&lit| sat.holds(lit)).unwrap_or(0) as i64
                };
                let completion: Completion = self
                    .entries
                    .iter()
                    .zip(&self.encoding.entries)
                    .map(value)
                    .collect();
                let others = (0..givens.len())
                    .filter(|&n| givens[n].is_none())
                    .map(|n| !self.lit(n, completion[n]));
                sat.clause(others.chain([!is_asking]));
                asking
                    .evaluator
                    .machine
                    .budget
                    .reserve(16 * completion.len())?;
                if self.is_solution(asking, &completion)? {
                    found.push(completion);
                }
            }
        }
        sat.clause([!is_asking]);
        Ok(found)
    }

    fn is_solution(&self, asking: &mut Asking, completion: &Completion) -> Eval<bool> {
        asking.evaluator.speculate(|evaluator| {
            for (entry, &value) in self.entries.iter().zip(completion) {
                entry.write(&mut evaluator.machine.position, value);
            }
            let meets = |evaluator: &mut Evaluator, goal: Goal| {
                evaluator
                    .run_thunk(goal.frame, goal.code.entry)
                    .map(|holds| holds != 0)
            };
            let holds = evaluator.constraints_hold().and_then(|holds| {
                Ok(holds
                    && asking
                        .goal
                        .map_or(Ok(true), |goal| meets(evaluator, goal))?)
            });
            holds.map_err(|stop| {
                let board = crate::model::notation::drawing::plain(
                    &evaluator.world.legend,
                    &evaluator.machine.position,
                );
                stop.amend(|problem| {
                    if problem.is_cut_short() {
                        problem
                    } else {
                        problem
                            .figure(board)
                            .note("while trying the completion that is drawn")
                    }
                })
            })
        })
    }
}

fn shuffle<T>(items: &mut [T], random: &mut Pcg32) {
    for n in (1..items.len()).rev() {
        items.swap(n, below(random, n as u32 + 1) as usize);
    }
}
