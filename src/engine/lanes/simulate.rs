//! Random games, one in each lane. A lane whose game has ended starts the next.

use std::ops::Range;

use super::apply::Runners;
use super::choice::{Chooser, Masks};
use super::sampler::Lots;
use super::turn::{Made, Outcomes};
use super::{LaneMachine, each, first_lanes};
use crate::base::limits;
use crate::engine::compile::{Bits, Isa};
use crate::engine::tree::playout::{Finish, Finishes, MoveKey, Playouts};
use crate::engine::tree::random::Streams;
use crate::engine::tree::{Halt, Header, Searched, Tally};
use crate::model::position::Outcome;

/// With passes, one stuck lane costs a round of the others' masks, and games that start together
/// tend to get stuck together. So idle lanes wait for the rest, until they have lost this many
/// rounds' worth of moves between them.
const PATIENCE: u64 = 8;

/// Where the games start, and what becomes of their results.
pub(super) enum Purpose<'p> {
    /// From the root.
    Tally(&'p mut Tally),
    Playouts(Playouts<'p>, &'p mut Finishes),
}

struct Games<const W: usize, const L: usize> {
    /// A game is cut off at this length.
    most: u64,
    /// None can reach it in fewer moves than this.
    slack: u64,
    numbers: [u64; L],
    /// The lanes whose games have ended but have not been reported, and how.
    finished: u64,
    outcomes: [Option<Outcome>; L],
    /// Each lane's moves so far, if they are wanted.
    trails: Vec<Vec<MoveKey>>,
    random: Streams<L>,
    chooser: Chooser<L>,
    lengths: [u64; L],
    /// For each player, the lanes in which it is that player's turn.
    waiting: Vec<u64>,
    /// The candidates that have been refused in each lane's position, and the lanes that have any.
    struck: Vec<Vec<u32>>,
    retrying: u64,
    lots: Lots<W, L>,
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    #[inline(never)]
    pub(super) fn play(
        &mut self,
        numbers: Range<u64>,
        seed: u64,
        purpose: Purpose,
    ) -> Searched<()> {
        self.isa.run(
            #[inline(always)]
            |isa| self.play_all(isa, numbers, seed, purpose),
        )
    }

    #[inline(always)]
    fn play_all(
        &mut self,
        isa: Isa,
        mut numbers: Range<u64>,
        seed: u64,
        mut purpose: Purpose,
    ) -> Searched<()> {
        let (most, trails) = match purpose {
            Purpose::Tally(_) => (limits::GAME_LENGTH.most as u64 + 1, Vec::new()),
            Purpose::Playouts(playouts, _) => (playouts.most.into(), vec![Vec::new(); L]),
        };
        let mut games = Games {
            most,
            slack: most,
            numbers: [0; L],
            finished: 0,
            outcomes: [None; L],
            trails,
            random: Streams::new(),
            chooser: Chooser::new(),
            lengths: [0; L],
            waiting: vec![0; self.world.turns().into()],
            struck: vec![Vec::new(); L],
            retrying: 0,
            lots: Lots::new(
                self.compiled
                    .sides
                    .iter()
                    .flat_map(|side| &side.groups)
                    .filter(|group| group.free.is_some())
                    .count(),
            ),
        };
        let first_line = self.record.as_mut().map(|record| record.restart());
        let patience = if self.world.has_passes() {
            PATIENCE * L as u64
        } else {
            0
        };
        let mut lost = 0;
        loop {
            let idle = first_lanes(L) & !games.waiting.iter().fold(0, |busy, lanes| busy | lanes);
            lost += u64::from(idle.count_ones());
            if (lost > patience || idle == first_lanes(L)) && !numbers.is_empty() {
                let mut started = 0;
                lost = 0;
                for (lane, number) in each(idle).zip(&mut numbers) {
                    games.random.start(lane, seed, number);
                    games.lengths[lane] = 0;
                    games.numbers[lane] = number;
                    started |= 1 << lane;
                }
                if let Purpose::Playouts(playouts, _) = &purpose {
                    self.start_playouts(playouts, started, &mut games);
                } else {
                    let fresh = Bits::of_lanes(started);
                    for (register, start) in self.now.iter_mut().zip(&self.setup.start) {
                        *register = fresh.select(&Bits::splat(start), register);
                    }
                    if let (Some(line), Some(register)) = (first_line, self.now.last_mut()) {
                        for lane in each(started) {
                            register.0[0][lane] = line;
                        }
                    }
                    games.waiting[usize::from(self.setup.root.turn)] |= started;
                }
            }
            if let (Some(record), Some(lines)) = (
                self.record.as_mut().filter(|record| record.is_full()),
                self.now.last_mut(),
            ) {
                record.compact(lines.0[0].iter_mut());
            }
            let mut player = 0;
            let mut lanes = 0u64;
            for (other, &waiting) in (0..).zip(&games.waiting) {
                if waiting.count_ones() >= lanes.count_ones() {
                    player = other;
                    lanes = waiting;
                }
            }
            if lanes == 0 {
                return Ok(());
            }
            games.waiting[usize::from(player)] = 0;
            self.step(isa, player, lanes, &mut games)?;
            match (std::mem::take(&mut games.finished), &mut purpose) {
                (0, _) => {}
                (lanes, Purpose::Playouts(playouts, finishes)) => {
                    self.report(playouts, lanes, &games, finishes)?
                }
                (lanes, Purpose::Tally(tally)) => {
                    if self.out.is_some() || self.payoffs.is_some() {
                        self.tally_players(lanes, &games, tally)?;
                    }
                    for lane in each(lanes).map(|lane| lane % L) {
                        match games.outcomes[lane].filter(|_| games.lengths[lane] < most) {
                            Some(outcome) => tally.record(outcome, games.lengths[lane]),
                            None => tally.unfinished += 1,
                        }
                    }
                }
            }
        }
    }

