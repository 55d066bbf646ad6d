//! Top-level commands: all or nothing, skipped, repeated, and undone.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Run;
use crate::diagnostic::{Code, Problem, Span};
use crate::eval::{Deed, Eval, Stop};
use crate::grid::{Checkpoint, Status};
use crate::ir::{Args, Command, Effects, Expr, Move, Phrase, Rule, Slot, Type, Value, Verb};
use crate::notation::diagram::Diagram;
use crate::text;

/// Why a command is being tried, which decides whether a refusal is worth putting into words.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Make,
    /// To make it under `try`.
    Attempt,
    /// Only to know whether it is legal.
    Test,
    /// To say what it would do, or why not.
    Explain,
}

/// The end of a command that was refused. The steps before the refused one have been made.
pub(super) struct Rejection {
    /// The script may go on.
    pub skipped: bool,
    /// A warning is due.
    pub warns: bool,
    pub problem: Option<Problem>,
}

pub(super) type Tried = Eval<Option<Rejection>>;

/// One change of the position.
#[derive(Clone, Copy)]
pub(super) enum Step<'s> {
    Deed(&'s Deed),
    Move(&'s Rule, &'s [Value]),
    Pass,
    Turn(u8),
    Setup(&'s Diagram),
}

/// A command being tried.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    pub purpose: Purpose,
    pub span: Span,
    /// The rule ends in `else skip`, and that applies.
    pub skips: bool,
}

impl Trial {
    /// Text that is no move or no diagram is skipped by `try`, and is not `legal`. Elsewhere it is an error, so that a
    /// slip cannot pass for the refusal that a test expects.
    pub fn reject_text(self, problem: Problem) -> Tried {
        match self.purpose {
            Purpose::Attempt | Purpose::Test => {
                Ok(Some(Rejection { skipped: true, warns: false, problem: Some(problem) }))
            }
            Purpose::Make | Purpose::Explain => Err(problem.into()),
        }
    }
}

type Values = SmallVec<[Value; 4]>;

