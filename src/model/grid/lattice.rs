//! The shape of a cell, which settles its neighbours and how a direction turns.

use super::Dir;

/// Hexagons lie as squares would if each line were half a cell to the right of the one above.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Lattice {
    Squares,
    Hexagons,
}

const fn dir(right: i32, up: i32) -> Dir {
    Dir { right, up }
}

const HEXAGON_DIAGONALS: [Dir; 6] = [
    dir(1, 2),
    dir(2, 1),
    dir(1, -1),
    dir(-1, -2),
    dir(-2, -1),
    dir(-1, 1),
];

/// A side of a cell. A square has four of a hexagon's six.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Side(pub u8);

impl Side {
    /// Clockwise from the top.
    const DIRS: [Dir; 6] = [Dir::T, dir(1, 1), Dir::R, Dir::B, dir(-1, -1), Dir::L];
    pub const COUNT: usize = 6;

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    pub fn dir(self) -> Dir {
        Self::DIRS[usize::from(self.0)]
    }

    pub fn opposite(self) -> Self {
        Self((self.0 + 3) % 6)
    }
}

impl Lattice {
    /// Clockwise from the top, so the first half has one of each line's two ways.
    pub fn around(self) -> &'static [Dir] {
        match self {
            Self::Squares => &Dir::AROUND,
            Self::Hexagons => &Side::DIRS,
        }
    }

    pub fn orthogonal(self) -> &'static [Dir] {
        match self {
            Self::Squares => &Dir::ORTHOGONAL,
            Self::Hexagons => &Side::DIRS,
        }
    }

    pub fn diagonal(self) -> &'static [Dir] {
        match self {
            Self::Squares => &Dir::DIAGONAL,
            Self::Hexagons => &HEXAGON_DIAGONALS,
        }
    }

    /// The side that a step crosses.
    pub fn side(self, dir: Dir) -> Option<Side> {
        Side::all()
            .find(|side| side.dir() == dir)
            .filter(|_| self.orthogonal().contains(&dir))
    }

    pub fn sides(self) -> impl Iterator<Item = Side> + Clone {
        Side::all().filter(move |side| self.orthogonal().contains(&side.dir()))
    }

    /// Turned clockwise by quarters or sixths. `None` if that does not fit.
    pub fn rotate(self, dir: Dir, turns: i64) -> Option<Dir> {
        let mut right = i64::from(dir.right);
        let mut up = i64::from(dir.up);
        for _ in 0..turns.rem_euclid(self.orthogonal().len() as i64) {
            (right, up) = (up, self.slant() * up - right);
        }
        Dir::new(right, up)
    }

    /// Left for right.
    fn mirror(self, dir: Dir) -> Option<Dir> {
        Dir::new(
            self.slant() * i64::from(dir.up) - i64::from(dir.right),
            dir.up.into(),
        )
    }

    /// In half cells.
    fn slant(self) -> i64 {
        (self == Self::Hexagons).into()
    }

    /// Its rotations, then those of its mirror image, whether or not they differ.
    pub fn images(self, dir: Dir) -> Option<Vec<Dir>> {
        let turns = 0..self.orthogonal().len() as i64;
        let starts = [dir, self.mirror(dir)?];
        starts
            .into_iter()
            .flat_map(|dir| turns.clone().map(move |turns| self.rotate(dir, turns)))
            .collect()
    }

    /// The distinct ones among [`Self::images`].
    pub fn symmetries(self, dir: Dir) -> Option<Vec<Dir>> {
        let mut found = Vec::new();
        for image in self.images(dir)? {
            if !found.contains(&image) {
                found.push(image);
            }
        }
        Some(found)
    }

    /// The fewest steps of `orthogonal` that add up to a direction.
    pub fn length(self, dir: Dir) -> i64 {
        let [right, up] = [dir.right, dir.up].map(i64::from);
        match self {
            Self::Squares => right.abs() + up.abs(),
            Self::Hexagons => right.abs().max(up.abs()).max((right - up).abs()),
        }
    }
}
