//! The entries of one sitting: each is accepted whole, or changes nothing.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use crate::check::{Program, Role};
use crate::cli::console::Console;
use crate::cli::context::Context;
use crate::diagnostic::{Code, Source};
use crate::grid::{Cell, CellSet, Dir, Index, Position};
use crate::interpreter::{Onlookers, Snapshot};
use crate::ir::{Action, Declaration, Effects, Item, Move, Stmt, StmtKind, Value};
use crate::notation::Content;
use crate::notation::drawing::Drawing;
use crate::run::{self, Testing};
use crate::{Error, Interpreter, syntax, text};

/// The room for a board when there is no window to fit.
const PIPE_ROOM: (usize, usize) = (200, 60);

/// An accepted entry.
#[derive(Clone)]
pub(super) struct Entry {
    /// As a script would say it.
    pub code: String,
    /// After it the world is still the default one.
    pub leaves_default: bool,
    /// It declares something that goes when the world does.
    pub declares_world: bool,
}

pub(super) struct Session<'c> {
    pub context: &'c Context,
    pub interpreter: Interpreter<Console<'c>>,
    pub entries: Vec<Entry>,
    /// Before any entry.
    pub start: Snapshot,
    /// For each `undo` that can be redone: how things stood before it, and how many entries there were.
    pub undone: Vec<(Snapshot, usize)>,
    /// Entries that `:reload` could not replay, kept for the next.
    pub unplayed: Vec<Entry>,
    pub interactive: bool,
}

impl<'c> Session<'c> {
    pub fn new(context: &'c Context, interactive: bool) -> Self {
        let mut interpreter = context.interpreter(Console::new(context, false), &context.options(), true);
        // An empty script begins with the default world, which cannot fail.
        _ = interpreter.run("<repl>", "");
        let start = interpreter.snapshot();
        Self { context, interpreter, entries: Vec::new(), start, undone: Vec::new(), unplayed: Vec::new(), interactive }
    }

    pub fn say(&self, line: &str) {
        self.context.print(&format!("{line}\n"));
    }

    /// Handles what was typed, and says whether to go on.
    pub fn enter(&mut self, entry: &str) -> bool {
        self.context.cancel.store(false, Relaxed);
        let entry = entry.trim();
        let scope = &self.interpreter.scope;
        let lacks_colon = ["help", "quit", "exit"].contains(&entry)
            && scope.declaration_of(entry).is_none()
            && !scope.starts_phrase(entry);
        if let Some(command) = entry.strip_prefix(':').or(lacks_colon.then_some(entry)) {
            return self.meta(command);
        }
        let (before, shown) =
            (self.interpreter.state.machine.position.snapshot(), self.interpreter.state.session.steps);
        match self.play_or_accept(entry) {
            Ok(declares) if declares || self.interpreter.state.session.steps != shown => self.draw(Some(&before)),
            Ok(_) => {}
            Err(error) => _ = self.context.report_error(&error),
        }
        !self.interpreter.host().output.borrow().closed && !self.context.has_lost_output()
    }

    /// A bare short form is played where it is legal. Otherwise it is an ordinary entry, unless it makes more sense as
    /// a move that is refused.
    fn play_or_accept(&mut self, entry: &str) -> Result<bool, Error> {
        let code = entry;
        let entry = &syntax::statement_texts(code).join(" ");
        let first_word = entry.split(|c| !syntax::is_name_char(c)).next().unwrap_or("");
        let is_code = syntax::starts_statement(first_word)
            || self.interpreter.scope.starts_phrase(first_word)
            || self.interpreter.scope.declaration_of(first_word).is_some();
        let could_be_moves = entry.chars().all(|c| c.is_alphanumeric() || " -,.()".contains(c))
            && (entry.contains(char::is_alphanumeric) || entry == "--");
        if is_code || !could_be_moves || entry.ends_with('.') {
            return self.accept(code);
        }
        let Err(refusal) = self.accept(&format!("play \"{entry}\"")) else { return Ok(false) };
        // To echo a number or a direction says nothing, and hides why it was not played.
        let is_literal = entry.bytes().all(|byte| byte.is_ascii_digit()) || Dir::named(entry).is_some();
        if Cell::parse(entry).is_some() || (is_literal && refusal.first().code() != Code::BadMove.name()) {
            return Err(refusal);
        }
        let began_well =
            refusal.first().code() != Code::BadMove.name() || refusal.first().column() > Some("play \"".len() + 1);
        let is_word = entry.chars().all(char::is_alphabetic) && refusal.first().code() == Code::BadMove.name();
        self.accept(code).map_err(|error| if began_well && !is_word && !error.started() { refusal } else { error })
    }

