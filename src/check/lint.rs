//! Code that is valid and probably wrong. Only `lagno check` says so: a run's warnings are stored in users' golden
//! files, so a run can never gain one.

use unicode_segmentation::UnicodeSegmentation;

use super::Checker;
use super::scope::Binding;
use crate::diagnostic::{Code, Problem, Span};
use crate::ir::Verdict;
use crate::limits;

/// An ending is held against no more of those before it, so that checking stays linear.
const MOST_COMPARED: usize = 64;

/// An ending in force.
#[derive(Clone)]
pub(super) struct Ending {
    verdict: Verdict,
    /// Its condition's words and signs, with each option's value for its name.
    tokens: Vec<String>,
    span: Span,
}

impl Ending {
    /// Whether it holds wherever another does: they are the same, or the other asks for a longer line.
    fn covers(&self, other: &Self) -> bool {
        let line = |ending: &Self| match &ending.tokens.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["line", "(", cells, ",", length, ")"] => Some((cells.to_string(), length.parse::<i64>().ok()?)),
            _ => None,
        };
        self.tokens == other.tokens
            || line(self).zip(line(other)).is_some_and(|(own, other)| own.0 == other.0 && own.1 <= other.1)
    }
}

impl Checker<'_> {
    /// Notes an ending, and warns if an earlier one leaves it nothing to decide.
    pub(super) fn lint_ending(&mut self, verdict: Verdict, span: Span, replaces: bool) {
        let value = |token: &str| match self.lookup(token) {
            Some(Binding::Variable { var, .. }) => {
                self.scope.option_values.get(&var.slot).cloned().or(Some(format!("#{}", var.slot)))
            }
            _ => None,
        };
        let tokens = self.sources.text(span).split_word_bounds().filter(|token| !token.trim().is_empty());
        let ending = Ending {
            verdict,
            tokens: tokens.map(|token| value(token).unwrap_or_else(|| token.into())).collect(),
            span,
        };
        let endings = &mut self.scope.endings;
        let at = crate::ir::place_ending(
            endings,
            ending.clone(),
            replaces.then_some(|earlier: &Ending| earlier.verdict == verdict),
        );
        let earlier = endings.iter().take(at.min(MOST_COMPARED)).find(|earlier| earlier.covers(&ending)).cloned();
        if let Some(earlier) = earlier {
            let problem = Problem::new(
                Code::HiddenEnding,
                "an earlier ending holds wherever this one does, so this one never decides a game",
            );
            let kind = format!("{:?}", earlier.verdict).to_lowercase();
            let help = format!(
                "endings add up; `redefine {kind} when …` replaces the earlier one, and `redefine {kind} when false` removes it"
            );
            self.lint(problem.note_at("the earlier one is at", earlier.span).help(help), span);
        }
    }

    pub(super) fn lint(&mut self, problem: Problem, span: Span) {
        if self.program.lints.len() < limits::DIAGNOSTICS.most && !self.sources.get(span.source).is_library() {
            self.program.lints.push(problem.at(span).warning());
        }
    }
}
