//! Othello games in PGN.

use super::movetext::{self, TaggedGame};
use super::othello::{self, Result};
use super::{Imported, ImportedRecord, damaged, lines};

/// Whether one game's numbered moves run over several lines, as a transcript's never do.
pub(super) fn is_numbered_by_lines(text: &str) -> bool {
    let mut starts = lines(text)
        .map(|(_, line)| line.trim_start())
        .filter(|line| !line.is_empty());
    let number = |line: &str| {
        line.split_once('.')
            .and_then(|(number, _)| number.parse::<u32>().ok())
    };
    let first = starts.next().unwrap_or("");
    number(first) == Some(1)
        && starts
            .next()
            .and_then(number)
            .is_some_and(|second| second > 1)
        && first.split_whitespace().all(|word| word.len() < 6)
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    movetext::games(text, |word| Result::parse(word).is_some())
        .map(|game| record(&game?))
        .collect()
}

fn record(game: &TaggedGame) -> Imported {
    let mut moves = Vec::new();
    for &(at, word) in &game.words {
        othello::add_moves(word, at, &mut moves)?;
    }
    let results = game.results(Result::parse)?;
    let start = game.fen()?.map_or(Ok(Vec::new()), |(_, value, place)| {
        start(value)
            .or_else(|| chess_style_start(value))
            .map_or_else(
                || damaged("this is not 64 cells and a side to move", place.clone()),
                Ok,
            )
    })?;
    if moves.is_empty() {
        return damaged("it has no moves", game.start..game.start + 1);
    }
    let title = game.title(["black", "white"]);
    Ok(ImportedRecord {
        unused: game.unused(&title),
        ..othello::game(title, start, moves, results)
    })
}

/// Edax writes a position as chess does: from row 8, with `p` for black, `P` for white and a digit
/// for empty cells.
fn chess_style_start(fen: &str) -> Option<Vec<String>> {
    let mut fields = fen.split_whitespace();
    let cell = |c: char| match c {
        'p' => Some("B".into()),
        'P' => Some("W".into()),
        _ => Some(".".repeat(c.to_digit(9)? as usize)),
    };
    let row = |row: &str| {
        row.chars()
            .map(cell)
            .collect::<Option<String>>()
            .filter(|row| row.len() == 8)
    };
    let cells: Vec<char> = fields
        .next()?
        .rsplit('/')
        .map(row)
        .collect::<Option<String>>()?
        .chars()
        .collect();
    let mover = othello::disc(fields.next()?.parse().ok()?)?;
    (cells.len() == 64 && mover != '.').then(|| othello::position(&cells, 8, mover))
}

fn start(fen: &str) -> Option<Vec<String>> {
    let discs: Vec<char> = fen
        .chars()
        .filter(|&c| !c.is_whitespace() && c != '/')
        .map(othello::disc)
        .collect::<Option<_>>()?;
    let (&mover, cells) = discs.split_last()?;
    (cells.len() == 64 && mover != '.').then(|| othello::position(cells, 8, mover))
}
