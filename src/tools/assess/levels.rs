//! The setter's report: whether each level can be solved, in how many ways, and how hard that is.

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::base::platform::Instant;
use crate::base::wording;
use crate::engine::eval::Eval;
use crate::model::notation::drawing;
use crate::script::host::Host;
use crate::script::interpreter::{Error, Interpreter, Observers};
use crate::search::Search;

/// What is `None` was not found out in time.
#[derive(Default)]
struct Assessed {
    /// It has none if it is the script's own position.
    number: Option<usize>,
    name: String,
    par: Option<u64>,
    is_solvable: Option<bool>,
    is_unique: Option<bool>,
    shortest: Option<usize>,
    hardness: Option<u64>,
    /// The cells that are not forced, and a drawing that marks them.
    open: Vec<String>,
    drawing: String,
}

pub(crate) struct LevelReport {
    levels: Vec<Assessed>,
    has_constraints: bool,
}

impl LevelReport {
    /// Of the levels with those numbers, or if there are none of the position as it stands.
    pub fn new<H: Host>(
        interpreter: &mut Interpreter<H>,
        numbers: &[usize],
        time: Duration,
    ) -> Result<Self, Error> {
        let end = Instant::now() + time.min(Duration::from_secs(u32::MAX.into()));
        let start = interpreter.snapshot();
        let numbers: Vec<Option<usize>> = if numbers.is_empty() {
            vec![None]
        } else {
            numbers.iter().copied().map(Some).collect()
        };
        let mut levels = Vec::new();
        for (n, &number) in numbers.iter().enumerate() {
            let mut level = Assessed {
                number,
                name: "as it stands".into(),
                ..Assessed::default()
            };
            if let Some(number) = number {
                interpreter.restore(start.clone());
                interpreter.set_up_level(number, Observers::default())?;
                level
                    .name
                    .clone_from(&interpreter.world().levels[number - 1].name);
                level.par = interpreter.world().levels[number - 1].par;
            }
            let share = end.saturating_duration_since(Instant::now()) / (numbers.len() - n) as u32;
            let deadline = Some(Instant::now() + share);
            if interpreter.world().has_constraints() {
                interpreter
                    .search(|search| search.within(deadline, |search| level.complete(search)))?;
            } else {
                interpreter
                    .search(|search| search.within(deadline, |search| level.solve(search)))?;
                if level.is_solvable == Some(true) {
                    level.is_unique = interpreter
                        .search(|search| search.within(deadline, |search| search.solutions(2)))?
                        .map(|ways| ways.len() == 1);
                }
            }
            levels.push(level);
        }
        Ok(Self {
            levels,
            has_constraints: interpreter.world().has_constraints(),
        })
    }

    fn measure(&self) -> &'static str {
        if self.has_constraints {
            "the dead ends that the solver meets in finding a solution and ruling out a second; with none, it never has to guess wrong"
        } else {
            "the positions that a search for the shortest way visits"
        }
    }

    pub fn text(&self) -> String {
        let answer = |known: Option<bool>| {
            known
                .map_or("?", |is_so| if is_so { "yes" } else { "no" })
                .to_owned()
        };
        let row = |level: &Assessed| {
            let if_solvable = |words: String| {
                if level.is_solvable == Some(false) {
                    "-".into()
                } else {
                    words
                }
            };
            let par = level
                .par
                .filter(|&par| Some(par as usize) != level.shortest)
                .map_or(String::new(), |par| format!(", but par is {par}"));
            [
                level
                    .number
                    .map_or(String::new(), |number| number.to_string()),
                wording::clip(&level.name, 40),
                answer(level.is_solvable),
                if_solvable(answer(level.is_unique)),
                if_solvable(
                    level
                        .shortest
                        .map_or("?".into(), |moves| wording::counted(moves, "move") + &par),
                ),
                level
                    .hardness
                    .map_or("-".into(), |hardness| hardness.to_string()),
            ]
        };
        let heading = [
            "",
            "level",
            "solvable",
            "unique",
            "shortest way",
            "hardness",
        ]
        .map(String::from);
        let mut text = wording::columns(&Vec::from_iter(
            [heading].into_iter().chain(self.levels.iter().map(row)),
        ));
        text += &format!("\nHardness counts {}.\n", self.measure());
        if !self.has_constraints {
            text += "A level is unique if every way ends in the same solved position.\n";
        }
        if self.levels.iter().any(|level| {
            level
                .is_solvable
                .is_none_or(|is_solvable| is_solvable && level.is_unique.is_none())
        }) {
            text +=
                "A ? was not found out in time: raise --seconds, or pick one level with --level.\n";
        }
        for level in self.levels.iter().filter(|level| !level.open.is_empty()) {
            let title = level.number.map_or("The puzzle".into(), |number| {
                format!("Level {number}, {},", level.name)
            });
            text += &format!(
                "\n{title} leaves {} open: {}\n{}",
                wording::counted(level.open.len(), "cell"),
                wording::listed(&level.open, 12),
                level.drawing
            );
        }
        text
    }

    pub fn json(&self) -> Json {
        let level = |level: &Assessed| {
            json!({
                "number": level.number, "name": level.name, "par": level.par, "solvable": level.is_solvable, "unique": level.is_unique,
                "shortest": level.shortest, "hardness": level.hardness, "unforced": level.open,
            })
        };
        json!({ "levels": self.levels.iter().map(level).collect::<Vec<_>>(), "measure": self.measure() })
    }
}

impl Assessed {
    fn complete(&mut self, search: &mut Search) -> Eval<()> {
        let forced = search.forced()?;
        self.is_solvable = Some(forced.is_some());
        let Some(forced) = forced else { return Ok(()) };
        self.is_unique = Some(forced.open.is_empty());
        self.shortest = Some(forced.length);
        self.hardness = Some(forced.dead_ends);
        self.open = forced.open.cells().map(|cell| cell.to_string()).collect();
        self.drawing = drawing::around(
            &search.evaluator.world.legend,
            &search.evaluator.machine.position,
            &forced.open,
        );
        Ok(())
    }

    fn solve(&mut self, search: &mut Search) -> Eval<()> {
        let solution = search.shortest(None, None)?;
        self.is_solvable = Some(solution.way.is_some());
        self.shortest = solution.way.map(|way| way.len());
        self.hardness = Some(solution.visited);
        Ok(())
    }
}
