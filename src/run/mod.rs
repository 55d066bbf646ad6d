//! The top level: declarations, commands and their history, input and output, expectations and questions.
//! This is also where a refusal is put into words.

mod command;
mod coverage;
mod declare;
mod describe;
mod expect;
mod input;
mod play;
mod questions;
mod refusal;
mod setup;
mod short;
mod testing;
mod warnings;
mod watch;

pub(crate) use coverage::Coverage;
pub(crate) use describe::{board_and_caption, caption, some_moves};
pub(crate) use input::Input;
pub(crate) use testing::{Blessing, TestCase, Testing};
pub(crate) use watch::{Event, Watcher};

use rand_pcg::Pcg32;

use crate::budget::Budget;
use crate::diagnostic::{Problem, Sources, Span};
use crate::eval::{Eval, Evaluator, Machine, Outer};
use crate::grid::Checkpoint;
use crate::host::Host;
use crate::ir::{Action, Builtin, Command, Effects, Expr, Item, Value, World};
use crate::search;
use warnings::Warnings;

/// All that running changes. A copy of it is a point to come back to.
#[derive(Clone)]
pub(crate) struct State {
    pub world: World,
    pub machine: Machine,
    pub session: Session,
}

/// What the top level keeps besides the position.
#[derive(Clone)]
pub(crate) struct Session {
    /// Where each command that can be undone began.
    history: Vec<Checkpoint>,
    /// Where the latest step began, if that was a move and not an edit.
    pub last_move: Option<Checkpoint>,
    /// Goes up whenever the position is changed.
    pub steps: u64,
    /// `setup` sizes the board.
    auto: bool,
    seed: u64,
    random: Pcg32,
    /// How much of standard input has been read.
    input_at: usize,
    pub printed: bool,
}

impl State {
    pub fn new(budget: Budget, seed: u64) -> Self {
        let (history, random) = (Vec::new(), script_stream(seed));
        let session =
            Session { history, last_move: None, steps: 0, auto: false, seed, random, input_at: 0, printed: false };
        Self { world: World::default(), machine: Machine::new(budget), session }
    }
}

impl Session {
    /// How many commands can be undone.
    pub fn commands(&self) -> usize {
        self.history.len()
    }
}

/// The stream for `random`, which no game of a `simulate` shares.
fn script_stream(seed: u64) -> Pcg32 {
    search::stream(seed, u64::MAX)
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub strict: bool,
    /// `seed` statements are overridden.
    pub fixed_seed: bool,
    /// Without this, each command's journal is dropped at once.
    pub keeps_history: bool,
    pub search: search::Settings,
}

/// Everything outside the [`State`] that a run works with.
pub(crate) struct Surroundings<'s> {
    pub host: &'s mut dyn Host,
    pub sources: &'s mut Sources,
    pub input: &'s mut Input,
    pub settings: &'s Settings,
    pub watcher: Option<&'s mut dyn Watcher>,
    pub testing: Option<&'s mut Testing>,
}

/// Runs a checked program.
pub(crate) fn run<'s>(items: &[Item], state: &'s mut State, surroundings: Surroundings<'s>) -> Result<(), Problem> {
    let mut shell =
        Shell { session: &mut state.session, around: surroundings, warnings: Warnings::default(), test: None };
    let result = shell.items(items, &mut state.world, &mut state.machine);
    shell.sum_up_warnings();
    result
}

struct Shell<'s> {
    session: &'s mut Session,
    around: Surroundings<'s>,
    warnings: Warnings,
    /// The test being run, which keeps its output to itself.
    test: Option<TestCase>,
}

impl Shell<'_> {
    fn items(&mut self, items: &[Item], world: &mut World, machine: &mut Machine) -> Result<(), Problem> {
        for item in items {
            match item {
                Item::Do(statement) => Evaluator::new(world, machine, self).run(std::slice::from_ref(statement))?,
                Item::Declare(declared) => {
                    self.declare(&declared.0, declared.1, world, machine).map_err(|stop| stop.at(declared.1))?
                }
                Item::Test(test) => self.test(test, world, machine),
            }
        }
        Ok(())
    }

    fn print(&mut self, text: &str) -> Result<(), Problem> {
        self.session.printed = true;
        match &mut self.test {
            Some(test) => test.output.push_str(text),
            None => self.around.host.print(text).map_err(|error| Problem::unwritable("standard output", &error))?,
        }
        Ok(())
    }
}

