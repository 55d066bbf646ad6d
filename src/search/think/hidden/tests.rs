use crate::{Capture, Interpreter};

/// What a script prints, for each of a few seeds.
fn printed(script: &str) -> Vec<String> {
    let run = |seed| {
        let mut interpreter = Interpreter::new(Capture::default());
        let script = format!("seed {seed}\n{script}");
        interpreter
            .run("game.grid", &script)
            .unwrap_or_else(|error| panic!("{error}"));
        interpreter.host().output.trim().to_owned()
    };
    (0..4).map(run).collect()
}

fn always_prints(script: &str, expected: &str) {
    assert_eq!(printed(script), [expected; 4], "{script}");
}

#[test]
fn it_weighs_a_line_by_how_likely_chance_was_to_show_what_it_did() {
    let doors = "board 3x1; mark prize, chosen, opened, taken
        hide prize
        secret chance rule stock (c in all) { require not any(prize); put prize at c }
        chance rule open (c in all - chosen - prize) { require any(chosen) and not any(opened); put opened at c }
        rule choose (c in all) { require not any(chosen); put chosen at c }
        rule take (c in all - opened) { require any(opened); put taken at c }
        win when any(taken & prize)\nlose when any(taken)";
    always_prints(
        &format!("{doors}\nstock a1; choose a1; open b1; print think(2000)"),
        "take c1",
    );
}

#[test]
fn it_heeds_the_weights_of_a_secret_move_and_of_a_noisy_sign() {
    let game = |prior: &str, accuracy: &str| {
        format!(
            "board 1x1; state side = 0; state sign = 0; state guessed = 0
            hide side
            secret chance rule toss (n in 1..2) {{ require side == 0; weight if n == 1 {{ {prior} }} else {{ 1 }}; side = n }}
            secret chance rule hint (n in 1..2) {{ require side > 0 and sign == 0; weight if n == side {{ {accuracy} }} else {{ 1 }}; sign = n }}
            rule guess (n in 1..2) {{ guessed = n }}
            win when guessed > 0 and guessed == side\nlose when guessed > 0
            toss 2; hint 2; print think(2000)"
        )
    };
    always_prints(&game("6", "2"), "guess 1");
    always_prints(&game("2", "6"), "guess 2");
}

#[test]
fn it_mends_a_line_until_the_numbers_fit() {
    // Every mine can be told from the numbers, and a2 is the one safe cell that is left.
    let field = "use minesweeper with size = 7, mines = 7; play \"g1  a7 c7 e7 g7 a3 b1 a1\"";
    always_prints(
        &format!("{field}; while not over {{ play think(400) }}; print solved"),
        "true",
    );
}

#[test]
fn it_finishes_a_ship_that_it_has_hit() {
    let game = "use battleship with size = 7; play \"a1R a3R a5R  j4R i1R i7R  k4 g7 l4 g6\"";
    always_prints(
        &format!("{game}; print short(think(300)) in [\"j4\", \"m4\"]"),
        "true",
    );
}

#[test]
fn what_was_drawn_or_set_up_before_play_is_not_peeked_at() {
    let game = |secret: &str| {
        format!(
            "board 9x1; mark gold, dug; {secret}
            rule dig (c in all - dug) {{ put dug at c }}
            win when any(dug & goal())\nlose when any(dug)
            seed 1; print think(300)"
        )
    };
    let by_edit = |n| format!("put gold at cell({n}, 1); hide gold; fn goal() -> cells {{ gold }}");
    let by_draw =
        |n| format!("seed {n}; state spot = random(all); hide spot; fn goal() -> cells {{ spot }}");
    for secrets in [[1, 5, 9].map(by_edit), [1, 5, 9].map(by_draw)] {
        let moves = secrets.map(|secret| printed(&game(&secret)).remove(0));
        assert!(moves.iter().all(|one| *one == moves[0]), "{moves:?}");
    }
}

#[test]
fn it_pays_for_a_look_that_is_worth_it() {
    let game =
        "board 1x1; piece X; players X; state side = 0; state looked = false; state guessed = 0
        hide side when not looked
        secret chance rule toss (n in 1..3) { require side == 0; side = n }
        rule look { require not looked; looked = true }
        rule guess (n in 1..3) { guessed = n }
        end when guessed > 0
        payoff (if guessed == side { 9 } else { 0 }) - (if looked { cost } else { 0 })";
    always_prints(
        &format!("let cost = 2\n{game}\ntoss 1; print think(3000)"),
        "look",
    );
    always_prints(
        &format!("let cost = 8\n{game}\ntoss 1; print short(think(3000)) != \"look\""),
        "true",
    );
}

#[test]
fn it_guesses_at_a_set_up_that_no_move_made() {
    let game = "board 3x3; piece X, O; piece flag of O; players X, O
        put X at b3; put flag at c3
        rule go (a in me) to (b in a + orthogonal) { require b not in mine; shift a to b }
        when stuck pass
        win when me == X and not any(flag)";
    always_prints(
        &format!("{game}\nhide cells(flag) as O when me == X\nprint think(200)"),
        "go b3 to c3",
    );
}
