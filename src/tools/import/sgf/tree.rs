//! The Smart Game Format: a tree of nodes, whose first branches are the game that
//! was played.

use std::ops::{Range, RangeInclusive};

use crate::tools::import::{Unread, damaged, unsupported};

pub(super) struct Property<'t> {
    /// Its capitals alone, as the first versions allow `GaMe` for `GM`.
    pub key: String,
    pub value: &'t str,
    pub place: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
}

#[derive(Default)]
pub(super) struct SgfGame<'t> {
    /// Of the main line, with one for each value.
    pub properties: Vec<Property<'t>>,
    variations: usize,
}

/// GGF starts in the same way, but names its game and has no `FF`.
pub(in crate::tools::import) fn is_likely(text: &str) -> bool {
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
pub(in crate::tools::import) fn split(bytes: &[u8]) -> Vec<&[u8]> {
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
pub(in crate::tools::import) fn declared_encoding(game: &[u8]) -> Option<String> {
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

/// Each game's tree, or what is wrong with its form.
pub(super) fn trees(text: &str) -> Vec<Result<SgfGame<'_>, Unread>> {
    let mut trees = Vec::new();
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
        trees.push(parsed.map(|parsed| parsed.0));
    }
    trees
}

/// The tree that starts at an offset, and where it ends.
fn tree(text: &str, start: usize) -> Result<(SgfGame<'_>, usize), Unread> {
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

impl Property<'_> {
    pub fn is_no(&self, what: &str) -> Unread {
        Unread::Damaged(
            format!("`{}` is not a {what}", self.value),
            Some(self.place.clone()),
        )
    }
}

impl SgfGame<'_> {
    pub fn find(&self, key: &str) -> Option<&Property<'_>> {
        self.properties.iter().find(|property| property.key == key)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.find(key)
            .map(|property| unescaped(property.value.trim()))
            .filter(|text| !text.is_empty())
    }

    /// `SZ[8]`, or columns and then rows, as in `SZ[8:6]`.
    pub fn size(&self, usual: usize, sides: RangeInclusive<usize>) -> Result<Size, Unread> {
        let Some(Property { value, place, .. }) = self.find("SZ") else {
            return Ok(Size {
                width: usual,
                height: usual,
            });
        };
        let (width, height) = value.split_once(':').unwrap_or((value, value));
        match (width.trim().parse(), height.trim().parse()) {
            (Ok(width), Ok(height)) if sides.contains(&width) && sides.contains(&height) => {
                Ok(Size { width, height })
            }
            (Ok(width @ 1..=52), Ok(height @ 1..=52)) => unsupported(
                format!(
                    "its board is {width}x{height}, and only sides from {} to {} are read",
                    sides.start(),
                    sides.end()
                ),
                place.clone(),
            ),
            _ => damaged(
                "this is not the size of a board, such as `8` or `8:6`",
                place.clone(),
            ),
        }
    }

    pub fn title(&self) -> String {
        let [black, white] = ["PB", "PW"].map(|key| self.text(key));
        let players = (black.is_some() || white.is_some()).then(|| {
            format!(
                "{} - {}",
                black.unwrap_or_default(),
                white.unwrap_or_default()
            )
        });
        players
            .into_iter()
            .chain(self.text("DT"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// What no statement uses. The clocks are left out.
    pub fn unused(&self, has_used_result: bool) -> Vec<String> {
        let used = [
            "GM", "FF", "CA", "SZ", "AB", "AW", "AE", "PL", "B", "W", "PB", "PW", "DT", "BL", "WL",
            "OB", "OW",
        ];
        let unused = self.properties.iter().filter(|property| {
            !used.contains(&&*property.key) && (property.key != "RE" || !has_used_result)
        });
        let variations = (self.variations > 0)
            .then(|| crate::base::wording::counted(self.variations, "variation"));
        unused
            .map(|property| format!("{}[{}]", property.key, unescaped(property.value)))
            .chain(variations)
            .collect()
    }
}
