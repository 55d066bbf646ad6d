//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::search::Effort;
use crate::tools::import::Format;
use crate::tools::judge::TestArgs;
use crate::tools::system::options::{Global, seconds};

const EXAMPLES: &str = "\
Examples:
  lagno -e 'place B at d3; king move RT x5'    run a line, and show the board
  lagno judge.grid < input.txt                 run a script on some input
  lagno repl lagno                             explore a game of the library
  lagno play chess                             play one in the browser
  lagno assess game.grid                       find out whether a game is fair
  lagno test                                   run every test under this folder
  lagno explain no_flips                       read about a diagnostic

Exit status: 0 success; 1 the script ran and failed; 2 it could not start.
Ctrl-C, and a closed pipe that cuts a script off, end it by their signals.";

/// A small language for games and puzzles on a grid. With no arguments, opens the REPL.
#[derive(Parser)]
#[command(name = "lagno", version, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(
        flatten,
        next_help_heading = "Options for running scripts, and for messages"
    )]
    pub global: Global,
}

#[derive(Subcommand)]
pub(super) enum CliCommand {
    /// Run a script
    Run(RunArgs),
    /// Explore in a REPL
    Repl {
        /// A script, or the name of a game in the library
        #[arg(value_name = "FILE or GAME")]
        start: Option<String>,
        /// What the script and the entries read as their standard input
        #[arg(long, value_name = "FILE")]
        input: Option<PathBuf>,
        /// Start at this level, by its name or number [default: the first]
        #[arg(long, value_name = "LEVEL", requires = "start")]
        level: Option<String>,
        /// Let the computer move for this player
        #[arg(long, value_name = "PLAYER", value_delimiter = ',', requires = "start")]
        computer: Vec<String>,
        /// Show only what this player sees; in a puzzle, `solver`
        #[arg(long = "as", value_name = "PLAYER", requires = "start")]
        viewer: Option<String>,
        /// What the computer and `:hint` may spend on a move: a time such as 2s or 50ms, or a
        /// number of playouts [default: 1s]
        #[arg(long, value_name = "EFFORT")]
        thinking: Option<Effort>,
    },
    /// Play a game in the browser, and edit its rules
    Play {
        /// A script, or the name of a game in the library [default: lagno]
        #[arg(value_name = "FILE or GAME")]
        start: Option<String>,
        /// Start at this level, by its name or number [default: the first]
        #[arg(long, value_name = "LEVEL", requires = "start")]
        level: Option<String>,
        /// The port to listen on [default: any that is free]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        /// Only print the address
        #[arg(long)]
        no_open: bool,
    },
    /// Report how fair, long and deep a game is, or how sound and hard a puzzle's levels are
    Assess {
        /// A script, or the name of a game in the library
        #[arg(value_name = "FILE or GAME")]
        game: String,
        /// Assess only this level, by its name or number
        #[arg(long, value_name = "LEVEL")]
        level: Option<String>,
        /// About how long to take
        #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
        seconds: Duration,
    },
    /// Be an engine for a game on standard input and output, in UGI, UCI or GTP
    Engine {
        /// A script, or the name of a game in the library
        #[arg(value_name = "FILE or GAME")]
        game: String,
        /// For a move whose command sets no limit: a time such as 2s or 50ms, or a number of playouts
        #[arg(long, value_name = "EFFORT", default_value = "1s")]
        thinking: Effort,
    },
    /// Referee a match between two engines, or check an engine's legal moves
    Match(crate::tools::arena::MatchArgs),
    /// Report every syntax and type error, and warn of likely mistakes, without running
    Check {
        /// The scripts to check
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Put scripts in the one style
    Fmt {
        /// Scripts, folders to look for them in, or `-` for standard input [default: here]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Change nothing; print a diff, and fail if there is one
        #[arg(long)]
        check: bool,
    },
    /// Serve an editor, by the Language Server Protocol
    Lsp {
        /// Use standard input and output, as it always does; some editors pass this
        #[arg(long)]
        stdio: bool,
    },
    /// Run `test` blocks and golden files, judge cases, or a stress test
    Test(TestArgs),
    /// Print a script made from a file of games, positions, levels or patterns
    Import {
        /// The file, or `-` for standard input
        file: PathBuf,
        /// Set up only the Nth game, position, level or pattern, at the top level
        #[arg(long, value_name = "N")]
        pick: Option<usize>,
        /// Make each Sokoban level a `level`, to be played in order, and not a test
        #[arg(long, conflicts_with = "pick")]
        levels: bool,
        /// The format, if it is not to be told from the content
        #[arg(long, ignore_case = true)]
        format: Option<Format>,
    },
    /// List the library, or print the source of one game
    Games {
        /// The game to print
        name: Option<String>,
    },
    /// Explain a diagnostic code, or list them all
    Explain {
        /// A code such as `no_flips`
        code: Option<String>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Default, PartialEq)]
pub(super) struct RunArgs {
    /// The script to run, or `-` for standard input
    pub file: Option<PathBuf>,
    /// Run this code; if it prints nothing, show the final board
    #[arg(
        short = 'e',
        long = "eval",
        value_name = "CODE",
        conflicts_with = "file",
        allow_hyphen_values = true
    )]
    pub code: Option<String>,
    /// Read this file in place of standard input
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Show each command, what it changed and the board, on standard error
    #[arg(long)]
    pub trace: bool,
    /// Draw the final position
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Write a page that replays the run, even if the run fails
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Set up this level at the end of the run, by its name or number, for a picture
    #[arg(long, value_name = "LEVEL")]
    pub level: Option<String>,
    /// Draw only what this player sees; in a puzzle, `solver`
    #[arg(long = "as", value_name = "PLAYER", conflicts_with = "trace")]
    pub viewer: Option<String>,
}
