//! The table of built-ins: what operators become once their types are known, and the named values
//! and functions. It feeds the checker, both engines, `:help`, completion and the reference.
//!
//! Each family is an enum that its users match exhaustively, so a new row does not compile until it
//! has its arms.

use std::fmt;

use super::{Alteration, Effects};
use crate::model::grid::{Cell, Piece};
use crate::model::value::{End, Type, Value};

/// What a built-in looks at, besides its arguments.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Reads {
    Nothing,
    /// The size and options of the board.
    Shape,
    /// Who is to move.
    Turn,
    /// That, and who is out.
    Order,
    /// Where the pieces or marks among its arguments are.
    Covered,
    /// What is on the board.
    Pieces,
    /// The turns that have been played.
    Record,
    /// Whether there is a legal move.
    Moves,
    /// How the game has ended.
    Result,
    /// The moves that led here.
    Line,
    /// The moves or the result.
    Game,
    /// Those, and the sequence of `random`.
    Luck,
    /// Input, or the sequence of `random`.
    Outside,
}

impl Builtin {
    pub fn effects(self) -> Effects {
        match self.reads() {
            Reads::Nothing => Effects::NONE,
            Reads::Shape | Reads::Turn | Reads::Order | Reads::Covered | Reads::Pieces => {
                Effects::READS
            }
            Reads::Moves => Effects::READS.with(Effects::STUCK),
            Reads::Record => Effects::READS.with(Effects::REPEATS),
            Reads::Result => Effects::ASKS,
            Reads::Line => Effects::QUESTION.with(Effects::KNOWS),
            Reads::Game => Effects::QUESTION,
            Reads::Luck => Effects::QUESTION.with(Effects::OUTSIDE),
            Reads::Outside => Effects::OUTSIDE,
        }
    }
}

/// A section of the reference.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Section {
    Directions,
    Board,
    Geometry,
    Shapes,
    Turn,
    General,
    Lists,
    Maps,
    Input,
    Questions,
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Builtin(Builtin),
    Constant(fn() -> Value),
    // These do not simply work out their arguments, and have nodes of their own.
    After,
    Solve {
        wants_way: bool,
    },
    /// Changes its first argument.
    Alter(Alteration),
}

impl Meaning {
    pub fn effects(self) -> Effects {
        match self {
            Self::Builtin(builtin) => builtin.effects(),
            Self::Constant(_) | Self::Alter(_) => Effects::NONE,
            Self::After | Self::Solve { .. } => Effects::QUESTION,
        }
    }
}

/// One way to use a name. A name may have several.
pub(crate) struct Signature {
    pub group: Section,
    pub name: &'static str,
    /// `None` for a value.
    pub parameters: Option<&'static [(&'static str, Type)]>,
    pub result: Type,
    pub meaning: Meaning,
    /// Empty on all rows of a name but one.
    pub doc: &'static str,
}

impl Signature {
    /// The rows of a name, the one with its description first.
    pub fn named(name: &str) -> Vec<&'static Self> {
        let mut rows: Vec<_> = SIGNATURES.iter().filter(|row| row.name == name).collect();
        rows.sort_by_key(|row| row.doc.is_empty());
        rows
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(parameters) = self.parameters else {
            return write!(f, "{}: {}", self.name, self.result);
        };
        let parameters: Vec<String> = parameters
            .iter()
            .map(|(name, ty)| format!("{name}: {ty}"))
            .collect();
        write!(f, "{}({})", self.name, parameters.join(", "))?;
        if self.result == Type::Nothing {
            Ok(())
        } else {
            write!(f, " -> {}", self.result)
        }
    }
}

macro_rules! ty {
    ([$item:tt]) => {
        Type::List(&ty!($item))
    };

    ([$key:ident: $value:ident]) => {
        Type::Map(&[Type::$key, Type::$value])
    };
    (Map) => {
        Type::Map(&[Type::Key, Type::Item])
    };
    ($name:ident) => {
        Type::$name
    };
}

