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
use std::path::PathBuf;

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
        // Python's own tests run those of its page.
        ("sh" | "text" | "rust" | "python", "") => {}
        ("grid" | "text", name) => folder.write(name, body),
        _ => panic!("a block of the unknown kind {info:?}"),
    }
    body.into()
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let folders = ["", "docs", "docs/guide", "docs/reference"].into_iter();
    let files = folders
        .flat_map(|folder| std::fs::read_dir(project(folder)).unwrap())
        .map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

fn assert_fresh(path: &str, fresh: &str) {
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(project(path), fresh).unwrap();
    }
    let written = std::fs::read_to_string(project(path)).unwrap_or_default();
    assert!(
        written == fresh,
        "{path} is stale: run `BLESS=1 cargo test`"
    );
}

#[test]
fn every_example_prints_what_its_page_says() {
    let mut examples = 0;
    for path in pages() {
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
    assert_fresh("docs/opening.svg", &folder.read("a.svg"));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose = text
            .split("```")
            .step_by(2)
            .flat_map(|part| part.split("](").skip(1));
        for link in prose
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.starts_with("https:"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{}: {link}",
                page.display()
            );
        }
    }
}

/// Each picture is of a game some way into random play, or of a puzzle as it starts.
#[test]
fn the_gallery_shows_the_library() {
    let folder = Folder::new();
    let mut entries = Vec::new();
    for line in folder.run(&["games"]).exits(0).out.lines() {
        let (game, summary) = line.split_once(' ').unwrap();
        let source = folder.run(&["games", game]).out;
        let opening = source
            .split("starts empty: try `")
            .nth(1)
            .and_then(|rest| rest.split('`').next());
        let moves = if source.contains("\nplayers ") || source.contains("chance rule") {
            "min(count(all) / 2, 30)"
        } else {
            "0"
        };
        // Not `think(0)`, whose choices may change with the compiler.
        let play = format!("repeat {moves} {{ if any(moves()) {{ play random(moves()) }} }}");
        folder
            .run(&[
                "-e",
                &format!("use {game}; {}\n{play}", opening.unwrap_or("")),
                "--svg",
                "a.svg",
            ])
            .exits(0);
        assert_fresh(
            &format!("docs/guide/gallery/{game}.svg"),
            &folder.read("a.svg"),
        );
        entries.push(format!(
            "<img src=\"gallery/{game}.svg\" width=\"220\" alt=\"{game}\"><br>**`{game}`**<br>{}",
            summary.trim()
        ));
    }
    let rows: String = entries
        .chunks(3)
        .map(|row| format!("| {} |\n", row.join(" | ")))
        .collect();
    let lead = "`lagno play NAME` plays one, `lagno games NAME` prints its rules, and `use NAME` starts a script from it.";
    let page = format!(
        "<!-- Generated by `BLESS=1 cargo test`. -->\n# The library\n\n{lead}\n\n| | | |\n|---|---|---|\n{rows}"
    );
    assert_fresh("docs/guide/gallery.md", &page);
}
