//! Look-ups in maps, and changes in place to any part of a value.

use super::data::DataContext;
use super::dispatch::no_result;
use super::lists::{self, no_item, unshared};
use super::{Frame, Machine};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits::as_size;
use crate::base::wording;
use crate::engine::bytecode::{AlterOperands, Ref, Reg, WordOrValue};
use crate::engine::world::World;
use crate::lang::ir::Alteration;
use crate::model::grid::Shared;
use crate::model::notation::Printer;
use crate::model::value::{Key, Map, Order, Value};

/// The registers of a frame, to read while something else is changed.
#[derive(Clone, Copy)]
pub(super) struct Registers<'r> {
    pub frame: Frame<'r>,
    /// From the frame's first.
    pub words: &'r [i64],
    pub values: &'r [Value],
}

impl<'r> Registers<'r> {
    #[inline(always)]
    pub fn key(self, input: WordOrValue, budget: &mut Budget) -> Result<Key<'r>, Problem> {
        match input.kind {
            Some(kind) => Ok(Key::Word(kind, self.words[input.at.register()])),
            None => Key::of(self.frame.borrow(self.values, input.at), budget),
        }
    }

    #[inline(always)]
    pub fn value(self, input: WordOrValue) -> Value {
        match input.kind {
            Some(kind) => kind.boxed(self.words[input.at.register()]),
            None => self.frame.borrow(self.values, input.at).clone(),
        }
    }

    #[inline(always)]
    pub fn word(self, input: WordOrValue) -> i64 {
        if input.kind.is_some() {
            self.words[input.at.register()]
        } else {
            self.frame.borrow(self.values, input.at).word()
        }
    }
}

/// A map, copied first if anything else shares it.
#[inline(always)]
pub(super) fn unshared_map<'v>(
    map: &'v mut Value,
    budget: &mut Budget,
) -> Result<&'v mut Map, Problem> {
    #[cold]
    fn copy(map: &mut Shared<Map>, budget: &mut Budget) -> Result<(), Problem> {
        budget
            .reserve(map.bytes())
            .map(|()| _ = Shared::make_mut(map))
    }
    let Value::Map(map) = map else {
        map.mistyped("map")
    };
    if !map.is_unique() {
        copy(map, budget)?;
    }
    Ok(Shared::get_mut(map).unwrap_or_else(|| unreachable!("just copied")))
}

impl Machine {
    /// Adds the top set to one in a map, or takes it away.
    pub(super) fn change_entry(
        &mut self,
        frame: Frame,
        map: Ref,
        key: WordOrValue,
        include: bool,
    ) -> Result<(), Problem> {
        let cells = self.pop_set();
        let (map, key) = match key.kind {
            Some(kind) => (
                frame.borrow_mut(&mut self.values, map),
                Key::Word(kind, self.words[frame.base + key.at.register()]),
            ),
            None => {
                let (map, key) = frame.borrow_both(&mut self.values, map, key.at);
                (map, Key::of(key, &mut self.budget)?)
            }
        };
        let none = || Value::cells(crate::model::grid::CellSet::new(self.position.geometry()));
        let set = unshared_map(map, &mut self.budget)?.entry(key, none, &mut self.budget)?;
        super::sets::change_set(set, &cells, include, &self.position, &mut self.budget)
    }
    #[inline(never)]
    pub(super) fn alter(
        &mut self,
        world: &World,
        frame: Frame,
        alter: &AlterOperands,
        to: Reg,
    ) -> Result<(), Problem> {
        let mut whole = std::mem::take(frame.borrow_mut(&mut self.values, alter.whole));
        let registers = Registers {
            frame,
            words: &self.words[frame.base..],
            values: &self.values,
        };
        let context = DataContext {
            world,
            position: &self.position,
            budget: &mut self.budget,
        };
        let done = change(&mut whole, 0, alter, registers, context);
        frame
            .borrow_mut(&mut self.values, alter.whole)
            .replace(whole);
        if let Some(item) = done? {
            self.give(frame, to, item);
        }
        Ok(())
    }