macro_rules! signature {
    ($meaning:expr, $group:ident $name:literal $(($($parameter:ident: $ty:tt),*))? -> $result:tt, $doc:literal) => {
        Signature {
            group: Section::$group,
            name: $name,
            parameters: signature!(@parameters $(($($parameter: $ty),*))?),
            result: ty!($result),
            meaning: $meaning,
            doc: $doc,
        }
    };
    (@parameters) => { None };
    (@parameters ($($parameter:ident: $ty:tt),*)) => { Some(&[$((stringify!($parameter), ty!($ty))),*]) };
}

macro_rules! builtins {
    (
        forms { $($meaning:expr => { $($g:ident $n:literal $(($($p:tt)*))? -> $r:tt, $d:literal;)* })* }
        $($(#[$about:meta])* $family:ident {
            $($variant:ident reads $reads:ident { $($group:ident $name:literal $(($($parameters:tt)*))? -> $result:tt, $doc:literal;)* })*
        })*
    ) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Builtin { $($family($family)),* }

        $(
            $(#[$about])*
            #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
            pub(crate) enum $family { $($variant),* }

            impl From<$family> for Builtin {
                fn from(builtin: $family) -> Self {
                    Self::$family(builtin)
                }
            }
        )*

        impl Builtin {
            pub fn reads(self) -> Reads {
                match self { $($(Self::$family($family::$variant) => Reads::$reads,)*)* }
            }
        }

        pub(crate) const SIGNATURES: &[Signature] = &[
            $($(signature!($meaning, $g $n $(($($p)*))? -> $r, $d),)*)*
            $($($(signature!(
                Meaning::Builtin(Builtin::$family($family::$variant)),
                $group $name $(($($parameters)*))? -> $result, $doc
            ),)*)*)*
        ];
    };
}

