//! All that the page asks of the engine: one kind of request and one kind of reply, both JSON.
//!
//! The page keeps the game, which is a script, its options and the REPL's entries, and sends it
//! with each request. The engine only remembers the last, so that it need not start again each
//! time. So undo, links and reloading are the page's own affair, and an engine that is stopped, or
//! replaced, loses nothing.

mod host;
mod moves;
mod puzzle;
#[cfg(test)]
mod secrecy;
mod sides;
#[cfg(test)]
mod tests;
mod view;
#[cfg(target_family = "wasm")]
mod wasm;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};

pub(crate) use host::Surroundings;

use crate::base::diagnostic::Code;
use crate::base::diagnostic::{Problem, Sources};
use crate::base::wording;
use crate::base::{escape, text};
use crate::engine::world::World;
use crate::lang::ir::Tier;
use crate::lang::library;
use crate::model::position::Position;
use crate::search::Effort;
use crate::tools::editor::Workspace;
use crate::tools::repl::Viewer;
use crate::tools::repl::{FrontEnd, Repl};
use host::Page;

#[derive(Clone, PartialEq, Deserialize, Default)]
#[serde(default)]
struct PageScript {
    /// Of its file.
    name: String,
    source: String,
    set: BTreeMap<String, String>,
    /// Changes when a file that it uses does.
    stamp: String,
}

#[derive(Deserialize)]
struct PageRequest {
    #[serde(default)]
    script: PageScript,
    #[serde(default)]
    entries: Vec<String>,
    /// From 1. With none, the game starts as it does in the REPL.
    #[serde(default)]
    level: Option<usize>,
    /// Seeds chance and the computer, if the game is loaded afresh.
    #[serde(default)]
    luck: u64,
    /// The players for whom the computer moves.
    #[serde(default)]
    computer: Vec<String>,
    /// In a game with secrets, the person who is looking. With none, it is the one whose turn is
    /// next.
    #[serde(default)]
    viewer: Option<String>,
    #[serde(flatten)]
    ask: Ask,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Ask {
    /// The library.
    Games,
    /// The classes of the script's tokens.
    Colours,
    Look,
    /// Any entry of the REPL.
    Enter {
        text: String,
    },
    /// The start of a move that is not among the legal ones, to learn why.
    Pick {
        picks: Vec<String>,
        kind: moves::Picker,
    },
    Think {
        milliseconds: u64,
    },
    Hint {
        milliseconds: u64,
    },
    /// The script, with the play so far as a test.
    Test,
}

pub(crate) struct Backend {
    surroundings: Surroundings,
    game: Option<LoadedGame>,
}

struct LoadedGame {
    script: PageScript,
    repl: Repl<Page>,
    /// That which was asked for.
    level: Option<usize>,
    options: Vec<Json>,
    /// The position before the latest entries, whose changes are marked.
    before: Option<Position>,
}

impl Backend {
    pub fn new(surroundings: Surroundings) -> Self {
        Self {
            surroundings,
            game: None,
        }
    }

    pub fn reply(&mut self, request: &[u8]) -> String {
        let reply = match serde_json::from_slice::<PageRequest>(request) {
            Ok(request) => self.answer(request),
            Err(error) => json!({ "fault": error.to_string() }),
        };
        reply.to_string()
    }

