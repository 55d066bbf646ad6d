//! `Game`, `State` and `Batch`, as an embedder has them.

use std::collections::HashSet;

use lagno::{Capture, Game, Options, Outcome, Script, State, Step};

fn game(name: &str) -> Game {
    Game::new(&format!("use {name}")).unwrap()
}

fn after(game: &Game, moves: &str) -> State {
    let mut state = game.start();
    state.play_text(moves).unwrap();
    state
}

#[test]
fn a_clone_goes_its_own_way_on_any_thread() {
    let start = game("lagno").start();
    let mut copy = start.clone();
    let copy = std::thread::spawn(move || copy.play_text("d3").map(|()| copy))
        .join()
        .unwrap()
        .unwrap();
    assert_eq!((start.piece_at(4, 3), start.mover()), (None, Some("B")));
    assert_eq!((copy.piece_at(4, 3), copy.mover()), (Some("B"), Some("W")));
    assert_eq!(copy.history(), [Step::Play("d3".into())]);
}

#[test]
fn states_are_equal_however_they_came_about() {
    let game = game("tic_tac_toe");
    let states = ["a1 b2 c3", "c3 b2 a1", "a1 c3 b2"].map(|moves| after(&game, moves));
    assert_eq!(states[0], states[1]);
    assert_ne!(states[0], states[2]);
    assert_eq!(states.iter().collect::<HashSet<_>>().len(), 2);
    assert_eq!(states[0], after(&self::game("tic_tac_toe"), "a1 b2 c3"));
}

#[test]
fn where_rules_call_repeats_the_past_counts_and_is_stored() {
    let game = Game::new(
        "board 3x1; piece X; put X at a1
        rule go (d in [L, R]) { shift X by d }
        draw when repeats() >= 2",
    )
    .unwrap();
    let mut state = after(&game, "R L R");
    assert_ne!(state, after(&game, "R"));
    let mut stored: State = serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap();
    assert_eq!(stored, state);
    for state in [&mut state, &mut stored] {
        assert_eq!(state.outcome().unwrap(), None);
        state.play_text("L").unwrap();
        assert_eq!(state.outcome().unwrap(), Some(Outcome::Drawn));
    }
}

#[test]
fn a_stored_state_keeps_its_edits_options_and_undoing() {
    let mut script = Script::new("game", "use connect_four");
    script.settings.insert("columns".into(), "5".into());
    let game = Game::load(script.clone(), &Options::default(), &mut Capture::default()).unwrap();
    let mut state = after(&game, "1 2");
    assert_eq!(state.run("put X at e1; print count(X)").unwrap(), "2\n");
    state.play_text("3").unwrap();
    let mut stored: State = serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap();
    assert_eq!(
        (stored.board_size(), stored.to_string()),
        ((5, 6), state.to_string())
    );
    stored.undo().unwrap();
    assert_eq!(stored.eval("count(X)").unwrap().as_int(), Some(2));

    script.settings.insert("colums".into(), "5".into());
    let error = Game::load(script, &Options::default(), &mut Capture::default()).unwrap_err();
    assert_eq!(error.first().help(), "did you mean `columns`?");
}

#[test]
fn a_refusal_changes_nothing() {
    let mut state = after(&game("lagno"), "d3");
    let before = state.clone();
    assert_eq!(
        state.play_text("c3 a1").unwrap_err().first().code(),
        "no_flips"
    );
    assert_eq!(state.play_action(0).unwrap_err().first().code(), "no_flips");
    assert_eq!(
        state.play_action(65).unwrap_err().first().code(),
        "not_allowed"
    );
    assert_eq!((&state, state.history()), (&before, before.history()));
}

#[test]
fn the_librarys_actions_are_few_and_keep_their_numbers() {
    for (name, count) in [
        ("connect_four", 7),
        ("lagno", 65),
        ("tic_tac_toe", 9),
        ("go", 82),
        ("twenty48", 4),
    ] {
        assert_eq!(game(name).action_count().unwrap(), count, "{name}");
    }
    assert!(game("hex").action_count().unwrap() <= 122);
    assert!(game("chess").action_count().unwrap() <= 5000);
    assert_eq!(game("lagno").start().actions().unwrap(), [19, 26, 37, 44]);
}

#[test]
fn a_batch_plays_as_its_states_would() {
    for name in ["connect_four", "lagno", "chess", "twenty48", "kalah"] {
        let mut batch = game(name).batch(5, 1).unwrap();
        for _ in 0..30 {
            let actions = batch.random_actions();
            batch.step(&actions).unwrap();
        }
        for number in [0, 4] {
            assert_eq!(
                batch.state(number).unwrap().actions().unwrap(),
                batch.actions(number),
                "{name}"
            );
        }
    }
}

#[test]
fn a_batch_reports_each_ending_and_refuses_a_step_whole() {
    let mut batch = game("connect_four").batch(2, 0).unwrap();
    for actions in [[0, 0], [1, 0]].repeat(3) {
        assert_eq!(batch.step(&actions).unwrap(), []);
    }
    assert_eq!(batch.step(&[0, 0]).unwrap_err().first().code(), "required");
    let ended = batch.step(&[0, 1]).unwrap();
    assert_eq!(
        (ended.len(), ended[0].game, &ended[0].outcome),
        (1, 0, &Some(Outcome::Won("X".into())))
    );
    assert_eq!(batch.state(0).unwrap().history(), []);
}
