//! Text to an AST with spans, a statement at a time. The only place that knows pest.

pub(crate) mod ast;
mod errors;
mod expression;
mod habits;
pub(crate) mod lex;
mod outline;
mod split;
mod statement;

use std::ops::Range;

use pest::Parser as _;

pub(crate) use errors::form;
pub(crate) use habits::function_advice;
pub(crate) use lex::is_name_char;
pub(crate) use outline::{Outline, outlines, outlines_in};

use crate::base::diagnostic::{SourceId, Span};
use ast::{Statement, StatementKind};
use grammar::{Grammar, Rule};
use split::{Splitter, StatementText};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/lagno.pest"]
    pub(super) struct Grammar;
}

type Pair<'i> = pest::iterators::Pair<'i, Rule>;

/// The statements of a source. One with a mistake comes back as [`StatementKind::Broken`], so the
/// rest can be checked.
pub(crate) struct Statements<'s> {
    source: SourceId,
    text: &'s str,
    chunks: Splitter<'s>,
}

impl<'s> Statements<'s> {
    pub fn new(source: SourceId, text: &'s str) -> Self {
        Self {
            source,
            text,
            chunks: Splitter::new(source, text, 0..text.len()),
        }
    }

    /// The next statement whose text is `wanted`. Others are not parsed at all, unless their
    /// brackets are wrong.
    pub fn next_where(&mut self, wanted: impl Fn(&str) -> bool) -> Option<Statement<'s>> {
        let chunk = self
            .chunks
            .find(|chunk| chunk.problem.is_some() || wanted(&self.text[chunk.range.clone()]))?;
        Some(parse(Rule::statement, self.source, self.text, chunk, 0))
    }
}

/// Whether more lines could complete the text: something is left open, or it ends in an operator.
pub(crate) fn is_unfinished(text: &str) -> bool {
    Splitter::new(SourceId::INPUT, text, 0..text.len()).any(|chunk| chunk.unfinished)
}

/// Whether the `next` line would go on with the last statement of a text that ends in a newline, as
/// `else` does.
pub(crate) fn continues(text: &str, next: &str) -> bool {
    let joined = format!("{text}{next}");
    let mut chunks = Splitter::new(SourceId::INPUT, &joined, 0..joined.len());
    chunks.any(|chunk| chunk.range.start < text.len() && chunk.range.end > text.len())
}

/// The text of each statement, without the comments and separators between them.
pub(crate) fn statement_texts(text: &str) -> Vec<&str> {
    Splitter::new(SourceId::INPUT, text, 0..text.len())
        .map(|chunk| &text[chunk.range])
        .collect()
}

/// Whether the word can never be a name.
pub(crate) fn is_reserved(word: &str) -> bool {
    Grammar::parse(Rule::reserved, word).is_ok()
}

pub(crate) fn starts_statement(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

/// The words that start statements. A script may take any that is not reserved for a name or a
/// phrase.
pub(crate) const KEYWORDS: &[&str] = &[
    "advantage",
    "again",
    "board",
    "break",
    "caption",
    "chance",
    "constraint",
    "continue",
    "debug",
    "draw",
    "end",
    "estimate",
    "expect",
    "fence",
    "fn",
    "for",
    "forced",
    "hide",
    "hopeless",
    "if",
    "layer",
    "let",
    "level",
    "lose",
    "mark",
    "next",
    "option",
    "out",
    "payoff",
    "picked",
    "piece",
    "players",
    "print",
    "redefine",
    "repeat",
    "require",
    "return",
    "rule",
    "score",
    "secret",
    "seed",
    "show",
    "simulate",
    "state",
    "stop",
    "style",
    "symbol",
    "team",
    "test",
    "try",
    "undo",
    "unknown",
    "use",
    "var",
    "weight",
    "when",
    "while",
    "why",
    "win",
    "written",
];

impl<'s> Statement<'s> {
    /// The keyword that it starts with, if a script could make that its own.
    pub fn keyword(&self) -> Option<&'s str> {
        let word = self.text().split(|c| !is_name_char(c)).next()?;
        (starts_statement(word) && !is_reserved(word)).then_some(word)
    }

    /// The same text as a row of words and values, if it is one.
    pub fn as_command(&self) -> Option<Self> {
        self.read_as(Rule::own_command)
    }

    /// The same text as an expression or an assignment, if it is one.
    pub fn as_evaluation(&self) -> Option<Self> {
        self.read_as(Rule::own_evaluation)
    }

    fn read_as(&self, rule: Rule) -> Option<Self> {
        let chunk = Splitter::new(self.span.source, self.source, self.span.range()).next()?;
        let statement = parse(rule, self.span.source, self.source, chunk, 0);
        (!matches!(statement.kind, StatementKind::Broken(_))).then_some(statement)
    }
}

/// Whether the language gives the word a meaning somewhere. A script may still name something so.
pub(crate) fn is_keyword(word: &str) -> bool {
    const INNER: &str = "and as at auto because by else false hexagon in never no not of or pass paths refused rhombus rows skip \
                         thinking triangle true with within without wrap";
    starts_statement(word) || INNER.split(' ').any(|known| known == word)
}

