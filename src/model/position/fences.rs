//! Fences, which lie on the sides of cells.

use super::{Field, Position};
use crate::model::grid::{CellSet, Fence, Index, Side};

/// Those round one cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Fences(u128);

impl Fences {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, fence: Fence, side: Side) -> bool {
        self.0 >> fence.plane(side) & 1 != 0
    }

    pub fn set(&mut self, fence: Fence, side: Side, present: bool) {
        self.0 = self.0 & !(1 << fence.plane(side)) | u128::from(present) << fence.plane(side);
    }

    pub fn on(self, side: Side) -> impl Iterator<Item = Fence> {
        let kinds = (128 - self.0.leading_zeros() as usize).div_ceil(Side::COUNT);
        (0..kinds as u8)
            .map(Fence)
            .filter(move |&fence| self.has(fence, side))
    }
}

impl Position {
    pub fn each_fence(&self) -> impl ExactSizeIterator<Item = Fence> + use<> {
        (0..(self.board.fences.len() / Side::COUNT) as u8).map(Fence)
    }

    pub(super) fn fence_fields(&self) -> impl Iterator<Item = Field> + use<> {
        self.each_fence()
            .flat_map(|fence| Side::all().map(move |side| Field::Fence(fence, side)))
    }

    #[inline]
    pub fn has_fence(&self, index: Index, fence: Fence, side: Side) -> bool {
        self.board.fences[fence.plane(side)].contains(index)
    }

    pub fn fences(&self, index: Index) -> Fences {
        let mut fences = Fences::default();
        for fence in self.each_fence() {
            for side in Side::all() {
                fences.set(fence, side, self.has_fence(index, fence, side));
            }
        }
        fences
    }

    /// The cells that have it on that side.
    pub fn fenced(&self, fence: Fence, side: Side) -> CellSet {
        let mut set = CellSet::new(self.geometry());
        set.add_words(self.board.fences[fence.plane(side)].words());
        set
    }

    /// On a cell's side, and on the facing side of its neighbour.
    pub fn set_fence(&mut self, index: Index, fence: Fence, side: Side, present: bool) {
        self.set(Field::Fence(fence, side), index, present.into());
        if let Some(neighbour) = self.geometry().step(index, side.dir()) {
            self.set(
                Field::Fence(fence, side.opposite()),
                neighbour,
                present.into(),
            );
        }
    }
}