impl<'r> Run<'r, '_> {
    #[inline]
    pub(super) fn make(&mut self, command: &Command, span: Span) -> Eval<()> {
        if command.args.effects().meets(Effects::MAY_CHANGE_POSITION) {
            return self.make_with_fixed_values(command, span);
        }
        let (before, last_move, steps) =
            (self.machine.position.checkpoint(), self.shell.session.last_move, self.shell.session.steps);
        let tried = self.attempt(command, if command.tried { Purpose::Attempt } else { Purpose::Make }, span);
        let session = &mut *self.shell.session;
        if !matches!(tried, Ok(None | Some(Rejection { skipped: true, .. }))) {
            self.machine.position.rewind(before);
            session.last_move = last_move;
        } else if !self.shell.around.settings.keeps_history {
            self.machine.position.forget();
            session.last_move = None;
        } else if session.steps != steps {
            session.history.push(before);
        }
        match tried? {
            Some(Rejection { skipped, warns, problem: Some(problem) }) => self.report(problem, skipped, warns, span),
            _ => Ok(()),
        }
    }

    /// A function among the values makes commands of its own. Those come first, and are not part of this one.
    #[cold]
    fn make_with_fixed_values(&mut self, command: &Command, span: Span) -> Eval<()> {
        if matches!(command.verb, Verb::Rule(_)) && command.times > 0 {
            return self.make_after_pass(command, span);
        }
        let args = self.eval().fixed(&command.args)?;
        self.make(&Command { args, verb: command.verb.clone(), ..*command }, span)
    }

    /// The same for a move, whose values are worked out as if a forced pass had been made, unless they make commands.
    fn make_after_pass(&mut self, command: &Command, span: Span) -> Eval<()> {
        let (before, steps) = (self.machine.position.checkpoint(), self.shell.session.steps);
        let passed = !command.args.effects().meets(Effects::CHANGES_POSITION) && self.eval().pass_if_forced()?;
        let args = self.eval().fixed(&command.args);
        if passed && self.shell.session.steps == steps {
            self.machine.position.rewind(before);
        }
        self.make(&Command { args: args?, verb: command.verb.clone(), ..*command }, span)
    }

    #[cold]
    fn report(&mut self, problem: Problem, skipped: bool, warns: bool, span: Span) -> Eval<()> {
        self.announce(span, self.code(span), None, Some((&problem, skipped)));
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
        command: &Command,
        purpose: Purpose,
        span: Span,
        look: impl FnOnce(&mut Self, Option<Rejection>) -> Eval<T>,
    ) -> Eval<T> {
        let before = self.machine.position.checkpoint();
        let seen = self.attempt(command, purpose, span).and_then(|rejection| look(self, rejection));
        self.machine.position.rewind(before);
        seen
    }

    pub(super) fn is_legal(&mut self, command: &Command, span: Span) -> Eval<bool> {
        self.suppose(command, Purpose::Test, span, |_, rejection| Ok(rejection.is_none()))
    }

    #[inline(always)]
    fn attempt(&mut self, command: &Command, purpose: Purpose, span: Span) -> Tried {
        let trial = Trial { purpose, span, skips: false };
        match &command.verb {
            Verb::Rule(phrase) => self.attempt_move(command, self.rule_of(phrase, span)?, trial),
            _ => self.attempt_other(command, trial),
        }
    }

    fn attempt_other(&mut self, command: &Command, trial: Trial) -> Tried {
        let span = trial.span;
        let value_span = if let Args::Computed(exprs) = &command.args { exprs[0].span } else { span };
        match &command.verb {
            Verb::Op(op) => {
                let deed = self.eval().prepare(*op, &command.args, span)?;
                self.repeat(command.times, |this| this.try_step(Step::Deed(&deed), trial))
            }
            Verb::Play => {
                let moves = self.eval().arg(&command.args, 0)?;
                self.repeat(command.times, |this| this.play(&moves, value_span, trial))
            }
            Verb::Turn => {
                let piece = self.eval().arg(&command.args, 0)?.as_piece();
                let turn = self.eval().turn_of(piece, span)?;
                self.repeat(command.times.min(1), |this| this.try_step(Step::Turn(turn), trial))
            }
            Verb::Setup => {
                let text = self.eval().arg(&command.args, 0)?;
                let diagram = match self.diagram(&text, value_span) {
                    Err(Stop::Failed(problem)) if problem.code() == Code::BadDiagram => {
                        return trial.reject_text(problem);
                    }
                    read => read?,
                };
                self.repeat(command.times.min(1), |this| this.try_step(Step::Setup(&diagram), trial))
            }
            Verb::Pass | Verb::Rule(_) => self.repeat(command.times, |this| this.try_step(Step::Pass, trial)),
        }
    }

    /// The rule that a phrase belongs to now.
    #[inline]
    pub(super) fn rule_of(&self, phrase: &Arc<Phrase>, span: Span) -> Eval<&'r Rule> {
        match self.world.rules.get(phrase.rule) {
            Some(rule) if Arc::ptr_eq(&rule.phrase, phrase) => Ok(rule),
            _ => Err(Problem::new(
                Code::StaleDefinition,
                format!("`{phrase}` has been replaced by a rule whose slots have other types"),
            )
            .at(span)
            .into()),
        }
    }

    /// A forced pass is made before the values are worked out. But to learn that the mover is stuck costs a look at
    /// every move, so where it cannot be told apart, the move is tried first and the pass only if that is refused.
    #[inline(always)]
    fn attempt_move(&mut self, command: &Command, rule: &Rule, trial: Trial) -> Tried {
        let trial = Trial { skips: rule.skips, ..trial };
        if self.world.stuck.is_none()
            && command.times > 0
            && command.args.effects().meets(Effects::READS.with(Effects::ASKS).with(Effects::CALLS))
        {
            return self.attempt_after_pass(command, rule, trial);
        }
        self.attempt_with_values(command, rule, trial)
    }

    #[inline(never)]
    fn attempt_after_pass(&mut self, command: &Command, rule: &Rule, trial: Trial) -> Tried {
        let before = self.machine.position.checkpoint();
        if !command.args.effects().meets(Effects::UNREPEATABLE) {
            let coverage = self.machine.coverage.take();
            let values = self.values(&command.args, rule).and_then(|values| self.located(rule, &values, trial.span));
            let made = values.and_then(|values| self.eval().make(rule, &values));
            self.machine.position.rewind(before);
            self.machine.coverage = coverage;
            if made.is_ok() {
                return self.attempt_with_values(command, rule, trial);
            }
        }
        self.eval().pass_if_forced()?;
        let passed = self.machine.position.checkpoint();
        let tried = self.attempt_with_values(command, rule, trial)?;
        if tried.is_some() && self.machine.position.checkpoint() == passed {
            self.machine.position.rewind(before);
        }
        Ok(tried)
    }

    #[inline(always)]
    fn attempt_with_values(&mut self, command: &Command, rule: &Rule, trial: Trial) -> Tried {
        // Judge scripts make millions of moves by one direction, which needs no list.
        if let [Slot { ty: Type::Dir, .. }] = rule.slots[..] {
            let dir = [self.eval().arg(&command.args, 0)?];
            let tried = self.repeat(
                command.times,
                #[inline(always)]
                |this| this.try_step(Step::Move(rule, &dir), trial),
            );
            dir.into_iter().for_each(Value::discard);
            return tried;
        }
        let values = self.values(&command.args, rule)?;
        let locates = rule
            .slots
            .iter()
            .zip(&values)
            .any(|(slot, value)| slot.ty == Type::Cell && matches!(value, Value::Piece(_)));
        self.repeat(command.times, |this| match locates {
            true => this
                .located(rule, &values, trial.span)
                .and_then(|values| this.try_step(Step::Move(rule, &values), trial)),
            false => this.try_step(Step::Move(rule, &values), trial),
        })
    }

    #[inline(always)]
    fn values(&mut self, args: &Args, rule: &Rule) -> Eval<Values> {
        let mut values = Values::new();
        for (n, slot) in rule.slots.iter().enumerate() {
            let value = self.eval().arg(args, n)?;
            values.push(if slot.ty == Type::Cells { self.eval().as_cells(&value) } else { value });
        }
        Ok(values)
    }

    /// The values, with each piece that stands for a cell found.
    fn located(&mut self, rule: &Rule, values: &[Value], span: Span) -> Eval<Values> {
        let evaluator = self.eval();
        let locate = |(slot, value): (&Slot, &Value)| {
            if slot.ty == Type::Cell { evaluator.locate(value, span).map(Value::Cell) } else { Ok(value.clone()) }
        };
        rule.slots.iter().zip(values).map(locate).collect()
    }

    #[inline(always)]
    fn repeat(&mut self, times: u32, mut step: impl FnMut(&mut Self) -> Tried) -> Tried {
        let start = self.machine.position.checkpoint();
        for n in 0..times {
            self.machine.budget.spend(1)?;
            // However many steps it has, a command is undone as one, so the journal need not grow with them.
            if n > 0 && n.is_multiple_of(1 << 14) {
                self.machine.position.compact(start);
                self.shell.session.last_move = None;
            }
            if let Some(mut rejection) = step(self)? {
                if times > 1 {
                    rejection.problem = rejection
                        .problem
                        .map(|problem| problem.reword(|why| format!("at step {} of x{times}, {why}", n + 1)));
                }
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }

    /// Makes one step, or leaves the position as it was.
    #[inline(always)]
    pub(super) fn try_step(&mut self, step: Step, trial: Trial) -> Tried {
        let before = self.machine.position.checkpoint();
        match self.step(step, trial.span) {
            Ok(()) => {}
            Err(stop) => {
                if let Some(rejection) = self.after_refusal(stop, step, before, trial)? {
                    return Ok(Some(rejection));
                }
            }
        }
        if matches!(trial.purpose, Purpose::Make | Purpose::Attempt) {
            self.shell.session.steps += 1;
            self.shell.session.last_move = matches!(step, Step::Move(..)).then_some(before);
            if self.is_watched() {
                self.announce(trial.span, self.title(step, trial.span), Some(before), None);
            }
        }
        Ok(None)
    }

    /// `None` if the step could be made after a forced pass, and has been.
    #[inline(never)]
    fn after_refusal(&mut self, stop: Stop, step: Step, before: Checkpoint, trial: Trial) -> Tried {
        let refused = |this: &Self, stop: Stop| match (stop, step) {
            (Stop::Refused, _) => Ok(()),
            (stop, Step::Move(..)) => Err(stop.amend(|problem| match problem.span() {
                Some(at) if !trial.span.contains(at) => {
                    problem.note_at(format!("while making `{}` at", this.title(step, trial.span)), trial.span)
                }
                _ => problem,
            })),
            (stop, _) => Err(stop),
        };
        refused(self, stop)?;
        self.machine.position.rewind(before);
        if self.world.stuck.is_none() && matches!(step, Step::Move(..)) && self.eval().pass_if_forced()? {
            let passed = self.machine.position.checkpoint();
            match self.step(step, trial.span) {
                Ok(()) => return Ok(None),
                Err(stop) => refused(self, stop)?,
            }
            self.machine.position.rewind(passed);
        }
        let skipped = trial.purpose == Purpose::Attempt || (trial.skips && !self.shell.around.settings.strict);
        let warns = trial.purpose == Purpose::Make && skipped && self.shell.admit_warning(trial.span);
        let shown = match trial.purpose {
            Purpose::Make | Purpose::Attempt => !skipped || warns || self.is_watched(),
            purpose => purpose == Purpose::Explain,
        };
        let problem = shown.then(|| self.explain(step, trial)).transpose()?;
        // A pass is taken back with the move. Without one, what has been learnt about the status is worth keeping.
        if self.machine.position.checkpoint().turn() != before.turn() {
            self.machine.position.rewind(before);
        }
        Ok(Some(Rejection { skipped, warns, problem }))
    }

    /// Makes a step that was refused once more, this time gathering the reasons. Rules are pure, so it goes the same way.
    #[cold]
    fn explain(&mut self, step: Step, trial: Trial) -> Eval<Problem> {
        if let Step::Move(..) = step {
            self.eval().status()?;
        }
        let before = self.machine.position.checkpoint();
        self.machine.explaining = true;
        let again = self.step(step, trial.span);
        self.machine.explaining = false;
        if let Err(Stop::Failed(problem)) = again {
            return Err(problem.into());
        }
        let problem = self.word_refusal(Some(step), before, trial.span);
        Ok(if trial.skips && trial.purpose == Purpose::Make && self.shell.around.settings.strict {
            problem.note("without --strict, this would be skipped")
        } else {
            problem
        })
    }

    #[inline(always)]
    fn step(&mut self, step: Step, span: Span) -> Eval<()> {
        match step {
            Step::Move(rule, values) => return self.eval().make(rule, values).map(drop),
            Step::Pass => return self.eval().pass(span),
            Step::Deed(deed) => self.eval().perform(deed, span)?,
            Step::Turn(turn) => self.machine.position.turn = turn,
            Step::Setup(diagram) => self.set_up(diagram)?,
        }
        self.machine.position.status = Status::Unknown;
        Ok(())
    }

    fn title(&self, step: Step, span: Span) -> String {
        match step {
            Step::Move(rule, values) => Move::Rule(rule.phrase.clone(), values.to_vec()).command(&self.world.legend),
            Step::Pass => "pass".into(),
            Step::Setup(_) => "setup".into(),
            Step::Deed(_) | Step::Turn(_) => self.code(span),
        }
    }

    pub(super) fn undo(&mut self, count: Option<&Expr>, span: Span) -> Eval<()> {
        let count = count.map_or(Ok(1), |count| self.eval().int(count))?;
        let history = &mut self.shell.session.history;
        let Some(kept) = usize::try_from(count).ok().and_then(|count| history.len().checked_sub(count)) else {
            let message = match history.len() {
                _ if count < 0 => format!("{count} commands cannot be undone"),
                0 => "there is no command to undo".into(),
                made => format!("only {} can be undone, not {count}", text::counted(made, "command")),
            };
            return Err(Problem::new(Code::NothingToUndo, message).at(span).into());
        };
        if let Some(first) = history.drain(kept..).next() {
            self.machine.position.rewind(first);
        }
        self.shell.session.last_move = None;
        self.shell.session.steps += 1;
        self.announce(span, self.code(span), None, None);
        Ok(())
    }
}
