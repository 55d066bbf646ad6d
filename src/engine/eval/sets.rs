//! The built-ins that give or take sets of cells, on the stack of sets.

use super::lists::no_item;
use super::words::player;
use super::{Args, Frame, Machine};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits::as_size;
use crate::engine::bytecode::Ref;
use crate::engine::bytecode::{MOST_NEIGHBOURS, Reg};
use crate::engine::world::World;
use crate::lang::ir::{Comparison, Measure, Sets};
use crate::model::grid::border;
use crate::model::grid::{Cell, CellSet, Dir, Kinds, Piece, Shared, reach};
use crate::model::ops;
use crate::model::position::{Area, Position};
use crate::model::value::{Packed, Value};

/// The cells that a value stands for, on the position's board.
#[inline]
pub(super) fn area_of(value: &Value, position: &Position) -> Area {
    match value {
        Value::Cells(set) if set.geometry() != position.geometry() => {
            Area::Set(set.carried_to(position.geometry()))
        }
        Value::Cells(set) => Area::Shared(set.clone()),
        Value::Piece(piece) => Area::Holding(Kinds::of(*piece)),
        Value::Mark(mark) => Area::Marked(*mark),
        Value::Cell(cell) => Area::of_cell(position, *cell),
        _ => area_of_items(value, position),
    }
}

fn area_of_items(list: &Value, position: &Position) -> Area {
    let mut items = list.as_list().iter();
    match items.next() {
        Some(first @ (Value::Piece(_) | Value::Mark(_))) => {
            let mut all = area_of(&first, position);
            for item in items {
                all.unite(&area_of(&item, position), position);
            }
            all
        }
        _ => Area::Set(CellSet::of_cells(
            position.geometry(),
            list.as_list().words().iter().copied().map(Cell::unpack),
        )),
    }
}

#[inline]
pub(super) fn dirs_in(words: &[i64]) -> impl Iterator<Item = Dir> + Clone {
    words.iter().copied().map(Dir::unpack)
}

/// The union of what `along` gives for a few directions at a time, each of which costs `weight`
/// steps. A list of directions can be long, and the budget must be heard meanwhile.
#[inline]
fn by_dirs(
    dirs: &Value,
    weight: usize,
    budget: &mut Budget,
    along: impl Fn(&[i64]) -> CellSet,
) -> Result<CellSet, Problem> {
    let dirs = dirs.as_list().words();
    let (first, rest) = dirs.split_at(dirs.len().min(16));
    budget.spend(weight * first.len())?;
    let mut all = along(first);
    for dirs in rest.chunks(16) {
        budget.spend((weight + 1) * dirs.len() + all.weight())?;
        all.unite(&along(dirs));
    }
    Ok(all)
}

/// Adds some cells to a set in place, or takes them away.
pub(super) fn change_set(
    set: &mut Value,
    cells: &Area,
    include: bool,
    position: &Position,
    budget: &mut Budget,
) -> Result<(), Problem> {
    let Value::Cells(set) = set else {
        set.mistyped("set")
    };
    budget.spend(if set.is_unique() && cells.is_listed() {
        0
    } else {
        position.geometry().words() / 16
    })?;
    if set.geometry() != position.geometry() {
        *set = Shared::new(set.carried_to(position.geometry()));
    }
    let set = Shared::make_mut(set);
    if include {
        set.unite(&cells.as_set(position))
    } else {
        cells.take_from(set, position)
    }
    Ok(())
}

impl Machine {
    #[inline(always)]
    pub fn pop_set(&mut self) -> Area {
        if let Some(top) = self.sets.last_mut() {
            top.carry_to(&self.position);
        }
        self.sets
            .pop()
            .unwrap_or_else(|| unreachable!("the code pushed a set"))
    }

    /// Lists the sets that are only described, since the position is about to change.
    #[inline(always)]
    pub fn freeze_sets(&mut self) {
        for set in &mut self.sets {
            set.freeze(&self.position);
        }
    }

    #[inline(always)]
    pub fn has_no_sets(&self) -> bool {
        self.sets.is_empty()
    }

