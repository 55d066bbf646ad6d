//! Puts a refusal into words, and draws the cells that it is about.

use super::command::CommandStep;
use super::{Run, caption, some_moves};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::engine::bytecode::Expected;
use crate::engine::eval::{Cause, OutOfDomain, Refused, Witness};
use crate::lang::ir::{Rule, Tier};
use crate::model::grid::{Cell, CellSet, Dir, Index, Piece};
use crate::model::notation::drawing;
use crate::model::ops::{self, Refusal};
use crate::model::position::Checkpoint;
use crate::model::value::{Move, Type, Value};

/// A message, and the cells that it is about.
type Words = (String, Vec<Cell>);

impl Run<'_, '_> {
    /// The position is still as the refused step left it, which is what the words describe. It is
    /// then rewound to `before`, which is what the drawing shows.
    pub(super) fn word_refusal(
        &mut self,
        step: Option<CommandStep>,
        before: Checkpoint,
        span: Span,
    ) -> Problem {
        let Refused {
            cause,
            span: refuser,
        } = self.machine.observer.refused.take().unwrap_or(Refused {
            cause: Cause::GameOver,
            span,
        });
        let mover = self.world.player_name(before.turn());
        let (message, mut cells) = match &cause {
            Cause::Operation(refusal) => self.word_operation(refusal),
            Cause::NotAllowed(Some(reason)) => self.word_out_of_domain(reason),
            Cause::NotAllowed(None) => ("this value is not allowed".into(), Vec::new()),
            Cause::Required {
                message: Some(message),
                ..
            } => (message.as_str().into(), Vec::new()),
            Cause::Required { witnesses, .. } => {
                let condition = self.code(refuser);
                let values = Some(self.word_witnesses(witnesses).join(", "))
                    .filter(|values| !values.is_empty());
                let condition = condition
                    .strip_prefix("require")
                    .unwrap_or(&condition)
                    .trim_start();
                (
                    format!(
                        "`{condition}` does not hold{}",
                        values.map_or(String::new(), |values| format!(": {values}"))
                    ),
                    Vec::new(),
                )
            }
            Cause::Weightless => (
                "this move has a weight of 0, so it cannot happen".into(),
                Vec::new(),
            ),
            Cause::Forced(Tier::Chance) => {
                ("chance is to move, so no player can".into(), Vec::new())
            }
            Cause::Forced(_) => ("a forced move is legal, so no other is".into(), Vec::new()),
            Cause::GameOver => (
                format!("the game is over: {}", caption(&mut self.eval())),
                Vec::new(),
            ),
            Cause::CannotPass if self.world.has_passes() => (
                format!("{mover} has a move, and so cannot pass"),
                Vec::new(),
            ),
            Cause::CannotPass => ("this game has no passes".into(), Vec::new()),
        };
        let record = self
            .machine
            .position
            .record
            .as_ref()
            .filter(|_| matches!(cause, Cause::Required { repeats: true, .. }));
        let repeated = record.and_then(|record| record.repeats(step.is_some()).next());
        self.machine.position.rewind(before);
        if let (Some(CommandStep::Move(_, values)), true) = (step, cells.is_empty()) {
            cells.extend(
                values
                    .iter()
                    .filter(|value| matches!(value, Value::Cell(_)))
                    .map(Value::as_cell),
            );
        }
        if let Cause::Required { witnesses, .. } = &cause {
            cells.extend(
                witnessed_cells(witnesses)
                    .filter(|cell| !cells.contains(cell))
                    .collect::<Vec<_>>(),
            );
        }
        cells.retain(|&cell| cell != Cell::OUTSIDE);

        let marked = CellSet::of_cells(self.machine.position.geometry(), cells.iter().copied());
        let in_the_way = match (step, &cause) {
            (Some(CommandStep::Move(_, values)), Cause::Required { .. } | Cause::NotAllowed(_)) => {
                super::fences::in_the_way(self.world, &self.machine.position, values)
            }
            _ => None,
        };
        let hole = cells.iter().find_map(|&cell| self.word_row_of_hole(cell));
        let in_the_way = in_the_way.filter(|words| !message.contains(words));
        let mut problem = Problem::new(cause.code(), message).at(span).cells(cells);
        if cause.is_said() {
            problem = problem.said_by_script();
        }
        if let Some(words) = in_the_way.or(hole) {
            problem = problem.note(words);
        }
        if let Cause::Operation(Refusal::Fenced { .. }) = cause {
            problem = problem.help("take it down first, with `clear FENCE from CELLS toward DIR`, or write `try` before this");
        }
        problem = problem.figure(drawing::around(
            &self.world.legend,
            &self.machine.position,
            &marked,
        ));
        problem = match repeated {
            Some((0, _)) => problem.note("the board stood so at the start"),
            Some((moves, _)) if self.world.players.is_empty() => {
                problem.note(format!("the board stood so after move {moves}"))
            }
            Some((moves, player)) => problem.note(format!(
                "the board stood so after move {moves}, by {}",
                self.world.player_name(player)
            )),
            None => problem,
        };
        problem = match cause {
            Cause::Forced(tier) => {
                let forcing = self
                    .world
                    .tier(tier)
                    .next()
                    .map_or(refuser, |rule| rule.header);
                problem.note_at(
                    if tier == Tier::Chance {
                        "the chance rule is at"
                    } else {
                        "the forced rule is at"
                    },
                    forcing,
                )
            }
            Cause::GameOver | Cause::CannotPass => problem,
            _ if span.contains(refuser) || refuser.contains(span) => problem,
            _ => problem.note_at("refused at", refuser),
        };
        match step {
            Some(CommandStep::Move(rule, values)) => self.advise(problem, Some((rule, values))),
            Some(CommandStep::Pass) => self.advise(problem, None),
            _ => problem,
        }
    }

