//! A pattern in run lengths, after a header that gives its size and its rule.

use std::ops::Range;

use super::{LifeRule, Pattern, Read, coordinates};
use crate::tools::import::{Unread, damaged, lines};

pub(super) fn is_header(line: &str) -> bool {
    line.trim_start()
        .strip_prefix('x')
        .is_some_and(|rest| rest.trim_start().starts_with('='))
        && line.contains('y')
}

pub(in crate::tools::import) fn is_likely(text: &str) -> bool {
    let mut body = lines(text)
        .map(|(_, line)| line.trim())
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let is_runs = |line: &str| {
        line.chars()
            .all(|c| c.is_ascii_digit() || "bo$! ".contains(c))
    };
    body.clone().next().is_some_and(is_header)
        || (body.clone().all(is_runs)
            && body.clone().any(|line| line.contains('o'))
            && body.any(|line| line.ends_with('!')))
}

pub(in crate::tools::import) fn read(text: &str) -> Read {
    let mut pattern = Pattern::default();
    let mut size = None;
    let mut corner = None;
    let mut column = 0;
    let mut row = 0;
    let mut count = None::<i64>;
    for (offset, line) in lines(text) {
        let whole = offset..offset + line.len();
        if let Some(note) = line.trim_start().strip_prefix('#') {
            corner = corner.or(position(note));
            match note.split_at_checked(1).unwrap_or_default() {
                ("r", rule) => pattern.rule = LifeRule::read(rule, whole)?,
                (letter, note) => pattern.note((letter == "N").then_some(note), note),
            }
            continue;
        }
        if is_header(line) && size.is_none() {
            size = Some(header(&mut pattern, line, whole)?);
            continue;
        }
        let [left, top] = corner.unwrap_or_else(|| centred(&pattern, size.unwrap_or_default()));
        for (at, c) in line.char_indices().filter(|(_, c)| !c.is_whitespace()) {
            let place = offset + at..offset + at + c.len_utf8();
            if let Some(digit) = c.to_digit(10) {
                count = Some((count.unwrap_or(0) * 10 + i64::from(digit)).min(1 << 32));
                continue;
            }
            let run = count.take().unwrap_or(1);
            match c {
                '!' => {
                    pattern.note(None, &text[place.end..]);
                    return Ok(pattern);
                }
                _ if run == 0 => return damaged("a run cannot be 0 long", place),
                '$' => (column, row) = (0, row + run),
                'b' | '.' => column += run,
                // The format has a reader of two states take any other letter for a live cell.
                _ if !c.is_ascii_alphabetic() => {
                    return damaged(format!("`{c}` is not `b`, `o`, `$` or `!`"), place);
                }
                _ if let Some([width, height]) = size.filter(|&size| {
                    size != [0, 0] && (column + run > size[0] || row >= size[1])
                }) =>
                {
                    return damaged(
                        format!(
                            "this is outside the {width} by {height} cells that its header gives"
                        ),
                        place,
                    );
                }
                _ => {
                    pattern.add(left + column..left + column + run, top + row, place)?;
                    column += run;
                }
            }
        }
    }
    let end = text.trim_end().len();
    damaged(
        "it stops before its `!`",
        text.floor_char_boundary(end.saturating_sub(1))..end,
    )
}

/// `x = 3, y = 1, rule = B3/S23`. Gives the width and the height.
fn header(pattern: &mut Pattern, line: &str, place: Range<usize>) -> Result<[i64; 2], Unread> {
    let mut fields = line.splitn(3, ',').map(|field| {
        field
            .split_once('=')
            .map(|(key, value)| (key.trim(), value.trim()))
    });
    let mut number = |name| {
        fields
            .next()?
            .filter(|field| field.0 == name)?
            .1
            .parse()
            .ok()
            .filter(|&side: &i64| side >= 0)
    };
    match (number("x"), number("y"), fields.next().flatten()) {
        (Some(width), Some(height), None) => Ok([width, height]),
        (Some(width), Some(height), Some(("rule", rule))) => {
            pattern.rule = LifeRule::read(rule, place)?;
            Ok([width, height])
        }
        _ => damaged(
            "this is not `x = WIDTH, y = HEIGHT`, with perhaps a `rule`",
            place,
        ),
    }
}

/// The top left corner, from Golly's `#CXRLE Pos=-2,-9`.
fn position(note: &str) -> Option<[i64; 2]> {
    coordinates(
        note.strip_prefix("CXRLE")?
            .split_whitespace()
            .find_map(|field| field.strip_prefix("Pos="))?,
    )
}

/// The corner that puts a pattern of this size in the middle of its grid. One of no known size
/// starts at the grid's own.
fn centred(pattern: &Pattern, size: [i64; 2]) -> [i64; 2] {
    let sides = pattern.rule.grid.as_ref().map_or([0, 0], |grid| grid.sides);
    [0, 1].map(|axis| {
        if (1..=sides[axis]).contains(&size[axis]) {
            -(size[axis] / 2)
        } else {
            -(sides[axis] / 2)
        }
    })
}
