//! Each flag acts, or is a usage error.

use crate::folder::Folder;

#[test]
fn a_flag_that_would_do_nothing_is_a_usage_error() {
    let folder = Folder::new()
        .with("a.grid", "print 1")
        .with("c/1.in", "")
        .with("c/1.out", "1")
        .with("g.txt", "f5");
    let idle = [
        "check a.grid",
        "import g.txt",
        "games",
        "explain",
        "completions bash",
        "test --list",
        "test --cases c --against true",
    ];
    for command in idle {
        for flag in [
            "--seed 1",
            "--max-steps 9",
            "--max-memory 2G",
            "--stats",
            "--engine auto",
        ] {
            for line in [format!("{command} {flag}"), format!("{flag} {command}")] {
                folder
                    .run(&line.split(' ').collect::<Vec<_>>())
                    .exits(2)
                    .says("does nothing");
            }
        }
    }
    for line in [
        "--cases c --runs 3",
        "--bless --against true",
        "--filter a --against true",
        "--cases c --against true --coverage",
        "--cases c --junit c/1.out",
    ] {
        folder
            .run(&format!("test a.grid {line}").split(' ').collect::<Vec<_>>())
            .exits(2);
    }
}

#[test]
fn an_unknown_subcommand_is_named() {
    let folder = Folder::new().with("a.grid", "");
    for line in ["tset a.grid", "--strict tset --bless", "tset"] {
        folder
            .run(&line.split(' ').collect::<Vec<_>>())
            .exits(2)
            .says("did you mean `test`?");
    }
    folder.run(&["test", "--blss"]).exits(2).says("--bless");
}

#[cfg(target_os = "linux")]
#[test]
fn colour_follows_the_flag_and_then_the_environment() {
    let folder = Folder::new();
    for (line, colored) in [
        ("CLICOLOR_FORCE=1 lagno -e 'print 1 / 0'", true),
        ("CLICOLOR_FORCE=1 NO_COLOR=1 lagno -e 'print 1 / 0'", false),
        ("CLICOLOR_FORCE=1 lagno --color never --help", false),
        ("CLICOLOR_FORCE=1 lagno test --help --color=never", false),
        ("lagno --color always --help", true),
    ] {
        let ran = folder.shell(&format!("unset NO_COLOR; {line} 2>&1"));
        assert_eq!(ran.out.contains('\x1b'), colored, "{line}");
    }
    folder
        .shell("lagno --help > /dev/full")
        .exits(1)
        .says("cannot write standard output");
}

#[cfg(unix)]
#[test]
fn a_program_runs_on_the_cases_and_is_held_to_the_jury_and_to_its_bytes() {
    let folder = Folder::new()
        .with("a.grid", "print read_line()")
        .with("c/1.in", "1 2\n")
        .with("c/1.ans", "1 2\r\n");
    let folder = folder.with("c/1.out", "stale").with("c/2.in", "3\n");
    folder
        .run(&["test", "a.grid", "--cases", "c", "--against", "cat"])
        .tallies(2, 0);
    folder
        .run(&["test", "--cases", "c", "--against", "cat"])
        .tallies(1, 1)
        .says("no .out or .ans");
    folder
        .run(&["test", "a.grid", "--cases", "c", "--against", "./missing"])
        .tallies(0, 2)
        .says("cannot start");
    for wrong in [
        r"1\302\2402\n",
        r"\357\273\2771 2\n",
        r"1 2\302\240\n",
        r"\377\3761\0 \0002\0",
    ] {
        let program = format!("printf '{wrong}'");
        folder
            .run(&[
                "test",
                "--cases",
                "c",
                "--filter",
                "1",
                "--against",
                &program,
            ])
            .tallies(0, 1)
            .says("byte for byte");
    }
}

#[cfg(unix)]
#[test]
fn a_stress_test_starts_at_the_seed() {
    let folder = Folder::new().with("a.grid", "print 1");
    folder
        .run(&[
            "test",
            "a.grid",
            "--gen",
            "a.grid",
            "--against",
            "echo 0",
            "--seed",
            "500",
        ])
        .says("a-seed500.in");
}
