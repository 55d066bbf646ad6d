//! The computer player from outside: in scripts, in the REPL and in `lagno assess`.

use serde_json::Value;

use crate::folder::Folder;

fn run(code: &str) -> crate::folder::Ran {
    Folder::new().run(&["-e", code])
}

#[test]
fn wins_and_simulate_tell_of_the_same_games() {
    for (efforts, thinking) in [("", ""), (", [0, 20]", " thinking 0, 20")] {
        let out =
            run(&format!("use tic_tac_toe; let won = wins(50{efforts}); print won[X], won[O], won[none]; simulate 50{thinking}"))
                .out;
        let words: Vec<Vec<&str>> = out
            .lines()
            .map(|line| line.split_whitespace().collect())
            .collect();
        assert_eq!(words[0], [words[2][2], words[3][2], words[4][1]], "{out}");
        assert_eq!(out.contains(" to "), !thinking.is_empty());
    }
    run("use tic_tac_toe; simulate 20 thinking 2000")
        .says("draws        20  100.0%  (83.9 to 100.0)");
}

#[test]
fn mistakes_are_located() {
    run("use tic_tac_toe; print think(-1)")
        .exits(1)
        .says("there cannot be -1 playouts");
    run("use tic_tac_toe; simulate 2 thinking 1, 2, 3")
        .exits(1)
        .says("there are 3 efforts for 2 players");
    run("use tic_tac_toe; print wins(2, [])")
        .exits(1)
        .says("there are 0 efforts for 2 players");
    run("use tic_tac_toe; play \"a1 b1 a2 b2 a3\"; print think(9)")
        .exits(1)
        .says("game_over")
        .says("the game is over");
    run("use king; print think(9)")
        .exits(1)
        .says("test `any(moves())` first");
    run("board 1x1; print think(9)")
        .exits(1)
        .says("game_over")
        .says("write a `rule`");
    run("use sokoban; print wins(2)")
        .exits(1)
        .says("no_players");
    run("use tic_tac_toe; rule cheat { require think(1) in moves() }")
        .exits(2)
        .says("impure");
    run("use tic_tac_toe; rule odd { require 1 / (3 - count(X)) > 5 }; print wins(5, [9])")
        .exits(1)
        .says("division_by_zero");
}

#[test]
fn a_scripts_own_names_win() {
    run("let thinking = 3; fn think(n: int) -> int { n }; let wins = 1; print think(thinking) + wins").prints("4\n");
}

#[test]
fn thinking_keeps_to_its_limits() {
    let folder = Folder::new();
    for (code, asked) in [
        ("print think(1000000000000)", "think"),
        ("simulate 1000 thinking 1000000", "simulate"),
        ("print wins(1000000000000)", "wins"),
        ("print wins(1000, [1000000])", "wins"),
    ] {
        let ran = folder
            .run(&["-e", &format!("use lagno; {code}"), "--timeout", "0.2"])
            .exits(1);
        ran.says(&format!("`{asked}` had got to"))
            .says("has no answer");
    }
    folder
        .run(&[
            "-e",
            "use connect_four; print think(150000) in moves()",
            "--max-memory",
            "12M",
        ])
        .prints("true\n");
}

#[test]
fn the_computer_answers_and_undo_takes_back_both_moves() {
    let folder = Folder::new();
    let entries =
        "b2\n100 + count(O)\nundo\n200 + count(X | O)\n:redo\n300 + count(X | O)\n:save a.grid\n";
    let ran = folder.feed(
        &[
            "repl",
            "tic_tac_toe",
            "--computer",
            "O",
            "--thinking",
            "500",
        ],
        entries,
    );
    ran.says("O: place O at")
        .says("\n101\n")
        .says("\n200\n")
        .says("\n302\n");
    folder.run(&["a.grid"]).exits(0);
    folder
        .feed(
            &[
                "repl",
                "tic_tac_toe",
                "--computer",
                "X,O",
                "--thinking",
                "9000",
            ],
            "",
        )
        .says("drawn");
    folder
        .feed(
            &["repl", "tic_tac_toe"],
            ":computer 10ms\nb2\n:computer off\na2\n",
        )
        .says("plays for O, with 0.01 s")
        .says("nobody");
    folder
        .run(&["repl", "tic_tac_toe", "--computer", "B"])
        .exits(2)
        .says("the players are X, O");
    folder
        .feed(&["repl", "tic_tac_toe"], ":computer O 2x\n")
        .says("does not say how hard to think");
}

#[test]
fn a_hint_lists_moves_and_changes_nothing() {
    let ran = Folder::new().feed(
        &["repl", "connect_four"],
        "17171\n:hint 2000\n100 + count(O)\n",
    );
    ran.says("O's chances of winning")
        .says("win\n  drop 1 ")
        .says("0%  loses within 2 moves")
        .says("\n102\n");
}

