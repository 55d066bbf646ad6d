//! A pattern of Life, set on the grid that its rule names, or else in the middle of a board with
//! room round it.

pub(super) mod cells;
pub(super) mod lif;
pub(super) mod rle;
mod rule;

use std::ops::Range;

use super::{Imported, ImportedRecord, Unread, damaged, unsupported};
use crate::base::limits;
use crate::model::grid::Cell;
use rule::{Grid, LifeRule};

/// The least that is left empty on each side, where the largest board allows.
const ROOM: i64 = 16;
const LARGEST: i64 = limits::BOARD_AREA.most.isqrt() as i64;

/// Columns grow to the right and rows downwards. On a grid, 0 is the middle.
#[derive(Default)]
pub(super) struct Pattern {
    title: String,
    notes: Vec<String>,
    /// The row of each run of live cells, and its columns.
    runs: Vec<(i64, Range<i64>)>,
    /// The columns and the rows that the runs reach.
    extent: [Range<i64>; 2],
    rule: LifeRule,
}

type Read = Result<Pattern, Unread>;

impl Pattern {
    fn note(&mut self, name: Option<&str>, note: &str) {
        match name {
            Some(name) if self.title.is_empty() => self.title = name.into(),
            _ => self.notes.extend(
                note.lines()
                    .map(str::trim)
                    .filter(|line| !line.is_empty())
                    .map(Into::into),
            ),
        }
    }

    fn add(&mut self, columns: Range<i64>, row: i64, place: Range<usize>) -> Result<(), Unread> {
        let most = if self.rule.grid.is_some() {
            LARGEST
        } else {
            LARGEST - 2
        };
        for (extent, more) in self.extent.iter_mut().zip([columns.clone(), row..row + 1]) {
            *extent = if extent.is_empty() {
                more
            } else {
                extent.start.min(more.start)..extent.end.max(more.end)
            };
            if length(extent) > most {
                return unsupported(
                    format!("it is too large: a pattern is at most {most} cells along a side"),
                    place,
                );
            }
        }
        match self.runs.last_mut() {
            Some(last) if (last.0, last.1.end) == (row, columns.start) => last.1.end = columns.end,
            _ => self.runs.push((row, columns)),
        }
        Ok(())
    }

    /// A row of a picture, whose text is at `offset`, and whose first cell is in column `left`.
    fn add_row(
        &mut self,
        (offset, line): (usize, &str),
        left: i64,
        row: i64,
    ) -> Result<(), Unread> {
        for (column, (at, c)) in (left..).zip(line.char_indices()) {
            let place = offset + at..offset + at + c.len_utf8();
            match c {
                '.' => {}
                'O' | 'o' | '*' => self.add(column..column + 1, row, place)?,
                _ => return damaged(format!("`{c}` is not `.`, `O` or `*`"), place),
            }
        }
        Ok(())
    }

    /// The columns and the rows of the board.
    fn board(&self) -> Result<[Range<i64>; 2], Unread> {
        let side = length(&self.extent[0]).max(length(&self.extent[1]));
        let roomy = (side + 2 * ROOM.max(side / 4)).min(LARGEST);
        let axis = |axis: usize| {
            let extent = &self.extent[axis];
            let Some(Grid { sides, place, .. }) =
                self.rule.grid.as_ref().filter(|grid| grid.sides[axis] > 0)
            else {
                let start = extent.start - (roomy - length(extent)) / 2;
                return Ok(start..start + roomy);
            };
            let start = -(sides[axis] / 2);
            let board = start..start + sides[axis];
            if extent.start < board.start || extent.end > board.end {
                return damaged(
                    "it has cells outside the grid that its rule gives",
                    place.clone(),
                );
            }
            Ok(board)
        };
        Ok([axis(0)?, axis(1)?])
    }

    /// What follows `use`.
    fn game(&self, width: i64, height: i64) -> String {
        let wraps = self.rule.grid.as_ref().is_none_or(|grid| grid.wraps);
        // On so thin a torus, one cell is a neighbour in several directions.
        let is_thin = wraps && width.min(height) < 3;
        let mut game = if wraps && width == height && !is_thin {
            format!("life with size = {width}")
        } else {
            format!(
                "life\nboard {width}x{height} {}",
                if wraps { "wrap" } else { "no wrap" }
            )
        };
        if is_thin || !self.rule.is_conways() {
            let neighbours = if is_thin {
                "[d for d in around if c + d in alive]"
            } else {
                "alive & c + around"
            };
            let [born, survives] = [&self.rule.births, &self.rule.survivals].map(|counts| {
                if counts.is_empty() {
                    "false".into()
                } else {
                    format!("neighbours in {counts:?}")
                }
            });
            game += &format!(
                "\n\nredefine fn lives(c: cell) -> bool {{\n  let neighbours = count({neighbours})\n  \
                 if c in alive {{ {survives} }} else {{ {born} }}\n}}"
            );
        }
        game
    }
}

fn length(range: &Range<i64>) -> i64 {
    range.end - range.start
}

/// `12 -3` or `12,-3`. Each is small enough to be added to without overflow.
fn coordinates(text: &str) -> Option<[i64; 2]> {
    let words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let numbers = words.map(|word| {
        word.parse()
            .ok()
            .filter(|number: &i64| number.unsigned_abs() < 1 << 60)
    });
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// In reading order, with those that touch or overlap made one.
fn merged(mut runs: Vec<(i64, Range<i64>)>) -> Vec<(i64, Range<i64>)> {
    runs.sort_by_key(|(row, columns)| (*row, columns.start));
    runs.dedup_by(|next, kept| {
        let touches = next.0 == kept.0 && next.1.start <= kept.1.end;
        if touches {
            kept.1.end = kept.1.end.max(next.1.end);
        }
        touches
    });
    runs
}

/// What follows `use`, and the record.
pub(super) fn script(pattern: Read) -> (String, Imported) {
    let ([columns, rows], pattern) =
        match pattern.and_then(|pattern| Ok((pattern.board()?, pattern))) {
            Ok(placed) => placed,
            Err(refusal) => return ("life".into(), Err(refusal)),
        };
    let game = pattern.game(length(&columns), length(&rows));
    let Pattern {
        title, notes, runs, ..
    } = pattern;
    let runs = merged(runs);
    let cell = |column: i64, row: i64| Cell {
        col: (column - columns.start + 1) as u32,
        row: (rows.end - row) as u32,
    };

    let mut setup = vec!["clear all".to_owned()];
    for row in runs.chunk_by(|a, b| a.0 == b.0) {
        let (long, short): (Vec<_>, Vec<_>) = row.iter().partition(|run| length(&run.1) > 8);
        let cells: Vec<String> = short
            .iter()
            .flat_map(|(row, columns)| columns.clone().map(|column| cell(column, *row).to_string()))
            .collect();
        setup.extend(
            cells
                .chunks(16)
                .map(|cells| format!("put alive at [{}]", cells.join(", "))),
        );
        setup.extend(long.iter().map(|(row, columns)| {
            format!(
                "put alive at {}..{}",
                cell(columns.start, *row),
                cell(columns.end - 1, *row)
            )
        }));
    }
    let checks = vec![format!(
        "expect count(alive) == {}",
        runs.iter().map(|run| length(&run.1)).sum::<i64>()
    )];
    let warning = notes
        .iter()
        .any(|note| rle::is_header(note))
        .then(|| "another pattern follows its `!`, and is not read".into());
    (
        game,
        Ok(ImportedRecord {
            title,
            setup,
            checks,
            unused: notes,
            warning,
            is_whole: false,
        }),
    )
}
