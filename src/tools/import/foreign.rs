//! Files that look like ours and are not, so that each is named and not called damaged.

use super::lines;
use crate::base::diagnostic::{Code, Problem};

pub(super) const WHAT_IS_READ: &str = "`lagno import` reads Othello games and positions, Sokoban levels, and patterns of Life with a rule such as B3/S23";

pub(super) fn problem(name: &str, kind: &str) -> Problem {
    Problem::new(Code::BadRecord, format!("{name} is not read: it is {kind}")).help(WHAT_IS_READ)
}

/// An archive, a picture or the like, for a file that is known to be no text.
pub(super) fn media(bytes: &[u8]) -> Option<String> {
    let kind = infer::get(bytes)?;
    let extension = kind.extension();
    Some(match extension {
        "gz" | "bz2" | "xz" | "zst" | "zip" | "7z" | "rar" | "tar" => {
            format!("a `.{extension}` file, which must be unpacked first")
        }
        _ => format!("a `.{extension}` file ({})", kind.mime_type()),
    })
}

/// The other files of the WTHOR base share the header of its games. Byte 13 marks solitaires. A
/// list of names counts no games at 4, and its names at 8: 20 bytes for a player, and 26 for a
/// tournament.
pub(super) fn binary(bytes: &[u8]) -> Option<&'static str> {
    let (header, body) = bytes.split_first_chunk::<16>()?;
    let names = usize::from(u16::from_le_bytes([header[8], header[9]]));
    match header {
        [.., 1, _, _] => Some("a WTHOR file of solitaires, which holds puzzles and no games"),
        [.., 10, _, _, _] => Some("a WTHOR file of games on a board of 10x10"),
        _ if header[4..8] != [0; 4] || names == 0 => None,
        _ if body.len() == names * 20 => {
            Some("the WTHOR list of players, and the games are in the `.wtb` files")
        }
        _ if body.len() == names * 26 => {
            Some("the WTHOR list of tournaments, and the games are in the `.wtb` files")
        }
        _ => Some("a WTHOR list of names, and the games are in the `.wtb` files"),
    }
}

pub(super) fn text(text: &str) -> Option<&'static str> {
    by_first_line(text.trim_start())
        .or_else(|| by_moves(text))
        .or_else(|| by_position(text))
}

fn by_first_line(text: &str) -> Option<&'static str> {
    let kinds = [
        ("[M2]", "a pattern in Golly's macrocell format"),
        ("#MCell", "a pattern in MCell's format"),
        ("@RULE", "one of Golly's rules, with no pattern"),
        ("3D version", "a pattern in three dimensions (RLE3)"),
        ("%PDF", "a PDF document"),
    ];
    kinds
        .into_iter()
        .find(|(start, _)| text.starts_with(start))
        .map(|(_, kind)| kind)
}

/// Draughts and chess share PGN's tags. Each is told by its first game's moves.
fn by_moves(text: &str) -> Option<&'static str> {
    let (start, _) = lines(text).find(|(_, line)| line.trim_start().starts_with("1."))?;
    let game = text[start..].split("\n\n").next()?;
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
    // No game of Othello starts in the middle, where its discs stand. Later, `Bc4` or `exd5` may be
    // a slip.
    let starts_in_middle = matches!(words[1], "d4" | "e4") && !text.contains("[FEN");
    let chess_moves = words.iter().filter(|word| is_chess_move(word)).count();
    if (is_number(from) && is_number(to)) || (is_cell(from) && text.contains("[GameType")) {
        Some("a record of draughts (PDN), not of Othello")
    } else {
        let is_chess = chess_moves + usize::from(starts_in_middle) > 1
            || (chess_moves > 0 && words.len() < 12);
        is_chess.then_some("a record of chess, not of Othello")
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
fn by_position(text: &str) -> Option<&'static str> {
    let is_chess = |board: &str| {
        let is_fen = board.chars().all(|c| "pnbrqkPNBRQK12345678/".contains(c));
        is_fen && board.matches('/').count() == 7 && board.contains('k') && board.contains('K')
    };
    let mut boards = text
        .lines()
        .take(40)
        .filter_map(|line| line.trim_start_matches("[FEN \"").split(' ').next());
    boards
        .any(is_chess)
        .then_some("a record of chess, not of Othello")
}
