//! `lagno test`, and above all how it fails.

use crate::folder::{Folder, project};

#[test]
fn cases_are_isolated_and_reported_in_order() {
    let folder = Folder::new()
        .with(
            "10.grid",
            "test \"one\" { clear all; expect false }\ntest \"two\" { expect any(B) }",
        )
        .with("2.grid", "print 1 +")
        .with("sub/stops.grid", "expect false\ntest \"late\" { }")
        .with(".hidden/a.grid", "expect false");
    let ran = folder
        .run(&["test", "--junit", "report.xml"])
        .tallies(1, 4)
        .says("not run");
    assert!(
        ran.out
            .starts_with("FAIL  2.grid\nFAIL  10.grid: one\nok    10.grid: two\n"),
        "{}",
        ran.out
    );
    assert!(
        folder
            .read("report.xml")
            .contains("<testsuites tests=\"5\" failures=\"4\"")
    );
    folder.run(&["test", "--filter", "two"]).tallies(1, 0);
    folder
        .run(&["test", "10.grid", "--list"])
        .prints("10.grid: one\n10.grid: two\n");
}

#[test]
fn nothing_to_run_is_an_error() {
    let folder = Folder::new().with("empty/readme", "").with("a.grid", "");
    folder
        .run(&["test", "empty"])
        .exits(2)
        .says("no .grid file");
    folder.run(&["test", "missing"]).exits(2);
    folder
        .run(&["test", "--filter", "absent"])
        .exits(2)
        .says("no case matches");
    folder.run(&["test", "--junit", "a.grid"]).exits(2);
}

#[test]
fn each_case_has_its_own_time() {
    let folder = Folder::new().with(
        "a.grid",
        "test \"endless\" { while true { } }\ntest \"next\" { }",
    );
    folder
        .run(&["test", "--timeout", "0.2"])
        .tallies(1, 1)
        .says("--timeout");
}

#[test]
fn a_stale_golden_shows_a_diff_and_is_blessed_in_its_own_style() {
    let folder = Folder::new()
        .with("a.grid", "print read_int() + 1; print 5")
        .with("a.in", "1")
        .with("a.out", "3\r\n5\r\n");
    folder.run(&["test"]).tallies(0, 1).says("-3\n+2\n 5");
    folder
        .run(&["test", "--bless"])
        .tallies(1, 0)
        .says("updated a.out");
    assert_eq!(folder.read("a.out"), "2\r\n5\r\n");
    folder.write("a.grid", "print 2; print 5; print \"\"");
    folder.run(&["test"]).tallies(0, 1);
}

#[test]
fn a_new_failure_cannot_be_blessed() {
    let folder = Folder::new().with("t/a.grid", "print 1; place B at a1");
    folder.run(&["test", "--bless"]).tallies(0, 1);
    assert!(!folder.path("t/a.err").exists() && !folder.path("t/a.out").exists());
    folder.write("t/a.err", "warning[off_board] a.grid:1:1: an old warning\n");
    folder.run(&["test", "--bless"]).tallies(0, 1);
    folder.write("t/a.err", "");
    folder.run(&["test", "--bless"]).tallies(1, 0);
    assert_eq!(
        folder.read("t/a.err"),
        "error[no_flips] a.grid:1:10: B on a1 flips nothing: no opposing piece is next to it\n"
    );
}

