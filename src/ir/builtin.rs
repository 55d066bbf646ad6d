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
        Type::List(&Type::$item)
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
        "orthogonal" -> [Dir] = Orthogonal, NONE, "`[T, R, B, L]`.";
        "diagonal" -> [Dir] = Diagonal, NONE, "`[RT, RB, LB, LT]`.";
        "around" -> [Dir] = Around, NONE, "All eight directions, clockwise from `T`.";
        "rotate"(d: Dir, quarters: Int) -> Dir = Rotate, NONE, "`d` turned clockwise.";
        "symmetries"(d: Dir) -> [Dir] = Symmetries, NONE, "The distinct rotations and mirror images of `d`.";
    }
    "Board" {
        "all" -> Cells = All, READS, "Every cell.";
        "empty" -> Cells = Empty, READS, "The cells that hold no piece. They may carry marks.";
        "width" -> Int = Width, READS, "The number of columns.";
        "height" -> Int = Height, READS, "The number of rows.";
        "board" -> Text = Board, READS, "The bare diagram, as `setup` reads it.";
        "outside" -> Cell = Outside, NONE, "Where a step off the board leads. It is in no set.";
        "none" -> Piece = NoPiece, NONE, "What an empty cell holds, and the winner of a draw.";
        "row"(n: Int) -> Cells = Row, READS, "The cells of row `n`.";
        "column"(n: Int) -> Cells = Column, READS, "The cells of column `n`, from 1.";
        "edge"(d: Dir) -> Cells = Edge, READS, "The cells from which a step along `d` crosses the border.";
        "cell"(col: Int, row: Int) -> Cell = Cell, READS, "The cell there, counting from 1, or `outside`.";
        "col_of"(c: Cell) -> Int = ColOf, NONE, "The column of `c`, from 1. An error for `outside`.";
        "row_of"(c: Cell) -> Int = RowOf, NONE, "The row of `c`. An error for `outside`.";
        "piece_at"(c: Cell) -> Piece = PieceAt, READS, "The kind of piece on `c`, or `none`.";
        "cells"(p: Cells) -> Cells = ToCells, READS, "The cells that a piece or mark covers now; or a cell or list as a set.";
        "where"(p: Piece) -> Cell = Where, READS, "The one cell that `p` covers. An error if there are none or several.";
        "where"(p: Cells) -> Cell = Where, READS, "";
    }
    "Geometry" {
        "ray"(c: Cell, dirs: [Dir], through: Cells) -> Cells = Ray, READS, "The cells reached from `c` in straight lines while inside `through`.";
        "slide"(c: Cell, d: Dir, through: Cells) -> Cell = Slide, READS, "The last cell reached along `d` while inside `through`, or `c`.";
        "flood"(from: Cells, dirs: [Dir], through: Cells) -> Cells = Flood, READS, "`from`, and all that is reached from it inside `through`, turning freely.";
        "line"(cs: Cells, n: Int) -> Bool = Line, READS, "Whether `n` or more stand in a row, a column or a diagonal.";
        "flips"(p: Piece, c: Cell) -> Cells = Flips, READS, "The cells that `p` placed on `c` would flip.";
    }
    "Turn" {
        "me" -> Piece = Me, READS, "The player to move; in an ending or `score`, the player that it is asked about.";
        "foe" -> Piece = Foe, READS, "The player after `me`.";
        "mine" -> Cells = Mine, READS, "The cells of every kind that `me` owns.";
        "theirs" -> Cells = Theirs, READS, "The cells of every kind that another player owns.";
        "forward" -> Dir = Forward, READS, "The direction that `players` gave to `me`.";
        "over" -> Bool = Over, ASKS, "Whether the game has ended.";
        "winner" -> Piece = Winner, ASKS, "Who won: `none` for a draw or a game in play.";
        "solved" -> Bool = Solved, ASKS, "Whether a puzzle's `win when` has come true.";
        "score"(p: Piece) -> Int = Score, READS, "The game's `score` with `me` as `p`.";
    }
    "General" {
        "count"(xs: [Item]) -> Int = Count, NONE, "How many items, cells or characters there are.";
        "count"(xs: Cells) -> Int = Count, NONE, "";
        "count"(xs: Text) -> Int = Count, NONE, "";
        "any"(xs: [Item]) -> Bool = Any, NONE, "Whether it is not empty.";
        "any"(xs: Cells) -> Bool = Any, NONE, "";
        "first"(xs: [Item]) -> Item = First, NONE, "The first item; of a set, in reading order. An error if there is none.";
        "first"(xs: Cells) -> Cell = First, NONE, "";
        "last"(xs: [Item]) -> Item = Last, NONE, "The last item; of a set, in reading order. An error if there is none.";
        "last"(xs: Cells) -> Cell = Last, NONE, "";
        "min"(ns: [Int]) -> Int = Min, NONE, "The least of any number of ints and lists of ints. An error if there is none.";
        "max"(ns: [Int]) -> Int = Max, NONE, "The greatest of any number of ints and lists of ints. An error if there is none.";
        "sum"(ns: [Int]) -> Int = Sum, NONE, "The total of any number of ints and lists of ints.";
        "abs"(n: Int) -> Int = Abs, NONE, "`n` without its sign.";
        "int"(t: Text) -> Int = Int, NONE, "The number that `t` spells.";
        "upper"(t: Text) -> Text = Upper, NONE, "`t` in capitals.";
        "lower"(t: Text) -> Text = Lower, NONE, "`t` in small letters.";
        "join"(xs: [Item], sep: Text) -> Text = Join, NONE, "The items as they print, with `sep` between them.";
        "join"(xs: Cells, sep: Text) -> Text = Join, NONE, "";
        "split"(t: Text, sep: Text) -> [Text] = Split, NONE, "The parts of `t` between each `sep`; with `\"\"`, its characters.";
        "random"(xs: [Item]) -> Item = Random, OUTSIDE, "One of them, each as likely. `seed` and `--seed` choose the sequence.";
        "random"(xs: Cells) -> Cell = Random, OUTSIDE, "";
    }
    "Input" {
        "read_int"() -> Int = ReadInt, OUTSIDE, "The next word of standard input, as a number.";
        "read_cell"() -> Cell = ReadCell, OUTSIDE, "The next word, as a cell in either case.";
        "read_dir"() -> Dir = ReadDir, OUTSIDE, "The next word, as a direction in either case. `U` and `D` work too.";
        "read_word"() -> Text = ReadWord, OUTSIDE, "The next word.";
        "read_line"() -> Text = ReadLine, OUTSIDE, "The next line. What is left of a line is first skipped if it is blank.";
        "read_lines"(n: Int) -> Text = ReadLines, OUTSIDE, "The next `n` lines, as one text.";
        "read_rest"() -> Text = ReadRest, OUTSIDE, "All the remaining lines.";
        "at_end"() -> Bool = AtEnd, OUTSIDE, "Whether only white space is left.";
        "file"(path: Text) -> Text = File, OUTSIDE, "The text of a file, relative to the script.";
    }
    "Questions" {
        "legal"(command: Move) -> Bool = Legal, ASKS, "Whether a command, written out or held as a move, would not be refused.";
        "moves"() -> [Move] = Moves, ASKS, "The legal moves, in rule order and then slot order.";
        "short"(ms: [Move]) -> Text = Short, NONE, "The short forms of a move or moves, as `play` reads them.";
        "after"(ms: [Move], e: Item) -> Item = After, ASKS, "`e` as it would be after a move, a list of moves, or short forms in a text.";
        "perft"(n: Int) -> Int = Perft, ASKS, "The number of ways to play exactly `n` turns.";
        "solve"() -> [Move] = Solve, ASKS, "A shortest list of at most `n` moves after which `goal`, by default `solved`, holds. An error if there is none.";
        "solve"(goal: Bool) -> [Move] = Solve, ASKS, "";
        "solve"(goal: Bool, n: Int) -> [Move] = Solve, ASKS, "";
        "solvable"() -> Bool = Solvable, ASKS, "Whether `solve` would find a way.";
        "solvable"(goal: Bool) -> Bool = Solvable, ASKS, "";
        "solvable"(goal: Bool, n: Int) -> Bool = Solvable, ASKS, "";
        "value"() -> Int = Value, ASKS, "Under perfect play by two players: 1, 0 or -1 for the mover; or, if only `score` can name a winner, the mover's final score less the foe's.";
        "best"() -> Move = Best, ASKS, "A move that gets `value()`.";
    }
}
