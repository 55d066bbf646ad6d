//! What is drawn in one cell: as its style says, or else discs for players and a clear glyph for
//! the rest.

use super::paint::{self, INK, Paint};
use super::placement::Placement;
use crate::base::escape::escaped;
use crate::engine::world::World;
use crate::lang::ir::Sought;
use crate::model::grid::Side;
use crate::model::grid::{Mark, Piece};
use crate::model::notation::{Content, Face, Shape, Subject};
use crate::model::position::Fences;

/// The characters that draw boxes, each with its arms: a bit for up, right, down and left.
const BOXES: &str = " ╵╶└╷│┌├╴┘─┴┐┤┬┼";

/// Behind numbers.
const PLATE: &str = "#fbfaf7";
const WALL: &str = r##"<path d="M0 0h48v48H0z" fill="#5c6470"/><path d="M0 16h48M0 32h48M0 47.5h48M24 0v16M12 16v16M36 16v16M24 32v16" stroke="#464d57" stroke-width="1.5"/>"##;
const CRATE: &str = r##"<rect x="6" y="6" width="36" height="36" rx="3" fill="#d79b4e" stroke="#85561b" stroke-width="2"/><path d="M12 12h24v24H12zM12 12l24 24M36 12L12 36" fill="none" stroke="#85561b" stroke-width="2" stroke-linejoin="round"/>"##;
const PERSON: &str = r##"<g fill="#2f6fc8" stroke="#1a4180" stroke-width="1.5"><circle cx="24" cy="15" r="7.5"/><path d="M10 41c0-11 6-16 14-16s14 5 14 16z"/></g>"##;
const CROWN: &str = r##"<g fill="#e8b53a" stroke="#7a5810" stroke-width="1.8" stroke-linejoin="round"><path d="M11 34L7 14l10 9 7-14 7 14 10-9-4 20z"/><rect x="11" y="34" width="26" height="6" rx="1.5"/></g>"##;
const PEBBLE: &str = r##"<path d="M8 30l4-14 12-7 13 6 4 15-8 9H15z" fill="#939aa3" stroke="#4b525b" stroke-width="1.8" stroke-linejoin="round"/><path d="M15 19l9-5 8 4" fill="none" stroke="#c9ced4" stroke-width="2.5" stroke-linecap="round"/>"##;

/// SVG for a cell whose top left corner is at the origin.
pub(super) fn glyph(world: &World, layout: Placement, face: &Face) -> String {
    let legend = &world.legend;
    let content = face.content;
    let is_bare = content.piece == Piece::NONE && face.numbers.is_empty();
    let mut out: String = content
        .each_mark()
        .enumerate()
        .map(|(n, one)| mark(world, one, n, is_bare))
        .collect();
    let top = if content.piece == Piece::NONE {
        String::new()
    } else {
        piece(world, content.piece)
    };
    out += &if face.buried.is_empty() {
        top
    } else {
        pile(world, layout, &top, &face.buried)
    };
    let sought = (0..legend.layers.len() as u16)
        .filter(|&layer| world.seeks(Sought::Layer(layer)))
        .collect::<Vec<_>>();
    if let [sought] = sought[..] {
        out += &entry(face, sought);
    } else if !face.numbers.is_empty() {
        let fill = match face.numbers[..] {
            [(_, number)] if content == Content::EMPTY => paint::of_number(number),
            _ => PLATE.into(),
        };
        out += &numbers(
            &face.numbers_in(0..legend.layers.len() as u16),
            content,
            &fill,
        );
    }
    out += &fences(world, layout, face.fences);
    format!("<title>{}</title>{out}", escaped(&face.describe(legend)))
}

