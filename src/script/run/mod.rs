//! The top level: declarations, commands and their history, input and output, expectations and
//! questions. This is also where a refusal is put into words.
//!
//! A [`Runtime`] lasts as long as its interpreter: the world, the machine with its position, and
//! the [`Session`]. For one source, a `Shell` joins the session to the [`Environment`]. Each time
//! that the machine asks something of the top level, a `Run` joins that shell to the world and the
//! machine, and does it.

mod board;
mod caption;
mod chain;
mod choices;
mod command;
mod coverage;
mod declare;
mod describe;
mod expect;
mod fences;
mod history;
mod input;
mod play;
mod puzzles;
mod questions;
mod random;
mod refusal;
mod savepoint;
mod setup;
mod short;
mod sight;
mod simulate;
mod testing;
mod warnings;
mod watch;

use crate::base::budget::Budget;
use crate::base::diagnostic::{Problem, SourceId, Sources, Span};
use crate::engine::bytecode::{CommandRequest, Emitter, Request, Site};
use crate::engine::eval::{Args, Eval, Evaluator, Frame, Machine, Stop, TopLevel};
use crate::engine::tree;
use crate::engine::world::World;
use crate::lang::ir::Io;
use crate::lang::ir::Item;
use crate::model::position::{Checkpoint, MoveKind, Position};
use crate::model::value::Value;
use crate::script::host::Host;
use crate::search;
pub(crate) use caption::Caption;
pub(crate) use choices::{Choice, Choices};
pub(crate) use coverage::Coverage;
#[cfg(feature = "page")]
pub(crate) use describe::try_some_moves;
pub(crate) use describe::{board_and_caption, caption, some_moves};
use history::History;
pub(crate) use input::Input;
pub(crate) use savepoint::Saved;
pub(crate) use sight::{in_order, view_text, what_happened};
pub(crate) use simulate::{interval, mean_with_interval, payoffs, results};
pub(crate) use testing::{Blessing, TestCase, Testing};
use warnings::Warnings;
use watch::Details;
pub(crate) use watch::{Event, Watcher};

use rand_pcg::Pcg32;

/// All that running changes.
#[derive(Clone)]
pub(crate) struct Runtime {
    pub world: World,
    pub machine: Machine,
    pub session: Session,
}

/// What the top level keeps besides the position.
#[derive(Clone)]
pub(crate) struct Session {
    history: History,
    pub progress: Progress,
}

/// How far a run has got, in all that is small enough to copy.
#[derive(Clone)]
pub(crate) struct Progress {
    /// Where the latest step began, if that was a move and not an edit.
    pub last_move: Option<Checkpoint>,
    /// Goes up whenever the position is changed.
    pub steps: u64,
    /// `setup` sizes the board.
    auto: bool,
    pub seed: u64,
    random: Pcg32,
    /// How much of standard input has been read.
    pub input_at: usize,
    /// Input or `random` has been used.
    has_drawn: bool,
    pub printed: bool,
    /// With the count of steps when that was so.
    level: Option<(AtLevel, u64)>,
}

/// How the position stands to the levels, which count from 1.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AtLevel {
    /// This is the first of the latest file's, and nothing has been set up since they were
    /// declared.
    Due(usize),
    SetUp(usize),
}

impl Progress {
    pub fn level(&self) -> Option<AtLevel> {
        self.level
            .filter(|level| level.1 == self.steps)
            .map(|level| level.0)
    }

    fn note_level(&mut self, level: Option<AtLevel>) {
        self.level = level.map(|level| (level, self.steps));
    }
}

impl Runtime {
    pub fn new(budget: Budget, seed: u64) -> Self {
        let random = script_stream(seed);
        let progress = Progress {
            last_move: None,
            steps: 0,
            auto: false,
            seed,
            random,
            input_at: 0,
            has_drawn: false,
            printed: false,
            level: None,
        };
        let session = Session {
            history: History::default(),
            progress,
        };
        Self {
            world: World::default(),
            machine: Machine::new(budget),
            session,
        }
    }
}

impl Session {
    /// The same, with nothing to undo.
    pub fn without_history(&self) -> Self {
        Self {
            history: History::default(),
            progress: Progress {
                last_move: None,
                ..self.progress.clone()
            },
        }
    }

    /// Leaves nothing to undo.
    #[inline(always)]
    pub fn forget(&mut self, position: &mut Position) {
        self.history.forget(position);
        self.progress.last_move = None;
    }

    /// How many commands can be undone.
    pub fn commands(&self) -> usize {
        self.history.count()
    }
}

/// The stream for `random`, which no game of a `simulate` shares.
fn script_stream(seed: u64) -> Pcg32 {
    tree::stream(seed, u64::MAX)
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub skipping: Skipping,
    /// `seed` statements are overridden.
    pub fixed_seed: bool,
    /// Without this, each command's journal is dropped at once.
    pub keeps_history: bool,
    /// Whether anything may call `repeats`.
    pub keeps_record: bool,
    /// On a board of up to so many cells, something may ask for `knowledge` though nothing is
    /// hidden.
    pub keeps_line_up_to: usize,
    pub search: search::SearchSettings,
}

