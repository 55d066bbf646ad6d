//! Compiled code, on every instruction set that this processor has, agrees with the evaluator.

pub(super) mod generator;
mod history;

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::base::budget::Budget;
use crate::engine::compile::{self, CompileBudget, Isa, outcome_code};
use crate::engine::eval::Evaluator;
use crate::engine::lanes::{self, Width};
use crate::engine::tree::evaluator::EvaluatorTree;
use crate::engine::tree::{Children, GameTree, Halt, Header, Searched, Tally, below, stream};
use crate::lang::library::GAMES;
use crate::{Capture, Interpreter, Options};

/// A position as one engine sees it: how the game has ended, or each move with the header of its
/// result.
type View = Result<BTreeSet<(String, u64, bool)>, u64>;

/// A child's move, state and tag.
type Named = (String, Vec<u64>, u32);

fn look(game: &mut dyn GameTree, state: &[u64], replies: bool) -> Searched<(View, Vec<Named>)> {
    let mut children = Children::default();
    if let Some(outcome) = game.expand(state, replies, &mut children)? {
        return Ok((Err(outcome_code(Some(outcome))), Vec::new()));
    }
    let mut view = BTreeSet::new();
    let mut states = Vec::new();
    // Naming a move is slow on the evaluator, so where there are very many only their results are
    // compared.
    for (n, &child) in children.list.iter().enumerate() {
        let name = if children.list.len() > 150 {
            n.to_string()
        } else {
            format!("{:?}", game.pick(state, child.tag)?)
        };
        assert!(
            view.insert((name.clone(), children.state(child)[0], child.again)),
            "{name} is listed twice"
        );
        states.push((name, children.state(child).to_vec(), child.tag));
    }
    Ok((Ok(view), states))
}

fn interpreter(script: &str) -> Interpreter<Capture> {
    let mut interpreter = Interpreter::with_options(
        Capture::default(),
        &Options {
            threads: Some(1),
            ..Options::default()
        },
    );
    interpreter
        .run("game.grid", script)
        .unwrap_or_else(|error| panic!("{script}\n{error}"));
    interpreter
}

/// Walks a random line with compiled code, and follows it on the evaluator. At each step the two
/// must list the same moves, and the compiled position must be the one that compiling afresh from
/// the evaluator's would start from. Says whether the game was compiled, and the compiled code was
/// sure of every step.
fn walk(script: &str, isa: Isa, seed: u64, length: usize) -> bool {
    interpreter(script).ask(Budget::unlimited(), |evaluator| {
        walk_with(evaluator, script, isa, seed, length)
    })
}

