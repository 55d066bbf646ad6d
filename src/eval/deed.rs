//! Operations with their values worked out.

use super::sets::{Dirs, dirs_of};
use super::{Cause, Eval, Evaluator, Stop, fail};
use crate::diagnostic::{Code, Span};
use crate::grid::{Area, Cell, CellSet, Dir, Index, Kinds, Mark, Piece};
use crate::ir::{Args, Command, Effects, Expr, ExprKind, Op, Type, Value, Verb};
use crate::ops::{self, Refusal, Target};

/// A piece that stands for cells is kept as the piece, so that each step of `xN` finds it afresh.
pub(crate) enum Deed {
    Put(Piece, Place),
    Change(Place, Piece),
    Mark(Mark, Place, bool),
    Shift(Value, Value),
    Flip(Value, Dirs, Option<Area>),
    Push(Spot, Dir, Area, i64),
    Assign(usize, i64),
}

#[derive(Clone, Copy)]
pub(crate) enum Spot {
    Cell(Cell),
    Piece(Piece),
}

impl Spot {
    #[inline(always)]
    fn of(value: &Value) -> Self {
        if let Value::Piece(piece) = *value { Self::Piece(piece) } else { Self::Cell(value.as_cell()) }
    }
}

/// Cells to work on. Those that are named one by one must all be on the board.
pub(crate) enum Place {
    Named(Value),
    Area(Area),
}

