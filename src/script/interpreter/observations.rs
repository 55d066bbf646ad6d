//! Positions as planes of numbers, and their symmetries, for an embedder that trains a player.

use std::ops::RangeInclusive;

use super::{Error, Game, State};
use crate::base::diagnostic::{Code, Problem};
use crate::engine::symmetry;

/// One plane of an [observation](State::observe).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plane {
    /// What it holds, such as `me: X or O`.
    pub name: String,
    /// All that play can put in it.
    pub range: RangeInclusive<i64>,
}

/// A turn or a mirroring under which a game's rules held wherever they were tried. That is no
/// proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symmetry {
    /// Such as `mirror, turn 90`: left for right, and then clockwise.
    pub name: String,
    /// For each entry of the image's observation, the entry of the original that it is.
    pub observations: Vec<u32>,
    /// For each action of the image, the action of the original that it is.
    pub actions: Vec<u32>,
    /// How many it was tried on.
    pub positions: usize,
    /// The start is its own image, so the image of a line of play can be played too.
    pub keeps_start: bool,
}

impl Game {
    /// Those of an observation, in order.
    pub fn planes(&self) -> Result<Vec<Plane>, Error> {
        let planes = self.tensor()?.planes.iter();
        Ok(planes
            .map(|plane| Plane {
                name: plane.name.clone(),
                range: plane.range[0]..=plane.range[1],
            })
            .collect())
    }

    /// The width and the height of each plane: the board's, or 1 if the game has none.
    pub fn plane_size(&self) -> Result<(u32, u32), Error> {
        self.tensor()
            .map(|tensor| (tensor.geometry.width, tensor.geometry.height))
    }

    /// The identity, and those others that held in positions from random play.
    pub fn symmetries(&self) -> Result<Vec<Symmetry>, Error> {
        let (tensor, actions) = (self.tensor()?, self.actions()?);
        let sample = self.batch(symmetry::GAMES, 0)?.sample()?;
        let found = self
            .start()
            .interpreter()
            .question("symmetries", |evaluator| {
                evaluator.drop_unread_record();
                symmetry::symmetries(evaluator, tensor, actions, &sample)
            })?;
        let public = |found: symmetry::Symmetry| Symmetry {
            name: found.name,
            observations: found.entries,
            actions: found.actions,
            positions: found.positions,
            keeps_start: found.keeps_start,
        };
        Ok(found.into_iter().map(public).collect())
    }
}

impl State {
    /// Writes all that a player sees, and nothing more: each of the [planes](Game::planes) in turn,
    /// with an entry for each cell in reading order. The viewer is a place in [`Game::players`], or
    /// 0 in a puzzle.
    ///
    /// # Panics
    /// If there is not exactly room for that.
    pub fn observe<T: Copy + Send + From<bool> + TryFrom<i64>>(
        &self,
        viewer: usize,
        entries: &mut [T],
    ) -> Result<(), Error> {
        self.check_rules_are_the_games("observations")?;
        let tensor = self.game().tensor()?;
        assert_eq!(entries.len(), tensor.len(), "the size of an observation");
        self.interpreter().question("the observation", |evaluator| {
            let known = u8::try_from(viewer)
                .ok()
                .filter(|&viewer| viewer < evaluator.world.turns());
            let viewer = known.ok_or_else(|| {
                Problem::new(Code::BadValue, format!("there is no player {viewer}"))
                    .help("they count from 0")
            })?;
            evaluator.observe_planes(tensor, viewer, entries)
        })
    }
}
