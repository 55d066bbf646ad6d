//! Expressions that give cells, and tests of membership that build no set.

use smallvec::SmallVec;

use super::{Eval, Evaluator};
use crate::grid::{Area, Cell, CellSet, Dir, Index, Kinds, Piece, Position, reach};
use crate::ir::{Builtin, Effects, Expr, ExprKind, Value};
use crate::ops;

pub(super) type Dirs = SmallVec<[Dir; 8]>;

pub(super) fn dirs_of(value: &Value) -> Dirs {
    value.items().iter().map(Value::as_dir).collect()
}

impl Evaluator<'_> {
    /// Takes anything that stands for cells.
    pub fn area(&mut self, expr: &Expr) -> Eval<Area> {
        let area = match &expr.kind {
            ExprKind::Const(value) => self.area_of(value),
            ExprKind::Var(var) => self.area_of(self.machine.var(*var)),
            _ => match self.built_in_area(expr)? {
                Some(area) => area,
                None => {
                    let value = self.value(expr)?;
                    self.area_of(&value)
                }
            },
        };
        self.machine.budget.spend(area.weight())?;
        Ok(area)
    }

    pub fn set(&mut self, expr: &Expr) -> Eval<CellSet> {
        let set = self.area(expr)?.into_set(&self.machine.position);
        self.machine.budget.spend(set.weight())?;
        Ok(set)
    }

    #[inline]
    pub fn area_of(&self, value: &Value) -> Area {
        let position = &self.machine.position;
        match value {
            Value::Piece(piece) => Area::Holding(Kinds::of(*piece)),
            Value::Mark(mark) => Area::Marked(*mark),
            Value::Cells(set) => Area::Shared(set.clone()).current(position),
            _ => self.area_of_items(value.items()),
        }
    }

    /// Anything that stands for cells, as a set.
    pub fn as_cells(&self, value: &Value) -> Value {
        Value::Cells(self.area_of(value).into_set(&self.machine.position).into())
    }

    fn area_of_items(&self, items: &[Value]) -> Area {
        let position = &self.machine.position;
        match items {
            [first @ (Value::Piece(_) | Value::Mark(_)), rest @ ..] => {
                let mut all = self.area_of(first);
                rest.iter().for_each(|item| all.unite(&self.area_of(item), position));
                all
            }
            _ => Area::Set(CellSet::of_cells(position.geometry(), items.iter().map(Value::as_cell))),
        }
    }

    /// Two areas as they stand when each is evaluated, even if evaluating the second changes the position.
    pub(super) fn areas(&mut self, left: &Expr, right: &Expr) -> Eval<(Area, Area)> {
        if right.effects.meets(Effects::MAY_CHANGE_POSITION) {
            let (left, right) = (Area::Set(self.set(left)?), self.area(right)?);
            return Ok((left.current(&self.machine.position), right));
        }
        let (left, right) = (self.area(left)?, self.area(right)?);
        Ok((left.current(&self.machine.position), right))
    }

    /// `None` if the expression is not a built-in that gives cells.
    pub(super) fn built_in_area(&mut self, expr: &Expr) -> Eval<Option<Area>> {
        let ExprKind::Builtin(builtin, args) = &expr.kind else { return Ok(None) };
        let area = match (builtin, &args[..]) {
            (Builtin::ToCells, [inner]) => self.area(inner)?,
            (Builtin::All, _) => Area::Holding(Kinds::ALL),
            (Builtin::Empty, _) => Area::Holding(Kinds::EMPTY_CELLS),
            (Builtin::Mine, _) => Area::Holding(self.me(expr.span)?.kinds),
            (Builtin::Theirs, _) => Area::Holding(self.world.opposing(self.me(expr.span)?.piece)),
            (Builtin::Union | Builtin::Intersect | Builtin::Difference, [left, right]) => {
                let ((mut left, right), position) = (self.areas(left, right)?, &self.machine.position);
                match builtin {
                    Builtin::Union => left.unite(&right, position),
                    Builtin::Intersect => left.intersect(&right, position),
                    _ => left.subtract(&right, position),
                }
                left
            }
            _ => return Ok(self.shape(*builtin, args)?.map(Area::Set)),
        };
        Ok(Some(area))
    }

    fn shape(&mut self, builtin: Builtin, args: &[Expr]) -> Eval<Option<CellSet>> {
        let set = match (builtin, args) {
            (Builtin::Row | Builtin::Column, [n]) => {
                let n = self.int(n)?;
                (if builtin == Builtin::Row { reach::row } else { reach::column })(self.machine.position.geometry(), n)
            }
            (Builtin::Edge, [dir]) => {
                let dir = self.dir(dir)?;
                reach::edge(self.machine.position.geometry(), dir)
            }
            (Builtin::Rectangle, [a, b]) => {
                let (a, b) = (self.cell(a)?, self.cell(b)?);
                reach::rectangle(self.machine.position.geometry(), a, b)
            }
            (Builtin::Spread, [from, dirs]) => {
                let (from, dirs) = (Area::Set(self.set(from)?), dirs_of(&self.value(dirs)?));
                let from = from.current(&self.machine.position).into_set(&self.machine.position);
                self.by_dirs(&dirs, from.weight(), |_, dirs| from.spread(dirs))?
            }
            (Builtin::Ray, [from, dirs, through]) => {
                let (from, dirs, through) = (self.cell(from)?, dirs_of(&self.value(dirs)?), self.area(through)?);
                self.before_walk()?;
                let geometry = self.machine.position.geometry();
                let Some(from) = geometry.index(from) else { return Ok(Some(CellSet::new(geometry))) };
                let ray = |position: &Position, dirs: &[Dir]| {
                    reach::ray(geometry, from, dirs, |index| through.contains(position, index))
                };
                self.by_dirs(&dirs, usize::from(geometry.width.max(geometry.height)) / 64, ray)?
            }
            (Builtin::Flood, [from, dirs, through]) => {
                let (from, dirs, through) =
                    (Area::Set(self.set(from)?), dirs_of(&self.value(dirs)?), self.area(through)?);
                let (position, budget) = (&self.machine.position, &mut self.machine.budget);
                let open = |index| through.contains(position, index);
                reach::flood(from.current(position).into_set(position), &dirs, open, || {
                    budget.spend(1 + dirs.len() / 16)
                })?
            }
            (Builtin::Flips, [piece, at]) => {
                let (piece, at) = (self.piece(piece)?, self.cell(at)?);
                self.before_walk()?;
                let (position, opposing) = (&self.machine.position, Area::Holding(self.world.opposing(piece)));
                match position.geometry().index(at).filter(|_| piece != Piece::NONE) {
                    Some(index) => ops::flips(position, piece, index, &Dir::AROUND, &opposing),
                    None => CellSet::new(position.geometry()),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(set))
    }

    /// A walk round a large wrapped board can pass every cell, which no count of steps made beforehand could tell.
    #[inline(always)]
    pub(super) fn before_walk(&mut self) -> Eval<()> {
        let geometry = self.machine.position.geometry();
        Ok(if geometry.wrap && geometry.size() > 1 << 14 { self.machine.budget.settle() } else { Ok(()) }?)
    }

    /// The union of what `along` gives for a few directions at a time, each of which costs `weight` steps.
    /// A list of directions can be long, and the budget must be heard meanwhile.
    fn by_dirs(&mut self, dirs: &[Dir], weight: usize, along: impl Fn(&Position, &[Dir]) -> CellSet) -> Eval<CellSet> {
        let (position, budget) = (&self.machine.position, &mut self.machine.budget);
        let (first, rest) = dirs.split_at(dirs.len().min(16));
        budget.spend(weight * first.len())?;
        rest.chunks(16).try_fold(along(position, first), |mut all, dirs| {
            budget.spend((weight + 1) * dirs.len() + all.weight())?;
            all.unite(&along(position, dirs));
            Ok(all)
        })
    }

    /// Whether a cell is in a set. Every operand is still evaluated, so that errors do not depend on the cell.
    pub(super) fn contains(&mut self, set: &Expr, cell: Cell) -> Eval<bool> {
        if let ExprKind::Builtin(builtin, args) = &set.kind {
            match (builtin, &args[..]) {
                (Builtin::Union, [left, right]) => return Ok(self.contains(left, cell)? | self.contains(right, cell)?),
                (Builtin::Intersect, [left, right]) => {
                    return Ok(self.contains(left, cell)? & self.contains(right, cell)?);
                }
                (Builtin::Difference, [left, right]) => {
                    return Ok(self.contains(left, cell)? & !self.contains(right, cell)?);
                }
                (Builtin::Row, [n]) => return Ok((self.int(n)? == i64::from(cell.row)) & self.index(cell).is_some()),
                (Builtin::Column, [n]) => return Ok((self.int(n)? == i64::from(cell.col)) & self.index(cell).is_some()),
                (Builtin::Spread, [from, dirs]) if !dirs.effects.meets(Effects::UNREPEATABLE) => {
                    let (from, dirs, position) = (self.area(from)?, self.value(dirs)?, &self.machine.position);
                    let behind = |dir: &Value| position.geometry().step(self.index(cell)?, dir.as_dir().opposite());
                    return Ok(dirs.items().iter().filter_map(behind).any(|index| from.contains(position, index)));
                }
                _ => {}
            }
        }
        let area = self.area(set)?;
        Ok(self.index(cell).is_some_and(|index| area.contains(&self.machine.position, index)))
    }

    #[inline]
    pub(super) fn index(&self, cell: Cell) -> Option<Index> {
        self.machine.position.geometry().index(cell)
    }
}
