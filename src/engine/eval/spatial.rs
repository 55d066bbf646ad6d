//! The built-ins on the board's lattice, on fences and piles, and on the shapes of sets.

use super::data::DataContext;
use super::sets::{area_of, dirs_in};
use crate::base::diagnostic::{Code, Problem};
use crate::lang::ir::Spatial;
use crate::model::grid::{
    Cell, CellSet, Dir, Fence, Index, Lattice, Layer, Shared, Side, border, reach, shapes,
};
use crate::model::position::Position;
use crate::model::value::{Packed, Value};

thread_local! {
    /// Rules ask for these at every move. Threads that shared them would fight over their counts.
    static DIRECTIONS: [[Value; 4]; 2] = [Lattice::Squares, Lattice::Hexagons].map(|lattice| {
        let around = lattice.around();
        [lattice.orthogonal(), lattice.diagonal(), around, &around[..around.len() / 2]].map(Value::dirs)
    });
}

/// The side of a cell that a step crosses, where a fence can lie.
pub(super) fn side(position: &Position, dir: Dir) -> Result<Side, Problem> {
    let lattice = position.geometry().lattice();
    lattice.side(dir).ok_or_else(|| {
        let sides: Vec<String> = lattice.orthogonal().iter().map(Dir::to_string).collect();
        let problem = Problem::new(
            Code::BadValue,
            format!("a fence lies on a side of a cell, and {dir} crosses none"),
        );
        problem.help(format!(
            "use the directions of `orthogonal`: {}",
            sides.join(", ")
        ))
    })
}

/// Whether a step from a cell crosses the fence, if there is one. Each of `dirs` must cross a side.
pub(super) fn barrier<'p>(
    position: &'p Position,
    fence: Option<Fence>,
    dirs: &[Dir],
) -> Result<impl Fn(Index, Dir) -> bool + use<'p>, Problem> {
    if fence.is_some() {
        for &dir in dirs {
            side(position, dir)?;
        }
    }
    let lattice = position.geometry().lattice();
    Ok(move |from, dir| {
        fence.is_some_and(|fence| {
            lattice
                .side(dir)
                .is_some_and(|side| position.has_fence(from, fence, side))
        })
    })
}

fn dirs(list: &Value) -> Vec<Dir> {
    dirs_in(list.as_list().words()).collect()
}

