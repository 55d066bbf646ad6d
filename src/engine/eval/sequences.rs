//! The built-ins that pick from a list, or put it in order.

use super::data::DataContext;
use super::lists::{empty, no_item};
use super::texts::part;
use crate::base::diagnostic::Code;
use crate::base::diagnostic::Problem;
use crate::base::limits::as_size;
use crate::model::grid::Shared;
use crate::model::value::{List, Value};

impl DataContext<'_> {
    pub(super) fn combinations(&mut self, list: &Value, count: i64) -> Result<Value, Problem> {
        if count < 0 {
            return Err(
                Problem::new(Code::BadValue, format!("{count} items cannot be taken"))
                    .help("the count cannot be negative"),
            );
        }
        let spare = list.as_list().len() as i64 - count;
        let mut found = Vec::new();
        let mut places: Vec<i64> = if spare < 0 {
            return Ok(Value::list(found));
        } else {
            (0..count).collect()
        };
        loop {
            self.budget.reserve(128)?;
            found.push(self.pick(list, places.iter().copied())?);
            let Some(moved) = (0..places.len()).rfind(|&n| places[n] < n as i64 + spare) else {
                return Ok(Value::list(found));
            };
            for (place, next) in (moved..places.len()).zip(places[moved] + 1..) {
                places[place] = next;
            }
        }
    }

    /// The items of a list, or the characters of a text, from `first` to `last`.
    pub fn slice(&mut self, whole: &Value, first: i64, last: i64) -> Result<Value, Problem> {
        let Value::Text(_) = whole else {
            return self.pick(whole, first..=last);
        };
        let text = self.counted(whole)?;
        let beyond = [first, last]
            .into_iter()
            .find(|&at| first <= last && as_size(at) >= text.count());
        beyond.map_or(Ok(()), |at| Err(no_item(at, text.count())))?;
        let slice = (first <= last)
            .then(|| text.characters(as_size(first), as_size(last)))
            .flatten()
            .unwrap_or("");
        self.budget.reserve(slice.len()).map(|()| part(slice))
    }

    /// Those at any places.
    pub fn pick(
        &mut self,
        whole: &Value,
        places: impl Iterator<Item = i64>,
    ) -> Result<Value, Problem> {
        if let Value::Text(_) = whole {
            let (text, mut picked) = (self.counted(whole)?, Value::text(""));
            for at in places {
                let character = text
                    .character(as_size(at))
                    .ok_or_else(|| no_item(at, text.count()))?;
                super::lists::append_text(&mut picked, character, self.budget)?;
            }
            return Ok(picked);
        }
        let list = whole.as_list();
        let mut picked = List::default();
        for at in places {
            picked.push(
                list.get(as_size(at))
                    .ok_or_else(|| no_item(at, list.len()))?,
                self.budget,
            )?;
        }
        Ok(Value::List(Shared::new(picked)))
    }

    pub fn sort(&mut self, list: &Value) -> Result<Value, Problem> {
        list.charge(self.budget)?;
        self.budget.reserve(3 * list.as_list().bytes())?;
        Ok(Value::List(Shared::new(
            list.as_list().sorted(self.order()),
        )))
    }

    /// The item that compares as `wanted` to all the others, or as equal.
    pub fn extreme(&mut self, list: &Value, wanted: std::cmp::Ordering) -> Result<Value, Problem> {
        let order = self.order();
        let few = list
            .as_list()
            .extremes(self.order())
            .map(|few| Value::List(Shared::new(few)));
        let list = few.as_ref().unwrap_or(list);
        list.charge(self.budget)?;
        list.as_list()
            .iter()
            .reduce(|best, item| {
                if order.compare(&item, &best) == wanted {
                    item
                } else {
                    best
                }
            })
            .ok_or_else(empty)
    }

    pub fn index_of(&mut self, list: &List, item: &Value) -> Result<Option<usize>, Problem> {
        self.budget.spend(list.len() / 16)?;
        for (at, other) in list.values().iter().enumerate() {
            if self.same(item, other)? {
                return Ok(Some(at));
            }
        }
        Ok(item
            .scalar()
            .and_then(|_| list.words().iter().position(|&word| word == item.word())))
    }
}
