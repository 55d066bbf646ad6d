//! Operations, with their operands in a frame.

use super::observer::Cause;
use super::sets::{area_of, dirs_in};
use super::{Eval, Frame, Machine, Stop};
use crate::base::budget::refused_memory;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::limits;
use crate::engine::bytecode::{CommandRequest, Operand, OperationRequest, Region, Target};
use crate::engine::world::World;
use crate::lang::ir::Locator;
use crate::model::grid::{Cell, CellSet, Dir, Index, Kinds};
use crate::model::ops::{self, Refusal};
use crate::model::position::Area;
use crate::model::value::Packed;

/// An operation, ready to be made any number of times.
#[derive(Clone, Copy)]
pub(crate) struct ReadyOperation<'e> {
    pub operation: &'e OperationRequest,
    pub frame: Frame<'e>,
    /// Its set, if it has one.
    pub set: Option<&'e Area>,
}

impl Machine {
    /// Takes an operation's set off the stack. Any that are left there must not see what it does.
    #[inline(always)]
    pub fn take_operand(&mut self, has_set: bool) -> Option<Area> {
        let set = has_set.then(|| self.pop_set());
        self.freeze_sets();
        set
    }

    /// An operation inside a rule.
    #[inline(always)]
    pub(super) fn operate(
        &mut self,
        world: &World,
        command: &CommandRequest,
        operation: &OperationRequest,
        has_set: bool,
        frame: Frame,
    ) -> Eval<()> {
        if has_set || command.times != 1 || command.tried || !self.sets.is_empty() {
            return self.operate_fully(world, command, operation, has_set, frame);
        }
        self.perform(
            world,
            ReadyOperation {
                operation,
                frame,
                set: None,
            },
            &command.span,
        )?;
        Ok(self.budget.spend(1)?)
    }

