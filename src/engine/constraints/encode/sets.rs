//! Sets of cells, and their shapes.

use std::sync::Arc;

use super::Encoder;
use super::numbers::Sum;
use super::symbol::Sym;
use crate::engine::constraints::circuit::{FALSE, Lit, TRUE};
use crate::model::grid::{Dir, Fence, Index, shapes};
use crate::model::position::Field;
use crate::model::value::Value;

/// Each cell of a set may be the first of a region, which has a flood of its own.
const MOST_REGIONS: usize = 640;

/// For each index, the cells that are a step on, and whether the step can be taken.
type Ways = Vec<Vec<(Index, Lit)>>;

impl Encoder<'_, '_> {
    fn flag(&self, field: Field, index: Index) -> Lit {
        self.flags
            .get(&(field, index))
            .copied()
            .unwrap_or_else(|| Lit::of(self.evaluator.machine.position.get(field, index) != 0))
    }

    /// The cells that have a mark, or a fence on one side.
    pub fn plane(&mut self, field: Field) -> Sym {
        if !self.planes.contains_key(&field) {
            let members: Vec<_> = self
                .geometry
                .indices()
                .map(|index| (index, self.flag(field, index)))
                .collect();
            let plane = self.set(members);
            self.planes.insert(field, plane);
        }
        self.planes[&field].clone()
    }

    pub fn covered(&mut self, value: &Sym) -> Option<Sym> {
        let mut members = Vec::new();
        match value {
            &Sym::Const(Value::Mark(mark)) => return Some(self.plane(Field::Mark(mark))),
            Sym::Cells(_) | Sym::Const(Value::Cells(_)) => return Some(value.clone()),
            &Sym::Const(Value::Cell(cell)) => {
                members.extend(self.geometry.index(cell).map(|index| (index, TRUE)))
            }
            Sym::Cases(cases) if matches!(cases[0].1, Value::Cell(_)) => {
                members.extend(
                    cases.iter().filter_map(|(lit, cell)| {
                        Some((self.geometry.index(cell.as_cell())?, *lit))
                    }),
                );
            }
            _ => {
                for (is_there, item) in self.items(value)?.iter() {
                    let cells = self.covered(item)?;
                    members.extend(
                        self.members(&cells)?
                            .iter()
                            .map(|&(index, lit)| (index, self.circuit.and(*is_there, lit))),
                    );
                }
            }
        }
        Some(self.set(members))
    }

    pub fn listed(&mut self, set: &Sym) -> Option<Sym> {
        let members = self.members(set)?;
        self.work += members.len();
        Some(Sym::list(members.iter().map(|&(index, lit)| {
            (lit, Sym::Const(Value::Cell(self.geometry.cell(index))))
        })))
    }

    pub fn has(&self, set: &Sym, index: Index) -> Option<Lit> {
        match set {
            Sym::Cells(members) => Some(
                members
                    .binary_search_by_key(&index, |member| member.0)
                    .map_or(FALSE, |at| members[at].1),
            ),
            Sym::Const(Value::Cells(set)) => Some(Lit::of(
                set.geometry()
                    .index(self.geometry.cell(index))
                    .is_some_and(|index| set.contains(index)),
            )),
            _ => None,
        }
    }

    pub fn has_cell(&mut self, set: &Sym, cell: &Sym) -> Option<Lit> {
        let mut ways = Vec::new();
        for (lit, cell) in self.cases(cell)?.iter() {
            let is_member = self
                .geometry
                .index(cell.as_cell())
                .map_or(Some(FALSE), |index| self.has(set, index))?;
            ways.push(self.circuit.and(*lit, is_member));
        }
        Some(self.circuit.any(ways))
    }

    pub fn any_of(&mut self, set: &Sym) -> Option<Lit> {
        let members = self.members(set)?;
        Some(self.circuit.any(members.iter().map(|member| member.1)))
    }

    /// Those of a set that are in another, or that are not.
    pub fn kept(&mut self, set: &Sym, other: &Sym, are_in: bool) -> Option<Sym> {
        let mut kept = Vec::new();
        for &(index, lit) in self.members(set)?.iter() {
            let is_in = self.has(other, index)?;
            kept.push((
                index,
                self.circuit.and(lit, if are_in { is_in } else { !is_in }),
            ));
        }
        self.work += kept.len();
        Some(self.set(kept))
    }

