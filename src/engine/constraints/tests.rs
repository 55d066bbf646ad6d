//! The evaluator checks each solution, but only trying every completion can show that none is
//! missed.

use rand_pcg::Pcg32;

use super::{Asking, Completion, Entry, Puzzle};
use crate::base::budget::Budget;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::{below, stream};
use crate::{Capture, Interpreter};

const WORLDS: &[&str] = &[
    "board 3x2; $; unknown m; unknown n in 0..2 at a1",
    "board 2x3 wrap; $; unknown m; put f at a1 toward R",
    "board 3x2; $; unknown n in 0..2 at a1..b2; unknown m at c1",
    "board 3x2; $; unknown f at [a1, b1]; put m at [a1, b1, b2]",
    "board hexagon 2; $; unknown m; n[b2] = 2",
    "board 3x3 without corners; $; unknown m; unknown n in -1..1 at b2",
    "board 7x1; $; unknown m",
];

/// For each type, its simplest forms and then the others. `<type>` stands for another.
const FORMS: &[(&str, &[&str], &[&str])] = &[
    (
        "dir",
        &["R", "L", "T", "down"],
        &["(if <bool> { R } else { T })"],
    ),
    (
        "dirs",
        &["orthogonal", "around", "[R]", "[L, T]"],
        &["[<dir>]"],
    ),
    (
        "cell",
        &["b1", "b2", "a2", "c2"],
        &[
            "(<cell> + <dir>)",
            "first(<set>)",
            "last(<set> | b2)",
            "slide(<cell>, <dir>, <set>)",
            "slide(b2, <dir>, all, f)",
            "where(<set>)",
        ],
    ),
    (
        "set",
        &[
            "cells(m)",
            "cells(m)",
            "(all - m)",
            "(n > 0)",
            "row(2)",
            "rim",
            "fenced(f, R)",
            "fenced(f, T)",
        ],
        &[
            "(<set> | <set>)",
            "(<set> & <set>)",
            "(<set> - <set>)",
            "(<set> + <dir>)",
            "(<set> + <dirs>)",
            "(n == <int>)",
            "cells(<cell>)",
            "flood(<set>, <dirs>, <set>)",
            "flood(b2, orthogonal, <set>, f)",
            "ray(<cell>, <dirs>, <set>)",
            "ray(b1, orthogonal, all, f)",
            "sight(<set>, <dirs>, <set>)",
            "sight(<set>, orthogonal, all, f)",
            "(neighbours(<set>, <dirs>) >= <int>)",
            "cells([c for c in <set> if c + <dir> in <set>])",
            "(if <bool> { <set> } else { <set> })",
            "(distances(b2, <dirs>, <set>) == <int>)",
            "grown(<set>, <set>)",
            "row(<int>)",
        ],
    ),
    (
        "int",
        &["0", "1", "2", "3", "count(m)", "n[b2]", "sum(n)"],
        &[
            "count(<set>)",
            "(<int> + <int>)",
            "(<int> - <int>)",
            "(<int> * <int>)",
            "(<int> % 2)",
            "(6 / <int>)",
            "abs(<int>)",
            "min(<int>, <int>)",
            "max(0, <list>)",
            "sum(<list>)",
            "count(<list>)",
            "<list>[<int>]",
            "index_of(<list>, <int>)",
            "count(regions(<set>, <dirs>))",
            "count(regions(all, orthogonal, f))",
            "count(regions(n, orthogonal))",
            "n[<cell>]",
            "col_of(<cell>)",
            "(if <bool> { <int> } else { <int> })",
            "rises(<list>)",
            "triangle(<int>)",
            "tallied(<list>)",
            "count(join(<list>, \"\"))",
            "neighbours(<set>, <dirs>)[b2]",
            "last(<list>)",
        ],
    ),
    (
        "list",
        &["n[all]", "[1]", "[1, 1]", "[2]", "runs(m, all)"],
        &[
            "n[<set>]",
            "runs(<set>, row(2))",
            "runs(<set>, all)",
            "[<int>, <int>]",
            "(<list> + <list>)",
            "(<list> - <list>)",
            "sort(<list>)",
            "reverse(<list>)",
            "distinct(<list>)",
            "[col_of(c) for c in <set>]",
            "[x + <int> for x in <list> if x != <int>]",
            "[count(part) for part in regions(<set>, <dirs>)]",
            "(1..<int>)",
        ],
    ),
    (
        "bool",
        &["b2 in m", "any(m & rim)", "n[b2] > 0"],
        &[
            "<int> == <int>",
            "<int> < <int>",
            "<int> >= <int>",
            "<int> != <int>",
            "(<bool>) and (<bool>)",
            "(<bool>) or (<bool>)",
            "not (<bool>)",
            "(<bool>) == (<bool>)",
            "any(<set>)",
            "<set> in <set>",
            "<set> == <set>",
            "<cell> in <set>",
            "<set> + <dir> in <set>",
            "connected(<set>, <dirs>)",
            "connected(<set>, orthogonal)",
            "connected(<set>, orthogonal, f)",
            "line(<set>, 2)",
            "line(<set>, 3)",
            "all_different(<list>)",
            "<list> == <list>",
            "runs(<set>, all) == [1, 2]",
            "<int> in <list>",
            "<list> < <list>",
            "(<int>, <cell>) == (1, b2)",
        ],
    ),
    (
        "step",
        &["require <bool>"],
        &[
            "require <bool>",
            "require <bool>",
            "require <bool>; require <bool>",
            "if <bool> { <step> } else { <step> }",
            "if <bool> { return }; <step>",
            "for c in <set> { require c + <dir> in <set> or (<bool>) }",
            "for x in <list> { if x == <int> { break }; require x < <int> }",
            "for part in regions(<set>, <dirs>) { require count(part) != <int> }",
            "var k = 0; for c in all { if c in <set> { continue }; k += <int> }; require k > <int>",
            "var xs = [0, 0, 0]; xs[<int> % 3] += 1; xs[1] = <int>; require sum(xs) <= <int>",
            "repeat <int> { require <bool> }",
            "demand(<bool>)",
        ],
    ),
];