/// The top piece, made smaller, on a slab for each of those under it.
fn pile(world: &World, layout: Placement, top: &str, buried: &[Piece]) -> String {
    let foot = if layout.is_hexagonal { 41.0 } else { 45.5 };
    let count = buried.len() as f32;
    let thickness = f32::min(7.0, (foot - 19.0) / count);
    let under_top = foot - thickness * count;
    let size = f32::min(under_top + 1.0, 38.0);
    let mut out = String::new();
    for (depth, &piece) in buried.iter().enumerate() {
        let Paint { fill, ink, .. } = paint::of_piece(world, piece);
        let y = under_top + thickness * depth as f32;
        let edge = f32::min(1.0, thickness / 4.0);
        out += &format!(
            r#"<rect x="10" y="{y:.2}" width="28" height="{thickness:.2}" rx="2" fill="{fill}" stroke="gray" stroke-width="{edge:.2}"/>"#
        );
        // Its colour is its owner's, and does not tell its kind.
        if world.legend.owner(piece) != piece {
            let symbol = escaped(world.legend.symbol(Content { piece, marks: 0 }));
            let base = y + thickness * 0.85;
            out += &format!(
                r#"<text x="24" y="{base:.2}" font-size="{thickness:.2}" text-anchor="middle" fill="{ink}">{symbol}</text>"#
            );
        }
    }
    let [x, y] = [24.0 - size / 2.0, under_top + size * 0.08 - size];
    out + &format!(
        r#"<g transform="translate({x:.2} {y:.2}) scale({:.3})">{top}</g>"#,
        size / 48.0
    )
}

/// Where several share a side, each is thinner than the one under it.
fn fences(world: &World, layout: Placement, fences: Fences) -> String {
    let mut out = String::new();
    for side in Side::all() {
        let count = fences.on(side).count();
        for (n, fence) in fences.on(side).enumerate() {
            let [(x, y), (u, v)] = layout.ends(side);
            let width = (5 + 2 * count.min(3)) as f32 * (count - n) as f32 / count as f32;
            let color = paint::of_fence(world, fence).fill;
            out += &format!(
                r#"<path class="fence" d="M{x} {y}L{u} {v}" stroke="{color}" stroke-width="{width:.1}" stroke-linecap="round"/>"#
            );
        }
    }
    out
}

/// On a tile if they are alone in the cell; else on a plate as wide as they are, which is at the
/// foot of any piece. Long ones are written smaller, so that they stay inside.
fn numbers(numbers: &str, content: Content, fill: &str) -> String {
    const DIGIT: f32 = 0.64;
    let (largest, middle) = if content.piece == Piece::NONE {
        (20.0, 24.0)
    } else {
        (13.0, 39.0)
    };
    let size = f32::min(38.0 / (DIGIT * numbers.len() as f32), largest);
    let (width, height) = if content == Content::EMPTY {
        (42.0, 42.0)
    } else {
        (DIGIT * size * numbers.len() as f32 + 6.0, size * 1.2)
    };
    let x = 24.0 - width / 2.0;
    let y = middle - height / 2.0;
    let base = middle + size * 0.36;
    let plate = format!(
        r##"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="5" fill="{fill}" opacity=".88"/>"##
    );
    format!(
        r#"{plate}<text x="24" y="{base:.1}" font-size="{size:.1}" text-anchor="middle" fill="{INK}">{numbers}</text>"#
    )
}

/// The number that is to be found, and in a corner those of the other layers.
fn entry(face: &Face, sought: u16) -> String {
    let (own, clues): (Vec<_>, Vec<_>) = face.numbers.iter().partition(|number| number.0 == sought);
    let own: String = own
        .iter()
        .map(|(_, number)| numbers(&number.to_string(), face.content, PLATE))
        .collect();
    let clues: Vec<String> = clues.iter().map(|(_, number)| number.to_string()).collect();
    if clues.is_empty() {
        return own;
    }
    own + &format!(
        r##"<text x="5" y="14" font-size="11" fill="{INK}" stroke="#fbfaf7" stroke-width="3" paint-order="stroke">{}</text>"##,
        clues.join(" ")
    )
}

