//! Scripts and input as people save them, and files that cannot be written.

use crate::folder::{Folder, project};

/// The same text in every form that must read alike.
pub fn forms(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |order: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(order).collect();
    let crlf = text.replace('\n', "\r\n");
    let mut forms = vec![
        utf16(u16::to_le_bytes, &format!("\u{feff}{crlf}")),
        utf16(u16::to_be_bytes, &format!("\u{feff}{text}")),
    ];
    let plain = [
        format!("\u{feff}{text}"),
        crlf,
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n"),
        text.replace(' ', "\u{a0}"),
        text.trim_end().into(),
    ];
    forms.extend(plain.map(String::into_bytes));
    forms
}

#[test]
fn a_script_reads_the_same_in_every_form() {
    let script = "# 돌\nuse tic_tac_toe\nsetup \"\"\"\n  X . .\n  . O .\n  . . X\n  \"\"\"\nprint \"a b\", count(X) +\n  1\n";
    for form in forms(script).into_iter().chain([script
        .replace(' ', "\t")
        .replace("a\tb", "a b")
        .into_bytes()])
    {
        assert_eq!(
            Folder::new()
                .with("a.grid", form)
                .run(&["a.grid"])
                .prints("a b 3\n")
                .err,
            ""
        );
    }
}

#[test]
fn input_reads_the_same_in_every_form() {
    let board = format!(
        "{}. . . W B . . .\n. . . B W . . .\n{}",
        ". . . . . . . .\n".repeat(3),
        ". . . . . . . .\n".repeat(3)
    );
    for (judge, input, answer) in [
        ("king", "C3 D4 3\nRT\nb\nR\n", "E3\nE5\n"),
        ("lagno", &board, "1\n"),
    ] {
        for form in forms(input) {
            Folder::new()
                .feed(&[&project(&format!("scripts/judge/{judge}.grid"))], form)
                .prints(answer);
        }
    }
}

#[test]
fn utf16_without_a_mark_is_refused_by_name() {
    let cause = "UTF-16 with no byte-order mark";
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = "print 1 # 돌\n".encode_utf16().flat_map(order).collect();
        let folder = Folder::new()
            .with("a.grid", &bytes)
            .with("b.grid", "print 1")
            .with("b.out", &bytes);
        folder.run(&["a.grid"]).exits(2).says(cause);
        folder.run(&["-e", "use \"a.grid\""]).exits(2).says(cause);
        folder
            .run(&["-e", "print file(\"a.grid\")"])
            .exits(1)
            .says(cause);
        folder
            .feed(&["-e", "print read_line()"], &bytes)
            .exits(1)
            .says(cause);
        folder.feed(&["repl"], &bytes).says(cause);
        folder.run(&["import", "a.grid"]).exits(2).says(cause);
        folder.run(&["fmt", "a.grid"]).exits(2).says(cause);
        folder.run(&["test", "b.grid"]).says(cause);
    }
}

#[test]
fn a_guessed_encoding_is_named() {
    for (scheme, words, name) in [
        (encoding_rs::EUC_KR, "입력을 읽는다", "CP949"),
        (encoding_rs::SHIFT_JIS, "これは短い問題です。", "Shift_JIS"),
        (encoding_rs::GBK, "检查棋盘规则", "GBK"),
    ] {
        let folder = Folder::new().with("a.grid", scheme.encode(&format!("print \"{words}\"")).0);
        folder
            .run(&["a.grid"])
            .prints(&format!("{words}\n"))
            .says(&format!("read as {name}"));
    }
    Folder::new()
        .feed(&["-e", "print read_word()"], b"d\xe9part\n")
        .prints("départ\n")
        .says("read as Windows-1252");
}

#[test]
fn a_read_only_file_is_left_whole() {
    let folder = Folder::new().with("a.svg", "old");
    let mut permissions = folder.path("a.svg").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("a.svg"), permissions).unwrap();
    folder
        .run(&["-e", "place B at d3", "--svg", "a.svg"])
        .exits(1)
        .says("unwritable");
    assert_eq!(folder.read("a.svg"), "old");
}

