//! Sources, spans, codes, and the drawing of a mistake.
//!
//! The engine raises a [`Problem`], which holds spans. When one is reported it is resolved against
//! the sources into a [`Diagnostic`], which stands alone.

mod code;
mod problem;
mod render;
mod source;

use std::fmt;

pub(crate) use code::Code;
pub(crate) use problem::{Problem, usage};
pub(crate) use source::{Excerpt, Source, SourceId, Sources, Span, Verbatim, tidy};

/// Whether a [`Diagnostic`] stopped the script.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// The script stopped, or did not start.
    Error,
    /// The script went on.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// A refusal, a mistake or a warning. `Display` draws it as the program does, without colour.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    code: Code,
    severity: Severity,
    message: String,
    excerpt: Option<Excerpt>,
    /// Where it points, and then where its notes do.
    places: Vec<Span>,
    label: String,
    figure: String,
    notes: Vec<String>,
    help: String,
    cells: Vec<String>,
    /// The script's own words for a refusal.
    said: Option<String>,
}

impl Diagnostic {
    /// Whether the rules said no, as against a mistake in a script or a limit that was met.
    pub fn is_refusal(&self) -> bool {
        self.code.meaning().starts_with("Refusal:")
    }

    /// The stable name of this kind of diagnostic, such as `no_flips`.
    pub fn code(&self) -> &str {
        self.code.name()
    }

    /// Whether it stopped the script.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What happened, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// The name of the script or input that it points at.
    pub fn file(&self) -> Option<&str> {
        self.excerpt.as_ref().map(|excerpt| excerpt.file.as_str())
    }

    /// The line that it points at, from 1.
    pub fn line(&self) -> Option<usize> {
        self.excerpt.as_ref().map(|excerpt| excerpt.line)
    }

    /// The column that it points at, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.excerpt.as_ref().map(|excerpt| excerpt.column)
    }

    /// The cells involved, such as `c3`.
    pub fn cells(&self) -> &[String] {
        &self.cells
    }

    pub(crate) fn about(self, subject: &str) -> Self {
        Self {
            message: format!("{subject}: {}", self.message),
            ..self
        }
    }

    /// The same failure of a move, for a player from whom its reason may be hidden.
    pub(crate) fn veiled(self) -> Self {
        let (code, message) = match self.said {
            Some(said) => (self.code, said),
            None if matches!(self.code, Code::Interrupted | Code::OutOfBudget) => return self,
            None if self.code == Code::Ambiguous => (
                self.code,
                "this could be several moves; write the whole command".into(),
            ),
            None if self.is_refusal() || self.code == Code::BadMove => {
                (Code::NotAllowed, "this move is not legal".into())
            }
            None => (
                self.code,
                "the script has an error, which could tell what is hidden".into(),
            ),
        };
        Problem::new(code, message)
            .help("`moves()` lists yours; `:as off` shows everything, and gives whole reasons")
            .resolve(&Sources::default())
    }

    pub(crate) fn places(&self) -> &[Span] {
        &self.places
    }

    /// How many characters it marks.
    pub(crate) fn length(&self) -> usize {
        self.excerpt.as_ref().map_or(0, |excerpt| {
            excerpt.text[excerpt.marked.clone()].chars().count()
        })
    }

    /// The board or the table that it draws, if any.
    pub(crate) fn figure(&self) -> &str {
        &self.figure
    }

    pub(crate) fn notes(&self) -> &[String] {
        &self.notes
    }

    /// One line of severity, code, place and message: the form that `.err` files hold.
    pub(crate) fn compact(&self) -> String {
        let place = match &self.excerpt {
            Some(excerpt) if excerpt.in_library => format!(" {}", excerpt.file),
            Some(excerpt) => format!(" {}", excerpt.place()),
            None => String::new(),
        };
        format!(
            "{}[{}]{place}: {}",
            self.severity,
            self.code(),
            self.message
        )
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.draw(false))
    }
}

impl std::error::Error for Diagnostic {}
