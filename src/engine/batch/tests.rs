//! The lanes against the evaluator, step by step.

use std::num::NonZeroUsize;

use crate::engine::compile::Isa;
use crate::lang::library::GAMES;
use crate::search::generated_game;
use crate::{Batch, Game};

/// Those of the games as they stand, and of the last positions of those that have just ended.
fn observations(batch: &mut Batch, game: &Game) -> Option<u64> {
    let (width, height) = game.plane_size().unwrap();
    let mut now =
        vec![-1_i64; batch.len() * game.planes().unwrap().len() * (width * height) as usize];
    batch.observe(Some(&mut now), None).ok()?;
    let mut last = now.clone();
    batch.observe_ended(&mut last).ok()?;
    Some(crate::engine::view::hash_of((now, last)))
}

/// What each step shows of some games: their legal actions, their observations, and which have
/// ended. An error ends it. The lanes have two threads.
fn course(game: &Game, isa: Option<Isa>, steps: usize) -> Vec<String> {
    let threads = NonZeroUsize::new(if isa.is_some() { 2 } else { 1 }).unwrap();
    let Ok(mut batch) = Batch::on(game, 9, 1, threads, isa) else {
        return Vec::new();
    };
    let mut seen = Vec::new();
    for _ in 0..steps {
        let before: Vec<Vec<u32>> = (0..batch.len()).map(|n| batch.actions(n)).collect();
        let actions = batch.random_actions();
        let mut spoilt = actions.clone();
        spoilt[8] = u32::MAX;
        if seen.len() % 5 == 3 {
            assert!(batch.step(&spoilt).unwrap_err().first().is_refusal());
        }
        match batch.step(&actions) {
            Ok(ended) => seen.push(format!(
                "{before:?} {ended:?} {:?}",
                observations(&mut batch, game)
            )),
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
        assert_eq!(
            expected
                .iter()
                .filter(|step| !step.ends_with("None"))
                .count(),
            steps,
            "{name}"
        );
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

#[test]
fn a_game_that_outgrows_its_room_is_given_more() {
    let script = "board 2x1; layer heat = 1; state log = [0]
        rule stoke (c in all) (k in [2, 3]) { heat[c] *= k; log += [k] }
        win when heat[a1] > 100_000";
    let game = Game::new(script).unwrap();
    let expected = course(&game, None, 40);
    assert!(expected.len() == 40 && expected.iter().any(|step| step.contains("Solved")));
    assert_eq!(course(&game, Isa::available().pop(), 40), expected);
}
