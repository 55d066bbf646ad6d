//! What is noted of a run for the sake of others: why a move was refused, and which branches were
//! taken.

use foldhash::HashSet;

use crate::base::diagnostic::{Code, Span};
use crate::engine::bytecode::Expected;
use crate::lang::ir::Tier;
use crate::model::ops;
use crate::model::value::Value;

#[derive(Clone, Default)]
pub(crate) struct Observer {
    /// The branches that commands have taken, if anyone is asking.
    pub coverage: Option<HashSet<(Span, Branch)>>,
    /// The latest refusal that was to be shown.
    pub refused: Option<Refused>,
    pub witnesses: Vec<Witness>,
    attention: Attention,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Attention {
    /// Looking is not testing, and nothing that it refuses is shown.
    None,
    #[default]
    Usual,
    /// Refusals are to carry what is needed to put them in words.
    Explaining,
}

impl Observer {
    /// Gives the attention that it paid before.
    #[inline]
    pub(super) fn attend(&mut self, attention: Attention) -> Attention {
        std::mem::replace(&mut self.attention, attention)
    }

    #[inline(always)]
    pub(super) fn is_explaining(&self) -> bool {
        self.attention == Attention::Explaining
    }

    #[inline(always)]
    pub(super) fn is_covering(&self) -> bool {
        self.coverage.is_some() && self.attention != Attention::None
    }

    #[inline(always)]
    pub(super) fn record(&mut self, span: Span, branch: Branch) {
        if self.is_covering() {
            self.insert(span, branch);
        }
    }

    #[cold]
    fn insert(&mut self, span: Span, branch: Branch) {
        self.coverage
            .iter_mut()
            .for_each(|taken| _ = taken.insert((span, branch)));
    }
}

impl super::Evaluator<'_> {
    /// Runs `work` so that a refusal in it carries its reasons.
    pub fn explaining<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.machine.observer.attend(Attention::Explaining);
        let result = work(self);
        self.machine.observer.attend(outer);
        result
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

/// A part of a condition, and its value.
pub(crate) type Witness = (Span, Value);

/// Why a move was refused, and the place that refused it.
#[derive(Clone, Debug)]
pub(crate) struct Refused {
    pub cause: Cause,
    pub span: Span,
}

/// The parts that cost something to gather are there only for a refusal that will be shown.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Operation(ops::Refusal),
    NotAllowed(Option<Box<OutOfDomain>>),
    /// `message` is the rule's own.
    Required {
        message: Option<Value>,
        witnesses: Vec<Witness>,
        /// The condition calls `repeats`.
        repeats: bool,
    },
    /// A move of that kind of rule is legal.
    Forced(Tier),
    Weightless,
    GameOver,
    CannotPass,
}

/// A value outside its slot's domain.
#[derive(Clone, Debug)]
pub(crate) struct OutOfDomain {
    pub value: Value,
    /// The smallest part of the domain that leaves the value out: what it is, where it is written,
    /// and what it holds.
    pub expected: Expected,
    pub span: Span,
    pub allowed: Value,
}

impl Cause {
    /// Whether the script has words of its own for it.
    pub fn is_said(&self) -> bool {
        match self {
            Self::Required { message, .. } => message.is_some(),
            Self::NotAllowed(Some(reason)) => reason.expected == Expected::Said,
            _ => false,
        }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::Operation(refusal) => refusal.code(),
            Self::NotAllowed(_) | Self::CannotPass | Self::Weightless => Code::NotAllowed,
            Self::Required { .. } => Code::Required,
            Self::Forced(_) => Code::Forced,
            Self::GameOver => Code::GameOver,
        }
    }
}
