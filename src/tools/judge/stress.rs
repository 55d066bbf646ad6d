//! `--gen` and `--against`: looks for an input on which someone's program is wrong, and then for a
//! smaller one.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::program::{CommandLine, quote};
use super::report::TestReport;
use super::shrink::{Experiment, Sample, shrink};
use super::tools::Generator;
use super::verdict::{FailureKind, Jury, Rejection};
use super::{Case, Failure, Findings, TestArgs};
use crate::base::diagnostic::{Code, Problem};
use crate::base::{escape, limits, wording};
use crate::script::run::{Choices, Coverage};
use crate::tools::system::files;
use crate::tools::system::status::ExitStatus;

const RUNS: u64 = 200;

pub(super) struct Stress<'s> {
    pub jury: &'s Jury<'s>,
    pub script: &'s Path,
    pub generator: &'s Generator<'s>,
    pub program: &'s CommandLine<'s>,
}

/// An input that fails.
struct Counterexample {
    input: Vec<u8>,
    /// The script's, if it got so far.
    answer: Option<String>,
    rejection: Rejection,
}

impl Stress<'_> {
    pub fn run(&self, args: &TestArgs, report: &mut TestReport) -> ExitStatus {
        let context = self.jury.context;
        let file = args
            .generator
            .as_deref()
            .map(files::name_of)
            .unwrap_or_default();
        let first = context.global.seed.unwrap_or(1);
        let mut seeds = (0..args.runs.unwrap_or(RUNS))
            .map(|n| first.wrapping_add(n))
            .take_while(|_| !context.is_cancelled());
        let mut inputs = HashSet::new();
        let mut passed = 0;
        while let Some(seed) = seeds.next() {
            let start = Instant::now();
            let mut findings = Findings::default();
            let sample = self.generator.generate(seed, Choices::default(), None);
            let generating = start.elapsed();
            let found = sample.map(|sample| {
                inputs.insert(inputs.hasher().hash_one(&sample.input));
                (
                    self.try_input(
                        &sample.input,
                        args.coverage.then_some(&mut findings.coverage),
                    ),
                    sample,
                )
            });
            let failure = match found {
                Ok((None, _)) => None,
                Err(rejection) | Ok((Some(Counterexample { rejection, .. }), _))
                    if rejection.kind == FailureKind::Usage =>
                {
                    for diagnostic in &rejection.failure.diagnostics {
                        context.report(diagnostic);
                    }
                    return ExitStatus::CouldNotStart;
                }
                Err(rejection) => Some(rejection.failure),
                Ok((Some(found), _)) if context.is_cancelled() => Some(found.rejection.failure),
                Ok((Some(found), _)) if args.no_shrink => {
                    Some(self.conclude(found, seed, &self.origin(seed)))
                }
                Ok((Some(found), sample)) => {
                    let (found, origin) = Shrinking::new(self, found, start.elapsed(), generating)
                        .run(seed, sample, &mut seeds);
                    Some(self.conclude(found, seed, &origin))
                }
            };
            let failed = failure.is_some();
            findings.cases.push(Case {
                file: file.clone(),
                name: format!("seed {seed}"),
                failure,
                time: start.elapsed(),
            });
            report.add(findings);
            if failed {
                break;
            }
            passed += 1;
        }
        if passed > 1 && (inputs.len() == 1 || inputs.len() * 4 <= passed) {
            let message = format!(
                "{passed} runs of the generator gave only {}",
                wording::counted(inputs.len(), "different input")
            );
            context.report_problem(Problem::new(Code::SameInputs, message).warning());
        }
        ExitStatus::Success
    }

    fn try_input(&self, input: &[u8], coverage: Option<&mut Coverage>) -> Option<Counterexample> {
        let found = |answer, rejection| Counterexample {
            input: input.into(),
            answer,
            rejection,
        };
        if let Err(mut rejection) = self.jury.validate(input) {
            if let FailureKind::Invalid(_) = rejection.kind {
                rejection
                    .failure
                    .details
                    .insert_str(0, "the generator failed, not the program\n");
            }
            return Some(found(None, rejection));
        }
        if let Some(interactor) = &self.jury.interactor {
            return interactor
                .judge(self.program, input, &mut Duration::default())
                .err()
                .map(|rejection| found(None, rejection));
        }
        match self.jury.run_script(self.script, input, coverage) {
            Ok(answer) => {
                let verdict = self.jury.judge(
                    self.program,
                    input,
                    Some(answer.as_bytes()),
                    &mut Duration::default(),
                );
                verdict
                    .err()
                    .map(|rejection| found(Some(answer), rejection))
            }
            Err(rejection) => Some(found(
                None,
                rejection.showing(
                    "the reference script failed, not the program, on this input",
                    input,
                ),
            )),
        }
    }

    fn origin(&self, seed: u64) -> String {
        format!("the input comes from: {}\n", self.generator.command(seed))
    }

    /// Saves an input that is valid, and says what to do with it.
    fn conclude(
        &self,
        Counterexample {
            input,
            answer,
            rejection,
        }: Counterexample,
        seed: u64,
        origin: &str,
    ) -> Failure {
        let Rejection { kind, mut failure } = rejection;
        let mut advice = String::new();
        let has_talked = self.jury.interactor.is_some() && !matches!(kind, FailureKind::Invalid(_));
        if answer.is_some() || has_talked || matches!(kind, FailureKind::Reference(_)) {
            match self.save(seed, &input, answer.as_deref()) {
                Ok(saved) if answer.is_some() => {
                    let input = files::name_of(&saved);
                    let answer = files::name_of(&saved.with_extension("out"));
                    advice += &format!(
                        "saved {input} and {answer}\nto reproduce it: {} < {}\n",
                        self.program.command(),
                        quote(&input)
                    );
                    advice += &self.jury.replay_advice(&saved);
                }
                Ok(saved) => {
                    advice += &format!(
                        "saved {}\n{}",
                        files::name_of(&saved),
                        self.jury.replay_advice(&saved)
                    )
                }
                Err(problem) => failure
                    .diagnostics
                    .extend(Failure::from(problem).diagnostics),
            }
        }
        failure.details += &escape::printable(&(advice + origin));
        failure
    }

    /// Saves the input and its answer in the current folder, under a name that neither has yet.
    fn save(&self, seed: u64, input: &[u8], answer: Option<&str>) -> Result<PathBuf, Problem> {
        let stem = self
            .script
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let mut copy = 0;
        loop {
            copy += 1;
            let path = PathBuf::from(format!(
                "{stem}-seed{seed}{}.in",
                if copy > 1 {
                    format!("-{copy}")
                } else {
                    String::new()
                }
            ));
            if ["in", "out", "ans"]
                .iter()
                .all(|extension| path.with_extension(extension).symlink_metadata().is_err())
                && files::create(&path, input)?
                && answer.map_or(Ok(true), |answer| {
                    files::create(&path.with_extension("out"), answer.as_bytes())
                })?
            {
                return Ok(path);
            }
        }
    }
}

