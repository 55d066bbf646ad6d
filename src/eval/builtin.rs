//! The built-ins that know about the board and the turn.

use std::sync::Arc;

use super::{Eval, Evaluator, fail};
use crate::diagnostic::{Code, Problem, Span};
use crate::grid::{Area, Cell, Dir, Piece, reach};
use crate::ir::{Builtin, Expr, Player, Type, Value};
use crate::notation::diagram;
use crate::text;

impl<'a> Evaluator<'a> {
    pub(super) fn builtin(&mut self, builtin: Builtin, args: &[Expr], expr: &Expr) -> Eval<Value> {
        use Builtin as B;
        let span = expr.span;
        Ok(match (builtin, args) {
            (B::Step, [cell, dir]) => {
                let (cell, dir) = (self.cell(cell)?, self.dir(dir)?);
                Value::Cell(self.machine.position.geometry().step_cell(cell, dir))
            }
            (B::InSet, [cell, set]) => {
                let cell = self.cell(cell)?;
                Value::Bool(self.contains(set, cell)?)
            }
            (B::PieceAt, [cell]) => {
                let cell = self.cell(cell)?;
                Value::Piece(self.index(cell).map_or(Piece::NONE, |index| self.machine.position.piece(index)))
            }
            (B::Me, _) => Value::Piece(self.me(span)?.piece),
            (B::Foe, _) => Value::Piece(self.player(self.world.next_turn(self.machine.position.turn), span)?.piece),
            (B::Forward, _) => Value::Dir(self.me(span)?.forward.ok_or_else(|| {
                let problem = Problem::new(Code::NoPlayers, "`players` gave this player no direction").at(span);
                problem.help("give each one its `forward`, as in `players W up, B down`")
            })?),
            (B::Width, _) => Value::Int(self.machine.position.geometry().width.into()),
            (B::Height, _) => Value::Int(self.machine.position.geometry().height.into()),
            (B::Count | B::Any | B::First | B::Last | B::Where | B::ToList, [set]) if set.ty == Type::Cells => {
                let area = self.area(set)?;
                self.about_cells(builtin, &area, span)?
            }
            (B::Where, [piece]) => {
                let piece = self.value(piece)?;
                Value::Cell(self.locate(&piece, span)?)
            }
            (B::Equal, [left, right]) => Value::Bool(self.equal(left, right)?),
            (
                B::ReadInt
                | B::ReadCell
                | B::ReadDir
                | B::ReadWord
                | B::ReadLine
                | B::ReadLines
                | B::ReadRest
                | B::AtEnd,
                _,
            )
            | (
                B::File
                | B::Random
                | B::Legal
                | B::Short
                | B::After
                | B::Perft
                | B::Solve
                | B::Solvable
                | B::Value
                | B::Best,
                _,
            ) => {
                return self.outer.call(self.world, self.machine, builtin, args, span);
            }
            _ if expr.ty == Type::Cells
                && let Some(area) = self.built_in_area(expr)? =>
            {
                let set = area.into_set(&self.machine.position);
                self.machine.budget.spend(set.weight())?;
                Value::Cells(Arc::new(set))
            }
            _ => return self.rarer_builtin(builtin, args, span),
        })
    }

    fn rarer_builtin(&mut self, builtin: Builtin, args: &[Expr], span: Span) -> Eval<Value> {
        use Builtin as B;
        let too_far = || Problem::new(Code::Overflow, "this direction does not fit in 32 bits").at(span);
        Ok(match (builtin, args) {
            (B::DirAdd, [a, b]) => Value::Dir(self.dir(a)?.plus(self.dir(b)?).ok_or_else(too_far)?),
            (B::DirScale, [dir, n]) => Value::Dir(self.dir(dir)?.times(self.int(n)?).ok_or_else(too_far)?),
            (B::Rotate, [dir, quarters]) => Value::Dir(self.dir(dir)?.rotate(self.int(quarters)?)),
            (B::Symmetries, [dir]) => Value::dirs(&self.dir(dir)?.symmetries()),
            (B::Between, [to, from]) => {
                let (to, from) = (self.somewhere(to)?, self.somewhere(from)?);
                Value::Dir(self.machine.position.geometry().between(from, to))
            }
            (B::ColOf, [cell]) => Value::Int(self.somewhere(cell)?.col.into()),
            (B::RowOf, [cell]) => Value::Int(self.somewhere(cell)?.row.into()),
            (B::Cell, [col, row]) => {
                let [col, row] = [self.int(col)?, self.int(row)?].map(|n| u32::try_from(n).unwrap_or(0));
                Value::Cell(self.index(Cell { col, row }).map_or(Cell::OUTSIDE, |_| Cell { col, row }))
            }
            (B::Slide, [from, dir, through]) => {
                let (from, dir, through) = (self.cell(from)?, self.dir(dir)?, self.area(through)?);
                Value::Cell(self.slide(from, dir, &through)?)
            }
            (B::Line, [cells, length]) => {
                let (cells, length) = (self.set(cells)?, self.int(length)?);
                self.machine.budget.spend(cells.weight() * 32)?;
                Value::Bool(reach::has_line(&cells, length))
            }
            (B::Subset | B::SameSet, [left, right]) => {
                let ((mut left, right), position) = (self.areas(left, right)?, &self.machine.position);
                let sizes_fit = builtin == B::Subset || left.count(position) == right.count(position);
                left.subtract(&right, position);
                let left_out = left;
                self.machine.budget.spend(left_out.weight())?;
                Value::Bool(sizes_fit && left_out.count(&self.machine.position) == 0)
            }
            (B::AllInSet, [cells, set]) => {
                let (cells, area) = (self.value(cells)?, self.area(set)?);
                let inside = |cell: &Value| {
                    self.index(cell.as_cell()).is_some_and(|index| area.contains(&self.machine.position, index))
                };
                Value::Bool(cells.items().iter().all(inside))
            }
            (B::Board, _) => {
                self.machine.budget.reserve(self.machine.position.geometry().size() * 4)?;
                Value::text(diagram::write(&self.world.legend, &self.machine.position))
            }
            (B::Score, [piece]) => {
                let piece = self.piece(piece)?;
                Value::Int(self.score(self.turn_of(piece, span)?, span)?)
            }
            (B::Over, _) => Value::Bool(self.outcome()?.is_some()),
            (B::Winner, _) => Value::Piece(self.world.winner(self.outcome()?)),
            (B::Solved, _) => Value::Bool(self.world.is_solved(self.outcome()?)),
            (B::Moves, _) => Value::moves(self.moves()?),
            _ => return self.general(builtin, args, span),
        })
    }

