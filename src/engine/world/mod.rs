//! What has been declared: pieces, players, states, rules and endings, each with its bytecode.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use imbl::Vector;

use crate::base::diagnostic::usage;
use crate::base::diagnostic::{Code, Problem};
use crate::base::wording;
use crate::engine::bytecode::Chunk;
use crate::lang::ir::Hide;
use crate::lang::ir::{Effects, Formula, Function, Rule, Stuck, Tier, Verdict};
use crate::lang::ir::{Level, Sought, Unknown};
use crate::model::grid::{Dir, Kinds, Piece, Shared};
use crate::model::notation::{Legend, Printer};
use crate::model::position::Position;
use crate::model::value::{Move, Scalar, Type, Value};

mod players;

pub(crate) use players::{Out, TurnOrder};

/// Cheap to copy, however much has been declared.
#[derive(Clone)]
pub(crate) struct World {
    pub legend: Arc<Legend>,
    pub players: Vec<Player>,
    pub states: Vector<StateVariable>,
    pub functions: Vector<Arc<Routine<Function>>>,
    /// A replacement is not self-contained where the original was, so the effects of its callers
    /// are out of date.
    pub has_stale_effects: bool,
    /// Indexed by [`crate::model::value::Phrase::rule`].
    pub rules: Vector<Arc<Routine<Rule>>>,
    /// How many of them are of each [`Tier`].
    pub tiers: [usize; 3],
    pub endings: Vector<Ending>,
    pub stuck: Stuck<Arc<Routine<Function>>, Arc<Routine<Formula>>>,
    /// Those of [`Effects::COSTLY`] that its rules have.
    pub needs: Effects,
    pub score: Option<Arc<Routine<Formula>>>,
    pub hopeless: Vector<Arc<Routine<Formula>>>,
    pub estimates: Vector<Arc<Routine<Formula>>>,
    pub unknowns: Vector<Unknown<Arc<Routine<Formula>>>>,
    pub constraints: Vector<Arc<Routine<Function>>>,
    pub levels: Vector<Level>,
    /// Only if the game has `out when` or `next`.
    pub order: Option<TurnOrder>,
    pub outs: Vector<Arc<Routine<Formula>>>,
    pub payoff: Option<Arc<Routine<Formula>>>,
    pub advantage: Option<Arc<Routine<Formula>>>,
    /// It speaks for so many of the first states. Any others are a variant's, and are still listed.
    pub caption: Option<(Arc<Routine<Formula>>, usize)>,
    pub hides: Vector<Hide<Arc<Routine<Formula>>>>,
    /// It has a `hide` or a secret rule.
    pub has_secrets: bool,
    /// Worlds of one edition have the same rules.
    pub edition: u64,
}

impl Default for World {
    fn default() -> Self {
        let (legend, players, states, functions, rules, endings) = Default::default();
        Self {
            has_stale_effects: false,
            legend,
            players,
            states,
            functions,
            rules,
            tiers: [0; 3],
            endings,
            stuck: Stuck::Ends(Verdict::End),
            needs: Effects::NONE,
            score: None,
            hopeless: Vector::new(),
            estimates: Vector::new(),
            unknowns: Vector::new(),
            constraints: Vector::new(),
            levels: Vector::new(),
            order: None,
            outs: Vector::new(),
            payoff: None,
            advantage: None,
            caption: None,
            hides: Vector::new(),
            has_secrets: false,
            edition: 0,
        }
    }
}

/// A definition and its bytecode.
pub(crate) struct Routine<T> {
    pub definition: Arc<T>,
    pub code: Chunk,
}

