//! Whether a position is worth at least so much: alpha-beta with a null window.
//!
//! The order of moves knows no game. First comes what the table remembers as best; then the moves
//! that leave the opponent few replies, since those are quickest to refute, and that have often
//! been good enough before.
//!
//! Every thread searches the whole tree. One that finds another busy with a move puts that off
//! until last, by when the table has its answer (Weill's ABDADA). What is worth doing at each depth
//! is judged by how large its trees have been.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::doubt::{Doubt, Doubts};
use super::table::{Bounds, TranspositionTable};
use crate::base::{budget, limits};
use crate::engine::tree::{Child, Children, GameTree, Halt, Header, PositionKey, key_of};
use crate::model::position::Outcome;

const FIRST_MOVES: usize = 3;
const HISTORY: usize = 1 << 12;
const PATH_FILTER: usize = 1 << 12;
const BUSY: usize = 1 << 10;

// How many nodes a tree has before it is worth: a place in the table; counting towards a move's
// history; looking its children up first; and sharing among threads.
const TO_REMEMBER: f32 = 10.0;
const TO_LEARN_FROM: f32 = 30.0;
const TO_LOOK_AHEAD: f32 = 100.0;
const TO_SHARE: f32 = 300.0;
/// How many more replies a move that is always good enough may leave than one that never is, and
/// still go first.
const HISTORY_WEIGHT: f32 = 7.0;

/// What the threads have in common.
pub(super) struct SharedSearch<'s> {
    pub table: TranspositionTable,
    /// After so many entries have been put in the table, all are to stop so that it can grow.
    pub room: u64,
    pub stored: AtomicU64,
    pub stop: AtomicBool,
    /// Half of the key of each large position that is being searched.
    pub busy: Vec<AtomicU64>,
    pub done: &'s AtomicU64,
    pub scored: bool,
}

impl<'s> SharedSearch<'s> {
    pub fn new(table: TranspositionTable, done: &'s AtomicU64, scored: bool) -> Self {
        let (stored, stop, busy) = Default::default();
        Self {
            table,
            room: u64::MAX,
            stored,
            stop,
            busy,
            done,
            scored,
        }
    }

    pub fn expect_threads(&mut self) {
        self.busy = std::iter::repeat_with(AtomicU64::default)
            .take(BUSY)
            .collect();
    }
}

/// What one thread has learnt of the game.
#[derive(Clone)]
pub(super) struct Experience {
    /// For each move, how often it has been good enough lately, from 0 to 1.
    history: Vec<f32>,
    /// For each depth, how many nodes a tree has had lately.
    sizes: Vec<f32>,
}

impl Default for Experience {
    fn default() -> Self {
        Self {
            history: vec![0.5; HISTORY],
            sizes: Vec::new(),
        }
    }
}

pub(super) enum Interruption {
    Halt(Halt),
    /// By [`SharedSearch::stop`].
    Stopped,
    Undecided(Doubt),
}

impl<T: Into<Halt>> From<T> for Interruption {
    fn from(halt: T) -> Self {
        Self::Halt(halt.into())
    }
}

pub(super) struct AlphaBeta<'s> {
    game: &'s mut dyn GameTree,
    shared: &'s SharedSearch<'s>,
    pub experience: Experience,
    /// The positions being searched; and a count of them by hash, so that the list is seldom looked
    /// through.
    path: Vec<PositionKey>,
    on_path: Vec<u16>,
    doubts: Doubts,
    spare: Vec<Children>,
    nodes: u64,
    /// Since the shared counts were last added to.
    unreported: [u64; 2],
}

impl<'s> AlphaBeta<'s> {
    pub fn new(
        game: &'s mut dyn GameTree,
        shared: &'s SharedSearch<'s>,
        experience: Experience,
    ) -> Self {
        let (path, doubts, spare, nodes, unreported) = Default::default();
        Self {
            game,
            shared,
            experience,
            path,
            on_path: vec![0; PATH_FILTER],
            doubts,
            spare,
            nodes,
            unreported,
        }
    }

    /// Says whether to go on.
    pub fn report(&mut self) -> bool {
        let [nodes, stored] = std::mem::take(&mut self.unreported);
        self.shared.done.fetch_add(nodes, Relaxed);
        self.shared.stored.fetch_add(stored, Relaxed) < self.shared.room
            && !self.shared.stop.load(Relaxed)
    }

