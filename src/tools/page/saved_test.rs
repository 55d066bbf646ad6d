//! Save as a test: a file that passes, wherever the browser puts it.

use std::ops::Range;
use std::path::Path;

use super::game::LoadedGame;
use super::protocol::File;
use crate::base::diagnostic::{Source, SourceId, tidy};
use crate::base::{escape, wording};
use crate::lang::check::Role;
use crate::lang::format;
use crate::lang::syntax::Statements;
use crate::lang::syntax::ast::{Declaration, Expr, ExprKind, Statement, StatementKind};
use crate::script::interpreter::Observers;
use crate::script::run::Testing;

impl LoadedGame {
    pub(super) fn saved_test(&mut self) -> File {
        let source = &self.script.source;
        let titles = (1..).map(|n| {
            if n == 1 {
                "a saved play".into()
            } else {
                format!("saved play {n}")
            }
        });
        let title: String = titles
            .into_iter()
            .find(|title: &String| !source.contains(&escape::quoted(title)))
            .unwrap_or_default();
        let name = format!("{}_test.grid", self.script.name.trim_end_matches(".grid"));
        let mut text = self.repl.as_test(source, &title);
        let mut notes = Vec::new();

        if let Some(folder) = self.repl.interpreter().host().folder() {
            let placed = with_full_paths(&text, folder);
            notes.extend(
                (placed != text)
                    .then(|| "It names the files that it uses by their full paths.".into()),
            );
            text = placed;
        }

        let failing = self.failing_tests(&name, &text).unwrap_or_default();
        let (shorter, left_out) = without_tests(&text, |test| {
            test != title && failing.iter().any(|failed| failed == test)
        });
        if !left_out.is_empty() {
            let names = wording::listed(left_out.iter().map(|name| format!("“{name}”")), 8);
            notes.push(format!(
                "It leaves out what fails with these rules and options: {names}."
            ));
        }
        match if failing.is_empty() {
            Ok(failing)
        } else {
            self.failing_tests(&name, &shorter)
        } {
            Ok(failing) if failing.is_empty() => {}
            Ok(failing) => notes.push(format!("It does not pass: “{}” fails.", failing[0])),
            Err(why) => notes.push(format!("It does not pass: {why}.")),
        }
        File {
            name,
            text: shorter,
            notes,
        }
    }

    /// Their names, or else what stops the script.
    fn failing_tests(&mut self, name: &str, text: &str) -> Result<Vec<String>, String> {
        let mut testing = Testing {
            filter: Some(String::new()),
            ..Testing::default()
        };
        let source = Source::new(name, Some(name.into()), text.into());
        let mut interpreter = self.repl.interpreter().host().plain_interpreter();
        let ran = interpreter.attempt(
            source,
            Role::Script,
            Observers {
                watcher: None,
                testing: Some(&mut testing),
            },
        );
        ran.map_err(|error| error.first().message().to_owned())?;
        Ok(testing
            .cases
            .into_iter()
            .filter(|case| !case.passed)
            .map(|case| case.name)
            .collect())
    }
}

/// Makes an edit for some of the statements at the top level.
fn rewritten(
    text: &str,
    mut edit: impl FnMut(&Statement) -> Option<(Range<usize>, String)>,
) -> String {
    let mut statements = Statements::new(SourceId::INPUT, text);
    let mut edits = Vec::new();
    while let Some(statement) = statements.next_where(|_| true) {
        edits.extend(edit(&statement));
    }
    format::applied(text, &edits)
}

fn with_full_paths(text: &str, folder: &Path) -> String {
    rewritten(text, |statement| match &statement.kind {
        StatementKind::Declaration(Declaration::UseFile(
            Expr {
                kind: ExprKind::Text { text: used, .. },
                span,
            },
            _,
        )) => Some((
            span.range(),
            escape::quoted(&tidy(&folder.join(used)).to_string_lossy()),
        )),
        _ => None,
    })
}

/// With the names of those that it has taken out.
fn without_tests(text: &str, is_unwanted: impl Fn(&str) -> bool) -> (String, Vec<String>) {
    let mut names = Vec::new();
    let shorter = rewritten(text, |statement| match &statement.kind {
        StatementKind::Test {
            name:
                Expr {
                    kind: ExprKind::Text { text: name, .. },
                    ..
                },
            ..
        } if is_unwanted(name) => {
            names.push(name.to_string());
            let Range { start, end } = statement.span.range();
            Some((
                start..text.len() - text[end..].trim_start_matches('\n').len(),
                String::new(),
            ))
        }
        _ => None,
    });
    (shorter, names)
}
