//! Taking things out of an input by choosing otherwise, where a larger choice may give the smaller
//! input: the coin that says whether an item is printed, or a count that is subtracted.

use std::collections::HashSet;

use super::values::{FEW_CHOICES, FEW_VALUES};
use super::{Sample, Shrinker, halvings, starts};
use crate::base::diagnostic::Span;
use crate::script::run::Choice;

/// A call, and how many values it chooses among. The latter tells apart the uses of one function.
type Draw = (Span, u128);

fn draw(choice: &Choice) -> Draw {
    (choice.site, choice.among)
}

fn with_value(record: &[Choice], places: &[usize], value: i128) -> Vec<Choice> {
    let mut record = record.to_vec();
    for &at in places {
        record[at].value = value;
    }
    record
}

/// Every value if they are few, or else the simplest and both ends. One that is out of range is
/// played as the end.
fn alternatives(among: u128) -> Vec<i128> {
    let most = among as i128 - 1;
    if among <= FEW_VALUES {
        (0..=most).chain(-most..0).collect()
    } else {
        vec![0, most, -most]
    }
}

impl Sample {
    fn places_of_draw(&self, wanted: Draw) -> Vec<usize> {
        (0..self.choices.len())
            .filter(|&at| draw(&self.choices[at]) == wanted)
            .collect()
    }
}

impl Shrinker<'_> {
    pub(super) fn filter_out(&mut self) {
        let mut seen = HashSet::new();
        let draws: Vec<Draw> = self
            .best
            .choices
            .iter()
            .map(draw)
            .filter(|&draw| seen.insert(draw))
            .collect();
        for draw in draws {
            if self.subject.is_spent() {
                return;
            }
            for value in alternatives(draw.1) {
                self.spread(draw, value);
            }
            self.raise(draw);
        }
    }

    /// Gives a value to as many of a draw's choices as can take it, if that is a way to shorten the
    /// input.
    fn spread(&mut self, draw: Draw, value: i128) {
        let places = self.best.places_of_draw(draw);
        let everywhere = self.replay(&with_value(&self.best.choices, &places, value));
        if everywhere.is_some_and(|sample| sample.input.len() >= self.best.input.len()) {
            return;
        }
        for size in halvings(places.len()) {
            for start in starts(places.len(), size) {
                if self.subject.is_spent() {
                    return;
                }
                if let Some(places) = self.best.places_of_draw(draw).get(start..start + size) {
                    self.shorten(places, value);
                }
            }
        }
    }

    /// Raises a choice that is made only once, by ever smaller steps.
    fn raise(&mut self, draw: Draw) {
        for step in halvings(draw.1.try_into().unwrap_or(usize::MAX)) {
            if let [at] = self.best.places_of_draw(draw)[..] {
                self.shorten(&[at], self.best.choices[at].value + step as i128);
            }
        }
    }

    /// Tries a value in some places, if the input is shorter for it.
    fn shorten(&mut self, places: &[usize], value: i128) {
        let record = with_value(&self.best.choices, places, value);
        if record == self.best.choices {
            return;
        }
        let Some(sample) = self
            .replay(&record)
            .filter(|sample| sample.input.len() < self.best.input.len())
        else {
            return;
        };
        // A call that is now made less often has lost its last choices, and not those of the items
        // that went.
        let losses: Vec<(Vec<usize>, usize)> = (self.best.sites().into_iter())
            .map(|site| (self.best.places_of(site), sample.places_of(site).len()))
            .filter(|(before, now)| (1..before.len()).contains(now))
            .map(|(before, now)| {
                (
                    before
                        .iter()
                        .copied()
                        .filter(|&at| at > places[0])
                        .collect(),
                    before.len() - now,
                )
            })
            .collect();
        let later = losses.iter().map(|loss| loss.0.len()).max().unwrap_or(0);
        // Those are the next ones, unless a later loop makes them.
        for skipped in 0..if later <= FEW_CHOICES { later } else { 1 } {
            if self.attempt(&without(&record, &losses, skipped)) {
                return;
            }
        }
        self.consider(sample);
    }
}

/// Each loss is the places of a call's later choices, and how many of them are to go after the
/// `skipped`.
fn without(record: &[Choice], losses: &[(Vec<usize>, usize)], skipped: usize) -> Vec<Choice> {
    let gone: HashSet<usize> = losses
        .iter()
        .flat_map(|(places, lost)| places.iter().copied().skip(skipped).take(*lost))
        .collect();
    (0..record.len())
        .filter(|at| !gone.contains(at))
        .map(|at| record[at])
        .collect()
}
