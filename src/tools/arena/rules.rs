//! The game that is played, and the conventions by which a protocol reaches its options.

use std::io;
use std::path::Path;

use crate::base::diagnostic::{Diagnostic, Problem, Source};
use crate::base::escape;
use crate::lang::check::Role;
use crate::script::host::Host;
use crate::script::interpreter::{Error, Game, Options, Script, State};
use crate::tools::system::context::Context;
use crate::tools::system::files;

/// What a script prints would be taken for the protocol, so it is dropped.
struct Quiet<'c>(&'c Context);

impl Host for Quiet<'_> {
    fn print(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.0.report(&warning);
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        files::read_regular(path)
    }
}

#[derive(Clone)]
pub(super) struct Rules<'c> {
    pub context: &'c Context,
    /// As the user gave it.
    pub name: &'c str,
    options: Options,
    pub game: Game,
}

impl<'c> Rules<'c> {
    /// The inner error is the script's.
    pub fn load(
        context: &'c Context,
        name: &'c str,
        options: Options,
    ) -> Result<Result<Self, Error>, Problem> {
        if !files::names_game(name) {
            files::read_regular(Path::new(name))
                .map_err(|error| Problem::unreadable(name, &error))?;
        }
        let mut script = Script::new("<game>", &files::use_of(name)?);
        script.settings = context.global.set.iter().cloned().collect();
        Ok(
            Game::load(script, &options, &mut Quiet(context)).map(|game| Self {
                context,
                name,
                options,
                game,
            }),
        )
    }

    /// The same, with an option set.
    pub fn with(&self, option: &str, value: &str) -> Result<Self, Error> {
        let mut script = self.game.script().clone();
        script.settings.insert(option.into(), value.into());
        Ok(Self {
            game: Game::load(script, &self.options, &mut Quiet(self.context))?,
            ..self.clone()
        })
    }

    fn number(&self, name: &str) -> Option<i64> {
        self.game.start().eval(name).ok()?.as_int()
    }

    /// The name of its option for komi, and how many of those make a point.
    pub fn komi_option(&self) -> Option<(&'static str, f64)> {
        [("komi_halves", 2.0), ("komi", 1.0)]
            .into_iter()
            .find(|option| self.number(option.0).is_some())
    }

    pub fn komi(&self) -> Option<f64> {
        let (name, units) = self.komi_option()?;
        Some(self.number(name)? as f64 / units)
    }

    /// The statement that opens it, with its settings.
    pub fn opening(&self) -> String {
        let Script {
            source, settings, ..
        } = self.game.script();
        let start = self.game.start();
        let literal = |name: &str, value: &str| {
            let is_word = start
                .eval(name)
                .is_ok_and(|own| own.as_int().is_some() || own.as_bool().is_some());
            if is_word {
                value.into()
            } else {
                escape::quoted(value)
            }
        };
        let settings: Vec<String> = settings
            .iter()
            .map(|(name, value)| format!("{name} = {}", literal(name, value)))
            .collect();
        if settings.is_empty() {
            source.clone()
        } else {
            format!("{source} with {}", settings.join(", "))
        }
    }
}

/// Whether a script has a function of that name that takes a text.
pub(super) fn takes_text(state: &State, function: &str) -> bool {
    !state
        .interpreter()
        .items_of(
            Source::new("", None, format!("{function}(\"\")")),
            Role::Script,
        )
        .is_empty()
}
