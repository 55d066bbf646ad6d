//! Native code against bytecode: the same output, and the same error in the same place.

use rand_pcg::Pcg32;

use super::layout::Layout;
use crate::engine::eval::Tiering;
use crate::engine::tree::{below, stream};
use crate::{Capture, Interpreter, Options};

/// What a script prints, and how it fails.
fn outcome(script: &str, tiering: Tiering, max_steps: Option<u64>) -> (String, Option<String>) {
    let options = Options {
        max_steps,
        threads: Some(1),
        ..Options::default()
    };
    let mut interpreter = Interpreter::with_options(Capture::default(), &options);
    interpreter.set_tiering(tiering);
    interpreter.search_with(crate::search::SearchSettings {
        isa: None,
        threads: Some(1),
        is_eager: false,
        monitor: None,
        cache: Default::default(),
    });
    let error = interpreter.run("a.grid", script).err();
    // Engines weigh some work differently, so the steps need not run out at the same place.
    let error = error.map(|error| match error.first().code() {
        "out_of_budget" => "OutOfBudget".to_owned(),
        _ => format!("{:?}", error.first()),
    });
    (interpreter.host().output.clone(), error)
}

fn agree(script: &str) -> (String, Option<String>) {
    let expected = outcome(script, Tiering::Never, Some(300_000));
    assert_eq!(
        outcome(script, Tiering::AtOnce, Some(300_000)),
        expected,
        "{script}"
    );
    expected
}