    /// Says what could be played instead.
    fn advise(&mut self, problem: Problem, refused: Option<(&Rule, &[Value])>) -> Problem {
        let legend = &self.world.legend;
        let (mut moves, complete) = some_moves(&mut self.eval());
        if moves.is_empty() {
            return if complete && problem.code() != Code::GameOver {
                problem.help("no move is legal here")
            } else {
                problem
            };
        }
        let these = if complete { "legal" } else { "some legal" };
        if let Some((rule, values)) = refused {
            // Most useful are the moves that differ only in the last value; then those that share
            // the most.
            let shared = |one: &Move| match one {
                Move::Rule(phrase, theirs, _) if *phrase == rule.phrase => {
                    1 + theirs
                        .iter()
                        .zip(values)
                        .take_while(|(a, b)| a == b)
                        .count()
                }
                _ => 0,
            };
            let most = moves.iter().map(shared).max().unwrap_or(0);
            if most == values.len() && most > 0 {
                let last = moves
                    .iter()
                    .filter(|one| shared(one) == most)
                    .filter_map(|one| {
                        if let Move::Rule(_, theirs, _) = one {
                            theirs.last()
                        } else {
                            None
                        }
                    });
                let noun = match rule.slots[most - 1].ty {
                    Type::Cell => "cells",
                    Type::Dir => "directions",
                    _ => "values",
                };
                return problem.help(format!(
                    "{these} {noun} here: {}",
                    wording::listed(last.map(|value| value.brief(legend)), 24)
                ));
            }
            moves.sort_by_key(|one| std::cmp::Reverse(shared(one)));
        }
        problem.help(format!(
            "{these} moves: {}",
            wording::listed(
                moves.iter().map(|one| format!("`{}`", one.command(legend))),
                6
            )
        ))
    }

