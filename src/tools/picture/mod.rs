//! Pictures of any game: an SVG of a position, and an HTML page that replays a run.

mod caption;
mod glyph;
mod ground;
mod paint;
mod placement;
mod replay;
pub(crate) mod scene;
mod state;
mod svg;

pub(crate) use replay::Replay;
pub(crate) use svg::svg;

/// Numbers things from 0, as they are first met.
struct Catalogue<T> {
    numbers: foldhash::HashMap<T, usize>,
    items: Vec<T>,
}

impl<T: Clone + Eq + std::hash::Hash> Catalogue<T> {
    fn new() -> Self {
        Self {
            numbers: Default::default(),
            items: Vec::new(),
        }
    }

    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

/// The side of a cell, in the picture's units.
const CELL: u32 = 48;
