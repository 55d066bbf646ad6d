//! The scalar engine: the machine that runs bytecode, and the one definition of a turn that is
//! built on it.
//!
//! It changes the position through its journal and does not take back a move that is refused
//! halfway: whoever asks for a move holds the checkpoint. What only the top level can do goes to a
//! [`TopLevel`].

mod alter;
mod candidates;
mod chance;
mod data;
mod dispatch;

mod layers;
mod lists;
mod machine;
#[cfg(all(
    feature = "native",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod native;
mod observer;
mod operation;
mod result;
mod rule;
mod sequences;
mod sets;
mod spares;
mod spatial;
mod states;
mod step;
#[cfg(test)]
mod tests;
mod texts;
mod tiering;
mod turn;
mod words;

pub(crate) use candidates::Candidates;
pub(crate) use chance::{draw, draw_place};
pub(crate) use machine::{Args, Frame, Machine, SavedGlobals};
pub(crate) use observer::{Branch, Cause, OutOfDomain, Refused, Witness};
pub(crate) use operation::ReadyOperation;
pub(crate) use result::about_result;
pub(crate) use tiering::Tiering;
pub(crate) use turn::LegalMove;

use crate::base::diagnostic::{Code, Problem, Span};
use crate::engine::bytecode::{Chunk, CommandRequest, Emitter, Request, Site};
use crate::engine::world::World;
use crate::lang::ir::Expr;
use crate::model::value::Value;

/// Why evaluation did not go on to what comes next.
#[derive(Debug)]
pub(crate) enum Stop {
    /// If the reason is to be shown, the [`Observer`] has it.
    Refused,
    Failed(Problem),
    /// By `stop`.
    Ended,
}

pub(crate) type Eval<T> = Result<T, Stop>;

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

/// For places that nothing but an error can leave early; the checker sees to that.
impl From<Stop> for Problem {
    fn from(stop: Stop) -> Self {
        if let Stop::Failed(problem) = stop {
            problem
        } else {
            misplaced()
        }
    }
}

impl Stop {
    /// Places an error that has no place yet.
    #[cold]
    pub fn at(self, span: Span) -> Self {
        self.amend(|problem| problem.at(span))
    }

    pub fn amend(self, amend: impl FnOnce(Problem) -> Problem) -> Self {
        if let Self::Failed(problem) = self {
            Self::Failed(amend(problem))
        } else {
            self
        }
    }
}

fn misplaced() -> Problem {
    Problem::new(
        Code::Misplaced,
        "this cannot be done inside a rule or a question",
    )
}

/// The top level, as the machine sees it. The defaults are for [`Sealed`].
pub(crate) trait TopLevel {
    fn make(&mut self, _: &World, _: &mut Machine, _: &CommandRequest, _: Frame) -> Eval<()> {
        Err(misplaced().into())
    }

    fn request(&mut self, _: &World, _: &mut Machine, _: &Request, _: Frame, _: &Site) -> Eval<()> {
        Err(misplaced().into())
    }

    /// Puts in words the refusal of a `require` outside any rule.
    fn required(
        &mut self,
        _: &World,
        _: &mut Machine,
        _condition: Span,
        _reads_board: bool,
    ) -> Problem {
        misplaced()
    }
}

/// No top level at all, for code that the checker has shown to be pure.
pub(crate) struct Sealed;

impl TopLevel for Sealed {}

pub(crate) struct Evaluator<'a> {
    pub world: &'a World,
    pub machine: &'a mut Machine,
    top: &'a mut dyn TopLevel,
}

impl<'a> Evaluator<'a> {
    #[inline(always)]
    pub fn new(world: &'a World, machine: &'a mut Machine, top: &'a mut dyn TopLevel) -> Self {
        Self {
            world,
            machine,
            top,
        }
    }

    /// Runs a statement of the top level, whose frame starts with the global variables.
    pub fn run_top_level(&mut self, chunk: &Chunk) -> Eval<()> {
        let globals = std::mem::take(&mut self.machine.top);
        let done = self.in_frame(chunk, |this, frame| this.run(frame, 0).map(drop));
        self.machine.top = globals;
        done
    }

    /// Runs a goal, or the deferred values of a command, in the frame that is asking. Gives the
    /// goal's word.
    pub fn run_thunk(&mut self, frame: Frame, entry: u32) -> Eval<i64> {
        debug_assert_eq!(
            self.machine.top,
            frame.end(),
            "its calls would overwrite another frame"
        );
        // It may call a function that asks the same again.
        crate::base::budget::deeper(|| self.run(frame, entry)).map(dispatch::Exit::word)
    }

    /// The value of an expression that names no variable.
    pub fn constant(&mut self, expr: &Expr) -> Eval<Value> {
        let chunk = Emitter::default().constant_expression(expr);
        self.in_frame(&chunk, |this, frame| {
            this.run(frame, 0).map(|_| this.machine.take(frame, 0))
        })
    }

    /// Runs `work` in a new frame for the chunk.
    #[inline(always)]
    fn in_frame<'c, T>(
        &mut self,
        chunk: &'c Chunk,
        work: impl FnOnce(&mut Self, Frame<'c>) -> Eval<T>,
    ) -> Eval<T> {
        let frame = Frame {
            chunk,
            base: self.machine.top,
        };
        self.machine.make_room(frame.end())?;
        self.machine.top = frame.end();
        let result = work(self, frame);
        self.machine.release(frame);
        self.machine.top = frame.base;
        result
    }

    /// Runs `work` so that it counts for no coverage, and shows no refusal.
    pub fn unobserved<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.machine.observer.attend(observer::Attention::None);
        let result = work(self);
        self.machine.observer.attend(outer);
        result
    }

    /// Runs `work` unobserved, and then takes back whatever it did to the position.
    #[inline]
    pub fn speculate<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let speculation = self.machine.begin_speculation();
        let result = work(self);
        self.machine.end_speculation(speculation);
        result
    }
}
