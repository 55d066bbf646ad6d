//! Which files `lagno test` takes for cases. None may be passed over in silence.

use crate::folder::{Folder, Ran};

const ECHO: &str = "print read_int()";

/// With a script and one case that it passes.
fn one_case() -> Folder {
    Folder::new()
        .with("s.grid", ECHO)
        .with("c/1.in", "1")
        .with("c/1.out", "1")
}

fn judge(folder: &Folder) -> Ran {
    folder.run(&["test", "s.grid", "--cases", "c"])
}

#[test]
fn a_case_is_found_however_it_is_named() {
    for (input, answer) in [
        ("2.IN", "2.OUT"),
        ("2.in", "2.Out"),
        ("Big.in", "big.ans"),
        ("2.in.txt", "2.out.txt"),
        ("2.in.txt", "2.ans"),
        ("2.in", "2.out.txt"),
        ("2.INP", "2.OUT"),
        ("X.IN.2", "x.out.2"),
        ("02", "02.A"),
        ("INPUT2.TXT", "output2.txt"),
        ("input.txt", "output.txt"),
        ("sampleInput.txt", "sampleOutput.txt"),
        ("2_in.txt", "2_out.txt"),
        ("in2.txt", "ans2.txt"),
        ("INPUT/a.txt", "Output/A.txt"),
        ("input/in2.txt", "output/in2.txt"),
        ("input/hard/a.txt", "output/hard/a.txt"),
    ] {
        let folder = one_case()
            .with(&format!("c/{input}"), "2")
            .with(&format!("c/{answer}"), "3");
        judge(&folder).tallies(1, 1).says("-3\n+2");
    }
}

#[test]
fn half_a_case_fails() {
    for input in ["2.in.txt", "2.IN", "x.in.2", "input2.txt"] {
        judge(&one_case().with(&format!("c/{input}"), "2"))
            .tallies(1, 1)
            .says("--bless writes one");
    }
    for answer in [
        "2.out",
        "2.ANS",
        "a.out",
        "02.a",
        "x.out.2",
        "2.out.txt",
        "output2.txt",
    ] {
        judge(&one_case().with(&format!("c/{answer}"), "2"))
            .tallies(1, 1)
            .says("an answer with no input");
    }
    let folder = one_case()
        .with("c/in/a", "2")
        .with("c/out/a", "2")
        .with("c/out/b", "2");
    judge(&folder).tallies(2, 1).says("FAIL  c/out/b");
}

#[test]
fn what_is_no_case_is_left_alone() {
    let mut folder = one_case()
        .with("c/1.ans", "1")
        .with("c/a.out", b"\x7fELF\x02\x01\x01\0");
    for name in [
        "gen.grid",
        "gen.out",
        "libm.a",
        "input.txt",
        "input2.py",
        "1.in.bak",
        "1.out.bak",
        "main.rs",
        "7",
    ] {
        folder = folder.with(&format!("c/{name}"), "");
    }
    judge(&folder).tallies(1, 0);
}

#[cfg(target_os = "linux")]
#[test]
fn inputs_that_differ_only_in_letter_case_do_not_share_an_answer() {
    judge(
        &one_case()
            .with("c/a.in", "2")
            .with("c/A.in", "2")
            .with("c/a.out", "2"),
    )
    .tallies(2, 1)
    .says("FAIL  c/A.in");
}

#[test]
fn a_golden_file_is_found_and_blessed_under_its_own_name() {
    for (input, output) in [("s.IN", "S.Out"), ("s.in.txt", "s.out.txt")] {
        let folder = Folder::new()
            .with("s.grid", ECHO)
            .with(input, "1")
            .with(output, "2\n");
        folder.run(&["test"]).tallies(0, 1).says("-2\n+1");
        folder.run(&["test", "--junit", output]).exits(2);
        folder.run(&["test", "--bless"]).tallies(1, 0);
        assert_eq!(folder.read(output), "1\n");
    }
}

#[cfg(unix)]
#[test]
fn linked_folders_are_followed_once() {
    let folder = one_case()
        .with("data/2.in", "2")
        .with("data/2.out", "3")
        .with("other/3.in", "3");
    folder.shell("cd c; ln -s ../data more; ln -s ../data same; ln -s . loop; ln -s .. up; ln -s x .lock").exits(0);
    folder.shell("ln -s ../c data/back").exits(0);
    judge(&folder).tallies(1, 1).says("FAIL  c/more/2.in");
    folder.shell("ln -s ../gone c/lost").exits(0);
    judge(&folder)
        .tallies(1, 2)
        .says("c/lost: it is a link that leads nowhere");

    let folder = Folder::new()
        .with("t/real/a.grid", "")
        .with("far/b.grid", "expect false");
    folder
        .shell("cd t; ln -s ../far far; ln -s real alias; ln -s ../gone lost")
        .exits(0);
    folder
        .run(&["test", "t"])
        .tallies(1, 1)
        .says("ok    t/real/a.grid")
        .says("FAIL  t/far/b.grid")
        .says("t/lost");
}

#[cfg(unix)]
#[test]
fn a_linked_script_has_golden_files_of_its_own_and_a_broken_one_fails() {
    let folder = Folder::new().with("a.grid", "print 1").with("b.out", "2");
    folder.shell("ln -s a.grid b.grid").exits(0);
    folder.run(&["test"]).tallies(1, 1);
    folder.shell("ln -s gone a.out").exits(0);
    folder
        .run(&["test", "a.grid"])
        .tallies(0, 1)
        .says("cannot read a.out");
}

#[test]
fn a_folder_of_a_scripts_name_holds_its_cases() {
    let folder = Folder::new()
        .with("s.grid", ECHO)
        .with("s/1.in", "1")
        .with("s/1.out", "1")
        .with("s/2.in", "2");
    folder.run(&["test", "--list"]).prints("s/1.in\ns/2.in\n");
    folder.run(&["test"]).tallies(1, 1);
    folder.run(&["test", "--filter", "1.in"]).tallies(1, 0);
    folder.run(&["test", "--junit", "s/1.out"]).exits(2);
    folder
        .run(&["test", "s.grid", "--bless"])
        .tallies(2, 0)
        .says("created s/2.out")
        .omits("s.out");

    folder.write(
        "s.grid",
        "let n = read_int(); print n\ntest \"first\" { expect n == 1 }",
    );
    folder
        .run(&["test", "--filter", "s.grid", "--bless"])
        .tallies(3, 0)
        .omits("s.out");
    folder.write("s.grid", "print 1 +");
    folder.run(&["test"]).tallies(0, 1);
}

#[test]
fn a_scripts_folder_may_hold_other_things() {
    let folder = Folder::new()
        .with("s.grid", "print 1")
        .with("s/levels/01", "#@$.#");
    let folder = folder
        .with("s/t.grid", ECHO)
        .with("s/t.in", "5")
        .with("s/t.out", "5");
    let folder = folder.with("s/t/1.in", "6").with("s/t/1.out", "6");
    folder
        .run(&["test"])
        .prints("ok    s/t.grid\nok    s/t/1.in\nok    s.grid\n\n3 passed, 0 failed\n");
}
