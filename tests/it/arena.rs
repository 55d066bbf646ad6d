//! `lagno engine` and `lagno match`.
#![cfg(unix)]

use serde_json::Value;

use crate::folder::{Folder, LAGNO, Ran};

/// An engine of UGI that does this at each `go`.
fn bot(at_go: &str) -> Folder {
    let cases = format!("ugi) echo ugiok;; isready) echo readyok;; go) {at_go};; quit) exit;;");
    Folder::new().with(
        "bot.sh",
        format!("echo $$ >pid; while read word rest; do case $word in {cases} esac; done"),
    )
}

fn contest(folder: &Folder, game: &str, players: [&str; 2], flags: &str) -> Ran {
    let flags: Vec<&str> = flags.split(' ').collect();
    folder
        .run(
            &[
                &[
                    "match", game, "--player", players[0], "--player", players[1],
                ],
                &flags[..],
            ]
            .concat(),
        )
        .exits(0)
}

#[test]
fn an_engine_speaks_the_protocol_of_its_first_command() {
    let engine = |game, commands: &str| Folder::new().feed(&["engine", game], commands).exits(0);
    engine(
        "connect_four",
        "ugi\nposition startpos moves 1 7 1 7 1\ngo nodes 500\n",
    )
    .says("ugiok")
    .says("bestmove 1");
    engine(
        "chess",
        "uci\nposition fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\ngo nodes 200\n",
    )
    .says("uciok")
    .says("bestmove a1a8");
    engine("chess", "uci\nposition startpos moves e2e5\n")
        .says("a pawn does not move from e2 to e5");
    engine("go", "7 boardsize 9\nplay b J9\nplay w J9\nshowboard\n")
        .says("=7")
        .says("? illegal move")
        .says("9 . . . . . . . . B");
}

#[test]
fn an_engine_keeps_to_the_moves_named_and_plays_on_after_two_passes() {
    let engine = |game, commands: &str| Folder::new().feed(&["engine", game], commands).exits(0);
    engine("chess", "uci\ngo nodes 5 searchmoves a2a3\n").says("bestmove a2a3");
    engine("go", "play b pass\nplay w pass\nplay b e5\n").omits("illegal");
    engine("go", "set_free_handicap a1 a1\n").says("bad vertex list");
}

#[test]
fn the_stronger_player_wins_in_each_protocol() {
    for protocol in ["ugi", "uci", "gtp"] {
        let engine = format!("{protocol}:{LAGNO} engine hex --set size=4 --thinking 300");
        let ran = contest(
            &Folder::new(),
            "hex",
            [&engine, "think:0"],
            "--set size=4 --games 6 --opening 0 --thinking 300 --message-format json",
        );
        let result: Value = serde_json::from_str(&ran.out).unwrap();
        assert_eq!(result["players"][0]["forfeits"], 0, "{result}");
        assert!(
            result["players"][0]["points"].as_f64().unwrap() >= 5.0,
            "{result}"
        );
    }
}

#[test]
fn an_illegal_move_forfeits_with_its_reason_and_a_script() {
    let folder = bot("echo bestmove 1");
    contest(
        &folder,
        "connect_four",
        ["ugi:sh bot.sh"; 2],
        "--games 2 --opening 0",
    )
    .says("player 1 (ugi:sh bot.sh) forfeits")
    .says("column 1 is full");
    folder
        .run(&["forfeit-1.grid"])
        .exits(1)
        .says("column 1 is full");
}

#[test]
fn a_crash_a_hang_and_nonsense_are_named_and_leave_no_child() {
    for (at_go, reason) in [
        ("exit 3", "crashed"),
        ("exec sleep 60", "hung"),
        ("echo bestmove '<>'", "<>"),
    ] {
        let folder = bot(at_go);
        contest(
            &folder,
            "connect_four",
            ["ugi:sh bot.sh", "think:0"],
            "--games 2 --timeout 1",
        )
        .says(reason);
        folder.shell("kill -0 $(cat pid)").exits(1);
    }
}

#[test]
fn a_sequential_test_stops_once_it_is_settled() {
    contest(
        &Folder::new(),
        "connect_four",
        ["think:50", "think:0"],
        "--sprt",
    )
    .says("It is settled: the lead is +20 or more");
}

#[test]
fn a_program_with_other_rules_is_shown_a_game_where_they_differ() {
    let folder = Folder::new().with("other.grid", "use connect_four\nrule drop (n in 1..width) { require n != 3 or count(X) < 2; put me at last(empty & column(n)) }");
    let check = |game: &str| {
        folder.run(&[
            "match",
            "connect_four",
            "--check-moves",
            "--games",
            "3",
            "--player",
            &format!("uci:{LAGNO} engine {game}"),
        ])
    };
    check("connect_four")
        .exits(0)
        .says("agrees with the script");
    check("other.grid")
        .exits(1)
        .says("differs from the script after 3 moves");
}