/// What becomes of a refused move whose rule ends in `else skip`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Skipping {
    Skips,
    /// It is an error that says how it could have been skipped.
    Strict,
    Never,
}

/// Everything outside the [`Runtime`] that a run works with.
pub(crate) struct Environment<'s> {
    pub host: &'s mut dyn Host,
    pub sources: &'s mut Sources,
    pub input: &'s mut Input,
    pub settings: &'s Settings,
    pub watcher: Option<&'s mut dyn Watcher>,
    pub testing: Option<&'s mut Testing>,
}

/// Runs a checked program. Says in which item it met a `stop`, if it did.
pub(crate) fn run<'s>(
    items: &[Item],
    state: &'s mut Runtime,
    environment: Environment<'s>,
) -> Result<Option<usize>, Problem> {
    let mut shell = Shell {
        session: &mut state.session,
        environment,
        warnings: Warnings::default(),
        test: None,
        refused_in: None,
    };
    if shell.keeps_line(&state.world, &state.machine.position) {
        state.machine.position.line.get_or_insert_default();
    }
    let result = shell.items(items, &mut state.world, &mut state.machine);
    shell.sum_up_warnings();
    result
}

struct Shell<'s> {
    session: &'s mut Session,
    environment: Environment<'s>,
    warnings: Warnings,
    /// The test being run, which keeps its output to itself.
    test: Option<TestCase>,
    /// For a watcher: the position and the caption when the latest step was refused.
    refused_in: Option<(Position, Caption)>,
}

/// An error inside another file's code also names the statement that led there.
#[cold]
fn led(error: Problem, statement: Span) -> Problem {
    if error
        .span()
        .is_some_and(|span| span.source != statement.source && span.source != SourceId::INPUT)
    {
        error.note_at("reached from", statement)
    } else {
        error
    }
}