const FUNCTIONS: &str = "
fn grown(seed: cells, within: cells) -> cells { var s = seed; while any((s + orthogonal) & within - s) { s |= (s + orthogonal) & within }; s }
fn rises(xs: [int]) -> int { var top = 0; var seen = 0; for x in xs { if x > top { top = x; seen += 1 } }; seen }
fn triangle(k: int) -> int { if k <= 0 { return 0 }; k + triangle(k - 1) }
fn tallied(xs: [int]) -> int { var tally = [0: 0]; for x in xs { tally[x] = get(tally, x, 0) + 1 }; max(values(tally)) }
fn demand(holds: bool) { require holds }
";

fn pick<'f>(forms: &[&'f str], random: &mut Pcg32) -> &'f str {
    forms[below(random, forms.len() as u32) as usize]
}

fn generated(kind: &str, depth: u32, random: &mut Pcg32) -> String {
    let (_, simple, others) = FORMS.iter().find(|forms| forms.0 == kind).unwrap();
    let is_simple = depth == 0 || (depth < 3 && below(random, 3) == 0);
    let mut rest = pick(if is_simple { simple } else { others }, random);
    let mut code = String::new();
    while let Some(next) = rest.chars().next() {
        let hole = FORMS.iter().find_map(|forms| {
            Some((
                forms.0,
                rest.strip_prefix('<')?
                    .strip_prefix(forms.0)?
                    .strip_prefix('>')?,
            ))
        });
        code += &hole.map_or(next.into(), |hole| {
            generated(hole.0, depth.saturating_sub(1), random)
        });
        rest = hole.map_or(&rest[1..], |hole| hole.1);
    }
    code
}

