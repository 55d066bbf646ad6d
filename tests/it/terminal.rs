//! The REPL in a real pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::folder::{Folder, LAGNO};

fn open(folder: &Folder) -> PtySession {
    open_with(folder, &[])
}

fn open_with(folder: &Folder, variables: &[(&str, &str)]) -> PtySession {
    let mut command = folder.command(LAGNO);
    command
        .args(["repl", "lagno"])
        .env("TERM", "xterm")
        .env("NO_COLOR", "1");
    command.envs(variables.iter().copied());
    let mut terminal = spawn_command(command, Some(60_000)).unwrap();
    terminal.exp_string("Ctrl-D leaves").unwrap();
    terminal.exp_string("> ").unwrap();
    terminal
}

/// Types the keys, waits for the answer, and gives what came before it.
fn press(terminal: &mut PtySession, keys: &str, answer: &str) -> String {
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
    terminal.exp_string(answer).unwrap()
}

/// The same, and then waits for the next prompt.
fn enter(terminal: &mut PtySession, keys: &str, answer: &str) {
    press(terminal, keys, answer);
    terminal.exp_string("> ").unwrap();
}

#[test]
fn tab_knows_the_phrase_and_the_legal_cells() {
    let folder = Folder::new();
    let mut terminal = open(&folder);
    press(&mut terminal, "plac\t", "place");
    press(&mut terminal, " \t", "B");
    let offered = press(&mut terminal, " at \t\t", "f5");
    assert!(
        ["c4", "d3", "e6"].iter().all(|cell| offered.contains(cell)) && !offered.contains("a1"),
        "{offered:?}"
    );
    enter(&mut terminal, "d\t\r", "W to move");
}

#[test]
fn unfinished_input_goes_on_and_history_persists() {
    let folder = Folder::new();
    let mut terminal = open(&folder);
    enter(&mut terminal, "print [\r6 *\r7]\r", "[42]");
    terminal.send_control('d').unwrap();
    terminal.exp_eof().unwrap();
    enter(&mut open(&folder), "\x1b[A\r", "[42]");
}

#[test]
fn ctrl_c_cancels_the_line_or_the_search_and_keeps_the_position() {
    let folder = Folder::new();
    let mut terminal = open(&folder);
    enter(&mut terminal, "f5\r", "W to move");
    press(&mut terminal, "clear all", "all");
    enter(&mut terminal, "\x03", "\n");
    press(
        &mut terminal,
        "place W at d6; perft(30)\r",
        "Ctrl-C stops it",
    );
    enter(&mut terminal, "\x03", "has no answer");
    enter(&mut terminal, "1000 + count(B)\r", "1004");
}

#[test]
fn lines_typed_ahead_or_pasted_are_each_an_entry() {
    let folder = Folder::new();
    let mut terminal = open(&folder);
    enter(&mut terminal, "perft(7)\rf5\rd6\r1000 + count(W)\r", "1003");
    enter(
        &mut terminal,
        "\x1b[200~c3\nif false { }\nelse { print 2000 + count(B) }\x1b[201~\r",
        "2005",
    );
}

#[test]
fn a_completed_path_can_be_loaded() {
    let folder = Folder::new().with("my game (1).grid", "use tic_tac_toe");
    enter(&mut open(&folder), ":load my\t\r", "X to move");
}

#[test]
fn ctrl_c_drops_an_entry_on_a_dumb_terminal_too() {
    let folder = Folder::new();
    let mut terminal = open_with(&folder, &[("TERM", "dumb")]);
    press(&mut terminal, "print 5 * 5\rprint [\r", "25");
    std::thread::sleep(std::time::Duration::from_millis(200));
    terminal.exp_string("> ").unwrap();
    press(&mut terminal, "\x03", "> ");
    enter(&mut terminal, "6 * 7\r", "42");
}

#[cfg(target_os = "linux")]
#[test]
fn history_goes_in_a_private_folder_and_never_in_a_relative_one() {
    let folder = Folder::new();
    let home = folder.path("home").display().to_string();
    let mut terminal = open_with(
        &folder,
        &[
            ("XDG_STATE_HOME", "here"),
            ("LOCALAPPDATA", &home),
            ("HOME", &home),
        ],
    );
    enter(&mut terminal, "6 * 7\r", "42");
    folder
        .shell("ls . home; stat -c %a home/.local/state/lagno")
        .prints(".:\nhome\n\nhome:\n700\n");
}

#[test]
fn a_forced_pass_is_made_so_that_the_computer_can_answer() {
    let game = "board 3x1; piece X, O; players X, O; when stuck pass\nrule go (c in empty) { require me == O or not any(X); put me at c }";
    let folder = Folder::new().with("pass.grid", game);
    let mut terminal = open(&folder);
    enter(&mut terminal, ":load pass.grid\r", "X to move");
    enter(&mut terminal, ":computer 9\r", "plays for O");
    enter(&mut terminal, "go a1\r", "X: pass");
    enter(&mut terminal, "1000 + count(O)\r", "1002");
}

#[test]
fn chance_is_drawn_saved_and_taken_back_with_the_move_before_it() {
    let game = "board 1x1; state n = 0; state sum = 0\nchance rule roll (k in 1..6) { require n == 0; weight k / 6; n = k }\nrule take { sum += n; n = 0 }";
    let folder = Folder::new().with("die.grid", game);
    let mut terminal = open(&folder);
    enter(&mut terminal, ":load die.grid\r", "chance: roll 6");
    enter(&mut terminal, "take\r", "n = 6; sum = 6");
    enter(&mut terminal, "undo\r", "n = 6; sum = 0");
    enter(&mut terminal, ":save s.grid\r", "saved");
    assert!(
        folder
            .read("s.grid")
            .contains("roll 6\ntake\nroll 6\nundo 2\n"),
        "{}",
        folder.read("s.grid")
    );
}