    #[cold]
    pub(super) fn no_key(
        &self,
        world: &World,
        frame: Frame,
        map: Ref,
        key: WordOrValue,
    ) -> Problem {
        let key = Registers {
            frame,
            words: &self.words[frame.base..],
            values: &self.values,
        }
        .value(key);
        no_key(
            &key,
            self.value(frame, map).as_map().len(),
            world.printer(&self.position),
        )
    }
}

#[cold]
fn no_key(key: &Value, keys: usize, printer: Printer) -> Problem {
    let message = format!(
        "there is no key {} in this map of {}",
        printer.brief(key),
        wording::counted(keys, "key")
    );
    Problem::new(Code::OutOfRange, message)
        .help("test with `k in m` first, or write `get(m, k, otherwise)`")
}

/// From so many steps along the path. Gives the item that it takes out, if it does.
fn change(
    mut part: &mut Value,
    taken: usize,
    alter: &AlterOperands,
    registers: Registers,
    context: DataContext,
) -> Result<Option<Value>, Problem> {
    let DataContext {
        world,
        position,
        budget,
    } = context;
    let AlterOperands {
        ref path,
        how,
        ref operands,
        ..
    } = *alter;
    let new_word = |old: i64| match how {
        Alteration::Arithmetic(op) => op
            .apply(old, registers.word(operands[0]))
            .ok_or_else(|| no_result(old, registers.word(operands[0]))),
        _ => Ok(registers.word(operands[0])),
    };
    let first_value = || match how {
        Alteration::Append if let Value::Text(_) = registers.value(operands[0]) => Value::text(""),
        Alteration::Append | Alteration::Push => Value::list([]),
        _ => Value::Int(0),
    };
    for (n, &(at, span)) in path.iter().enumerate().skip(taken) {
        let adds = n + 1 == path.len()
            && matches!(
                how,
                Alteration::Set | Alteration::Arithmetic(_) | Alteration::Append | Alteration::Push
            );
        part = match part {
            map @ Value::Map(_) => {
                let key = registers.key(at, budget)?;
                let keys = map.as_map().len();
                let map = unshared_map(map, budget)?;
                if adds {
                    map.entry(key, first_value, budget)?
                } else {
                    map.get_mut(key).ok_or_else(|| {
                        no_key(&key.to_value(), keys, world.printer(position)).at(span)
                    })?
                }
            }
            Value::Tuple(parts) => {
                let context = DataContext {
                    world,
                    position,
                    budget,
                };
                return parts.change(|parts| {
                    change(
                        &mut parts[registers.word(at) as usize],
                        n + 1,
                        alter,
                        registers,
                        context,
                    )
                });
            }
            list => {
                let list = unshared(list, budget)?;
                let at = registers.word(at);
                if let Some(word) = list.words_mut().get_mut(as_size(at)) {
                    *word = new_word(*word)?;
                    return Ok(None);
                }
                let length = list.len();
                list.values_mut()
                    .get_mut(as_size(at))
                    .ok_or_else(|| no_item(at, length).at(span))?
            }
        };
    }
    match (how, part) {
        (Alteration::Set, part) => match operands[0].kind {
            Some(kind) => part.replace_with_word(kind, registers.word(operands[0])),
            None => part.replace(registers.value(operands[0])),
        },
        (Alteration::Arithmetic(_), Value::Int(n)) => *n = new_word(*n)?,
        (Alteration::Append, part) => lists::append(part, &registers.value(operands[0]), budget)?,
        (Alteration::Push, part) => {
            unshared(part, budget)?.push(registers.value(operands[0]), budget)?
        }
        (Alteration::Pop(end), part) => {
            return lists::pop(part, end, Order::on(position.geometry()), budget).map(Some);
        }
        (Alteration::Remove, map) => {
            let key = registers.key(operands[0], budget)?;
            unshared_map(map, budget)?.remove(key);
        }
        (Alteration::Numbers(how), Value::Layer(layer)) => {
            DataContext {
                world,
                position,
                budget,
            }
            .write_numbers(
                layer,
                &registers.value(operands[0]),
                how,
                &registers.value(operands[1]),
            )?;
        }
        (Alteration::Arithmetic(_) | Alteration::Numbers(_), part) => part.mistyped("alter"),
    }
    Ok(None)
}
