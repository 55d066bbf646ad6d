//! `lagno import`.

use crate::files::forms;
use crate::folder::{Folder, Ran, project};

pub fn import(content: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    Folder::new()
        .with("file", content)
        .run(&[&["import", "file"], flags].concat())
}

pub fn replay(content: impl AsRef<[u8]>) -> Ran {
    Folder::new()
        .with("a.grid", import(content, &[]).exits(0).out)
        .run(&["test", "a.grid"])
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(project(&format!("tests/formats/{name}"))).unwrap()
}

/// One game, which black wins with every disc in nine moves.
fn wthor(score: u8) -> Vec<u8> {
    let header = [20, 26, 1, 1, 1, 0, 0, 0, 0, 0, 234, 7, 8, 0, 22, 0];
    [
        &header[..],
        &[
            1, 0, 2, 0, 3, 0, score, 64, 65, 46, 35, 66, 57, 64, 75, 56, 53,
        ],
        &[0; 51],
    ]
    .concat()
}

#[test]
fn every_sample_replays_and_reads_the_same_in_every_form() {
    for (name, records) in [
        ("games.txt", 2),
        ("games.pgn", 3),
        ("games.ggf", 2),
        ("positions.obf", 3),
        ("levels.sok", 3),
    ] {
        replay(sample(name)).tallies(records, 0);
        let script = import(sample(name), &[]).out;
        forms(&sample(name))
            .into_iter()
            .for_each(|form| _ = import(form, &[]).prints(&script));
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
        import(sample(name).replace(right, wrong), &[])
            .exits(1)
            .says("error[bad_record]")
            .says(place)
            .says("test \"");
    }
    import(&wthor(64)[..50], &[]).exits(1).says("at byte 50");
    import("Dear diary", &[]).exits(2).says("holds no");
}

#[test]
fn pick_sets_one_up_at_the_top_level() {
    let script = import(sample("levels.sok"), &["--pick", "3"]).out + "print short(solve())";
    Folder::new().run(&["-e", &script]).prints("R R\n");
    import(sample("levels.sok"), &["--pick", "4"])
        .exits(2)
        .says("holds 3");
    import(sample("games.txt"), &["--format", "obf"]).exits(1);
}

#[test]
fn titles_stay_text_before_or_after_their_boards() {
    replay("; \"} print 1 {2} \\\x1b\n#####\n#@$.#\n#####\n")
        .tallies(1, 0)
        .says("level 1: \"} print 1 {2} \\␛");
    replay("#####\n#@$.#\n#####\n; One\n\n#####\n#.$@#\n#####\n; Two\n")
        .says("level 1: One")
        .says("level 2: Two");
    replay("Title: All\n\n#####\n#@$.#\n#####\nTitle: One\n\nDull\n#####\n#.$@#\n#####\n")
        .says("level 1: One")
        .says("level 2: Dull")
        .tallies(2, 0);
}

const START: &str = "---------------------------OX------XO---------------------------";

pub fn last_line_after(content: impl AsRef<[u8]>, question: &str) -> String {
    let script = import(content, &["--pick", "1"]).exits(0).out + question;
    Folder::new()
        .run(&["-e", &script])
        .exits(0)
        .out
        .trim()
        .into()
}

#[test]
fn a_final_pass_is_played_unless_the_game_is_over() {
    let due = "d3c3b3b2f5a3a1c1";
    assert_eq!(last_line_after(format!("{due}pa"), "print me"), "W");
    replay("f5pa").tallies(0, 1);
    replay("e6f4e3f6g5d6e7f5c5papa").tallies(1, 0);
}

#[test]
fn the_forms_that_edax_writes_are_read_whole() {
    assert_eq!(
        last_line_after(format!("{START} X;F5D6 C3;"), "print count(B | W)"),
        "7"
    );
    import(format!("{START} X;F5Z6"), &[])
        .exits(1)
        .says("file:1:70");
    let fen = "[FEN \"8/8/8/3pP3/3Pp3/8/8/p7 b - - 0 1\"]\n1. f5";
    assert_eq!(
        last_line_after(fen, "print cells(B)"),
        "[a1, e4, d5, e5, f5]"
    );
}

