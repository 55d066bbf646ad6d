//! `:save`: the entries as a script that is also a test.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::{Entry, FrontEnd, Repl};
use crate::base::diagnostic::{Problem, Source, SourceId, tidy, usage};
use crate::base::{escape, wording};
use crate::lang::check::Role;
use crate::lang::library;
use crate::lang::syntax::Statements;
use crate::lang::syntax::ast::{Declaration, Expr, ExprKind, PhrasePart, StatementKind};
use crate::model::notation::{diagram, table};
use crate::script::interpreter::Observers;
use crate::{Capture, Interpreter};

impl<F: FrontEnd> Repl<F> {
    pub(super) fn save(&mut self, path: &Path, overwrite: bool) -> Result<(), Problem> {
        let name = path.display().to_string();
        let seed = self
            .seed
            .map_or(String::new(), |seed| format!("seed {}\n", seed as i64));
        let script = format!(
            "{seed}{}\n{}",
            as_one_script(&self.flattened(), path, self.front_end())?,
            self.expectations()
        );
        if !self
            .interpreter
            .host_mut()
            .write_file(path, &script, overwrite)?
        {
            return Err(usage(format!("{name} exists already"))
                .help(format!("`:save! {name}` writes over it")));
        }
        self.say(&escape::printable(&format!("saved {name}")));
        if let Some(entry) = self.entries.iter().find(|entry| entry.stopped) {
            let code = escape::printable(&wording::clip(&entry.code, 60));
            self.say(&format!(
                "the `stop` in `{code}` ends the saved script there, so what follows it is not run"
            ));
        }
        self.verify(Source::new(name, Some(path.into()), script));
        Ok(())
    }

    /// The statements that hold the position to be as it is.
    pub(super) fn expectations(&self) -> String {
        let legend = &self.interpreter.world().legend;
        let position = self.interpreter.position();
        let layers = (0..)
            .zip(&legend.layers)
            .filter(|&(slot, name)| self.interpreter.scope().names_layer(name, slot));
        let layers: String = layers
            .map(|(slot, name)| {
                format!(
                    "expect layer {name} {}\n",
                    literal(&table::written(position.layer(slot)))
                )
            })
            .collect();
        format!(
            "expect board {}\n{layers}",
            literal(&diagram::write(legend, position))
        )
    }

    /// The entries that a script needs. A script cannot drop the default world, so if a `board`
    /// did, only the definitions that outlived it are kept from before.
    fn flattened(&self) -> Vec<String> {
        let code = |entry: &Entry| entry.code.clone();
        let Some(dropped) = self
            .entries
            .iter()
            .position(|entry| !entry.leaves_default)
            .filter(|&first| !self.entries[first].is_use())
        else {
            let needed = self
                .entries
                .iter()
                .take_while(|entry| entry.leaves_default)
                .last()
                .map_or(self.entries.is_empty(), |last| last.has_sandbox);
            return needed
                .then(|| format!("use {}", library::DEFAULT))
                .into_iter()
                .chain(self.entries.iter().map(code))
                .collect();
        };
        let mut kept = Vec::new();
        for entry in self.entries[..dropped]
            .iter()
            .filter(|entry| !entry.declares_world)
        {
            kept.push(code(entry));
            let attempt = as_one_script(&kept, Path::new("saved.grid"), self.front_end())
                .unwrap_or_default()
                + "board 1x1";
            if Interpreter::new(Capture::default())
                .check("saved.grid", &attempt)
                .is_err()
            {
                kept.pop();
            }
        }
        kept.into_iter()
            .chain(self.entries[dropped..].iter().map(code))
            .collect()
    }

    /// Runs what was saved, since a script that does not replay is better found now than next year.
    fn verify(&mut self, source: Source) {
        if let Err(error) = self.front_end().silent_interpreter().attempt(
            source,
            Role::Script,
            Observers::default(),
        ) {
            self.report(&error);
            self.say("it does not replay as it stands, for the reason above");
        }
    }
}

/// A diagram or a table, as a script writes it.
fn literal(board: &str) -> String {
    let rows: String = board.split('\n').map(|row| format!("  {row}\n")).collect();
    if board.contains("\"\"\"") {
        escape::quoted(board)
    } else {
        format!("\"\"\"\n{rows}  \"\"\"")
    }
}

/// Joins entries, marking each second definition with `redefine`, and making paths relative to the
/// new script.
fn as_one_script(
    entries: &[String],
    path: &Path,
    front_end: &impl FrontEnd,
) -> Result<String, Problem> {
    let joined = entries
        .iter()
        .map(|entry| format!("{entry}\n"))
        .collect::<String>();
    let mut defined = HashSet::new();
    let mut statements = Statements::new(SourceId::INPUT, &joined);
    let mut script = String::new();
    let mut copied = 0;
    while let Some(statement) = statements.next_where(|_| true) {
        let (range, replacement) = match &statement.kind {
            StatementKind::Declaration(Declaration::UseFile(
                Expr {
                    kind: ExprKind::Text { text: used, .. },
                    span,
                },
                _,
            )) => {
                if front_end.is_same_file(Path::new(used), path) {
                    return Err(usage(format!(
                        "the saved script would use {used}, and so cannot replace it"
                    ))
                    .help("save it under another name"));
                }
                (
                    span.range(),
                    escape::quoted(&seen_from(path, Path::new(used)).to_string_lossy()),
                )
            }
            StatementKind::Declaration(declaration)
                if subject(declaration).is_some_and(|subject| !defined.insert(subject)) =>
            {
                (
                    statement.span.range().start..statement.span.range().start,
                    "redefine ".into(),
                )
            }
            _ => continue,
        };
        script += &joined[copied..range.start];
        script += &replacement;
        copied = range.end;
    }
    Ok(script + &joined[copied..])
}

/// What a declaration defines, if one file may do so only once.
fn subject(declaration: &Declaration) -> Option<String> {
    Some(match declaration {
        Declaration::Function(function) => format!("fn {}", function.name.text),
        Declaration::Rule(rule) => rule
            .parts
            .iter()
            .map(|part| {
                if let PhrasePart::Word(word) = part {
                    format!(" {}", word.text)
                } else {
                    " ()".into()
                }
            })
            .collect(),
        Declaration::Stuck(..) => "stuck".into(),
        Declaration::Score(_) => "score".into(),
        Declaration::Payoff(_) => "payoff".into(),
        Declaration::Advantage(_) => "advantage".into(),
        Declaration::Caption(_) => "caption".into(),
        Declaration::Unknown(unknown) => format!("unknown {}", unknown.name.text),
        _ => return None,
    })
}

/// The path that leads from a script's folder to a file.
fn seen_from(script: &Path, file: &Path) -> PathBuf {
    let whole = |path: &Path| tidy(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
    let folder = whole(script).with_file_name("");
    let target = whole(file);
    let shared = folder
        .components()
        .zip(target.components())
        .take_while(|(a, b)| a == b)
        .count();
    if file.is_absolute() || shared == 0 {
        return target;
    }
    folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir)
        .chain(target.components().skip(shared))
        .collect()
}
