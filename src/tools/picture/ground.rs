//! The empty board, which is drawn under the cells.

use super::paint::{self, Paint, mixed};
use super::placement::Placement;
use crate::engine::world::{Player, World};
use crate::model::grid::{Dir, Index, Lattice, Outline};
use crate::model::notation::{Color, Shape, Style, Subject};

const BORDER: &str = r##"fill="none" stroke="#3b4048" stroke-width="2" stroke-linecap="square""##;

struct Ground<'w> {
    layout: Placement,
    style: &'w Style,
    color: Color,
}

/// What goes under the cells, and what over them.
pub(super) fn ground(world: &World, layout: Placement) -> (String, String) {
    let ground = Ground {
        layout,
        style: world.legend.style(Subject::Board),
        color: paint::of_board(world),
    };
    let geometry = layout.geometry;
    let has_lines = ground.style.shape.is_some_and(|shape| shape != Shape::Hex);
    if geometry.has_paths() || (has_lines && geometry.is_shaped()) {
        return (ground.paths(), String::new());
    }
    if layout.is_hexagonal {
        let goals: String = world
            .players
            .iter()
            .filter_map(|player| ground.goals(world, player))
            .collect();
        return (goals + &ground.hexagons(), String::new());
    }
    let under = if has_lines {
        ground.lines()
    } else {
        ground.squares()
    };
    // A fence may lie on the border, and is then drawn over it.
    if world.legend.fences.is_empty() {
        (under, ground.border())
    } else {
        (under + &ground.border(), String::new())
    }
}

impl Ground<'_> {
    /// The cells of one of that many colours, no two of them side by side.
    fn cells(&self, colors: u32, nth: u32) -> String {
        let geometry = self.layout.geometry;
        let is_nth = |&index: &Index| {
            let (column, line) = geometry.coordinates(index);
            (column + geometry.height - line) % colors == nth
        };
        geometry
            .indices()
            .filter(is_nth)
            .map(|index| self.layout.outline(index))
            .collect()
    }

    fn plate(&self, rounding: u32) -> String {
        let (across, down) = self.layout.size();
        format!(
            "<rect width=\"{across}\" height=\"{down}\" rx=\"{rounding}\" fill=\"{}\"/>\n",
            self.color.css
        )
    }

    fn hexagons(&self) -> String {
        let colors = if self.style.checkered { 3 } else { 1 };
        let stroke = mixed(&self.color, 0, 45);
        let path = |nth| {
            let fill = if nth == 0 {
                self.color.css.clone()
            } else {
                mixed(&self.color, 255, 30 * nth)
            };
            format!(
                "<path d=\"{}\" fill=\"{fill}\" stroke=\"{stroke}\"/>\n",
                self.cells(colors, nth)
            )
        };
        (0..colors).map(path).collect()
    }

    fn squares(&self) -> String {
        let lines = mixed(&self.color, 0, 25);
        let has_holes = self.layout.geometry.has_holes();
        let base = if has_holes {
            let stroke = if self.style.checkered { "none" } else { &lines };
            format!(
                "<path d=\"{}\" fill=\"{}\" stroke=\"{stroke}\"/>\n",
                self.cells(1, 0),
                self.color.css
            )
        } else {
            self.plate(0)
        };
        match () {
            _ if self.style.checkered => {
                format!(
                    "{base}<path d=\"M0 0{}\" fill=\"{}\"/>\n",
                    self.cells(2, 0),
                    mixed(&self.color, 255, 60)
                )
            }
            _ if has_holes => base,
            _ => format!(
                "{base}<path d=\"M0 0{}\" stroke=\"{lines}\"/>\n",
                self.grid(1, 0)
            ),
        }
    }

    fn lines(&self) -> String {
        format!(
            "{}<path d=\"{}\" stroke=\"{}\"/>\n",
            self.plate(0),
            self.grid(0, 24),
            Paint::from(&self.color).ink
        )
    }

    fn grid(&self, first: i64, inset: i64) -> String {
        let (across, down) = self.layout.size();
        let geometry = self.layout.geometry;
        let verticals = (first..geometry.width.into())
            .map(|n| format!("M{} {inset}V{}", n * 48 + inset, down - inset));
        let horizontals = (first..geometry.height.into())
            .map(|n| format!("M{inset} {}H{}", n * 48 + inset, across - inset));
        verticals.chain(horizontals).collect()
    }

    /// A point for each cell, and a line for each step that does not go round the board.
    fn paths(&self) -> String {
        let geometry = self.layout.geometry;
        let lattice = geometry.lattice();
        let dirs = if geometry.has_paths() {
            lattice.around()
        } else {
            lattice.orthogonal()
        };
        let mut lines = String::new();
        let mut points = String::new();
        for from in geometry.indices() {
            let (x, y) = self.layout.middle(from);
            points += &format!("M{x} {y}h0");
            for to in dirs[..dirs.len() / 2]
                .iter()
                .filter_map(|&dir| geometry.walk(from, dir).unwrapped().next())
            {
                let (u, v) = self.layout.middle(to);
                lines += &format!("M{x} {y}L{u} {v}");
            }
        }
        let ink = if Paint::from(&self.color).ink == paint::INK {
            mixed(&self.color, 0, 70)
        } else {
            mixed(&self.color, 255, 80)
        };
        let stroke = |path: &str, width: u32| {
            format!(
                "<path d=\"{path}\" stroke=\"{ink}\" stroke-width=\"{width}\" stroke-linecap=\"round\"/>\n"
            )
        };
        self.plate(8) + &stroke(&lines, 3) + &stroke(&points, 13)
    }

    fn border(&self) -> String {
        let geometry = self.layout.geometry;
        if !geometry.has_holes() {
            let (across, down) = self.layout.size();
            return format!("<rect width=\"{across}\" height=\"{down}\" {BORDER}/>\n");
        }
        let mut path = String::new();
        for index in geometry.indices() {
            for side in Lattice::Squares.sides() {
                if !geometry.contains(geometry.beside(geometry.cell(index), side.dir())) {
                    path += &self.layout.side(index, side);
                }
            }
        }
        format!("<path d=\"{path}\" {BORDER}/>\n")
    }

    /// A rhombus has no plain up or left, so a player's colour lines the two sides that its
    /// `forward` runs between.
    fn goals(&self, world: &World, player: &Player) -> Option<String> {
        let geometry = self.layout.geometry;
        if matches!(geometry.outline, Outline::Hexagon | Outline::Triangle) || geometry.has_holes()
        {
            return None;
        }
        let right = i64::from(geometry.width) - 1;
        let bottom = i64::from(geometry.height) - 1;
        let side = |from: (i64, i64), to: (i64, i64), (dx, dy): (i64, i64)| {
            let [(x, y), (u, v)] =
                [from, to].map(|(column, line)| self.layout.middle_at(column, line));
            format!("M{} {}L{} {}", x + dx, y + dy, u + dx, v + dy)
        };
        let path = match player.forward? {
            Dir { right: 0, .. } => {
                side((0, 0), (right, 0), (0, -22)) + &side((0, bottom), (right, bottom), (0, 22))
            }
            Dir { up: 0, .. } => {
                side((0, 0), (0, bottom), (-19, 11)) + &side((right, 0), (right, bottom), (19, -11))
            }
            _ => return None,
        };
        let color = paint::of_piece(world, player.piece).fill;
        Some(format!(
            "<path d=\"{path}\" stroke=\"{color}\" stroke-width=\"18\" stroke-linecap=\"round\"/>\n"
        ))
    }
}
