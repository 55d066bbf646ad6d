//! A small language for games and puzzles on a grid, and its interpreter.
//!
//! A script describes a board, pieces, rules and moves. Each rule is written once; its legal moves, its effect and the
//! reason for a refusal all come from that text. That makes a script a readable oracle for an engine of your own:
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
//! The default `cli` feature is the `lagno` program. With `default-features = false` nothing touches a terminal, and a
//! script reaches only what its [`Host`] allows.

// Tests, traces, pictures and the REPL's questions are asked for by the program alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
mod assess;
mod budget;
mod bytecode;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod compile;
mod diagnostic;
mod editor;
mod encoding;
mod eval;
mod format;
mod grid;
mod host;
#[cfg(feature = "cli")]
mod import;
mod interpreter;
mod ir;
mod library;
mod limits;
mod manual;
mod notation;
mod ops;
#[cfg(feature = "page")]
mod page;
#[cfg(feature = "page")]
mod picture;
mod platform;
mod repl;
mod run;
mod search;
mod syntax;
mod text;
mod world;

/// The program's entry point. Not part of the API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use diagnostic::{Diagnostic, Severity};
/// The editor's questions, for the fuzzer. Not part of the API.
#[cfg(fuzzing)]
#[doc(hidden)]
pub use editor::probe::fuzz as fuzz_editor;
pub use host::{Capture, Host};
/// The importers, for the fuzzer. Not part of the API.
#[cfg(all(fuzzing, feature = "cli"))]
#[doc(hidden)]
pub use import::fuzz as fuzz_import;
pub use interpreter::{Canceller, Error, Interpreter, Move, Options, Outcome, Value};

/// The text of every script in the repository.
#[cfg(test)]
fn scripts() -> Vec<String> {
    let (mut found, mut pending) = (Vec::new(), ["scripts", "tests", "benches"].map(std::path::PathBuf::from).to_vec());
    while let Some(path) = pending.pop() {
        pending.extend(std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        if path.extension().is_some_and(|extension| extension == "grid") {
            found.push(encoding::decode(std::fs::read(path).unwrap()).0);
        }
    }
    found.sort();
    found
}

/// Property tests are the same on every run. `PROPTEST_CASES` asks for more of them.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
