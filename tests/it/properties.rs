//! Properties of the two built-in rules and of every library game, through the public API.

use std::collections::BTreeSet;

use lagno::{Capture, Interpreter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::folder::project;

const STEPS: [(&str, i32, i32); 8] = [
    ("up", 0, -1),
    ("RT", 1, -1),
    ("R", 1, 0),
    ("RB", 1, 1),
    ("down", 0, 1),
    ("LB", -1, 1),
    ("L", -1, 0),
    ("LT", -1, -1),
];

/// A board as plainly as it can be said: rows of characters, from the top.
#[derive(Clone, Debug)]
struct Plain {
    rows: Vec<Vec<char>>,
    wrap: bool,
    rows_down: bool,
}

type At = (i32, i32);

impl Plain {
    fn size(&self) -> At {
        (self.rows[0].len() as i32, self.rows.len() as i32)
    }

    fn get(&self, (x, y): At) -> char {
        self.rows[y as usize][x as usize]
    }

    fn set(&mut self, (x, y): At, symbol: char) {
        self.rows[y as usize][x as usize] = symbol;
    }

    /// The cells after `from` along a step, up to the edge or back to `from`.
    fn line(&self, from: At, (dx, dy): At) -> Vec<At> {
        let (width, height) = self.size();
        let cells = (1..)
            .map(|n| (from.0 + n * dx, from.1 + n * dy))
            .map(|(x, y)| {
                if self.wrap {
                    (x.rem_euclid(width), y.rem_euclid(height))
                } else {
                    (x, y)
                }
            });
        cells
            .take_while(|&(x, y)| {
                (x, y) != from && (0..width).contains(&x) && (0..height).contains(&y)
            })
            .collect()
    }

    fn flip(
        mut self,
        from: At,
        steps: &[(&str, i32, i32)],
        turning: &str,
    ) -> Result<Self, &'static str> {
        let own = Some(self.get(from))
            .filter(|&own| own != '.')
            .ok_or("no_piece")?;
        let mut turned = Vec::new();
        for line in steps.iter().map(|&(_, dx, dy)| self.line(from, (dx, dy))) {
            let run = line
                .iter()
                .take_while(|&&at| self.get(at) != own && turning.contains(self.get(at)))
                .count();
            turned.extend(
                line[..run]
                    .iter()
                    .filter(|_| line.get(run).is_some_and(|&end| self.get(end) == own)),
            );
        }
        for &at in turned.iter() {
            self.set(at, own);
        }
        if turned.is_empty() {
            Err("no_flips")
        } else {
            Ok(self)
        }
    }

    fn push(self, from: At, step: At, moving: &str, most: usize) -> Result<Self, &'static str> {
        let line = self.line(from, step);
        let ahead = line.iter().take_while(|&&at| self.get(at) != '.').count();
        match () {
            _ if self.get(from) == '.' => return Err("no_piece"),
            _ if ahead > most
                || line[..ahead]
                    .iter()
                    .any(|&at| !moving.contains(self.get(at))) =>
            {
                return Err("blocked");
            }
            _ if ahead == line.len() && !self.wrap => {
                return Err(if ahead == 0 {
                    "off_board"
                } else {
                    "push_off_board"
                });
            }
            _ => {}
        }
        let mut after = self.clone();
        let path = [&[from], &line[..], &[from]].concat();
        after.set(from, '.');
        for pair in path.windows(2).take(ahead + 1) {
            after.set(pair[1], self.get(pair[0]));
        }
        Ok(after)
    }

    fn diagram(&self) -> String {
        self.rows
            .iter()
            .map(|row| row.iter().collect::<String>())
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn cell(&self, (x, y): At) -> String {
        format!(
            "cell({}, {})",
            x + 1,
            if self.rows_down {
                y + 1
            } else {
                self.size().1 - y
            }
        )
    }

    /// Makes the command, compares it with what is expected, and takes it back.
    fn assert_command(&self, command: &str, expected: Result<Self, &str>) {
        let (width, height) = self.size();
        let order = if self.rows_down { "down" } else { "up" };
        let world = format!(
            "board {width}x{height} rows {order} {}\npiece X, O, N\nsetup {:?}",
            if self.wrap { "wrap" } else { "" },
            self.diagram()
        );
        let mut game = Game::new(&world);
        let made = game
            .0
            .run("test", command)
            .map(|()| game.ask("board"))
            .map_err(|error| error.first().code().to_owned());
        assert_eq!(
            made,
            expected.map(|after| after.diagram()).map_err(String::from),
            "{world}\n{command}"
        );
        if made.is_ok() {
            game.make("undo");
        }
        assert_eq!(game.ask("board"), self.diagram());
    }
}

fn boards() -> impl Strategy<Value = (Plain, At)> {
    let sizes = prop_oneof![
        (1..2usize, 1..9usize),
        (1..9usize, 1..2usize),
        (2..7usize, 2..7usize),
        (63..70usize, 1..9usize)
    ];
    sizes.prop_flat_map(|(width, height)| {
        let rows = prop::collection::vec(
            prop::collection::vec(
                prop::sample::select(vec!['.', 'X', 'X', 'O', 'O', 'O', 'N']),
                width,
            ),
            height,
        );
        (
            (rows, any::<bool>(), any::<bool>()).prop_map(|(rows, wrap, rows_down)| Plain {
                rows,
                wrap,
                rows_down,
            }),
            (0..width as i32, 0..height as i32),
        )
    })
}

struct Game(Interpreter<Capture>);

impl Game {
    fn new(script: &str) -> Self {
        let mut game = Self(Interpreter::new(Capture::default()));
        game.make(script);
        game
    }

