//! Options, chance and styles, from outside.

use crate::folder::Folder;

fn folder() -> Folder {
    let game = "option size = 2; option name = \"a\"; option hard = false\nboard size by 1\ntest \"t\" { expect size == 2 }";
    Folder::new().with("game.grid", game).with(
        "variant.grid",
        "use \"game.grid\" with size = 3, hard = true",
    )
}

#[test]
fn the_outermost_setting_wins() {
    let print = |how: &str, flags: &[&str]| {
        folder().run(&[&["-e", &format!("{how}; print width, name, hard")], flags].concat())
    };
    print("use \"game.grid\"", &[]).prints("2 a false\n");
    print("use \"variant.grid\"", &[]).prints("3 a true\n");
    print("let n = 2; use \"variant.grid\" with size = n * 2", &[]).prints("4 a true\n");
    print(
        "use \"variant.grid\" with size = 4",
        &[
            "--set",
            "size=5",
            "--set",
            "name={x}=",
            "--set",
            "hard=false",
        ],
    )
    .prints("5 {x}= false\n");
}

#[test]
fn a_setting_that_fits_no_option_is_an_error() {
    let folder = folder();
    folder
        .run(&["-e", "use \"game.grid\" with sise = 1"])
        .exits(2)
        .says("did you mean `size`?");
    folder
        .run(&["-e", "use \"game.grid\" with size = true"])
        .exits(2)
        .says("<code>:1:29");
    folder
        .run(&["-e", "option c = a1"])
        .exits(2)
        .says("an option cannot hold a cell");
    for command in ["run", "check", "test", "repl"] {
        folder
            .run(&[command, "game.grid", "--set", "depth=1"])
            .exits(2)
            .says("the options are hard, name, size");
    }
    folder
        .run(&["game.grid", "--set", "size=big"])
        .exits(2)
        .says("`size` is an int");
    folder
        .run(&["--set", "size=1", "run", "game.grid", "--set", "name=b"])
        .exits(2)
        .says("both sides");
    folder
        .run(&["test", "game.grid", "--set", "size=3"])
        .tallies(0, 1);
}

#[test]
fn a_saved_script_needs_no_flag() {
    let folder = folder().with(
        "in",
        "option size = 1\nuse \"game.grid\" with size = 7\n:save s.grid\n",
    );
    folder
        .shell("lagno repl game.grid --set size=4 --set 'name=\"' < in")
        .exits(0);
    let uses = "use \"game.grid\" with name = \"\\\"\", size = 4\noption size = 4\nuse \"game.grid\" with size = 4, name = \"\\\"\"\n";
    assert!(
        folder.read("s.grid").starts_with(uses),
        "{}",
        folder.read("s.grid")
    );
    folder.run(&["s.grid"]).exits(0);
}

#[test]
fn only_an_ending_that_can_never_decide_is_warned_of() {
    let check = |endings: &str| {
        Folder::new()
            .with("a.grid", format!("use connect_four\n{endings}"))
            .run(&["check", "a.grid", "--strict"])
    };
    for hidden in [
        "lose when line(me, 4)",
        "draw when any(X)\nwin when any( X )",
    ] {
        check(hidden).exits(1).says("hidden_ending");
    }
    for fine in [
        "lose when line(me, 3)",
        "redefine win when line(me, 5)",
        "redefine win when false\nlose when line(me, 4)",
    ] {
        check(fine).exits(0);
    }
}

#[test]
fn simulate_draws_chance_by_weights_of_any_size() {
    for unit in ["1", "3000000000000000000"] {
        let game = format!(
            "board 1x1; state n = 0; chance rule roll (k in 1..3) {{ weight k * {unit}; n = k }}; win when n == 3; lose when n > 0; simulate 4000"
        );
        let table = Folder::new().run(&["-e", &game]).exits(0).out;
        let wins: u32 = table
            .lines()
            .nth(1)
            .and_then(|row| row.split_whitespace().nth(1)?.parse().ok())
            .unwrap();
        // The standard deviation is 32.
        assert!(wins.abs_diff(2000) < 130, "{table}");
    }
}

