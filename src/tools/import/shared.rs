//! Othello games as an app shares them: a line `Moves: …` among others, such as `Black: …` and
//! `Result: 33-31`.

use super::othello::{self, Result};
use super::{Imported, ImportedRecord, damaged, lines, transcript};

type Line<'t> = (usize, &'t str);

/// The key, and the value.
fn field(line: &str) -> Option<(String, &str)> {
    line.split_once(':')
        .map(|(key, value)| (othello::key(key), value))
}

/// What follows `Moves:`, unless that is only how many there are. Another name, such as
/// `ImportedRecord:`, may mean anything.
fn moves_on(line: &str) -> Option<&str> {
    let (key, value) = field(line).filter(|(key, _)| othello::names_moves(key))?;
    let is_game = if key == "moves" {
        value.trim().parse::<u32>().is_err()
    } else {
        value.trim().is_empty() || has_moves(value)
    };
    is_game.then_some(value)
}

/// Whether a line is mostly cells. It need not be all, so that a slip in it is reported.
fn has_moves(line: &str) -> bool {
    let cells = line
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit())
        .count();
    !line.contains(':')
        && (transcript::is_likely(line)
            || (cells > 0 && 2 * cells >= line.chars().filter(|c| c.is_alphabetic()).count()))
}

pub(super) fn is_likely(text: &str) -> bool {
    let is_game =
        |rest: &str| transcript::is_likely(rest.trim_start().split('\n').next().unwrap_or(""));
    lines(text).any(|(at, line)| {
        moves_on(line).is_some_and(|value| is_game(&text[at + line.len() - value.len()..]))
    })
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    let lines: Vec<Line> = lines(text).collect();
    let openings: Vec<usize> = (0..lines.len())
        .filter(|&n| moves_on(lines[n].1).is_some())
        .collect();
    // Between the moves of two games, the second starts where the first did: as many lines before
    // its moves, or at a gap.
    let lead = openings.first().map_or(0, |&first| {
        lines[..first]
            .iter()
            .skip_while(|line| line.1.trim().is_empty())
            .count()
    });
    let cut = |pair: &[usize]| {
        let after_moves = (pair[0]..pair[1])
            .rfind(|&n| has_moves(lines[n].1))
            .unwrap_or(pair[0])
            + 1;
        let same_place = pair[1].saturating_sub(lead).max(after_moves);
        let gaps = (after_moves..pair[1]).filter(|&n| lines[n].1.trim().is_empty());
        gaps.min_by_key(|gap| (gap + 1).abs_diff(same_place))
            .unwrap_or(same_place)
    };
    let cuts: Vec<usize> = [0]
        .into_iter()
        .chain(openings.windows(2).map(cut))
        .chain([lines.len()])
        .collect();
    cuts.windows(2)
        .zip(&openings)
        .map(|(part, opening)| game(&lines[part[0]..part[1]], opening - part[0]))
        .collect()
}

fn game(lines: &[Line], opening: usize) -> Imported {
    let (at, line) = lines[opening];
    let value = moves_on(line).unwrap_or("");
    let more: Vec<Line> = lines[opening + 1..]
        .iter()
        .filter(|line| has_moves(line.1))
        .copied()
        .collect();
    let mut moves = Vec::new();
    let mut results = Vec::new();
    for (at, written) in [(at + line.len() - value.len(), value)]
        .into_iter()
        .chain(more.iter().copied())
    {
        let (before, last) = written.trim_end().rsplit_once(' ').unwrap_or((written, ""));
        let result = Result::parse(last.trim_matches(['(', ')']));
        moves.extend(othello::moves(
            if result.is_some() { before } else { written },
            at,
        )?);
        results.extend(result);
    }
    if moves.is_empty() {
        return damaged("it has no moves", at..at + line.len());
    }
    let mut players = Vec::new();
    let mut unused = Vec::new();
    let mut warning = None;
    let is_played = |line: &Line| line.0 == at || (line.0 > at && has_moves(line.1));
    for &(_, line) in lines
        .iter()
        .filter(|line| !is_played(line) && !line.1.trim().is_empty())
    {
        match field(line)
            .as_ref()
            .map(|(key, value)| (key.as_str(), value.trim()))
        {
            Some(("black" | "white", name)) => players.push(name),
            Some((key, value))
                if othello::names_result(key)
                    && let Some(result) = Result::named(value) =>
            {
                results.push(result)
            }
            other => {
                warning = other
                    .filter(|field| othello::names_result(field.0))
                    .map(|field| othello::unread(field.1))
                    .or(warning);
                unused.push(line.to_owned());
            }
        }
    }
    Ok(ImportedRecord {
        unused,
        warning,
        ..othello::game(players.join(" - "), Vec::new(), moves, results)
    })
}