    fn word_operation(&self, refusal: &Refusal) -> Words {
        let position = &self.machine.position;
        let geometry = self.machine.position.geometry();
        let cell = |index: Index| geometry.cell(index);
        let name = |index: Index| self.world.legend.piece_name(position.piece(index));
        let it = |index: Index| format!("the {} on {}", name(index), cell(index));
        let row = |from: Index, dir: Dir, last: Index| -> Vec<Cell> {
            let length = geometry
                .walk(from, dir)
                .position(|index| index == last)
                .map_or(0, |before| before + 1);
            [from]
                .into_iter()
                .chain(geometry.walk(from, dir).take(length))
                .map(cell)
                .collect()
        };
        match *refusal {
            Refusal::Occupied(index) => (
                format!("{} is not empty: it holds {}", cell(index), name(index)),
                vec![cell(index)],
            ),
            Refusal::OffBoard(beyond) => (self.word_off_board(beyond), vec![beyond]),
            Refusal::NoPiece(index) => (
                format!("there is no piece on {}", cell(index)),
                vec![cell(index)],
            ),
            Refusal::NotOnBoard(piece) => (
                format!(
                    "there is no {} on the board",
                    self.world.legend.piece_name(piece)
                ),
                Vec::new(),
            ),
            Refusal::Fenced { fence, at, side } => {
                let words =
                    super::fences::lying(self.world, geometry, fence, at, side) + " already";
                (
                    words,
                    [at].into_iter()
                        .chain(geometry.step(at, side.dir()))
                        .map(cell)
                        .collect(),
                )
            }
            Refusal::TooFew { from, count } => {
                let held = wording::counted(position.pile(from).len(), "piece");
                (
                    format!("{} holds {held}, so {count} cannot be carried", cell(from)),
                    vec![cell(from)],
                )
            }
            Refusal::NoFlips { from, ref runs } => self.word_no_flips(from, runs),
            Refusal::StepOffBoard { from, dir } => (
                format!("{} would step off the {}", it(from), self.exit(from, dir)),
                vec![cell(from)],
            ),
            Refusal::PushOffBoard { from, dir, last } => (
                format!(
                    "{} would be pushed off the {}",
                    it(last),
                    self.exit(last, dir)
                ),
                row(from, dir, last),
            ),
            Refusal::Immovable { from, dir, at } => (
                format!("{} is in the way, and cannot be pushed", it(at)),
                row(from, dir, at),
            ),
            Refusal::InTheWay { from, at } => (
                format!("{} is in the way of {}", it(at), it(from)),
                vec![cell(from), cell(at)],
            ),
            Refusal::TooMany {
                from,
                dir,
                at,
                most,
            } => (
                format!(
                    "{} is in the way: at most {} can be pushed",
                    it(at),
                    wording::counted(most.max(0), "piece")
                ),
                row(from, dir, at),
            ),
        }
    }

    pub(super) fn word_off_board(&self, cell: Cell) -> String {
        let geometry = self.machine.position.geometry();
        let what = if cell == Cell::OUTSIDE {
            "this cell".into()
        } else {
            cell.to_string()
        };
        if geometry.is_shaped() {
            return format!("{what} is not on this board");
        }
        format!(
            "{what} is off the {}x{} board",
            geometry.width, geometry.height
        )
    }

    /// Where the cells are, in the row of one that is missing.
    fn word_row_of_hole(&self, hole: Cell) -> Option<String> {
        let geometry = self.machine.position.geometry();
        if !geometry.surrounds(hole) || geometry.contains(hole) {
            return None;
        }
        let cells = geometry
            .indices_in(geometry.line_of(hole.row))
            .map(|index| geometry.cell(index));
        let cells = Some(wording::listed(cells, 12)).filter(|cells| !cells.is_empty());
        Some(format!(
            "row {} has {}",
            hole.row,
            cells.as_deref().unwrap_or("no cells")
        ))
    }

    /// The edge or corner that a step crosses.
    fn exit(&self, from: Index, dir: Dir) -> String {
        let geometry = self.machine.position.geometry();
        if geometry.is_shaped() {
            return if geometry.has_paths() {
                "paths"
            } else {
                "board"
            }
            .into();
        }
        let leaves = |part: Dir| geometry.step(from, part).is_none();
        let vertical =
            leaves(Dir { right: 0, ..dir }).then_some(if dir.up > 0 { "top" } else { "bottom" });
        let horizontal =
            leaves(Dir { up: 0, ..dir }).then_some(if dir.right > 0 { "right" } else { "left" });
        match (vertical, horizontal) {
            (Some(vertical), Some(horizontal)) => format!("{vertical} {horizontal} corner"),
            _ => format!("{} edge", vertical.or(horizontal).unwrap_or("board's")),
        }
    }

