//! What is built on the interpreter.

#[cfg(feature = "cli")]
pub(crate) mod arena;
#[cfg(feature = "cli")]
pub(crate) mod assess;
#[cfg(feature = "cli")]
pub(crate) mod diff;
pub(crate) mod editor;
#[cfg(feature = "cli")]
mod handicap;
#[cfg(feature = "cli")]
pub(crate) mod import;
#[cfg(feature = "cli")]
pub(crate) mod judge;
pub(crate) mod manual;
#[cfg(feature = "page")]
pub(crate) mod page;
#[cfg(feature = "page")]
pub(crate) mod picture;
pub(crate) mod repl;
#[cfg(feature = "cli")]
pub(crate) mod system;