/// The `n`th mark of a cell. Its character is drawn only if the cell `is_bare`.
fn mark(world: &World, mark: Mark, n: usize, is_bare: bool) -> String {
    let style = world.legend.style(Subject::Mark(mark));
    let paint = paint::of_mark(world, mark);
    let color = &paint.fill;
    let inset = 2 + 2 * n.min(8);
    let rectangle = format!(
        r#"<rect x="{inset}" y="{inset}" width="{0}" height="{0}" rx="6""#,
        48 - 2 * inset
    );
    let character = style.character.as_deref().filter(|_| is_bare);
    match (style.shape, &style.character) {
        (None, Some(character)) if let Some(lines) = box_lines(character, color) => lines,
        (None, Some(_)) => {
            character.map_or(String::new(), |character| figure(character, &paint, 26))
        }
        (Some(shape), _) => {
            let outline = if shape == Shape::Disc {
                format!(r#"<circle cx="24" cy="24" r="{}""#, 24 - inset)
            } else {
                rectangle
            };
            format!(
                r#"{outline} fill="{color}" stroke="{}"/>{}"#,
                paint.outline,
                character.map_or(String::new(), |character| label(character, paint.ink))
            )
        }
        // On a pale patch, so that it stands out from a board of any colour.
        (None, None) => {
            let patch = if n == 0 {
                format!(r##"{rectangle} fill="#fff" opacity=".7"/>"##)
            } else {
                String::new()
            };
            let symbol = match world.legend.symbol(Content {
                piece: Piece::NONE,
                marks: 1 << mark.0,
            }) {
                _ if !is_bare || n > 0 => String::new(),
                "." => format!(
                    r#"<circle cx="24" cy="24" r="5" fill="{color}" stroke="{}"/>"#,
                    paint.outline
                ),
                symbol => label(symbol, &paint.outline),
            };
            format!(
                r#"{patch}{rectangle} fill="{color}" fill-opacity=".16" stroke="{color}" stroke-width="2"/>{symbol}"#
            )
        }
    }
}

/// Such a character reaches the sides of its cell, to join those of its neighbours.
fn box_lines(character: &str, color: &str) -> Option<String> {
    let arms = BOXES
        .chars()
        .position(|known| character.chars().eq([known]))?;
    let path: String = ["V0", "H48", "V48", "H0"]
        .iter()
        .enumerate()
        .filter(|arm| arms >> arm.0 & 1 != 0)
        .map(|arm| format!("M24 24{}", arm.1))
        .collect();
    Some(format!(
        r#"<path d="{path}" stroke="{color}" stroke-width="3" stroke-linecap="square"/>"#
    ))
}

/// A character on its own, with an edge that stands out from it. The selector asks for no emoji.
fn figure(character: &str, Paint { fill, ink, .. }: &Paint, size: u32) -> String {
    let selector = if character.chars().eq(['♟']) {
        "\u{fe0e}"
    } else {
        ""
    };
    format!(
        r#"<text x="24" y="{}" font-size="{size}" text-anchor="middle" fill="{fill}" stroke="{ink}" stroke-width="2" stroke-linejoin="round" paint-order="stroke">{}{selector}</text>"#,
        24 + size * 36 / 100,
        escaped(character)
    )
}

pub(super) fn piece(world: &World, piece: Piece) -> String {
    let legend = &world.legend;
    let style = world.legend.style(Subject::Piece(piece));
    let paint = paint::of_piece(world, piece);
    let name = legend.piece_name(piece).to_lowercase();
    let symbol = legend.symbol(Content { piece, marks: 0 });
    let Paint { fill, outline, ink } = &paint;
    // A colour says all that there is to say of a player's main piece, unless its symbol says more.
    let is_plain = piece == legend.owner(piece)
        && (style.color.is_some() || paint::named(world, piece).is_some())
        && name.starts_with(&symbol.to_lowercase());
    let label = style
        .character
        .as_deref()
        .or((!is_plain).then_some(symbol))
        .map_or(String::new(), |character| label(character, ink));
    let is_unstyled = style.shape.is_none() && style.color.is_none();
    match (style.shape, &style.character, symbol, name.as_str()) {
        (None, Some(character), ..) => {
            box_lines(character, fill).unwrap_or_else(|| figure(character, &paint, 40))
        }
        (shape, ..)
            if shape.map_or_else(
                || paint::is_disc(world, piece),
                |shape| shape == Shape::Disc,
            ) =>
        {
            format!(
                r#"<circle cx="24" cy="25.5" r="19" opacity=".25"/><circle cx="24" cy="24" r="19" fill="{fill}" stroke="{outline}"/>{label}"#
            )
        }
        (.., "#", _) | (.., "wall") if is_unstyled => WALL.into(),
        (.., "$", _) | (.., "box" | "crate") if is_unstyled => CRATE.into(),
        (.., "@", _) | (.., "man") if is_unstyled => PERSON.into(),
        (.., "king") if is_unstyled => CROWN.into(),
        (.., "stone" | "rock") if is_unstyled => PEBBLE.into(),
        _ => format!(
            r#"<rect x="7" y="7" width="34" height="34" rx="8" fill="{fill}" stroke="{outline}" stroke-width="1.5"/>{label}"#
        ),
    }
}

fn label(symbol: &str, ink: &str) -> String {
    format!(
        r#"<text x="24" y="31" font-size="20" font-weight="bold" text-anchor="middle" fill="{ink}">{}</text>"#,
        escaped(symbol)
    )
}
