//! What a script declares: functions, rules, endings and the like.

use std::sync::Arc;

use super::{Block, Effects, Expr, Iterable, Stmt, Stuck, Tier, Var, Verdict};
use crate::base::diagnostic::Span;
use crate::model::grid::Piece;
use crate::model::grid::{Fence, Mark};
use crate::model::notation::Legend;
use crate::model::value::{Phrase, Type};

/// What a script runs, in order. A `use` has been replaced by the items of its file.
pub(crate) enum Item {
    Do(Stmt),
    Declare(Box<(Declaration, Span)>),
    Test(Box<Test>),
}

pub(crate) struct Test {
    pub name: String,
    pub items: Vec<Item>,
    /// The slots of the earlier top-level variables that it may assign to, and of its own.
    pub assigned: Vec<u32>,
    pub variables: std::ops::Range<usize>,
}

pub(crate) enum Declaration {
    FreshWorld,
    /// Takes away the sandbox's rules, and its pieces from the board.
    LeaveSandbox,
    /// The end of a `use`: what the file did cannot be undone.
    Settle,
    Legend(Arc<Legend>),
    /// A legend that differs only in how things are drawn.
    Style(Arc<Legend>),
    /// Each player's piece, and the variable that has just been given its `forward`.
    Players(Vec<(Piece, Option<Var>)>),
    State {
        name: String,
        ty: Type,
        /// The variable has just been given its first value.
        first: Var,
        /// That value is written out in the script.
        is_constant: bool,
    },
    /// The variable has just been given its number. Its name is in the legend that follows.
    Layer(Var),
    Function(usize, Arc<Function>),
    Rule(Arc<Rule>),
    Ending {
        verdict: Verdict,
        condition: Arc<Formula>,
        replaces: bool,
    },
    Stuck(Stuck<Arc<Function>, Arc<Formula>>),
    /// Code that the rules reach has these effects, which a game without them need not pay for.
    Needs(Effects),
    Score(Arc<Formula>),
    Hopeless(Arc<Formula>),
    Estimate {
        moves: Arc<Formula>,
        replaces: bool,
    },
    /// Its rule has just been declared.
    Unknown(super::Unknown<Arc<Formula>>),
    Constraint {
        body: Arc<Function>,
        replaces: bool,
    },
    Level(super::Level),
    Team(Vec<Piece>),
    /// Two states that the script cannot name: a bit for each player who is out, and the seat that
    /// `next` has given.
    TurnOrder,
    Out {
        condition: Arc<Formula>,
        replaces: bool,
    },
    Payoff(Arc<Formula>),
    Advantage(Arc<Formula>),
    Caption(Arc<Formula>),
    /// It may replace those that hide the same thing.
    Hide {
        hide: Hide<Arc<Formula>>,
        replaces: bool,
    },
}

/// Something that a player does not see. Each `F` is worked out with `me` as that player.
#[derive(Clone)]
pub(crate) struct Hide<F> {
    pub what: Concealed,
    /// A set of cells, or for a state a list of keys. `None` is everywhere.
    pub at: Option<F>,
    /// The piece that the hidden ones look like.
    pub disguise: Option<F>,
    pub condition: Option<F>,
    /// The whole declaration.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Concealed {
    Pieces,
    Mark(Mark),
    Fence(Fence),
    Layer(u16),
    State(usize),
}

/// Puts an ending in the place of the first that it replaces, or else last, and drops those. Says
/// where.
pub(crate) fn place_ending<T: Clone>(
    endings: &mut imbl::Vector<T>,
    ending: T,
    replaces: Option<impl Fn(&T) -> bool>,
) -> usize {
    let at = replaces
        .as_ref()
        .and_then(|replaces| endings.iter().position(replaces))
        .unwrap_or(endings.len());
    if let Some(replaces) = replaces {
        endings.retain(|earlier| !replaces(earlier));
    }
    endings.insert(at, ending);
    at
}

#[derive(Debug)]
pub(crate) struct Function {
    pub parameters: Vec<Var>,
    pub result: Type,
    /// How many local variables it has, its parameters first.
    pub frame: usize,
    pub body: Block,
    /// With those of its callees, as they were when it was defined.
    pub effects: super::Effects,
    /// The whole declaration.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub phrase: Arc<Phrase>,
    pub slots: Vec<Slot>,
    pub frame: usize,
    pub body: Block,
    pub tier: Tier,
    pub is_secret: bool,
    pub skips: bool,
    pub header: Span,
    /// The whole declaration.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub var: Var,
    pub domain: Domain,
    /// What a value outside it is refused with.
    pub message: Option<Expr>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Domain {
    /// `(x = e)`.
    Single(Expr),
    /// `(x in xs)`.
    Each(Iterable),
}

impl Slot {
    pub fn is_single(&self) -> bool {
        matches!(self.domain, Domain::Single(_))
    }
}

/// An expression with a frame of its own.
#[derive(Debug)]
pub(crate) struct Formula {
    pub frame: usize,
    pub expr: Expr,
    /// The whole declaration.
    pub span: Span,
}
