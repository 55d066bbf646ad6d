//! The game that the engine has loaded, and how it follows the page's entries.

use std::time::Duration;

use super::host::{Page, Surroundings};
use super::news::Turn;
use super::protocol::{Ask, Reply, Request, Said, Script, Setting};
use super::refusal;
use crate::base::diagnostic::Problem;
use crate::base::{escape, text};
use crate::search::Effort;
use crate::tools::repl::{FrontEnd, OPENING, Repl, Viewer};

/// How far back among the entries the start of the last turn is looked for.
const LONGEST_TURN: usize = 64;

pub(super) struct LoadedGame {
    pub script: Script,
    pub repl: Repl<Page>,
    /// That which was asked for.
    level: Option<usize>,
    pub options: Vec<Setting>,
    /// The latest, whose changes are marked.
    pub turn: Option<Turn>,
}

impl LoadedGame {
    /// Or else what is wrong.
    pub fn load(request: &Request, surroundings: &Surroundings) -> Result<Self, Vec<Said>> {
        let script = request.script.clone();
        let mut repl = Repl::new(
            Page::new(&script, surroundings, request.luck).into_interpreter(),
            None,
        );
        let used = repl.accept(&format!("use {}", escape::quoted(&script.name)));
        // An edit may have taken it away.
        let level = request
            .level
            .filter(|number| (1..=repl.interpreter().world().levels.len()).contains(number));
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
            Some(Setting {
                name,
                kind,
                value: value.to_string(),
            })
        };
        let options = names.into_iter().filter_map(option).collect();
        Ok(Self {
            script,
            repl,
            level,
            options,
            turn: None,
        })
    }

    /// Whether the request's game is this one, perhaps with further entries.
    pub fn leads_to(&self, request: &Request) -> bool {
        self.script == request.script
            && self.level == request.level
            && self.entries().len() <= request.entries.len()
            && self
                .entries()
                .zip(&request.entries)
                .all(|(own, asked)| own == asked)
    }

    pub fn answer(
        &mut self,
        Request {
            entries,
            computer,
            viewer,
            ask,
            ..
        }: Request,
    ) -> Reply {
        self.seat_viewer(&computer, viewer.clone());
        let kept = self.catch_up(&entries);
        self.seat_viewer(&computer, viewer);

        let opened = self.opened();
        let mut reply = self.act(if kept < entries.len() { Ask::Look } else { ask });
        if self.opened() != opened {
            self.level = self.opened();
        }
        self.repl.let_chance_move();

        reply.view = self.view();
        let entries = self.entries().map(String::from).collect();
        let page = self.repl.interpreter().host_mut();
        Reply {
            said: std::mem::take(&mut page.said),
            entries,
            level: self.level,
            kept,
            file: page.file.take().or(reply.file),
            ..reply
        }
    }

    /// The level that was set up straight after the `use`.
    fn opened(&self) -> Option<usize> {
        self.repl
            .codes()
            .nth(1)?
            .strip_prefix(OPENING)?
            .parse()
            .ok()
    }

    /// Those after that, which the page keeps.
    fn entries(&self) -> impl ExactSizeIterator<Item = &str> {
        self.repl
            .codes()
            .skip(1 + usize::from(self.opened().is_some()))
    }

    pub fn complain(&mut self, problem: Problem) {
        let interpreter = self.repl.interpreter();
        let diagnostic = problem.resolve(interpreter.sources());
        interpreter.host_mut().report(&diagnostic);
    }

    /// Makes the entries that it lacks, as far as they are legal. Says how many it then has.
    fn catch_up(&mut self, entries: &[String]) -> usize {
        let made = self.entries().len();
        for (n, entry) in entries.iter().enumerate().skip(made) {
            let make = |game: &mut Self| game.repl.repeat(entry);
            let made = if n + LONGEST_TURN < entries.len() {
                make(self)
            } else {
                self.following_turns(make)
            };
            if let Err(error) = made {
                self.turn = None;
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

    fn act(&mut self, ask: Ask) -> Reply {
        let time = |milliseconds| Effort::Time(Duration::from_millis(milliseconds));
        let steps = self.repl.interpreter().steps_made();
        let mut reply = Reply::default();
        self.following_turns(|game| {
            let repl = &mut game.repl;
            match ask {
                Ask::Enter { text } => {
                    repl.enter(&text::normalize(text));
                    reply.has_moved = repl.interpreter().steps_made() != steps;
                    reply.seats = repl.seats().to_vec();
                    _ = repl.seat_computer(&[], None);
                }
                Ask::Pick { picks, kind } => refusal::explain(game, &picks, kind)
                    .unwrap_or_else(|error| game.repl.report(&error)),
                Ask::Think { milliseconds } => {
                    _ = repl
                        .think_and_move(time(milliseconds))
                        .inspect_err(|error| repl.report(error))
                }
                Ask::Hint { milliseconds } => reply = game.hint(time(milliseconds)),
                Ask::Test => reply.file = Some(game.saved_test()),
                _ => {}
            }
        });
        reply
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

    /// Does some work, and takes note if that begins a turn. What chance does belongs to the turn before it.
    fn following_turns<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let interpreter = self.repl.interpreter();
        let steps = interpreter.steps_made();
        let before = interpreter.position().snapshot();
        let is_chance = interpreter.inspect(|evaluator| evaluator.is_chance_due().unwrap_or(false));
        let goes_on = self
            .turn
            .as_ref()
            .is_some_and(|turn| turn.goes_on(interpreter.world(), &before));

        let result = work(self);
        let interpreter = self.repl.interpreter();
        if interpreter.steps_made() != steps && !is_chance {
            let start = self
                .turn
                .take()
                .filter(|_| goes_on)
                .map_or(before, |turn| turn.start);
            self.turn = Some(Turn {
                start,
                is_move: interpreter.has_just_moved(),
            });
        }
        result
    }
}
