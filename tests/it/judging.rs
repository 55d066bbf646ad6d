//! `lagno test` as a judge: shrinking, generators, validators, checkers and the layouts of cases.
#![cfg(unix)]

use crate::folder::{Folder, Ran};

const SUM: &str = "print read_int() + read_int()";
const ADDS: &str = "awk '{print $1 + $2}'";

fn stress(folder: &Folder, generator: &str, program: &str, flags: &[&str]) -> Ran {
    folder.run(
        &[
            &["test", "a.grid", "--gen", generator, "--against", program],
            flags,
        ]
        .concat(),
    )
}

#[test]
fn a_failure_is_shrunk_and_keeps_its_kind() {
    let generator = "option most = 1000\nprint random(0..most), random(0..most)";
    let program = "awk '{ if ($1 < 9 && $2 < 9) exit 3; print $1 + $2 - ($2 >= 50) }'";
    let folder = Folder::new()
        .with("a.grid", SUM)
        .with("gen.grid", generator);
    let ran = stress(&folder, "gen.grid", program, &[])
        .exits(1)
        .omits("crash")
        .says("shrunk from");
    ran.says("first differ at line 1: expected `50`, found `49`")
        .says("lagno run a.grid --input a-seed1.in --trace");
    assert_eq!(
        [folder.read("a-seed1.in"), folder.read("a-seed1.out")],
        ["0 50\n", "50\n"]
    );

    let flags = ["--no-shrink", "--set", "most=9000000"];
    stress(&folder, "gen.grid", program, &flags)
        .says("from: lagno run gen.grid --seed 1 --set most=9000000\n");
    folder
        .run(&["gen.grid", "--seed", "1", "--set", "most=9000000"])
        .prints(&folder.read("a-seed1-2.in"));
    folder.run(&["test", "--no-shrink"]).exits(2);
}

#[test]
fn an_input_that_breaks_the_script_is_shrunk_and_saved_too() {
    let folder = Folder::new()
        .with("a.grid", "print [0 for i in 1..70][read_int()]")
        .with("gen", "print random(0..999)");
    stress(&folder, "gen", "echo 0", &[])
        .exits(1)
        .says("the reference script failed")
        .says("input:\n  70\n")
        .says("saved");
}

#[test]
fn a_command_generates_and_its_shortest_failure_is_kept() {
    let folder = Folder::new().with("a.grid", SUM);
    stress(&folder, "echo 5", ADDS, &["--runs", "4"])
        .tallies(4, 0)
        .omits("warning");
    stress(&folder, "echo 1 1 {seed}", ADDS, &["--runs", "4"]).tallies(4, 0);
    stress(&folder, "sh -c 'echo 1 1'", ADDS, &["--runs", "4"])
        .tallies(4, 0)
        .says("only 1 different input");
    let ran = stress(
        &folder,
        "sh -c 'echo $((12 - {seed})) 1'",
        "echo 0",
        &["--runs", "4"],
    )
    .tallies(0, 1);
    ran.says("input:\n  9 1\n")
        .says("from: sh -c 'echo $((12 - 3)) 1'");
    let ran = stress(&folder, "sh -c 'echo oh >&2; exit 4'", ADDS, &[]).tallies(0, 1);
    ran.says("the generator failed")
        .says("  oh\n")
        .omits("warning");
    stress(&folder, "./absent", ADDS, &[])
        .exits(2)
        .says("cannot start");
    stress(&folder, "absent.grid", ADDS, &[])
        .exits(2)
        .says("absent.grid");
}

#[test]
fn an_invalid_input_is_not_the_programs_fault() {
    let folder = Folder::new()
        .with("a.grid", SUM)
        .with("c/1.in", "3 4")
        .with("c/1.out", "7");
    let folder = folder
        .with("valid.grid", "expect read_int() < 3 else \"too large\"")
        .with("broken.grid", "print 1 / (read_int() - 3)");
    for validator in [
        "valid.grid",
        "awk '$1 >= 3 { print \"too large\"; exit 3 }'",
    ] {
        let ran = stress(&folder, "echo {seed} 1", ADDS, &["--validate", validator]).tallies(2, 1);
        ran.says("the generator failed")
            .says("says the validator: too large")
            .omits("saved");
        folder
            .run(&["test", "a.grid", "--cases", "c", "--validate", validator])
            .tallies(0, 1)
            .says("too large");
    }
    folder
        .run(&[
            "test",
            "a.grid",
            "--cases",
            "c",
            "--validate",
            "broken.grid",
        ])
        .tallies(0, 1)
        .says("validator failed");
    for (error, verdict) in [
        ("NameError", "validator failed"),
        ("AssertionError", "invalid input"),
    ] {
        let validator =
            format!("sh -c 'echo \"Traceback (most recent call last): {error}\" >&2; exit 1'");
        folder
            .run(&["test", "a.grid", "--cases", "c", "--validate", &validator])
            .tallies(0, 1)
            .says(verdict);
    }
    folder.run(&["test", "--validate", "valid.grid"]).exits(2);
}

