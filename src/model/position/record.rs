//! The turns that have been played since the last edit, for `repeats`.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::Field;
use super::key::{BoardKey, rekeyed};
use crate::model::grid::Index;

/// How one move, or the start of play, left the board.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Played {
    pub key: BoardKey,
    pub player: u8,
    pub kind: MoveKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum MoveKind {
    Start,
    /// The turn goes on.
    Midway,
    TurnEnded,
}

#[derive(Clone, Copy)]
struct RecordedMove {
    played: Played,
    /// Where play last started.
    start: u32,
    /// The latest earlier turn that left the same board.
    same: Option<u32>,
    /// The first turn since the start that left this board, and how many have, with this one.
    first: u32,
    times: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    key: BoardKey,
    lines: Vec<RecordedMove>,
    /// For each board, the latest turn that left it.
    latest: HashMap<BoardKey, u32>,
    /// By the first turn that left a board, how often a player has left it since.
    returns: HashMap<(u32, u8), u32>,
}

impl Record {
    #[inline(never)]
    pub(super) fn change(&mut self, field: Field, index: Index, values: [i64; 2]) {
        self.key = rekeyed(self.key, field, index, values);
    }

    pub fn key(&self) -> BoardKey {
        self.key
    }

    /// Since play last started.
    pub fn moves(&self) -> impl Iterator<Item = Played> {
        self.lines[self.lines.last().map_or(0, |last| last.start as usize)..]
            .iter()
            .map(|line| line.played)
    }

    /// The board as it stands.
    pub(super) fn now(&self, player: u8, kind: MoveKind) -> Played {
        Played {
            key: self.key,
            player,
            kind,
        }
    }

    pub fn last(&self) -> Option<Played> {
        self.lines.last().map(|line| line.played)
    }

    pub(super) fn push(&mut self, played: Played) {
        let at = self.lines.len() as u32;
        let start = self
            .lines
            .last()
            .filter(|_| played.kind != MoveKind::Start)
            .map_or(at, |last| last.start);
        let same = (played.kind != MoveKind::Midway)
            .then(|| self.latest.insert(played.key, at))
            .flatten();
        let before = same
            .filter(|&same| same >= start)
            .map(|same| self.lines[same as usize]);
        let (first, times) = before.map_or((at, 1), |before| (before.first, before.times + 1));
        if times > 1 {
            *self.returns.entry((first, played.player)).or_default() += 1;
        }
        self.lines.push(RecordedMove {
            played,
            start,
            same,
            first,
            times,
        });
    }

    pub(super) fn pop(&mut self) -> Option<Played> {
        let RecordedMove {
            played,
            same,
            first,
            times,
            ..
        } = self.lines.pop()?;
        if times > 1
            && let Entry::Occupied(mut returns) = self.returns.entry((first, played.player))
        {
            *returns.get_mut() -= 1;
            if *returns.get() == 0 {
                returns.remove();
            }
        }
        match same {
            _ if played.kind == MoveKind::Midway => None,
            Some(same) => self.latest.insert(played.key, same),
            None => self.latest.remove(&played.key),
        };
        Some(played)
    }

    /// Drops what came before an edit, once nothing can go back there.
    pub(super) fn forget(&mut self) {
        if let [
            _,
            ..,
            RecordedMove {
                played:
                    start @ Played {
                        kind: MoveKind::Start,
                        ..
                    },
                ..
            },
        ] = self.lines[..]
        {
            while self.pop().is_some() {}
            self.push(start);
        }
    }

    /// How many [`Self::repeats`] there are, or how many of them are one player's.
    pub fn count_repeats(&self, in_move: bool, by: Option<u8>) -> u32 {
        let start = self.lines.last().map_or(0, |last| last.start);
        let Some(&at) = self.latest.get(&self.key).filter(|&&at| at >= start) else {
            return 0;
        };
        let RecordedMove { first, times, .. } = self.lines[at as usize];
        let counts =
            |at: u32| by.is_none_or(|player| self.lines[at as usize].played.player == player);
        let returns = by.map_or(times - 1, |player| {
            self.returns.get(&(first, player)).copied().unwrap_or(0)
        });
        let is_present = !in_move && at as usize + 1 == self.lines.len();
        u32::from(counts(first)) + returns - u32::from(is_present && counts(at))
    }

    /// The earlier turns that left the board as it stands, the latest first: how many moves had
    /// been made, and whose the last was. Unless a move is being made, the turn of the last move is
    /// not earlier.
    pub fn repeats(&self, in_move: bool) -> impl Iterator<Item = (u32, u8)> {
        let start = self.lines.last().map_or(0, |last| last.start);
        let end = self.lines.len() as u32;
        let same = std::iter::successors(self.latest.get(&self.key).copied(), |&at| {
            self.lines[at as usize].same
        });
        let earlier = same
            .take_while(move |&at| at >= start)
            .filter(move |&at| in_move || at + 1 < end);
        earlier.map(move |at| (at - start, self.lines[at as usize].played.player))
    }
}
