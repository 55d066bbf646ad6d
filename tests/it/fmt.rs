//! `lagno fmt`.

use crate::folder::{Folder, project};

#[test]
fn files_are_checked_or_replaced_and_a_broken_one_is_left_alone() {
    let folder = Folder::new()
        .with("a.grid", "print  1")
        .with("b/b.grid", "let  = 1")
        .with("b/c.grid", "print  2\n");
    folder
        .run(&["fmt", "--check", "a.grid"])
        .exits(1)
        .says("-print  1\n")
        .says("+print 1\n");
    assert_eq!(folder.read("a.grid"), "print  1");
    folder.run(&["fmt"]).exits(2).says("b.grid:1:").prints("");
    assert_eq!(
        ["a.grid", "b/b.grid", "b/c.grid"].map(|name| folder.read(name)),
        ["print 1\n", "let  = 1", "print 2\n"]
    );
    folder
        .run(&["fmt", "--check", "a.grid", "b/c.grid"])
        .exits(0)
        .prints("");
    folder
        .feed(&["fmt", "-"], "print  1")
        .exits(0)
        .prints("print 1\n");
    folder
        .feed(&["fmt", "-"], "print 1\n")
        .exits(0)
        .prints("print 1\n");
    folder.feed(&["fmt", "-"], "print (").exits(2).prints("");
    folder.run(&["fmt", "absent.grid"]).exits(2);
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let cases = [
        (
            utf16("print  \"돌\u{a0}\"\r\nprint 2"),
            utf16("print \"돌\u{a0}\"\r\nprint 2\r\n"),
        ),
        (
            b"print  1 # caf\xe9\r".to_vec(),
            b"print 1  # caf\xe9\r".to_vec(),
        ),
        ("\u{feff} print 1\n".into(), "\u{feff}print 1\n".into()),
    ];
    for (given, wanted) in cases {
        let folder = Folder::new().with("a.grid", given);
        folder.run(&["fmt"]).exits(0);
        assert_eq!(std::fs::read(folder.path("a.grid")).unwrap(), wanted);
    }
}

#[test]
fn the_shipped_scripts_are_in_the_style() {
    Folder::new()
        .run(&["fmt", "--check", &project("scripts")])
        .prints("")
        .exits(0);
}

#[test]
fn a_script_named_as_a_subcommand_is_run_by_run() {
    Folder::new()
        .with("fmt", "print  1")
        .run(&["run", "fmt"])
        .prints("1\n");
}