#[test]
fn a_hint_in_a_puzzle_speaks_of_scores_and_not_of_losing() {
    let hint = |game: &str| {
        Folder::new()
            .with("a.grid", game)
            .feed(&["repl", "a.grid"], ":hint 500\n")
    };
    hint("board 1x1; state n = 0; rule take (k in 1..2) { n = k }; end when n > 0; score n")
        .says("in 1 move, with a score of 2");
    hint("board 1x1; state n = 0; rule take (k in 0..1) { n += k }; win when n == 2")
        .says("leads to nothing");
    hint("board 1x1").says("write a `rule`");
}

#[test]
fn an_assessment_says_what_kind_of_game_it_is() {
    let assess = |game: &str| {
        Folder::new()
            .with("a.grid", game)
            .run(&["assess", "a.grid", "--seconds", "1"])
    };
    let rule = "board 1x1; piece X, O; rule go (c in empty) { put X at c }";
    assess(&format!("{rule}; players X, O; win when any(X)")).says("The seat decides");
    assess(&format!("{rule}; players X, O; draw when any(X)"))
        .says("Nobody wins, however much they think");
    assess(&format!(
        "{rule}; piece Y; players X, O, Y; lose when any(X)"
    ))
    .says("of the losses, X has 100.0%");
    assess(&format!("{rule}; end when any(X); score 7")).says("the mean score is 7.0");
}

#[test]
fn an_assessment_gives_up_a_move_that_outlasts_it_and_concludes_nothing() {
    let game = "board 30x30; piece X; rule go { var n = 0; while n < 500000 * count(X) { n += 1 }; try put X at a1 }";
    let ran = Folder::new()
        .with("a.grid", game)
        .run(&["assess", "a.grid", "--seconds", "0.2"])
        .exits(0);
    assert!(!ran.says("too small to tell").out.contains("never played"));
}

#[test]
fn an_assessment_follows_options_and_names_what_never_happens() {
    let game = "use tic_tac_toe\nprint 1\nrule teleport (c in me) { require count(me) > 7; clear c }\ndraw when count(X) > 9";
    let folder = Folder::new().with("a.grid", game);
    let ran = folder
        .run(&[
            "assess",
            "a.grid",
            "--seconds",
            "0.5",
            "--set",
            "length=1",
            "--message-format",
            "json",
        ])
        .exits(0);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(report["never_played"], serde_json::json!(["teleport CELL"]));
    assert_eq!(report["random"]["results"][0]["name"], "X wins");
    assert_eq!(
        report["random"]["results"][0]["count"],
        report["random"]["games"]
    );
    assert_eq!(
        report["random"]["endings"][0]["count"],
        report["random"]["watched"]
    );
    ran.says("The ending `draw when count(X) > 9` never held");
    folder
        .run(&["assess", "lagno", "--seconds", "0.000001"])
        .exits(0)
        .says("too small to tell");
    folder
        .with("b.grid", "board 1x1")
        .run(&["assess", "b.grid"])
        .exits(1)
        .says("no game to assess");
}

#[test]
fn players_who_stall_are_cut_off_sooner_than_random_ones() {
    let game = "board 1x1; piece X, O; players X, O; rule wait { }";
    Folder::new()
        .run(&["-e", &format!("{game}; simulate 1 thinking 1")])
        .says("cut off after 1000 moves");
    Folder::new()
        .run(&["-e", &format!("{game}; simulate 1")])
        .says("cut off after 10000 moves");
}

#[test]
fn what_could_mislead_is_explained() {
    let seats = "board 2x1; piece A, C, D; players A, C, D; rule place (c in empty) { put me at c }; win when a1 in me";
    let folder = Folder::new().with("seats.grid", seats);
    folder
        .run(&["assess", "seats.grid", "--seconds", "1"])
        .says("seats differ")
        .says("D has 0.0%")
        .says("33.3% is even");
    assert!(
        !folder
            .run(&["assess", "nope.grid"])
            .exits(2)
            .says("cannot read nope.grid")
            .err
            .contains("use \"")
    );
    folder
        .run(&["assess", "seats.grid", "--timeout", "1"])
        .exits(2)
        .says("--seconds");
    folder
        .feed(
            &["repl", "tic_tac_toe", "--computer", "X", "--thinking", "9"],
            "undo\n",
        )
        .says("the computer waits");
    let puzzle = "board 3x1; piece X; put X at a1; rule go { shift X by R }; win when c1 in X; hopeless when b1 in X";
    folder
        .run(&["-e", &format!("{puzzle}; print solve()")])
        .exits(1)
        .says("the search trusted <code>:1: hopeless when");
    folder
        .run(&[
            "-e",
            "board 1x1; piece X, O; players X, O; rule go { again }; print perft(1)",
        ])
        .says("may never end");
}
