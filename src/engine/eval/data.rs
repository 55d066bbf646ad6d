//! The built-ins on lists, maps and texts.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::io::Write;

use foldhash::HashSet;

use super::lists::{self, empty, no_item};
use super::sets::area_of;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits::as_size;
use crate::engine::world::World;
use crate::lang::ir::Data;
use crate::model::grid::Shared;
use crate::model::notation::{Printer, diagram};
use crate::model::position::Position;
use crate::model::value::{Key, List, Map, Order, Packed, Scalar, Value};

/// Up to this many items are compared one by one, and more are hashed.
const FEW: usize = 16;

pub(super) struct DataContext<'c> {
    pub world: &'c World,
    pub position: &'c Position,
    pub budget: &'c mut Budget,
}

impl super::Machine {
    /// What a list offers a slot. A long one is likely to be the same at every move.
    pub(super) fn choices_of(
        &mut self,
        world: &World,
        frame: super::Frame,
        list: crate::engine::bytecode::Ref,
    ) -> Result<Value, Problem> {
        let value = frame.borrow(&self.values, list);
        let Value::List(list) = value else {
            value.mistyped("list")
        };
        if let Some((_, choices)) = self
            .choices
            .as_ref()
            .filter(|known| Shared::ptr_eq(&known.0, list))
        {
            return Ok(choices.clone());
        }
        let choices = DataContext {
            world,
            position: &self.position,
            budget: &mut self.budget,
        }
        .distinct(value, true)?;
        if list.len() > FEW && !matches!(list.get(0), Some(Value::Cell(_))) {
            self.choices = Some((list.clone(), choices.clone()));
        }
        Ok(choices)
    }
}