    /// Runs an entry and keeps it, or else changes nothing. Says whether it declared a part of the world.
    pub fn accept(&mut self, code: &str) -> Result<bool, Error> {
        let (before, commands, steps) = (
            self.interpreter.snapshot(),
            self.interpreter.state.session.commands(),
            self.interpreter.state.session.steps,
        );
        let source = Source::new("<repl>", None, code.into());
        let mut testing = Testing { filter: Some(String::new()), ..Testing::default() };
        let ran = self.interpreter.prepare(source, Role::Entry).and_then(|program| {
            self.interpreter
                .execute(&program, Onlookers { watcher: None, testing: Some(&mut testing) })
                .map(|()| program)
        });
        _ = self.interpreter.host().output.borrow_mut().flush();
        let program = ran.inspect_err(|_| self.interpreter.restore(before.clone()))?;
        for case in testing.cases.iter().filter(|_| !self.interpreter.host().muted) {
            case.diagnostics.iter().for_each(|diagnostic| self.context.report(diagnostic));
            self.say(&text::printable(&format!("{}  {}", if case.passed { "ok  " } else { "FAIL" }, case.name)));
        }

        if testing.cases.iter().any(|case| !case.passed) && !self.interpreter.host().muted {
            self.interpreter.restore(before);
            return Ok(false);
        }

        let looks = |item: &Item| matches!(item, Item::Do(Stmt { kind: StmtKind::Action(_), .. }) | Item::Test(_));
        if self.interpreter.state.session.commands() < commands && code.starts_with("undo") {
            self.undone.push((before, self.entries.len()));
        } else if self.interpreter.state.session.steps != steps || !program.items.iter().all(looks) {
            self.undone.clear();
            self.unplayed.clear();
        }
        let declares_world = program
            .items
            .iter()
            .any(|item| matches!(item, Item::Declare(declared) if !matches!(declared.0, Declaration::Function(..))));
        let (code, leaves_default) = (as_script(code, &program), self.interpreter.scope.has_implicit_world());
        self.entries.extend((!code.is_empty()).then_some(Entry { code, leaves_default, declares_world }));
        Ok(declares_world)
    }

    /// Draws the board, marking what differs from `before` and where the legal moves go.
    pub fn draw(&mut self, before: Option<&Position>) {
        let (caption, (moves, _)) = (self.interpreter.glance(run::caption), self.interpreter.glance(run::some_moves));
        let (world, position) = (&self.interpreter.state.world, &self.interpreter.state.machine.position);
        let geometry = position.geometry();
        let differs = |&index: &Index| {
            before.is_some_and(|before| {
                before.geometry() == geometry && Content::at(before, index) != Content::at(position, index)
            })
        };
        let changed = CellSet::of(geometry, (0..geometry.size() as Index).filter(differs));
        let target = |one: &Move| {
            if let Move::Rule(_, values) = one {
                values.iter().rfind(|value| matches!(value, Value::Cell(_))).map(Value::as_cell)
            } else {
                None
            }
        };
        let targets = CellSet::of_cells(geometry, moves.iter().filter_map(target));

        let window = terminal_size::terminal_size()
            .map(|(width, height)| (usize::from(width.0), usize::from(height.0).saturating_sub(3)));
        let room = if self.interactive { window.unwrap_or((80, 21)) } else { PIPE_ROOM };
        let (content, color) = (&|index| Content::at(position, index), self.context.colors(&io::stdout()));
        let board =
            Drawing { legend: &world.legend, geometry, content, marked: &changed, targets: Some(&targets), color }
                .fitted(room);
        self.context.print(&if caption.is_empty() { board } else { format!("{board}{}\n", text::printable(&caption)) });
    }
}

/// An entry without its bare expressions, which a script would not allow. One that does something is kept.
fn as_script(entry: &str, program: &Program) -> String {
    let mut script = entry.to_owned();
    for item in program.items.iter().rev() {
        if let Item::Do(Stmt { kind: StmtKind::Action(action), span }) = item
            && let Action::Print(values) = &**action
            && let [value] = &values[..]
            && value.span == *span
        {
            let acts = value.effects.meets(Effects::OUTSIDE.with(Effects::CHANGES_POSITION));
            script.replace_range(
                span.range(),
                &if acts { format!("let _ = {}", &entry[span.range()]) } else { String::new() },
            );
        }
    }
    script.trim_matches([';', ' ', '\n']).into()
}
