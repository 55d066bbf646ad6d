//! Checkers and validators that would pass everything, or that cannot start.
#![cfg(unix)]

use crate::folder::{Folder, Ran};

const OPTIONS: &str = "option output = \"\"; option answer = \"\"\n";

fn cases() -> Folder {
    Folder::new()
        .with("c/1.in", "4")
        .with("c/1.out", "4")
        .with("c/2.in", "4")
        .with("c/2.out", "4")
}

fn judge(folder: &Folder, flag: &str, tool: &str, program: &str) -> Ran {
    folder.run(&["test", "--cases", "c", flag, tool, "--against", program])
}

/// A command that writes this on standard error, and exits so.
fn complaining(folder: &Folder, words: &str, status: u8) -> String {
    folder.write("words", words);
    format!("sh -c 'cat words >&2; exit {status}'")
}

#[test]
fn an_expect_inside_a_test_counts() {
    let folder = cases()
        .with(
            "check.grid",
            format!("{OPTIONS}test \"same\" {{ expect output == answer else \"differs\" }}"),
        )
        .with(
            "valid.grid",
            "test \"small\" { expect read_int() < 3 else \"too large\" }",
        );
    judge(&folder, "--checker", "check.grid", "echo 4").tallies(2, 0);
    judge(&folder, "--checker", "check.grid", "echo 5")
        .tallies(0, 2)
        .says("wrong answer: differs");
    folder.write("c/1.in", "2");
    judge(&folder, "--validate", "valid.grid", "echo 4")
        .tallies(1, 1)
        .says("says the validator: too large");
}

#[test]
fn no_move_is_skipped_without_try() {
    let walk = |moves: &str, word: &str| {
        format!(
            "use king; put king at a1\nfor d in dirs({moves}) {{ {word} king move d }}\nexpect where(king) == b1"
        )
    };
    let folder = cases()
        .with(
            "check.grid",
            format!("option output = \"\"\n{}", walk("output", "")),
        )
        .with(
            "lenient.grid",
            format!("option output = \"\"\n{}", walk("output", "try")),
        )
        .with("valid.grid", walk("read_line()", ""));
    judge(&folder, "--checker", "check.grid", "echo R").tallies(2, 0);
    judge(&folder, "--checker", "check.grid", "echo L R")
        .tallies(0, 2)
        .says("wrong answer")
        .omits("--strict");
    judge(&folder, "--checker", "lenient.grid", "echo L R").tallies(2, 0);
    let folder = folder.with("c/1.in", "R").with("c/2.in", "L R");
    judge(&folder, "--validate", "valid.grid", "echo 4")
        .tallies(1, 1)
        .says("invalid input");
}

#[test]
fn a_checker_that_passes_nonsense_is_refused() {
    let folder = cases()
        .with("prints.grid", format!("{OPTIONS}print output == answer"))
        .with(
            "reads.grid",
            format!("{OPTIONS}print int(output) == int(answer)"),
        )
        .with("a.grid", "print read_int()");
    let scores = "sh -c 'cmp -s $1 $2 && echo 1.0 || echo 0.0'";
    let scores_numbers = "sh -c 'grep -q [a-z] $1 && exit 3; echo 0.0'";
    for checker in ["true", scores, scores_numbers, "prints.grid", "reads.grid"] {
        judge(&folder, "--checker", checker, "echo 5")
            .exits(2)
            .says("accepts nonsense")
            .omits("ok ");
        let stress = [
            "test",
            "a.grid",
            "--gen",
            "echo",
            "--against",
            "echo 5",
            "--checker",
            checker,
        ];
        folder.run(&stress).exits(2).says("accepts nonsense");
    }
}

#[test]
fn a_checker_is_tried_on_nonsense_once() {
    let folder = cases();
    judge(
        &folder,
        "--checker",
        "sh -c 'cat $1 >> seen; grep -qx 4 $1'",
        "echo 4",
    )
    .tallies(2, 0);
    assert_eq!(
        folder
            .read("seen")
            .lines()
            .map(|line| line == "4")
            .collect::<Vec<_>>(),
        [true, false, true]
    );
}

#[test]
fn a_validator_that_only_prints_its_verdict_has_failed() {
    let folder = cases()
        .with("prints.grid", "if read_int() > 3 { print \"too large\" }")
        .with("chatty.grid", "expect read_int() < 9; print \"fine\"");
    for validator in [
        "prints.grid",
        "awk '{ print ($1 > 3 ? \"too large\" : \"fine\") }'",
    ] {
        judge(&folder, "--validate", validator, "echo 4")
            .tallies(0, 2)
            .says("validator failed")
            .says("too large");
    }
    for validator in ["chatty.grid", "awk '$1 < 1 { exit 1 } { print \"fine\" }'"] {
        judge(&folder, "--validate", validator, "echo 4").tallies(2, 0);
    }
}

#[test]
fn partly_correct_is_no_pass() {
    let folder = cases();
    for status in [0, 1, 50] {
        let checker = complaining(
            &folder,
            &format!("partially correct ({status}) too long\n"),
            status,
        );
        judge(&folder, "--checker", &checker, "echo 5")
            .tallies(0, 2)
            .says("partial score");
    }
}

#[test]
fn a_tool_that_cannot_start_blames_no_one_else() {
    let folder = cases();
    for (words, status) in [
        (
            "  File \"a.py\", line 2\n    raise ValueError\nIndentationError: expected an indented block\n",
            1,
        ),
        ("/usr/bin/python3: No module named check\n", 1),
        ("Error: Could not find or load main class Check\n", 1),
        ("Error: Unable to access jarfile check.jar\n", 1),
        ("sh: 0: cannot open check.sh: No such file\n", 2),
        ("check: error while loading shared libraries\n", 127),
    ] {
        let tool = complaining(&folder, words, status);
        judge(&folder, "--checker", &tool, "echo 4")
            .tallies(0, 2)
            .says("the checker failed")
            .omits("wrong answer");
        judge(&folder, "--validate", &tool, "echo 4")
            .tallies(0, 2)
            .says("the validator failed")
            .omits("invalid");
    }
    let unknown = complaining(&folder, "tongue: no file check.tng\n", 1);
    judge(&folder, "--checker", &unknown, "echo 4")
        .says("the checker failed")
        .says("check.tng")
        .omits("wrong answer");
}

#[test]
fn a_checker_whose_answers_are_only_hints_still_gives_wrong_answers() {
    let checker = "sh -c 'test -f \"$1\" || exit 3; grep -qx yes $1 || { echo no >&2; exit 1; }'";
    judge(&cases(), "--checker", checker, "echo yes").tallies(2, 0);
    judge(&cases(), "--checker", checker, "echo 5")
        .tallies(0, 2)
        .says("wrong answer: no");
}
