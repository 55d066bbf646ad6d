//! Games that outlast a call, each as a row of words, for a batch to list and make moves in.

use super::apply::{group_of, values};
use super::turn::Outcomes;
use super::{LaneMachine, Listing, Setup, Width, first_lanes};
use crate::base::budget::Budget;
use crate::engine::compile::{Compiled, Isa, RowReader};
use crate::engine::tree::{Halt, Header, Searched};
use crate::model::position::Position;
use crate::model::value::Pick;

/// Each is a state, as a search has it.
pub(super) struct Rows {
    start: Vec<u64>,
    words: Vec<u64>,
}

impl Rows {
    #[inline]
    pub fn row(&self, game: usize) -> &[u64] {
        &self.words[game * self.start.len()..][..self.start.len()]
    }

    #[inline]
    fn row_mut(&mut self, game: usize) -> &mut [u64] {
        &mut self.words[game * self.start.len()..][..self.start.len()]
    }
}

/// What the lanes do for rows, whatever their size. The games of one call have the same player to
/// move.
trait OnRows: Send {
    fn width(&self) -> usize;
    fn first_row(&mut self) -> Vec<u64>;
    fn begin(&mut self, rows: &mut Rows, budget: &Budget);
    fn list_rows(&mut self, rows: &Rows, games: &[usize], listing: &mut Listing) -> Searched<()>;
    /// If it is unsure, no row has changed.
    fn play_rows(&mut self, rows: &mut Rows, games: &[usize], codes: &[u32]) -> Searched<()>;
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
    /// The rows as they were at [`Self::begin`].
    saved: Vec<u64>,
    pub reader: RowReader,
}

impl Lanes {
    /// So many games at the start, which is the position that the setup was made in.
    pub fn new(setup: Setup, start: &Position, count: usize) -> Self {
        let reader = RowReader::new(&setup.compiled.layout, start);
        let mut loaded = Loaded::new(setup, |setup| {
            super::sized!(setup, Width::Wide, Budget::unlimited(), |machine| Box::new(
                machine
            ))
        });
        let start = loaded.with_dependent_mut(|_, running| running.first_row());
        let words = start.repeat(count);
        Self {
            loaded,
            rows: Rows { start, words },
            saved: Vec::new(),
            reader,
        }
    }

    /// How many games one call can take.
    pub fn width(&self) -> usize {
        self.loaded.with_dependent(|_, running| running.width())
    }

    pub fn isa(&self) -> Isa {
        self.loaded.borrow_owner().isa
    }

    pub fn compiled(&self) -> &Compiled {
        &self.loaded.borrow_owner().compiled
    }

    /// Begins some work that [`Self::take_back`] can undo.
    pub fn begin(&mut self, budget: &Budget) {
        self.loaded
            .with_dependent_mut(|_, running| running.begin(&mut self.rows, budget));
        self.saved.clone_from(&self.rows.words);
    }

    pub fn take_back(&mut self) {
        std::mem::swap(&mut self.saved, &mut self.rows.words);
    }

    #[inline]
    pub fn restart(&mut self, game: usize) {
        let Rows { start, words } = &mut self.rows;
        words[game * start.len()..][..start.len()].copy_from_slice(start);
    }

    /// Puts a game in a position, if the code can take that. It cannot take a record of turns.
    pub fn adopt(&mut self, game: usize, position: &Position) -> bool {
        let setup = self.loaded.borrow_owner();
        let row = setup
            .state_of(position)
            .filter(|_| !setup.compiled.layout.has_record);
        row.map(|row| self.rows.row_mut(game).copy_from_slice(&row))
            .is_some()
    }

    #[inline]
    pub fn row(&self, game: usize) -> &[u64] {
        self.rows.row(game)
    }

    /// That of a row, with no record of turns.
    pub fn position(&self, row: &[u64], start: &Position) -> Position {
        self.reader.position(row, (start, &self.rows.start))
    }

    pub fn list(&mut self, games: &[usize], listing: &mut Listing) -> Searched<()> {
        self.loaded
            .with_dependent_mut(|_, running| running.list_rows(&self.rows, games, listing))
    }

    /// `codes` has a move for every game there is.
    pub fn play(&mut self, games: &[usize], codes: &[u32]) -> Searched<()> {
        self.loaded
            .with_dependent_mut(|_, running| running.play_rows(&mut self.rows, games, codes))
    }

    /// The move that a code stands for, and its weight.
    pub fn describe(&self, turn: u8, code: u32) -> (Pick, u32) {
        let compiled = self.compiled();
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

    fn begin(&mut self, rows: &mut Rows, budget: &Budget) {
        self.budget = budget.for_another_count();
        if let Some(fallback) = &mut self.fallback {
            fallback.machine.budget = budget.for_another_count();
        }
        if let Some(record) = self.record.as_mut().filter(|record| record.is_full()) {
            let line = 1 + (self.now.len() - 1) * W;
            record.compact(
                rows.words
                    .chunks_exact_mut(rows.start.len())
                    .map(|row| &mut row[line]),
            );
        }
    }

    fn list_rows(&mut self, rows: &Rows, games: &[usize], listing: &mut Listing) -> Searched<()> {
        self.isa.run(
            #[inline(always)]
            |_| self.list_games(rows, games, listing),
        )
    }

    fn play_rows(&mut self, rows: &mut Rows, games: &[usize], codes: &[u32]) -> Searched<()> {
        let player = Header::read(rows.row(games[0])).turn;
        for (lane, &game) in games.iter().enumerate() {
            self.load_lane(lane % L, rows.row(game));
            self.moves[lane % L] = codes[game];
        }
        let passing = self.moves[..games.len()].contains(&self.pass(player));
        let made = self.make(player, first_lanes(games.len()), passing, Outcomes::Wanted)?;
        if made.refused != 0 {
            return Err(Halt::Unsure);
        }
        let handed_on = Header {
            turn: self.world.next_turn(player),
            outcome: None,
        }
        .word();
        for (lane, &game) in games.iter().enumerate() {
            let (header, registers) = rows.row_mut(game).split_at_mut(1);
            header[0] = if made.handed_on >> lane & 1 != 0 {
                handed_on
            } else {
                self.header_after(player, lane).word()
            };
            for (words, register) in registers.as_chunks_mut::<W>().0.iter_mut().zip(&self.next) {
                *words = std::array::from_fn(|w| register.0[w][lane % L]);
            }
        }
        Ok(())
    }
}
