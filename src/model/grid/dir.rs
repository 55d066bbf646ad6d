//! Directions, which are vectors.

use std::fmt;

/// A step as seen on the diagram, whichever way the rows are numbered.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(C)]
pub(crate) struct Dir {
    pub right: i32,
    pub up: i32,
}

const fn dir(right: i32, up: i32) -> Dir {
    Dir { right, up }
}

impl Dir {
    pub const ZERO: Self = dir(0, 0);
    pub const T: Self = dir(0, 1);
    pub const R: Self = dir(1, 0);
    pub const B: Self = dir(0, -1);
    pub const L: Self = dir(-1, 0);
    pub const ORTHOGONAL: [Self; 4] = [Self::T, Self::R, Self::B, Self::L];
    pub const DIAGONAL: [Self; 4] = [dir(1, 1), dir(1, -1), dir(-1, -1), dir(-1, 1)];
    /// Clockwise from the top. The first four are one of each line's two ways.
    pub const AROUND: [Self; 8] = [
        Self::T,
        dir(1, 1),
        Self::R,
        dir(1, -1),
        Self::B,
        dir(-1, -1),
        Self::L,
        dir(-1, 1),
    ];
    /// The names of [`Self::AROUND`], then the words for [`Self::ORTHOGONAL`].
    pub const NAMES: [&str; 12] = [
        "T", "RT", "R", "RB", "B", "LB", "L", "LT", "up", "right", "down", "left",
    ];

    /// The direction that a script means by this name.
    pub fn named(name: &str) -> Option<Self> {
        let at = Self::NAMES.iter().position(|&known| known == name)?;
        Some(if at < 8 {
            Self::AROUND[at]
        } else {
            Self::ORTHOGONAL[at - 8]
        })
    }

    /// The direction that data means by this word: either case, and `u` and `d` too.
    #[inline(always)]
    pub fn parse(word: &[u8]) -> Option<Self> {
        /// The place of each byte among the letters, from 1.
        const PLACES: [u8; 256] = {
            let mut places = [0; 256];
            let mut n = 0;
            while n < 12 {
                places[b"rltbudRLTBUD"[n] as usize] = n as u8 % 6 + 1;
                n += 1;
            }
            places
        };
        /// By the places of a first letter, and of a second if there is one.
        const SHORT: [[Option<Dir>; 8]; 8] = {
            let mut short = [[None; 8]; 8];
            let alone = [Dir::R, Dir::L, Dir::T, Dir::B, Dir::T, Dir::B];
            let mut n = 0;
            while n < 6 {
                short[n + 1][7] = Some(alone[n]);
                if n < 4 {
                    short[n / 2 + 1][n % 2 + 3] = Some(Dir {
                        right: alone[n / 2].right,
                        up: alone[n % 2 + 2].up,
                    });
                }
                n += 1;
            }
            short
        };
        let long = || {
            let at = Self::NAMES[8..]
                .iter()
                .position(|name| name.as_bytes().eq_ignore_ascii_case(word))?;
            Some(Self::ORTHOGONAL[at])
        };
        // The length of a short one cannot be foreseen, so there is no branch on it.
        let place = |letter: &u8| usize::from(PLACES[usize::from(*letter)]);
        let second = place(word.last()?) | (7 * usize::from(word.len() == 1));
        SHORT[place(word.first()?) % 8][second % 8]
            .filter(|_| word.len() <= 2)
            .or_else(long)
    }

    /// An arrow, or the initial of a side or of a point of the compass.
    pub fn of_character(character: char) -> Option<Self> {
        let at = ["^UTN", ">RE", "VDBS", "<LW"]
            .iter()
            .position(|known| known.contains(character.to_ascii_uppercase()))?;
        Some(Self::ORTHOGONAL[at])
    }

    /// `None` if a part does not fit. `i32::MIN` is left out, so that every direction has an
    /// opposite.
    pub fn new(right: i64, up: i64) -> Option<Self> {
        let part = |n: i64| i32::try_from(n).ok().filter(|&n| n != i32::MIN);
        Some(dir(part(right)?, part(up)?))
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        Self::new(
            i64::from(self.right) + i64::from(other.right),
            i64::from(self.up) + i64::from(other.up),
        )
    }

    pub fn times(self, n: i64) -> Option<Self> {
        Self::new(
            i64::from(self.right).checked_mul(n)?,
            i64::from(self.up).checked_mul(n)?,
        )
    }

    pub fn opposite(self) -> Self {
        dir(-self.right, -self.up)
    }

    /// Which of [`Self::AROUND`] it is a multiple of, and by how much.
    pub fn in_steps(self) -> Option<(usize, u32)> {
        let unit = dir(self.right.signum(), self.up.signum());
        let steps = self.right.abs().max(self.up.abs());
        let way = Self::AROUND.iter().position(|&known| known == unit)?;
        (unit.times(steps.into()) == Some(self)).then_some((way, steps as u32))
    }
}

impl fmt::Display for Dir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let multiple = |d: Dir| {
            let unit = dir(d.right.signum(), d.up.signum());
            let name = Self::NAMES[Self::AROUND
                .iter()
                .position(|&known| known == unit)
                .unwrap_or(0)];
            match d.right.abs().max(d.up.abs()) {
                1 => name.to_owned(),
                n => format!("{n} * {name}"),
            }
        };
        if self.right == 0 || self.up == 0 || self.right.abs() == self.up.abs() {
            f.write_str(&multiple(*self))
        } else if self.up == -1 {
            // With a piece called B, `B + 2 * R` would read back as the cells beside it.
            write!(f, "{} + B", multiple(dir(self.right, 0)))
        } else {
            write!(
                f,
                "{} + {}",
                multiple(dir(0, self.up)),
                multiple(dir(self.right, 0))
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Dir;

    #[test]
    fn short_words_are_read_by_their_names() {
        let named = |word: &[u8]| match &word.to_ascii_uppercase()[..] {
            b"U" | b"UP" => Some(Dir::T),
            b"D" => Some(Dir::B),
            upper => Dir::named(str::from_utf8(upper).ok()?),
        };
        for [first, second] in (0..=u16::MAX).map(u16::to_le_bytes) {
            for word in [&[][..], &[first], &[first, second]] {
                assert_eq!(Dir::parse(word), named(word), "{word:?}");
            }
        }
        assert_eq!(
            [&b"Left"[..], b"DOWN", b"RTL"].map(Dir::parse),
            [Some(Dir::L), Some(Dir::B), None]
        );
    }
}
