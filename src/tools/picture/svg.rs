//! A position as an SVG.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::glyph::glyph;
use super::ground::Placement;
use super::{CELL, Catalogue};
use crate::base::diagnostic::Problem;
use crate::base::escape::escaped;
use crate::base::limits;
use crate::engine::world::World;
use crate::model::grid::{CellSet, Geometry, Index, column_name};
use crate::model::notation::Face;
use crate::model::position::Position;

const MARGIN: u32 = 32;
const CAPTION: u32 = 26;

/// `last` is the cells that the last move changed.
pub(crate) fn svg(
    world: &World,
    position: &Position,
    last: &CellSet,
    caption: &str,
) -> Result<String, Problem> {
    let geometry = position.geometry();
    limits::PICTURE_CELLS.check(geometry.size())?;
    if !world.legend.draws_board(position) {
        return Ok(caption_alone(caption));
    }
    let layout = Placement::new(world, geometry);
    let corner = |index| layout.corner(index);
    let rounding = layout.rounding();
    let mut faces = Catalogue::new();
    let mut cells = String::new();
    for (x, y) in last.iter().map(corner) {
        _ = writeln!(
            cells,
            r##"<rect class="last" x="{x}" y="{y}" width="{CELL}" height="{CELL}" rx="{rounding}" fill="#ffd43b" opacity=".6"/>"##
        );
    }
    for index in 0..geometry.size() as Index {
        let face = Face::at(&world.legend, position, index);
        let (x, y) = corner(index);
        if !face.is_blank() {
            let number = faces.number(face);
            _ = writeln!(cells, r##"<use xlink:href="#g{number}" x="{x}" y="{y}"/>"##);
        }
    }
    let glyphs: String = faces
        .items
        .iter()
        .enumerate()
        .map(|(n, face)| format!("<g id=\"g{n}\">{}</g>\n", glyph(world, face)))
        .collect();
    Ok(frame(
        world,
        geometry,
        caption,
        &format!("<defs>\n{glyphs}</defs>\n{cells}"),
    ))
}

/// The picture of a game with no board.
fn caption_alone(caption: &str) -> String {
    let width = caption.width().min(400) as u32 * 9 + MARGIN;
    let height = CAPTION + MARGIN;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="system-ui, sans-serif" role="img">
<title>{0}</title>
<rect width="{width}" height="{height}" rx="10" fill="#fbfaf7"/>
<text x="{1}" y="{2}" font-size="16" fill="#1d2025" text-anchor="middle">{0}</text>
</svg>
"##,
        escaped(caption),
        width / 2,
        height / 2 + 5,
    )
}

/// The empty board with its coordinates and caption, round `cells`, whose origin is the board's top
/// left corner.
pub(super) fn frame(world: &World, geometry: Geometry, caption: &str, cells: &str) -> String {
    let layout = Placement::new(world, geometry);
    let (across, down) = layout.size();
    let (ground, border) = layout.ground(world);
    // A caption is wider than a very narrow board.
    let width = (across + 2 * MARGIN).max(caption.width().min(400) as u32 * 9 + MARGIN);
    let left = (width - across) / 2;
    let height = down + 2 * MARGIN + if caption.is_empty() { 0 } else { CAPTION - 8 };

    let mut out = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="system-ui, sans-serif" role="img">
<title>A board of {} by {} cells. {}</title>
<rect width="{width}" height="{height}" rx="10" fill="#fbfaf7"/>
<g transform="translate({left} {MARGIN})">
{ground}{cells}{border}"##,
        geometry.width,
        geometry.height,
        escaped(caption),
    );
    // The coordinates of a hex board stand clear of its coloured sides.
    let clear = i64::from(layout.slant / 4);
    out += "<g class=\"coordinates\" font-size=\"14\" fill=\"#5c6470\" text-anchor=\"middle\">\n";
    for column in 0..geometry.width.into() {
        _ = writeln!(
            out,
            r#"<text x="{}" y="{}">{}</text>"#,
            column * CELL + CELL / 2,
            -10 - clear,
            column_name(column + 1)
        );
    }
    for line in 0..geometry.height.into() {
        _ = writeln!(
            out,
            r#"<text x="{}" y="{}">{}</text>"#,
            i64::from(line * layout.slant) - 16 - clear,
            line * layout.pitch + CELL / 2 + 5,
            geometry.row_of(line)
        );
    }
    if !caption.is_empty() {
        _ = writeln!(
            out,
            r##"<text x="{}" y="{}" font-size="16" fill="#1d2025">{}</text>"##,
            across / 2,
            down + CAPTION + 4,
            escaped(caption)
        );
    }
    out + "</g>\n</g>\n</svg>\n"
}
