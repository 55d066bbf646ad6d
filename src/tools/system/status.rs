//! How a command ends.

use std::io::{self, Write};

use crate::base::diagnostic::Problem;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ExitStatus {
    Success = 0,
    /// It ran, and failed.
    Failure = 1,
    CouldNotStart = 2,
}

/// An `Err` is something that kept the command from starting.
pub(crate) type Completion = Result<ExitStatus, Problem>;

/// If this fails there is nowhere left to say so.
pub(crate) fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
