//! The REPL, without its terminal. Each entry is accepted whole, or changes nothing.

mod chance;
mod computer;
mod front_end;
mod levels;
mod meta;
mod remote;
mod save;
mod veil;

pub(crate) use front_end::{FrontEnd, Screen};
pub(crate) use levels::OPENING;
pub(crate) use meta::COMMANDS;
pub(crate) use veil::{Sight, Viewer};

/// On a larger board, `knowledge` covers only the moves since it was first asked for, unless
/// something is hidden.
const LINE_UP_TO: usize = 4096;

use crate::base::diagnostic::{Code, Source};
use crate::base::escape;
use crate::lang::check::{BUILT_IN_PHRASES, Checked, Declared, Role};
use crate::lang::ir::{Declaration, Item, SIGNATURES, Stmt, StmtKind};
use crate::lang::syntax;
use crate::model::grid::{Cell, CellSet, Dir};
use crate::model::notation::Face;
use crate::model::notation::drawing::{self, Drawing};
use crate::model::position::Position;
use crate::model::value::{Move, Value};
use crate::script::interpreter::{Observers, Savepoint, Snapshot};
use crate::script::run::{self, Testing};
use crate::{Error, Interpreter};

/// An accepted entry.
#[derive(Clone, Default)]
struct Entry {
    /// As a script would say it.
    pub code: String,
    /// After it the world is still the default one.
    pub leaves_default: bool,
    /// After it the world has the sandbox's rules.
    pub has_sandbox: bool,
    /// It declares something that goes when the world does.
    pub declares_world: bool,
    /// It met a `stop`, which in a script would end more than the entry.
    pub stopped: bool,
    /// It changed the position.
    pub is_step: bool,
}

impl Entry {
    fn is_use(&self) -> bool {
        self.code.starts_with("use ")
    }
}

pub(crate) struct Repl<F> {
    interpreter: Interpreter<F>,
    /// The seed that overrides every other, which a saved script must repeat.
    seed: Option<u64>,
    entries: Vec<Entry>,
    /// Before any entry.
    start: Snapshot,
    /// For each `undo` that can be redone: how things stood before it, and how many entries there
    /// were.
    undone: Vec<(Savepoint, usize)>,
    /// Entries that `:reload` could not replay, kept for the next.
    unplayed: Vec<Entry>,
    replaying: bool,
    /// If it draws the moves of chance. Not the stream of `random`, which a saved script must find
    /// as it was.
    dice: Option<rand_pcg::Pcg32>,
    computer: computer::Computer,
    viewer: Viewer,
    /// The last that was set up.
    level: Option<usize>,
    /// Which of the commands that can be undone were made by chance or by the computer.
    unasked: Vec<usize>,
    /// Those that its entries have declared.
    pub options: Vec<Declared>,
}

/// What could be typed next.
pub(crate) struct Vocabulary {
    /// The commands of the legal moves.
    pub moves: Vec<String>,
    /// Every phrase, with capitals for its slots.
    pub phrases: Vec<String>,
    pub names: Vec<String>,
}

impl<F: FrontEnd> Repl<F> {
    pub fn new(mut interpreter: Interpreter<F>, seed: Option<u64>) -> Self {
        interpreter.keep_line_up_to(LINE_UP_TO);
        // An empty script begins with the default world, which cannot fail.
        _ = interpreter.run("<repl>", "");
        let start = interpreter.snapshot();
        let (entries, undone, unplayed) = Default::default();
        let luck = interpreter.host().luck();
        let (unasked, options) = Default::default();
        let dice = luck.map(|luck| crate::engine::tree::stream(seed.unwrap_or(luck), u64::MAX - 1));
        let computer = computer::Computer::new(seed.or(luck).unwrap_or(0));
        Self {
            interpreter,
            dice,
            computer,
            viewer: Viewer::Usual,
            level: None,
            unasked,
            seed,
            entries,
            start,
            undone,
            unplayed,
            replaying: false,
            options,
        }
    }

    pub fn front_end(&self) -> &F {
        self.interpreter.host()
    }

    fn show(&mut self, text: &str) {
        self.interpreter.host_mut().show(text);
    }

    pub fn say(&mut self, line: &str) {
        self.show(&format!("{line}\n"));
    }

    pub fn report(&mut self, error: &Error) {
        for diagnostic in error.diagnostics() {
            self.interpreter.host_mut().report(diagnostic);
        }
    }

