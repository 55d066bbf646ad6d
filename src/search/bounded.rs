//! Forced wins within a number of turns: `value(n)` and `best(n)`.
//!
//! It asks of each player in turn "can this one force a win in `k` turns?", for `k` from 0 up. A
//! table keeps, for each position, the fewest turns known to be enough and the most known not to
//! be, so a game may repeat.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};

use super::Job;
use crate::base::{budget, limits};
use crate::engine::tree::{Child, Children, GameTree, Header, PositionKey, Searched, key_of};
use crate::model::position::Outcome;
use crate::model::value::Pick;

const HISTORY: usize = 1 << 12;

/// For the mover.
pub(super) fn value(game: &mut dyn GameTree, job: &mut Job, turns: u64) -> Searched<i64> {
    let root = game.root();
    let winner = Prover::new(game, job.done).quickest(&root, turns)?;
    Ok(winner.map_or(0, |(player, _)| {
        if player == Header::read(&root).turn {
            1
        } else {
            -1
        }
    }))
}

/// The first of the quickest wins; else of the moves that do not lose; else of the slowest losses.
/// `None` if the game is over.
pub(super) fn best(game: &mut dyn GameTree, job: &mut Job, turns: u64) -> Searched<Option<Pick>> {
    let root = game.root();
    let mut children = Children::default();
    if game.expand(&root, false, &mut children)?.is_some() {
        return Ok(None);
    }
    let moves = job.order.sorted(game, &root, &children)?;
    let mover = Header::read(&root).turn;
    let mut prover = Prover::new(game, job.done);
    // The move to find is one after which that player can, or cannot, force a win in so many turns,
    // its own included.
    let (player, turns, wins) = match prover.quickest(&root, turns)? {
        Some((winner, turns)) if winner == mover => (mover, turns, true),
        Some((foe, turns)) => (foe, turns - 1, false),
        None => (1 - mover, turns, false),
    };
    prover.line.push(key_of(prover.game, &root));
    for &(_, child) in moves.iter().filter(|_| turns > 0) {
        if prover.after(player, &children, child, turns, 0)?.wins == wins {
            let moves = moves.iter().map(|entry| entry.1);
            let way_out = if wins && child.again {
                prover.way_out(&root, &children, moves, turns)?
            } else {
                None
            };
            return prover
                .game
                .pick(&root, way_out.unwrap_or(child).tag)
                .map(Some);
        }
    }
    prover.game.pick(&root, moves[0].1.tag).map(Some)
}

#[derive(Clone, Copy)]
struct Forcing {
    wins: bool,
    /// More turns might change a "no".
    is_cut: bool,
    /// A "no" that rests on a turn going round in a circle, back to that place in the line, holds
    /// only on this line.
    circle: usize,
}

impl Forcing {
    const fn sure(wins: bool) -> Self {
        Self {
            wins,
            is_cut: false,
            circle: usize::MAX,
        }
    }

    const CUT: Self = Self {
        is_cut: true,
        ..Self::sure(false)
    };
}

/// How many turns are enough for a player to win, and how many are too few. `NEVER` is more than
/// any.
#[derive(Clone, Copy)]
struct TurnsToWin {
    enough: u16,
    too_few: u16,
}

const NEVER: u16 = u16::MAX;

struct Prover<'p> {
    game: &'p mut dyn GameTree,
    done: &'p AtomicU64,
    table: HashMap<PositionKey, [TurnsToWin; 2]>,
    most_entries: usize,
    /// How often each move has settled a position.
    history: Vec<u32>,
    line: Vec<PositionKey>,
}

impl<'p> Prover<'p> {
    fn new(game: &'p mut dyn GameTree, done: &'p AtomicU64) -> Self {
        let most_entries = (game.budget().memory_left() / 256).min(1 << 25) as usize;
        Self {
            game,
            done,
            table: HashMap::default(),
            most_entries,
            history: vec![0; HISTORY],
            line: Vec::new(),
        }
    }

    /// Who can force a win within that many turns, and in how few.
    fn quickest(&mut self, root: &[u64], most: u64) -> Searched<Option<(u8, u64)>> {
        let mut hopeful = vec![0, 1];
        for turns in 0..=most {
            limits::SEARCH_DEPTH.check(turns as usize)?;
            for player in std::mem::take(&mut hopeful) {
                match self.wins(player, root, turns, 0)? {
                    Forcing { wins: true, .. } => return Ok(Some((player, turns))),
                    Forcing { is_cut, .. } => {
                        if is_cut {
                            hopeful.push(player);
                        }
                    }
                }
            }
            if hopeful.is_empty() {
                break;
            }
        }
        Ok(None)
    }

