//! Warnings, capped and counted.

use foldhash::HashMap;

use super::Shell;
use crate::base::diagnostic::{Code, Problem, SourceId, Span};
use crate::base::{limits, wording};

#[derive(Default)]
pub(super) struct Warnings {
    /// For each line that has warned: a place on it, how many warnings were shown, and how many
    /// only counted.
    lines: Vec<(Span, usize, u64)>,
    by_line: HashMap<(SourceId, usize), usize>,
    /// The latest place and its entry in `lines`, since a loop warns from one place again and
    /// again.
    latest: Option<(Span, usize)>,
    shown: usize,
    /// From lines that never had one shown.
    unseen: u64,
}

impl Shell<'_> {
    /// Counts a warning from this place, and says whether it is to be shown.
    #[inline]
    pub(super) fn admit_warning(&mut self, span: Span) -> bool {
        let at = match self.warnings.latest {
            Some((place, at)) if place == span => Some(at),
            _ => self.line_entry(span),
        };
        let warnings = &mut self.warnings;
        let Some((_, shown, counted)) = at.map(|at| &mut warnings.lines[at]) else {
            warnings.unseen += 1;
            return false;
        };
        let admitted =
            *shown < limits::REPEATED_WARNINGS.most && warnings.shown < limits::WARNINGS.most;
        *shown += usize::from(admitted);
        warnings.shown += usize::from(admitted);
        *counted += u64::from(!admitted);
        admitted
    }

    /// Counts a warning from the latest place, if no more from there will be shown. Says whether it
    /// has.
    #[inline]
    pub(super) fn count_unshown_warning(&mut self, span: Span) -> bool {
        let is_spent =
            |&(place, at): &(Span, usize)| place == span && self.warnings.lines[at].2 > 0;
        let latest = self.warnings.latest.filter(is_spent);
        latest
            .map(|(_, at)| self.warnings.lines[at].2 += 1)
            .is_some()
    }

    fn line_entry(&mut self, span: Span) -> Option<usize> {
        let warnings = &mut self.warnings;
        let line = (span.source, self.environment.sources.line_number(span));
        if !warnings.by_line.contains_key(&line) && warnings.shown < limits::WARNINGS.most {
            warnings.by_line.insert(line, warnings.lines.len());
            warnings.lines.push((span, 0, 0));
        }
        warnings.latest = warnings.by_line.get(&line).map(|&at| (span, at));
        warnings.latest.map(|latest| latest.1)
    }

    pub(super) fn warn(&mut self, problem: Problem) {
        let warning = problem.warning().resolve(self.environment.sources);
        match &mut self.test {
            Some(test) => test.diagnostics.push(warning),
            None => self.environment.host.warn(warning),
        }
    }

    /// Says how many warnings were not shown.
    pub(super) fn sum_up_warnings(&mut self) {
        let Warnings { lines, unseen, .. } = std::mem::take(&mut self.warnings);
        for (span, _, counted) in lines.into_iter().filter(|line| line.2 > 0) {
            self.warn(
                Problem::new(
                    Code::Repeated,
                    format!(
                        "{} from this line",
                        wording::counted(counted, "more warning")
                    ),
                )
                .at(span),
            );
        }
        if unseen > 0 {
            self.warn(Problem::new(
                Code::Repeated,
                format!(
                    "{} from other lines",
                    wording::counted(unseen, "more warning")
                ),
            ));
        }
    }
}