/// Builds the AST of one statement from its pairs.
struct Builder<'s, 'c> {
    source: SourceId,
    text: &'s str,
    chunk: &'c StatementText,
    /// An upper bound on how many operators stand above the builder. Brackets and blocks have a
    /// limit of their own.
    depth: usize,
}

impl<'s> Builder<'s, '_> {
    fn span(&self, pair: &Pair) -> Span {
        // pest counts the spaces that it skipped while looking for an optional part.
        let start = self.chunk.range.start + pair.as_span().start();
        Span::new(self.source, start..start + pair.as_str().trim_end().len())
    }

    fn name(&self, pair: &Pair) -> ast::Name<'s> {
        let span = self.span(pair);
        ast::Name {
            text: &self.text[span.range()],
            span,
        }
    }

    fn block(&self, pair: &Pair) -> ast::Block<'s> {
        let span = self.span(pair);
        let inside = span.range().start + 1..span.range().end - 1;
        block(self.text, span, inside, self.depth)
    }
}

fn block(text: &str, span: Span, inside: Range<usize>, depth: usize) -> ast::Block<'_> {
    let mut broken = 0;
    let statements = Splitter::new(span.source, text, inside)
        .map(|chunk| parse(Rule::statement, span.source, text, chunk, depth));
    let statements = statements.take_while(|statement| {
        broken += usize::from(matches!(statement.kind, StatementKind::Broken(_)));
        broken <= crate::base::limits::DIAGNOSTICS.most + 1
    });
    ast::Block {
        statements: statements.collect(),
        span,
    }
}

/// What can be made out of a statement that does not parse: the words outside its braces, and the
/// blocks inside them. One that is never closed runs to the end of the statement.
pub(crate) fn pieces(statement: Span, text: &str) -> (Vec<&str>, Vec<ast::Block<'_>>) {
    let Range { start, end } = statement.range();
    let mut words = Vec::new();
    let mut insides = Vec::new();
    let mut depth = 0_usize;
    for lex::Token { kind, range, .. } in
        lex::tokens(&text[start..end]).filter(|token| !token.is_quoted)
    {
        match (kind, depth) {
            (lex::TokenKind::Word, 0) => words.push(&text[start..end][range]),
            (lex::TokenKind::Open(b'{'), 0) => insides.push(start + range.end..end),
            (lex::TokenKind::Close(b'}'), 1) => {
                if let Some(inside) = insides.last_mut() {
                    inside.end = start + range.start;
                }
            }
            _ => {}
        }
        depth = (depth + usize::from(kind == lex::TokenKind::Open(b'{')))
            .saturating_sub(usize::from(kind == lex::TokenKind::Close(b'}')));
    }
    let whole = |inside: &Range<usize>| {
        Span::new(
            statement.source,
            inside.start - 1..(inside.end + 1).min(end),
        )
    };
    (
        words,
        insides
            .into_iter()
            .map(|inside| block(text, whole(&inside), inside, 0))
            .collect(),
    )
}

fn parse(
    rule: Rule,
    source: SourceId,
    text: &str,
    mut chunk: StatementText,
    depth: usize,
) -> Statement<'_> {
    let span = Span::new(source, chunk.range.clone());
    let built = chunk.problem.take().map_or(Ok(()), Err).and_then(|()| {
        let code = chunk.code(text);
        let mut pairs = Grammar::parse(rule, &code)
            .map_err(|error| errors::explain(&error, &code, text, span))?;
        let pair = pairs.next().ok_or_else(|| errors::unexpected(span))?;
        Builder {
            source,
            text,
            chunk: &chunk,
            depth,
        }
        .statement(pair)
    });
    let kind = built.unwrap_or_else(|problem| {
        StatementKind::Broken(ast::Broken {
            problem,
            text: &text[span.range()],
        })
    });
    Statement {
        kind,
        span,
        source: text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listed_keywords_are_those_of_the_grammar() {
        let grammar = include_str!("../../../grammar/lagno.pest");
        let rule = grammar
            .split("\nkeyword = ")
            .nth(1)
            .unwrap()
            .split('}')
            .next()
            .unwrap();
        let unreserved = KEYWORDS.iter().copied().filter(|word| !is_reserved(word));
        assert_eq!(
            rule.split('"').skip(1).step_by(2).collect::<Vec<_>>(),
            unreserved.collect::<Vec<_>>()
        );
    }

    #[test]
    fn unfinished_input_is_told_from_wrong_input() {
        for text in [
            "fn f() {",
            "print (1",
            "print 1 +",
            "print 1 and # why",
            "setup \"\"\"\n..",
            "put B at [a1,",
        ] {
            assert!(is_unfinished(text), "{text}");
        }
        for text in [
            "print 1",
            "print \"a",
            "print 1)",
            "let = ;",
            "print band",
            "",
        ] {
            assert!(!is_unfinished(text), "{text}");
        }
    }
}