    pub fn spread(&mut self, set: &Sym, dirs: &[Dir]) -> Option<Sym> {
        let geometry = self.geometry;
        let members = self.members(set)?;
        Some(self.set(members.iter().flat_map(|&(index, lit)| {
            geometry
                .steps(index, dirs.iter().copied())
                .map(move |step| (step.1, lit))
        })))
    }

    pub fn neighbours(&mut self, set: &Sym, dirs: &[Dir]) -> Option<Sym> {
        let geometry = self.geometry;
        self.work += geometry.size() * dirs.len();
        let count = |index: Index| {
            let steps = geometry
                .has(index)
                .then(|| geometry.steps(index, dirs.iter().copied()));
            let lits = steps
                .into_iter()
                .flatten()
                .map(|step| self.has(set, step.1))
                .collect::<Option<Vec<_>>>()?;
            Some(Sum::count(lits.into_iter()).into_sym())
        };
        Some(Sym::Layer(
            (0..geometry.size() as Index)
                .map(count)
                .collect::<Option<Arc<_>>>()?,
        ))
    }

    /// Whether a step into a cell crosses no such fence.
    fn is_unfenced(&self, fence: Option<Fence>, dir: Dir, to: Index) -> Lit {
        let side = fence.zip(self.geometry.lattice().side(dir));
        side.map_or(TRUE, |(fence, side)| {
            !self.flag(Field::Fence(fence, side.opposite()), to)
        })
    }

    /// Along a line: each cell, whether the line gets as far as that, and whether it goes through.
    fn walk(
        &mut self,
        from: Index,
        dir: Dir,
        through: &Sym,
        fence: Option<Fence>,
    ) -> Option<Vec<(Index, Lit, Lit)>> {
        let mut cells = Vec::new();
        let mut goes_on = TRUE;
        for index in self.geometry.walk(from, dir) {
            let arrives = self
                .circuit
                .and(goes_on, self.is_unfenced(fence, dir, index));
            goes_on = self.circuit.and(arrives, self.has(through, index)?);
            cells.push((index, arrives, goes_on));
            if goes_on == FALSE {
                break;
            }
        }
        self.work += cells.len();
        Some(cells)
    }

    pub fn sight(
        &mut self,
        from: &Sym,
        dirs: &[Dir],
        through: &Sym,
        fence: Option<Fence>,
        with_ends: bool,
    ) -> Option<Sym> {
        let mut seen = Vec::new();
        for &(start, is_start) in self.members(from)?.iter() {
            for &dir in dirs {
                let cells = self.walk(start, dir, through, fence)?;
                seen.extend(cells.into_iter().map(|(index, arrives, goes_on)| {
                    (
                        index,
                        self.circuit
                            .and(is_start, if with_ends { arrives } else { goes_on }),
                    )
                }));
            }
            self.has_room().then_some(())?;
        }
        Some(self.set(seen))
    }

    pub fn slide(
        &mut self,
        from: &Value,
        dir: Dir,
        through: &Sym,
        fence: Option<Fence>,
    ) -> Option<Sym> {
        let Some(start) = self.geometry.index(from.as_cell()) else {
            return Some(Sym::Const(from.clone()));
        };
        let mut cells = vec![(start, TRUE, TRUE)];
        cells.extend(self.walk(start, dir, through, fence)?);
        let end = |(n, &(index, _, goes_on)): (usize, &(Index, Lit, Lit))| {
            let goes_further = cells.get(n + 1).map_or(FALSE, |next| next.2);
            (
                self.circuit.and(goes_on, !goes_further),
                Sym::Const(Value::Cell(self.geometry.cell(index))),
            )
        };
        let ends = cells.iter().enumerate().map(end).collect();
        Some(self.one_of(ends))
    }

