//! The operations: what each requires, and what it does to the planes.

use super::{CellSym, Lowered, Lowering, Mode, Set, Sym, no_form};
use crate::engine::compile::graph::{LaneOp as Code, NONE, Node, TRUE, UNKNOWN};
use crate::lang::ir::{Block, Command, Operation, Verb, Write};
use crate::model::grid::CellSet;
use crate::model::grid::border;
use crate::model::grid::{Dir, Kinds, Piece};
use crate::model::value::Value;

const DONE: Sym = Sym::Const(Value::Nothing);

/// Says what an operation needs. Where that is false the move is refused, or under `try` the
/// operation is skipped.
pub(super) type Need<'n> = &'n dyn Fn(&mut Lowering, Node);

impl Lowering<'_> {
    pub fn command(&mut self, command: &Command) -> Lowered<()> {
        let Verb::Operation(operation) = &command.verb else {
            return no_form();
        };
        let args = operation
            .operands()
            .into_iter()
            .map(|operand| self.expr(operand))
            .collect::<Lowered<Vec<Sym>>>()?;
        if let Operation::Assign(writes) = &**operation {
            let mut args = args.iter();
            let mut next = || args.next().unwrap_or(&DONE);
            for write in writes {
                match *write {
                    _ if command.tried => return no_form(),
                    Write::State { state, .. } | Write::ValueState { state, .. } => {
                        self.write_state(state.into(), next())?
                    }
                    Write::Number { layer, how, .. } | Write::Numbers { layer, how, .. } => {
                        self.write_numbers(layer.into(), next(), how, next())?
                    }
                }
            }
            return Ok(());
        }
        for _ in 0..command.times {
            self.spend(4)?;
            self.operation(operation, &args, command.tried)?;
        }
        Ok(())
    }

    /// `args` are the values of its operands.
    fn operation(&mut self, op: &Operation, args: &[Sym], tried: bool) -> Lowered<Sym> {
        if self
            .for_each_option(args, |this, args| this.operation(op, args, tried))?
            .is_some()
        {
            return Ok(DONE);
        }
        let guard = self.progress.guard;
        // Under `try` a failed precondition skips the changes. Otherwise it refuses the move, and
        // they do not matter.
        let need: Need = &|this, condition| {
            if tried {
                this.progress.guard = this.graph.and(this.progress.guard, condition)
            } else {
                this.require(condition)
            }
        };
        match (op, args) {
            (Operation::Mark { present, .. }, [Sym::Const(Value::Mark(mark)), cells]) => {
                let cells = self.target(cells, need)?;
                let plane = self.board.marks[usize::from(mark.0)].clone();
                let cells = self.only_if(self.progress.guard, &cells);
                self.board.marks[usize::from(mark.0)] = if *present {
                    self.union(&plane, &cells)
                } else {
                    self.difference(&plane, &cells)
                };
            }
            (Operation::Put { .. }, [Sym::Const(Value::Piece(piece)), cells])
            | (Operation::Change { .. }, [cells, Sym::Const(Value::Piece(piece))]) => {
                self.may_fail_if(if *piece == Piece::NONE { TRUE } else { NONE });
                let cells = self.target(cells, need)?;
                let replacing = matches!(op, Operation::Change { .. });
                if !replacing {
                    let occupied = self.holding(Kinds::ANY_PIECE);
                    let clash = self.intersection(&cells, &occupied);
                    let clash = self.any(&clash);
                    let free = self.graph.not(clash);
                    need(self, free);
                }
                self.write(&cells, *piece, replacing);
            }
            (Operation::Clear { .. }, _) => {
                let cells = self.target(&args[0], need)?;
                self.write(&cells, Piece::NONE, true);
                self.clear_piles(&cells);
            }
            (
                &Operation::Fence { present, .. },
                [
                    Sym::Const(Value::Fence(fence)),
                    cells,
                    Sym::Const(Value::Dir(dir)),
                ],
            ) => {
                let cells = self.target(cells, need)?;
                self.set_fence(*fence, &cells, *dir, present, need)?;
            }
            (&Operation::Stack { under, .. }, [Sym::Const(Value::Piece(piece)), at]) => {
                let at = self.locate(at, false)?;
                self.stack(*piece, at, under, need)?;
            }
            (Operation::Unstack { .. }, _) => {
                let at = self.locate(&args[0], false)?;
                self.unstack(at, need)?;
            }
            (Operation::Carry { .. }, _) => {
                let from = self.locate(&args[1], false)?;
                let onto = self.locate(&args[2], false)?;
                for (is_it, count) in self.options(&args[0])? {
                    self.under(is_it, |this| this.carry(count.as_int(), from, onto, need))?;
                }
            }
            (Operation::Shift { .. }, _) => self.shift(&args[0], &args[1], need)?,
            (&Operation::ShiftAll { along, .. }, [cells, Sym::Const(Value::Dir(dir))])
                if *dir != Dir::ZERO =>
            {
                let only = self.spot(cells).ok().filter(|_| !along);
                if only.is_none() {
                    self.need_no_piles()?;
                }
                let cells = self.target(cells, need)?;
                let occupied = self.holding(Kinds::ANY_PIECE);
                let movers = self.intersection(&cells, &occupied);
                if along {
                    self.slide_all(movers.clone(), *dir)?
                } else {
                    self.step_all(&movers, *dir, need)
                }
                if let Some(from) = only.filter(|_| self.has_piles()) {
                    let moves = self.any(&movers);
                    let to = self.step(from, *dir);
                    self.under(moves, |this| this.shift_pile(from, to))?;
                }
            }
            (Operation::Flip { .. }, _) => self.flip(&args[0], &args[1], args.get(2), need)?,
            (
                Operation::Push { .. },
                [
                    from,
                    Sym::Const(Value::Dir(dir)),
                    moving @ ..,
                    Sym::Const(Value::Int(most)),
                ],
            ) => self.push(from, *dir, moving.first(), *most, need)?,
            (
                Operation::Mark { .. }
                | Operation::Put { .. }
                | Operation::Change { .. }
                | Operation::Fence { .. }
                | Operation::Stack { .. }
                | Operation::Push { .. }
                | Operation::ShiftAll { .. }
                | Operation::Assign(_),
                _,
            ) => return no_form(),
        }
        self.progress.guard = guard;
        Ok(DONE)
    }

    /// The cells of an operation. Those that are named one by one must be on the board.
    fn target(&mut self, cells: &Sym, need: Need) -> Lowered<Set> {
        let named = if let Sym::List(_) | Sym::Const(Value::List(_)) = cells {
            self.items(cells)?
        } else {
            vec![(TRUE, cells.clone())]
        };
        for (present, cell) in named
            .iter()
            .filter(|item| matches!(item.1, Sym::Cell(_) | Sym::Const(Value::Cell(_))))
        {
            let spot = self.spot(cell)?;
            let on_board = self.on_board(spot);
            let fine = self.graph.select(*present, on_board, TRUE);
            need(self, fine);
        }
        self.set(cells)
    }

    /// Makes the cells hold `piece`, taking away what they held if `replacing`.
    pub(super) fn write(&mut self, cells: &Set, piece: Piece, replacing: bool) {
        let cells = self.only_if(self.progress.guard, cells);
        for (kind, plane) in (1..).zip(self.board.pieces.clone()) {
            self.board.pieces[usize::from(kind - 1)] = match () {
                _ if Piece(kind) == piece => self.union(&plane, &cells),
                _ if replacing => self.difference(&plane, &cells),
                _ => plane,
            };
        }
    }

    /// A cell, or the one cell of a piece. With none of the piece on the board it is `outside`, and
    /// an error unless that is `allowed`.
    fn locate(&mut self, sym: &Sym, allowed: bool) -> Lowered<CellSym> {
        let Sym::Const(Value::Piece(_)) = sym else {
            return self.spot(sym);
        };
        let plane = self.set(sym)?.whole();
        let any = self.graph.any(plane);
        let missing = self.graph.not(any);
        self.may_fail_if(if allowed { NONE } else { missing });
        Ok(self.only_cell(plane))
    }

    pub(super) fn need_piece(&mut self, at: CellSym, need: Need) {
        let occupied = self.holding(Kinds::ANY_PIECE);
        let there = self.contains(&occupied, at);
        need(self, there);
    }

    fn shift(&mut self, from: &Sym, to: &Sym, need: Need) -> Lowered<()> {
        let from = self.locate(from, false)?;
        let to = self.locate(to, false)?;
        let lands = self.on_board(to);
        need(self, lands);
        self.need_piece(from, need);
        self.shift_pile(from, to)?;
        let before = self.board.pieces.clone();
        let touched = self.union(&self.only(from), &self.only(to));
        self.write(&touched, Piece::NONE, true);
        let to = self.only_if(self.progress.guard, &self.only(to));
        for (kind, plane) in before.iter().enumerate() {
            let moves = self.contains(plane, from);
            let arrives = self.only_if(moves, &to);
            self.board.pieces[kind] = self.union(&self.board.pieces[kind].clone(), &arrives);
        }
        Ok(())
    }

    fn flip(&mut self, from: &Sym, dirs: &Sym, turning: Option<&Sym>, need: Need) -> Lowered<()> {
        let from = self.locate(from, false)?;
        self.need_piece(from, need);
        let turning = turning.map(|turning| self.set(turning)).transpose()?;
        let kind = self.piece_at(from);
        let before = self.board.clone();
        self.for_each_option(&[kind], |this, kind| {
            let [Sym::Const(Value::Piece(piece @ Piece(1..)))] = *kind else {
                return Ok(DONE);
            };
            // The kinds exclude one another, so each reads the board as it was before any of them.
            let written = std::mem::replace(&mut this.board, before.clone());
            let others = if turning.is_some() {
                Kinds::ANY_PIECE
            } else {
                this.world.opposing(piece)
            };
            let mut opposing = this.holding(others.without(Kinds::of(piece)));
            if let Some(turning) = &turning {
                opposing = this.intersection(&opposing, turning);
            }
            let flipped = this.flips(piece, from, dirs, &opposing)?;
            let any = this
                .flips_any(piece, from, dirs, &opposing)
                .unwrap_or_else(|| this.any(&flipped));
            this.board = written;
            need(this, any);
            this.write(&flipped, piece, true);
            Ok(DONE)
        })?;
        Ok(())
    }

    /// The directions, where one instruction can go along them all.
    fn straight(&self, dirs: &Sym) -> Option<Vec<Dir>> {
        let Sym::Const(dirs) = dirs else { return None };
        let geometry = self.graph.geometry;
        let has_room = |dir: &Dir| {
            dir.right.unsigned_abs() <= (geometry.width - 1) / 2
                && dir.up.unsigned_abs() <= (geometry.height - 1) / 2
        };
        geometry.has_even_steps().then(|| {
            dirs.as_list()
                .iter()
                .map(|dir| dir.as_dir())
                .filter(has_room)
                .collect()
        })
    }

    /// The anchors from which something flips, if that is one instruction.
    fn flips_any(
        &mut self,
        piece: Piece,
        from: CellSym,
        dirs: &Sym,
        opposing: &Set,
    ) -> Option<Node> {
        let (CellSym::Near(offset, there), own) = (from, self.holding(Kinds::of(piece))) else {
            return None;
        };
        // A run never passes through its own start, so what the rule has put there makes no
        // difference.
        own.points
            .iter()
            .chain(&opposing.points)
            .all(|point| point.0 == offset)
            .then_some(())?;
        let strides = self
            .graph
            .strides(self.straight(dirs)?.into_iter().map(Dir::opposite));
        let starts = Set::fixed(
            self.graph
                .apply(Code::Flippable(strides), [own.base, opposing.base, NONE]),
        );
        Some(self.contains(&starts, CellSym::Near(offset, there)))
    }

    pub fn flips(
        &mut self,
        piece: Piece,
        from: CellSym,
        dirs: &Sym,
        opposing: &Set,
    ) -> Lowered<Set> {
        let own = self.holding(Kinds::of(piece));
        match (from, self.straight(dirs)) {
            (CellSym::Fixed(cell), Some(dirs)) => {
                let strides = self.graph.strides(dirs);
                Ok(Set::fixed(self.graph.apply(
                    Code::Flips(strides),
                    [cell, own.whole(), opposing.whole()],
                )))
            }
            _ => {
                let brackets = self.difference(&own, &self.only(from));
                self.along_each(dirs, |this, dir| {
                    let run = this.ray(from, dir, opposing);
                    let after = this.shifted(&run, dir);
                    let ends = this.intersection(&after, &brackets);
                    let closed = this.any(&ends);
                    this.only_if(closed, &run)
                })
            }
        }
    }

    fn push(
        &mut self,
        from: &Sym,
        dir: Dir,
        moving: Option<&Sym>,
        most: i64,
        need: Need,
    ) -> Lowered<()> {
        self.need_no_piles()?;
        let from = self.locate(from, true)?;
        let geometry = self.graph.geometry;
        self.need_piece(from, need);
        let occupied = self.holding(Kinds::ANY_PIECE);
        let moving = moving.map_or_else(|| Ok(occupied.clone()), |moving| self.set(moving))?;
        let movable = self.intersection(&moving, &occupied);
        let longest = if geometry.wrap {
            geometry.longest_line(dir) - 1
        } else {
            geometry.width.max(geometry.height).into()
        };

        // The chain grows by the movable piece ahead of it; then all that it would arrive at must
        // be free or its own.
        let mut chain = self.only(from);
        let mut front = self.only(from);
        for _ in 0..most.min(longest as i64) {
            self.spend(4)?;
            let ahead = self.shifted(&front, dir);
            front = self.intersection(&ahead, &movable);
            chain = self.union(&chain, &front);
        }
        self.step_all(&chain, dir, need);
        Ok(())
    }

    /// Moves some pieces one step. Where they arrive must be free, or their own.
    fn step_all(&mut self, movers: &Set, dir: Dir, need: Need) {
        let arrivals = self.shifted(movers, dir);
        let occupied = self.holding(Kinds::ANY_PIECE);
        let obstacles = self.difference(&occupied, movers);
        let collisions = self.intersection(&arrivals, &obstacles);
        let stays = self.stays(movers, dir);
        let collides = self.any(&collisions);
        let possible = self.graph.without(stays, collides);
        need(self, possible);
        self.move_all(movers, dir);
    }

    /// Whether a step keeps all of these cells on the board.
    pub fn stays(&mut self, cells: &Set, dir: Dir) -> Node {
        let with_room = self.shifted(&Set::fixed(self.graph.board), dir.opposite());
        self.is_subset(cells, &with_room)
    }

    /// Moves some pieces a step at a time, until none can go on.
    fn slide_all(&mut self, movers: Set, dir: Dir) -> Lowered<()> {
        if self.mode != Mode::Making {
            self.board.pieces.fill(Set::fixed(UNKNOWN));
            return Ok(());
        }
        let geometry = self.graph.geometry;
        let mut ends = border::edge(geometry, dir);
        ends.unite(&CellSet::all(geometry).filter(|index| geometry.step(index, dir).is_none()));
        let edge = self.graph.cells(&ends);
        let step = |this: &mut Self, movers: &mut Sym| {
            let all = this.set(movers)?;
            let occupied = this.holding(Kinds::ANY_PIECE);
            let blocked = this.shifted(&occupied, dir.opposite());
            let blocked = this.union(&blocked, &Set::fixed(edge));
            let free = this.difference(&all, &blocked);
            let staying = this.intersection(&all, &blocked);
            this.move_all(&free, dir);
            let moved = this.shifted(&free, dir);
            *movers = Sym::Cells(this.union(&staying, &moved));
            Ok(this.any(&free))
        };
        self.repeat(Sym::Cells(movers), &step, &Block::default())
    }

    fn move_all(&mut self, movers: &Set, dir: Dir) {
        let chain = self.only_if(self.progress.guard, movers);
        for (kind, plane) in self.board.pieces.clone().into_iter().enumerate() {
            let movers = self.intersection(&plane, &chain);
            let others = self.difference(&plane, &movers);
            let moved = self.shifted(&movers, dir);
            self.board.pieces[kind] = self.union(&others, &moved);
        }
    }
}