    #[inline(never)]
    fn operate_fully(
        &mut self,
        world: &World,
        command: &CommandRequest,
        operation: &OperationRequest,
        has_set: bool,
        frame: Frame,
    ) -> Eval<()> {
        let set = self.take_operand(has_set);
        for _ in 0..command.times {
            match self.perform(
                world,
                ReadyOperation {
                    operation,
                    frame,
                    set: set.as_ref(),
                },
                &command.span,
            ) {
                Err(Stop::Refused) if command.tried => break,
                done => done?,
            }
            self.budget.spend(1)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn perform(&mut self, world: &World, edit: ReadyOperation, span: &Span) -> Eval<()> {
        // A common operation has a function of its own, in which all the others are dead code.
        macro_rules! apart {
            ($($kind:pat),*) => {
                match edit.operation {
                    $($kind => {
                        #[inline(never)]
                        fn own(machine: &mut Machine, operation: &OperationRequest, frame: Frame, world: &World, set: Option<&Area>, span: &Span) -> Eval<()> {
                            let $kind = operation else { unreachable!("it has been matched") };
                            machine.perform_any(world, ReadyOperation { operation, frame, set }, *span)
                        }
                        own(self, edit.operation, edit.frame, world, edit.set, span)
                    })*
                }
            };
        }
        use crate::lang::ir::Operation::{Assign, Change, Clear, Mark, Push, Put, Shift};
        #[allow(irrefutable_let_patterns)]
        {
            apart!(
                Put { .. },
                Change { .. },
                Clear { .. },
                Mark { .. },
                Shift { .. },
                Push { .. },
                Assign(_),
                _
            )
        }
    }

    #[inline(always)]
    fn perform_any(&mut self, world: &World, edit: ReadyOperation, span: Span) -> Eval<()> {
        let frame = edit.frame;
        let done = match *edit.operation {
            OperationRequest::Put { piece, ref at } => {
                let piece = self.operand(frame, piece);
                self.target(at, edit)?
                    .and_then(|at| ops::put(&mut self.position, piece, &at))
            }
            OperationRequest::Change { ref at, piece } => {
                let piece = self.operand(frame, piece);
                self.target(at, edit)?
                    .map(|at| ops::change(&mut self.position, &at, piece))
            }
            OperationRequest::Clear { ref at } => self
                .target(at, edit)?
                .map(|at| ops::clear(&mut self.position, &at)),
            OperationRequest::Mark {
                mark,
                ref at,
                present,
            } => {
                let mark = self.operand(frame, mark);
                self.target(at, edit)?
                    .map(|at| ops::set_mark(&mut self.position, mark, &at, present))
            }
            OperationRequest::Fence {
                fence,
                ref at,
                dir,
                present,
            } => {
                let fence = self.operand(frame, fence);
                let side = super::spatial::side(&self.position, self.operand(frame, dir))
                    .map_err(|problem| problem.at(span))?;
                let cells = self.target(at, edit)?;
                if present {
                    cells.and_then(|cells| ops::put_fence(&mut self.position, fence, &cells, side))
                } else {
                    cells.map(|cells| ops::clear_fence(&mut self.position, fence, &cells, side))
                }
            }
            OperationRequest::Stack {
                piece,
                ref at,
                under,
            } => {
                let piece = self.operand(frame, piece);
                let at = self.cell(world, at, frame, span)?;
                if let Ok(at) = at {
                    self.make_room_on(at, 1, span)?;
                }
                at.map(|at| ops::stack(&mut self.position, piece, at, under))
            }
            OperationRequest::Carry {
                count,
                ref from,
                ref onto,
            } => {
                let from = self.cell(world, from, frame, span)?;
                let onto = self.cell(world, onto, frame, span)?;
                match (from, onto) {
                    (Ok(from), Ok(onto)) => {
                        self.carry(self.operand(frame, count), from, onto, span)?
                    }
                    (Err(refusal), _) | (_, Err(refusal)) => Err(refusal),
                }
            }
            OperationRequest::Unstack { ref at } => {
                let at = self.cell(world, at, frame, span)?;
                if let Ok(at) = at {
                    self.make_room_on(at, 0, span)?;
                }
                at.and_then(|at| ops::unstack(&mut self.position, at))
            }
            OperationRequest::Shift { ref from, ref to } => {
                let from = self.cell(world, from, frame, span)?;
                let to = self.cell(world, to, frame, span)?;
                from.and_then(|from| ops::shift(&mut self.position, from, to?))
            }
            OperationRequest::ShiftAll { ref at, dir, along } => {
                self.shift_all(at, self.operand(frame, dir), along, edit, span)?
            }
            OperationRequest::Flip {
                ref from,
                dirs,
                ref turning,
            } => {
                let from = self.cell(world, from, frame, span)?;
                self.before_walk()?;
                self.budget
                    .spend(self.value(frame, dirs).as_list().len() / 16)?;
                from.and_then(|from| self.flip(world, from, dirs, turning.as_ref(), edit))
            }
            OperationRequest::Push {
                ref from,
                dir,
                ref moving,
                most,
            } => {
                let dir = self.operand(frame, dir);
                let most = self.operand(frame, most);
                if most > 1 {
                    self.before_walk()?;
                }
                let from = match *from {
                    Locator::Piece(piece)
                        if self.position.locate(self.operand(frame, piece)) == Err(0) =>
                    {
                        Err(Refusal::NotOnBoard(self.operand(frame, piece)))
                    }
                    _ => self.cell(world, from, frame, span)?,
                };
                let own;
                let moving = match moving {
                    None => &Area::Holding(Kinds::ALL),
                    Some(region) if let Some(area) = self.own_area(region, frame) => {
                        own = area;
                        &own
                    }
                    Some(_) => edit.set.unwrap_or(&Area::Holding(Kinds::ALL)),
                };
                match from {
                    Ok(from) => ops::push(&mut self.position, from, dir, moving, most),
                    Err(refusal) => Err(refusal),
                }
            }
            OperationRequest::Assign(ref writes) => {
                let mut done = Ok(());
                for write in writes {
                    if let Err(refusal) = self
                        .write(write, frame)
                        .map_err(|problem| problem.at(span))?
                    {
                        done = Err(refusal);
                        break;
                    }
                }
                done
            }
        };
        match done {
            Ok(()) => Ok(()),
            Err(refusal) => Err(self.refuse(|| Cause::Operation(refusal), span)),
        }
    }

    /// For so many more pieces on a cell. The journal takes an entry for each that moves up or
    /// down.
    #[inline(never)]
    fn make_room_on(&mut self, at: Index, more: usize, span: Span) -> Eval<()> {
        let height = self.position.pile(at).len() + more;
        limits::PILE_HEIGHT
            .check(height)
            .map_err(|problem| problem.at(span))?;
        Ok(self.budget.reserve(16 * height)?)
    }

    fn carry(
        &mut self,
        count: i64,
        from: Index,
        onto: Index,
        span: Span,
    ) -> Eval<Result<(), Refusal>> {
        if count < 0 {
            let problem = Problem::new(Code::BadValue, format!("{count} pieces cannot be carried"));
            return Err(problem.at(span).help("the count cannot be negative").into());
        }
        let count = limits::as_size(count);
        if from != onto && count <= self.position.pile(from).len() {
            self.make_room_on(from, 0, span)?;
            self.make_room_on(onto, count, span)?;
        }
        Ok(ops::carry(&mut self.position, count, from, onto))
    }

    fn shift_all(
        &mut self,
        at: &Target,
        dir: Dir,
        along: bool,
        edit: ReadyOperation,
        span: Span,
    ) -> Eval<Result<(), Refusal>> {
        if along && dir == Dir::ZERO {
            let problem = Problem::new(
                Code::BadValue,
                "nothing can be shifted along a direction of zero",
            );
            return Err(problem.at(span).help("test for `0 * R` first").into());
        }
        let cells = self.target(at, edit)?;
        let position = &mut self.position;
        Ok(if along {
            cells.map(|cells| ops::shift_along(position, &cells, dir))
        } else {
            cells.and_then(|cells| ops::shift_by(position, &cells, dir))
        })
    }

    fn flip(
        &mut self,
        world: &World,
        from: Index,
        dirs: crate::engine::bytecode::Ref,
        turning: Option<&Region>,
        edit: ReadyOperation,
    ) -> Result<(), Refusal> {
        let piece = self.position.piece(from);
        let mut own = None;
        let others = Area::Holding(if turning.is_none() {
            world.opposing(piece)
        } else {
            Kinds::default()
        });
        let opposing = self.region(turning, edit, &mut own).unwrap_or(&others);
        let dirs = dirs_in(edit.frame.borrow(&self.values, dirs).as_list().words());
        match ops::flip(&mut self.position, from, dirs.clone(), opposing) {
            Err(Refusal::NoFlips { from, .. }) if self.observer.is_explaining() => {
                Err(Refusal::NoFlips {
                    from,
                    runs: ops::runs(&self.position, piece, from, dirs, opposing).collect(),
                })
            }
            done => done,
        }
    }

    #[inline(always)]
    fn cell(
        &self,
        world: &World,
        locator: &Locator<Operand>,
        frame: Frame,
        span: Span,
    ) -> Eval<Result<Index, Refusal>> {
        Ok(match *locator {
            Locator::Cell(cell) => ops::on_board(&self.position, self.operand(frame, cell)),
            Locator::Piece(piece) => Ok(self
                .locate(world, self.operand(frame, piece))
                .map_err(|problem| problem.at(span))?),
        })
    }

    /// `own` keeps an area that is made here.
    #[inline(always)]
    fn region<'r>(
        &self,
        region: Option<&Region>,
        edit: ReadyOperation<'r>,
        own: &'r mut Option<Area>,
    ) -> Option<&'r Area> {
        *own = self.own_area(region?, edit.frame);
        own.as_ref().or(edit.set)
    }

