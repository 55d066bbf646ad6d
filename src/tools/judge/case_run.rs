//! A script, or someone's program, on one of a judge's inputs.

use std::time::{Duration, Instant};

use super::cases::{CaseFiles, JudgeCase};
use super::verdict::{FailureKind, Judgement, Jury, Rejection};
use super::{Case, Failure, Findings, TestArgs, compare, suite};
use crate::base::diagnostic::Problem;
use crate::base::{encoding, escape};
use crate::tools::system::files;

const NO_INPUT: &str =
    "this is an answer with no input\nput its input back, or move it out of the folder of cases\n";

pub(super) fn run(jury: &Jury, args: &TestArgs, entry: &CaseFiles) -> Findings {
    let mut findings = Findings::default();
    let start = Instant::now();
    let failure =
        match entry {
            _ if args.list => None,
            CaseFiles::LoneAnswer(_) => Some(Failure::saying(NO_INPUT.into())),
            CaseFiles::BrokenLink(link) => Some(suite::broken_link(link).into()),
            CaseFiles::Case(case) => judge(jury, args, case, &mut findings).err().map(
                |Rejection { kind, mut failure }| {
                    if matches!(kind, FailureKind::Wrong | FailureKind::Reference(_)) {
                        failure.details += &jury.replay_advice(&case.input);
                    }
                    failure
                },
            ),
        };
    findings.cases.push(Case {
        file: files::name_of(entry.file()),
        failure,
        time: start.elapsed(),
        ..Case::default()
    });
    findings
}

/// With a program, or with `--bless`, the script gives the answers that the folder lacks.
fn judge(jury: &Jury, args: &TestArgs, case: &JudgeCase, findings: &mut Findings) -> Judgement {
    let input = files::read(&case.input)?;
    jury.validate(&input)?;
    if let Some((interactor, program)) = jury.interactor.as_ref().zip(jury.program.as_ref()) {
        let mut time = Duration::ZERO;
        let verdict = interactor.judge(program, &input, &mut time);
        findings.slowest = (!time.is_zero()).then(|| (time, files::name_of(&case.input)));
        return verdict;
    }
    let needs_answer = jury
        .checker
        .as_ref()
        .is_none_or(|checker| checker.needs_answer);
    let mut answer = case
        .has_answer
        .then(|| files::read(&case.answer))
        .transpose()?;
    let runs_script = jury.program.is_none() || (answer.is_none() && (needs_answer || args.bless));
    let coverage = args.coverage.then_some(&mut findings.coverage);
    let own = jury
        .script
        .filter(|_| runs_script)
        .map(|script| jury.run_script(script, &input, coverage))
        .transpose()?;
    if let Some(own) = own
        .as_ref()
        .filter(|_| answer.is_none() && (args.bless || jury.program.is_some()))
    {
        answer = Some(own.clone().into_bytes());
        if args.bless {
            jury.checker
                .iter()
                .try_for_each(|checker| checker.check_own_answer(&input, own.as_bytes()))?;
            findings.changes.extend(write_answer(case, own)?);
        }
    }
    if answer.is_none() && needs_answer {
        return Err(no_answer(case));
    }

    if let Some(program) = &jury.program {
        let mut time = Duration::ZERO;
        let verdict = jury.judge(program, &input, answer.as_deref(), &mut time);
        findings.slowest = (!time.is_zero()).then(|| (time, files::name_of(&case.input)));
        return verdict;
    }
    let own = own.unwrap_or_default();
    if let Some(checker) = &jury.checker {
        let verdict = checker.check(&input, own.as_bytes(), answer.as_deref());
        return verdict
            .map_err(|rejection| rejection.showing("the script printed", own.as_bytes()));
    }
    let expected = encoding::decode(answer.unwrap_or_default()).0;
    if compare::same_to_a_judge(
        expected.as_bytes(),
        &jury.leniency.reconciled(&expected, own.clone().into()),
    ) {
        return Ok(());
    }
    Err(Rejection::new(
        FailureKind::Wrong,
        None,
        compare::diff((&files::name_of(&case.answer), &expected), ("actual", &own)),
    ))
}

/// Says so, unless an answer has appeared meanwhile.
fn write_answer(case: &JudgeCase, answer: &str) -> Result<Option<String>, Problem> {
    let name = files::name_of(&case.answer);
    std::fs::create_dir_all(case.answer.with_file_name(""))
        .map_err(|error| Problem::unwritable(&name, &error))?;
    Ok(files::create(&case.answer, answer.as_bytes())?.then(|| format!("created {name}")))
}

fn no_answer(case: &JudgeCase) -> Rejection {
    let missing = if case.answer == case.input.with_extension("out") {
        "there is no .out or .ans file beside it".into()
    } else {
        escape::printable(&format!("there is no {}", files::name_of(&case.answer)))
    };
    Rejection::new(
        FailureKind::Usage,
        None,
        format!("{missing}\n--bless writes one from the script\n"),
    )
}
