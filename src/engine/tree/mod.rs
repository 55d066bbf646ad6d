//! What a search needs of a game.

pub(crate) mod evaluator;
mod goal;
mod interner;
pub(crate) mod lines;
pub(crate) mod playout;
pub(crate) mod random;
mod tally;

pub(crate) use goal::Goal;
pub(crate) use random::{below, stream};
pub(crate) use tally::{Sums, Tally};

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::AtomicU64;

use foldhash::fast::FixedState;

use crate::base::budget::Budget;
use crate::base::diagnostic::{Code, Problem};
pub(crate) use crate::engine::compile::Header;
use crate::engine::eval::Stop;
use crate::model::position::Outcome;
pub(crate) use crate::model::value::Pick;
use playout::{Finishes, Playouts};

pub(crate) enum Halt {
    Failed(Problem),
    /// Compiled code met something that only the evaluator can judge.
    Unsure,
}

impl Halt {
    /// For a search that had got so far.
    pub fn explained(self, question: &str, done: u64, unit: &str) -> Stop {
        match self {
            Self::Failed(problem) if problem.is_cut_short() => {
                let unit = if done == 1 { unit.trim_end_matches('s') } else { unit };
                problem.note(format!("`{question}` had got to {done} {unit}, and has no answer")).into()
            }
            Self::Failed(problem) if problem.message() == crate::base::limits::SEARCH_DEPTH.exceeded().message() => {
                problem.note("a line of play may never end, nor may a single turn that has `again` or chance").into()
            }
            Self::Failed(problem) => problem.into(),
            Self::Unsure => Problem::new(Code::BadValue, "the rules gave two answers for one position").into(),
        }
    }
}

pub(crate) type Searched<T> = Result<T, Halt>;

/// A *state* is a position as words: a [`Header`], then whatever the implementation likes. Two
/// positions are the same exactly when their [`GameTree::identity`] is.
pub(crate) trait GameTree {
    fn root(&mut self) -> Vec<u64>;

    /// A state without any notes that were added to make expanding it faster.
    fn identity<'s>(&self, state: &'s [u64]) -> &'s [u64];

    /// Lists the states after each legal move, or else says how the game has ended. With `replies`,
    /// each child says how many moves it has, if that is cheap to know.
    fn expand(
        &mut self,
        state: &[u64],
        replies: bool,
        children: &mut Children,
    ) -> Searched<Option<Outcome>>;

    /// Lists the children of each of some states, and after each adds to `ends` how many there are
    /// by then. With `prunes`, those that are hopeless are left out. If it fails, the states in
    /// `ends` have been done.
    fn expand_all(
        &mut self,
        states: &Children,
        prunes: bool,
        children: &mut Children,
        ends: &mut Vec<usize>,
    ) -> Searched<()> {
        expand_each(self, states, prunes, children, ends)
    }

    fn is_hopeless(&mut self, state: &[u64]) -> Searched<bool>;

    /// How the game has ended, if it has.
    fn outcome(&mut self, state: &[u64]) -> Searched<Option<Outcome>> {
        self.expand(state, false, &mut Children::default())
    }

    /// The move that leads to the child of that tag.
    fn pick(&mut self, state: &[u64], tag: u32) -> Searched<Pick>;

    /// The first player's score, less the second's if there is one.
    fn margin(&mut self, state: &[u64]) -> Searched<i64>;

    /// Appends each player's `advantage` in each of some states. Where the game is over they mean
    /// nothing.
    fn advantages(&mut self, states: &Children, advantages: &mut Vec<i64>) -> Searched<()>;

    /// Appends the greatest of a puzzle's estimates in each of some states that are not over.
    fn estimates(&mut self, states: &Children, estimates: &mut Vec<i64>) -> Searched<()>;

    /// A state's identity, without the line of play that led to it.
    fn without_line<'s>(&self, state: &'s [u64]) -> &'s [u64];

    /// The lines of play that its states name, if the rules call `repeats`.
    fn lines(&self) -> Option<&lines::Lines>;

    fn meets_goal(&mut self, state: &[u64]) -> Searched<bool>;

    /// The place of the first of some states that does.
    fn first_goal(&mut self, states: &Children) -> Searched<Option<usize>> {
        first_goal_of_each(self, states, &states.list)
    }

    /// Lists the ways in which a state differs from the root, its header aside, as numbers below
    /// `2^63`.
    fn facts(&self, state: &[u64], facts: &mut Vec<u64>);

    /// Appends to a header the rest of the state that has these facts.
    fn restore(&self, facts: &mut [u64], state: &mut Vec<u64>);

    /// Adds to `ways` the number of ways to play what is left.
    fn perft(&mut self, state: &[u64], left: TurnsLeft, ways: &AtomicU64) -> Searched<()>;

    /// Plays these games from the root, each with random numbers of its own.
    fn simulate(&mut self, games: Range<u64>, seed: u64, tally: &mut Tally) -> Searched<()>;

    fn play_out(&mut self, playouts: Playouts, finishes: &mut Finishes) -> Searched<()>;

    /// If it is chance that chooses among a state's children, the weight of each. Otherwise
    /// nothing.
    fn weights(&mut self, state: &[u64], children: &Children) -> Searched<Vec<u128>>;

    fn budget(&mut self) -> &mut Budget;
}