    /// Pushes the cells that a value stands for.
    pub(super) fn cover(&mut self, frame: Frame, value: Ref) -> Result<(), Problem> {
        let area = area_of(self.value(frame, value), &self.position);
        self.budget.spend(area.weight())?;
        self.sets.push(area);
        Ok(())
    }

    pub(super) fn store_set(&mut self, at: usize) -> Result<(), Problem> {
        let set = match self.pop_set() {
            Area::Shared(set) => set,
            area => self.spares.set(area.into_set(&self.position)),
        };
        self.budget
            .spend(if set.is_unique() { set.weight() } else { 0 })?;
        self.values[at].replace(Value::Cells(set));
        Ok(())
    }

    /// Adds the top set to a variable's, or takes it away.
    pub(super) fn change_set(
        &mut self,
        frame: Frame,
        set: Ref,
        include: bool,
    ) -> Result<(), Problem> {
        let cells = self.pop_set();
        change_set(
            frame.borrow_mut(&mut self.values, set),
            &cells,
            include,
            &self.position,
            &mut self.budget,
        )
    }

    pub(super) fn list_neighbours(
        &mut self,
        frame: Frame,
        [first, count, cell]: [Reg; 3],
        dirs: Ref,
    ) {
        let geometry = self.position.geometry();
        let dirs = dirs_in(self.value(frame, dirs).as_list().words());
        let steps = geometry
            .index(self.word(frame, cell))
            .into_iter()
            .flat_map(|from| geometry.steps(from, dirs.clone()));
        let mut reached: smallvec::SmallVec<[_; MOST_NEIGHBOURS]> =
            steps.map(|step| step.1).collect();
        drop(dirs);
        reached.sort_unstable();
        reached.dedup();
        let words = &mut self.words[frame.base..];
        words[count as usize] = reached.len() as i64;
        for (word, index) in words[first as usize..].iter_mut().zip(reached) {
            *word = geometry.cell(index).pack();
        }
    }

    pub(super) fn is_reached(&mut self, cell: Cell, frame: Frame, dirs: Ref) -> bool {
        let from = self.pop_set();
        let geometry = self.position.geometry();
        let behind = |dir: Dir| geometry.index(geometry.step_cell(cell, dir.opposite()));
        dirs_in(self.value(frame, dirs).as_list().words())
            .filter_map(behind)
            .any(|index| from.contains(&self.position, index))
    }

    pub(super) fn is_step_away(&mut self, cell: Cell, dir: Dir) -> bool {
        let from = self.pop_set();
        let geometry = self.position.geometry();
        let behind = geometry.index(geometry.step_cell(cell, dir.opposite()));
        behind.is_some_and(|index| from.contains(&self.position, index))
    }

    /// A walk round a large wrapped board can pass every cell, which no count of steps made
    /// beforehand could tell.
    #[inline(always)]
    pub(super) fn before_walk(&mut self) -> Result<(), Problem> {
        let geometry = self.position.geometry();
        if geometry.wrap && geometry.size() > 1 << 14 {
            self.budget.settle()
        } else {
            Ok(())
        }
    }

    /// Makes the top two sets one, where they lie.
    #[inline(always)]
    fn combine(
        &mut self,
        combine: impl FnOnce(&mut Area, &mut Area, &Position),
    ) -> Result<(), Problem> {
        let [.., left, right] = &mut self.sets[..] else {
            unreachable!("the code pushed two sets")
        };
        left.carry_to(&self.position);
        right.carry_to(&self.position);
        combine(left, right, &self.position);
        let weight = left.weight();
        self.sets.truncate(self.sets.len() - 1);
        self.budget.spend(weight)
    }

