//! The colours of pieces, marks and the board.

use crate::engine::world::World;
use crate::model::grid::Fence;
use crate::model::grid::{Mark, Piece};
use crate::model::notation::{Color, Subject};

/// A fill, an outline, and the colour of text on it.
#[derive(Clone, PartialEq)]
pub(super) struct Paint {
    pub fill: String,
    pub outline: String,
    pub ink: &'static str,
}

pub(super) const INK: &str = "#1d2025";
const DARK: [&str; 3] = [INK, "#000", "#fff"];
const LIGHT: [&str; 3] = ["#f8f6f0", "#8d8a80", INK];
const OTHERS: [[&str; 3]; 6] = [
    ["#c8452f", "#7d2415", "#fff"],
    ["#2f6fc8", "#1a4180", "#fff"],
    ["#e8b53a", "#8f6a12", INK],
    ["#7d4fb8", "#4b2b75", "#fff"],
    ["#22907f", "#11564b", "#fff"],
    ["#c9578f", "#812c57", "#fff"],
];

impl From<[&'static str; 3]> for Paint {
    fn from([fill, outline, ink]: [&'static str; 3]) -> Self {
        Self {
            fill: fill.into(),
            outline: outline.into(),
            ink,
        }
    }
}

impl From<&Color> for Paint {
    fn from(color: &Color) -> Self {
        let [red, green, blue] = color.rgb.map(u32::from);
        let brightness = (299 * red + 587 * green + 114 * blue) / 1000;
        let outline = if brightness < 25 {
            mixed(color, 255, 35)
        } else {
            mixed(color, 0, 45)
        };
        Self {
            fill: color.css.clone(),
            outline,
            ink: if brightness > 140 { INK } else { "#fff" },
        }
    }
}

/// A colour with some per cent of a grey in it.
pub(super) fn mixed(color: &Color, grey: u32, share: u32) -> String {
    let [red, green, blue] = color
        .rgb
        .map(|part| (u32::from(part) * (100 - share) + grey * share) / 100);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn styled(world: &World, subject: Subject) -> Option<Paint> {
    world.legend.style(subject).color.as_ref().map(Paint::from)
}

/// The colour that a piece is named for.
pub(super) fn named(world: &World, piece: Piece) -> Option<Paint> {
    match world.legend.piece_name(piece).to_lowercase().as_str() {
        "b" | "black" => Some(DARK.into()),
        "w" | "white" => Some(LIGHT.into()),
        name => Color::read(name).as_ref().map(Paint::from),
    }
}

/// A player's pieces are discs, and so is one called black or white.
pub(super) fn is_disc(world: &World, piece: Piece) -> bool {
    let owner = world.legend.owner(piece);
    world.player_of(owner).is_some()
        || named(world, owner).is_some_and(|paint| paint == DARK.into() || paint == LIGHT.into())
}

/// Its own, or else its owner's. Players with neither a style nor a colour's name take the colours
/// that are left.
pub(super) fn of_piece(world: &World, piece: Piece) -> Paint {
    let owner = world.legend.owner(piece);
    let chosen = |piece| styled(world, Subject::Piece(piece)).or_else(|| named(world, piece));
    let left_over = || {
        let place = world
            .players
            .iter()
            .filter(|player| chosen(player.piece).is_none())
            .position(|player| player.piece == owner)?;
        let free = [DARK, LIGHT].map(Paint::from).into_iter().filter(|paint| {
            world
                .players
                .iter()
                .all(|player| chosen(player.piece).as_ref() != Some(paint))
        });
        free.chain(OTHERS.into_iter().map(Paint::from).cycle())
            .nth(place)
    };
    let own = styled(world, Subject::Piece(piece))
        .or_else(|| chosen(owner))
        .or_else(left_over);
    own.unwrap_or_else(|| OTHERS[piece.number() % OTHERS.len()].into())
}

pub(super) fn of_mark(world: &World, mark: Mark) -> Paint {
    styled(world, Subject::Mark(mark))
        .unwrap_or_else(|| OTHERS[usize::from(mark.0) % OTHERS.len()].into())
}

pub(super) fn of_fence(world: &World, fence: Fence) -> Paint {
    let usual = usize::from(fence.0)
        .checked_sub(1)
        .map_or(["#5a3515", "#2e1a09", "#fff"], |n| OTHERS[n % OTHERS.len()]);
    styled(world, Subject::Fence(fence)).unwrap_or_else(|| usual.into())
}

/// Green under discs, unless one of those is green too, or there are fences to be seen.
pub(super) fn of_board(world: &World) -> Color {
    let style = world.legend.style(Subject::Board);
    let discs = || {
        world
            .legend
            .each_piece()
            .filter(|&piece| is_disc(world, piece))
    };
    let is_green = |piece| {
        Color::read(&of_piece(world, piece).fill).is_some_and(
            |Color {
                 rgb: [red, green, blue],
                 ..
             }| green > red && green > blue,
        )
    };
    let (css, rgb) = match () {
        _ if let Some(color) = &style.color => return color.clone(),
        _ if style.checkered => ("#b58863", [0xb5, 0x88, 0x63]),
        _ if style.shape.is_none()
            && world.legend.fences.is_empty()
            && discs().next().is_some()
            && !discs().any(is_green) =>
        {
            ("#35905f", [0x35, 0x90, 0x5f])
        }
        _ => ("#efe6d2", [0xef, 0xe6, 0xd2]),
    };
    Color {
        css: css.into(),
        rgb,
    }
}

/// A pale colour for a tile. It differs clearly between neighbouring numbers, and between doubles.
pub(super) fn of_number(number: i64) -> String {
    let size = number.unsigned_abs();
    let doublings = u64::from(size.checked_ilog2().unwrap_or(0));
    let rest = size.saturating_sub(1 << doublings) % 360;
    // Red would look like a mistake, so the commonest numbers keep clear of it.
    let start = if number > 1 {
        0
    } else {
        195 + 70 * u64::from(number < 1)
    };
    let hue = (start + 33 * doublings + 137 * rest) % 360;
    let lightness = if doublings % 2 == 0 && size > 1 {
        0.76
    } else {
        0.87
    };
    csscolorparser::Color::from_hsla(hue as f32, 0.75, lightness, 1.0)
        .to_css_hex()
        .to_string()
}
