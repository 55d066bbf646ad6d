//! What could be typed at a place, and the form of the call or the command that is being typed.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use super::line::{Typed, typed};
use super::names::Class;
use super::{Analysis, Workspace};
use crate::base::diagnostic::Code;
use crate::lang::check::BUILT_IN_PHRASES;
use crate::lang::ir::{SIGNATURES, Signature};
use crate::lang::library::GAMES;
use crate::lang::syntax::{self, is_name_char};
use crate::model::grid::{Cell, Dir};
use crate::model::value::{Move, Part, Phrase, Type};
use crate::script::run;

/// Stands at the cursor, so that the checker meets a name there.
const BLANK: &str = "_";

pub(crate) struct Offer {
    pub word: String,
    pub class: Class,
    pub detail: String,
}

/// A call or a phrase, as it is written.
pub(crate) struct Form {
    pub label: String,
    /// The places of its parameters in the label, and which of them is being typed.
    pub parameters: Vec<Range<usize>>,
    pub active: usize,
    pub doc: String,
}

/// A part of a phrase: its text, and whether it is a slot.
type Parts = Vec<(String, bool)>;

fn parts_of(phrase: &Phrase) -> Parts {
    let part = |part: &Part| match part {
        Part::Word(word) => (word.clone(), false),
        Part::Slot { ty, .. } => (ty.to_string().to_uppercase(), true),
    };
    phrase.parts.iter().map(part).collect()
}

/// If the statement at the cursor does not parse, the script is ended there with whatever it lacks.
fn with_blank(files: &Workspace, path: &Path, text: &str, typed: &Typed) -> Analysis {
    let ending = |rest: &str| {
        Analysis::new(
            files,
            path,
            format!("{}{BLANK}{rest}", &text[..typed.word]),
            Some(typed.word),
        )
    };
    let whole = ending(text[typed.word..].trim_start_matches(is_name_char));
    let problems = whole
        .statement_at(typed.word)
        .map(|number| whole.index.statements[number].problems);
    let is_broken = |[from, to]: [usize; 2]| {
        whole.program.problems[from..to]
            .iter()
            .any(|problem| matches!(problem.code(), Code::Syntax | Code::Unclosed))
    };
    if problems.is_none_or(is_broken) {
        ending(&typed.closers)
    } else {
        whole
    }
}

/// The words of the language that can follow, and whether a value can too.
fn keywords_after(items: &[&str]) -> (&'static [&'static str], bool) {
    match items {
        ["when"] => (&["stuck"], false),
        ["when", "stuck"] => (&["pass", "lose", "draw", "end", "win"], false),
        ["win" | "lose" | "draw" | "end" | "hopeless" | "out"] => (&["when"], false),
        ["forced" | "chance"] | ["secret", "forced" | "chance"] => (&["rule"], false),
        ["secret"] => (&["rule", "chance", "forced"], false),
        ["hide", _, ..] => (&["at", "as", "when"], true),
        ["unknown", _, ..] => (&["in", "at"], true),
        ["level", _] => (&["par"], false),
        ["show"] => (&["for"], false),
        ["use", _] => (&["with"], false),
        ["board", .., "rows"] => (&["up", "down"], false),
        ["board"] => (&["auto"], true),
        ["board", .., last] if *last != "by" => (&["rows", "wrap", "by"], false),
        ["expect"] => (&["refused", "never", "board", "layer"], true),
        ["expect", "never", _] => (&["within"], true),
        ["expect" | "require", _, ..] => (&["else"], true),
        ["simulate", _] => (&["thinking"], false),
        _ => (&[], true),
    }
}

fn keyword(word: &str) -> Offer {
    Offer {
        word: word.into(),
        class: Class::Keyword,
        detail: String::new(),
    }
}

impl Analysis {
    fn starts_command(&self, items: &[&str]) -> bool {
        let is_own = |word: &str| {
            self.index
                .phrases
                .iter()
                .any(|(phrase, _)| phrase.starts_with(word))
        };
        items
            .first()
            .is_some_and(|first| !syntax::starts_statement(first) || is_own(first))
    }

    /// The phrases that start with what has been typed, each with its description.
    fn phrases_after(&self, items: &[&str]) -> Vec<(Parts, String)> {
        let own = self
            .index
            .phrases
            .iter()
            .map(|(phrase, header)| (parts_of(phrase), self.doc(*header)));
        let built_in = BUILT_IN_PHRASES.iter().flat_map(|phrase| {
            let options = phrase.options;
            let orders = [
                options.join(" "),
                options.iter().rev().copied().collect::<Vec<_>>().join(" "),
            ];
            orders.map(|options| {
                let words = phrase.pattern.split(' ').chain(options.split_whitespace());
                (
                    words
                        .map(|word| (word.into(), word.starts_with(char::is_uppercase)))
                        .collect(),
                    phrase.doc.into(),
                )
            })
        });
        let fits = |parts: &Parts| {
            parts.len() > items.len()
                && parts
                    .iter()
                    .zip(items)
                    .all(|(part, item)| part.1 || part.0 == *item)
        };
        let mut found: Vec<(Parts, String)> = own
            .chain(built_in)
            .filter(|phrase| fits(&phrase.0))
            .collect();
        found.dedup();
        found
    }

