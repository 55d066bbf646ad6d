//! `--cases`: one script on one of a judge's inputs.

use std::path::Path;

use super::trial::Trial;
use super::{Case, Failure, Findings, compare};
use crate::cli::args::TestArgs;
use crate::cli::context::Context;
use crate::cli::files;

pub(super) fn run(context: &Context, args: &TestArgs, script: &Path, input: &Path) -> Findings {
    let mut findings = Findings::default();
    let mut case = Case { file: files::name_of(input), ..Case::default() };
    let mut judge = || -> Result<(), Failure> {
        let answer = ["out", "ans", "OUT", "ANS"]
            .map(|extension| input.with_extension(extension))
            .into_iter()
            .find(|answer| answer.exists());
        let answer = answer.ok_or_else(|| Failure::saying("there is no .out or .ans file beside it\n".into()))?;
        let expected = compare::read_if_there(&answer)?.unwrap_or_default();
        let mut trial = Trial::new(context, script, &files::name_of(script), None)?;
        let run = trial.run_alone(files::read(input)?, args.coverage.then_some(&mut findings.coverage));
        case.time = run.time;
        match () {
            _ if run.failed => Err(Failure {
                diagnostics: run.diagnostics.last().cloned().into_iter().collect(),
                details: String::new(),
            }),
            _ if compare::same_to_a_judge(&expected, &run.output) => Ok(()),
            _ => Err(Failure::saying(compare::diff((&files::name_of(&answer), &expected), ("actual", &run.output)))),
        }
    };
    let failure = if args.list { None } else { judge().err() };
    findings.cases.push(Case { failure, ..case });
    findings
}
