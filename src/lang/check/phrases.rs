//! The built-in commands, and which phrase a row of words and values spells.

use std::sync::Arc;

use super::names::Names;
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::{self, Operator};
use crate::model::value::Phrase;

/// A built-in command. Capitals are slots, and each option may follow once, in any order.
pub(crate) struct BuiltInPhrase {
    pub pattern: &'static str,
    pub options: &'static [&'static str],
    pub doc: &'static str,
    pub(super) verb: BuiltInVerb,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BuiltInVerb {
    Put,
    Change,
    Clear,
    Unmark,
    Fence { present: bool },
    Stack { under: bool },
    Carry,
    Unstack,
    Shift,
    ShiftAll { along: bool },
    Flip,
    Push,
    Play,
    Pass,
    Setup,
    Fill,
    Level,
    Turn,
}

const fn phrase(
    pattern: &'static str,
    options: &'static [&'static str],
    verb: BuiltInVerb,
    doc: &'static str,
) -> BuiltInPhrase {
    BuiltInPhrase {
        pattern,
        options,
        doc,
        verb,
    }
}

#[rustfmt::skip]
pub(crate) static BUILT_IN_PHRASES: [BuiltInPhrase; 21] = [
    phrase("put KIND at CELLS", &[], BuiltInVerb::Put, "Adds a piece or a mark. Refused with `occupied` (pieces only) or `off_board`."),
    phrase("change CELLS to PIECE", &[], BuiltInVerb::Change, "Makes each cell hold the piece, replacing the one there, if any. Refused with `off_board`."),
    phrase("clear CELLS", &[], BuiltInVerb::Clear, "Removes the pieces, whole piles too, and leaves the marks and fences. Refused with `off_board`."),
    phrase("clear MARK from CELLS", &[], BuiltInVerb::Unmark, "Removes a mark. Refused with `off_board`."),
    phrase("put FENCE at CELLS toward DIR", &[], BuiltInVerb::Fence { present: true }, "Puts a fence on that side of each cell. Refused with `occupied` if one of its kind is there, or `off_board`."),
    phrase("clear FENCE from CELLS toward DIR", &[], BuiltInVerb::Fence { present: false }, "Removes it, where it is. Refused with `off_board`."),
    phrase("stack PIECE on CELL", &[], BuiltInVerb::Stack { under: false }, "Adds a piece at the top of a pile, or on an empty cell. Refused with `off_board`."),
    phrase("stack PIECE under CELL", &[], BuiltInVerb::Stack { under: true }, "The same, at the bottom."),
    phrase("carry INT from CELL onto CELL", &[], BuiltInVerb::Carry, "Moves so many pieces from the top of one pile to the top of another, in their order. Refused with `no_piece` if there are fewer, or `off_board`."),
    phrase("unstack CELL", &[], BuiltInVerb::Unstack, "Removes the top piece. Refused with `no_piece` or `off_board`."),
    phrase("shift CELL to CELL", &[], BuiltInVerb::Shift, "Moves a piece, capturing what is on the second cell. Refused with `no_piece` or `off_board`."),
    phrase("shift CELLS by DIR", &[], BuiltInVerb::ShiftAll { along: false }, "Moves the pieces on those cells together, passing over cells without one. Refused with `off_board`, or else `blocked` by a piece that is not among them."),
    phrase("shift CELLS along DIR", &[], BuiltInVerb::ShiftAll { along: true }, "Each of those pieces, the furthest along first, goes on while the next cell is on the board and empty, and does not wrap. Never refused for being unable to move."),
    phrase("flip from CELL", &["along DIRS", "turning CELLS"], BuiltInVerb::Flip, "The Lagno rule. In each direction, an unbroken run of opposing pieces that ends in one of the kind on the cell turns to that kind. Opposing pieces are those of `turning`, else other players', else any; never the cell's own kind. Refused with `no_piece`, `no_flips` or `off_board`."),
    phrase("push CELL DIR", &["moving CELLS", "up to INT"], BuiltInVerb::Push, "The King rule. The piece on the cell steps along the direction, pushing up to N pieces (default 1) ahead of it; `moving` limits which can be pushed. Refused with `no_piece`, `off_board`, `push_off_board` or `blocked`."),
    phrase("play MOVES", &[], BuiltInVerb::Play, "Makes a move, a list of moves, or the short forms in a text: all of them or none."),
    phrase("pass", &[], BuiltInVerb::Pass, "Makes the pass that `when stuck pass` forces. Refused with `not_allowed` where a move exists."),
    phrase("setup TEXT", &[], BuiltInVerb::Setup, "Replaces all pieces and marks with a diagram, and resets the turn, the states and the layers."),
    phrase("setup LAYER from TEXT", &[], BuiltInVerb::Fill, "Fills a declared layer from a table of numbers."),
    phrase("setup level LEVEL", &[], BuiltInVerb::Level, "Runs the statements of a level, by its name or by its number from 1."),
    phrase("turn PIECE", &[], BuiltInVerb::Turn, "Makes it that player's turn."),
];

