//! Fences, and the built-ins on the shapes of sets.

use super::builtin::constant;
use super::operation::Need;
use super::statement::list;
use super::{Lowered, Lowering, Set, Sym, decline, may_raise, no_form};
use crate::base::diagnostic::Span;
use crate::engine::compile::graph::{NONE, Node};
use crate::lang::ir::Spatial;
use crate::model::grid::{CellSet, Dir, Fence};
use crate::model::value::{Type, Value};

impl Lowering<'_> {
    pub(super) fn spatial(&mut self, builtin: Spatial, args: &[Sym], span: Span) -> Lowered<Sym> {
        let fence = |n: usize| constant(&args[n]).map(Value::as_fence);
        Ok(match builtin {
            Spatial::Fenced => Sym::Cells(self.fenced(fence(0)?, constant(&args[1])?.as_dir())?),
            Spatial::Neighbours => self.neighbours(&args[0], &dirs(&args[1])?)?,
            Spatial::FencedFlood => {
                let from = self.set(&args[0])?.whole();
                let through = self.set(&args[2])?.whole();
                Sym::Cells(Set::fixed(self.flood(
                    from,
                    &dirs(&args[1])?,
                    through,
                    Some(fence(3)?),
                )?))
            }
            Spatial::FencedRay | Spatial::FencedSight => {
                let from = self.set(&args[0])?;
                let through = self.set(&args[2])?;
                Sym::Cells(self.fenced_sight(
                    &from,
                    &args[1],
                    &through,
                    fence(3)?,
                    builtin == Spatial::FencedSight,
                )?)
            }
            Spatial::FencedSlide => {
                let dir = constant(&args[1])?.as_dir();
                let through = self.set(&args[2])?;
                let behind_fence = self.fenced(fence(3)?, dir.opposite())?;
                let through = self.difference(&through, &behind_fence);
                self.slide(&args[0], dir, &through)?
            }
            Spatial::Pile => {
                let cell = self.spot(&args[0])?;
                self.pile(cell)?
            }
            Spatial::Connected | Spatial::FencedConnected => {
                let cells = self.set(&args[0])?.whole();
                let first = self.first_region(cells, cells, &args[1..])?;
                Sym::Bool(self.graph.same(first, cells))
            }
            Spatial::Placements => {
                let within = self.set(&args[1])?;
                let anywhere = [
                    Sym::Const(constant(&args[0])?.clone()),
                    Sym::Const(Value::cells(CellSet::all(self.graph.geometry))),
                ];
                let all = self.apply(builtin.into(), &anywhere, Type::List(&Type::Cells), span)?;
                let mut items = self.items(&all)?;
                for (fits, placement) in &mut items {
                    self.spend(2)?;
                    let cells = self.set(placement)?;
                    *fits = self.is_subset(&cells, &within);
                }
                list(items)
            }
            Spatial::Regions | Spatial::FencedRegions => {
                let advice = "write `regions` where a `for` goes through it, inside `any`, `count`, `sum` or `cells`";
                return decline("it keeps a list of regions", advice);
            }
            Spatial::Orthogonal
            | Spatial::Diagonal
            | Spatial::Around
            | Spatial::Spokes
            | Spatial::Axes
            | Spatial::Sides => {
                unreachable!("these take no arguments, and are folded")
            }
            Spatial::Distances
            | Spatial::Costs
            | Spatial::FencedDistances
            | Spatial::FencedCosts
            | Spatial::Zones
            | Spatial::FencedZones
            | Spatial::Runs => return no_form(),
        })
    }

    /// Its place among the planes of marks.
    fn fence_plane(&self, fence: Fence, dir: Dir) -> Lowered<usize> {
        let side = self
            .graph
            .geometry
            .lattice()
            .side(dir)
            .map_or_else(may_raise, Ok)?;
        Ok(self.world.legend.marks.len() + fence.plane(side))
    }

    fn fenced(&self, fence: Fence, dir: Dir) -> Lowered<Set> {
        Ok(self.board.marks[self.fence_plane(fence, dir)?].clone())
    }

    pub(super) fn set_fence(
        &mut self,
        fence: Fence,
        cells: &Set,
        dir: Dir,
        present: bool,
        need: Need,
    ) -> Lowered<()> {
        if present {
            let clash = self.intersection(cells, &self.fenced(fence, dir)?);
            let clashes = self.any(&clash);
            let is_free = self.graph.not(clashes);
            need(self, is_free);
        }
        let cells = self.only_if(self.progress.guard, cells);
        let neighbours = self.shifted(&cells, dir);
        for (cells, dir) in [(cells, dir), (neighbours, dir.opposite())] {
            let plane = self.fence_plane(fence, dir)?;
            let old = self.board.marks[plane].clone();
            self.board.marks[plane] = if present {
                self.union(&old, &cells)
            } else {
                self.difference(&old, &cells)
            };
        }
        Ok(())
    }

    fn fenced_sight(
        &mut self,
        from: &Set,
        dirs: &Sym,
        through: &Set,
        fence: Fence,
        with_ends: bool,
    ) -> Lowered<Set> {
        self.need_own_sights(from)?;
        let mut all = Set::fixed(NONE);
        for (present, dir) in self.members(dirs)? {
            let dir = dir.as_dir();
            let behind_fence = self.fenced(fence, dir.opposite())?;
            let open = self.difference(through, &behind_fence);
            let seen = self.sight(from, dir, &open);
            let seen = if with_ends {
                self.difference(&seen, &behind_fence)
            } else {
                self.intersection(&seen, &open)
            };
            self.spend(1 + seen.points.len() + all.points.len() / 8)?;
            let seen = self.only_if(present, &seen);
            all = self.union(&all, &seen);
        }
        Ok(all)
    }

    pub(super) fn flood(
        &mut self,
        from: Node,
        dirs: &[Dir],
        through: Node,
        fence: Option<Fence>,
    ) -> Lowered<Node> {
        let Some(fence) = fence else {
            let strides = self
                .graph
                .strides(dirs.iter().map(|&dir| self.normal(dir)).collect::<Vec<_>>());
            return Ok(self.graph.flood(strides, from, through));
        };
        let mut steps = Vec::new();
        for &dir in dirs {
            let behind_fence = self.fenced(fence, dir.opposite())?.whole();
            steps.push((dir, self.graph.without(through, behind_fence)));
        }
        self.spend(8 * steps.len())?;
        Ok(self.graph.flood_by(from, &steps))
    }

    pub(super) fn slide(&mut self, from: &Sym, dir: Dir, through: &Set) -> Lowered<Sym> {
        let from = self.spot(from)?;
        let ray = self.ray(from, dir, through);
        let path = self.union(&ray, &self.only(from));
        let passed = self.shifted(&ray, dir.opposite());
        let last = self.difference(&path, &passed);
        Ok(Sym::Cell(self.spot_in(&last)))
    }
}

pub(super) fn dirs(list: &Sym) -> Lowered<Vec<Dir>> {
    Ok(constant(list)?
        .as_list()
        .iter()
        .map(|dir| dir.as_dir())
        .collect())
}
