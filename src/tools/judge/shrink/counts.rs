//! Taking things out of an input: the items of a list, and the rows and columns of a board.
//!
//! A choice is a count if, with it one lower, some call is made less often or has fewer values to
//! choose among. From how many there were and how many went, it follows whether they are a list,
//! rows, columns or a square.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Sample, Shrinker, halvings, starts};
use crate::base::diagnostic::Span;
use crate::script::run::Choice;

/// A call is taken to make no counts after so many of its choices were none.
const DOUBTS: usize = 4;

/// Items in rows, of which one fewer in the count costs a row, a column or both.
#[derive(Clone, Copy)]
struct Table {
    height: usize,
    width: usize,
    rows: bool,
    columns: bool,
}

/// So many rows and columns from these on, as far as a shape has them to lose.
#[derive(Clone, Copy)]
struct Cut {
    row: usize,
    column: usize,
    size: usize,
}

/// How many items or values there are, and how many go when the count is one lower.
#[derive(Clone, Copy)]
struct Loss {
    total: usize,
    lost: usize,
}

impl Loss {
    /// Rows and columns lose alike, so the caller tries both.
    fn shape(self, by_columns: bool) -> Table {
        let Self { total, lost } = self;
        let is_side = |height: &usize| height * (lost + 1 - height) == total;
        match (2..lost.min(total.isqrt() + 1)).find(is_side) {
            Some(height) => Table {
                height,
                width: total / height,
                rows: true,
                columns: true,
            },
            None if by_columns && total % lost == 0 => Table {
                height: lost,
                width: total / lost,
                rows: false,
                columns: true,
            },
            None => Table {
                height: total.div_ceil(lost),
                width: lost,
                rows: true,
                columns: false,
            },
        }
    }
}

impl Table {
    /// Where an item comes to stand, or the one after it, and whether it is kept.
    fn after(self, cut: Cut, index: usize) -> (usize, bool) {
        let along = |at: usize, from: usize, is_cut: bool| {
            if is_cut {
                (
                    at - at.saturating_sub(from).min(cut.size),
                    !(from..from + cut.size).contains(&at),
                )
            } else {
                (at, true)
            }
        };
        let row = along(index / self.width, cut.row, self.rows);
        let column = along(index % self.width, cut.column, self.columns);
        let width = self
            .width
            .saturating_sub(if self.columns { cut.size } else { 0 });
        (row.0 * width + column.0, row.1 && column.1)
    }

    fn cuts(self, size: usize) -> Vec<Cut> {
        let lines = if self.rows { self.height } else { self.width };
        let mut cuts: Vec<Cut> = starts(lines, size)
            .map(|at| Cut {
                row: at,
                column: at,
                size,
            })
            .collect();
        if self.rows && self.columns {
            let [row, column] = [self.height, self.width].map(|lines| lines.saturating_sub(size));
            cuts.extend([
                Cut {
                    row,
                    column: 0,
                    size,
                },
                Cut {
                    row: 0,
                    column,
                    size,
                },
            ]);
        }
        cuts
    }
}

/// What hangs on a count.
#[derive(Default)]
struct Dependents {
    /// For each loop, the choices of each of its rounds.
    loops: Vec<(Vec<Range<usize>>, Loss)>,
    /// The calls that choose among fewer values, as for a cell of the board.
    ranges: Vec<(Span, Loss)>,
}

/// The rounds of the loop that makes a call, within a part of a record: from each of its choices to
/// the next.
fn rounds(record: &[Choice], within: Range<usize>, site: Span) -> Vec<Range<usize>> {
    let places: Vec<usize> = within
        .clone()
        .filter(|&at| record[at].site == site)
        .collect();
    let Some((&first, &last)) = places.first().zip(places.last()) else {
        return Vec::new();
    };
    let inner: HashSet<Span> = record[first..=last]
        .iter()
        .map(|choice| choice.site)
        .collect();
    let end = (last..within.end)
        .find(|&at| !inner.contains(&record[at].site))
        .unwrap_or(within.end);
    places
        .iter()
        .zip(places[1..].iter().chain([&end]))
        .map(|(&from, &to)| from..to)
        .collect()
}

impl Dependents {
    /// `fewer` was made with the choice `at` one lower.
    fn of(record: &[Choice], at: usize, fewer: &Sample) -> Self {
        // For each call: how often it is made after the count, and among how many values at first.
        let census = |record: &[Choice]| {
            let mut calls = HashMap::<Span, (usize, u128)>::new();
            for choice in record.iter().skip(at + 1) {
                calls.entry(choice.site).or_insert((0, choice.among)).0 += 1;
            }
            calls
        };
        let before = census(record);
        let after = census(&fewer.choices);
        // A count inside a loop counts only as far as the next, unless one function makes every
        // choice.
        let next = (at + 1..record.len()).find(|&next| record[next].site == record[at].site);
        let end = next.filter(|&next| next > at + 1).unwrap_or(record.len());
        let mut counted = Self::default();
        let mut seen = HashSet::new();
        let mut covered = at;
        for (place, &Choice { site, .. }) in record.iter().enumerate().take(end).skip(at + 1) {
            if !seen.insert(site) {
                continue;
            }
            let (calls, among) = before[&site];
            let now = after.get(&site).copied();
            if let lost @ 1.. = calls.saturating_sub(now.map_or(0, |now| now.0))
                && place >= covered
            {
                let rounds = rounds(record, place..end, site);
                covered = rounds.last().map_or(covered, |last| last.end);
                let total = rounds.len();
                counted.loops.push((
                    rounds,
                    Loss {
                        total,
                        lost: lost.min(total),
                    },
                ));
            }
            if let Some((_, now)) = now.filter(|now| now.1 < among && among < 1 << 24) {
                counted.ranges.push((
                    site,
                    Loss {
                        total: among as usize,
                        lost: (among - now) as usize,
                    },
                ));
            }
        }
        counted
    }