/// The top level at work on one statement.
struct Run<'r, 's> {
    shell: &'r mut Shell<'s>,
    world: &'r World,
    machine: &'r mut Machine,
}

impl Run<'_, '_> {
    #[inline(always)]
    fn eval(&mut self) -> Evaluator<'_> {
        Evaluator::new(self.world, self.machine, self.shell)
    }

    /// The code at a span, cut to fit in a message.
    fn code(&self, span: Span) -> String {
        crate::text::clip(self.shell.around.sources.text(span), 60)
    }

    fn action(&mut self, action: &Action, span: Span) -> Eval<()> {
        match action {
            Action::Board { size, rows_down, wrap } => self.board(size.as_ref(), *rows_down, *wrap, span),
            Action::Print(values) => {
                let mut line = String::new();
                for (n, value) in values.iter().enumerate() {
                    line.push_str(if n > 0 { " " } else { "" });
                    let value = self.eval().value(value)?;
                    self.eval().write(&value, &mut line)?;
                }
                line.push('\n');
                Ok(self.shell.print(&line)?)
            }
            Action::Show => self.show(),
            Action::Seed(seed) => {
                let seed = self.eval().int(seed)? as u64;
                if !self.shell.around.settings.fixed_seed {
                    (self.shell.session.seed, self.shell.session.random) = (seed, script_stream(seed));
                }
                Ok(())
            }
            Action::Undo(count) => self.undo(count.as_ref(), span),
            Action::Why(command, at) => self.why(command, *at),
            Action::Simulate(games) => self.simulate(games),
            Action::Expect(condition) => self.expect(condition),
            Action::ExpectBoard(diagram) => self.expect_board(diagram, span),
            Action::ExpectRefused { command, span, because } => self.expect_refused(command, *span, because.as_ref()),
            Action::ExpectNever { condition, within } => self.expect_never(condition, within.as_ref()),
        }
    }
}

impl Outer for Shell<'_> {
    fn call(
        &mut self,
        world: &World,
        machine: &mut Machine,
        builtin: Builtin,
        args: &[Expr],
        span: Span,
    ) -> Eval<Value> {
        let mut run = Run { shell: self, world, machine };
        match builtin {
            Builtin::ReadInt | Builtin::ReadCell | Builtin::ReadDir | Builtin::ReadWord => {
                run.read_value(builtin, span)
            }
            Builtin::ReadLine | Builtin::ReadLines | Builtin::ReadRest | Builtin::AtEnd | Builtin::File => {
                run.read_text(builtin, args, span)
            }
            _ => run.question(builtin, args, span).map_err(|stop| stop.at(span)),
        }
    }

    fn command(&mut self, world: &World, machine: &mut Machine, command: &Command, span: Span) -> Eval<()> {
        Run { shell: self, world, machine }.make(command, span)
    }

    fn legal(&mut self, world: &World, machine: &mut Machine, command: &Command, span: Span) -> Eval<bool> {
        Run { shell: self, world, machine }.is_legal(command, span)
    }

    fn action(&mut self, world: &World, machine: &mut Machine, action: &Action, span: Span) -> Eval<()> {
        Run { shell: self, world, machine }.action(action, span)
    }

    fn required(&mut self, world: &World, machine: &mut Machine, condition: &Expr) -> Problem {
        let before = machine.position.checkpoint();
        let problem = Run { shell: self, world, machine }.word_refusal(None, before, condition.span);
        let problem = problem.help("outside a rule, a `require` that does not hold stops the script");
        if condition.effects.meets(Effects::READS) { problem } else { problem.figure(String::new()) }
    }
}
