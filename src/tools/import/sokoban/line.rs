//! What each line of a Sokoban file is.

use crate::base::limits;

const CELLS: &str = "#@+$*. -_pPbB";
const STEPS: &str = "lurdLURD";

#[derive(Clone, PartialEq)]
pub(super) enum LineKind {
    Blank,
    /// The rows that it stands for, in the usual symbols.
    Rows(Vec<String>),
    /// A row with something wrong in it, at this offset in the line.
    BadRow(usize, String),
    Moves,
    Text,
    /// Between `Comment:` and `Comment-End:`, where nothing has a meaning.
    Comment,
}

#[derive(Clone)]
pub(super) struct LevelLine<'t> {
    pub offset: usize,
    pub text: &'t str,
    pub kind: LineKind,
}

impl LevelLine<'_> {
    pub fn is_board(&self) -> bool {
        matches!(self.kind, LineKind::Rows(_) | LineKind::BadRow(..))
    }

    /// The value, if the line is `Key: value` with this key.
    pub fn value_of(&self, key: &str) -> Option<&str> {
        let (name, value) = self
            .text
            .trim_start_matches([';', ' ', '\t'])
            .split_once(':')?;
        (self.kind != LineKind::Comment && name.trim().eq_ignore_ascii_case(key))
            .then_some(value.trim())
    }

    pub fn is_property(&self) -> bool {
        let key = self
            .text
            .trim_start_matches([';', ' ', '\t'])
            .split_once(':')
            .map(|(key, _)| key);
        self.kind == LineKind::Comment
            || key.is_some_and(|key| {
                key.chars()
                    .all(|c| c.is_alphabetic() || c == '-' || c == ' ')
            })
    }
}

pub(super) fn classify(text: &str) -> Vec<LevelLine<'_>> {
    let mut lines: Vec<LevelLine> = crate::tools::import::lines(text)
        .map(|(offset, text)| LevelLine {
            offset,
            text: text.trim_end(),
            kind: kind(text.trim_end()),
        })
        .collect();
    let mut comment = None;
    for n in 0..lines.len() {
        if lines[n].value_of("comment") == Some("") {
            comment = Some(n);
        } else if let Some(start) = comment.take_if(|_| {
            lines[n]
                .value_of("comment-end")
                .or(lines[n].value_of("comment_end"))
                .is_some()
        }) {
            for line in &mut lines[start..=n] {
                line.kind = LineKind::Comment;
            }
        }
    }
    // What a line without walls is, or one with a strange character, depends on its neighbours.
    for n in (0..lines.len()).chain((0..lines.len()).rev()) {
        let beside = |n: usize| lines.get(n).is_some_and(LevelLine::is_board);
        let above = beside(n.wrapping_sub(1));
        let below = beside(n + 1);
        let text = lines[n].text;
        if lines[n].kind == LineKind::Text && (above || below) {
            lines[n].kind = doubtful_row(text, above && below).unwrap_or(LineKind::Text);
        }
    }
    // A line of walls alone is a rule drawn across the page.
    for block in lines.chunk_by_mut(|a, b| a.is_board() == b.is_board()) {
        if let [
            LevelLine {
                kind: kind @ LineKind::Rows(_),
                text,
                ..
            },
        ] = block
            && !text.contains(['@', '+', 'p', 'P', '$', '|'])
        {
            *kind = LineKind::Text;
        }
    }
    lines
}

fn kind(line: &str) -> LineKind {
    if line.is_empty() {
        return LineKind::Blank;
    }
    // Boxes on goals can stand for walls. With none of those it takes the man to tell a row from a
    // line of stars.
    let is_walled = line.contains('#') || (line.contains(['@', '+']) && starts_with_box(line));
    if let Some(rows) = (is_walled && line.chars().all(is_board_char))
        .then(|| rows(line))
        .flatten()
    {
        return rows;
    }
    // A whole level on one line has no neighbours to show that it is one.
    let strange = line.char_indices().filter(|&(_, c)| !is_board_char(c));
    if line.matches("#|").count() > 1
        && strange.clone().count() * 4 < line.len()
        && !line.starts_with(';')
    {
        let (at, why) = strange
            .map(|(at, c)| (at, format!("`{c}` is not a cell")))
            .next()
            .unwrap_or((0, "its counts or brackets are incomplete".into()));
        return LineKind::BadRow(at, why);
    }
    if is_moves(line) {
        LineKind::Moves
    } else {
        LineKind::Text
    }
}

/// What is known from elsewhere to be one row.
pub(super) fn certain_row(line: &str) -> LineKind {
    match line
        .trim_end()
        .char_indices()
        .find(|&(_, c)| !is_board_char(c))
    {
        Some((at, c)) => LineKind::BadRow(at, format!("`{}` is not a cell", c.escape_debug())),
        None => rows(line.trim_end()).unwrap_or(LineKind::BadRow(
            0,
            "its counts or brackets are incomplete".into(),
        )),
    }
}

pub(super) fn is_moves(text: &str) -> bool {
    text.contains(|c| STEPS.contains(c)) && text.chars().all(is_move_char)
}

