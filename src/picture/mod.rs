//! Pictures of any game: an SVG of a position, and an HTML page that replays a run.

mod glyph;
mod replay;
mod svg;

pub(crate) use replay::Replay;
pub(crate) use svg::svg;

/// The side of a cell, in the picture's units.
const CELL: u32 = 48;
