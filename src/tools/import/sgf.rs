//! Othello games in the Smart Game Format: a tree of nodes, whose first branches are the game that
//! was played.

use std::ops::Range;

use super::othello::{self, Result};
use super::{Imported, ImportedRecord, Unread, damaged, unsupported};

/// The games that `GM` numbers, from 1.
const GAMES: [&str; 20] = [
    "Go",
    "Othello",
    "chess",
    "Gomoku or Renju",
    "Nine Men's Morris",
    "backgammon",
    "Chinese chess",
    "shogi",
    "Lines of Action",
    "Ataxx",
    "Hex",
    "Jungle",
    "Neutron",
    "Philosopher's Football",
    "Quadrature",
    "Trax",
    "Tantrix",
    "Amazons",
    "Octi",
    "Gess",
];

struct Property<'t> {
    /// Its capitals alone, as the first versions allow `GaMe` for `GM`.
    key: String,
    value: &'t str,
    place: Range<usize>,
}

#[derive(Clone, Copy)]
struct Size {
    width: usize,
    height: usize,
}

#[derive(Default)]
struct SgfGame<'t> {
    /// Of the main line, with one for each value.
    properties: Vec<Property<'t>>,
    variations: usize,
}

/// GGF starts in the same way, but names its game and has no `FF`.
pub(super) fn is_likely(text: &str) -> bool {
    let is_numbered =
        |(at, key): (usize, &str)| text[at + key.len()..].starts_with(|c: char| c.is_ascii_digit());
    next_game(text, 0).is_some()
        && ["GM[", "FF["]
            .iter()
            .any(|key| text.match_indices(key).any(is_numbered))
}

/// Text between games, such as a mail's, means nothing.
fn next_game(text: &str, from: usize) -> Option<usize> {
    text[from..]
        .match_indices('(')
        .map(|(at, _)| from + at)
        .find(|&at| text[at + 1..].trim_start().starts_with(';'))
}

/// Whether a game starts here, and no variation: its first node names the game or the format.
fn is_root(text: &str) -> bool {
    let Some(node) = text
        .strip_prefix('(')
        .and_then(|rest| rest.trim_start().strip_prefix(';'))
    else {
        return false;
    };
    let node = node[..node.floor_char_boundary(200)]
        .split([';', '(', ')'])
        .next()
        .unwrap_or("");
    node.contains("GM[") || node.contains("FF[")
}

/// The bytes of a file, cut before each game.
pub(super) fn split(bytes: &[u8]) -> Vec<&[u8]> {
    let starts_game = |&at: &usize| {
        let may_start = bytes[at] == b'('
            && bytes
                .get(at + 1)
                .is_some_and(|&next| next == b';' || next.is_ascii_whitespace());
        may_start
            && is_root(&String::from_utf8_lossy(
                &bytes[at..bytes.len().min(at + 200)],
            ))
    };
    let cuts: Vec<usize> = [0]
        .into_iter()
        .chain((1..bytes.len()).filter(starts_game))
        .chain([bytes.len()])
        .collect();
    cuts.windows(2).map(|cut| &bytes[cut[0]..cut[1]]).collect()
}

/// A game's `CA`. It is needed before the game can be parsed, as half of a character may look like
/// `]` or `\`.
pub(super) fn declared_encoding(game: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(game);
    let game = &text[next_game(&text, 0)?..];
    let label = |(at, key): (usize, &str)| {
        let rest = &game[at + key.len()..];
        let (label, _) = rest[..rest.floor_char_boundary(40)]
            .trim_start()
            .strip_prefix('[')?
            .split_once(']')?;
        (!label.contains('\\')).then(|| label.to_owned())
    };
    game.match_indices("CA").find_map(label)
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    let mut entries = Vec::new();
    let mut at = 0;
    while let Some(start) = next_game(text, at) {
        let parsed = tree(text, start);
        let next_root = || {
            text[start + 1..]
                .match_indices('(')
                .map(|(at, _)| start + 1 + at)
                .find(|&at| is_root(&text[at..]))
        };
        at = parsed
            .as_ref()
            .map_or_else(|_| next_root().unwrap_or(text.len()), |parsed| parsed.1);
        entries.push(parsed.and_then(|(tree, _)| game(&tree, start)));
    }
    entries
}

