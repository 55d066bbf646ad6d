//! The lanes against the evaluator, step by step.

use crate::engine::compile::Isa;
use crate::lang::library::GAMES;
use crate::search::generated_game;
use crate::{Batch, Game};

/// What each step shows of some games: their legal actions, and which have ended. An error ends it.
fn course(game: &Game, isa: Option<Isa>, steps: usize) -> Vec<String> {
    let Ok(mut batch) = Batch::on(game, 9, 1, isa) else {
        return Vec::new();
    };
    let mut seen = Vec::new();
    for _ in 0..steps {
        let before: Vec<Vec<u32>> = (0..batch.len()).map(|n| batch.actions(n)).collect();
        let actions = batch.random_actions();
        match batch.step(&actions) {
            Ok(ended) => seen.push(format!("{before:?} {ended:?}")),
            Err(error) => {
                assert!(
                    !error.first().message().contains("has no number"),
                    "{}\n{error}",
                    game.script().source
                );
                assert!(
                    (0..batch.len()).map(|n| batch.actions(n)).eq(before),
                    "an error changed a game"
                );
                break;
            }
        }
    }
    seen
}

#[test]
fn the_librarys_games_go_alike_on_both_engines() {
    for name in GAMES
        .iter()
        .map(|game| game.name)
        .filter(|&name| name != "king")
    {
        let game = Game::new(&format!("use {name}")).unwrap();
        let steps = if ["amazons", "chess", "go", "life"].contains(&name) {
            4
        } else {
            40
        };
        let expected = course(&game, None, steps);
        assert_eq!(expected.len(), steps, "{name}");
        assert_eq!(
            course(&game, Isa::available().pop(), steps),
            expected,
            "{name}"
        );
    }
}

#[test]
fn generated_games_go_alike_on_both_engines() {
    let mut steps = 0;
    for script in (0..60).map(|seed| generated_game(3 * seed + 1)) {
        // Some fail in the rules for their first moves, and so have no course.
        let Ok(game) = Game::new(&script) else {
            continue;
        };
        let expected = course(&game, None, 6);
        assert_eq!(
            course(&game, Isa::available().pop(), 6),
            expected,
            "{script}"
        );
        steps += expected.len();
    }
    assert!(steps > 150, "only {steps} steps were compared");
}

#[test]
fn a_game_that_outgrows_the_lanes_goes_on_alone() {
    let script = "board 1x1; state n = 1; rule grow (k in [2, 999]) { n *= k }; win when n > 1_000_000_000_000";
    let game = Game::new(script).unwrap();
    let expected = course(&game, None, 30);
    assert!(expected.len() == 30 && expected.iter().any(|step| step.contains("Solved")));
    assert_eq!(course(&game, Isa::available().pop(), 30), expected);
}

#[test]
fn repetition_is_seen_in_the_lanes() {
    let script = "board 2x2; piece X; put X at a1; rule go (d in orthogonal) { push X d }; lose when repeats() == 2";
    let game = Game::new(script).unwrap();
    let expected = course(&game, None, 1200);
    assert!(expected.iter().any(|step| step.contains("Failed")));
    assert_eq!(course(&game, Isa::available().pop(), 1200), expected);
}
