//! The table of built-in values and functions. It feeds the checker, `:help`, completion and the reference.

use std::fmt;

use super::{Effects, Type};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[rustfmt::skip]
pub(crate) enum Builtin {
    // What operators and conversions become once their types are known.
    ToCells, ToList, Union, Intersect, Difference, Rectangle, Spread, Step, Between, DirAdd, DirScale,
    Equal, SameSet, InSet, AllInSet, Subset, InList, AllInList, InRange, InText, TextOrder,
    Range, Concat, Without, Index,
    // Values.
    Outside, NoPiece, Orthogonal, Diagonal, Around, All, Empty, Width, Height, Board,
    Me, Foe, Mine, Theirs, Forward, Over, Winner, Solved,
    // Functions.
    Rotate, Symmetries, Row, Column, Edge, Cell, ColOf, RowOf, PieceAt, Where,
    Ray, Slide, Flood, Line, Flips, Score,
    Count, Any, First, Last, Min, Max, Sum, Abs, Int, Upper, Lower, Join, Split, Random,
    ReadInt, ReadCell, ReadDir, ReadWord, ReadLine, ReadLines, ReadRest, AtEnd, File,
    Legal, Moves, Short, After, Perft, Solve, Solvable, Value, Best,
}

/// One way to use a built-in. A name with several has several rows, tried in order.
pub(crate) struct Signature {
    pub group: &'static str,
    pub name: &'static str,
    /// `None` for a value.
    pub parameters: Option<&'static [(&'static str, Type)]>,
    pub result: Type,
    pub builtin: Builtin,
    pub effects: Effects,
    /// Empty on a row that the one before it describes.
    pub doc: &'static str,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(parameters) = self.parameters else { return write!(f, "{}: {}", self.name, self.result) };
        let parameters: Vec<String> = parameters.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        write!(f, "{}({}) -> {}", self.name, parameters.join(", "), self.result)
    }
}

macro_rules! ty {
    ([$item:tt]) => {
        Type::$item.list()
    };
    ($name:ident) => {
        Type::$name
    };
}

macro_rules! signatures {
    ($($group:literal { $($name:literal $(($($parameter:ident: $ty:tt),*))? -> $result:tt = $builtin:ident, $effects:ident, $doc:literal;)* })*) => {
        pub(crate) const SIGNATURES: &[Signature] = &[$($(Signature {
            group: $group,
            name: $name,
            parameters: signatures!(@parameters $(($($parameter: $ty),*))?),
            result: ty!($result),
            builtin: Builtin::$builtin,
            effects: Effects::$effects,
            doc: $doc,
        }),*),*];
    };
    (@parameters) => { None };
    (@parameters ($($parameter:ident: $ty:tt),*)) => { Some(&[$((stringify!($parameter), ty!($ty))),*]) };
}