impl Evaluator<'_> {
    /// An operation inside a rule.
    #[inline(never)]
    pub(super) fn operate(&mut self, command: &Command, span: Span) -> Eval<()> {
        // Pushing one kind of piece along a slot's direction is the inner loop of judge scripts, and needs no `Deed`.
        if let Command { verb: Verb::Op(Op::Push), args: Args::Computed(args), times: 1, tried: false } = command
            && let [from, dir, moving, most] = &args[..]
            && let (Some(from), Some(&Value::Dir(dir))) = (self.peek(from), self.peek(dir))
            && let (Some(&Value::Piece(moving)), Some(&Value::Int(most))) = (moving.as_const(), most.as_const())
        {
            return self.push(Spot::of(from), dir, &Area::Holding(Kinds::of(moving)), most, span);
        }
        self.operate_by_deed(command, span)
    }

    /// The value of a constant or a variable.
    #[inline(always)]
    fn peek<'v>(&'v self, expr: &'v Expr) -> Option<&'v Value> {
        if let ExprKind::Var(var) = expr.kind { Some(self.machine.var(var)) } else { expr.as_const() }
    }

    #[inline(never)]
    fn operate_by_deed(&mut self, command: &Command, span: Span) -> Eval<()> {
        let Verb::Op(op) = command.verb else { return Err(super::misplaced().into()) };
        // Cells are described until they are used, so a later value that changes the position must come first.
        let fixed = command
            .args
            .effects()
            .meets(Effects::MAY_CHANGE_POSITION)
            .then(|| self.fixed(&command.args))
            .transpose()?;
        let deed = self.prepare(op, fixed.as_ref().unwrap_or(&command.args), span)?;
        for _ in 0..command.times {
            match self.perform(&deed, span) {
                Err(Stop::Refused) if command.tried => break,
                done => done?,
            }
            self.machine.budget.spend(1)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn prepare(&mut self, op: Op, args: &Args, span: Span) -> Eval<Deed> {
        let kind = |value: Value| match value.as_piece() {
            Piece::NONE => fail(Code::BadValue, "this is `none`, which is not a piece; `clear` empties a cell", span),
            piece => Ok(piece),
        };
        Ok(match op {
            Op::Put => match self.arg(args, 0)? {
                Value::Mark(mark) => Deed::Mark(mark, self.place(args, 1)?, true),
                piece => Deed::Put(kind(piece)?, self.place(args, 1)?),
            },
            Op::Change => Deed::Change(self.place(args, 0)?, kind(self.arg(args, 1)?)?),
            Op::Clear => Deed::Change(self.place(args, 0)?, Piece::NONE),
            Op::Unmark => match self.arg(args, 0)? {
                Value::Mark(mark) => Deed::Mark(mark, self.place(args, 1)?, false),
                _ => return Err(super::misplaced().into()),
            },
            Op::Shift => Deed::Shift(self.arg(args, 0)?, self.arg(args, 1)?),
            Op::Flip => Deed::Flip(self.arg(args, 0)?, dirs_of(&self.arg(args, 1)?), self.optional_area(args, 2)?),
            Op::Push => {
                let (from, dir) = (self.arg(args, 0)?, self.arg(args, 1)?.as_dir());
                let moving = self.optional_area(args, 2)?.unwrap_or(Area::Holding(Kinds::ALL));
                let most = self.arg(args, 3)?.as_int();
                Deed::Push(Spot::of(&from), dir, moving.current(&self.machine.position), most)
            }
            Op::Assign(slot) => Deed::Assign(slot.into(), self.arg(args, 0)?.to_state()),
        })
    }

    /// The values, worked out now.
    pub fn fixed(&mut self, args: &Args) -> Eval<Args> {
        Ok(Args::Const(match args {
            Args::Computed(exprs) => self.values(exprs)?.into(),
            Args::Const(values) => values.clone(),
        }))
    }

    #[inline(always)]
    pub fn arg(&mut self, args: &Args, n: usize) -> Eval<Value> {
        match args {
            Args::Const(values) => Ok(values[n].clone()),
            Args::Computed(exprs) => self.value(&exprs[n]),
        }
    }

    #[inline(always)]
    fn optional_area(&mut self, args: &Args, n: usize) -> Eval<Option<Area>> {
        let constant = match args {
            Args::Const(values) => &values[n],
            Args::Computed(exprs) => match exprs[n].as_const() {
                Some(value) => value,
                None => return self.area(&exprs[n]).map(Some),
            },
        };
        Ok((!matches!(constant, Value::Nothing)).then(|| self.area_of(constant)))
    }

    fn place(&mut self, args: &Args, n: usize) -> Eval<Place> {
        if let Args::Computed(exprs) = args
            && exprs[n].ty == Type::Cells
        {
            return self.area(&exprs[n]).map(Place::Area);
        }
        let value = self.arg(args, n)?;
        Ok(if let Some(Value::Cell(_)) = value.items().first() {
            Place::Named(value)
        } else {
            Place::Area(self.area_of(&value))
        })
    }

    #[inline(always)]
    fn push(&mut self, from: Spot, dir: Dir, moving: &Area, most: i64, span: Span) -> Eval<()> {
        if most > 1 {
            self.before_walk()?;
        }
        let position = &mut self.machine.position;
        let from = match from {
            Spot::Cell(cell) => ops::on_board(position, cell),
            Spot::Piece(piece) => match position.locate(piece) {
                Ok(index) => Ok(index),
                Err(0) => Err(Refusal::NotOnBoard(piece)),
                Err(count) => return Err(self.not_one(piece, count, span).into()),
            },
        };
        let pushed = from.and_then(|from| ops::push(position, from, dir, moving, most));
        pushed.map_err(|refusal| self.machine.refuse(Cause::Operation(refusal), span))
    }

    #[inline(always)]
    pub fn perform(&mut self, deed: &Deed, span: Span) -> Eval<()> {
        let done = match deed {
            Deed::Push(from, dir, moving, most) => return self.push(*from, *dir, moving, *most, span),
            Deed::Put(piece, place) => {
                self.target(place)?.and_then(|target| ops::put(&mut self.machine.position, *piece, &target))
            }
            Deed::Change(place, piece) => {
                self.target(place)?.map(|target| ops::change(&mut self.machine.position, &target, *piece))
            }
            Deed::Mark(mark, place, present) => {
                self.target(place)?.map(|target| ops::set_mark(&mut self.machine.position, *mark, &target, *present))
            }
            Deed::Shift(from, to) => {
                let (from, to, position) =
                    (self.locate(from, span)?, self.locate(to, span)?, &mut self.machine.position);
                ops::on_board(position, from).and_then(|from| ops::shift(position, from, ops::on_board(position, to)?))
            }
            Deed::Flip(from, dirs, turning) => {
                let from = self.locate(from, span)?;
                self.machine.budget.spend(dirs.len() / 16)?;
                self.before_walk()?;
                ops::on_board(&self.machine.position, from).and_then(|from| self.flip(from, dirs, turning.as_ref()))
            }
            Deed::Assign(slot, value) => {
                self.machine.position.set_state(*slot, *value);
                Ok(())
            }
        };
        done.map_err(|refusal| self.machine.refuse(Cause::Operation(refusal), span))
    }

    fn flip(&mut self, from: Index, dirs: &[Dir], turning: Option<&Area>) -> Result<(), Refusal> {
        let position = &mut self.machine.position;
        let piece = position.piece(from);
        let opposing =
            turning.map_or_else(|| Area::Holding(self.world.opposing(piece)), |area| area.clone().current(position));
        match ops::flip(position, from, dirs, &opposing) {
            Err(Refusal::NoFlips { from, .. }) if self.machine.explaining => {
                Err(Refusal::NoFlips { from, runs: ops::runs(position, piece, from, dirs, &opposing).collect() })
            }
            done => done,
        }
    }

    fn target(&mut self, place: &Place) -> Eval<Result<Target, Refusal>> {
        let position = &self.machine.position;
        let set = match place {
            Place::Named(Value::Cell(cell)) => return Ok(ops::on_board(position, *cell).map(Target::One)),
            Place::Named(list) => {
                let indices = list.items().iter().map(|cell| ops::on_board(position, cell.as_cell()));
                indices.collect::<Result<Vec<_>, _>>().map(|indices| CellSet::of(position.geometry(), indices))
            }
            Place::Area(area) => Ok(area.clone().current(position).into_set(position)),
        };
        self.machine.budget.reserve(set.as_ref().map_or(0, |set| 256 * set.weight() + 16 * set.count()))?;
        Ok(set.map(Target::Many))
    }
}