#[test]
fn games_may_be_joined_and_repeat_a_tag() {
    let game = "[Event \"A\"]\n[Date \"1\"]\n[Date \"2\"]\n[Result \"64-0\"]\n\n1. e6 f4 2. e3 f6 3. g5 d6 4. e7 f5 5. c5 64-0";
    replay(game.repeat(2)).tallies(2, 0);
    replay(game.replace("c5 64-0", "c5 0-64")).tallies(0, 1);
}

#[test]
fn boxes_on_goals_can_be_walls() {
    for level in ["5#\n#pb.#\n5*\n", "BBBBB\nB@$.B\n3B2*\n", "5*|*@$.*|5*\n"] {
        assert_eq!(last_line_after(level, "print height"), "3", "{level}");
    }
}

#[test]
fn a_solution_is_played_whatever_is_written_round_it() {
    let level = "######\n#@$ .#\n######\n\n";
    for solution in [
        "Solution\nRR (2 moves)",
        "Solution: RR ; best: 2",
        "Solution\nR*R",
        "Solution\n2R 2/2",
        "RR (2 moves)",
    ] {
        replay(format!("{level}{solution}\n")).tallies(1, 0);
        replay(format!(
            "{level}{}\n\n{level}",
            solution
                .replacen("RR", "R", 1)
                .replace("*R", "*")
                .replace("2R", "R")
        ))
        .tallies(1, 1);
    }
    let solved = "#######\n#     #\n# @*  #\n#     #\n#######\n\nSolution\n";
    replay(format!("{solved}Ru2rdL\n\nSolution\n2(ud)")).tallies(1, 0);
    replay(format!("{solved}Ru2rd")).tallies(0, 1);
}

#[test]
fn what_no_statement_uses_is_kept_as_a_comment() {
    import("#####\n#@$.#\n#####\nTitle: One\nAuthor: Someone\n", &[])
        .says("# Not used: Author: Someone")
        .omits("used: Title");
    import("[Site \"Here\"]\n1. f5 {bold}", &[])
        .says("# Not used: site Here")
        .says("# Not used: {bold}");
    import(format!("{START} X; the start"), &[]).says("# Not used: the start");
}

#[test]
fn a_file_of_something_else_is_named() {
    let names = |size: usize| {
        [
            &[20, 26, 1, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0][..],
            &vec![b'a'; 2 * size],
        ]
        .concat()
    };
    import(names(20), &[]).exits(2).says("list of players");
    import(names(26), &[]).exits(2).says("list of tournaments");
    let mut solitaires = wthor(64);
    solitaires[13] = 1;
    import(solitaires, &[]).exits(2).says("solitaires");
    for cut in ["#####\n#@$.#\n", "#####\n#@$.#\n##", "#####\n# $.#\n"] {
        import(cut, &[]).exits(1).says("cut short");
    }
}

#[test]
fn no_level_or_note_goes_missing() {
    import("#####\n#@$.#\n#####\n\n#####\n#@$.#  ; easy\n#####\n", &[])
        .exits(1)
        .says("level 2 of file is damaged");
    let noted = "Author: Me\n\n\n#####\n#@$.#\n#####\nComment:\nTitle: no\nrr\nComment-End:\n";
    import(noted, &[])
        .says("used: Author: Me")
        .says("used: Title: no")
        .says("used: rr")
        .omits("play");
    import("[Event \"A\"]\n1. f5 ; bold", &[]).says("used: ; bold");
    replay("e6f4e3f6g5d6e7f5c5 13 - 0\nf5d6c3d3c4 (Tiger)")
        .tallies(2, 0)
        .says("game 2: (Tiger)");
}

/// Each change damages one record of the sample, at that place, and leaves so many others.
fn assert_damage(name: &str, changes: &[(&str, &str, &str, usize)]) {
    for &(right, wrong, place, others) in changes {
        let ran = import(sample(name).replacen(right, wrong, 1), &[])
            .exits(1)
            .says(place);
        assert_eq!(
            (
                ran.out.matches("is damaged").count(),
                ran.out.matches("\ntest ").count()
            ),
            (1, others),
            "{wrong}"
        );
    }
}

fn picked(content: impl AsRef<[u8]>, number: &str, then: &str) -> Ran {
    Folder::new().run(&[
        "-e",
        &(import(content, &["--pick", number]).exits(0).out + then),
    ])
}

