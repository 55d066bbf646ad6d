//! Lowering a number whose neighbours do not fail, as when the fault lies in its remainder or its
//! digits. Halving finds nothing there, so low values are tried in turn, and so are the strides at
//! which the fault may come back.

use super::Shrinker;
use super::values::largest;

/// How far both go for a number whose fault looks like a bound, since the next ones fail too.
const NEAR: i128 = 16;
const LOW_VALUES: i128 = 1000;
const STRIDES: i128 = 100;
/// How many inputs may pass before the search is given up.
const RUNS: usize = 600;

impl Shrinker<'_> {
    pub(super) fn lower_past_remainders(&mut self) {
        let most_passed = self.passed.len() + RUNS;
        let gives_up = |this: &Self| this.passed.len() > most_passed || this.subject.is_spent();
        let singles = (0..self.best.choices.len()).map(|at| vec![at]);
        let mut numbers = Vec::new();
        for places in self.equals().into_iter().chain(singles).collect::<Vec<_>>() {
            if self.magnitude(&places) > 3 && !gives_up(self) {
                self.lower_by_digits(&places);
                let reach = if self.is_at_a_bound(&places) {
                    NEAR
                } else {
                    LOW_VALUES
                };
                numbers.push((places, reach));
            }
        }
        // All of them take turns, so that one which cannot be lowered does not use up the runs.
        for step in 3..=LOW_VALUES {
            numbers.retain(|(places, reach)| step <= *reach && step < self.magnitude(places));
            for (places, _) in &numbers {
                if gives_up(self) {
                    return;
                }
                if !self.change(places, |_, value| step * value.signum()) && step <= STRIDES {
                    self.lower_by(places, step);
                }
            }
        }
    }

    /// The least of the choices, without its sign.
    fn magnitude(&self, places: &[usize]) -> i128 {
        self.values(places)
            .into_iter()
            .flatten()
            .map(i128::abs)
            .min()
            .unwrap_or(0)
    }

    /// Keeps the first or the last digits or bits, as few as will do.
    fn lower_by_digits(&mut self, places: &[usize]) {
        for base in [10, 16] {
            while self.change(places, |_, value| value / base) {}
            let most = self.magnitude(places);
            for power in std::iter::successors(Some(base), |power| Some(power * base))
                .take_while(|&power| power <= most)
            {
                self.lower_by(places, power);
            }
        }
    }

    /// Takes away as many strides as still fail, if one does.
    fn lower_by(&mut self, places: &[usize], stride: i128) {
        if stride > self.magnitude(places)
            || !self.change(places, |_, value| value - stride * value.signum())
        {
            return;
        }
        let Some(old) = self.values(places) else {
            return;
        };
        let most = self.magnitude(places) / stride;
        largest(most, |count| {
            self.change(places, |n, _| old[n] - count * stride * old[n].signum())
        });
    }

    /// Whether the next two values away from the simplest fail as well.
    fn is_at_a_bound(&mut self, places: &[usize]) -> bool {
        [1, 2].into_iter().all(|step| {
            let mut record = self.best.choices.clone();
            for &at in places {
                if let Some(choice) = record.get_mut(at) {
                    choice.value += step * choice.value.signum();
                }
            }
            self.replay(&record)
                .is_some_and(|sample| self.subject.would_fail(&sample.input))
        })
    }
}
