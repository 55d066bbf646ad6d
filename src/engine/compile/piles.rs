//! What lies under the top pieces, as a plane for each binary digit of its kind at each depth.
//!
//! There are far more such planes than a move touches. So the graph only reads them, and a move's
//! program ends with its edits, which are made in place, a lane at a time.

use super::Bits;

/// Where the planes are among a position's registers: a depth's digits together, the lowest first.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(super) struct PilePlanes {
    pub first: usize,
    pub digits: usize,
    pub depths: usize,
}

/// A change under the top piece of a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum PileEdit {
    /// A piece comes just under the top.
    Bury,
    /// A piece comes to the bottom.
    Sink,
    /// So many go from just under the top to just under that of another cell.
    Transfer,
    /// So many go from just under the top. This one may be given many cells.
    Remove,
}

/// With the registers of its cell, of the other cell, and of its kind or its count.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct EditInstruction {
    pub edit: PileEdit,
    pub operands: [u32; 3],
}

/// A kind has no more binary digits than this.
const MOST_DIGITS: usize = 7;
/// A pile is taken out as a word for each digit.
pub(super) const MOST_DEPTHS: usize = 64;

/// For each digit, a bit for each depth.
#[derive(Clone, Copy, Default)]
struct Column([u128; MOST_DIGITS]);

impl Column {
    fn of(kind: u64) -> Self {
        Self(std::array::from_fn(|digit| (kind >> digit & 1).into()))
    }

    fn height(&self) -> usize {
        128 - self
            .0
            .iter()
            .fold(0, |all, digit| all | digit)
            .leading_zeros() as usize
    }

    fn over(self, under: Self) -> Self {
        let height = self.height();
        Self(std::array::from_fn(|digit| {
            self.0[digit] | under.0[digit] << height
        }))
    }

    /// The first so many, and the rest.
    fn split(self, count: u64) -> [Self; 2] {
        let count = count.min(MOST_DEPTHS as u64);
        [
            Self(self.0.map(|digit| digit & ((1 << count) - 1))),
            Self(self.0.map(|digit| digit >> count)),
        ]
    }
}

/// The piles of one lane.
struct Piles<'r, const W: usize, const L: usize> {
    registers: &'r mut [Bits<W, L>],
    planes: PilePlanes,
    lane: usize,
}

impl<const W: usize, const L: usize> Piles<'_, W, L> {
    fn word(&mut self, cell: usize, depth: usize, digit: usize) -> &mut u64 {
        &mut self.registers[self.planes.first + depth * self.planes.digits + digit].0[cell / 64]
            [self.lane]
    }

    /// Leaves nothing under the cell's top.
    fn take(&mut self, cell: usize) -> Column {
        let mut column = Column::default();
        for depth in 0..self.planes.depths {
            let mut any = 0;
            for digit in 0..self.planes.digits {
                let word = self.word(cell, depth, digit);
                let bit = *word >> (cell % 64) & 1;
                *word ^= bit << (cell % 64);
                column.0[digit] |= u128::from(bit) << depth;
                any |= bit;
            }
            if any == 0 {
                break;
            }
        }
        column
    }

    /// Under a top that has nothing there. `None` if it does not fit.
    fn put(&mut self, cell: usize, column: Column) -> Option<()> {
        let height = Some(column.height()).filter(|&height| height <= self.planes.depths)?;
        for depth in 0..height {
            for digit in 0..self.planes.digits {
                *self.word(cell, depth, digit) |=
                    ((column.0[digit] >> depth & 1) as u64) << (cell % 64);
            }
        }
        Some(())
    }

    fn edit(
        &mut self,
        edit: PileEdit,
        cell: usize,
        other: Option<usize>,
        number: u64,
    ) -> Option<()> {
        let old = self.take(cell);
        match (edit, other) {
            (PileEdit::Bury, _) => self.put(cell, Column::of(number).over(old)),
            (PileEdit::Sink, _) => self.put(cell, old.over(Column::of(number))),
            (PileEdit::Remove, _) | (PileEdit::Transfer, None) => {
                self.put(cell, old.split(number)[1])
            }
            (PileEdit::Transfer, Some(onto)) => {
                let [carried, left] = old.split(number);
                self.put(cell, left)?;
                let under = self.take(onto);
                self.put(onto, carried.over(under))
            }
        }
    }
}

fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(first)
    })
}

/// Makes the edits in those lanes. `None` if a pile outgrows its planes.
#[inline(never)]
pub(super) fn edit<const W: usize, const L: usize>(
    registers: &mut [Bits<W, L>],
    planes: PilePlanes,
    edits: &[EditInstruction],
    lanes: u64,
) -> Option<()> {
    let cells = |set: [u64; W]| (0..W).flat_map(move |w| ones(set[w]).map(move |bit| 64 * w + bit));
    for lane in ones(lanes).filter(|&lane| lane < L) {
        let mut piles = Piles {
            registers,
            planes,
            lane,
        };
        for &EditInstruction { edit, operands } in edits {
            let [at, other, number] = operands.map(|operand| {
                std::array::from_fn(|w| piles.registers[operand as usize].0[w][lane])
            });
            for cell in cells(at) {
                piles.edit(edit, cell, cells(other).next(), number[0])?;
            }
        }
    }
    Some(())
}