    pub fn vocabulary(&mut self) -> Vocabulary {
        let moves = match self.sight() {
            Ok(None) => self.interpreter.inspect(run::some_moves).0,
            Ok(Some(sight)) => sight.moves(self.interpreter.world()),
            Err(_) => Vec::new(),
        };
        let world = self.interpreter.world();
        let built_in = BUILT_IN_PHRASES.iter().flat_map(|phrase| {
            phrase
                .options
                .iter()
                .map(|option| format!("{} {option}", phrase.pattern))
                .chain([phrase.pattern.into()])
        });
        let names = self
            .interpreter
            .scope()
            .declared_names()
            .chain(SIGNATURES.iter().map(|row| row.name));
        Vocabulary {
            moves: moves.iter().map(|one| one.command(&world.legend)).collect(),
            phrases: world
                .rules
                .iter()
                .map(|rule| rule.phrase.to_string())
                .chain(built_in)
                .collect(),
            names: names.chain(Dir::NAMES).map(Into::into).collect(),
        }
    }

    /// Shows how things stand before the first entry, or after starting again.
    pub fn begin(&mut self) {
        self.announce_level();
        self.let_chance_move();
        self.draw(None);
        self.let_computer_move();
    }

    /// Handles what was typed, and says whether to go on.
    pub fn enter(&mut self, entry: &str) -> bool {
        let entry = entry.trim();
        let scope = self.interpreter.scope();
        let lacks_colon = ["help", "quit", "exit"].contains(&entry)
            && scope.declaration_of(entry).is_none()
            && !scope.starts_phrase(entry);
        if let Some(command) = entry.strip_prefix(':').or(lacks_colon.then_some(entry)) {
            return self.meta(command);
        }
        let before = self.interpreter.position().snapshot();
        let shown = self.interpreter.steps_made();
        let commands = self.interpreter.commands_made();
        let is_undo = entry.split(' ').next() == Some("undo");
        // To take back only what chance or the computer did would be to ask for it again.
        let own = (0..commands)
            .rev()
            .position(|command| !self.unasked.contains(&command));
        let further = own
            .filter(|&unasked| entry == "undo" && unasked > 0)
            .map(|unasked| unasked + 1);
        let done =
            self.play_or_accept(&further.map_or(entry.into(), |count| format!("undo {count}")));
        if done.is_ok() && entry.starts_with("use ") {
            self.open_level(None)
                .unwrap_or_else(|error| self.report(&error));
            self.announce_level();
        }
        if done.is_ok() && !is_undo {
            self.let_chance_move();
        }
        match done {
            Ok(declares) if declares || self.interpreter.steps_made() != shown => {
                self.draw(Some(&before));
                if is_undo {
                    self.mention_waiting();
                } else {
                    self.let_computer_move();
                    self.offer_next_level();
                }
            }
            Ok(_) => {}
            Err(error) => self.report(&error),
        }
        true
    }

    /// A bare short form is played where it is legal. Otherwise it is an ordinary entry, unless it
    /// makes more sense as a move that is refused.
    fn play_or_accept(&mut self, entry: &str) -> Result<bool, Error> {
        let code = entry;
        let entry = &syntax::statement_texts(code).join(" ");
        let first_word = entry
            .split(|c| !syntax::is_name_char(c))
            .next()
            .unwrap_or("");
        let is_code = syntax::starts_statement(first_word)
            || self.interpreter.scope().starts_phrase(first_word)
            || self
                .interpreter
                .scope()
                .declaration_of(first_word)
                .is_some();
        let could_be_moves = entry
            .chars()
            .all(|c| c.is_alphanumeric() || " -,.()/".contains(c))
            && (entry.contains(char::is_alphanumeric) || entry == "--");
        if is_code || !could_be_moves || entry.ends_with('.') {
            return self.accept_typed(code);
        }
        let Err(refusal) = self.accept_typed(&format!("play \"{entry}\"")) else {
            return Ok(false);
        };
        // To echo a number or a direction says nothing, and hides why it was not played.
        let is_literal =
            entry.bytes().all(|byte| byte.is_ascii_digit()) || Dir::named(entry).is_some();
        if Cell::parse(entry).is_some()
            || (is_literal && refusal.first().code() != Code::BadMove.name())
        {
            return Err(refusal);
        }
        let began_well = refusal.first().code() != Code::BadMove.name()
            || refusal.first().column() > Some("play \"".len() + 1);
        let is_word = entry.chars().all(char::is_alphabetic)
            && refusal.first().code() == Code::BadMove.name();
        self.accept_typed(code).map_err(|error| {
            if began_well && !is_word && !error.started() {
                refusal
            } else {
                error
            }
        })
    }

    fn accept_unasked(&mut self, code: &str) -> Result<(), Error> {
        let before = self.interpreter.commands_made();
        let is_veiled = self.viewer().is_some();
        self.accept(code)
            .map_err(|error| if is_veiled { error.veiled() } else { error })?;
        self.unasked
            .extend(before..self.interpreter.commands_made());
        Ok(())
    }

