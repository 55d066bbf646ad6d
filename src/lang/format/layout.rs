//! Decides each gap between two tokens: nothing, a space, or a new line and its indent.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use unicode_width::UnicodeWidthStr;

use super::Edit;
use crate::lang::syntax::Outline;
use crate::lang::syntax::ast::Operator;
use crate::lang::syntax::lex::{self, TokenKind};

const INDENT: usize = 2;
const COLUMNS: usize = 120;

/// A token, or a whole text in quotes.
struct Atom<'t> {
    kind: TokenKind,
    text: &'t str,
    start: usize,
    /// How many line ends stand before it: 2 for a blank line.
    newlines: usize,
    /// How many spaces do, within a line.
    spaces: usize,
    /// The innermost bracket that is open, as an atom. For a closing one, its partner.
    outer: Option<usize>,
    /// How many brackets are open.
    depth: usize,
    /// The first atom of its statement.
    statement: usize,
    /// For a `{`, the first atom of what has the block.
    owner: Option<usize>,
    is_negation: bool,
    is_delicate: bool,
    /// Of the line on which it starts, once that is laid out.
    indent: usize,
}

/// Statements in `delicate` keep a space where they have one, and get none where they have not.
pub(super) fn edits(text: &str, outlines: &[Outline], delicate: &[Range<usize>]) -> Vec<Edit> {
    let mut layout = Spacing {
        atoms: atoms(text, outlines, delicate),
    };
    let mut first = 0;
    while first < layout.atoms.len() {
        first = layout.line(first);
    }
    let mut edits = Vec::new();
    let mut end = 0;
    for (n, atom) in layout.atoms.iter().enumerate() {
        let gap = match atom.newlines {
            _ if n == 0 => String::new(),
            0 => " ".repeat(atom.spaces),
            newlines => "\n".repeat(newlines) + &" ".repeat(atom.indent),
        };
        edits.push((end..atom.start, gap));
        end = atom.start + atom.text.len();
    }
    edits.push((end..text.len(), if end == 0 { "" } else { "\n" }.into()));
    edits.retain(|(range, gap)| text[range.clone()] != *gap);
    edits
}

fn atoms<'t>(text: &'t str, outlines: &[Outline], delicate: &[Range<usize>]) -> Vec<Atom<'t>> {
    let all = |of: fn(&Outline) -> &Vec<usize>| {
        outlines
            .iter()
            .flat_map(of)
            .copied()
            .collect::<HashSet<usize>>()
    };
    let starts = all(|one| &one.starts);
    let attached = all(|one| &one.attached);
    let negations = all(|one| &one.negations);
    let owners: HashMap<usize, usize> = outlines
        .iter()
        .flat_map(|outline| outline.blocks.iter().copied())
        .collect();
    let mut atoms = Vec::<Atom>::new();
    let mut open = Vec::<usize>::new();
    let mut statement = 0;
    let mut newlines = 0;
    let mut is_spaced = false;
    let mut was_quoted = false;
    for lex::Token {
        kind,
        range,
        is_quoted,
    } in lex::tokens(text)
    {
        let start = range.start;
        if let (true, Some(last)) = (
            std::mem::replace(&mut was_quoted, is_quoted) && is_quoted,
            atoms.last_mut(),
        ) {
            last.text = &text[last.start..range.end];
            continue;
        }
        if matches!(kind, TokenKind::Space | TokenKind::Newline) {
            newlines += usize::from(kind == TokenKind::Newline);
            is_spaced = true;
            continue;
        }
        let outer = if let TokenKind::Close(_) = kind {
            open.pop()
        } else {
            open.last().copied()
        };
        statement = match outer {
            Some(partner) if matches!(kind, TokenKind::Close(_)) => atoms[partner].statement,
            _ if starts.contains(&start) => atoms.len(),
            _ => statement,
        };
        let text = if kind == TokenKind::Comment {
            text[range].trim_end_matches([' ', '\t'])
        } else {
            &text[range]
        };
        let is_delicate = delicate
            .get(delicate.partition_point(|range| range.end <= start))
            .is_some_and(|range| range.start < start);
        let touches = atoms.last().is_some_and(|last| {
            last.is_negation
                || matches!(
                    (last.kind, kind),
                    (TokenKind::Open(b'(' | b'['), _)
                        | (_, TokenKind::Close(b')' | b']') | TokenKind::Semicolon)
                )
                || [",", ":", ".."].contains(&text)
                || last.text == ".."
                || attached.contains(&start)
        });
        let spaces = match kind {
            TokenKind::Comment => 2,
            _ => usize::from(if is_delicate { is_spaced } else { !touches }),
        };
        atoms.push(Atom {
            kind,
            text,
            start,
            newlines: std::mem::take(&mut newlines).min(2),
            spaces,
            outer,
            depth: open.len(),
            statement,
            owner: owners
                .get(&start)
                .map(|&owner| atoms.partition_point(|atom| atom.start < owner)),
            is_negation: negations.contains(&start),
            is_delicate,
            indent: 0,
        });
        is_spaced = false;
        if matches!(kind, TokenKind::Open(_)) {
            open.push(atoms.len() - 1);
        }
    }
    atoms
}

