//! Past a limit, the answer is a short error that names it.

use crate::folder::Folder;

#[test]
fn each_limit_is_named() {
    let nested = |open: &str, close: &str, depth: usize| {
        format!("{}1{}", open.repeat(depth), close.repeat(depth))
    };
    let cases: Vec<(String, &[&str], &str)> = vec![
        (
            format!("print {}", nested("(", ")", 100_000)),
            &[],
            "nesting",
        ),
        (nested("if true { ", "}", 1000), &[], "nesting"),
        (
            format!("let a = 1\n{}", "let a = [a]\n".repeat(300)),
            &[],
            "nesting",
        ),
        (
            format!("print 1{}", "+1".repeat(20_000)),
            &[],
            "expression depth",
        ),
        (
            format!("print {}1", "-".repeat(20_000)),
            &[],
            "expression depth",
        ),
        (
            format!("{}print nonesuch", " ".repeat(100_000)),
            &[],
            "a.grid:1:100007",
        ),
        ("print (\n".repeat(50), &[], "diagnostics shown"),
        ("print 1\0".into(), &[], "not a text file"),
        (
            "fn f(n: int) -> int { f(n + 1) }\nprint f(0)".into(),
            &[],
            "call depth",
        ),
        (
            "use lagno\nscore score(me)\nprint score(B)".into(),
            &[],
            "call depth",
        ),
        (
            format!("let a = 1\n{}", "let a = (a, a)\n".repeat(60)),
            &[],
            "type size",
        ),
        (
            (0..65).map(|n| format!("layer n_{n} = 0\n")).collect(),
            &[],
            "layers",
        ),
        (
            "var m = [:]\nwhile true { m[(count(m), 1)] = 1 }".into(),
            &["--max-memory", "20M"],
            "--max-memory",
        ),
        (
            "var h = []\nwhile true { h += [count(h), 0]; pop_min(h) }".into(),
            &["--max-memory", "20M"],
            "--max-memory",
        ),
        (
            "board 2048x2048\nlayer n = 1".into(),
            &["--max-memory", "20M"],
            "--max-memory",
        ),
        (
            format!(
                "let a = [1]\n{}print [a: 1] == [:]",
                "let a = [a, a, a, a]\n".repeat(30)
            ),
            &["--timeout", "0.1"],
            "--timeout",
        ),
        ("board 2049x2048".into(), &[], "board size"),
        (
            "board 1x1\nrule spin { while true { } }\nprint perft(2)".into(),
            &[],
            "steps inside one rule",
        ),
        (
            "board 1x1\nrule spin { again }\nprint perft(1)".into(),
            &[],
            "search depth",
        ),
        (
            "while true { }".into(),
            &["--max-steps", "1000"],
            "--max-steps",
        ),
        (
            "use lagno\nprint perft(20)".into(),
            &["--timeout", "0.1"],
            "has no answer",
        ),
        (
            "use lagno\nprint value()".into(),
            &["--max-steps", "50000"],
            "has no answer",
        ),
        (
            "use lagno\nsimulate 1000000000000".into(),
            &["--timeout", "0.1"],
            "--timeout",
        ),
        (
            "board 2048x2048\nprint count(flood(a1, [T] + [n * R for n in 1..2000], all))".into(),
            &["--timeout", "0.1"],
            "--timeout",
        ),
        (
            "board 2047x512 wrap; piece A, C; put C at all\nwhile true { let s = flips(A, a1) }"
                .into(),
            &["--timeout", "0.3"],
            "--timeout",
        ),
        (
            "use sokoban\nplay \"99999999999(rl)\"".into(),
            &["--max-steps", "9999"],
            "--max-steps",
        ),
        (
            "var t = \"x\"\nwhile true { t += t }".into(),
            &["--max-memory", "20M"],
            "--max-memory",
        ),
        (
            format!(
                "let a = [1]\n{}print a",
                "let a = [a, a, a, a]\n".repeat(30)
            ),
            &["--max-memory", "5M"],
            "--max-memory",
        ),
        (
            "use breakthrough\nprint solvable(count(W) == 1)".into(),
            &["--max-memory", "3M"],
            "--max-memory",
        ),
    ];
    for (script, flags, named) in cases {
        let ran = Folder::new()
            .with("a.grid", &script)
            .run(&[&["a.grid"], flags].concat())
            .prints("")
            .says(named);
        assert!(
            matches!(ran.status, Some(1 | 2)) && ran.err.len() < 10_000,
            "{named}: {ran:?}"
        );
    }
}

