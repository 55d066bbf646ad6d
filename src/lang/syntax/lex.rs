//! Text to tokens, with nothing left out: blanks and comments are tokens too. It takes any text,
//! however wrong.

use std::ops::Range;

const RAW_QUOTES: &str = "\"\"\"";
const PAIRS: [&str; 13] = [
    "..", "==", "!=", "<=", ">=", "->", "+=", "-=", "*=", "/=", "%=", "|=", "&=",
];

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum TokenKind {
    /// Spaces and tabs.
    Space,
    Newline,
    Comment,
    /// A name or a number.
    Word,
    /// `"""…"""`, whole.
    Raw,
    /// From a `"""` that has no partner to the end.
    UnclosedRaw,
    Quote,
    /// What stands between quotes, apart from `{…}`.
    Characters,
    /// `(`, `[` or `{`.
    Open(u8),
    Close(u8),
    Semicolon,
    /// An operator, other punctuation, or a character that has no meaning.
    Symbol,
}

impl TokenKind {
    pub fn is_blank(self) -> bool {
        matches!(self, Self::Space | Self::Newline | Self::Comment)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
    /// It is inside quotes, or is one.
    pub is_quoted: bool,
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The token at an offset, and where it ends. Whether that is `in_text` the caller knows from the
/// tokens before.
#[inline]
pub(super) fn token(text: &str, at: usize, in_text: bool) -> Option<(TokenKind, usize)> {
    let rest = &text[at..];
    let until = |end: fn(char) -> bool| rest.find(end).unwrap_or(rest.len());
    let (kind, length) = match *rest.as_bytes().first()? {
        b'\n' => (TokenKind::Newline, 1),
        b'"' if !in_text && rest.starts_with(RAW_QUOTES) => match rest[3..].find(RAW_QUOTES) {
            Some(length) => (TokenKind::Raw, length + 6),
            None => (TokenKind::UnclosedRaw, rest.len()),
        },
        b'"' => (TokenKind::Quote, 1),
        b'{' => (TokenKind::Open(b'{'), 1),
        _ if in_text => (TokenKind::Characters, characters(rest)),
        b' ' | b'\t' => (TokenKind::Space, until(|c| c != ' ' && c != '\t')),
        b'#' => (TokenKind::Comment, until(|c| c == '\n')),
        b';' => (TokenKind::Semicolon, 1),
        byte @ (b'(' | b'[') => (TokenKind::Open(byte), 1),
        byte @ (b')' | b']' | b'}') => (TokenKind::Close(byte), 1),
        _ => match until(|c| !is_name_char(c) && !is_mark(c)) {
            0 if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (TokenKind::Symbol, 2),
            0 => (TokenKind::Symbol, rest.ceil_char_boundary(1)),
            length => (TokenKind::Word, length),
        },
    };
    Some((kind, at + length))
}

/// An accent or a vowel sign, which the grammar takes as a part of a name.
fn is_mark(c: char) -> bool {
    !c.is_ascii() && pest::unicode::XID_CONTINUE(c)
}

fn characters(text: &str) -> usize {
    let mut is_escaped = false;
    let ends = |byte: u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'\n' || (!was_escaped && matches!(byte, b'"' | b'{'))
    };
    text.bytes().position(ends).unwrap_or(text.len())
}

/// Every token of a text. Quotes that are left open end with their line.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    // The quotes that are open, as `true`, and the braces inside them.
    let mut at = 0;
    let mut open = Vec::new();
    std::iter::from_fn(move || {
        let in_text = open.last() == Some(&true);
        let (kind, end) = token(text, at, in_text)?;
        let was_quoted = !open.is_empty();
        match kind {
            TokenKind::Newline => open.clear(),
            TokenKind::Quote if !in_text => open.push(true),
            TokenKind::Quote | TokenKind::Close(b'}') => _ = open.pop(),
            TokenKind::Open(b'{') if was_quoted => open.push(false),
            _ => {}
        }
        let is_quoted = kind == TokenKind::Quote || (was_quoted && kind != TokenKind::Newline);
        Some(Token {
            kind,
            range: std::mem::replace(&mut at, end)..end,
            is_quoted,
        })
    })
}
