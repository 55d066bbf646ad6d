//! Levels and puzzles of constraints, through the program.

use crate::folder::Folder;

const HOPS: &str =
    "board 5x1; piece X\nrule hop (n in 1..2) { shift X by n * R }\nwin when e1 in X\n";
const LAMPS: &str = "board 3x1; mark lamp \"*\"; state lit = 0; unknown lamp
constraint { require count(lamp) == lit else \"{lit} must be lit\"; require a1 in lamp }
level \"one\" { lit = 1 }\nlevel \"two\" { lit = 2 }\nlevel \"four\" { lit = 4 }\n";

fn packs() -> Folder {
    let levels = "level \"near\" par 1 { put X at c1 }\nlevel \"far\" par 3 { put X at a1 }\nlevel \"bare\" { }\n";
    Folder::new()
        .with("hops.grid", format!("{HOPS}{levels}"))
        .with("lamps.grid", LAMPS)
}

#[test]
fn each_level_is_a_case_that_fails_by_name() {
    let folder = packs().with(
        "own.grid",
        "use \"lamps.grid\"\nlevel \"three\" { lit = 3 }\n",
    );
    folder
        .run(&["test", "hops.grid"])
        .tallies(1, 2)
        .says("far")
        .says("par is 3, but the shortest way has 2 moves")
        .says("there is no solution");
    folder
        .run(&["test", "lamps.grid"])
        .tallies(1, 2)
        .says("there is more than one solution")
        .says("differ at b1, c1");
    folder.run(&["test", "own.grid"]).tallies(1, 0);
    folder
        .feed(&["repl", "own.grid"], "")
        .says("level 4: three");
}

#[test]
fn the_repl_goes_from_level_to_level() {
    let folder = packs();
    let entries = "undo\nhop 2\n:level\nprint \"at\", where(X)\nhop 1\n:reset\nprint \"again at\", where(X)\n:levels\n:save saved.grid\n";
    let ran = folder
        .feed(&["repl", "hops.grid"], entries)
        .says("level 1: near (par 1)")
        .says("no command to undo")
        .says("`:level` goes on to level 2: far");
    ran.says("\nat a1")
        .says("again at a1")
        .says("> level 2: far");
    assert!(
        folder
            .read("saved.grid")
            .starts_with("use \"hops.grid\"\nsetup level 2\n")
    );
    folder
        .feed(
            &["repl", "lamps.grid", "--level", "two"],
            ":hint\nset lamp at a1\n:hint\nwhy solved\n",
        )
        .says("every solution has: set lamp at a1")
        .says("no move is forced")
        .says("it is not solved: 2 must be lit");
    folder
        .run(&["repl", "lamps.grid", "--level", "twi"])
        .exits(2)
        .says("did you mean `two`?");
}

#[test]
fn assess_lists_the_levels_and_marks_what_is_not_forced() {
    let folder = packs();
    let levels = |args: &[&str]| {
        let report: serde_json::Value = serde_json::from_str(
            &folder
                .run(&[&["assess", "--message-format", "json"], args].concat())
                .exits(0)
                .out,
        )
        .unwrap();
        let row = |level: &serde_json::Value| {
            ["solvable", "unique", "shortest", "unforced"]
                .map(|key| level[key].to_string())
                .join(" ")
        };
        report["levels"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        levels(&["lamps.grid"]),
        [
            "true true 1 []",
            r#"true false 2 ["b1","c1"]"#,
            "false null null []"
        ]
    );
    assert_eq!(levels(&["hops.grid", "--level", "2"]), ["true true 2 []"]);
    folder
        .run(&["assess", "hops.grid"])
        .says("2 moves, but par is 3");
}

#[test]
fn a_picture_can_be_of_a_level() {
    let folder = packs();
    folder
        .run(&["hops.grid", "--level", "near", "--svg", "a.svg"])
        .exits(0);
    assert!(folder.read("a.svg").contains("<title>X</title>"));
    folder
        .run(&["hops.grid", "--level", "near"])
        .exits(2)
        .says("--level is for a picture");
}

#[test]
fn a_sokoban_collection_becomes_levels() {
    let level = "; Twin\n#####\n#@$.#\n#####\n\n";
    let folder = Folder::new()
        .with("a.xsb", level.repeat(2))
        .with("a.txt", "f5d6\n");
    folder.write(
        "a.grid",
        folder.run(&["import", "a.xsb", "--levels"]).exits(0).out,
    );
    folder.run(&["test", "a.grid"]).tallies(2, 0);
    folder
        .feed(&["repl", "a.grid"], "R\n")
        .says("goes on to level 2: Twin (2)");
    folder
        .run(&["import", "a.txt", "--levels"])
        .exits(2)
        .says("--levels is for Sokoban");
}

#[test]
fn each_mistake_in_a_puzzle_is_named() {
    let mistakes = [
        ("piece Q; unknown Q", "only a mark, a fence or a layer"),
        ("unknown n", "needs the range"),
        ("unknown m in 1..2", "only a layer has a range"),
        ("unknown m at m + R", "cannot read an unknown"),
        (
            "fn top() -> int { max(n) }; unknown n in 1..top()",
            "cannot read an unknown",
        ),
        (
            "unknown n in 1..9999999999; print solvable()",
            "past the limit on unknowns",
        ),
        ("unknown m; unknown m", "declared twice"),
        ("unknown m; win when any(m)", "no players, rules, endings"),
        ("rule go { }; unknown m", "cannot have unknowns"),
        (
            "unknown m; constraint { put m at a1 }",
            "a constraint cannot change",
        ),
        ("unknown m; print solve(solved, 3)", "takes no bound"),
        ("unknown m; level \"a\" par 2 { }", "has no `par`"),
        ("level \"a\" { mark k }", "cannot stand inside a block"),
        ("level \"a\" { }; setup level 2", "there is no level 2"),
        (
            "level \"a\" { }; for k in [0] { setup level k }",
            "there is no level 0",
        ),
        (
            "unknown m; constraint { require first(m) == z9 }; print solvable()",
            "while trying the completion",
        ),
        ("unknown n in 1..2; expect solved", "a1 is blank"),
        (
            "rule go { n[a1] += 1 }; win when n[a1] == 2; estimate 3; print solvable()",
            "the estimate is too high",
        ),
    ];
    for (code, words) in mistakes {
        Folder::new()
            .run(&["-e", &format!("board 3x1; mark m; layer n = 0; {code}")])
            .says("error[")
            .says(words);
    }
}

#[test]
fn the_solver_obeys_the_limits_and_says_what_it_cannot_encode() {
    let pigeons = "board 18x17; mark m; unknown m; constraint { for k in 1..18 { require any(m & column(k)) and count(m & row(k)) <= 1 } }; print solvable()";
    let folder = Folder::new();
    folder
        .run(&["-e", pigeons, "--timeout", "0.3"])
        .exits(1)
        .says("out_of_budget")
        .says("dead ends, and has no answer");
    folder
        .run(&["-e", pigeons, "--max-steps", "200000"])
        .exits(1)
        .says("out_of_budget");
    let far = "board 4x3; mark m; unknown m; constraint { require distances(a1, orthogonal, m)[d1] == 7 }; print solvable()";
    folder
        .run(&["-e", far, "--stats"])
        .says("true")
        .says("constraint solver")
        .says("tested on candidates");
}

#[test]
fn a_layer_with_no_blank_does_not_pass_for_unique() {
    let script = "board 3x1; layer v = 0; unknown v in 0..1; constraint { require sum(v) <= 1 }; print unique";
    Folder::new()
        .run(&["-e", script])
        .exits(1)
        .says("`layer v = -1`");
}

#[test]
fn a_hint_follows_the_estimate() {
    Folder::new()
        .feed(&["repl", "fifteen"], ":hint\n")
        .says("and 8 more moves");
}
