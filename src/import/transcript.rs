//! Othello games, one a line: the moves, then perhaps a result and a remark.

use super::othello::{self, Result};
use super::{Entry, damaged, is_remark, lines};

pub(super) fn is_likely(line: &str) -> bool {
    let moves = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c.is_whitespace());
    !is_remark(line) && othello::one_move(moves, 8).is_some_and(|(one, _)| one.len() == 2)
}

pub(super) fn read(text: &str) -> Vec<Entry> {
    lines(text).filter(|(_, line)| !is_remark(line)).map(|(offset, line)| game(offset, line)).collect()
}

fn game(offset: usize, line: &str) -> Entry {
    let (body, remark) = line.split_once(['#', ';']).unwrap_or((line, ""));
    let is_name = |at: &usize| body[at + 1..].starts_with(char::is_alphabetic) && body.trim_end().ends_with(')');
    let (body, name) = body.split_at(body.find('(').filter(is_name).unwrap_or(body.len()));
    // `13 - 0` is one word, of the same length.
    let mut body = body.to_owned();
    if let Some(at) = body.rfind(" - ").filter(|&at| body[at + 3..].trim().parse::<u16>().is_ok()) {
        let start = body[..at].trim_end_matches(|c: char| c.is_ascii_digit()).len();
        if body[..start].ends_with(' ') {
            body = format!("{}  {}-{}", &body[..start], &body[start..at], &body[at + 3..]);
        }
    }
    let (mut moves, mut result, mut at) = (Vec::new(), None, offset);
    for piece in body.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        match Result::parse(word.trim_matches(['(', ')'])) {
            _ if word.is_empty() => {}
            _ if result.is_some() => return damaged("something follows the result", at..at + word.len()),
            Some(found) => result = Some(found),
            None => othello::add_moves(word, at, &mut moves)?,
        }
        at += piece.len();
    }
    if moves.is_empty() {
        return damaged("it has no moves", offset..offset + line.len());
    }
    Ok(othello::game(format!("{name} {remark}"), Vec::new(), moves, result))
}