impl BuiltInPhrase {
    pub fn starts_with(&self, word: &str) -> bool {
        self.pattern.split(' ').next() == Some(word)
    }
    pub fn usage(&self) -> String {
        self.options
            .iter()
            .fold(self.pattern.to_owned(), |usage, option| {
                format!("{usage} [{option}]")
            })
    }

    /// Each slot's name and what fills it, options last.
    fn fit<'r, 's>(
        &self,
        mut row: &'r [ast::Expr<'s>],
    ) -> Option<Vec<(&'static str, Option<&'r ast::Expr<'s>>)>> {
        let take = |pattern: &'static str, row: &mut &'r [ast::Expr<'s>]| {
            let mut rest = row.iter();
            let mut slots = Vec::new();
            for word in pattern.split(' ') {
                let item = rest.next()?;
                if word.starts_with(char::is_uppercase) {
                    slots.push((word, Some(item)));
                } else if item.word() != Some(word) {
                    return None;
                }
            }
            *row = rest.as_slice();
            Some(slots)
        };
        let mut slots = take(self.pattern, &mut row)?;
        let required = slots.len();
        slots.extend(
            self.options
                .iter()
                .map(|option| (option.rsplit(' ').next().unwrap_or(""), None)),
        );
        while !row.is_empty() {
            let mut unused = self
                .options
                .iter()
                .enumerate()
                .filter(|(n, _)| slots[required + n].1.is_none());
            let (n, filled) = unused.find_map(|(n, option)| Some((n, take(option, &mut row)?)))?;
            slots[required + n] = filled[0];
        }
        Some(slots)
    }
}

pub(super) enum PhraseMatch<'r, 's> {
    Rule(Arc<Phrase>),
    BuiltIn(
        &'static BuiltInPhrase,
        Vec<(&'static str, Option<&'r ast::Expr<'s>>)>,
    ),
}

/// A row without its last item, if that could be a count.
pub(super) fn uncounted<'r, 's>(row: &'r [ast::Expr<'s>]) -> Option<&'r [ast::Expr<'s>]> {
    let (last, rest) = row.split_last()?;
    count_in(last).map(|_| rest)
}

/// The digits of `x5`.
pub(super) fn count_in<'s>(item: &ast::Expr<'s>) -> Option<&'s str> {
    item.word()?
        .strip_prefix(['x', 'X'])
        .filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

