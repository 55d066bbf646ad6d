//! Othello games, one a line: the moves, then perhaps a result, a name and a remark.

use super::othello::{self, Result};
use super::{Imported, Unread, damaged, is_remark, lines};
use crate::base::text::range_in;

/// What may stand between the moves and their name.
const SEPARATORS: [char; 8] = [' ', '\t', ':', '=', '-', '–', '—', '|'];

/// What a line says, short of its remark.
#[derive(Default)]
pub(super) struct Transcript<'t> {
    pub moves: Vec<String>,
    pub results: Vec<Result>,
    pub name: &'t str,
}

pub(super) fn is_likely(line: &str) -> bool {
    let moves =
        line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c.is_whitespace());
    !is_remark(line) && othello::one_move(moves, 8).is_some_and(|(one, _)| one.len() == 2)
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    lines(text)
        .filter(|(_, line)| !is_remark(line))
        .map(|(offset, line)| game(offset, line))
        .collect()
}

fn game(offset: usize, line: &str) -> Imported {
    let (body, remark) = line.split_once(['#', ';']).unwrap_or((line, ""));
    let Transcript {
        moves,
        results,
        name,
    } = parse(offset, body)?;
    if moves.is_empty() {
        return damaged("it has no moves", offset..offset + line.len());
    }
    Ok(othello::game(
        format!("{name} {remark}"),
        Vec::new(),
        moves,
        results,
    ))
}

pub(super) fn parse(offset: usize, line: &str) -> std::result::Result<Transcript<'_>, Unread> {
    let (body, name) = line.split_at(start_of_name(line).unwrap_or(line.len()));
    let name = name.trim_end();
    let body = if name.is_empty() {
        body
    } else {
        body.trim_end_matches(SEPARATORS)
    };
    // `13 - 0` is one word, of the same length.
    let mut body = body.to_owned();
    if let Some(at) = body
        .rfind(" - ")
        .filter(|&at| body[at + 3..].trim().parse::<u16>().is_ok())
    {
        let start = body[..at]
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .len();
        if body[..start].ends_with(' ') {
            body = format!(
                "{}  {}-{}",
                &body[..start],
                &body[start..at],
                &body[at + 3..]
            );
        }
    }
    let mut moves = Vec::new();
    let mut result = None;
    let mut at = offset;
    for piece in body.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        match Result::parse(word.trim_matches(['(', ')'])) {
            _ if word.is_empty() => {}
            _ if result.is_some() => {
                return damaged("something follows the result", at..at + word.len());
            }
            Some(found) => result = Some(found),
            None => othello::add_moves(word, at, &mut moves)?,
        }
        at += piece.len();
    }
    // A result may follow the name, or be in words.
    let scores = name
        .rsplit(char::is_whitespace)
        .next()
        .and_then(|last| Result::named(last.trim_matches(['(', ')'])));
    let named = scores
        .filter(|scores| matches!(scores, Result::Discs(0..=64, 0..=64)))
        .or(Result::named(name));
    Ok(Transcript {
        moves,
        results: result.into_iter().chain(named).collect(),
        name,
    })
}

/// Where a name such as `Tiger` starts. A slip among the moves must not pass for one, so a name
/// holds a real word, and no moves unless it is set apart.
fn start_of_name(line: &str) -> Option<usize> {
    let is_bracketed = |at: &usize| {
        line[at + 1..].starts_with(char::is_alphabetic) && line.trim_end().ends_with(')')
    };
    let bracket = line.find('(').filter(is_bracketed);
    let line = &line[..bracket.unwrap_or(line.len())];
    let is_moves = |word: &str| othello::moves(word.trim_end_matches(':'), 0).is_ok();
    let has_cell = |word: &str| {
        word.as_bytes()
            .windows(2)
            .any(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit())
    };
    let is_word = |word: &str| {
        let letters = word.chars().filter(|c| c.is_alphabetic());
        !has_cell(word) && letters.map(char::len_utf8).sum::<usize>() >= 3
    };
    let mut words = line
        .split_whitespace()
        .skip_while(|word| !word.contains(char::is_alphabetic) || is_moves(word));
    let Some(first) = words.next().filter(|first| !has_cell(first)) else {
        return bracket;
    };
    let start = range_in(line, first).start;
    let is_set_apart =
        is_word(first) && (line[..start].ends_with('\t') || line[..start].ends_with("  "));
    let is_name =
        is_set_apart || (!words.clone().any(has_cell) && (is_word(first) || words.any(is_word)));
    if is_name { Some(start) } else { bracket }
}