#[test]
fn levels_in_xml_and_with_x_walls_are_the_usual_ones() {
    for name in ["levels.slc", "maps.txt"] {
        replay(sample(name)).tallies(2, 0);
        picked(
            sample(name),
            "2",
            "print count(box), count(box & goal), count(wall)",
        )
        .prints("2 1 16\n");
    }
    picked(
        "XXXXXX\nX@$.*X\nXXXXXX\n",
        "1",
        "print count(box), count(box & goal)",
    )
    .prints("2 1\n");
    import(sample("maps.txt"), &[]).says("level 2: Maze: 2");
    import(sample("levels.slc"), &[])
        .says("level 1: Push & stop")
        .says("Copyright: The lagno project");
    assert_damage("maps.txt", &[("X@*.X", "X@*?X", "file:8:4", 1)]);
    let changes = [
        ("#@$.#", "#@$?#", "file:7:13", 1),
        ("</Level>", "", "file:5:5", 1),
        ("#@$.#</L>", "#@$.#", "file:8:7", 1),
        ("      <L>#####</L>\n", "", "file:5:5", 1),
        (
            "<L>######</L>\n    </Level>\n  </LevelCollection>\n</SokobanLevels>",
            "<L",
            "file:15:7",
            1,
        ),
    ];
    assert_damage("levels.slc", &changes);
}

#[test]
fn xml_is_read_in_its_declared_encoding_and_its_entities_are_not_fetched() {
    let level = |id: &[u8], row: &str| {
        [
            b"<SokobanLevels><Level Id='",
            id,
            format!("'><L>{row}</L></Level>").as_bytes(),
        ]
        .concat()
    };
    let cyrillic = [
        &b"<?xml version='1.0' encoding='windows-1251'?>"[..],
        &level(b"\xc4\xe0", "#@$.#"),
    ]
    .concat();
    import(cyrillic, &[])
        .exits(0)
        .says("level 1: Да")
        .omits("warning");
    let declared = b"<!DOCTYPE s [<!ENTITY e SYSTEM 'other'>]>";
    let file = [&declared[..], &level(b"&e;", "#@$.#"), &level(b"", "&e;")].concat();
    let folder = Folder::new().with("file", file).with("other", "#@$..$#");
    folder
        .run(&["import", "file"])
        .exits(1)
        .says("level 1: &e;")
        .says("level 2 of file is damaged")
        .omits("$..$");
}

#[test]
fn sgf_plays_the_main_line() {
    replay(sample("games.sgf")).tallies(2, 0);
    import(sample("games.sgf"), &[])
        .says("C[A shortest game (see [1]; \\]")
        .says("1 variation")
        .omits("d3");
    replay(sample("games.sgf").replace("B+13", "B+64")).tallies(2, 0);
    replay(sample("games.sgf").replace("B+13", "W+13")).tallies(1, 1);
    picked("(;GM[2];B[fe];W[df])", "1", "print count(B), count(W), me").prints("3 3 B\n");
    let changes = [
        ("W[f4]", "W[f9]", "file:2:8", 1),
        ("(;B[d3]))", "(;B[d3])", "file:1:1", 1),
        ("W[f4]", "C[a\\];W[f4]", "hides the move", 1),
        ("SZ[4]", "SZ[4:]", "file:6:13", 1),
        (";W[db])", ";W[db", "file:6:1", 1),
    ];
    assert_damage("games.sgf", &changes);
}

