//! Sokoban levels in XSB and SOK: boards, with titles, notes, solutions and snapshots between them.

mod line;
pub(super) mod slc;
mod solution;
mod x_walls;

use super::{Imported, ImportedRecord, damaged, with_block};
use line::{LevelLine, LineKind};

pub(super) fn is_likely(text: &str) -> bool {
    has_levels(&x_walls::in_usual_symbols(text))
}

fn has_levels(text: &str) -> bool {
    let has_play = |row: &String| row.contains(['@', '+', '$', '*']);
    line::classify(text)
        .iter()
        .any(|line| matches!(&line.kind, LineKind::Rows(rows) if rows.iter().any(has_play)))
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    let text = x_walls::in_usual_symbols(text);
    let lines = line::classify(&text);
    let blocks: Vec<&[LevelLine]> = lines
        .chunk_by(|a, b| a.is_board() == b.is_board())
        .collect();
    let boards = || (0..blocks.len()).filter(|&n| blocks[n][0].is_board());
    let notes = |n: usize| blocks.get(n).copied().unwrap_or_default();
    // Some collections put each title straight under its board.
    let titles_follow = boards().all(|n| {
        notes(n + 1).first().is_some_and(|line| {
            line.kind != LineKind::Blank && line.value_of("title").is_none() && is_title(line)
        })
    });
    let titles_follow = titles_follow
        && boards().skip(1).all(|n| {
            heading(notes(n - 1), true).len() + 1 >= notes(n - 1).len()
                || heading(notes(n - 1), true).is_empty()
        });

    let level = |n: usize| {
        let before = heading(
            notes(n.wrapping_sub(1)),
            n > 1 || blocks[0][0].is_board() && n > 0,
        );
        let after = notes(n + 1);
        let own = &after[..after.len()
            - if n + 2 < blocks.len() && !titles_follow {
                heading(after, true).len()
            } else {
                0
            }];
        let stated = own
            .iter()
            .chain(before)
            .find_map(|line| line.value_of("title"));
        let stated = stated.or_else(|| {
            before
                .iter()
                .find(|line| names_maze(line))
                .map(|line| line.text.trim())
        });
        let plain = if titles_follow { &after[..1] } else { before };
        let plain = plain
            .iter()
            .filter(|line| is_title(line))
            .map(|line| line.text.trim_start_matches([';', ' ', '\t']))
            .collect::<Vec<_>>();
        let title = stated.map_or(plain.join(" "), Into::into);
        let mut record = record(title, blocks[n], own, n + 2 >= blocks.len())?;
        // What stands before the first level is kept with it.
        let before = if n == 1 {
            notes(0)
        } else if titles_follow {
            &[]
        } else {
            before
        };
        let before = before
            .iter()
            .filter(|line| !line.text.is_empty())
            .map(|line| line.text.to_owned());
        record.unused.splice(0..0, before);
        let is_title = |note: &str| {
            record.title.contains(
                note.trim_start_matches([';', ' ', '\t'])
                    .trim_start_matches("Title:")
                    .trim(),
            )
        };
        record.unused.retain(|note| !is_title(note));
        Ok(record)
    };
    boards().map(level).collect()
}

fn is_title(line: &LevelLine) -> bool {
    line.kind != LineKind::Blank
        && !line.is_property()
        && line.text.contains(char::is_alphanumeric)
        && !names_moves(line)
}

/// The line that opens the notes on a map with `X` walls.
fn names_maze(line: &LevelLine) -> bool {
    line.value_of("maze").is_some()
}

fn names_moves(line: &LevelLine) -> bool {
    let text = line
        .text
        .trim_start_matches([';', ' ', '\t'])
        .to_lowercase();
    line.kind != LineKind::Comment && (text.starts_with("solution") || text.contains("snapshot"))
}

/// The end of the notes before a board, as far as it introduces that board: a last short paragraph,
/// and the blank lines after it.
fn heading<'l, 't>(notes: &'l [LevelLine<'t>], after_board: bool) -> &'l [LevelLine<'t>] {
    let end = notes
        .iter()
        .rposition(|line| line.kind != LineKind::Blank)
        .map_or(0, |last| last + 1);
    let start = notes[..end]
        .iter()
        .rposition(|line| line.kind == LineKind::Blank)
        .map_or(0, |blank| blank + 1);
    let paragraph = &notes[start..end];
    let touches_next = end == notes.len();
    let is_solution = |line: &LevelLine| {
        line::is_moves(line::without_remark(line.text))
            && ((line.kind == LineKind::Moves && line.text.len() > 6)
                || ["move", "push"]
                    .iter()
                    .any(|word| line.text[line::without_remark(line.text).len()..].contains(word))
                || notes[..end - 1]
                    .iter()
                    .rfind(|line| line.kind != LineKind::Blank)
                    .is_some_and(names_moves))
    };
    match paragraph {
        [] => &[],
        [.., last] if is_solution(last) => &[],
        _ if paragraph.iter().any(names_maze) && (start > 0 || !after_board) => &notes[start..],
        // Straight under the board before, it is about that one, unless it touches this one too.
        [.., last] if start == 0 && after_board => {
            if touches_next && is_title(last) {
                &notes[end - 1..]
            } else {
                &[]
            }
        }
        _ if paragraph.len() <= 3
            && paragraph.iter().all(|line| !names_moves(line))
            && (touches_next || !after_board || paragraph.iter().any(is_title)) =>
        {
            &notes[start..]
        }
        [.., last] if touches_next && is_title(last) => &notes[end - 1..],
        _ => &[],
    }
}

