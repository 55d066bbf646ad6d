//! A puzzle's solutions, and why it is not solved.

use super::Run;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::engine::constraints::{Fault, Puzzle};
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::Goal;
use crate::model::grid::{Cell, CellSet, Index};
use crate::model::notation::{Face, drawing};
use crate::model::position::Position;
use crate::model::value::{Move, Value};
use crate::search::Completions;

impl Run<'_, '_> {
    pub(super) fn need_puzzle(&self) -> Result<(), Problem> {
        if self.world.can_be_solved() {
            return Ok(());
        }
        let why = if self.world.turns() > 1 {
            "has players"
        } else {
            "has no `win when`"
        };
        Err(Problem::new(
            Code::BadValue,
            format!("this game {why}, so it is never `solved`"),
        ))
    }

    /// With a place that asks, which they are is drawn from `random`.
    fn completions(
        &mut self,
        question: &'static str,
        goal: Option<Goal>,
        most: usize,
        asker: Option<Span>,
    ) -> Eval<Vec<Vec<Move>>> {
        self.shell.session.progress.has_drawn |= asker.is_some();
        let seed = asker.map(|span| self.up_to(u64::MAX, 0, span));
        self.search(|search| search.completions(question, goal, Completions { most, seed }))
    }

    pub(super) fn solutions(&mut self, most: usize, asker: Option<Span>) -> Eval<Vec<Vec<Move>>> {
        self.need_puzzle()?;
        if self.world.has_constraints() {
            self.completions("solutions", None, most, asker)
        } else {
            self.search(|search| search.solutions(most))
        }
    }

    /// `solve` or `solvable`, with unknowns.
    pub(super) fn complete(&mut self, goal: Goal, wants_way: bool) -> Eval<Value> {
        let way = self
            .completions(
                "solve",
                Some(goal),
                1,
                wants_way.then_some(goal.code.condition.span),
            )?
            .pop();
        if !wants_way {
            return Ok(Value::Bool(way.is_some()));
        }
        let problem = || {
            Problem::new(Code::NoSolution, "there is no solution")
                .figure(self.drawing())
                .help("a given may be wrong, or two constraints may disagree")
        };
        Ok(Value::moves(way.ok_or_else(problem)?))
    }

    fn drawing(&self) -> String {
        drawing::plain(&self.world.legend, &self.machine.position)
    }

    pub(super) fn expect_solvable(&self, is_solvable: bool, span: Span) -> Result<(), Problem> {
        if is_solvable {
            return Ok(());
        }
        Err(self.mention_trust(
            Problem::new(Code::ExpectFailed, "there is no solution")
                .at(span)
                .figure(self.drawing()),
        ))
    }

    /// Adds what a search for `solved` has taken the script's word for.
    pub(super) fn mention_trust(&self, problem: Problem) -> Problem {
        let trusted = self
            .world
            .hopeless
            .front()
            .into_iter()
            .chain(self.world.estimates.front());
        trusted.fold(problem, |problem, trusted| {
            problem.note_at("the search trusted", trusted.span)
        })
    }

    pub(super) fn expect_unique(&mut self, span: Span) -> Eval<()> {
        let ways = self.solutions(2, None)?;
        self.expect_solvable(!ways.is_empty(), span)?;
        let [one, other] = &ways[..] else {
            return Ok(());
        };
        let mut end = |way: &[Move]| {
            self.eval().speculate(|evaluator| {
                way.iter()
                    .try_for_each(|one| evaluator.make_move(one))
                    .map(|()| evaluator.machine.position.snapshot())
            })
        };
        let ends = [end(one)?, end(other)?];

        let world = self.world;
        let geometry = self.machine.position.geometry();
        let differs = |&index: &Index| Face::whole(&ends[0], index) != Face::whole(&ends[1], index);
        let cells = CellSet::of(geometry, geometry.indices().filter(differs));
        let drawn = |end: &Position| drawing::around(&world.legend, end, &cells);
        let mut problem =
            Problem::new(Code::ExpectFailed, "there is more than one solution").at(span);
        if !cells.is_empty() {
            problem = problem.note(format!(
                "these two differ at {}",
                wording::listed(cells.cells(), 12)
            ));
        }
        for (slot, state) in world.declared_states() {
            let [one, other] =
                [&ends[0], &ends[1]].map(|end| world.printer(end).brief(&world.state(end, slot)));
            if one != other {
                problem = problem.note(format!(
                    "`{}` is {one} in one, and {other} in the other",
                    state.name
                ));
            }
        }
        Err(problem
            .figure(drawing::side_by_side(
                ("one", &drawn(&ends[0])),
                ("another", &drawn(&ends[1])),
            ))
            .cells(cells.cells().take(1024))
            .into())
    }