    /// For the player whose turn that is: a lower bound of at least `beta`, or an upper bound below
    /// it.
    #[inline]
    pub fn test(
        &mut self,
        turn: u8,
        state: &[u64],
        beta: i64,
        depth: usize,
    ) -> Result<i64, Interruption> {
        if Header::read(state).turn == turn {
            self.search(state, beta, depth)
        } else {
            Ok(-self.search(state, 1 - beta, depth)?)
        }
    }

    fn size_at(&self, depth: usize) -> f32 {
        self.experience
            .sizes
            .get(depth)
            .copied()
            .unwrap_or(f32::MAX)
    }

    fn search(&mut self, state: &[u64], beta: i64, depth: usize) -> Result<i64, Interruption> {
        // A line that repeats goes ever deeper, and a depth that has not been met counts as large.
        let has_doubts = !self.doubts.is_empty();
        let key =
            (has_doubts || self.size_at(depth) > TO_REMEMBER).then(|| key_of(self.game, state));
        if has_doubts && let Some(doubt) = key.and_then(|key| self.doubts.get(key)) {
            return Err(Interruption::Undecided(doubt));
        }
        let known = key.map_or(Bounds::VACANT, |key| self.shared.table.get(key));
        if let Some(value) = bound(known, beta) {
            return Ok(value);
        }
        let nodes = self.nodes;
        self.nodes = nodes + 1;
        self.unreported[0] += 1;
        if self.unreported[0] >= 256 && !self.report() {
            return Err(Interruption::Stopped);
        }
        let mut children = self.spare.pop().unwrap_or_default();
        if let Some(outcome) = self
            .game
            .expand(state, true, &mut children)
            .map_err(in_rules)?
        {
            self.spare.push(children);
            return self.final_value(state, outcome);
        }
        limits::SEARCH_DEPTH
            .check(depth + 1)
            .map_err(|limit| Interruption::Undecided(Doubt::TooDeep(limit.into())))?;
        key.map(|key| self.enter(key)).transpose()?;
        let turn = Header::read(state).turn;
        let earlier_doubts = self.doubts.len();
        let found = match depth % 16 {
            15 => budget::deeper(|| self.best_child(turn, &mut children, known.best, beta, depth)),
            _ => self.best_child(turn, &mut children, known.best, beta, depth),
        };
        self.spare.push(children);
        if let Some(key) = key {
            self.leave(key);
            match &found {
                Ok(_) => self.doubts.resolve(key, earlier_doubts),
                Err(Interruption::Undecided(doubt)) => self.doubts.add(key, doubt)?,
                Err(_) => {}
            }
        }
        let (value, best) = found?;

        let work = self.nodes - nodes;
        let sizes = &mut self.experience.sizes;
        sizes.resize(sizes.len().max(depth + 1), f32::MAX);
        sizes[depth] = if sizes[depth] == f32::MAX {
            work as f32
        } else {
            sizes[depth] + (work as f32 - sizes[depth]) / 128.0
        };
        let Some(key) = key else { return Ok(value) };
        if let Ok(narrow) = i32::try_from(value) {
            let work = known.work.saturating_add(work.min(u32::MAX.into()) as u32);
            self.shared.table.put(
                key,
                if value >= beta {
                    Bounds {
                        low: narrow,
                        best,
                        work,
                        ..known
                    }
                } else {
                    Bounds {
                        high: narrow,
                        work,
                        ..known
                    }
                },
            );
            self.unreported[1] += 1;
        }
        Ok(value)
    }

    fn enter(&mut self, key: PositionKey) -> Result<(), Interruption> {
        let count = &mut self.on_path[key[1] as usize % PATH_FILTER];
        if *count > 0 && self.path.contains(&key) {
            return Err(Interruption::Undecided(self.doubts.return_to(key)));
        }
        *count += 1;
        self.path.push(key);
        Ok(())
    }

    fn leave(&mut self, key: PositionKey) {
        self.on_path[key[1] as usize % PATH_FILTER] -= 1;
        self.path.pop();
    }

