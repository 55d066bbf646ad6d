//! What a file's name says of its part in a case: `1.in`, `x.out.1`, `2.in.txt`, `INPUT3.TXT`.

use std::ops::Range;

/// Each word for an input, with the word for its answer.
const INPUTS: [(&str, &str); 3] = [("in", "out"), ("inp", "out"), ("input", "output")];
/// The best first. A jury writes `.ans`, and beside one, `.out` is only what some program printed.
pub(super) const ANSWERS: [&str; 4] = ["ans", "answer", "out", "output"];
/// What editors and patches leave behind.
const BACKUPS: [&str; 5] = ["bak", "old", "orig", "swp", "tmp"];

/// A name that holds a word for an input or an answer. Of several, the last counts.
pub(super) struct Marked<'n> {
    name: &'n str,
    word: Range<usize>,
}

impl<'n> Marked<'n> {
    pub fn of(name: &'n str) -> Option<Self> {
        let lower = name.to_ascii_lowercase();
        if lower.ends_with('~')
            || lower
                .rsplit_once('.')
                .is_some_and(|(_, extension)| BACKUPS.contains(&extension))
        {
            return None;
        }
        let places = |word: &'static str| {
            lower
                .match_indices(word)
                .map(move |(at, _)| at..at + word.len())
        };
        let stands_alone = |word: &Range<usize>| {
            !name[..word.start].ends_with(char::is_alphabetic)
                && !name[word.end..].starts_with(char::is_alphabetic)
        };
        let words = INPUTS.iter().map(|pair| pair.0).chain(ANSWERS);
        let alone = words
            .flat_map(places)
            .filter(stands_alone)
            .max_by_key(|word| word.start);
        // These two are plain even in `sampleInput1.txt`.
        let word = alone.or_else(|| {
            places("input")
                .chain(places("output"))
                .max_by_key(|word| word.start)
        })?;
        Some(Self { name, word })
    }

    /// The word for the answer, if this is an input.
    fn counterpart(&self) -> Option<&'static str> {
        let word = &self.name[self.word.clone()];
        INPUTS
            .iter()
            .find(|pair| pair.0.eq_ignore_ascii_case(word))
            .map(|pair| pair.1)
    }

    pub fn is_input(&self) -> bool {
        self.counterpart().is_some()
    }

    /// Whether the word is an extension, as in `x.in`, `x.in.txt` and `x.in.1`.
    pub fn is_extension(&self) -> bool {
        let is_number = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
        self.name[..self.word.start].ends_with('.')
            && (self.word.end == self.name.len()
                || self.ends_as_text()
                || self.name[self.word.end..]
                    .strip_prefix('.')
                    .is_some_and(is_number))
    }

    /// Whether the file belongs to a case even with no partner. `input3.txt` does; `input.txt` and
    /// `input2.py` may not.
    pub fn is_sure(&self) -> bool {
        let is_text = self
            .name
            .rsplit_once('.')
            .is_none_or(|(_, extension)| extension.eq_ignore_ascii_case("txt"));
        self.is_extension() || (is_text && self.name.contains(|c: char| c.is_ascii_digit()))
    }

    fn ends_as_text(&self) -> bool {
        self.name[self.word.end..].eq_ignore_ascii_case(".txt")
    }

    /// What a new answer to this input is called.
    pub fn new_answer(&self) -> String {
        self.with_word(self.counterpart().unwrap_or("out"))
    }

    /// All that its answer may be called, the best first.
    pub fn answers(&self) -> Vec<String> {
        let mut names = Vec::new();
        for word in ANSWERS {
            let name = self.with_word(word);
            names.push(name.clone());
            // A download may give `.txt` to only one of the two.
            if self.is_extension() && self.ends_as_text() {
                names.push(name[..name.len() - ".txt".len()].into());
            } else if self.is_extension() {
                names.push(name + ".txt");
            }
        }
        if self.is_extension() {
            names.push(self.with_word("a"));
        }
        names
    }

    /// With another word, in the same letter case.
    fn with_word(&self, word: &str) -> String {
        let old = &self.name[self.word.clone()];
        let mut word = word.to_owned();
        if old.ends_with(char::is_uppercase) {
            word.make_ascii_uppercase();
        } else if old.starts_with(char::is_uppercase) {
            word[..1].make_ascii_uppercase();
        }
        format!(
            "{}{word}{}",
            &self.name[..self.word.start],
            &self.name[self.word.end..]
        )
    }
}

/// `output` for a folder called `input`, and so on.
pub(super) fn answers_folder(name: &str) -> Option<String> {
    let is_known = ["in", "input", "inputs"]
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known));
    Marked::of(name)
        .filter(|_| is_known)
        .map(|marked| marked.new_answer())
}

/// Whether a name is only a number, as Polygon's inputs are.
pub(super) fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Marked;

    proptest! {
        #[test]
        fn the_answer_that_is_written_is_one_that_is_found(name in "(in|IN|Input|inp|out|txt|TXT|[._1x]|İ|돌){0,6}") {
            if let Some(input) = Marked::of(&name).filter(Marked::is_input) {
                prop_assert!(input.answers().contains(&input.new_answer()));
                prop_assert!(!input.answers().contains(&name));
            }
        }
    }
}
