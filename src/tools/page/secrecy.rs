//! Two lines of play that a player cannot tell apart look the same to that player, in every way.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;

use super::tests::{ask, engine};
use crate::search::generated_game;
use crate::{Capture, Interpreter};

#[rustfmt::skip]
const HIDES: [&str; 5] = [
    "hide all; hide M; hide heat; hide tally; hide flag; hide spot; hide heading; hide zone; hide deck; hide trail; hide owner; hide phase; hide won at others",
    "hide theirs; hide spot; hide M at all - mine; hide heat at theirs",
    "hide theirs as foe; hide won at foe; hide tally when not flag; hide trail",
    "hide all - (mine + around); hide spot; hide zone; hide heat",
    "hide deck; hide spot",
];

const SECRET_RULES: &str = "
state wish = 0; hide wish when me == Z
secret rule dream (c in all & row(1)) { require me == A; wish = col_of(c); if wish == 1 { spot = c } }
secret rule dither { require me == A and wish == 0; wish = 9; again }
rule guess (n in 0..2) { require me == Z; flag = n == wish }
";

/// The commands of some lines after which Z is to move, by what Z then knows.
fn lines(
    game: &mut Interpreter<Capture>,
    line: &mut Vec<String>,
    found: &mut BTreeMap<String, Vec<Vec<String>>>,
) {
    let moves = game.moves().unwrap();
    if game.mover() == Some("Z") && !moves.is_empty() {
        found
            .entry(game.eval("knowledge(Z)").unwrap().to_string())
            .or_default()
            .push(line.clone());
    }
    if line.len() == 3 {
        return;
    }
    // The first are of the generated rules, and the last of those above.
    let some = moves
        .iter()
        .enumerate()
        .filter(|&(n, _)| n < 2 || n + 3 >= moves.len());
    for (_, one) in some {
        game.play(one).unwrap();
        line.push(one.to_string());
        lines(game, line, found);
        line.pop();
        game.undo().unwrap();
    }
}

/// All that Z is shown after a line: the board, a hint, and the answers to entries.
fn shown(script: &str, line: &[String]) -> Vec<serde_json::Value> {
    let mut engine = engine();
    let entries = [
        "show",
        "moves()",
        "spot",
        "why guess 1",
        "dream a1",
        "guess 7",
        ":hint 20",
    ];
    let mut enter = |text: &str| {
        let reply = ask(
            &mut engine,
            script,
            &json!(line),
            json!({ "ask": "enter", "text": text, "viewer": "Z" }),
        );
        json!([reply["view"], reply["said"]])
    };
    entries.map(&mut enter).into()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::seeded(12) })]

    #[test]
    fn equal_knowledge_gives_equal_replies(seed in 0..1_000_000_u64) {
        // Such a seed gives a game that raises no error.
        let script = generated_game(3 * seed + 1).replace("rule one", "secret rule one").replace("forced secret", "secret forced");
        let script = script + HIDES[seed as usize % HIDES.len()] + SECRET_RULES;
        let mut game = Interpreter::new(Capture::default());
        game.run("a.grid", &script).unwrap();
        let mut found = BTreeMap::new();
        lines(&mut game, &mut Vec::new(), &mut found);
        for alike in found.values().filter(|alike| alike.len() > 1).take(2) {
            let [one, other] = [&alike[0], &alike[alike.len() - 1]];
            assert!(shown(&script, one) == shown(&script, other), "{script}\n{one:?} and {other:?}");
            let thought = |line: &[String]| {
                let mut game = Interpreter::new(Capture::default());
                game.run("a.grid", &format!("{script}\n{}\nseed 3", line.join("\n"))).unwrap();
                game.eval("think(30)").unwrap().to_string()
            };
            assert_eq!(thought(one), thought(other), "{script}\n{one:?} and {other:?}");
        }
    }
}
