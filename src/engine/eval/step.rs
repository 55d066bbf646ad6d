//! What each instruction does, but for those that work on words alone or change the frame. Native
//! code comes here too, for whatever it has no short form of.

use super::alter::{Registers, unshared_map};
use super::layers::{combined, number};
use super::lists::{self, no_item, unshared};
use super::observer::{Branch, Cause, OutOfDomain};
use super::{Args, Eval, Evaluator, Frame, Machine, Sealed, TopLevel, data};
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits::as_size;
use crate::engine::bytecode::{Op, Verb, WordOrValue};
use crate::engine::world::World;
use crate::lang::ir::Comparison;
use crate::lang::ir::Data;
use crate::model::grid::{Cell, Kinds, Mark, Piece, Shared};
use crate::model::position::Area;
use crate::model::value::{Key, Order, Packed, Scalar, Value};

/// No more items are given room before they exist.
const MOST_ROOM: i64 = 1 << 24;

/// Carries out the instruction at a place in the frame's code. Says where it jumps, if it does.
#[inline(always)]
pub(super) fn step(
    world: &World,
    machine: &mut Machine,
    top: &mut dyn TopLevel,
    frame: Frame,
    place: usize,
) -> Eval<Option<u32>> {
    macro_rules! word {
        ($register:expr) => {
            machine.words[frame.base + $register as usize]
        };
    }
    macro_rules! go_back {
        ($target:expr) => {{
            machine.budget.spend(1)?;
            return Ok(Some($target));
        }};
    }
    macro_rules! value {
        ($value:expr) => {
            frame.borrow(&machine.values, $value)
        };
    }
    macro_rules! value_mut {
        ($value:expr) => {
            frame.borrow_mut(&mut machine.values, $value)
        };
    }
    macro_rules! register {
        ($register:expr) => {
            machine.values[frame.base + $register as usize]
        };
    }
    macro_rules! context {
        () => {{
            data::DataContext {
                world,
                position: &machine.position,
                budget: &mut machine.budget,
            }
        }};
    }
    // The item of a list at the index in a register.
    macro_rules! item {
        ($items:expr, $get:ident, $at:expr) => {{
            let (items, at) = ($items, word!($at));
            let Some(item) = items.$get(as_size(at)) else {
                return Err(no_item(at, items.len()).into());
            };
            item
        }};
    }
    // Copies a value to its place, each kind straight there, as `Value::replace_with_word`
    // does.
    macro_rules! copy {
        ($to:expr, $from:expr) => {
            match $from {
                Value::List(list) => {
                    let list = list.clone();
                    $to.replace(Value::List(list))
                }
                Value::Text(text) => {
                    let text = text.clone();
                    $to.replace(Value::Text(text))
                }
                Value::Tuple(parts) => {
                    let parts = parts.clone();
                    $to.replace(Value::Tuple(parts))
                }
                other => {
                    let other = other.clone();
                    $to.replace(other)
                }
            }
        };
    }
    // Puts a result in both halves of a register, as `Machine::give` does.
    macro_rules! give {
        ($to:expr, $value:expr) => {
            match $value {
                &Value::Int(n) => {
                    word!($to) = n;
                    register!($to).replace(Value::Int(n))
                }
                other if let Some(kind) = other.scalar() => {
                    word!($to) = other.word();
                    register!($to).replace_with_word(kind, word!($to))
                }
                other => copy!(register!($to), other),
            }
        };
    }
    macro_rules! key {
        ($input:expr) => {
            Registers {
                frame,
                words: &machine.words[frame.base..],
                values: &machine.values,
            }
            .key($input, &mut machine.budget)?
        };
    }

    match frame.chunk.ops[place] {
        Op::GetState { to, state } => word!(to) = machine.position.states()[state as usize],
        Op::GetValueState { to, state } => {
            register!(to).replace(world.state(&machine.position, state as usize))
        }
        Op::TakeValueState { to, state } => {
            let value = machine.take_value_state(world, state);
            register!(to).replace(value)
        }
        Op::GetLayer { to, layer } => {
            register!(to).replace(Value::Layer(machine.position.layer(layer).clone()))
        }
        Op::GetNumber { to, layer, cell } => {
            word!(to) = number(machine.position.layer(layer), word!(cell))?
        }
        Op::NextWord {
            var,
            list,
            cursor,
            target,
        } => {
            if let Some(&item) = value!(list).as_list().words().get(word!(cursor) as usize) {
                word!(cursor) += 1;
                word!(var) = item;
                go_back!(target);
            }
        }
        Op::NextValue {
            var,
            list,
            cursor,
            target,
        } => {
            let items = value!(list).as_list();
            let at = word!(cursor) as usize;
            match items.values().get(at) {
                Some(item) => copy!(register!(var), item),
                None if let Some(item) = items.get(at) => register!(var).replace(item),
                None => return Ok(None),
            }
            word!(cursor) += 1;
            go_back!(target);
        }
        Op::NextParts {
            count,
            first,
            list,
            cursor,
            target,
        } => {
            if let Some(item) = value!(list).as_list().values().get(word!(cursor) as usize) {
                for (register, part) in (first..).zip(&item.as_tuple()[..count.into()]) {
                    word!(register) = part.word();
                }
                word!(cursor) += 1;
                go_back!(target);
            }
        }
        Op::NextCell {
            var,
            set,
            cursor,
            target,
        } => {
            let set = value!(set).as_set();
            let mut at = word!(cursor) as usize;
            if let Some(index) = set.next(&mut at) {
                word!(cursor) = at as i64;
                word!(var) = set.geometry().cell(index).pack();
                go_back!(target);
            }
        }

        Op::Checkpoint => machine.suspend(),
        Op::Rewind => machine.resume(),

        Op::Clone { to, from } => copy!(value_mut!(to), value!(from)),
        Op::Move { to, from } => {
            let value = std::mem::take(&mut register!(from));
            machine.spares.replace(value_mut!(to), value);
        }
        Op::Drop { value } => machine.spares.replace(value_mut!(value), Value::Nothing),
        Op::DropUnseen { value, function } => {
            if world.is_self_contained(function) {
                value_mut!(value).replace(Value::Nothing);
            }
        }
        Op::Box { kind, to, from } => value_mut!(to).replace_with_word(kind, word!(from)),
        Op::Unbox { to, from } => word!(to) = value!(from).word(),
        Op::NewList { to } => register!(to).replace(machine.spares.list()),
        Op::MakeRoom {
            of_words,
            list,
            first,
            last,
        } => {
            let count = word!(last)
                .saturating_sub(word!(first))
                .saturating_add(1)
                .clamp(0, MOST_ROOM) as usize;
            unshared(&mut register!(list), &mut machine.budget)?.make_room(
                of_words,
                count,
                &mut machine.budget,
            );
        }
        Op::NewText { to } => register!(to).replace(Value::Text(Shared::default())),
        Op::PushWord { kind, list, from } => {
            let list = unshared(value_mut!(list), &mut machine.budget)?;
            list.push_word(kind, word!(from), &mut machine.budget)?;
        }
        Op::PushValue { list, from } => {
            let item = std::mem::take(&mut register!(from));
            let list = unshared(value_mut!(list), &mut machine.budget)?;
            list.push(item, &mut machine.budget)?;
        }
        Op::Append { to, more } => {
            let mut whole = std::mem::take(value_mut!(to));
            let done = lists::append(&mut whole, value!(more), &mut machine.budget);
            value_mut!(to).replace(whole);
            done?;
        }
        Op::Write { text, value } => {
            let mut whole = std::mem::take(value_mut!(text));
            context!().write_to(&mut whole, value!(value))?;
            value_mut!(text).replace(whole);
        }
        Op::Length { to, list } => word!(to) = value!(list).as_list().len() as i64,
        Op::Equal { to, a, b } => word!(to) = context!().same(value!(a), value!(b))?.into(),
        Op::HasWord { to, list, word } => {
            let items = value!(list).as_list().words();
            word!(to) = lists::has_word(items, word!(word)).into();
            machine.budget.spend(items.len() / 16)?;
        }
        Op::GetWord { to, list, at } => word!(to) = item!(value!(list).as_list(), word, at),
        Op::GetValue { to, list, at } => match value!(list).as_list().borrow(as_size(word!(at))) {
            Some(item) => copy!(register!(to), item),
            None => {
                let item = item!(value!(list).as_list(), get, at);
                register!(to).replace(item);
            }
        },
        Op::SetWord { list, at, from } => {
            let list = unshared(value_mut!(list), &mut machine.budget)?;
            *item!(list.words_mut(), get_mut, at) = word!(from);
        }
        Op::GetPathWord { to, list, path } => {
            let path = frame.chunk.paths[path as usize]
                .iter()
                .map(|&(at, span)| (word!(at), span));
            word!(to) = lists::word_at(value!(list), path)?;
        }
        Op::SetPathWord { list, path, from } => {
            let path = frame.chunk.paths[path as usize]
                .iter()
                .map(|&(at, span)| (word!(at), span));
            lists::set_path(
                value_mut!(list),
                path,
                Value::Int(word!(from)),
                &mut machine.budget,
            )?;
        }
        Op::SetPath { list, path, from } => {
            let item = std::mem::take(&mut register!(from));
            let path = frame.chunk.paths[path as usize]
                .iter()
                .map(|&(at, span)| (word!(at), span));
            lists::set_path(value_mut!(list), path, item, &mut machine.budget)?;
        }

        Op::NewTuple { to, first, count } => {
            let tuple = machine
                .spares
                .tuple(&mut machine.values[frame.base + first as usize..][..count as usize]);
            register!(to).replace(tuple);
        }
        Op::GetPartWord { to, tuple, part } => {
            word!(to) = value!(tuple).as_tuple()[part as usize].word()
        }
        Op::SetKey {
            kind,
            how,
            map,
            key,
            from,
        } => {
            let (map, key) = match key.kind {
                Some(kind) => (value_mut!(map), Key::Word(kind, word!(key.at.register()))),
                None => {
                    let (map, key) = frame.borrow_both(&mut machine.values, map, key.at);
                    (map, Key::of(key, &mut machine.budget)?)
                }
            };
            let map = unshared_map(map, &mut machine.budget)?;
            let word = word!(from);
            match (map.entry(key, || Value::Int(0), &mut machine.budget)?, how) {
                (Value::Int(n), _) if kind == Scalar::Int => *n = combined(*n, how, word)?,
                (value, _) => value.replace_with_word(kind, word),
            }
        }
        Op::GetPart { to, tuple, part } => {
            give!(to, &value!(tuple).as_tuple()[part as usize])
        }
        Op::Pop { end, to, list } => {
            let order = Order::on(machine.position.geometry());
            let item = lists::pop(value_mut!(list), end, order, &mut machine.budget)?;
            machine.give(frame, to, item);
        }
        Op::Alter { to, alter } => {
            machine.alter(world, frame, &frame.chunk.alters[alter as usize], to)?
        }
        Op::Find {
            kind,
            to,
            map,
            key,
            target,
        } => {
            if let Some(found) = value!(map)
                .as_map()
                .get(key!(WordOrValue { kind, at: key }))
            {
                give!(to, found);
                return Ok(Some(target));
            }
        }
        Op::NumberIn { to, layer, cell } => {
            word!(to) = number(value!(layer).as_layer(), word!(cell))?
        }
        Op::NoKey { map, key } => return Err(machine.no_key(world, frame, map, key).into()),
        Op::HasKey { to, map, key } => {
            word!(to) = value!(map).as_map().get(key!(key)).is_some().into()
        }

        Op::CoverPiece { piece } => machine
            .sets
            .push(Area::Holding(Kinds::of(Piece::unpack(word!(piece))))),
        Op::CoverCell { cell } => machine
            .sets
            .push(Area::of_cell(&machine.position, Cell::unpack(word!(cell)))),
        Op::Cover { value } => machine.cover(frame, value)?,
        Op::StoreSet { to } => machine.store_set(frame.base + to as usize)?,
        Op::DropSets { count } => machine.sets.truncate(machine.sets.len() - count as usize),
        Op::Include { set } => machine.change_set(frame, set, true)?,
        Op::Exclude { set } => machine.change_set(frame, set, false)?,
        Op::Survey {
            builtin,
            to,
            layer,
            test,
            number,
        } => {
            word!(to) = machine.survey(
                builtin,
                layer,
                Comparison::bounds(test.bits(), word!(number)),
            )?
        }
        Op::ChangeEntry { include, map, key } => machine.change_entry(frame, map, key, include)?,
        Op::Neighbours {
            first,
            count,
            cell,
            dirs,
        } => machine.list_neighbours(frame, [first, count, cell], dirs),
        Op::HasMark { to, cell, mark } => {
            let index = machine.position.geometry().index(Cell::unpack(word!(cell)));
            word!(to) = index
                .is_some_and(|index| machine.position.has_mark(index, Mark::unpack(word!(mark))))
                .into();
        }
        Op::InSet { to, cell, set } => {
            let cell = Cell::unpack(word!(cell));
            let set = value!(set).as_set();
            let listed = set
                .geometry()
                .index(cell)
                .is_some_and(|index| set.contains(index));
            word!(to) = (listed && machine.position.geometry().contains(cell)).into();
        }
        Op::Holds { to, cell, piece } => {
            let piece = Piece::unpack(word!(piece));
            word!(to) = (piece != Piece::NONE
                && machine.position.piece_at(Cell::unpack(word!(cell))) == Some(piece))
            .into();
        }
        Op::IsVacant { to, cell } => {
            word!(to) =
                (machine.position.piece_at(Cell::unpack(word!(cell))) == Some(Piece::NONE)).into()
        }
        Op::OnBoard { to, cell } => {
            word!(to) = machine
                .position
                .geometry()
                .contains(Cell::unpack(word!(cell)))
                .into()
        }
        Op::IsStepAway { to, cell, dir } => {
            let cell = Cell::unpack(word!(cell));
            let dir = crate::model::grid::Dir::unpack(word!(dir));
            word!(to) = machine.is_step_away(cell, dir).into();
        }
        Op::IsReached { to, cell, dirs } => {
            let cell = Cell::unpack(word!(cell));
            word!(to) = machine.is_reached(cell, frame, dirs).into();
        }

        Op::Words {
            builtin,
            to,
            args: ref refs,
        } => {
            let word = machine.on_words(world, builtin, Args { frame, refs }, place)?;
            word!(to) = word;
        }
        Op::Sets {
            builtin,
            args: ref refs,
        } => machine.make_set(world, builtin, Args { frame, refs })?,
        Op::Measure {
            builtin,
            to,
            args: ref refs,
        } => {
            let word = machine.measure(builtin, Args { frame, refs })?;
            word!(to) = word;
        }
        Op::Data {
            builtin: Data::Choices,
            to,
            args: [list, ..],
        } => {
            let choices = machine.choices_of(world, frame, list)?;
            register!(to).replace(choices);
        }
        Op::Data {
            builtin: Data::Concat,
            to,
            args: [first, second, ..],
        } if let Value::List(_) = value!(first) => {
            let mut whole = machine.spares.list();
            for part in [first, second] {
                lists::append(&mut whole, value!(part), &mut machine.budget)?;
            }
            register!(to).replace(whole);
        }
        Op::Offer { items, target } => {
            if let Some(candidates) = &mut machine.candidates {
                candidates.add(
                    frame,
                    &machine.words,
                    &machine.values,
                    Some(value!(items)),
                    &mut machine.budget,
                )?;
                return Ok(Some(target));
            }
        }
        Op::Data {
            builtin,
            to,
            args: ref refs,
        } => match context!().apply(builtin, |n| value!(refs[n]))? {
            Value::Int(n) => register!(to).replace(Value::Int(n)),
            Value::Text(text) => register!(to).replace(Value::Text(text)),
            other => register!(to).replace(other),
        },

        Op::Spatial {
            builtin,
            to,
            args: ref refs,
        } => {
            let value = context!().spatial(builtin, &|n| value!(refs[n]))?;
            register!(to).replace(value);
        }

        Op::CheckPiece { piece } => {
            if Piece::unpack(word!(piece)) == Piece::NONE {
                return Err(Problem::new(
                    Code::BadValue,
                    "this is `none`, which is not a piece; `clear` empties a cell",
                )
                .into());
            }
        }
        Op::Make { command } => make(world, machine, top, frame, command)?,
        Op::Again => machine.go_again(world),
        Op::Weight { from } => {
            machine.weight = Some((
                super::chance::weight(word!(from))?,
                frame.chunk.sites[place].span,
            ))
        }
        Op::UnlessNoting { noting, target } => {
            return Ok((machine.noting < noting).then_some(target));
        }
        Op::Note { note } => match value!(note).clone() {
            Value::Cells(cells) => machine.written.notes_mut().picked.extend(cells.cells()),
            forms => machine.written.notes_mut().forms = super::rule::short_forms(&forms)?,
        },
        Op::Stuck { to } => {
            let stuck = above(machine, frame, |machine| {
                Evaluator::new(world, machine, &mut Sealed).is_stuck()
            })?;
            word!(to) = stuck.into();
        }
        Op::Took { holds } => machine
            .observer
            .record(frame.chunk.sites[place].span, Branch::Condition(holds)),

        Op::IfShown { target } => {
            if machine.shows_refusals() {
                return Ok(Some(target));
            }
        }
        Op::Refuse { by_slot } => {
            let required = || Cause::Required {
                message: None,
                witnesses: Vec::new(),
                repeats: false,
            };
            return Err(machine.refuse(
                || {
                    if by_slot {
                        Cause::NotAllowed(None)
                    } else {
                        required()
                    }
                },
                frame.chunk.sites[place].span,
            ));
        }
        Op::RefuseValue {
            expected,
            value,
            allowed,
        } => {
            let (value, allowed, span) = (
                value!(value).clone(),
                value!(allowed).clone(),
                frame.chunk.sites[place].operands[0],
            );
            let reason = Box::new(OutOfDomain {
                value,
                expected,
                span,
                allowed,
            });
            return Err(machine.refuse(
                || Cause::NotAllowed(Some(reason)),
                frame.chunk.sites[place].span,
            ));
        }
        Op::RefuseRequired {
            reads_board,
            repeats,
            witnesses,
            message,
        } => {
            let message = message.map(|message| value!(message).clone());
            let witnesses = machine
                .observer
                .witnesses
                .split_off(word!(witnesses) as usize);
            let refused = machine.refuse(
                || Cause::Required {
                    message,
                    witnesses,
                    repeats,
                },
                frame.chunk.sites[place].span,
            );
            if machine.in_rule {
                return Err(refused);
            }
            let condition = frame.chunk.sites[place].operands[0];
            return Err(above(machine, frame, |machine| {
                top.required(world, machine, condition, reads_board)
            })
            .into());
        }
        Op::CountWitnesses { to } => word!(to) = machine.observer.witnesses.len() as i64,
        Op::Witness { value } => machine
            .observer
            .witnesses
            .push((frame.chunk.sites[place].span, value!(value).clone())),
        Op::DropWitnesses { from, to } => {
            let witnesses = &mut machine.observer.witnesses;
            witnesses
                .drain(word!(from) as usize..to.map_or(witnesses.len(), |to| word!(to) as usize));
        }

        Op::Request { request } => ask(world, machine, top, frame, request, place)?,
        ref other => unreachable!("{other:?} is for the loop itself"),
    }
    Ok(None)
}

#[inline(always)]
pub(super) fn make(
    world: &World,
    machine: &mut Machine,
    top: &mut dyn TopLevel,
    frame: Frame,
    command: u32,
) -> Eval<()> {
    match &frame.chunk.commands[command as usize] {
        command
            if machine.in_rule
                && let Verb::Operation { operation, has_set } = &command.verb =>
        {
            machine.operate(world, command, operation, *has_set, frame)
        }
        command => above(machine, frame, |machine| {
            top.make(world, machine, command, frame)
        }),
    }
}

#[inline(always)]
pub(super) fn ask(
    world: &World,
    machine: &mut Machine,
    top: &mut dyn TopLevel,
    frame: Frame,
    request: u32,
    place: usize,
) -> Eval<()> {
    let request = &frame.chunk.requests[request as usize];
    above(machine, frame, |machine| {
        top.request(world, machine, request, frame, &frame.chunk.sites[place])
    })
}

/// For work of the top level, which may open frames of its own.
#[inline(always)]
fn above<T>(machine: &mut Machine, frame: Frame, work: impl FnOnce(&mut Machine) -> T) -> T {
    let outer = std::mem::replace(&mut machine.top, frame.end());
    let done = work(machine);
    machine.top = outer;
    done
}
