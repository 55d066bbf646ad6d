//! Tolerances, other systems' checkers, and interactive problems.
#![cfg(unix)]

use crate::folder::{Folder, Ran};

fn judge(folder: &Folder, program: &str, flags: &[&str]) -> Ran {
    folder.run(&[&["test", "--cases", "c", "--against", program], flags].concat())
}

#[test]
fn a_tolerance_is_absolute_or_relative_and_spares_only_numbers() {
    let folder = Folder::new()
        .with("c/1.in", "")
        .with("c/1.ans", "yes 0.5 2000000\n");
    for (output, passed) in [
        ("yes 0.5000004 2000001", 1),
        ("yes 5e-1 2000000", 1),
        ("yes 0.501 2000000", 0),
        ("no 0.5 2000000", 0),
        ("yes nan 2000000", 0),
        ("yes 0.5", 0),
    ] {
        judge(&folder, &format!("echo {output}"), &["--tolerance", "1e-6"])
            .tallies(passed, 1 - passed);
    }
}

#[test]
fn large_whole_numbers_are_not_rounded() {
    let folder = Folder::new()
        .with("c/1.in", "")
        .with("c/1.ans", "9007199254740993\n");
    judge(&folder, "echo 9007199254740992", &["--tolerance", "0"]).tallies(0, 1);
}

#[test]
fn kattis_and_cms_call_a_checker_in_their_own_ways() {
    for (system, checker) in [
        (
            "kattis",
            "[ \"$(cat)\" = \"$(cat $2)\" ] && exit 42; echo too far >$3/judgemessage.txt; exit 43",
        ),
        (
            "cms",
            "if cmp -s $2 $3; then echo 1.0; else echo 0.0; echo too far >&2; fi",
        ),
    ] {
        let folder = Folder::new()
            .with("c/1.in", "")
            .with("c/1.ans", "4\n")
            .with("check.sh", checker);
        let flags = ["--judge", system, "--checker", "sh check.sh"];
        judge(&folder, "echo 4", &flags).tallies(1, 0);
        judge(&folder, "echo 5", &flags)
            .tallies(0, 1)
            .says("too far");
    }
}

#[test]
fn an_interactor_judges_a_dialogue_and_shows_it() {
    let host = "option input = \"\"\nprint input\nexpect read_int() == 2 * int(input) else \"that is not its double\"";
    let folder = Folder::new().with("c/1.in", "21\n").with("host.grid", host);
    let talk = |program: &str| {
        judge(
            &folder,
            &format!("sh -c '{program}'"),
            &["--interactor", "host.grid", "--timeout", "5"],
        )
    };
    talk("read n; echo $((2 * n))").tallies(1, 0);
    talk("read n; echo $n")
        .tallies(0, 1)
        .says("not its double")
        .says("interactor: 21\n  program:    21");
    talk("read n; echo 42 junk")
        .tallies(0, 1)
        .says("after the end it printed junk");
    talk("read n; read m").tallies(0, 1).says("deadlock");
    talk("read n; echo 42; exit 3").tallies(0, 1).says("crash");
}
