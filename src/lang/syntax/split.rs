//! Cuts text into statements, by the rules at the top of the grammar. Also finds what is left open,
//! and bounds nesting before any recursion meets it.

use std::borrow::Cow;
use std::ops::Range;

use super::lex::{self, TokenKind, is_name_char};
use crate::base::diagnostic::{Code, Problem, SourceId, Span};
use crate::base::limits;

/// One statement.
pub(super) struct StatementText {
    pub range: Range<usize>,
    /// Comments, newlines and the insides of blocks, which the grammar does not see.
    hidden: Vec<Range<usize>>,
    pub problem: Option<Problem>,
    /// The text ran out before the statement did.
    pub unfinished: bool,
}

impl StatementText {
    /// The statement as the grammar sees it. Hidden bytes become spaces, so that offsets still
    /// hold.
    pub fn code<'s>(&self, text: &'s str) -> Cow<'s, str> {
        let mut code = String::new();
        let mut from = self.range.start;
        for hidden in self
            .hidden
            .iter()
            .filter(|hidden| hidden.end <= self.range.end)
        {
            code.push_str(&text[from..hidden.start]);
            code.extend(std::iter::repeat_n(' ', hidden.len()));
            from = hidden.end;
        }
        let rest = &text[from..self.range.end];
        if code.is_empty() {
            Cow::Borrowed(rest)
        } else {
            Cow::Owned(code + rest)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Opener {
    Paren,
    Bracket,
    Block,
    Text,
    Interpolation,
}

pub(super) struct Splitter<'s> {
    source: SourceId,
    /// Ends where the range to be split does.
    text: &'s str,
    at: usize,
}

/// The state of the search for one statement's end.
struct Scan {
    chunk: StatementText,
    open: Vec<(Opener, usize)>,
    /// How many of `open` are blocks. Mistakes inside one are left for when it is split in its
    /// turn.
    blocks: usize,
    size: usize,
}

impl Scan {
    fn in_text(&self) -> bool {
        self.open.last().is_some_and(|open| open.0 == Opener::Text)
    }
}

impl<'s> Splitter<'s> {
    pub fn new(source: SourceId, text: &'s str, range: Range<usize>) -> Self {
        Self {
            source,
            text: &text[..range.end],
            at: range.start,
        }
    }

    /// The first offset from `at` that is not blank or in a comment, nor a `;` if `semicolons`.
    fn skip_blanks(&self, mut at: usize, semicolons: bool) -> usize {
        while let Some((kind, end)) = lex::token(self.text, at, false)
            && (kind.is_blank() || (semicolons && kind == TokenKind::Semicolon))
        {
            at = end;
        }
        at
    }

    fn line_end(&self, at: usize) -> usize {
        self.text.as_bytes()[at..]
            .iter()
            .position(|&byte| byte == b'\n')
            .map_or(self.text.len(), |length| at + length)
    }

    fn scan(&mut self, scan: &mut Scan) {
        while let Some((kind, end)) = lex::token(self.text, self.at, scan.in_text()) {
            match kind {
                TokenKind::Newline if scan.open.iter().any(|open| open.0 == Opener::Text) => {
                    self.drop_open_text(scan);
                    continue;
                }
                TokenKind::Quote if scan.in_text() => _ = scan.open.pop(),
                TokenKind::Open(_) if scan.in_text() => {
                    scan.open.push((Opener::Interpolation, self.at))
                }
                TokenKind::Characters => {}
                TokenKind::Space => {
                    self.at = end;
                    continue;
                }
                TokenKind::Semicolon if scan.open.is_empty() => return,
                TokenKind::Newline | TokenKind::Comment => {
                    let end = if kind == TokenKind::Comment {
                        end
                    } else {
                        self.skip_blanks(self.at, false)
                    };
                    if kind == TokenKind::Newline
                        && scan.open.is_empty()
                        && !self.goes_on(scan, end)
                    {
                        return;
                    }
                    if scan.blocks == 0 {
                        scan.chunk.hidden.push(self.at..end);
                    }
                    self.at = end;
                    continue;
                }
                _ => self.code_token(scan, kind, end),
            }
            self.at = end;
            scan.chunk.range.end = self.at;
            if scan.open.len() > limits::NESTING.most {
                scan.chunk.problem = Some(limits::NESTING.exceeded().at(self.span(self.at - 1)));
                return self.resume_after(scan);
            }
        }
        self.drop_open_text(scan);
        scan.chunk.unfinished |= !scan.open.is_empty() || self.ends_in_operator(scan);
        if let Some(&(_, at)) = scan.open.first() {
            // A later mistake is found again once the statement has been cut short.
            scan.chunk
                .problem
                .take_if(|problem| problem.span().is_some_and(|span| span.range().start > at));
            scan.chunk.problem.get_or_insert(self.unclosed(at));
            self.resume_after(scan);
        }
    }

