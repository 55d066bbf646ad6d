//! The syntax tree. Names borrow from the source, and every node has a span, so spellings and
//! comments stay in reach.

use crate::base::diagnostic::{Problem, Span, Verbatim};
use crate::model::grid::Outline;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement<'s> {
    pub kind: StatementKind<'s>,
    pub span: Span,
    /// The whole text that it is a part of.
    pub source: &'s str,
}

#[derive(Clone, Debug)]
pub(crate) enum StatementKind<'s> {
    Declaration(Declaration<'s>),
    /// A declaration after `redefine`.
    Redefinition(Declaration<'s>),
    Board(BoardDeclaration<'s>),
    Test {
        name: Expr<'s>,
        body: Block<'s>,
    },

    Bind {
        mutable: bool,
        pattern: Pattern<'s>,
        value: Expr<'s>,
    },
    /// `x = e`, or `x += e` and its like.
    Assign {
        target: Expr<'s>,
        op: Option<Operator>,
        value: Expr<'s>,
    },
    Expr(Expr<'s>),
    For {
        pattern: Pattern<'s>,
        items: Expr<'s>,
        body: Block<'s>,
    },
    While {
        condition: Expr<'s>,
        body: Block<'s>,
    },
    Repeat {
        count: Expr<'s>,
        body: Block<'s>,
    },
    Break,
    Continue,
    Return(Option<Expr<'s>>),

    Require {
        condition: Expr<'s>,
        message: Option<Expr<'s>>,
    },
    Again,
    Next(Expr<'s>),
    Written(Expr<'s>),
    Picked(Expr<'s>),
    Weight(Expr<'s>),
    Command {
        command: Command<'s>,
        tried: bool,
    },
    Undo(Option<Expr<'s>>),

    Seed(Expr<'s>),
    Print(Vec<Expr<'s>>),
    /// Perhaps for one player.
    Show(Option<Expr<'s>>),
    Why(Command<'s>),
    /// The number of games, and then the efforts.
    Simulate(Vec<Expr<'s>>),
    Debug(Vec<Expr<'s>>),
    Stop,
    Expect {
        condition: Expr<'s>,
        message: Option<Expr<'s>>,
    },
    ExpectBoard(Expr<'s>),
    ExpectLayer(Name<'s>, Expr<'s>),
    ExpectRefused {
        command: Command<'s>,
        because: Option<Expr<'s>>,
    },
    ExpectNever {
        condition: Expr<'s>,
        within: Option<Expr<'s>>,
    },

    Broken(Broken<'s>),
}

/// A statement that did not parse.
#[derive(Clone, Debug)]
pub(crate) struct Broken<'s> {
    pub problem: Problem,
    pub text: &'s str,
}

#[derive(Clone, Debug)]
pub(crate) enum Declaration<'s> {
    UseGame(Name<'s>, Vec<Setting<'s>>),
    UseFile(Expr<'s>, Vec<Setting<'s>>),
    Option(Setting<'s>),
    Style {
        name: Name<'s>,
        words: Expr<'s>,
    },
    Pieces(Vec<PieceKind<'s>>),
    Marks(Vec<PieceKind<'s>>),
    Fences(Vec<PieceKind<'s>>),
    Symbol {
        symbols: Expr<'s>,
        contents: Vec<Name<'s>>,
    },
    Players(Vec<(Name<'s>, Option<Expr<'s>>)>),
    State {
        name: Name<'s>,
        value: Expr<'s>,
    },
    Layer {
        name: Name<'s>,
        value: Expr<'s>,
    },
    Function(Function<'s>),
    Rule(Rule<'s>),
    Ending {
        verdict: Verdict,
        condition: Expr<'s>,
    },
    Hopeless(Expr<'s>),
    Stuck(Stuck<Block<'s>, Expr<'s>>),
    Score(Expr<'s>),
    Team(Vec<Name<'s>>),
    Out(Expr<'s>),
    Payoff(Expr<'s>),
    Advantage(Expr<'s>),
    Caption(Expr<'s>),
    Hide(Box<Hide<'s>>),
    Unknown(Box<Unknown<'s>>),
    Constraint(Block<'s>),
    Estimate(Expr<'s>),
    Level(Box<Level<'s>>),
}

/// `unknown NAME in RANGE at AT`.
#[derive(Clone, Debug)]
pub(crate) struct Unknown<'s> {
    pub name: Name<'s>,
    pub range: Option<Expr<'s>>,
    pub at: Option<Expr<'s>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Level<'s> {
    pub name: Expr<'s>,
    pub par: Option<Expr<'s>>,
    pub body: Block<'s>,
}

/// `hide WHAT at AT as DISGUISE when CONDITION`.
#[derive(Clone, Debug)]
pub(crate) struct Hide<'s> {
    pub what: Expr<'s>,
    pub at: Option<Expr<'s>>,
    pub disguise: Option<Expr<'s>>,
    pub condition: Option<Expr<'s>>,
}

/// What becomes of a player who has no legal move. `B` is a body, and `C` a condition.
#[derive(Clone, Debug)]
pub(crate) enum Stuck<B, C> {
    /// With what a pass does, besides handing on the turn.
    Pass(Option<B>),
    Ends(Verdict),
    /// The first verdict if the condition holds, and otherwise the second.
    Depends(C, [Verdict; 2]),
}

/// `size = 9`.
#[derive(Clone, Debug)]
pub(crate) struct Setting<'s> {
    pub name: Name<'s>,
    pub value: Expr<'s>,
}

/// What an ending means for the player that it is tested for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Verdict {
    Win,
    Lose,
    Draw,
    /// `score` decides.
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct BoardDeclaration<'s> {
    /// `None` is `auto`.
    pub size: Vec<Expr<'s>>,
    pub outline: Outline,
    pub cuts: Vec<Cut<Expr<'s>>>,
    pub rows_down: Option<bool>,
    pub wrap: Option<bool>,
}

#[derive(Clone, Debug)]
pub(crate) struct PieceKind<'s> {
    pub name: Name<'s>,
    pub symbol: Option<Expr<'s>>,
    pub owner: Option<Name<'s>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Function<'s> {
    pub name: Name<'s>,
    pub parameters: Vec<(Name<'s>, TypeName<'s>)>,
    pub result: Option<TypeName<'s>>,
    pub body: Block<'s>,
}

#[derive(Clone, Debug)]
pub(crate) enum TypeName<'s> {
    Named(Name<'s>),
    List(Box<Self>),
    Map(Box<[Self; 2]>),
    Tuple(Vec<Self>),
}

/// What a `let`, a `var` or a `for` declares.
#[derive(Clone, Debug)]
pub(crate) enum Pattern<'s> {
    Name(Name<'s>),
    /// One for each part of a tuple.
    Parts(Vec<Self>, Span),
}

/// While a move of one kind of rule is legal, none of a later kind is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Tier {
    Chance,
    Forced,
    Ordinary,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule<'s> {
    pub tier: Tier,
    pub is_secret: bool,
    pub parts: Vec<PhrasePart<'s>>,
    pub header: Span,
    pub body: Block<'s>,
    pub skips: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum PhrasePart<'s> {
    Word(Name<'s>),
    /// `(x in xs)`, or `(x = e)` if `single`.
    Slot {
        name: Name<'s>,
        single: bool,
        domain: Expr<'s>,
        /// What a value outside it is refused with.
        message: Option<Expr<'s>>,
        span: Span,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Block<'s> {
    pub statements: Vec<Statement<'s>>,
    pub span: Span,
}

/// A row of words and values. A word is an [`ExprKind::Name`].
#[derive(Clone, Debug)]
pub(crate) struct Command<'s> {
    pub items: Vec<Expr<'s>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr<'s> {
    pub kind: ExprKind<'s>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind<'s> {
    Int(i64),
    Bool(bool),
    /// Text with no `{}`. `verbatim` says where it stands, if the source spells it without escapes.
    Text {
        text: String,
        verbatim: Option<Verbatim>,
    },
    /// Text with `{}`: its parts in order.
    Template(Vec<Expr<'s>>),
    Name(&'s str),
    Group(Box<Expr<'s>>),
    List(Vec<Expr<'s>>),
    Tuple(Vec<Expr<'s>>),
    /// Its entries, as a list or a comprehension of tuples.
    Map(Box<Expr<'s>>),
    Comprehension {
        item: Box<Expr<'s>>,
        clauses: Vec<Clause<'s>>,
    },
    If {
        arms: Vec<(Expr<'s>, Block<'s>)>,
        otherwise: Option<Block<'s>>,
    },
    Not(Box<Expr<'s>>),
    Negate(Box<Expr<'s>>),
    Binary(Operator, Box<Expr<'s>>, Box<Expr<'s>>),
    Index(Box<Expr<'s>>, Box<Expr<'s>>),
    Call(Name<'s>, Vec<Expr<'s>>),
    Legal(Command<'s>),
}

#[derive(Clone, Debug)]
pub(crate) struct Clause<'s> {
    pub pattern: Pattern<'s>,
    pub items: Expr<'s>,
    pub condition: Option<Expr<'s>>,
}

macro_rules! operators {
    ($($variant:ident $spelling:literal $tightness:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(crate) enum Operator { $($variant),* }

        impl Operator {
            pub fn spelt(text: &str) -> Option<Self> {
                match text { $($spelling => Some(Self::$variant),)* _ => None }
            }

            pub fn spelling(self) -> &'static str {
                match self { $(Self::$variant => $spelling),* }
            }

            /// Higher binds tighter. `not` is 3.
            pub fn tightness(self) -> u8 {
                match self { $(Self::$variant => $tightness),* }
            }
        }
    };
}

operators! {
    Or "or" 1, And "and" 2,
    Equal "==" 4, Unequal "!=" 4, Less "<" 4, AtMost "<=" 4, Greater ">" 4, AtLeast ">=" 4, In "in" 4, NotIn "not in" 4,
    Range ".." 5, Union "|" 6, Intersect "&" 7, Add "+" 8, Subtract "-" 8, Multiply "*" 9, Divide "/" 9, Remainder "%" 9,
}

impl<'s> Expr<'s> {
    pub fn word(&self) -> Option<&'s str> {
        if let ExprKind::Name(word) = self.kind {
            Some(word)
        } else {
            None
        }
    }
}

impl<'s> Statement<'s> {
    pub fn text(&self) -> &'s str {
        &self.source[self.span.range()]
    }
    /// Whether it is a `board`, or holds one outside any `test`.
    pub fn declares_board(&self) -> bool {
        let holds = |block: &Block| block.statements.iter().any(Statement::declares_board);
        match &self.kind {
            StatementKind::Board(_) => true,
            StatementKind::Broken(broken) => broken.text.starts_with("board"),
            StatementKind::For { body, .. }
            | StatementKind::While { body, .. }
            | StatementKind::Repeat { body, .. } => holds(body),
            StatementKind::Declaration(Declaration::Function(function)) => holds(&function.body),
            StatementKind::Declaration(Declaration::Level(level)) => holds(&level.body),
            StatementKind::Expr(Expr {
                kind: ExprKind::If { arms, otherwise },
                ..
            }) => arms.iter().map(|arm| &arm.1).chain(otherwise).any(holds),
            _ => false,
        }
    }
}

/// What takes cells from a board.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cut<E> {
    Without(E),
    Paths(E),
}