#[test]
fn a_mistake_in_the_shell_of_a_game_is_named() {
    let cases = [
        (
            "use lagno; chance rule roll { }; print value()",
            1,
            "without chance",
        ),
        (
            "chance rule roll { weight -1 }; roll",
            1,
            "a weight cannot be -1",
        ),
        (
            "fn heavy() { weight 2 }; rule go { heavy() }",
            2,
            "only in the body of a `chance rule`",
        ),
        ("style king \"dsic\"", 2, "did you mean `disc`?"),
        ("style board \"tan hidden\"", 2, "<code>:1:18"),
        ("style king \"red #00f\"", 2, "clashes"),
        ("style king \"#12\"", 2, "not a word"),
        ("style queen \"red\"", 2, "no piece called `queen`"),
        ("written \"a\"", 2, "only in a rule's body"),
        (
            "state xs = [1]; rule go { written \"{pop_last(xs)}\" }",
            2,
            "`written` cannot change the position",
        ),
        ("rule go { require stuck }", 2, "a rule cannot read `stuck`"),
        (
            "use lagno; score if stuck { 1 } else { 0 }",
            2,
            "a score cannot read `stuck`",
        ),
        ("use lagno; print repeats(none)", 1, "none is not a player"),
        (
            "rule go { written \"\" }; print moves()",
            1,
            "a short form cannot be empty",
        ),
        (
            "use breakthrough with rows = 3",
            1,
            "`rows` must be 4 or more",
        ),
        (
            "use draughts with draw_after = -1",
            1,
            "`draw_after` must be 0 or more",
        ),
        ("use lagno with size = 1", 1, "`size` must be 2 or more"),
        (
            "use morris with draw_after = -1",
            1,
            "`draw_after` must be 0 or more",
        ),
        ("use chess; fen(\"\")", 1, "reached from <code>:1"),
        (
            "use chess; fen(\"4k3/8/3n4/3pP3/8/8/8/4K3 w - d6\")",
            1,
            "has just passed",
        ),
        (
            "use chess; fen(\"P3k3/8/8/8/8/8/8/4K3 w - -\")",
            1,
            "no pawn stands",
        ),
        (
            "use chess; fen(\"4k3/8/8/8/8/8/8/4K3 w K -\")",
            1,
            "needs its king and rook",
        ),
        (
            "use chess; fen(\"4k3/8/8/8/8/8/8/4K3 w - - -5\")",
            1,
            "a clock is",
        ),
        (
            "use chess; fen(\"4k3/8/8/8/8/8/8/4K2' w - -\")",
            1,
            "stands for no piece",
        ),
        (
            "board 9x9; piece X; rule go (c in all) { change c to X }; print solvable(repeats() < 0)",
            1,
            "give it a bound",
        ),
    ];
    for (script, status, words) in cases {
        Folder::new().run(&["-e", script]).exits(status).says(words);
    }
    Folder::new()
        .run(&["-e", "use go", "--set", "size=3", "--set", "size=4"])
        .exits(2)
        .says("twice");
}

#[test]
fn a_style_changes_how_things_are_shown_and_nothing_else() {
    let script = "board 2x2; piece Red, Blue, ghost, sign; players Red, Blue; mark spot \"*\"; setup \"RB\\ngs\"; put spot at a1\n\
        style board \"hex #abc\"; style ghost \"hidden\"; style sign \"< Teal\"; print board; show";
    let folder = Folder::new();
    folder
        .run(&["-e", script, "--svg", "a.svg", "--html", "a.html"])
        .prints("RB\ngs\n  a b\n2 R B\n 1 * s\ndrawn\n");
    for picture in [
        folder.read("a.svg"),
        folder
            .read("a.html")
            .replace("\\\"", "\"")
            .replace("\\u003c", "<"),
    ] {
        assert!(
            ["#abc", "red", "blue", "teal"]
                .iter()
                .all(|color| picture.contains(&format!("fill=\"{color}\""))),
            "{picture}"
        );
        assert!(picture.contains(">&lt;"), "{picture}");
    }
    assert!(!folder.read("a.svg").contains("title>ghost"));
    folder
        .run(&["-e", "use tic_tac_toe; redefine win when me == O and any(X); play \"a1\"; style X \"red\"; print over"])
        .prints("false\n");
}
