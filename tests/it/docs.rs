//! Runs every example in the README and the manual. `BLESS=1 cargo test` rewrites what they are
//! said to print.
//!
//! Each page has a folder of its own, with a copy of `scripts/`. A block's first line says what it
//! is:
//!
//! - `grid`: a script, which must pass `lagno test`.
//! - `grid NAME` or `text NAME`: a file for later commands.
//! - `console`: commands after `$ `, each followed by all that it writes.
//! - `rust`: run as a doctest of the crate.
//! - `sh` and `text`: not run. They install or build the program, or are no example.
#![cfg(unix)]

use crate::folder::{Folder, project};

fn run_block(folder: &Folder, info: &str, body: &str) -> String {
    match info.split_once(' ').unwrap_or((info, "")) {
        ("grid", "") => {
            folder.write("example.grid", body);
            folder.run(&["test", "example.grid"]).exits(0);
            std::fs::remove_file(folder.path("example.grid")).unwrap();
        }
        ("console", _) => {
            let run = |line: &str| {
                format!(
                    "$ {line}\n{}\n",
                    folder.shell(&format!("{{ {line}\n}} 2>&1")).out
                )
            };
            return body
                .lines()
                .filter_map(|line| line.strip_prefix("$ "))
                .map(|line| run(line).trim_end().to_owned() + "\n")
                .collect();
        }
        ("sh" | "text" | "rust", "") => {}
        ("grid" | "text", name) => folder.write(name, body),
        _ => panic!("a block of the unknown kind {info:?}"),
    }
    body.into()
}

#[test]
fn every_example_prints_what_its_page_says() {
    let manual = std::fs::read_dir(project("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut examples = 0;
    for path in manual
        .chain([project("README.md").into()])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
    {
        let page = std::fs::read_to_string(&path).unwrap();
        let folder = Folder::new();
        folder
            .shell(&format!("cp -R '{}' scripts", project("scripts")))
            .exits(0);
        let part = |(n, part): (usize, &str)| match part.split_once('\n') {
            Some((info, body)) if n % 2 == 1 => {
                examples += 1;
                format!("{info}\n{}", run_block(&folder, info, body))
            }
            _ => part.into(),
        };
        let fresh = page
            .split("```")
            .enumerate()
            .map(part)
            .collect::<Vec<String>>()
            .join("```");
        if std::env::var_os("BLESS").is_some() && fresh != page {
            std::fs::write(&path, &fresh).unwrap();
        } else if let Some((said, actual)) = page
            .lines()
            .zip(fresh.lines())
            .find(|(said, actual)| said != actual)
        {
            panic!(
                "{} says {said:?} where the program gives {actual:?}",
                path.display()
            );
        }
    }
    assert!(examples > 20, "only {examples} blocks were found");
}

#[test]
fn the_picture_in_the_readme_is_what_the_program_draws() {
    let folder = Folder::new();
    folder
        .run(&[&project("scripts/examples/opening.grid"), "--svg", "a.svg"])
        .exits(0);
    if std::env::var_os("BLESS").is_some() {
        std::fs::copy(folder.path("a.svg"), project("docs/opening.svg")).unwrap();
    }
    assert_eq!(
        folder.read("a.svg"),
        std::fs::read_to_string(project("docs/opening.svg")).unwrap()
    );
}
