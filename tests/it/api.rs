//! The library's public API.

use lagno::{Capture, Interpreter, Outcome};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn after(script: &str) -> Interpreter<Capture> {
    let mut interpreter = Interpreter::new(Capture::default());
    interpreter.run("game", script).unwrap();
    interpreter
}

#[test]
fn a_game_is_played_to_its_end_and_taken_back() {
    let mut game = after("use tic_tac_toe");
    let mut made = 0;
    while let Some(first) = game.moves().unwrap().first() {
        assert_eq!(
            (game.outcome().unwrap(), game.mover()),
            (None, Some(["X", "O"][made % 2]))
        );
        game.play(first).unwrap();
        let (column, row) = first.values().last().unwrap().as_cell().unwrap();
        assert_eq!(game.piece_at(column, row), Some(["X", "O"][made % 2]));
        made += 1;
    }
    assert_eq!(
        (made, game.outcome().unwrap()),
        (7, Some(Outcome::Won("X".into())))
    );
    for _ in 0..made {
        game.undo().unwrap();
    }
    assert_eq!(game.undo().unwrap_err().first().code(), "nothing_to_undo");
    assert_eq!(
        (
            game.moves().unwrap().len(),
            game.piece_at(1, 3),
            game.piece_at(9, 0)
        ),
        (9, None, None)
    );
}

#[test]
fn a_refused_move_is_an_error_even_where_a_script_would_skip_it() {
    let mut game = after("use king; put king at a1");
    let refusal = game.play_text("T R B B").unwrap_err();
    assert_eq!(
        (refusal.first().code(), refusal.first().column()),
        ("off_board", Some(7))
    );
    assert_eq!((game.piece_at(1, 1), game.mover()), (Some("king"), None));
    game.run("script", "king move L").unwrap();
}

#[test]
fn a_move_of_another_game_is_an_error() {
    let foreign = after("use lagno").moves().unwrap().remove(0);
    assert_eq!(
        after("use tic_tac_toe")
            .play(&foreign)
            .unwrap_err()
            .first()
            .code(),
        "stale_definition"
    );
}

#[test]
fn there_is_no_game_before_a_script() {
    let mut game = Interpreter::new(Capture::default());
    assert_eq!(
        (
            game.moves().unwrap(),
            game.outcome().unwrap(),
            game.piece_at(1, 1)
        ),
        (vec![], None, None)
    );
    assert_eq!(game.play_text("d3").unwrap_err().first().code(), "bad_move");
}

#[test]
fn another_thread_can_have_it_and_cancel_it() {
    let mut game = after("var n = 0");
    let canceller = game.canceller();
    let worker = std::thread::spawn(move || (game.run("loop", "while true { n += 1 }"), game));
    canceller.cancel();
    let (ran, mut game) = worker.join().unwrap();
    assert_eq!(ran.unwrap_err().first().code(), "interrupted");
    assert_eq!(
        game.eval("n + sum(1..3000)").unwrap().as_int(),
        Some(4_501_500)
    );
}

#[test]
fn a_text_keeps_its_place_in_a_source_that_has_ended() {
    let mut game = after("var line = \"\"");
    game.run("second", "line = \"d3 d3\"").unwrap();
    game.run("third", "print 1").unwrap();
    assert_eq!(
        game.run("fourth", "play line").unwrap_err().first().file(),
        Some("second")
    );
}

#[test]
fn a_move_that_an_expression_gives_can_be_played() {
    let mut game = after("use tic_tac_toe; board 4x3; play \"a1 a2 b1 b2\"");
    let best = game.eval("best()").unwrap().as_move().unwrap();
    assert!(game.moves().unwrap().contains(&best) && game.eval("1").unwrap().as_move().is_none());
    game.play(&best).unwrap();
    assert_eq!((game.board_size(), game.mover()), ((4, 3), Some("O")));
}

const STEPS: [&str; 15] = [
    "try play random(moves())",
    "try play random(moves()); try play random(moves())",
    "undo",
    "undo 2",
    "try put W at random(all)",
    "n += 1; xs += [n]",
    "bump()",
    "tally += 1",
    "setup \"B W .\\n. W B\"",
    "board 5x5; put B at b2; put W at c2",
    "redefine score count(mine) + n_0",
    "lose when tally > 0",
    "mark spot; put spot at a1",
    "state other = 3",
    "redefine fn bump() { n = 7 }; bump()",
];

/// All that can be seen of it, each earlier position included.
fn view(mut game: Interpreter<Capture>) -> Vec<String> {
    let look = "\"{board} {me} {over} {winner} {n} {xs} {tally} {random(1..99)}\"";
    let mut seen = vec![
        game.eval(look).unwrap().to_string(),
        game.check("names", "print spot, other").is_ok().to_string(),
    ];
    while game.undo().is_ok() {
        seen.push(game.eval(look).unwrap().to_string());
    }
    seen
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_script_that_fails_changes_nothing(kept in prop::collection::vec(0..9_usize, 0..8), lost in prop::collection::vec(0..STEPS.len(), 1..6)) {
        let make = || {
            let mut game = after("use lagno; state tally = 0; let n_0 = 0; var n = 0; var xs = [0]; fn bump() { xs[0] += 1 }");
            kept.iter().for_each(|&step| _ = game.run("kept", STEPS[step]));
            game
        };
        let (mut game, lost) = (make(), lost.iter().map(|&step| format!("{}\n", STEPS[step])).collect::<String>());
        let error = game.run("lost", &format!("{lost}expect false")).unwrap_err();
        prop_assert!(error.started() || error.first().code() == "duplicate", "{error}");
        prop_assert_eq!(view(game), view(make()));
    }
}