/// [`GameTree::expand_all`], a state at a time.
pub(crate) fn expand_each<G: GameTree + ?Sized>(
    game: &mut G,
    states: &Children,
    prunes: bool,
    children: &mut Children,
    ends: &mut Vec<usize>,
) -> Searched<()> {
    let mut own = Children::default();
    for &parent in &states.list {
        game.expand(states.state(parent), false, &mut own)?;
        for &child in &own.list {
            let state = own.state(child);
            if !(prunes && Header::read(state).outcome.is_none() && game.is_hopeless(state)?) {
                children.words.extend_from_slice(state);
                children.finish(child.tag, child.again, 0);
            }
        }
        ends.push(children.list.len());
    }
    Ok(())
}

/// [`GameTree::first_goal`], a state at a time.
pub(crate) fn first_goal_of_each<G: GameTree + ?Sized>(
    game: &mut G,
    states: &Children,
    some: &[Child],
) -> Searched<Option<usize>> {
    let meets = |(n, &one): (usize, &Child)| {
        game.meets_goal(states.state(one))
            .map(|meets| meets.then_some(n))
            .transpose()
    };
    some.iter().enumerate().find_map(meets).transpose()
}

/// 128 bits of hash stand for a position, which makes a false match far less likely than a hardware
/// fault.
pub(crate) type PositionKey = [u64; 2];

#[inline]
pub(crate) fn key_of(game: &dyn GameTree, state: &[u64]) -> PositionKey {
    let identity = game.identity(state);
    [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344]
        .map(|seed| FixedState::with_seed(seed).hash_one(identity))
}

/// How far `perft` has got along a line.
#[derive(Clone, Copy)]
pub(crate) struct TurnsLeft {
    pub turns: usize,
    /// The first of them has begun.
    pub mid_turn: bool,
    /// How many moves lead here.
    pub depth: usize,
}

impl TurnsLeft {
    pub fn after(self, again: bool) -> Self {
        Self {
            turns: self.turns - usize::from(!again),
            mid_turn: again,
            depth: self.depth + 1,
        }
    }
}

#[derive(Default)]
pub(crate) struct Children {
    pub words: Vec<u64>,
    pub list: Vec<Child>,
}

#[derive(Clone, Copy)]
pub(crate) struct Child {
    pub start: u32,
    pub end: u32,
    /// Names the move within its parent, and is the same for like moves in other positions.
    pub tag: u32,
    pub replies: u16,
    pub again: bool,
}

impl Children {
    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.list.clear();
    }

    #[inline]
    pub fn state(&self, child: Child) -> &[u64] {
        &self.words[child.start as usize..child.end as usize]
    }

    /// Makes a child of the words added since the last one.
    #[inline]
    pub fn finish(&mut self, tag: u32, again: bool, replies: u16) {
        let start = self.list.last().map_or(0, |last| last.end);
        self.list.push(Child {
            start,
            end: self.words.len() as u32,
            tag,
            replies,
            again,
        });
    }
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Failed(stop.into())
    }
}