    /// Counts the payoffs of finished games, and who went out.
    #[inline(never)]
    fn tally_players(
        &mut self,
        lanes: u64,
        games: &Games<W, L>,
        tally: &mut Tally,
    ) -> Searched<()> {
        self.pay(lanes, &games.outcomes)?;
        for lane in each(lanes)
            .filter(|&lane| games.outcomes[lane].is_some() && games.lengths[lane] < games.most)
        {
            tally.record_players(self.payoffs_in(lane), self.out_in(&self.now, lane));
        }
        Ok(())
    }

    #[inline(never)]
    fn start_playouts(&mut self, playouts: &Playouts, lanes: u64, games: &mut Games<W, L>) {
        for lane in each(lanes) {
            let state = playouts.starts[(games.numbers[lane] - playouts.first) as usize];
            self.load_lane(lane, state);
            if let (Some(record), Some(register)) = (&mut self.record, self.now.last_mut()) {
                let mut line = record.root();
                self.setup
                    .lines
                    .replay(register.int(lane) as u32, |played| {
                        line = record.add(line, played)
                    });
                register.0[0][lane] = line;
            }
            games.trails[lane].clear();
            games.waiting[usize::from(Header::read(state).turn)] |= 1 << lane;
        }
    }

    #[inline(never)]
    fn report(
        &mut self,
        playouts: &Playouts,
        lanes: u64,
        games: &Games<W, L>,
        finishes: &mut Finishes,
    ) -> Searched<()> {
        self.score(if playouts.leads { lanes } else { 0 }, false)?;
        self.pay(lanes, &games.outcomes)?;
        for lane in each(lanes) {
            let lead = if playouts.leads {
                self.lead(lane).ok_or(Halt::Unsure)?
            } else {
                0
            };
            let finish = Finish {
                outcome: games.outcomes[lane],
                lead,
                moves: games.lengths[lane] as u32,
            };
            finishes.add(games.numbers[lane], finish, &games.trails[lane]);
            finishes.payoffs.extend(self.payoffs_in(lane));
        }
        Ok(())
    }