    fn slide(&mut self, from: Cell, dir: Dir, through: &Area) -> Eval<Cell> {
        self.before_walk()?;
        let (position, geometry) = (&self.machine.position, self.machine.position.geometry());
        let Some(start) = geometry.index(from) else { return Ok(from) };
        let end = reach::slide(geometry, start, dir, |index| through.contains(position, index));
        self.machine.budget.spend(usize::from(geometry.width.max(geometry.height)) / 64)?;
        Ok(geometry.cell(end))
    }

    fn about_cells(&mut self, builtin: Builtin, area: &Area, span: Span) -> Eval<Value> {
        let position = &self.machine.position;
        let cell = |index| Value::Cell(position.geometry().cell(index));
        let none = || Problem::new(Code::OutOfRange, "there are no cells here to take one from").at(span);
        let value = match builtin {
            Builtin::Count => return Ok(Value::Int(area.count(position) as i64)),
            Builtin::Any => return Ok(Value::Bool(area.count(position) > 0)),
            Builtin::Last => cell(area.nth(position, area.count(position).wrapping_sub(1)).ok_or_else(none)?),
            Builtin::Where if area.count(position) != 1 => {
                return fail(
                    Code::NotOnePiece,
                    format!("one cell is needed, and this is {}", area.count(position)),
                    span,
                );
            }
            Builtin::ToList => {
                self.machine.budget.reserve(area.count(position) * size_of::<Value>())?;
                Value::list(area.as_set(position).iter().map(cell))
            }
            _ => cell(area.nth(position, 0).ok_or_else(none)?),
        };
        self.machine.budget.spend(position.geometry().words() / 16)?;
        Ok(value)
    }

    /// A cell, or the one cell of a piece.
    #[inline]
    pub fn locate(&self, value: &Value, span: Span) -> Eval<Cell> {
        let &Value::Piece(piece) = value else { return Ok(value.as_cell()) };
        match self.machine.position.locate(piece) {
            Ok(index) => Ok(self.machine.position.geometry().cell(index)),
            Err(count) => Err(self.not_one(piece, count, span).into()),
        }
    }

    #[cold]
    pub(super) fn not_one(&self, piece: Piece, count: u32, span: Span) -> Problem {
        let name = self.world.legend.piece_name(piece);
        let cells = self.machine.position.holding(crate::grid::Kinds::of(piece));
        let problem = match count {
            0 => Problem::new(Code::NotOnePiece, format!("there is no {name} on the board"))
                .help("put one there first, or test with `any`"),
            _ => Problem::new(
                Code::NotOnePiece,
                format!("{name} stands for one cell here, but covers {count}: {}", text::listed(cells.cells(), 8)),
            ),
        };
        problem.at(span).cells(cells.cells().take(64))
    }

    fn somewhere(&mut self, cell: &Expr) -> Eval<Cell> {
        match self.cell(cell)? {
            Cell::OUTSIDE => fail(Code::BadValue, "this is `outside`, which has no column or row", cell.span),
            somewhere => Ok(somewhere),
        }
    }

    #[inline]
    pub(super) fn me(&self, span: Span) -> Eval<&'a Player> {
        self.player(self.machine.position.turn, span)
    }

    #[inline]
    fn player(&self, turn: u8, span: Span) -> Eval<&'a Player> {
        self.world
            .players
            .get(usize::from(turn))
            .map_or_else(|| fail(Code::NoPlayers, "this game has no players", span), Ok)
    }

    pub fn turn_of(&self, piece: Piece, span: Span) -> Eval<u8> {
        self.me(span)?;
        self.world.player_of(piece).ok_or_else(|| {
            let players = text::listed((0..self.world.turns()).map(|turn| self.world.player_name(turn)), 8);
            let problem =
                Problem::new(Code::BadValue, format!("{} is not a player", self.world.legend.piece_name(piece)));
            problem.at(span).help(format!("the players are {players}")).into()
        })
    }
}