impl<T> Deref for Routine<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.definition
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Player {
    pub piece: Piece,
    pub forward: Option<Dir>,
    /// Every kind that the player owns.
    pub kinds: Kinds,
    /// The first player of the team.
    pub team: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct StateVariable {
    pub name: String,
    pub ty: Type,
    pub initial: Value,
    /// That may have come from input or `random`, so the script does not tell it to the players.
    pub is_drawn: bool,
}

#[derive(Clone)]
pub(crate) struct Ending {
    pub verdict: Verdict,
    pub condition: Arc<Routine<Formula>>,
}

impl World {
    /// Whether a function neither touches a top-level variable nor can be refused.
    pub fn is_self_contained(&self, function: u32) -> bool {
        use crate::lang::ir::Effects as E;
        let outward = [
            E::VARIABLES,
            E::ASSIGNS,
            E::REQUIRES,
            E::OPERATES,
            E::COMMANDS,
            E::WRITES,
        ];
        let effects = self.functions[function as usize].effects;
        !self.has_stale_effects && !outward.into_iter().any(|effect| effects.meets(effect))
    }
    pub fn new_edition(&mut self) {
        static EDITIONS: AtomicU64 = AtomicU64::new(1);
        self.edition = EDITIONS.fetch_add(1, Relaxed);
    }

    pub fn printer(&self, position: &Position) -> Printer<'_> {
        Printer::new(&self.legend, position.geometry())
    }

    /// Whether it is a puzzle of unknowns and constraints.
    pub fn has_constraints(&self) -> bool {
        !self.unknowns.is_empty() || !self.constraints.is_empty()
    }

    pub fn seeks(&self, what: Sought) -> bool {
        self.unknowns.iter().any(|unknown| unknown.what == what)
    }

    /// Whether some position could be `solved`.
    pub fn can_be_solved(&self) -> bool {
        self.has_constraints()
            || (self.turns() == 1
                && self
                    .endings
                    .iter()
                    .any(|ending| ending.verdict == Verdict::Win))
    }

    /// Whether a player who is stuck passes.
    #[inline]
    pub fn has_passes(&self) -> bool {
        matches!(self.stuck, Stuck::Pass(_))
    }

    /// What a forced pass does, besides handing on the turn.
    pub fn pass_body(&self) -> Option<&Routine<Function>> {
        if let Stuck::Pass(body) = &self.stuck {
            body.as_deref()
        } else {
            None
        }
    }

    /// The verdicts on a mover who is stuck and cannot pass. They differ only if a condition
    /// chooses between them.
    pub fn stuck_verdicts(&self) -> [Verdict; 2] {
        match self.stuck {
            Stuck::Pass(_) => [Verdict::End; 2],
            Stuck::Ends(verdict) => [verdict; 2],
            Stuck::Depends(_, verdicts) => verdicts,
        }
    }

    /// Whether a move is a pass, or belongs to a rule that is in force.
    pub fn has_rule_of(&self, one: &Move) -> bool {
        let Move::Rule(phrase, ..) = one else {
            return true;
        };
        self.rules
            .get(phrase.rule)
            .is_some_and(|rule| rule.phrase == *phrase)
    }

    /// Adds a rule, or replaces the one of its phrase.
    pub fn set_rule(&mut self, rule: Arc<Routine<Rule>>) {
        self.tiers[rule.tier as usize] += 1;
        self.has_secrets |= rule.is_secret;
        match self.rules.get_mut(rule.phrase.rule) {
            Some(old) => self.tiers[std::mem::replace(old, rule).tier as usize] -= 1,
            None => self.rules.push_back(rule),
        }
    }

    /// Finds whether it still has any.
    pub fn recount_secrets(&mut self) {
        self.has_secrets = !self.hides.is_empty()
            || (self.has_secrets && self.rules.iter().any(|rule| rule.is_secret));
    }

    #[inline]
    pub fn has(&self, tier: Tier) -> bool {
        self.tiers[tier as usize] > 0
    }

    #[inline]
    pub fn tier(&self, tier: Tier) -> impl Iterator<Item = &Routine<Rule>> {
        (0..if self.has(tier) { self.rules.len() } else { 0 })
            .map(|n| &*self.rules[n])
            .filter(move |rule| rule.tier == tier)
    }

    /// How many values the turn takes. A game with no players has one solver.
    pub fn turns(&self) -> u8 {
        self.players.len().max(1) as u8
    }

    #[inline]
    pub fn next_turn(&self, turn: u8) -> u8 {
        if usize::from(turn) + 1 >= self.players.len() {
            0
        } else {
            turn + 1
        }
    }

    pub fn player_of(&self, piece: Piece) -> Option<u8> {
        self.players
            .iter()
            .position(|player| player.piece == piece)
            .map(|n| n as u8)
    }

    /// The same, for a piece that a script says is a player.
    pub fn turn_of(&self, piece: Piece) -> Result<u8, Problem> {
        if self.players.is_empty() {
            return Err(Self::no_players());
        }
        self.player_of(piece).ok_or_else(|| {
            let players = wording::listed((0..self.turns()).map(|turn| self.player_name(turn)), 8);
            let problem = Problem::new(
                Code::BadValue,
                format!("{} is not a player", self.legend.piece_name(piece)),
            );
            problem.help(format!("the players are {players}"))
        })
    }

    #[cold]
    pub fn no_players() -> Problem {
        Problem::new(Code::NoPlayers, "this game has no players")
    }

    pub fn player_name(&self, turn: u8) -> &str {
        self.legend.piece_name(
            self.players
                .get(usize::from(turn))
                .map_or(Piece::NONE, |player| player.piece),
        )
    }

    /// The player of a name that a person has typed.
    pub fn player_named(&self, name: &str) -> Result<u8, Problem> {
        let names = || (0..self.turns()).map(|turn| self.player_name(turn));
        let found = names()
            .position(|known| known == name)
            .or_else(|| names().position(|known| known.eq_ignore_ascii_case(name)));
        let problem = || {
            usage(format!("`{name}` is not a player"))
                .help(format!("the players are {}", wording::listed(names(), 8)))
        };
        found.map(|player| player as u8).ok_or_else(problem)
    }

    /// The same, or `solver` in a puzzle.
    pub fn viewer_named(&self, name: &str) -> Result<u8, Problem> {
        match name {
            _ if !self.players.is_empty() => self.player_named(name),
            "solver" => Ok(0),
            _ => Err(Self::no_players().help("the one who plays a puzzle is called `solver`")),
        }
    }

    /// Whether only its maker sees the move.
    pub fn is_secret(&self, one: &Move) -> bool {
        matches!(one, Move::Rule(phrase, ..) if self.rules[phrase.rule].is_secret)
    }

    /// What `end` goes by.
    pub fn decider(&self) -> Option<&Routine<Formula>> {
        self.score.as_deref().or(self.payoff.as_deref())
    }

    /// The states that the script has declared, with their slots.
    pub fn declared_states(&self) -> impl Iterator<Item = (usize, &StateVariable)> {
        let is_declared = |slot: usize| {
            self.order
                .is_none_or(|order| slot != order.out && slot != order.named)
        };
        self.states
            .iter()
            .enumerate()
            .filter(move |state| is_declared(state.0))
    }

    /// Whether nothing but `score` can name a winner, so that `value()` is a margin.
    pub fn is_scored(&self) -> bool {
        let mut verdicts = self
            .endings
            .iter()
            .map(|ending| ending.verdict)
            .chain(self.stuck_verdicts());
        self.score.is_some()
            && !self.has_outs()
            && !verdicts.any(|verdict| matches!(verdict, Verdict::Win | Verdict::Lose))
    }

    pub fn state(&self, position: &Position, slot: usize) -> Value {
        match position.value(slot) {
            Some(Value::Cells(set)) if set.geometry() != position.geometry() => {
                Value::Cells(Shared::new(set.carried_to(position.geometry())))
            }
            Some(value) => value.clone(),
            None => self.state_word(slot, position.states()[slot]),
        }
    }

    /// What a word in that state stands for.
    pub fn state_word(&self, slot: usize, word: i64) -> Value {
        Scalar::of(self.states[slot].ty).map_or(Value::Nothing, |kind| kind.boxed(word))
    }
}