    /// Makes one move in each of the lanes, or ends its game.
    #[inline(always)]
    fn step(
        &mut self,
        isa: Isa,
        player: u8,
        mut lanes: u64,
        games: &mut Games<W, L>,
    ) -> Searched<()> {
        self.generate(player, lanes, false)?;

        let side = self.side(player);
        let by_lots = self.sides[usize::from(player)].has_free;
        let mut stuck = 0;
        let mut passing = false;
        for lane in each(games.retrying & lanes) {
            for &one in &games.struck[lane] {
                self.strike(player, lane, one);
            }
        }
        if by_lots {
            self.deal(player, lanes, &mut games.lots);
        }
        while lanes != 0 {
            if !passing && by_lots {
                stuck |= self.draw(isa, player, lanes, &mut games.lots, &mut games.random)?;
                lanes &= !stuck;
            } else if !passing {
                stuck |= self.choose(player, lanes, games);
                lanes &= !stuck;
            }
            let made = if lanes == 0 {
                Made::default()
            } else {
                self.make(player, lanes, passing, Outcomes::Wanted)?
            };
            self.keep(player, made, stuck, games);
            for lane in each(games.retrying & (made.legal() | stuck)) {
                games.struck[lane].clear();
            }
            games.retrying &= !(made.legal() | stuck);

            // Choosing again among the candidates that are left is still uniform over the legal
            // moves. A few lanes are not worth a round of their own, so they wait for the player's
            // next; as do all, if `stuck` may have spoilt the masks.
            lanes = made.refused;
            if by_lots {
                for lane in each(lanes) {
                    games.lots.lanes[lane].strike();
                }
            } else if lanes != 0 {
                for lane in each(lanes) {
                    games.struck[lane].push(self.moves[lane]);
                }
                games.retrying |= lanes;
                let is_spoilt =
                    self.compiled.asks_stuck && (side.goes_again || self.world.turns() == 1);
                if is_spoilt || 3 * lanes.count_ones() < L as u32 {
                    games.waiting[usize::from(player)] |= std::mem::take(&mut lanes);
                }
                for lane in each(lanes) {
                    self.strike(player, lane, self.moves[lane]);
                }
            }
            if lanes == 0 && stuck != 0 {
                lanes = self.passers(player, stuck, Outcomes::Wanted)?;
                passing = true;
                for lane in each(std::mem::take(&mut stuck) & !lanes) {
                    games.outcomes[lane] = Some(self.stuck_outcome(player, lane));
                    games.finished |= 1 << lane;
                }
                self.moves = [self.pass(player); L];
            }
        }
        Ok(())
    }

    /// Picks one of the bits of each lane's masks, by their weights. Says in which lanes there is
    /// none.
    #[inline(always)]
    fn choose(
        &mut self,
        player: u8,
        lanes: u64,
        Games {
            random, chooser, ..
        }: &mut Games<W, L>,
    ) -> u64 {
        let Runners {
            generate: runner,
            weights,
            ..
        } = &self.sides[usize::from(player)];
        let groups = self.groups(player);
        let masks = Masks {
            runner,
            groups,
            weights,
            is_plain: self.side(player).cells == 0,
        };
        lanes & !chooser.choose(self.isa, masks, lanes, random, &mut self.moves)
    }

    /// Takes `next` as the position of the lanes that moved, and hands each on to its next player,
    /// unless it has finished.
    #[inline(always)]
    fn keep(&mut self, player: u8, made: Made, stuck: u64, games: &mut Games<W, L>) {
        let moved = made.legal();
        let kept = Bits::of_lanes(moved);
        let staying = games
            .waiting
            .iter()
            .fold(stuck | made.refused | games.finished, |all, lanes| {
                all | lanes
            });
        // An idle lane may hold anything but a line that the record does not have.
        // Who is out is read from `next` below.
        if staying == 0 && self.record.is_none() && self.out.is_none() {
            std::mem::swap(&mut self.now, &mut self.next);
        } else {
            for (now, next) in self.now.iter_mut().zip(&self.next) {
                *now = kept.select(next, now);
            }
        }
        for (length, kept) in games.lengths.iter_mut().zip(kept.0[0]) {
            *length += kept & 1;
        }
        if !games.trails.is_empty() {
            for lane in each(moved) {
                games.trails[lane].push(MoveKey::of(player, self.moves[lane % L]));
            }
        }
        let mut going = moved & !made.ended;
        games.slack -= 1;
        if games.slack == 0 {
            going &= !each(moved)
                .filter(|&lane| games.lengths[lane] == games.most)
                .map(|lane| 1 << lane)
                .sum::<u64>();
            let longest = games
                .lengths
                .iter()
                .filter(|&&length| length < games.most)
                .max();
            games.slack = games.most - longest.unwrap_or(&0);
        }
        for lane in each(moved & !going) {
            games.outcomes[lane] = self.header_after(player, lane).outcome;
        }
        games.finished |= moved & !going;
        games.waiting[usize::from(player)] |= going & made.again;
        games.waiting[usize::from(self.world.next_turn(player))] |= going & made.handed_on;
        for lane in each(going & made.jumped) {
            games.waiting[usize::from(self.turn_after(player, lane))] |= 1 << lane;
        }
    }
}
