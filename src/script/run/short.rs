//! Short forms of moves, as they are read: `f5d6`, `1. F5 d6`, `4453`, `a2-a3`, `2(ld)`.

use crate::base::budget::Budget;
use crate::base::diagnostic::Problem;
use crate::base::limits;
use crate::engine::eval::{Eval, Evaluator, Stop};
use crate::engine::world::{Routine, World};
use crate::lang::ir::Rule;
use crate::model::grid::CellSet;
use crate::model::grid::{Cell, Dir, Geometry};
use crate::model::value::Noting;
use crate::model::value::{Move, Part, Type, Value};

/// How many values of a domain are compared with the text. Ints beyond them are still read.
const MOST_VALUES: usize = 1024;

/// From an offset to the next white space.
pub(super) fn word_at(text: &str, at: usize) -> &str {
    text[at..]
        .split(char::is_whitespace)
        .next()
        .unwrap_or("")
        .trim_end_matches(',')
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

pub(super) enum ShortToken {
    /// A move should start here.
    Move(usize),
    Unmatched(usize),
}

/// Finds where each move starts, passing over separators and move numbers and going round repeats.
pub(super) struct Tokens<'t> {
    text: &'t str,
    at: usize,
    /// Some rule's only slot is a direction, so counts and groups can be written.
    repeats: bool,
    /// Some rule starts with an int, so a number is not a count.
    numbers: bool,
    /// Where each open repeat starts, how many more times it goes round, and whether it is in
    /// brackets.
    open: Vec<(usize, u64, bool)>,
    last: Option<Last>,
}

