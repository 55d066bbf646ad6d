//! The options that every command takes.

use std::time::Duration;

use clap::{Args, ValueEnum};

#[derive(Args, Clone)]
pub(crate) struct Global {
    /// Make a move that would be skipped with a warning an error; make `check` fail on any warning
    #[arg(long, global = true)]
    pub strict: bool,
    /// The seed of `random` and `simulate`, in place of the script's; the first seed of a stress
    /// test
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
    /// The most that may be used: `bytecode` compiles nothing; `evaluator` and `native` use no
    /// lanes, and make native code when it pays, or at once
    #[arg(long, global = true, default_value = "auto")]
    pub engine: EngineChoice,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum MessageFormat {
    Human,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum EngineChoice {
    Bytecode,
    Evaluator,
    Native,
    Portable,
    Avx2,
    Avx512,
    Auto,
}

/// As in a script, a negative seed stands for its 64 bits.
fn seed(text: &str) -> Result<u64, String> {
    text.parse()
        .or_else(|_| text.parse::<i64>().map(|seed| seed as u64))
        .map_err(|_| "give a whole number".into())
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text
        .split_once('=')
        .ok_or("give a name and a value, such as size=13")?;
    Ok((name.trim().into(), value.into()))
}

fn size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"].iter().position(|known| {
        ["", "B", "IB"]
            .iter()
            .any(|end| unit.to_uppercase() == format!("{known}{end}"))
    });
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024_f64.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "give a size such as 500M or 4G".into())
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    let time = text
        .strip_suffix('s')
        .unwrap_or(text)
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero())
        .ok_or_else(|| "give a number of seconds above 0, such as 10 or 0.5".into())
}
