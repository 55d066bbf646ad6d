//! The table of diagnostic codes. It feeds `lagno explain`, `:help`, completion and the reference.

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal help $help:literal $(example $example:literal)?;)*) => {
        /// A kind of diagnostic. Its name is promised for good.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
        pub(crate) enum Code { $($variant),* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }

            /// What to do, where nothing more exact is known.
            pub fn help(self) -> &'static str {
                match self { $(Self::$variant => $help),* }
            }

            /// A script that causes it, if a script alone can.
            pub fn example(self) -> Option<&'static str> {
                match self { $(Self::$variant => None$(.or(Some($example)))?),* }
            }
        }
    };
}

codes! {
    Occupied "occupied" "Refusal: `put` was asked to add a piece to a cell that holds one."
        help "use `change CELLS to P` to replace a piece, or `clear` the cell first"
        example "put B at d4";
    OffBoard "off_board" "Refusal: an operation was given a cell beyond the board, or a piece would step off it."
        help "choose a cell or a direction that stays on the board"
        example "push king L";
    NoPiece "no_piece" "Refusal: `shift`, `flip` or `push` found no piece to work with."
        help "put a piece there first"
        example "shift a1 to a2";
    NoFlips "no_flips" "Refusal: `flip` found no unbroken run of opposing pieces that ends in one of the mover's kind."
        help "a move must close a straight run of opposing pieces with one of its own kind"
        example "use lagno\nplace B at c3";
    PushOffBoard "push_off_board" "Refusal: `push` would send a pushed piece over the edge."
        help "a piece against an edge can only be pushed along that edge"
        example "king move RT x5";
    Blocked "blocked" "Refusal: `push` or `shift … by` met a piece that it may not move, or `push` more pieces than it may move at once."
        help "`shift` moves only the cells that it is given; for `push`, `moving CELLS` says which pieces can be pushed, and `up to N` how many"
        example "put W at b3\npush king R moving stone";
    NotAllowed "not_allowed" "Refusal: a value of the command is outside its slot's domain, its `weight` is 0, or `pass` is not a legal move."
        help "`print moves()` lists the legal moves"
        example "use lagno\nplace W at e3";
    Required "required" "Refusal: a `require` did not hold."
        help "`print moves()` lists the legal moves"
        example "use connect_four\ndrop 1 x7";
    Forced "forced" "Refusal: a move of a `chance rule` or a `forced rule` is legal, so no other is."
        help "make one of the forced moves"
        example "use draughts\nplay \"c3-d4 f6-e5\"\nmove a3 to b4";
    GameOver "game_over" "Refusal: the game has ended."
        help "`undo` takes back the last move, and `setup` starts again"
        example "use connect_four\nplay \"4343434\"\ndrop 1";

    Syntax "syntax" "The text is not a statement of the language."
        help "`lagno games lagno` prints a script to compare with"
        example "let = 1";
    Unclosed "unclosed" "A bracket, block or text is opened and never closed."
        help "close it"
        example "print (1 + 2\nprint 3";
    BadCharacter "bad_character" "A character that the language does not use, such as a curly quote; or a file that is not text."
        help "remove it, or put it inside a text or a comment"
        example "king move RT ×5";
    UnknownName "unknown_name" "A name has not been declared. Declarations take effect in order."
        help "declare it first, with `let`, `var`, `piece`, `mark`, `state` or `fn`"
        example "print cuont(B)";
    UnknownCommand "unknown_command" "A command fits no phrase."
        help "a command is the words of a rule or an operation, with a value for each slot"
        example "plaec B at d3";
    UnknownGame "unknown_game" "The library has no game of that name."
        help "`lagno games` lists the library; put a file's path in quotes"
        example "use lango";
    Ambiguous "ambiguous" "An expression, a command or a short form could mean two things."
        help "write it so that only one reading is left"
        example "print d4 - B";
    TypeMismatch "type_mismatch" "A value has the wrong type for its place."
        help "give a value of the type that is needed"
        example "print 1 + true";
    WrongArguments "wrong_arguments" "A function was called with the wrong number or types of arguments."
        help "call it as its signature says"
        example "print line(B)";
    Duplicate "duplicate" "One file declares the same thing twice."
        help "rename one of them, or remove it"
        example "fn f() -> int { 1 }\nfn f() -> int { 2 }";
    SymbolClash "symbol_clash" "Two things would be drawn with one character."
        help "give one of them another symbol, as in `piece bishop \"b\"`"
        example "board 8x8\npiece box, ball";
    Misplaced "misplaced" "A statement stands where it has no meaning, such as `break` outside a loop."
        help "move it, or remove it"
        example "again";
    Impure "impure" "A rule, ending, score or question uses something that is not part of the position."
        help "rules see the position and `let` constants only; keep what changes in a `state`"
        example "var moves_made = 0\nrule wait { moves_made += 1 }";
    NotAssignable "not_assignable" "Only a `var`, a `state`, a `layer` or a part of one can be assigned to."
        help "declare it with `var` to change it later"
        example "let n = 1\nn = 2";
    UnusedValue "unused_value" "A statement works out a value and does nothing with it."
        help "put `print` or `expect` before it"
        example "count(B) == 2";
    NoBoard "no_board" "The position is used before any `board`."
        help "declare the board first"
        example "piece X\nput X at a1\nboard 3x3";
    UseCycle "use_cycle" "A file uses itself, perhaps through others."
        help "move what the files share into one that uses neither";
    StaleDefinition "stale_definition" "Earlier code still uses a definition that a later one of another type has replaced."
        help "enter again whatever uses it, or keep its types as they were"
        example "use draughts\nfn ways(a: cell, n: int) -> [dir] { diagonal }";
    StrayCell "stray_cell" "Warning of `lagno check`: a name that nothing declares reads as a cell, and that cell is off the board."
        help "declare the name, or name a cell of the board";
    HiddenEnding "hidden_ending" "Warning of `lagno check`: an earlier ending holds wherever this one does, so this one never decides a game."
        help "put `redefine` before it to replace the earlier endings of its kind";

    Overflow "overflow" "A result does not fit in 64 bits, or a direction in 32."
        help "keep the numbers smaller, with `%` for instance"
        example "print 9223372036854775807 + 1";
    DivisionByZero "division_by_zero" "`/` or `%` was given a zero on its right."
        help "test the divisor first"
        example "print 1 / count(B & W)";
    OutOfRange "out_of_range" "An index is past the end of a list, a key is not in a map, a cell is not in a layer, or something empty was asked for an item."
        help "test with `count` or `any` first"
        example "print [1, 2, 3][3]";
    BadValue "bad_value" "A value has the right type but cannot be used here, such as the column of `outside`."
        help "test for this value first"
        example "print col_of(a1 + L)";
    NotOnePiece "not_one_piece" "A kind of piece stands for a cell, but the board holds none of it or several."
        help "name a cell, or use `first(cells(P))`"
        example "print where(B)";
    NoPlayers "no_players" "Something needs players, or something about them, that the game does not declare."
        help "declare the turn order, as in `players B, W`"
        example "print me";
    BadInput "bad_input" "Standard input does not hold what the script asks for."
        help "check the input against what the script reads"
        example "print read_int()";
    BadDiagram "bad_diagram" "A diagram or a table of numbers has the wrong size, or something that it cannot hold."
        help "`print board` writes a diagram that `setup` reads"
        example "use tic_tac_toe\nsetup \"\"\"\n  X..\n  .0.\n  ...\n  \"\"\"";
    DiagramOrder "diagram_order" "Warning: a diagram numbers its rows against the board's order. Its numbers are followed."
        help "declare the board with the other of `rows up` and `rows down`, or drop the numbers"
        example "board 2x2\npiece X\nsetup \"1 X.\\n2 ..\"";
    BadMove "bad_move" "`play` was given text that is not the short form of any move."
        help "`print short(moves())` lists the legal moves in short form"
        example "use lagno\nplay \"f5 d6 z9\"";
    NothingToUndo "nothing_to_undo" "`undo` was asked to take back more commands than were made."
        help "`undo` reaches back to the last `use`, `board` or `players`; a skipped command does not count"
        example "undo";
    ExpectFailed "expect_failed" "An `expect` does not hold."
        help "mend the script, or the expectation"
        example "place B at d3\nexpect count(B) == 3";
    NoSolution "no_solution" "`solve` visited every position in reach, and the condition holds in none."
        help "`solvable(…)` gives false instead of this error"
        example "use king\nput king at d4\nput stone at a4\nprint solve(b4 in stone)";
    RepeatingGame "repeating_game" "`value` or `best` met a position that can come again, so the game need not end."
        help "ask `value(n)` for a win within `n` turns; or count moves in a `state`, and end the game with `draw when`"
        example "board 3x1\npiece X, O\nplayers X, O\nrule wait { }\nprint value()";

    Limit "limit" "A fixed limit was passed. The manual lists them."
        help "this limit is fixed: no flag raises it"
        example "board 100000x100000";
    OutOfBudget "out_of_budget" "The run passed `--max-steps`, `--max-memory` or `--timeout`. A search that does so has no answer."
        help "raise the limit with its flag, or ask for less"
        example "print count(1..100000000000)";
    Interrupted "interrupted" "Ctrl-C stopped the run."
        help "`--timeout SECONDS` stops a long run by itself";
    Repeated "repeated" "Warning: more warnings were counted than shown."
        help "put `try` before a command to skip it silently"
        example "repeat 5 { king move L }";
    Encoding "encoding" "Warning: a file is not Unicode, so its encoding was guessed."
        help "save it as UTF-8";
    SameInputs "same_inputs" "Warning: the inputs of a stress test hardly vary, so it shows little."
        help "a command must draw from the seed that it is given: as `{seed}`, or as its last argument; and the ranges must not be too narrow";
    Unreadable "unreadable" "A file cannot be read."
        help "check the path; one in a script is relative to that script"
        example "use \"missing.grid\"";
    Unwritable "unwritable" "A file cannot be written. The old file, if any, is left whole."
        help "check the folder, its permissions and the free space";
    BadRecord "bad_record" "`lagno import` found a damaged record, or one of a kind that it does not read."
        help "`lagno import --help` lists the formats";
    Usage "usage" "The command line asks for something that cannot be done."
        help "`lagno --help` lists the commands";
}

impl Code {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}
