//! Reads the parts of a position from the row of words that the lanes keep of it.

use std::ops::Range;

use super::schema::Primitive;
use super::{Header, Layout, Word};
use crate::model::grid::{Geometry, Index, Piece};
use crate::model::position::{Field, Position, Status};
use crate::model::value::Value;

#[derive(Clone, Copy)]
enum Place {
    InRow(usize),
    /// No move changes it.
    Constant(usize),
}

pub(crate) struct RowReader {
    layout: Layout,
    geometry: Geometry,
    /// Of each register.
    words: usize,
    /// Of each field of the layout, by its first word.
    places: Vec<Place>,
    constants: Vec<u64>,
    /// The first field of each sort.
    firsts: super::layout::Firsts,
    /// Each state's atoms, and their fields.
    atoms: Vec<Vec<(Primitive, usize)>>,
}

impl RowReader {
    pub fn new(layout: &Layout, start: &Position) -> Self {
        let geometry = start.geometry();
        let words = geometry.words().next_power_of_two();
        let mut constants = Vec::new();
        let mut in_row = 1;
        let place = |constant: Option<Word>| match constant {
            Some(word) => {
                constants.extend_from_slice(&word[..words]);
                Place::Constant(constants.len() - words)
            }
            None => {
                in_row += words;
                Place::InRow(in_row - words)
            }
        };
        let places = layout.constants().map(place).collect();
        let firsts = layout.firsts(start);
        let mut fields = firsts.states..;
        let atoms = layout
            .schemas
            .iter()
            .map(|schema| schema.atoms().into_iter().zip(&mut fields).collect())
            .collect();
        Self {
            layout: layout.clone(),
            geometry,
            words,
            places,
            constants,
            firsts,
            atoms,
        }
    }

    #[inline]
    fn register<'r>(&'r self, row: &'r [u64], field: usize) -> &'r [u64] {
        match self.places[field] {
            Place::InRow(at) => &row[at..at + self.words],
            Place::Constant(at) => &self.constants[at..at + self.words],
        }
    }

    /// The cells whose top piece is of a kind.
    #[inline]
    pub fn pieces<'r>(&'r self, row: &'r [u64], piece: Piece) -> &'r [u64] {
        self.register(row, piece.number() - 1)
    }

    /// The cells that have a mark, or a fence on one side.
    #[inline]
    pub fn flags<'r>(&'r self, row: &'r [u64], field: Field) -> &'r [u64] {
        self.register(row, self.fields(field).start)
    }

    /// Tells of each number of a layer, or kind at a depth, that is not zero.
    #[inline]
    pub fn numbers(&self, row: &[u64], field: Field, mut visit: impl FnMut(Index, i64)) {
        let fields = self.fields(field);
        let count = fields.len();
        for w in 0..self.words {
            let mut numbers = [0_i64; 64];
            let mut any = 0;
            for (digit, n) in fields.clone().enumerate() {
                let is_sign = matches!(field, Field::Layer(_)) && digit + 1 == count;
                let worth = if is_sign { -1 << digit } else { 1 << digit };
                let word = self.register(row, n)[w];
                any |= word;
                for bit in super::ones(word) {
                    numbers[bit] += worth;
                }
            }
            for bit in super::ones(any) {
                visit((w * 64 + bit) as Index, numbers[bit]);
            }
        }
    }

    /// How many pieces may lie under a top one.
    pub fn depths(&self) -> usize {
        self.layout.depths
    }

    #[inline]
    pub fn state(&self, row: &[u64], slot: usize) -> Value {
        let decode = |(atom, field): &(Primitive, usize)| {
            atom.decode(self.register(row, *field), self.geometry)
        };
        self.layout.schemas[slot].join(&mut self.atoms[slot].iter().map(decode))
    }

    /// The whole of it, with no record of turns. `start` is any position, with its own row.
    pub fn position(&self, row: &[u64], (start, start_row): (&Position, &[u64])) -> Position {
        let mut position = start.without_past();
        let word = |n: usize, w: usize| [start_row, row].map(|row| row[1 + n * self.words + w]);
        self.layout.write_board(&mut position, word);
        for slot in 0..self.atoms.len() {
            position.assign(slot, self.state(row, slot));
        }
        let Header { turn, outcome } = Header::read(row);
        position.turn = turn;
        position.status = outcome.map_or(Status::Open, Status::Over);
        position.forget();
        position
    }

    #[inline]
    fn fields(&self, field: Field) -> Range<usize> {
        self.layout.fields_of(&self.firsts, field)
    }
}
