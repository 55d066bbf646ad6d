//! `expect`, in all its forms.

use super::Run;
use super::command::Reason;
use super::describe::changes;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::engine::bytecode::{CommandRequest, Counted};
use crate::engine::eval::{Eval, Frame, Stop};
use crate::engine::tree::Goal;
use crate::model::grid::{CellSet, Geometry, Index, Layer, Shared};
use crate::model::notation::diagram::{self, Diagram};
use crate::model::notation::table::{self, Sizing};
use crate::model::notation::{Content, Face, Legend, drawing};
use crate::model::value::Value;

fn failed(message: impl Into<String>, span: Span) -> Problem {
    Problem::new(Code::ExpectFailed, message).at(span)
}

impl Run<'_, '_> {
    /// For a condition that does not hold, whose witnesses are those after the `first`.
    pub(super) fn unexpected(
        &mut self,
        first: usize,
        reads_board: bool,
        own: Option<Value>,
        span: Span,
    ) -> Problem {
        let witnesses = self.machine.observer.witnesses.split_off(first);
        let values =
            Some(self.word_witnesses(&witnesses).join(", ")).filter(|values| !values.is_empty());
        let message = format!(
            "expected `{}`{}",
            self.code(span),
            values.map_or(String::new(), |values| format!(", but {values}"))
        );
        let mut problem = match own {
            Some(own) => failed(own.as_str(), span).note(message),
            None => failed(message, span),
        };
        if reads_board {
            let cells = CellSet::of_cells(
                self.machine.position.geometry(),
                super::refusal::witnessed_cells(&witnesses),
            );
            problem = problem
                .figure(drawing::around(
                    &self.world.legend,
                    &self.machine.position,
                    &cells,
                ))
                .cells(cells.cells());
        }
        problem
    }

    /// The diagram, or for a layer the table, is given by the code `at`.
    pub(super) fn expect_board(
        &mut self,
        layer: Option<(Shared<Layer>, Span)>,
        text: &Value,
        at: Span,
        is_literal: bool,
        span: Span,
    ) -> Eval<()> {
        let compared = match &layer {
            Some((layer, name)) => self
                .table_for(layer.geometry(), Sizing::Fixed, text, at)
                .map(|table| compare_layer(&self.code(*name), layer, &table, span)),
            None => self
                .diagram(text, at)
                .map(|diagram| self.compare(&diagram, span)),
        };
        let mismatch = match compared {
            Ok(mismatch) => mismatch,
            Err(Stop::Failed(problem)) if problem.code() == Code::BadDiagram => Some(problem),
            Err(stop) => return Err(stop),
        };
        let is_blessing = self
            .shell
            .environment
            .testing
            .as_ref()
            .is_some_and(|testing| testing.blessing.is_some());
        let blessing = self
            .shell
            .environment
            .testing
            .as_mut()
            .and_then(|testing| testing.blessing.as_mut())
            .filter(|_| is_literal);
        let actual = || {
            layer.map_or_else(
                || diagram::write(&self.world.legend, &self.machine.position),
                |layer| table::written(&layer.0),
            )
        };
        match (blessing.is_some_and(|blessing| blessing.accept(at, actual(), mismatch.is_some())), mismatch) {
            (false, Some(problem)) if is_blessing => Err(problem
                .help("--bless rewrites only a diagram that is written out here, in the script under test, and meets one board")
                .into()),
            (false, Some(problem)) => Err(problem.into()),
            _ => Ok(()),
        }
    }

    /// Cells are compared as they print, since that is all that a diagram can say of them.
    fn compare(&self, diagram: &Diagram, span: Span) -> Option<Problem> {
        let legend = &self.world.legend;
        let position = &self.machine.position;
        let geometry = self.machine.position.geometry();
        let given = diagram.geometry;
        let wanted = |index: Index| {
            let (column, line) = geometry.coordinates(index);
            if column < given.width {
                diagram.face(given.at(column, line))
            } else {
                Content::EMPTY.into()
            }
        };
        let found = |index| Face::in_diagram(position, index);
        let boards = |expected: String, cells: &CellSet| {
            drawing::side_by_side(
                ("expected", &expected),
                (
                    "found",
                    &drawing::around_faces(legend, geometry, &found, cells),
                ),
            )
        };
        if given.height != geometry.height || given.width > geometry.width {
            let size = |board: Geometry| format!("{}x{}", board.width, board.height);
            let expected = drawing::around_faces(
                legend,
                given,
                &|index| diagram.face(index),
                &CellSet::new(given),
            );
            let problem = failed(
                format!(
                    "the board is {}, and the diagram {}",
                    size(geometry),
                    size(given)
                ),
                span,
            );
            return Some(problem.figure(boards(expected, &CellSet::new(geometry))));
        }
        let differs = |&index: &Index| {
            let [wanted, found] = [wanted(index), found(index)];
            wanted.entry(legend) != found.entry(legend) || wanted.fences != found.fences
        };
        let cells = CellSet::of(geometry, geometry.indices().filter(differs));
        if cells.is_empty() {
            return None;
        }
        let difference = |index| {
            format!(
                "{} is {}, not {}",
                geometry.cell(index),
                found(index).describe(legend),
                wanted(index).describe(legend)
            )
        };
        let problem = failed(
            format!(
                "the board differs from the diagram at {}",
                wording::listed(cells.cells(), 8)
            ),
            span,
        );
        let problem = cells
            .iter()
            .take(8)
            .fold(problem, |problem, index| problem.note(difference(index)));
        let problem = problem
            .figure(boards(
                drawing::around_faces(legend, geometry, &wanted, &cells),
                &cells,
            ))
            .cells(cells.cells().take(1024));
        Some(problem.help("if the board is right, `lagno test --bless` rewrites the diagram"))
    }

