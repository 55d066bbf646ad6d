//! `board`.

use super::{Details, Run};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::limits;
use crate::base::wording;
use crate::engine::bytecode::{Counted, NewBoard, Ref};
use crate::engine::eval::{Eval, Frame};
use crate::lang::ir::Cut;
use crate::model::grid::{BadPath, Cell, Geometry, Outline, Topology};
use crate::model::value::Value;

impl Run<'_, '_> {
    pub(super) fn board(&mut self, board: NewBoard, frame: Frame, span: Span) -> Eval<()> {
        let NewBoard { outline, size, .. } = board;
        let [width, height] = match size {
            Some([width, height]) => [
                self.across(outline, width, frame)?,
                self.across(outline, height, frame)?,
            ],
            None => [1, 1],
        };
        if let Some([first, last]) = size {
            let area = width.saturating_mul(height);
            limits::BOARD_AREA
                .check(area)
                .map_err(|problem| problem.at(first.1.to(last.1)))?;
        }
        let old = self.machine.position.geometry();
        let kept_rows = old.outline == Outline::Rectangle && old.rows_down;
        let rows_down = board
            .rows_down
            .unwrap_or(outline != Outline::Rectangle || kept_rows);
        let wrap = board.wrap.unwrap_or(old.wrap) && outline.can_wrap();
        self.shell.session.progress.auto = size.is_none();
        let topology = Topology::new(outline, width as u32, height as u32, rows_down, wrap);
        self.begin_on(topology.into(), board.is_whole.then_some(span))
    }

    fn across(
        &self,
        outline: Outline,
        Counted(side, span): Counted,
        frame: Frame,
    ) -> Result<usize, Problem> {
        let length: i64 = self.machine.word(frame, side);
        if length < 1 {
            let problem = Problem::new(
                Code::BadValue,
                format!("a board cannot be {length} cells across"),
            );
            return Err(problem.at(span).help("the smallest board is 1x1"));
        }
        Ok(limits::as_size(outline.across(length)))
    }

    /// `whole` is the statement, if this is its last cut.
    pub(super) fn cut(
        &mut self,
        cut: Cut<Ref>,
        frame: Frame,
        span: Span,
        whole: Option<Span>,
    ) -> Eval<()> {
        let old = self.machine.position.geometry();
        self.machine.budget.spend(old.size() / 8)?;
        let topology = match cut {
            Cut::Without(holes) => {
                let Value::Cells(holes) = self.machine.value(frame, holes) else {
                    unreachable!("the checker saw a set")
                };
                let holes = holes.carried_to(old);
                old.keeping(|index| !holes.contains(index))
            }
            Cut::Paths(paths) => {
                let paths = self.machine.value(frame, paths).clone();
                let mut lists: Vec<Vec<Cell>> = Vec::new();
                for path in paths.as_list().iter() {
                    let cells = cells_along(&path, old).map_err(|problem| problem.at(span))?;
                    self.machine.budget.reserve(cells.len() * 128)?;
                    lists.push(cells);
                }
                old.with_paths(&lists)
                    .map_err(|fault| self.word_bad_path(&fault).at(span))?
            }
        };
        let geometry = Geometry::from(topology);
        if geometry.indices().next().is_none() {
            let problem = Problem::new(Code::BadValue, "this leaves the board no cell");
            return Err(problem.at(span).help("keep at least one").into());
        }
        self.begin_on(geometry, whole)
    }

    fn word_bad_path(&self, fault: &BadPath) -> Problem {
        let (message, help) = match *fault {
            BadPath::OffBoard(cell) => (
                self.word_off_board(cell),
                "a path goes through cells of the board before it",
            ),
            BadPath::Crooked(from, to) => (
                format!("{to} does not lie along one of `around` from {from}"),
                "a path is straight from each of its cells to the next, and may turn there",
            ),
            BadPath::Forked(from, [one, other]) => (
                format!("{from} would be joined to both {one} and {other}, in one direction"),
                "list every cell that a path passes through",
            ),
        };
        Problem::new(Code::BadValue, message).help(help)
    }

    fn begin_on(&mut self, geometry: Geometry, announced: Option<Span>) -> Eval<()> {
        self.new_board(geometry)?;
        self.restart();
        self.shell
            .start_record(self.world, &mut self.machine.position);
        self.shell.forget_history(self.machine);
        if let Some(span) = announced {
            self.announce(span, self.code(span), Details::default());
        }
        Ok(())
    }

    pub(super) fn new_board(&mut self, geometry: Geometry) -> Eval<()> {
        let position = &mut self.machine.position;
        let by_cell = 1 + position.layers().len() * size_of::<i64>();
        self.machine.budget.reserve(
            geometry.size() * by_cell + position.stock().planes() * geometry.words() * 8,
        )?;
        position.replace_board(geometry);
        Ok(())
    }
}

/// A set has no order of its own, so it is a path only if it is straight.
fn cells_along(path: &Value, board: Geometry) -> Result<Vec<Cell>, Problem> {
    let Value::Cells(set) = path else {
        return Ok(path.as_list().iter().map(|cell| cell.as_cell()).collect());
    };
    let cells: Vec<Cell> = set.cells().collect();
    let way = |&[from, to]: &[Cell; 2]| board.offset(from, to).in_steps().map(|(way, _)| way);
    if cells
        .array_windows()
        .all(|pair| way(pair) == way(&[cells[0], cells[1]]))
    {
        return Ok(cells);
    }
    let message = format!(
        "the path {} is a set, which has no order, and is not straight",
        wording::listed(&cells, 8)
    );
    Err(Problem::new(Code::BadValue, message)
        .help("a list beside a set becomes one: write `[c for c in SET]` for each set"))
}
