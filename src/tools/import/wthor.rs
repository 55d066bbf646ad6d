//! The WTHOR base's `.wtb` files: a header of 16 bytes, then 68 for each game. Numbers are
//! little-endian.

use super::othello::{self, Result};
use super::{Imported, Unread};

const HEADER: usize = 16;
const GAME: usize = 68;

/// The header starts with the date of the file, which is no text. Where that is missing, its year
/// must do.
pub(super) fn is_likely(bytes: &[u8]) -> bool {
    matches!(bytes, [19..=21, 0..=99, 0..=12, 0..=31, ..])
        || matches!(bytes, [_, _, _, _, _, _, _, 0, 0, 0, _, 7 | 8, 0 | 8, ..] if bytes.len() % GAME == HEADER)
}

pub(super) fn read(bytes: &[u8]) -> Vec<Imported> {
    let wrong = |at: usize, why: String| Err(Unread::Damaged(format!("at byte {at}, {why}"), None));
    let Some((header, games)) = bytes.split_first_chunk::<HEADER>() else {
        return vec![wrong(bytes.len(), "the file ends inside its header".into())];
    };
    if !matches!(header[12], 0 | 8) {
        return vec![wrong(
            12,
            format!("the board's size is {}, and only 8 is known", header[12]),
        )];
    }
    let promised = u32::from_le_bytes([header[4], header[5], header[6], header[7]]) as usize;
    let year = u16::from_le_bytes([header[10], header[11]]);
    let game = |(n, bytes): (usize, &[u8])| {
        game(bytes, year).or_else(|(at, why)| wrong(HEADER + n * GAME + at, why))
    };
    let mut entries: Vec<Imported> = games.chunks(GAME).enumerate().map(game).collect();
    if entries.len() != promised {
        entries.push(wrong(
            4,
            format!(
                "the header counts {promised} games, but the file holds {}",
                entries.len()
            ),
        ));
    }
    entries
}

/// Or the offset of what is wrong, and what.
fn game(bytes: &[u8], year: u16) -> std::result::Result<super::ImportedRecord, (usize, String)> {
    if bytes.len() < GAME {
        return Err((
            bytes.len(),
            format!(
                "the file ends after {} of the game's {GAME} bytes",
                bytes.len()
            ),
        ));
    }
    let [tournament, black, white] =
        [0, 2, 4].map(|at| u16::from_le_bytes([bytes[at], bytes[at + 1]]));
    let score = u32::from(bytes[6]);
    if score > 64 {
        return Err((6, format!("black's score is {score}")));
    }
    let played = bytes
        .iter()
        .rposition(|&byte| byte != 0)
        .map_or(0, |last| last + 1);
    let cell = |at: usize| match (bytes[at] / 10, bytes[at] % 10) {
        (row @ 1..=8, column @ 1..=8) => Ok(format!("{}{row}", (b'a' + column - 1) as char)),
        _ => Err((at, format!("{} is not a move", bytes[at]))),
    };
    let moves = (8..played)
        .map(cell)
        .collect::<std::result::Result<_, _>>()?;
    let title = format!("player {black} - player {white}, tournament {tournament}, {year}");
    Ok(othello::game(
        title,
        Vec::new(),
        moves,
        Some(Result::Discs(score, 64 - score)),
    ))
}
