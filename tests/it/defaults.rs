//! What a script gets when it says nothing: no trap, and one result.

use crate::engines::on_each_engine;
use crate::folder::{Folder, Ran};

fn run(script: &str) -> Ran {
    Folder::new().run(&["-e", script])
}

const NIM: &str = "piece A, Z; players A, Z; state heap = 9\nrule take (n in 1..2) { heap -= n }\nwin when heap <= 0\n";

#[test]
fn a_step_off_the_board_is_in_no_set_on_any_engine() {
    let game = "board 3x3; piece robot; put robot at [a1, b1]\n\
        rule go (d in orthogonal) { require robot + d in empty | robot; shift robot by d }\nprint perft(1), perft(2)";
    on_each_engine(game, |ran| ran.prints("2 5\n"));
}

#[test]
fn a_cell_off_the_board_is_not_taken_for_a_declared_name() {
    run("board 3x3; let r1 = a1; print r2 in empty")
        .exits(2)
        .says("r1");
    run("let r1 = a1; place B at z9")
        .exits(1)
        .says("z9 is off the 8x8 board");
    run("let r1 = a1; print count(a1..z9), z9 in all").prints("64 false\n");
    run("board 20x3; let r1 = a1; print r2 in empty").prints("true\n");
}

#[test]
fn a_game_with_its_own_players_has_no_sandbox() {
    on_each_engine(&format!("{NIM}print perft(1), perft(3)"), |ran| {
        ran.prints("2 8\n")
    });
    run(&format!("{NIM}show"))
        .says("heap = 9")
        .omits(". . .")
        .omits(".  .");
    run(&format!("use sandbox\n{NIM}print perft(1) > 2")).prints("true\n");
}

#[test]
fn the_repl_leaves_the_sandbox_for_own_players_and_saves_that() {
    let folder = Folder::new();
    let entries = format!(
        "{}take 1\nexpect perft(1) == 2\n:save a.grid\n",
        NIM.replace("; ", "\n")
    );
    folder
        .feed(&["repl"], entries)
        .says("saved")
        .omits("does not replay")
        .omits("error");
    folder.run(&["test", "a.grid"]).tallies(1, 0);
}

#[test]
fn a_zero_in_a_run_of_digits_is_a_move() {
    run(r#"use connect_four; play "3302""#).exits(1);
    run(r#"use connect_four; play "3 02""#).exits(1);
    let wide = "board 12x1; piece X; rule drop (n in 1..12) { put X at column(n) }\n";
    run(&format!(r#"{wide}play "01 12"; print count(X)"#)).prints("2\n");
}

/// Counting up is forced until 3,000, where the mover may take a `last` step or wait for ever.
fn long_count(last: &str) -> String {
    format!(
        "piece A, Z; players A, Z; state n = 0\nrule wait {{ require n == 3000 }}\n\
        rule up {{ n += 1 }}\n{last} when n > 3000\nprint value()"
    )
}

#[test]
fn a_deep_repeat_is_an_error_only_if_the_value_hangs_on_it() {
    on_each_engine(&long_count("win"), |ran| ran.prints("1\n"));
    on_each_engine(&long_count("lose"), |ran| {
        ran.exits(1).says("repeating_game")
    });
}

#[test]
fn a_failed_entry_gives_back_a_list_that_was_handed_over() {
    let entries = "fn bad(xs: [int]) -> [int] { xs + [1 / (xs[0] - 7)] }\nvar xs = [7]\nfn step() { xs = bad(xs) }\n\
        xs = bad(xs)\nstep()\nprint \"kept\", xs\n";
    Folder::new().feed(&["repl"], entries).says("kept [7]");
}

#[test]
fn what_was_quadratic_takes_linear_steps() {
    let walk = "piece X, O; players X, O; board 2x1; rule wait {}; draw when repeats() < 0 or repeats(me) < 0\n";
    for script in [
        "var m = [0: [0]]; for i in 1..50000 { m[0] = get(m, 0, []) + [i] }",
        "var m = [0: [0]]; for i in 1..50000 { m[0] = m[0] + [i] }",
        "fn grown(xs: [int]) -> [int] { xs + [1] }; var xs = [0]; repeat 50000 { xs = grown(xs) }",
        "fn set(xs: [int], i: int) -> [int] { var ys = xs; ys[i] = 0; ys }; var xs = [i for i in 0..50000]\n\
            fn go() { for i in 0..50000 { xs = set(xs, i) } }; go()",
        "var m = [0: 0]; for i in 1..50000 { m[i * 7] = i }; while any(m) { remove(m, first(keys(m))) }",
        &format!(
            "{walk}repeat 20000 {{ wait }}; expect repeats() == 20000 and repeats(X) == 10000"
        ),
    ] {
        Folder::new()
            .run(&["-e", script, "--max-steps", "3000000"])
            .exits(0);
    }
}

#[test]
fn a_state_cannot_send_codes_to_the_terminal() {
    let script = "board 1x1; state s = \"a\u{1b}[2J\"; rule go { s = s + \"b\" }; show; why go";
    run(script).says("a\u{241b}[2J").omits("\u{1b}");
}