struct Spacing<'t> {
    atoms: Vec<Atom<'t>>,
}

impl Spacing<'_> {
    /// Lays out the line that starts with an atom, breaking it if it is too long. Gives the first
    /// atom of the next.
    fn line(&mut self, first: usize) -> usize {
        let indent = self.indent(first);
        let mut column = indent;
        let mut end = first;
        while let Some(atom) = self
            .atoms
            .get(end)
            .filter(|atom| end == first || atom.newlines == 0)
        {
            column += if end == first { 0 } else { atom.spaces }
                + atom.text.split('\n').next().unwrap_or("").width();
            let is_over = column > COLUMNS && atom.kind != TokenKind::Comment && end > first;
            column = atom
                .text
                .rsplit_once('\n')
                .map_or(column, |(_, last)| last.width());
            if is_over && self.break_line(first, end) {
                end = (first + 1..=end)
                    .find(|&n| self.atoms[n].newlines > 0)
                    .unwrap_or(end);
                break;
            }
            end += 1;
        }
        for atom in &mut self.atoms[first..end] {
            atom.indent = indent;
        }
        end
    }

    /// The indent of a bracket's partner, where that starts a line.
    fn base(&self, opener: usize) -> usize {
        self.atoms[self.atoms[opener].owner.unwrap_or(opener)].indent
    }

    fn indent(&self, n: usize) -> usize {
        let atom = &self.atoms[n];
        let inside = atom.outer.map_or(0, |opener| self.base(opener) + INDENT);
        let in_brackets = atom
            .outer
            .is_some_and(|opener| self.atoms[opener].owner.is_none());
        let code_before = || {
            self.atoms[..n]
                .iter()
                .rfind(|atom| atom.kind != TokenKind::Comment)
        };
        match atom.kind {
            // A run of comments goes with the code after it.
            TokenKind::Comment
                if n > 0
                    && self.atoms[n - 1].kind == TokenKind::Comment
                    && self.atoms[n - 1].newlines > 0 =>
            {
                self.atoms[n - 1].indent
            }
            TokenKind::Comment => match (n..self.atoms.len())
                .find(|&next| self.atoms[next].kind != TokenKind::Comment)
            {
                Some(next) if !matches!(self.atoms[next].kind, TokenKind::Close(_)) => {
                    self.indent(next)
                }
                _ => inside,
            },
            TokenKind::Close(_) => inside.saturating_sub(INDENT),
            _ if atom.owner.is_some() => self.base(n),
            _ if atom.text == "else"
                && let Some(&Atom {
                    kind: TokenKind::Close(b'}'),
                    outer: Some(opener),
                    ..
                }) = code_before() =>
            {
                // After a block on one line it is a continuation, unless it can stand under its
                // `if`.
                let starts_line = |n: usize| n == 0 || self.atoms[n].newlines > 0;
                let is_one_line = (opener + 1..n)
                    .all(|n| !starts_line(n) || self.atoms[n].kind == TokenKind::Comment);
                self.base(opener)
                    + if is_one_line && !self.atoms[opener].owner.is_some_and(starts_line) {
                        INDENT
                    } else {
                        0
                    }
            }
            _ if in_brackets || atom.statement == n || atom.kind == TokenKind::Semicolon => inside,
            _ => self.atoms[atom.statement].indent + INDENT,
        }
    }

    /// Breaks a line at the best place up to the atom that is `over`. Says whether there was one.
    fn break_line(&mut self, first: usize, over: usize) -> bool {
        let atoms = &self.atoms;
        let mut block = None;
        let mut outer = atoms[over].outer;
        while let Some(opener) = outer.filter(|&opener| opener >= first) {
            block = if atoms[opener].owner.is_some()
                && atoms[opener + 1].kind != TokenKind::Close(b'}')
            {
                Some(opener)
            } else {
                block
            };
            outer = atoms[opener].outer;
        }
        if let Some(block) = block {
            self.open_up(block, first);
            return true;
        }
        // A break that leaves little on the line gains little.
        let is_early = |n: usize| {
            atoms[first..n]
                .iter()
                .take(COLUMNS)
                .map(|atom| atom.text.width() + atom.spaces)
                .sum::<usize>()
                < COLUMNS / 4
        };
        let places = (first + 1..=over)
            .rev()
            .take(COLUMNS)
            .filter_map(|n| Some((n, self.cost(n, first)?)));
        let Some((best, _)) = places.min_by_key(|&(n, cost)| (is_early(n), cost)) else {
            return false;
        };
        self.atoms[best].newlines = 1;
        true
    }

    /// Gives the statements of a block lines of their own, and likewise for the other branches of
    /// its `if`.
    fn open_up(&mut self, block: usize, first: usize) {
        let owner = self.atoms[block].owner;
        let depth = self.atoms[block].depth;
        for n in first + 1..self.atoms.len() {
            let atom = &self.atoms[n];
            if n > block
                && (atom.depth < depth
                    || (atom.depth == depth && atom.statement != self.atoms[block].statement))
            {
                break;
            }
            let is_its = |opener: &usize| self.atoms[*opener].owner == owner && *opener >= first;
            if let Some(opener) = atom.outer.filter(is_its)
                && (n == opener + 1) != (atom.kind == TokenKind::Close(b'}'))
                && atom.kind != TokenKind::Comment
            {
                self.atoms[n].newlines = atom.newlines.max(1);
            }
        }
    }

    /// How bad it is to start a line with an atom, if the statement then goes on.
    fn cost(&self, n: usize, first: usize) -> Option<(usize, u8)> {
        let last = &self.atoms[n - 1];
        let atom = &self.atoms[n];
        let in_brackets = atom
            .outer
            .is_some_and(|opener| self.atoms[opener].owner.is_none());
        let in_short_block = std::iter::successors(atom.outer, |&opener| self.atoms[opener].outer)
            .any(|opener| opener >= first && self.atoms[opener].owner.is_some());
        let looseness = match (last.text, atom.text) {
            _ if atom.is_delicate
                || in_short_block
                || last.is_negation
                || matches!(atom.kind, TokenKind::Close(_) | TokenKind::Semicolon) =>
            {
                return None;
            }
            (";", _) => 0,
            (",", _) => 1,
            (_, "for") if in_brackets => 1,
            (_, "else") => 1 + u8::from(last.text == "}"),
            (_, "if")
                if in_brackets
                    && matches!(last.kind, TokenKind::Word | TokenKind::Close(_))
                    && last.text != "else" =>
            {
                2
            }
            ("in" | "..", _) => return None,
            (operator, _) if let Some(operator) = Operator::spelt(operator) => {
                2 + operator.tightness()
            }
            ("=" | "(" | "[", _) => 20,
            _ => return None,
        };
        Some((atom.depth + usize::from(last.text == "=") * 2, looseness))
    }
}