    /// The legal moves where the cursor is, if that is at a line that runs once, and a run gets
    /// there.
    fn legal_moves(&mut self, typed: &Typed) -> Option<Vec<Move>> {
        let number = self.statement_at(typed.word)?;
        (typed.blocks == usize::from(self.index.statements[number].test.is_some())).then_some(())?;
        self.run_before(number).ok()?;
        let (moves, is_all) = self.interpreter.inspect(|evaluator| {
            evaluator.speculate(|evaluator| {
                _ = evaluator.pass_if_forced();
                run::some_moves(evaluator)
            })
        });
        (is_all || !moves.is_empty()).then_some(moves)
    }

    fn names(&self) -> impl Iterator<Item = Offer> {
        let own = self.index.visible.iter().map(|(name, symbol)| Offer {
            word: name.clone(),
            class: symbol.kind.into(),
            detail: symbol.detail.clone(),
        });
        let class = |row: &Signature| {
            if row.parameters.is_some() {
                Class::Function
            } else {
                Class::Constant
            }
        };
        let built_in = SIGNATURES.iter().map(move |row| Offer {
            word: row.name.into(),
            class: class(row),
            detail: row.to_string(),
        });
        own.chain(built_in).chain(Dir::NAMES.map(|name| Offer {
            word: name.into(),
            class: Class::Constant,
            detail: "dir".into(),
        }))
    }
}

/// How a move would spell a value that has been typed, such as `me` or `a1 + R`. `None` if that
/// cannot be told.
fn spelt(
    files: &Workspace,
    path: &Path,
    at: &Analysis,
    typed: &Typed,
    item: &str,
) -> Option<String> {
    if !at.index.visible.iter().any(|(name, _)| name == item)
        && let Some(literal) = Cell::parse(item)
            .map(|cell| cell.to_string())
            .or(item.parse::<i64>().ok().map(|n| n.to_string()))
    {
        return Some(literal);
    }
    let start = at.index.statements[at.statement_at(typed.word)?]
        .span
        .range()
        .start;
    let text = format!(
        "{}print [{item}]\n{}",
        &at.source.text[..start],
        "}".repeat(typed.blocks)
    );
    let mut asking = Analysis::new(files, path, text, None);
    let items = asking.run_before(asking.statement_at(start + 1)?).ok()??;
    asking.interpreter.host_mut().output.clear();
    asking
        .interpreter
        .run_part(&asking.program, &items, Default::default())
        .ok()?;
    Some(
        asking
            .interpreter
            .host()
            .output
            .trim_end()
            .strip_prefix('[')?
            .strip_suffix(']')?
            .into(),
    )
}

