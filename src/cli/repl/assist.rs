//! Help while typing: completion, highlighting, and knowing when an entry goes on.

use std::borrow::Cow;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};

use super::Repl;
use crate::base::ansi;
use crate::lang::library::GAMES;
use crate::lang::syntax::lex::{self, Token, TokenKind};
use crate::lang::syntax::{self, is_name_char};
use crate::model::grid::{Cell, Dir};
use crate::tools::manual;
use crate::tools::repl::{COMMANDS, Vocabulary};

/// What can stand before a command.
const LEADS: [&str; 4] = ["try ", "why ", "expect refused ", "legal("];

/// What is known of the position when the prompt is shown.
pub(super) struct Assistant {
    vocabulary: Vocabulary,
    color: bool,
}

impl Assistant {
    pub fn new(repl: &mut Repl, color: bool) -> Self {
        Self {
            vocabulary: repl.vocabulary(),
            color,
        }
    }

    /// The words that can follow `before`, the more exact kinds first.
    fn candidates(&self, before: &str) -> [Vec<String>; 2] {
        let owned =
            |words: &mut dyn Iterator<Item = &str>| words.map(String::from).collect::<Vec<_>>();
        let statement = before
            .rsplit([';', '{', '\n'])
            .next()
            .unwrap_or("")
            .trim_start();
        let command = LEADS
            .iter()
            .find_map(|lead| statement.rsplit_once(lead))
            .map_or(statement, |parts| parts.1);
        let typed: Vec<&str> = command.split_whitespace().collect();
        let next = |phrases: &[String], slots: bool| -> Vec<String> {
            let is_slot = |word: &str| {
                slots && word.len() > 2 && !word.contains(char::is_lowercase) && word.is_ascii()
            };
            let follow = |phrase: &String| {
                let mut words = phrase.split(' ');
                let fits = typed.iter().all(|typed| {
                    words
                        .next()
                        .is_some_and(|word| is_slot(word) || word.eq_ignore_ascii_case(typed))
                });
                words
                    .next()
                    .filter(|word| fits && !is_slot(word))
                    .map(String::from)
            };
            phrases.iter().filter_map(follow).collect()
        };
        match statement.trim_end() {
            ":" => [
                owned(&mut COMMANDS.iter().map(|command| command.0)),
                Vec::new(),
            ],
            ":help" => [owned(&mut manual::topics()), self.vocabulary.names.clone()],
            "use" => [owned(&mut GAMES.iter().map(|game| game.name)), Vec::new()],
            "" => [
                [
                    next(&self.vocabulary.phrases, true),
                    owned(&mut syntax::KEYWORDS.iter().copied()),
                ]
                .concat(),
                self.vocabulary.names.clone(),
            ],
            _ => [
                Some(next(&self.vocabulary.moves, false))
                    .filter(|words| !words.is_empty() && !typed.is_empty())
                    .unwrap_or_else(|| next(&self.vocabulary.phrases, true)),
                self.vocabulary.names.clone(),
            ],
        }
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        if [":load ", ":save ", ":save! ", "use \""]
            .iter()
            .any(|lead| line[..at].starts_with(lead))
        {
            let (start, mut paths) = FilenameCompleter::new().complete_path(line, at)?;
            // A script's text has other escapes than a shell's.
            for path in paths.iter_mut().filter(|_| line.starts_with("use")) {
                path.replacement = path
                    .replacement
                    .replace("\\$", "$")
                    .replace("\\`", "`")
                    .replace('{', "\\{");
            }
            return Ok((start, paths));
        }
        let before = line[..at].trim_end_matches(is_name_char);
        let partial = &line[before.len()..at];
        let matching = |words: Vec<String>| {
            words
                .into_iter()
                .filter(|word| word.starts_with(partial))
                .collect::<Vec<_>>()
        };
        let mut words = self
            .candidates(before)
            .map(matching)
            .into_iter()
            .find(|words| !words.is_empty())
            .unwrap_or_default();
        words.sort();
        words.dedup();
        Ok((
            before.len(),
            words
                .into_iter()
                .map(|word| Pair {
                    display: word.clone(),
                    replacement: word,
                })
                .collect(),
        ))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let paint = |Token { kind, range, .. }| {
            let token = &line[range];
            let is_value = || {
                token.starts_with(|c: char| c.is_ascii_digit())
                    || Cell::parse(token).is_some()
                    || Dir::named(token).is_some()
            };
            let style = match kind {
                TokenKind::Comment => "2",
                TokenKind::Quote
                | TokenKind::Characters
                | TokenKind::Raw
                | TokenKind::UnclosedRaw => "32",
                TokenKind::Word if syntax::starts_statement(token) => "35",
                TokenKind::Word if is_value() => "36",
                TokenKind::Word
                    if self
                        .vocabulary
                        .phrases
                        .iter()
                        .any(|phrase| phrase.split(' ').any(|word| word == token)) =>
                {
                    "1"
                }
                _ => "",
            };
            ansi::paint(self.color && !style.is_empty(), style, token)
        };
        lex::tokens(line).map(paint).collect()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.color && kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if super::is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Hinter for Assistant {
    type Hint = String;
}

impl rustyline::Helper for Assistant {}
