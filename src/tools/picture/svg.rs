//! A position as an SVG.

use std::fmt::Write;

use super::caption::CaptionBlock;
use super::glyph::glyph;
use super::ground::ground;
use super::placement::Placement;
use super::{CELL, Catalogue};
use crate::base::diagnostic::Problem;
use crate::base::escape::escaped;
use crate::base::limits;
use crate::engine::world::World;
use crate::model::grid::{CellSet, Geometry, Outline, column_name};
use crate::model::notation::Face;
use crate::model::position::Position;
use crate::script::run::Caption;

const MARGIN: i64 = 32;

/// `last` is the cells that the last move changed.
pub(crate) fn svg(
    world: &World,
    position: &Position,
    last: &CellSet,
    caption: &Caption,
) -> Result<String, Problem> {
    let geometry = position.geometry();
    limits::PICTURE_CELLS.check(geometry.size())?;
    if !world.legend.draws_board(position) {
        let block = CaptionBlock::new(caption, 0);
        let width = block.width() + MARGIN;
        return Ok(document(
            width,
            block.height() + MARGIN,
            &caption.words,
            &block.svg(width / 2, MARGIN / 2),
        ));
    }
    let layout = Placement::new(world, geometry);
    let rounding = layout.rounding();
    let mut faces = Catalogue::new();
    let mut cells = String::new();
    for (x, y) in last.iter().map(|index| layout.corner(index)) {
        _ = writeln!(
            cells,
            r##"<rect class="last" x="{x}" y="{y}" width="{CELL}" height="{CELL}" rx="{rounding}" fill="#ffd43b" opacity=".6"/>"##
        );
    }
    for index in geometry.indices() {
        let face = Face::at(&world.legend, position, index);
        let (x, y) = layout.corner(index);
        if !face.is_blank() {
            let number = faces.number(face);
            _ = writeln!(cells, r##"<use xlink:href="#g{number}" x="{x}" y="{y}"/>"##);
        }
    }
    let define = |(n, face)| format!("<g id=\"g{n}\">{}</g>\n", glyph(world, layout, face));
    let glyphs: String = faces.items.iter().enumerate().map(define).collect();
    Ok(frame(
        world,
        geometry,
        caption,
        &format!("<defs>\n{glyphs}</defs>\n{cells}"),
    ))
}

fn document(width: i64, height: i64, title: &str, body: &str) -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 {width} {height}" width="{width}" height="{height}" font-family="system-ui, sans-serif" role="img">
<title>{}</title>
<rect width="{width}" height="{height}" rx="10" fill="#fbfaf7"/>
{body}</svg>
"##,
        escaped(title),
    )
}

/// The empty board with its coordinates and caption, round `cells`, whose origin is the board's top
/// left corner.
pub(super) fn frame(world: &World, geometry: Geometry, caption: &Caption, cells: &str) -> String {
    let layout = Placement::new(world, geometry);
    let (across, down) = layout.size();
    let (ground, border) = ground(world, layout);
    let block = CaptionBlock::new(caption, across + MARGIN);
    let width = (across + 2 * MARGIN).max(block.width() + MARGIN);
    let under_board = if geometry.outline == Outline::Hexagon {
        MARGIN
    } else {
        14
    };
    let height = MARGIN + down + MARGIN.max(under_board + block.height() + 12);
    let body = format!(
        "<g transform=\"translate({} {MARGIN})\">\n{ground}{cells}{border}{}{}</g>\n",
        (width - across) / 2,
        coordinates(layout),
        block.svg(across / 2, down + under_board),
    );
    let title = format!(
        "A board of {} by {} cells. {}",
        geometry.width, geometry.height, caption.words
    );
    document(width, height, &title, &body)
}

/// The columns' letters, and then the rows' numbers.
fn coordinates(layout: Placement) -> String {
    let geometry = layout.geometry;
    let is_hexagon = geometry.outline == Outline::Hexagon;
    let half = i64::from(geometry.width / 2);
    // Those of a rhombus stand clear of its coloured sides.
    let clear = layout.slant / 4;
    let mut out = String::from(
        "<g class=\"coordinates\" font-size=\"14\" fill=\"#5c6470\" text-anchor=\"middle\">\n",
    );
    for column in 0..geometry.width {
        let n = i64::from(column);
        // Above a hexagon, a letter would stand where a number does.
        let (x, y) = if is_hexagon {
            let (x, y) = layout.middle_at(n, (3 * half - n).min(2 * half));
            (x + 21, y + 42)
        } else {
            (layout.middle_at(n, 0).0, -10 - clear)
        };
        _ = writeln!(
            out,
            r#"<text x="{x}" y="{y}">{}</text>"#,
            column_name(column + 1)
        );
    }
    for line in 0..geometry.height {
        let first = if is_hexagon {
            (half - i64::from(line)).max(0)
        } else {
            0
        };
        let (x, y) = layout.middle_at(first, line.into());
        _ = writeln!(
            out,
            r#"<text x="{}" y="{}">{}</text>"#,
            x - 40 - clear,
            y + 5,
            geometry.row_of(line)
        );
    }
    out + "</g>\n"
}
