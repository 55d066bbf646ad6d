//! Games of chess in PGN.

use super::movetext::{self, TaggedGame, unnumbered};
use super::{Imported, ImportedRecord, Unread, damaged, unsupported};
use crate::base::{escape, wording};

/// A record may go on past any draw but stalemate, and so does an engine's `perft`.
pub(super) const GAME: &str = "chess\nredefine draw when false";

/// The names that sites and programs give to the usual rules.
const USUAL: [&str; 7] = [
    "standard",
    "normal",
    "chess",
    "from position",
    "fromposition",
    "classical",
    "orthodox",
];

fn winner(result: &str) -> Option<&'static str> {
    match result {
        "1-0" | "1–0" | "1:0" => Some("White"),
        "0-1" | "0–1" | "0:1" => Some("Black"),
        "1/2-1/2" | "½-½" | "½–½" | "1/2" | "0.5-0.5" | "=-=" => Some("none"),
        _ => None,
    }
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    movetext::games(text, |word| winner(word).is_some())
        .map(|game| record(&game?))
        .collect()
}

fn record(game: &TaggedGame) -> Imported {
    if let Some((_, variant, place)) = game
        .tag("variant")
        .filter(|tag| !USUAL.contains(&tag.1.trim().to_lowercase().as_str()))
    {
        return unsupported(
            format!("it is a game of the variant {}", wording::clip(variant, 40)),
            place.clone(),
        );
    }
    let start = game
        .fen()?
        .map(|(_, value, place)| start(value, place.clone()))
        .transpose()?;
    let mut words = Vec::new();
    for &word in &game.words {
        let (at, rest) = unnumbered(word);
        if rest.len() < word.1.len()
            && word.1.starts_with(|c: char| c.is_ascii_digit())
            && word.1.matches('.').count() == 1
        {
            words.push(word.1[..at - word.0].into());
        }
        words.extend(one_move(rest, at)?);
    }
    // A forfeit is no result of the board's.
    let results = game.results(|result| {
        winner(result)
            .map(Some)
            .or(["0-0", "+/-", "-/+", "-/-", "+-", "-+"]
                .contains(&result)
                .then_some(None))
    })?;
    let mate = words
        .last()
        .filter(|last| last.ends_with('#'))
        .map(|_| "expect over else \"the last move is marked as a mate\"".into());
    let results = results
        .into_iter()
        .flatten()
        .map(|winner| format!("if over or lacks_material() {{ expect winner == {winner} }}"));
    let checks = mate.into_iter().chain(results).collect();
    let title = game.title(["white", "black"]);
    Ok(ImportedRecord {
        setup: start.into_iter().chain(movetext::play(&words)).collect(),
        checks,
        unused: game.unused(&title),
        title,
        ..ImportedRecord::default()
    })
}

/// The statement that sets up a FEN. The script says what else may be wrong with it.
pub(super) fn start(fen: &str, place: std::ops::Range<usize>) -> Result<String, Unread> {
    let fields: Vec<&str> = fen.split_whitespace().collect();
    match fields[..] {
        [board, ..] if board.contains(['[', '~']) || board.matches('/').count() == 8 => {
            unsupported("it is a position of a variant with pieces in hand", place)
        }
        [_, _, rights, ..]
            if rights.contains(|c: char| ('a'..='h').contains(&c.to_ascii_lowercase())) =>
        {
            unsupported("it is a position of the variant Chess960", place)
        }
        [_, _, _, _, ..] => Ok(format!("fen({})", escape::quoted(&fields.join(" ")))),
        _ => damaged(
            "a FEN has the rows, the side to move, the rights to castle and the en passant square",
            place,
        ),
    }
}

/// As `play` reads it, unless the word is only a remark.
pub(super) fn one_move(word: &str, at: usize) -> Result<Option<String>, Unread> {
    let place = at..at + word.len();
    let letter = |c: char| {
        "♔♕♖♗♘♚♛♜♝♞"
            .chars()
            .position(|figurine| figurine == c)
            .map_or(c, |n| b"KQRBN"[n % 5].into())
    };
    let bare = word
        .split('$')
        .next()
        .unwrap_or("")
        .trim_end_matches(['!', '?'])
        .trim_end_matches("e.p.");
    let spelt: String = bare
        .chars()
        .filter(|c| !"♙♟".contains(*c))
        .map(letter)
        .map(|c| if c == '–' { '-' } else { c })
        .collect();
    let is_castling = ["O-O", "0-0"].iter().any(|start| spelt.starts_with(start));
    if ["--", "Z0", "0000"].contains(&spelt.as_str()) {
        unsupported("it has a null move", place)
    } else if spelt.contains('@') {
        unsupported(
            "it is a game of a variant in which pieces are dropped",
            place,
        )
    } else if !is_castling
        && !spelt.contains(|c: char| c.is_ascii_digit())
        && spelt.chars().filter(char::is_ascii_alphabetic).count() < 2
    {
        Ok(None)
    } else if spelt.len() > 10
        || !spelt
            .chars()
            .all(|c| "KQRBNOqrnabcdefghx012345678-=+#".contains(c))
    {
        damaged(
            format!(
                "`{}` is not a move in English algebraic notation",
                wording::clip(word, 20)
            ),
            place,
        )
    } else {
        Ok(Some(spelt))
    }
}
