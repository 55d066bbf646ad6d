//! Checks the blocks of a statement that did not parse, so that one mistake does not hide those in
//! them.
//!
//! Nothing is known of such a block, so it may do anything, and any new word outside it may name
//! something in it.

use super::{Checker, Role, Surroundings};
use crate::base::diagnostic::{Code, Span};
use crate::lang::ir::{Effects, StmtKind};
use crate::lang::syntax::{self, ast, is_name_char};
use crate::model::value::Type;

impl Checker<'_> {
    /// A run reports only what is sure to be a mistake.
    pub(super) fn can_recover(&self, broken: &ast::Broken) -> bool {
        self.role == Role::Review && broken.problem.code() != Code::Limit && !self.gave_up()
    }

    pub(super) fn broken(&mut self, broken: &ast::Broken, span: Span) -> Option<StmtKind> {
        self.report(broken.problem.clone());
        self.assume_declared(broken.text);
        if self.can_recover(broken) {
            self.recover(span);
        }
        None
    }

    /// Guesses what a statement that cannot be checked would have declared, so that its uses are
    /// not reported too.
    pub(super) fn assume_declared(&mut self, text: &str) {
        let line = text.lines().next().unwrap_or("");
        let mut words = line
            .split(|c| !is_name_char(c))
            .filter(|word| !word.is_empty());
        let assumed_declared = &mut self.scope.assumed_declared;
        match words.find(|&word| !["secret", "forced", "chance", "redefine"].contains(&word)) {
            Some("let" | "var")
                if line
                    .split('=')
                    .next()
                    .is_some_and(|names| names.contains('(')) =>
            {
                assumed_declared.extend(words.map(Into::into))
            }
            Some("let" | "var" | "fn" | "state" | "layer" | "option") => {
                assumed_declared.extend(words.next().map(Into::into))
            }
            Some("piece" | "mark" | "fence") => assumed_declared.extend(words.map(Into::into)),
            Some("rule") => {
                assumed_declared.extend(words.next().map(|word| format!("rule {word}")))
            }
            Some("unknown") => _ = assumed_declared.insert("rule set".into()),
            Some("level") => _ = assumed_declared.insert("level".into()),
            Some("players") => _ = assumed_declared.insert("players".into()),
            Some("board") => self.scope.has_board = true,
            Some("use") => self.scope.lost = true,
            _ => {}
        }
    }

    fn recover(&mut self, span: Span) {
        let source = self.sources.shared(span.source);
        let (words, blocks) = syntax::pieces(span, &source.text);
        let reported = self.program.problems.len();
        let effects = self.effects;
        let assumed = self.scope.assumed_declared.clone();
        let unknown: Vec<String> = words
            .iter()
            .filter(|word| !self.names().is_value_name(word) && !self.names().is_function(word))
            .map(|&word| word.into())
            .collect();
        self.scope.assumed_declared.extend(unknown);
        let check = |this: &mut Self| blocks.iter().for_each(|block| _ = this.loop_body(block));
        if self.frame.is_none()
            && words
                .iter()
                .take(4)
                .any(|word| ["fn", "rule", "when", "constraint", "level"].contains(word))
        {
            self.framed(
                Surroundings {
                    name: "this block",
                    forbidden: Effects::NONE,
                },
                Some(Type::Error),
                None,
                check,
            );
        } else {
            check(self);
        }
        self.effects = effects;
        self.scope.assumed_declared = assumed;
        // Its last line may be its value.
        let found = self.program.problems.split_off(reported);
        self.program.problems.extend(
            found
                .into_iter()
                .filter(|problem| problem.code() != Code::UnusedValue),
        );
    }
}
