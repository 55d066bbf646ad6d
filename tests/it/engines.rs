//! Every engine gives the same answer, or the same error.

use crate::folder::{Folder, Ran};

pub fn on_each_engine(script: &str, check: impl Fn(Ran) -> Ran) {
    for flags in [
        ["auto", "2"],
        ["portable", "1"],
        ["evaluator", "1"],
        ["evaluator", "2"],
    ] {
        check(Folder::new().run(&["-e", script, "--engine", flags[0], "--threads", flags[1]]));
    }
}

const PLAYERS: &str = "board 3x3; piece X, O; players X, O\n";

#[test]
fn a_function_may_gain_effects_by_redefinition_or_recursion() {
    let rule = "rule go (c in empty) { require count(empty & g(1)) == 9 }\n";
    let redefined = format!(
        "fn g(n: int) -> cells {{ all }}\n{rule}redefine fn g(n: int) -> cells {{ put X at a1; all }}"
    );
    on_each_engine(&format!("{PLAYERS}{redefined}\nprint perft(1)"), |ran| {
        ran.prints("9\n")
    });
    let recursive = "fn g(n: int) -> cells { if n > 0 { return empty & g(0) }; put X at a1; all }\n\
        rule go (c in empty) { require count(g(1)) == 9 }";
    on_each_engine(&format!("{PLAYERS}{recursive}\nprint perft(1)"), |ran| {
        ran.prints("9\n")
    });
}

#[test]
fn undo_takes_back_one_command_when_a_value_makes_another() {
    let script = "fn at() -> cell { a1 }\nfn act() { put X at at() }\nredefine fn at() -> cell { put O at c3; a1 }\n\
        act(); undo; print count(X), count(O); undo; print count(O)";
    on_each_engine(&format!("{PLAYERS}{script}"), |ran| ran.prints("0 1\n0\n"));
}

#[test]
fn an_error_in_the_score_is_met_wherever_a_game_ends() {
    let game = "board 3x1; piece X, O; players X, O\nrule drop (c in empty) { put me at c }\nscore 1 / (2 - count(me))";
    for ending in ["", "end when not any(empty)", "when stuck pass"] {
        for question in [
            "print perft(4)",
            "print value()",
            "simulate 9",
            "print solvable(false)",
        ] {
            on_each_engine(&format!("{game}\n{ending}\n{question}"), |ran| {
                ran.exits(1).says("division_by_zero")
            });
        }
        on_each_engine(&format!("{game}\n{ending}\nprint perft(3)"), |ran| {
            ran.prints("6\n")
        });
    }
}

#[test]
fn a_search_stops_at_the_librarys_draws() {
    let cases = [
        // The count is python-chess's, with no move made after `is_insufficient_material`.
        (
            "use chess; fen(\"6k1/8/8/4b3/8/2Bn4/8/K7 w - -\"); print perft(3)",
            "1019\n",
        ),
        (
            "use draughts; clear all; put black_king at a1; put white_king at h6; king_steps = 78\n\
            print perft(2), perft(3)",
            "2 0\n",
        ),
        (
            "use morris; put W at [a1, d2, g7, c5]; put B at [b6, f2, e3, g4]; placed = 18; since_mill = 97\n\
            print perft(3), perft(4)",
            "475 0\n",
        ),
    ];
    for (script, counts) in cases {
        on_each_engine(script, |ran| ran.prints(counts));
    }
}

#[test]
fn an_error_in_the_body_of_a_last_pass_is_met() {
    let game = "state n = 0; rule go (c in empty) { require me == X; put me at c }; when stuck pass { n = 1 / n }";
    on_each_engine(&format!("{PLAYERS}{game}\nprint perft(2)"), |ran| {
        ran.exits(1).says("division_by_zero")
    });
}