fn walk_with(evaluator: &mut Evaluator, script: &str, isa: Isa, seed: u64, length: usize) -> bool {
    let world = evaluator.world;
    let Ok(compiled) = evaluator
        .ending_status()
        .map_err(drop)
        .and_then(|_| {
            compile::Layout::new(world, evaluator.machine, Default::default()).map_err(drop)
        })
        .and_then(|layout| {
            compile::compile(
                world,
                evaluator.machine,
                layout,
                &mut CompileBudget::up_to(CompileBudget::MOST),
            )
            .map_err(drop)
        })
    else {
        return false;
    };
    let compiled = std::sync::Arc::new(compiled);
    let mut random = stream(seed, 0);
    let mut sure = true;
    let registers = |evaluator: &Evaluator| {
        compiled
            .layout
            .registers(world, &evaluator.machine.position)
            .unwrap()
    };
    let setup = lanes::Setup::new(
        world,
        compiled.clone(),
        isa,
        evaluator.machine,
        registers(evaluator),
    );
    lanes::with_game(
        &setup,
        Width::Narrow,
        &mut Budget::unlimited(),
        &mut |fast| {
            let mut state = fast.root();
            for step in 0..length {
                let reference = {
                    let numbers = crate::engine::tree::evaluator::Numbers::new(
                        &evaluator.machine.position,
                        false,
                    );
                    let mut slow = EvaluatorTree::new(evaluator, None, &numbers);
                    let root = slow.root();
                    look(&mut slow, &root, false)
                };
                let (view, children) = match (look(fast, &state, step % 2 == 0), reference) {
                    // Compiled code may be unsure without cause, but must never pass over an error.
                    (Err(Halt::Unsure), _) => return sure = false,
                    (Ok((view, children)), Ok((expected, _))) if view == expected => {
                        (view, children)
                    }
                    (Ok((view, _)), Ok((expected, _))) => {
                        panic!(
                            "{script}\nstep {step}, {}: {view:?}\nis not\n{expected:?}",
                            isa.name()
                        )
                    }
                    // Whether the others can move is asked only as far as the first move found, in
                    // either order.
                    (Ok((_, children)), Err(_))
                        if children.iter().all(|child| child.0 == "None") =>
                    {
                        return;
                    }
                    (_, Err(Halt::Failed(problem))) => {
                        panic!("{script}\nstep {step}: compiled code missed {problem:?}")
                    }
                    _ => panic!("{script}\nstep {step}: compiled code failed"),
                };
                if view.is_err() {
                    return;
                }
                let (_, next, tag) = &children[below(&mut random, children.len() as u32) as usize];
                let Ok(pick) = fast.pick(&state, *tag) else {
                    unreachable!()
                };
                assert!(
                    evaluator.make_pick(&pick).is_ok(),
                    "{script}\nstep {step}: {pick:?} is refused"
                );
                let expected = registers(evaluator);
                let words = (fast.identity(next).len() - 1)
                    .checked_div(expected.len())
                    .unwrap_or(0);
                let expected = [Header::of(&evaluator.machine.position).word()]
                    .into_iter()
                    .chain(expected.iter().flat_map(|word| word[..words].to_vec()));
                // The engines number lines of play differently.
                let compared =
                    fast.identity(next).len() - if compiled.layout.has_record { words } else { 0 };
                assert_eq!(
                    next[..compared],
                    expected.take(compared).collect::<Vec<_>>(),
                    "{script}\nstep {step}, after {pick:?}"
                );
                state.clone_from(next);
            }
        },
    );
    sure
}

/// What a question gives on each engine: a value, an error's code, or `None` if it is too long a
/// job.
fn answers(script: &str, question: &str) -> Vec<Option<String>> {
    let answer = |isa| {
        let options = Options {
            threads: Some(1),
            max_steps: Some(40_000),
            ..Options::default()
        };
        let mut interpreter = Interpreter::with_options(Capture::default(), &options);
        interpreter.search_with(one_thread(isa));
        match interpreter
            .run("game.grid", script)
            .and_then(|()| interpreter.eval(question))
        {
            Ok(value) => Some(value.to_string()),
            Err(error) => Some(error.first().code().into())
                .filter(|code| code != "out_of_budget" && code != "repeating_game"),
        }
    };
    [None]
        .into_iter()
        .chain(distinct_isas().into_iter().map(Some))
        .map(answer)
        .collect()
}

fn assert_same_answers(script: &str, question: &str) {
    let answers: Vec<String> = answers(script, question).into_iter().flatten().collect();
    assert!(
        answers.windows(2).all(|pair| pair[0] == pair[1]),
        "{script}\n{question}: {answers:?}"
    );
}

fn tally(script: &str, isa: Option<Isa>, games: u64) -> Option<Tally> {
    let settings = &one_thread(isa);
    interpreter(script).ask(Budget::unlimited(), |evaluator| {
        super::Search::new(evaluator, settings)
            .simulate(games, 1)
            .ok()
    })
}

/// In some builds they share all their code but one function, which only random play calls.
fn distinct_isas() -> Vec<Isa> {
    let mut all = Isa::available();
    if cfg!(any(debug_assertions, target_feature = "avx2")) {
        all.split_off(all.len() - 1)
    } else {
        all
    }
}