    fn first(&self) -> Option<Loss> {
        self.loops
            .iter()
            .map(|one| one.1)
            .chain(self.ranges.iter().map(|one| one.1))
            .next()
    }

    /// With `follows`, a choice among what is cut goes on meaning the same one.
    fn cut(
        &self,
        record: &[Choice],
        at: usize,
        cut: Cut,
        by_columns: bool,
        follows: bool,
    ) -> Vec<Choice> {
        let mut kept: Vec<Option<Choice>> = record.iter().copied().map(Some).collect();
        kept[at] = Some(Choice {
            value: record[at].value - record[at].value.signum() * cut.size as i128,
            ..record[at]
        });
        for (rounds, loss) in &self.loops {
            let shape = loss.shape(by_columns);
            let lost = rounds
                .iter()
                .enumerate()
                .filter(|(index, _)| !shape.after(cut, *index).1);
            for (_, round) in lost {
                kept[round.clone()].fill(None);
            }
        }
        for (site, loss) in self.ranges.iter().filter(|_| follows) {
            let shape = loss.shape(by_columns);
            let own = kept[at + 1..]
                .iter_mut()
                .flatten()
                .filter(|choice| choice.site == *site && choice.value > 0);
            for choice in own {
                choice.value = shape.after(cut, choice.value as usize).0 as i128;
            }
        }
        kept.into_iter().flatten().collect()
    }
}

impl Shrinker<'_> {
    pub(super) fn lower_counts(&mut self) {
        let mut at = 0;
        let mut doubts = HashMap::<Span, usize>::new();
        while let Some(&choice) = self
            .best
            .choices
            .get(at)
            .filter(|_| !self.subject.is_spent())
        {
            let doubts = doubts.entry(choice.site).or_default();
            if choice.value != 0 && *doubts < DOUBTS && !self.lower_count(at) {
                *doubts += 1;
            }
            at += 1;
        }
    }

    /// Says whether the choice is a count.
    fn lower_count(&mut self, at: usize) -> bool {
        let mut most = usize::MAX;
        let mut is_count = false;
        while let Some(choice) = self
            .best
            .choices
            .get(at)
            .copied()
            .filter(|choice| choice.value != 0)
        {
            let record = self.best.choices.clone();
            let mut lower = self.best.choices.clone();
            lower[at].value -= choice.value.signum();
            let Some(fewer) = self.replay(&lower) else {
                break;
            };
            let counted = Dependents::of(&record, at, &fewer);
            let Some(loss) = counted.first() else { break };
            is_count = true;
            let mut cuts_by = |size: usize| {
                [false, true].into_iter().any(|by_columns| {
                    let ways = if counted.ranges.is_empty() {
                        &[false][..]
                    } else {
                        &[true, false]
                    };
                    loss.shape(by_columns).cuts(size).into_iter().any(|cut| {
                        ways.iter().any(|&follows| {
                            !self.subject.is_spent()
                                && self.attempt(&counted.cut(&record, at, cut, by_columns, follows))
                        })
                    })
                })
            };
            // Larger cuts than the last have failed, and are left for the next round.
            let size = most
                .min(loss.total)
                .min(choice.value.unsigned_abs().try_into().unwrap_or(usize::MAX));
            match halvings(size).find(|&size| cuts_by(size)) {
                Some(size) => most = size,
                None => break,
            }
        }
        is_count
    }

    /// Takes out rounds of a loop that has no count, and goes on for as long as its own choices
    /// say.
    pub(super) fn drop_items(&mut self) {
        for site in self.best.sites() {
            let all = |best: &Sample| rounds(&best.choices, 0..best.choices.len(), site);
            for size in halvings(all(&self.best).len().saturating_sub(1)) {
                for start in starts(all(&self.best).len(), size) {
                    if self.subject.is_spent() {
                        return;
                    }
                    let rounds = all(&self.best);
                    let Some(last) = rounds.get(start + size - 1) else {
                        continue;
                    };
                    let mut record = self.best.choices.clone();
                    record.drain(rounds[start].start..last.end);
                    let sample = self
                        .replay(&record)
                        .filter(|sample| sample.choices.len() < self.best.choices.len());
                    sample.map(|sample| self.consider(sample));
                }
            }
        }
    }
}
