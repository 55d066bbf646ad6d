//! Making what is left of an input plainer: lower numbers, in order.

use std::collections::BTreeMap;

use super::{Shrinker, halvings, starts};
use crate::script::run::Choice;

/// With so few values to choose among, each lower one is tried: they may be letters, in no order of
/// size.
pub(super) const FEW_VALUES: u128 = 10;
/// In a record this short, every pair of choices is tried.
pub(super) const FEW_CHOICES: usize = 12;

impl Shrinker<'_> {
    pub(super) fn lower_values(&mut self) {
        for site in self.best.sites() {
            let places = self.best.places_of(site);
            for size in halvings(places.len()).filter(|&size| size > 1) {
                for start in starts(places.len(), size) {
                    self.change(&places[start..start + size], |_, _| 0);
                }
            }
            self.lower_together(&places);
            let least = self
                .values(&places)
                .into_iter()
                .flatten()
                .min()
                .unwrap_or(0);
            self.change(&places, |_, value| value - least);
        }
        for places in &self.equals() {
            self.lower_together(places);
        }

        let length = self.best.choices.len();
        for at in 0..length {
            if let Some(&Choice { value, among, .. }) = self.best.choices.get(at) {
                let tried = value
                    .abs()
                    .min(if among <= FEW_VALUES { value.abs() } else { 3 });
                if !(0..tried).any(|lower| self.change(&[at], |_, _| lower * value.signum())) {
                    self.change(&[at], |_, value| value.abs());
                    self.lower_together(&[at]);
                }
            }
        }
        let reach = if length <= FEW_CHOICES { length } else { 2 };
        for (a, b) in (0..length).flat_map(|a| (a + 1..length.min(a + reach)).map(move |b| (a, b)))
        {
            self.lower_together(&[a, b]);
            self.pass_on(a, b);
        }
    }

    /// Sorts the choices of each call, or else swaps neighbours.
    pub(super) fn reorder(&mut self) {
        for site in self.best.sites() {
            let places = self.best.places_of(site);
            for places in [&places[..]].into_iter().chain(places.windows(2)) {
                let Some(mut values) = self.values(places) else {
                    break;
                };
                values.sort_by_key(|value| (value.abs(), *value < 0));
                self.change(places, |n, _| values[n]);
            }
        }
    }

    /// The places of each value that is there more than once. A fault may lie in their being equal.
    pub(super) fn equals(&self) -> Vec<Vec<usize>> {
        let mut equals = BTreeMap::<i128, Vec<usize>>::new();
        for (at, choice) in self.best.choices.iter().enumerate() {
            equals.entry(choice.value).or_default().push(at);
        }
        equals
            .into_values()
            .filter(|places| places.len() > 1)
            .collect()
    }

    /// `None` if the record has become too short for them.
    pub(super) fn values(&self, places: &[usize]) -> Option<Vec<i128>> {
        places
            .iter()
            .map(|&at| Some(self.best.choices.get(at)?.value))
            .collect()
    }

    /// Gives some choices new values, each from its number among them and its old value. Says
    /// whether that was better.
    pub(super) fn change(&mut self, places: &[usize], new: impl Fn(usize, i128) -> i128) -> bool {
        let Some(old) = self.values(places).filter(|_| !self.subject.is_spent()) else {
            return false;
        };
        if old.iter().enumerate().all(|(n, &old)| new(n, old) == old) {
            return false;
        }
        let mut record = self.best.choices.clone();
        for (n, &at) in places.iter().enumerate() {
            record[at].value = new(n, old[n]);
        }
        self.attempt(&record)
    }

    /// Takes as much from each as still fails.
    fn lower_together(&mut self, places: &[usize]) {
        let Some(old) = self.values(places) else {
            return;
        };
        let most = old.iter().map(|value| value.abs()).min().unwrap_or(0);
        largest(most, |less| {
            self.change(places, |n, _| old[n] - less * old[n].signum())
        });
    }

    /// Moves an amount from one choice to a later one of the same call, for a fault that lies in
    /// their sum.
    fn pass_on(&mut self, a: usize, b: usize) {
        if let Some((&from, &to)) = self
            .best
            .choices
            .get(a)
            .zip(self.best.choices.get(b))
            .filter(|pair| pair.0.site == pair.1.site)
        {
            let moved = |amount: i128| amount * from.value.signum();
            largest(from.value.abs(), |amount| {
                self.change(&[a, b], |n, _| {
                    [from.value - moved(amount), to.value + moved(amount)][n]
                })
            });
        }
    }
}

/// Looks for the largest amount up to `most` that works, by halving. Where neither 1 nor 2 does, it
/// expects none to.
pub(super) fn largest(most: i128, mut works: impl FnMut(i128) -> bool) {
    if most == 0 || works(most) {
        return;
    }
    let Some(mut good) = [most / 2, 1, 2]
        .into_iter()
        .find(|&amount| (1..most).contains(&amount) && works(amount))
    else {
        return;
    };
    let mut bad = if good >= most / 2 { most } else { most / 2 };
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *(if works(middle) { &mut good } else { &mut bad }) = middle;
    }
}
