//! Top-level commands: all or nothing, skipped, repeated, and undone.
//!
//! A command is made in *steps*: one, or one for each of `xN` or each move of a `play`.
//!
//! 1. `prepare` works out a move's values. If they look at the position, a forced pass comes before
//!    them.
//! 2. `try_step` makes each step. A move that is refused is tried again after a forced pass, if
//!    `eval` says that one is due. Otherwise it is made once more, to gather the reasons.
//! 3. `make` keeps the steps as one entry of the history, or takes them all back.
//!
//! The count of steps made tells each phase whether anything has happened since the last.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Details, Run, Skipping};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::engine::bytecode::{Argument, CommandRequest, Verb};
use crate::engine::eval::{Eval, Frame, ReadyOperation, Stop};
use crate::engine::world::Routine;
use crate::lang::ir::Rule;
use crate::model::grid::Layer;
use crate::model::grid::{Cell, CellSet};
use crate::model::notation::diagram::Diagram;
use crate::model::position::{Checkpoint, Status};
use crate::model::value::{Move, Phrase, Value};

/// Why a command is being tried, which decides whether a refusal is worth putting into words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    Make,
    /// To make it under `try`.
    Attempt,
    /// Only to know whether it is legal.
    Test,
    /// To say what it would do, or why not.
    Explain,
}

/// The end of a command that was refused. The steps before the refused one have been made.
pub(super) struct RefusedCommand {
    /// The script may go on.
    pub skipped: bool,
    /// A warning is due.
    pub warns: bool,
    pub problem: Option<Problem>,
}

pub(super) type Tried = Eval<Option<RefusedCommand>>;

