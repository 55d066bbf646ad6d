//! Games of English draughts in PDN, whose squares are numbered.

use super::movetext::{self, TaggedGame, unnumbered};
use super::{Imported, ImportedRecord, Unread, damaged, unsupported, with_block};
use crate::base::wording;
use crate::model::grid::Cell;

/// A record may go on past the count of moves.
pub(super) const GAME: &str = "draughts with draw_after = 0";

const VARIANTS: [(&str, &str); 13] = [
    ("20", "international draughts"),
    ("22", "Italian draughts"),
    ("23", "pool checkers"),
    ("24", "Spanish draughts"),
    ("25", "Russian draughts"),
    ("26", "Brazilian draughts"),
    ("27", "Canadian draughts"),
    ("28", "Portuguese draughts"),
    ("29", "Czech draughts"),
    ("30", "Turkish draughts"),
    ("31", "Thai draughts"),
    ("40", "Frisian draughts"),
    ("41", "Spantsiretti"),
];

/// The first figure is Black's, who moves first.
fn winner(result: &str) -> Option<&'static str> {
    match result {
        "1-0" | "2-0" => Some("B"),
        "0-1" | "0-2" => Some("W"),
        "1/2-1/2" | "½-½" | "1-1" => Some("none"),
        _ => None,
    }
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    movetext::games(text, |word| winner(word).is_some() || word == "0-0")
        .map(|game| record(&game?))
        .collect()
}

/// They count from the far right of Black's back row, as White sees it.
fn square(number: &str) -> Option<Cell> {
    let place = number
        .trim()
        .parse::<u32>()
        .ok()
        .filter(|number| (1..=32).contains(number))?
        - 1;
    Some(Cell {
        col: 7 + place / 4 % 2 - 2 * (place % 4),
        row: place / 4 + 1,
    })
}

fn record(game: &TaggedGame) -> Imported {
    if let Some((_, value, place)) = game.tag("gametype")
        && let number = value.split(',').next().unwrap_or("").trim()
        && number != "21"
    {
        let name = VARIANTS
            .iter()
            .find(|variant| variant.0 == number)
            .map_or("another kind of draughts", |variant| variant.1);
        return unsupported(
            format!("it is a game of {name}, not of English draughts"),
            place.clone(),
        );
    }
    let first = game
        .words
        .iter()
        .map(|&word| unnumbered(word))
        .find(|word| !word.1.is_empty());
    if let Some((at, word)) = first.filter(|_| game.tag("fen").is_none())
        && let Some((Ok(31..=35), Ok(26..=30))) = word
            .split_once('-')
            .map(|(from, to)| (from.parse::<u8>(), to.parse::<u8>()))
    {
        return unsupported(
            "it opens as a game of international draughts does",
            at..at + word.len(),
        );
    }
    let start = game.fen()?.map(|(_, value, place)| {
        start(value).map_or_else(
            || {
                damaged(
                    "this is not a position of 32 squares, such as `B:W18,K22:B1-4`",
                    place.clone(),
                )
            },
            Ok,
        )
    });
    let mut setup = start.transpose()?.unwrap_or_default();
    let moves = game
        .words
        .iter()
        .map(|&word| unnumbered(word))
        .filter(|word| word.1.contains(char::is_alphanumeric))
        .map(one_move);
    setup.extend(movetext::play(&moves.collect::<Result<Vec<_>, _>>()?));
    let results = game.results(|result| {
        winner(result)
            .map(Some)
            .or((result == "0-0").then_some(None))
    })?;
    let checks = results
        .into_iter()
        .flatten()
        .map(|winner| format!("if over {{ expect winner == {winner} }}"))
        .collect();
    let title = game.title(["black", "white"]);
    Ok(ImportedRecord {
        setup,
        checks,
        unused: game.unused(&title),
        title,
        ..ImportedRecord::default()
    })
}

fn one_move((at, word): (usize, &str)) -> Result<String, Unread> {
    let place = at..at + word.len();
    let parts: Vec<&str> = word
        .trim_end_matches(['!', '?', '*', ','])
        .split(['-', 'x', 'X', ':', '–'])
        .collect();
    match parts
        .iter()
        .map(|part| square(part).map(|cell| cell.to_string()))
        .collect::<Option<Vec<_>>>()
    {
        Some(cells) if cells.len() > 1 => Ok(cells.join(if word.contains(['x', 'X', ':']) {
            "x"
        } else {
            "-"
        })),
        _ if parts.len() > 1
            && parts.iter().all(|part| {
                part.parse::<u8>()
                    .is_ok_and(|number| (1..=50).contains(&number))
            }) =>
        {
            unsupported(
                "it has a square past 32, as in international draughts",
                place,
            )
        }
        _ if parts.iter().all(|part| Cell::parse(part).is_some()) => unsupported(
            "its squares have letters, as in Russian or Brazilian draughts",
            place,
        ),
        _ => damaged(
            format!(
                "`{}` is not a move such as `11-15` or `15x22`",
                wording::clip(word, 20)
            ),
            place,
        ),
    }
}

/// `W:W18,24,K10:B1-4`.
fn start(fen: &str) -> Option<Vec<String>> {
    let mut parts = fen.trim().trim_end_matches('.').split(':').map(str::trim);
    let mover = parts.next().filter(|mover| ["B", "W"].contains(mover))?;
    let mut rows = [['.'; 8]; 8];
    // The clocks that some sites add start with H and F.
    for side in parts.filter(|part| !part.starts_with(['H', 'F'])) {
        let color = side.chars().next().filter(|color| "BW".contains(*color))?;
        for men in side[1..]
            .split(',')
            .map(str::trim)
            .filter(|men| !men.is_empty())
        {
            let (symbol, numbers) = men
                .strip_prefix('K')
                .map_or((color.to_ascii_lowercase(), men), |numbers| {
                    (color, numbers)
                });
            let (first, last) = numbers.split_once('-').unwrap_or((numbers, numbers));
            for number in first.parse::<u8>().ok()?..=last.parse().ok()? {
                let cell = square(&number.to_string())?;
                rows[8 - cell.row as usize][cell.col as usize - 1] = symbol;
            }
        }
    }
    Some(vec![
        with_block("setup", &rows.map(String::from_iter)),
        format!("turn {mover}"),
    ])
}
