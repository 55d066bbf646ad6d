//! Which cells a board has, and which are joined.

use std::collections::BTreeMap;

use super::{Cell, Index, Lattice};

/// A board's outline, before any hole is cut.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Outline {
    Rectangle,
    Rhombus,
    Hexagon,
    Triangle,
}

impl Outline {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rectangle => "rectangle",
            Self::Rhombus => "rhombus",
            Self::Hexagon => "hexagon",
            Self::Triangle => "triangle",
        }
    }

    /// How many columns or rows a board has whose side is that long.
    pub fn across(self, side: i64) -> i64 {
        if self == Self::Hexagon {
            side.saturating_add(side - 1)
        } else {
            side
        }
    }

    pub fn can_wrap(self) -> bool {
        matches!(self, Self::Rectangle | Self::Rhombus)
    }
}

/// For each cell of a path, the next along each of [`Dir::AROUND`].
pub(super) type Joins = BTreeMap<Index, [Option<Index>; 8]>;

/// Cells are numbered through the rectangle round the board, so a hole keeps its index.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Topology {
    pub width: u32,
    pub height: u32,
    /// Row 1 is at the top.
    pub rows_down: bool,
    pub wrap: bool,
    pub outline: Outline,
    /// A bit for each cell that is there, unless all are.
    pub(super) present: Option<Vec<u64>>,
    pub(super) joins: Option<Joins>,
}

/// Why some paths make no board.
pub(crate) enum BadPath {
    OffBoard(Cell),
    Crooked(Cell, Cell),
    /// A cell, and two that it would be joined to in one direction.
    Forked(Cell, [Cell; 2]),
}

impl Topology {
    pub const fn rectangle(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            rows_down: false,
            wrap: false,
            outline: Outline::Rectangle,
            present: None,
            joins: None,
        }
    }

    /// `width` and `height` are those of the rectangle round it.
    pub fn new(outline: Outline, width: u32, height: u32, rows_down: bool, wrap: bool) -> Self {
        let whole = Self {
            outline,
            rows_down,
            wrap,
            ..Self::rectangle(width, height)
        };
        if outline.can_wrap() {
            return whole;
        }
        whole.keeping(|index| whole.encloses((index % width).into(), (index / width).into()))
    }

    pub fn lattice(&self) -> Lattice {
        if self.outline == Outline::Rectangle {
            Lattice::Squares
        } else {
            Lattice::Hexagons
        }
    }

    #[inline(always)]
    pub fn has_holes(&self) -> bool {
        self.present.is_some()
    }

    #[inline(always)]
    #[cfg(feature = "native")]
    pub fn present(&self) -> Option<&[u64]> {
        self.present.as_deref()
    }

    pub fn has_paths(&self) -> bool {
        self.joins.is_some()
    }

    /// Whether a direction moves every cell by the same number of places in reading order.
    pub fn has_even_steps(&self) -> bool {
        !self.wrap && !self.has_paths()
    }

    /// Whether it is anything but a whole rectangle of squares.
    pub fn is_shaped(&self) -> bool {
        self.has_holes() || self.has_paths() || self.outline != Outline::Rectangle
    }

    /// Whether an index of the rectangle is a cell, and not a hole.
    #[inline(always)]
    pub fn has(&self, index: Index) -> bool {
        self.present
            .as_ref()
            .is_none_or(|words| words[index as usize / 64] >> (index % 64) & 1 != 0)
    }

    /// Whether a column and a line, from 0, are inside the outline.
    pub(super) fn encloses(&self, column: i64, line: i64) -> bool {
        let width = i64::from(self.width);
        let is_in_rectangle =
            (0..width).contains(&column) && (0..self.height.into()).contains(&line);
        is_in_rectangle
            && match self.outline {
                Outline::Rectangle | Outline::Rhombus => true,
                Outline::Hexagon => (column + line + 1 - width).abs() <= width / 2,
                Outline::Triangle => column + line < width,
            }
    }

    /// The same with only some of its cells, and the joins between those.
    pub fn keeping(&self, keep: impl Fn(Index) -> bool) -> Self {
        let size = self.width * self.height;
        let mut present = vec![0; size.div_ceil(64) as usize];
        let mut count = 0;
        for index in (0..size).filter(|&index| self.has(index) && keep(index)) {
            present[index as usize / 64] |= 1 << (index % 64);
            count += 1;
        }
        let mut joins = self.joins.clone();
        if let Some(joins) = &mut joins {
            joins.retain(|&index, _| keep(index));
            for next in joins.values_mut().flatten() {
                next.take_if(|next| !keep(*next));
            }
        }
        Self {
            present: (count < size).then_some(present),
            joins,
            ..*self
        }
    }
}