/// The search for a smaller input that fails in the same way.
struct Shrinking<'s> {
    stress: &'s Stress<'s>,
    smallest: Counterexample,
    runs: usize,
    start: Instant,
    /// How long the first failure took. No run starts that would then end past the limit.
    pace: Duration,
    /// With altered choices a generator may never end.
    generating: Duration,
    progress: ProgressBar,
}

impl<'s> Shrinking<'s> {
    fn new(
        stress: &'s Stress<'s>,
        smallest: Counterexample,
        pace: Duration,
        generating: Duration,
    ) -> Self {
        let is_watched = !stress.jury.context.is_json() && std::io::stderr().is_terminal();
        let progress = if is_watched {
            ProgressBar::new_spinner()
        } else {
            ProgressBar::hidden()
        };
        let generating = (generating * 20).max(Duration::from_secs(1));
        Self {
            stress,
            smallest,
            runs: 0,
            start: Instant::now(),
            pace,
            generating,
            progress,
        }
    }

    fn same_failure(&mut self, input: &[u8]) -> Option<Counterexample> {
        self.runs += 1;
        let found = self
            .stress
            .try_input(input, None)
            .filter(|_| !self.stress.jury.context.is_cancelled());
        found.filter(|found| found.rejection.kind == self.smallest.rejection.kind)
    }

    /// Tries the other seeds whose inputs are smaller, and shrinks the best. Also says where the
    /// result comes from.
    fn run(
        mut self,
        first: u64,
        mut best: Sample,
        seeds: &mut dyn Iterator<Item = u64>,
    ) -> (Counterexample, String) {
        let mut seed = first;
        let length = best.input.len();
        let can_shrink = !best.choices.is_empty();
        // Shrinking gains more than other seeds do, so it gets most of the time.
        let time = Duration::from_secs(limits::SHRINKING_TIME.most as u64)
            / if can_shrink { 5 } else { 1 };
        for other in seeds.take(if can_shrink {
            RUNS as usize
        } else {
            usize::MAX
        }) {
            if self.is_spent() || self.start.elapsed() > time {
                break;
            }
            let sample = self.generate(Choices::default(), other);
            if let Some(sample) = sample
                .filter(|sample| sample.input.len() < best.input.len() && self.fails(&sample.input))
            {
                seed = other;
                best = sample;
            }
        }
        let unshrunk = best.input.clone();
        if can_shrink {
            shrink(&mut self, best);
        }
        self.progress.finish_and_clear();

        let mut origin = if self.smallest.input == unshrunk {
            self.stress.origin(seed)
        } else {
            String::new()
        };
        if self.smallest.input != unshrunk || seed != first {
            let now = self.smallest.input.len();
            let change = if now < length {
                format!("from {length} bytes to {now}")
            } else {
                "to plainer values".into()
            };
            origin += &format!("shrunk {change}; --no-shrink keeps the input of seed {first}\n");
        }
        if self.is_spent() && !self.stress.jury.context.is_cancelled() {
            let hint = if self.smallest.rejection.kind == FailureKind::TimeOut {
                "; a --timeout of a second gets further"
            } else {
                ""
            };
            origin += &format!(
                "shrinking stopped after {} in {} s, so a smaller input may fail too{hint}\n",
                wording::counted(self.runs, "run"),
                self.start.elapsed().as_secs()
            );
        }
        (self.smallest, origin)
    }
}

impl Experiment for Shrinking<'_> {
    fn generate(&mut self, choices: Choices, seed: u64) -> Option<Sample> {
        let length = self.smallest.input.len();
        let runs = wording::counted(self.runs, "run");
        self.progress.set_message(format!(
            "shrinking: {length} bytes after {runs} (Ctrl-C keeps the smallest so far)"
        ));
        self.stress
            .generator
            .generate(seed, choices, Some(self.generating))
            .ok()
    }

    fn fails(&mut self, input: &[u8]) -> bool {
        self.same_failure(input)
            .map(|found| self.smallest = found)
            .is_some()
    }

    fn would_fail(&mut self, input: &[u8]) -> bool {
        self.same_failure(input).is_some()
    }

    fn is_spent(&self) -> bool {
        self.runs >= limits::SHRINKING_RUNS.most
            || (self.start.elapsed() + self.pace).as_secs() >= limits::SHRINKING_TIME.most as u64
            || self.stress.jury.context.is_cancelled()
    }
}
