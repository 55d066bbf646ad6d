//! `--gen` and `--against`: looks for an input on which someone's program is wrong.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::contestant::{Contestant, Verdict, quote};
use super::report::Report;
use super::trial::Trial;
use super::{Case, Failure, Findings, compare};
use crate::cli::args::TestArgs;
use crate::cli::context::Context;
use crate::cli::files;
use crate::diagnostic::Problem;
use crate::run::Coverage;
use crate::text;

const RUNS: u64 = 200;

pub(super) fn run(
    context: &Context,
    args: &TestArgs,
    script: &Path,
    generator: &Path,
    program: &Contestant,
    report: &mut Report,
) -> Result<(), Problem> {
    let (stress, first) = (Stress { context, script, generator, program }, context.global.seed.unwrap_or(1));
    for seed in (0..args.runs.unwrap_or(RUNS)).map(|n| first.wrapping_add(n)).take_while(|_| !context.is_cancelled()) {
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
    program: &'s Contestant<'s>,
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

        let details = match self.program.judge(input.as_bytes(), &[reference.output.as_bytes()])? {
            Verdict::Accepted => return Ok(None),
            Verdict::Interrupted => return Ok(Some(Failure::saying("interrupted\n".into()))),
            Verdict::Rejected(details) => details,
        };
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
            if ["in", "out", "ans"].iter().all(|extension| path.with_extension(extension).symlink_metadata().is_err())
                && files::create(&path, input.as_bytes())?
                && files::create(&answer, expected.as_bytes())?
            {
                return Ok(path);
            }
        }
    }

    fn advice(&self, seed: u64, saved: &Path) -> String {
        let command = self.program.command();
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