fn one_thread(isa: Option<Isa>) -> super::SearchSettings {
    super::SearchSettings {
        threads: Some(1),
        isa,
        is_eager: true,
        monitor: None,
        cache: Default::default(),
    }
}

#[test]
fn every_library_game_is_compiled_and_agrees_along_random_play() {
    // Constraints go to the solver.
    for game in GAMES
        .iter()
        .filter(|game| !game.source.contains("\nconstraint "))
    {
        let script = format!(
            "use {}\n{}",
            game.name,
            if game.name == "king" {
                "put king at b2; put stone at c3"
            } else {
                ""
            }
        );
        for (seed, isa) in (0..).zip(distinct_isas()) {
            assert!(
                walk(
                    &script,
                    isa,
                    seed,
                    if ["amazons", "twenty48"].contains(&game.name) {
                        8
                    } else {
                        120
                    }
                ),
                "{} is declined, or unsure",
                game.name
            );
        }
        assert_same_answers(
            &script,
            if game.name == "amazons" {
                "perft(1)"
            } else {
                "perft(2)"
            },
        );
    }
}

#[test]
fn random_games_are_the_same_on_every_instruction_set_and_like_the_evaluators() {
    // The third tries its candidates, since a mask cannot say how large a group would be.
    let inexact = "use tic_tac_toe\nrule place (p = me) at (c in empty) { put p at c; require count(flood(c, orthogonal, p)) != 2 }\nwhen stuck pass";
    let amazons = "use amazons; board 4x3; put W at a1; put B at d3";
    let free = "use amazons; board 4x3; put W at a1; put B at d3\nrule move (a in me) to (b in flood(a, around, empty)) shoot (c in empty) { shift a to b; put arrow at c; require count(flood(c, around, arrow)) != 2 }";
    let dice = "use tic_tac_toe; state n = 0\nchance rule roll (c in empty) (k in 1..2) { require n == 0; weight 1 + 20 * (k - 1); put (if k == 1 { X } else { O }) at c; n = 1 }";
    let lagno = "use lagno\nboard 4x4; put W at [b2, c3]; put B at [b3, c2]";
    for script in [
        lagno,
        "use connect_four; board 4x4",
        inexact,
        amazons,
        free,
        dice,
        "use go with size = 2, komi_halves = 1",
        "use tron with size = 5",
    ] {
        const GAMES: u64 = 4000;
        let tallies: Vec<Tally> = Isa::available()
            .into_iter()
            .map(|isa| tally(script, Some(isa), GAMES).unwrap())
            .collect();
        assert!(
            tallies.windows(2).all(|pair| pair[0] == pair[1]),
            "{script}"
        );
        let fast = &tallies[0];
        let slow = tally(script, None, GAMES).unwrap();
        // Two samples of 4000 differ by about 45, so this is four standard deviations.
        assert!(
            fast.wins[0].abs_diff(slow.wins[0]) < 180 && fast.draws.abs_diff(slow.draws) < 180,
            "{script}: {fast:?}, {slow:?}"
        );
        assert!(
            fast.moves.abs_diff(slow.moves) * 50 < slow.moves,
            "{script}: {fast:?}, {slow:?}"
        );
    }
}

#[test]
fn every_engine_gives_the_first_of_equal_answers() {
    let cases = [
        (
            "use draughts",
            "short(solve(count(W) == 11))",
            "a3b4 d6c5 b4d6",
        ),
        ("use tic_tac_toe", "short(best())", "a3"),
        ("use tic_tac_toe; play \"b2\"", "short(best())", "a3"),
        // A win at once gives way to an earlier win only in a small game.
        (
            "use tic_tac_toe; play \"a1 b3 b1 c2 b2 a2\"",
            "short(best())",
            "a3",
        ),
        ("use connect_four; play \"7 1 7 1 7 2\"", "best()", "drop 7"),
        (
            "board 1x1; piece X, O; players X, O; state k = 0; rule wait { k += 1 }; rule go { require k == 0; k = -1 }; win when k < 0",
            "best()",
            "go",
        ),
    ];
    for (script, question, first) in cases {
        for isa in [None]
            .into_iter()
            .chain(Isa::available().into_iter().map(Some))
        {
            let mut interpreter = interpreter(script);
            interpreter.search_with(one_thread(isa));
            assert_eq!(
                interpreter.eval(question).unwrap().to_string(),
                first,
                "{script}"
            );
        }
    }
    for goal in [
        "count(W) == 15",
        "any(B & row(5)) and any(W & row(5))",
        "e4 in W and a6 in B",
    ] {
        assert_same_answers("use breakthrough", &format!("solve({goal})"));
    }
}

