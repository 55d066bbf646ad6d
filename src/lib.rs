//! A small language for games and puzzles on a grid, and its interpreter.
//!
//! A script describes a board, pieces, rules and moves. Each rule is written once; its legal moves,
//! its effect and the reason for a refusal all come from that text. That makes a script a readable
//! oracle for an engine of your own:
//!
//! ```
//! use lagno::{Capture, Interpreter};
//!
//! let mut oracle = Interpreter::new(Capture::default());
//! oracle.run("game", "use lagno")?;
//! oracle.play_text("d3")?;
//!
//! let moves = oracle.moves()?;
//! assert_eq!(moves.iter().map(|one| one.short()).collect::<Vec<_>>(), ["c3", "e3", "c5"]);
//! assert_eq!(moves[0].to_string(), "place W at c3");
//!
//! // A refusal says why, and changes nothing.
//! let refused = oracle.play_text("d2").unwrap_err();
//! assert_eq!(refused.first().code(), "no_flips");
//! assert_eq!(refused.first().cells(), ["d2", "d3", "d4", "d5", "d6"]);
//!
//! oracle.play(&moves[0])?;
//! assert_eq!((oracle.piece_at(3, 3), oracle.mover()), (Some("W"), Some("B")));
//! assert_eq!(oracle.outcome()?, None);
//! oracle.undo()?;
//!
//! // Anything else is an expression away.
//! assert_eq!(oracle.eval("count(W)")?.as_int(), Some(1));
//! # Ok::<(), lagno::Error>(())
//! ```
//!
//! To hold many positions, or to step many games at once, start from a [`Game`].
//!
//! The default `cli` feature is the `lagno` program. With `default-features = false` nothing
//! touches a terminal, and a script reaches only what its [`Host`] allows.

// Tests, traces, pictures and the REPL's questions are asked for by the program alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod base;
#[cfg(feature = "cli")]
mod cli;
mod engine;
mod lang;
mod model;
mod script;
mod search;
mod tools;

pub use base::diagnostic::{Diagnostic, Severity};
/// The program's entry point, given its arguments. Not part of the API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use script::host::{Capture, Host};
pub use script::interpreter::{
    Batch, Canceller, Ended, Error, Game, Interpreter, Kind, Move, Options, Outcome, Plane, Script,
    State, Step, Symmetry, Value,
};
/// The editor's questions, for the fuzzer. Not part of the API.
#[cfg(fuzzing)]
#[doc(hidden)]
pub use tools::editor::probe::fuzz as fuzz_editor;
/// The importers, for the fuzzer. Not part of the API.
#[cfg(all(fuzzing, feature = "cli"))]
#[doc(hidden)]
pub use tools::import::fuzz as fuzz_import;

/// The manual's examples in Rust are run as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/reference/rust.md")]
struct Manual;

/// The text of every script in the repository.
#[cfg(test)]
fn scripts() -> Vec<String> {
    let mut found = Vec::new();
    let mut pending = ["scripts", "tests", "benches"]
        .map(std::path::PathBuf::from)
        .to_vec();
    while let Some(path) = pending.pop() {
        pending.extend(
            std::fs::read_dir(&path)
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().path()),
        );
        if path
            .extension()
            .is_some_and(|extension| extension == "grid")
        {
            found.push(base::encoding::decode(std::fs::read(path).unwrap()).0);
        }
    }
    found.sort();
    found
}

/// Property tests are the same on every run. `PROPTEST_CASES` asks for more of them.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
