//! What has been declared: pieces, players, states, rules and endings.

use std::fmt;
use std::sync::Arc;

use super::{Block, Expr, Type, Value, Verdict};
use crate::diagnostic::Span;
use crate::grid::{Dir, Kinds, Outcome, Piece};
use crate::notation::Legend;

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub legend: Arc<Legend>,
    pub players: Vec<Player>,
    pub states: Vec<State>,
    pub functions: Vec<Arc<Function>>,
    /// Indexed by [`Phrase::rule`].
    pub rules: Vec<Arc<Rule>>,
    pub endings: Vec<Arc<Ending>>,
    /// `None` is `pass`.
    pub stuck: Option<Verdict>,
    /// What a forced pass does, besides handing on the turn.
    pub pass: Option<Arc<Rule>>,
    pub score: Option<Arc<Formula>>,
}

impl Default for World {
    fn default() -> Self {
        let (players, states, functions, rules, endings) = Default::default();
        Self {
            legend: Arc::default(),
            players,
            states,
            functions,
            rules,
            endings,
            stuck: Some(Verdict::End),
            pass: None,
            score: None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Player {
    pub piece: Piece,
    pub forward: Option<Dir>,
    /// Every kind that the player owns.
    pub kinds: Kinds,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub name: String,
    pub ty: Type,
    pub initial: i64,
}

#[derive(Debug)]
pub(crate) struct Function {
    /// How many local variables it has, its parameters first.
    pub frame: usize,
    pub body: Block,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub phrase: Arc<Phrase>,
    /// Slot `n` is local variable `n`.
    pub slots: Vec<Slot>,
    pub frame: usize,
    pub body: Block,
    pub forced: bool,
    pub skips: bool,
    pub header: Span,
    /// The whole declaration.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Slot {
    /// Cells, a list, or for a `single` slot its one value.
    pub domain: Expr,
    pub single: bool,
    /// The [`Dir::unit_bit`] of each direction in a constant domain, so that the usual test needs no search.
    pub unit_dirs: u16,
    pub ty: Type,
    pub span: Span,
}

/// The shape of a rule's commands. A rule that replaces another of the same types keeps its phrase.
#[derive(Debug)]
pub(crate) struct Phrase {
    pub rule: usize,
    pub parts: Vec<Part>,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Part {
    Word(String),
    Slot { ty: Type, single: bool },
}

impl PartialEq for Phrase {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Phrase {}

impl std::hash::Hash for Phrase {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.rule.hash(state);
    }
}

impl Phrase {
    /// Each slot's type, and whether it has a single value.
    pub fn slots(&self) -> impl Iterator<Item = (Type, bool)> {
        self.parts
            .iter()
            .filter_map(|part| if let Part::Slot { ty, single } = *part { Some((ty, single)) } else { None })
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| if let Part::Word(word) = part { Some(word.as_str()) } else { None })
    }
}

/// `place PIECE at CELL`.
impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |part: &Part| match part {
            Part::Word(word) => word.clone(),
            Part::Slot { ty, .. } => ty.to_string().to_uppercase(),
        };
        f.write_str(&self.parts.iter().map(part).collect::<Vec<_>>().join(" "))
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

#[derive(Debug)]
pub(crate) struct Ending {
    pub verdict: Verdict,
    pub condition: Formula,
}

impl World {
    /// How many values the turn takes. A game with no players has one solver.
    pub fn turns(&self) -> u8 {
        self.players.len().max(1) as u8
    }

    #[inline]
    pub fn next_turn(&self, turn: u8) -> u8 {
        if usize::from(turn) + 1 >= self.players.len() { 0 } else { turn + 1 }
    }

    pub fn player_of(&self, piece: Piece) -> Option<u8> {
        self.players.iter().position(|player| player.piece == piece).map(|n| n as u8)
    }

    pub fn player_name(&self, turn: u8) -> &str {
        self.legend.piece_name(self.players.get(usize::from(turn)).map_or(Piece::NONE, |player| player.piece))
    }

    /// The kinds of every player but the owner of `piece`; any kind, if there are no players.
    pub fn opposing(&self, piece: Piece) -> Kinds {
        let others = self.players.iter().filter(|player| !player.kinds.contains(piece));
        if self.players.is_empty() {
            Kinds::ANY_PIECE
        } else {
            others.fold(Kinds::default(), |all, p| all.with(p.kinds))
        }
    }

    /// The value of `winner`.
    pub fn winner(&self, outcome: Option<Outcome>) -> Piece {
        let Some(Outcome::Won(player)) = outcome else { return Piece::NONE };
        self.players.get(usize::from(player)).map_or(Piece::NONE, |player| player.piece)
    }

    /// The value of `solved`.
    pub fn is_solved(&self, outcome: Option<Outcome>) -> bool {
        self.turns() == 1 && outcome == Some(Outcome::Won(0))
    }

    /// What a verdict on `player` means, unless the scores are needed to say.
    pub fn outcome(&self, verdict: Verdict, player: u8) -> Option<Outcome> {
        match verdict {
            Verdict::Win => Some(Outcome::Won(player)),
            Verdict::Lose if self.players.len() == 2 => Some(Outcome::Won(1 - player)),
            Verdict::Lose => Some(Outcome::Lost(player)),
            Verdict::End if self.score.is_some() && !self.players.is_empty() => None,
            Verdict::Draw | Verdict::End => Some(Outcome::Drawn),
        }
    }

    /// Whether nothing but `score` can name a winner, so that `value()` is a margin.
    pub fn is_scored(&self) -> bool {
        let mut verdicts = self.endings.iter().map(|ending| ending.verdict).chain(self.stuck);
        self.score.is_some() && !verdicts.any(|verdict| matches!(verdict, Verdict::Win | Verdict::Lose))
    }

    pub fn state_value(&self, slot: usize, bits: i64) -> Value {
        Value::from_state(self.states[slot].ty, bits)
    }
}

/// The highest score wins, and a tie is a draw.
pub(crate) fn by_score(scores: impl Iterator<Item = i64>) -> Outcome {
    let (mut best, mut outcome) = (None, Outcome::Drawn);
    for (player, score) in (0..).zip(scores) {
        if Some(score) >= best {
            outcome = if Some(score) == best { Outcome::Drawn } else { Outcome::Won(player) };
            best = Some(score);
        }
    }
    outcome
}
