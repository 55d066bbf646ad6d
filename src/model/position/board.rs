//! What stands on the cells, kept both by cell and by kind.

use crate::model::grid::plane::Plane;
use crate::model::grid::{Geometry, Index, Kinds, Layer, Piece, Shared};

#[derive(Clone)]
pub(super) struct Board {
    pub geometry: Geometry,
    pub pieces: Vec<u8>,
    /// The cells of each kind, the empty ones first.
    pub kinds: Vec<Census>,
    pub marks: Vec<Plane>,
    /// Shared with any copies that a script has taken, until they are written to.
    pub layers: Vec<Shared<Layer>>,
}

#[derive(Clone)]
pub(super) struct Census {
    pub plane: Plane,
    pub count: u32,
    /// The exclusive or of their indices: the cell itself, if there is one.
    pub parity: Index,
}

impl Board {
    pub fn new(geometry: Geometry, kinds: usize, marks: usize) -> Self {
        let mut all = vec![!0; geometry.words()];
        all[geometry.words() - 1] >>= geometry.words() * 64 - geometry.size();
        let empty = Census {
            plane: Plane::new(all),
            count: geometry.size() as u32,
            parity: 0,
        };
        let mut board = Self {
            geometry,
            pieces: vec![0; geometry.size()],
            kinds: vec![empty],
            marks: Vec::new(),
            layers: Vec::new(),
        };
        board.make_room(kinds, marks);
        board
    }

    pub fn make_room(&mut self, kinds: usize, marks: usize) {
        let plane = || Plane::new(vec![0; self.geometry.words()]);
        self.kinds.resize_with(kinds + 1, || Census {
            plane: plane(),
            count: 0,
            parity: 0,
        });
        self.marks.resize_with(marks, plane);
    }

    pub fn add_layer(&mut self, number: i64) {
        self.layers
            .push(Shared::new(Layer::filled(self.geometry, number)));
    }

    #[inline]
    pub fn set_number(&mut self, layer: u16, index: Index, number: i64) {
        Shared::make_mut(&mut self.layers[usize::from(layer)]).numbers_mut()[index as usize] =
            number;
    }

    #[inline(always)]
    pub fn set_piece(&mut self, index: Index, piece: Piece) {
        let old = Piece(std::mem::replace(&mut self.pieces[index as usize], piece.0));
        for (kind, change) in [(old, u32::MAX), (piece, 1)] {
            let census = &mut self.kinds[kind.number()];
            census.plane.toggle(index);
            census.count = census.count.wrapping_add(change);
            census.parity ^= index;
        }
    }

    /// Those of the kinds that are on the board.
    #[inline(always)]
    pub fn present(&self, kinds: Kinds) -> impl Iterator<Item = &Census> + Clone {
        kinds
            .iter()
            .map_while(|piece| self.kinds.get(piece.number()))
            .filter(|census| census.count > 0)
    }
}