    pub(super) fn expect_refused(
        &mut self,
        command: &CommandRequest,
        frame: Frame,
        because: Option<(Value, Span)>,
    ) -> Eval<()> {
        let before = self.machine.position.checkpoint();
        let span = command.span;
        let refusal = self.suppose(command, frame, Reason::Explain, |this, rejection| {
            if let Some(problem) = rejection.and_then(|rejection| rejection.problem) {
                return Ok(problem);
            }
            let position = &this.machine.position;
            let problem = failed(format!("`{}` is not refused", this.code(span)), span);
            let cells = position.changed_cells(before);
            let problem = changes(this.world, position, before)
                .into_iter()
                .fold(problem, |problem, change| {
                    problem.note(format!("it changes {change}"))
                });
            Err(problem
                .figure(drawing::around(&this.world.legend, position, &cells))
                .cells(cells.cells().take(1024))
                .into())
        })?;
        let code = refusal.code().name();
        let message = refusal.message();
        match because {
            Some((reason, at)) if code != reason.as_str() && !message.contains(reason.as_str()) => {
                let message = format!(
                    "it is refused, but with `{code}`, not for {}: {message}",
                    reason.brief(&self.world.legend)
                );
                Err(failed(message, at)
                    .cells(refusal.cell_names())
                    .help("`because` takes the code, or a part of the message")
                    .into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn expect_never(&mut self, goal: Goal, within: Option<Counted>) -> Eval<()> {
        let condition = &goal.code.condition;
        let most = within
            .map(|within| self.counted(goal.frame, within, "moves"))
            .transpose()?;
        let Some(way) = self.search(|search| search.solve(goal, most))?.way else {
            return Ok(());
        };
        let legend = &self.world.legend;
        let before = self.machine.position.checkpoint();
        let when = if way.is_empty() {
            "now".into()
        } else {
            format!("after {}", wording::counted(way.len(), "move"))
        };
        let mut problem = failed(
            format!("`{}` holds {when}", self.code(condition.span)),
            condition.span,
        );
        if !way.is_empty() {
            let commands: Vec<String> = way.iter().map(|one| one.command(legend)).collect();
            problem = problem.note(format!("a shortest way there:\n{}", commands.join("\n")));
        }
        let figure = self.speculate(|this| -> Eval<String> {
            this.suppose_moves(&Value::moves(way), condition.span)?;
            Ok(drawing::around(
                legend,
                &this.machine.position,
                &this.machine.position.changed_cells(before),
            ))
        })?;
        Err(problem.figure(figure).into())
    }
}

fn compare_layer(name: &str, layer: &Layer, table: &Layer, span: Span) -> Option<Problem> {
    let geometry = layer.geometry();
    let at = |layer: &Layer, index: Index| layer.numbers()[index as usize];
    let cells = CellSet::of(
        geometry,
        geometry
            .indices()
            .filter(|&index| at(layer, index) != at(table, index)),
    );
    let draw = |layer| {
        drawing::around_faces(
            &Legend::default(),
            geometry,
            &|index| Face::of_number(at(layer, index)),
            &cells,
        )
    };
    let difference = |index| {
        format!(
            "{} is {}, not {}",
            geometry.cell(index),
            at(layer, index),
            at(table, index)
        )
    };
    (!cells.is_empty()).then(|| {
        let problem = failed(
            format!(
                "`{name}` differs from the table at {}",
                wording::listed(cells.cells(), 8)
            ),
            span,
        );
        let problem = cells
            .iter()
            .take(8)
            .fold(problem, |problem, index| problem.note(difference(index)));
        let figure = drawing::side_by_side(("expected", &draw(table)), ("found", &draw(layer)));
        problem
            .figure(figure)
            .cells(cells.cells().take(1024))
            .help("if the layer is right, `lagno test --bless` rewrites the table")
    })
}