#[test]
fn real_use_is_far_inside_them() {
    let script = "fn depth(n: int) -> int { if n == 0 { 0 } else { 1 + depth(n - 1) } }\n\
        use king\nboard 2048x2048\nput king at a1\nput stone at b2\nking move RT x2000\nprint depth(50000), row_of(stone)";
    Folder::new().run(&["-e", script]).prints("50000 2002\n");
}

#[test]
fn a_finished_game_has_no_turns_however_many_are_asked_for() {
    Folder::new()
        .run(&[
            "-e",
            "use connect_four; play \"4343434\"; print perft(1000000000000000000)",
            "--threads",
            "2",
        ])
        .prints("0\n");
}

#[test]
fn text_that_is_no_move_ends_play_at_once() {
    for moves in ["a1 zz", "a1 - b1", "a1xzz", "a1-"] {
        Folder::new()
            .run(&[
                "-e",
                &format!("use lights_out; play \"{moves}\""),
                "--max-steps",
                "9999",
            ])
            .exits(1)
            .says("bad_move");
    }
}

#[test]
fn a_game_that_can_repeat_has_no_value_on_any_engine() {
    let script = "board 3x3; piece A, Z; players A, Z; put A at a1; put Z at c2\n\
        rule go (a in me) (b in a + orthogonal) { shift a to b }\nwin when not any(foe)\nprint value()";
    for engine in ["auto", "evaluator"] {
        Folder::new()
            .run(&["-e", script, "--engine", engine])
            .exits(1)
            .says("repeating_game");
    }
}

#[test]
fn a_limit_is_the_last_amount_that_works() {
    let folder = Folder::new();
    let sum = |operators| format!("fn f() -> int {{ 1{} }}\nprint f()", "+1".repeat(operators));
    folder.run(&["-e", &sum(500)]).prints("501\n");
    folder
        .run(&["-e", &sum(501)])
        .exits(2)
        .says("expression depth");
    for flags in [
        ["auto", "1"],
        ["auto", "2"],
        ["evaluator", "1"],
        ["evaluator", "2"],
    ] {
        let run =
            |script: &str| folder.run(&["-e", script, "--engine", flags[0], "--threads", flags[1]]);
        run("board 1x1; rule wait { }; print perft(10000)").prints("1\n");
        run("board 1x1; rule wait { }; print perft(10001)")
            .exits(1)
            .says("search depth");
        let long_turn = |moves| {
            format!(
                "board 1x1; state n = 0; rule go {{ n += 1; if n < {moves} {{ again }} }}; print perft(1)"
            )
        };
        run(&long_turn(10_000)).prints("1\n");
        run(&long_turn(10_001)).exits(1).says("search depth");
    }
}

#[test]
fn a_replay_that_is_cut_short_says_so() {
    Folder::new()
        .run(&["-e", "board 300x300; print 1", "--html", "a.html"])
        .exits(0)
        .says("picture size");
    Folder::new()
        .run(&[
            "-e",
            "repeat 3000 { king move T; undo }",
            "--html",
            "a.html",
        ])
        .exits(0)
        .says("replay length");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_is_an_error_that_says_so() {
    let scripts = [
        "var t = \"x\"; while true { t = \"{t}{t}\" }",
        "var xs = [[0]]; while true { xs += [[count(xs)]] }",
        "print count(1..100000000)",
        "board 1000x1000; piece X; while true { put X at all; clear all }; undo",
    ];
    for script in scripts {
        let ran = Folder::new()
            .with("a.grid", script)
            .shell("ulimit -d 60000; lagno a.grid");
        ran.exits(1)
            .says("the system refuses more memory")
            .omits("GiB");
    }
}
