//! `--cases`: a script, or someone's program, on one of a judge's inputs.

use std::path::Path;
use std::time::Instant;

use super::contestant::{Contestant, Verdict};
use super::trial::Trial;
use super::{Case, Failure, Findings, compare};
use crate::cli::args::TestArgs;
use crate::cli::context::Context;
use crate::cli::files;
use crate::run::Coverage;
use crate::text;

/// A jury writes `.ans`. Beside one, `.out` is only what some program printed.
const ANSWERS: [&str; 4] = ["ans", "ANS", "out", "OUT"];

/// With a program, the script gives the answers that the folder lacks.
pub(super) struct Judge<'j> {
    pub context: &'j Context,
    pub args: &'j TestArgs,
    pub script: Option<&'j Path>,
    pub program: Option<&'j Contestant<'j>>,
}

impl Judge<'_> {
    pub fn run(&self, input: &Path) -> Findings {
        let (mut findings, start) = (Findings::default(), Instant::now());
        let coverage = self.args.coverage.then_some(&mut findings.coverage);
        let failure = if self.args.list { None } else { self.judge(input, coverage).err() };
        findings.cases.push(Case { file: files::name_of(input), failure, time: start.elapsed(), ..Case::default() });
        findings
    }

    fn judge(&self, input: &Path, coverage: Option<&mut Coverage>) -> Result<(), Failure> {
        let answer = ANSWERS
            .map(|extension| input.with_extension(extension))
            .into_iter()
            .find(|answer| answer.symlink_metadata().is_ok());
        let (input, answer) = (files::read(input)?, answer.as_deref());
        let raw = match answer {
            Some(answer) => files::read(answer)?,
            None if self.program.is_some() => self.output_of_script(&input, None)?.into_bytes(),
            None => return Err(no_answer()),
        };
        let expected = text::decode(raw.clone()).0;
        if let Some(program) = self.program {
            return match program.judge(&input, &[expected.as_bytes(), &raw])? {
                Verdict::Accepted => Ok(()),
                Verdict::Interrupted => Err(Failure::saying("interrupted\n".into())),
                Verdict::Rejected(details) => Err(Failure::saying(details)),
            };
        }
        let output = self.output_of_script(&input, coverage)?;
        if compare::same_to_a_judge(expected.as_bytes(), output.as_bytes()) {
            return Ok(());
        }
        let name = answer.map(files::name_of).unwrap_or_default();
        Err(Failure::saying(compare::diff((&name, &expected), ("actual", &output))))
    }

    fn output_of_script(&self, input: &[u8], coverage: Option<&mut Coverage>) -> Result<String, Failure> {
        let script = self.script.ok_or_else(no_answer)?;
        let run = Trial::new(self.context, script, &files::name_of(script), None)?.run_alone(input.to_vec(), coverage);
        if run.failed {
            return Err(Failure {
                diagnostics: run.diagnostics.last().cloned().into_iter().collect(),
                details: String::new(),
            });
        }
        Ok(run.output)
    }
}

fn no_answer() -> Failure {
    Failure::saying("there is no .out or .ans file beside it\n".into())
}
