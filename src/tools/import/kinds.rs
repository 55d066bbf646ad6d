//! Tells the records of chess and draughts from those of Othello, whose tags they share.

use super::{Format, epd, lines};

pub(super) fn detect(text: &str) -> Option<Format> {
    if epd::is_likely(text) {
        return Some(Format::Epd);
    }
    by_tags(text)
        .or_else(|| by_opening(text))
        .or_else(|| by_moves(text))
        .or_else(|| by_position(text))
}

fn by_tags(text: &str) -> Option<Format> {
    let has = |starts: &[&str]| {
        text.lines().take(40).any(|line| {
            starts
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        })
    };
    if has(&["[FEN \"B:", "[FEN \"W:"])
        || (has(&["[GameType \"2", "[GameType \"3", "[GameType \"4"]))
    {
        return Some(Format::Pdn);
    }
    has(&["[ECO ", "[Site \"https://lichess.org", "[Site \"Chess.com"]).then_some(Format::Chess)
}

/// A first move that goes from one square to another, as one from the usual start can.
fn by_opening(text: &str) -> Option<Format> {
    let line = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with(['[', '#', ';', '%']))?;
    let word = line
        .trim_start_matches("1.")
        .split_whitespace()
        .next()
        .filter(|_| !text.contains("[FEN"))?;
    let squares = word
        .split_once('-')
        .and_then(|(from, to)| from.parse::<u8>().ok().zip(to.parse::<u8>().ok()));
    match (word.replace('-', "").as_bytes(), squares) {
        ([b'a'..=b'h', b'1' | b'2', b'a'..=b'h', b'3' | b'4'], _) => Some(Format::Chess),
        (_, Some((9..=12, 13..=16))) => Some(Format::Pdn),
        _ => None,
    }
}

/// Those of the first game that tells, among the first few.
fn by_moves(text: &str) -> Option<Format> {
    let starts = lines(text).filter(|(_, line)| line.trim_start().starts_with("1."));
    starts
        .take(5)
        .find_map(|(start, _)| by_game(text, text[start..].split("\n\n").next()?))
}

fn by_game(text: &str, game: &str) -> Option<Format> {
    let outside_comments = game.split(['{', '}']).step_by(2).flat_map(str::lines);
    let moves = outside_comments.filter_map(|line| line.split(['#', ';']).next());
    let words = moves
        .flat_map(|line| line.split([' ', '\t', '.']))
        .filter(|word| !word.is_empty());
    let words: Vec<&str> = words.take(60).collect();
    let is_number = |part: &str| {
        part.parse::<u8>()
            .is_ok_and(|square| (1..=144).contains(&square))
    };
    let (from, to) = words.get(1)?.split_once(['-', 'x']).unwrap_or(("", ""));
    // A game of Othello starts beside its four discs, and never on them. Later, `Bc4` or `exd5` may be a slip.
    let signs = match words[1] {
        _ if text.contains("[FEN") => 0,
        "d4" | "e4" => 2,
        "c4" | "c5" | "d3" | "d6" | "e3" | "e6" | "f4" | "f5" => 0,
        first => usize::from(is_cell(first)),
    };
    let chess_moves = words.iter().filter(|word| is_chess_move(word)).count();
    if (is_number(from) && is_number(to)) || (is_cell(from) && text.contains("[GameType")) {
        Some(Format::Pdn)
    } else {
        let is_chess = chess_moves + signs > 1 || (chess_moves > 0 && words.len() < 12);
        is_chess.then_some(Format::Chess)
    }
}

fn is_cell(text: &str) -> bool {
    matches!(text.as_bytes(), [b'a'..=b'h', b'1'..=b'8'])
}

/// One that cannot be read as a cell.
fn is_chess_move(word: &str) -> bool {
    let word = word.trim_end_matches(['+', '!', '?']);
    let Some((mover, to)) = word.split_at_checked(word.len().saturating_sub(2)) else {
        return false;
    };
    let is_piece = mover.starts_with(['N', 'B', 'R', 'Q', 'K'])
        && !mover.contains(|c: char| c.is_ascii_digit());
    word.starts_with("O-O")
        || (is_cell(to) && mover.len() <= 3 && (is_piece || mover.ends_with('x')))
}

/// FEN has eight rows and both kings, alone on a line or in a tag.
fn by_position(text: &str) -> Option<Format> {
    let is_chess = |board: &str| {
        let is_fen = board.chars().all(|c| "pnbrqkPNBRQK12345678/".contains(c));
        is_fen && board.matches('/').count() == 7 && board.contains('k') && board.contains('K')
    };
    let mut boards = text
        .lines()
        .take(40)
        .filter_map(|line| line.trim_start_matches("[FEN \"").split(' ').next());
    boards.any(is_chess).then_some(Format::Chess)
}
