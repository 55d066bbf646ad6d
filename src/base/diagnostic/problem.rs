//! A diagnostic as the engine raises it.

use std::io;

use super::{Code, Diagnostic, Severity, Sources, Span};
use crate::base::{escape, wording};

/// Boxed, so that a `Result` that may hold one stays small.
#[derive(Clone, Debug)]
pub(crate) struct Problem(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    severity: Severity,
    message: String,
    span: Option<Span>,
    label: String,
    figure: String,
    notes: Vec<(String, Option<Span>)>,
    help: Option<String>,
    cells: Vec<String>,
    said: Option<String>,
}

impl Problem {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            severity: Severity::Error,
            message: message.into(),
            span: None,
            label: String::new(),
            figure: String::new(),
            notes: Vec::new(),
            help: None,
            cells: Vec::new(),
            said: None,
        }))
    }

    /// The warning that a file was not Unicode.
    pub fn guessed_encoding(file: &str, encoding: &str) -> Self {
        Self::new(
            Code::Encoding,
            format!("{file} is not Unicode, so it was read as {encoding}"),
        )
        .warning()
    }

    pub fn unreadable(file: &str, error: &io::Error) -> Self {
        Self::new(
            Code::Unreadable,
            format!("cannot read {file}: {}", reason(error)),
        )
    }

    pub fn unwritable(file: &str, error: &io::Error) -> Self {
        Self::new(
            Code::Unwritable,
            format!("cannot write {file}: {}", reason(error)),
        )
    }

    /// Places the problem, unless it already has a more exact place.
    #[cold]
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// Words to stand under the span.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.0.label = label.into();
        self
    }

    /// A drawing, shown as it is.
    /// A name that reads as a cell off the board, and is close to one that the script declares.
    pub fn stray_cell(name: &str, meant: &str) -> Self {
        let help = if name == meant {
            format!("the script declares `{name}` elsewhere, but not for this place")
        } else {
            format!("did you mean `{meant}`?")
        };
        Self::new(Code::UnknownName, format!("unknown name `{name}`"))
            .note("as a cell, it is off the board")
            .help(help)
    }

    pub fn figure(mut self, figure: String) -> Self {
        self.0.figure = figure;
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push((note.into(), None));
        self
    }

    /// A note that ends with another place and the code there.
    pub fn note_at(mut self, note: impl Into<String>, span: Span) -> Self {
        self.0.notes.push((note.into(), Some(span)));
        self
    }

    /// Replaces the general help of the code.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Asks "did you mean", if one of the `known` words is near.
    pub fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match wording::nearest(word, known) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    pub fn cells<T: ToString>(mut self, cells: impl IntoIterator<Item = T>) -> Self {
        self.0.cells = cells.into_iter().map(|cell| cell.to_string()).collect();
        self
    }

    /// Marks the message as the script's own, which a player may be told whatever is hidden.
    pub fn said_by_script(mut self) -> Self {
        self.0.said = Some(self.0.message.clone());
        self
    }

    /// Gives up its place, for a more exact one.
    pub fn unplaced(mut self) -> Self {
        self.0.span = None;
        self
    }

    pub fn reword(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    pub fn warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// Whether the run was stopped by its budget or its user, and not by anything that it did.
    pub fn is_cut_short(&self) -> bool {
        matches!(self.code(), Code::OutOfBudget | Code::Interrupted)
    }

    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    pub fn cell_names(&self) -> &[String] {
        &self.0.cells
    }

    /// Looks up the places, and makes every part safe to show.
    pub fn resolve(self, sources: &Sources) -> Diagnostic {
        let Details {
            code,
            severity,
            message,
            span,
            label,
            figure,
            notes,
            help,
            cells,
            said,
        } = *self.0;
        let one_line =
            |message: String| escape::printable(&wording::clip(&message.replace('\n', "\\n"), 600));
        let note = |(note, span): (String, Option<Span>)| match span {
            Some(span) => format!(
                "{note} {}: {}",
                sources.line_of(span),
                wording::clip(sources.text(span), 70)
            ),
            None => note,
        };
        Diagnostic {
            code,
            severity,
            message: one_line(message),
            said: said.map(one_line),
            excerpt: span.map(|span| sources.excerpt(span)),
            places: span
                .into_iter()
                .chain(notes.iter().filter_map(|note| note.1))
                .collect(),
            label: escape::printable(&wording::clip(&label, 100)),
            figure: escape::printable(&figure),
            notes: notes
                .into_iter()
                .map(|entry| escape::printable(&note(entry)))
                .collect(),
            help: escape::printable(help.as_deref().unwrap_or(code.help())),
            cells,
        }
    }
}

/// The same words on every system, since golden files hold them.
fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".into(),
        kind if error.raw_os_error().is_some() && !kind.to_string().contains("uncategorized") => {
            kind.to_string()
        }
        _ => error.to_string(),
    }
}

/// The program, or the REPL, was asked for something that makes no sense.
pub(crate) fn usage(message: impl Into<String>) -> Problem {
    Problem::new(Code::Usage, message)
}
