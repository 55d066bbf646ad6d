//! What an interpreter gives when it fails.

use std::fmt;

use crate::base::diagnostic::Diagnostic;

/// Why a script did not run to its end. `Display` draws every diagnostic.
#[derive(Clone, Debug)]
pub struct Error {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) started: bool,
}

impl Error {
    /// The first error: for a script that started, the only one.
    pub fn first(&self) -> &Diagnostic {
        &self.diagnostics[0]
    }

    /// Every error, in order. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Says in each message what it is about.
    pub(super) fn about(self, subject: &str) -> Self {
        Self {
            diagnostics: self
                .diagnostics
                .into_iter()
                .map(|diagnostic| diagnostic.about(subject))
                .collect(),
            ..self
        }
    }

    /// See [`Diagnostic::veiled`].
    pub(crate) fn veiled(self) -> Self {
        if !self.started {
            return self;
        }
        Self {
            diagnostics: self
                .diagnostics
                .into_iter()
                .map(Diagnostic::veiled)
                .collect(),
            ..self
        }
    }

    /// Whether the script passed its checks and began to run.
    pub fn started(&self) -> bool {
        self.started
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics
            .iter()
            .try_for_each(|diagnostic| diagnostic.fmt(f))
    }
}

impl std::error::Error for Error {}
