//! Games of Othello.

use super::tree::{Property, SgfGame, Size};
use crate::tools::import::othello::{self, Result};
use crate::tools::import::{Imported, ImportedRecord, Unread, unsupported};

pub(super) fn game(tree: &SgfGame) -> Imported {
    let size = tree.size(8, 2..=26)?;
    let mut cells = vec!['.'; size.width * size.height];
    let mut moves = Vec::new();
    let mut first = None;
    let mut next = None;
    for Property { key, value, place } in &tree.properties {
        let not_a =
            |what: &str| Unread::Damaged(format!("`{value}` is not a {what}"), Some(place.clone()));
        match key.as_str() {
            "AB" | "AW" | "AE" if !moves.is_empty() => {
                return unsupported("it edits the board after the first move", place.clone());
            }
            "AB" | "AW" | "AE" => {
                let (from, to) = value.split_once(':').unwrap_or((value, value));
                let (from, to) = point(from, size)
                    .zip(point(to, size))
                    .ok_or_else(|| not_a("cell"))?;
                let disc = key.chars().last().and_then(othello::disc).unwrap_or('.');
                for row in from.1.min(to.1)..=from.1.max(to.1) {
                    cells[row * size.width..][from.0.min(to.0)..=from.0.max(to.0)].fill(disc);
                }
            }
            "PL" if moves.is_empty() => {
                first = Some(if matches!(value.trim(), "W" | "w" | "2") {
                    'W'
                } else {
                    'B'
                })
            }
            "B" | "W" => {
                let mover = if key == "B" { 'B' } else { 'W' };
                let due = next.unwrap_or_else(|| {
                    *first.get_or_insert(if tree.find("AB").or(tree.find("AW")).is_some() {
                        mover
                    } else {
                        'B'
                    })
                });
                // A move out of turn means a pass that was not written, and the script will say
                // whether one was due.
                if mover != due {
                    moves.push(othello::PASS.into());
                }
                moves.push(one_move(value.trim(), size).ok_or_else(|| not_a("move"))?);
                next = Some(if mover == 'B' { 'W' } else { 'B' });
            }
            _ => {}
        }
    }

    let result = tree
        .text("RE")
        .and_then(|result| outcome(&result))
        .filter(|_| tree.text("KM").is_none_or(|komi| komi.parse() == Ok(0.0)));
    let setup = start_of(cells, size, first.unwrap_or('B'));
    Ok(ImportedRecord {
        unused: tree.unused(result.is_some()),
        ..othello::game(tree.title(), setup, moves, result)
    })
}

/// Some programs write the four discs in the middle, and some take them for granted.
fn start_of(mut cells: Vec<char>, Size { width, height }: Size, mover: char) -> Vec<String> {
    let corner = (height / 2 - 1) * width + width / 2 - 1;
    let usual = [
        (corner, 'W'),
        (corner + 1, 'B'),
        (corner + width, 'B'),
        (corner + width + 1, 'W'),
    ];
    if usual.iter().all(|&(at, _)| cells[at] == '.') {
        for &(at, disc) in &usual {
            cells[at] = disc;
        }
    }
    let is_usual = usual.iter().all(|&(at, disc)| cells[at] == disc)
        && cells.iter().filter(|&&cell| cell != '.').count() == 4;
    if is_usual && (width, height) == (8, 8) && mover == 'B' {
        Vec::new()
    } else {
        othello::position(&cells, width, mover)
    }
}

/// The column and the row, from 0, of `f5` or `fe`.
fn point(text: &str, size: Size) -> Option<(usize, usize)> {
    let text = text.trim().to_ascii_lowercase();
    let letter = |byte: u8| byte.checked_sub(b'a').map(usize::from);
    let (column, row) = match *text.as_bytes() {
        [column, row @ b'a'..=b'z'] => (letter(column)?, letter(row)?),
        [column, b'1'..=b'9', ..] => (letter(column)?, text[1..].parse::<usize>().ok()? - 1),
        _ => return None,
    };
    (column < size.width && row < size.height).then_some((column, row))
}

fn one_move(text: &str, size: Size) -> Option<String> {
    let cell = point(text, size)
        .map(|(column, row)| format!("{}{}", (b'a' + column as u8) as char, row + 1));
    let is_pass =
        ["", "tt", "pass", "pa", "ps", "--", "@@@@"].contains(&text.to_ascii_lowercase().as_str());
    cell.or_else(|| is_pass.then(|| othello::PASS.into()))
}

/// `None` for a result that is not the board's, as after a resignation, or that is not known.
fn outcome(text: &str) -> Option<Result> {
    match text.to_ascii_uppercase().split_once('+') {
        Some(("B", "")) => Some(Result::Winner("B")),
        Some(("W", "")) => Some(Result::Winner("W")),
        Some((winner @ ("B" | "W"), lead)) => {
            let lead =
                lead.parse::<f64>()
                    .ok()
                    .filter(|lead| lead.fract() == 0.0 && lead.abs() < 1e6)? as i64;
            Some(Result::Lead(if winner == "B" { lead } else { -lead }))
        }
        _ if text == "0" || text.eq_ignore_ascii_case("draw") => Some(Result::Winner("none")),
        _ => Result::parse(text),
    }
}
