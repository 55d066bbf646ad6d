//! Draws a diagnostic. The only place that knows miette.
//!
//! miette is handed an [`Excerpt`], never a whole source: it panics on a very long line, counts
//! columns in bytes and prints control characters raw.

use std::fmt::{self, Write};

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents,
    SourceCode, SourceSpan, SpanContents, ThemeStyles,
};

use super::{Diagnostic, Excerpt, Severity};
use crate::base::ansi::paint;

impl Diagnostic {
    /// The headline and the source line, then the board, the notes and the help. Ends with a
    /// newline.
    pub(crate) fn draw(&self, color: bool) -> String {
        let style = if self.severity == Severity::Error {
            "1;31"
        } else {
            "1;33"
        };
        let mut out = format!(
            "{}: {}\n",
            paint(color, style, &format!("{}[{}]", self.severity, self.code())),
            self.message
        );
        if let Some(excerpt) = &self.excerpt {
            out += &Snippet {
                excerpt,
                label: &self.label,
            }
            .draw(color);
        }
        out + &self.details(color)
    }

    /// What follows the source line: the board, the notes and the help.
    pub(crate) fn details(&self, color: bool) -> String {
        let mut out = String::new();
        for line in self.figure.lines() {
            _ = writeln!(out, "{}", format!("    {line}").trim_end());
        }
        let notes = self.notes.iter().map(|note| ("note", note));
        for (kind, words) in notes.chain([("help", &self.help)]) {
            _ = writeln!(
                out,
                "  {}: {}",
                paint(color, "36", kind),
                words.replace('\n', "\n        ")
            );
        }
        out
    }
}

#[derive(Debug)]
struct Snippet<'a> {
    excerpt: &'a Excerpt,
    label: &'a str,
}

impl Snippet<'_> {
    fn draw(&self, color: bool) -> String {
        let styles = if color {
            ThemeStyles::ansi()
        } else {
            ThemeStyles::none()
        };
        let theme = GraphicalTheme {
            styles,
            ..GraphicalTheme::unicode_nocolor()
        };
        let mut out = String::new();
        _ = GraphicalReportHandler::new_themed(theme)
            .with_context_lines(0)
            .render_report(&mut out, self);
        // miette's own headline is empty here, since ours carries the code and the message on one
        // line.
        out.lines()
            .skip(1)
            .map(|line| line.trim_end().to_owned() + "\n")
            .collect()
    }
}

impl fmt::Display for Snippet<'_> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Snippet<'_> {}

impl miette::Diagnostic for Snippet<'_> {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.excerpt)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = Some(self.label.to_owned()).filter(|label| !label.is_empty());
        Some(Box::new(std::iter::once(
            LabeledSpan::new_primary_with_span(label, self.excerpt.marked.clone()),
        )))
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let text = self.text.as_bytes();
        let whole = (0..self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.file.clone(),
            text,
            whole,
            self.line - 1,
            self.column - 1,
            1,
        )))
    }
}