    fn word_no_flips(&self, from: Index, runs: &[ops::FlipRun]) -> Words {
        let position = &self.machine.position;
        let geometry = self.machine.position.geometry();
        let legend = &self.world.legend;
        let own = legend.piece_name(position.piece(from));
        let mut cells = vec![geometry.cell(from)];
        let mut reasons = Vec::new();
        for run in runs {
            let members: Vec<Index> = geometry.walk(from, run.dir).take(run.length).collect();
            let obstacle = match run.end.map(|end| (geometry.cell(end), position.piece(end))) {
                Some((end, Piece::NONE)) => format!("the empty {end}"),
                Some((end, piece)) => format!("the {} on {end}", legend.piece_name(piece)),
                None if geometry.is_shaped() => "the end of its line".into(),
                None if geometry.wrap => "its own start".into(),
                None => format!("the {}", self.exit(members[members.len() - 1], run.dir)),
            };
            let named = wording::listed(members.iter().map(|&index| geometry.cell(index)), 6);
            // On a narrow wrapped board, several directions go through the same cells.
            let reason = format!(
                "the run {named} meets {obstacle} instead of {}",
                wording::with_article(own)
            );
            if !reasons.contains(&reason) {
                reasons.push(reason);
                cells.extend(
                    members
                        .into_iter()
                        .chain(run.end)
                        .map(|index| geometry.cell(index)),
                );
            }
        }
        let why = if runs.is_empty() {
            "no opposing piece is next to it".into()
        } else {
            reasons.join("; ")
        };
        (
            format!("{own} on {} flips nothing: {why}", geometry.cell(from)),
            cells,
        )
    }

    fn word_out_of_domain(
        &self,
        OutOfDomain {
            value,
            expected,
            span,
            allowed,
        }: &OutOfDomain,
    ) -> Words {
        let position = &self.machine.position;
        let legend = &self.world.legend;
        let given = value.brief(legend);
        let mover = self.world.player_name(position.turn);
        let cell = if let Value::Cell(cell) = *value {
            Some(cell)
        } else {
            None
        };
        let held = cell
            .and_then(|cell| position.geometry().index(cell))
            .map(|index| position.piece(index));
        let holding = |piece| {
            if piece == Piece::NONE {
                "is empty".into()
            } else {
                format!("holds {}", legend.piece_name(piece))
            }
        };
        let message = match (*expected, held) {
            (Expected::Said, _) => allowed.as_str().into(),
            (Expected::Mover, _) => format!("it is {mover}'s turn"),
            (Expected::Single, _) => format!(
                "{given} is not allowed here, only {}",
                allowed.brief(legend)
            ),
            (_, None) if let Some(cell) = cell => self.word_off_board(cell),
            (Expected::Empty, Some(piece)) => {
                format!("{given} is not empty: it {}", holding(piece))
            }
            (Expected::Mine, Some(piece)) => {
                format!("{given} {}, and it is {mover}'s turn", holding(piece))
            }
            (Expected::Kind(kind), Some(piece)) => {
                format!(
                    "{given} {}, not {}",
                    holding(piece),
                    legend.piece_name(kind)
                )
            }
            (Expected::Range, _) if let [low, high] = allowed.as_list().words() => {
                format!("{given} is not in {low}..{high}")
            }
            _ => {
                let code = self.code(*span);
                let allowed = allowed.brief(legend);
                if *expected == Expected::Constant && code.starts_with('[') {
                    format!("{given} is not in {allowed}")
                } else {
                    format!("{given} is not in `{code}`, which is {allowed}")
                }
            }
        };
        (message, cell.into_iter().collect())
    }

    /// `count(B) is 4`, for each part of a condition whose value says more than its code.
    pub(super) fn word_witnesses(&self, witnesses: &[Witness]) -> Vec<String> {
        let mut words = Vec::new();
        for (span, value) in witnesses {
            let code = self.code(*span);
            let value = self.world.printer(&self.machine.position).brief(value);
            let line = format!("`{code}` is {value}");
            if code != value && !words.contains(&line) {
                words.push(line);
            }
        }
        words
    }
}

pub(super) fn witnessed_cells(witnesses: &[Witness]) -> impl Iterator<Item = Cell> {
    witnesses.iter().filter_map(|witness| {
        if let Value::Cell(cell) = witness.1 {
            Some(cell)
        } else {
            None
        }
    })
}
