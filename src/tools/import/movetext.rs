//! What PGN and PDN share: games of tags in square brackets, and then words, comments and
//! variations.

use std::ops::Range;

use super::{Unread, damaged, ends_in_escape, one_line};

#[derive(Default)]
pub(super) struct TaggedGame<'t> {
    pub start: usize,
    /// Each key is in small letters.
    pub tags: Vec<Tag>,
    /// Of the main line, each with its offset.
    pub words: Vec<(usize, &'t str)>,
    /// A result or a `*` after the moves, which ends the game.
    pub ending: Option<&'t str>,
    damage: Option<Unread>,
    has_text: bool,
    /// Comments and variations.
    asides: Vec<&'t str>,
}

pub(super) type Tag = (String, String, Range<usize>);

pub(super) fn is_tag(line: &str) -> bool {
    line.trim_start()
        .strip_prefix('[')
        .is_some_and(|rest| rest.starts_with(char::is_alphabetic) && rest.contains('"'))
}

/// Each game, or what is wrong with its form.
pub(super) fn games(
    text: &str,
    is_result: fn(&str) -> bool,
) -> impl Iterator<Item = Result<TaggedGame<'_>, Unread>> {
    let mut games = Vec::<TaggedGame>::new();
    let mut at = 0;
    while let Some(skipped) = text[at..].find(|c: char| !c.is_whitespace()) {
        at += skipped;
        let rest = &text[at..];
        let line = || rest.split('\n').next().unwrap_or("");
        if rest.starts_with([';', '%', '#']) {
            if let Some(game) = games.last_mut() {
                game.asides.push(line());
            }
            at += line().len();
            continue;
        }
        let tag = rest.starts_with('[').then(|| tag(line()));
        let is_over = |game: &TaggedGame| match &tag {
            // A tag that is repeated starts another game only where one would start.
            Some(tag) => {
                let repeats = |key: &String| game.tags.iter().any(|known| known.0 == *key);
                let after_gap = text[at - skipped..at].matches('\n').count() > 1;
                game.has_text
                    || tag
                        .as_ref()
                        .is_some_and(|(key, ..)| repeats(key) && after_gap)
            }
            None => {
                let starts_again = rest.starts_with("1.")
                    && !rest[2..].trim_start_matches(' ').starts_with('.')
                    && game.words.iter().any(|word| !word.1.ends_with('.'));
                !rest.starts_with('{') && (game.ending.is_some() || starts_again)
            }
        };
        if games.last().map_or(!rest.starts_with('{'), is_over) {
            games.push(TaggedGame {
                start: at,
                ..TaggedGame::default()
            });
        }
        at += games.last_mut().map_or_else(
            || aside(rest).unwrap_or(1),
            |game| game.take(rest, at, tag, is_result),
        );
    }
    games
        .into_iter()
        .map(|mut game| game.damage.take().map_or(Ok(game), Err))
}

/// The key, the value and the length of `[Key "Value"]`.
fn tag(line: &str) -> Option<(String, String, usize)> {
    let (key, rest) = line[1..].split_once('"')?;
    let mut ends = rest
        .match_indices('"')
        .map(|(at, _)| at)
        .filter(|&at| rest[at + 1..].trim_start().starts_with(']'));
    // Some programs escape nothing, and write `"C:\"`.
    let end = ends
        .clone()
        .find(|&at| !ends_in_escape(&rest[..at]))
        .or_else(|| ends.next())?;
    let length = line.len() - rest.len() + end + rest[end..].find(']')? + 1;
    Some((
        key.trim().to_lowercase(),
        rest[..end].replace("\\\"", "\"").replace("\\\\", "\\"),
        length,
    ))
}

/// The length of the comment or variation that the text starts with. Neither runs on into another
/// game's tags.
fn aside(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut in_comment = false;
    for (at, c) in text.char_indices() {
        match c {
            '{' | '}' => in_comment = c == '{',
            '(' if !in_comment => depth += 1,
            ')' if !in_comment => depth = depth.saturating_sub(1),
            '\n' if text[at + 1..].starts_with("[Event") => return None,
            _ => {}
        }
        if depth == 0 && !in_comment {
            return Some(at + 1);
        }
    }
    None
}