    /// Why the puzzle is not solved, unless it is.
    pub(super) fn unsolved(&mut self, span: Span) -> Eval<Option<Problem>> {
        self.need_puzzle()?;
        if !self.world.has_constraints() {
            let endings = self
                .world
                .endings
                .iter()
                .map(|ending| ending.condition.span);
            let problem = Problem::new(Code::Required, "no `win when` has come true")
                .at(span)
                .figure(self.drawing());
            let problem = endings.fold(problem, |problem, ending| {
                problem.note_at("an ending is at", ending)
            });
            return Ok((!self.eval().is_solved()?).then_some(problem));
        }
        let geometry = self.machine.position.geometry();
        let (problem, cells) = match self.eval().explaining(Evaluator::fault)? {
            None => return Ok(None),
            Some(Fault::Blank(entry)) => (
                Problem::new(
                    Code::Required,
                    format!("{} is blank", geometry.cell(entry.index)),
                )
                .at(span),
                vec![entry.index],
            ),
            Some(Fault::Broken) => {
                let place = self
                    .machine
                    .observer
                    .refused
                    .as_ref()
                    .map_or(span, |refused| refused.span);
                let problem = self.word_refusal(None, self.machine.position.checkpoint(), place);
                let named = problem
                    .cell_names()
                    .iter()
                    .filter_map(|name| geometry.index(Cell::parse(name)?));
                let mut cells = self
                    .eval()
                    .speculate(|evaluator| Puzzle::blame(evaluator, place))?;
                cells.extend(named);
                (problem, cells)
            }
        };
        let cells = CellSet::of(geometry, cells);
        Ok(Some(
            problem
                .figure(drawing::around(
                    &self.world.legend,
                    &self.machine.position,
                    &cells,
                ))
                .cells(cells.cells().take(1024)),
        ))
    }

    pub(super) fn expect_solved(&mut self, span: Span) -> Eval<()> {
        let Some(reason) = self.unsolved(span)? else {
            return Ok(());
        };
        let cells = reason
            .cell_names()
            .iter()
            .filter_map(|name| Cell::parse(name));
        let cells = CellSet::of_cells(self.machine.position.geometry(), cells);
        let problem = Problem::new(
            Code::ExpectFailed,
            format!("it is not solved: {}", reason.message()),
        )
        .at(span);
        let problem = problem
            .figure(drawing::around(
                &self.world.legend,
                &self.machine.position,
                &cells,
            ))
            .cells(cells.cells());
        Err(reason
            .span()
            .filter(|&place| place != span)
            .into_iter()
            .fold(problem, |problem, place| {
                problem.note_at("required at", place)
            })
            .into())
    }

    pub(super) fn why_solved(&mut self, span: Span) -> Eval<()> {
        let words = self
            .unsolved(span)?
            .map_or("it is solved\n".into(), |problem| {
                let cells = problem.cell_names().to_vec();
                let problem = match problem.span().filter(|&place| place != span) {
                    Some(place) if cells.is_empty() => problem.note_at("required at", place),
                    Some(place) => problem
                        .note(format!("it fails on {}", wording::listed(cells, 12)))
                        .note_at("required at", place),
                    None => problem,
                };
                let reason = problem.resolve(self.shell.environment.sources);
                format!(
                    "it is not solved: {}\n{}",
                    reason.message(),
                    reason.details(false)
                )
            });
        Ok(self.shell.print(&words)?)
    }

    /// The case that `lagno test` makes of a level, once it is set up.
    pub(super) fn expect_level(&mut self, number: usize) -> Eval<()> {
        let level = &self.world.levels[number - 1];
        self.need_puzzle().map_err(|problem| {
            problem.help(
                "`lagno test` solves each level; for any other position, write a `fn` and a `test`",
            )
        })?;
        match level.par {
            Some(_) if self.world.has_constraints() => {
                Err(Problem::new(Code::Misplaced, "a puzzle of constraints has no `par`").into())
            }
            None if self.world.has_constraints() => self.expect_unique(level.span),
            None => {
                let is_solvable = !self.solutions(1, None)?.is_empty();
                Ok(self.expect_solvable(is_solvable, level.span)?)
            }
            Some(par) => {
                let way = self.search(|search| search.shortest(None, None))?.way;
                self.expect_solvable(way.is_some(), level.span)?;
                let Some(way) = way.filter(|way| way.len() as u64 != par) else {
                    return Ok(());
                };
                let message = format!(
                    "par is {par}, but the shortest way has {}",
                    wording::counted(way.len(), "move")
                );
                let commands =
                    wording::listed(way.iter().map(|one| one.command(&self.world.legend)), 60);
                Err(Problem::new(Code::ExpectFailed, message)
                    .at(level.span)
                    .figure(self.drawing())
                    .note(format!("it is: {commands}"))
                    .into())
            }
        }
    }
}
