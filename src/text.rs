//! Text in one form, escaping, and small helpers for wording.

use unicode_width::UnicodeWidthStr;

/// Every line ending becomes `\n` and every no-break space a space. Byte-order marks go, since files that were joined
/// together have them in the middle.
pub(crate) fn normalize(mut text: String) -> String {
    if text.as_bytes().contains(&b'\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if !text.is_ascii() {
        text = text.replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ").replace('\u{feff}', "");
    }
    text
}

/// The bytes that [`normalize`] leaves of a character.
pub(crate) fn normal_length(c: char) -> usize {
    if c.is_ascii() { 1 } else { normalize(c.into()).len() }
}

/// The first line end of a text.
pub(crate) fn newline_of(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(ending) if ending.starts_with("\r\n") => "\r\n",
        Some(ending) if ending.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Walks a file's own text by offsets into its normalised form.
pub(crate) struct Cursor<'t> {
    rest: &'t str,
    at: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, at: 0 }
    }

    pub fn rest(&self) -> &'t str {
        self.rest
    }

    pub fn take_to(&mut self, offset: usize) -> &'t str {
        let from = self.rest;
        while let Some(c) = self.rest.chars().next().filter(|_| self.at < offset) {
            self.rest = &self.rest[if self.rest.starts_with("\r\n") { 2 } else { c.len_utf8() }..];
            self.at += normal_length(c);
        }
        &from[..from.len() - self.rest.len()]
    }
}

/// Text that is safe to send to a terminal: control characters, and those that reorder text, become visible signs.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { c } else { visible(c) }).collect()
}

pub(crate) fn visible(c: char) -> char {
    match c {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ => c,
    }
}

/// Text in a terminal style, such as `1;31`, if there is to be `color`.
pub(crate) fn paint(color: bool, style: &str, text: &str) -> String {
    if color { format!("\x1b[{style}m{text}\x1b[0m") } else { text.into() }
}

/// At most `most` characters, on one line.
pub(crate) fn clip(text: &str, most: usize) -> String {
    let line = text.lines().next().unwrap_or("");
    let mut clipped: String = line.chars().take(most).collect();
    if clipped.len() < text.trim_end_matches('\n').len() {
        clipped.push('…');
    }
    clipped
}

/// The bytes of a text that are that part of it.
pub(crate) fn range_in(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Where some bytes of a text are, for one that has no source to point into.
pub(crate) fn place_in(text: &str, range: std::ops::Range<usize>) -> String {
    let before = &text[..range.start];
    let (line, column) =
        (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
    format!("in line {line}, column {column} of this text: {}", clip(&text[range], 40))
}

/// A literal that a script reads back as exactly this text.
pub(crate) fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            '\n' => literal.push_str("\\n"),
            '\t' => literal.push_str("\\t"),
            '"' | '\\' | '{' => literal.extend(['\\', c]),
            _ => literal.push(c),
        }
    }
    literal + "\""
}

/// Text that stays text in XML or HTML, in an element or an attribute.
pub(crate) fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// `1 move`, `2 moves`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a B`, `an X`, `an arrow`.
pub(crate) fn with_article(name: &str) -> String {
    let vowel_sounds = if name.len() == 1 { "aefhilmnorsx" } else { "aeiou" };
    format!("{} {name}", if name.to_lowercase().starts_with(|c| vowel_sounds.contains(c)) { "an" } else { "a" })
}

/// `a, b, c`, cut short after `most` items.
pub(crate) fn listed<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `a, b or c`.
pub(crate) fn alternatives(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// The known word that `word` is most likely a slip for.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let length = word.chars().count();
    if length > 64 {
        return None;
    }
    let word = word.to_lowercase();
    let distances = known.into_iter().map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    distances.filter(|&(distance, _)| distance <= (length + 1) / 4 + usize::from(length == 6)).min().map(|best| best.1)
}

/// With a comma between the thousands.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// A table, with each column as wide as it needs.
pub(crate) fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|n| rows.iter().map(|row| row[n].width()).max().unwrap_or(0));
    let cell = |(cell, width): (&String, usize)| format!("{cell}{}", " ".repeat(width + 3 - cell.width()));
    rows.iter().map(|row| row.iter().zip(widths).map(cell).collect::<String>().trim_end().to_owned() + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_word_is_suggested() {
        assert_eq!(nearest("plaec", ["place", "play"]), Some("place"));
        assert_eq!(nearest("b", ["B", "W"]), Some("B"));
        assert_eq!(nearest("x", ["B", "W"]), None);
    }
}
