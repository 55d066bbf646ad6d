//! The REPL over a pipe.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use crate::folder::{Folder, LAGNO};

/// The lines that are not part of a board or its caption.
fn answers(folder: &Folder, start: &str, entries: &str) -> Vec<String> {
    let ran = folder
        .feed(&["repl", start], entries)
        .exits(0)
        .omits("\x1b");
    ran.out
        .lines()
        .filter(|line| {
            !["  ", "(.)", " to move"]
                .iter()
                .any(|part| line.contains(part))
        })
        .map(Into::into)
        .collect()
}

#[test]
fn a_bare_entry_is_a_move_where_one_is_legal_and_otherwise_a_value() {
    let folder = Folder::new();
    assert_eq!(
        answers(
            &folder,
            "lagno",
            "f5 # a remark\nd6; c3\ncount(B | W)\na1 + R\n"
        ),
        ["7", "b1"]
    );
    assert_eq!(
        answers(&folder, "connect_four", "4\n44\n9\n9 + 1\ncount(X)\n"),
        ["10", "2"]
    );
    folder
        .feed(&["repl", "connect_four"], "4\n".repeat(7))
        .says("column 4 is full");
    folder
        .feed(&["repl", "sokoban"], "L\n")
        .says("cannot be pushed");
    assert_eq!(
        answers(&folder, "sokoban", "diagonal\n7\n"),
        ["[RT, RB, LB, LT]", "7"]
    );
    assert_eq!(
        answers(&folder, "sokoban", "let d = 3\nd\nrr\nwhere(man)\n"),
        ["3", "d3"]
    );
    folder.feed(&["repl", "lagno"], "c3\n").says("no_flips");
}

#[test]
fn the_board_marks_changes_and_targets() {
    Folder::new()
        .feed(&["repl", "lagno"], "d3\n")
        .says("3 .  . (.)[B](.) .")
        .says("W to move");
    Folder::new()
        .feed(&["repl"], "board 2x1\npiece 돌\nput 돌 at a1\n")
        .says("  a   b\n1[돌] .\n");
}

#[test]
fn a_failed_entry_changes_nothing() {
    let entries =
        "var n = 1\nn = 2; place B at d3; use king; let m = 1 / 0\nlet = \n[n, count(B)]\n";
    assert_eq!(answers(&Folder::new(), "lagno", entries), ["[1, 2]"]);
}

#[test]
fn undo_redo_and_reset() {
    let entries = "f5\nd6\nundo\nundo\n:redo\ncount(B)\n:redo\ncount(W)\nundo\nf6\n:redo\n:reset\ncount(B | W)\n";
    assert_eq!(answers(&Folder::new(), "lagno", entries), ["4", "3", "4"]);
}

#[test]
fn what_is_saved_replays() {
    let sittings = [
        "place B at d3; count(B)\nplace B at a1\nrandom(all)\nput W at random(empty)\n",
        "let n = 3\nking move T\nboard n by n\npiece B\nfn at() -> cell { a1 }\nrule go { put B at at() }\ngo\nfn at() -> cell {\n  b2\n}\ngo\nrule go { clear a1 }\ngo\n",
        ":load games/mine.grid\nf5\nd6\nundo\ntest \"no\" { expect false }\n",
        "use sokoban\nrr\nuse lagno\nf5\n",
    ];
    for entries in sittings {
        let folder = Folder::new()
            .with("games/mine.grid", "use lagno")
            .with("tests/keep", "");
        folder
            .feed(&["repl"], format!("{entries}:save tests/a.grid\n"))
            .says("saved")
            .omits("does not replay");
        folder.run(&["test", "tests"]).tallies(1, 0);
    }
}

#[test]
fn save_overwrites_only_when_told_to() {
    let folder = Folder::new().with("a.grid", "mine");
    folder
        .feed(&["repl"], ":save a.grid\n")
        .says("exists already");
    assert_eq!(folder.read("a.grid"), "mine");
    folder.feed(&["repl"], ":save! a.grid\n");
    assert!(folder.read("a.grid").contains("expect board"));
}

#[test]
fn reload_says_which_move_is_now_refused() {
    let folder = Folder::new().with("a.grid", "use tic_tac_toe");
    let mut child = folder
        .command(LAGNO)
        .args(["repl", "a.grid"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    input.write_all(b"a1\nb2\nc3\n\"ready\"\n").unwrap();
    assert!(output.by_ref().lines().any(|line| line.unwrap() == "ready"));
    folder.write("a.grid", "use tic_tac_toe; put O at b2");
    input.write_all(b":reload\n:quit\n").unwrap();
    let mut rest = String::new();
    output.read_to_string(&mut rest).unwrap();
    assert!(
        rest.contains("entry 2, `play \"b2\"`, is now refused") && child.wait().unwrap().success(),
        "{rest}"
    );
}

#[test]
fn help_knows_built_ins_codes_and_rules() {
    let ran = Folder::new().feed(
        &["repl", "lagno"],
        ":help ray\n:help no_flips\n:help place\n:rules\n:hepl\n",
    );
    ran.says("ray(c: cell")
        .says("What to do")
        .says("flip from c")
        .says("when stuck pass")
        .says("did you mean `help`?");
}

#[test]
fn a_game_is_not_hidden_by_a_file_of_its_name() {
    let folder = Folder::new().with("lagno", "use tic_tac_toe");
    assert_eq!(
        [
            answers(&folder, "lagno", "width\n"),
            answers(&folder, "./lagno", "width\n")
        ],
        [["8"], ["3"]]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let ran = Folder::new()
        .shell("printf '1\\n2\\n' | lagno repl > /dev/full")
        .exits(1);
    assert_eq!(ran.err.matches("cannot write standard output").count(), 1);
}