#[test]
fn games_are_found_in_tables_and_in_shared_text() {
    for (name, right, wrong) in [
        ("games.csv", "17,1", "17,-1"),
        ("shared.txt", "13-0", "12-1"),
    ] {
        replay(sample(name)).tallies(2, 0);
        replay(sample(name).replace(right, wrong)).tallies(1, 1);
        picked(sample(name), "2", "print count(B), me").prints("5 W\n");
    }
    import(sample("games.csv"), &[])
        .says("game 1: game_id 17")
        .says("note: short, and \"sharp\"");
    import(sample("shared.txt"), &[])
        .says("game 2: the computer - me")
        .says("Not used: Another game");
    for table in [
        "1,f5d6\n2,f5f6\n",
        "moves\nf5d6\nf5f6\n",
        "n;moves\n1;f5,d6\n2;f5,f6\n",
        "a b\tc\nx\tf5d6\ny\tf5f6",
    ] {
        replay(table).tallies(2, 0);
    }
    picked("f5d6,c3d3\nf5f6,e6f4\n", "1", "print count(B) + count(W)").prints("8\n");
    assert_damage(
        "games.csv",
        &[
            ("d6 c3", "d6 c9", "file:3:14", 1),
            ("18,", "", "file:3:1", 1),
        ],
    );
    assert_damage(
        "shared.txt",
        &[
            ("E7", "E9", "file:5:7", 1),
            ("G5", "G9", "file:5:1", 1),
            ("G5", "5G", "file:5:1", 1),
        ],
    );
    replay(
        sample("shared.txt")
            .replace("G5", "\nG5")
            .replace("13-0", "White wins 40-24"),
    )
    .tallies(1, 1);
    import(sample("shared.txt").replace("13-0", "Bob"), &[])
        .exits(0)
        .says("its result, `Bob`");
    import(sample("games.csv").replace("17,1", "17,2"), &[])
        .exits(0)
        .says("its result, `2`");
    for title in ["sep=,\n", "Our games,,,\n", "Our games\n"] {
        replay(title.to_owned() + &sample("games.csv").replace("17,1", "17,-1")).tallies(1, 1);
    }
    replay("black_score,white_score,moves\n0,64,e6f4e3f6g5d6e7f5c5").tallies(0, 1);
}

#[test]
fn a_pattern_of_life_has_room_and_keeps_its_way_up() {
    for name in ["glider.rle", "glider.cells", "glider.lif"] {
        replay(sample(name)).tallies(1, 0).says("pattern 1: Glider");
        picked(
            sample(name),
            "1",
            "let start = cells(alive); tick x40; print alive == start + 10 * RB",
        )
        .prints("true\n");
        let script = import(sample(name), &[]).says("Not used: It moves").out;
        forms(&sample(name))
            .into_iter()
            .for_each(|form| _ = import(form, &[]).prints(&script));
    }
    for (rule, count) in [("B3/S23", "0\n"), ("b2/s", "4\n"), ("1/3", "2\n")] {
        picked(
            format!("x = 2, y = 1, rule = {rule}\n2o!"),
            "1",
            "tick; print count(alive)",
        )
        .prints(count);
    }
    picked("12o2$bo!", "1", "print count(alive), size").prints("13 44\n");
    let changes = [
        ("3o!", "4o!", "file:5:4", 0),
        ("! The rest is a remark.", "", "file:5:4", 0),
        ("B3/S23", "B3/S29", "file:3:1", 0),
        ("B3/S23", "B3/S23:T8,", "is not a grid", 0),
        ("B3/S23", "B3/S23:T2,8", "outside the grid", 0),
    ];
    assert_damage("glider.rle", &changes);
    assert_damage("glider.cells", &[("..O", ".?O", "file:4:2", 0)]);
}

#[test]
fn life_105_and_106_are_the_same_pattern_as_rle() {
    let cells = |content: &str| last_line_after(content, "print cells(alive), size");
    for content in [
        "#Life 1.05\n#P\n.*\n..*\n***\n",
        "#Life 1.05\n#R 23/3\n#P 900000 -5\n.*\n\n.\n**\n#P 900001 -4\n.*\n**\n",
        "#C No header\n#P 0 0\n.*\n..*\n***\n",
        "#Life 1.06\n1 1\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    ] {
        assert_eq!(cells(content), cells("bo$2bo$3o!"), "{content}");
        replay(content).tallies(1, 0);
    }
    for rule in ["/2", "B2", "S/B2", "b2s"] {
        assert_eq!(
            last_line_after(
                format!("#Life 1.05\n#R {rule}\n**"),
                "tick; print count(alive)"
            ),
            "4"
        );
    }
    assert_damage(
        "glider.lif",
        &[
            ("#P 0 -1", "#P 0", "file:7:1", 0),
            (".*", ".?", "file:9:2", 0),
        ],
    );
    import("#Life 1.06\n0 0\n1 x", &[])
        .exits(1)
        .says("is damaged")
        .says("file:3:1");
}

