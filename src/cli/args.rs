//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::import::Format;
use crate::search::Effort;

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
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten, next_help_heading = "Options for running scripts, and for messages")]
    pub global: Global,
}

#[derive(Subcommand)]
pub(super) enum Command {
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
        /// Let the computer move for this player
        #[arg(long, value_name = "PLAYER", value_delimiter = ',', requires = "start")]
        computer: Vec<String>,
        /// What the computer and `:hint` may spend on a move: a time such as 2s or 50ms, or a number of playouts [default: 1s]
        #[arg(long, value_name = "EFFORT")]
        thinking: Option<Effort>,
    },
    /// Play a game in the browser, and edit its rules
    Play {
        /// A script, or the name of a game in the library [default: lagno]
        #[arg(value_name = "FILE or GAME")]
        start: Option<String>,
        /// The port to listen on [default: any that is free]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        /// Only print the address
        #[arg(long)]
        no_open: bool,
    },
    /// Play a game many times, and report how fair, long and deep it is
    Assess {
        /// A script, or the name of a game in the library
        #[arg(value_name = "FILE or GAME")]
        game: String,
        /// About how long to take
        #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
        seconds: Duration,
    },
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
    /// Print a script made from a file of Othello, Sokoban or Life
    Import {
        /// The file, or `-` for standard input
        file: PathBuf,
        /// Set up only the Nth game, position, level or pattern, at the top level
        #[arg(long, value_name = "N")]
        pick: Option<usize>,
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
    #[arg(short = 'e', long = "eval", value_name = "CODE", conflicts_with = "file", allow_hyphen_values = true)]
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
}

#[derive(Args)]
pub(super) struct TestArgs {
    /// Scripts, or folders to look for them in [default: here]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Run only the cases whose name or file holds this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Name the cases without running them
    #[arg(long, conflicts_with_all = ["bless", "coverage", "junit", "against"])]
    pub list: bool,
    /// Rewrite stale golden files and the diagrams and tables of `expect`; with --cases, write the missing answers
    #[arg(long)]
    pub bless: bool,
    /// List the branches and refusals of the rules that no test reached
    #[arg(long)]
    pub coverage: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Run one script, or the program of --against, on each input of a folder, such as NAME.in with NAME.ans or NAME.out
    #[arg(long, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// A script or a command that prints a random input, for a stress test; a command gets the seed as {seed}, or last
    #[arg(long = "gen", value_name = "FILE or CMD", requires = "against", conflicts_with_all = ["cases", "bless", "list", "filter"])]
    pub generator: Option<PathBuf>,
    /// The program to try with --gen or --cases: split as a shell would split it, but run without one
    #[arg(long, value_name = "CMD")]
    pub against: Option<String>,
    /// How many inputs to generate [default: 200]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub runs: Option<u64>,
    /// Keep the first input that fails, and look for no smaller one
    #[arg(long)]
    pub no_shrink: bool,
    /// A script or a command that reads each input first, and fails if it is not valid
    #[arg(long, value_name = "FILE or CMD", conflicts_with = "list")]
    pub validate: Option<PathBuf>,
    /// A script or a testlib command that judges each output, where several may be right
    #[arg(long, value_name = "FILE or CMD", conflicts_with = "list")]
    pub checker: Option<PathBuf>,
}

impl TestArgs {
    /// What `--gen`, `--validate` and `--checker` give.
    pub fn tools(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.generator, &self.validate, &self.checker].into_iter().flatten()
    }
}

#[derive(Args, Clone)]
pub(super) struct Global {
    /// Make a move that would be skipped with a warning an error; make `check` fail on any warning
    #[arg(long, global = true)]
    pub strict: bool,
    /// The seed of `random` and `simulate`, in place of the script's; the first seed of a stress test
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true, value_parser = seed)]
    pub seed: Option<u64>,
    /// Give an `option` of the script, or of a file that it uses, this value
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// When to use colour; `auto` respects NO_COLOR, CLICOLOR and CLICOLOR_FORCE
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: clap::ColorChoice,
    /// How diagnostics are written; `json` is one object a line
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Threads for searches and tests [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Stop after this many steps: rounds of loops, calls, commands and positions searched
    #[arg(long, global = true, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Stop past this much memory, such as 500M or 4G
    #[arg(long, global = true, value_name = "SIZE", default_value = "2G", value_parser = size)]
    pub max_memory: u64,
    /// Stop after this long [default: never; 60 for each test case]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// After each search, say which path ran, why, and at what rate
    #[arg(long, global = true)]
    pub stats: bool,
    /// The most that a search may use; `evaluator` compiles nothing
    #[arg(long, global = true, default_value = "auto")]
    pub engine: Engine,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum MessageFormat {
    Human,
    Json,
}

/// The slowest first.
#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Engine {
    Evaluator,
    Portable,
    Avx2,
    Avx512,
    Auto,
}

/// As in a script, a negative seed stands for its 64 bits.
fn seed(text: &str) -> Result<u64, String> {
    text.parse().or_else(|_| text.parse::<i64>().map(|seed| seed as u64)).map_err(|_| "give a whole number".into())
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("give a name and a value, such as size=13")?;
    Ok((name.trim().into(), value.into()))
}

fn size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|known| ["", "B", "IB"].iter().any(|end| unit.to_uppercase() == format!("{known}{end}")));
    let bytes =
        number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024_f64.powi(power as i32));
    bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes as u64).ok_or_else(|| "give a size such as 500M or 4G".into())
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text
        .strip_suffix('s')
        .unwrap_or(text)
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "give a number of seconds above 0, such as 10 or 0.5".into())
}
