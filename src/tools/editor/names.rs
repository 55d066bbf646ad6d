//! Where a name is declared, what a script declares, and what kind of thing each token is.

use std::collections::HashMap;
use std::ops::Range;

use super::{Analysis, Location};
use crate::base::{text, wording};
use crate::lang::check::BUILT_IN_PHRASES;
use crate::lang::check::index::SymbolKind;
use crate::lang::ir::SIGNATURES;
use crate::lang::syntax::{self, lex};
use crate::model::grid::{Cell, Dir};
use crate::model::value::Type;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Class {
    Keyword,
    Comment,
    Text,
    Number,
    Operator,
    Type,
    Constant,
    Variable,
    /// Or a mark.
    Piece,
    /// A value that leads to a legal move.
    Legal,
    /// Or a layer.
    State,
    Function,
    /// A word of a phrase.
    Rule,
    File,
    Test,
}

impl From<SymbolKind> for Class {
    fn from(kind: SymbolKind) -> Self {
        match kind {
            SymbolKind::Constant => Self::Constant,
            SymbolKind::Variable => Self::Variable,
            SymbolKind::Piece | SymbolKind::Mark => Self::Piece,
            SymbolKind::State | SymbolKind::Layer => Self::State,
            SymbolKind::Function => Self::Function,
            SymbolKind::Rule => Self::Rule,
            SymbolKind::File => Self::File,
        }
    }
}

/// Something that the top level declares.
pub(crate) struct Declared {
    pub name: String,
    pub class: Class,
    pub detail: String,
    pub statement: Range<usize>,
    pub range: Range<usize>,
}

impl Analysis {
    pub fn definition(&self, at: usize) -> Option<Location> {
        self.place(self.mention_at(at)?.1.declared)
    }

    pub fn entries(&self) -> Vec<Declared> {
        let text = &self.source.text;
        let mut declared: Vec<_> = self
            .index
            .mentions
            .iter()
            .filter(|(span, symbol)| *span == symbol.declared && span.source == self.main)
            .collect();
        declared.sort_by_key(|mention| mention.0);
        let mut entries = Vec::new();
        for statement in self
            .index
            .statements
            .iter()
            .filter(|statement| statement.test.is_none())
            .map(|statement| statement.span.range())
        {
            let code = &text[statement.clone()];
            let header = lex::tokens(code)
                .find(|token| token.kind == lex::TokenKind::Open(b'{') && !token.is_quoted)
                .map_or(code, |brace| &code[..brace.range.start]);
            let own = declared
                [declared.partition_point(|mention| mention.0.range().start < statement.start)..]
                .iter();
            let mut own =
                own.take_while(|mention| mention.0.range().end <= statement.start + header.len());
            let word = code
                .split(|c| !syntax::is_name_char(c))
                .next()
                .unwrap_or("");
            let entry = |name: &str, class, detail: &str, range| Declared {
                name: wording::clip(name, 100),
                class,
                detail: detail.into(),
                statement: statement.clone(),
                range,
            };
            if let Some(name) = header
                .strip_prefix("test")
                .map(str::trim)
                .filter(|name| name.starts_with('"'))
            {
                entries.push(entry(name, Class::Test, "test", text::range_in(text, name)));
            } else if let Some((span, symbol)) = own
                .clone()
                .find(|mention| matches!(mention.1.kind, SymbolKind::Rule | SymbolKind::Function))
            {
                let name = symbol
                    .detail
                    .strip_prefix("rule ")
                    .unwrap_or(&text[span.range()]);
                entries.push(entry(
                    name,
                    symbol.kind.into(),
                    &symbol.detail,
                    span.range(),
                ));
            } else if [
                "let", "var", "option", "piece", "mark", "fence", "state", "layer",
            ]
            .contains(&word)
            {
                let names_end = statement.start
                    + if ["piece", "mark", "fence"].contains(&word) {
                        code.len()
                    } else {
                        code.find('=').unwrap_or(0)
                    };
                // A comprehension in the value declares its names before the statement does.
                let own = own
                    .by_ref()
                    .filter(|mention| mention.0.range().end <= names_end);
                entries.extend(own.map(|(span, symbol)| {
                    entry(
                        &text[span.range()],
                        symbol.kind.into(),
                        &symbol.detail,
                        span.range(),
                    )
                }));
            }
        }
        entries
    }

    /// In order. A text may run over several lines.
    pub fn classes(&self) -> Vec<(Range<usize>, Class)> {
        let text = &self.source.text;
        let own = self
            .index
            .mentions
            .iter()
            .filter(|(span, _)| span.source == self.main && !span.range().is_empty());
        let known: HashMap<usize, Class> = own
            .map(|(span, symbol)| (span.range().start, symbol.kind.into()))
            .collect();
        let operations: Vec<String> = BUILT_IN_PHRASES
            .iter()
            .map(|phrase| phrase.usage())
            .collect();
        let mut before = "";
        let class = |lex::Token { kind, range, .. }| {
            let word = &text[range.clone()];
            let is_call = text[range.end..].starts_with('(');
            let built_in = |is_function| {
                SIGNATURES
                    .iter()
                    .any(|row| row.name == word && row.parameters.is_some() == is_function)
            };
            let is_type = matches!(before, ":" | "->" | "[")
                && !is_call
                && Type::NAMED.iter().any(|named| named.0 == word);
            let is_first = matches!(before, "" | "\n" | ";" | "{");
            before = if kind == lex::TokenKind::Space {
                before
            } else {
                word
            };
            let class = match kind {
                lex::TokenKind::Comment => Class::Comment,
                lex::TokenKind::Quote
                | lex::TokenKind::Characters
                | lex::TokenKind::Raw
                | lex::TokenKind::UnclosedRaw => Class::Text,
                lex::TokenKind::Symbol if word.is_ascii() && ![",", ":"].contains(&word) => {
                    Class::Operator
                }
                lex::TokenKind::Word if let Some(&class) = known.get(&range.start) => class,
                lex::TokenKind::Word if is_type => Class::Type,
                lex::TokenKind::Word if is_call && built_in(true) => Class::Function,
                lex::TokenKind::Word
                    if built_in(false) && !(is_first && syntax::is_keyword(word)) =>
                {
                    Class::Constant
                }
                lex::TokenKind::Word if syntax::is_keyword(word) => Class::Keyword,
                lex::TokenKind::Word
                    if word.starts_with(|c: char| c.is_ascii_digit())
                        || Cell::parse(word).is_some() =>
                {
                    Class::Number
                }
                lex::TokenKind::Word if Dir::named(word).is_some() => Class::Constant,
                lex::TokenKind::Word
                    if operations
                        .iter()
                        .any(|usage| usage.split([' ', '[']).any(|own| own == word)) =>
                {
                    Class::Rule
                }
                _ => return None,
            };
            Some((range, class))
        };
        lex::tokens(text).filter_map(class).collect()
    }
}
