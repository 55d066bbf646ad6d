//! Commands: the values in their slots, and what to say of one that fits no phrase.

use super::Checker;
use super::phrases::{BUILT_IN_PHRASES, BuiltInPhrase, BuiltInVerb, PhraseMatch, count_in};
use super::scope::Binding;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::lang::ir::Spatial;
use crate::lang::ir::{
    Command, Conversion, Effects, Expr, ExprKind, Locator, Operation, Region, Target, Verb,
};
use crate::lang::syntax::KEYWORDS;
use crate::lang::syntax::ast;
use crate::model::grid::Cell;
use crate::model::value::{Part, Phrase, Type, Value};

impl Checker<'_> {
    pub(super) fn command(&mut self, command: &ast::Command, tried: bool) -> Option<Command> {
        let checked = self.asked_command(command)?;
        let operates = Effects::WRITES.with(Effects::OPERATES);
        let effects = match &checked.verb {
            Verb::Operation(operation)
                if matches!(
                    **operation,
                    Operation::Stack { .. } | Operation::Carry { .. }
                ) =>
            {
                operates.with(Effects::PILES)
            }
            Verb::Operation(_) => operates,
            _ => Effects::COMMANDS,
        };
        self.effect(effects, command.span);
        if tried {
            self.named_cells.allow(command.span);
        }
        Some(Command { tried, ..checked })
    }

    /// A command, without the effect of making it.
    pub(super) fn asked_command(&mut self, command: &ast::Command) -> Option<Command> {
        let (row, times) = self.without_count(&command.items)?;
        let verb = match self.names().find(row) {
            Some(PhraseMatch::Rule(phrase)) => {
                self.effect(Effects::WORLD, command.span);
                let words = phrase
                    .parts
                    .iter()
                    .zip(row)
                    .filter(|(part, _)| matches!(part, Part::Word(_)));
                self.with_index(|index, names| {
                    index.mention_rule(&phrase, words.map(|(_, item)| item.span), names.scope)
                });
                let slot = |(part, item): (&Part, _)| {
                    if let Part::Slot { ty, .. } = *part {
                        Some(self.expect(item, ty))
                    } else {
                        None
                    }
                };
                let args = phrase.parts.iter().zip(row).filter_map(slot).collect();
                Verb::Rule(phrase, args)
            }
            Some(PhraseMatch::BuiltIn(phrase, _)) if phrase.verb == BuiltInVerb::Level => {
                let problem = Problem::new(
                    Code::Misplaced,
                    "a level is many statements, so it cannot be tried, asked about or counted",
                );
                self.report(
                    problem
                        .at(command.span)
                        .help("let `setup level` stand on its own"),
                );
                return None;
            }
            Some(PhraseMatch::BuiltIn(phrase, slots)) => {
                let args: Vec<Expr> = slots
                    .into_iter()
                    .map(|(slot, item)| self.operand(slot, item, command.span))
                    .collect();
                self.refuse_bare_mark(phrase, &args);
                if phrase.verb == BuiltInVerb::Fill && !matches!(args[0].kind, ExprKind::Layer(_)) {
                    let problem = Problem::new(
                        Code::NotAssignable,
                        "`setup … from` fills a layer of the position, and this is a copy",
                    );
                    (args[0].ty != Type::Error).then(|| {
                        self.report(
                            problem
                                .at(args[0].span)
                                .help("declare one with `layer NAME = 0`"),
                        )
                    });
                    return None;
                }
                built_in_verb(phrase.verb, args)
            }
            None => {
                self.unknown_command(row, command.span);
                return None;
            }
        };
        Some(Command {
            verb,
            times,
            tried: false,
        })
    }

    /// Splits off a trailing `xN`, unless the phrase needs it as a value.
    fn without_count<'r, 's>(
        &mut self,
        row: &'r [ast::Expr<'s>],
    ) -> Option<(&'r [ast::Expr<'s>], u32)> {
        let (last, rest) = row.split_last()?;
        let word = last.word().unwrap_or("");
        let Some(digits) = count_in(last).filter(|_| !rest.is_empty()) else {
            return Some((row, 1));
        };
        let problem = match (self.names().find(rest).is_some(), self.names().find(row)) {
            (false, Some(_)) => return Some((row, 1)),
            (true, Some(PhraseMatch::Rule(longer)))
                if matches!(longer.parts.last(), Some(Part::Word(_))) =>
            {
                return Some((row, 1));
            }
            (true, Some(PhraseMatch::Rule(longer)))
                if self.names().lookup(word).is_some()
                    || (Cell::parse(word).is_some()
                        && longer
                            .slots()
                            .last()
                            .is_some_and(|slot| slot.0 == Type::Cell)) =>
            {
                Problem::new(
                    Code::Ambiguous,
                    format!("`{word}` could be a count, or the last value of `{longer}`"),
                )
                .help(format!(
                    "write `({word})` for the value, or `repeat {digits} {{ … }}` for the count"
                ))
            }
            _ => match digits.parse() {
                Ok(times) => return Some((rest, times)),
                Err(_) => Problem::new(Code::Overflow, format!("a count is at most {}", u32::MAX))
                    .help("use `repeat`, or a smaller count"),
            },
        };
        self.report(problem.at(last.span));
        None
    }

    fn operand(&mut self, slot: &str, item: Option<&ast::Expr>, span: Span) -> Expr {
        let Some(item) = item else {
            return match slot {
                "DIRS" => Expr::of(Spatial::Spokes, Vec::new(), Type::DIRS, span),
                "INT" => Expr::constant(Value::Int(1), Type::Int, span),
                _ => Expr::constant(Value::Nothing, Type::Nothing, span),
            };
        };
        match slot {
            "MOVES" => self.playable(item),
            "DIRS" => self.expect(item, Type::DIRS),
            "KIND" => {
                let kind = self.value(item);
                match kind.ty {
                    Type::Mark => kind,
                    Type::Fence => self.sideless(&kind),
                    _ => self.convert(kind, Type::Piece),
                }
            }
            "MARK" => {
                let kind = self.value(item);
                if kind.ty == Type::Fence {
                    self.sideless(&kind)
                } else {
                    self.convert(kind, Type::Mark)
                }
            }
            _ => self.expect(
                item,
                Type::NAMED
                    .iter()
                    .find(|named| named.0.eq_ignore_ascii_case(slot))
                    .map_or(Type::Error, |named| named.1),
            ),
        }
    }

    fn sideless(&mut self, fence: &Expr) -> Expr {
        let problem = Problem::new(
            Code::TypeMismatch,
            "a fence lies on a side of a cell, and this names no side",
        );
        self.fail(
            problem.help("end the command with `toward DIR`"),
            fence.span,
        )
    }

    fn refuse_bare_mark(&mut self, phrase: &BuiltInPhrase, args: &[Expr]) {
        if phrase.verb == BuiltInVerb::Clear
            && let Some(mark) = args[0].converted(Conversion::Covered)
            && mark.ty == Type::Mark
        {
            let name = wording::clip(self.sources.text(mark.span), 40);
            let problem = Problem::new(
                Code::TypeMismatch,
                format!("`clear {name}` could mean the marks, or the pieces on them"),
            )
            .at(mark.span);
            self.report(
                problem.help(format!("write `clear {name} from all` for the marks, or `clear cells({name})` for the pieces")),
            );
        }
    }

    fn usages(&self) -> Vec<String> {
        let rules = self.scope.rules.iter().map(Phrase::to_string);
        rules
            .chain(BUILT_IN_PHRASES.iter().map(BuiltInPhrase::usage))
            .collect()
    }

    fn unknown_command(&mut self, row: &[ast::Expr], span: Span) {
        let words: Vec<&str> = row
            .iter()
            .take(16)
            .map(|item| item.word().unwrap_or(""))
            .collect();
        if self.scope.lost
            || words.iter().any(|word| {
                self.scope
                    .assumed_declared
                    .contains(&format!("rule {word}"))
            })
        {
            return;
        }
        // A phrase is the nearer the more of its words are there, however spelt; its first counts
        // double.
        let near = |word: &str| {
            words
                .iter()
                .any(|typed| wording::nearest(typed, [word]).is_some())
        };
        let closeness = |usage: &String| {
            let own = || {
                usage
                    .split(' ')
                    .filter(|word| !word.starts_with(char::is_uppercase))
            };
            2 * usize::from(own().next().is_some_and(near))
                + own().filter(|word| word.len() > 2 && near(word)).count()
        };
        let mut usages = self.usages();
        let rules = usages[..self.scope.rules.count()].to_vec();
        let best = usages.iter().map(closeness).max().unwrap_or(0);
        usages.retain(|usage| best > 0 && closeness(usage) + 1 >= best.max(2));
        let in_ticks =
            |usages: &[String]| wording::listed(usages.iter().map(|usage| format!("`{usage}`")), 5);

        let known = usages
            .iter()
            .flat_map(|usage| usage.split([' ', '[']))
            .filter(|word| word.starts_with(char::is_lowercase));
        let statements = KEYWORDS.iter().copied();
        let slip = row
            .iter()
            .zip(&words)
            .enumerate()
            .find_map(|(n, (item, &word))| {
                let meant = wording::nearest(
                    word,
                    known.clone().chain(statements.clone().filter(|_| n == 0)),
                )?;
                (!words.contains(&meant) && self.names().lookup(word).is_none())
                    .then_some((item.span, word, meant))
            });
        let message = match slip {
            Some((_, word, _)) => format!("no command has the word `{word}`"),
            None if self.scope.starts_phrase(words[0]) => "this command fits no phrase".into(),
            None => format!(
                "no command starts with `{}`",
                wording::clip(self.sources.text(row[0].span), 30)
            ),
        };
        let mut problem =
            Problem::new(Code::UnknownCommand, message).at(slip.map_or(span, |slip| slip.0));
        if !usages.is_empty() {
            problem = problem.note(format!("nearest: {}", in_ticks(&usages)));
        } else if !rules.is_empty() && slip.is_none() {
            problem = problem.note(format!("the rules here are {}", in_ticks(&rules)));
        }
        let loose = words
            .iter()
            .any(|word| ["and", "or", "in", "not"].contains(word));
        self.report(match slip {
            Some((_, _, meant)) => problem.help(format!("did you mean `{meant}`?")),
            None if words.iter().rev().take(2).any(|word| {
                word.starts_with('x') && word.len() <= 2 && Cell::parse(word).is_none()
            }) =>
            {
                problem.help(
                    "a count is written out, as in `x5`; for any other, write `repeat n { … }`",
                )
            }
            None if matches!(row[0].kind, ast::ExprKind::Call(..)) => {
                problem.help("a command is needed here, and this is a call; a `rule` can call it")
            }
            None if row.len() == 1 && Cell::parse(words[0]).is_some() => problem.help(format!(
                "a short form is a command after `play`: `play \"{}\"`",
                words[0]
            )),
            None if !self.scope.starts_phrase(words[0])
                && let Some(form) = crate::lang::syntax::form(words[0]) =>
            {
                problem.help(format!("write it as {form}"))
            }
            None if words.get(1).is_some_and(|word| {
                matches!(self.names().lookup(word), Some(Binding::Fence(..)))
            }) =>
            {
                problem.help(format!(
                    "a fence is named by a cell and its side: `put {} at a1 toward up`",
                    words[1]
                ))
            }
            None if loose => problem
                .help("in a command, a value with `and`, `or`, `not` or `in` needs parentheses"),
            None if self.scope.function_names.contains_key(words[0]) => problem.help(format!(
                "`{0}` is a function: call it as `{0}(…)`, with no space before the bracket",
                words[0]
            )),
            None => problem,
        });
    }

    /// A command that `why` or `expect refused` tries and takes back.
    pub(super) fn tried_command(&mut self, command: &ast::Command, span: Span) -> Option<Command> {
        self.effect(Effects::OUTSIDE.with(Effects::ASKS), span);
        let checked = self.in_question(Effects::NONE, |this| this.asked_command(command));
        self.named_cells.allow(command.span);
        checked
    }
}