/// The end of the move just made.
#[derive(Clone, Copy)]
struct Last {
    end: usize,
    /// Where its last value starts, if that is a cell.
    cell: Option<usize>,
    again: bool,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str, world: &World) -> Self {
        let slots = || {
            world.rules.iter().map(|rule| {
                rule.phrase
                    .slots()
                    .filter(|slot| !slot.1)
                    .map(|slot| slot.0)
                    .collect::<Vec<_>>()
            })
        };
        let repeats = slots().any(|types| types == [Type::Dir]);
        let numbers = slots().any(|types| types.first() == Some(&Type::Int));
        // What a rule writes may start with a digit.
        let numbers = numbers || world.needs.meets(crate::lang::ir::Effects::WRITTEN);
        Self {
            text,
            at: 0,
            repeats,
            numbers,
            open: Vec::new(),
            last: None,
        }
    }

    pub fn next(&mut self, budget: &mut Budget) -> Option<Result<ShortToken, Problem>> {
        loop {
            if let Err(problem) = budget
                .spend(1)
                .and_then(|()| limits::NESTING.check(self.open.len()))
            {
                return Some(Err(problem));
            }
            let rest = self.text[self.at..].trim_start_matches(is_separator);
            self.at = self.text.len() - rest.len();
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let after = &rest[digits..];
            let count = rest[..digits]
                .parse::<u64>()
                .ok()
                .filter(|&count| count > 0);
            match after.chars().next() {
                None if digits == 0 => {
                    return self
                        .open
                        .pop()
                        .map(|open| Ok(ShortToken::Unmatched(open.0 - 1)));
                }
                Some('.') if digits > 0 && self.is_move_number(after) => {
                    self.at = self.text.len() - after.trim_start_matches('.').len()
                }
                Some('(') if self.repeats && (digits == 0 || count.is_some()) => {
                    self.at += digits + 1;
                    self.open.push((self.at, count.unwrap_or(1) - 1, true));
                }
                Some(')') if self.repeats && digits == 0 => {
                    if self.open.last().is_none_or(|open| !open.2) {
                        return Some(Ok(ShortToken::Unmatched(self.at)));
                    }
                    self.go_round(self.at + 1);
                }
                Some(c)
                    if self.repeats
                        && !self.numbers
                        && c.is_alphabetic()
                        && let Some(count) = count =>
                {
                    self.at += digits;
                    self.open.push((self.at, count - 1, false));
                }
                Some('-' | 'x' | 'X') if digits == 0 && self.joins_cells(after) => self.at += 1,
                _ => return Some(Ok(ShortToken::Move(self.at))),
            }
        }
    }

    /// Digits and a full stop that end the text may be the last move, or a part of it.
    fn is_move_number(&self, after: &str) -> bool {
        let stands_alone = self.last.is_none_or(|last| last.end < self.at);
        after.contains(|c: char| c != '.' && !c.is_whitespace()) || (stands_alone && !self.numbers)
    }

    /// Whether a `-` or `x` stands between the last move's cell and another.
    fn joins_cells(&self, rest: &str) -> bool {
        let word = rest[1..].trim_start_matches(' ');
        let next = word.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let before_cell = (1..=3).contains(&(word.len() - next.len()))
            && next.starts_with(|c: char| c.is_ascii_digit());
        // In a chain the sign may stand alone. Otherwise it touches both cells, since `xa1` may be
        // a cell too.
        let spaced = word.len() + 1 < rest.len();
        if spaced && !self.last.is_some_and(|last| last.again) {
            return false;
        }
        let gap = if spaced { " " } else { "" };
        before_cell
            && self.last.is_some_and(|last| {
                last.cell.is_some() && self.text.get(last.end..self.at) == Some(gap)
            })
    }

    /// In `a1xc3xe5`, the cell that ends one hop and starts the next.
    pub fn joint(&self) -> Option<usize> {
        let joined = |last: &Last| {
            self.text
                .get(last.end..self.at)
                .is_some_and(|gap| matches!(gap.trim(), "-" | "x" | "X"))
        };
        self.last.filter(|last| last.again && joined(last))?.cell
    }

    pub fn moved(&mut self, reading: &Reading, again: bool) {
        let is_hop = reading
            .values
            .iter()
            .filter(|value| matches!(value, Value::Cell(_)))
            .count()
            > 1;
        let again = again && is_hop;
        self.last = Some(Last {
            end: reading.end,
            cell: reading.last_cell,
            again,
        });
        // As in `Bb5+!?`.
        let rest = self.text[reading.end..].trim_start_matches(['+', '#', '!', '?']);
        self.at = if rest.chars().next().is_none_or(is_separator) {
            self.text.len() - rest.len()
        } else {
            reading.end
        };
        if self.open.last().is_some_and(|open| !open.2) {
            self.go_round(reading.end);
        }
    }

    /// Passes over a comment, a `$1` or a final result, where no move starts. Says whether there is one.
    pub fn skip_remark(&mut self) -> bool {
        let rest = &self.text[self.at..];
        let word = word_at(rest, 0);
        let is_glyph = word
            .strip_prefix('$')
            .is_some_and(|number| number.parse::<u8>().is_ok());
        let is_result =
            self.last.is_some() && ["1-0", "0-1", "1/2-1/2", "*"].contains(&rest.trim_end());
        let length = if rest.starts_with('{') {
            rest.find('}').map(|end| end + 1)
        } else {
            (is_glyph || is_result).then_some(word.len())
        };
        self.at += length.unwrap_or(0);
        length.is_some()
    }

    fn go_round(&mut self, end: usize) {
        self.at = end;
        if let Some((start, left @ 1.., bracketed)) = self.open.pop() {
            self.open.push((start, left - 1, bracketed));
            self.at = start;
        }
    }
}

/// One way to read the start of a text as a move.
#[derive(Clone)]
pub(super) struct Reading<'w> {
    /// `None` is a pass.
    pub rule: Option<&'w Routine<Rule>>,
    pub values: Vec<Value>,
    /// How many of the values are in their domains.
    pub allowed: usize,
    pub legal: bool,
    pub end: usize,
    pub last_cell: Option<usize>,
}

impl Reading<'_> {
    pub fn to_move(&self) -> Move {
        self.rule
            .map_or(Move::Pass, |rule| Move::of(&rule.phrase, &self.values))
    }
}

