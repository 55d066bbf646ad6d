//! Games that outlast a call, each as a row of words, for a batch to list and make moves in.

use super::apply::{group_of, values};
use super::turn::Outcomes;
use super::{LaneMachine, Setup, Width, each, first_lanes};
use crate::base::budget::Budget;
use crate::engine::compile::{Stage, flags};
use crate::engine::tree::{Halt, Header, Searched};
use crate::model::position::Outcome;
use crate::model::value::Pick;

/// The legal moves of some games, a lane for each.
#[derive(Default)]
pub(crate) struct Listing {
    codes: Vec<u32>,
    /// Where each lane's end.
    ends: Vec<usize>,
    /// A lane has either moves or one of these.
    pub outcomes: Vec<Option<Outcome>>,
}

impl Listing {
    pub fn moves(&self, lane: usize) -> &[u32] {
        &self.codes[if lane == 0 { 0 } else { self.ends[lane - 1] }..self.ends[lane]]
    }
}

/// Each is a state, as a search has it.
#[derive(Default)]
pub(super) struct Rows {
    start: Vec<u64>,
    words: Vec<u64>,
}

impl Rows {
    fn row(&self, game: usize) -> &[u64] {
        &self.words[game * self.start.len()..][..self.start.len()]
    }

    fn row_mut(&mut self, game: usize) -> &mut [u64] {
        &mut self.words[game * self.start.len()..][..self.start.len()]
    }
}

/// What the lanes do for rows, whatever their size. The games of one call have the same player to
/// move.
pub(super) trait OnRows: Send {
    fn width(&self) -> usize;
    fn first_row(&mut self) -> Vec<u64>;
    fn list_rows(
        &mut self,
        rows: &mut Rows,
        games: &[usize],
        listing: &mut Listing,
    ) -> Searched<()>;
    /// If it is unsure, no row has changed.
    fn play_rows(
        &mut self,
        rows: &mut Rows,
        moves: &mut dyn Iterator<Item = (usize, u32)>,
    ) -> Searched<()>;
}

type BoxedLanes<'c> = Box<dyn OnRows + 'c>;

self_cell::self_cell! {
    struct Loaded {
        owner: Setup,
        #[not_covariant]
        dependent: BoxedLanes,
    }
}

pub(crate) struct Lanes {
    loaded: Loaded,
    rows: Rows,
}

impl Lanes {
    pub fn new(setup: Setup) -> Self {
        let mut loaded = Loaded::new(setup, |setup| {
            super::sized!(setup, Width::Wide, Budget::unlimited(), |machine| Box::new(
                machine
            ))
        });
        let start = loaded.with_dependent_mut(|_, running| running.first_row());
        Self {
            loaded,
            rows: Rows {
                start,
                words: Vec::new(),
            },
        }
    }

    /// How many games one call can take.
    pub fn width(&self) -> usize {
        self.loaded.with_dependent(|_, running| running.width())
    }

    pub fn add_games(&mut self, count: usize) {
        self.rows.words.extend(self.rows.start.repeat(count));
    }

    pub fn restart(&mut self, game: usize) {
        let Rows { start, words } = &mut self.rows;
        words[game * start.len()..][..start.len()].copy_from_slice(start);
    }

    pub fn header(&self, game: usize) -> Header {
        Header::read(self.rows.row(game))
    }

    pub fn list(&mut self, games: &[usize], listing: &mut Listing) -> Searched<()> {
        self.loaded
            .with_dependent_mut(|_, running| running.list_rows(&mut self.rows, games, listing))
    }

    pub fn play(&mut self, moves: &mut dyn Iterator<Item = (usize, u32)>) -> Searched<()> {
        self.loaded
            .with_dependent_mut(|_, running| running.play_rows(&mut self.rows, moves))
    }

    /// The move that a code stands for, and its weight.
    pub fn describe(&self, turn: u8, code: u32) -> (Pick, u32) {
        let compiled = &self.loaded.borrow_owner().compiled;
        let group = &compiled.sides[usize::from(turn)].groups[group_of(code)];
        (
            group
                .rule
                .map(|rule| (rule, values(group, code, compiled.geometry).collect())),
            group.weight,
        )
    }
}