/// A template has a letter in a ring for each part that is drawn in turn.
#[rustfmt::skip]
const TEMPLATES: [(char, &[&str]); 7] = [
    ('Ⓘ', &[
        "n", "k", "i", "3", "0", "-2", "7", "(Ⓘ + Ⓘ)", "(Ⓘ - Ⓘ)", "(Ⓘ * Ⓘ % 1000)", "(Ⓘ / 3)", "(Ⓘ % 5)", "(Ⓘ / (abs(Ⓘ) + 1))", "(Ⓘ % -3)",
        "min(Ⓘ, Ⓘ)", "xor(Ⓘ, Ⓘ)", "count(Ⓢ)", "count(xs)", "xs[Ⓘ % count(xs)]", "t[Ⓘ % 3][k % 2]", "fib(Ⓘ % 6)", "twice(Ⓘ)", "get(m, Ⓘ, 1)",
        "count(Ⓒ + around & Ⓢ)", "count([x for x in xs if Ⓑ])", "max([x + Ⓘ for x in xs])", "min([(x % 3, Ⓘ) for x in xs])[1]", "col_of(c)",
        "sand[c]", "total", "pair[0]", "width", "(if Ⓑ { Ⓘ } else { Ⓘ })",
    ]),
    ('Ⓑ', &[
        "(n < k)", "(c in s)", "(Ⓘ < Ⓘ)", "(Ⓘ == Ⓘ)", "(Ⓘ in 1..4)", "(Ⓒ in Ⓢ)", "(Ⓒ in X)", "(Ⓒ in dot)", "any(Ⓢ)", "(Ⓢ == Ⓢ)", "(Ⓢ in Ⓢ)", "(Ⓑ and Ⓑ)", "(not Ⓑ)",
        "(Ⓓ in orthogonal)", "(Ⓘ in [1, 3])", "(piece_at(Ⓒ) == O)", "any([x for x in xs if x > Ⓘ])", "any(Ⓒ + orthogonal - s)",
    ]),
    ('Ⓒ', &["c", "c", "cell(Ⓘ % 9, Ⓘ % 9)", "(Ⓒ + Ⓓ)", "first(Ⓢ | c)", "outside"]),
    ('Ⓓ', &["R", "up", "LB", "d", "(Ⓓ + Ⓓ)", "(2 * Ⓓ)", "(-Ⓓ)", "rotate(Ⓓ, 1)"]),
    ('Ⓢ', &[
        "s", "empty", "all", "mine", "theirs", "cells(X)", "cells(dot)", "cells(Ⓒ)", "(Ⓢ | Ⓢ)", "(Ⓢ & Ⓢ)", "(Ⓢ - Ⓢ)", "(Ⓢ + R)", "(Ⓢ + down)", "(Ⓢ + Ⓓ)",
        "(Ⓢ + around)", "(Ⓒ + orthogonal)", "row(2)", "edge(L)", "rim", "(sand > 1)", "near(Ⓒ)", "flood(c, orthogonal, Ⓢ)", "(if Ⓑ { Ⓢ } else { Ⓢ })",
    ]),
    ('Ⓧ', &[
        "n = Ⓘ % 1000", "k = Ⓘ % 50", "xs += [Ⓘ]", "xs[Ⓘ % count(xs)] = Ⓘ", "t[Ⓘ % 3][1] += Ⓘ % 9", "let old = t; t[0][0] = Ⓘ; print old", "m[Ⓘ % 7] = Ⓘ",
        "s |= Ⓢ", "s -= Ⓒ", "s = Ⓢ", "by[k % 2] |= Ⓒ", "c = first(Ⓢ | c)", "d = rotate(d, 1)", "sand[c] += 1", "total = Ⓘ % 99", "try put O at Ⓒ",
        "change Ⓢ & row(1) to X", "try put dot at Ⓒ", "turn foe", "queue += [(Ⓘ, Ⓒ)]", "if any(queue) { pair = pop_first(queue) }",
        "if any(queue) { let (a, q) = pop_last(queue); print a, q }", "if count(xs) > 1 { n = pop_first(xs) % 99 }", "if count(xs) > 2 { k = pop_min(xs) % 50 }",
        "print Ⓘ, Ⓑ", "print Ⓢ", "print Ⓒ, Ⓓ", "if Ⓑ { Ⓧ } else { Ⓧ }", "for q in Ⓒ + around & Ⓢ { print q }", "for q in Ⓢ & column(2) { Ⓧ }",
        "for (a, e) in [(Ⓘ, Ⓓ), (Ⓘ, Ⓓ)] { n = a % 99; d = e; if Ⓑ { break } }", "for x in [Ⓘ, Ⓘ] { if Ⓑ { continue }; Ⓧ }",
        "let (a, q) = if Ⓑ { (Ⓘ, Ⓒ) } else { pair }; print a, q", "xs = grown(xs)",
        "for (a, b) in m { n = (n + a * b) % 999; m[a + 1] = Ⓘ % 9; if Ⓑ { break } }", "for (a, some) in by { print a, some & Ⓢ }",
        "pair = max(pair, (Ⓘ % 9, Ⓒ))", "print min((Ⓘ, Ⓓ), (Ⓘ, Ⓓ))", "print [j * k for j in n % 5..k]", "let top = k + 40; xs = [j for j in k..top]",
        "for j in 0..count(xs) - 1 { xs[j] = (xs[j] + n * j) % 999; t[j % 3][j % 2] += 1; n = (n + Ⓘ) % 999 }",
        "var j = 0; let old = xs; while j < 9 { j += 1; xs[j % count(xs)] = j; if j == k { continue }; k = (k + old[0]) % 50 }; print old, j",
        "var old = t; for j in 1..4 { for h in 0..1 { t[j % 3][h] = old[h][h] + j; if n == j { old = t } } }; print old",
        "for j in 1..3 { if true { Ⓧ }; k = (k + xs[0] + j) % 50 }",
        "for (a, q) in queue { n = (n + a + Ⓘ) % 999; if q in Ⓢ { continue }; if count(queue) < 9 { queue += [(n, q)] } }",
        "print (xs, Ⓘ, t), [(a, q) for (a, q) in queue if Ⓑ]", "if any(queue) { pair = pop_min(queue) }",
    ]),
    ('Ⓔ', &["", "", "", "print xs[Ⓘ]", "print 9223372036854775800 + Ⓘ * 9", "print 5 / (Ⓘ % 2)", "print sand[Ⓒ]", "print first(Ⓢ)", "board 5x9; c = a1"]),
];

fn expand(template: &str, depth: u32, random: &mut Pcg32, script: &mut String) {
    for character in template.chars() {
        let Some((_, forms)) = TEMPLATES.iter().find(|known| known.0 == character) else {
            script.push(character);
            continue;
        };
        let is_plain = |form: &&&str| depth > 0 || form.is_ascii();
        let forms: Vec<_> = forms.iter().filter(is_plain).collect();
        expand(
            forms[below(random, forms.len() as u32) as usize],
            depth.saturating_sub(1),
            random,
            script,
        );
    }
}