#[test]
fn blessing_a_diagram_keeps_every_other_byte() {
    let script = |one: &str, two: &str| {
        let text = format!(
            "\u{feff}# 돌\u{a0}\r\nboard 2x2; piece X\r\ntest \"t\" {{\r\n\tput X at a1\r\n\texpect board \"\"\" # why\r\n{one}\t\t\"\"\"\r\n}}\r\nexpect board {two} # end"
        );
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let folder = Folder::new().with("a.grid", script("", "\"XX\\n..\""));
    folder
        .run(&["test", "--bless"])
        .tallies(1, 0)
        .says("diagram at a.grid:5");
    assert_eq!(
        std::fs::read(folder.path("a.grid")).unwrap(),
        script("\t\t..\r\n\t\tX.\r\n", "\"..\\n..\"")
    );
}

#[test]
fn nothing_stored_is_blessed_away_for_want_of_an_input() {
    let folder = Folder::new()
        .with("a.grid", "while not at_end() { print read_int() }")
        .with("a.out", "1\n2\n");
    folder
        .run(&["test"])
        .tallies(0, 1)
        .says("there is no a.in")
        .omits("--bless");
    folder
        .run(&["test", "--bless"])
        .tallies(0, 1)
        .says("there is no a.in");
    assert_eq!(folder.read("a.out"), "1\n2\n");
    folder.write("a.in", "");
    folder
        .run(&["test", "--bless"])
        .tallies(1, 0)
        .says("updated a.out");

    let script =
        "board 2x1; piece X\nwhile not at_end() { put X at read_cell() }\nexpect board \"X.\"";
    let folder = Folder::new().with("a.grid", script);
    folder
        .run(&["test", "--bless"])
        .tallies(0, 1)
        .says("has kept the diagrams");
    assert_eq!(folder.read("a.grid"), script);
}

#[test]
fn each_of_many_diagrams_is_blessed_and_named_by_its_line() {
    let script = |board: &str| {
        format!(
            "board 2x1; piece X\n{}",
            format!("  expect board \"{board}\"\n").repeat(3000)
        )
    };
    let folder = Folder::new().with("a.grid", script("XX"));
    folder
        .run(&["test", "--bless"])
        .tallies(1, 0)
        .says("a.grid:2\n")
        .says("a.grid:3001\n")
        .omits("a.grid:3002");
    assert_eq!(folder.read("a.grid"), script(".."));
}

#[test]
fn a_diagram_that_meets_two_boards_is_not_blessed() {
    let script = "board 2x1; piece X\nfor c in all { put X at c; expect board \"..\" }";
    let folder = Folder::new().with("a.grid", script);
    folder.run(&["test", "--bless"]).tallies(0, 1);
    assert_eq!(folder.read("a.grid"), script);
}

#[test]
fn judge_cases_ignore_trailing_space_and_need_an_answer() {
    let folder = Folder::new()
        .with("a.grid", "print read_int()")
        .with("c/1.in", "1")
        .with("c/1.ans", "1 \r\n\r\n");
    let folder = folder
        .with("c/2.in", "2")
        .with("c/2.out", "3")
        .with("c/3.in", "3")
        .with("c/4.in", "x")
        .with("c/4.out", "4");
    folder
        .run(&["test", "a.grid", "--cases", "c"])
        .tallies(1, 3)
        .says("no .out or .ans")
        .says("<stdin>:1:1");
}

#[cfg(unix)]
#[test]
fn a_stress_test_tells_the_ways_of_failing_apart() {
    let folder = Folder::new()
        .with("a.grid", "print read_int()")
        .with("gen.grid", "print random(1..9)")
        .with("a-seed1.out", "mine");
    let stress = |program, time| {
        folder.run(&[
            "test",
            "a.grid",
            "--gen",
            "gen.grid",
            "--against",
            program,
            "--runs",
            "3",
            "--timeout",
            time,
        ])
    };
    stress("cat", "60").tallies(3, 0);
    stress("echo '$HOME; 0'", "60")
        .tallies(0, 1)
        .says("wrong answer")
        .says("  $HOME; 0\n")
        .says("< a-seed1-2.in");
    assert_eq!(
        (
            folder.read("a-seed1.out").as_str(),
            folder.read("a-seed1-2.in")
        ),
        ("mine", folder.read("a-seed1-2.out"))
    );
    stress("sh -c 'echo oh >&2; exit 3'", "60")
        .tallies(0, 1)
        .says("crash")
        .says("  oh\n");
    stress("sh -c '(sleep 1; touch survived) & sleep 30'", "0.3")
        .tallies(0, 1)
        .says("time-out");
    stress("yes", "60").tallies(0, 1).says("output limit");
    stress("./no-such-program", "60")
        .exits(2)
        .says("cannot start");
    folder.shell("sleep 1.2; test ! -e survived").exits(0);
}

#[cfg(unix)]
#[test]
fn the_shipped_generators_feed_their_judges() {
    for judge in ["king", "lagno"] {
        let script = project(&format!("scripts/judge/{judge}.grid"));
        let generator = project(&format!("scripts/judge/gen_{judge}.grid"));
        Folder::new()
            .run(&[
                "test",
                &script,
                "--gen",
                &generator,
                "--against",
                &format!("lagno '{script}'"),
                "--runs",
                "10",
            ])
            .tallies(10, 0);
    }
}

#[test]
fn coverage_names_what_no_test_reached() {
    let walk = "use king\nput king at a1; put stone at b1\ntest \"walk\" { king move R; try king move B; expect perft(9) > 0 }";
    let folder = Folder::new().with("a.grid", walk);
    folder
        .run(&["test", "--coverage"])
        .tallies(1, 0)
        .says("king.grid: push king d")
        .says("never refused with push_off_board")
        .omits("with off_board");
    folder.write(
        "b.grid",
        "use king\nput king at g1; put stone at h1\nexpect refused king move R",
    );
    folder.run(&["test", "--coverage"]).omits("push_off_board");

    let branches = "board 2x1; piece X\nfn side(c: cell) -> int { if c == a1 { 1 } else { 2 } }\nrule go (c in all) {\n  require side(c) == 1\n}\nrule idle { }\ngo a1";
    let ran = Folder::new()
        .with("a.grid", branches)
        .run(&["test", "--coverage"]);
    ran.says("a.grid:2: c == a1\n    never false")
        .says("a.grid:4: require side(c) == 1\n    never refused with required")
        .says("a.grid:6: idle\n    this move is never made");
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_program_under_test_and_still_leaves_a_report() {
    // Under `nohup` a child would inherit an ignored SIGHUP. One that is caught goes back to its
    // default.
    let acts_as_usual = std::sync::Arc::new(true.into());
    signal_hook::flag::register_conditional_default(signal_hook::consts::SIGHUP, acts_as_usual)
        .unwrap();
    for (signal, status) in [("TERM", "143"), ("HUP", "129"), ("INT", "130")] {
        let folder = Folder::new().with("a.grid", "print 1");
        let against = "sh -c 'echo $$ > pid; mv pid began; exec sleep 60'";
        let mut run = folder.command(crate::folder::LAGNO);
        run.args([
            "test",
            "a.grid",
            "--gen",
            "a.grid",
            "--against",
            against,
            "--junit",
            "report.xml",
        ]);
        let mut run = run.stdout(std::process::Stdio::null()).spawn().unwrap();
        folder
            .shell(&format!(
                "until test -e began; do sleep 0.02; done; kill -{signal} {}",
                run.id()
            ))
            .exits(0);
        let ended = run.wait().unwrap();
        let by_signal =
            std::os::unix::process::ExitStatusExt::signal(&ended).map(|signal| 128 + signal);
        assert_eq!(by_signal.or(ended.code()).unwrap().to_string(), status);
        folder.shell("kill -0 $(cat began)").exits(1);
        folder.shell("ls -A").prints("a.grid\nbegan\nreport.xml\n");
        assert!(folder.read("report.xml").contains("failures=\"1\""));
    }
}

/// Leaves two processes in sessions of their own, one a child of the other, and then does what its
/// argument says.
#[cfg(target_os = "linux")]
const ESCAPES: &str = r#"read n
$2 setsid sh -c "setsid sleep 60 & echo \$\$ \$! > tmp$n; mv tmp$n strays$n; wait" > /dev/null 2>&1 &
until test -e strays$n; do sleep 0.02; done
eval "$1"
"#;

#[cfg(target_os = "linux")]
#[test]
fn nothing_that_a_program_started_outlives_it() {
    for (then, timeout) in [
        ("sleep 60", "2"),
        ("echo 1", "60"),
        ("kill -TERM $PPID; sleep 60", "60"),
    ] {
        for wrapper in ["", "env -i"] {
            let folder = Folder::new()
                .with("p.sh", ESCAPES)
                .with("c/1.in", "1\n")
                .with("c/1.out", "1");
            let against = format!("sh p.sh '{then}' '{wrapper}'");
            folder.run(&[
                "test",
                "--cases",
                "c",
                "--against",
                &against,
                "--timeout",
                timeout,
            ]);
            for stray in folder.read("strays1").split_whitespace() {
                folder.shell(&format!("kill -0 {stray}")).exits(1);
            }
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_end_of_one_program_spares_what_is_not_its_own() {
    // The second waits for the first's strays to go, while an orphan of its own lives on.
    let program = r#"read n
if test $n = 1; then until test -e own; do sleep 0.02; done; echo 1 | sh escapes.sh 'echo 1'; exit; fi
(setsid sleep 60 > /dev/null 2>&1 & echo $! > own)
until test -e strays1; do sleep 0.02; done
for stray in $(cat strays1); do while kill -0 $stray; do sleep 0.02; done; done
kill -0 $(cat own) && echo 2"#;
    let folder = Folder::new()
        .with("escapes.sh", ESCAPES)
        .with("p.sh", program);
    let folder = folder
        .with("c/1.in", "1\n")
        .with("c/1.out", "1")
        .with("c/2.in", "2\n")
        .with("c/2.out", "2");
    let line = "sleep 60 > /dev/null 2>&1 & echo $! > stranger; exec lagno test --cases c --against 'sh p.sh' --threads 2";
    folder.shell(line).tallies(2, 0);
    folder.shell("kill $(cat stranger)").exits(0);
    folder.shell("kill -0 $(cat own)").exits(1);
}

#[test]
fn every_case_has_a_name_of_its_own_in_the_report() {
    let folder = Folder::new().with(
        "a.grid",
        "test \"t\" { expect false }\ntest \"t\" { }\ntest \"t (2)\" { }",
    );
    folder.run(&["test", "--junit", "report.xml"]).tallies(2, 1);
    let report = folder.read("report.xml");
    assert!(
        ["\"t\"", "\"t (2)\"", "\"t (2) (2)\""]
            .iter()
            .all(|name| report.matches(name).count() == 1),
        "{report}"
    );
}

#[test]
fn a_run_that_was_stopped_or_broken_blesses_nothing() {
    let script = "print 1\nrepeat 9999 { }\nprint [2][0]\nplace B at a1\n";
    let folder = Folder::new().with("a.grid", script).with("a.err", "");
    folder.run(&["test", "--bless"]).tallies(1, 0);
    let kept = (folder.read("a.out"), folder.read("a.err"));
    folder
        .run(&["test", "--bless", "--max-steps", "99"])
        .tallies(0, 1)
        .says("has kept the golden files");
    for (right, wrong) in [("repeat", "repaet"), ("[0]", "[1]")] {
        folder.write("a.grid", script.replace(right, wrong));
        folder
            .run(&["test", "--bless"])
            .tallies(0, 1)
            .says("has kept the golden files");
    }
    assert_eq!((folder.read("a.out"), folder.read("a.err")), kept);
    folder.write("a.err", "");
    folder
        .run(&["test", "--bless"])
        .tallies(1, 0)
        .says("updated a.out");
}
