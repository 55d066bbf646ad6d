//! Teams, payoffs and hidden information, as the program shows them.

use crate::folder::{Folder, project};

const TWO: &str = "piece X, O, Z; players X, O\n";

#[test]
fn a_mistake_says_why() {
    let cases = [
        ("team X, Z", "`Z` is not a player"),
        ("team X, O; team O", "in a team already"),
        ("next O", "`next` has meaning only in a rule's body"),
        ("rule go { next Z }\ngo", "Z is not a player"),
        ("rule go {}\nprint payoff(X)", "the game is not over"),
        ("payoff perft(1)", "other than who has won"),
        ("payoff 1; payoff 2", "declared twice"),
        ("state n = 0; hide n at X", "only a state that is a map"),
        (
            "mark m; hide m as X",
            "only pieces can be hidden as another",
        ),
        ("hide 3", "type_mismatch"),
        ("print view()", "say which"),
        ("secret rule go {}\nprint best()", "everything is seen"),
        (
            "rule go {}\nprint solve(knowledge(X) == \"\")",
            "cannot read `knowledge`",
        ),
    ];
    for (code, part) in cases {
        Folder::new()
            .run(&["-e", &format!("{TWO}{code}")])
            .prints("")
            .says(part);
    }
    Folder::new()
        .run(&["-e", "board 1x1; out when true"])
        .says("needs `players` before it");
}

#[test]
fn a_payoff_may_ask_who_has_won() {
    let game = "state pot = 0; rule raise { pot += 5 }; win when pot == 15; payoff if winner == me { pot } else { -pot }";
    let ran = Folder::new().run(&["-e", &format!("{TWO}{game}; simulate 10")]);
    assert!(
        ran.out
            .contains("mean payoff of O  -15.000 (-15.000 to -15.000)"),
        "{ran:?}"
    );
}

#[test]
fn the_repl_shows_one_view_until_the_game_is_over() {
    let kuhn = project("tests/golden/players/kuhn.grid");
    let play = |card: &str| {
        let entries = format!(
            "deal 1\ndeal {card}\nshow\ncard\nshow for Q\nexpect card[Q] == 2\nwhy bet\ncall\n:hint 50\nbet\nmoves()\n:hint\n"
        );
        Folder::new().feed(&["repl", &kuhn, "--as", "P"], entries)
    };
    let [two, three] = ["2", "3"].map(play);
    assert_eq!((&two.out, &two.err), (&three.out, &three.err));
    assert!(
        two.out.contains("card = [P: 1, Q: ?]") && two.out.contains("it is legal"),
        "{two:?}"
    );
    two.says("could tell what is hidden")
        .says("this move is not legal");
    for entries in ["1 3 bet fold\n", "1 3\n:as off\n"] {
        assert!(
            Folder::new()
                .feed(&["repl", &kuhn, "--as", "P"], entries)
                .out
                .contains("Q: 3")
        );
    }
    Folder::new()
        .feed(&["repl", &kuhn, "--as", "R"], "")
        .exits(2)
        .says("the players are P, Q");
}

#[test]
fn the_computers_secret_moves_are_not_told() {
    let ran = Folder::new().feed(
        &["repl", "dark_hex", "--computer", "Blue", "--thinking", "20"],
        "c3\nc3\n",
    );
    assert!(
        ran.out.contains("Blue moves in secret") && !ran.out.contains("probe"),
        "{ran:?}"
    );
    assert_eq!(ran.out.matches(" B").count(), 0, "{ran:?}");
    ran.says("you know that c3 is taken");
}

#[test]
fn a_picture_as_a_player_is_the_same_whatever_is_hidden() {
    let pictures = |cell: &str| {
        let folder = Folder::new().with(
            "a.grid",
            format!("use dark_hex\nprobe {cell}\nprint board\nprobe c3\n"),
        );
        folder
            .run(&[
                "a.grid", "--as", "Blue", "--svg", "a.svg", "--html", "a.html",
            ])
            .exits(0);
        [folder.read("a.svg"), folder.read("a.html")]
    };
    assert!(pictures("a1") == pictures("e5"));
    assert!(pictures("a1")[0] != pictures("c3")[0] && pictures("a1")[1] != pictures("c3")[1]);
}

#[test]
fn think_says_when_no_line_fits() {
    let game = "board 3x1; piece X; put X at c1; hide X; rule go (c in empty) { put X at c }; print think(9)";
    Folder::new()
        .run(&["-e", game, "--stats"])
        .exits(0)
        .says("found no line of play that fits");
}

#[test]
fn assess_reports_teams_payoffs_and_going_out() {
    for (game, row) in [
        ("teams", "N and S win"),
        ("kuhn", "mean payoff of Q"),
        ("tron", "Z goes out"),
    ] {
        let ran = Folder::new().run(&[
            "assess",
            &project(&format!("tests/golden/players/{game}.grid")),
            "--seconds",
            "0.3",
        ]);
        assert!(ran.out.contains(row), "{ran:?}");
    }
    let ran = Folder::new().run(&["assess", "go", "--seconds", "0.01"]);
    assert!(
        ran.out.contains("A useful report would take about"),
        "{ran:?}"
    );
}
