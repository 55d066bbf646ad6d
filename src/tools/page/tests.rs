use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::{Backend, Surroundings};
use crate::lang::library;
use crate::{Capture, Interpreter, Options};

pub(super) fn engine() -> Backend {
    let read_file = Arc::new(|_: &std::path::Path| Err(std::io::ErrorKind::NotFound.into()));
    Backend::new(Surroundings {
        options: Options::default(),
        read_file,
        folder: None,
        cancel: Arc::default(),
    })
}

pub(super) fn ask(engine: &mut Backend, source: &str, entries: &Json, mut request: Json) -> Json {
    request["script"] = json!({ "name": "a.grid", "source": source, "set": request.get("set").unwrap_or(&json!({})) });
    request["entries"] = entries.clone();
    serde_json::from_str(&engine.reply(request.to_string().as_bytes())).unwrap()
}

#[test]
fn an_engine_that_starts_afresh_sees_what_one_that_played_along_does() {
    for game in library::GAMES {
        let mut playing = engine();
        let mut entries = json!([]);
        let mut reply = ask(
            &mut playing,
            game.source,
            &entries,
            json!({ "ask": "look" }),
        );
        for _ in 0..3 {
            let Some(command) = reply["view"]["moves"][0]["command"].as_str() else {
                break;
            };
            reply = ask(
                &mut playing,
                game.source,
                &reply["entries"],
                json!({ "ask": "enter", "text": command }),
            );
            assert!(
                reply["entries"].as_array().unwrap().len() > entries.as_array().unwrap().len(),
                "{}: {}",
                game.name,
                reply["said"]
            );
            entries = reply["entries"].clone();
        }
        // In a game with secrets, the reply to a move is still for the player who made it.
        if !reply["view"]["seen"].is_null() {
            reply = ask(
                &mut playing,
                game.source,
                &entries,
                json!({ "ask": "look" }),
            );
        }
        assert!(
            ask(
                &mut engine(),
                game.source,
                &entries,
                json!({ "ask": "look" })
            )["view"]
                == reply["view"],
            "{}",
            game.name
        );
    }
}

#[test]
fn a_pick_that_is_not_legal_is_refused_with_its_reason() {
    for (script, picks, kind, reason) in [
        ("use lagno", "a1", "cell", "B on a1 flips nothing"),
        (
            "use lagno; board 3x2; setup \"WB.\\n...\"",
            "c1",
            "cell",
            "B has no move, and must pass",
        ),
        (
            "use chess",
            "e2 e5",
            "cell",
            "a pawn does not move from e2 to e5",
        ),
        ("use chess", "e4", "cell", "e4 is empty"),
        (
            "use chess",
            "a1",
            "cell",
            "the white rook on a1 has no move",
        ),
        (
            "use chess; play \"e4 e5 Nc3 Bb4 d3 a6\"",
            "c3",
            "cell",
            "the white knight on c3 has no move: your king would be in check",
        ),
        (
            "use draughts; play \"c3d4 f6e5\"",
            "a3",
            "cell",
            "B must play jump d4 to f6",
        ),
        (
            "use morris; play \"a1 b2 d1 d2 g1\"",
            "a4",
            "cell",
            "W must play one of these: take b2, take d2",
        ),
        ("use amazons", "d1 d7 e5", "cell", "the arrow flies"),
        (
            "use connect_four; drop 1 x6",
            "a3",
            "cell",
            "column 1 is full",
        ),
        ("use sudoku", "c1", "cell", "c1 has its `digit` already"),
        (
            "board 3x1; piece X; put X at a1; rule hop (a in X) (n in 1..2) { picked a + n * R; require n < 2 else \"too far\" }",
            "a1 c1",
            "cell",
            "too far",
        ),
        ("use kalah; sow 3", "d1", "cell", "pit 3 is empty"),
        (
            "use tic_tac_toe; play \"a1 b1 a2 b2 a3\"",
            "c3",
            "cell",
            "the game is over",
        ),
        ("use sandbox", "L", "dir", "the king on a3 would step off"),
    ] {
        let request =
            json!({ "ask": "pick", "picks": picks.split(' ').collect::<Vec<_>>(), "kind": kind });
        let reply = ask(&mut engine(), script, &json!([]), request);
        assert!(
            reply["said"][0]["message"]
                .as_str()
                .is_some_and(|said| said.starts_with(reason)),
            "{script}: {}",
            reply["said"]
        );
        assert_eq!(reply["entries"], json!([]));
    }
}

#[test]
fn entries_are_replayed_as_far_as_they_are_legal() {
    let reply = ask(
        &mut engine(),
        "use lagno",
        &json!(["place B at d3", "place W at a1", "print 1"]),
        json!({ "ask": "look" }),
    );
    assert_eq!(
        (&reply["kept"], &reply["said"][0]["code"]),
        (&json!(1), &json!("no_flips"))
    );
    let broken = ask(
        &mut engine(),
        "use lagno\nprint nope",
        &json!([]),
        json!({ "ask": "look" }),
    );
    assert_eq!(
        (&broken["view"], &broken["said"][0]["place"]),
        (&Json::Null, &json!([2, 7, 4]))
    );
    assert!(engine().reply(b"{").contains("fault"));
}