impl DataContext<'_> {
    #[inline(never)]
    pub fn spatial<'v>(
        &mut self,
        builtin: Spatial,
        arg: &dyn Fn(usize) -> &'v Value,
    ) -> Result<Value, Problem> {
        let position = self.position;
        let geometry = position.geometry();
        let directions =
            |n: usize| DIRECTIONS.with(|lists| lists[geometry.lattice() as usize][n].clone());
        let set = |n: usize| area_of(arg(n), position).into_set(position);
        let fence = |n: usize| Some(arg(n).as_fence());
        Ok(match builtin {
            Spatial::Orthogonal => directions(0),
            Spatial::Diagonal => directions(1),
            Spatial::Around => directions(2),
            Spatial::Spokes => self.need_true_lattice().map(|()| directions(2))?,
            Spatial::Axes => self.need_true_lattice().map(|()| directions(3))?,
            Spatial::Sides => self.sets(border::sides(geometry).into_iter())?,
            Spatial::Fenced => {
                let cells = position.fenced(arg(0).as_fence(), side(position, arg(1).as_dir())?);
                self.budget.spend(cells.weight())?;
                Value::cells(cells)
            }
            Spatial::FencedFlood => {
                let dirs = dirs(arg(1));
                let through = set(2);
                let is_barred = barrier(position, fence(3), &dirs)?;
                let enters = |from, dir, to| through.contains(to) && !is_barred(from, dir);
                let go_on = || self.budget.spend(1 + dirs.len() / 16);
                Value::cells(reach::flood(set(0), dirs.iter().copied(), enters, go_on)?)
            }
            Spatial::FencedRay | Spatial::FencedSight => {
                let with_ends = builtin == Spatial::FencedSight;
                let seen = self.fenced_sight(
                    &set(0),
                    &dirs(arg(1)),
                    &set(2),
                    arg(3).as_fence(),
                    with_ends,
                )?;
                Value::cells(seen)
            }
            Spatial::FencedSlide => {
                let dir = arg(1).as_dir();
                let mut through = set(2);
                through
                    .subtract(&position.fenced(arg(3).as_fence(), side(position, dir)?.opposite()));
                self.budget
                    .spend(through.weight() + geometry.longest_line(dir) as usize / 64)?;
                let end = |start| {
                    geometry.cell(reach::slide(geometry, start, dir, |index| {
                        through.contains(index)
                    }))
                };
                geometry
                    .index(arg(0).as_cell())
                    .map_or_else(|| arg(0).clone(), |start| Value::Cell(end(start)))
            }
            Spatial::Distances => self.distances(arg(0), arg(1), arg(2), None, None)?,
            Spatial::Costs => {
                self.distances(arg(0), arg(1), arg(2), Some(arg(3).as_layer()), None)?
            }
            Spatial::FencedDistances => self.distances(arg(0), arg(1), arg(2), None, fence(3))?,
            Spatial::FencedCosts => {
                let [cost, fence] = arg(3).as_tuple() else {
                    unreachable!("the checker pairs the last two")
                };
                self.distances(
                    arg(0),
                    arg(1),
                    arg(2),
                    Some(cost.as_layer()),
                    Some(fence.as_fence()),
                )?
            }
            Spatial::Pile => {
                let pile = geometry
                    .index(arg(0).as_cell())
                    .map(|index| position.pile(index))
                    .unwrap_or_default();
                self.budget.spend(pile.len() / 8)?;
                Value::list(pile.into_iter().rev().map(Value::Piece))
            }
            Spatial::Placements => self.placements(arg(0).as_str(), &set(1))?,
            Spatial::Regions => self.regions(&set(0), None, arg(1), None)?,
            Spatial::FencedRegions => self.regions(&set(0), None, arg(1), fence(2))?,
            Spatial::Zones => self.regions(
                &CellSet::all(geometry),
                Some(arg(0).as_layer()),
                arg(1),
                None,
            )?,
            Spatial::FencedZones => self.regions(
                &CellSet::all(geometry),
                Some(arg(0).as_layer()),
                arg(1),
                fence(2),
            )?,
            Spatial::Connected => Value::Bool(self.is_connected(&set(0), arg(1), None)?),
            Spatial::FencedConnected => {
                Value::Bool(self.is_connected(&set(0), arg(1), fence(2))?)
            }
            Spatial::Neighbours => self.neighbours(&set(0), &dirs(arg(1)))?,
            Spatial::Runs => {
                let cells = set(0);
                let along = arg(1).as_list().words();
                self.budget.spend(cells.weight() + along.len() / 4)?;
                let is_gap = |&cell: &i64| {
                    geometry
                        .index(Cell::unpack(cell))
                        .is_none_or(|index| !cells.contains(index))
                };
                let runs = along.split(is_gap).filter(|run| !run.is_empty());
                Value::list(runs.map(|run| Value::Int(run.len() as i64)))
            }
        })
    }

    /// The usual directions would find lines through cells that are not drawn as touching.
    fn need_true_lattice(&self) -> Result<(), Problem> {
        if self.position.geometry().lattice() == Lattice::Hexagons
            || !self.world.legend.looks_hexagonal(Lattice::Squares)
        {
            return Ok(());
        }
        let message = "this board has square cells that are only drawn as hexagons, so its lines are not what they seem";
        Err(Problem::new(Code::BadValue, message)
            .help("declare it as `board rhombus`, or name the directions"))
    }

    fn sets(&mut self, sets: impl Iterator<Item = CellSet>) -> Result<Value, Problem> {
        let mut list = Vec::new();
        for set in sets {
            self.budget.reserve(128 + 256 * set.weight())?;
            list.push(Value::cells(set));
        }
        Ok(Value::list(list))
    }

    fn fenced_sight(
        &mut self,
        from: &CellSet,
        dirs: &[Dir],
        through: &CellSet,
        fence: Fence,
        with_ends: bool,
    ) -> Result<CellSet, Problem> {
        let mut all = CellSet::new(from.geometry());
        for &dir in dirs {
            let behind_fence = self
                .position
                .fenced(fence, side(self.position, dir)?.opposite());
            self.budget.spend(behind_fence.weight())?;
            let is_open = |index| through.contains(index) && !behind_fence.contains(index);
            let mut seen = reach::sight(from, [dir].into_iter(), is_open, |length| {
                self.budget.spend(1 + length / 64)
            })?;
            seen.subtract(&behind_fence);
            all.unite(&seen);
        }
        if !with_ends {
            all.intersect(through);
        }
        Ok(all)
    }

    fn placements(&mut self, shape: &str, within: &CellSet) -> Result<Value, Problem> {
        self.budget.reserve(shape.len() * 128)?;
        let figure = shapes::figure(shape);
        if figure.is_empty() {
            let problem = Problem::new(Code::BadValue, "this shape has no cells");
            return Err(
                problem.help("draw it with any character but `.` and space, as in \"###/#\"")
            );
        }
        let found = shapes::placements(&figure, within, || {
            self.budget.reserve(64 + 4 * figure.len())
        })?;
        self.sets(
            found
                .into_iter()
                .map(|cells| CellSet::of(within.geometry(), cells)),
        )
    }

    /// With a layer, only cells of equal numbers are joined.
    fn regions(
        &mut self,
        cells: &CellSet,
        layer: Option<&Layer>,
        steps: &Value,
        fence: Option<Fence>,
    ) -> Result<Value, Problem> {
        let dirs = dirs(steps);
        let is_barred = barrier(self.position, fence, &dirs)?;
        self.budget.spend(cells.count() * (1 + dirs.len() / 8))?;
        let numbers: Option<Vec<i64>> = match layer {
            Some(layer) => Some(super::layers::on_board(layer, cells.geometry())?.collect()),
            None => None,
        };
        let are_alike = |a: Index, b: Index| {
            numbers
                .as_ref()
                .is_none_or(|numbers| numbers[a as usize] == numbers[b as usize])
        };
        self.sets(shapes::regions(cells, &dirs, |from, dir, to| {
            are_alike(from, to) && !is_barred(from, dir)
        }))
    }

    fn is_connected(
        &mut self,
        cells: &CellSet,
        steps: &Value,
        fence: Option<Fence>,
    ) -> Result<bool, Problem> {
        let dirs = dirs(steps);
        let is_barred = barrier(self.position, fence, &dirs)?;
        self.budget.spend(cells.count() * (1 + dirs.len() / 8))?;
        let first = shapes::regions(cells, &dirs, |from, dir, _| !is_barred(from, dir)).next();
        Ok(first.is_none_or(|first| first.count() == cells.count()))
    }

    fn neighbours(&mut self, cells: &CellSet, dirs: &[Dir]) -> Result<Value, Problem> {
        let geometry = cells.geometry();
        self.budget.reserve(geometry.size() * size_of::<i64>())?;
        let mut counts = vec![0; geometry.size()];
        for index in cells.iter() {
            self.budget.spend(1 + dirs.len() / 16)?;
            for (_, from) in geometry.steps(index, dirs.iter().map(|dir| dir.opposite())) {
                counts[from as usize] += 1;
            }
        }
        Ok(Value::Layer(Shared::new(Layer::new(geometry, counts))))
    }
}
