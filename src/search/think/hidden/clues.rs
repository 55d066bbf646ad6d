//! Learns which cells the secret moves should touch, so that a change is seldom made blindly.
//!
//! If a cell fits worse whenever no secret move has changed it, one probably did: there was a hit.
//! If it fits worse whenever one has, probably none did.

use crate::model::grid::{Cell, Geometry, Index};
use crate::model::value::{Move, Value};

/// A secret move, and the cells that it changed.
#[derive(Clone, PartialEq)]
pub(super) struct Unseen {
    pub one: Move,
    pub cells: Vec<Index>,
}

/// The cells within so many king's steps of one.
#[derive(Clone, Copy)]
pub(super) struct Near(pub Cell, pub u32);

impl Near {
    pub fn is_named_by(self, one: &Move) -> bool {
        let is_near = |cell: Cell| {
            cell.col
                .abs_diff(self.0.col)
                .max(cell.row.abs_diff(self.0.row))
                <= self.1
        };
        let names = |value: &Value| match value {
            Value::Cell(cell) => is_near(*cell),
            Value::Cells(cells) => cells.cells().any(is_near),
            _ => false,
        };
        matches!(one, Move::Rule(_, values, _) if values.iter().any(names))
    }
}

pub(super) struct Clues {
    /// For each cell, how badly it last fitted when it was untouched, and when it was touched.
    misfits: Vec<[u8; 2]>,
}

impl Clues {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            misfits: vec![[0; 2]; geometry.size()],
        }
    }

    /// How many of some moves touch each cell.
    pub fn touches<'u>(&self, moves: impl Iterator<Item = &'u Unseen>) -> Vec<u8> {
        self.counts(moves.flat_map(|unseen| unseen.cells.iter().copied()))
    }

    fn counts(&self, cells: impl Iterator<Item = Index>) -> Vec<u8> {
        let mut counts = vec![0_u8; self.misfits.len()];
        for index in cells {
            counts[index as usize] = counts[index as usize].saturating_add(1);
        }
        counts
    }

    pub fn learn(&mut self, touches: &[u8], blamed: &[Index]) {
        let blames = self.counts(blamed.iter().copied());
        for ((misfit, &touches), blame) in self.misfits.iter_mut().zip(touches).zip(blames) {
            misfit[usize::from(touches > 0)] = blame;
        }
    }

    /// The odds of a move that touches some cells, beside others that make those `touches`. If it
    /// only `avoids`, all moves that spoil nothing are as likely.
    pub fn odds(&self, cells: &[Index], touches: &[u8], avoids: bool) -> u128 {
        let own = cells.iter().filter(|&&index| touches[index as usize] == 0);
        let gains = own
            .map(|&index| self.misfits[index as usize])
            .map(|[without, with]| i32::from(without) - i32::from(with));
        let gain: i32 = gains
            .map(|gain| if avoids { gain.min(0) } else { gain })
            .sum();
        1 << (32 + gain).clamp(0, 64)
    }
}
