//! Moves as the words of a protocol.

use crate::base::diagnostic::{Code, Problem};
use crate::base::wording;
use crate::model::grid::{Cell, Lattice};
use crate::script::interpreter::{Error, Move, State};

/// So many moves are tried in looking for the parts of a turn that is written as one word.
const MOST_TRIED: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocol {
    Ugi,
    Uci,
    Gtp,
}

/// GTP's columns on a board of squares. Hex's use of GTP keeps the I.
const COLUMNS: &str = "ABCDEFGHJKLMNOPQRSTUVWXYZ";

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ugi => "ugi",
            Self::Uci => "uci",
            Self::Gtp => "gtp",
        }
    }

    fn skips_i(self, state: &State) -> bool {
        self == Self::Gtp
            && state.geometry().lattice() == Lattice::Squares
            && state.board_size().0 as usize <= COLUMNS.len()
    }

    /// A short form, as this protocol spells it.
    pub fn spelt(self, state: &State, short: &str) -> String {
        match Cell::parse(short)
            .filter(|&cell| self.skips_i(state) && state.geometry().contains(cell))
        {
            Some(cell) => format!("{}{}", &COLUMNS[cell.col as usize - 1..][..1], cell.row),
            None if short == "swap" && self == Self::Gtp => "swap-pieces".into(),
            None => short.replace(char::is_whitespace, "_"),
        }
    }

    /// The other way round.
    pub fn short(self, state: &State, word: &str) -> String {
        let column = word
            .get(..1)
            .and_then(|letter| COLUMNS.find(&letter.to_ascii_uppercase()));
        match Cell::parse(word).filter(|cell| self.skips_i(state) && cell.col <= 26) {
            Some(cell) => column.map_or(format!("`{word}`"), |column| {
                Cell {
                    col: column as u32 + 1,
                    ..cell
                }
                .to_string()
            }),
            None if word == "swap-pieces" => "swap".into(),
            None => word.replace('_', " "),
        }
    }

    /// The legal moves, each with its word. Those whose short forms are alike go by their commands.
    pub fn legal(self, state: &State) -> Result<Vec<(String, Move)>, Error> {
        let moves = state.moves()?;
        let shorts: Vec<String> = moves.iter().map(Move::short).collect();
        let mut counts = foldhash::HashMap::<&str, usize>::default();
        shorts
            .iter()
            .for_each(|short| *counts.entry(short).or_default() += 1);
        let word = |one: &Move, short: &str| match counts[short] {
            _ if one.is_pass() && self != Self::Gtp => "0000".into(),
            1 => self.spelt(state, short),
            _ => one.to_string().replace(char::is_whitespace, "_"),
        };
        Ok(moves
            .into_iter()
            .zip(&shorts)
            .map(|(one, short)| (word(&one, short), one))
            .collect())
    }

    pub fn word(self, state: &State, one: &Move) -> Result<String, Error> {
        Ok(self
            .legal(state)?
            .into_iter()
            .find(|legal| legal.1 == *one)
            .map_or_else(|| one.short(), |legal| legal.0))
    }

    /// The move that a word means, or the moves of one player that it joins. Otherwise the rules'
    /// refusal.
    pub fn read(self, state: &State, word: &str) -> Result<Vec<Move>, Error> {
        if let Some((_, one)) = self.legal(state)?.into_iter().find(|legal| legal.0 == word) {
            return Ok(vec![one]);
        }
        let mut end = state.clone();
        end.play_text(&self.short(state, word))?;
        let mut lines = std::collections::VecDeque::from([(state.clone(), Vec::new())]);
        let mut tried = 0;
        while let Some((from, line)) = lines.pop_front().filter(|_| tried < MOST_TRIED) {
            for one in from.moves()? {
                let mut next = from.clone();
                next.play(&one)?;
                let line = [&line[..], &[one]].concat();
                tried += 1;
                if next == end {
                    return Ok(line);
                } else if next.mover() == state.mover() && !next.is_chance()? {
                    lines.push_back((next, line));
                }
            }
        }
        let message = format!(
            "`{}` is not one move of the player whose turn it is",
            wording::clip(word, 30)
        );
        Err(state.interpreter().failure(
            Problem::new(Code::BadMove, message).help("a forced pass is a move of its own"),
        ))
    }
}

/// GTP's name for the player of that name.
pub(super) fn color_of(players: &[&str], player: &str) -> &'static str {
    let is_turned = players
        .first()
        .is_some_and(|first| ["w", "white"].contains(&first.to_lowercase().as_str()));
    if (players.first() == Some(&player)) != is_turned {
        "black"
    } else {
        "white"
    }
}
