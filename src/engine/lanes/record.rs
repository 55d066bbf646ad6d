//! What a move's code asks and cannot work out: `repeats` and `stuck`.
//!
//! The turns that lead to the positions in hand form a tree, and a position's last register says
//! where in it that is.

use super::apply::group_of;
use super::{LaneMachine, each};
use crate::engine::compile::{Bits, flags};
use crate::engine::tree::Searched;
use crate::model::position::{BoardKey, MoveKind, Played, scramble};

/// The filter has a word for so many turns.
const TURNS_PER_WORD: usize = 4;
/// How many turns may be added before those that are no longer needed are dropped.
const ROOM: usize = 1 << 13;

#[derive(Clone, Copy)]
struct Turn {
    key: BoardKey,
    player: u8,
    /// The line before it. A line is one more than the index of its last turn.
    earlier: u32,
}

pub(super) struct TurnTree {
    turns: Vec<Turn>,
    /// How many of them lead to the root.
    root: usize,
    most: usize,
    /// Some bits for each key that may be among them, which save walking back for nearly every
    /// board.
    filter: Vec<u64>,
}

fn filter_for(turns: usize) -> Vec<u64> {
    vec![0; (turns / TURNS_PER_WORD).next_power_of_two()]
}

impl TurnTree {
    /// A word of the filter, and three bits of it.
    fn bits_of(&self, key: BoardKey) -> (usize, u64) {
        // A key's low bits follow only the first cells of each word.
        let mixed = scramble((key >> 64) as u64);
        let bits = [44, 50, 56]
            .iter()
            .fold(0, |bits, shift| bits | 1 << (mixed >> shift & 63));
        (mixed as usize & (self.filter.len() - 1), bits)
    }
    pub fn new(moves: &[Played]) -> Self {
        let mut record = Self {
            turns: Vec::new(),
            root: 0,
            most: 0,
            filter: filter_for(ROOM),
        };
        record.root = moves
            .iter()
            .fold(0, |line, &played| record.add(line, played)) as usize;
        record.most = record.root + ROOM;
        record
    }

    /// Forgets all but the root's line, and gives that.
    pub fn restart(&mut self) -> u64 {
        if self.is_full() {
            self.compact(std::iter::empty());
        }
        self.root()
    }

    pub fn root(&self) -> u64 {
        self.root as u64
    }

    pub fn add(&mut self, line: u64, Played { key, player, kind }: Played) -> u64 {
        if kind == MoveKind::Midway {
            return line;
        }
        let (word, bits) = self.bits_of(key);
        self.filter[word] |= bits;
        self.turns.push(Turn {
            key,
            player,
            earlier: line as u32,
        });
        self.turns.len() as u64
    }

    /// Who made each turn of a line that left such a board.
    fn repeats(&self, line: u64, key: BoardKey) -> impl Iterator<Item = u8> {
        let last_of = |line: u32| self.turns.get((line as usize).checked_sub(1)?);
        let (word, bits) = self.bits_of(key);
        let last = last_of(line as u32).filter(|_| self.filter[word] & bits == bits);
        std::iter::successors(last, move |turn| last_of(turn.earlier))
            .filter(move |turn| turn.key == key)
            .map(|turn| turn.player)
    }

    pub fn is_full(&self) -> bool {
        self.turns.len() > self.most
    }