    #[inline(never)]
    pub(super) fn make_set(
        &mut self,
        world: &World,
        builtin: Sets,
        args: Args,
    ) -> Result<(), Problem> {
        let geometry = self.position.geometry();
        let area = match builtin {
            Sets::Cells => self.pop_set(),
            Sets::Union => {
                return self.combine(|left, right, position| left.unite(right, position));
            }
            Sets::Intersection => return self.combine(Area::intersect),
            Sets::Difference => {
                return self.combine(|left, right, position| left.subtract(right, position));
            }
            Sets::All => Area::Holding(Kinds::ALL),
            Sets::Empty => Area::Holding(Kinds::EMPTY_CELLS),
            Sets::Mine => Area::Holding(player(world, self.position.turn)?.kinds),
            Sets::Ours => Area::Holding(world.allied(player(world, self.position.turn)?.team)),
            Sets::Theirs => Area::Holding(world.opposing(player(world, self.position.turn)?.piece)),
            Sets::Nowhere => Area::Set(CellSet::new(geometry)),
            Sets::Rim => Area::Set(border::rim(geometry)),
            Sets::Corners => Area::Set(border::corners(geometry)),
            Sets::Row => Area::Set(reach::row(geometry, self.argument(args, 0))),
            Sets::Column => Area::Set(reach::column(geometry, self.argument(args, 0))),
            Sets::Edge => Area::Set(border::edge(geometry, self.argument(args, 0))),
            Sets::Rectangle => Area::Set(reach::rectangle(
                geometry,
                self.argument(args, 0),
                self.argument(args, 1),
            )),
            Sets::Compared => {
                let layer = self.value(args.frame, args.refs[0]).as_layer();
                let bounds = Comparison::bounds(self.argument(args, 2), self.argument(args, 1));
                if layer.geometry() == geometry {
                    Area::Numbered(layer.clone(), bounds)
                } else {
                    Area::Set(layer.cells_within(bounds).carried_to(geometry))
                }
            }
            Sets::Step => {
                let from = self.pop_set();
                let dir: Dir = self.argument(args, 1);
                Area::Set(from.as_set(&self.position).spread(std::iter::once(dir)))
            }
            Sets::Spread => {
                let from = self.pop_set();
                let dirs = args.frame.borrow(&self.values, args.refs[1]);
                let from = from.as_set(&self.position);
                Area::Set(by_dirs(dirs, from.weight(), &mut self.budget, |dirs| {
                    from.spread(dirs_in(dirs))
                })?)
            }
            Sets::Ray => Area::Set(self.ray(args)?),
            Sets::Owned => {
                Area::Holding(player(world, world.turn_of(self.argument(args, 0))?)?.kinds)
            }
            Sets::Sight => {
                let through = self.pop_set();
                let from = self.pop_set().into_set(&self.position);
                let dirs = dirs_in(
                    args.frame
                        .borrow(&self.values, args.refs[1])
                        .as_list()
                        .words(),
                );
                let open = |index| through.contains(&self.position, index);
                Area::Set(reach::sight(&from, dirs, open, |length| {
                    self.budget.spend(1 + length / 64)
                })?)
            }
            Sets::Flood => {
                let through = self.pop_set();
                let from = self.pop_set().into_set(&self.position);
                let dirs = args
                    .frame
                    .borrow(&self.values, args.refs[1])
                    .as_list()
                    .words();
                let open = |_, _, index| through.contains(&self.position, index);
                Area::Set(reach::flood(from, dirs_in(dirs), open, || {
                    self.budget.spend(1 + dirs.len() / 16)
                })?)
            }
            Sets::Flips => {
                self.before_walk()?;
                let piece: Piece = self.argument(args, 0);
                let from = geometry
                    .index(self.argument(args, 1))
                    .filter(|_| piece != Piece::NONE);
                let dirs = args
                    .frame
                    .borrow(&self.values, args.refs[2])
                    .as_list()
                    .words();
                self.budget.spend(dirs.len() / 16)?;
                let flips = |from| {
                    ops::flips(
                        &self.position,
                        piece,
                        from,
                        dirs_in(dirs),
                        &Area::Holding(world.opposing(piece)),
                    )
                };
                Area::Set(from.map_or_else(|| CellSet::new(geometry), flips))
            }
        };
        let weight = area.weight();
        self.sets.push(area);
        self.budget.spend(weight)
    }

