//! The pieces under the top ones.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Field, Position};
use crate::model::grid::{Index, Piece};

/// Top first.
pub(crate) type Pile = SmallVec<[Piece; 16]>;

/// The journal sets one depth at a time, in any order, so a pile may have gaps while it does.
#[derive(Clone, Default)]
pub(super) struct Buried(BTreeMap<Index, Pile>);

impl Buried {
    #[inline(never)]
    pub fn get(&self, index: Index, depth: u16) -> Piece {
        self.0
            .get(&index)
            .and_then(|pile| pile.get(usize::from(depth)))
            .copied()
            .unwrap_or(Piece::NONE)
    }

    #[inline(never)]
    pub fn set(&mut self, index: Index, depth: u16, piece: Piece) {
        let pile = self.0.entry(index).or_default();
        pile.resize(pile.len().max(usize::from(depth) + 1), Piece::NONE);
        pile[usize::from(depth)] = piece;
        while pile.last() == Some(&Piece::NONE) {
            pile.pop();
        }
        if pile.is_empty() {
            self.0.remove(&index);
        }
    }
}

impl Position {
    #[inline(always)]
    pub fn has_piles(&self) -> bool {
        !self.board.buried.0.is_empty()
    }

    /// What lies under a cell's top piece.
    pub fn buried(&self, index: Index) -> &[Piece] {
        self.board.buried.0.get(&index).map_or(&[], |pile| pile)
    }

    /// The cells that have anything there.
    pub fn piles(&self) -> impl Iterator<Item = (Index, &[Piece])> {
        self.board
            .buried
            .0
            .iter()
            .map(|(&index, pile)| (index, &pile[..]))
    }

    /// The most pieces under any top.
    pub fn deepest(&self) -> usize {
        self.piles().map(|(_, pile)| pile.len()).max().unwrap_or(0)
    }

    pub fn pile(&self, index: Index) -> Pile {
        let top = Some(self.piece(index)).filter(|&top| top != Piece::NONE);
        top.into_iter()
            .chain(self.buried(index).iter().copied())
            .collect()
    }

    pub fn set_pile(&mut self, index: Index, pile: &[Piece]) {
        let at = |depth: usize| pile.get(depth).copied().unwrap_or(Piece::NONE);
        self.set_piece(index, at(0));
        for depth in 0..self.buried(index).len().max(pile.len().saturating_sub(1)) {
            self.set(Field::Buried(depth as u16), index, at(depth + 1).0.into());
        }
    }

    /// Takes all that is on a cell.
    #[inline(always)]
    pub fn clear(&mut self, index: Index) {
        if self.has_piles() {
            self.set_pile(index, &[])
        } else {
            self.set_piece(index, Piece::NONE)
        }
    }
}
