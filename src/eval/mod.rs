//! The reference evaluator: every expression, statement and rule, run straight from the IR.
//!
//! It changes the position through its journal and does not take back a move that is refused halfway: whoever asks
//! for a move holds the checkpoint. What only the top level can do goes to an [`Outer`].

mod builtin;
mod deed;
mod expression;
mod game;
mod general;
mod judge;
mod rule;
mod sets;
mod statement;

pub(crate) use deed::Deed;
pub(crate) use judge::Witness;

use foldhash::HashSet;

use crate::budget::Budget;
use crate::diagnostic::{Code, Problem, Span};
use crate::grid::Position;
use crate::ir::{Action, Builtin, Command, Expr, Value, Var, World};
use crate::ops;

/// The state that running changes.
#[derive(Clone)]
pub(crate) struct Machine {
    pub position: Position,
    pub globals: Vec<Value>,
    pub budget: Budget,
    /// Refusals are to carry what is needed to put them in words.
    pub explaining: bool,
    /// The latest refusal.
    pub refused: Option<Refused>,
    /// The branches that commands have taken, if anyone is asking. Searches do not count.
    pub coverage: Option<HashSet<(Span, Branch)>>,
    stack: Vec<Value>,
    base: usize,
    calls: usize,
    in_rule: bool,
    again: bool,
    returned: Value,
}

impl Machine {
    pub fn new(budget: Budget) -> Self {
        Self {
            position: Position::default(),
            globals: Vec::new(),
            budget,
            explaining: false,
            refused: None,
            coverage: None,
            stack: Vec::new(),
            base: 0,
            calls: 0,
            in_rule: false,
            again: false,
            returned: Value::Nothing,
        }
    }

    /// A machine in the same position, for another thread of a search.
    pub fn fork(&self, budget: Budget) -> Self {
        Self { position: self.position.snapshot(), globals: self.globals.clone(), ..Self::new(budget) }
    }

    #[inline(always)]
    pub fn var(&self, var: Var) -> &Value {
        match var {
            Var::Global(slot) => &self.globals[slot as usize],
            Var::Local(slot) => &self.stack[self.base + slot as usize],
        }
    }

    #[inline(always)]
    fn var_mut(&mut self, var: Var) -> &mut Value {
        match var {
            Var::Global(slot) => &mut self.globals[slot as usize],
            Var::Local(slot) => &mut self.stack[self.base + slot as usize],
        }
    }

    #[inline(always)]
    fn set_var(&mut self, var: Var, value: Value) {
        std::mem::replace(self.var_mut(var), value).discard();
    }

    /// In place: building a value and copying it in stalls the processor, which an integer loop would feel.
    #[inline(always)]
    fn set_int(&mut self, var: Var, n: i64) {
        match self.var_mut(var) {
            Value::Int(slot) => *slot = n,
            slot => *slot = Value::Int(n),
        }
    }

    #[inline(always)]
    fn cover(&mut self, span: Span, branch: Branch) {
        if self.coverage.is_some() {
            self.record(span, branch);
        }
    }

    #[cold]
    fn record(&mut self, span: Span, branch: Branch) {
        self.coverage.iter_mut().for_each(|taken| _ = taken.insert((span, branch)));
    }

    #[inline]
    pub fn refuse(&mut self, cause: Cause, span: Span) -> Stop {
        self.cover(span, Branch::Refused(cause.code()));
        self.refused = Some(Refused { cause, span });
        Stop::Refused
    }
}

/// One way for a place in a rule to turn out.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) enum Branch {
    /// A rule's move was made.
    Made,
    Condition(bool),
    Refused(Code),
}

/// Why a move was refused, and the place that refused it.
#[derive(Clone, Debug)]
pub(crate) struct Refused {
    pub cause: Cause,
    pub span: Span,
}

/// The parts that cost something to gather are there only when the machine is `explaining`.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Operation(ops::Refusal),
    NotAllowed(Option<Box<Misfit>>),
    /// `message` is the rule's own.
    Required {
        message: Option<Value>,
        witnesses: Vec<Witness>,
    },
    Forced,
    GameOver,
    CannotPass,
}

/// A value outside its slot's domain.
#[derive(Clone, Debug)]
pub(crate) struct Misfit {
    pub value: Value,
    /// The smallest part of the domain that leaves the value out, and what that part holds.
    pub part: Expr,
    pub allowed: Value,
    pub single: bool,
}

impl Cause {
    #[inline]
    pub fn code(&self) -> Code {
        match self {
            Self::Operation(refusal) => refusal.code(),
            Self::NotAllowed(_) | Self::CannotPass => Code::NotAllowed,
            Self::Required { .. } => Code::Required,
            Self::Forced => Code::Forced,
            Self::GameOver => Code::GameOver,
        }
    }
}

/// Why evaluation did not go on to what comes next.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The reason is in [`Machine::refused`].
    Refused,
    Break,
    Continue,
    Return,
    Failed(Problem),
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
        if let Stop::Failed(problem) = stop { problem } else { misplaced() }
    }
}

impl Stop {
    /// Places an error that has no place yet.
    #[cold]
    pub fn at(self, span: Span) -> Self {
        self.amend(|problem| problem.at(span))
    }

    pub fn amend(self, amend: impl FnOnce(Problem) -> Problem) -> Self {
        if let Self::Failed(problem) = self { Self::Failed(amend(problem)) } else { self }
    }
}

fn misplaced() -> Problem {
    Problem::new(Code::Misplaced, "this cannot be done inside a rule or a question")
}

/// The top level, as the evaluator sees it. The defaults are for [`Sealed`].
pub(crate) trait Outer {
    /// A built-in that reads input, draws a random value or asks a question. Its arguments are not yet evaluated.
    fn call(&mut self, _: &World, _: &mut Machine, _: Builtin, _: &[Expr], _: Span) -> Eval<Value> {
        Err(misplaced().into())
    }

    fn command(&mut self, _: &World, _: &mut Machine, _: &Command, _: Span) -> Eval<()> {
        Err(misplaced().into())
    }

    fn legal(&mut self, _: &World, _: &mut Machine, _: &Command, _: Span) -> Eval<bool> {
        Err(misplaced().into())
    }

    fn action(&mut self, _: &World, _: &mut Machine, _: &Action, _: Span) -> Eval<()> {
        Err(misplaced().into())
    }

    /// Puts in words the refusal of a `require` outside any rule.
    fn required(&mut self, _: &World, _: &mut Machine, _: &Expr) -> Problem {
        misplaced()
    }
}

/// No top level at all, for code that the checker has shown to be pure.
pub(crate) struct Sealed;

impl Outer for Sealed {}

pub(crate) struct Evaluator<'a> {
    pub world: &'a World,
    pub machine: &'a mut Machine,
    pub outer: &'a mut dyn Outer,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn new(world: &'a World, machine: &'a mut Machine, outer: &'a mut dyn Outer) -> Self {
        Self { world, machine, outer }
    }

    /// Runs `work` in a frame of `size` variables, of which the first are already on the stack from `start`.
    #[inline(always)]
    fn in_frame<T>(&mut self, start: usize, size: usize, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        while self.machine.stack.len() < start + size {
            self.machine.stack.push(Value::Nothing);
        }
        let outer = std::mem::replace(&mut self.machine.base, start);
        let result = work(self);
        self.machine.base = outer;
        while self.machine.stack.len() > start {
            self.machine.stack.pop().into_iter().for_each(Value::discard);
        }
        result
    }
}

#[cold]
fn fail<T>(code: Code, message: impl Into<String>, span: Span) -> Eval<T> {
    Err(Problem::new(code, message).at(span).into())
}