    fn answer(
        &mut self,
        PageRequest {
            mut script,
            level,
            entries,
            luck,
            computer,
            viewer,
            ask,
        }: PageRequest,
    ) -> Json {
        match ask {
            Ask::Games => {
                return library::GAMES
                    .iter()
                    .map(|game| json!({ "name": game.name, "summary": game.summary(), "source": game.source }))
                    .collect();
            }
            Ask::Colours => return colours(&script.source),
            _ => script.source = text::normalize(script.source),
        }
        let goes_on = |game: &LoadedGame| {
            game.script == script
                && game.level == level
                && game.entries().len() <= entries.len()
                && game.entries().zip(&entries).all(|(a, b)| a == b)
        };
        let mut game = match self.game.take().filter(goes_on).map_or_else(
            || LoadedGame::load(script, level, &self.surroundings, luck),
            Ok,
        ) {
            Ok(game) => game,
            Err(said) => return json!({ "said": said }),
        };
        game.seat_viewer(&computer, viewer.clone());
        let kept = game.catch_up(&entries);
        let ask = if kept < entries.len() { Ask::Look } else { ask };
        game.seat_viewer(&computer, viewer);
        let opened = game.opened();
        let mut reply = game.act(ask);
        if game.opened() != opened {
            game.level = game.opened();
        }
        reply["level"] = game.level.into();
        game.repl.let_chance_move();
        reply["view"] = game.view();
        reply["kept"] = kept.into();
        reply["entries"] = game.entries().collect();
        let page = game.repl.interpreter().host_mut();
        reply["said"] = std::mem::take(&mut page.said).into();
        reply["file"] = page.file.take().map_or(
            reply["file"].take(),
            |(name, text)| json!({ "name": name, "text": text }),
        );
        self.game = Some(game);
        reply
    }
}

fn can_be_solved(world: &World) -> bool {
    world.can_be_solved()
        && !world.has_constraints()
        && !world.has(Tier::Chance)
        && !world.has_secrets
}

/// Each as its start and end in UTF-16, and its class.
fn colours(source: &str) -> Json {
    let path = Path::new("game.grid");
    // Spaces of the same length keep the offsets, which normalising would shift.
    let plain = source.replace(
        |c: char| c == '\r' || text::normal_length(c) != c.len_utf8(),
        " ",
    );
    let files = Workspace::unsaved([(path, plain.as_str())]);
    let mut bytes = 0;
    let mut units = 0;
    let mut offset = |to: usize| {
        units += plain[std::mem::replace(&mut bytes, to)..to]
            .encode_utf16()
            .count();
        units
    };
    let classes = files.analyse(path).classes().into_iter();
    classes
        .map(|(range, class)| {
            json!([
                offset(range.start),
                offset(range.end),
                format!("{class:?}").to_lowercase()
            ])
        })
        .collect()
}

impl LoadedGame {
    /// Or else what is wrong.
    fn load(
        script: PageScript,
        mut level: Option<usize>,
        surroundings: &Surroundings,
        luck: u64,
    ) -> Result<Self, Vec<Json>> {
        let mut repl = Repl::new(
            Page::new(&script, surroundings, luck).into_interpreter(),
            None,
        );
        let used = repl.accept(&format!("use {}", escape::quoted(&script.name)));
        // An edit may have taken it away.
        level =
            level.filter(|number| (1..=repl.interpreter().world().levels.len()).contains(number));
        if let Err(error) = used.and_then(|_| repl.open_level(level)) {
            repl.report(&error);
            return Err(std::mem::take(&mut repl.interpreter().host_mut().said));
        }
        let mut names: Vec<String> = repl
            .options
            .iter()
            .map(|option| option.name.clone())
            .collect();
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        let option = |name: String| {
            let value = repl.interpreter().eval(&name).ok()?;
            let kind = value
                .as_int()
                .map(|_| "int")
                .or(value.as_bool().map(|_| "bool"))
                .unwrap_or("text");
            Some(json!({ "name": name, "kind": kind, "value": value.to_string() }))
        };
        let options = names.into_iter().filter_map(option).collect();
        Ok(Self {
            script,
            repl,
            level,
            options,
            before: None,
        })
    }

    /// The level that was set up straight after the `use`.
    fn opened(&self) -> Option<usize> {
        self.repl
            .codes()
            .nth(1)?
            .strip_prefix(crate::tools::repl::OPENING)?
            .parse()
            .ok()
    }

    /// Those after that, which the page keeps.
    fn entries(&self) -> impl ExactSizeIterator<Item = &str> {
        self.repl
            .codes()
            .skip(1 + usize::from(self.opened().is_some()))
    }

    fn complain(&mut self, problem: Problem) {
        self.repl
            .interpreter()
            .host_mut()
            .report(&problem.resolve(&Sources::default()));
    }