impl Shell<'_> {
    fn items(
        &mut self,
        items: &[Item],
        world: &mut World,
        machine: &mut Machine,
    ) -> Result<Option<usize>, Problem> {
        // Each statement is translated just before it runs, so that a long script is never held
        // twice.
        let mut emitter = Emitter::default();
        for (n, item) in items.iter().enumerate() {
            match item {
                Item::Do(statement) => {
                    let code = emitter.top_level(statement, machine.globals());
                    match Evaluator::new(world, machine, self).run_top_level(code) {
                        Err(Stop::Ended) => return Ok(Some(n)),
                        done => done.map_err(|stop| {
                            stop.at(statement.span)
                                .amend(|error| led(error, statement.span))
                        })?,
                    }
                }
                Item::Declare(declared) => self
                    .declare(&declared.0, declared.1, world, machine)
                    .map_err(|stop| stop.at(declared.1))?,
                Item::Test(test) => self.test(test, world, machine),
            }
        }
        Ok(None)
    }

    /// After an edit, play starts afresh, from a position that counts as left by the player before
    /// the mover.
    #[inline]
    fn start_record(&self, world: &World, position: &mut Position) {
        if self.keeps_line(world, position) {
            position.restart_line();
        } else {
            position.line = None;
        }
        if self.environment.settings.keeps_record {
            position.record.get_or_insert_default();
            position.note(
                position.turn.checked_sub(1).unwrap_or(world.turns() - 1),
                MoveKind::Start,
            );
        }
    }

    fn keeps_line(&self, world: &World, position: &Position) -> bool {
        world.has_secrets
            || position.geometry().size() <= self.environment.settings.keeps_line_up_to
    }

    fn print(&mut self, text: &str) -> Result<(), Problem> {
        self.session.progress.printed = true;
        match &mut self.test {
            Some(test) => test.output.push_str(text),
            None => self
                .environment
                .host
                .print(text)
                .map_err(|error| Problem::unwritable("standard output", &error))?,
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
        crate::base::wording::clip(self.shell.environment.sources.text(span), 60)
    }

    #[inline(always)]
    fn request(&mut self, request: &Request, frame: Frame, site: &Site) -> Eval<()> {
        match *request {
            Request::Io {
                builtin: builtin @ (Io::ReadInt | Io::ReadCell | Io::ReadDir),
                to,
                ..
            } => {
                self.shell.session.progress.has_drawn = true;
                let (_, word) = self.read_scalar(builtin, site.span)?;
                self.machine.give_word(frame, to, word);
                Ok(())
            }
            _ => self.any_request(request, frame, site),
        }
    }

    #[inline(never)]
    fn any_request(&mut self, request: &Request, frame: Frame, site: &Site) -> Eval<()> {
        let span = site.span;
        // A command takes its own set off the stack first, and input changes nothing.
        if !matches!(
            request,
            Request::Io { .. }
                | Request::Legal { .. }
                | Request::Why(_)
                | Request::ExpectRefused { .. }
        ) {
            self.machine.freeze_sets();
        }
        let (to, result) = match *request {
            Request::Io {
                builtin,
                to,
                ref args,
            } => {
                self.shell.session.progress.has_drawn = true;
                (to, self.io(builtin, Args { frame, refs: args }, site)?)
            }
            Request::Question {
                builtin,
                to,
                ref args,
            } => (
                to,
                self.question(builtin, Args { frame, refs: args }, site)
                    .map_err(|stop| stop.at(span))?,
            ),
            Request::Legal { ref command, to } => (to, Value::Bool(self.is_legal(command, frame)?)),
            Request::Solve {
                ref goal,
                by_default,
                most,
                wants_way,
                to,
            } => {
                let goal = tree::Goal { code: goal, frame };
                (
                    to,
                    self.solve(goal, by_default, most, wants_way)
                        .map_err(|stop| stop.at(span))?,
                )
            }
            Request::Suppose(moves, at) => {
                return self
                    .suppose_moves(&self.machine.value(frame, moves).clone(), at)
                    .map_err(|stop| stop.at(span));
            }
            Request::Board(board) => return self.board(board, frame, span),
            Request::Cut {
                cut,
                span: at,
                is_last,
            } => return self.cut(cut, frame, at, is_last.then_some(span)),
            Request::Print(line) => {
                return Ok(self.shell.print(self.machine.value(frame, line).as_str())?);
            }
            Request::Debug(line) => {
                let line = self.machine.value(frame, line).as_str();
                let environment = &mut self.shell.environment;
                let line = line.strip_suffix('\n').unwrap_or(line);
                // A table starts on a line of its own.
                let gap = if line.contains('\n') { '\n' } else { ' ' };
                if self.shell.test.is_none() {
                    environment.host.debug(&format!(
                        "{}:{gap}{line}",
                        environment.sources.line_of(span)
                    ));
                }
                return Ok(());
            }
            Request::Stop => return Err(Stop::Ended),
            Request::Show => return self.show(),
            Request::Seed(seed) => {
                if !self.shell.environment.settings.fixed_seed {
                    let seed = self.machine.word::<i64>(frame, seed) as u64;
                    self.shell.session.progress.seed = seed;
                    self.shell.session.progress.random = script_stream(seed);
                }
                return Ok(());
            }
            Request::Undo(count) => {
                return self.undo(
                    count.map_or(1, |count| self.machine.word(frame, count)),
                    span,
                );
            }
            Request::Why(ref command) => return self.why(command, frame),
            Request::Simulate(ref counts) => return self.simulate(frame, counts),
            Request::Unexpected {
                witnesses,
                reads_board,
                message,
            } => {
                let message = message.map(|message| self.machine.value(frame, message).clone());
                return Err(self
                    .unexpected(
                        self.machine.word::<i64>(frame, witnesses) as usize,
                        reads_board,
                        message,
                        span,
                    )
                    .into());
            }
            Request::ExpectBoard {
                layer,
                diagram,
                span: at,
                is_literal,
            } => {
                let layer = layer.map(|(layer, name)| {
                    (self.machine.value(frame, layer).as_layer().clone(), name)
                });
                return self.expect_board(
                    layer,
                    &self.machine.value(frame, diagram).clone(),
                    at,
                    is_literal,
                    span,
                );
            }
            Request::ExpectRefused {
                ref command,
                because,
            } => {
                let because =
                    because.map(|(reason, at)| (self.machine.value(frame, reason).clone(), at));
                return self.expect_refused(command, frame, because);
            }
            Request::ExpectNever { ref goal, within } => {
                return self.expect_never(tree::Goal { code: goal, frame }, within);
            }
        };
        self.machine.give(frame, to, result);
        Ok(())
    }
}

impl TopLevel for Shell<'_> {
    fn make(
        &mut self,
        world: &World,
        machine: &mut Machine,
        command: &CommandRequest,
        frame: Frame,
    ) -> Eval<()> {
        Run {
            shell: self,
            world,
            machine,
        }
        .make(command, frame)
    }

    fn request(
        &mut self,
        world: &World,
        machine: &mut Machine,
        request: &Request,
        frame: Frame,
        site: &Site,
    ) -> Eval<()> {
        Run {
            shell: self,
            world,
            machine,
        }
        .request(request, frame, site)
    }

    fn required(
        &mut self,
        world: &World,
        machine: &mut Machine,
        condition: Span,
        reads_board: bool,
    ) -> Problem {
        let before = machine.position.checkpoint();
        let problem = Run {
            shell: self,
            world,
            machine,
        }
        .word_refusal(None, before, condition);
        let problem =
            problem.help("outside a rule, a `require` that does not hold stops the script");
        if reads_board {
            problem
        } else {
            problem.figure(String::new())
        }
    }
}