/// In ascending order.
fn by_trying(
    evaluator: &mut Evaluator,
    entries: &[Entry],
    so_far: &mut Completion,
) -> Eval<Vec<Completion>> {
    let Some(entry) = entries.get(so_far.len()) else {
        return Ok(Vec::from_iter(
            evaluator.is_solved()?.then(|| so_far.clone()),
        ));
    };
    let mut found = Vec::new();
    let given = entry.given(&evaluator.machine.position);
    for value in given.map_or(entry.range[0]..=entry.range[1], |given| given..=given) {
        so_far.push(value);
        found.extend(evaluator.speculate(|evaluator| {
            entry.write(&mut evaluator.machine.position, value);
            by_trying(evaluator, entries, so_far)
        })?);
        so_far.pop();
    }
    Ok(found)
}

#[test]
fn the_solver_finds_what_trying_every_completion_does() {
    let cases = std::env::var("PROPTEST_CASES").map_or(1200, |cases| cases.parse().unwrap());
    // Those with an error, with no solution, with some, and with nothing but solutions.
    let mut kinds = [0; 4];
    for seed in 0..cases {
        let random = &mut stream(seed, 0);
        let world = pick(WORLDS, random).replace('$', "mark m; fence f; layer n = -2");
        let script = format!(
            "{world}\n{FUNCTIONS}\nconstraint {{ {} }}",
            generated("step", 3 + below(random, 2), random)
        );
        let mut interpreter = Interpreter::new(Capture::default());
        interpreter
            .run("a.grid", &script)
            .unwrap_or_else(|error| panic!("{script}\n{error}"));
        interpreter.ask(Budget::unlimited(), |evaluator| {
            let entries = evaluator.entries().unwrap();
            let mut kept = None;
            // Each round has another given, and what the solver learnt before.
            for round in 0..3 {
                let expected = by_trying(evaluator, &entries, &mut Vec::new()).ok();
                let asking = &mut Asking {
                    evaluator,
                    goal: None,
                    conflicts: Default::default(),
                };
                let mut puzzle = Puzzle::new(asking, kept.take()).unwrap();
                let mut found = puzzle.some(asking, usize::MAX).ok();
                found.iter_mut().for_each(|found| found.sort());
                assert_eq!(found, expected, "seed {seed}, round {round}:\n{script}");
                kept = found.is_some().then_some(puzzle);

                let all: i64 = entries
                    .iter()
                    .map(|entry| entry.range[1] - entry.range[0] + 1)
                    .product();
                kinds[found.map_or(0, |found| {
                    1 + usize::from(!found.is_empty()) + usize::from(found.len() as i64 == all)
                })] += u64::from(round == 0);
                let entry = entries[below(random, entries.len() as u32) as usize];
                entry.write(&mut evaluator.machine.position, entry.range[1]);
            }
        });
    }
    assert!(kinds.iter().all(|&kind| kind * 20 > cases), "{kinds:?}");
}

#[test]
fn the_usual_forms_are_encoded_whole() {
    let conditions = [
        "count(m) == 5 and sum(n) < 40",
        "all_different(n[row(1)]) and runs(m, row(2)) == [1, 2]",
        "connected(m, orthogonal) and a1 in flood(e5, orthogonal, all, f)",
        "count(ray(c3, around, m) | sight(m, orthogonal, n > 2)) == 7",
        "not line(m, 3) and max(neighbours(m, around)) <= 3",
    ];
    for condition in conditions {
        let script = format!(
            "board 5x5; mark m; fence f; layer n = 0; unknown m; unknown f; unknown n in 1..5; constraint {{ require {condition} }}"
        );
        let mut interpreter = Interpreter::new(Capture::default());
        interpreter.run("a.grid", &script).unwrap();
        interpreter.ask(Budget::unlimited(), |evaluator| {
            let asking = &mut Asking {
                evaluator,
                goal: None,
                conflicts: Default::default(),
            };
            let mut puzzle = Puzzle::new(asking, None).unwrap();
            assert!(puzzle.untranslated().is_empty(), "{condition}");
            assert_eq!(puzzle.some(asking, 2).unwrap().len(), 2, "{condition}");
        });
    }
}