/// Whether a token such as `07` is one number, padded to the width of others. In a run of digits, a
/// 0 is a move.
fn is_padded(before: &str, token: &str, after: &str, domain: &[Value]) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let width = |value: &Value| match value {
        Value::Int(number) => number.unsigned_abs().to_string().len(),
        _ => 0,
    };
    let digits = token.matches(is_digit).count();
    let stands_alone = !before.ends_with(is_digit) && !after.starts_with(is_digit);
    stands_alone && domain.iter().any(|value| width(value) >= digits)
}

/// As [`prefix`], with a `-` or `x` between the two cells that the form starts with.
fn joined_prefix(text: &str, form: &str) -> Option<usize> {
    let cell_length = |form: &str| {
        let letters = form.bytes().take_while(u8::is_ascii_alphabetic).count();
        let digits = form[letters..]
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count();
        (letters > 0 && digits > 0).then_some(letters + digits)
    };
    let (first, rest) = form.split_at(cell_length(form)?);
    let at = cell_length(rest).and(prefix(text, first))?;
    Some(at + 1 + prefix(text[at..].strip_prefix(['-', 'x', 'X'])?, rest)?)
}

/// The length of one of a move's further forms at the start of a text. It must be a whole word, and a letter that may name a column keeps its case.
fn further_form(text: &str, form: &str, geometry: Geometry) -> Option<usize> {
    let length = prefix(text, form).or_else(|| joined_prefix(text, form))?;
    let goes_on = text[length..].starts_with(|c: char| c.is_alphanumeric() || c == '-');
    let may_be_column = form.contains(|c: char| c.is_ascii_digit())
        && form
            .get(..1)
            .and_then(|letter| Cell::parse(&format!("{letter}1")))
            .is_some_and(|cell| cell.col <= geometry.width);
    (!goes_on && (!may_be_column || text.get(..1) == form.get(..1))).then_some(length)
}

/// The moves that their rules write as the longest start of the text at an offset: the `legal` ones, or else those that are refused. The same case is preferred.
pub(super) fn written<'w>(
    world: &'w World,
    evaluator: &mut Evaluator,
    text: &str,
    at: usize,
    legal: bool,
) -> Eval<Vec<Reading<'w>>> {
    // An error in a rule is met again if the text means one of its moves.
    let moves = match evaluator.noting(
        Noting::AllForms,
        if legal {
            Evaluator::moves
        } else {
            Evaluator::refused_moves
        },
    ) {
        Err(Stop::Failed(problem)) if !problem.is_cut_short() => Vec::new(),
        moves => moves?,
    };
    let geometry = evaluator.machine.position.geometry();
    let fit = |one: &Move| {
        let text = &text[at..];
        let fit = |(n, form): (usize, &String)| {
            let length = if n == 0 && legal {
                prefix(text, form).or_else(|| joined_prefix(text, form))
            } else {
                further_form(text, form, geometry)
            };
            Some((length?, text.starts_with(form)))
        };
        one.forms().iter().enumerate().filter_map(fit).max()
    };
    let Some(best) = moves.iter().filter_map(fit).max() else {
        return Ok(Vec::new());
    };
    let reading = |one: Move| {
        let Move::Rule(phrase, values, _) = one else {
            return None;
        };
        Some(Reading {
            rule: Some(&*world.rules[phrase.rule]),
            allowed: values.len(),
            values,
            legal,
            end: at + best.0,
            last_cell: None,
        })
    };
    Ok(moves
        .into_iter()
        .filter(|one| fit(one) == Some(best))
        .filter_map(reading)
        .collect())
}

