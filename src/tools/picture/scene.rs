//! A board as `web/board.js` takes it: the empty board, and the glyph in each cell by its number.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::glyph::glyph;

use super::placement::Placement;
use super::{CELL, Catalogue, svg};
use crate::engine::world::World;
use crate::model::grid::Index;
use crate::model::grid::Side;
use crate::model::notation::Face;
use crate::model::position::Position;
use crate::script::run::Caption;

pub(crate) fn ground(world: &World, position: &Position) -> Value {
    let geometry = position.geometry();
    let layout = Placement::new(world, geometry);
    json!({
        "svg": svg::frame(world, geometry, &Caption::default(), r#"<g class="marks"/><g class="cells"/><g class="over"/>"#),
        "width": geometry.width, "height": geometry.height,
        "cell": CELL, "left": layout.left, "slant": layout.slant, "pitch": layout.pitch, "rounding": layout.rounding(),
        "isDrawn": world.legend.draws_board(position),
    })
}

/// A side of a cell, as the `d` of a path.
pub(crate) fn side(world: &World, position: &Position, index: Index, side: Side) -> String {
    Placement::new(world, position.geometry()).side(index, side)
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
        let layout = Placement::new(world, position.geometry());
        let mut known = HashMap::default();
        let number = |index| match Face::at(&world.legend, position, index) {
            face if face.is_blank() => 0,
            face => *known
                .entry(face)
                .or_insert_with_key(|face| 1 + self.0.number(glyph(world, layout, face))),
        };
        (0..position.geometry().size() as Index)
            .map(number)
            .collect()
    }
}