    fn ray(&mut self, args: Args) -> Result<CellSet, Problem> {
        self.before_walk()?;
        let through = self.pop_set();
        let geometry = self.position.geometry();
        let Some(from) = geometry.index(self.argument(args, 0)) else {
            return Ok(CellSet::new(geometry));
        };
        let ray = |dirs: &[i64]| {
            reach::ray(geometry, from, dirs_in(dirs), |index| {
                through.contains(&self.position, index)
            })
        };
        let dirs = args.frame.borrow(&self.values, args.refs[1]);
        let weight = geometry.width.max(geometry.height) / 64;
        by_dirs(dirs, weight as usize, &mut self.budget, ray)
    }

    #[inline(never)]
    pub(super) fn survey(
        &mut self,
        builtin: Measure,
        layer: u16,
        bounds: crate::model::grid::Bounds,
    ) -> Result<i64, Problem> {
        let layer = self.position.layer(layer);
        self.budget.spend((layer.numbers().len() / 1024).min(64))?;
        Ok(match builtin {
            Measure::Count => layer.indices_within(bounds).count() as i64,
            Measure::Any => layer.first_within(bounds).is_some().into(),
            _ => layer
                .geometry()
                .cell(layer.first_within(bounds).ok_or_else(no_cells)?)
                .pack(),
        })
    }

    pub(super) fn measure(&mut self, builtin: Measure, args: Args) -> Result<i64, Problem> {
        let set = self.pop_set();
        let geometry = self.position.geometry();
        let has = |cell: Cell| {
            geometry
                .index(cell)
                .is_some_and(|index| set.contains(&self.position, index))
        };
        let count = || set.count(&self.position);
        let nth = |n: usize| {
            set.nth(&self.position, n)
                .map(|index| geometry.cell(index).pack())
        };

        Ok(match builtin {
            Measure::Contains => has(self.argument(args, 0)).into(),
            Measure::ContainsAll => self
                .value(args.frame, args.refs[0])
                .as_list()
                .words()
                .iter()
                .all(|&cell| has(Cell::unpack(cell)))
                .into(),
            Measure::Stays => {
                let moved = set
                    .as_set(&self.position)
                    .spread(std::iter::once(self.argument::<Dir>(args, 1)));
                self.budget.spend(moved.weight())?;
                (moved.count() == count()).into()
            }
            Measure::Count => count() as i64,
            Measure::Any => (!set.is_empty(&self.position)).into(),
            Measure::First => nth(0).ok_or_else(no_cells)?,
            Measure::Last => nth(count().wrapping_sub(1)).ok_or_else(no_cells)?,
            Measure::Nth => {
                let at: i64 = self.argument(args, 1);
                nth(as_size(at)).ok_or_else(|| no_item(at, count()))?
            }
            Measure::Only => nth(0).filter(|_| count() == 1).ok_or_else(|| {
                Problem::new(
                    Code::NotOnePiece,
                    format!("one cell is needed, and this is {}", count()),
                )
            })?,
            Measure::Subset | Measure::Same => {
                let mut left = self.pop_set();
                let sizes_fit = builtin == Measure::Subset
                    || left.count(&self.position) == set.count(&self.position);
                left.subtract(&set, &self.position);
                self.budget.spend(left.weight())?;
                (sizes_fit && left.is_empty(&self.position)).into()
            }
            Measure::Slide => {
                self.before_walk()?;
                self.budget
                    .spend(geometry.width.max(geometry.height) as usize / 64)?;
                let from: Cell = self.argument(args, 0);
                let dir: Dir = self.argument(args, 1);
                let end = |start| {
                    geometry.cell(reach::slide(geometry, start, dir, |index| {
                        set.contains(&self.position, index)
                    }))
                };
                geometry.index(from).map_or(from, end).pack()
            }
            Measure::Line => {
                let cells = set.as_set(&self.position);
                let dirs = args
                    .frame
                    .borrow(&self.values, args.refs[2])
                    .as_list()
                    .words();
                self.budget
                    .spend(cells.weight() * 8 * dirs.len() + dirs.len() / 16)?;
                reach::has_line(&cells, self.argument(args, 1), dirs_in(dirs)).into()
            }
        })
    }
}

#[cold]
fn no_cells() -> Problem {
    Problem::new(Code::OutOfRange, "there are no cells here to take one from")
}