fn generated_script(seed: u64) -> String {
    let boards = [
        "8x8",
        "5x4 rows down",
        "9x9 wrap",
        "13x11",
        "hexagon 4",
        "6x6 without [a1, c3]",
        "21x20",
        "3x3 paths [[a1, b1, c1], [b1, b2, b3]]",
    ];
    let mut script = format!("board {}\n", boards[seed as usize % boards.len()]);
    let template = "piece X, O; players X, O; mark dot; layer sand = 1; state total = 0
        put X at first(all); put O at last(all)
        fn fib(n: int) -> int { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }
        fn twice(n: int) -> int { let ns = [n, n]; ns[0] + ns[1] }
        fn grown(xs: [int]) -> [int] { xs + [count(xs)] }
        fn near(c: cell) -> cells { c + around & empty }
        var (n, k, c, d, s) = (5, 2, last(all), R, cells(X))
        var (xs, t, m, by) = ([4, 1, 8], [[1, 2], [3, 4], [5, 6]], [1: 2], [0: cells(O)])
        var (queue, pair) = ([(1, c)], (2, c))
        fn work(i: int) { if true { Ⓧ }; if true { Ⓧ }; if i == 3 { Ⓔ } }
        for i in 1..5 { if true { Ⓧ }; work(i); if true { Ⓧ }; if true { Ⓧ } }
        print n, k, c, s, xs, t, m, by, queue, total, board";
    expand(template, 3, &mut stream(seed, 0), &mut script);
    script
}

fn cases(usual: u64) -> u64 {
    std::env::var("PROPTEST_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

#[test]
fn the_layout_is_as_expected() {
    assert!(Layout::known().is_some());
}

#[test]
fn generated_scripts_agree() {
    let finished = (0..cases(40))
        .filter(|&seed| agree(&generated_script(seed)).1.is_none())
        .count();
    assert!(
        finished as u64 > cases(40) / 2,
        "only {finished} ran to their ends"
    );
}

#[test]
fn generated_games_agree() {
    for seed in 0..cases(12) {
        agree(&format!(
            "{}\nprint perft(2); simulate 3",
            crate::search::generated_game(seed)
        ));
    }
}

#[test]
#[ignore = "writes files"]
fn write_generated_scripts() {
    for seed in 0..cases(2000) {
        let folder = std::path::PathBuf::from(std::env::var_os("GENERATED").unwrap());
        std::fs::write(
            folder.join(format!("script-{seed}.grid")),
            generated_script(seed),
        )
        .unwrap();
    }
}

#[test]
fn errors_are_the_same_at_any_depth_of_calls() {
    let dive =
        "fn dive(n: int, xs: [int]) -> int { if n == 0 { xs[9] } else { 1 + dive(n - 1, xs) } }";
    let endless = "fn f(n: int) -> int { 1 + f(n + 1) }";
    for (script, code) in [
        (format!("{dive}\nprint dive(2, [1])"), "OutOfRange"),
        (format!("{dive}\nprint dive(1000, [1])"), "OutOfRange"),
        (format!("{endless}\nprint f(9223372036854775000)"), "Overflow"),
        (format!("{endless}\nprint f(0)"), "Limit"),
        ("var xs = [1]\nvar n = 0\nwhile true { n += xs[n / 9] }".into(), "OutOfRange"),
        ("var n = 0\nwhile n >= 0 { n += 1 }".into(), "OutOfBudget"),
        ("var n = 0\nfn g() { n += 1 }\nwhile true { g() }".into(), "OutOfBudget"),
        ("fn f() -> int { while true { let n = if true { break } else { 1 } } }\nfor i in 1..2 { print f() }".into(), "BadValue"),
    ] {
        assert!(agree(&script).1.is_some_and(|error| error.contains(code)), "{script}");
    }
}

#[test]
fn division_rounds_down() {
    let script = "let ns = [-9223372036854775807 - 1, -8, -7, -1, 0, 1, 7, 8, 9223372036854775807]
        for n in ns { print n / 7, n % 7, n / 1, [(n / k, n % k) for k in ns if k not in [0, -1]] }";
    assert!(agree(script).0.contains("\n-2 6 -8 "));
}

#[test]
fn busy_code_is_compiled_and_short_code_is_not() {
    for (rounds, versions) in [(100, 0), (100_000, 1)] {
        let mut interpreter = Interpreter::new(Capture::default());
        let script = format!(
            "fn total(n: int) -> int {{ var s = 0; for i in 1..n {{ s += i }}; s }}\nprint total({rounds})"
        );
        interpreter.run("a.grid", &script).unwrap();
        assert_eq!(
            interpreter
                .world()
                .functions
                .last()
                .unwrap()
                .code
                .native
                .iter()
                .count(),
            versions
        );
    }
}

#[test]
fn code_follows_a_new_function_and_a_new_board() {
    let script = "board 8x8
        fn one() -> int { 1 }
        fn size() -> int { one() * count(all & empty) }
        print size(); redefine fn one() -> int { 2 }; print size()
        for side in 1..7 { board side by side; print size() }";
    assert!(agree(script).0.ends_with("2\n8\n18\n32\n50\n72\n98\n"));
}
