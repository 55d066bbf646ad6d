//! A board as `web/board.js` takes it: the empty board, and the glyph in each cell by its number.

use crate::model::grid::Piece;
use foldhash::HashMap;
use serde::Serialize;

use super::glyph::glyph;

use super::placement::Placement;
use super::{CELL, Catalogue, svg};
use crate::engine::world::World;
use crate::model::grid::Index;
use crate::model::grid::Side;
use crate::model::notation::Face;
use crate::model::position::Position;
use crate::script::run::Caption;

/// An empty board, and where its cells lie in the picture's units.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Ground {
    svg: String,
    width: u32,
    height: u32,
    /// The side of a cell.
    cell: u32,
    /// Where the first line starts.
    left: i64,
    /// How far each line starts to the right of the one above.
    slant: i64,
    /// How far below it.
    pitch: i64,
    rounding: u32,
    /// False in a game that uses no board.
    is_drawn: bool,
}

pub(crate) fn ground(world: &World, position: &Position) -> Ground {
    let geometry = position.geometry();
    let layout = Placement::new(world, geometry);
    let layers = r#"<g class="marks"/><g class="cells"/><g class="over"/>"#;
    Ground {
        svg: svg::frame(world, geometry, &Caption::default(), layers),
        width: geometry.width,
        height: geometry.height,
        cell: CELL,
        left: layout.left,
        slant: layout.slant,
        pitch: layout.pitch,
        rounding: layout.rounding(),
        is_drawn: world.legend.draws_board(position),
    }
}

/// The SVG of a piece on its own.
pub(crate) fn piece(world: &World, piece: Piece) -> String {
    super::glyph::piece(world, piece)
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