    fn best_child(
        &mut self,
        turn: u8,
        children: &mut Children,
        hint: u32,
        beta: i64,
        depth: usize,
    ) -> Result<(i64, u32), Interruption> {
        let size = self.size_at(depth);
        let shared = self.shared;
        // A child that the table already knows to be good enough saves searching those before it.
        for &child in children.list.iter().filter(|_| size > TO_LOOK_AHEAD) {
            let state = children.state(child);
            let known = shared.table.get(key_of(self.game, children.state(child)));
            let value = if Header::read(state).turn == turn {
                bound(known, beta)
            } else {
                bound(known, 1 - beta).map(|value| -value)
            };
            if let Some(value) = value.filter(|&value| value >= beta) {
                return Ok((value, child.tag));
            }
        }
        let mut best = (i64::MIN, hint);
        let count = children.list.len();
        let mut n = 0;
        let mut gravest = None;
        while n < children.list.len() {
            // Most nodes are settled by their first moves, so the rest are sorted only if they are
            // needed.
            let Children { words, list } = &mut *children;
            let rank = |child: &Child| {
                self.rank(
                    turn,
                    Header::read(&words[child.start as usize..]),
                    *child,
                    hint,
                )
            };
            if n < FIRST_MOVES.min(count - 1) {
                let next = (n..count).min_by_key(|&at| rank(&list[at])).unwrap_or(n);
                list.swap(n, next);
            } else if n == FIRST_MOVES && n < count {
                list[n..count].sort_by_key(rank);
                self.game.budget().spend(count)?;
            }
            let child = children.list[n];
            n += 1;
            let is_shared = size > TO_SHARE && !shared.busy.is_empty() && (2..=count).contains(&n);
            let mark = is_shared
                .then(|| key_of(self.game, children.state(child)))
                .map(|key| (&shared.busy[key[0] as usize % BUSY], key[1]));
            if mark.is_some_and(|(place, mark)| place.swap(mark, Relaxed) == mark) {
                children.list.push(child);
                continue;
            }
            let value = self.test(turn, children.state(child), beta, depth + 1);
            if let Some((place, _)) = mark {
                place.store(0, Relaxed);
            }
            let value = match value {
                Err(Interruption::Undecided(doubt)) => {
                    gravest = Some(doubt.or_graver(gravest));
                    continue;
                }
                value => value?,
            };
            best = if value > best.0 {
                (value, child.tag)
            } else {
                best
            };
            if value >= beta {
                // Only a choice between moves tells which are good.
                for (at, &tried) in children.list[..n.min(count)]
                    .iter()
                    .enumerate()
                    .filter(|_| count > 1 && size > TO_LEARN_FROM)
                {
                    let credit = &mut self.experience.history[slot(turn, tried)];
                    *credit += (f32::from(u8::from(at + 1 == n)) - *credit) / 256.0;
                }
                return Ok(best);
            }
        }
        gravest.map_or(Ok(best), |doubt| Err(Interruption::Undecided(doubt)))
    }

    /// Lower goes first.
    #[inline]
    fn rank(&self, turn: u8, header: Header, child: Child, hint: u32) -> i32 {
        let replies = match header.outcome {
            _ if child.tag == hint => return i32::MIN,
            Some(Outcome::Won(winner)) if winner == turn => return i32::MIN + 1,
            Some(_) => return i32::MIN + 2,
            None => {
                if child.again {
                    0.0
                } else {
                    f32::from(child.replies)
                }
            }
        };
        (1024.0 * (replies - HISTORY_WEIGHT * self.experience.history[slot(turn, child)])) as i32
    }

    fn final_value(&mut self, state: &[u64], outcome: Outcome) -> Result<i64, Interruption> {
        let sign = if Header::read(state).turn == 0 { 1 } else { -1 };
        Ok(sign
            * match outcome {
                Outcome::Won(_) if self.shared.scored => {
                    self.game.margin(state).map_err(in_rules)?
                }
                Outcome::Won(0) => 1,
                Outcome::Won(_) => -1,
                _ => 0,
            })
    }
}

/// A rule that fails leaves its position undecided.
#[cold]
fn in_rules(halt: Halt) -> Interruption {
    match halt {
        Halt::Failed(problem) if !problem.is_cut_short() => {
            Interruption::Undecided(Doubt::Fails(problem.into()))
        }
        halt => Interruption::Halt(halt),
    }
}

/// What an entry gives in the place of a search.
#[inline]
fn bound(Bounds { low, high, .. }: Bounds, beta: i64) -> Option<i64> {
    let low = (low != i32::MIN).then_some(low.into());
    let high = (high != i32::MAX).then_some(high.into());
    low.filter(|&low| low >= beta)
        .or(high.filter(|&high| high < beta))
}

#[inline]
fn slot(turn: u8, child: Child) -> usize {
    (child.tag as usize * 2 + usize::from(turn)) % HISTORY
}