    /// If the turn can come back to the root, the move that ends it as a win in the fewest moves.
    /// To take just any winning move each time could go round for ever.
    fn way_out(
        &mut self,
        root: &[u64],
        children: &Children,
        moves: impl Iterator<Item = Child>,
        turns: u64,
    ) -> Searched<Option<Child>> {
        let home = key_of(self.game, root);
        let mover = Header::read(root).turn;
        let mut queue: VecDeque<_> = moves
            .map(|first| (first, first.again, children.state(first).to_vec()))
            .collect();
        let mut seen = HashSet::default();
        let mut found = None;
        let mut comes_back = false;
        while let Some((first, again, state)) = queue.pop_front() {
            let key = key_of(self.game, &state);
            let mut next = Children::default();
            comes_back |= again && key == home;
            if again && (key == home || !seen.insert(key)) {
                continue;
            }
            self.game.budget().reserve(8 * state.len())?;
            if again && self.game.expand(&state, false, &mut next)?.is_none() {
                queue.extend(
                    next.list
                        .iter()
                        .map(|&child| (first, child.again, next.state(child).to_vec())),
                );
            } else if found.is_none() && self.wins(mover, &state, turns - 1, self.line.len())?.wins
            {
                found = Some(first);
            }
        }
        Ok(found.filter(|_| comes_back))
    }

    /// `turn_start` is the place in the line of the present turn's first position.
    fn wins(
        &mut self,
        player: u8,
        state: &[u64],
        turns: u64,
        turn_start: usize,
    ) -> Searched<Forcing> {
        self.done.fetch_add(1, Relaxed);
        let ended = |outcome: Outcome| Forcing::sure(outcome == Outcome::Won(player));
        if turns == 0 {
            return Ok(self.game.outcome(state)?.map_or(Forcing::CUT, ended));
        }
        let key = key_of(self.game, state);
        let depth = self.line.len();
        match self.table.get(&key).map(|known| known[usize::from(player)]) {
            Some(TurnsToWin { enough, .. }) if enough != NEVER && turns >= enough.into() => {
                return Ok(Forcing::sure(true));
            }
            Some(TurnsToWin { too_few: NEVER, .. }) => return Ok(Forcing::sure(false)),
            Some(TurnsToWin { too_few, .. }) if turns <= too_few.into() => return Ok(Forcing::CUT),
            _ => {}
        }
        if let Some(at) = self.line[turn_start..]
            .iter()
            .position(|&earlier| earlier == key)
        {
            return Ok(Forcing {
                circle: turn_start + at,
                ..Forcing::sure(false)
            });
        }
        let mut children = Children::default();
        if let Some(outcome) = self.game.expand(state, true, &mut children)? {
            return Ok(ended(outcome));
        }
        self.line.push(key);
        limits::SEARCH_DEPTH.check(depth)?;
        let answer = budget::deeper(|| {
            self.choose(
                player,
                Header::read(state).turn,
                &mut children,
                turns,
                turn_start,
            )
        })?;
        self.line.pop();
        if answer.wins || answer.circle >= depth {
            self.remember(key, player, turns, answer)?;
            return Ok(Forcing {
                circle: usize::MAX,
                ..answer
            });
        }
        Ok(answer)
    }

    fn after(
        &mut self,
        player: u8,
        children: &Children,
        child: Child,
        turns: u64,
        turn_start: usize,
    ) -> Searched<Forcing> {
        let (turns, turn_start) = if child.again {
            (turns, turn_start)
        } else {
            (turns - 1, self.line.len())
        };
        self.wins(player, children.state(child), turns, turn_start)
    }

    /// The player needs one move that wins, and the other one that does not.
    fn choose(
        &mut self,
        player: u8,
        mover: u8,
        children: &mut Children,
        turns: u64,
        turn_start: usize,
    ) -> Searched<Forcing> {
        let Children { words, list } = &mut *children;
        let slot = |child: &Child| (child.tag as usize * 2 + usize::from(mover)) % HISTORY;
        list.sort_by_key(|child| {
            let has_won =
                Header::read(&words[child.start as usize..]).outcome == Some(Outcome::Won(mover));
            (!has_won, child.replies, !self.history[slot(child)])
        });
        let mut all = Forcing::sure(mover != player);
        for &child in &children.list {
            let answer = self.after(player, children, child, turns, turn_start)?;
            if answer.wins == (mover == player) {
                self.history[slot(&child)] = self.history[slot(&child)].saturating_add(1);
                return Ok(answer);
            }
            all = Forcing {
                is_cut: all.is_cut || answer.is_cut,
                circle: all.circle.min(answer.circle),
                ..all
            };
        }
        Ok(all)
    }

    fn remember(
        &mut self,
        key: PositionKey,
        player: u8,
        turns: u64,
        answer: Forcing,
    ) -> Searched<()> {
        if self.table.len() == self.table.capacity() {
            // Forgetting only makes the search slower.
            if self.table.len() >= self.most_entries {
                self.table.clear()
            } else {
                self.game.budget().reserve(64 * self.table.len())?
            }
        }
        let known = &mut self.table.entry(key).or_insert(
            [TurnsToWin {
                enough: NEVER,
                too_few: 0,
            }; 2],
        )[usize::from(player)];
        // No line is as long as a number that does not fit.
        let turns = turns.min(u64::from(NEVER - 1)) as u16;
        match answer {
            Forcing { wins: true, .. } => known.enough = turns,
            Forcing { is_cut, .. } => known.too_few = if is_cut { turns } else { NEVER },
        }
        Ok(())
    }
}
