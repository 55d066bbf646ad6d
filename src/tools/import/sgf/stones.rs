//! Games of Go and Hex, in which two colours put down stones.

use super::tree::{Property, SgfGame, Size};
use crate::model::grid::Cell;
use crate::tools::handicap::handicap_points;
use crate::tools::import::{Imported, ImportedRecord, Unread, movetext};

/// The statements of a game, as its properties come.
struct Replay<'g> {
    /// The script's names for Black and White.
    players: [&'g str; 2],
    statements: Vec<String>,
    /// Not yet among those.
    moves: Vec<String>,
    /// Whose turn it is.
    due: usize,
    /// How many stones each has put down, and how many passes have just been made.
    stones: [i64; 2],
    passes: usize,
}

impl<'g> Replay<'g> {
    fn new(players: [&'g str; 2], opening: String) -> Self {
        Self {
            players,
            statements: vec![opening],
            moves: Vec::new(),
            due: 0,
            stones: [0; 2],
            passes: 0,
        }
    }

    fn edit(&mut self, statement: String) {
        self.statements
            .extend(movetext::play(&std::mem::take(&mut self.moves)));
        self.statements.push(statement);
    }

    /// `None` takes stones away.
    fn set_up(&mut self, side: Option<usize>, cells: &[Cell]) {
        let cells = cells.iter().map(Cell::to_string).collect::<Vec<_>>();
        if let Some(side) = side {
            self.stones[side] += cells.len() as i64;
        }
        let cells = format!("[{}]", cells.join(", "));
        self.edit(side.map_or(format!("clear {cells}"), |side| {
            format!("change {cells} to {}", self.players[side])
        }));
    }

    fn give_turn(&mut self, side: usize) {
        if std::mem::replace(&mut self.due, side) != side {
            self.edit(format!("turn {}", self.players[side]));
        }
    }

    fn play(&mut self, side: usize, word: String) {
        // Players who disagree about dead stones play on.
        if self.passes == 2 {
            self.edit("passes = 0".into());
            self.passes = 0;
        }
        self.give_turn(side);
        self.passes = if word == "pass" { self.passes + 1 } else { 0 };
        self.stones[side] += i64::from(word != "pass");
        self.moves.push(word);
        self.due = 1 - side;
    }

    /// Takes in the set-up, the turn and the moves. `one_move` gives nothing for what changes no stone.
    fn follow(
        &mut self,
        tree: &SgfGame,
        colors: [&str; 2],
        point: impl Fn(&str) -> Option<Cell>,
        one_move: impl Fn(&str) -> Option<Option<String>>,
    ) -> Result<(), Unread> {
        let side_of = |color: &str| {
            colors
                .iter()
                .position(|known| color.eq_ignore_ascii_case(known))
        };
        for group in tree
            .properties
            .chunk_by(|a, b| a.key == b.key && a.key.starts_with('A'))
        {
            let Property { key, value, .. } = &group[0];
            match key.as_str() {
                "AB" | "AW" | "AE" => {
                    let mut cells = Vec::new();
                    for property in group
                        .iter()
                        .filter(|property| !property.value.trim().is_empty())
                    {
                        let (from, to) = property
                            .value
                            .split_once(':')
                            .unwrap_or((property.value, property.value));
                        let (from, to) = point(from.trim())
                            .zip(point(to.trim()))
                            .ok_or_else(|| property.is_no("point of the board"))?;
                        let columns = from.col.min(to.col)..=from.col.max(to.col);
                        cells.extend(
                            (from.row.min(to.row)..=from.row.max(to.row))
                                .flat_map(|row| columns.clone().map(move |col| Cell { col, row })),
                        );
                    }
                    if !cells.is_empty() {
                        self.set_up(side_of(&key[1..]), &cells);
                    }
                }
                "PL" => self
                    .give_turn(side_of(value.trim()).unwrap_or(usize::from(value.trim() == "2"))),
                _ if let Some(side) = side_of(key)
                    && let Some(word) =
                        one_move(value.trim()).ok_or_else(|| group[0].is_no("move"))? =>
                {
                    self.play(side, word)
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn finish(mut self, tree: &SgfGame, checks: Vec<String>) -> ImportedRecord {
        self.statements.extend(movetext::play(&self.moves));
        ImportedRecord {
            title: tree.title(),
            setup: self.statements,
            unused: tree.unused(!checks.is_empty()),
            checks,
            is_whole: true,
            warning: None,
        }
    }
}

/// A column or a row from 1, by its letter.
fn line(letter: u8) -> Option<u32> {
    (b'a'..=b'z')
        .chain(b'A'..=b'Z')
        .position(|known| known == letter)
        .map(|place| place as u32 + 1)
}

fn opening(game: &str, Size { width, height }: Size, more: &str, board: &str) -> String {
    let board = if width == height {
        String::new()
    } else {
        format!("\nboard {board}{width}x{height}")
    };
    format!("use {game} with size = {width}{more}{board}")
}

pub(super) fn go(tree: &SgfGame) -> Imported {
    let size = tree.size(19, 1..=52)?;
    let [width, height] = [size.width, size.height].map(|side| side as u32);
    let komi = tree.text("KM").map(|komi| komi_halves(&komi));
    let mut replay = Replay::new(
        ["B", "W"],
        opening(
            "go",
            size,
            &format!(", komi_halves = {}", komi.flatten().unwrap_or(0)),
            "",
        ),
    );

    let handicap: usize = tree
        .text("HA")
        .and_then(|stones| stones.parse().ok())
        .unwrap_or(0);
    let starts_with_white = tree
        .properties
        .iter()
        .find(|property| ["AB", "B", "W"].contains(&property.key.as_str()))
        .is_some_and(|first| first.key == "W");
    if let Some(points) =
        handicap_points(width, handicap).filter(|_| starts_with_white && width == height)
    {
        replay.set_up(Some(0), &points);
    }
    let point = |text: &str| match *text.as_bytes() {
        [column, row] => Some(Cell {
            col: line(column).filter(|&col| col <= width)?,
            row: height.checked_sub(line(row)?)? + 1,
        }),
        _ => None,
    };
    let one_move = |text: &str| {
        point(text)
            .map(|cell| cell.to_string())
            .or(["", "tt", "pass"].contains(&text).then(|| "pass".into()))
            .map(Some)
    };
    replay.follow(tree, ["B", "W"], point, one_move)?;

    let lead = tree
        .text("RE")
        .and_then(|result| lead_in_halves(&result))
        .filter(|_| komi != Some(None) && replay.passes == 2);
    let is_literal = tree
        .text("RU")
        .is_some_and(|rules| rules.to_lowercase().starts_with("tromp") || rules == "TT");
    let check = |lead: i64| {
        if is_literal {
            return format!("expect score(B) - score(W) == {lead}");
        }
        // A count of territory leaves out the stones that were played, and one of area may make up for a handicap.
        let handicap = if handicap > 1 {
            handicap.min(1000) as i64
        } else {
            1
        };
        let mut leads = vec![
            0,
            replay.stones[0] - replay.stones[1],
            handicap - 1,
            if handicap > 1 { handicap } else { 0 },
        ];
        leads.sort_unstable();
        leads.dedup();
        let leads: Vec<String> = leads
            .iter()
            .map(|more| (lead + 2 * more).to_string())
            .collect();
        format!(
            "if is_settled() {{ expect score(B) - score(W) in [{}] }}",
            leads.join(", ")
        )
    };
    let checks = lead.map(check).into_iter().collect();
    let mut record = replay.finish(tree, checks);
    record.unused.retain(|note| {
        !note.starts_with("HA[") && (komi == Some(None) || !note.starts_with("KM["))
    });
    record.warning = (komi == Some(None))
        .then(|| "its komi is no number of half points, and is taken as 0".into());
    Ok(record)
}

/// Some servers write it in hundredths, and some of those in Chinese stones, which are two points.
fn komi_halves(komi: &str) -> Option<i64> {
    let komi: f64 = komi.replace(',', ".").parse().ok()?;
    let komi = if komi >= 300.0 || komi == 275.0 {
        komi / 100.0
    } else {
        komi
    };
    let halves = komi
        * if (2.0 * komi).fract() == 0.5 {
            4.0
        } else {
            2.0
        };
    (halves.fract() == 0.0 && halves.abs() < 1e6).then_some(halves as i64)
}

/// Black's, if the game was counted.
fn lead_in_halves(result: &str) -> Option<i64> {
    if ["0", "draw", "jigo"].contains(&result.to_lowercase().as_str()) {
        return Some(0);
    }
    let (winner, lead) = result.split_once('+')?;
    let halves = lead
        .parse::<f64>()
        .ok()
        .map(|lead| 2.0 * lead)
        .filter(|halves| halves.fract() == 0.0 && halves.abs() < 1e6)? as i64;
    [("B", halves), ("W", -halves)]
        .into_iter()
        .find(|side| winner.eq_ignore_ascii_case(side.0))
        .map(|side| side.1)
}

/// On Little Golem, which names no `GM`, the first player is called W.
pub(super) fn hex(tree: &SgfGame) -> Imported {
    let size = tree.size(11, 1..=52)?;
    let mut replay = Replay::new(["Red", "Blue"], opening("hex", size, "", "rhombus "));
    let is_golem = tree.find("GM").is_none();
    let point = |text: &str| {
        let by_letters = || {
            if let [column, row] = *text.as_bytes() {
                Some(Cell {
                    col: line(column)?,
                    row: line(row)?,
                })
            } else {
                None
            }
        };
        Cell::parse(text)
            .or_else(by_letters)
            .filter(|cell| cell.col as usize <= size.width && cell.row as usize <= size.height)
    };
    let one_move = |text: &str| match text.to_lowercase().as_str() {
        "swap" | "swap-pieces" => Some(Some("swap".into())),
        "swap-sides" | "resign" | "forfeit" | "pass" | "" => Some(None),
        _ => point(text).map(|cell| Some(cell.to_string())),
    };
    replay.follow(
        tree,
        if is_golem { ["W", "B"] } else { ["B", "W"] },
        point,
        one_move,
    )?;
    // After a swap of sides, and on Little Golem, a result's letter need not be the colour on the board.
    let is_plain = !is_golem
        && !tree
            .properties
            .iter()
            .any(|property| property.value.eq_ignore_ascii_case("swap-sides"));
    let winner = tree.text("RE").filter(|_| is_plain).and_then(|result| {
        [("B", "Red"), ("W", "Blue")]
            .into_iter()
            .find(|side| result.starts_with(side.0))
    });
    Ok(replay.finish(
        tree,
        winner
            .map(|winner| format!("if over {{ expect winner == {} }}", winner.1))
            .into_iter()
            .collect(),
    ))
}