#[test]
fn a_pattern_stands_on_the_grid_that_its_rule_gives() {
    let glider = |grid: &str| format!("x = 3, y = 3, rule = B3/S23:{grid}\nbo$2bo$3o!");
    let lap = |ticks: u32| {
        format!("let start = cells(alive); tick x{ticks}; print width, height, alive == start")
    };
    assert_eq!(last_line_after(glider("T8,8"), &lap(32)), "8 8 true");
    assert_eq!(last_line_after(glider("t7"), &lap(28)), "7 7 true");
    assert_eq!(last_line_after(glider("T12,6"), &lap(48)), "12 6 true");
    assert_eq!(last_line_after(glider("T0,6"), &lap(24)), "35 6 false");
    // In the corner of a plane a glider becomes a block.
    assert_eq!(
        last_line_after(glider("P8,8"), "tick x32; print cells(alive)"),
        "[g2, h2, g1, h1]"
    );
    assert_eq!(
        last_line_after(
            "#CXRLE Pos=-3,-2\nx = 1, y = 1, rule = B3/S23:P6,4\no!",
            "print cells(alive)"
        ),
        "[a4]"
    );
    // In a ring, a cell is its own neighbour twice, and that of each cell beside it three times.
    assert_eq!(
        last_line_after(
            "x = 1, y = 1, rule = B3/S23:T5,1\no!",
            "tick; print count(alive)"
        ),
        "3"
    );
}

#[test]
fn a_sound_file_that_is_not_read_is_named_and_not_called_damaged() {
    let named = |content: &[u8], status, kind: &str| {
        import(content, &[])
            .exits(status)
            .says("is not read")
            .says(kind)
            .omits("damaged")
            .omits("mend");
    };
    for (rule, kind) in [
        ("LifeHistory", "`LifeHistory`, names an automaton"),
        ("Banks-I:T9,9", "names an automaton"),
        ("345/2/4", "Generations"),
        ("B2-a/S12", "non-totalistic"),
        ("R2,C0,M1,S4..8,B4..5,NM", "Larger than Life"),
        ("B2/S34H", "hexagons"),
        ("B1/S1V", "four neighbours"),
        ("W30", "Wolfram"),
        ("B3/S23:K8*,8", "Klein bottle"),
        ("B3/S23:T8+1,8", "shifted"),
        ("B3/S23:T8,9000", "too large"),
    ] {
        named(
            format!("x = 3, y = 1, rule = {rule}\n3A!").as_bytes(),
            1,
            kind,
        );
    }
    for (content, status, kind) in [
        ("x = 3002, y = 1\no3000bo!", 1, "at most 2046"),
        ("#Life 1.06\n0 0\n0 -9000", 1, "at most 2046"),
        ("(;GM[6]FF[4];B[31fgfi])", 1, "backgammon"),
        ("(;GM[2]SZ[40])", 1, "40x40"),
        ("(;GM[2];B[f5];AB[a1])", 1, "edits the board"),
        ("(;GM[Amazons]BO[10];)", 1, "Amazons"),
        ("[M2] (golly 4.0)\n#R B3/S23\n.*$..*$***$\n", 2, "macrocell"),
        ("#MCell 4.00\n#GAME Life\n#L .A$..A$3A\n", 2, "MCell"),
        ("PK\x03\x04\x14\0\0\0", 2, "`.zip` file"),
    ] {
        named(content.as_bytes(), status, kind);
    }
    named(b"\x1f\x8b\x08\0\0\0\0\0", 2, "`.gz` file");
    let mut larger = wthor(64);
    larger[12] = 10;
    named(&larger, 2, "10x10");
    import("(;GM[6];B[31fgfi])(;GM[2];B[f5])", &[])
        .exits(1)
        .says("# game 1 is not read")
        .says("test \"game 2");
}

#[test]
fn each_game_of_sgf_is_read_in_the_encoding_that_it_declares() {
    use encoding_rs::{BIG5, GBK, ISO_2022_JP, ISO_8859_2, SHIFT_JIS, UTF_8};
    // The last byte of 能 in Shift_JIS is that of `\`, as is that of 功 in Big5. That of 評 is `]`.
    let names = [
        (SHIFT_JIS, "Shift_JIS", "可能"),
        (SHIFT_JIS, "CP932", "評"),
        (BIG5, "big5", "成功"),
        (GBK, "gb2312", "黑"),
        (ISO_2022_JP, "ISO-2022-JP", "毛"),
        (ISO_8859_2, "ISO-8859-2", "Łódź"),
        (UTF_8, "Shift_JIS", "可能"),
    ];
    let games = names.map(|(scheme, label, name)| {
        scheme
            .encode(&format!(
                "(;GM[2]PB[{name}]CA[{label}];B[f5]C[{name}];W[d6]C[x])\n"
            ))
            .0
            .into_owned()
    });
    let ran = import(games.concat(), &[]).exits(0).omits("warning");
    assert_eq!(ran.out.matches("play \"f5 d6\"").count(), names.len());
    for (number, (_, _, name)) in (1..).zip(names) {
        assert!(
            ran.out.contains(&format!("game {number}: {name} -")),
            "{}",
            ran.out
        );
    }
    import(b"(;GM[2]CA[none]PB[d\xe9part];B[f5])", &[])
        .exits(0)
        .says("départ")
        .says("read as Windows-1252");
}