    /// `None` if it is the operation's set.
    #[inline(always)]
    fn own_area(&self, region: &Region, frame: Frame) -> Option<Area> {
        match *region {
            Region::Piece(piece) => Some(Area::Holding(Kinds::of(self.operand(frame, piece)))),
            Region::Covered(value) => Some(area_of(self.value(frame, value), &self.position)),
            Region::Set(()) => None,
        }
    }

    #[inline(always)]
    fn target(
        &mut self,
        target: &Target,
        edit: ReadyOperation,
    ) -> Eval<Result<ops::Cells, Refusal>> {
        match *target {
            Target::Cell(cell) => Ok(
                ops::on_board(&self.position, self.operand(edit.frame, cell)).map(ops::Cells::One),
            ),
            _ => self.many_cells(target, edit),
        }
    }

    fn many_cells(
        &mut self,
        target: &Target,
        edit: ReadyOperation,
    ) -> Eval<Result<ops::Cells, Refusal>> {
        let mut set = CellSet::new(self.position.geometry());
        match target {
            Target::Cell(_) => return self.target(target, edit),
            Target::List(cells) => {
                for &cell in self.value(edit.frame, *cells).as_list().words() {
                    match ops::on_board(&self.position, Cell::unpack(cell)) {
                        Ok(index) => set.insert(index),
                        Err(refusal) => return Ok(Err(refusal)),
                    }
                }
            }
            Target::Region(region) => {
                if let Some(area) = &self.region(Some(region), edit, &mut None) {
                    set.unite(&area.as_set(&self.position));
                }
            }
        }
        // The journal is about to take an entry for each.
        self.budget.reserve(256 * set.weight() + 16 * set.count())?;
        self.position
            .reserve_changes(set.count())
            .map_err(|_| refused_memory())?;
        Ok(Ok(ops::Cells::Many(set)))
    }
}
