//! A puzzle of constraints on the page, where a person may change any entry of their own.

use foldhash::{HashMap, HashSet};

use super::game::LoadedGame;
use super::protocol::{Move, Pick, Picker, Unmet, View};
use super::{moves, sides};
use crate::engine::constraints::Entry;
use crate::engine::eval::Evaluator;
use crate::model::position::{Field, Position};
use crate::search::Search;

/// How many ways to change an entry the page is told of.
const MOST_CHANGES: usize = 20_000;

/// A person's own, or one that is still to be made.
struct Open {
    entry: Entry,
    /// What they have given it.
    value: Option<i64>,
}

impl Open {
    /// What it holds when it is blank or bare.
    fn blank(&self, position: &Position) -> i64 {
        let [least, most] = self.entry.range;
        let Field::Layer(layer) = self.entry.field else {
            return 0;
        };
        let declared = position.layers().nth(layer.into()).map(|layer| layer.1);
        declared
            .filter(|declared| !(least..=most).contains(declared))
            .unwrap_or(least.wrapping_sub(1))
    }

    /// The edit that makes it so.
    fn erasure(&self, evaluator: &Evaluator) -> String {
        let legend = &evaluator.world.legend;
        let position = &evaluator.machine.position;
        let cell = position.geometry().cell(self.entry.index);
        match self.entry.field {
            Field::Layer(layer) => format!(
                "{}[{cell}] = {}",
                legend.layer_name(layer),
                self.blank(position)
            ),
            Field::Mark(mark) => format!("clear {} from {cell}", legend.mark_name(mark)),
            Field::Fence(fence, side) => format!(
                "clear {} from {cell} toward {}",
                legend.fence_name(fence),
                side.dir()
            ),
            _ => unreachable!("nothing else can be unknown"),
        }
    }

    /// Each way to change it, as the page takes a move.
    fn changes(&self, evaluator: &Evaluator) -> Vec<Move> {
        let world = evaluator.world;
        let geometry = evaluator.machine.position.geometry();
        let set =
            |value| moves::described(world, geometry, &self.entry.setting(world, geometry, value));
        let numbered = |value: i64, label: String, command: Option<String>| {
            let mut change = set(value);
            change.picks[1] = Pick {
                kind: Picker::Other,
                value: label.clone(),
                words: label,
                cells: Vec::new(),
                picture: None,
            };
            change.command = command.unwrap_or(change.command);
            change
        };
        if !self.entry.is_number() {
            let mut change = set(1);
            change.command = self
                .value
                .map_or(change.command, |_| self.erasure(evaluator));
            return vec![change];
        }
        let replacement = |value| {
            self.value.map(|_| {
                format!(
                    "{}; {}",
                    self.erasure(evaluator),
                    self.entry
                        .setting(world, geometry, value)
                        .command(&world.legend)
                )
            })
        };
        let values = (self.entry.range[0]..=self.entry.range[1])
            .filter(|&value| Some(value) != self.value)
            .take(MOST_CHANGES);
        let erasure = self
            .value
            .map(|value| numbered(value, "Erase".into(), Some(self.erasure(evaluator))));
        values
            .map(|value| numbered(value, value.to_string(), replacement(value)))
            .chain(erasure)
            .collect()
    }
}

impl LoadedGame {
    /// An entry is the person's own if one of their moves has given it the value that it has.
    fn open_entries(&mut self) -> Vec<Open> {
        let made: HashSet<String> = self
            .repl
            .codes()
            .filter_map(|code| code.rsplit("; ").next())
            .map(String::from)
            .collect();
        self.repl.interpreter().inspect(|evaluator| {
            let entries = evaluator.entries().unwrap_or_default();
            let position = &evaluator.machine.position;
            let is_own = |entry: &Entry, value| {
                let setting = |entry: Entry| {
                    entry
                        .setting(evaluator.world, position.geometry(), value)
                        .command(&evaluator.world.legend)
                };
                [*entry]
                    .into_iter()
                    .chain(entry.seen_from_beyond(position.geometry()))
                    .any(|entry| made.contains(&setting(entry)))
            };
            let open = |entry: Entry| {
                let value = entry.given(position);
                value
                    .is_none_or(|value| is_own(&entry, value))
                    .then_some(Open { entry, value })
            };
            entries.into_iter().filter_map(open).collect()
        })
    }

    /// Puts those changes in the place of the view's moves, and says what is yet to be met.
    pub(super) fn show_entries(&mut self, view: &mut View) {
        let open = self.open_entries();
        let mut changes = Vec::new();
        self.repl.interpreter().inspect(|evaluator| {
            let geometry = evaluator.machine.position.geometry();
            let mut builders = HashMap::<_, Vec<usize>>::default();
            for one in &open {
                if changes.len() >= MOST_CHANGES {
                    break;
                }
                for entry in [one.entry]
                    .into_iter()
                    .chain(one.entry.seen_from_beyond(geometry))
                {
                    if let Field::Fence(_, side) = entry.field {
                        builders
                            .entry((entry.index, side))
                            .or_default()
                            .push(changes.len());
                    }
                }
                changes.extend(one.changes(evaluator));
            }
            view.sides = sides::listed(evaluator, builders);
            let own = open
                .iter()
                .filter(|one| one.value.is_some() && one.entry.is_number());
            view.own = own
                .map(|one| geometry.cell(one.entry.index).to_string())
                .collect();
        });
        view.has_all_moves = changes.len() < MOST_CHANGES;
        view.moves = changes;
        let has_blank = open
            .iter()
            .any(|one| one.entry.is_number() && one.value.is_none());
        let fault = if has_blank {
            None
        } else {
            self.repl.interpreter().expect_solved().err()
        };
        view.unmet = fault.map(|fault| Unmet {
            message: fault.first().message().into(),
            cells: fault.first().cells().to_vec(),
        });
    }

    /// The cells of the person's entries that are not those of the one solution.
    pub(super) fn wrong_entries(&mut self) -> Vec<String> {
        let own: Vec<Open> = self
            .open_entries()
            .into_iter()
            .filter(|one| one.value.is_some())
            .collect();
        let wrong = self.repl.interpreter().search(|search| {
            search.evaluator.speculate(|evaluator| {
                for one in &own {
                    let blank = one.blank(&evaluator.machine.position);
                    one.entry.write(&mut evaluator.machine.position, blank);
                }
                let geometry = evaluator.machine.position.geometry();
                let forced = Search::new(evaluator, search.settings).forced()?;
                let is_wrong = |one: &&Open| {
                    let made = one
                        .entry
                        .setting(evaluator.world, geometry, one.value.unwrap_or(0));
                    forced.as_ref().is_some_and(|forced| {
                        !forced.open.contains(one.entry.index) && !forced.moves.contains(&made)
                    })
                };
                Ok(own
                    .iter()
                    .filter(is_wrong)
                    .map(|one| geometry.cell(one.entry.index).to_string())
                    .collect())
            })
        });
        wrong.unwrap_or_default()
    }
}
