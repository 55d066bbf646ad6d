//! A script's mistakes, each at a place in it.

use std::ops::Range;

use super::{Analysis, Location};
use crate::base::diagnostic::{Diagnostic, Severity, Span};
use crate::lang::syntax::is_name_char;

pub(crate) struct Finding {
    pub range: Range<usize>,
    pub severity: Severity,
    pub code: String,
    /// With its notes and its help.
    pub message: String,
    /// The other places that it is about.
    pub related: Vec<Location>,
    /// What "did you mean" would put in its range.
    pub fix: Option<String>,
}

impl Analysis {
    /// What `lagno check` says.
    pub fn mistakes(&self) -> Vec<Finding> {
        let start = Span::new(self.main, 0..0);
        let statement = |n: usize| {
            let found = self
                .index
                .statements
                .iter()
                .rfind(|statement| (statement.problems[0]..statement.problems[1]).contains(&n));
            found.map_or(start, |statement| statement.span)
        };
        let problems = self
            .program
            .problems
            .iter()
            .enumerate()
            .map(|(n, problem)| (problem, statement(n)));
        // Lints guess wrongly where a declaration is broken, and those of a used file are shown in
        // that.
        let is_sound = !self
            .program
            .problems
            .iter()
            .any(|problem| problem.is_error());
        let lints = self
            .program
            .lints
            .iter()
            .map(|lint| lint.clone().resolve(self.interpreter.sources()));
        let lints = lints
            .filter(|lint| is_sound && lint.places().iter().any(|span| span.source == self.main));
        let problems =
            problems.map(|(problem, at)| (problem.clone().resolve(self.interpreter.sources()), at));
        problems
            .chain(lints.map(|lint| (lint, start)))
            .map(|(said, at)| self.finding(&said, at))
            .collect()
    }

    /// The refused moves, failed expectations and errors of a short run.
    pub fn failures(mut self) -> Vec<Finding> {
        self.run_all()
            .iter()
            .map(|(said, at)| self.finding(said, *at))
            .collect()
    }

    /// One that is in another file is shown at the `statement` that led there.
    fn finding(&self, said: &Diagnostic, statement: Span) -> Finding {
        let first_line = |span: Span| {
            let Range { start, end } = span.range();
            Span::new(
                span.source,
                start
                    ..self.source.text[start..end]
                        .find('\n')
                        .map_or(end, |length| start + length),
            )
        };
        let own = said
            .places()
            .iter()
            .copied()
            .find(|span| span.source == self.main);
        let span = own.unwrap_or_else(|| first_line(statement));
        let is_direct = own.is_some() && own.as_ref() == said.places().first();
        let mut lines = vec![said.message().to_owned()];
        if let (false, Some(file), Some(line)) = (is_direct, said.file(), said.line()) {
            lines[0] = format!("{file}:{line}: {}", lines[0]);
        }
        lines.extend(said.figure().lines().map(Into::into));
        lines.extend(said.notes().iter().cloned());
        lines.push(format!("help: {}", said.help()));
        let is_word = is_direct
            && self
                .interpreter
                .sources()
                .text(span)
                .chars()
                .all(is_name_char);
        let meant = said
            .help()
            .strip_prefix("did you mean `")
            .and_then(|rest| rest.strip_suffix("`?"));
        Finding {
            range: span.range(),
            severity: said.severity(),
            code: said.code().into(),
            message: lines.join("\n"),
            related: said
                .places()
                .iter()
                .filter(|&&other| other != span)
                .filter_map(|&other| self.place(other))
                .collect(),
            fix: meant.filter(|_| is_word).map(Into::into),
        }
    }
}
