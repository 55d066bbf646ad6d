//! Standard input, and `file`.
//!
//! Input is fetched from the host only when the script runs out of it, and a line at a time is
//! enough, so a script can hold a conversation. All of it is kept, so that a bad value can be shown
//! in place.

use std::io;
use std::ops::Range;

use super::Run;
use crate::base::diagnostic::{Code, Problem, Source, SourceId, Span, Verbatim};
use crate::base::{encoding, limits, wording};
use crate::engine::bytecode::Site;
use crate::engine::eval::{Args, Eval};
use crate::lang::ir::Io;
use crate::model::grid::{Cell, Dir};
use crate::model::value::{Packed, Scalar, Value};

#[derive(Default)]
pub(crate) struct Input {
    /// Bytes after the last whole line.
    pending: Vec<u8>,
    ended: bool,
}

impl Run<'_, '_> {
    /// An int, a cell or a direction, as a word.
    #[inline(always)]
    pub(super) fn read_scalar(&mut self, builtin: Io, span: Span) -> Eval<(Scalar, i64)> {
        let word = self.take_word(builtin, span)?;
        let text = &self.input()[word.clone()];
        let (kind, read) = match builtin {
            Io::ReadCell => (Scalar::Cell, Cell::parse(text).map(Packed::pack)),
            Io::ReadDir => (
                Scalar::Dir,
                Dir::parse(text.as_bytes())
                    .map(Packed::pack)
                    .or_else(|| Some(Dir::of_character(text.parse().ok()?)?.pack())),
            ),
            _ => (Scalar::Int, text.parse().ok()),
        };
        match read {
            Some(read) => Ok((kind, read)),
            None => Err(self.bad_input(builtin, Some(word), span).into()),
        }
    }

    pub(super) fn io(&mut self, builtin: Io, args: Args, site: &Site) -> Eval<Value> {
        let span = site.span;
        match builtin {
            Io::ReadInt | Io::ReadCell | Io::ReadDir => self
                .read_scalar(builtin, span)
                .map(|(kind, word)| kind.boxed(word)),
            Io::ReadRowCol => {
                let first: i64 = self.machine.argument(args, 0);
                let mut number = || -> Eval<Option<u32>> {
                    let (_, number) = self.read_scalar(Io::ReadInt, span)?;
                    Ok(u32::try_from(i128::from(number) - i128::from(first) + 1)
                        .ok()
                        .filter(|n| (1..1 << 31).contains(n)))
                };
                Ok(Value::Cell(
                    number()?
                        .zip(number()?)
                        .map_or(Cell::OUTSIDE, |(row, col)| Cell { col, row }),
                ))
            }
            Io::Shuffle => {
                self.shuffle(&self.machine.value(args.frame, args.refs[0]).clone(), span)
            }
            Io::ReadWord => self
                .take_word(builtin, span)
                .map(|word| self.input_text(word)),
            Io::ReadLine => self.read_lines(Some(1), builtin, span),
            Io::ReadLines => self.read_lines(
                Some(super::questions::count(
                    self.machine.argument(args, 0),
                    site.operands[0],
                    "lines",
                )?),
                builtin,
                span,
            ),
            Io::ReadRest => self.read_lines(None, builtin, span),
            Io::AtEnd => Ok(Value::Bool(self.next_word()?.is_none())),
            Io::File => self.file(&self.machine.value(args.frame, args.refs[0]).clone(), span),
            Io::RandomInt => self.random_int(
                self.machine.argument(args, 0),
                self.machine.argument(args, 1),
                span,
            ),
            Io::RandomItem => {
                self.random_item(&self.machine.value(args.frame, args.refs[0]).clone(), span)
            }
            Io::RandomCell => self.random_cell(span),
        }
    }

    fn input(&self) -> &str {
        self.shell.environment.sources.input()
    }