signatures! {
    "Directions" {
        "orthogonal" -> [DIR] = Orthogonal, NONE, "`[T, R, B, L]`.";
        "diagonal" -> [DIR] = Diagonal, NONE, "`[RT, RB, LB, LT]`.";
        "around" -> [DIR] = Around, NONE, "All eight directions, clockwise from `T`.";
        "rotate"(d: DIR, quarters: INT) -> DIR = Rotate, NONE, "`d` turned clockwise.";
        "symmetries"(d: DIR) -> [DIR] = Symmetries, NONE, "The distinct rotations and mirror images of `d`.";
    }
    "Board" {
        "all" -> CELLS = All, READS, "Every cell.";
        "empty" -> CELLS = Empty, READS, "The cells that hold no piece. They may carry marks.";
        "width" -> INT = Width, READS, "The number of columns.";
        "height" -> INT = Height, READS, "The number of rows.";
        "board" -> TEXT = Board, READS, "The bare diagram, as `setup` reads it.";
        "outside" -> CELL = Outside, NONE, "Where a step off the board leads. It is in no set.";
        "none" -> PIECE = NoPiece, NONE, "What an empty cell holds, and the winner of a draw.";
        "row"(n: INT) -> CELLS = Row, READS, "The cells of row `n`.";
        "column"(n: INT) -> CELLS = Column, READS, "The cells of column `n`, from 1.";
        "edge"(d: DIR) -> CELLS = Edge, READS, "The cells from which a step along `d` crosses the border.";
        "cell"(col: INT, row: INT) -> CELL = Cell, READS, "The cell there, counting from 1, or `outside`.";
        "col_of"(c: CELL) -> INT = ColOf, NONE, "The column of `c`, from 1. An error for `outside`.";
        "row_of"(c: CELL) -> INT = RowOf, NONE, "The row of `c`. An error for `outside`.";
        "piece_at"(c: CELL) -> PIECE = PieceAt, READS, "The kind of piece on `c`, or `none`.";
        "cells"(p: CELLS) -> CELLS = ToCells, READS, "The cells that a piece or mark covers now; or a cell or list as a set.";
        "where"(p: PIECE) -> CELL = Where, READS, "The one cell that `p` covers. An error if there are none or several.";
        "where"(p: CELLS) -> CELL = Where, READS, "";
    }
    "Geometry" {
        "ray"(c: CELL, dirs: [DIR], through: CELLS) -> CELLS = Ray, READS, "The cells reached from `c` in straight lines while inside `through`.";
        "slide"(c: CELL, d: DIR, through: CELLS) -> CELL = Slide, READS, "The last cell reached along `d` while inside `through`, or `c`.";
        "flood"(from: CELLS, dirs: [DIR], through: CELLS) -> CELLS = Flood, READS, "`from`, and all that is reached from it inside `through`, turning freely.";
        "line"(cs: CELLS, n: INT) -> BOOL = Line, READS, "Whether `n` or more stand in a row, a column or a diagonal.";
        "flips"(p: PIECE, c: CELL) -> CELLS = Flips, READS, "The cells that `p` placed on `c` would flip.";
    }
    "Turn" {
        "me" -> PIECE = Me, READS, "The player to move; in an ending or `score`, the player that it is asked about.";
        "foe" -> PIECE = Foe, READS, "The player after `me`.";
        "mine" -> CELLS = Mine, READS, "The cells of every kind that `me` owns.";
        "theirs" -> CELLS = Theirs, READS, "The cells of every kind that another player owns.";
        "forward" -> DIR = Forward, READS, "The direction that `players` gave to `me`.";
        "over" -> BOOL = Over, ASKS, "Whether the game has ended.";
        "winner" -> PIECE = Winner, ASKS, "Who won: `none` for a draw or a game in play.";
        "solved" -> BOOL = Solved, ASKS, "Whether a puzzle's `win when` has come true.";
        "score"(p: PIECE) -> INT = Score, READS, "The game's `score` with `me` as `p`.";
    }
    "General" {
        "count"(xs: [ITEM]) -> INT = Count, NONE, "How many items, cells or characters there are.";
        "count"(xs: CELLS) -> INT = Count, NONE, "";
        "count"(xs: TEXT) -> INT = Count, NONE, "";
        "any"(xs: [ITEM]) -> BOOL = Any, NONE, "Whether it is not empty.";
        "any"(xs: CELLS) -> BOOL = Any, NONE, "";
        "first"(xs: [ITEM]) -> ITEM = First, NONE, "The first item; of a set, in reading order. An error if there is none.";
        "first"(xs: CELLS) -> CELL = First, NONE, "";
        "last"(xs: [ITEM]) -> ITEM = Last, NONE, "The last item; of a set, in reading order. An error if there is none.";
        "last"(xs: CELLS) -> CELL = Last, NONE, "";
        "min"(ns: [INT]) -> INT = Min, NONE, "The least of any number of ints and lists of ints. An error if there is none.";
        "max"(ns: [INT]) -> INT = Max, NONE, "The greatest of any number of ints and lists of ints. An error if there is none.";
        "sum"(ns: [INT]) -> INT = Sum, NONE, "The total of any number of ints and lists of ints.";
        "abs"(n: INT) -> INT = Abs, NONE, "`n` without its sign.";
        "int"(t: TEXT) -> INT = Int, NONE, "The number that `t` spells.";
        "upper"(t: TEXT) -> TEXT = Upper, NONE, "`t` in capitals.";
        "lower"(t: TEXT) -> TEXT = Lower, NONE, "`t` in small letters.";
        "join"(xs: [ITEM], sep: TEXT) -> TEXT = Join, NONE, "The items as they print, with `sep` between them.";
        "join"(xs: CELLS, sep: TEXT) -> TEXT = Join, NONE, "";
        "split"(t: TEXT, sep: TEXT) -> [TEXT] = Split, NONE, "The parts of `t` between each `sep`; with `\"\"`, its characters.";
        "random"(xs: [ITEM]) -> ITEM = Random, OUTSIDE, "One of them, each as likely. `seed` and `--seed` choose the sequence.";
        "random"(xs: CELLS) -> CELL = Random, OUTSIDE, "";
    }
    "Input" {
        "read_int"() -> INT = ReadInt, OUTSIDE, "The next word of standard input, as a number.";
        "read_cell"() -> CELL = ReadCell, OUTSIDE, "The next word, as a cell in either case.";
        "read_dir"() -> DIR = ReadDir, OUTSIDE, "The next word, as a direction in either case. `U` and `D` work too.";
        "read_word"() -> TEXT = ReadWord, OUTSIDE, "The next word.";
        "read_line"() -> TEXT = ReadLine, OUTSIDE, "The next line. What is left of a line is first skipped if it is blank.";
        "read_lines"(n: INT) -> TEXT = ReadLines, OUTSIDE, "The next `n` lines, as one text.";
        "read_rest"() -> TEXT = ReadRest, OUTSIDE, "All the remaining lines.";
        "at_end"() -> BOOL = AtEnd, OUTSIDE, "Whether only white space is left.";
        "file"(path: TEXT) -> TEXT = File, OUTSIDE, "The text of a file, relative to the script.";
    }
    "Questions" {
        "legal"(command: MOVE) -> BOOL = Legal, ASKS, "Whether a command, written out or held as a move, would not be refused.";
        "moves"() -> [MOVE] = Moves, ASKS, "The legal moves, in rule order and then slot order.";
        "short"(ms: [MOVE]) -> TEXT = Short, NONE, "The short forms of a move or moves, as `play` reads them.";
        "after"(ms: [MOVE], e: ITEM) -> ITEM = After, ASKS, "`e` as it would be after a move, a list of moves, or short forms in a text.";
        "perft"(n: INT) -> INT = Perft, ASKS, "The number of ways to play exactly `n` turns.";
        "solve"() -> [MOVE] = Solve, ASKS, "A shortest list of at most `n` moves after which `goal`, by default `solved`, holds. An error if there is none.";
        "solve"(goal: BOOL) -> [MOVE] = Solve, ASKS, "";
        "solve"(goal: BOOL, n: INT) -> [MOVE] = Solve, ASKS, "";
        "solvable"() -> BOOL = Solvable, ASKS, "Whether `solve` would find a way.";
        "solvable"(goal: BOOL) -> BOOL = Solvable, ASKS, "";
        "solvable"(goal: BOOL, n: INT) -> BOOL = Solvable, ASKS, "";
        "value"() -> INT = Value, ASKS, "Under perfect play by two players: 1, 0 or -1 for the mover; or, if only `score` can name a winner, the mover's final score less the foe's.";
        "best"() -> MOVE = Best, ASKS, "A move that gets `value()`.";
    }
}
