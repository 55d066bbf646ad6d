//! What may differ between an output and its answer, where there is no checker.

use super::args::{Convention, TestArgs};

#[derive(Clone, Copy, Default)]
pub(super) struct Leniency {
    convention: Convention,
    tolerance: Option<f64>,
}

impl Leniency {
    pub fn of(args: &TestArgs) -> Self {
        Self {
            convention: args.judge.unwrap_or_default(),
            tolerance: args.tolerance,
        }
    }

    fn allows(self, expected: &str, actual: &str) -> bool {
        let number = |word: &str| word.parse::<f64>().ok().filter(|number| number.is_finite());
        let is_near = |((expected, actual), tolerance): ((f64, f64), f64)| {
            (expected - actual).abs() <= tolerance * expected.abs().max(1.0) * (1.0 + 1e-9)
        };
        // Past 2^53, floating point would take unequal whole numbers for equal.
        if let (Ok(expected), Ok(actual), Some(tolerance)) = (
            expected.parse::<i128>(),
            actual.parse::<i128>(),
            self.tolerance,
        ) {
            return expected.abs_diff(actual) as f64
                <= tolerance * (expected as f64).abs().max(1.0);
        }
        expected == actual
            || (self.convention == Convention::Kattis && expected.eq_ignore_ascii_case(actual))
            || number(expected)
                .zip(number(actual))
                .zip(self.tolerance)
                .is_some_and(is_near)
    }

    /// The output, in which each part that differs only as it may is as the answer has it.
    pub fn reconciled(self, expected: &str, output: Vec<u8>) -> Vec<u8> {
        let Some(actual) = str::from_utf8(&output)
            .ok()
            .filter(|_| self.tolerance.is_some() || self.convention != Convention::Testlib)
        else {
            return output;
        };
        let is_alike = |expected: &str, actual: &str| {
            let [expected, actual] =
                [expected, actual].map(|text| text.split_ascii_whitespace().collect::<Vec<_>>());
            expected.len() == actual.len()
                && expected
                    .iter()
                    .zip(actual)
                    .all(|(expected, actual)| self.allows(expected, actual))
        };
        if self.convention == Convention::Kattis && is_alike(expected, actual) {
            return expected.into();
        }
        let line = |(actual, expected): (&str, &str)| {
            let mut words = expected.split_ascii_whitespace();
            let word = |actual| {
                words
                    .next()
                    .filter(|expected| self.allows(expected, actual))
                    .unwrap_or(actual)
            };
            if is_alike(expected, actual) {
                expected.into()
            } else {
                actual
                    .split_ascii_whitespace()
                    .map(word)
                    .collect::<Vec<_>>()
                    .join(" ")
            }
        };
        actual
            .lines()
            .zip(expected.lines().chain(std::iter::repeat("")))
            .map(line)
            .collect::<Vec<String>>()
            .join("\n")
            .into()
    }
}