/// The tree that starts at an offset, and where it ends.
fn tree(text: &str, start: usize) -> std::result::Result<(SgfGame<'_>, usize), Unread> {
    let mut tree = SgfGame::default();
    let mut depth = 0;
    let mut is_main = true;
    let mut at = start;
    let mut key = None::<(String, usize)>;
    let unclosed = || {
        Unread::Damaged(
            "it stops before its last `)`".into(),
            Some(start..start + 1),
        )
    };
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        at += match rest
            .chars()
            .next()
            .filter(|_| depth == 0 || !is_root(rest))
            .ok_or_else(unclosed)?
        {
            ')' if depth == 1 => return Ok((tree, at + 1)),
            c @ ('(' | ')' | ';') => {
                depth = depth + usize::from(c == '(') - usize::from(c == ')');
                tree.variations += usize::from(c == '(' && !is_main);
                key = None;
                is_main = is_main && c != ')';
                1
            }
            '[' if let Some((key, from)) = &key => {
                let length = value_length(&rest[1..]).ok_or_else(unclosed)?;
                let property = Property {
                    key: key.clone(),
                    value: &rest[1..=length],
                    place: *from..at + length + 2,
                };
                if hides_move(property.value) {
                    return damaged(
                        "a `\\` keeps this value open, and so hides the move after it",
                        property.place,
                    );
                }
                if is_main {
                    tree.properties.push(property);
                }
                length + 2
            }
            c if c.is_ascii_alphabetic() => {
                let word = rest
                    .split(|c: char| !c.is_ascii_alphanumeric())
                    .next()
                    .unwrap_or("");
                if !rest[word.len()..].trim_start().starts_with('[') || word.len() > 32 {
                    return damaged(
                        "this is not a name with a value in `[ ]`",
                        at..at + word.len(),
                    );
                }
                key = Some((
                    word.chars().filter(|c| !c.is_ascii_lowercase()).collect(),
                    at,
                ));
                word.len()
            }
            c => return damaged(format!("`{c}` does not belong here"), at..at + c.len_utf8()),
        };
    }
}

/// Up to the first `]` that no backslash escapes. A value does not run on into another game.
fn value_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let length = text.bytes().position(|byte| {
        let ends = byte == b']' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    })?;
    (!text[..length].contains("(;GM[") && !text[..length].contains("(;FF[")).then_some(length)
}

/// Whether a value ends as in `C[text\];W[d3]`. A comment that quoted the move would escape its `]`
/// too.
fn hides_move(value: &str) -> bool {
    let after = value.rsplit_once("\\]").map_or("", |parts| parts.1);
    let node = after.trim_start_matches(|c: char| c.is_whitespace() || ";()".contains(c));
    ["B[", "W["]
        .iter()
        .filter_map(|key| node.strip_prefix(key))
        .any(|cell| cell.len() <= 4)
}

fn unescaped(value: &str) -> String {
    value
        .split("\\\\")
        .map(|part| part.replace("\\\n", "").replace('\\', ""))
        .collect::<Vec<_>>()
        .join("\\")
}

fn game(tree: &SgfGame, start: usize) -> Imported {
    let find = |key: &str| tree.properties.iter().find(|property| property.key == key);
    let text = |key| {
        find(key)
            .map(|property| unescaped(property.value.trim()))
            .filter(|text| !text.is_empty())
    };
    require_othello(find("GM"), start)?;
    let size = find("SZ").map_or(
        Ok(Size {
            width: 8,
            height: 8,
        }),
        size,
    )?;

    let mut cells = vec!['.'; size.width * size.height];
    let mut moves = Vec::new();
    let mut first = None;
    let mut next = None;
    for Property { key, value, place } in &tree.properties {
        let not_a =
            |what: &str| Unread::Damaged(format!("`{value}` is not a {what}"), Some(place.clone()));
        match key.as_str() {
            "AB" | "AW" | "AE" if !moves.is_empty() => {
                return unsupported("it edits the board after the first move", place.clone());
            }
            "AB" | "AW" | "AE" => {
                let (from, to) = value.split_once(':').unwrap_or((value, value));
                let (from, to) = point(from, size)
                    .zip(point(to, size))
                    .ok_or_else(|| not_a("cell"))?;
                let disc = key.chars().last().and_then(othello::disc).unwrap_or('.');
                for row in from.1.min(to.1)..=from.1.max(to.1) {
                    cells[row * size.width..][from.0.min(to.0)..=from.0.max(to.0)].fill(disc);
                }
            }
            "PL" if moves.is_empty() => {
                first = Some(if matches!(value.trim(), "W" | "w" | "2") {
                    'W'
                } else {
                    'B'
                })
            }
            "B" | "W" => {
                let mover = if key == "B" { 'B' } else { 'W' };
                let due = next.unwrap_or_else(|| {
                    *first.get_or_insert(if find("AB").or(find("AW")).is_some() {
                        mover
                    } else {
                        'B'
                    })
                });
                // A move out of turn means a pass that was not written, and the script will say
                // whether one was due.
                if mover != due {
                    moves.push(othello::PASS.into());
                }
                moves.push(one_move(value.trim(), size).ok_or_else(|| not_a("move"))?);
                next = Some(if mover == 'B' { 'W' } else { 'B' });
            }
            _ => {}
        }
    }

    let result = text("RE")
        .and_then(|result| outcome(&result))
        .filter(|_| text("KM").is_none_or(|komi| komi.parse() == Ok(0.0)));
    let players = (text("PB").or(text("PW"))).map(|_| {
        format!(
            "{} - {}",
            text("PB").unwrap_or_default(),
            text("PW").unwrap_or_default()
        )
    });
    let title = players
        .into_iter()
        .chain(text("DT"))
        .collect::<Vec<_>>()
        .join(", ");
    let used = [
        "GM", "FF", "CA", "SZ", "AB", "AW", "AE", "PL", "B", "W", "PB", "PW", "DT",
    ];
    let unused = tree.properties.iter().filter(|property| {
        !used.contains(&&*property.key) && (property.key != "RE" || result.is_none())
    });
    let unused = unused.map(|property| format!("{}[{}]", property.key, unescaped(property.value)));
    let variations =
        (tree.variations > 0).then(|| crate::base::wording::counted(tree.variations, "variation"));
    let setup = start_of(cells, size, first.unwrap_or('B'));
    Ok(ImportedRecord {
        unused: unused.chain(variations).collect(),
        ..othello::game(title, setup, moves, result)
    })
}