impl<const W: usize, const L: usize> OnRows for LaneMachine<'_, W, L> {
    fn width(&self) -> usize {
        L
    }

    fn first_row(&mut self) -> Vec<u64> {
        let mut row: Vec<u64> = [self.setup.root.word()]
            .into_iter()
            .chain(self.start())
            .collect();
        if let Some(record) = &self.record {
            row[1 + (self.now.len() - 1) * W] = record.root();
        }
        row
    }

    fn list_rows(
        &mut self,
        rows: &mut Rows,
        games: &[usize],
        listing: &mut Listing,
    ) -> Searched<()> {
        self.tidy_record(rows);
        let player = Header::read(rows.row(games[0])).turn;
        listing.outcomes.clear();
        let mut playing = 0;
        for (lane, &game) in games.iter().enumerate() {
            let outcome = Header::read(rows.row(game)).outcome;
            playing |= u64::from(outcome.is_none()) << lane;
            listing.outcomes.push(outcome);
            self.load_lane(lane, rows.row(game));
        }
        listing.codes.clear();
        listing.ends.clear();
        if playing != 0 {
            self.generate(player, playing, false)?;
        }
        for lane in 0..games.len() {
            if playing >> lane & 1 != 0 {
                self.list(player, lane, &mut listing.codes);
            }
            listing.ends.push(listing.codes.len());
        }
        if !self.side(player).exact {
            self.keep_legal(player, rows, games, listing)?;
        }
        let stuck = each(playing)
            .filter(|&lane| listing.moves(lane).is_empty())
            .map(|lane| 1 << lane)
            .sum();
        if stuck == 0 {
            Ok(())
        } else {
            self.pass_or_end(player, stuck, listing)
        }
    }

    fn play_rows(
        &mut self,
        rows: &mut Rows,
        moves: &mut dyn Iterator<Item = (usize, u32)>,
    ) -> Searched<()> {
        self.tidy_record(rows);
        let mut games = [0; L];
        let mut count = 0;
        for (game, code) in moves {
            self.load_lane(count, rows.row(game));
            self.moves[count] = code;
            games[count] = game;
            count += 1;
        }
        let player = Header::read(rows.row(games[0])).turn;
        let passing = self.moves[..count].contains(&self.pass(player));
        if self
            .make(player, first_lanes(count), passing, Outcomes::Wanted)?
            .refused
            != 0
        {
            return Err(Halt::Unsure);
        }
        for (lane, &game) in games[..count].iter().enumerate() {
            let row = rows.row_mut(game);
            row[0] = self.header_after(player, lane).word();
            for (word, lanes) in row[1..]
                .iter_mut()
                .zip(self.next.iter().flat_map(|register| &register.0))
            {
                *word = lanes[lane];
            }
        }
        Ok(())
    }
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    fn tidy_record(&mut self, rows: &mut Rows) {
        if let Some(record) = self.record.as_mut().filter(|record| record.is_full()) {
            let line = 1 + (self.now.len() - 1) * W;
            record.compact(
                rows.words
                    .chunks_exact_mut(rows.start.len())
                    .map(|row| &mut row[line]),
            );
        }
    }

    /// Tries the candidates of a listing, a lane for each, and leaves only the legal moves. `now`
    /// is as it was afterwards.
    fn keep_legal(
        &mut self,
        player: u8,
        rows: &Rows,
        games: &[usize],
        listing: &mut Listing,
    ) -> Searched<()> {
        let groups = &self.side(player).groups;
        let mut legal = vec![Vec::new(); games.len()];
        let mut pending = Vec::new();
        for (parent, legal) in legal.iter_mut().enumerate() {
            for &code in listing.moves(parent) {
                if groups[group_of(code)].exact {
                    legal.push(code)
                } else {
                    pending.push((parent, code))
                }
            }
        }
        while !pending.is_empty() {
            let some = pending.split_off(pending.len().saturating_sub(L));
            for (lane, &(parent, code)) in some.iter().enumerate() {
                self.load_lane(lane, rows.row(games[parent]));
                self.moves[lane] = code;
            }
            let unfinished = self.unfinished(player, first_lanes(some.len()));
            self.call(player, unfinished, Stage::Finish)?;
            for lane in each(unfinished) {
                let (parent, code) = some[lane];
                if groups[group_of(code)].free.is_some_and(|free| free.exact) {
                    legal[parent].extend(self.finishes(lane));
                } else {
                    pending.extend(self.finishes(lane).map(|code| (parent, code)));
                }
            }
            let tried = first_lanes(some.len()) & !unfinished;
            self.call(player, tried, Stage::Test)?;
            for lane in each(tried & !self.flagged(flags::REFUSED)) {
                legal[some[lane].0].push(some[lane].1);
            }
        }
        listing.codes.clear();
        for (lane, legal) in legal.into_iter().enumerate() {
            listing.codes.extend(legal);
            listing.ends[lane] = listing.codes.len();
            self.load_lane(lane, rows.row(games[lane]));
        }
        Ok(())
    }

    fn pass_or_end(&mut self, player: u8, stuck: u64, listing: &mut Listing) -> Searched<()> {
        let passing = self.passers(player, stuck, Outcomes::Wanted)?;
        for lane in each(stuck & !passing) {
            listing.outcomes[lane] = Some(self.stuck_outcome(player, lane));
        }
        for lane in each(passing) {
            listing.codes.insert(listing.ends[lane], self.pass(player));
            for end in &mut listing.ends[lane..] {
                *end += 1;
            }
        }
        Ok(())
    }
}
