//! Running a script as far as it checks: up to a line, or with all its tests.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Analysis, NO_INPUT};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::platform::Instant;
use crate::lang::check::index::IndexedStatement;
use crate::lang::ir::Item;
use crate::script::interpreter::Observers;
use crate::script::run::{Testing, Watcher};

/// Why a run went no further.
pub(super) enum PreviewStop {
    /// It met a `stop`, or wanted input or more time.
    Quiet,
    Failed(Box<Diagnostic>),
}

/// Whether the script is not to blame.
pub(super) fn is_quiet(error: &Diagnostic) -> bool {
    [Code::OutOfBudget, Code::Interrupted]
        .iter()
        .any(|code| code.name() == error.code())
        || error.message().ends_with(NO_INPUT)
}

impl Analysis {
    /// The number of the first statement that has an error, or of the first in its test.
    pub(super) fn first_wrong(&self) -> usize {
        let statements = &self.index.statements;
        let errors = self
            .program
            .problems
            .iter()
            .enumerate()
            .filter(|(_, problem)| problem.is_error());
        let blamed = errors.map(|(n, problem)| {
            match problem.span().filter(|span| span.source == self.main) {
                Some(span) => statements
                    .iter()
                    .rposition(|statement| statement.span.range().start <= span.range().start),
                None => statements.iter().rposition(|statement| {
                    (statement.problems[0]..statement.problems[1]).contains(&n)
                }),
            }
        });
        // A test that lacks only its closing brace is as good as its lines.
        let is_open_test = |&n: &usize| {
            statements
                .get(n + 1)
                .is_some_and(|next| next.test == Some(n))
        };
        let first = blamed.map(|n| n.unwrap_or(0));
        let after = |n: usize| {
            (n + 1..statements.len())
                .find(|&next| statements[next].test != Some(n))
                .unwrap_or(statements.len())
        };
        first
            .map(|n| if is_open_test(&n) { after(n) } else { n })
            .min()
            .unwrap_or(statements.len())
    }

    /// The innermost of the statements that hold an offset.
    pub(super) fn statement_at(&self, at: usize) -> Option<usize> {
        let statements = &self.index.statements;
        statements
            .iter()
            .rposition(|statement| statement.span.contains(Span::new(self.main, at..at)))
    }

    fn run_items(&mut self, items: &[Item], observers: Observers) -> Result<(), PreviewStop> {
        match self.interpreter.run_part(&self.program, items, observers) {
            Ok(None) => Ok(()),
            Err(error) if !is_quiet(error.first()) => {
                Err(PreviewStop::Failed(error.first().clone().into()))
            }
            _ => Err(PreviewStop::Quiet),
        }
    }

    /// Runs all that comes before a statement, but for other tests. Gives the statement's own
    /// items, unless it has an error.
    pub(super) fn run_before(&mut self, number: usize) -> Result<Option<Vec<Item>>, PreviewStop> {
        let IndexedStatement {
            test,
            items: [from, to],
            ..
        } = self.index.statements[number];
        let wrong = self.first_wrong();
        if number > wrong {
            return Err(PreviewStop::Quiet);
        }
        let mut items = std::mem::take(&mut self.program.items);
        let mut start = 0;
        if let Some(test) = test {
            items.truncate(self.index.statements[test].items[1]);
            let Some(Item::Test(test)) = items.pop() else {
                return Err(PreviewStop::Quiet);
            };
            start = items.len();
            items.extend(test.items);
        }
        let own = items.drain(start + from..).take(to - from).collect();
        self.run_items(&items, Observers::default())?;
        Ok((number < wrong).then_some(own))
    }

    pub(super) fn run_watched(
        &mut self,
        items: &[Item],
        watcher: &mut dyn Watcher,
    ) -> Result<(), PreviewStop> {
        self.run_items(
            items,
            Observers {
                watcher: Some(watcher),
                testing: None,
            },
        )
    }

    /// What goes wrong in the top level and the tests, each with the statement that was running.
    pub(super) fn run_all(&mut self) -> Vec<(Diagnostic, Span)> {
        let wrong = self.first_wrong();
        let mut items = std::mem::take(&mut self.program.items);
        let mut statements = self.index.statements[..wrong].to_vec();
        statements.retain(|statement| statement.test.is_none());
        if let Some(&IndexedStatement {
            test: Some(test),
            items: [good, _],
            ..
        }) = self.index.statements.get(wrong)
            && let Some(Item::Test(test)) = items[..self.index.statements[test].items[1]].last_mut()
        {
            test.items.truncate(good);
        }
        let start = Instant::now();
        let mut found = Vec::new();
        let mut done = 0;
        let time = Duration::from_millis(limits::PREVIEW_TIME.most as u64) * 5;
        // An interrupted test does not stop the run, and each further one would keep the next edit
        // waiting.
        let cancel = self.interpreter.host_mut().files.cancel.clone();
        let goes_on = |_: &IndexedStatement| start.elapsed() < time && !cancel.load(Relaxed);
        for IndexedStatement {
            span,
            items: [_, end],
            ..
        } in statements.into_iter().take_while(goes_on)
        {
            let mut testing = Testing {
                filter: Some(String::new()),
                ..Testing::default()
            };
            let ran = self.run_items(
                &items[std::mem::replace(&mut done, end)..end],
                Observers {
                    watcher: None,
                    testing: Some(&mut testing),
                },
            );
            let warnings = std::mem::take(&mut self.interpreter.host_mut().warnings);
            let said = warnings
                .into_iter()
                .chain(testing.cases.into_iter().flat_map(|case| case.diagnostics));
            found.extend(said.filter(|said| !is_quiet(said)).map(|said| (said, span)));
            match ran {
                Ok(()) if found.len() < limits::WARNINGS.most => {}
                Err(PreviewStop::Failed(error)) => {
                    found.push((*error, span));
                    break;
                }
                _ => break,
            }
        }
        found
    }
}
