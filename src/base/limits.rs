//! The fixed limits. Each is far above real use, and exists so that no input can crash or hang the
//! program.

use crate::base::diagnostic::{Code, Problem};

/// A named ceiling, with the words that the manual and the error use for it.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub name: &'static str,
    pub most: usize,
    pub unit: &'static str,
}

macro_rules! limits {
    ($($constant:ident = $most:expr, $name:literal, $unit:literal;)*) => {
        $(pub(crate) const $constant: Limit = Limit { name: $name, most: $most, unit: $unit };)*
        #[cfg(test)]
        pub(crate) const ALL: &[Limit] = &[$($constant),*];
    };
}

limits! {
    SOURCE_SIZE = 256 << 20, "source size", "bytes in a script, a file or standard input";
    STATEMENT_SIZE = 1 << 20, "statement size", "bytes in one statement, apart from its text and blocks";
    NESTING = 64, "nesting", "brackets, blocks or lists inside one another";
    TYPE_SIZE = 1000, "type size", "parts in the type of one value";
    EXPRESSION_DEPTH = 500, "expression depth", "operators applied to one another";
    USE_DEPTH = 32, "use depth", "files that use one another";
    USE_COUNT = 10_000, "use count", "files read by `use` for one script";
    CALL_DEPTH = 100_000, "call depth", "calls inside one another";
    BOARD_AREA = 2048 * 2048, "board size", "cells";
    PILE_HEIGHT = 4096, "pile height", "pieces on a cell";
    FENCE_KINDS = 16, "fence kinds", "kinds of fence";
    PIECE_KINDS = 127, "piece kinds", "kinds of piece";
    MARK_KINDS = 64, "mark kinds", "kinds of mark";
    STATES = 1024, "states", "`state` declarations";
    PLAYERS_WHO_GO_OUT = 63, "players who go out", "players in a game with `out when`";
    LAYERS = 64, "layers", "`layer` declarations";
    UNKNOWN_VALUES = 1 << 22, "unknowns", "values that the unknowns may take, summed over their cells";
    RULE_SLOTS = 32, "slots", "slots in one rule";
    ACTIONS = 1 << 22, "actions", "numbered moves of one game, for a program that embeds it";
    RULE_STEPS = 100_000_000, "steps inside one rule", "steps";
    SEARCH_DEPTH = 10_000, "search depth", "moves ahead in `perft` and `value`";
    LINES_OF_PLAY = 1_000_000, "lines of play", "lines in a search with no bound, where `repeats` keeps them all apart";
    GAME_LENGTH = 10_000, "game length", "moves, after which `simulate` counts a game as unfinished";
    THINKING_LENGTH = 1000, "game length with `thinking`", "moves, or four for each cell if that is more, in a game of several players and no chance";
    PLAYOUT_LENGTH = 400, "playout length", "moves, or four for each cell if that is more, after which `think` cuts a playout off";
    CHANCE_MOVES = 1000, "chance moves", "moves that the REPL draws after one entry; the next draws more";
    SHRINKING_RUNS = 3000, "shrinking runs", "runs of the program, after which a stress test keeps the smallest input so far";
    SHRINKING_TIME = 30, "shrinking time", "seconds, likewise";
    PREVIEW_TIME = 500, "time in an editor", "milliseconds for a statement or a test, and five times that for a script, after which it stops in silence";
    PAGE_TIME = 10, "time on the page", "seconds for a script, an entry or a search, unless `lagno play` has --timeout";
    PAGE_REQUEST = 4 << 20, "size on the page", "bytes in a script and its moves";
    DIAGNOSTICS = 25, "diagnostics shown", "syntax and type errors in one script";
    REPEATED_WARNINGS = 3, "repeated warnings", "warnings shown from one line; the rest are counted";
    WARNINGS = 100, "warnings shown", "warnings in one run; the rest are counted";
    PICTURE_CELLS = 65_536, "picture size", "cells in an SVG or HTML picture";
    REPLAY_STEPS = 5_000, "replay length", "steps in an HTML replay, which then skips to the end";
}

impl Limit {
    /// The error for going past this limit.
    pub fn exceeded(self) -> Problem {
        let Self { name, most, unit } = self;
        Problem::new(
            Code::Limit,
            format!("past the limit on {name}: at most {most} {unit}"),
        )
    }

    pub fn check(self, amount: usize) -> Result<(), Problem> {
        if amount > self.most {
            Err(self.exceeded())
        } else {
            Ok(())
        }
    }
}

/// A script's int as an index or a size. One that is negative, or too large for this machine, is
/// beyond any.
#[inline(always)]
pub(crate) fn as_size(number: i64) -> usize {
    usize::try_from(number as u64).unwrap_or(usize::MAX)
}
