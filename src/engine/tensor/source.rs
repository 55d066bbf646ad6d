//! What an observation is painted from: a position, or a row of the lanes.

use super::paint::{Number, spread};
use crate::engine::compile::RowReader;
use crate::engine::view::{Secret, View};
use crate::engine::world::World;
use crate::model::grid::{Index, Piece};
use crate::model::position::{Field, Position};
use crate::model::value::Value;

pub(crate) trait Source {
    /// No cell has [`Piece::NONE`].
    fn pieces<T: Number>(&self, piece: Piece, plane: &mut [T]);
    /// Of a mark, or of one side of a fence.
    fn flags<T: Number>(&self, field: Field, plane: &mut [T]);
    /// Of a layer, or of the kinds at one depth. It may pass over zeros.
    fn numbers(&self, field: Field, visit: impl FnMut(Index, i64));
    fn state(&self, world: &World, slot: usize) -> Value;
    /// How many pieces may lie under a top one.
    fn depths(&self) -> usize;

    fn secret(&self, _slot: usize) -> &Secret {
        &Secret::Nothing
    }
}

impl Source for View {
    fn pieces<T: Number>(&self, piece: Piece, plane: &mut [T]) {
        fill(&self.position, plane, |index| {
            piece != Piece::NONE && self.position.piece(index) == piece
        });
    }

    fn flags<T: Number>(&self, field: Field, plane: &mut [T]) {
        fill(&self.position, plane, |index| {
            self.position.get(field, index) != 0
        });
    }

    fn numbers(&self, field: Field, mut visit: impl FnMut(Index, i64)) {
        for index in self.position.geometry().indices() {
            visit(index, self.position.get(field, index));
        }
    }

    fn state(&self, world: &World, slot: usize) -> Value {
        world.state(&self.position, slot)
    }

    fn depths(&self) -> usize {
        self.position.deepest()
    }

    fn secret(&self, slot: usize) -> &Secret {
        Self::secret(self, slot)
    }
}

fn fill<T: Number>(position: &Position, plane: &mut [T], holds: impl Fn(Index) -> bool) {
    for (index, entry) in (0..).zip(plane) {
        *entry = (position.geometry().has(index) && holds(index)).into();
    }
}

/// Of a game that hides nothing.
pub(crate) struct Row<'r> {
    pub reader: &'r RowReader,
    pub words: &'r [u64],
}

impl Source for Row<'_> {
    #[inline]
    fn pieces<T: Number>(&self, piece: Piece, plane: &mut [T]) {
        if piece == Piece::NONE {
            plane.fill(false.into())
        } else {
            spread(self.reader.pieces(self.words, piece), plane)
        }
    }

    #[inline]
    fn flags<T: Number>(&self, field: Field, plane: &mut [T]) {
        spread(self.reader.flags(self.words, field), plane);
    }

    #[inline]
    fn numbers(&self, field: Field, visit: impl FnMut(Index, i64)) {
        self.reader.numbers(self.words, field, visit);
    }

    #[inline]
    fn state(&self, _: &World, slot: usize) -> Value {
        self.reader.state(self.words, slot)
    }

    #[inline]
    fn depths(&self) -> usize {
        self.reader.depths()
    }
}