    /// Keeps only the root's line and these, which are renumbered. One that is no line does no
    /// harm.
    #[cold]
    pub fn compact<'l>(&mut self, lines: impl Iterator<Item = &'l mut u64>) {
        let old = std::mem::take(&mut self.turns);
        let lines: Vec<&mut u64> = lines.collect();
        let mut numbers = vec![0; old.len() + 1];
        for mut line in lines.iter().map(|line| **line as usize).chain([self.root]) {
            while (1..=old.len()).contains(&line) && numbers[line] == 0 {
                numbers[line] = 1;
                line = old[line - 1].earlier as usize;
            }
        }
        self.most = 2 * numbers.iter().sum::<u64>() as usize + ROOM;
        self.filter = filter_for(self.most);
        for (
            line,
            Turn {
                key,
                player,
                earlier,
            },
        ) in (1..).zip(old)
        {
            if numbers[line] != 0 {
                numbers[line] = self.add(
                    numbers[earlier as usize],
                    Played {
                        key,
                        player,
                        kind: MoveKind::TurnEnded,
                    },
                );
            }
        }
        for line in lines {
            *line = numbers.get(*line as usize).copied().unwrap_or(0);
        }
    }
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    /// The moves have been made with zeros for what they ask. Makes them again if that was wrong,
    /// and records them.
    #[inline(never)]
    pub(super) fn answer(&mut self, player: u8, lanes: u64) -> Searched<()> {
        let keys = self.next_keys(lanes);
        let groups = &self.side(player).groups;
        let mut is_asked = false;
        if let (Some(record), [.., line]) = (&self.record, &self.now[..]) {
            for lane in each(lanes)
                .map(|lane| lane % L)
                .filter(|&lane| groups[group_of(self.moves[lane])].reads_record)
            {
                for mover in record.repeats(line.0[0][lane], keys[lane]) {
                    self.asked[usize::from(mover)].0[0][lane] += 1;
                    is_asked = true;
                }
            }
        }
        if is_asked {
            self.make_again(player, lanes)?;
        }
        let asking = if self.compiled.asks_stuck {
            lanes & self.flagged(flags::ASKS_STUCK) & !self.flagged(flags::REFUSED)
        } else {
            0
        };
        if asking != 0
            && let stuck @ 1.. = self.next_is_stuck(player, asking)?
        {
            self.asked[usize::from(self.world.turns())] = Bits::of_lanes(stuck);
            self.make_again(player, lanes)?;
            is_asked = true;
        }
        if is_asked {
            self.asked.fill(Bits::ZERO);
        }
        self.flags = self.flags & !Bits::ints(|_| flags::ASKS_STUCK as i64);

        if self.is_only_trying {
            return Ok(());
        }
        let made = lanes & !self.flagged(flags::REFUSED);
        let again = self.flagged(flags::AGAIN);
        if let (Some(record), [.., low, high, line]) = (&mut self.record, &mut self.next[..]) {
            for lane in each(made) {
                low.0[0][lane] = keys[lane] as u64;
                high.0[0][lane] = (keys[lane] >> 64) as u64;
                line.0[0][lane] = record.add(
                    line.0[0][lane],
                    played(keys[lane], player, again >> lane & 1 != 0),
                );
            }
        }
        Ok(())
    }

    /// Those of the boards in `next`, from those in `now`.
    fn next_keys(&self, lanes: u64) -> [BoardKey; L] {
        let mut keys = [0; L];
        if self.record.is_none() {
            return keys;
        }
        let mut changed = smallvec::SmallVec::<[(&[u64; L], &[u64; L], BoardKey); 16]>::new();
        self.isa.run(
            #[inline(always)]
            |_| {
                let wanted = Bits::<1, L>::of_lanes(lanes);
                for ((now, next), factors) in self.now.iter().zip(&self.next).zip(&self.key_factors)
                {
                    for ((now, next), &factor) in now.0.iter().zip(&next.0).zip(factors) {
                        if ((Bits([*now]) ^ Bits([*next])) & wanted).0[0]
                            .iter()
                            .fold(0, |any, word| any | word)
                            != 0
                        {
                            changed.push((now, next, factor));
                        }
                    }
                }
                let changed = &changed[..];
                for lane in each(lanes).map(|lane| lane % L) {
                    keys[lane] = changed.iter().fold(
                        key_in(&self.now, lane),
                        |key, &(now, next, factor)| {
                            let change = BoardKey::from(next[lane]).wrapping_sub(now[lane].into());
                            key.wrapping_add(change.wrapping_mul(factor))
                        },
                    );
                }
            },
        );
        keys
    }

    /// Of the lanes of `next`, those in which the player who is to move has no move.
    fn next_is_stuck(&mut self, player: u8, lanes: u64) -> Searched<u64> {
        let mut by_mover = smallvec::SmallVec::<[u64; 4]>::from_elem(0, self.world.turns().into());
        for lane in each(lanes) {
            by_mover[usize::from(self.turn_after(player, lane))] |= 1 << lane;
        }
        self.aside(true, |this| {
            let mut able = 0;
            for (mover, lanes) in (0..).zip(by_mover).filter(|turn| turn.1 != 0) {
                able |= this.has_move(mover, lanes)?;
            }
            Ok(lanes & !able)
        })
    }

    /// Gives the lanes of `now`, which hold a state, its line.
    #[inline(never)]
    pub(super) fn load_line(&mut self) {
        if let (Some(record), Some(register)) = (&mut self.record, self.now.last_mut()) {
            self.line = register.int(0) as u32;
            let mut line = record.restart();
            self.setup
                .lines
                .replay(self.line, |played| line = record.add(line, played));
            *register = Bits::ints(|_| line as i64);
        }
    }

    /// The number, in the whole search, of the line to a lane of `next` from the state that was
    /// loaded.
    pub(super) fn line_after(&mut self, player: u8, lane: usize) -> Searched<u64> {
        let key = key_in(&self.next, lane);
        Ok(self
            .setup
            .lines
            .number(
                (self.line, played(key, player, self.goes_again(lane))),
                &mut self.budget,
            )?
            .into())
    }
}

fn key_in<const W: usize, const L: usize>(position: &[Bits<W, L>], lane: usize) -> BoardKey {
    let [.., low, high, _] = position else {
        unreachable!("a position with a record ends in its key and its line")
    };
    BoardKey::from(high.0[0][lane]) << 64 | BoardKey::from(low.0[0][lane])
}

fn played(key: BoardKey, player: u8, again: bool) -> Played {
    Played {
        key,
        player,
        kind: if again {
            MoveKind::Midway
        } else {
            MoveKind::TurnEnded
        },
    }
}
