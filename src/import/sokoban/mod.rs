//! Sokoban levels in XSB and SOK: boards, with titles, notes, solutions and snapshots between them.

mod line;

use super::{Damage, Entry, Record, damaged, one_line, with_block};
use line::{Kind, Line};

const WRAP: usize = 80;

pub(super) fn is_likely(text: &str) -> bool {
    let has_play = |row: &String| row.contains(['@', '+', '$', '*']);
    line::classify(text).iter().any(|line| matches!(&line.kind, Kind::Rows(rows) if rows.iter().any(has_play)))
}

pub(super) fn read(text: &str) -> Vec<Entry> {
    let lines = line::classify(text);
    let blocks: Vec<&[Line]> = lines.chunk_by(|a, b| a.is_board() == b.is_board()).collect();
    let boards = || (0..blocks.len()).filter(|&n| blocks[n][0].is_board());
    let notes = |n: usize| blocks.get(n).copied().unwrap_or_default();
    // Some collections put each title straight under its board.
    let titles_follow = boards().all(|n| {
        notes(n + 1)
            .first()
            .is_some_and(|line| line.kind != Kind::Blank && line.value_of("title").is_none() && is_title(line))
    });
    let titles_follow = titles_follow
        && boards().skip(1).all(|n| {
            heading(notes(n - 1), true).len() + 1 >= notes(n - 1).len() || heading(notes(n - 1), true).is_empty()
        });

    let level = |n: usize| {
        let (before, after) =
            (heading(notes(n.wrapping_sub(1)), n > 1 || blocks[0][0].is_board() && n > 0), notes(n + 1));
        let own =
            &after[..after.len() - if n + 2 < blocks.len() && !titles_follow { heading(after, true).len() } else { 0 }];
        let stated = own.iter().chain(before).find_map(|line| line.value_of("title"));
        let plain = if titles_follow { &after[..1] } else { before };
        let plain = plain
            .iter()
            .filter(|line| is_title(line))
            .map(|line| line.text.trim_start_matches([';', ' ', '\t']))
            .collect::<Vec<_>>();
        record(stated.map_or(plain.join(" "), Into::into), blocks[n], own)
    };
    boards().map(level).collect()
}

fn is_title(line: &Line) -> bool {
    line.kind != Kind::Blank && !line.is_property() && line.text.contains(char::is_alphanumeric) && !names_moves(line)
}

fn names_moves(line: &Line) -> bool {
    let text = line.text.trim_start_matches([';', ' ', '\t']).to_lowercase();
    text.starts_with("solution") || text.contains("snapshot")
}

/// The end of the notes before a board, as far as it introduces that board: a last short paragraph, and the blank
/// lines after it.
fn heading<'l, 't>(notes: &'l [Line<'t>], after_board: bool) -> &'l [Line<'t>] {
    let end = notes.iter().rposition(|line| line.kind != Kind::Blank).map_or(0, |last| last + 1);
    let start = notes[..end].iter().rposition(|line| line.kind == Kind::Blank).map_or(0, |blank| blank + 1);
    let (paragraph, touches_next) = (&notes[start..end], end == notes.len());
    let is_solution = |line: &Line| {
        line.kind == Kind::Moves
            && (line.text.len() > 6
                || notes[..end - 1].iter().rfind(|line| line.kind != Kind::Blank).is_some_and(names_moves))
    };
    match paragraph {
        [] => &[],
        [.., last] if is_solution(last) => &[],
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

fn record(title: String, board: &[Line], notes: &[Line]) -> Entry {
    let mut rows = Vec::new();
    for line in board {
        match &line.kind {
            Kind::Rows(more) => {
                rows.extend(more.iter().map(|row| if row.is_empty() { "-".into() } else { row.clone() }))
            }
            Kind::BadRow(at, why) => return damaged(why, line.offset + at..line.offset + at + 1),
            _ => {}
        }
    }
    let mut checks = vec!["expect count(man) == 1".into(), "expect count(box) == count(goal)".into()];
    let mut played = false;
    for (name, moves) in move_lists(notes)? {
        let lower = name.to_lowercase();
        let is_snapshot = lower.contains("snapshot") || lower.contains("saved") || moves.contains('*');
        if is_snapshot || moves.contains(['[', '{']) {
            checks.push(format!("# Not played, as it is no forward solution: {}", one_line(&name)));
            continue;
        }
        checks.extend(std::mem::replace(&mut played, true).then(|| "undo".into()));
        // A count must stay with its move.
        let wraps = moves.len() > WRAP && !moves.contains(|c: char| c.is_ascii_digit());
        let wrapped: Vec<String> =
            moves.as_bytes().chunks(WRAP).map(|row| String::from_utf8_lossy(row).into()).collect();
        checks.push(if wraps { with_block("play", &wrapped) } else { format!("play \"{moves}\"") });
        let is_solution = name.is_empty() || lower.contains("solution") || lower.contains("solve");
        checks.push(if is_solution {
            "expect solved".into()
        } else {
            format!("# Only replayed, as it is not called a solution: {}", one_line(&name))
        });
    }
    Ok(Record { title, setup: vec![with_block("setup", &rows)], checks })
}

/// Each list of moves in a level's notes, its wrapped lines joined, with the title that it has.
fn move_lists(notes: &[Line]) -> Result<Vec<(String, String)>, Damage> {
    let (mut lists, mut title, mut open) = (Vec::<(String, String)>::new(), None::<&Line>, false);
    for line in notes {
        let inline = line.text.rsplit_once(':').filter(|_| names_moves(line) && line.kind == Kind::Text);
        let (name, moves) = inline.unwrap_or(("", line.text));
        let expected = inline.is_some() || open || title.is_some_and(names_moves);
        if let Some(at) = line::flaw_in_moves(moves).filter(|_| expected) {
            let at = line.offset + line.text.len() - moves.len() + at;
            return damaged("this is not a move", at..at + 1);
        }
        let is_moves = line::is_moves(moves) || (open && !moves.is_empty() && line::is_moves(&format!("l{moves}")));
        if is_moves && (!open || inline.is_some()) {
            let named =
                title.take().filter(|title| names_moves(title) || is_title(title)).map_or("", |title| title.text);
            lists.push((if inline.is_some() { name } else { named }.into(), String::new()));
        }
        open = is_moves;
        match lists.last_mut() {
            Some(list) if open => list.1.extend(moves.split_whitespace()),
            _ if line.kind != Kind::Blank => title = Some(line),
            _ => {}
        }
    }
    Ok(lists)
}