#[test]
fn a_board_of_sgf_need_not_be_square() {
    let game = "(;GM[2]SZ[8:6];B[fd];W[de])";
    assert_eq!(
        last_line_after(game, "print width, height, cells(W)"),
        "8 6 [d3, d4, d5]"
    );
    assert_eq!(
        last_line_after("(;GM[2]SZ[4:10]AB[dj])", "print cells(B)"),
        "[c5, b6, d10]"
    );
    import(game.replace("de", "dg"), &[])
        .exits(1)
        .says("`dg` is not a move");
}

#[test]
fn the_man_may_stand_in_a_gap_of_any_wall() {
    for level in [
        "#####\n# . #\n# $ #\n##@##\n",
        "#####\n#   #\n# $ #\n#   #\n##+##\n",
        "#######\n# . # #\n# $ # #\n##@## #\n    ###\n",
        " ####\n @$.#\n ####\n",
        "##@##\n# $ #\n# . #\n#####\n",
    ] {
        replay(level).tallies(1, 0);
    }
    for cut in [
        "#####\n# ..#\n# $ #\n##@##\n",
        "#####\n#   #\n##@##\n",
        "#####\n# . #\n# $ #\n# @ #\n",
    ] {
        import(cut, &[]).exits(1).says("cut short");
    }
}

#[test]
fn a_position_may_be_followed_by_its_moves() {
    let rows: Vec<&str> = (0..8).map(|row| &START[8 * row..][..8]).collect();
    for line in [
        format!("{START} X f5d6c3"),
        format!("{START}\tblack\t1. F5 d6 2. c3 # Tiger"),
        format!("{START}X f5 d6 c3 Tiger"),
        format!("{} * f5d6c3", rows.join(" ")),
    ] {
        assert_eq!(
            last_line_after(&line, "print count(B), me"),
            "5 W",
            "{line}"
        );
    }
    replay(format!(
        "{START} X e6f4e3f6g5d6e7f5c5 64-0\n{START} X e6f4e3f6g5d6e7f5c5 0-64"
    ))
    .tallies(1, 1);
    for damaged in [
        format!("{START} X f5z6"),
        format!("{} X b4", &START[1..]),
        format!("{START}X O"),
        format!("{START} X +2"),
    ] {
        import(damaged, &[]).exits(1).says("is damaged");
    }
}

#[test]
fn an_opening_may_be_followed_by_its_name() {
    for name in [
        "Tiger",
        "Parallel opening",
        "No Kung",
        "X-square, line 2",
        "Bat (the 2nd way)",
        "虎",
    ] {
        for gap in [" ", "\t", "      ", ": ", " = ", " -- ", ", "] {
            let ran = import(format!("F5d6C3{gap}{name}\nf5 f6{gap}{name}\n"), &[]).exits(0);
            ran.says("play \"f5 d6 c3\"")
                .says("play \"f5 f6\"")
                .says(&format!("game 2: {name}\""));
        }
    }
    import("f5d6   Cat with c4", &[])
        .exits(0)
        .says("play \"f5 d6\"");
    for ending in ["0-64 Shortest", "Shortest 0-64", "White wins"] {
        replay(format!("e6f4e3f6g5d6e7f5c5 {ending}")).tallies(0, 1);
    }
    for slip in [
        "f5 d6 cc",
        "f5 d6 z3 Tiger",
        "f5 oops d6",
        "f5d6x Tiger",
        "f5 d6 33 Tiger",
    ] {
        import(slip, &[]).exits(1).says("is not a move");
    }
}

