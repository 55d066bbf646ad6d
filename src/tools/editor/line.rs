//! What has been typed of a statement before the cursor, from its tokens alone, since it seldom
//! parses.

use std::ops::Range;

use crate::lang::syntax::lex::{TokenKind, tokens};

/// What can stand before a command.
const LEADS: [&[&str]; 3] = [&["try"], &["why"], &["expect", "refused"]];

/// A statement, or the inside of a bracket.
#[derive(Default)]
struct Nesting {
    bracket: u8,
    /// It is the `{` of a value in a text.
    is_quoted: bool,
    /// The word that touches the bracket.
    function: Option<Range<usize>>,
    commas: usize,
    /// Words and values, as a command parts them.
    items: Vec<Range<usize>>,
    /// The last item goes on, as after an operator.
    goes_on: bool,
}

pub(super) struct Typed<'t> {
    /// Where the word at the cursor starts.
    pub word: usize,
    /// The whole words and values before it, if it could start one more of a command.
    pub items: Option<Vec<&'t str>>,
    /// The command is one that is only asked about, so it need not be legal.
    pub is_asked: bool,
    /// The innermost call that is open, and the number of the argument.
    pub call: Option<(&'t str, usize)>,
    /// How many blocks are open.
    pub blocks: usize,
    /// It is in a rule, which cannot make a move.
    pub in_rule: bool,
    /// What would close all that is open.
    pub closers: String,
}

/// `None` in a comment or a text.
pub(super) fn typed(text: &str, at: usize) -> Option<Typed<'_>> {
    let mut outer = Vec::<Nesting>::new();
    let mut level = Nesting::default();
    let mut last = None::<(TokenKind, Range<usize>)>;
    let mut word = at;
    let mut in_text = false;
    for token in tokens(&text[..at]) {
        let kind = token.kind;
        let range = token.range;
        if kind == TokenKind::Word && range.end == at {
            word = range.start;
            break;
        }
        in_text = match kind {
            TokenKind::Quote => !in_text,
            TokenKind::Close(b'}') => token.is_quoted,
            _ => matches!(
                kind,
                TokenKind::Characters | TokenKind::Comment | TokenKind::UnclosedRaw
            ),
        };
        let touches = last.as_ref().is_some_and(|last| !last.0.is_blank());
        let in_brackets = matches!(level.bracket, b'(' | b'[');
        match kind {
            // A bracket that is left open does not reach past a line that starts afresh.
            TokenKind::Newline
                if in_brackets && text[range.end..at].starts_with(char::is_alphabetic) =>
            {
                (outer, level) = Default::default();
            }
            TokenKind::Newline | TokenKind::Semicolon if !in_brackets && !level.goes_on => {
                level.items.clear()
            }
            TokenKind::Space | TokenKind::Newline | TokenKind::Comment => {}
            TokenKind::Close(closer) => {
                while closer == b'}' && matches!(level.bracket, b'(' | b'[') {
                    level = outer.pop().unwrap_or_default();
                }
                level = outer.pop().unwrap_or(level);
                if let Some(item) = level.items.last_mut() {
                    item.end = range.end;
                }
            }
            _ => {
                let is_sign =
                    &text[range.clone()] == "-" && !touches && !text[range.end..].starts_with(' ');
                let joins = touches || level.goes_on || (kind == TokenKind::Symbol && !is_sign);
                match level.items.last_mut() {
                    Some(item) if joins => item.end = range.end,
                    _ => level.items.push(range.clone()),
                }
                level.commas +=
                    usize::from(kind == TokenKind::Symbol && &text[range.clone()] == ",");
                level.goes_on = kind == TokenKind::Symbol && &text[range.clone()] != "=";
                if let TokenKind::Open(bracket) = kind {
                    let function = last
                        .take()
                        .filter(|last| last.0 == TokenKind::Word && bracket == b'(')
                        .map(|last| last.1);
                    outer.push(std::mem::replace(
                        &mut level,
                        Nesting {
                            bracket,
                            function,
                            is_quoted: token.is_quoted,
                            ..Nesting::default()
                        },
                    ));
                }
            }
        }
        last = Some((kind, range));
    }
    if in_text {
        return None;
    }
    let name = |level: &Nesting| level.function.clone().map(|name| &text[name]);
    let mut items: Vec<&str> = level.items.iter().map(|item| &text[item.clone()]).collect();
    let lead = LEADS
        .iter()
        .find(|lead| items.starts_with(lead))
        .map_or(0, |lead| lead.len());
    let is_asked = lead > 0 || name(&level) == Some("legal");
    items.drain(..lead);
    let is_apart = level.items.is_empty() || last.is_some_and(|last| last.0.is_blank());
    let could_be_command = is_apart
        && !level.goes_on
        && !level.is_quoted
        && (!matches!(level.bracket, b'(' | b'[') || name(&level) == Some("legal"));
    let levels = || outer.iter().chain([&level]);
    let starts = |level: &Nesting, words: &[&str]| {
        level
            .items
            .first()
            .is_some_and(|first| words.contains(&&text[first.clone()]))
    };
    let closer = |level: &Nesting| {
        let has_block = level
            .items
            .iter()
            .any(|item| text[item.clone()].contains('{'));
        let lacks_block = !has_block
            && starts(
                level,
                &["rule", "forced", "chance", "if", "for", "while", "repeat"],
            );
        match (level.bracket, lacks_block) {
            (b'(', _) => ")",
            (b'[', _) => "]",
            (b'{', _) if level.is_quoted => "}\"",
            (b'{', true) => " { } }",
            (b'{', false) => " }",
            (_, true) => " { }",
            _ => "",
        }
    };
    Some(Typed {
        in_rule: outer
            .first()
            .is_some_and(|top| starts(top, &["rule", "forced", "chance"])),
        closers: levels().rev().map(closer).collect(),
        word,
        items: could_be_command.then_some(items),
        is_asked,
        call: levels()
            .rev()
            .find_map(|level| Some((name(level)?, level.commas))),
        blocks: levels().filter(|level| level.bracket == b'{').count(),
    })
}
