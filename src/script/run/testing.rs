//! `test` blocks.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::{Coverage, Shell};
use crate::base::diagnostic::{Diagnostic, SourceId, Span};
use crate::base::platform::Instant;
use crate::engine::eval::Machine;
use crate::engine::world::World;
use crate::lang::ir::Test;

/// What `lagno test` asks of a run, and what it gets back.
#[derive(Default)]
pub(crate) struct Testing {
    /// Only tests whose names hold this are run; with `None`, no test is.
    pub filter: Option<String>,
    pub blessing: Option<Blessing>,
    pub coverage: Option<Coverage>,
    /// If the choices of `random` are to be recorded, or played back.
    pub choices: Option<super::Choices>,
    pub cases: Vec<TestCase>,
}

pub(crate) struct TestCase {
    pub name: String,
    pub passed: bool,
    pub output: String,
    pub diagnostics: Vec<Diagnostic>,
    pub time: Duration,
}

/// The diagrams of `expect board` that are to be rewritten.
pub(crate) struct Blessing {
    /// The script being tested. Files that it uses are left alone.
    source: SourceId,
    /// For each diagram met, the board that was found there, and whether the diagram is stale.
    boards: BTreeMap<Span, (String, bool)>,
    /// Diagrams that met different boards, which no one text could match.
    conflicts: BTreeSet<Span>,
}

impl Blessing {
    pub fn new(source: SourceId) -> Self {
        Self {
            source,
            boards: BTreeMap::new(),
            conflicts: BTreeSet::new(),
        }
    }

    /// Notes the board found for a diagram, and says whether rewriting the diagram can make it
    /// pass.
    pub(super) fn accept(&mut self, span: Span, board: String, stale: bool) -> bool {
        let agrees = span.source == self.source
            && self.boards.entry(span).or_insert((board.clone(), stale)).0 == board;
        if !agrees {
            self.conflicts.insert(span);
        }
        agrees
    }

    /// Each stale diagram's place and its new text, in order.
    pub fn rewrites(&self) -> impl Iterator<Item = (Span, &str)> {
        self.boards
            .iter()
            .filter(|(span, found)| found.1 && !self.conflicts.contains(span))
            .map(|(span, found)| (*span, found.0.as_str()))
    }
}

impl Shell<'_> {
    /// Runs a test with a budget of its own, and takes back all that it did.
    pub(super) fn test(&mut self, test: &Test, world: &mut World, machine: &mut Machine) {
        let filter = self
            .environment
            .testing
            .as_ref()
            .and_then(|testing| testing.filter.as_ref());
        if filter.is_none_or(|filter| !test.name.contains(filter)) {
            return;
        }
        let start = Instant::now();
        let warnings = std::mem::take(&mut self.warnings);
        let savepoint = self
            .session
            .open_savepoint(world, machine, test.assigned.iter().copied());
        machine.is_final = false;
        machine.budget = machine.budget.renewed();
        let output = String::new();
        let diagnostics = Vec::new();
        self.test = Some(TestCase {
            name: test.name.clone(),
            passed: true,
            output,
            diagnostics,
            time: Duration::ZERO,
        });

        let result = self.items(&test.items, world, machine);
        self.sum_up_warnings();
        let savepoint = self.session.close_savepoint(savepoint);
        self.session.go_back(savepoint, world, machine);
        machine.release_globals(test.variables.clone());
        self.warnings = warnings;
        machine.budget = machine.budget.renewed();
        if let (Some(mut case), Some(testing)) = (self.test.take(), &mut self.environment.testing) {
            case.passed = result.is_ok();
            case.time = start.elapsed();
            case.diagnostics.extend(
                result
                    .err()
                    .map(|problem| problem.resolve(self.environment.sources)),
            );
            testing.cases.push(case);
        }
    }
}
