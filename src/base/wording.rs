//! English for messages: counts, lists, suggestions and tables.

use unicode_width::UnicodeWidthStr;

/// At most `most` characters, on one line.
pub(crate) fn clip(text: &str, most: usize) -> String {
    let line = text.lines().next().unwrap_or("");
    let mut clipped: String = line.chars().take(most).collect();
    if clipped.len() < text.trim_end_matches('\n').len() {
        clipped.push('…');
    }
    clipped
}

/// `1 move`, `2 moves`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a B`, `an X`, `an arrow`.
pub(crate) fn with_article(name: &str) -> String {
    let vowel_sounds = if name.len() == 1 {
        "aefhilmnorsx"
    } else {
        "aeiou"
    };
    format!(
        "{} {name}",
        if name
            .to_lowercase()
            .starts_with(|c| vowel_sounds.contains(c))
        {
            "an"
        } else {
            "a"
        }
    )
}

/// `a, b, c`, cut short after `most` items.
pub(crate) fn listed<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(most)
        .map(|item| item.to_string())
        .collect();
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
    let distances = known
        .into_iter()
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    distances
        .filter(|&(distance, _)| distance <= (length + 1) / 4 + usize::from(length == 6))
        .min()
        .map(|best| best.1)
}

/// With a comma between the thousands.
pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// A table, with each column as wide as it needs.
pub(crate) fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|n| rows.iter().map(|row| row[n].width()).max().unwrap_or(0));
    let cell =
        |(cell, width): (&String, usize)| format!("{cell}{}", " ".repeat(width + 3 - cell.width()));
    rows.iter()
        .map(|row| {
            row.iter()
                .zip(widths)
                .map(cell)
                .collect::<String>()
                .trim_end()
                .to_owned()
                + "\n"
        })
        .collect()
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
