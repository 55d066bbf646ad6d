//! The empty board: where its cells lie, and what is drawn under them.

use std::fmt::Write;

use super::CELL;
use super::paint::{self, mixed};
use crate::engine::world::World;
use crate::model::grid::{Dir, Geometry, Index};
use crate::model::notation::{Shape, Subject};

/// From the top of a cell's square, which it overhangs by 4 at each end.
const HEXAGON: &str = "m24-4l24 14v28l-24 14l-24-14v-28z";

#[derive(Clone, Copy)]
pub(super) struct Placement {
    geometry: Geometry,
    shape: Option<Shape>,
    /// How far each line starts to the right of the one above, and how far below.
    pub slant: u32,
    pub pitch: u32,
}

impl Placement {
    pub fn new(world: &World, geometry: Geometry) -> Self {
        let shape = world.legend.style(Subject::Board).shape;
        let (slant, pitch) = if shape == Some(Shape::Hex) {
            (CELL / 2, 42)
        } else {
            (0, CELL)
        };
        Self {
            geometry,
            shape,
            slant,
            pitch,
        }
    }

    /// The top left corner of a cell's square.
    pub fn corner(self, index: Index) -> (u32, u32) {
        let (column, line) = self.geometry.coordinates(index);
        (column * CELL + line * self.slant, line * self.pitch)
    }

    pub fn size(self) -> (u32, u32) {
        let (x, y) = self.corner(self.geometry.size() as Index - 1);
        (x + CELL, y + CELL)
    }

    /// How round the corners of a highlight are.
    pub fn rounding(self) -> u32 {
        if self.shape.is_some() { CELL / 2 } else { 0 }
    }

    /// What goes under the cells, and what over them.
    pub fn ground(self, world: &World) -> (String, String) {
        let (across, down) = self.size();
        let color = paint::of_board(world);
        let geometry = self.geometry;
        let fill = &color.css;
        let lines = mixed(&color, 0, 25);
        let checkered = world.legend.style(Subject::Board).checkered;
        // The cells of one of that many colours, no two of them side by side.
        let cells = |colors: u32, nth: u32, outline: &str| -> String {
            let is_nth = |&index: &Index| {
                (geometry.coordinates(index).0 + u32::from(geometry.height)
                    - geometry.coordinates(index).1)
                    % colors
                    == nth
            };
            (0..geometry.size() as Index)
                .filter(is_nth)
                .map(|index| self.corner(index))
                .map(|(x, y)| format!("M{x} {y}{outline}"))
                .collect()
        };
        if self.shape == Some(Shape::Hex) {
            let colors = if checkered { 3 } else { 1 };
            let mut out = self.sides(world);
            for nth in 0..colors {
                let fill = if nth == 0 {
                    fill.clone()
                } else {
                    mixed(&color, 255, 30 * nth)
                };
                _ = writeln!(
                    out,
                    r#"<path d="{}" fill="{fill}" stroke="{}"/>"#,
                    cells(colors, nth, HEXAGON),
                    mixed(&color, 0, 45)
                );
            }
            return (out, String::new());
        }
        let grid = |first: u32, inset: u32| -> String {
            let verticals = (first..geometry.width.into())
                .map(|n| format!("M{} {inset}V{}", n * CELL + inset, down - inset));
            verticals
                .chain(
                    (first..geometry.height.into())
                        .map(|n| format!("M{inset} {}H{}", n * CELL + inset, across - inset)),
                )
                .collect()
        };
        let pattern = match self.shape {
            Some(_) => format!(
                r#"<path d="{}" stroke="{}"/>"#,
                grid(0, CELL / 2),
                paint::Paint::from(&color).ink
            ),
            None if checkered => {
                format!(
                    r#"<path d="M0 0{}" fill="{}"/>"#,
                    cells(2, 0, "h48v48h-48z"),
                    mixed(&color, 255, 60)
                )
            }
            None => format!(r#"<path d="M0 0{}" stroke="{lines}"/>"#, grid(1, 0)),
        };
        let border = format!(
            "<rect width=\"{across}\" height=\"{down}\" fill=\"none\" stroke=\"#3b4048\" stroke-width=\"2\"/>\n"
        );
        (
            format!("<rect width=\"{across}\" height=\"{down}\" fill=\"{fill}\"/>\n{pattern}\n"),
            border,
        )
    }

    /// A hex board has no plain up or left, so each player's colour lines the two sides that its
    /// `forward` runs between.
    fn sides(self, world: &World) -> String {
        let geometry = self.geometry;
        let right = u32::from(self.geometry.width) - 1;
        let bottom = u32::from(self.geometry.height) - 1;
        let side = |from: (u32, u32), to: (u32, u32), (dx, dy): (i64, i64)| {
            let [(x, y), (u, v)] = [from, to]
                .map(|(column, line)| self.corner(geometry.at(column, line)))
                .map(|(x, y)| (i64::from(x) + 24 + dx, i64::from(y) + 24 + dy));
            format!("M{x} {y}L{u} {v}")
        };
        let sides = |player: &crate::engine::world::Player| {
            let path = match player.forward? {
                Dir { right: 0, .. } => {
                    side((0, 0), (right, 0), (0, -22))
                        + &side((0, bottom), (right, bottom), (0, 22))
                }
                Dir { up: 0, .. } => {
                    side((0, 0), (0, bottom), (-19, 11))
                        + &side((right, 0), (right, bottom), (19, -11))
                }
                _ => return None,
            };
            Some(format!(
                "<path d=\"{path}\" stroke=\"{}\" stroke-width=\"18\" stroke-linecap=\"round\"/>\n",
                paint::of_piece(world, player.piece).fill
            ))
        };
        world.players.iter().filter_map(sides).collect()
    }
}
