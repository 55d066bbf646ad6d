//! The points so far, and what they show.
//!
//! The two games of a pair share an opening, so it is pairs that are counted. Half a pair more is
//! counted as won and half as lost, so that a short or one-sided match does not seem certain.

/// Of the first entrant.
#[derive(Default)]
pub(super) struct Standing {
    /// Losses, draws and wins.
    pub games: [u64; 3],
    /// By their half points.
    pairs: [u64; 5],
    /// The half points of a pair's first game.
    unpaired: Option<u8>,
}

/// The ratio of likelihoods at which either mistake has a chance of 5%.
const SETTLED: f64 = 19.0;

fn elo(share: f64) -> f64 {
    -400.0 * (1.0 / share.clamp(0.0, 1.0) - 1.0).log10() + 0.0
}

fn share(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

impl Standing {
    /// In the order of the games.
    pub fn add(&mut self, half_points: u8) {
        self.games[usize::from(half_points)] += 1;
        match self.unpaired.take() {
            Some(first) => self.pairs[usize::from(first + half_points)] += 1,
            None => self.unpaired = Some(half_points),
        }
    }

    pub fn count(&self) -> u64 {
        self.games.iter().sum()
    }

    /// Of each entrant.
    pub fn points(&self) -> [f64; 2] {
        [2, 0].map(|wins| self.games[wins] as f64 + self.games[1] as f64 / 2.0)
    }

    /// The number of pairs, and the mean and the variance of a pair's share.
    fn moments(&self) -> (f64, f64, f64) {
        let weighted = || {
            (0..).zip(self.pairs).map(|(n, pairs)| {
                (
                    f64::from(n) / 4.0,
                    pairs as f64 + if n % 4 == 0 { 0.5 } else { 0.0 },
                )
            })
        };
        let count: f64 = weighted().map(|pair| pair.1).sum();
        let mean = weighted().map(|(share, pairs)| share * pairs).sum::<f64>() / count;
        (
            count,
            mean,
            weighted()
                .map(|(share, pairs)| (share - mean).powi(2) * pairs)
                .sum::<f64>()
                / count,
        )
    }

    /// The lead, and the ends of its 95% interval. Each may be infinite.
    pub fn elo(&self) -> [f64; 3] {
        let (count, mean, variance) = self.moments();
        let seen = self.points()[0] / self.count().max(1) as f64;
        let reach = 1.96 * (variance / count).sqrt();
        [seen, seen.min(mean - reach), seen.max(mean + reach)].map(elo)
    }

    /// By a sequential test: the one of two leads that the match has settled on.
    pub fn settled(&self, leads: [f64; 2]) -> Option<f64> {
        let (count, mean, variance) = self.moments();
        let [low, high] = leads.map(share);
        let evidence = count * (high - low) * (2.0 * mean - low - high) / (2.0 * variance);
        (self.unpaired.is_none() && evidence.abs() >= SETTLED.ln())
            .then(|| leads[usize::from(evidence > 0.0)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::tree::{below, stream};

    /// With a third of the games drawn.
    fn play_until(seed: u64, lead: f64, is_over: impl Fn(&Standing) -> bool) -> Standing {
        let random = &mut stream(seed, 0);
        let mut standing = Standing::default();
        while !is_over(&standing) {
            let luck = f64::from(below(random, 1 << 20)) / f64::from(1 << 20);
            standing.add(
                [-1.0, 1.0]
                    .iter()
                    .filter(|&&side| luck < share(lead) + side / 6.0)
                    .count() as u8,
            );
        }
        standing
    }

    #[test]
    fn the_interval_holds_the_true_lead_nineteen_times_in_twenty() {
        let holds = |&seed: &u64| {
            let [_, low, high] = play_until(seed, 60.0, |standing| standing.count() == 100).elo();
            (low..high).contains(&60.0)
        };
        assert!((930..985).contains(&(0..1000).filter(holds).count()));
    }

    #[test]
    fn the_sequential_test_is_seldom_wrong() {
        let leads = [0.0, 50.0];
        for lead in leads {
            let is_wrong = |&seed: &u64| {
                play_until(seed, lead, |standing| standing.settled(leads).is_some()).settled(leads)
                    != Some(lead)
            };
            assert!(
                (5..35).contains(&(0..400).filter(is_wrong).count()),
                "{lead}"
            );
        }
    }
}
