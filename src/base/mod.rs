//! What every part needs, and which knows nothing of games.

pub(crate) mod ansi;
pub(crate) mod budget;
pub(crate) mod diagnostic;
pub(crate) mod encoding;
pub(crate) mod escape;
pub(crate) mod limits;
pub(crate) mod platform;
pub(crate) mod text;
pub(crate) mod wording;
