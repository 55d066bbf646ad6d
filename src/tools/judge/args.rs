//! What is to be tested, and how.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub(crate) struct TestArgs {
    /// Scripts, or folders to look for them in [default: here]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Run only the cases whose name or file holds this text
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Name the cases without running them
    #[arg(long, conflicts_with_all = ["bless", "coverage", "junit", "against"])]
    pub list: bool,
    /// Rewrite stale golden files and the diagrams and tables of `expect`; with --cases, write the
    /// missing answers
    #[arg(long)]
    pub bless: bool,
    /// List the branches and refusals of the rules that no test reached
    #[arg(long)]
    pub coverage: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Run one script, or the program of --against, on each input of a folder, such as NAME.in with
    /// NAME.ans or NAME.out
    #[arg(long, value_name = "DIR")]
    pub cases: Option<PathBuf>,
    /// A script or a command that prints a random input, for a stress test; a command gets the seed
    /// as {seed}, or last
    #[arg(long = "gen", value_name = "FILE or CMD", requires = "against", conflicts_with_all = ["cases", "bless", "list", "filter"])]
    pub generator: Option<PathBuf>,
    /// The program to try with --gen or --cases: split as a shell would split it, but run without
    /// one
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
    /// A script or a command that judges each output, where several may be right
    #[arg(long, value_name = "FILE or CMD", conflicts_with = "list")]
    pub checker: Option<PathBuf>,
    /// Let a number differ from the answer's by so much, absolutely or relatively
    #[arg(long, value_name = "ERROR", value_parser = tolerance, conflicts_with_all = ["checker", "list"])]
    pub tolerance: Option<f64>,
    /// Whose ways to keep in calling a checker or a validator, and in comparing without one [default: testlib]
    #[arg(long, value_name = "SYSTEM", conflicts_with = "list")]
    pub judge: Option<Convention>,
    /// A script that talks with the program of --against, and judges it
    #[arg(long, value_name = "FILE", requires = "against", conflicts_with_all = ["checker", "tolerance", "bless"])]
    pub interactor: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Default, clap::ValueEnum)]
pub(crate) enum Convention {
    #[default]
    Testlib,
    Kattis,
    Cms,
}

fn tolerance(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|error| (0.0..f64::INFINITY).contains(error))
        .ok_or_else(|| "give a number from 0, such as 1e-6".into())
}

impl TestArgs {
    /// What `--gen`, `--validate`, `--checker` and `--interactor` give.
    pub fn tools(&self) -> impl Iterator<Item = &PathBuf> {
        [
            &self.generator,
            &self.validate,
            &self.checker,
            &self.interactor,
        ]
        .into_iter()
        .flatten()
    }
}
