//! The pages of the manual that come from the tables. `BLESS=1 cargo test` writes them.

use clap::CommandFactory;

use super::args::Cli;
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::lang::check::BUILT_IN_PHRASES;
use crate::lang::ir::SIGNATURES;
use crate::tools::manual::demonstrate;

fn assert_fresh(page: &str, title: &str, body: &str) {
    let path = format!("{}/docs/reference/{page}", env!("CARGO_MANIFEST_DIR"));
    let fresh =
        format!("<!-- Generated from the source by `BLESS=1 cargo test`. -->\n# {title}\n\n{body}");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let written = std::fs::read_to_string(&path)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    assert!(
        written == fresh,
        "docs/reference/{page} is stale: run `BLESS=1 cargo test`"
    );
}

#[test]
fn built_ins() {
    let mut body = "A script's own names shadow all of these. Wherever `cells` is wanted, a piece, a mark, a cell or a list of cells will do; \
        wherever `[dir]` is, one direction will. The directions themselves are `R L T B RT LT RB LB` and `right left up down`.\n\n\
        ## Commands\n\n| Phrase | Meaning |\n|---|---|\n"
        .to_owned();
    for phrase in &BUILT_IN_PHRASES {
        body += &format!("| `{}` | {} |\n", phrase.usage(), phrase.doc);
    }
    let mut described: Vec<_> = SIGNATURES
        .iter()
        .filter(|row| !row.doc.is_empty())
        .collect();
    described.sort_by_key(|row| (row.group, row.name));
    for group in described.chunk_by(|a, b| a.group == b.group) {
        body += &format!(
            "\n## {:?}\n\n| Name | Meaning |\n|---|---|\n",
            group[0].group
        );
        for rows in group
            .iter()
            .map(|row| crate::lang::ir::Signature::named(row.name))
        {
            body += &format!(
                "| {} | {} |\n",
                rows.iter()
                    .map(|row| format!("`{row}`"))
                    .collect::<Vec<_>>()
                    .join("<br>"),
                rows[0].doc
            );
        }
    }
    assert_fresh("built-ins.md", "Built-ins", &body);
}

#[test]
fn diagnostics() {
    let mut body = "Every diagnostic has one of these codes, and a code keeps its meaning in every release. `lagno explain CODE` shows one \
        with an example. A *refusal* changes nothing, and is what `try`, `else skip`, `legal` and `expect refused` catch.\n\n\
        With `--message-format json` each diagnostic is one line on standard error: an object with `code`, `severity`, `message`, `file`, \
        `line`, `column` (in characters, from 1; null where there is no place), `cells`, `notes` and `help`. `--trace`, `--stats` and `debug` then \
        write objects with the one key `trace`, `stats` or `debug`.\n\n| Code | Meaning | What to do |\n|---|---|---|\n"
        .to_owned();
    for code in Code::ALL {
        body += &format!(
            "| `{}` | {} | {} |\n",
            code.name(),
            code.meaning(),
            code.help()
        );
    }
    assert_fresh("diagnostics.md", "Diagnostics", &body);
}

#[test]
fn command_line() {
    let block = |command: &mut clap::Command| {
        let help: String = command
            .render_help()
            .to_string()
            .lines()
            .map(|line| format!("{}\n", line.trim_end()))
            .collect();
        format!("```text\n{help}```\n")
    };
    let mut body = block(&mut Cli::command());
    for command in Cli::command().get_subcommands() {
        let name = format!("lagno {}", command.get_name());
        body += &format!(
            "\n## {name}\n\n{}",
            block(&mut command.clone().bin_name(&name).disable_help_flag(true))
        );
    }
    assert_fresh("command-line.md", "The command line", &body);
}

#[test]
fn limits() {
    let mut body = "Three limits are yours to set. Passing one is an `out_of_budget` error that names its flag; a search that is stopped says \
        how far it got, and never gives an answer.\n\n| Flag | Default | What it counts |\n|---|---|---|\n\
        | `--max-steps N` | none | Rounds of loops, calls, commands and positions searched. How many a script takes may change between releases. |\n\
        | `--max-memory SIZE` | 2 GiB | The growth of the whole process while the script runs. Cases that `lagno test` runs side by side share it. If the system refuses memory sooner, the error says so. |\n\
        | `--timeout SECONDS` | none; 60 for each test case | Time on the clock, waiting for input included. |\n\n\
        The rest are fixed. Passing one is a `limit` error, unless the table says otherwise.\n\n| Limit | At most | |\n|---|--:|---|\n"
        .to_owned();
    for limit in limits::ALL {
        body += &format!("| {} | {} | {} |\n", limit.name, limit.most, limit.unit);
    }
    assert_fresh("limits.md", "Limits", &body);
}

#[test]
fn every_example_gives_its_code() {
    for (code, example) in Code::ALL
        .iter()
        .filter_map(|&code| Some((code, code.example()?)))
    {
        assert!(
            demonstrate(code, example).contains(&format!("[{}]", code.name())),
            "{example}"
        );
    }
}
