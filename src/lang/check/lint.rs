//! Code that is valid and probably wrong. Only `lagno check` says so: a run's warnings are stored
//! in users' golden files, so a run can never gain one.

use unicode_segmentation::UnicodeSegmentation;

use super::names::Names;
use super::scope::Binding;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{Verdict, place_ending};

/// An ending is held against no more of those before it, so that checking stays linear.
const MOST_COMPARED: usize = 64;

/// An ending in force.
#[derive(Clone)]
pub(super) struct DeclaredEnding {
    verdict: Verdict,
    /// Its condition's words and signs, with each option's value for its name.
    tokens: Vec<String>,
    span: Span,
}

impl DeclaredEnding {
    /// `text` is its condition, which stands at `span`.
    pub fn new(verdict: Verdict, text: &str, span: Span, names: Names) -> Self {
        let spelt = |token: &str| match names.lookup(token) {
            Some(Binding::Variable { var, .. }) => names
                .scope
                .option_values
                .get(&var.slot)
                .cloned()
                .unwrap_or(format!("#{}", var.slot)),
            _ => token.into(),
        };
        let tokens = text
            .split_word_bounds()
            .filter(|token| !token.trim().is_empty());
        Self {
            verdict,
            tokens: tokens.map(spelt).collect(),
            span,
        }
    }

    /// Whether it holds wherever another does: they are the same, or the other asks for a longer
    /// line.
    fn covers(&self, other: &Self) -> bool {
        let line =
            |ending: &Self| match &ending.tokens.iter().map(String::as_str).collect::<Vec<_>>()[..]
            {
                ["line", "(", cells, ",", length, ")"] => {
                    Some((cells.to_string(), length.parse::<i64>().ok()?))
                }
                _ => None,
            };
        self.tokens == other.tokens
            || line(self)
                .zip(line(other))
                .is_some_and(|(own, other)| own.0 == other.0 && own.1 <= other.1)
    }
}

#[derive(Clone, Default)]
pub(super) struct Endings(imbl::Vector<DeclaredEnding>);

impl Endings {
    /// Gives a warning if an earlier ending leaves this one nothing to decide.
    pub fn add(&mut self, ending: DeclaredEnding, replaces: bool) -> Option<Problem> {
        let is_replaced = |earlier: &DeclaredEnding| earlier.verdict == ending.verdict;
        let at = place_ending(&mut self.0, ending.clone(), replaces.then_some(is_replaced));
        let earlier = self
            .0
            .iter()
            .take(at.min(MOST_COMPARED))
            .find(|earlier| earlier.covers(&ending))?;
        let message =
            "an earlier ending holds wherever this one does, so this one never decides a game";
        let kind = format!("{:?}", earlier.verdict).to_lowercase();
        let help = format!(
            "endings add up; `redefine {kind} when …` replaces the earlier one, and `redefine {kind} when false` removes it"
        );
        Some(
            Problem::new(Code::HiddenEnding, message)
                .note_at("the earlier one is at", earlier.span)
                .help(help),
        )
    }
}