    pub fn has_line(&mut self, set: &Sym, length: i64, dirs: &[Dir]) -> Option<Lit> {
        if length <= 1 {
            return if length == 1 {
                self.any_of(set)
            } else {
                Some(TRUE)
            };
        }
        let more = crate::base::limits::as_size(length - 1);
        let mut lines = Vec::new();
        for &(start, is_start) in self.members(set)?.iter() {
            for &dir in dirs {
                let rest = self
                    .geometry
                    .walk(start, dir)
                    .take(more)
                    .map(|index| self.has(set, index))
                    .collect::<Option<Vec<_>>>()?;
                self.work += rest.len();
                lines.extend(
                    (rest.len() == more)
                        .then(|| self.circuit.all(rest.into_iter().chain([is_start]))),
                );
            }
        }
        Some(self.circuit.any(lines))
    }

    /// With a layer, a step must stay on one number.
    fn ways(
        &mut self,
        dirs: &[Dir],
        through: &Sym,
        layer: Option<&[Sym]>,
        fence: Option<Fence>,
    ) -> Option<Ways> {
        let geometry = self.geometry;
        let mut ways = vec![Vec::new(); geometry.size()];
        for from in geometry.indices() {
            for (dir, to) in geometry.steps(from, dirs.iter().copied()) {
                let is_level = layer.map_or(Some(TRUE), |numbers| {
                    self.equal(
                        &numbers[from.min(to) as usize],
                        &numbers[from.max(to) as usize],
                    )
                })?;
                let is_open = self.circuit.all([
                    self.has(through, to)?,
                    self.is_unfenced(fence, dir, to),
                    is_level,
                ]);
                ways[from as usize].push((to, is_open));
            }
        }
        self.work += geometry.size() * dirs.len();
        Some(ways)
    }

    pub fn flood(
        &mut self,
        from: &Sym,
        dirs: &[Dir],
        through: &Sym,
        fence: Option<Fence>,
    ) -> Option<Sym> {
        let ways = self.ways(dirs, through, None, fence)?;
        let starts = self.members(from)?;
        let reached = self
            .circuit
            .flood(&starts, |_, cell| ways[cell as usize].clone());
        Some(self.set(reached))
    }

    /// All are reached from one that is surely in the set, or else from the first.
    pub fn is_connected(&mut self, set: &Sym, dirs: &[Dir], fence: Option<Fence>) -> Option<Lit> {
        let members = self.members(set)?;
        let starts: Vec<(Index, Lit)> = match members.iter().find(|member| member.1 == TRUE) {
            Some(&sure) => vec![sure],
            None => members
                .iter()
                .map(|member| member.0)
                .zip(self.circuit.firsts(members.iter().map(|member| member.1)))
                .collect(),
        };
        let start = self.set(starts);
        let reached = self.flood(&start, &shapes::both_ways(dirs), set, fence)?;
        self.equal(&reached, set)
    }

    /// A cell is the first of a region if no earlier one's has it. That region has no earlier cell.
    pub fn regions(
        &mut self,
        set: &Sym,
        layer: Option<&[Sym]>,
        dirs: &[Dir],
        fence: Option<Fence>,
    ) -> Option<Sym> {
        let members = self
            .members(set)
            .filter(|members| members.len() <= MOST_REGIONS)?;
        let ways = self.ways(&shapes::both_ways(dirs), set, layer, fence)?;
        let mut is_claimed = vec![FALSE; self.geometry.size()];
        let mut regions = Vec::new();
        for &(first, is_member) in members.iter() {
            let is_first = self.circuit.and(is_member, !is_claimed[first as usize]);
            let later = |_: &mut _, cell: Index| {
                ways[cell as usize]
                    .iter()
                    .filter(|way| way.0 > first)
                    .copied()
                    .collect()
            };
            let region = self.circuit.flood(&[(first, is_first)], later);
            for &(index, is_in) in &region {
                // It is in no earlier region, and leads to no earlier cell.
                let leads_back = ways[index as usize]
                    .iter()
                    .filter(|way| way.0 < first)
                    .map(|way| way.1);
                for other in leads_back.chain([is_claimed[index as usize]]) {
                    self.circuit.clash([is_in, other]);
                }
                is_claimed[index as usize] = self.circuit.or(is_claimed[index as usize], is_in);
            }
            regions.push((is_first, self.set(region)));
            self.has_room().then_some(())?;
        }
        Some(Sym::list(regions))
    }
}
