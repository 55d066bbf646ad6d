//! The games that `use NAME` finds. They are ordinary scripts, built into the program.

use crate::base::diagnostic::{Code, Problem};

macro_rules! games {
    ($($name:literal)*) => { &[$(LibraryGame { name: $name, source: include_str!(concat!("../../scripts/games/", $name, ".grid")) }),*] };
}

pub(crate) const GAMES: &[LibraryGame] = games! {
    "abalone" "amazons" "ataxx" "battleship" "breakthrough" "chess" "connect_four" "dark_hex"
    "dots_and_boxes" "draughts" "fifteen" "go" "gomoku" "havannah" "hex" "ice" "kalah" "king" "lagno" "life"
    "lights_out" "minesweeper" "morris" "nonogram" "peg_solitaire" "quoridor" "rush_hour" "sandbox"
    "slitherlink" "sokoban" "sudoku" "tak"
    "tic_tac_toe" "tron" "twenty48" "ur" "y"
};

/// The world of a script that declares none.
pub(crate) const DEFAULT: &str = "sandbox";

/// The world of a game that has players of its own, and declares no board.
pub(crate) const BLANK: &str = "board 8x8";

pub(crate) struct LibraryGame {
    pub name: &'static str,
    pub source: &'static str,
}

impl LibraryGame {
    /// The entry that its header comment says to try, since it has no position of its own.
    #[cfg(feature = "page")]
    pub fn opening(&self) -> Option<&'static str> {
        let mut header = self.source.lines().take_while(|line| line.starts_with('#'));
        header.find_map(|line| {
            line.split_once("The board starts empty: try `")?
                .1
                .strip_suffix("`.")
        })
    }

    /// The first line of its header comment.
    pub fn summary(&self) -> &'static str {
        self.source
            .lines()
            .next()
            .unwrap_or("")
            .trim_start_matches('#')
            .trim()
    }
}

pub(crate) fn find(name: &str) -> Result<&'static LibraryGame, Problem> {
    GAMES.iter().find(|game| game.name == name).ok_or_else(|| {
        let problem = Problem::new(
            Code::UnknownGame,
            format!("the library has no game called `{name}`"),
        );
        let described = GAMES.iter().find(|game| {
            name.len() > 3 && game.summary().to_lowercase().contains(&name.to_lowercase())
        });
        let problem = described.map_or(problem.clone(), |game| {
            problem.help(format!("did you mean `{}`?", game.name))
        });
        problem.suggest(name, GAMES.iter().map(|game| game.name))
    })
}