#[test]
fn a_checker_gives_the_reason_and_its_own_failure_is_no_wrong_answer() {
    let checker = "option output = \"\"; option answer = \"\"\nexpect ints(output)[1] == ints(answer)[1] else \"not {answer}!\"";
    let folder = Folder::new()
        .with("a.grid", "print 0, 3")
        .with("check.grid", checker)
        .with("c/1.in", "4")
        .with("c/1.ans", "1 3 \r\n");
    let judge = |checker, program| {
        folder.run(&[
            "test",
            "--cases",
            "c",
            "--checker",
            checker,
            "--against",
            program,
        ])
    };
    judge("check.grid", "echo 2 3")
        .tallies(1, 0)
        .says("slowest: c/1.in");
    judge("check.grid", "echo 2 4")
        .tallies(0, 1)
        .says("wrong answer: not 1 3!");
    judge("check.grid", "echo 2")
        .tallies(0, 1)
        .says("the checker failed")
        .omits("wrong answer");
    judge("a.grid", "echo").exits(2).says("no option `output`");
    folder
        .run(&["test", "a.grid", "--cases", "c", "--checker", "check.grid"])
        .tallies(1, 0);

    judge("sh -c 'cat $0 $1 $2; exit 1'", "echo 9")
        .says("wrong answer: 49\n1 3")
        .says("turns down the jury's answer too");
    judge("sh -c 'grep -qx 9 $1'", "echo 9").tallies(1, 0);
    judge("sh -c 'exit 2'", "echo 9").says("presentation error");
    for crash in [
        "sh -c 'exit 3'",
        "sh -c 'kill -9 $$'",
        "sh -c 'echo \"Traceback (most recent call last):\" >&2; exit 1'",
    ] {
        judge(crash, "echo 9")
            .tallies(0, 1)
            .says("the checker failed")
            .omits("wrong answer");
    }
    judge("check.grid", "false").says("crash");
}

#[test]
fn a_checker_may_play_the_output() {
    let checker =
        "option output = \"\"\nuse sokoban; setup read_rest(); play output; expect solved";
    let folder = Folder::new()
        .with("check.grid", checker)
        .with("c/1.in", "#@$.#");
    let judge = |program| {
        folder.run(&[
            "test",
            "--cases",
            "c",
            "--checker",
            "check.grid",
            "--against",
            program,
        ])
    };
    judge("echo R").tallies(1, 0);
    for program in ["echo L", "echo ?", "echo"] {
        judge(program).tallies(0, 1).says("wrong answer: ");
    }
}

#[test]
fn answers_are_found_and_written_in_every_layout() {
    let layouts = [
        ("1.in", "1.out"),
        ("01", "01.a"),
        ("x.in.1a", "x.out.1a"),
        ("input/1.txt", "output/1.txt"),
        ("input/input00.txt", "output/output00.txt"),
        ("in/in1.txt", "out/out1.txt"),
    ];
    for (input, answer) in
        layouts.map(|(input, answer)| (format!("c/{input}"), format!("c/{answer}")))
    {
        let folder = Folder::new()
            .with("a.grid", SUM)
            .with(&input, "1 2")
            .with("c/Makefile", "")
            .with("c/x.in.bak", "");
        folder
            .run(&["test", "a.grid", "--cases", "c"])
            .tallies(0, 1)
            .says("--bless");
        folder
            .run(&["test", "a.grid", "--cases", "c", "--bless"])
            .tallies(1, 0)
            .says(&format!("created {answer}"));
        folder
            .run(&["test", "--cases", "c", "--against", "echo 3"])
            .tallies(1, 0);
        folder.write(&answer, "4");
        folder
            .run(&["test", "a.grid", "--cases", "c", "--bless"])
            .tallies(0, 1)
            .says("-4\n+3");
        folder
            .run(&["test", "a.grid", "--cases", "c", "--junit", &answer])
            .exits(2);
        assert_eq!(folder.read(&answer), "4");
    }
    let folder = Folder::new()
        .with("a.grid", SUM)
        .with("1.in", "1 2")
        .with("1.ans", "3")
        .with("1", "a program");
    folder
        .run(&["test", "a.grid", "--cases", "."])
        .tallies(1, 0);
    let folder = Folder::new()
        .with("a.grid", SUM)
        .with("input2.txt", "1 2")
        .with("output2.txt", "3");
    folder
        .run(&["test", "a.grid", "--cases", "."])
        .tallies(1, 0);
}
