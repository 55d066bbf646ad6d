//! What the last turn did that the board alone does not show.

use crate::base::wording;
use crate::engine::world::World;
use crate::model::grid::{Index, Piece};
use crate::model::position::Position;

/// All that one player has done in a row.
pub(super) struct Turn {
    pub start: Position,
    /// It ended with a move, and not with an edit.
    pub is_move: bool,
}

impl Turn {
    /// Whether the same player is to move again.
    pub fn goes_on(&self, world: &World, now: &Position) -> bool {
        self.is_move && world.players.len() > 1 && self.start.turn == now.turn
    }

    /// The cells where it took another player's piece, and that and any further move in words.
    pub fn news(&self, world: &World, now: &Position, can_move: bool) -> (Vec<Index>, String) {
        if !self.is_move || world.players.is_empty() || self.start.geometry() != now.geometry() {
            return Default::default();
        }
        let mover = self.start.turn;
        let is_theirs = |piece: Piece| {
            world
                .player_of(world.legend.owner(piece))
                .is_some_and(|owner| owner != mover)
        };
        let cells = || now.geometry().indices();
        let count = |position: &Position, is_counted: &dyn Fn(Piece) -> bool| {
            cells()
                .flat_map(|index| position.pile(index))
                .filter(|&piece| is_counted(piece))
                .count()
        };
        let lost = |is_counted: &dyn Fn(Piece) -> bool| {
            count(&self.start, is_counted).saturating_sub(count(now, is_counted))
        };
        // A piece that is only turned over leaves as many on the board.
        let is_turned = lost(&|_| true) == 0
            && cells().all(|index| {
                !is_theirs(self.start.piece(index)) || now.piece(index) != Piece::NONE
            });
        let taken = if is_turned { 0 } else { lost(&is_theirs) };

        let name = world.player_name(mover);
        let took =
            (taken > 0).then(|| format!("{name} took {}.", wording::counted(taken, "piece")));
        let again = (can_move && self.goes_on(world, now)).then(|| format!("{name} moves again."));
        let emptied = cells().filter(|&index| {
            taken > 0 && is_theirs(self.start.piece(index)) && now.piece(index) == Piece::NONE
        });
        (
            emptied.collect(),
            took.into_iter().chain(again).collect::<Vec<_>>().join(" "),
        )
    }
}
