//! A game is serialised as its script, and a state as that and its history. Reading one runs them
//! again.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Game, Options, Script, State, Step};
use crate::script::host::Capture;

#[derive(Serialize, Deserialize)]
struct StoredState {
    game: Game,
    history: Vec<Step>,
}

impl Serialize for Game {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.script().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Game {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::load(
            Script::deserialize(deserializer)?,
            &Options::default(),
            &mut Capture::default(),
        )
        .map_err(D::Error::custom)
    }
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredState {
            game: self.game().clone(),
            history: self.history().into(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredState { game, history } = StoredState::deserialize(deserializer)?;
        game.replay(&history).map_err(D::Error::custom)
    }
}
