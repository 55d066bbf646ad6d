//! `lagno run` and its flags.

use lagno::{Capture, Interpreter};

use crate::folder::Folder;

#[test]
fn the_status_tells_failing_from_not_starting() {
    let folder = Folder::new();
    folder
        .run(&["-e", "king move RT x5"])
        .exits(0)
        .says("warning[push_off_board]")
        .says("8 . . . . . S . .");
    folder
        .run(&["-e", "king move RT x5", "--strict"])
        .exits(1)
        .prints("");
    folder
        .run(&["-e", "print 1; print 1 / 0"])
        .exits(1)
        .prints("1\n");
    folder
        .run(&["-e", "print 1; print 1 + true"])
        .exits(2)
        .prints("");
    folder.run(&["tset"]).exits(2).says("did you mean `test`?");
    folder.feed(&["run", "-"], "print 5").exits(0).prints("5\n");
}

#[test]
fn json_is_one_object_a_line() {
    let ran = Folder::new()
        .run(&[
            "-e",
            "use lagno\n  place B at c3",
            "--message-format",
            "json",
            "--trace",
        ])
        .exits(1);
    let lines: Vec<serde_json::Value> = ran
        .err
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let last = lines.last().unwrap();
    assert_eq!(
        (
            last["code"].as_str(),
            last["line"].as_u64(),
            last["column"].as_u64()
        ),
        (Some("no_flips"), Some(2), Some(3))
    );
    assert_eq!(last["cells"], serde_json::json!(["c3", "d4", "e5", "f6"]));
}

#[test]
fn a_trace_shows_each_command_and_what_it_changed() {
    let ran = Folder::new()
        .with("a.grid", "use lagno\nplace B at d3\ntry place B at a1")
        .run(&["a.grid", "--trace"]);
    ran.prints("")
        .says("a.grid:2: place B at d3\n  d3: empty -> B\n  d4: W -> B")
        .says("skipped: it is W's turn")
        .omits("<library>");
}

#[test]
fn the_seed_flag_overrides_the_script_and_threads_change_nothing() {
    let run = |seed: &str, flags: &[&str]| {
        let code = format!(
            "use connect_four; seed {seed}; print random(1..1000000), perft(6); simulate 500"
        );
        Folder::new()
            .run(&[&["-e", &code], flags].concat())
            .exits(0)
            .out
    };
    assert_eq!(
        run("1", &["--threads", "1"]),
        run("2", &["--seed", "1", "--threads", "3"])
    );
    assert_ne!(run("1", &[]), run("2", &[]));
}

#[test]
fn stats_say_which_path_ran_and_why() {
    let stats = |code: &str| Folder::new().run(&["-e", code, "--stats"]);
    stats("use lagno; print perft(3)")
        .prints("56\n")
        .says("compiled");
    let spin = "rule spin (c in all) { require \"{c}\" != \"a1\" }; print perft(1)";
    stats(spin)
        .says("some rules on the evaluator")
        .says("`\"{c}\"` at <code>:1: it builds text")
        .says("to have it compiled, keep text");
    stats("board 40x40; piece X; rule go (c in empty) { put X at c }; print perft(1)")
        .says("evaluator, because");
    stats("board 1x1; state n = 1; rule grow { n = n * 1000 }; print perft(6)")
        .prints("1\n")
        .says("evaluator, because compiled code met");
    stats("board 1x1; state n = 1; rule grow { n = n * 1000 }; print perft(7)")
        .exits(1)
        .says("overflow");
}

#[test]
fn making_and_finishing_a_move_keep_their_own_constants() {
    let game = "board 8x8; piece X; put X at all - h8 - d4 - a1; rule eat (a in X) (b in X & (all - b1 - c1)) { clear h8 | g8 | f8 }";
    Folder::new()
        .run(&["-e", &format!("{game}; print perft(2)"), "--stats"])
        .prints("12103437\n")
        .says("compiled");
}

#[test]
fn a_list_that_is_left_early_costs_only_what_was_made() {
    let code = "fn f(n: int) -> int { count([if i > 3 { return i } else { i } for i in 1..n]) }; print f(100000000)";
    Folder::new()
        .run(&["-e", code, "--max-steps", "1000"])
        .prints("4\n");
}

#[test]
fn a_loop_that_is_given_up_as_a_mask_leaves_nothing_behind() {
    let game = "board 1x5; piece A, Z; players A, Z; state spot = a1; put A at a1; put Z at a4
        fn end_of(c: cell, d: dir) -> cell { var at = c; var n = 0; while n < 9 { if at + d not in empty { return at }; at += d; n += 1 }; c }
        rule two (a in mine) to (b in a + [d for d in orthogonal if end_of(spot, up) + d in owned(Z)]) { spot = b }
        rule wait (c in all) { spot = c }
        print perft(3)";
    Folder::new().run(&["-e", game, "--stats"]).prints("200\n");
}