#[cfg(target_os = "linux")]
#[test]
fn a_replaced_file_keeps_its_mode_and_attributes() {
    let folder = Folder::new().with("a.grid", "print  1");
    // Not every file system has them.
    let has_attributes = xattr::set(folder.path("a.grid"), "user.note", b"kept").is_ok();
    folder
        .shell("chmod 640 a.grid; lagno fmt a.grid >/dev/null; cat a.grid; stat -c %a a.grid")
        .prints("print 1\n640\n");
    if has_attributes {
        assert_eq!(
            xattr::get(folder.path("a.grid"), "user.note")
                .unwrap()
                .unwrap(),
            b"kept"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn another_users_file_is_written_only_with_leave_and_stays_theirs() {
    let folder = Folder::new();
    // Only root can set this up.
    if folder
        .shell("setpriv --reuid 1001 --regid 1001 --groups 2000 true")
        .status
        != Some(0)
    {
        return;
    }
    folder
        .shell("chmod 755 .; cp \"$(command -v lagno)\" .; mkdir -m 777 open; mkdir -m 1777 sticky; mkdir -m 755 shut")
        .exits(0);
    let as_user = "setpriv --reuid 1001 --regid 1001 --groups 2000 ./lagno";
    for (name, owner, mode, text) in [
        ("open/a.grid", "1002:2000", "644", "print  1"),
        ("open/b.grid", "1001:2000", "464", "print  1"),
        ("open/c.grid", "1002:2000", "664", "print 1\n"),
        ("open/d.grid", "1001:2000", "640", "print 1\n"),
        ("open/e.grid", "1001:3000", "640", "print 1\n"),
        ("sticky/a.grid", "1002:2000", "664", "print 1\n"),
        ("shut/a.grid", "1001:1001", "644", "print 1\n"),
    ] {
        folder.write(name, "print  1");
        let ran = folder.shell(&format!(
            "chown {owner} {name}; chmod {mode} {name}; {as_user} fmt {name}"
        ));
        assert_eq!(
            (folder.read(name).as_str(), ran.err.contains("unwritable")),
            (text, text == "print  1"),
            "{name}"
        );
        folder
            .shell(&format!("stat -c '%u:%g %a' {name}"))
            .prints(&format!("{owner} {mode}\n"));
    }
    folder.shell("mv open/c.grid open/c.html").exits(0);
    folder
        .shell(&format!(
            "trap '' XFSZ; ulimit -f 1; {as_user} -e 'print 1' --html open/c.html"
        ))
        .exits(1);
    assert_eq!(folder.read("open/c.html"), "print 1\n");
    folder.shell("ls -A open | wc -l").prints("5\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_runs_out_of_room_is_an_error_and_leaves_the_old_file() {
    let folder = Folder::new().with("a.html", "old");
    folder
        .shell("trap '' XFSZ; ulimit -f 1; lagno -e 'print 1' --html a.html")
        .exits(1)
        .says("unwritable");
    assert_eq!(folder.read("a.html"), "old");
    folder
        .shell("lagno -e 'print 1' > /dev/full")
        .exits(1)
        .says("cannot write standard output");
}

#[cfg(target_os = "linux")]
#[test]
fn links_and_devices_are_written_through() {
    let folder = Folder::new()
        .with("log", "earlier\n")
        .with("third", "earlier\n");
    folder.shell("lagno -e 'print 42' --svg /dev/stdout >> log; lagno -e 'print 1' --svg /dev/fd/3 3>> third").exits(0);
    assert!(
        folder.read("log").starts_with("earlier\n42\n<svg")
            && folder.read("third").starts_with("earlier\n<svg")
    );
    folder
        .shell("{ lagno -e 'print 42' --svg /dev/stdout; echo later; } > log")
        .exits(0);
    assert!(
        folder.read("log").starts_with("42\n<svg")
            && folder.read("log").ends_with("</svg>\nlater\n")
    );

    folder
        .shell("umask 022; ln -s real.svg link.svg; ln -s real.grid link.grid; ln -s loop loop")
        .exits(0);
    folder
        .shell("umask 022; lagno -e 'print 1' --svg link.svg; echo ':save link.grid' | lagno repl")
        .exits(0);
    folder
        .shell("stat -c '%F %a' link.svg real.svg real.grid")
        .prints("symbolic link 777\nregular file 644\nregular file 644\n");
    folder
        .run(&["-e", "print 1", "--svg", "loop"])
        .exits(1)
        .says("circle");
    folder
        .run(&["-e", "print 1", "--svg", "link.svg", "--html", "./real.svg"])
        .exits(2)
        .says("one file");
    folder
        .run(&["-e", "use \"real.grid\"", "--svg", "real.grid"])
        .exits(2)
        .says("over the script");
}

#[cfg(unix)]
#[test]
fn nothing_that_a_run_reads_is_written_over() {
    let folder = Folder::new().with("data", "1\n").with("c/1.in", "");
    folder
        .run(&["-e", "print file(\"data\")", "--svg", "data"])
        .exits(1)
        .says("has read it");
    folder
        .shell("lagno -e 'print read_int()' --html data < data")
        .exits(2)
        .says("standard input");
    folder
        .run(&[
            "test",
            "--cases",
            "c",
            "--against",
            "cat ./data",
            "--junit",
            "data",
        ])
        .exits(2);
    assert_eq!(folder.read("data"), "1\n");
}