fn require_othello(game: Option<&Property>, start: usize) -> std::result::Result<(), Unread> {
    let Some(Property { value, place, .. }) = game else {
        return unsupported(
            "with no `GM` it is a game of Go, not of Othello, `GM[2]`",
            start..start + 1,
        );
    };
    let name = match value.trim().parse::<usize>() {
        Ok(number) => GAMES
            .get(number.wrapping_sub(1))
            .copied()
            .unwrap_or("another kind"),
        Err(_) if value.trim().is_empty() => return damaged("this names no game", place.clone()),
        Err(_) => value.trim(),
    };
    if ["othello", "reversi"].contains(&name.to_lowercase().as_str()) {
        return Ok(());
    }
    unsupported(
        format!(
            "it is a game of {}, not of Othello, `GM[2]`",
            crate::base::wording::clip(name, 40)
        ),
        place.clone(),
    )
}

/// `SZ[8]`, or columns and then rows, as in `SZ[8:6]`.
fn size(Property { value, place, .. }: &Property) -> std::result::Result<Size, Unread> {
    let (width, height) = value.split_once(':').unwrap_or((value, value));
    match (width.trim().parse(), height.trim().parse()) {
        (Ok(width @ 2..=26), Ok(height @ 2..=26)) => Ok(Size { width, height }),
        (Ok(width @ 1..=52), Ok(height @ 1..=52)) => unsupported(
            format!("its board is {width}x{height}, and only sides from 2 to 26 are read"),
            place.clone(),
        ),
        _ => damaged(
            "this is not the size of a board, such as `8` or `8:6`",
            place.clone(),
        ),
    }
}

/// Some programs write the four discs in the middle, and some take them for granted.
fn start_of(mut cells: Vec<char>, Size { width, height }: Size, mover: char) -> Vec<String> {
    let corner = (height / 2 - 1) * width + width / 2 - 1;
    let usual = [
        (corner, 'W'),
        (corner + 1, 'B'),
        (corner + width, 'B'),
        (corner + width + 1, 'W'),
    ];
    if usual.iter().all(|&(at, _)| cells[at] == '.') {
        for &(at, disc) in &usual {
            cells[at] = disc;
        }
    }
    let is_usual = usual.iter().all(|&(at, disc)| cells[at] == disc)
        && cells.iter().filter(|&&cell| cell != '.').count() == 4;
    if is_usual && (width, height) == (8, 8) && mover == 'B' {
        Vec::new()
    } else {
        othello::position(&cells, width, mover)
    }
}

/// The column and the row, from 0, of `f5` or `fe`.
fn point(text: &str, size: Size) -> Option<(usize, usize)> {
    let text = text.trim().to_ascii_lowercase();
    let letter = |byte: u8| byte.checked_sub(b'a').map(usize::from);
    let (column, row) = match *text.as_bytes() {
        [column, row @ b'a'..=b'z'] => (letter(column)?, letter(row)?),
        [column, b'1'..=b'9', ..] => (letter(column)?, text[1..].parse::<usize>().ok()? - 1),
        _ => return None,
    };
    (column < size.width && row < size.height).then_some((column, row))
}

fn one_move(text: &str, size: Size) -> Option<String> {
    let cell = point(text, size)
        .map(|(column, row)| format!("{}{}", (b'a' + column as u8) as char, row + 1));
    let is_pass =
        ["", "tt", "pass", "pa", "ps", "--", "@@@@"].contains(&text.to_ascii_lowercase().as_str());
    cell.or_else(|| is_pass.then(|| othello::PASS.into()))
}

/// `None` for a result that is not the board's, as after a resignation, or that is not known.
fn outcome(text: &str) -> Option<Result> {
    match text.to_ascii_uppercase().split_once('+') {
        Some(("B", "")) => Some(Result::Winner("B")),
        Some(("W", "")) => Some(Result::Winner("W")),
        Some((winner @ ("B" | "W"), lead)) => {
            let lead =
                lead.parse::<f64>()
                    .ok()
                    .filter(|lead| lead.fract() == 0.0 && lead.abs() < 1e6)? as i64;
            Some(Result::Lead(if winner == "B" { lead } else { -lead }))
        }
        _ if text == "0" || text.eq_ignore_ascii_case("draw") => Some(Result::Winner("none")),
        _ => Result::parse(text),
    }
}
