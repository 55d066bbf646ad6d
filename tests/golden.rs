//! Runs every script in `tests/golden/` and `scripts/` through `lagno test`, each as a test of its
//! own, and compares the drawn diagnostics with their snapshots. `BLESS=1 cargo test` rewrites what
//! is stale.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};

const ELSEWHERE: &str = "tests/golden/command_line";

const PRINTS_ONE: &str = concat!("'", env!("CARGO_BIN_EXE_lagno"), "' one.txt");

/// The codes that no script can cause by itself, each with arguments that do.
const COMMAND_LINES: [(&str, &[&str]); 7] = [
    (
        "same_inputs",
        &[
            "test",
            "one.txt",
            "--gen",
            "one.txt",
            "--runs",
            "3",
            "--against",
            PRINTS_ONE,
        ],
    ),
    ("hidden_ending", &["check", "ending.txt"]),
    ("stray_cell", &["check", "cell.txt"]),
    ("usage", &["explain", "no_flip"]),
    (
        "unwritable",
        &["-e", "place B at d3", "--svg", "missing/a.svg"],
    ),
    ("bad_record", &["import", "damaged.txt"]),
    ("interrupted", &["-e", "print 1; print read_int()"]),
];

fn main() {
    let mut trials = Vec::new();
    for script in ["tests/golden", "scripts"]
        .into_iter()
        .flat_map(|folder| scripts(Path::new(folder)))
    {
        let name = script.display().to_string();
        if script.with_extension("err").exists() {
            let script = script.clone();
            trials.push(Trial::test(format!("{name} as drawn"), move || {
                drawn(&script)
            }));
        }
        trials.push(Trial::test(name, move || passes(&script)));
    }
    for (code, args) in COMMAND_LINES
        .into_iter()
        .filter(|(code, _)| cfg!(unix) || *code != "interrupted")
    {
        trials.push(Trial::test(format!("{code} as drawn"), move || {
            command_line(code, args)
        }));
    }
    trials.push(Trial::test(
        "every code has a golden file",
        every_code_has_one,
    ));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn scripts(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut found: Vec<PathBuf> = entries
        .flat_map(|path| {
            if path.is_dir() {
                scripts(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    found.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "grid")
    });
    found.sort();
    found
}

fn lagno() -> Command {
    Command::new(env!("CARGO_BIN_EXE_lagno"))
}

fn is_blessing() -> bool {
    std::env::var_os("BLESS").is_some()
}

fn passes(script: &Path) -> Result<(), Failed> {
    let mut command = lagno();
    command
        .arg("test")
        .arg(script)
        .args(is_blessing().then_some("--bless"));
    let Output {
        status,
        stdout,
        stderr,
    } = command.output()?;
    if status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&[stdout, stderr].concat()).into())
    }
}

fn drawn(script: &Path) -> Result<(), Failed> {
    let input = fs::File::open(script.with_extension("in")).map_or(Stdio::null(), Stdio::from);
    let output = lagno()
        .current_dir(script.with_file_name(""))
        .arg(script.file_name().unwrap())
        .stdin(input)
        .output()?;
    matches_snapshot(&script.with_extension("drawn"), &output.stderr)
}

fn command_line(code: &str, args: &[&str]) -> Result<(), Failed> {
    let mut child = lagno()
        .current_dir(ELSEWHERE)
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let _open = child.stdin.take();
    if code == "interrupted" {
        // Once it has printed, it is waiting for input.
        child.stdout.as_mut().unwrap().read_exact(&mut [0])?;
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()?;
    }
    matches_snapshot(
        &Path::new(ELSEWHERE).join(code).with_extension("drawn"),
        &child.wait_with_output()?.stderr,
    )
}

fn matches_snapshot(path: &Path, actual: &[u8]) -> Result<(), Failed> {
    let actual = format!("{}\n", String::from_utf8_lossy(actual).trim_end());
    if is_blessing() {
        fs::write(path, &actual)?;
    }
    let snapshot = fs::read_to_string(path)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    if snapshot == actual {
        Ok(())
    } else {
        Err(format!(
            "{} holds\n{snapshot}\nbut this was drawn:\n{actual}",
            path.display()
        )
        .into())
    }
}

fn every_code_has_one() -> Result<(), Failed> {
    let list = String::from_utf8(lagno().arg("explain").output()?.stdout)?;
    let has_one = |code: &&str| {
        let files = [
            format!("tests/golden/diagnostics/{code}.err"),
            format!("{ELSEWHERE}/{code}.drawn"),
        ];
        files.iter().any(|file| {
            fs::read_to_string(file).is_ok_and(|golden| golden.contains(&format!("[{code}]")))
        })
    };
    let (covered, missing): (Vec<&str>, Vec<&str>) = list
        .lines()
        .filter_map(|line| line.split(' ').next())
        .partition(has_one);
    if missing.is_empty() && !covered.is_empty() {
        Ok(())
    } else {
        Err(format!("no golden file for {missing:?}").into())
    }
}
