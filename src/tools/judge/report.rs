//! What `lagno test` says: a line for each case, the failures, coverage, the tally and JUnit XML.

use std::collections::{HashMap, HashSet};
use std::io;
use std::time::Duration;

use super::{Case, Failure, Findings, TestArgs};
use crate::base::ansi::paint;
use crate::base::escape::{self, escaped};
use crate::script::run::Coverage;
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::tools::system::status::ExitStatus;

pub(super) struct TestReport<'r> {
    context: &'r Context,
    args: &'r TestArgs,
    color: bool,
    cases: Vec<Case>,
    coverage: Coverage,
    slowest: Option<(Duration, String)>,
    status: ExitStatus,
}

impl Case {
    fn title(&self) -> String {
        let title = if self.name.is_empty() {
            self.file.clone()
        } else {
            format!("{}: {}", self.file, self.name)
        };
        escape::printable(&title.replace('\n', " "))
    }
}

impl Failure {
    fn draw(&self, color: bool) -> String {
        let line = |line: &str| match line.chars().next() {
            Some('-') => paint(color, "31", line) + "\n",
            Some('+') => paint(color, "32", line) + "\n",
            _ => format!("{line}\n"),
        };
        self.diagnostics
            .iter()
            .map(|diagnostic| diagnostic.draw(color))
            .chain(self.details.lines().map(line))
            .collect()
    }
}

impl<'r> TestReport<'r> {
    pub fn new(context: &'r Context, args: &'r TestArgs) -> Self {
        Self {
            context,
            args,
            color: context.colors(&io::stdout()),
            cases: Vec::new(),
            coverage: Coverage::default(),
            slowest: None,
            status: ExitStatus::Success,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cases.is_empty()
    }

    fn print(&mut self, text: &str) {
        if self.status == ExitStatus::Success {
            self.status = self.context.print(text);
        }
    }

    pub fn add(&mut self, findings: Findings) {
        let line = |case: &Case| match case.failure {
            _ if self.args.list => format!("{}\n", case.title()),
            Some(_) => format!("{}  {}\n", paint(self.color, "1;31", "FAIL"), case.title()),
            // Two hundred seeds that pass are not news.
            None if self.args.generator.is_some() => String::new(),
            None => format!("{}    {}\n", paint(self.color, "32", "ok"), case.title()),
        };
        let changes = findings.changes.iter().map(|change| {
            format!(
                "{} {}\n",
                paint(self.color, "33", "bless"),
                escape::printable(change)
            )
        });
        let lines: String = changes.chain(findings.cases.iter().map(line)).collect();
        self.print(&lines);
        self.cases.extend(findings.cases);
        self.coverage.merge(findings.coverage);
        self.slowest = self.slowest.take().max(findings.slowest);
    }

    pub fn finish(mut self) -> ExitStatus {
        if self.args.list {
            return self.status;
        }
        // A report of the cases that were reached must not read as a pass.
        if self.context.is_cancelled() && self.cases.iter().all(|case| case.failure.is_none()) {
            let failure = Some(Failure::saying("interrupted\n".into()));
            self.cases.push(Case {
                file: "the remaining cases".into(),
                failure,
                ..Case::default()
            });
        }
        let mut out = String::new();
        let mut failed = 0;
        for (case, failure) in self
            .cases
            .iter()
            .filter_map(|case| Some((case, case.failure.as_ref()?)))
        {
            failed += 1;
            out += &format!(
                "\n{}\n",
                paint(self.color, "1", &format!("---- {}", case.title()))
            );
            if self.context.is_json() {
                for diagnostic in &failure.diagnostics {
                    self.context.report(diagnostic);
                }
                out += &failure.details;
            } else {
                out += &failure.draw(self.color);
            }
        }
        if self.args.coverage {
            out.push_str(&self.coverage());
        }
        if let Some((time, case)) = &self.slowest {
            out += &escape::printable(&format!("\nslowest: {case}, {:.3} s\n", time.as_secs_f64()));
        }
        out += if self.context.is_cancelled() {
            "\ninterrupted: the remaining cases were not run\n"
        } else {
            ""
        };
        self.print(&format!(
            "{out}\n{} passed, {failed} failed\n",
            self.cases.len() - failed
        ));
        if let Some(Err(problem)) = self
            .args
            .junit
            .as_ref()
            .map(|path| files::replace(path, self.junit().as_bytes()))
        {
            self.context.report_problem(problem);
            return ExitStatus::Failure;
        }
        if failed > 0 {
            ExitStatus::Failure
        } else {
            self.status
        }
    }

    fn coverage(&self) -> String {
        let missed: Vec<_> = self
            .coverage
            .sites
            .iter()
            .filter(|(_, reached)| !**reached)
            .map(|(site, _)| site)
            .collect();
        let total = self.coverage.sites.len();
        let mut out = format!(
            "\ncoverage: the tests reach {} of the {total} ways that the rules can go\n",
            total - missed.len()
        );
        for sites in
            missed.chunk_by(|a, b| (&a.file, a.line, &a.code) == (&b.file, b.line, &b.code))
        {
            let line = sites[0]
                .line
                .map_or(String::new(), |line| format!(":{line}"));
            out += &format!("{}{line}: {}\n", sites[0].file, sites[0].code);
            for site in sites {
                out += &format!("    {}\n", site.unreached());
            }
        }
        escape::printable(&out)
    }

    fn junit(&self) -> String {
        let counts = |cases: &[Case]| {
            let seconds: f64 = cases.iter().map(|case| case.time.as_secs_f64()).sum();
            format!(
                r#"tests="{}" failures="{}" time="{seconds:.3}""#,
                cases.len(),
                cases.iter().filter(|case| case.failure.is_some()).count()
            )
        };
        let mut xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n",
            counts(&self.cases)
        );
        for suite in self.cases.chunk_by(|a, b| a.file == b.file) {
            let file = escaped(&suite[0].file);
            xml += &format!("  <testsuite name=\"{file}\" {}>\n", counts(suite));
            // Readers keep one case of each name, so a second could hide the failure of the first.
            let mut taken = HashSet::new();
            let mut copies = HashMap::<String, usize>::new();
            for case in suite {
                let own = if case.name.is_empty() {
                    file.clone()
                } else {
                    escaped(&case.name.replace('\n', " "))
                };
                let numbered = |n| {
                    if n == 1 {
                        own.clone()
                    } else {
                        format!("{own} ({n})")
                    }
                };
                let copy = copies.entry(own.clone()).or_default();
                *copy += 1;
                let name = (*copy..)
                    .map(numbered)
                    .find(|name| taken.insert(name.clone()))
                    .unwrap_or_default();
                xml += &format!(
                    "    <testcase classname=\"{file}\" name=\"{name}\" time=\"{:.3}\"",
                    case.time.as_secs_f64()
                );
                xml += &case.failure.as_ref().map_or("/>\n".into(), |failure| {
                    let message = failure
                        .diagnostics
                        .last()
                        .map_or(failure.details.lines().next().unwrap_or(""), |last| {
                            last.message()
                        });
                    format!(
                        ">\n      <failure message=\"{}\">{}</failure>\n    </testcase>\n",
                        escaped(message),
                        escaped(&failure.draw(false))
                    )
                });
            }
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}