builtins! {
    forms {
        Meaning::Constant(|| Value::Cell(Cell::OUTSIDE)) => {
            Board "outside" -> Cell, "Where a step off the board leads. It is in no set.";
        }
        Meaning::Constant(|| Value::Piece(Piece::NONE)) => {
            Board "none" -> Piece, "What an empty cell holds, and the winner of a draw.";
        }
        Meaning::Alter(Alteration::Pop(End::First)) => {
            Lists "pop_first"(xs: [Item]) -> Item, "Takes the first item out of a `var`, a `state` or a part of one, and gives it. An error if there is none.";
        }
        Meaning::Alter(Alteration::Pop(End::Last)) => { Lists "pop_last"(xs: [Item]) -> Item, "Takes out the last item, as `pop_first` does the first."; }
        Meaning::Alter(Alteration::Pop(End::Least)) => {
            Lists "pop_min"(xs: [Item]) -> Item, "Takes out the least item, as `pop_first` does the first, and leaves the rest sorted.";
        }
        Meaning::Alter(Alteration::Remove) => { Maps "remove"(m: Map, k: Key) -> Nothing, "Takes a key out of a `var`, a `state` or a part of one, if it is there."; }
        Meaning::After => {
            Questions "after"(ms: [Move], e: Item) -> Item, "`e` as it would be after a move, a list of moves, or short forms in a text.";
        }
        Meaning::Solve { wants_way: true } => {
            Questions "solve"() -> [Move], "A shortest list of at most `n` moves after which `goal`, by default `solved`, holds; with unknowns, any solution. An error if there is none.";
            Questions "solve"(goal: Bool) -> [Move], "";
            Questions "solve"(goal: Bool, n: Int) -> [Move], "";
        }
        Meaning::Solve { wants_way: false } => {
            Questions "solvable"() -> Bool, "Whether `solve` would find a way.";
            Questions "solvable"(goal: Bool) -> Bool, "";
            Questions "solvable"(goal: Bool, n: Int) -> Bool, "";
        }
    }
    /// Take words and give one.
    Words {
        Step reads Shape {}
        Between reads Shape {}
        AddDirs reads Nothing {}
        ScaleDir reads Nothing {}
        InRange reads Nothing {}
        Least reads Nothing {}
        Greatest reads Nothing {}
        Rotate reads Nothing { Directions "rotate"(d: Dir, turns: Int) -> Dir, "`d` turned clockwise: by quarters, or on hexagons by sixths."; }
        Distance reads Shape { Geometry "distance"(a: Cell, b: Cell) -> Int, "The fewest steps of `orthogonal` between them, whatever lies in the way. An error for `outside`, and on paths."; }
        Width reads Shape { Board "width" -> Int, "The number of columns."; }
        Height reads Shape { Board "height" -> Int, "The number of rows."; }
        Cell reads Shape { Board "cell"(col: Int, row: Int) -> Cell, "The cell there, counting from 1, or `outside`."; }
        ColOf reads Nothing { Board "col_of"(c: Cell) -> Int, "The column of `c`, from 1. An error for `outside`."; }
        RowOf reads Nothing { Board "row_of"(c: Cell) -> Int, "The row of `c`. An error for `outside`."; }
        PieceAt reads Pieces { Board "piece_at"(c: Cell) -> Piece, "The kind of piece on `c`, or `none`."; }
        Locate reads Pieces { Board "where"(p: Piece) -> Cell, "The one cell that `p` covers. An error if there are none or several."; }
        Me reads Turn { Turn "me" -> Piece, "The player to move; in an ending or `score`, the player that it is asked about."; }
        Foe reads Order { Turn "foe" -> Piece, "The first player after `me` who is not out."; }
        // A player's place in the order of turns, from 1.
        Seat reads Turn {}
        Forward reads Turn { Turn "forward" -> Dir, "The direction that `players` gave to `me`."; }
        Score reads Pieces { Turn "score"(p: Piece) -> Int, "The game's `score` with `me` as `p`."; }
        Stuck reads Moves { Turn "stuck" -> Bool, "Whether the player who is to move next has no legal move, endings and a forced pass aside. In endings and at the top level only."; }
        Repeats reads Record { Turn "repeats"() -> Int, "How many earlier turns, or how many of `p`'s, left the pieces, marks and layers as they now stand."; }
        RepeatsBy reads Record { Turn "repeats"(p: Piece) -> Int, ""; }
        Abs reads Nothing { General "abs"(n: Int) -> Int, "`n` without its sign."; }
        Xor reads Nothing { General "xor"(a: Int, b: Int) -> Int, "The exclusive or of their bits."; }
        Pow reads Nothing { General "pow"(a: Int, b: Int) -> Int, "`a` to the power `b`, which cannot be negative."; }
    }
    /// Give cells.
    Sets {
        Union reads Nothing {}
        Intersection reads Nothing {}
        Difference reads Nothing {}
        Step reads Nothing {}
        Spread reads Nothing {}
        Rectangle reads Shape {}
        Compared reads Shape {}
        All reads Shape { Board "all" -> Cells, "Every cell."; }
        Empty reads Pieces { Board "empty" -> Cells, "The cells that hold no piece. They may carry marks."; }
        Nowhere reads Shape { Board "nowhere" -> Cells, "The empty set."; }
        Rim reads Shape { Board "rim" -> Cells, "The cells from which some step of `orthogonal` gives `outside`, so also those beside a hole."; }
        Corners reads Shape { Board "corners" -> Cells, "The cells on two of `sides`."; }
        Row reads Shape { Board "row"(n: Int) -> Cells, "The cells of row `n`."; }
        Column reads Shape { Board "column"(n: Int) -> Cells, "The cells of column `n`, from 1."; }
        Edge reads Shape { Board "edge"(d: Dir) -> Cells, "The cells from which a step along `d` crosses the border of the board's shape. A hole makes no edge."; }
        Cells reads Covered { Board "cells"(p: Cells) -> Cells, "The cells that a piece or mark covers now; or a cell or list as a set."; }
        Ray reads Shape { Geometry "ray"(c: Cell, dirs: [Dir], through: Cells) -> Cells, "The cells reached from `c` in straight lines while inside `through`."; }
        Sight reads Shape { Geometry "sight"(from: Cells, dirs: [Dir], through: Cells) -> Cells, "As `ray` from each cell, with the first cell beyond each ray, if that is on the board."; }
        Flood reads Shape { Geometry "flood"(from: Cells, dirs: [Dir], through: Cells) -> Cells, "`from`, and all that is reached from it inside `through`, turning freely."; }
        Flips reads Pieces {
            Geometry "flips"(p: Piece, c: Cell) -> Cells, "The cells that `p` placed on `c` would flip, along `around` or `dirs`.";
            Geometry "flips"(p: Piece, c: Cell, dirs: [Dir]) -> Cells, "";
        }
        Mine reads Pieces { Turn "mine" -> Cells, "The cells of every kind that `me` owns."; }
        Owned reads Pieces { Turn "owned"(p: Piece) -> Cells, "The cells of every kind that the player `p` owns."; }
        Ours reads Pieces { Turn "ours" -> Cells, "The cells of every kind that the team of `me` owns."; }
        Theirs reads Pieces { Turn "theirs" -> Cells, "The cells of every kind that a player of another team owns."; }
    }
    /// Take cells and give a word.
    Measure {
        Contains reads Nothing {}
        ContainsAll reads Nothing {}
        Subset reads Nothing {}
        // Whether a step keeps them all on the board.
        Stays reads Nothing {}
        Same reads Nothing {}
        Nth reads Shape {}
        Only reads Shape { Board "where"(p: Cells) -> Cell, ""; }
        Slide reads Shape { Geometry "slide"(c: Cell, d: Dir, through: Cells) -> Cell, "The last cell reached along `d` while inside `through`, or `c`."; }
        Line reads Shape {
            Geometry "line"(cs: Cells, n: Int) -> Bool, "Whether `n` or more stand in an unbroken line, along one of `around` or of `dirs`.";
            Geometry "line"(cs: Cells, n: Int, dirs: [Dir]) -> Bool, "";
        }
        Count reads Nothing { General "count"(xs: Cells) -> Int, ""; }
        Any reads Nothing { General "any"(xs: Cells) -> Bool, ""; }
        First reads Nothing { General "first"(xs: Cells) -> Cell, ""; }
        Last reads Nothing { General "last"(xs: Cells) -> Cell, ""; }
    }
    /// Work on lists, maps, layers and texts. Their arguments are boxed, so they can take any type.
    Data {
        Equal reads Nothing {}
        InList reads Nothing {}
        AllInList reads Nothing {}
        InText reads Nothing {}
        // Cells sort by the board's rows. That counts as no read, since no code is folded for
        // another board than its own.
        Order reads Nothing {}
        MapOf reads Nothing {}
        Entries reads Nothing {}
        Lookup reads Nothing {}
        HasKey reads Nothing {}
        Range reads Nothing {}
        Concat reads Nothing {}
        Without reads Nothing {}
        Item reads Nothing {}
        Character reads Nothing {}
        ListCells reads Shape {}
        // A cell that is a slip for the given name if it is off the board.
        NamedCell reads Shape {}
        Ends reads Nothing {}
        Number reads Nothing {}
        Numbers reads Shape {}
        Slice reads Nothing {}
        Pick reads Nothing {}
        // What a list offers a slot: each value once, and no cell that is off the board.
        Choices reads Shape {}

        Others reads Turn { Turn "others" -> [Piece], "All the players but `me`, in the order of `players`."; }
        Playing reads Order { Turn "playing" -> [Piece], "The players who are not out."; }
        Symmetries reads Nothing { Directions "symmetries"(d: Dir) -> [Dir], "The distinct rotations and mirror images of `d`."; }
        Diagram reads Pieces { Board "board" -> Text, "The bare diagram, as `setup` reads it."; }
        Length reads Nothing { General "count"(xs: [Item]) -> Int, "How many items, cells, keys or characters there are."; }
        Characters reads Nothing { General "count"(xs: Text) -> Int, ""; }
        Any reads Nothing { General "any"(xs: [Item]) -> Bool, "Whether it is not empty."; }
        KeyCount reads Nothing { General "count"(xs: Map) -> Int, ""; }
        AnyKey reads Nothing { General "any"(xs: Map) -> Bool, ""; }
        Get reads Nothing { Maps "get"(m: Map, k: Key, otherwise: Item) -> Item, "`m[k]`, or `otherwise` if there is no such key."; }
        Keys reads Nothing { Maps "keys"(m: Map) -> [Key], "The keys, in ascending order."; }
        Values reads Nothing { Maps "values"(m: Map) -> [Item], "The values, in the order of their keys."; }
        First reads Nothing { General "first"(xs: [Item]) -> Item, "The first item; of a set, in reading order. An error if there is none."; }
        Last reads Nothing { General "last"(xs: [Item]) -> Item, "The last item; of a set, in reading order. An error if there is none."; }
        Min reads Nothing { General "min"(ns: [Int]) -> Int, "The least of any number of ints, lists of ints and layers; or of one list, or several values, of any ordered type. An error if there is none."; }
        LeastItem reads Nothing { General "min"(xs: [Item]) -> Item, ""; }
        Max reads Nothing { General "max"(ns: [Int]) -> Int, "The greatest, as `min` gives the least."; }
        GreatestItem reads Nothing { General "max"(xs: [Item]) -> Item, ""; }
        Sort reads Nothing { Lists "sort"(xs: [Item]) -> [Item], "A new list, in ascending order."; }
        Distinct reads Nothing { Lists "distinct"(xs: [Item]) -> [Item], "A new list, without the later of any equal items."; }
        AllDifferent reads Nothing { Lists "all_different"(xs: [Item]) -> Bool, "Whether no two items are equal."; }
        Combinations reads Nothing { Lists "combinations"(xs: [Item], k: Int) -> [[Item]], "Every way to take `k` of the items, in their order."; }
        Reverse reads Nothing { Lists "reverse"(xs: [Item]) -> [Item], "A new list or text, back to front."; }
        ReverseText reads Nothing { Lists "reverse"(xs: Text) -> Text, ""; }
        IndexOf reads Nothing { Lists "index_of"(xs: [Item], x: Item) -> Int, "The first place of an item, or of a text within a text, or -1."; }
        IndexOfText reads Nothing { Lists "index_of"(xs: Text, x: Text) -> Int, ""; }
        Replace reads Nothing { General "replace"(t: Text, old: Text, new: Text) -> Text, "`t` with `new` for every `old`."; }
        Ints reads Nothing { Input "ints"(t: Text) -> [Int], "The integers in a text. A `-` just before a digit is a sign."; }
        Dirs reads Nothing { Input "dirs"(t: Text) -> [Dir], "Each of the characters `^ > v < U R D L T B N E S W`, in either case, as a direction. White space is passed over."; }
        Sum reads Nothing { General "sum"(ns: [Int]) -> Int, "The total of any number of ints, lists of ints and layers."; }
        Int reads Nothing { General "int"(t: Text) -> Int, "The number that `t` spells."; }
        Upper reads Nothing { General "upper"(t: Text) -> Text, "`t` in capitals."; }
        Lower reads Nothing { General "lower"(t: Text) -> Text, "`t` in small letters."; }
        Join reads Nothing {
            General "join"(xs: [Item], sep: Text) -> Text, "The items as they print, with `sep` between them.";
            General "join"(xs: Cells, sep: Text) -> Text, "";
        }
        Split reads Nothing { General "split"(t: Text, sep: Text) -> [Text], "The parts of `t` between each `sep`; with `\"\"`, its characters."; }
        Short reads Nothing { Questions "short"(ms: [Move]) -> Text, "The short forms of a move or moves, as `play` reads them."; }
    }
    /// Work on the board's lattice, on fences and piles, and on the shapes of sets. Their arguments
    /// are boxed.
    Spatial {
        // The lattice counts as no read, so that a script can name these before its board.
        Orthogonal reads Nothing { Directions "orthogonal" -> [Dir], "The steps across a cell's sides: `[T, R, B, L]`, or on hexagons `[T, RT, R, B, LB, L]`."; }
        Diagonal reads Nothing { Directions "diagonal" -> [Dir], "The sums of two neighbouring steps of `orthogonal`: `[RT, RB, LB, LT]`, or on hexagons six, from `T + RT`."; }
        Around reads Nothing { Directions "around" -> [Dir], "The steps to the cells that touch, clockwise from `T`: eight, or on hexagons six."; }
        // The directions of a flip that names none, and of such a line.
        Spokes reads Shape {}
        Axes reads Shape {}
        Sides reads Shape { Board "sides" -> [Cells], "The sides of the board's shape, clockwise from the top, each with its corners. A hole makes no side."; }
        Pile reads Pieces { Board "pile"(c: Cell) -> [Piece], "The pieces on `c`, bottom first; none for `outside`."; }
        Fenced reads Pieces { Board "fenced"(f: Fence, d: Dir) -> Cells, "The cells that have `f` on their side `d`."; }
        FencedRay reads Pieces { Geometry "ray"(c: Cell, dirs: [Dir], through: Cells, f: Fence) -> Cells, ""; }
        FencedSight reads Pieces { Geometry "sight"(from: Cells, dirs: [Dir], through: Cells, f: Fence) -> Cells, ""; }
        FencedFlood reads Pieces { Geometry "flood"(from: Cells, dirs: [Dir], through: Cells, f: Fence) -> Cells, ""; }
        FencedSlide reads Pieces { Geometry "slide"(c: Cell, d: Dir, through: Cells, f: Fence) -> Cell, ""; }
        Distances reads Shape { Geometry "distances"(from: Cells, dirs: [Dir], through: Cells) -> Layer, "The fewest steps from `from` to each cell, entering only cells of `through`: 0 on `from`, and -1 where there is no way. With `cost`, entering a cell costs its number there, which cannot be negative."; }
        Costs reads Shape { Geometry "distances"(from: Cells, dirs: [Dir], through: Cells, cost: Layer) -> Layer, ""; }
        FencedDistances reads Pieces { Geometry "distances"(from: Cells, dirs: [Dir], through: Cells, f: Fence) -> Layer, ""; }
        // An instruction has room for four arguments, so the last two come as a tuple.
        FencedCosts reads Pieces { Geometry "distances"(from: Cells, dirs: [Dir], through: Cells, cost: Layer, f: Fence) -> Layer, ""; }
        Regions reads Shape { Shapes "regions"(cs: Cells, dirs: [Dir]) -> [Cells], "The connected parts of a set, or those of a layer's equal numbers, in the order of their first cells. A direction counts with its opposite."; }
        FencedRegions reads Pieces { Shapes "regions"(cs: Cells, dirs: [Dir], f: Fence) -> [Cells], ""; }
        Zones reads Shape { Shapes "regions"(l: Layer, dirs: [Dir]) -> [Cells], ""; }
        FencedZones reads Pieces { Shapes "regions"(l: Layer, dirs: [Dir], f: Fence) -> [Cells], ""; }
        Connected reads Shape { Shapes "connected"(cs: Cells, dirs: [Dir]) -> Bool, "Whether it has at most one of `regions`."; }
        FencedConnected reads Pieces { Shapes "connected"(cs: Cells, dirs: [Dir], f: Fence) -> Bool, ""; }
        Neighbours reads Shape { Shapes "neighbours"(cs: Cells, dirs: [Dir]) -> Layer, "For each cell, how many of its steps along `dirs` land in `cs`."; }
        Runs reads Shape { Shapes "runs"(cs: Cells, along: [Cell]) -> [Int], "The lengths of the unbroken stretches of `along` that are in `cs`."; }
        Placements reads Shape { Shapes "placements"(shape: Text, within: Cells) -> [Cells], "Every way to lay a shape inside `within`, turned and mirrored, in ascending order. Its lines are parted by `/` or a newline, and `.` or a space is a gap."; }
    }

    /// Read input or draw at random, which only the top level can.
    Io {
        RandomInt reads Outside {}
        RandomItem reads Outside { General "random"(xs: [Item]) -> Item, "One of them, each as likely. `seed` and `--seed` choose the sequence."; }
        RandomCell reads Outside { General "random"(xs: Cells) -> Cell, ""; }
        Shuffle reads Outside { Lists "shuffle"(xs: [Item]) -> [Item], "A new list, in an order that is drawn as `random` draws."; }
        ReadInt reads Outside { Input "read_int"() -> Int, "The next word of standard input, as a number."; }
        ReadCell reads Outside { Input "read_cell"() -> Cell, "The next word, as a cell in either case."; }
        ReadDir reads Outside { Input "read_dir"() -> Dir, "The next word, as a direction in either case: its name, or one of the characters of `dirs`."; }
        ReadRowCol reads Outside { Input "read_row_col"(first: Int) -> Cell, "The next two numbers, as a row and then a column that count from `first`. A lower one gives `outside`."; }
        ReadWord reads Outside { Input "read_word"() -> Text, "The next word."; }
        ReadLine reads Outside { Input "read_line"() -> Text, "The next line. What is left of a line is first skipped if it is blank."; }
        ReadLines reads Outside { Input "read_lines"(n: Int) -> Text, "The next `n` lines, as one text."; }
        ReadRest reads Outside { Input "read_rest"() -> Text, "All the remaining lines."; }
        AtEnd reads Outside { Input "at_end"() -> Bool, "Whether only white space is left."; }
        File reads Outside { Input "file"(path: Text) -> Text, "The text of a file, relative to the script."; }
    }
    /// Ask about the game, which only the top level can.
    Question {
        Over reads Result { Turn "over" -> Bool, "Whether the game has ended."; }
        Winner reads Result { Turn "winner" -> Piece, "The first of `winners`: `none` for a draw or a game in play."; }
        Winners reads Result { Turn "winners" -> [Piece], "All who have won, in turn order."; }
        Payoff reads Game {
            Turn "payoff"(p: Piece) -> Int, "What the finished game is worth to `p`: the game's `payoff`, or else 1 for a win, -1 for a loss and 0 otherwise. In a puzzle it takes no player.";
        }
        SolversPayoff reads Game { Turn "payoff"() -> Int, ""; }
        View reads Game { Turn "view"(p: Piece) -> Text, "The position as `p` sees it, states included. In a puzzle it takes no player."; }
        SolversView reads Game { Turn "view"() -> Text, ""; }
        Knowledge reads Line {
            Turn "knowledge"(p: Piece) -> Text, "All that `p` has observed since the last edit. Two lines of play give one text exactly when `p` cannot tell them apart; its form may change. In a puzzle it takes no player.";
        }
        SolversKnowledge reads Line { Turn "knowledge"() -> Text, ""; }
        Solved reads Result { Turn "solved" -> Bool, "Whether a puzzle's `win when` has come true, or nothing is blank and its constraints hold."; }
        Solutions reads Game { Questions "solutions"(n: Int) -> [[Move]], "Up to `n` lists of moves, each ending in a different solved position; fewer only if there are no more."; }
        Unique reads Game { Questions "unique" -> Bool, "Whether there is exactly one of `solutions`."; }
        // These three take the script's own message, or an empty text.
        ExpectUnique reads Game {}
        ExpectSolved reads Game {}
        WhySolved reads Game {}
        // The number of a level, among so many of the first.
        LevelNamed reads Game {}
        LevelNumbered reads Game {}
        // These two take such a number.
        LevelSetUp reads Game {}
        ExpectLevel reads Game {}
        Legal reads Game { Questions "legal"(command: Move) -> Bool, "Whether a command, written out or held as a move, would not be refused."; }
        Moves reads Game { Questions "moves"() -> [Move], "The legal moves, in rule order and then slot order."; }
        Perft reads Game { Questions "perft"(n: Int) -> Int, "The number of ways to play exactly `n` turns."; }
        Value reads Game { Questions "value"() -> Int, "Under perfect play by two players: 1, 0 or -1 for the mover; or, if only `score` can name a winner, the mover's final score less the foe's. With `n`: 1 if the mover can force a win within `n` turns of either player, -1 if the foe can, and otherwise 0."; }
        ValueWithin reads Game { Questions "value"(n: Int) -> Int, ""; }
        Best reads Game { Questions "best"() -> Move, "A move that gets `value()`, or `value(n)`."; }
        BestWithin reads Game { Questions "best"(n: Int) -> Move, ""; }
        Think reads Luck { Questions "think"(n: Int) -> Move, "A good move, from a tree search with `n` playouts. `think(0)` is a random move, and a move of chance is drawn. It uses the sequence of `random`."; }
        Wins reads Game { Questions "wins"(n: Int) -> [Piece: Int], "How many of `n` games each player wins, and `none` for the rest. They are random, or each player in turn order uses `think` with one of `efforts`."; }
        WinsThinking reads Game { Questions "wins"(n: Int, efforts: [Int]) -> [Piece: Int], ""; }
    }
}
