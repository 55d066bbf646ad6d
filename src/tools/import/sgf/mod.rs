//! Games of Go, Othello and Hex in the Smart Game Format.

mod reversi;
mod stones;
mod tree;

pub(super) use tree::{declared_encoding, is_likely, split};

use super::{Imported, damaged, unsupported};
use tree::SgfGame;

/// The games that `GM` numbers, from 1.
const GAMES: [&str; 20] = [
    "Go",
    "Othello",
    "chess",
    "Gomoku or Renju",
    "Nine Men's Morris",
    "backgammon",
    "Chinese chess",
    "shogi",
    "Lines of Action",
    "Ataxx",
    "Hex",
    "Jungle",
    "Neutron",
    "Philosopher's Football",
    "Quadrature",
    "Trax",
    "Tantrix",
    "Amazons",
    "Octi",
    "Gess",
];

pub(super) fn read(text: &str) -> Vec<Imported> {
    tree::trees(text)
        .into_iter()
        .map(|tree| record(&tree?))
        .collect()
}

fn record(tree: &SgfGame) -> Imported {
    let Some(game) = tree.find("GM") else {
        let is_hex = tree
            .text("EV")
            .is_some_and(|event| event.starts_with("hex."));
        return if is_hex {
            stones::hex(tree)
        } else {
            stones::go(tree)
        };
    };
    let name = match game.value.trim().parse::<usize>() {
        Ok(number) => GAMES
            .get(number.wrapping_sub(1))
            .copied()
            .unwrap_or("another kind"),
        Err(_) if game.value.trim().is_empty() => {
            return damaged("this names no game", game.place.clone());
        }
        Err(_) => game.value.trim(),
    };
    match name.to_lowercase().as_str() {
        "go" => stones::go(tree),
        "hex" => stones::hex(tree),
        "othello" | "reversi" => reversi::game(tree),
        _ => unsupported(
            format!(
                "it is a game of {}, not of Go, Othello or Hex",
                crate::base::wording::clip(name, 40)
            ),
            game.place.clone(),
        ),
    }
}