#[test]
fn threads_give_the_same_answers() {
    let cases = [
        (
            "use sokoban; setup \"########\\n#  ..  #\\n# $$$$ #\\n#  ..@ #\\n#      #\\n########\"",
            "short(solve())",
        ),
        (
            "use breakthrough with columns = 4, rows = 6",
            "short(solve(count(W) == 6))",
        ),
        (
            "use connect_four with columns = 5, rows = 4",
            "[value(), count(short(best()))]",
        ),
        (
            "use lagno; board 5x4; put W at [b2, c3]; put B at [b3, c2]",
            "[\"{value()}\", short(best())]",
        ),
    ];
    for (script, question) in cases {
        let [one, three] = [1, 3].map(|threads| {
            let mut interpreter = interpreter(script);
            interpreter.search_with(super::SearchSettings {
                threads: Some(threads),
                ..one_thread(Isa::available().pop())
            });
            interpreter.eval(question).unwrap().to_string()
        });
        assert_eq!(one, three, "{script}");
    }
}

#[test]
fn kept_code_follows_the_rules_the_board_and_its_constants() {
    let steps = [
        "board 4x4; piece X, wall; state n = 0; rule go (c in empty) { require n < 3; put X at c }",
        "put wall at a1",
        "put X at b1",
        "n = 3",
        "n = 1 - 1099511627776",
        "n = 0; board 3x3",
        "rule go (c in empty & row(1)) { put X at c }",
    ];
    let [mut plain, mut eager, mut lazy] = [(); 3].map(|()| interpreter(""));
    plain.search_with(one_thread(None));
    eager.search_with(one_thread(Isa::available().pop()));
    for step in steps {
        let counts = [&mut plain, &mut eager, &mut lazy].map(|interpreter| {
            interpreter.run("step.grid", step).unwrap();
            interpreter
                .eval("[perft(n) for n in [1, 4, 4, 2]]")
                .unwrap()
                .to_string()
        });
        assert!(
            counts[0] == counts[1] && counts[0] == counts[2],
            "{step}: {counts:?}"
        );
    }
}

#[test]
fn states_of_every_kind_are_compiled() {
    let game = "board 3x3; piece X, O; players X, O; when stuck lose\n";
    let cases = [
        "state last = none; rule go (c in empty) { require last != me; put me at c; last = me }",
        "state n = [X: 0, O: 0]; rule go (c in empty) { require n[me] < 3; put me at c; n[me] += 1 }",
        "state open = all; rule go (c in empty & open) { put me at c; open = c + around }",
        "state deck = 1..40; rule take (k in deck) { require k % 3 != count(deck) % 3; deck -= [k] }",
        "state hand = [X: 1..4, O: 2..4]; rule take (k in hand[me]) { hand[me] -= [k] }",
        "state deck = [3, 1, 2, 1]; state held = [X: [0][1..0], O: []]; rule deal { require any(deck); held[me] += [pop_first(deck)] }",
        "state pits = [2, 0, 3]; rule sow (n in 0..2) { require pits[n] > 0; pits[n] -= 1; pits[(n + 1) % 3] += 1 }",
        "state phase = \"a\"; rule go (c in empty) { put me at c; if phase == \"a\" { phase = \"b\"; again } else { phase = \"a\" } }",
        "state body = [b2]; rule go (d in orthogonal) { let c = last(body) + d; require c in all and c not in body; body += [c]; if count(body) > 4 { let tail = pop_first(body) } }",
        "state pair = (a1, 0); rule go (c in empty) { require c != pair[0]; put me at c; pair = (c + R, pair[1] + 1) }",
        "state clues = [[1, 2], [3]]; rule go (c in empty) { require count(me) < sum(clues[0]); put me at c }",
    ];
    for case in cases {
        let script = format!("{game}{case}");
        for (seed, isa) in (0..).zip(Isa::available()) {
            assert!(
                walk(&script, isa, seed, 12),
                "{case} is declined, or unsure"
            );
        }
        assert_same_answers(&script, "perft(3)");
    }
}