/// The range to replace, and what could stand there, the likeliest first.
pub(crate) fn complete(files: &Workspace, path: &Path, at: usize) -> (Range<usize>, Vec<Offer>) {
    let text = files.text(path);
    let Some(typed) = typed(&text, at) else {
        return (at..at, Vec::new());
    };
    let range = typed.word..at;
    let items = typed.items.as_deref();
    if items == Some(&["use"]) {
        return (
            range,
            GAMES
                .iter()
                .map(|game| Offer {
                    word: game.name.into(),
                    class: Class::File,
                    detail: game.summary().into(),
                })
                .collect(),
        );
    }
    if text[..typed.word].trim_end_matches(' ').ends_with("->")
        || (items.is_none() && typed.call.is_some() && is_parameter(&text[..typed.word]))
    {
        return (
            range,
            Type::NAMED
                .map(|(name, _)| Offer {
                    word: name.into(),
                    class: Class::Type,
                    detail: String::new(),
                })
                .into(),
        );
    }
    if let Some(["use", _, "with", ..]) = items {
        let used = &text[..crate::base::text::range_in(&text, items.unwrap_or_default()[2]).start];
        let options = Analysis::new(files, path, used.into(), None)
            .program
            .options
            .into_iter();
        return (
            range,
            options
                .map(|option| Offer {
                    class: Class::Constant,
                    ..keyword(&option.name)
                })
                .collect(),
        );
    }
    let mut analysis = with_blank(files, path, &text, &typed);
    if typed.in_rule {
        analysis.index.phrases.clear();
    }
    let phrases = items
        .map(|items| analysis.phrases_after(items))
        .unwrap_or_default();
    let mut offers = Vec::new();
    let items = items.unwrap_or_default();
    // A phrase that starts with a slot fits any one word, such as `print`.
    let is_command = analysis.starts_command(items);
    let is_rule = |parts: &Parts| {
        analysis
            .index
            .phrases
            .iter()
            .any(|(phrase, _)| parts_of(phrase) == *parts)
    };
    let is_move = is_command
        && !typed.is_asked
        && phrases
            .iter()
            .any(|phrase| is_rule(&phrase.0) && phrase.0[items.len()].1);
    if is_move && let Some(moves) = analysis.legal_moves(&typed) {
        let is_slot = |n: usize| phrases.iter().any(|phrase| phrase.0[n].1);
        let values: Vec<_> = items
            .iter()
            .enumerate()
            .map(|(n, item)| is_slot(n).then(|| spelt(files, path, &analysis, &typed, item))?)
            .collect();
        let legend = &analysis.interpreter.world().legend;
        for one in moves {
            let (Move::Rule(phrase, ..), words) = (&one, one.words(legend)) else {
                continue;
            };
            let fits = |n: usize| match phrase.parts[n] {
                Part::Word(_) => words[n] == items[n],
                Part::Slot { .. } => values[n].as_ref().is_none_or(|value| *value == words[n]),
            };
            if words.len() > items.len() && (0..items.len()).all(fits) {
                offers.push(Offer {
                    word: words[items.len()].clone(),
                    class: Class::Legal,
                    detail: words.join(" "),
                });
            }
        }
    } else {
        let phrases = phrases
            .iter()
            .map(|phrase| &phrase.0)
            .filter(|_| is_command || items.is_empty());
        let label = |parts: &Parts| {
            parts
                .iter()
                .map(|part| part.0.as_str())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let (slots, words): (Vec<_>, Vec<_>) = phrases.partition(|parts| parts[items.len()].1);
        offers.extend(words.iter().map(|parts| Offer {
            word: parts[items.len()].0.clone(),
            class: Class::Rule,
            detail: label(parts),
        }));
        let is_start = typed.items.as_ref().is_some_and(Vec::is_empty);
        let (following, takes_value) = keywords_after(items);
        offers.extend(following.iter().copied().map(keyword));
        if takes_value && (is_start || words.is_empty() || !slots.is_empty()) {
            offers.extend(
                analysis
                    .names()
                    .chain(["true", "false", "not", "if"].map(keyword)),
            );
        }
        let keywords = syntax::KEYWORDS
            .iter()
            .copied()
            .filter(|_| is_start && !typed.is_asked);
        offers.extend(keywords.map(keyword));
    }
    let mut seen = HashSet::new();
    offers.retain(|offer| seen.insert(offer.word.clone()));
    (range, offers)
}

/// Whether the text ends where the type of a function's parameter is due.
fn is_parameter(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or("").trim();
    line.trim_start_matches("redefine ").starts_with("fn ")
        && !line.contains('{')
        && line.trim_end_matches(['[', '(', ' ']).ends_with(':')
}

pub(crate) fn signatures(files: &Workspace, path: &Path, at: usize) -> Vec<Form> {
    let text = files.text(path);
    let Some(typed) = typed(&text, at) else {
        return Vec::new();
    };
    let analysis = with_blank(files, path, &text, &typed);
    if let Some(items) = typed
        .items
        .as_deref()
        .filter(|items| analysis.starts_command(items))
    {
        let form = |(parts, doc): (Parts, String)| {
            let mut form = Form {
                label: String::new(),
                parameters: Vec::new(),
                active: items.len(),
                doc,
            };
            for (part, _) in parts {
                form.label += if form.label.is_empty() { "" } else { " " };
                form.parameters
                    .push(form.label.len()..form.label.len() + part.len());
                form.label += &part;
            }
            form
        };
        return analysis
            .phrases_after(items)
            .into_iter()
            .map(form)
            .collect();
    }
    let Some((name, active)) = typed.call else {
        return Vec::new();
    };
    let own = analysis
        .index
        .visible
        .iter()
        .find(|(known, symbol)| known == name && Class::from(symbol.kind) == Class::Function);
    let rows = Signature::named(name);
    let labels: Vec<(String, String)> = match own {
        Some((_, symbol)) => vec![(
            symbol.detail.trim_start_matches("fn ").into(),
            analysis.doc(symbol.declared),
        )],
        None => rows
            .iter()
            .filter(|row| row.parameters.is_some())
            .map(|row| (row.to_string(), rows[0].doc.into()))
            .collect(),
    };
    let mut forms: Vec<Form> = labels
        .into_iter()
        .map(|(label, doc)| Form {
            parameters: parameters(&label),
            label,
            active,
            doc,
        })
        .collect();
    forms.sort_by_key(|form| form.parameters.len() <= active);
    forms
}

/// The places of `a: int` and `b: (int, cell)` in `f(a: int, b: (int, cell))`.
fn parameters(label: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (at, c) in label.char_indices() {
        match (c, depth) {
            ('(', 0) => start = at + 1,
            (',', 1) => found.push(std::mem::replace(&mut start, at + 2)..at),
            (')', 1) => {
                return found
                    .into_iter()
                    .chain((start < at).then_some(start..at))
                    .collect();
            }
            _ => {}
        }
        depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
    }
    found
}