    fn code_token(&self, scan: &mut Scan, kind: TokenKind, end: usize) {
        let length = if matches!(kind, TokenKind::Raw | TokenKind::UnclosedRaw) {
            1
        } else {
            end - self.at
        };
        scan.size += if scan.blocks == 0 { length } else { 0 };
        match kind {
            TokenKind::UnclosedRaw => {
                let problem = Problem::new(Code::Unclosed, "this text is never closed")
                    .help("close it with `\"\"\"`");
                scan.chunk.problem = Some(problem.at(Span::new(self.source, self.at..self.at + 3)));
                scan.chunk.unfinished = true;
                scan.open.clear();
            }
            TokenKind::Quote => scan.open.push((Opener::Text, self.at)),
            TokenKind::Open(b'(') => scan.open.push((Opener::Paren, self.at)),
            TokenKind::Open(b'[') => scan.open.push((Opener::Bracket, self.at)),
            TokenKind::Open(_) => {
                scan.open.push((Opener::Block, self.at));
                scan.blocks += 1;
            }
            // A closer that does not match is left for the grammar to point at.
            TokenKind::Close(b')' | b']') => {
                _ = scan
                    .open
                    .pop_if(|open| matches!(open.0, Opener::Paren | Opener::Bracket))
            }
            TokenKind::Close(_) => {
                let brace = scan
                    .open
                    .iter()
                    .rposition(|open| matches!(open.0, Opener::Block | Opener::Interpolation));
                let Some((opener, start)) = brace.and_then(|depth| scan.open.drain(depth..).next())
                else {
                    return;
                };
                scan.blocks -= usize::from(opener == Opener::Block);
                if opener == Opener::Block && scan.blocks == 0 {
                    scan.chunk.hidden.push(start + 1..self.at);
                }
            }
            _ => {}
        }
    }

    /// Text ends with its line, so that one missing quote does not turn the rest of the script
    /// inside out.
    fn drop_open_text(&self, scan: &mut Scan) {
        let Some(depth) = scan.open.iter().position(|open| open.0 == Opener::Text) else {
            return;
        };
        let line_start = self.text[..scan.open[depth].1].rfind('\n').unwrap_or(0);
        let on_this_line = |open: &(Opener, usize)| open.1 >= line_start;
        let culprit = scan.open.get(depth + 1).unwrap_or(&scan.open[depth]).1;
        let in_block = scan.open[..depth]
            .iter()
            .any(|open| open.0 == Opener::Block && !on_this_line(open));
        if !in_block {
            let problem = self.unclosed(culprit);
            let literal = "close it with `}`, or write `\\{` for the character itself";
            scan.chunk
                .problem
                .get_or_insert(if culprit == scan.open[depth].1 {
                    problem
                } else {
                    problem.help(literal)
                });
        }
        scan.open.truncate(depth);
        // Whatever else was opened on this line was probably closed by what the text swallowed.
        scan.open.retain(|open| !on_this_line(open));
        scan.blocks = scan
            .open
            .iter()
            .filter(|open| open.0 == Opener::Block)
            .count();
    }

    /// Whether the statement continues on the line that starts at `next`.
    fn goes_on(&self, scan: &Scan, next: usize) -> bool {
        let after = &self.text[next..];
        let is_else = after
            .strip_prefix("else")
            .is_some_and(|rest| !rest.starts_with(is_name_char));
        let assigns = self.text[scan.chunk.range.clone()].ends_with('=')
            && self.text[..next].ends_with([' ', '\t']);
        is_else || assigns || after.starts_with('{') || self.ends_in_operator(scan)
    }

    fn ends_in_operator(&self, scan: &Scan) -> bool {
        let before = &self.text[scan.chunk.range.clone()];
        let last_word = &before[before.trim_end_matches(is_name_char).len()..];
        scan.chunk.problem.is_none()
            && (before.ends_with(['+', '-', '*', '/', '%', '|', '&', '<', '>', ','])
                || ["..", "==", "!=", "<=", ">="]
                    .iter()
                    .any(|operator| before.ends_with(operator))
                || ["and", "or", "in", "not"].contains(&last_word))
    }

    /// Ends a statement whose brackets cannot be trusted at the next line that looks like the start
    /// of another: one that begins with a letter and is indented no further.
    fn resume_after(&mut self, scan: &mut Scan) {
        let start = scan.chunk.range.start;
        let culprit = scan
            .chunk
            .problem
            .as_ref()
            .and_then(Problem::span)
            .map_or(start, |span| span.range().start);
        let indent = start - self.text[..start].trim_end_matches([' ', '\t']).len();
        self.at = self.line_end(culprit);
        while self.at < self.text.len() {
            let line = &self.text[self.at + 1..self.line_end(self.at + 1)];
            let code = line.trim_start();
            if line.len() - code.len() <= indent
                && code.starts_with(char::is_alphabetic)
                && !code.starts_with("else")
            {
                break;
            }
            self.at += line.len() + 1;
        }
        scan.chunk.range.end = self.at;
    }

    fn unclosed(&self, at: usize) -> Problem {
        let (what, closer) = match self.text.as_bytes()[at] {
            b'(' => ("`(`", ")"),
            b'[' => ("`[`", "]"),
            b'{' => ("`{`", "}"),
            _ => (
                "text",
                "\"` on the same line; text of several lines goes between `\"\"\"",
            ),
        };
        let curly = self.text[at..self.line_end(at)]
            .chars()
            .find(|c| what == "text" && matches!(c, '“' | '”'));
        let help = curly.map_or(format!("close it with `{closer}`"), |quote| {
            format!("type `\"` in place of `{quote}`")
        });
        Problem::new(Code::Unclosed, format!("this {what} is never closed"))
            .at(self.span(at))
            .help(help)
    }

    fn span(&self, at: usize) -> Span {
        Span::new(self.source, at..at + 1)
    }
}

impl Iterator for Splitter<'_> {
    type Item = StatementText;

    fn next(&mut self) -> Option<StatementText> {
        self.at = self.skip_blanks(self.at, true);
        if self.at >= self.text.len() {
            return None;
        }
        let chunk = StatementText {
            range: self.at..self.at,
            hidden: Vec::new(),
            problem: None,
            unfinished: false,
        };
        let mut scan = Scan {
            chunk,
            open: Vec::new(),
            blocks: 0,
            size: 0,
        };
        self.scan(&mut scan);
        if let Err(problem) = limits::STATEMENT_SIZE.check(scan.size) {
            scan.chunk
                .problem
                .get_or_insert(problem.at(self.span(scan.chunk.range.start)));
        }
        Some(scan.chunk)
    }
}
