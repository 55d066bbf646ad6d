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
    for (game, picks, kind, code) in [
        ("lagno", json!(["a1"]), "cell", "no_flips"),
        ("chess", json!(["e2", "e5"]), "cell", "not_allowed"),
        ("chess", json!(["e4"]), "cell", "not_allowed"),
        ("sandbox", json!(["L"]), "dir", "off_board"),
    ] {
        let reply = ask(
            &mut engine(),
            &format!("use {game}"),
            &json!([]),
            json!({ "ask": "pick", "picks": picks, "kind": kind }),
        );
        assert_eq!(
            (&reply["said"][0]["code"], &reply["entries"]),
            (&json!(code), &json!([])),
            "{game}"
        );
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