/// The moves that the text could mean at an offset: whole commands, or else short forms, or else a
/// pass.
pub(super) fn readings<'w>(
    world: &'w World,
    evaluator: &mut Evaluator,
    text: &str,
    at: usize,
) -> Eval<Vec<Reading<'w>>> {
    let mut read = |whole| {
        world
            .rules
            .iter()
            .filter_map(|rule| {
                MoveReader {
                    evaluator,
                    text,
                    at,
                    rule,
                }
                .read(whole)
                .transpose()
            })
            .collect::<Eval<Vec<_>>>()
    };
    let mut found = read(true)?;
    let word_end = at + word_at(text, at).len();
    // A rule's word may be only the start of a short form, as `a` is of `a1`.
    if found.iter().all(|reading| reading.end < word_end) {
        let is_first = found.is_empty();
        found.extend(
            read(false)?
                .into_iter()
                .filter(|reading| is_first || reading.end == word_end),
        );
    }
    // As engines write a pass.
    let is_null = |found: &[Reading]| {
        word_at(text, at) == "0000"
            && found
                .iter()
                .all(|reading| reading.allowed < reading.values.len())
    };
    if !found.is_empty() && !is_null(&found) {
        return Ok(found);
    }
    let rule = world
        .rules
        .iter()
        .find(|rule| rule.phrase.parts == [Part::Word("pass".into())])
        .map(|rule| &**rule);
    let length = ["pass", "pa", "ps", "--", "0000"]
        .into_iter()
        .find_map(|word| prefix(&text[at..], word));
    Ok(length
        .map(|length| Reading {
            rule,
            values: Vec::new(),
            allowed: 0,
            legal: false,
            end: at + length,
            last_cell: None,
        })
        .into_iter()
        .collect())
}

/// The length of `word` at the start of the text, in either case.
fn prefix(text: &str, word: &str) -> Option<usize> {
    let start = text.get(..word.len()).filter(|_| !word.is_empty())?;
    (start.eq_ignore_ascii_case(word)
        || (!word.is_ascii() && start.to_lowercase() == word.to_lowercase()))
    .then_some(word.len())
}

struct MoveReader<'r, 'a, 'w> {
    evaluator: &'r mut Evaluator<'a>,
    text: &'r str,
    at: usize,
    rule: &'w Routine<Rule>,
}