impl<'t> TaggedGame<'t> {
    /// Takes one tag, comment or word, and says how long it was.
    fn take(
        &mut self,
        rest: &'t str,
        at: usize,
        tag: Option<Option<(String, String, usize)>>,
        is_result: fn(&str) -> bool,
    ) -> usize {
        let (length, taken) = match tag {
            Some(Some((key, value, length))) => {
                self.tags.push((key, value, at..at + length));
                (length, Ok(()))
            }
            Some(None) => (
                rest.find('\n').unwrap_or(rest.len()),
                damaged("this tag is not `[Name \"value\"]`", at..at + 1),
            ),
            None if rest.starts_with(['{', '(']) => match aside(rest) {
                Some(length) => {
                    self.asides.push(&rest[..length]);
                    (length, Ok(()))
                }
                None => {
                    self.has_text = true;
                    (
                        rest.find("\n[Event").unwrap_or(rest.len()),
                        damaged("this is never closed", at..at + 1),
                    )
                }
            },
            None => {
                let word = rest
                    .split(|c: char| c.is_whitespace() || "{(;[".contains(c))
                    .next()
                    .unwrap_or(rest);
                self.has_text = true;
                if is_result(word) || word == "*" {
                    self.ending = Some(word);
                } else if !word.starts_with('$') {
                    self.words.push((at, word));
                }
                (word.len(), Ok(()))
            }
        };
        self.damage = self.damage.take().or(taken.err());
        length
    }

    /// Those that say something.
    pub fn given_tags(&self) -> impl Iterator<Item = &Tag> {
        self.tags
            .iter()
            .filter(|tag| !tag.1.chars().all(|c| " ?*.".contains(c)))
    }

    pub fn tag(&self, key: &str) -> Option<&Tag> {
        self.given_tags().find(|tag| tag.0 == key)
    }

    pub fn fen(&self) -> Result<Option<&Tag>, Unread> {
        let fen = self.tag("fen");
        match self
            .tags
            .iter()
            .find(|tag| tag.0 == "fen" && fen.is_some_and(|fen| fen.1 != tag.1))
        {
            Some(other) => damaged("it has two start positions", other.2.clone()),
            None => Ok(fen),
        }
    }

    /// What its tags and its ending say, without repeats.
    pub fn results<R: PartialEq>(
        &self,
        parse: impl Fn(&str) -> Option<R>,
    ) -> Result<Vec<R>, Unread> {
        let tags = self.given_tags().filter(|tag| tag.0 == "result");
        let mut results = tags
            .map(|(_, value, place)| {
                parse(value.trim())
                    .map_or_else(|| damaged("this is not a result", place.clone()), Ok)
            })
            .collect::<Result<Vec<R>, _>>()?;
        results.extend(self.ending.and_then(parse));
        results.dedup();
        Ok(results)
    }

    /// `sides` are the keys of the players, in turn order.
    pub fn title(&self, sides: [&str; 2]) -> String {
        let value = |key| self.tag(key).map(|tag| tag.1.clone());
        let players = value(sides[0])
            .zip(value(sides[1]))
            .map(|(first, second)| format!("{first} - {second}"));
        [players, value("event").or(value("date"))]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// All but the title, the result, the start and the moves. Clocks and the like are only counted.
    pub fn unused(&self, title: &str) -> Vec<String> {
        let tags = self
            .given_tags()
            .filter(|tag| !matches!(tag.0.as_str(), "result" | "fen") && !title.contains(&tag.1));
        let is_clock = |aside: &&str| {
            one_line(aside)
                .trim_matches(['{', '}', ' '])
                .split_inclusive(']')
                .all(|part| part.trim_start().starts_with("[%"))
        };
        let (clocks, asides): (Vec<&str>, Vec<&str>) =
            self.asides.iter().copied().partition(is_clock);
        let clocks = (!clocks.is_empty()).then(|| {
            crate::base::wording::counted(clocks.len(), "comment")
                + " with only a clock or the like"
        });
        tags.map(|(key, value, _)| format!("{key} {value}"))
            .chain(asides.into_iter().map(String::from))
            .chain(clocks)
            .collect()
    }
}

/// A word without the move's number that it may start with, and where it then starts.
pub(super) fn unnumbered((at, word): (usize, &str)) -> (usize, &str) {
    let after = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after.is_empty() || after.starts_with(['.', '…']) {
        after.trim_start_matches(['.', '…'])
    } else {
        word
    };
    (at + word.len() - rest.len(), rest)
}

/// The statement that plays some words, if there are any.
pub(super) fn play(words: &[String]) -> Option<String> {
    let rows: Vec<String> = textwrap::wrap(
        &words.join(" "),
        textwrap::Options::new(100)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .word_separator(textwrap::WordSeparator::AsciiSpace),
    )
    .into_iter()
    .map(Into::into)
    .collect();
    match &rows[..] {
        _ if words.is_empty() => None,
        [only] => Some(format!("play \"{only}\"")),
        _ => Some(super::with_block("play", &rows)),
    }
}