impl Names<'_> {
    pub(super) fn find<'r, 's>(&self, row: &'r [ast::Expr<'s>]) -> Option<PhraseMatch<'r, 's>> {
        let first = row.first()?.word().unwrap_or("");
        let built_in = || {
            let mut named = BUILT_IN_PHRASES
                .iter()
                .filter(|phrase| phrase.starts_with(first));
            named.find_map(|phrase| Some(PhraseMatch::BuiltIn(phrase, phrase.fit(row)?)))
        };
        let rule = self.rule_spelt_by(row).cloned();
        match rule {
            Some(rule) if rule.starts_with(first) && !self.in_rule => Some(PhraseMatch::Rule(rule)),
            _ => built_in().or(rule.map(PhraseMatch::Rule)),
        }
    }

    /// What follows `setup level`, if this is that.
    pub(super) fn level_in<'r, 's>(
        &self,
        command: &'r ast::Command<'s>,
    ) -> Option<&'r ast::Expr<'s>> {
        match self.find(&command.items)? {
            PhraseMatch::BuiltIn(phrase, slots) if phrase.verb == BuiltInVerb::Level => slots[0].1,
            _ => None,
        }
    }

    pub(super) fn rule_spelt_by(&self, row: &[ast::Expr]) -> Option<&Arc<Phrase>> {
        self.scope.rules.spelt_by(row.len(), |n| row[n].word())
    }

    /// The command that an expression spells, if a phrase starts with its first word: `tick`,
    /// `drop in 3`, `clear(c)`.
    pub(super) fn as_command<'s>(&self, expr: &ast::Expr<'s>) -> Option<ast::Command<'s>> {
        let word = |text, span| ast::Expr {
            kind: ast::ExprKind::Name(text),
            span,
        };
        let mut items = Vec::new();
        match &expr.kind {
            ast::ExprKind::Name(name) if self.scope.starts_phrase(name) => items.push(expr.clone()),
            ast::ExprKind::Call(name, args)
                if self.scope.starts_phrase(name.text)
                    && args.len() == 1
                    && !self.outranks_phrases(
                        name.text,
                        &[word(name.text, name.span), args[0].clone()],
                    ) =>
            {
                items.extend([word(name.text, name.span), args[0].clone()]);
            }
            ast::ExprKind::Binary(
                op @ (Operator::And | Operator::Or | Operator::In),
                left,
                right,
            ) => {
                items = self.as_command(left)?.items;
                items.extend([word(op.spelling(), expr.span), (**right).clone()]);
            }
            _ => return None,
        }
        let is_value = items[0]
            .word()
            .is_some_and(|first| self.is_value_name(first));
        (!is_value || self.find(&items).is_some()).then_some(ast::Command {
            items,
            span: expr.span,
        })
    }

    /// Whether `name(x)` is a call, though a phrase starts with that word and `row` may fit it.
    fn outranks_phrases(&self, name: &str, row: &[ast::Expr]) -> bool {
        self.scope.function_names.contains_key(name)
            || (self.is_function(name) && self.rule_spelt_by(row).is_none())
    }

    /// `n -1`, where no phrase starts with `n`, is arithmetic after all.
    pub(super) fn as_subtraction<'s>(&self, command: &ast::Command<'s>) -> Option<ast::Expr<'s>> {
        let [left, right] = &command.items[..] else {
            return None;
        };
        fn subtract<'s>(
            left: &ast::Expr<'s>,
            right: &ast::Expr<'s>,
            span: Span,
        ) -> Option<ast::Expr<'s>> {
            let binary = |op, left, right| {
                Some(ast::Expr {
                    kind: ast::ExprKind::Binary(op, Box::new(left), Box::new(right)),
                    span,
                })
            };
            match &right.kind {
                ast::ExprKind::Negate(operand) => {
                    binary(Operator::Subtract, left.clone(), (**operand).clone())
                }
                ast::ExprKind::Binary(op, first, rest)
                    if op.tightness() <= Operator::Add.tightness() =>
                {
                    binary(*op, subtract(left, first, span)?, (**rest).clone())
                }
                ast::ExprKind::Binary(op, first, rest) => {
                    let ast::ExprKind::Binary(_, _, positive) = subtract(left, first, span)?.kind
                    else {
                        return None;
                    };
                    binary(
                        Operator::Subtract,
                        left.clone(),
                        binary(*op, *positive, (**rest).clone())?,
                    )
                }
                _ => None,
            }
        }
        let is_verb = |word: &str| {
            self.scope.rules.one_starts_with(word)
                || (self.scope.starts_phrase(word) && self.lookup(word).is_none())
        };
        subtract(left, right, command.span).filter(|_| !left.word().is_some_and(is_verb))
    }
}
