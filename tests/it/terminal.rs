//! The REPL in a real pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::folder::{Folder, LAGNO};

fn open(folder: &Folder) -> PtySession {
    let mut command = folder.command(LAGNO);
    command.args(["repl", "lagno"]).env("TERM", "xterm").env("NO_COLOR", "1");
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

/// The same, and then waits for the next prompt, before which keys would be lost.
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
    assert!(["c4", "d3", "e6"].iter().all(|cell| offered.contains(cell)) && !offered.contains("a1"), "{offered:?}");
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
    press(&mut terminal, "place W at d6; perft(30)\r", "Ctrl-C stops it");
    enter(&mut terminal, "\x03", "has no answer");
    enter(&mut terminal, "1000 + count(B)\r", "1004");
}