#[test]
fn a_set_that_spreads_many_times_is_still_counted() {
    let game = "board 8x8; piece X; rule go (c in empty) { var z = cells(c); repeat 22 { z = z + around }; require count(z) == 64; put X at c }";
    Folder::new()
        .run(&["-e", &format!("{game}; print perft(2)"), "--stats"])
        .prints("4032\n")
        .says("compiled");
}

#[test]
fn a_list_that_filters_a_large_set_is_not_unrolled() {
    let rule = "rule add (c in all) { n[c] += 1; let full = [p for p in all if n[p] >= count(p + orthogonal)]; if any(full) { for p in full { n[p] = 0 } } }";
    let ran = Folder::new()
        .run(&[
            "-e",
            &format!("board 19x19; layer n = 1; {rule}; print perft(1)"),
            "--stats",
        ])
        .prints("361\n");
    let length = ran
        .err
        .split(" to make one")
        .next()
        .and_then(|start| start.rsplit(' ').next()?.parse::<usize>().ok());
    assert!(length.is_some_and(|length| length < 361), "{}", ran.err);
}

#[test]
fn a_large_state_is_not_handed_to_the_evaluator_at_every_move() {
    let game = "board 7x7; state n = [c: 0 for c in all]; rule spin (c in all) { require \"{c}\" != \"a1\"; n[c] += 1 }; rule rest {}";
    Folder::new()
        .run(&["-e", &format!("{game}; print perft(1)"), "--stats"])
        .prints("49\n")
        .says("evaluator, because");
}

#[test]
fn the_largest_of_a_filtered_list_is_compiled() {
    let game = "board 3x3; piece X; rule go (c in empty) { put X at c }; win when any(X) and max([row_of(c) for c in X]) == 3";
    let ran = Folder::new()
        .run(&["-e", &format!("{game}; print perft(2)"), "--stats"])
        .prints("48\n");
    assert!(!ran.err.contains("evaluator"), "{}", ran.err);
}

#[test]
fn a_slot_whose_values_are_not_compiled_leaves_the_game_to_the_evaluator() {
    let game = "board 3x3; piece X; fn open() -> cells { cells([c for c in [a1, b1] if \"{c}\" != \"b1\" or any(X)]) }";
    let code = format!("{game}; rule go (c in open()) {{ put X at c }}; print perft(2)");
    Folder::new()
        .run(&["-e", &code, "--stats"])
        .prints("1\n")
        .says("evaluator, because");
}

