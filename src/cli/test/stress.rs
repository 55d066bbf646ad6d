//! `--gen` and `--against`: looks for an input on which someone's program is wrong.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::child::{self, End, Finished};
use super::report::Report;
use super::trial::Trial;
use super::{Case, Failure, Findings, TIME_LIMIT, compare};
use crate::cli::args::TestArgs;
use crate::cli::context::Context;
use crate::cli::{files, usage};
use crate::diagnostic::Problem;
use crate::run::Coverage;
use crate::text;

const RUNS: u64 = 200;
/// How much more than the right answer a program may write before it is killed.
const FLOOD: usize = 16 << 20;

pub(super) fn run(
    context: &Context,
    args: &TestArgs,
    script: &Path,
    generator: &Path,
    command: &str,
    report: &mut Report,
) -> Result<(), Problem> {
    let words = shlex::split(command).filter(|words| !words.is_empty());
    let words = words.ok_or_else(|| {
        usage("--against needs a command, with its quotes closed").help("for example --against 'python3 mine.py'")
    })?;
    let stress = Stress { context, script, generator, words };
    for seed in (1..=args.runs.unwrap_or(RUNS)).take_while(|_| !context.is_cancelled()) {
        let (start, mut findings) = (Instant::now(), Findings::default());
        let failure = stress.try_seed(seed, args.coverage.then_some(&mut findings.coverage))?;
        let failed = failure.is_some();
        findings.cases.push(Case {
            file: files::name_of(generator),
            name: format!("seed {seed}"),
            failure,
            time: start.elapsed(),
        });
        report.add(findings);
        if failed {
            break;
        }
    }
    Ok(())
}

struct Stress<'s> {
    context: &'s Context,
    script: &'s Path,
    generator: &'s Path,
    words: Vec<String>,
}

impl Stress<'_> {
    fn try_seed(&self, seed: u64, coverage: Option<&mut Coverage>) -> Result<Option<Failure>, Problem> {
        let trial = |path, seed| Trial::new(self.context, path, &files::name_of(path), seed);
        let generated = trial(self.generator, Some(seed))?.run_alone(Vec::new(), None);
        if generated.failed {
            return Ok(Some(Failure {
                diagnostics: generated.diagnostics,
                details: "the generator failed, not the program\n".into(),
            }));
        }
        let input = generated.output;
        let reference = trial(self.script, None)?.run_alone(input.clone().into_bytes(), coverage);
        if reference.failed {
            let details = compare::section("the reference script failed, not the program, on this input", &input);
            return Ok(Some(Failure {
                diagnostics: reference.diagnostics.last().cloned().into_iter().collect(),
                details,
            }));
        }

        let time = self.context.global.timeout.unwrap_or(TIME_LIMIT);
        let finished = child::run(&self.words, input.clone(), time, FLOOD + reference.output.len(), || {
            self.context.is_cancelled()
        });
        let Finished { end, output, errors } = finished.map_err(|error| {
            usage(format!("cannot start `{}`: {}", self.words[0], error.kind()))
                .help("no shell runs it: write `./mine` for a program in this folder, and `sh -c '…'` for a pipeline")
        })?;
        let (output, errors) = (text::decode(output).0, text::decode(errors).0);
        let verdict = match end {
            End::Cancelled => return Ok(Some(Failure::saying("interrupted\n".into()))),
            End::Exited(status) if !status.success() => format!("crash: the program ended with {status}"),
            End::Exited(_) if compare::same_to_a_judge(&reference.output, &output) => return Ok(None),
            End::Exited(_) => "wrong answer".into(),
            End::TimedOut => format!("time-out: the program was killed after {} s (--timeout)", time.as_secs_f64()),
            End::Flooded => format!("output limit: the program was killed after writing more than {} MiB", FLOOD >> 20),
        };

        let mut details = format!("{verdict}\n");
        for (heading, text) in [("input", &input), ("expected", &reference.output), ("the program printed", &output)] {
            details += &compare::section(heading, text);
        }
        details.extend((!errors.is_empty()).then(|| compare::section("and on standard error", &errors)));
        Ok(Some(match self.save(seed, &input, &reference.output) {
            Ok(saved) => Failure::saying(details + &self.advice(seed, &saved)),
            Err(problem) => Failure { details, ..problem.into() },
        }))
    }

    /// Saves the input and its answer in the current folder, under a name that neither has yet.
    fn save(&self, seed: u64, input: &str, expected: &str) -> Result<PathBuf, Problem> {
        let stem = self.script.file_stem().unwrap_or_default().to_string_lossy();
        let mut copy = 0;
        loop {
            copy += 1;
            let path = PathBuf::from(format!(
                "{stem}-seed{seed}{}.in",
                if copy > 1 { format!("-{copy}") } else { String::new() }
            ));
            let answer = path.with_extension("out");
            if answer.symlink_metadata().is_err()
                && files::create(&path, input.as_bytes())?
                && files::create(&answer, expected.as_bytes())?
            {
                return Ok(path);
            }
        }
    }

    fn advice(&self, seed: u64, saved: &Path) -> String {
        let quote = |word: &str| shlex::try_quote(word).map(String::from).unwrap_or_default();
        let command = self.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        let (input, answer, generator) = (
            files::name_of(saved),
            files::name_of(&saved.with_extension("out")),
            quote(&files::name_of(self.generator)),
        );
        let advice = format!(
            "saved {input} and {answer}\nto reproduce it: {command} < {}\nthe input comes from: lagno run {generator} --seed {seed}\n",
            quote(&input)
        );
        text::printable(&advice)
    }
}
