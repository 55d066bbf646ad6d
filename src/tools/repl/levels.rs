//! Going from level to level, and hints for a puzzle of constraints.

use super::{Entry, FrontEnd, Repl};
use crate::base::diagnostic::{Code, Problem, usage};
use crate::base::{escape, wording};
use crate::model::value::Move;
use crate::script::interpreter::Error;
use crate::script::run::AtLevel;

/// What an entry that sets up a level starts with.
pub(crate) const OPENING: &str = "setup level ";

impl<F: FrontEnd> Repl<F> {
    /// The one that is being played, from 1.
    pub fn level(&self) -> Option<usize> {
        self.level
            .filter(|&number| number <= self.interpreter.world().levels.len())
    }

    /// Just after a `use`: sets up the level that is wanted, or else the first if the script has
    /// set up nothing itself.
    pub fn open_level(&mut self, wanted: Option<usize>) -> Result<(), Error> {
        let number = match (wanted, self.interpreter.at_level()) {
            (Some(number), Some(AtLevel::SetUp(same))) if number == same => return Ok(()),
            (Some(number), _) | (None, Some(AtLevel::Due(number))) => number,
            (None, _) => return Ok(()),
        };
        self.accept(&format!("{OPENING}{number}")).map(drop)
    }

    /// `:level`.
    pub(super) fn change_level(&mut self, argument: &str) -> Result<(), Problem> {
        let next = self.level().map_or(1, |number| number + 1);
        if argument.is_empty() && next > 1 && next > self.interpreter.world().levels.len() {
            return Err(usage("this is the last level")
                .help("`:levels` lists them, and `:level 1` starts again"));
        }
        let typed = if argument.is_empty() {
            next.to_string()
        } else {
            argument.into()
        };
        let code = format!(
            "{OPENING}{}",
            self.interpreter.scope().level_called(&typed)?
        );
        let used = self
            .entries
            .iter()
            .rposition(Entry::is_use)
            .map_or(0, |last| last + 1);
        let is_kept = |&(n, entry): &(usize, &Entry)| n < used || !entry.is_step;
        let mut entries: Vec<Entry> = self
            .entries
            .iter()
            .enumerate()
            .filter(is_kept)
            .map(|kept| kept.1.clone())
            .collect();
        entries.push(Entry {
            code,
            ..Entry::default()
        });
        self.replay(&entries, entries.len()).map(drop)
    }

    /// `:levels`.
    pub(super) fn list_levels(&mut self) -> Result<(), Problem> {
        let count = self.interpreter.world().levels.len();
        self.interpreter.scope().level_called("1")?;
        for number in 1..=count {
            let pointer = if self.level() == Some(number) {
                '>'
            } else {
                ' '
            };
            self.say(&format!("{pointer} {}", self.title(number)));
        }
        Ok(())
    }

    fn title(&self, number: usize) -> String {
        let level = &self.interpreter.world().levels[number - 1];
        escape::printable(&format!(
            "level {number}: {}{}",
            level.name,
            level
                .par
                .map_or(String::new(), |par| format!(" (par {par})"))
        ))
    }

    pub(super) fn announce_level(&mut self) {
        if let Some(number) = self.level().filter(|_| self.front_end().screen().is_some()) {
            let count = self.interpreter.world().levels.len();
            let others = if count > 1 {
                format!("; `:levels` lists all {count}")
            } else {
                String::new()
            };
            self.say(&(self.title(number) + &others));
        }
    }

    pub fn is_solved(&mut self) -> bool {
        self.interpreter
            .inspect(|evaluator| evaluator.speculate(|evaluator| evaluator.is_solved()))
            .unwrap_or(false)
    }

    pub(super) fn offer_next_level(&mut self) {
        match self
            .level()
            .filter(|_| self.front_end().screen().is_some() && self.is_solved())
        {
            Some(number) if number < self.interpreter.world().levels.len() => {
                self.say(&format!("`:level` goes on to {}", self.title(number + 1)))
            }
            Some(_) => self.say("that was the last level"),
            None => {}
        }
    }

    /// A move that every solution makes. `None` if it could not be found out, and that has been
    /// reported.
    pub fn forced_move(&mut self) -> Result<Option<Move>, Problem> {
        if self.is_solved() {
            return Err(
                Problem::new(Code::GameOver, "it is solved").help("`undo` takes a move back")
            );
        }
        let Ok(forced) = self
            .interpreter
            .search(|search| search.forced())
            .inspect_err(|error| self.report(error))
        else {
            return Ok(None);
        };
        let forced = forced.ok_or_else(|| {
            Problem::new(Code::NoSolution, "there is no solution from here")
                .help("an entry or a given is wrong; `undo` takes back the last entry")
        })?;
        let open = || {
            Problem::new(
                Code::NoSolution,
                format!(
                    "no move is forced: the solutions differ at {}",
                    wording::listed(forced.open.cells(), 8)
                ),
            )
            .help("`play solve()` gives one of them")
        };
        forced.moves.first().cloned().ok_or_else(open).map(Some)
    }
}
