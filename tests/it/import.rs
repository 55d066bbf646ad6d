//! `lagno import`.

use crate::files::forms;
use crate::folder::{Folder, Ran, project};

fn import(content: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    Folder::new().with("file", content).run(&[&["import", "file"], flags].concat())
}

fn replay(content: impl AsRef<[u8]>) -> Ran {
    Folder::new().with("a.grid", import(content, &[]).exits(0).out).run(&["test", "a.grid"])
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(project(&format!("tests/formats/{name}"))).unwrap()
}

/// One game, which black wins with every disc in nine moves.
fn wthor(score: u8) -> Vec<u8> {
    let header = [20, 26, 1, 1, 1, 0, 0, 0, 0, 0, 234, 7, 8, 0, 22, 0];
    [&header[..], &[1, 0, 2, 0, 3, 0, score, 64, 65, 46, 35, 66, 57, 64, 75, 56, 53], &[0; 51]].concat()
}

#[test]
fn every_sample_replays_and_reads_the_same_in_every_form() {
    for (name, records) in
        [("games.txt", 2), ("games.pgn", 3), ("games.ggf", 2), ("positions.obf", 3), ("levels.sok", 3)]
    {
        replay(sample(name)).tallies(records, 0);
        let script = import(sample(name), &[]).out;
        forms(&sample(name)).into_iter().for_each(|form| _ = import(form, &[]).prints(&script));
    }
    replay(wthor(64)).tallies(1, 0);
}

#[test]
fn a_wrong_record_fails_its_test() {
    let changes = [
        ("games.txt", "64-0", "63-1", 1),
        ("games.pgn", "13-0", "12-1", 2),
        ("games.ggf", "+16.00", "+2", 1),
        ("games.ggf", "W[f4]", "B[f4]", 1),
        ("positions.obf", "+64", "+62", 2),
        ("levels.sok", "r\nR", "r", 2),
        ("levels.sok", "P-b", "P--", 2),
    ];
    for (name, right, wrong, others) in changes {
        replay(sample(name).replace(right, wrong)).tallies(others, 1);
    }
    replay(wthor(60)).tallies(0, 1);
}

#[test]
fn a_damaged_record_is_reported_in_place_and_the_rest_are_kept() {
    let changes = [
        ("games.txt", "C3", "C9", "file:3:13"),
        ("games.pgn", "G5 D6", "G5 ?6", "file:5:"),
        ("games.pgn", "{a remark}", "{a remark", "file:5:"),
        ("games.ggf", "W[PA];)", "W[PA", "file:1:3"),
        ("positions.obf", "- X; C1", " X; C1", "file:2:1"),
        ("levels.sok", "P-b", "P?b", "file:22:5"),
        ("levels.sok", "#@$-.#|", "#@x-.#|", "file:28:6"),
        ("levels.sok", "r\nR", "r\nRx", "file:15:2"),
    ];
    for (name, right, wrong, place) in changes {
        import(sample(name).replace(right, wrong), &[]).exits(1).says("error[bad_record]").says(place).says("test \"");
    }
    import(&wthor(64)[..50], &[]).exits(1).says("at byte 50");
    import("Dear diary", &[]).exits(2).says("holds no");
}

#[test]
fn pick_sets_one_up_at_the_top_level() {
    let script = import(sample("levels.sok"), &["--pick", "3"]).out + "print short(solve())";
    Folder::new().run(&["-e", &script]).prints("R R\n");
    import(sample("levels.sok"), &["--pick", "4"]).exits(2).says("holds 3");
    import(sample("games.txt"), &["--format", "obf"]).exits(1);
}

#[test]
fn titles_stay_text_before_or_after_their_boards() {
    replay("; \"} print 1 {2} \\\x1b\n#####\n#@$.#\n#####\n").tallies(1, 0).says("level 1: \"} print 1 {2} \\␛");
    replay("#####\n#@$.#\n#####\n; One\n\n#####\n#.$@#\n#####\n; Two\n").says("level 1: One").says("level 2: Two");
    replay("Title: All\n\n#####\n#@$.#\n#####\nTitle: One\n\nDull\n#####\n#.$@#\n#####\n")
        .says("level 1: One")
        .says("level 2: Dull")
        .tallies(2, 0);
}
