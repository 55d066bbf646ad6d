//! Chess positions in EPD or FEN, one a line, with their operations.

use super::{Imported, ImportedRecord, chess, damaged, is_remark, lines};
use crate::base::wording;

/// A larger count would take a test past its time.
const MOST_WAYS: u64 = 1_000_000_000;

pub(super) fn is_likely(text: &str) -> bool {
    let first = lines(text)
        .map(|line| line.1)
        .find(|line| !is_remark(line))
        .unwrap_or("");
    let mut fields = first.split_whitespace();
    let is_board = |board: &str| {
        board.matches('/').count() >= 7
            && board.contains('k')
            && board.contains('K')
            && !board.starts_with('[')
    };
    fields.next().is_some_and(is_board) && matches!(fields.next(), Some("w" | "b"))
}

pub(super) fn read(text: &str) -> Vec<Imported> {
    lines(text)
        .filter(|line| !is_remark(line.1))
        .map(|(at, line)| record(at, line))
        .collect()
}

fn record(at: usize, line: &str) -> Imported {
    let mut is_quoted = false;
    let mut parts = line.split(|c| {
        is_quoted ^= c == '"';
        (c == ';' || c == ',') && !is_quoted
    });
    let words: Vec<&str> = parts.next().unwrap_or("").split_whitespace().collect();
    let clocks = words
        .iter()
        .skip(4)
        .take(2)
        .take_while(|word| word.parse::<u32>().is_ok())
        .count();
    let (fields, first) = words.split_at(words.len().min(4 + clocks));
    let mut fen = fields.join(" ");
    let place = at..at + line.len();
    let mut record = ImportedRecord::default();
    // Counts with no names are of one depth after another.
    let mut depths = 1..;
    for operation in [first.join(" ").as_str()]
        .into_iter()
        .chain(parts)
        .map(str::trim)
        .filter(|operation| !operation.is_empty())
    {
        let named = operation
            .parse::<u64>()
            .ok()
            .and_then(|ways| Some(format!("D{} {ways}", depths.next()?)));
        let operation = named.as_deref().unwrap_or(operation);
        let (code, operands) = operation
            .split_once(char::is_whitespace)
            .unwrap_or((operation, ""));
        let operands = operands.trim();
        let moves = || {
            operands
                .split_whitespace()
                .filter_map(|word| chess::one_move(word, at).transpose())
                .collect::<Result<Vec<_>, _>>()
        };
        match code {
            "id" => record.title = operands.trim_matches('"').into(),
            "hmvc" if clocks == 0 => fen += &format!(" {operands}"),
            "bm" | "am" | "sm" | "pm" => record.checks.extend(
                moves()?
                    .iter()
                    .map(|one| format!("expect legal(play \"{one}\")")),
            ),
            "pv" => record
                .checks
                .push(format!("expect legal(play \"{}\")", moves()?.join(" "))),
            _ if let Some(Ok(depth)) = code.strip_prefix(['D', 'd']).map(str::parse::<u8>) => {
                match operands.parse::<u64>() {
                    Ok(ways @ ..=MOST_WAYS) => record
                        .checks
                        .push(format!("expect perft({depth}) == {ways}")),
                    Ok(_) => {
                        record.unused.push(operation.into());
                        record.warning = Some(format!(
                            "a count of over {} is not tested",
                            wording::grouped(MOST_WAYS)
                        ));
                    }
                    Err(_) => return damaged(format!("`{code}` needs a count"), place),
                }
            }
            _ => record.unused.push(operation.into()),
        }
    }
    record.setup.push(chess::start(&fen, place)?);
    Ok(record)
}
