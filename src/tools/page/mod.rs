//! All that the page asks of the engine.
//!
//! The page keeps the game, which is a script, its options and the REPL's entries, and sends it
//! with each request. The engine only remembers the last, so that it need not start again each
//! time. So undo, links and reloading are the page's own affair, and an engine that is stopped, or
//! replaced, loses nothing.

mod game;
mod hint;
mod host;
mod moves;
mod news;
mod protocol;
mod puzzle;
mod refusal;
mod saved_test;
#[cfg(test)]
mod secrecy;
mod sides;
mod source;
#[cfg(test)]
mod tests;
mod view;
#[cfg(target_family = "wasm")]
mod wasm;

use serde::Serialize;
use serde_json::json;

pub(crate) use host::Surroundings;

use crate::base::text;
use crate::lang::library;
use game::LoadedGame;
use protocol::{Ask, Library, LibraryGame, Reply, Request};
use source::Text;

pub(crate) struct Backend {
    surroundings: Surroundings,
    game: Option<LoadedGame>,
}

impl Backend {
    pub fn new(surroundings: Surroundings) -> Self {
        Self {
            surroundings,
            game: None,
        }
    }

    pub fn reply(&mut self, request: &[u8]) -> String {
        let request = match serde_json::from_slice::<Request>(request) {
            Ok(request) => request,
            Err(error) => return fault(&error),
        };
        let text = || Text::new(&request.script, &self.surroundings);
        match request.ask {
            Ask::Library => written(&library()),
            Ask::Analyse => written(&text().analysis()),
            Ask::Complete { at } => written(&text().completion(at)),
            Ask::Hover { at } => written(&text().hover(at)),
            Ask::Format => written(&text().formatting()),
            _ => written(&self.play(request)),
        }
    }

    fn play(&mut self, mut request: Request) -> Reply {
        request.script.source = text::normalize(request.script.source);
        let kept = self.game.take().filter(|game| game.leads_to(&request));
        match kept.map_or_else(|| LoadedGame::load(&request, &self.surroundings), Ok) {
            Ok(game) => self.game.insert(game).answer(request),
            Err(said) => Reply {
                said,
                ..Reply::default()
            },
        }
    }
}

fn written(reply: &impl Serialize) -> String {
    serde_json::to_string(reply).unwrap_or_else(|error| fault(&error))
}

fn fault(error: &serde_json::Error) -> String {
    json!({ "fault": error.to_string() }).to_string()
}

fn library() -> Library {
    let described = |game: &library::LibraryGame| LibraryGame {
        name: game.name,
        summary: game.summary(),
        source: game.source,
        opening: game.opening(),
    };
    Library {
        games: library::GAMES.iter().map(described).collect(),
        template: include_str!("../../../scripts/template.grid"),
    }
}