#[test]
fn a_field_is_known_however_its_name_is_written() {
    let game = "e6f4e3f6g5d6e7f5c5";
    for name in [
        "Move sequence",
        "MOVE LIST",
        "Transcript",
        "Game record",
        "Moves (9)",
    ] {
        replay(format!(
            "Date: 1 May\n\n{name}: {game}\nFinal score: 13-0\n\n{name}:\n{game}\nWINNER: White"
        ))
        .tallies(1, 1);
    }
    replay(format!("Record: 12 wins\nLast move: c5\nMoves: {game}")).tallies(1, 0);
    for (headings, right, wrong) in [
        ("WINNER,GAME_MOVES", "1", "-1"),
        ("Winner,Game Moves", "1", "0"),
        ("Black Score,WHITE-SCORE,Moves", "64,0", "0,64"),
        ("Game Result,Move Sequence", "13-0", "0-13"),
    ] {
        replay(format!("{headings}\n{right},{game}\n{wrong},{game}")).tallies(1, 1);
    }
}

#[test]
fn dashes_and_dots_are_no_games() {
    for other in [
        "-- A script\n--------\nf(a, b)\n".to_owned(),
        "<pre>\n".to_owned() + &"..O".repeat(20),
        "WWB.BBW.B ".repeat(9),
    ] {
        import(other, &[]).exits(2).says("holds no");
    }
}

#[test]
fn a_value_may_end_in_a_backslash() {
    for (written, meant) in [
        (r"C:\\", r"C:\"),
        (r"C:\", r"C:\"),
        (r#"a\\\"] b"#, r#"a\"] b"#),
    ] {
        import(format!("[Site \"{written}\"]\n1. f5"), &[])
            .exits(0)
            .says(&format!("site {meant}\n"));
    }
    import(format!(r"(;GM[Othello]BO[8 {START} *]PC[C:\\]B[f5];)"), &[])
        .exits(0)
        .says("play \"f5\"");
}

#[test]
fn the_letters_of_a_go_diagram_may_skip_i() {
    for size in [9, 19] {
        let letters: String = ('A'..='T')
            .filter(|&c| c != 'I')
            .take(size)
            .flat_map(|c| [' ', c])
            .collect();
        let row = |n| {
            format!(
                "{n:2}{} {} {n}\n",
                " .".repeat(size - 1),
                if n == 3 { 'B' } else { '.' }
            )
        };
        let diagram = format!(
            "\"\"\"\n  {letters}\n{}  {letters}\n\"\"\"",
            (1..=size).rev().map(row).collect::<String>()
        );
        let script = format!(
            "use go with size = {size}\nsetup {diagram}\nexpect board {diagram}\nprint col_of(where(B))"
        );
        Folder::new()
            .run(&["-e", &script])
            .prints(&format!("{size}\n"));
    }
}

#[test]
fn a_mangled_file_gives_an_error_or_a_script_that_checks() {
    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    let files = vec![
        sample("glider.lif"),
        "#Life 1.06\n0 -1\n1 0\n".into(),
        "#CXRLE Pos=-1,-1\nx = 3, y = 3, rule = B3/S23:T8,6\nbo$2bo$3o!".into(),
        "(;GM[2]CA[sjis]SZ[8:6];B[fd]C[\\]];W[de])".into(),
        format!("{START} black f5 d6 Tiger"),
        "1. f5 d6 13-0  Tiger (cat)".into(),
    ];
    let pieces = vec![
        "",
        "0",
        "-",
        "9999999999",
        "é",
        "\n",
        " ",
        "#",
        ":",
        ",",
        "/",
        "\\",
        "]",
        "(",
        "*",
    ];
    let edits = prop::collection::vec(
        (
            any::<prop::sample::Index>(),
            0..3_usize,
            prop::sample::select(pieces),
        ),
        1..4,
    );
    let config = ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome =
        TestRunner::new(config).run(&(prop::sample::select(files), edits), |(file, edits)| {
            let mut bytes = file.into_bytes();
            for (at, length, piece) in edits {
                let at = at.index(bytes.len());
                bytes.splice(at..bytes.len().min(at + length), piece.bytes());
            }
            let ran = import(bytes, &[]).omits("panicked").omits("internal error");
            if ran.out.is_empty() {
                ran.exits(2);
            } else {
                Folder::new()
                    .with("a.grid", ran.out)
                    .run(&["check", "a.grid"])
                    .exits(0);
            }
            Ok(())
        });
    outcome.unwrap();
}