#[test]
fn a_list_that_outgrows_its_room_is_given_more() {
    let script = "board 1x1; state log = [0]; rule add (n in 1..2) { require n == 1 or count(log) == 19; log += [n] }";
    assert_eq!(answers(script, "perft(30)").pop(), Some(Some("2".into())));
}

#[test]
fn most_generated_games_are_compiled_and_sure() {
    let sure = (0..100)
        .filter(|&seed| walk(&generator::game(seed), Isa::available()[0], seed, 4))
        .count();
    assert!(
        sure > 55,
        "only {sure} of 100, so the property below would test little"
    );
}

/// For `tests/compare.py`, which holds two builds to the same output.
#[test]
#[ignore = "writes files"]
fn write_generated_games() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("target/games");
    std::fs::create_dir_all(&folder).unwrap();
    for seed in 0..3000 {
        std::fs::write(folder.join(format!("{seed}.grid")), generator::game(seed)).unwrap();
    }
    assert!(std::fs::read_dir(folder).unwrap().count() >= 3000);
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 2000, ..crate::seeded(64) })]

    #[test]
    fn generated_games_agree_on_moves_results_and_errors(seed: u64, choices in prop::collection::vec(any::<u16>(), generator::CHOICES)) {
        let script = generator::chosen_game(seed, &choices);
        for (n, isa) in (0..).zip(Isa::available()) {
            walk(&script, isa, seed.wrapping_add(n), 12);
        }
        // Where no error can arise, the order in which moves are tried cannot show.
        if !script.contains(generator::RISKY) {
            for question in ["perft(1)", "perft(3)", "solve(over or count(A) == 3, 3)", "solve(count(M) == 4 or flag, 4)", "value()", "best()", "value(3)", "best(3)"] {
                assert_same_answers(&script, question);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 100, ..crate::seeded(32) })]

    #[test]
    fn games_for_three_agree_on_who_is_next(seed: u64, choices in prop::collection::vec(any::<u16>(), generator::CHOICES)) {
        // Such a seed gives a game that raises no error.
        let script = generator::for_three(&generator::chosen_game(seed / 3 * 3 + 1, &choices[40..]), &choices);
        for n in 0..3 {
            walk(&script, Isa::available()[0], seed.wrapping_add(n), 12);
        }
        for question in ["perft(1)", "perft(3)", "solve(count(playing) == 2 or winner == Z, 3)"] {
            assert_same_answers(&script, question);
        }
    }
}

#[test]
fn payoffs_and_going_out_are_counted_alike() {
    // There is never a choice, so every game is the same.
    let script =
        "board 1x1; piece X, Y, Z; players X, Y, Z; team X, Z; state lives = [X: 1, Y: 3, Z: 9]
        rule age { lives[me] -= 1; if me == X { next Z } }
        out when lives[me] == 0
        payoff if me in winners { lives[me] } else { -7 }";
    let slow = tally(script, None, 100).unwrap();
    assert_eq!(
        (slow.wins(0), &slow.outs[..], slow.payoffs[2].mean(100).0),
        (100, &[100, 100][..], 6.0)
    );
    for isa in Isa::available() {
        assert_eq!(tally(script, Some(isa), 100).unwrap(), slow);
    }
}
