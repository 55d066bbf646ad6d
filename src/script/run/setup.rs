//! `setup`.

use std::ops::Range;

use super::Run;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::engine::eval::Eval;
use crate::model::grid::Side;
use crate::model::grid::{Geometry, Index, Kinds, Layer, Mark, Piece};
use crate::model::notation::diagram::{self, Diagram};
use crate::model::notation::table::{self, Sizing};
use crate::model::position::{Field, Status};
use crate::model::value::Value;

impl Run<'_, '_> {
    /// Resets the turn and the states.
    pub(super) fn restart(&mut self) {
        let position = &mut self.machine.position;
        for (slot, state) in self.world.states.iter().enumerate() {
            position.assign(slot, state.initial.clone());
        }
        position.turn = 0;
        position.status = Status::Unknown;
    }

    pub(super) fn set_up(&mut self, diagram: &Diagram) -> Eval<()> {
        if diagram.geometry != self.machine.position.geometry() {
            self.new_board(diagram.geometry)?;
        }
        self.machine.budget.spend(diagram.cells.len() / 8)?;
        let position = &mut self.machine.position;
        let piled: Vec<Index> = position.piles().map(|(index, _)| index).collect();
        for index in piled {
            position.clear(index);
        }
        for (index, content) in (0..).zip(&diagram.cells) {
            for fence in position.each_fence() {
                let fences = diagram.fences.get(&index).copied().unwrap_or_default();
                for side in Side::all() {
                    position.set(
                        Field::Fence(fence, side),
                        index,
                        fences.has(fence, side).into(),
                    );
                }
            }
            for (depth, piece) in (0..).zip(diagram.piles.get(&index).into_iter().flatten()) {
                position.set(Field::Buried(depth), index, piece.0.into());
            }
            if content.piece != Piece::NONE || position.piece(index) != Piece::NONE {
                position.set_piece(index, content.piece);
            }
            for mark in 0..position.mark_count() as u8 {
                position.set_mark(index, Mark(mark), content.marks >> mark & 1 != 0);
            }
        }
        for (slot, number) in (0..).zip(position.layers().map(|layer| layer.1).collect::<Vec<_>>())
        {
            self.write_layer(slot, std::iter::repeat(number))?;
        }
        self.restart();
        Ok(())
    }

    pub(super) fn fill(&mut self, layer: u16, table: &Layer) -> Eval<()> {
        if table.geometry() != self.machine.position.geometry() {
            self.new_board(table.geometry())?;
            self.restart();
        }
        self.write_layer(layer, table.numbers().iter().copied())
    }

    fn write_layer(&mut self, layer: u16, numbers: impl Iterator<Item = i64>) -> Eval<()> {
        let size = self.machine.position.geometry().size();
        let position = &mut self.machine.position;
        self.machine.budget.reserve(16 * size)?;
        let board = position.geometry();
        for (index, number) in (0..size as Index)
            .zip(numbers)
            .filter(|&(index, _)| board.has(index))
        {
            position.set(Field::Layer(layer), index, number);
        }
        Ok(())
    }

    /// Reads a table for the board, in a text that came from the code at `span`.
    pub(super) fn table(&mut self, text: &Value, span: Span) -> Eval<Layer> {
        let position = &self.machine.position;
        let is_bare = position.count(Kinds::ANY_PIECE) == 0
            && (0..position.mark_count() as u8).all(|mark| position.count_marked(Mark(mark)) == 0);
        let sizing = match (self.shell.session.progress.auto, is_bare) {
            (false, _) => Sizing::Fixed,
            (true, false) => Sizing::Occupied,
            (true, true) => Sizing::Free,
        };
        self.table_for(position.geometry(), sizing, text, span)
    }

    pub(super) fn table_for(
        &mut self,
        board: Geometry,
        sizing: Sizing,
        text: &Value,
        span: Span,
    ) -> Eval<Layer> {
        self.machine.budget.reserve(text.as_str().len() * 16)?;
        Ok(table::read(text.as_str(), board, sizing)
            .map_err(|(problem, range)| self.point_into(problem, text, range, span))?)
    }

    /// Reads the diagram in a text that came from the code at `span`.
    pub(super) fn diagram(&mut self, text: &Value, span: Span) -> Eval<Diagram> {
        let board = self.machine.position.geometry();
        let auto = self.shell.session.progress.auto;
        self.machine.budget.reserve(text.as_str().len() * 32)?;
        let diagram = diagram::read(&self.world.legend, text.as_str(), board, auto);
        let diagram = diagram.map_err(|(problem, range)| {
            let layer = self
                .world
                .legend
                .layers
                .first()
                .filter(|_| text.as_str()[range.clone()].parse::<u8>().is_ok());
            let problem = layer.into_iter().fold(problem, |problem, layer| {
                problem.note(format!("numbers are read by `setup {layer} from TEXT`"))
            });
            self.point_into(problem, text, range, span)
        })?;
        if diagram.upended && self.shell.admit_warning(span) {
            let [given, declared] = if board.rows_down {
                ["bottom", "top"]
            } else {
                ["top", "bottom"]
            };
            let message = format!(
                "this diagram has row 1 at the {given} and the board has it at the {declared}, so it was turned over"
            );
            self.shell
                .warn(Problem::new(Code::DiagramOrder, message).at(span));
        }
        Ok(diagram)
    }

    /// Places a problem at some bytes of a text: where that was written or read, if that is known,
    /// and otherwise at the code that gave it.
    pub(super) fn point_into(
        &self,
        problem: Problem,
        text: &Value,
        range: Range<usize>,
        span: Span,
    ) -> Problem {
        let before = &text.as_str()[..range.start];
        let line = before.matches('\n').count();
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let Some(origin) = text.as_text().origin() else {
            return problem
                .at(span)
                .note(crate::base::text::place_in(text.as_str(), range));
        };
        let lines_before: usize = self
            .shell
            .environment
            .sources
            .text(origin.span)
            .split_inclusive('\n')
            .take(line)
            .map(str::len)
            .sum();
        let start = origin.span.range().start + lines_before + origin.indent as usize + range.start
            - line_start;
        let problem = problem.at(Span::new(origin.span.source, start..start + range.len()));
        if span.contains(origin.span) {
            problem
        } else {
            problem.note_at("read by", span)
        }
    }
}