fn record(title: String, board: &[LevelLine], notes: &[LevelLine], is_last: bool) -> Imported {
    let mut rows = Vec::new();
    for line in board {
        match &line.kind {
            LineKind::Rows(more) => rows.extend(more.iter().map(|row| {
                if row.is_empty() {
                    "-".into()
                } else {
                    row.clone()
                }
            })),
            LineKind::BadRow(at, why) => {
                return damaged(why, line.offset + at..line.offset + at + 1);
            }
            _ => {}
        }
    }
    if let Some(last) = board.last().filter(|_| is_cut_short(&rows, is_last)) {
        return damaged(
            "the level is cut short: no wall closes it below",
            last.offset..last.offset + last.text.len(),
        );
    }
    let setup = with_block("setup", &rows);
    let (lists, unused) = solution::move_lists(notes)?;
    let mut checks = vec![
        "expect count(man) == 1".into(),
        "expect count(box) == count(goal)".into(),
    ];
    checks.extend(solution::checks(
        lists,
        &setup,
        !rows.iter().any(|row| row.contains('$')),
    ));
    Ok(ImportedRecord {
        title,
        setup: vec![setup],
        checks,
        unused: unused.into_iter().map(Into::into).collect(),
        ..ImportedRecord::default()
    })
}

/// Whether the man could walk out through the bottom, or the file ends before him. A box on a goal
/// may be a wall.
fn is_cut_short(rows: &[String], is_last: bool) -> bool {
    let rows: Vec<Vec<u8>> = rows.iter().map(|row| row.clone().into_bytes()).collect();
    let man =
        |(y, row): (usize, &Vec<u8>)| Some((row.iter().position(|cell| b"@+".contains(cell))?, y));
    let Some(start) = rows.iter().enumerate().find_map(man) else {
        return is_last
            && rows
                .last()
                .is_some_and(|row| row.trim_ascii().iter().any(|cell| !b"#*".contains(cell)));
    };
    // A level of one row, or with no wall at all, is open by design.
    if rows.len() == 1 || rows[0].iter().any(|cell| !b"#* ".contains(cell)) {
        return false;
    }
    leaks(rows.clone(), vec![start]) && !plugs_gap(rows, start)
}

/// Whether the man stands in a gap of the wall, with every box and its goal shut in behind him.
fn plugs_gap(mut rows: Vec<Vec<u8>>, (x, y): (usize, usize)) -> bool {
    let is_wall = |x: usize, y: usize| {
        rows.get(y)
            .and_then(|row| row.get(x))
            .is_some_and(|cell| b"#*".contains(cell))
    };
    let is_in_gap = (is_wall(x.wrapping_sub(1), y) && is_wall(x + 1, y))
        || (is_wall(x, y.wrapping_sub(1)) && is_wall(x, y + 1));
    let places = |symbol: u8| -> Vec<(usize, usize)> {
        let cells = rows
            .iter()
            .enumerate()
            .flat_map(|(y, row)| row.iter().enumerate().map(move |(x, &cell)| (cell, (x, y))));
        cells
            .filter(|&(cell, _)| cell == symbol)
            .map(|(_, place)| place)
            .collect()
    };
    let boxes = places(b'$');
    let goals = places(b'.');
    let on_goals = places(b'*');
    let is_balanced = boxes.len() == goals.len() + places(b'+').len();
    let inside = if boxes.is_empty() {
        on_goals
    } else {
        [boxes, goals].concat()
    };
    for &(x, y) in &inside {
        rows[y][x] = b' ';
    }
    rows[y][x] = b'#';
    is_in_gap && is_balanced && !inside.is_empty() && !leaks(rows, inside)
}

/// Whether there is a way out through the bottom from any of these places.
fn leaks(mut rows: Vec<Vec<u8>>, mut pending: Vec<(usize, usize)>) -> bool {
    let height = rows.len();
    while let Some((x, y)) = pending.pop() {
        match rows.get_mut(y).map(|row| row.get_mut(x)) {
            Some(Some(cell)) if !b"#*".contains(cell) => {
                *cell = b'#';
                pending.extend([
                    (x + 1, y),
                    (x.wrapping_sub(1), y),
                    (x, y + 1),
                    (x, y.wrapping_sub(1)),
                ]);
            }
            None | Some(None) if y != usize::MAX && y + 1 >= height => return true,
            _ => {}
        }
    }
    false
}