impl<'w> MoveReader<'_, '_, 'w> {
    fn read(mut self, whole: bool) -> Eval<Option<Reading<'w>>> {
        let rule = self.rule;
        let start = self.at;
        let words = whole || rule.slots.iter().all(|slot| slot.is_single());
        let mut values = Vec::new();
        let mut last_cell = None;
        for part in &rule.phrase.parts {
            let rest =
                self.text[self.at..].trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            let from = if self.at == start {
                start
            } else {
                self.text.len() - rest.len()
            };
            let (length, value) = match *part {
                Part::Word(_) if !words => continue,
                Part::Word(ref word) => (prefix(&self.text[from..], word), None),
                Part::Slot { single: true, .. } if !whole => {
                    values.push(
                        self.evaluator
                            .domain(rule, &values, 1)?
                            .pop()
                            .unwrap_or_default(),
                    );
                    continue;
                }
                Part::Slot { ty: Type::Cell, .. } => {
                    let geometry = self.evaluator.machine.position.geometry();
                    let skipped = usize::from(
                        last_cell.is_some()
                            && rest.starts_with(['-', 'x', 'X', '/', '('])
                            && cell(rest, geometry).is_none(),
                    );
                    let after = self.text[from + skipped..].trim_start();
                    let Some((length, cell)) = cell(after, geometry) else {
                        return Ok(None);
                    };
                    last_cell = Some(self.text.len() - after.len());
                    self.at = self.text.len() - after.len() + length;
                    if rest.starts_with('(') && skipped > 0 {
                        let Some(after) = self.text[self.at..].trim_start().strip_prefix(')')
                        else {
                            return Ok(None);
                        };
                        self.at = self.text.len() - after.len();
                    }
                    values.push(Value::Cell(cell));
                    continue;
                }
                Part::Slot { ty, .. } => self.value(ty, &values, &self.text[from..])?.unzip(),
            };
            let Some(length) = length else {
                return Ok(None);
            };
            last_cell = None;
            self.at = from + length;
            values.extend(value);
        }
        let allowed = self.evaluator.allowed(rule, &values)?;
        Ok(Some(Reading {
            rule: Some(rule),
            values,
            allowed,
            legal: false,
            end: self.at,
            last_cell,
        }))
    }

    /// The longest token that names a value of the slot's domain. Failing that, one that names a
    /// value of its type, so that the move is refused with a reason.
    fn value(&mut self, ty: Type, earlier: &[Value], text: &str) -> Eval<Option<(usize, Value)>> {
        let legend = &self.evaluator.world.legend;
        let domain = self.evaluator.domain(self.rule, earlier, MOST_VALUES)?;
        let named = |value: Value| {
            let spelt = value.short_form(legend);
            Some((prefix(text, &spelt)?, text.starts_with(&spelt), value))
        };
        let prefixes = (1..=20).filter_map(|length| Some((length, text.get(..length)?)));
        let mut tokens: Vec<(usize, bool, Value)> = match ty {
            Type::Int => {
                let before = &self.text[..self.text.len() - text.len()];
                let number = |(length, token): (usize, &str)| {
                    let number: i64 = token.parse().ok()?;
                    let is_meant = token == number.to_string()
                        || is_padded(before, token, &text[length..], &domain);
                    is_meant.then_some((length, true, Value::Int(number)))
                };
                prefixes.filter_map(number).collect()
            }
            Type::Dir => prefixes
                .filter_map(|(length, token)| {
                    Some((length, true, Value::Dir(Dir::parse(token.as_bytes())?)))
                })
                .collect(),
            Type::Cells => sets(text, self.evaluator.machine.position.geometry()),
            Type::Piece => legend
                .each_piece()
                .filter_map(|piece| named(Value::Piece(piece)))
                .collect(),
            _ => Vec::new(),
        };
        tokens.extend(
            domain
                .iter()
                .filter(|_| ty != Type::Int)
                .cloned()
                .filter_map(named),
        );
        tokens.sort_by_key(|token| (token.0, token.1));
        for (length, _, value) in tokens.iter().rev() {
            let beyond = domain.len() == MOST_VALUES
                && self
                    .evaluator
                    .allowed(self.rule, &[earlier, std::slice::from_ref(value)].concat())?
                    > earlier.len();
            if beyond || domain.contains(value) {
                return Ok(Some((*length, value.clone())));
            }
        }
        let usual = domain
            .iter()
            .map(|value| value.short_form(legend).len())
            .max()
            .unwrap_or(usize::MAX);
        Ok(tokens
            .iter()
            .rfind(|token| token.0 <= usual)
            .or(tokens.first())
            .map(|token| (token.0, token.2.clone())))
    }
}

/// The longest token at the start of the text that names a cell of the board, or a hole in it.
fn cell(text: &str, geometry: Geometry) -> Option<(usize, Cell)> {
    (2..=14).rev().find_map(|length| {
        Cell::parse(text.get(..length)?)
            .filter(|&cell| geometry.surrounds(cell))
            .map(|cell| (length, cell))
    })
}

/// The sets that the text may start with, each with its length. Their cells are in any order: in
/// brackets, or run together.
fn sets(text: &str, geometry: Geometry) -> Vec<(usize, bool, Value)> {
    let is_bracketed = text.starts_with('[');
    let mut rest = &text[usize::from(is_bracketed)..];
    let mut cells = CellSet::new(geometry);
    let mut found = Vec::new();
    while found.len() < MOST_VALUES {
        if is_bracketed {
            rest = rest.trim_start_matches(is_separator);
        }
        let Some((length, index)) =
            cell(rest, geometry).and_then(|(length, cell)| Some((length, geometry.index(cell)?)))
        else {
            break;
        };
        cells.insert(index);
        rest = &rest[length..];
        found.push((text.len() - rest.len(), true, Value::cells(cells.clone())));
        rest = rest.strip_prefix(['-', ',']).unwrap_or(rest);
    }
    match rest.strip_prefix(']') {
        _ if !is_bracketed => found,
        Some(after) => vec![(text.len() - after.len(), true, Value::cells(cells))],
        None => Vec::new(),
    }
}
