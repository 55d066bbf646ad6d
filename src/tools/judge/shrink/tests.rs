use super::{Experiment, Sample, shrink};
use crate::base::diagnostic::Source;
use crate::lang::check::{Checked, Role};
use crate::script::interpreter::{Observers, Snapshot};
use crate::script::run::{Choices, Testing};
use crate::{Capture, Interpreter, Options};

struct Pair<F> {
    interpreter: Interpreter<Capture>,
    generator: Checked,
    start: Snapshot,
    is_wrong: F,
    runs: usize,
}

impl<F> Pair<F> {
    fn new(generator: &str, is_wrong: F) -> Self {
        let options = Options {
            max_steps: Some(100_000),
            ..Options::default()
        };
        let mut interpreter = Interpreter::with_options(Capture::default(), &options);
        interpreter.run("start", "seed 0").unwrap();
        let generator = interpreter
            .prepare(Source::new("gen", None, generator.into()), Role::Script)
            .unwrap();
        Self {
            start: interpreter.snapshot(),
            interpreter,
            generator,
            is_wrong,
            runs: 0,
        }
    }
}

impl<F: Fn(&str) -> bool> Experiment for Pair<F> {
    fn generate(&mut self, choices: Choices, seed: u64) -> Option<Sample> {
        let interpreter = &mut self.interpreter;
        interpreter.restore(self.start.clone());
        if seed != 0 {
            interpreter.run("seed", &format!("seed {seed}")).unwrap();
        }
        interpreter.host_mut().output.clear();
        let mut testing = Testing {
            choices: Some(choices),
            ..Testing::default()
        };
        interpreter
            .finish_with(
                &self.generator,
                Observers {
                    watcher: None,
                    testing: Some(&mut testing),
                },
                false,
            )
            .ok()?;
        Some(Sample {
            input: interpreter.host().output.clone().into(),
            choices: testing.choices?.made,
        })
    }

    fn fails(&mut self, input: &[u8]) -> bool {
        self.runs += 1;
        (self.is_wrong)(str::from_utf8(input).unwrap())
    }

    fn would_fail(&mut self, input: &[u8]) -> bool {
        self.fails(input)
    }

    fn is_spent(&self) -> bool {
        self.runs > 1500
    }
}

/// From each of the first few failures.
#[track_caller]
fn shrinks(
    generator: &'static str,
    is_wrong: impl Fn(&str) -> bool + Copy,
    is_small: impl Fn(&str) -> bool,
) {
    let mut pair = Pair::new(generator, is_wrong);
    let samples = (1..2000).map(|seed| pair.generate(Choices::default(), seed).unwrap());
    let failures: Vec<Sample> = samples
        .filter(|sample| is_wrong(str::from_utf8(&sample.input).unwrap()))
        .take(3)
        .collect();
    assert_eq!(failures.len(), 3);
    for failure in failures {
        pair.runs = 0;
        let input = String::from_utf8(shrink(&mut pair, failure).input).unwrap();
        let words = input.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(is_wrong(&input) && is_small(&words), "{words}");
    }
}

