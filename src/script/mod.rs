//! Runs a script's top level, and is the public API.

pub(crate) mod host;
pub(crate) mod interpreter;
pub(crate) mod run;