#[test]
fn a_saved_test_stands_alone_with_its_options() {
    let request = json!({ "ask": "test", "set": { "size": "4" } });
    let reply = ask(
        &mut engine(),
        library::find("tic_tac_toe").unwrap().source,
        &json!(["place X at d4"]),
        request,
    );
    let script = reply["file"]["text"].as_str().unwrap();
    let body = script
        .rsplit("test \"a saved play\" {")
        .next()
        .unwrap()
        .trim_end()
        .strip_suffix('}')
        .unwrap();
    assert!(body.contains("...X"), "{body}");
    Interpreter::new(Capture::default())
        .run("a.grid", &format!("{script}{body}"))
        .unwrap();
}

fn view_after(script: &str, entries: &[&str]) -> Json {
    ask(
        &mut engine(),
        script,
        &json!(entries),
        json!({ "ask": "look" }),
    )["view"]
        .take()
}

#[test]
fn a_whole_turn_is_shown_with_its_captures() {
    let mill = [
        "place a1", "place b2", "place d1", "place d2", "place g1", "take b2",
    ];
    let view = view_after("use morris", &mill[..5]);
    assert_eq!(view["news"], "W moves again.");
    assert!(
        view["caption"]
            .as_str()
            .unwrap()
            .starts_with("W to move; take a man")
    );

    let view = view_after("use morris", &mill);
    let names = |list: &str| {
        json!(
            view[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|index| &view["names"][index.as_u64().unwrap() as usize])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(
        (names("changed"), names("taken")),
        (json!(["b2", "g1"]), json!(["b2"]))
    );
    assert_eq!(view["news"], "W took 1 piece.");
    assert_eq!(view_after("use lagno", &["place B at d3"])["news"], "");
}

#[test]
fn a_caption_takes_the_place_of_its_own_states_and_tells_no_secret() {
    let game = "board 2x1; piece X, O; players X, O; state n = 3; rule place (c in empty) { put me at c }\n";
    for (script, caption) in [
        (
            format!("{game}caption \"{{me}} has {{n}}\"; state m = 1"),
            "X to move; X has 3",
        ),
        (
            format!("{game}caption \"{{count(O)}} seen\"; hide foe; put O at a1"),
            "X to move; 0 seen",
        ),
        (
            format!("{game}caption \"{{1 / (n - 3)}}\""),
            "X to move; the caption fails: 1 is divided by zero; n = 3",
        ),
        (
            "use lagno; state bonus = 1".into(),
            "B to move; B 2, W 2; bonus = 1",
        ),
        ("use lagno; caption \"mine\"".into(), "B to move; mine"),
        (
            "use twenty48 with size = 2; due = 0; tile[all] = [2, 4, 4, 2]".into(),
            "no move is left; 0 points",
        ),
    ] {
        assert_eq!(view_after(&script, &[])["caption"], caption);
    }
}

#[test]
fn an_error_met_while_moves_are_listed_has_its_place() {
    let view = view_after(
        "board 2x1; piece X\nrule place (c in empty) { require 1 / count(X) > 0 }",
        &[],
    );
    assert_eq!(
        (&view["faults"][0]["code"], &view["faults"][0]["place"][0]),
        (&json!("division_by_zero"), &json!(2))
    );

    let reply = ask(
        &mut engine(),
        "# A variant.\nuse ataxx with size = 1",
        &json!([]),
        json!({ "ask": "look" }),
    );
    assert_eq!(reply["said"][0]["place"][0], 2);
}

#[test]
fn the_editors_offsets_count_utf16() {
    let asked = |source: &str, request| ask(&mut engine(), source, &json!([]), request);
    let mistake = &asked("print \"😀\", cuont([1])", json!({ "ask": "analyse" }))["mistakes"][0];
    assert_eq!(
        (&mistake["from"], &mistake["to"], &mistake["fix"]),
        (&json!(12), &json!(17), &json!("count"))
    );
    assert_eq!(
        asked("print \"😀\", cou", json!({ "ask": "complete", "at": 15 }))["from"],
        12
    );
    assert_eq!(
        asked("print \"😀\",1\n", json!({ "ask": "format" })),
        json!([{ "from": 11, "to": 11, "insert": " " }])
    );
}

#[test]
fn a_saved_test_leaves_out_what_the_options_break() {
    let script = "option n = 1\ntest \"one\" { expect n == 1 }\ntest \"small\" { expect n < 9 }\n";
    let file = &ask(
        &mut engine(),
        script,
        &json!([]),
        json!({ "ask": "test", "set": { "n": "2" } }),
    )["file"];
    let text = file["text"].as_str().unwrap();
    assert!(text.starts_with("option n = 2\ntest \"small\""), "{text}");
    assert_eq!(
        file["notes"],
        json!(["It leaves out what fails with these rules and options: “one”."])
    );
}

#[test]
fn the_pages_types_are_current() {
    let declarations =
        super::protocol::declarations(&ts_rs::Config::new().with_large_int("number"));
    let mut types =
        String::from("// Generated from src/tools/page/protocol.rs by `BLESS=1 cargo test`.\n");
    for declaration in declarations {
        types += &format!("\nexport {}\n", declaration.replace(" \n", "\n"));
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/web/types.d.ts");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, &types).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), types);
}
