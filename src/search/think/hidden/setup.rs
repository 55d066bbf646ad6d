//! Guesses at hidden pieces that no move has put there, since the script set them up.
//!
//! A line of play starts from the mover's view, in which such pieces are disguised or missing. To
//! take that for the truth would be to find no flag to capture, and so a win in every move.

use rand_pcg::Pcg32;

use super::replay::if_possible;
use super::sampler::Sample;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::below;
use crate::engine::view::Observation;
use crate::model::grid::{Index, Piece};
use crate::model::position::Position;

/// How many samples are guessed, and how many changes may go on making one fit.
const GUESSES: usize = 64;
const CHANGES: usize = 100;

pub(super) struct SetupGuesser<'g, 'a> {
    pub evaluator: &'g mut Evaluator<'a>,
    pub viewer: u8,
    pub random: Pcg32,
}

impl SetupGuesser<'_, '_> {
    /// Whether the first view has a piece in disguise, or could not be the whole of a game in play.
    pub fn is_needed(&mut self, start: &Observation) -> Eval<bool> {
        if !self
            .evaluator
            .world
            .hides
            .iter()
            .any(|hide| hide.disguise.is_some())
            && self.is_undecided(&start.view.position)
        {
            return Ok(false);
        }
        let position = &start.view.position;
        let doubts = self.doubts(position, start)?;
        let is_disguised = doubts
            .iter()
            .any(|(index, _)| position.piece(*index) != Piece::NONE);
        Ok(is_disguised || (!doubts.is_empty() && !self.is_undecided(position)))
    }

    /// Positions like the samples, with other kinds where the mover cannot tell them.
    pub fn guess(&mut self, samples: &[Sample], now: &Observation) -> Eval<Vec<Sample>> {
        let doubts = self.doubts(&samples[0].position, now)?;
        let mut guesses = Vec::new();
        for sample in samples
            .iter()
            .cycle()
            .take(if doubts.is_empty() { 0 } else { GUESSES })
        {
            let mut position = sample.position.snapshot();
            for doubt in doubts
                .iter()
                .filter(|doubt| sample.position.piece(doubt.0) != Piece::NONE)
            {
                self.redraw(&mut position, doubt);
            }
            for _ in 0..CHANGES {
                if self.is_undecided(&position) && self.looks_like(&position, now)? {
                    position.forget();
                    guesses.push(Sample {
                        position,
                        weight: sample.weight,
                    });
                    break;
                }
                let doubt = &doubts[below(&mut self.random, doubts.len() as u32) as usize];
                self.redraw(&mut position, doubt);
            }
        }
        Ok(guesses)
    }

    fn redraw(&mut self, position: &mut Position, (index, kinds): &(Index, Vec<Piece>)) {
        let drawn = below(&mut self.random, kinds.len() as u32);
        position.set_piece(*index, kinds[drawn as usize]);
    }

    /// Each cell that could hold something else and look the same, with all that it could hold.
    fn doubts(
        &mut self,
        position: &Position,
        seen: &Observation,
    ) -> Eval<Vec<(Index, Vec<Piece>)>> {
        let mut doubts = Vec::new();
        let mut changed = position.snapshot();
        let before = changed.checkpoint();
        for index in position
            .geometry()
            .indices()
            .filter(|&index| position.pile(index).len() <= 1)
        {
            let mut kinds = Vec::new();
            for kind in (0..=position.kind_count() as u8).map(Piece) {
                changed.set_piece(index, kind);
                if self.looks_like(&changed, seen)? {
                    kinds.push(kind);
                }
            }
            changed.rewind(before);
            if kinds.len() > 1 {
                doubts.push((index, kinds));
            }
        }
        Ok(doubts)
    }

    fn looks_like(&mut self, position: &Position, seen: &Observation) -> Eval<bool> {
        let viewer = self.viewer;
        let view = if_possible(
            self.evaluator
                .in_position(position.snapshot(), |evaluator| evaluator.view(viewer)),
        )?;
        Ok(view.is_some_and(|view| view.differences(&seen.view, self.evaluator.world, drop) == 0))
    }

    fn is_undecided(&mut self, position: &Position) -> bool {
        let endings: Vec<usize> = (0..self.evaluator.world.endings.len()).collect();
        self.evaluator
            .in_position(position.snapshot(), |evaluator| {
                evaluator.hold_for_nobody(&endings)
            })
    }
}