impl DataContext<'_> {
    #[inline(never)]
    pub fn apply<'v>(
        &mut self,
        builtin: Data,
        arg: impl Fn(usize) -> &'v Value,
    ) -> Result<Value, Problem> {
        Ok(match builtin {
            Data::Others => {
                let me = super::words::player(self.world, self.position.turn)?.piece;
                let others = self
                    .world
                    .players
                    .iter()
                    .filter(|player| player.piece != me);
                Value::list(others.map(|other| Value::Piece(other.piece)))
            }
            Data::Playing => {
                let playing = self.world.playing(self.world.out(self.position));
                Value::list(
                    playing
                        .map(|player| Value::Piece(self.world.players[usize::from(player)].piece)),
                )
            }
            Data::Equal => Value::Bool(self.same(arg(0), arg(1))?),
            Data::InList => Value::Bool(self.is_among(arg(0), arg(1).as_list())?),
            Data::AllInList => {
                Value::Bool(self.without(arg(0).as_list(), arg(1).as_list())?.is_empty())
            }
            Data::Without => Value::List(Shared::new(
                self.without(arg(0).as_list(), arg(1).as_list())?,
            )),
            Data::Choices => self.distinct(arg(0), true)?,
            Data::Distinct => self.distinct(arg(0), false)?,
            Data::AllDifferent => {
                Value::Bool(self.distinct(arg(0), false)?.as_list().len() == arg(0).as_list().len())
            }
            Data::Combinations => self.combinations(arg(0), arg(1).as_int())?,
            Data::InText => Value::Bool(self.scanned(arg(1))?.contains(arg(0).as_str())),
            Data::Order => Value::Int(
                arg(1)
                    .charge(self.budget)
                    .map(|()| self.order().compare(arg(0), arg(1)))? as i64,
            ),
            Data::MapOf => self.map_of(arg(0).as_list())?,
            Data::Entries => {
                self.entries(arg(0), |key, value| Value::tuple([key, value.clone()]))?
            }
            Data::Ends => Value::Map(Shared::new(
                arg(0).as_map().ends(self.order(), self.budget)?,
            )),
            Data::Keys => self.entries(arg(0), |key, _| key)?,
            Data::Values => self.entries(arg(0), |_, value| value.clone())?,
            Data::KeyCount => Value::Int(arg(0).as_map().len() as i64),
            Data::AnyKey => Value::Bool(!arg(0).as_map().is_empty()),
            Data::Numbers => self.numbers(arg(0).as_layer(), arg(1))?,
            Data::Lookup | Data::Get | Data::HasKey | Data::Number => {
                unreachable!("these have instructions of their own")
            }
            Data::Range => self.range(arg(0).as_int(), arg(1).as_int())?,
            Data::Concat => {
                let mut whole = arg(0).clone();
                lists::append(&mut whole, arg(1), self.budget)?;
                whole
            }
            Data::Item => {
                let list = arg(0).as_list();
                let at = arg(1).as_int();
                list.get(as_size(at))
                    .ok_or_else(|| no_item(at, list.len()))?
            }
            Data::Character => {
                let text = self.counted(arg(0))?;
                let at = arg(1).as_int();
                super::texts::part(
                    text.character(as_size(at))
                        .ok_or_else(|| no_item(at, text.count()))?,
                )
            }
            Data::ListCells => self.list_cells(arg(0))?,
            Data::NamedCell if self.position.geometry().contains(arg(0).as_cell()) => {
                arg(0).clone()
            }
            Data::NamedCell => {
                return Err(Problem::stray_cell(
                    &arg(0).as_cell().to_string(),
                    arg(1).as_str(),
                ));
            }
            Data::Symmetries => {
                let lattice = self.position.geometry().lattice();
                Value::dirs(
                    &lattice
                        .symmetries(arg(0).as_dir())
                        .ok_or_else(super::words::too_far)?,
                )
            }
            Data::Diagram => {
                self.budget.reserve(self.position.geometry().size() * 4)?;
                Value::text(diagram::write(&self.world.legend, self.position))
            }
            Data::Length => Value::Int(arg(0).as_list().len() as i64),
            Data::Characters => Value::Int(self.counted(arg(0))?.count() as i64),
            Data::Any => Value::Bool(!arg(0).as_list().is_empty()),
            Data::First => arg(0).as_list().get(0).ok_or_else(empty)?,
            Data::Last => arg(0)
                .as_list()
                .get(arg(0).as_list().len().wrapping_sub(1))
                .ok_or_else(empty)?,
            Data::Slice => self.slice(arg(0), arg(1).as_int(), arg(2).as_int())?,
            Data::Pick => self.pick(arg(0), arg(1).as_list().words().iter().copied())?,
            Data::Sort => self.sort(arg(0))?,
            Data::Reverse => self.pick(arg(0), (0..arg(0).as_list().len() as i64).rev())?,
            Data::ReverseText => self.reverse_text(arg(0).as_str())?,
            Data::IndexOf => Value::Int(
                self.index_of(arg(0).as_list(), arg(1))?
                    .map_or(-1, |at| at as i64),
            ),
            Data::IndexOfText => {
                let text = self.counted(arg(0))?;
                let found = self.scanned(arg(0))?.find(arg(1).as_str());
                Value::Int(found.map_or(-1, |byte| text.place_of(byte) as i64))
            }
            Data::Replace => self.replace(arg(0), arg(1).as_str(), arg(2).as_str())?,
            Data::Ints => self.ints_in(arg(0))?,
            Data::Dirs => self.dirs_in(arg(0))?,
            Data::LeastItem => self.extreme(arg(0), Ordering::Less)?,
            Data::GreatestItem => self.extreme(arg(0), Ordering::Greater)?,
            Data::Min | Data::Max => {
                let few = arg(0).as_list().extremes(self.order());
                let ints = few
                    .as_ref()
                    .map_or_else(|| self.ints(arg(0)), |few| Ok(few.words()))?
                    .iter()
                    .copied();
                let found = if builtin == Data::Min {
                    ints.min()
                } else {
                    ints.max()
                };
                Value::Int(found.ok_or_else(|| {
                    Problem::new(Code::OutOfRange, "there are no numbers to choose from")
                })?)
            }
            Data::Sum => {
                let sum: i128 = self.ints(arg(0))?.iter().map(|&n| i128::from(n)).sum();
                Value::Int(
                    sum.try_into().map_err(|_| {
                        Problem::new(Code::Overflow, "the sum does not fit in 64 bits")
                    })?,
                )
            }
            Data::Int => Value::Int(self.scanned(arg(0))?.trim().parse().map_err(|_| {
                Problem::new(
                    Code::BadValue,
                    format!(
                        "{} is not a whole number of 64 bits",
                        arg(0).brief(&self.world.legend)
                    ),
                )
            })?),
            Data::Upper | Data::Lower => {
                let text = arg(0).as_str();
                self.budget.reserve(text.len())?;
                Value::text(if builtin == Data::Upper {
                    text.to_uppercase()
                } else {
                    text.to_lowercase()
                })
            }
            Data::Join => self.join(arg(0), arg(1))?,
            Data::Split => self.split(arg(0).as_str(), arg(1).as_str())?,
            Data::Short => Value::text(
                arg(0)
                    .each_move()
                    .map(|one| one.short_form(&self.world.legend))
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
        })
    }

    pub fn printer(&self) -> Printer<'_> {
        Printer::new(&self.world.legend, self.position.geometry())
    }

    pub fn order(&self) -> Order {
        Order::on(self.position.geometry())
    }

    fn map_of(&mut self, entries: &List) -> Result<Value, Problem> {
        let mut map = Map::default();
        for entry in entries.values().iter().map(Value::as_tuple) {
            self.budget.spend(1)?;
            *map.entry(
                Key::of(&entry[0], self.budget)?,
                || Value::Int(0),
                self.budget,
            )? = entry[1].clone();
        }
        Ok(Value::Map(Shared::new(map)))
    }

    /// An item for each key of a map, in order.
    fn entries(&mut self, map: &Value, item: fn(Value, &Value) -> Value) -> Result<Value, Problem> {
        self.budget.reserve(map.as_map().len() * 160)?;
        Ok(Value::list(
            map.as_map()
                .sorted(self.order())
                .map(|(key, value)| item(key, value)),
        ))
    }

    fn ints<'v>(&mut self, list: &'v Value) -> Result<&'v [i64], Problem> {
        self.budget
            .spend(list.as_list().len() / 8)
            .map(|()| list.as_list().words())
    }

    fn range(&mut self, low: i64, high: i64) -> Result<Value, Problem> {
        let mut ints = Vec::new();
        let length = if high < low {
            0
        } else {
            high.abs_diff(low).saturating_add(1)
        };
        self.budget
            .grow(&mut ints, length.try_into().unwrap_or(usize::MAX))?;
        ints.extend(low..=high);
        Ok(Value::List(Shared::new(List::of_words(Scalar::Int, ints))))
    }

    fn list_cells(&mut self, set: &Value) -> Result<Value, Problem> {
        let set = area_of(set, self.position);
        self.budget
            .reserve(set.count(self.position) * size_of::<i64>())?;
        let cells = set
            .as_set(self.position)
            .cells()
            .map(Packed::pack)
            .collect();
        Ok(Value::List(Shared::new(List::of_words(
            Scalar::Cell,
            cells,
        ))))
    }

    fn join(&mut self, items: &Value, separator: &Value) -> Result<Value, Problem> {
        let items = if let Value::Cells(_) = items {
            self.list_cells(items)?
        } else {
            items.clone()
        };
        let mut text = Value::text("");
        let list = items.as_list();
        let words = items.as_list().words().len();
        let items = list
            .iter()
            .take(words)
            .map(Cow::Owned)
            .chain(list.values().iter().map(Cow::Borrowed));
        for (n, item) in items.enumerate() {
            self.budget.spend(1)?;
            if n > 0 {
                self.write_to(&mut text, separator)?;
            }
            self.write_to(&mut text, &item)?;
        }
        Ok(text)
    }

    /// Appends a value to a text as it prints, within the budget.
    pub fn write_to(&mut self, text: &mut Value, value: &Value) -> Result<(), Problem> {
        match value {
            Value::Text(more) => return lists::append_text(text, more.as_str(), self.budget),
            Value::Int(n) => {
                let mut digits = std::io::Cursor::new([0; 20]);
                _ = write!(digits, "{n}");
                let written = std::str::from_utf8(&digits.get_ref()[..digits.position() as usize]);
                return lists::append_text(text, written.unwrap_or_default(), self.budget);
            }
            Value::Cells(set) if set.geometry() != self.position.geometry() => {
                return self.write_to(
                    text,
                    &Value::Cells(Shared::new(set.carried_to(self.position.geometry()))),
                );
            }
            _ => {}
        }
        let mut printed = String::new();
        let mut room = 1 << 16;
        loop {
            self.printer().write(value, &mut printed, room);
            if printed.len() <= room {
                return lists::append_text(text, &printed, self.budget);
            }
            printed.clear();
            room *= 4;
            self.budget.reserve(room)?;
        }
    }

    /// Equality within the budget: lists that share their items can be far larger to compare than
    /// to hold.
    #[inline(always)]
    pub fn same(&mut self, a: &Value, b: &Value) -> Result<bool, Problem> {
        let (Value::Text(a), Value::Text(b)) = (a, b) else {
            return self.same_parts(a, b);
        };
        let a = a.as_str().as_bytes();
        let b = b.as_str().as_bytes();
        // Most texts that are compared are one character long.
        self.budget
            .spend(a.len() / 256)
            .map(|()| a.len() == b.len() && a.first() == b.first() && (a.len() < 2 || a == b))
    }

    fn same_parts(&mut self, a: &Value, b: &Value) -> Result<bool, Problem> {
        match (a, b) {
            (Value::List(a), Value::List(b)) if a.len() == b.len() => {
                self.budget.spend(1 + a.len() / 8)?;
                for (a, b) in a.values().iter().zip(b.values()) {
                    if !self.same(a, b)? {
                        return Ok(false);
                    }
                }
                Ok(a.words() == b.words())
            }
            (Value::List(_), _) => Ok(false),

            (Value::Map(a), Value::Map(b)) if a.len() != b.len() => Ok(false),
            _ => a.charge(self.budget).map(|()| a == b),
        }
    }

    fn is_among(&mut self, item: &Value, list: &List) -> Result<bool, Problem> {
        if item.scalar().is_none() {
            return Ok(self.index_of(list, item)?.is_some());
        }
        self.budget
            .spend(list.len() / 16)
            .map(|()| lists::has_word(list.words(), item.word()))
    }

    fn without(&mut self, list: &List, unwanted: &List) -> Result<List, Problem> {
        let hashes = list.len() > FEW && unwanted.len() > FEW;
        if let Some(kind) = list
            .get(0)
            .and_then(|first| first.scalar())
            .filter(|_| !hashes)
        {
            self.budget.reserve(list.bytes())?;
            self.budget.spend(list.len() * unwanted.len() / 16)?;
            let mut kept = list.words().to_vec();
            let unwanted = unwanted.words();
            // Most are small numbers, for which a bit each will do.
            match unwanted.iter().try_fold(0_u64, |bits, &word| {
                (0..64).contains(&word).then(|| bits | 1 << word)
            }) {
                Some(bits) => {
                    kept.retain(|&word| !(0..64).contains(&word) || bits >> word & 1 == 0)
                }
                None => kept.retain(|&word| !lists::has_word(unwanted, word)),
            }
            return Ok(List::of_words(kind, kept));
        }
        self.budget
            .reserve(list.bytes() + if hashes { unwanted.len() * 40 } else { 0 })?;
        let mut kept = List::default();
        let mut hashed = HashSet::default();
        for item in unwanted.iter().filter(|_| hashes) {
            item.charge(self.budget)?;
            hashed.insert(item);
        }
        for item in list.iter() {
            let goes = if hashes {
                item.charge(self.budget).map(|()| hashed.contains(&item))
            } else {
                self.is_among(&item, unwanted)
            }?;
            if !goes {
                kept.push(item, self.budget)?;
            }
        }
        Ok(kept)
    }

    /// Each value once; and with `on_board`, no cell that is off it.
    fn distinct(&mut self, list: &Value, on_board: bool) -> Result<Value, Problem> {
        let items = list.as_list();
        self.budget.reserve(if items.len() > FEW {
            items.len() * 40
        } else {
            0
        })?;
        let mut kept = List::default();
        let mut seen = HashSet::default();
        for item in items.iter() {
            let is_new = if items.len() > FEW {
                item.charge(self.budget)?;
                seen.insert(item.clone())
            } else {
                !self.is_among(&item, &kept)?
            };
            let is_off = on_board
                && matches!(item, Value::Cell(cell) if !self.position.geometry().contains(cell));
            if is_new && !is_off {
                kept.push(item, self.budget)?;
            }
        }
        Ok(Value::List(Shared::new(kept)))
    }
}
