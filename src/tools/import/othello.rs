//! What the Othello formats share: moves, results and positions, as statements.

use super::{ImportedRecord, Unread, damaged, with_block};

pub(super) const PASS: &str = "pass";

/// How a finished game came out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Result {
    /// Black's discs and white's. If they fill the board, the empty cells have gone to the winner.
    Discs(u32, u32),
    /// Black's score less white's.
    Margin(i64),
    /// The same, from a source that may count the discs alone.
    Lead(i64),
    /// `B`, `W` or `none`.
    Winner(&'static str),
}

impl Result {
    /// `33-31`, `1-0`, `1/2-1/2` or `+2`.
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            "1-0" => Some(Self::Winner("B")),
            "0-1" => Some(Self::Winner("W")),
            "1/2-1/2" | "½-½" => Some(Self::Winner("none")),
            _ if text.starts_with(['+', '-']) => text.parse().ok().map(Self::Margin),
            _ => {
                let (black, white) = text.split_once(['-', ':', '–'])?;
                Some(Self::Discs(
                    black.trim().parse::<u16>().ok()?.into(),
                    white.trim().parse::<u16>().ok()?.into(),
                ))
            }
        }
    }

    /// The value of a field that is known to hold a result: the winner's colour, or two scores. A
    /// signed number there might be a margin or a winner.
    pub fn named(text: &str) -> Option<Self> {
        let lower = text.to_lowercase();
        match lower
            .split_once(" wins")
            .or(lower.split_once(" won"))
            .map_or(lower.as_str(), |parts| parts.0)
        {
            "b" | "black" => Some(Self::Winner("B")),
            "w" | "white" => Some(Self::Winner("W")),
            "draw" | "tie" => Some(Self::Winner("none")),
            _ => Self::parse(text).filter(|_| !text.starts_with(['+', '-'])),
        }
    }
}

/// The name of a field or a column, without what varies: `Game Moves` and `game_moves` are both
/// `gamemoves`.
pub(super) fn key(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphabetic())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether a field's [`key`] promises a result.
pub(super) fn names_result(key: &str) -> bool {
    ["result", "score", "winner", "outcome"]
        .contains(&key.trim_start_matches("final").trim_start_matches("game"))
}

/// Whether a field's [`key`] promises the moves of a game.
pub(super) fn names_moves(key: &str) -> bool {
    let names = [
        "moves",
        "movesplayed",
        "movelist",
        "movehistory",
        "movesequence",
        "sequence",
        "transcript",
        "record",
        "kifu",
    ];
    names.contains(&key.trim_start_matches("game"))
}

pub(super) fn unread(result: &str) -> String {
    format!("its result, `{result}`, is not two scores or a colour, so it is not checked")
}

/// A game from `start`, which is empty for the usual position.
pub(super) fn game(
    title: String,
    mut start: Vec<String>,
    moves: Vec<String>,
    results: impl IntoIterator<Item = Result>,
) -> ImportedRecord {
    start.extend(play(moves));
    ImportedRecord {
        title,
        setup: start,
        checks: expectations(results),
        ..ImportedRecord::default()
    }
}

/// The statements that check the results, if the game is over.
pub(super) fn expectations(results: impl IntoIterator<Item = Result>) -> Vec<String> {
    let expected = results.into_iter().map(|result| match result {
        Result::Discs(black, white) if black + white == 64 => {
            format!("[score(B), score(W)] == [{black}, {white}]")
        }
        Result::Discs(black, white) => format!("[count(B), count(W)] == [{black}, {white}]"),
        Result::Margin(margin) => format!("score(B) - score(W) == {}", margin.max(-i64::MAX)),
        Result::Lead(lead) => format!("{lead} in [score(B) - score(W), count(B) - count(W)]"),
        Result::Winner(winner) => format!("winner == {winner}"),
    });
    expected
        .map(|condition| format!("if over {{ expect {condition} }}"))
        .collect()
}

/// The statements that make the moves.
pub(super) fn play(mut moves: Vec<String>) -> Vec<String> {
    // Servers record passes after the last move, when the game is already over. Any other must be
    // due.
    let passes = std::iter::from_fn(|| moves.pop_if(|last| last == PASS)).count();
    let rows: Vec<String> = moves.chunks(20).map(|row| row.join(" ")).collect();
    let play = if rows.len() > 1 {
        with_block("play", &rows)
    } else {
        format!("play \"{}\"", rows.concat())
    };
    [play]
        .into_iter()
        .chain(vec!["if not over { pass }".into(); passes])
        .collect()
}

/// The statements for a position, given as its cells from a1 row by row, and the side to move.
pub(super) fn position(cells: &[char], width: usize, mover: char) -> Vec<String> {
    let rows: Vec<String> = cells
        .chunks(width)
        .map(|row| row.iter().collect())
        .collect();
    let board = ((width, rows.len()) != (8, 8)).then(|| format!("board {width}x{}", rows.len()));
    board
        .into_iter()
        .chain([with_block("setup", &rows)])
        .chain((mover == 'W').then(|| "turn W".into()))
        .collect()
}

/// `B`, `W` or `.`, for the many ways that files write them.
pub(super) fn disc(symbol: char) -> Option<char> {
    match symbol.to_ascii_uppercase() {
        'X' | '*' | 'B' => Some('B'),
        'O' | 'W' => Some('W'),
        '-' | '.' => Some('.'),
        _ => None,
    }
}

/// The move at the start of the text, on a board with this many cells a side, and its length.
pub(super) fn one_move(text: &str, side: usize) -> Option<(String, usize)> {
    let starts = |word: &&str| {
        text.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    if let Some(word) = [PASS, "pa", "ps", "--"].into_iter().find(starts) {
        return Some((PASS.into(), word.len()));
    }
    let column = usize::from(
        text.bytes()
            .next()?
            .to_ascii_lowercase()
            .checked_sub(b'a')?,
    );
    let length = 1 + text
        .get(1..)?
        .bytes()
        .take(if side < 10 { 1 } else { 2 })
        .take_while(u8::is_ascii_digit)
        .count();
    let row: usize = text[1..length].parse().ok()?;
    (column < side.min(26) && (1..=side).contains(&row))
        .then(|| (format!("{}{row}", (b'a' + column as u8) as char), length))
}

/// The moves of a text that holds nothing else, and starts at `offset`.
pub(super) fn moves(text: &str, offset: usize) -> std::result::Result<Vec<String>, Unread> {
    let mut moves = Vec::new();
    for word in text.split_whitespace() {
        add_moves(
            word,
            offset + crate::base::text::range_in(text, word).start,
            &mut moves,
        )?;
    }
    Ok(moves)
}

/// Adds the moves of one word of a transcript, such as `12.F5d6`, which starts at `offset`.
pub(super) fn add_moves(
    word: &str,
    offset: usize,
    moves: &mut Vec<String>,
) -> std::result::Result<(), Unread> {
    let mut rest = word;
    while !rest.is_empty() {
        let unnumbered = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        rest = match one_move(rest, 8) {
            Some((one, length)) => {
                moves.push(one);
                &rest[length..]
            }
            None if unnumbered.starts_with('.') => unnumbered.trim_start_matches('.'),
            None if rest.len() < word.len() && rest.starts_with([',', '-', '!', '?']) => &rest[1..],
            None => {
                let start = offset + word.len() - rest.len();
                let shown = rest.chars().take(2).collect::<String>();
                return damaged(
                    format!("`{shown}` is not a move"),
                    start..start + shown.len(),
                );
            }
        };
    }
    Ok(())
}
