//! A board as `web/board.js` takes it: the empty board, and the glyph in each cell by its number.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::glyph::glyph;
use super::ground::Placement;
use super::{CELL, Catalogue, svg};
use crate::engine::world::World;
use crate::model::grid::Index;
use crate::model::notation::Face;
use crate::model::position::Position;

pub(crate) fn ground(world: &World, position: &Position) -> Value {
    let geometry = position.geometry();
    let layout = Placement::new(world, geometry);
    json!({
        "svg": svg::frame(world, geometry, "", r#"<g class="marks"/><g class="cells"/><g class="over"/>"#),
        "width": geometry.width, "height": geometry.height,
        "cell": CELL, "slant": layout.slant, "pitch": layout.pitch, "rounding": layout.rounding(),
        "isDrawn": world.legend.draws_board(position),
    })
}

/// The SVG of each kind of cell that has been met.
pub(crate) struct Glyphs(Catalogue<String>);

impl Glyphs {
    pub fn new() -> Self {
        Self(Catalogue::new())
    }

    pub fn all(&self) -> &[String] {
        &self.0.items
    }

    /// The number of each cell's glyph, from 1; or 0 where there is none.
    pub fn of(&mut self, world: &World, position: &Position) -> Vec<usize> {
        let mut known = HashMap::default();
        let number = |index| match Face::at(&world.legend, position, index) {
            face if face.is_blank() => 0,
            face => *known
                .entry(face)
                .or_insert_with_key(|face| 1 + self.0.number(glyph(world, face))),
        };
        (0..position.geometry().size() as Index)
            .map(number)
            .collect()
    }
}
