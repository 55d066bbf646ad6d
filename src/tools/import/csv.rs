//! Othello games in a table: a row for each, with its moves in one column.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};

use super::othello::{self, Result};
use super::{Imported, ImportedRecord, damaged, is_remark, lines, transcript};

/// How many rows are looked at to find the column of moves.
const SAMPLE: usize = 20;

const SCORES: [&str; 2] = ["blackscore", "whitescore"];

/// A transcript may have commas too, but its first line is a game.
pub(super) fn is_likely(text: &str) -> bool {
    let first = lines(text).find(|(_, line)| !is_remark(line));
    first.is_some_and(|(_, line)| transcript::read(line).iter().all(|game| game.is_err()))
        && layout(text).is_some_and(|(delimiter, _)| {
            rows(text, delimiter)
                .take(3)
                .any(|(row, _)| row.len() > 1 || row.iter().any(names_moves))
        })
}

fn names_moves(heading: &str) -> bool {
    let key = othello::key(heading);
    othello::names_moves(&key) || (!heading.contains(' ') && key.ends_with("moves"))
}

/// Each row that is not blank, and where it stands.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (StringRecord, Range<usize>)> {
    let mut builder = ReaderBuilder::new();
    let mut reader = builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let rows = std::iter::from_fn(move || {
        let mut row = StringRecord::new();
        let start = reader.position().byte() as usize;
        reader.read_record(&mut row).ok().filter(|&more| more)?;
        let place = crate::base::text::range_in(
            text,
            text.get(start..reader.position().byte() as usize)?
                .trim_matches('\n'),
        );
        Some((row, place))
    });
    rows.filter(|(row, place)| {
        row.iter().any(|field| !field.is_empty()) && !text[place.clone()].starts_with("# ")
    })
}

/// The delimiter and the column that give the most games, and then the most columns.
fn layout(text: &str) -> Option<(u8, usize)> {
    let is_game = |field: &str| {
        othello::moves(field, 0).is_ok_and(|moves| moves.len() > 1 && moves[0] != othello::PASS)
    };
    let best = |delimiter| {
        let sample: Vec<_> = rows(text, delimiter)
            .take(SAMPLE)
            .map(|(row, _)| row)
            .collect();
        let width = sample.iter().map(StringRecord::len).max()?;
        let fit = |column| {
            let games = sample
                .iter()
                .filter_map(|row| row.get(column))
                .filter(|field| is_game(field));
            let lengths: Vec<usize> = games.map(str::len).collect();
            let is_named = sample
                .iter()
                .any(|row| row.get(column).is_some_and(names_moves));
            (
                lengths.len(),
                width,
                is_named,
                lengths.iter().sum::<usize>(),
            )
        };
        (0..width)
            .map(|column| (fit(column), delimiter, column))
            .max()
    };
    let (fit, delimiter, column) = b";\t,".iter().copied().filter_map(best).max()?;
    (fit.0 > 0).then_some((delimiter, column))
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    let Some((delimiter, column)) = layout(text) else {
        return Vec::new();
    };
    // A spreadsheet may put a title above the table, or a line `sep=,`.
    let is_title = |row: &StringRecord| {
        row.len() <= column
            || row[0].starts_with("sep=")
            || (row.len() > 1
                && row.iter().skip(1).all(str::is_empty)
                && !transcript::is_likely(&row[0]))
    };
    let mut rows = rows(text, delimiter)
        .skip_while(|(row, _)| is_title(row))
        .peekable();
    let width = rows.peek().map_or(0, |(row, _)| row.len());
    let headings = rows
        .next_if(|(row, _)| !transcript::is_likely(&row[column]))
        .map(|(row, _)| row);
    let table = Sheet {
        text,
        headings: headings.unwrap_or_default(),
        width,
        column,
    };
    rows.map(|(row, place)| table.game(&row, place)).collect()
}

struct Sheet<'t> {
    text: &'t str,
    /// Empty if the first row is a game.
    headings: StringRecord,
    width: usize,
    column: usize,
}

impl Sheet<'_> {
    fn game(&self, row: &StringRecord, place: Range<usize>) -> Imported {
        if row.len() != self.width {
            let fields = crate::base::wording::counted(row.len(), "field");
            return damaged(
                format!("it has {fields}, and the first row has {}", self.width),
                place,
            );
        }
        let written = &row[self.column];
        let moves = match self.text[place.clone()].find(written) {
            _ if written.is_empty() => return damaged("it has no moves", place),
            Some(at) => othello::moves(written, place.start + at)?,
            None => return damaged("its moves have a quotation mark among them", place),
        };
        let mut title = String::new();
        let mut results = Vec::new();
        let mut unused = Vec::new();
        let mut warning = None;
        let score = |name: &str| {
            row.get(
                self.headings
                    .iter()
                    .position(|heading| othello::key(heading) == name)?,
            )?
            .parse::<u16>()
            .ok()
        };
        let scores = score(SCORES[0]).zip(score(SCORES[1]));
        results.extend(scores.map(|(black, white)| Result::Discs(black.into(), white.into())));
        for (column, field) in row
            .iter()
            .enumerate()
            .filter(|&(column, field)| column != self.column && !field.is_empty())
        {
            let heading = self.headings.get(column).unwrap_or("");
            let key = othello::key(heading);
            let is_score = SCORES.contains(&key.as_str());
            match self.result(&key, field) {
                Some(result) => results.push(result),
                None if title.is_empty() && key.ends_with("id") => {
                    title = format!("{heading} {field}")
                }
                None if scores.is_some() && is_score => {}
                None if heading.is_empty() => unused.push(field.into()),
                None => {
                    warning = (is_score || othello::names_result(&key))
                        .then(|| othello::unread(field))
                        .or(warning);
                    unused.push(format!("{heading}: {field}"));
                }
            }
        }
        Ok(ImportedRecord {
            unused,
            warning,
            ..othello::game(title, Vec::new(), moves, results)
        })
    }

    /// A number for a winner means something only in the layout of eOthello's games, which has
    /// `game_moves`.
    fn result(&self, key: &str, field: &str) -> Option<Result> {
        match (key, field) {
            ("winner", "1" | "-1" | "0")
                if othello::key(&self.headings[self.column]) == "gamemoves" =>
            {
                Result::named(match field {
                    "1" => "black",
                    "-1" => "white",
                    _ => "draw",
                })
            }
            _ => Result::named(field).filter(|_| othello::names_result(key)),
        }
    }
}
