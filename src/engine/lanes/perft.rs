//! Counts leaves a batch at a time.
//!
//! Moves wait in a queue for their number of turns left and their player, until there are enough to
//! fill the lanes. The deepest full queue goes first, so the queues stay short. The last turn is
//! counted by popcount, never played.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::apply::group_of;
use super::turn::Outcomes;
use super::{LaneMachine, each, first_lanes, keep_rolled};
use crate::base::limits;
use crate::engine::compile::{Bits, Group, Stage, flags};
use crate::engine::tree::{Halt, Header, Searched, TurnsLeft};

/// Moves that have yet to be made, and the positions to make them in, both as stacks.
#[derive(Clone, Default)]
struct Queue {
    /// For each word of a position, that word of each parent.
    parents: Vec<Vec<u64>>,
    /// How many moves from the root each parent is.
    depths: Vec<u32>,
    /// A parent's number, then a move in the low half.
    moves: Vec<u64>,
    has_pass: bool,
}

struct Count {
    /// By turns left, then by player.
    queues: Vec<Queue>,
    players: usize,
    ways: u64,
    /// The positions of the last batch whose movers are not the usual ones.
    jumped: Vec<Wave>,
}

/// Positions in `next` that are alike in what is left to do.
#[derive(Clone, Copy)]
struct Wave {
    lanes: u64,
    player: u8,
    turns: usize,
    mid_turn: bool,
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    #[inline(always)]
    pub(super) fn count_ways(
        &mut self,
        state: &[u64],
        left: TurnsLeft,
        ways: &AtomicU64,
    ) -> Searched<()> {
        let TurnsLeft {
            turns,
            mid_turn,
            depth,
        } = left;
        let Header {
            turn: player,
            outcome: None,
        } = Header::read(state)
        else {
            ways.fetch_add(u64::from(mid_turn && turns == 1), Relaxed);
            return Ok(());
        };
        if turns.saturating_add(depth) > limits::SEARCH_DEPTH.most {
            return Err(Halt::Unsure);
        }
        let players = usize::from(self.world.turns());
        let empty = Queue {
            parents: vec![Vec::new(); self.now.len() * W],
            ..Queue::default()
        };
        let mut count = Count {
            queues: vec![empty; turns * players],
            players,
            ways: 0,
            jumped: Vec::new(),
        };
        self.load(state);
        self.next.clone_from(&self.now);
        let none = Wave {
            lanes: 0,
            player,
            turns,
            mid_turn,
        };
        let mut batches = [Wave { lanes: 1, ..none }, none];
        let mut depths = [depth as u32; L];
        let mut deepest = 0;
        for round in 1_u64.. {
            let jumped = std::mem::take(&mut count.jumped);
            for batch in batches
                .into_iter()
                .chain(jumped)
                .filter(|batch| batch.lanes != 0)
            {
                self.queue_moves(batch, &depths, &mut count)?;
                deepest = deepest.min((batch.turns - 1) * players);
            }
            if let Some(record) = self.record.as_mut().filter(|record| record.is_full()) {
                let row = (self.now.len() - 1) * W;
                record.compact(
                    count
                        .queues
                        .iter_mut()
                        .flat_map(|queue| &mut queue.parents[row]),
                );
            }
            let full = count.queues[deepest..]
                .iter()
                .position(|queue| queue.moves.len() >= L)
                .map(|at| deepest + at);
            let Some(at) = full.or_else(|| {
                count
                    .queues
                    .iter()
                    .rposition(|queue| !queue.moves.is_empty())
            }) else {
                break;
            };
            deepest = full.unwrap_or(at);
            batches = self.make_moves(at, &mut depths, &mut count)?;
            if round % 1024 == 0 {
                ways.fetch_add(std::mem::take(&mut count.ways), Relaxed);
            }
        }
        ways.fetch_add(count.ways, Relaxed);
        Ok(())
    }