    fn make(&mut self, code: &str) {
        self.0
            .run("test", code)
            .unwrap_or_else(|error| panic!("{error}"));
    }

    fn ask(&mut self, expression: &str) -> String {
        self.0
            .eval(expression)
            .unwrap_or_else(|error| panic!("{error}"))
            .to_string()
    }

    fn list(&mut self, expression: &str) -> Vec<String> {
        self.0
            .eval(expression)
            .unwrap()
            .items()
            .unwrap()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// The board, the turn, the states and the result.
    fn shown(&mut self) -> String {
        self.make("show");
        std::mem::take(&mut self.0.host_mut().output)
    }
}

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn flip_is_the_plain_rule((board, from) in boards(), steps in prop::sample::subsequence(&STEPS, 0..=8), only_discs in any::<bool>()) {
        let along = steps.iter().map(|step| step.0).collect::<Vec<_>>().join(", ");
        let command = format!("flip from {} along [{along}] {}", board.cell(from), if only_discs { "turning X | O" } else { "" });
        board.assert_command(&command, board.clone().flip(from, &steps, if only_discs { "XO" } else { "XON" }));
    }

    #[test]
    fn push_is_the_plain_rule((board, from) in boards(), (dir, dx, dy) in prop::sample::select(&STEPS), most in 0..9usize, only_discs in any::<bool>()) {
        let command = format!("push {} {dir} up to {most} {}", board.cell(from), if only_discs { "moving X | O" } else { "" });
        board.assert_command(&command, board.clone().push(from, (dx, dy), if only_discs { "XO" } else { "XON" }, most));
    }

    #[test]
    fn a_rule_that_is_refused_late_changes_nothing((board, from) in boards()) {
        let rule = format!("rule go {{ clear X; change O to N; put O at empty; try flip from {}; require false }}", board.cell(from));
        board.assert_command(&format!("{rule}\ntry go\nexpect board {:?}\ngo", board.diagram()), Err("required"));
    }
}

proptest! {
    #![proptest_config(config(2))]

    #[test]
    fn library_games_keep_their_promises_along_random_play(choices in prop::collection::vec(any::<prop::sample::Index>(), 70)) {
        for entry in std::fs::read_dir(project("scripts/games")).unwrap() {
            let name = entry.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
            let mut game = Game::new(&format!("use {name}\n{}", if name == "king" { "put king at b2; put stone at c3" } else { "" }));
            // Commands that were legal earlier are the likeliest to be wrongly allowed now.
            let (mut seen, mut trail) = (BTreeSet::new(), Vec::new());
            for choice in &choices[..if name == "amazons" { 3 } else { choices.len() }] {
                let (moves, before) = (game.list("moves()"), game.shown());
                seen.extend(moves.iter().step_by(moves.len() / 6 + 1).cloned());
                // After a forced pass, a command is about the next position.
                for command in seen.iter().step_by(seen.len() / 24 + 1).filter(|_| moves != ["pass"]) {
                    prop_assert_eq!(game.ask(&format!("legal({command})")) == "true", moves.contains(command), "{}: {}", name, command);
                }
                if moves.is_empty() {
                    break;
                }
                let n = choice.index(moves.len());
                game.make(&format!("play short(moves()[{n}])"));
                let by_short_form = game.shown();
                game.make("undo");
                prop_assert_eq!(&game.shown(), &before);
                game.make(&moves[n]);
                prop_assert_eq!(game.shown(), by_short_form);
                trail.push(before);
            }
            for before in trail.into_iter().rev() {
                game.make("undo");
                prop_assert_eq!(game.shown(), before);
            }
        }
    }
}

#[test]
fn simulate_matches_the_exact_odds_of_tic_tac_toe() {
    // The chances of X, O and a draw under uniform play, over the whole tree.
    fn odds(cells: &mut [usize; 9], mover: usize) -> [f64; 3] {
        let lines = [
            [0, 1, 2],
            [3, 4, 5],
            [6, 7, 8],
            [0, 3, 6],
            [1, 4, 7],
            [2, 5, 8],
            [0, 4, 8],
            [2, 4, 6],
        ];
        let free: Vec<usize> = (0..9).filter(|&at| cells[at] == 2).collect();
        let won = lines
            .iter()
            .any(|line| line.iter().all(|&at| cells[at] == 1 - mover));
        let mut total = [0.0; 3];
        if won || free.is_empty() {
            total[if won { 1 - mover } else { 2 }] = 1.0;
            return total;
        }
        for &at in &free {
            cells[at] = mover;
            for (sum, part) in total.iter_mut().zip(odds(cells, 1 - mover)) {
                *sum += part / free.len() as f64;
            }
            cells[at] = 2;
        }
        total
    }
    let exact = odds(&mut [2; 9], 0);
    for (engine, games) in [("auto", 400_000.0), ("evaluator", 20_000.0)] {
        let table = crate::folder::Folder::new()
            .run(&[
                "-e",
                &format!("use tic_tac_toe; simulate {games}"),
                "--engine",
                engine,
            ])
            .out;
        let counts: Vec<f64> = table
            .lines()
            .skip(1)
            .take(3)
            .map(|line| {
                line.split_whitespace()
                    .nth_back(1)
                    .unwrap()
                    .parse()
                    .unwrap()
            })
            .collect();
        for (count, chance) in counts.into_iter().zip(exact) {
            assert!(
                (count - chance * games).abs() < 4.0 * (games * chance * (1.0 - chance)).sqrt(),
                "{table}"
            );
        }
    }
}
