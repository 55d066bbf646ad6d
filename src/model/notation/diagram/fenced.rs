//! Diagrams with fences, as mazes are typed. The `+` at the corners say where each cell and each
//! side lies.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{Diagram, DiagramReader, Fault, TextLine, lettered_columns};
use crate::base::diagnostic::{Code, Problem};
use crate::base::{limits, wording};
use crate::model::grid::{Fence, Geometry, Index, Lattice, Side};
use crate::model::notation::frame::{self, POST};

/// The part of a line that starts in some columns of the screen.
fn within<'t>((start, line): TextLine<'t>, columns: &Range<isize>) -> TextLine<'t> {
    let mut column = 0;
    let mut bytes = None::<Range<usize>>;
    for (at, symbol) in line.grapheme_indices(true) {
        if column >= columns.end {
            break;
        }
        if column >= columns.start {
            bytes.get_or_insert(at..at).end = at + symbol.len();
        }
        column += symbol.width() as isize;
    }
    let bytes = bytes.unwrap_or(line.len()..line.len());
    (start + bytes.start, &line[bytes])
}

/// The columns of each run of posts.
fn posts(line: &str) -> Vec<Range<isize>> {
    let mut posts = Vec::<Range<isize>>::new();
    let mut column = 0;
    for symbol in line.graphemes(true) {
        match posts.last_mut() {
            _ if symbol != POST => {}
            Some(last) if last.end == column => last.end += 1,
            _ => posts.push(column..column + 1),
        }
        column += symbol.width() as isize;
    }
    posts
}

fn fault(message: String, help: &str, (at, line): TextLine) -> Fault {
    (
        Problem::new(Code::BadDiagram, message).help(help),
        at..at + line.len(),
    )
}

impl DiagramReader<'_> {
    /// Its lines without the column letters, if the diagram has fences.
    pub(super) fn framed<'l, 't>(&self, lines: &'l [TextLine<'t>]) -> Option<&'l [TextLine<'t>]> {
        let has_posts =
            |line: &TextLine| line.1.trim().starts_with(POST) && line.1.trim().ends_with(POST);
        let first = lines
            .iter()
            .position(has_posts)
            .filter(|_| !self.legend.fences.is_empty())?;
        let last = lines.iter().rposition(has_posts)?;
        let is_label =
            |line: &TextLine| line.1.trim().is_empty() || lettered_columns(line.1).is_some();
        let could_be_bare = self.content(POST).is_some()
            && last + 1 - first <= self.board.height as usize
            && !self.auto;
        (last > first
            && !could_be_bare
            && lines[..first]
                .iter()
                .chain(&lines[last + 1..])
                .all(is_label))
        .then(|| &lines[first..=last])
    }

    pub(super) fn fenced(&self, lines: &[TextLine]) -> Result<Diagram, Fault> {
        let posts = posts(lines[0].1);
        let board = self.framed_board(lines, posts.len() - 1)?;
        // The columns of the screen that each column of the frame takes.
        let columns = |x: u32| match board.lattice() {
            Lattice::Squares if x.is_multiple_of(2) => posts[x as usize / 2].clone(),
            Lattice::Squares => posts[x as usize / 2].end..posts[x as usize / 2 + 1].start,
            Lattice::Hexagons => {
                let unit = (posts[1].start - posts[0].start) / 2;
                let start = posts[0].start + unit * x as isize;
                start..start + unit
            }
        };
        let mut diagram = Diagram::empty(board);
        for index in board.indices() {
            let (column, line) = board.coordinates(index);
            let (x, y) = frame::centre(board.lattice(), column, line);
            let shift = if board.lattice() == Lattice::Hexagons {
                2 * line
            } else {
                0
            };
            let part = |x: u32, y: u32, room: u32| {
                within(
                    lines[y as usize],
                    &(columns(x - room).start..columns(x + room).end),
                )
            };
            let (at, text) = part(
                x + shift,
                y,
                u32::from(board.lattice() == Lattice::Hexagons),
            );
            if !text.trim().is_empty() {
                diagram.put(
                    index,
                    self.entry(text.trim())
                        .map_err(|problem| (problem, at..at + text.len()))?,
                );
            }
            for side in board.lattice().sides() {
                let (x, y) = frame::beside(board.lattice(), (x + shift, y), side);
                self.read_side(part(x, y, 0), index, side, &mut diagram)?;
            }
        }
        Ok(diagram)
    }

    fn framed_board(&self, lines: &[TextLine], gaps: usize) -> Result<Geometry, Fault> {
        let help = "lines of `+` and fences take turns with rows of cells, as `print board` shows";
        let mut board = self.board;
        if self.auto {
            limits::BOARD_AREA
                .check(gaps * (lines.len() / 2))
                .map_err(|problem| (problem, 0..1))?;
            board = board.resized(gaps.max(1), lines.len() / 2);
        }
        let wanted = 2 * board.height as usize + 1;
        if lines.len() != wanted {
            let message = format!(
                "the diagram has {}, but with fences this board takes {wanted}",
                wording::counted(lines.len(), "line")
            );
            return Err(fault(message, help, lines[lines.len() - 1]));
        }
        let wanted = if board.lattice() == Lattice::Hexagons {
            2 * board.width
        } else {
            board.width
        } as usize
            + 1;
        if gaps + 1 != wanted {
            return Err(fault(
                format!(
                    "this line has {} `+`, but the board takes {wanted}",
                    gaps + 1
                ),
                help,
                lines[0],
            ));
        }
        let is_askew = |line: &&TextLine| posts(line.1) != posts(lines[0].1);
        match lines
            .iter()
            .step_by(2)
            .find(is_askew)
            .filter(|_| board.lattice() == Lattice::Squares)
        {
            Some(&askew) => Err(fault(
                "the `+` of this line are not under those of the first".into(),
                help,
                askew,
            )),
            None => Ok(board),
        }
    }

    fn read_side(
        &self,
        (start, text): TextLine,
        index: Index,
        side: Side,
        diagram: &mut Diagram,
    ) -> Result<(), Fault> {
        for (at, symbol) in text
            .grapheme_indices(true)
            .filter(|(_, symbol)| !symbol.trim().is_empty())
        {
            let Some(fence) = self.legend.fence_drawn_as(symbol) else {
                let known = (0..self.legend.fences.len() as u8).map(Fence);
                let known = known.map(|fence| {
                    format!(
                        "`{}` {}",
                        self.legend.fence_symbol(fence, self.board.lattice(), side),
                        self.legend.fence_name(fence)
                    )
                });
                let help = format!(
                    "a side holds a space or a fence: {}",
                    wording::listed(known, 16)
                );
                return Err(fault(
                    format!("`{}` is not a fence", wording::clip(symbol, 8)),
                    &help,
                    (start + at, symbol),
                ));
            };
            diagram
                .fences
                .entry(index)
                .or_default()
                .set(fence, side, true);
            if let Some(neighbour) = diagram.geometry.step(index, side.dir()) {
                diagram
                    .fences
                    .entry(neighbour)
                    .or_default()
                    .set(fence, side.opposite(), true);
            }
        }
        Ok(())
    }
}