/// A line of moves without the remark after them, as in `rrUL (4 moves)`.
pub(super) fn without_remark(text: &str) -> &str {
    let starts = text
        .match_indices([' ', '\t', ';', '#', ','])
        .map(|(at, _)| at);
    let flaw = text.find(|c: char| !is_move_char(c)).unwrap_or(text.len());
    let is_whole = |moves: &&str| {
        let moves = moves.trim_end();
        moves.matches('(').count() == moves.matches(')').count()
            && !moves.ends_with(|c: char| c.is_ascii_digit())
            && is_moves(moves)
    };
    let cut = starts
        .take_while(|&at| at <= flaw)
        .map(|at| &text[..at])
        .collect::<Vec<_>>();
    cut.into_iter()
        .rev()
        .take(16)
        .find(is_whole)
        .filter(|_| flaw < text.len() || !is_whole(&text))
        .unwrap_or(text)
}

fn is_move_char(c: char) -> bool {
    STEPS.contains(c) || c.is_ascii_digit() || "()[]{}* \t".contains(c)
}

/// The offset of the first thing that is not a move, in a word that is mostly moves.
pub(super) fn flaw_in_moves(text: &str) -> Option<usize> {
    let steps = text.chars().filter(|&c| STEPS.contains(c)).count();
    let flaw = text.find(|c: char| !is_move_char(c));
    flaw.filter(|_| !text.trim().contains(' ') && steps * 2 >= text.trim().chars().count())
}

fn is_board_char(c: char) -> bool {
    CELLS.contains(c) || c.is_ascii_digit() || "|()\t".contains(c)
}

/// Whether the first thing in a row, past floor and counts, is a box on a goal.
fn starts_with_box(line: &str) -> bool {
    line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-_(".contains(c))
        .starts_with(['*', 'B'])
}

fn doubtful_row(line: &str, between_rows: bool) -> Option<LineKind> {
    let inner = line.trim_matches([' ', '\t', '-', '_']);
    if line.chars().all(is_board_char)
        && (starts_with_box(line) || (between_rows && line.contains(|c| CELLS.contains(c))))
    {
        return rows(line);
    }
    let strange = |&(_, c): &(usize, char)| !CELLS.contains(c) && c != '\t';
    let (at, c) = line.char_indices().find(strange)?;
    let row = line[..at].trim();
    let is_row = row.len() > 2 && row.starts_with('#') && row.ends_with('#');
    if is_row
        && (between_rows || row.contains(['@', '+', '$', '.']) || matches!(c, ';' | '<' | '/'))
    {
        return Some(LineKind::BadRow(at, format!("`{c}` is not a cell")));
    }
    let mostly_board = line.char_indices().filter(strange).count() * 3
        <= inner.chars().filter(|&c| c != ' ').count();
    let is_wall = |c| c == '#' || c == '*';
    (inner.starts_with(is_wall)
        && (inner.ends_with(is_wall) || inner.matches('#').count() > 1)
        && mostly_board)
        .then(|| LineKind::BadRow(at, format!("`{c}` is not a cell")))
}

/// Expands run lengths, groups and `|`. `None` if the line is not written that way after all, as
/// `#12` is not.
fn rows(line: &str) -> Option<LineKind> {
    const MOST: usize = limits::BOARD_AREA.most.isqrt();
    let too_large = |at| {
        Some(LineKind::BadRow(
            at,
            format!("a level is at most {MOST} cells along a side"),
        ))
    };
    let mut groups = vec![(String::new(), 1)];
    let mut count = None::<usize>;
    for (at, c) in line.char_indices() {
        let (more, times) = match c {
            '0'..='9' => {
                count = Some((count.unwrap_or(0) * 10 + c.to_digit(10)? as usize).min(MOST + 1));
                continue;
            }
            '(' => {
                groups.push((String::new(), count.take().unwrap_or(1)));
                continue;
            }
            ')' => groups.pop().filter(|_| count.is_none())?,
            '\t' => (" ".into(), 8 - groups.last()?.0.len() % 8),
            _ => (
                String::from(match c {
                    '-' | '_' => ' ',
                    'p' => '@',
                    'P' => '+',
                    'b' => '$',
                    'B' => '*',
                    other => other,
                }),
                count.take().unwrap_or(1),
            ),
        };
        // Far more than any level, and little enough that a file of such lines cannot exhaust
        // memory.
        let expanded = &mut groups.last_mut()?.0;
        if expanded.len() + more.len() * times > MOST + 64 * line.len()
            || groups.len() > limits::NESTING.most
        {
            return too_large(at);
        }
        groups.last_mut()?.0.push_str(&more.repeat(times));
    }
    let ([(expanded, _)], None) = (&groups[..], count) else {
        return None;
    };
    let rows: Vec<String> = expanded
        .trim_end_matches('|')
        .split('|')
        .map(|row| row.trim_end().into())
        .collect();
    if rows.iter().any(|row| row.len() > MOST) {
        too_large(0)
    } else {
        Some(LineKind::Rows(rows))
    }
}
