//! Othello games in PGN: tags in square brackets, then moves.

use std::ops::Range;

use super::othello::{self, Result};
use super::{Imported, ImportedRecord, Unread, damaged, ends_in_escape, lines};

pub(super) fn is_tag(line: &str) -> bool {
    line.trim_start()
        .strip_prefix('[')
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic) && rest.contains('"'))
}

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

#[derive(Default)]
struct PgnGame {
    start: usize,
    tags: Vec<(String, String, Range<usize>)>,
    moves: Vec<String>,
    /// A result after the moves, which ends the game. `*` gives none.
    ending: Option<Option<Result>>,
    damage: Option<Unread>,
    has_text: bool,
    /// Comments and variations.
    asides: Vec<String>,
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    let mut games = Vec::<PgnGame>::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].find(|c: char| !c.is_whitespace()) {
        at += skipped;
        let rest = &text[at..];
        let line = rest.split('\n').next().unwrap_or("");
        if rest.starts_with([';', '%', '#']) {
            if let Some(game) = games.last_mut() {
                game.asides.push(line.into());
            }
            at += line.len();
            continue;
        }
        let tag = rest.starts_with('[').then(|| tag(line));
        let is_over = |game: &PgnGame| match &tag {
            // A tag that is repeated starts another game only where one would start.
            Some(tag) => {
                let repeats = |key: &String| game.tags.iter().any(|known| known.0 == *key);
                let after_gap = text[at - skipped..at].matches('\n').count() > 1;
                game.has_text
                    || tag
                        .as_ref()
                        .is_some_and(|(key, ..)| repeats(key) && (key == "event" || after_gap))
            }
            None => {
                !rest.starts_with('{')
                    && (game.ending.is_some()
                        || (!game.moves.is_empty()
                            && rest.starts_with("1.")
                            && !rest.starts_with("1..")))
            }
        };
        if games.last().map_or(!rest.starts_with('{'), is_over) {
            games.push(PgnGame {
                start: at,
                ..PgnGame::default()
            });
        }
        at += games
            .last_mut()
            .map_or_else(|| aside(rest).unwrap_or(1), |game| game.take(rest, at, tag));
    }
    games.into_iter().map(PgnGame::finish).collect()
}

/// The key, the value and the length of `[Key "Value"]`.
fn tag(line: &str) -> Option<(String, String, usize)> {
    let (key, rest) = line[1..].split_once('"')?;
    let mut ends = rest
        .match_indices('"')
        .map(|(at, _)| at)
        .filter(|&at| rest[at + 1..].trim_start().starts_with(']'));
    // Some programs escape nothing, and write `"C:\"`.
    let end = ends
        .clone()
        .find(|&at| !ends_in_escape(&rest[..at]))
        .or_else(|| ends.next())?;
    let length = line.len() - rest.len() + end + rest[end..].find(']')? + 1;
    Some((
        key.trim().to_lowercase(),
        rest[..end].replace("\\\"", "\"").replace("\\\\", "\\"),
        length,
    ))
}

/// The length of the comment or variation that the text starts with. Neither runs on into another
/// game's tags.
fn aside(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut in_comment = false;
    for (at, c) in text.char_indices() {
        match c {
            '{' | '}' => in_comment = c == '{',
            '(' if !in_comment => depth += 1,
            ')' if !in_comment => depth = depth.saturating_sub(1),
            '\n' if text[at + 1..].starts_with("[Event") => return None,
            _ => {}
        }
        if depth == 0 && !in_comment {
            return Some(at + 1);
        }
    }
    None
}

impl PgnGame {
    /// Takes one tag, comment or word, and says how long it was.
    fn take(
        &mut self,
        rest: &str,
        at: usize,
        tag: Option<Option<(String, String, usize)>>,
    ) -> usize {
        let (length, taken) = match tag {
            Some(Some((key, value, length))) => {
                self.tags.push((key, value, at..at + length));
                (length, Ok(()))
            }
            Some(None) => (
                rest.find('\n').unwrap_or(rest.len()),
                damaged("this tag is not `[Name \"value\"]`", at..at + 1),
            ),
            None if rest.starts_with(['{', '(']) => match aside(rest) {
                Some(length) => {
                    self.asides.push(rest[..length].into());
                    (length, Ok(()))
                }
                None => {
                    self.has_text = true;
                    (
                        rest.find("\n[Event").unwrap_or(rest.len()),
                        damaged("this is never closed", at..at + 1),
                    )
                }
            },
            None => {
                let word = rest
                    .split(|c: char| c.is_whitespace() || "{(;[".contains(c))
                    .next()
                    .unwrap_or(rest);
                (word.len(), self.word(word, at))
            }
        };
        self.damage = self.damage.take().or(taken.err());
        length
    }

    fn word(&mut self, word: &str, at: usize) -> std::result::Result<(), Unread> {
        self.has_text = true;
        match Result::parse(word) {
            result if result.is_some() || word == "*" => self.ending = Some(result),
            _ if word.starts_with('$') => {}
            _ => othello::add_moves(word, at, &mut self.moves)?,
        }
        Ok(())
    }

    fn finish(self) -> Imported {
        if let Some(damage) = self.damage {
            return Err(damage);
        }
        let is_given =
            |tag: &&(String, String, Range<usize>)| !matches!(tag.1.trim(), "" | "?" | "*");
        let tag = |key: &str| self.tags.iter().filter(is_given).find(|tag| tag.0 == key);
        let mut results: Vec<Result> = Vec::new();
        for (_, value, place) in self
            .tags
            .iter()
            .filter(|tag| tag.0 == "result" && is_given(tag))
        {
            results.push(
                Result::parse(value.trim())
                    .map_or_else(|| damaged("this is not a result", place.clone()), Ok)?,
            );
        }
        results.extend(self.ending.flatten());
        results.dedup();
        let fen = tag("fen");
        if let Some(other) = self
            .tags
            .iter()
            .find(|tag| tag.0 == "fen" && fen.is_some_and(|fen| fen.1 != tag.1))
        {
            return damaged("it has two start positions", other.2.clone());
        }
        let start = fen.map_or(Ok(Vec::new()), |(_, value, place)| {
            start(value)
                .or_else(|| chess_style_start(value))
                .map_or_else(
                    || damaged("this is not 64 cells and a side to move", place.clone()),
                    Ok,
                )
        })?;
        if self.moves.is_empty() {
            return damaged("it has no moves", self.start..self.start + 1);
        }
        let value = |key| tag(key).map(|tag| tag.1.clone());
        let players = value("black")
            .zip(value("white"))
            .map(|(black, white)| format!("{black} - {white}"));
        let title = [players, value("event").or(value("date"))]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ");
        let others =
            self.tags.iter().filter(is_given).filter(|tag| {
                !matches!(tag.0.as_str(), "result" | "fen") && !title.contains(&tag.1)
            });
        let unused = others
            .map(|(key, value, _)| format!("{key} {value}"))
            .chain(self.asides)
            .collect();
        Ok(ImportedRecord {
            unused,
            ..othello::game(title, start, self.moves, results)
        })
    }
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