    /// Makes the top moves of a queue. Gives the positions in which the turn has passed on, and
    /// those in which it has not.
    #[inline(always)]
    fn make_moves(
        &mut self,
        at: usize,
        depths: &mut [u32; L],
        count: &mut Count,
    ) -> Searched<[Wave; 2]> {
        let turns = at / count.players + 1;
        let player = (at % count.players) as u8;
        let queue = &mut count.queues[at];
        let taken = L.min(queue.moves.len());
        let mut top = [0; L];
        let left = queue.moves.len() - taken;
        match queue.moves.last_chunk() {
            Some(full) => top = *full,
            None => top[..taken].copy_from_slice(&queue.moves),
        }
        for (one, entry) in self.moves.iter_mut().zip(&top) {
            *one = *entry as u32;
        }
        self.load_parents(queue, &top, taken);
        // Only `again` can make a line longer than the turns asked for.
        if self.compiled.sides.iter().any(|side| side.goes_again) {
            *depths = top.map(|entry| queue.depths[(entry >> 32) as usize] + 1);
            if depths
                .iter()
                .any(|&depth| depth as usize >= limits::SEARCH_DEPTH.most)
            {
                return Err(Halt::Unsure);
            }
        }
        queue.moves.truncate(left);
        // A move with a free slot goes back as those that it can become, unless they need only be
        // counted.
        let unfinished = self.unfinished(player, first_lanes(taken));
        if unfinished != 0 {
            self.call(player, unfinished, Stage::Finish)?;
            for lane in each(unfinished) {
                let group = &self.side(player).groups[group_of(self.moves[lane])];
                if turns == 1 && !group.goes_again && group.free.is_some_and(|free| free.exact) {
                    count.ways += self
                        .free_cells
                        .0
                        .iter()
                        .map(|row| u64::from(row[lane].count_ones()))
                        .sum::<u64>();
                } else {
                    queue.moves.extend(
                        self.finishes(lane)
                            .map(|one| top[lane] >> 32 << 32 | u64::from(one)),
                    );
                }
            }
        }
        let needed = queue
            .moves
            .last()
            .map_or(0, |&entry| (entry >> 32) as usize + 1);
        for parents in &mut queue.parents {
            parents.truncate(needed);
        }
        queue.depths.truncate(needed);

        let passes = queue.has_pass
            && top[..taken]
                .iter()
                .any(|&entry| entry as u32 == self.pass(player));
        let (lanes, none) = (
            first_lanes(taken) & !unfinished,
            Wave {
                lanes: 0,
                player,
                turns,
                mid_turn: false,
            },
        );
        self.budget.spend(L)?;
        if lanes == 0 {
            return Ok([none; 2]);
        }
        if turns == 1 && !self.side(player).goes_again {
            self.call(player, lanes, Stage::Test)?;
            count.ways += u64::from((lanes & !self.flagged(flags::REFUSED)).count_ones());
            return Ok([none; 2]);
        }
        let made = self.make(player, lanes, passes, Outcomes::Unwanted)?;
        if turns == 1 {
            count.ways += u64::from((made.handed_on | made.ended).count_ones());
        }
        for lane in each(made.jumped) {
            let mid_turn = self.goes_again(lane);
            let wave = Wave {
                lanes: 1 << lane,
                player: self.turn_after(player, lane),
                turns: turns - usize::from(!mid_turn),
                mid_turn,
            };
            match count
                .jumped
                .iter_mut()
                .find(|alike| (alike.player, alike.mid_turn) == (wave.player, mid_turn))
            {
                _ if wave.turns == 0 => count.ways += 1,
                Some(alike) => alike.lanes |= wave.lanes,
                None => count.jumped.push(wave),
            }
        }
        let lanes = if turns == 1 { 0 } else { made.handed_on };
        let next = Wave {
            lanes,
            player: self.world.next_turn(player),
            turns: turns - 1,
            mid_turn: false,
        };
        Ok([
            next,
            Wave {
                lanes: made.again,
                player,
                turns,
                mid_turn: true,
            },
        ])
    }

    /// Gives each of the first lanes of `now` the position in which its move is to be made.
    #[inline(always)]
    fn load_parents(&mut self, queue: &Queue, top: &[u64; L], taken: usize) {
        let rows = self
            .now
            .iter_mut()
            .flat_map(|register| &mut register.0)
            .zip(&queue.parents);
        let first = (top[0] >> 32) as usize;
        let last = (top[taken - 1] >> 32) as usize;
        // Where a position has many moves, a batch has few parents, and blending them costs less
        // than a load for each lane.
        if last - first < 3 {
            let is =
                |parent: usize| Bits::<1, L>::bools(|lane| (top[lane] >> 32) as usize == parent);
            let is_first = is(first);
            let is_last = is(last);
            let middle = first.midpoint(last);
            for (row, parents) in rows {
                let of = |parent: usize| Bits::<1, L>::splat(&[parents[parent]]);
                [*row] = is_first
                    .select(&of(first), &is_last.select(&of(last), &of(middle)))
                    .0;
                keep_rolled();
            }
            return;
        }
        for (row, parents) in rows {
            for lane in 0..L {
                row[lane] = parents[(top[lane] >> 32) as usize];
            }
        }
    }

