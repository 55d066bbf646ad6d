//! The lists of moves in a level's notes, and the statements that play them.

use super::line::{self, LevelLine, LineKind};
use super::{is_title, names_moves};
use crate::tools::import::{Unread, damaged, indented, one_line, with_block};

const WRAP: usize = 80;
/// How many steps are written out one by one, which keeps their statement within its limit.
const MOST_STEPS: usize = 100_000;

pub(super) struct MoveList {
    name: String,
    moves: String,
}

/// Each list of moves, its wrapped lines joined; and the lines and remarks that are no part of one.
pub(super) fn move_lists<'t>(
    notes: &[LevelLine<'t>],
) -> Result<(Vec<MoveList>, Vec<&'t str>), Unread> {
    let mut lists = Vec::<MoveList>::new();
    let mut unused = Vec::new();
    let mut title = None::<&LevelLine>;
    let mut open = false;
    for line in notes {
        if line.kind == LineKind::Comment {
            title = None;
            open = false;
            unused.extend(Some(line.text).filter(|text| !text.is_empty()));
            continue;
        }
        let inline = inline_moves(line);
        let (name, written) = inline.unwrap_or(("", line.text));
        let announced = inline.is_some() || title.is_some_and(names_moves);
        let bare = line::without_remark(written);
        // Unless a title says that moves follow, only brackets or a sign tell a remark from the
        // rest of a sentence.
        let is_marked = written[bare.len()..]
            .trim_start()
            .starts_with(['(', ';', '#', '/']);
        let moves = if announced || is_marked {
            bare
        } else {
            written
        };
        if let Some(at) = line::flaw_in_moves(moves).filter(|_| announced || open) {
            let at = line.offset + line.text.len() - written.len() + at;
            return damaged("this is not a move", at..at + 1);
        }
        let is_moves = line::is_moves(moves)
            || (open && !moves.is_empty() && line::is_moves(&format!("l{moves}")));
        if is_moves && (!open || inline.is_some()) {
            let named = title
                .take()
                .filter(|title| names_moves(title) || is_title(title))
                .map_or("", |title| title.text);
            unused.pop_if(|last| *last == named && inline.is_none());
            lists.push(MoveList {
                name: if inline.is_some() { name } else { named }.into(),
                moves: String::new(),
            });
        }
        open = is_moves;
        match lists.last_mut() {
            Some(list) if open => {
                list.moves.extend(moves.split_whitespace());
                unused.extend(
                    Some(written[moves.len()..].trim()).filter(|remark| !remark.is_empty()),
                );
            }
            _ if line.kind != LineKind::Blank => {
                title = Some(line);
                unused.push(line.text);
            }
            _ => {}
        }
    }
    Ok((lists, unused))
}

/// The name and the moves of `Solution: rrUL`, either of which may hold another colon.
fn inline_moves<'t>(line: &LevelLine<'t>) -> Option<(&'t str, &'t str)> {
    let cuts = line
        .text
        .match_indices(':')
        .filter(|_| names_moves(line) && line.kind == LineKind::Text);
    let mut cuts = cuts
        .take(8)
        .map(|(at, _)| (&line.text[..at], &line.text[at + 1..]));
    cuts.clone()
        .find(|cut| line::is_moves(line::without_remark(cut.1)))
        .or_else(|| cuts.by_ref().last())
}

/// `setup` is the level's. One that `starts_solved` is over before its first move, so its steps are
/// made as edits.
pub(super) fn checks(lists: Vec<MoveList>, setup: &str, starts_solved: bool) -> Vec<String> {
    let mut checks = Vec::new();
    let mut played = false;
    for MoveList { name, moves } in lists {
        let lower = name.to_lowercase();
        let is_solution = name.is_empty() || lower.contains("solution") || lower.contains("solve");
        let is_snapshot = lower.contains("snapshot")
            || lower.contains("saved")
            || (moves.contains('*') && !is_solution);
        if is_snapshot || moves.contains(['[', '{']) {
            checks.push(format!(
                "# Not played, as it is no forward solution: {}",
                one_line(&name)
            ));
            continue;
        }
        // A star only marks where the player had got to.
        let moves = moves.replace('*', "");
        let steps = starts_solved.then(|| steps(&moves)).flatten();
        let back = if starts_solved { setup } else { "undo" };
        if std::mem::replace(&mut played, true) {
            checks.push(back.into());
        }
        checks.push(steps.map_or_else(|| play(&moves), |steps| push_each(&steps)));
        checks.push(if is_solution {
            "expect solved".into()
        } else {
            format!(
                "# Only replayed, as it is not called a solution: {}",
                one_line(&name)
            )
        });
    }
    checks
}

fn play(moves: &str) -> String {
    // A count must stay with its move.
    if moves.len() <= WRAP || moves.contains(|c: char| c.is_ascii_digit()) {
        return format!("play \"{moves}\"");
    }
    let rows: Vec<String> = moves
        .as_bytes()
        .chunks(WRAP)
        .map(|row| String::from_utf8_lossy(row).into())
        .collect();
    with_block("play", &rows)
}

fn push_each(steps: &[&str]) -> String {
    let rows: Vec<String> = steps.chunks(12).map(|row| row.join(", ") + ",").collect();
    format!(
        "# It starts solved, so no move is legal.\nfor d in [\n{}] {{ push man d moving box }}",
        indented(&rows.join("\n"))
    )
}

/// The direction of each step, with counts and groups written out. `None` if they are incomplete or
/// too many.
fn steps(moves: &str) -> Option<Vec<&'static str>> {
    let mut steps = Vec::new();
    let mut groups = Vec::new();
    let mut count = None::<usize>;
    for c in moves.chars() {
        let (start, times) = match c.to_ascii_lowercase() {
            '0'..='9' => {
                count = Some((count.unwrap_or(0) * 10 + c.to_digit(10)? as usize).min(MOST_STEPS));
                continue;
            }
            '(' => {
                groups.push((steps.len(), count.take().unwrap_or(1)));
                continue;
            }
            ')' => groups.pop()?,
            letter => {
                steps.push(
                    ["left", "up", "right", "down"]
                        .into_iter()
                        .find(|name| name.starts_with(letter))?,
                );
                (steps.len() - 1, count.take().unwrap_or(1))
            }
        };
        let once = start..steps.len();
        (steps.len() + once.len() * times.checked_sub(1)? <= MOST_STEPS).then_some(())?;
        for _ in (1..times).take_while(|_| !once.is_empty()) {
            steps.extend_from_within(once.clone());
        }
    }
    (groups.is_empty() && count.is_none()).then_some(steps)
}
