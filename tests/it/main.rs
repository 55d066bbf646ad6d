//! The program and the library, from outside.

mod advice;
mod api;
mod arena;
mod boards;
mod cases;
mod checkers;
mod data;
mod defaults;
mod docs;
mod engines;
mod files;
mod flags;
mod fmt;
mod folder;
mod game;
mod import;
mod judges;
mod judging;
mod layers;
mod limits;
mod lsp;
mod play;
mod players;
mod properties;
mod puzzles;
mod records;
mod repl;
mod run;
mod runner;
#[cfg(unix)]
mod terminal;
mod thinking;
mod variants;