#[test]
fn a_used_file_is_found_beside_its_user_and_keeps_its_tests_to_itself() {
    let folder = Folder::new()
        .with("games/a.grid", "use \"b.grid\"\nprint count(X)")
        .with(
            "games/b.grid",
            "board 2x1; piece X; put X at all\ntest \"no\" { expect false }",
        );
    folder.run(&["games/a.grid"]).prints("2\n");
    folder.run(&["test", "games/a.grid"]).tallies(1, 0);
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly_and_a_script_can_be_a_program() {
    let folder = Folder::new().with("a.grid", "#!/usr/bin/env lagno\nwhile true { print 1 }");
    assert_eq!(
        folder
            .shell("chmod +x a.grid; { ./a.grid; echo $? >&2; } | head -n 1")
            .prints("1\n")
            .err,
        "141\n"
    );
}

#[cfg(unix)]
#[test]
fn a_repl_that_is_cut_off_has_not_passed() {
    for entry in ["print 1", "1", ":help"] {
        let line =
            format!("yes '{entry}' 2> /dev/null | {{ lagno repl; echo $? > status; }} | head -n 1");
        let folder = Folder::new();
        folder.shell(&line);
        assert_eq!(folder.read("status"), "141\n", "{entry}");
    }
}

#[cfg(unix)]
#[test]
fn one_ctrl_c_ends_a_run_by_its_signal() {
    use std::io::{Read, Write};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    for args in [
        &["-e", "print read_line(); print read_int()"][..],
        &["repl"],
        &["play", "--no-open"],
    ] {
        let folder = Folder::new();
        let mut command = folder.command(crate::folder::LAGNO);
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut run = command.spawn().unwrap();
        let mut input = run.stdin.take().unwrap();
        input.write_all(b"print 1\n").unwrap();
        run.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        folder.shell(&format!("kill -INT {}", run.id())).exits(0);
        assert_eq!(
            run.wait().unwrap().signal(),
            Some(signal_hook::consts::SIGINT),
            "{args:?}"
        );
    }
}

#[test]
fn pictures_keep_text_as_text_and_are_written_after_a_failure() {
    let folder = Folder::new().with(
        "a.grid",
        "board 2x1\npiece a \"<\", b \"&\"\nsetup \"<&\"\nprint \"</script><b>\"\nshift c1 to a1",
    );
    folder
        .run(&["a.grid", "--svg", "a.svg", "--html", "a.html"])
        .exits(1);
    let svg = folder.read("a.svg");
    let html = folder.read("a.html");
    assert!(
        svg.contains(">&lt;</text>") && svg.contains(">&amp;</text>"),
        "{svg}"
    );
    assert!(
        html.contains("off_board")
            && html.matches("</script>").count() == 2
            && !html.contains("<b>")
    );
    folder
        .run(&["a.grid", "--svg", "./a.grid"])
        .exits(2)
        .says("over the script");
}

#[test]
fn a_long_replay_is_capped_and_says_so() {
    let folder = Folder::new();
    folder
        .run(&[
            "-e",
            "repeat 4000 { king move T; king move B }",
            "--html",
            "a.html",
        ])
        .exits(0);
    assert!(folder.read("a.html").contains("keeps the first 5000 steps"));
}

#[test]
fn an_embedder_gives_no_files_and_keeps_its_world_after_a_failure() {
    let mut interpreter = Interpreter::new(Capture::default());
    assert_eq!(
        interpreter
            .run("a", "use \"Cargo.toml\"")
            .unwrap_err()
            .first()
            .code(),
        "unreadable"
    );
    assert_eq!(
        interpreter
            .run("a", "print file(\"Cargo.toml\")")
            .unwrap_err()
            .first()
            .code(),
        "unreadable"
    );
    interpreter.run("a", "use lagno").unwrap();
    assert!(
        interpreter
            .run(
                "a",
                "let n = 1; place B at d3; use king; king move R; expect false"
            )
            .unwrap_err()
            .started()
    );
    assert!(!interpreter.eval("n").unwrap_err().started());
    assert_eq!(
        interpreter.eval("cells(B)").unwrap().to_string(),
        "[e4, d5]"
    );
}

#[test]
fn no_function_gets_round_the_checker() {
    let cases = [
        (
            "rule go { }; fn f(n: int) -> bool { if n > 0 { return solvable(f(0)) }; clear all; false }",
            "impure",
        ),
        (
            "fn f() -> int { 0 }; fn g() -> int { f() }; use king; var n = 0; redefine fn f() -> int { n }; rule go { require g() > 1 }",
            "impure",
        ),
        (
            "fn f() { var n = 0; print solvable(if true { n += 1; n > 3 } else { false }) }",
            "impure",
        ),
        (
            "use sandbox; var xs = []; fn all_of() -> [piece] { xs }; xs = [stone]; use life; put all_of()[0] at a1",
            "unknown_name",
        ),
        (
            "fn f() -> [int] { while true { let x = if true { break } else { 1 } } }; print f()",
            "bad_value",
        ),
        ("rule go (x in [[[1]]]) { }", "type_mismatch"),
    ];
    for (script, code) in cases {
        assert_eq!(
            Interpreter::new(Capture::default())
                .run("a", script)
                .unwrap_err()
                .first()
                .code(),
            code,
            "{script}"
        );
    }
}

#[test]
fn a_file_stands_in_for_standard_input() {
    let folder = Folder::new()
        .with("a.grid", "let n = read_int()\nprint n + 1")
        .with("1.in", "7 8\n")
        .with("2.in", "x");
    folder
        .feed(&["a.grid", "--input", "1.in"], "1")
        .prints("8\n");
    folder
        .feed(&["-", "--input", "1.in"], "print read_int()")
        .prints("7\n");
    folder
        .run(&["a.grid", "--input", "2.in"])
        .exits(1)
        .says("2.in:1:1");
    folder
        .run(&["a.grid", "--input", "3.in"])
        .exits(2)
        .says("3.in");
    folder.run(&["-", "--input", "-"]).exits(2);
    folder
        .run(&["a.grid", "--input", "1.in", "--html", "1.in"])
        .exits(2);
    let entries = "let m = read_int()\n:reload\nprint 100 * n + m\n:save b.grid\n";
    folder
        .feed(&["repl", "a.grid", "--input", "1.in"], entries)
        .says("708")
        .omits("error");
    folder
        .run(&["b.grid", "--input", "1.in"])
        .exits(0)
        .says("708");
    folder.run(&["repl", "--input", "-"]).exits(2);
}

#[test]
fn a_trace_shows_each_step_on_the_board_that_it_met() {
    let trace = |script: &str| Folder::new().run(&["-e", script, "--trace"]).err;
    for script in [
        "use connect_four; drop 1 x7",
        "use connect_four; play \"1111111\"",
    ] {
        let shown = trace(script);
        let refused = shown
            .split("refused: ")
            .nth(1)
            .unwrap()
            .split("error[")
            .next()
            .unwrap();
        assert_eq!(refused.matches(['X', 'O']).count(), 7, "{refused}");
    }
    assert!(!trace("board 2x1; piece X, O; players X, O; put X at a1").contains("drawn"));
    assert!(
        trace("use lagno; place B at d3; undo").contains("undo\n  d4: B -> W\n  d3: B -> empty")
    );
}

#[test]
fn a_wide_caption_fits_its_picture() {
    let width = |name: &str| {
        let folder = Folder::new();
        folder
            .run(&[
                "-e",
                &format!("board 1x1; state {name} = 1"),
                "--svg",
                "a.svg",
            ])
            .exits(0);
        folder.read("a.svg").split("viewBox=").nth(1).unwrap()[..12].to_owned()
    };
    assert_eq!(width(&"돌".repeat(9)), width(&"n".repeat(18)));
}
