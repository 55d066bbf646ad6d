//! Sokoban levels in SLC: XML with a `Level` for each, and an `L` for each of its rows.
//!
//! Only XML's five entities and numbered characters are known, so nothing that a file declares is
//! expanded or fetched.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::line::{self, LevelLine, LineKind};
use crate::tools::import::{Imported, ImportedRecord, Unread, damaged};

pub(in crate::tools::import) fn is_likely(text: &str) -> bool {
    text.trim_start().starts_with('<')
        && ["<SokobanLevels", "<LevelCollection", "<L>"]
            .iter()
            .any(|tag| text.contains(tag))
}

/// The encoding that the first line of an XML file declares.
pub(in crate::tools::import) fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let Ok(Event::Decl(declaration)) = Reader::from_str(&start).read_event() else {
        return None;
    };
    Some(declaration.encoding()?.ok()?.into_owned())
}

#[derive(Default)]
struct Level<'t> {
    /// Its opening tag.
    place: Range<usize>,
    title: String,
    height: Option<usize>,
    rows: Vec<LevelLine<'t>>,
    notes: Vec<String>,
    damage: Option<Unread>,
}

pub(in crate::tools::import) fn read(text: &str) -> Vec<Imported> {
    let mut entries = Vec::new();
    let mut notes = Vec::new();
    let mut at = Some(0);
    while let Some(start) = at {
        // After a fault in the XML itself, reading starts afresh at the next level.
        at = read_from(text, start, &mut entries, &mut notes).and_then(|fault| {
            let next = text.ceil_char_boundary(fault + 1);
            let is_level = |at: &usize| {
                text[at + "<Level".len()..].starts_with(|c: char| c == '>' || c.is_whitespace())
            };
            text[next..]
                .match_indices("<Level")
                .map(|(at, _)| next + at)
                .find(is_level)
        });
    }
    entries
}

/// Gives the place of a fault that stops it. `notes` is the text that has stood outside any level
/// since the last.
fn read_from(
    text: &str,
    start: usize,
    entries: &mut Vec<Imported>,
    notes: &mut Vec<String>,
) -> Option<usize> {
    let mut reader = Reader::from_str(&text[start..]);
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    config.expand_empty_elements = true;
    // `content` is where the text of the latest element starts.
    let mut level = None::<Level>;
    let mut content = start;
    let mut in_row = false;
    let unclosed = |level: Level| damaged("it stops before its `</Level>`", level.place);
    loop {
        let before = start + reader.buffer_position() as usize;
        let event = reader.read_event();
        let after = start + reader.buffer_position() as usize;
        match event {
            Ok(Event::Start(tag)) => {
                let name = tag.local_name();
                if name.as_ref() == "Level" {
                    entries.extend(
                        level
                            .replace(Level::new(&tag, before..after, std::mem::take(notes)))
                            .map(unclosed),
                    );
                } else if in_row && let Some(level) = &mut level {
                    level.damage.get_or_insert(Unread::Damaged(
                        "a row is not closed before this".into(),
                        Some(before..after),
                    ));
                } else if name.as_ref() == "L" && level.is_none() {
                    let damage = Some(Unread::Damaged(
                        "this row is in no `<Level>`".into(),
                        Some(before..after),
                    ));
                    level = Some(Level {
                        place: before..after,
                        damage,
                        ..Level::default()
                    });
                } else if name.as_ref() == "LevelCollection" {
                    notes.extend(
                        attributes(&tag)
                            .filter(|pair| pair.0 == "Copyright")
                            .map(note),
                    );
                }
                content = after;
                in_row = name.as_ref() == "L";
            }
            Ok(Event::End(tag)) => {
                let inside = &text[content..before];
                match (tag.local_name().as_ref(), &mut level) {
                    ("Level", Some(_)) if in_row => entries.extend(level.take().map(unclosed)),
                    ("Level", Some(_)) => entries.extend(level.take().map(Level::finish)),
                    ("L", Some(level)) => level.rows.push(row(inside, content)),
                    (name, level) if !inside.trim().is_empty() => level
                        .as_mut()
                        .map_or(&mut *notes, |level| &mut level.notes)
                        .push(note((name.into(), plain(inside).into()))),
                    _ => {}
                }
                content = after;
                in_row = false;
            }
            Ok(Event::Eof) => {
                entries.extend(level.map(unclosed));
                return None;
            }
            Ok(_) => {}
            Err(_) => {
                entries.push(damaged(
                    "the XML breaks off here",
                    before..text.ceil_char_boundary(before + 1),
                ));
                return Some(before);
            }
        }
    }
}

/// Without its entities, if they are all known.
fn plain(raw: &str) -> Cow<'_, str> {
    match raw
        .strip_prefix("<![CDATA[")
        .and_then(|rest| rest.strip_suffix("]]>"))
    {
        Some(inside) => inside.into(),
        None => unescape(raw).unwrap_or(raw.into()),
    }
}

fn attributes<'t>(tag: &'t BytesStart) -> impl Iterator<Item = (String, String)> + 't {
    tag.attributes()
        .map_while(Result::ok)
        .map(|attribute| (attribute.key.0.into(), plain(&attribute.value).into()))
}

fn note((key, value): (String, String)) -> String {
    format!("{key}: {}", value.trim())
}

fn row(raw: &str, offset: usize) -> LevelLine<'_> {
    let kind = match line::certain_row(&plain(raw)) {
        LineKind::BadRow(_, why) if plain(raw) != raw => LineKind::BadRow(0, why),
        kind => kind,
    };
    LevelLine {
        offset,
        text: raw,
        kind,
    }
}

impl Level<'_> {
    fn new(tag: &BytesStart, place: Range<usize>, notes: Vec<String>) -> Self {
        let mut level = Self {
            place,
            notes,
            ..Self::default()
        };
        for (key, value) in attributes(tag) {
            match key.as_str() {
                "Id" => level.title = value,
                "Height" => level.height = value.trim().parse().ok(),
                "Width" => {}
                _ => level.notes.push(note((key, value))),
            }
        }
        level
    }

    fn finish(self) -> Imported {
        match (self.damage, self.rows.len()) {
            (Some(damage), _) => Err(damage),
            (_, 0) => damaged("it has no rows", self.place),
            (_, rows) if let Some(height) = self.height.filter(|&height| rows < height) => damaged(
                format!(
                    "its `Height` is {height}, and it has {}",
                    crate::base::wording::counted(rows, "row")
                ),
                self.place,
            ),
            _ => Ok(ImportedRecord {
                unused: self.notes,
                ..super::record(self.title, &self.rows, &[], true)?
            }),
        }
    }
}
