//! Generated games with layers, `repeats` and chance, against a plain model that carries the
//! history.

use proptest::prelude::*;

use super::{assert_same_answers, generator, interpreter};
use crate::engine::tree::{below, stream};
use crate::{Capture, Interpreter, Outcome};

const HISTORIES: [&str; 4] = [
    "draw when repeats(me) == 1",
    "lose when repeats() > 0",
    "win when repeats(foe) == 1 and flag",
    "rule rest { require repeats() < 2 }",
];
const LAYER: &str = "rule warm (c in mine & column(1)) { heat[c] = 1 - heat[c] }\n";
const CHANCE: &str =
    "chance rule roll (n in 1..3) { require flag; flag = false; weight n; tally = n }\n";

fn game(seed: u64, choices: &[u16], has_chance: bool) -> String {
    // Such a seed gives a game that raises no error.
    let script = generator::chosen_game(seed / 3 * 3 + 1, choices);
    [
        script.as_str(),
        LAYER,
        if has_chance { CHANCE } else { "" },
        HISTORIES[(seed % 4) as usize],
    ]
    .concat()
}

struct Model {
    game: Interpreter<Capture>,
    /// How each turn left the board, and whose it was.
    turns: Vec<(String, String)>,
    /// Whether each move ended its turn.
    moves: Vec<bool>,
}

impl Model {
    fn new(script: &str) -> Self {
        let mut model = Self {
            game: interpreter(script),
            turns: Vec::new(),
            moves: Vec::new(),
        };
        let start = (model.board(), model.ask("foe"));
        model.turns.push(start);
        model
    }

    fn ask(&mut self, question: &str) -> String {
        self.game.eval(question).unwrap().to_string()
    }

    fn board(&mut self) -> String {
        self.ask("board") + &self.ask("[(pile(c), c in M, heat[c]) for c in all]")
    }

    /// Says whether the turn is over.
    fn play(&mut self, one: &crate::Move) -> bool {
        let mover = self.ask("me");
        self.game.play(one).unwrap();
        let is_done = self.ask("me") != mover;
        if is_done {
            let board = self.board();
            self.turns.push((board, mover));
        }
        self.moves.push(is_done);
        is_done
    }

    fn undo(&mut self) {
        self.game.undo().unwrap();
        if self.moves.pop() == Some(true) {
            self.turns.pop();
        }
    }

    fn check_repeats(&mut self, script: &str) {
        let board = self.board();
        let earlier = self.turns.len() - usize::from(self.moves.last() != Some(&false));
        let same = || self.turns[..earlier].iter().filter(|turn| turn.0 == board);
        let expected = format!(
            "[{}, {}]",
            same().count(),
            same().filter(|turn| turn.1 == "A").count()
        );
        assert_eq!(self.ask("[repeats(), repeats(A)]"), expected, "{script}");
    }

    /// For the first player. `None` if there are too many lines to follow.
    fn minimax(&mut self, turns: u32, effort: &mut u32) -> Option<i64> {
        *effort = effort.checked_sub(1)?;
        match self.game.outcome().unwrap() {
            Some(Outcome::Won(player)) => return Some(if player == "A" { 1 } else { -1 }),
            None if turns > 0 => {}
            _ => return Some(0),
        }
        let sign = if self.game.mover() == Some("A") {
            1
        } else {
            -1
        };
        let mut best = -1;
        for one in self.game.moves().unwrap() {
            let is_done = self.play(&one);
            let value = self.minimax(turns - u32::from(is_done), effort);
            self.undo();
            best = best.max(sign * value?);
        }
        Some(sign * best)
    }
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn the_record_follows_play_and_undo(seed: u64, choices in prop::collection::vec(any::<u16>(), generator::CHOICES)) {
        let script = game(seed, &choices, seed % 8 < 4);
        let (mut model, mut random) = (Model::new(&script), stream(seed, 0));
        for _ in 0..25 {
            let moves = model.game.moves().unwrap();
            if !model.moves.is_empty() && (moves.is_empty() || below(&mut random, 4) == 0) {
                model.undo();
            } else if !moves.is_empty() {
                model.play(&moves[below(&mut random, moves.len() as u32) as usize]);
            }
            // Whose turn it is no longer shows whether the last one was ended.
            if model.game.outcome().unwrap().is_none() {
                model.check_repeats(&script);
            }
        }
                for isa in super::distinct_isas() {
            super::walk(&script, isa, seed, 12);
        }
for question in ["perft(3)", "solve(repeats() > 0, 3)", "solve(over, 3)", "value(3)", "best(3)"] {
            assert_same_answers(&script, question);
        }
    }
}

#[test]
fn a_bounded_value_is_a_plain_minimax() {
    let mut values = Vec::new();
    for seed in 0..80 {
        let mut random = stream(seed, 1);
        let script = game(
            seed,
            &[(); generator::CHOICES].map(|()| below(&mut random, 1 << 16) as u16),
            false,
        );
        let mut model = Model::new(&script);
        for turns in 1..5 {
            let Some(value) = model.minimax(turns, &mut 200) else {
                break;
            };
            assert_eq!(
                model.ask(&format!("value({turns})")),
                value.to_string(),
                "{script}\nwithin {turns}"
            );
            values.push(value);
        }
    }
    assert!(
        [-1, 0, 1]
            .iter()
            .all(|kind| values.iter().filter(|&value| value == kind).count() > 10),
        "{values:?}"
    );
}