    /// Runs an entry and keeps it, or else changes nothing. Says whether it declared a part of the
    /// world.
    pub fn accept(&mut self, code: &str) -> Result<bool, Error> {
        let commands = self.interpreter.commands_made();
        let steps = self.interpreter.steps_made();
        let mut testing = Testing {
            filter: Some(String::new()),
            ..Testing::default()
        };
        let observers = Observers {
            watcher: None,
            testing: Some(&mut testing),
        };
        let (mut program, before) = self.interpreter.attempt(
            Source::new("<repl>", None, code.into()),
            Role::Entry,
            observers,
        )?;
        let cases = if self.replaying {
            &[][..]
        } else {
            &testing.cases
        };
        for case in cases {
            for diagnostic in &case.diagnostics {
                self.interpreter.host_mut().report(diagnostic);
            }
            self.say(&escape::printable(&format!(
                "{}  {}",
                if case.passed { "ok  " } else { "FAIL" },
                case.name
            )));
        }
        if cases.iter().any(|case| !case.passed) {
            self.interpreter.go_back(before);
            return Ok(false);
        }

        let looks = |item: &Item| {
            matches!(
                item,
                Item::Do(Stmt {
                    kind: StmtKind::Action(_),
                    ..
                }) | Item::Test(_)
            )
        };
        if self.interpreter.commands_made() < commands && code.starts_with("undo") {
            self.undone.push((before, self.entries.len()));
        } else if self.interpreter.steps_made() != steps || !program.items.iter().all(looks) {
            self.undone.clear();
            self.unplayed.clear();
        }
        let declares_world = program
            .items
            .iter()
            .any(|item| matches!(item, Item::Declare(declared) if !matches!(declared.0, Declaration::Function(..))));
        if self.interpreter.steps_made() != steps && !code.starts_with("undo") && !self.replaying {
            let kept = commands.min(self.interpreter.commands_made());
            self.unasked.retain(|&command| command < kept);
        }
        match self.interpreter.at_level() {
            Some(run::AtLevel::SetUp(number)) => self.level = Some(number),
            _ if code.starts_with("use ") => self.level = None,
            _ => {}
        }
        // `undo` would take a level apart.
        if code.starts_with(levels::OPENING) {
            self.interpreter.forget_history();
        }
        self.options.append(&mut program.options);
        let code = as_script(code, &program);
        let leaves_default = self.interpreter.scope().has_implicit_world();
        let does_nothing = code.is_empty() || (program.stopped && code == "stop");
        if !does_nothing {
            self.entries.push(Entry {
                code,
                leaves_default,
                has_sandbox: self.interpreter.has_sandbox(),
                declares_world,
                stopped: program.stopped,
                is_step: self.interpreter.steps_made() != steps,
            });
        }
        Ok(declares_world)
    }

    /// Draws the board, marking what differs from `before` and where the legal moves go.
    pub fn draw(&mut self, before: Option<&Position>) {
        let Some(Screen { room, color }) = self.front_end().screen() else {
            return;
        };
        let sight = match self.sight() {
            Ok(sight) => sight,
            Err(error) => return self.report(&error),
        };
        let (caption, moves) = match &sight {
            Some(sight) => (
                sight.caption.words.clone(),
                sight.moves(self.interpreter.world()),
            ),
            None => (
                self.interpreter.inspect(run::Caption::of).words,
                self.interpreter.inspect(run::some_moves).0,
            ),
        };
        let world = self.interpreter.world();
        let position = sight
            .as_ref()
            .map_or(self.interpreter.position(), Sight::position);
        let geometry = position.geometry();
        let changed = sight.as_ref().map_or_else(
            || drawing::changed(&world.legend, before, position),
            |sight| sight.changed(world),
        );
        let target = |one: &Move| {
            if let Move::Rule(_, values, _) = one {
                values
                    .iter()
                    .rfind(|value| matches!(value, Value::Cell(_)))
                    .map(Value::as_cell)
            } else {
                None
            }
        };
        let targets = CellSet::of_cells(geometry, moves.iter().filter_map(target));

        let face = &|index| Face::at(&world.legend, position, index);
        let board = Drawing {
            legend: &world.legend,
            geometry,
            face,
            marked: &changed,
            targets: Some(&targets),
            color,
        }
        .fitted(room);
        self.show(&if caption.is_empty() {
            board
        } else {
            format!("{board}{}\n", escape::printable(&caption))
        });
    }
}

fn as_script(entry: &str, program: &Checked) -> String {
    let mut script = entry.to_owned();
    let mut rewrites = program.rewrites.clone();
    rewrites.sort();
    for (span, code) in rewrites.iter().rev() {
        script.replace_range(span.range(), code);
    }
    script.trim_matches([';', ' ', '\n']).into()
}