fn numbers(text: &str) -> Vec<i64> {
    text.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

const LIST: &str = "let n = random(1..60); print n; repeat n { print random(-1000..1000) }";

#[test]
fn a_list_keeps_only_what_matters() {
    shrinks(
        LIST,
        |input| numbers(input)[1..].iter().any(|&n| n >= 900),
        |small| small == "1 900",
    );
    shrinks(
        LIST,
        |input| numbers(input)[1..].iter().sum::<i64>() > 1500,
        |small| small == "2 502 999" || small == "2 501 1000",
    );
    shrinks(
        LIST,
        |input| !numbers(input)[1..].is_sorted(),
        |small| small == "2 1 0",
    );
    let has_twins = |input: &str| {
        let list = &numbers(input)[1..];
        (0..list.len()).any(|at| list[at] > 9 && list[..at].contains(&list[at]))
    };
    shrinks(LIST, has_twins, |small| small == "2 10 10");
}

#[test]
fn lists_of_one_length_lose_the_same_items() {
    let lists = "let n = random(1..40); print n\nrepeat n { print random(0..30) }\nrepeat n { print random(0..30) }";
    let meet = |input: &str| {
        let all = numbers(input);
        (1..=all[0] as usize).any(|at| all[at] == 30 && all[at + all[0] as usize] == 29)
    };
    shrinks(lists, meet, |small| small == "1 30 29");
}

#[test]
fn a_board_loses_rows_and_columns() {
    let has_corner = |input: &str| {
        let rows: Vec<&str> = input.lines().skip(1).collect();
        rows.windows(2).any(|pair| {
            (0..pair[0].len())
                .any(|at| pair[0][at..].starts_with("78") && pair[1][at..].starts_with("9"))
        })
    };
    let oblong = "let h = random(1..12); let w = random(1..12); print h, w\nrepeat h { print join([random(0..9) for x in 1..w], \"\") }";
    shrinks(oblong, has_corner, |small| small == "2 2 78 90");
    let square = "let n = random(1..12); print n\nrepeat n { print join([random(0..9) for x in 1..n], \"\") }";
    shrinks(square, has_corner, |small| small == "2 78 90");
}

#[test]
fn cases_within_an_input_are_dropped_and_shrunk() {
    let cases = "let t = random(1..9); print t\nrepeat t { let n = random(1..9); print n; repeat n { print random(0..500) } }";
    shrinks(
        cases,
        |input| numbers(input).contains(&77),
        |small| small == "1 1 77",
    );
    let through_one_call = "fn r(a: int, b: int) -> int { random(a..b) }\nlet n = r(1, 30); print n; repeat n { print r(0, 500) }";
    shrinks(
        through_one_call,
        |input| numbers(input).contains(&77),
        |small| small == "1 77",
    );
    shrinks(
        "while random(0..20) > 0 { print random(0..99) }",
        |input| numbers(input).contains(&77),
        |small| small == "77",
    );
}

#[test]
fn a_smaller_input_is_one_that_the_generator_could_print() {
    shrinks(
        "let n = random(1..30); print join(shuffle([i for i in 1..n]), \" \")",
        |input| numbers(input)[0] > 2,
        |small| small == "3 1 2" || small == "3 2 1",
    );
    let distinct =
        "let a = random(5..99); var b = a; while b == a { b = random(5..99) }; print a, b";
    shrinks(distinct, |_| true, |small| small == "5 6" || small == "6 5");
}

#[test]
fn a_number_is_lowered_past_its_remainder() {
    let lowest = |is_wrong: fn(i64) -> bool| {
        let least = (1..).find(|&n| is_wrong(n)).unwrap().to_string();
        shrinks(
            "print random(1..1000000000)",
            |input| is_wrong(numbers(input)[0]),
            |small| small == least,
        );
    };
    lowest(|n| n % 10 == 7);
    lowest(|n| n % 97 == 60);
    lowest(|n| n % 251 == 200);
    lowest(|n| n % 256 == 255);
    lowest(|n| n % 100 >= 90);
    lowest(|n| n > 50_000 && n % 13 == 4);
    lowest(|n| n.to_string().contains("42"));
    shrinks(
        "print random(-99999..99999)",
        |input| numbers(input)[0] % 11 == -9,
        |small| small == "-9",
    );
}

#[test]
fn several_numbers_are_lowered_past_their_remainders() {
    let both = |input: &str| numbers(input)[0] % 10 == 7 && numbers(input)[1] % 7 == 5;
    shrinks(
        "print random(0..999999), random(0..999999)",
        both,
        |small| small == "7 5",
    );
    shrinks(
        LIST,
        |input| numbers(input)[1..].iter().any(|n| n % 37 == 20),
        |small| small == "1 20",
    );
}

#[test]
fn a_filter_keeps_only_what_matters() {
    let has_both = |input: &str| [7, 13].iter().all(|n| numbers(input).contains(n));
    for generator in [
        "for n in [t for t in 1..20 if random(1..2) == 1] { print n }",
        "for t in 1..20 { if random(1..2) == 2 { print t } }",
        "for t in 1..20 { if random(1..3) != 2 { print t } }",
        "for t in 1..200 { if random(1..100) <= 60 { print t } }",
        "for t in 1..20 { if random(-50..50) >= 0 { print t } }",
        "for t in 1..20 { if random([true, false]) { print t } }",
    ] {
        shrinks(generator, has_both, |small| small == "7 13");
    }
}

#[test]
fn an_item_that_is_filtered_out_takes_its_own_choices_along() {
    let has_pair = |input: &str| input.lines().any(|line| line == "9 8");
    for generator in [
        "for t in 1..20 { if random(1..2) == 1 { print t, random(0..9) } }",
        "for n in [t for t in 1..20 if random(1..2) == 1] { print n, random(0..9) }",
    ] {
        shrinks(generator, has_pair, |small| small == "9 8");
    }
}

#[test]
fn a_count_that_is_subtracted_is_raised() {
    let list = "let n = 60 - random(0..59); repeat n { print random(0..99) }";
    shrinks(
        list,
        |input| numbers(input).len() >= 3 && numbers(input)[0] == 77,
        |small| small == "77 0 0",
    );
}