/// One change of the position.
#[derive(Clone, Copy)]
pub(super) enum CommandStep<'s> {
    Edit(ReadyOperation<'s>),
    Move(&'s Routine<Rule>, &'s [Value]),
    Pass,
    Turn(u8),
    Setup(&'s Diagram),
    Fill(u16, &'s Layer),
}

/// A command being tried.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub purpose: Reason,
    pub span: Span,
    /// The rule ends in `else skip`, and that applies.
    pub skips: bool,
}

impl Attempt {
    /// Text that is no move or no diagram is skipped by `try`, and is not `legal`. Elsewhere it is
    /// an error, so that a slip cannot pass for the refusal that a test expects.
    pub fn reject_text(self, problem: Problem) -> Tried {
        match self.purpose {
            Reason::Attempt | Reason::Test => Ok(Some(RefusedCommand {
                skipped: true,
                warns: false,
                problem: Some(problem),
            })),
            Reason::Make | Reason::Explain => Err(problem.into()),
        }
    }
}

#[inline(always)]
fn room_for(args: &[Argument]) -> SmallVec<[Value; 3]> {
    match args.len() {
        few @ ..=3 => SmallVec::from_buf_and_len([const { Value::Nothing }; 3], few),
        many => SmallVec::from_elem(Value::Nothing, many),
    }
}

impl<'r> Run<'r, '_> {
    #[inline(always)]
    pub(super) fn make(&mut self, command: &CommandRequest, frame: Frame) -> Eval<()> {
        if self.make_plainly(command, frame) {
            Ok(())
        } else {
            self.make_fully(command, frame)
        }
    }

    #[inline(never)]
    fn make_fully(&mut self, command: &CommandRequest, frame: Frame) -> Eval<()> {
        let before = self.prepare(command, frame)?;
        let last_move = self.shell.session.progress.last_move;
        let steps = self.shell.session.progress.steps;
        let tried = self.attempt(
            command,
            frame,
            if command.tried {
                Reason::Attempt
            } else {
                Reason::Make
            },
        );
        let session = &mut *self.shell.session;
        let position = &mut self.machine.position;
        // A forced pass is taken back with the move that it was made for.
        let only_passed = session.progress.steps == steps && position.turn != before.turn();
        if only_passed || !matches!(tried, Ok(None | Some(RefusedCommand { skipped: true, .. }))) {
            position.rewind(before);
            session.progress.last_move = last_move;
        } else if !self.shell.environment.settings.keeps_history {
            session.history.forget(position);
            session.progress.last_move = None;
            self.machine.is_final = true;
        } else if session.progress.steps != steps {
            session.history.push(before);
        }
        match tried? {
            Some(RefusedCommand {
                skipped,
                warns,
                problem: Some(problem),
            }) => self.report(problem, skipped, warns, command.span),
            _ => Ok(()),
        }
    }

    /// The usual command of a busy script: one step that succeeds or is skipped in silence, which
    /// nobody watches or will undo. Says whether it was. If not, nothing has changed.
    #[inline(always)]
    fn make_plainly(&mut self, command: &CommandRequest, frame: Frame) -> bool {
        if command.times != 1
            || self.shell.environment.settings.keeps_history
            || self.is_watched()
            || !self.machine.has_no_sets()
        {
            return false;
        }
        let before = self.machine.position.checkpoint();
        let (made, skips) = match command.verb {
            Verb::Operation {
                ref operation,
                has_set: false,
            } => (
                self.step(
                    CommandStep::Edit(ReadyOperation {
                        operation,
                        frame,
                        set: None,
                    }),
                    command.span,
                ),
                false,
            ),
            Verb::Rule {
                ref phrase,
                ref args,
                deferred: None,
                ..
            } if let Some(rule) = self.current_rule(phrase) => {
                // They are words, so there is nothing to drop.
                let mut values = ManuallyDrop::new([const { Value::Nothing }; 4]);
                let Some(values) = values.get_mut(..args.len()) else {
                    return false;
                };
                for (value, &arg) in values.iter_mut().zip(args) {
                    match arg {
                        Argument::Word(kind, word) => {
                            value.replace_with_word(kind, self.machine.operand(frame, word))
                        }
                        Argument::Locate(piece)
                            if let Ok(index) = self
                                .machine
                                .position
                                .locate(self.machine.operand(frame, piece)) =>
                        {
                            *value = Value::Cell(self.machine.position.geometry().cell(index))
                        }
                        _ => return false,
                    }
                }
                (self.eval().make(rule, values).map(drop), rule.skips)
            }
            _ => return false,
        };
        if made.is_ok() && self.machine.budget.spend(1).is_ok() {
            self.shell.session.progress.steps += 1;
        } else {
            self.machine.position.rewind(before);
            if !matches!(made, Err(Stop::Refused)) || !self.skips_silently(command, skips) {
                return false;
            }
        }
        self.shell.session.forget(&mut self.machine.position);
        self.machine.is_final = true;
        true
    }

    /// Whether a command that was refused is done with. If so, its warning has been counted.
    fn skips_silently(&mut self, command: &CommandRequest, skips: bool) -> bool {
        if self.world.has_passes() || self.machine.budget.spend(1).is_err() {
            return false;
        }
        command.tried
            || (skips
                && self.shell.environment.settings.skipping == Skipping::Skips
                && self.shell.count_unshown_warning(command.span))
    }

    /// Works out the values that a move has deferred, and says where the command begins.
    #[inline(always)]
    fn prepare(&mut self, command: &CommandRequest, frame: Frame) -> Eval<Checkpoint> {
        let before = self.machine.position.checkpoint();
        let steps = self.shell.session.progress.steps;
        let Verb::Rule {
            deferred: Some(entry),
            ..
        } = command.verb
        else {
            return Ok(before);
        };
        self.machine.freeze_sets();
        let done = self
            .pass_before_values(command, frame, entry)
            .and_then(|()| self.eval().run_thunk(frame, entry));
        // A function among the values has made commands of its own. Those come first, and are not
        // part of this one.
        if self.shell.session.progress.steps != steps {
            return done.map(|_| self.machine.position.checkpoint());
        }
        done.map(|_| before)
            .inspect_err(|_| self.machine.position.rewind(before))
    }

    /// A forced pass is made before the values are worked out. But to learn that the mover is stuck
    /// costs a look at every move, so where it cannot be told apart, the move is tried first and
    /// the pass only if that is refused.
    fn pass_before_values(
        &mut self,
        command: &CommandRequest,
        frame: Frame,
        entry: u32,
    ) -> Eval<()> {
        let Verb::Rule {
            phrase,
            args,
            repeatable,
            ..
        } = &command.verb
        else {
            return Ok(());
        };
        if !self.world.has_passes() || command.times == 0 {
            return Ok(());
        }
        let rule = self.rule_of(phrase, command.span)?;
        let make = |this: &mut Self| {
            this.eval().run_thunk(frame, entry)?;
            let mut values = room_for(args);
            this.find_values(args, frame, command.span, &mut values)?;
            this.eval().make(rule, &values)
        };
        if !(*repeatable && self.speculate(make).is_ok()) {
            self.eval().pass_if_forced()?;
        }
        Ok(())
    }

    #[cold]
    fn report(&mut self, problem: Problem, skipped: bool, warns: bool, span: Span) -> Eval<()> {
        self.announce(
            span,
            self.code(span),
            Details {
                refusal: Some((&problem, skipped)),
                ..Details::default()
            },
        );
        if !skipped {
            return Err(problem.into());
        }
        if warns {
            self.shell.warn(problem.label("skipped"));
        }
        Ok(())
    }

    /// Tries a command, lets `look` see the result, and takes it back.
    pub(super) fn suppose<T>(
        &mut self,
        command: &CommandRequest,
        frame: Frame,
        purpose: Reason,
        look: impl FnOnce(&mut Self, Option<RefusedCommand>) -> Eval<T>,
    ) -> Eval<T> {
        let before = self.prepare(command, frame)?;
        let seen = self
            .attempt(command, frame, purpose)
            .and_then(|rejection| look(self, rejection));
        self.machine.position.rewind(before);
        seen
    }

    /// Runs `work` unobserved, and then takes back whatever it did to the position.
    pub(super) fn speculate<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let speculation = self.machine.begin_speculation();
        let result = work(self);
        self.machine.end_speculation(speculation);
        result
    }

    pub(super) fn is_legal(&mut self, command: &CommandRequest, frame: Frame) -> Eval<bool> {
        self.suppose(command, frame, Reason::Test, |_, rejection| {
            Ok(rejection.is_none())
        })
    }

    #[inline(always)]
    fn attempt(&mut self, command: &CommandRequest, frame: Frame, purpose: Reason) -> Tried {
        let span = command.span;
        let times = command.times;
        let trial = Attempt {
            purpose,
            span,
            skips: false,
        };
        let set = self.machine.take_operand(matches!(
            command.verb,
            Verb::Operation { has_set: true, .. }
        ));
        match command.verb {
            Verb::Rule {
                ref phrase,
                ref args,
                ..
            } => {
                let rule = self.rule_of(phrase, span)?;
                self.repeat(
                    times,
                    #[inline(always)]
                    |this| {
                        let mut values = room_for(args);
                        if let Some(stray) = this.find_values(args, frame, span, &mut values)? {
                            let message = this.word_off_board(stray);
                            return Ok(Some(RefusedCommand {
                                skipped: trial.purpose == Reason::Attempt,
                                warns: false,
                                problem: Some(Problem::new(Code::OffBoard, message).at(span)),
                            }));
                        }
                        this.try_step(
                            CommandStep::Move(rule, &values),
                            Attempt {
                                skips: rule.skips,
                                ..trial
                            },
                        )
                    },
                )
            }
            Verb::Operation { ref operation, .. } => self.repeat_step(
                times,
                CommandStep::Edit(ReadyOperation {
                    operation,
                    frame,
                    set: set.as_ref(),
                }),
                trial,
            ),
            Verb::Play(moves, at) => {
                let moves = self.machine.value(frame, moves).clone();
                self.repeat(times, |this| this.play(&moves, at, trial))
            }
            Verb::Turn(piece) => {
                let turn = self
                    .world
                    .turn_of(self.machine.operand(frame, piece))
                    .map_err(|problem| problem.at(span))?;
                self.repeat_step(times.min(1), CommandStep::Turn(turn), trial)
            }
            Verb::Setup(layer, text, at) => {
                let text = self.machine.value(frame, text).clone();
                let times = times.min(1);
                let tried = match layer {
                    Some(layer) => self.table(&text, at).and_then(|table| {
                        self.repeat_step(times, CommandStep::Fill(layer, &table), trial)
                    }),
                    None => self.diagram(&text, at).and_then(|diagram| {
                        self.repeat_step(times, CommandStep::Setup(&diagram), trial)
                    }),
                };
                match tried {
                    Err(Stop::Failed(problem)) if problem.code() == Code::BadDiagram => {
                        trial.reject_text(problem)
                    }
                    tried => tried,
                }
            }
            Verb::Pass => self.repeat_step(times, CommandStep::Pass, trial),
        }
    }

    #[inline(never)]
    fn repeat_step(&mut self, times: u32, step: CommandStep, trial: Attempt) -> Tried {
        self.repeat(times, |this| this.try_step(step, trial))
    }

    #[inline(always)]
    fn current_rule(&self, phrase: &Arc<Phrase>) -> Option<&'r Routine<Rule>> {
        let rule = self.world.rules.get(phrase.rule)?;
        Arc::ptr_eq(&rule.phrase, phrase).then_some(rule)
    }

    /// The rule that a phrase belongs to now.
    #[inline]
    pub(super) fn rule_of(&self, phrase: &Arc<Phrase>, span: Span) -> Eval<&'r Routine<Rule>> {
        match self.current_rule(phrase) {
            Some(rule) => Ok(rule),
            None => Err(Problem::new(
                Code::StaleDefinition,
                format!("`{phrase}` has been replaced by a rule whose slots have other types"),
            )
            .at(span)
            .into()),
        }
    }

    /// The values of a move, with each piece that stands for a cell found. It gives a cell that a
    /// set was to have, if that is not on the board.
    #[inline(always)]
    fn find_values(
        &self,
        args: &[Argument],
        frame: Frame,
        span: Span,
        values: &mut [Value],
    ) -> Eval<Option<Cell>> {
        let machine = &*self.machine;
        let mut stray = None;
        for (n, &arg) in args.iter().enumerate() {
            match arg {
                Argument::Word(kind, word) => {
                    values[n].replace_with_word(kind, machine.operand(frame, word))
                }
                Argument::Value(value) => values[n] = machine.value(frame, value).clone(),
                Argument::Listed(list) => {
                    let geometry = machine.position.geometry();
                    let cells = || {
                        machine
                            .value(frame, list)
                            .as_list()
                            .iter()
                            .map(|cell| cell.as_cell())
                    };
                    values[n] = Value::cells(CellSet::of_cells(geometry, cells()));
                    stray = stray.or(cells().find(|&cell| !geometry.contains(cell)));
                }
                Argument::Locate(piece) => {
                    let index = machine
                        .locate(self.world, machine.operand(frame, piece))
                        .map_err(|problem| problem.at(span))?;
                    values[n] = Value::Cell(machine.position.geometry().cell(index));
                }
            }
        }
        Ok(stray)
    }

    #[inline(always)]
    fn repeat(&mut self, times: u32, mut step: impl FnMut(&mut Self) -> Tried) -> Tried {
        let start = self.machine.position.checkpoint();
        for n in 0..times {
            self.machine.budget.spend(1)?;
            // However many steps it has, a command is undone as one, so the journal need not grow
            // with them.
            if n > 0 && n.is_multiple_of(1 << 14) {
                self.machine.position.compact(start);
                self.shell.session.progress.last_move = None;
            }
            if let Some(mut rejection) = step(self)? {
                if times > 1 {
                    rejection.problem = rejection.problem.map(|problem| {
                        problem.reword(|why| format!("at step {} of x{times}, {why}", n + 1))
                    });
                }
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }

    /// Makes one step, or leaves the position as it was.
    #[inline(always)]
    pub(super) fn try_step(&mut self, step: CommandStep, trial: Attempt) -> Tried {
        let before = self.machine.position.checkpoint();
        match self.step(step, trial.span) {
            Ok(()) => {}
            Err(stop) => {
                if let Some(rejection) = self.after_refusal(stop, step, before, trial)? {
                    if matches!(trial.purpose, Reason::Make | Reason::Attempt)
                        && rejection.problem.is_some()
                        && self.is_watched()
                    {
                        self.note_refusal();
                    }
                    return Ok(Some(rejection));
                }
            }
        }
        if matches!(trial.purpose, Reason::Make | Reason::Attempt) {
            self.shell.session.progress.steps += 1;
            self.shell.session.progress.last_move =
                matches!(step, CommandStep::Move(..)).then_some(before);
            if self.is_watched() {
                let values = if let CommandStep::Move(_, values) = step {
                    values
                } else {
                    &[]
                };
                let target = values
                    .iter()
                    .rfind(|value| matches!(value, Value::Cell(_)))
                    .map(Value::as_cell);
                self.announce(
                    trial.span,
                    self.title(step, trial.span),
                    Details {
                        since: Some(before),
                        target,
                        ..Details::default()
                    },
                );
            }
        }
        Ok(None)
    }

    /// `None` if the step could be made after a forced pass, and has been.
    #[inline(never)]
    fn after_refusal(
        &mut self,
        stop: Stop,
        step: CommandStep,
        before: Checkpoint,
        trial: Attempt,
    ) -> Tried {
        let refused = |this: &Self, stop: Stop| match (stop, step) {
            (Stop::Refused, _) => Ok(()),
            (stop, CommandStep::Move(..)) => Err(stop.amend(|problem| match problem.span() {
                Some(at) if !trial.span.contains(at) => problem.note_at(
                    format!("while making `{}` at", this.title(step, trial.span)),
                    trial.span,
                ),
                _ => problem,
            })),
            (stop, _) => Err(stop),
        };
        refused(self, stop)?;
        self.machine.position.rewind(before);
        if self.world.has_passes()
            && matches!(step, CommandStep::Move(..))
            && self.eval().pass_if_forced()?
        {
            let passed = self.machine.position.checkpoint();
            match self.step(step, trial.span) {
                Ok(()) => return Ok(None),
                Err(stop) => refused(self, stop)?,
            }
            self.machine.position.rewind(passed);
        }
        let skipped = trial.purpose == Reason::Attempt
            || (trial.skips && self.shell.environment.settings.skipping == Skipping::Skips);
        let warns =
            trial.purpose == Reason::Make && skipped && self.shell.admit_warning(trial.span);
        let shown = match trial.purpose {
            Reason::Make | Reason::Attempt => !skipped || warns || self.is_watched(),
            purpose => purpose == Reason::Explain,
        };
        let problem = shown.then(|| self.explain(step, trial)).transpose()?;
        // A pass is taken back with the move. Without one, what has been learnt about the status is
        // worth keeping.
        if self.machine.position.checkpoint().turn() != before.turn() {
            self.machine.position.rewind(before);
        }
        Ok(Some(RefusedCommand {
            skipped,
            warns,
            problem,
        }))
    }

    /// Makes a step that was refused once more, this time gathering the reasons. Rules are pure, so
    /// it goes the same way.
    #[cold]
    fn explain(&mut self, step: CommandStep, trial: Attempt) -> Eval<Problem> {
        if let CommandStep::Move(..) = step {
            self.eval().status()?;
        }
        let before = self.machine.position.checkpoint();
        let again = match step {
            CommandStep::Move(rule, values) => self
                .eval()
                .explaining(|evaluator| evaluator.make(rule, values).map(drop)),
            CommandStep::Edit(edit) => self.eval().explaining(|evaluator| {
                evaluator
                    .machine
                    .perform(evaluator.world, edit, &trial.span)
            }),
            CommandStep::Pass
            | CommandStep::Turn(_)
            | CommandStep::Setup(_)
            | CommandStep::Fill(..) => self.step(step, trial.span),
        };
        if let Err(Stop::Failed(problem)) = again {
            return Err(problem.into());
        }
        let problem = self.word_refusal(Some(step), before, trial.span);
        Ok(
            if trial.skips
                && trial.purpose == Reason::Make
                && self.shell.environment.settings.skipping == Skipping::Strict
            {
                problem.note("without --strict, this would be skipped")
            } else {
                problem
            },
        )
    }

    #[inline(always)]
    fn step(&mut self, step: CommandStep, span: Span) -> Eval<()> {
        match step {
            CommandStep::Move(rule, values) => return self.eval().make(rule, values).map(drop),
            CommandStep::Pass => return self.eval().pass(span),
            CommandStep::Edit(edit) => self.machine.perform(self.world, edit, &span)?,
            CommandStep::Turn(turn) => {
                self.machine.position.turn = self
                    .world
                    .first_in(turn, self.world.out(&self.machine.position));
            }
            CommandStep::Setup(diagram) => self.set_up(diagram)?,
            CommandStep::Fill(layer, table) => self.fill(layer, table)?,
        }
        self.machine.position.status = Status::Unknown;
        self.shell
            .start_record(self.world, &mut self.machine.position);
        Ok(())
    }

    fn title(&self, step: CommandStep, span: Span) -> String {
        match step {
            CommandStep::Move(rule, values) => {
                Move::of(&rule.phrase, values).command(&self.world.legend)
            }
            CommandStep::Pass => "pass".into(),
            CommandStep::Setup(_) => "setup".into(),
            CommandStep::Fill(layer, _) => {
                format!("setup {}", self.world.legend.layers[usize::from(layer)])
            }
            CommandStep::Edit(_) | CommandStep::Turn(_) => self.code(span),
        }
    }

    pub(super) fn undo(&mut self, count: i64, span: Span) -> Eval<()> {
        let undone = self.is_watched().then(|| self.machine.position.snapshot());
        let history = &mut self.shell.session.history;
        let Some(kept) = usize::try_from(count)
            .ok()
            .and_then(|count| history.count().checked_sub(count))
        else {
            let message = match history.count() {
                _ if count < 0 => format!("{count} commands cannot be undone"),
                0 => "there is no command to undo".into(),
                made => format!(
                    "only {} can be undone, not {count}",
                    wording::counted(made, "command")
                ),
            };
            return Err(Problem::new(Code::NothingToUndo, message).at(span).into());
        };
        history.undo(kept, &mut self.machine.position);
        self.shell.session.progress.last_move = None;
        self.shell.session.progress.steps += 1;
        self.announce(
            span,
            self.code(span),
            Details {
                undone,
                ..Details::default()
            },
        );
        Ok(())
    }
}