    /// Adds whole lines to the input, and says whether there were any.
    #[cold]
    fn fetch(&mut self) -> Eval<bool> {
        while !self.shell.environment.input.ended {
            let input = &mut *self.shell.environment.input;
            let known = self.shell.environment.sources.input().len();
            let searched = input.pending.len();
            match self.shell.environment.host.read_input(&mut input.pending) {
                Ok(length) => input.ended = length == 0,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Problem::unreadable("standard input", &error).into()),
            }
            limits::SOURCE_SIZE.check(known + input.pending.len())?;
            self.machine.budget.settle()?;

            // Other encodings can be told, and cut into lines, only once all of the input is there.
            let lines = input.pending[searched..]
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map(|at| searched + at + 1);
            let Some(length) = lines
                .filter(|&length| str::from_utf8(&input.pending[..length]).is_ok())
                .or(input.ended.then_some(input.pending.len()))
            else {
                continue;
            };
            let rest = input.pending.split_off(length);
            let decoded = encoding::decode_text(std::mem::replace(&mut input.pending, rest));
            let (more, encoding) =
                decoded.map_err(|error| Problem::unreadable("standard input", &error))?;
            self.shell.environment.sources.extend_input(&more);
            if let Some(guess) = encoding.guess() {
                self.shell
                    .warn(Problem::guessed_encoding("standard input", guess));
            }
            if !more.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where the next word is, without taking it.
    #[inline(always)]
    fn next_word(&mut self) -> Eval<Option<Range<usize>>> {
        let mut start = self.shell.session.progress.input_at;
        loop {
            let bytes = self.input().as_bytes();
            while bytes.get(start).is_some_and(is_blank) {
                start += 1;
            }
            if start < bytes.len() {
                return Ok(Some(start..start + word_length(&bytes[start..])));
            }
            if !self.fetch()? {
                return Ok(None);
            }
        }
    }

    #[inline(always)]
    fn take_word(&mut self, builtin: Io, span: Span) -> Eval<Range<usize>> {
        let Some(word) = self.next_word()? else {
            return Err(self.bad_input(builtin, None, span).into());
        };
        self.shell.session.progress.input_at = word.end;
        Ok(word)
    }

    #[cold]
    fn bad_input(&self, builtin: Io, found: Option<Range<usize>>, span: Span) -> Problem {
        let (wanted, help) = match builtin {
            Io::ReadInt => (
                "a number",
                "a number is digits, perhaps after a sign, and fits in 64 bits",
            ),
            Io::ReadCell => (
                "a cell",
                "a cell is a column's letters and a row's number, such as `d3`",
            ),
            Io::ReadDir => (
                "a direction",
                "the directions are R, L, T, B, RT, LT, RB and LB, and ^ > v < U D N E S W; `dirs(read_word())` reads a row of them",
            ),
            Io::ReadWord => ("a word", ""),
            _ => ("another line", ""),
        };
        let problem = match found.clone() {
            Some(word) => Problem::new(
                Code::BadInput,
                format!(
                    "expected {wanted}, found `{}`",
                    wording::clip(&self.input()[word], 40)
                ),
            )
            .help(help),
            None if self.input().is_empty() => {
                let problem = Problem::new(
                    Code::BadInput,
                    format!("expected {wanted}, but standard input is empty"),
                );
                return problem.at(span).help(
                    "give the script its input, as in `lagno run x.grid < x.in`; `lagno test` reads `x.in` by itself",
                );
            }
            None => Problem::new(
                Code::BadInput,
                format!("expected {wanted}, but the input ends here"),
            ),
        };
        let end = self.input().trim_end().len();
        problem
            .at(Span::new(SourceId::INPUT, found.unwrap_or(end..end)))
            .note_at("read by", span)
    }

    fn input_text(&self, range: Range<usize>) -> Value {
        let origin = Some(Verbatim {
            span: Span::new(SourceId::INPUT, range.clone()),
            indent: 0,
        });
        Value::text_from(self.input()[range].into(), origin)
    }

    /// That many lines, or all that are left.
    fn read_lines(&mut self, lines: Option<u64>, builtin: Io, span: Span) -> Eval<Value> {
        let mut start = self.shell.session.progress.input_at;
        let input = self.input();
        let rest_of_line = input[start..].split_inclusive('\n').next().unwrap_or("");
        if start > 0 && input.as_bytes()[start - 1] != b'\n' && rest_of_line.trim().is_empty() {
            start += rest_of_line.len();
        }
        let mut end = start;
        for _ in 0..lines.unwrap_or(u64::MAX) {
            if end == self.input().len() && !self.fetch()? {
                match lines {
                    Some(_) => return Err(self.bad_input(builtin, None, span).into()),
                    None => break,
                }
            }
            end += self.input()[end..]
                .split_inclusive('\n')
                .next()
                .map_or(0, str::len);
        }
        self.shell.session.progress.input_at = end;
        self.machine.budget.reserve(end - start)?;
        // Spaces at the end cannot be seen, and an editor may add or drop them.
        let kept = self.input()[start..end]
            .strip_suffix('\n')
            .unwrap_or(&self.input()[start..end])
            .trim_end_matches([' ', '\t'])
            .len();
        Ok(self.input_text(start..start + kept))
    }

    fn file(&mut self, relative: &Value, span: Span) -> Eval<Value> {
        let (name, path) = self
            .shell
            .environment
            .sources
            .get(span.source)
            .beside(relative.as_str());
        let bytes = self
            .shell
            .environment
            .host
            .read_file(&path)
            .map_err(|error| Problem::unreadable(&name, &error).at(span))?;
        limits::SOURCE_SIZE.check(bytes.len())?;
        self.machine.budget.reserve(2 * bytes.len())?;
        let (string, encoding) = encoding::decode_text(bytes)
            .map_err(|error| Problem::unreadable(&name, &error).at(span))?;
        if let Some(guess) = encoding.guess().filter(|_| self.shell.admit_warning(span)) {
            self.shell
                .warn(Problem::guessed_encoding(&name, guess).at(span));
        }
        let (id, _) =
            self.shell
                .environment
                .sources
                .add(Source::new(name, Some(path), string.clone()));
        let origin = Some(Verbatim {
            span: Span::new(id, 0..string.len()),
            indent: 0,
        });
        Ok(Value::text_from(string, origin))
    }
}

/// The bytes before the first blank one. Lengths of words cannot be predicted, so eight are looked
/// at in one go.
#[inline(always)]
fn word_length(bytes: &[u8]) -> usize {
    const EACH: u64 = u64::MAX / 0xff;
    // The lowest bit that this sets is that of the first byte up to a space, as every blank is.
    let low = |eight: u64| eight.wrapping_sub(EACH * 0x21) & !eight & (EACH * 0x80);
    let known = bytes.first_chunk().map_or(0, |&eight| {
        low(u64::from_le_bytes(eight)).trailing_zeros() as usize / 8
    });
    known
        + bytes[known..]
            .iter()
            .position(is_blank)
            .unwrap_or(bytes.len() - known)
}

/// White space, and the DOS end-of-file mark.
#[inline(always)]
fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | 0x1a)
}