    /// Makes the entries that it lacks, as far as they are legal. Says how many it then has.
    fn catch_up(&mut self, entries: &[String]) -> usize {
        let made = self.entries().len();
        for (n, entry) in entries.iter().enumerate().skip(made) {
            // What chance did is marked along with the move before it.
            if n + 4 >= entries.len()
                && !self
                    .repl
                    .interpreter()
                    .inspect(|evaluator| evaluator.is_chance_due().unwrap_or(false))
            {
                self.before = Some(self.repl.interpreter().position().snapshot());
            }
            if let Err(error) = self.repl.repeat(entry) {
                self.before = None;
                let error = if self.repl.viewer().is_some() {
                    error.veiled()
                } else {
                    error
                };
                self.repl.report(&error);
                return n;
            }
        }
        entries.len()
    }

    fn act(&mut self, ask: Ask) -> Json {
        let before = self.repl.interpreter().position().snapshot();
        let steps = self.repl.interpreter().steps_made();
        let time = |milliseconds| Effort::Time(Duration::from_millis(milliseconds));
        let mut reply = json!({});
        match ask {
            Ask::Enter { text } => {
                self.repl.enter(&text::normalize(text));
                reply["hasMoved"] = (self.repl.interpreter().steps_made() != steps).into();
                reply["seats"] = self.repl.seats().into();
                _ = self.repl.seat_computer(&[], None);
            }
            Ask::Pick { picks, kind } => moves::explain(&mut self.repl, &picks, kind)
                .unwrap_or_else(|error| self.repl.report(&error)),
            Ask::Think { milliseconds } => {
                _ = self
                    .repl
                    .think_and_move(time(milliseconds))
                    .inspect_err(|error| self.repl.report(error))
            }
            Ask::Hint { milliseconds } => reply = self.hint(time(milliseconds)),
            Ask::Test => {
                reply["file"] = json!({ "name": self.script.name, "text": self.repl.as_test(&self.script.source, "a saved play") })
            }
            Ask::Look | Ask::Games | Ask::Colours => {}
        }
        if self.repl.interpreter().steps_made() != steps {
            self.before = Some(before);
        }
        reply
    }

    fn hint(&mut self, effort: Effort) -> Json {
        if self.repl.interpreter().world().has_constraints() {
            let forced = self.repl.forced_move().map_err(|problem| {
                let wrong = if problem.code() == Code::NoSolution {
                    self.wrong_entries()
                } else {
                    Vec::new()
                };
                let words = |usual: &str| {
                    if wrong.is_empty() {
                        usual.into()
                    } else {
                        format!("there is a mistake at {}", wording::listed(&wrong, 8))
                    }
                };
                self.complain(problem.reword(words).cells(&wrong));
            });
            let legend = &self.repl.interpreter().world().legend;
            return json!({ "solution": forced.ok().flatten().map(|one| [one.command(legend)]) });
        }
        if can_be_solved(self.repl.interpreter().world()) {
            let way = self
                .repl
                .interpreter()
                .eval("solve()")
                .inspect_err(|error| self.repl.report(error));
            let way = way.ok().and_then(|way| way.items());
            return json!({ "solution": way.map(|way| way.iter().map(ToString::to_string).collect::<Vec<_>>()) });
        }
        let advice = self
            .repl
            .advice(effort)
            .map_err(|problem| self.complain(problem));
        json!({ "advice": advice.ok().filter(|advice| !advice.1.is_empty()) })
    }

    /// Where only the computer plays, everything is shown.
    fn seat_viewer(&mut self, computer: &[String], asked: Option<String>) {
        let interpreter = self.repl.interpreter();
        let world = interpreter.world();
        let mover = interpreter.position().turn;
        let from_mover = (mover..world.turns())
            .chain(0..mover)
            .map(|player| world.player_name(player).to_owned());
        let is_person =
            |name: &String| world.player_named(name).is_ok() && !computer.contains(name);
        let person = if world.players.is_empty() {
            Some("solver".into())
        } else {
            asked.into_iter().chain(from_mover).find(is_person)
        };
        self.repl
            .set_viewer(person.map_or(Viewer::Referee, Viewer::Player));
    }
}