/// `args` has a value for each slot of the phrase. A conversion that the checker added is left to
/// be made afresh at each step; one that the script wrote, such as `where(king)`, is made once.
fn built_in_verb(verb: BuiltInVerb, args: Vec<Expr>) -> Verb {
    let mut args = args.into_iter();
    let mut next = || {
        args.next()
            .unwrap_or_else(|| unreachable!("the phrase has that slot"))
    };
    let locator = |cell: Expr| match cell.kind {
        ExprKind::Convert(Conversion::Located, piece) => Locator::Piece(*piece),
        _ => Locator::Cell(cell),
    };
    let region = |cells: Expr| match cells.kind {
        ExprKind::Convert(Conversion::Covered, piece) if piece.ty == Type::Piece => {
            Region::Piece(*piece)
        }
        ExprKind::Convert(Conversion::Covered, value) => Region::Covered(*value),
        _ => Region::Set(cells),
    };
    let optional = |cells: Expr| (cells.ty != Type::Nothing).then(|| region(cells));
    let target = |cells: Expr| match region(cells) {
        Region::Covered(cell) if cell.ty == Type::Cell => Target::Cell(cell),
        Region::Covered(list) if !matches!(list.ty.leaf(), Type::Piece | Type::Mark) => {
            Target::List(list)
        }
        region => Target::Region(region),
    };
    Verb::Operation(Box::new(match verb {
        BuiltInVerb::Put => match (next(), target(next())) {
            (mark, at) if mark.ty == Type::Mark => Operation::Mark {
                mark,
                at,
                present: true,
            },
            (piece, at) => Operation::Put { piece, at },
        },
        BuiltInVerb::Change => Operation::Change {
            at: target(next()),
            piece: next(),
        },
        BuiltInVerb::Clear => Operation::Clear { at: target(next()) },
        BuiltInVerb::Unmark => Operation::Mark {
            mark: next(),
            at: target(next()),
            present: false,
        },
        BuiltInVerb::Fence { present } => Operation::Fence {
            fence: next(),
            at: target(next()),
            dir: next(),
            present,
        },
        BuiltInVerb::Stack { under } => Operation::Stack {
            piece: next(),
            at: locator(next()),
            under,
        },
        BuiltInVerb::Carry => Operation::Carry {
            count: next(),
            from: locator(next()),
            onto: locator(next()),
        },
        BuiltInVerb::Unstack => Operation::Unstack {
            at: locator(next()),
        },
        BuiltInVerb::Shift => Operation::Shift {
            from: locator(next()),
            to: locator(next()),
        },
        BuiltInVerb::ShiftAll { along } => Operation::ShiftAll {
            at: target(next()),
            dir: next(),
            along,
        },
        BuiltInVerb::Flip => Operation::Flip {
            from: locator(next()),
            dirs: next(),
            turning: optional(next()),
        },
        BuiltInVerb::Push => Operation::Push {
            from: locator(next()),
            dir: next(),
            moving: optional(next()),
            most: next(),
        },
        BuiltInVerb::Play => return Verb::Play(Box::new(next())),
        BuiltInVerb::Setup => return Verb::Setup(None, Box::new(next())),
        BuiltInVerb::Fill => {
            return Verb::Setup(
                if let ExprKind::Layer(slot) = next().kind {
                    Some(slot)
                } else {
                    None
                },
                Box::new(next()),
            );
        }
        BuiltInVerb::Turn => return Verb::Turn(Box::new(next())),
        BuiltInVerb::Pass => return Verb::Pass,
        BuiltInVerb::Level => unreachable!("it is a statement of its own"),
    }))
}
