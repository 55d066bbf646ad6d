//! From text to a checked program.

pub(crate) mod check;
pub(crate) mod format;
pub(crate) mod ir;
pub(crate) mod library;
pub(crate) mod syntax;
