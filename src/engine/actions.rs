//! Numbers for a game's moves, which mean the same in every position and on every engine.
//!
//! They go by rule, and then by the value of each `in` slot in turn, ascending. A slot has a number
//! for each value that its [bound](crate::engine::bounds) allows, given the slots before it. A
//! forced pass comes last, and chance has none.

use crate::base::diagnostic::{Code, Problem};
use crate::base::limits;
use crate::engine::bounds::{Bound, BoundsAnalysis, ListBound};
use crate::engine::eval::Machine;
use crate::engine::world::World;
use crate::lang::ir::{Domain, Iterable, Rule, Slot, Tier};
use crate::model::grid::Fence;
use crate::model::grid::{Cell, Geometry, Mark, Piece};
use crate::model::value::{Order, Pick, Type, Value};

pub(crate) struct ActionSpace {
    /// By rule.
    rules: Vec<Option<Prefix>>,
    pass: Option<u32>,
    count: u32,
    order: Order,
}

/// The actions that share a rule, and the values of its first slots.
struct Prefix {
    first: u32,
    /// Those of the next slot, ascending. `None` if no slot is left, so that there is one action.
    values: Option<Vec<Value>>,
    /// One for each value, unless that is the last slot.
    branches: Vec<Prefix>,
}

impl ActionSpace {
    /// For all play from the machine's position.
    pub fn new(world: &World, machine: &mut Machine) -> Result<Self, Problem> {
        let geometry = machine.position.geometry();
        let mut counter = Counter {
            analysis: BoundsAnalysis::new(world, machine),
            world,
            geometry,
            count: 0,
        };
        let mut rules = Vec::new();
        for rule in &world.rules {
            let is_chosen = rule.tier != Tier::Chance;
            rules.push(
                is_chosen
                    .then(|| counter.branch(rule, 0, &mut Vec::new()))
                    .transpose()?,
            );
        }
        let pass = world.has_passes().then_some(counter.count);
        Ok(Self {
            rules,
            pass,
            count: counter.count + u32::from(pass.is_some()),
            order: Order::on(geometry),
        })
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// `None` for a move of chance, or one that play from the start cannot reach.
    pub fn action(&self, pick: &Pick) -> Option<u32> {
        let Some((rule, chosen)) = pick else {
            return self.pass;
        };
        let mut branch = self.rules.get(*rule)?.as_ref()?;
        for value in chosen {
            let at = branch
                .values
                .as_ref()?
                .binary_search_by(|known| self.order.compare(known, value))
                .ok()?;
            match branch.branches.get(at) {
                Some(next) => branch = next,
                None => return Some(branch.first + at as u32),
            }
        }
        Some(branch.first)
    }

    pub fn pick(&self, action: u32) -> Option<Pick> {
        if action >= self.count {
            return None;
        }
        if self.pass == Some(action) {
            return Some(None);
        }
        let rule = self
            .rules
            .iter()
            .rposition(|rule| rule.as_ref().is_some_and(|rule| rule.first <= action))?;
        let mut chosen = Vec::new();
        let mut next = self.rules[rule].as_ref();
        while let Some(Prefix {
            first,
            values: Some(values),
            branches,
        }) = next
        {
            let at = match branches.partition_point(|branch| branch.first <= action) {
                0 => (action - first) as usize,
                after => after - 1,
            };
            chosen.push(values[at].clone());
            next = branches.get(at);
        }
        Some(Some((rule, chosen)))
    }
}

struct Counter<'a> {
    analysis: BoundsAnalysis<'a>,
    world: &'a World,
    geometry: Geometry,
    count: u32,
}

impl Counter<'_> {
    /// Numbers the moves that have the `chosen` values in the slots before `from`.
    fn branch(
        &mut self,
        rule: &Rule,
        from: usize,
        chosen: &mut Vec<Value>,
    ) -> Result<Prefix, Problem> {
        let first = self.count;
        let Some(at) = (from..rule.slots.len()).find(|&at| !rule.slots[at].is_single()) else {
            self.count += 1;
            return Ok(Prefix {
                first,
                values: None,
                branches: Vec::new(),
            });
        };
        let values = self.values(rule, at, chosen)?;
        limits::ACTIONS
            .check(first as usize + values.len())
            .map_err(|problem| problem.at(rule.slots[at].span))?;
        let mut branches = Vec::new();
        if rule.slots[at + 1..].iter().all(Slot::is_single) {
            self.count += values.len() as u32;
        } else {
            for value in &values {
                chosen.push(value.clone());
                branches.push(self.branch(rule, at + 1, chosen)?);
                chosen.pop();
            }
        }
        Ok(Prefix {
            first,
            values: Some(values),
            branches,
        })
    }

    fn values(&mut self, rule: &Rule, at: usize, chosen: &[Value]) -> Result<Vec<Value>, Problem> {
        let slot = &rule.slots[at];
        let Domain::Each(items) = &slot.domain else {
            return Ok(Vec::new());
        };
        let mut values = Vec::new();
        for turn in 0..self.world.turns() {
            self.analysis.budget().spend(64)?;
            let domain = self
                .analysis
                .domain_after(&rule.slots[..at], chosen, items, turn);
            values.extend(
                self.listed(domain, slot.ty, items)
                    .ok_or_else(|| unbounded(slot))?,
            );
        }
        let order = Order::on(self.geometry);
        values.sort_by(|a, b| order.compare(a, b));
        values.dedup();
        Ok(values)
    }

    fn listed(&self, domain: ListBound, ty: Type, items: &Iterable) -> Option<Vec<Value>> {
        if domain.within.is_some() {
            return domain.within;
        }
        let legend = &self.world.legend;
        Some(match (domain.items, ty) {
            (Bound::Values(values), _) => values,
            (Bound::Ints([low, high]), Type::Int)
                if high.abs_diff(low) < limits::ACTIONS.most as u64 =>
            {
                (low..=high).map(Value::Int).collect()
            }
            (bound, Type::Cell) => {
                let outside = matches!(items, Iterable::List(_)).then_some(Cell::OUTSIDE);
                bound
                    .cells(self.geometry)
                    .cells()
                    .chain(outside)
                    .map(Value::Cell)
                    .collect()
            }
            (_, Type::Bool) => [false, true].map(Value::Bool).into(),
            (_, Type::Piece) => legend
                .each_piece()
                .chain([Piece::NONE])
                .map(Value::Piece)
                .collect(),
            (_, Type::Fence) => (0..legend.fences.len() as u8)
                .map(|n| Value::Fence(Fence(n)))
                .collect(),
            (_, Type::Mark) => (0..legend.marks.len() as u8)
                .map(|n| Value::Mark(Mark(n)))
                .collect(),
            _ => return None,
        })
    }
}

fn unbounded(slot: &Slot) -> Problem {
    Problem::new(Code::BadValue, "nothing bounds the values of this slot, so its moves cannot be numbered")
        .at(slot.span)
        .help("choose from a constant list or range, as in `(n in 1..min(most, 20))`, and `require` the rest")
}
