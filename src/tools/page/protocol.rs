//! What the page sends and gets, as JSON. A test writes `web/types.d.ts` from these.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::grid::Index;
use crate::tools::picture::scene::Ground;

macro_rules! messages {
    ($($(#[$attribute:meta])* $kind:ident $name:ident $body:tt)*) => {
        $($(#[$attribute])* #[cfg_attr(test, derive(ts_rs::TS))] #[serde(rename_all = "camelCase")] pub(super) $kind $name $body)*

        #[cfg(test)]
        pub(super) fn declarations(config: &ts_rs::Config) -> Vec<String> {
            use ts_rs::TS;
            vec![Ground::decl(config), $($name::decl(config)),*]
        }
    };
}

messages! {
    #[derive(Deserialize)]
    struct Request {
        #[serde(default)]
        pub script: Script,
        #[serde(default)]
        pub entries: Vec<String>,
        /// From 1. With none, the game starts as it does in the REPL.
        #[serde(default)]
        pub level: Option<usize>,
        /// Seeds chance and the computer, if the game is loaded afresh.
        #[serde(default)]
        pub luck: u64,
        /// The players for whom the computer moves.
        #[serde(default)]
        pub computer: Vec<String>,
        /// In a game with secrets, the person who is looking. With none, it is the one whose turn is next.
        #[serde(default)]
        pub viewer: Option<String>,
        #[serde(flatten)]
        pub ask: Ask,
    }

    #[derive(Clone, PartialEq, Deserialize, Default)]
    #[serde(default)]
    struct Script {
        /// Of its file.
        pub name: String,
        pub source: String,
        pub set: BTreeMap<String, String>,
        /// Changes when a file that it uses does.
        pub stamp: String,
    }

    /// The first five are about the text, and count their offsets in UTF-16. The rest get a `Reply`.
    #[derive(Deserialize)]
    #[serde(tag = "ask")]
    enum Ask {
        Library,
        Analyse,
        Complete { at: usize },
        Hover { at: usize },
        Format,
        Look,
        /// Any entry of the REPL.
        Enter { text: String },
        /// The start of a move that is not among the legal ones, to learn why.
        Pick { picks: Vec<String>, kind: Picker },
        Think { milliseconds: u64 },
        Hint { milliseconds: u64 },
        /// The script, with the play so far as a test.
        Test,
    }

    #[derive(Serialize)]
    struct Library {
        pub games: Vec<LibraryGame>,
        /// What a new game starts from.
        pub template: &'static str,
    }

    #[derive(Serialize)]
    struct LibraryGame {
        pub name: &'static str,
        pub summary: &'static str,
        pub source: &'static str,
        /// An entry that gives it a position, if it has none.
        pub opening: Option<&'static str>,
    }

    #[derive(Serialize)]
    struct Analysis {
        /// Each token's start, end and class.
        pub colours: Vec<(usize, usize, String)>,
        pub mistakes: Vec<Mistake>,
    }

    /// One that `lagno check` reports.
    #[derive(Serialize)]
    struct Mistake {
        pub from: usize,
        pub to: usize,
        pub is_error: bool,
        pub message: String,
        /// What was probably meant.
        pub fix: Option<String>,
    }

    #[derive(Serialize)]
    struct Completion {
        pub from: usize,
        /// Each word, with its class and what it is.
        pub offers: Vec<(String, String, String)>,
    }

    #[derive(Serialize)]
    struct Hover {
        pub from: usize,
        pub to: usize,
        pub parts: Vec<String>,
    }

    #[derive(Serialize)]
    struct Edit {
        pub from: usize,
        pub to: usize,
        pub insert: String,
    }

    #[derive(Serialize, Default)]
    struct Reply {
        pub said: Vec<Said>,
        /// There is none if the script does not load.
        pub view: Option<View>,
        pub entries: Vec<String>,
        /// The one to ask for from now on.
        pub level: Option<usize>,
        /// How many of the entries that were sent are legal.
        pub kept: usize,
        /// The entry was more than a question or a declaration.
        pub has_moved: bool,
        /// Those that `:computer` gave the computer.
        pub seats: Vec<String>,
        /// A heading, and the best moves with their prospects.
        pub advice: Option<(String, Vec<[String; 2]>)>,
        pub solution: Option<Vec<String>>,
        pub file: Option<File>,
    }

    #[derive(Clone, Serialize)]
    #[serde(untagged)]
    enum Said {
        Printed(String),
        Reported(Diagnostic),
    }

    #[derive(Clone, Serialize)]
    struct Diagnostic {
        pub code: String,
        pub is_error: bool,
        /// Of a move, so nothing is wrong with the script.
        pub is_refusal: bool,
        pub message: String,
        pub help: String,
        /// All of it, as a terminal shows it.
        pub report: String,
        pub cells: Vec<String>,
        /// The line, column and length in the script. For one in a used file, that is the `use`.
        pub place: Option<[usize; 3]>,
        /// The used file and the line there.
        pub origin: Option<String>,
    }

    #[derive(Clone, Serialize)]
    struct File {
        pub name: String,
        pub text: String,
        /// What its reader should know.
        pub notes: Vec<String>,
    }

    #[derive(Serialize)]
    struct View {
        pub ground: Ground,
        /// Each a number of a glyph from 1, or 0.
        pub cells: Vec<usize>,
        pub glyphs: Vec<String>,
        /// There is none for a hole.
        pub names: Vec<Option<String>>,
        pub contents: Vec<String>,
        pub sides: Vec<Side>,
        /// By the whole of the last turn.
        pub changed: Vec<Index>,
        /// Where that took a piece.
        pub taken: Vec<Index>,
        /// What else there is to say of it.
        pub news: String,
        pub caption: String,
        pub table: Vec<Vec<String>>,
        /// The errors that the rules raise in this position.
        pub faults: Vec<Diagnostic>,
        pub players: Vec<String>,
        pub mover: u8,
        /// Some player has a move, though it may not be shown.
        pub can_move: bool,
        pub is_over: bool,
        pub can_be_solved: bool,
        pub is_solved: bool,
        /// There is one unless everything is shown.
        pub seen: Option<Seen>,
        pub levels: Vec<Level>,
        /// The one that is being played, from 1.
        pub level: Option<usize>,
        /// It is a puzzle of constraints, whose moves also change and erase the player's entries.
        pub fills: bool,
        /// The cells whose numbers the player has entered.
        pub own: Vec<String>,
        pub unmet: Option<Unmet>,
        pub moves: Vec<Move>,
        pub has_all_moves: bool,
        /// How the players' moves may start.
        pub first_picks: Vec<Picker>,
        pub options: Vec<Setting>,
    }

    #[derive(Serialize)]
    struct Seen {
        pub viewer: u8,
        /// The moves, as the viewer saw them.
        pub record: Vec<String>,
    }

    #[derive(Serialize)]
    struct Level {
        pub name: String,
        pub par: Option<u64>,
    }

    /// A constraint that does not hold.
    #[derive(Serialize)]
    struct Unmet {
        pub message: String,
        pub cells: Vec<String>,
    }

    #[derive(Clone, Serialize)]
    struct Setting {
        pub name: String,
        /// `int`, `bool` or `text`.
        pub kind: &'static str,
        pub value: String,
    }

    #[derive(Serialize)]
    struct Move {
        pub command: String,
        /// One for each slot that has a choice.
        pub picks: Vec<Pick>,
        /// The cells of its `picked`.
        pub picked: Vec<String>,
        /// If it has a direction, the cells where it puts a piece. They are picked to mean it.
        pub landings: Vec<String>,
    }

    #[derive(Serialize)]
    struct Pick {
        pub kind: Picker,
        pub value: String,
        /// The command as far as this.
        pub words: String,
        /// Those of a set; or those that a direction leads to, in one step and in two.
        pub cells: Vec<String>,
        /// The SVG of a piece.
        pub picture: Option<String>,
    }

    /// How a value is picked: on the board, by an arrow or a swipe, or by a button.
    #[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
    enum Picker {
        Cell,
        Cells,
        Dir,
        Other,
    }

    #[derive(Serialize)]
    struct Side {
        /// The `d` of a path.
        pub line: String,
        /// Each as a cell and a direction.
        pub names: Vec<[String; 2]>,
        /// The numbers of those that put a fence there.
        pub moves: Vec<usize>,
    }
}
