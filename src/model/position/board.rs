//! What stands on the cells, kept both by cell and by kind.

use super::piles::Buried;
use crate::model::grid::plane::Plane;
use crate::model::grid::{CellSet, Geometry, Index, Kinds, Layer, Piece, Shared, Side};

#[derive(Clone)]
pub(super) struct Board {
    pub geometry: Geometry,
    pub pieces: Vec<u8>,
    /// The cells of each kind, the empty ones first.
    pub kinds: Vec<Census>,
    pub marks: Vec<Plane>,
    /// Each kind's sides in turn.
    pub fences: Vec<Plane>,
    pub buried: Buried,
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

/// How many kinds of each thing there are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stock {
    pub pieces: usize,
    pub marks: usize,
    pub fences: usize,
}

impl Stock {
    /// How many bits they take for each cell.
    pub fn planes(self) -> usize {
        self.pieces + self.marks + self.fences * Side::COUNT
    }
}

impl Board {
    pub fn new(geometry: Geometry, stock: Stock) -> Self {
        let all = CellSet::all(geometry);
        let count = all.count() as u32;
        let mut words = all.into_words();
        words.truncate(geometry.words());
        let empty = Census {
            plane: Plane::new(words),
            count,
            parity: 0,
        };
        let mut board = Self {
            geometry,
            pieces: vec![0; geometry.size()],
            kinds: vec![empty],
            marks: Vec::new(),
            fences: Vec::new(),
            buried: Buried::default(),
            layers: Vec::new(),
        };
        board.make_room(stock);
        board
    }

    pub fn make_room(&mut self, stock: Stock) {
        let plane = || Plane::new(vec![0; self.geometry.words()]);
        self.kinds.resize_with(stock.pieces + 1, || Census {
            plane: plane(),
            count: 0,
            parity: 0,
        });
        self.marks.resize_with(stock.marks, plane);
        self.fences.resize_with(stock.fences * Side::COUNT, plane);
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
