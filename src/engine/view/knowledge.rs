//! All that one player has observed since the last edit.

use std::hash::{BuildHasher, Hash};

use super::{Standing, View};
use crate::engine::eval::{Eval, Evaluator};
use crate::model::value::Move;

/// What a player observes at the start, or after a move.
pub(crate) struct Observation {
    /// `None` at the start, and for a move that is secret from the player.
    pub shown: Option<Move>,
    pub view: View,
    /// If it is the player's turn. Their order tells nothing.
    pub legal: Vec<Move>,
}

/// The same on every run.
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Evaluator<'_> {
    /// From the start of the line of play, without the secret moves that changed nothing for the
    /// viewer.
    pub fn observations(&mut self, viewer: u8) -> Eval<Vec<Observation>> {
        let (start, moves) = self.machine.position.line_of_play(self.world.edition);

        self.in_position(start, |this| {
            let mut seen = vec![this.observe(viewer, None)?];
            for one in moves {
                let last = &seen[seen.len() - 1].view;
                let is_shown =
                    last.standing == Standing::ToMove(viewer) || !this.world.is_secret(&one);
                this.make_move(&one)?;
                this.machine.position.forget();
                let next = this.observe(viewer, is_shown.then_some(one))?;
                if is_shown || !next.view.is_like(last, this.world) {
                    this.machine.budget.reserve(
                        512 + 16 * next.view.position.geometry().size() + 64 * next.legal.len(),
                    )?;
                    seen.push(next);
                }
            }
            Ok(seen)
        })
    }

    fn observe(&mut self, viewer: u8, shown: Option<Move>) -> Eval<Observation> {
        let view = self.view(viewer)?;
        let legal = if view.standing == Standing::ToMove(viewer) {
            self.sorted_moves()?
        } else {
            Vec::new()
        };
        Ok(Observation { shown, view, legal })
    }

    /// The legal moves by their hashes, since the order of a slot's values may depend on what is
    /// hidden.
    pub fn sorted_moves(&mut self) -> Eval<Vec<Move>> {
        let mut moves = Vec::new();
        self.each_move(&mut |this, legal| {
            this.machine.budget.grow(&mut moves, 1)?;
            moves.push(this.name(legal));
            Ok(true)
        })?;
        moves.sort_by_cached_key(|one| hash_of(one));
        Ok(moves)
    }
}