    /// Counts or queues the moves of a batch. `next` is as it was afterwards.
    #[inline(always)]
    fn queue_moves(
        &mut self,
        Wave {
            lanes,
            player,
            turns,
            mid_turn,
        }: Wave,
        depths: &[u32; L],
        count: &mut Count,
    ) -> Searched<()> {
        self.generate(player, lanes, true)?;
        let side = self.side(player);
        let is_last = turns == 1 && !side.goes_again;
        let is_tried = is_last && !side.exact && !self.sides[usize::from(player)].has_free;
        if is_tried {
            super::copy(&mut self.now, &self.next);
            self.strike_refused(player, lanes)?;
            super::copy(&mut self.next, &self.now);
        }
        let is_exact = side.exact || is_tried;
        let counts = self.count(player) & Bits::of_lanes(lanes);
        let is_counted =
            |group: &Group| turns == 1 && (group.exact || is_tried) && !group.goes_again;
        let by_popcount = is_last && is_exact;
        let total: i64 = (0..L).map(|lane| counts.int(lane)).sum();

        let mut passing = 0;
        let unclear = if is_exact {
            lanes & !counts.lanes()
        } else {
            lanes
        };
        if unclear != 0 && (self.being_stuck_counts(player) || (mid_turn && turns == 1)) {
            super::copy(&mut self.now, &self.next);
            let stuck = unclear & !self.can_move(player, unclear & counts.lanes())?;
            passing = if stuck == 0 {
                0
            } else {
                self.passers(player, stuck, Outcomes::Unwanted)?
            };
            super::copy(&mut self.next, &self.now);
            count.ways += if mid_turn && turns == 1 {
                u64::from((stuck & !passing).count_ones())
            } else {
                0
            };
        }
        if (by_popcount && (passing == 0 || !self.passing_can_fail()))
            || (total == 0 && passing == 0)
        {
            count.ways += total as u64 + u64::from(passing.count_ones());
            return Ok(());
        }

        let queue = &mut count.queues[(turns - 1) * count.players + usize::from(player)];
        let first = queue.depths.len() as u64;
        let start = queue.moves.len();
        self.budget.grow(&mut queue.moves, total as usize + L)?;
        queue.depths.extend_from_slice(depths);
        for (parents, row) in queue
            .parents
            .iter_mut()
            .zip(self.next.iter().flat_map(|register| &register.0))
        {
            parents.extend_from_slice(row);
        }
        queue.has_pass |= passing != 0;
        let mut counts = counts;
        let groups = &side.groups[..self.groups(player)];
        for group in (0..groups.len()).filter(|&group| is_counted(&groups[group])) {
            let counted = self.mask(player, group).count() & Bits::of_lanes(lanes);
            count.ways += (0..L).map(|lane| counted.int(lane) as u64).sum::<u64>();
            counts = Bits::ints(|lane| counts.int(lane) - counted.int(lane));
        }
        // Each lane's moves lie together, since its position is dropped with the last of them.
        let mut places = [0; L];
        let mut end = start;
        for (lane, place) in places.iter_mut().enumerate() {
            *place = end;
            end = end + counts.int(lane) as usize + (passing >> lane & 1) as usize;
        }
        queue.moves.resize(end, 0);
        let entry = |lane: usize, one: u32| (first + lane as u64) << 32 | u64::from(one);
        let moves = &mut queue.moves[..];
        self.each_candidate(
            player,
            lanes,
            |group| !is_counted(group),
            |lane, before, one| moves[places[lane] + before] = entry(lane, one),
        );
        for lane in each(passing) {
            moves[places[lane] + counts.int(lane) as usize] = entry(lane, self.pass(player));
        }
        Ok(())
    }
}
