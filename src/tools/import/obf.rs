//! Othello positions, one a line: 64 cells, the side to move, then `;` and each move's exact score,
//! or the moves of a game that starts there, which need no `;`.

use super::{Imported, ImportedRecord, Unread, damaged, is_remark, lines, othello, transcript};

pub(super) fn is_likely(line: &str) -> bool {
    let is_cells = |word: &str| word.chars().all(|c| othello::disc(c).is_some() || c == ';');
    let has_black = || line.chars().any(|c| othello::disc(c) == Some('B'));
    let words: Vec<&str> = line.split_whitespace().take(9).collect();
    match words[..] {
        // A cell or two may be missing, so that the slip is reported.
        [cells, ..] if cells.len() >= 56 => {
            is_cells(cells)
                && cells.contains(['O', 'o', 'W', 'w'])
                && (has_black() || start(0, line).is_ok())
        }
        [ref rows @ .., side] if rows.len() == 8 => {
            rows.iter().all(|row| row.len() == 8 && is_cells(row))
                && side.len() < 8
                && start(0, line).is_ok()
        }
        _ => false,
    }
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    lines(text)
        .filter(|(_, line)| !is_remark(line))
        .map(|(offset, line)| position(offset, line))
        .collect()
}

fn position(offset: usize, line: &str) -> Imported {
    let (body, remark) = line.split_once(['%', '#']).unwrap_or((line, ""));
    let mut fields = body.split(';');
    let first = fields.next().unwrap_or("");
    let (cells, mover, rest) = start(offset, first)?;
    let transcript::Transcript {
        mut moves,
        results,
        name,
    } = transcript::parse(offset + first.len() - rest.len(), rest)?;
    if moves.is_empty() && !results.is_empty() {
        return damaged(
            "a score needs a `;` before it",
            offset + first.len() - rest.len()..offset + first.len(),
        );
    }
    let mut best = None;
    let mut at = offset + first.len() + 1;
    let mut unused = Vec::new();
    for field in fields {
        match field.rsplit(':').next().unwrap_or("").trim().parse::<i16>() {
            Ok(score) => best = best.max(Some(score)),
            Err(_) if field.contains(':') => {
                return damaged("this is not a move and its score", at..at + field.len());
            }
            Err(_)
                if transcript::is_likely(field)
                    || othello::one_move(field.trim(), 8)
                        .is_some_and(|one| one.1 == field.trim().len()) =>
            {
                moves.extend(othello::moves(field, at)?);
            }
            Err(_) => {
                unused.extend(Some(field.trim().to_owned()).filter(|field| !field.is_empty()))
            }
        }
        at += field.len() + 1;
    }
    let mut checks: Vec<String> = best
        .map(|score| format!("expect value() == {score}"))
        .into_iter()
        .collect();
    let mut setup = othello::position(&cells, 8, mover);
    if !moves.is_empty() {
        // A score is that of the position, so beside one the moves are only the best line from it.
        (if best.is_some() {
            &mut checks
        } else {
            &mut setup
        })
        .extend(othello::play(moves));
    }
    checks.extend(othello::expectations(results));
    Ok(ImportedRecord {
        title: format!("{name} {remark}"),
        setup,
        checks,
        unused,
        warning: None,
        is_whole: false,
    })
}

/// The cells, the side to move, and the rest of the text.
fn start(offset: usize, text: &str) -> Result<(Vec<char>, char, &str), Unread> {
    let mut cells = Vec::new();
    let mut end = 0;
    for (at, c) in text
        .char_indices()
        .filter(|(_, c)| !c.is_whitespace())
        .take(64)
    {
        end = at + c.len_utf8();
        let Some(disc) = othello::disc(c) else {
            return damaged(
                format!("`{c}` is not `X`, `O` or `-`"),
                offset + at..offset + end,
            );
        };
        cells.push(disc);
    }
    let rest = text[end..].trim_start();
    let starts = |word: &&str| {
        rest.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let length = ["black", "white"]
        .into_iter()
        .find(starts)
        .map_or(1, str::len);
    match rest.chars().next().and_then(othello::disc) {
        // With a cell too few, the side would be taken from a move such as `b4`.
        Some(mover @ ('B' | 'W')) if !rest[length..].starts_with(|c: char| c.is_ascii_digit()) => {
            Ok((cells, mover, &rest[length..]))
        }
        _ => damaged(
            "this does not start with 64 cells and the side to move",
            offset..offset + text.len(),
        ),
    }
}
