use crate::engine::compile::Isa;
use crate::search::SearchSettings;
use crate::{Capture, Interpreter, Options};

/// What a script prints. `None` is the evaluator.
fn printed(script: &str, isa: Option<Isa>, threads: usize) -> String {
    let mut interpreter = Interpreter::with_options(Capture::default(), &Options::default());
    let threads = Some(threads);
    let cache = Default::default();
    interpreter.search_with(SearchSettings {
        threads,
        isa,
        is_eager: true,
        monitor: None,
        cache,
    });
    interpreter
        .run("think.grid", script)
        .unwrap_or_else(|error| panic!("{script}\n{error}"));
    interpreter.host().output.trim_end().into()
}

fn on_both_engines(script: &str, expected: &str) {
    for isa in [None, Isa::available().pop()] {
        assert_eq!(printed(script, isa, 1), expected, "{script}");
    }
}

#[test]
fn it_picks_a_move_of_the_exact_best_value_in_small_games() {
    let games = [
        ("use tic_tac_toe", 1),
        ("use connect_four with columns = 4, rows = 4, length = 3", 2),
        ("use breakthrough with columns = 3, rows = 5", 4),
        (
            "use lagno; board 4x4; put W at [b2, c3]; put B at [b3, c2]",
            4,
        ),
    ];
    for (game, opening) in games {
        // The value of a position is that of the move which `best` makes in it.
        let script = format!(
            "{game}\nvar tried = 0\nrepeat 4 {{
              var made = 0
              while not over {{
                if made >= {opening} {{
                  let mover = me
                  expect after(think(40000), if me == mover {{ value() }} else {{ -value() }}) == value()
                  tried += 1
                }}
                play think(0); made += 1
              }}
              undo made
            }}\nprint tried > 8"
        );
        assert_eq!(
            printed(&script, Isa::available().pop(), 1),
            "true",
            "{game}"
        );
    }
}

#[test]
fn one_playout_is_enough_to_win_at_once_and_to_block() {
    for seed in 0..6 {
        on_both_engines(
            &format!("use connect_four; seed {seed}; play \"171727\"; print think(1)"),
            "drop 7",
        );
        on_both_engines(
            &format!("use connect_four; seed {seed}; play \"17171\"; print think(1)"),
            "drop 1",
        );
        on_both_engines(
            &format!("use chess; seed {seed}; play \"f2f3 e7e5 g2g4\"; print short(think(1))"),
            "d8h4",
        );
    }
}

#[test]
fn it_prefers_the_quicker_win() {
    // The first line to be proved is the long one, in which there is never a choice.
    let game = "board 1x1; piece X, O; players X, O; state left = 0; state wide = false
        rule slow { require left == 0; left = 8 }
        rule quick { require left == 0; left = 4; wide = true }
        rule go (n in 1..if wide { 4 } else { 1 }) { require left > 0; left -= 1; if left == 0 { left = -1 } }
        win when left < 0";
    for seed in 0..5 {
        on_both_engines(&format!("{game}\nseed {seed}; print think(3000)"), "quick");
    }
}

#[test]
fn it_weighs_chance_and_draws_it_by_weight() {
    let game = "board 1x1; piece X, O; players X, O; state odds = 0; state result = 0
        rule bet (n in [2, 8, 5]) { require odds == 0; odds = n; again }
        chance rule toss (n in [1, -1]) { require odds > 0; weight if n == 1 { odds } else { 10 - odds }; result = n }
        win when result == 1\nlose when result == -1";
    on_both_engines(&format!("{game}\nprint think(2000)"), "bet 8");
    let drawn = "bet 8; print count([n for n in 1..1000 if short(think(5)) == short(moves()[0])]) in 750..850";
    on_both_engines(&format!("{game}\n{drawn}"), "true");
}

#[test]
fn among_three_it_plays_for_itself() {
    let game = "board 5x5; piece X, O, Z; players X, O, Z; rule place (c in empty) { put me at c }; win when line(me, 3)";
    on_both_engines(
        &format!("{game}\nprint wins(20, [0, 0, 200])[Z] > 14"),
        "true",
    );
}

#[test]
fn in_a_puzzle_it_seeks_the_solution_and_then_the_score() {
    on_both_engines(
        "use sokoban; repeat count(solve()) { play think(3000) }; print solved",
        "true",
    );
    let game = "board 1x1; state sum = 0; state left = 4
        rule add (n in 1..5) { sum += n; left -= 1 }
        win when left == 0 and sum % 7 == 3\ndraw when left == 0\nscore sum";
    on_both_engines(
        &format!("{game}\nwhile not over {{ play think(500) }}; print solved, sum"),
        "true 17",
    );
}

#[test]
fn a_game_without_end_is_cut_off() {
    on_both_engines(
        "board 1x1; piece X, O; players X, O; rule go (n in 1..2) { }; print think(50) in moves()",
        "true",
    );
}

#[test]
fn a_seed_gives_one_answer_on_any_number_of_threads_and_instruction_set() {
    let scripts = [
        "use lagno; repeat 2 { play think(20000) }; print board",
        "use go with size = 4; simulate 5 thinking 40, 10",
        "use twenty48; repeat 8 { play think(60) }; print tile",
    ];
    for script in scripts {
        let one = printed(script, Isa::available().pop(), 1);
        assert_eq!(
            printed(script, Some(Isa::available()[0]), 3),
            one,
            "{script}"
        );
    }
    let script = "use connect_four; repeat 3 { play think(1500) }; print board";
    assert_eq!(printed(script, None, 1), printed(script, None, 3));
}

#[test]
fn it_blocks_an_open_three_and_makes_an_open_four() {
    let game = "use gomoku; board 9x9; play \"d5 a1 e5 a3 f5\"";
    on_both_engines(
        &format!("{game}; print short(think(3000)) in [\"c5\", \"g5\"]"),
        "true",
    );
    on_both_engines(
        &format!("{game}; play \"i9\"; print short(think(3000)) in [\"c5\", \"g5\"]"),
        "true",
    );
}

#[test]
fn by_advantage_it_takes_what_is_free_and_not_what_is_guarded() {
    on_both_engines(
        "use chess; play \"e2e4 g8f6 d1h5\"; print short(think(20))",
        "f6h5",
    );
    on_both_engines(
        "use chess; play \"e2e4 e7e5 d1h5 b8c6\"; print short(think(20)) in [\"h5e5\", \"h5f7\", \"h5h7\"]",
        "false",
    );
}

#[test]
fn by_advantage_it_weighs_chance() {
    let game = "board 1x1; piece X, O; players X, O; state odds = 0; state pot = 0
        rule bet (n in [2, 8, 5]) { require odds == 0; odds = n; again }
        chance rule toss (n in [1, -1]) { require odds > 0; weight if n == 1 { odds } else { 10 - odds }; pot = 100 * n; odds = -1 }
        rule wait { require odds < 0 }
        advantage if me == X { pot } else { 0 }";
    on_both_engines(&format!("{game}\nprint think(20)"), "bet 8");
}
