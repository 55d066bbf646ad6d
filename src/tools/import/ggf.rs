//! Othello games in the Generic Game Format: `(;KEY[value]…;)`.

use std::ops::Range;

use super::othello::{self, Result};
use super::{Imported, ImportedRecord, Unread, damaged, ends_in_escape, unsupported};

const USUAL_START: &str = "...........................WB......BW...........................B";

type Property<'t> = (&'t str, &'t str, Range<usize>);

pub(super) fn read(text: &str) -> Vec<Imported> {
    let mut entries = Vec::new();
    let mut at = 0;
    // A line may start with the number of games on it.
    while let Some(skipped) = text[at..].find(|c: char| !c.is_whitespace() && !c.is_ascii_digit()) {
        at += skipped;
        let rest = &text[at..];
        if rest.starts_with(['#', '%']) {
            at += rest.find('\n').unwrap_or(rest.len());
            continue;
        }
        let parsed = if rest.starts_with("(;") {
            properties(text, at)
        } else {
            damaged("this is not inside a game's `(;` and `;)`", at..at + 1)
        };
        let next = rest
            .match_indices("(;")
            .map(|(next, _)| next)
            .find(|&next| next > 0)
            .unwrap_or(rest.len());
        let end = parsed.as_ref().map_or(at + next, |parsed| parsed.1);
        entries.push(parsed.and_then(|(properties, _)| game(&properties, at)));
        at = end;
    }
    entries
}

/// The properties of the game that starts at an offset, and where it ends.
fn properties(text: &str, start: usize) -> std::result::Result<(Vec<Property<'_>>, usize), Unread> {
    let mut properties = Vec::new();
    let mut rest = text[start + 2..].trim_start();
    while !rest.starts_with(";)") {
        let key = rest
            .split(|c: char| !c.is_ascii_alphabetic())
            .next()
            .unwrap_or("");
        let value = rest[key.len()..]
            .strip_prefix('[')
            .filter(|_| !key.is_empty())
            .and_then(|value| {
                let end = value
                    .match_indices(']')
                    .map(|(at, _)| at)
                    .find(|&at| !ends_in_escape(&value[..at]))?;
                Some(&value[..end]).filter(|value| !value.contains("(;GM["))
            });
        let Some(value) = value else {
            return damaged("it stops before its `;)`", start..start + 2);
        };
        let at = text.len() - rest.len();
        properties.push((key, value, at..at + key.len() + value.len() + 2));
        rest = rest[key.len() + value.len() + 2..].trim_start();
    }
    Ok((properties, text.len() - rest.len() + 2))
}

fn game(properties: &[Property], start: usize) -> Imported {
    let property = |key: &str| properties.iter().find(|property| property.0 == key);
    let value = |key| property(key).map_or("", |property| property.1.trim());
    if let Some((_, game, place)) = property("GM")
        .filter(|game| !["othello", "reversi"].contains(&game.1.to_lowercase().as_str()))
    {
        return unsupported(
            format!("it is a game of {game}, not of Othello"),
            place.clone(),
        );
    }
    let Some((_, board, place)) = property("BO") else {
        return damaged("it has no start position, `BO`", start..start + 2);
    };
    let Some((side, discs)) = position(board) else {
        return damaged(
            "this is not a size, that many rows and a side to move",
            place.clone(),
        );
    };
    let setup = if discs.iter().copied().eq(USUAL_START.chars()) {
        Vec::new()
    } else {
        othello::position(&discs[..side * side], side, discs[side * side])
    };

    let mut moves = Vec::new();
    let mut black_is_next = discs[side * side] == 'B';
    for (player, value, place) in properties
        .iter()
        .filter(|property| matches!(property.0, "B" | "W"))
    {
        // A move out of turn means a pass that was not written, and the script will say whether one
        // was due.
        if (*player == "B") != black_is_next {
            moves.push(othello::PASS.into());
        }
        black_is_next = *player == "W";
        let written = value.split('/').next().unwrap_or("").trim();
        match othello::one_move(written, side) {
            Some((one, length)) if length == written.len() => moves.push(one),
            _ => return damaged(format!("`{written}` is not a move"), place.clone()),
        }
    }
    // After a resignation, a time-out or an agreed score, or with komi or reversed goals, the
    // result is not the board's.
    let plain = !value("RE").contains([':', '?']) && !value("TY").contains(['a', 'k']);
    let result = match property("RE").filter(|_| plain && !value("RE").is_empty()) {
        Some((_, margin, place)) => match margin.trim().parse::<f64>() {
            Ok(margin) if margin.fract() == 0.0 && margin.abs() < 1e6 => {
                Some(Result::Margin(margin as i64))
            }
            _ => return damaged("this is not a result", place.clone()),
        },
        None => None,
    };
    let players =
        Some(format!("{} - {}", value("PB"), value("PW"))).filter(|_| property("PB").is_some());
    let title = players
        .into_iter()
        .chain(property("DT").map(|date| date.1.into()))
        .collect::<Vec<_>>()
        .join(", ");
    let is_used = |key: &str| {
        matches!(key, "GM" | "TY" | "BO" | "B" | "W" | "PB" | "PW" | "DT")
            || (key == "RE" && result.is_some())
    };
    let unused = properties
        .iter()
        .filter(|property| !is_used(property.0))
        .map(|(key, value, _)| format!("{key}[{value}]"));
    Ok(ImportedRecord {
        unused: unused.collect(),
        ..othello::game(title, setup, moves, result)
    })
}

/// The side of the board; and its cells, then the player to move.
fn position(board: &str) -> Option<(usize, Vec<char>)> {
    let (side, rest) = board.trim().split_once(char::is_whitespace)?;
    let side = side.parse().ok().filter(|side| (2..=26).contains(side))?;
    let discs: Vec<char> = rest
        .chars()
        .filter(|c| !c.is_whitespace())
        .map(othello::disc)
        .collect::<Option<_>>()?;
    (discs.len() == side * side + 1 && discs[side * side] != '.').then_some((side, discs))
}
