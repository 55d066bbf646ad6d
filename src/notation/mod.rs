//! Positions as text: diagrams read and written, and drawings with coordinates.

pub(crate) mod diagram;
pub(crate) mod drawing;
mod legend;

pub(crate) use legend::{Content, Legend};
