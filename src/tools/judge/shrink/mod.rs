//! Makes a failing input smaller by changing the random choices that its generator made, so that
//! every input tried is one that the generator could print. The idea is Hypothesis's.
//!
//! Running the generator is cheap and running the program is not, so the program sees few inputs
//! but those that are new and smaller than the best. The passes are repeated until none of them
//! helps.

mod counts;
mod filters;
mod remainders;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashSet;
use std::hash::BuildHasher;

use rand_pcg::rand_core::Rng;

use crate::base::diagnostic::Span;
use crate::script::run::{Choice, Choices};

/// An input, and the choices that made it.
#[derive(Clone)]
pub(super) struct Sample {
    pub input: Vec<u8>,
    pub choices: Vec<Choice>,
}

impl Sample {
    /// By its length first, then by the number of choices, then by the first that differs.
    pub fn is_smaller_than(&self, other: &Self) -> bool {
        let size = |sample: &Self| (sample.input.len(), sample.choices.len());
        let rank = |choice: &Choice| (choice.value.abs(), choice.value < 0);
        let by_choices = || {
            self.choices
                .iter()
                .map(rank)
                .cmp(other.choices.iter().map(rank))
        };
        size(self).cmp(&size(other)).then_with(by_choices).is_lt()
    }

    /// In the order of their first choices.
    fn sites(&self) -> Vec<Span> {
        let mut seen = HashSet::new();
        self.choices
            .iter()
            .map(|choice| choice.site)
            .filter(|&site| seen.insert(site))
            .collect()
    }

    fn places_of(&self, site: Span) -> Vec<usize> {
        (0..self.choices.len())
            .filter(|&at| self.choices[at].site == site)
            .collect()
    }
}

/// The generator and the program.
pub(super) trait Experiment {
    /// `None` if the generator fails. The seed serves for the choices that are drawn.
    fn generate(&mut self, choices: Choices, seed: u64) -> Option<Sample>;
    /// Whether the input fails as the first did.
    fn fails(&mut self, input: &[u8]) -> bool;
    /// The same, of an input that is not to be the result.
    fn would_fail(&mut self, input: &[u8]) -> bool;
    /// No more effort is to be spent.
    fn is_spent(&self) -> bool;
}

/// The last input for which `subject` said that it fails is the result.
pub(super) fn shrink(subject: &mut dyn Experiment, best: Sample) -> Sample {
    let mut shrinker = Shrinker {
        subject,
        best,
        passed: HashSet::new(),
    };
    let mut resampled = None;
    while !shrinker.subject.is_spent() {
        let before = shrinker.best.choices.clone();
        shrinker.lower_counts();
        shrinker.drop_items();
        shrinker.filter_out();
        let length = shrinker.best.choices.len();
        if resampled.replace(length) != Some(length) && shrinker.resample() {
            resampled = None;
            continue;
        }
        shrinker.lower_values();
        shrinker.reorder();
        // This takes many runs, so it waits until nothing else helps.
        if shrinker.best.choices == before {
            shrinker.lower_past_remainders();
        }
        if shrinker.best.choices == before {
            break;
        }
    }
    shrinker.best
}

struct Shrinker<'s> {
    subject: &'s mut dyn Experiment,
    best: Sample,
    /// The hashes of the inputs that did not fail.
    passed: HashSet<u64>,
}

impl Shrinker<'_> {
    fn replay(&mut self, record: &[Choice]) -> Option<Sample> {
        (!self.subject.is_spent()).then(|| self.subject.generate(Choices::replaying(record), 0))?
    }

    /// Says whether the record gave a new best.
    fn attempt(&mut self, record: &[Choice]) -> bool {
        self.replay(record)
            .is_some_and(|sample| self.consider(sample))
    }

    fn consider(&mut self, sample: Sample) -> bool {
        let hash = self.passed.hasher().hash_one(&sample.input);
        if !sample.is_smaller_than(&self.best) || self.passed.contains(&hash) {
            return false;
        }
        let fails = sample.input == self.best.input || self.subject.fails(&sample.input);
        if fails {
            self.best = sample;
        } else {
            self.passed.insert(hash);
        }
        fails
    }

    /// Draws new inputs with the sizes held low, for a small failure that no part of the best
    /// resembles.
    fn resample(&mut self) -> bool {
        const DRAWS: u64 = 2000;
        const RUNS: usize = 200;
        let size = |sample: &Sample| {
            let words = sample
                .input
                .split(u8::is_ascii_whitespace)
                .filter(|word| !word.is_empty())
                .count();
            words + sample.choices.len()
        };
        // A size is among the choices of the calls that are made once.
        let single = |site| {
            if let [at] = self.best.places_of(site)[..] {
                Some(self.best.choices[at])
            } else {
                None
            }
        };
        let singles: Vec<Choice> = self.best.sites().into_iter().filter_map(single).collect();
        let mut random = crate::engine::tree::stream(size(&self.best) as u64, 0);
        let passed = self.passed.len();
        for seed in 0..DRAWS {
            if self.subject.is_spent() || self.passed.len() > passed + RUNS {
                break;
            }
            let mut held = singles.clone();
            held.retain_mut(|choice| {
                let lower = i128::from(random.next_u64()) % (choice.value.abs() + 1)
                    * choice.value.signum();
                let way = random.next_u32() % 4;
                choice.value = if way == 1 { choice.value } else { lower };
                way > 0
            });
            let sample = self.subject.generate(Choices::drawing_after(&held), seed);
            if sample
                .filter(|sample| size(sample) < size(&self.best))
                .is_some_and(|sample| self.consider(sample))
            {
                return true;
            }
        }
        false
    }
}

/// `most`, then about half as many, and so on down to 1.
fn halvings(most: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(most), |&size| (size > 1).then(|| size.div_ceil(2)))
        .filter(|&size| size > 0)
}

/// Where to start runs of a size so that they cover `0..total`: the last first, since to lose the
/// end changes least.
fn starts(total: usize, size: usize) -> impl Iterator<Item = usize> {
    (1..=total.div_ceil(size)).map(move |n| total.saturating_sub(n * size))
}
