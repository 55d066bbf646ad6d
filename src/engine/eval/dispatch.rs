//! The loop that runs instructions.
//!
//! A call pushes a frame here, and not on the native stack. The present frame's words are kept in a
//! slice, which an instruction that needs the whole machine gives up and takes again.
//!
//! Whatever calls out of the loop is marked cold. It need not be rare: the mark keeps the loop's
//! own state in the processor's registers, and has it saved round those calls only.

use std::hint::cold_path;

use smallvec::SmallVec;

use super::alter::{Registers, new_tuple, unshared_map};
use super::layers::{combined, number};
use super::lists::{self, no_item, unshared};
use super::observer::{Branch, Cause, OutOfDomain};
use super::{Args, Eval, Evaluator, Frame, Sealed, Stop, data};
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits::{self, as_size};
use crate::engine::bytecode::{Op, Reg, Verb, WordOrValue};
use crate::lang::ir::Arithmetic;
use crate::model::grid::{Cell, Kinds, Piece, Shared};
use crate::model::position::Area;
use crate::model::value::{Key, Order, Packed, Scalar, Value};

pub(super) enum Exit {
    /// With the word that was returned, if any.
    Returned(i64),
    /// To be resumed there.
    Yielded(u32),
}

impl Exit {
    pub fn word(self) -> i64 {
        let Self::Returned(word) = self else {
            unreachable!("only the loops over slots yield")
        };
        word
    }
}

/// Where a call returns to.
#[derive(Clone, Copy)]
struct Caller<'c> {
    frame: Frame<'c>,
    next: u32,
    result: Reg,
}

/// How deep the machine's stacks were when a run began.
struct Depths {
    sets: usize,
    suspended: usize,
    witnesses: usize,
}

impl<'a> Evaluator<'a> {
    /// Runs from `entry` until the frame returns or yields.
    pub(super) fn run<'c>(&mut self, mut frame: Frame<'c>, entry: u32) -> Eval<Exit>
    where
        'a: 'c,
    {
        let world = self.world;
        let machine = &mut *self.machine;
        let depths = Depths {
            sets: machine.sets.len(),
            suspended: machine.suspended.len(),
            witnesses: machine.observer.witnesses.len(),
        };
        let mut callers = const { SmallVec::<[Caller<'c>; 4]>::new_const() };
        let mut ops = &frame.chunk.ops[..];
        let mut next = entry as usize;
        let mut words = &mut machine.words[frame.base..];

        let stop: Stop = 'run: loop {
            macro_rules! word {
                ($register:expr) => {
                    words[$register as usize]
                };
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
                    cold_path();
                    data::DataContext {
                        world,
                        position: &machine.position,
                        budget: &mut machine.budget,
                    }
                }};
            }
            macro_rules! site {
                () => {
                    &frame.chunk.sites[next - 1]
                };
            }
            macro_rules! check {
                ($result:expr) => {
                    match $result {
                        Ok(done) => done,
                        Err(error) => {
                            cold_path();
                            break 'run error.into();
                        }
                    }
                };
            }
            // For work that needs the whole machine.
            macro_rules! whole {
                ($work:expr) => {{
                    cold_path();
                    let result = $work;
                    words = &mut machine.words[frame.base..];
                    result
                }};
            }
            // For work of the top level, which may open frames of its own.
            macro_rules! top_level {
                ($work:expr) => {
                    check!(whole!({
                        let top = std::mem::replace(&mut machine.top, frame.end());
                        let done = $work;
                        machine.top = top;
                        done
                    }))
                };
            }
            macro_rules! arithmetic {
                ($op:ident, $to:expr, $a:expr, $b:expr) => {{
                    let (a, b) = (word!($a), i64::from($b));
                    let Some(result) = Arithmetic::$op.apply(a, b) else {
                        break 'run no_result(a, b).into();
                    };
                    word!($to) = result;
                }};
            }
            macro_rules! go_back {
                ($target:expr) => {{
                    check!(machine.budget.spend(1));
                    next = $target as usize;
                }};
            }
            // The item of a list at the index in a register. An error is placed at the span, if one
            // is given.
            macro_rules! item {
                ($items:expr, $get:ident, $at:expr $(, $span:expr)?) => {{
                    let (items, at) = ($items, word!($at));
                    let Some(item) = items.$get(as_size(at)) else { break 'run no_item(at, items.len())$(.at($span))?.into() };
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
                    check!(
                        Registers {
                            frame,
                            words,
                            values: &machine.values
                        }
                        .key($input, &mut machine.budget)
                    )
                };
            }
            macro_rules! call {
                ($chunk:expr, $args:expr, $result:expr) => {{
                    check!(machine.budget.spend(1));
                    if machine.calls >= limits::CALL_DEPTH.most {
                        break 'run too_deep().at(site!().span).into();
                    }
                    let callee = Frame {
                        chunk: $chunk,
                        base: frame.base + $args as usize,
                    };
                    check!(machine.make_room(callee.end()));
                    callers.push(Caller {
                        frame,
                        next: next as u32,
                        result: $result,
                    });
                    machine.calls += 1;
                    (frame, ops, next) = (callee, &callee.chunk.ops[..], 0);
                    words = &mut machine.words[frame.base..];
                }};
            }
            // Goes back to the caller, and gives the register for the result.
            macro_rules! leave {
                ($word:expr) => {{
                    let Some(caller) = callers.pop() else {
                        return Ok(Exit::Returned($word));
                    };
                    machine.release(frame);
                    machine.calls -= 1;
                    (frame, ops, next) = (
                        caller.frame,
                        &caller.frame.chunk.ops[..],
                        caller.next as usize,
                    );
                    words = &mut machine.words[frame.base..];
                    caller.result
                }};
            }

            let op = &ops[next];
            next += 1;
            match *op {
                Op::Load { to, word } => word!(to) = word,
                Op::Copy { to, from } => word!(to) = word!(from),
                Op::GetGlobal { to, global } => {
                    machine.words[frame.base + to as usize] = machine.words[global as usize];
                    words = &mut machine.words[frame.base..];
                }
                Op::SetGlobal { global, from } => {
                    machine.words[global as usize] = machine.words[frame.base + from as usize];
                    words = &mut machine.words[frame.base..];
                }
                Op::GetState { to, state } => word!(to) = machine.position.states()[state as usize],
                Op::GetValueState { to, state } => {
                    whole!(register!(to).replace(world.state(&machine.position, state as usize)))
                }
                Op::TakeValueState { to, state } => whole!({
                    let value = machine.take_value_state(world, state);
                    register!(to).replace(value)
                }),
                Op::GetLayer { to, layer } => {
                    register!(to).replace(Value::Layer(machine.position.layer(layer).clone()))
                }
                Op::GetNumber { to, layer, cell } => {
                    word!(to) = check!(number(machine.position.layer(layer), word!(cell)))
                }
                Op::Add { to, a, b } => arithmetic!(Add, to, a, word!(b)),
                Op::Subtract { to, a, b } => arithmetic!(Subtract, to, a, word!(b)),
                Op::Multiply { to, a, b } => arithmetic!(Multiply, to, a, word!(b)),
                Op::Divide { to, a, b } => arithmetic!(Divide, to, a, word!(b)),
                Op::Remainder { to, a, b } => arithmetic!(Remainder, to, a, word!(b)),
                Op::AddK { to, a, k } => arithmetic!(Add, to, a, k),
                Op::SubtractK { to, a, k } => arithmetic!(Subtract, to, a, k),
                Op::MultiplyK { to, a, k } => arithmetic!(Multiply, to, a, k),
                Op::DivideK { to, a, k } => arithmetic!(Divide, to, a, k),
                Op::RemainderK { to, a, k, inverse } => match u32::try_from(word!(a)) {
                    Ok(a) => {
                        word!(to) = ((u128::from(inverse.wrapping_mul(a.into())) * u128::from(k))
                            >> 64) as i64
                    }
                    Err(_) => arithmetic!(Remainder, to, a, k),
                },
                Op::Compare { test, to, a, b } => word!(to) = test.holds(word!(a), word!(b)).into(),
                Op::Both { to, a, b } => word!(to) = word!(a) & word!(b),
                Op::Either { to, a, b } => word!(to) = word!(a) | word!(b),

                Op::Jump { target } => next = target as usize,
                Op::Loop { target } => go_back!(target),
                Op::Branch { test, a, b, target } => {
                    if test.holds(word!(a), word!(b)) {
                        next = taken(target);
                    }
                }
                Op::BranchK { test, a, k, target } => {
                    if test.holds(word!(a), k.into()) {
                        next = taken(target);
                    }
                }
                Op::BranchIs { a, k, target } => {
                    if word!(a) == i64::from(k) {
                        next = taken(target);
                    }
                }
                Op::BranchIsNot { a, k, target } => {
                    if word!(a) != i64::from(k) {
                        next = taken(target);
                    }
                }
                Op::NextInt { var, last, target } => {
                    if word!(var) < word!(last) {
                        word!(var) += 1;
                        go_back!(target);
                    }
                }
                Op::NextWord {
                    var,
                    list,
                    cursor,
                    target,
                } => {
                    if let Some(&item) = value!(list).as_list().words().get(word!(cursor) as usize)
                    {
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
                        None => continue,
                    }
                    word!(cursor) += 1;
                    go_back!(target);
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

                Op::Call { function, args, to } => {
                    call!(&world.functions[function as usize].code, args, to)
                }
                Op::CallScore { player, args, to } => {
                    let player = Piece::unpack(word!(player));
                    let score = check!(machine.begin_score(world, player));
                    call!(&score.code, args, to);
                }
                Op::Return => _ = leave!(0),
                Op::ReturnWord { from } => {
                    let word = word!(from);
                    let to = leave!(word);
                    word!(to) = word;
                }
                Op::ReturnValue { from } => {
                    let value = std::mem::take(&mut register!(from));
                    let to = leave!(0);
                    register!(to).replace(value);
                }
                Op::NoValue { of_function } => {
                    let call = callers
                        .last()
                        .filter(|_| of_function)
                        .map(|caller| &caller.frame.chunk.sites[caller.next as usize - 1]);
                    break Problem::new(Code::BadValue, "this ended without giving a value")
                        .at(call.unwrap_or(site!()).span)
                        .into();
                }
                Op::Checkpoint => whole!(machine.suspend()),
                Op::Rewind => whole!(machine.resume()),

                Op::Clone { to, from } => copy!(value_mut!(to), value!(from)),
                Op::Move { to, from } => {
                    let value = std::mem::take(&mut register!(from));
                    value_mut!(to).replace(value);
                }
                Op::Drop { value } => value_mut!(value).replace(Value::Nothing),
                Op::DropUnseen { value, function } => {
                    if world.is_self_contained(function) {
                        value_mut!(value).replace(Value::Nothing);
                    }
                }
                Op::Box { kind, to, from } => value_mut!(to).replace_with_word(kind, word!(from)),
                Op::Unbox { to, from } => word!(to) = value!(from).word(),
                Op::NewList { to } => whole!(register!(to).replace(Value::List(Shared::default()))),
                Op::NewText { to } => whole!(register!(to).replace(Value::Text(Shared::default()))),
                Op::PushWord { kind, list, from } => {
                    let list = check!(unshared(value_mut!(list), &mut machine.budget));
                    check!(list.push_word(kind, word!(from), &mut machine.budget));
                }
                Op::PushValue { list, from } => {
                    let item = std::mem::take(&mut register!(from));
                    let list = check!(unshared(value_mut!(list), &mut machine.budget));
                    check!(list.push(item, &mut machine.budget));
                }
                Op::Append { to, more } => {
                    cold_path();
                    let mut whole = std::mem::take(value_mut!(to));
                    let done = lists::append(&mut whole, value!(more), &mut machine.budget);
                    value_mut!(to).replace(whole);
                    check!(done);
                }
                Op::Write { text, value } => {
                    let mut whole = std::mem::take(value_mut!(text));
                    check!(context!().write_to(&mut whole, value!(value)));
                    value_mut!(text).replace(whole);
                }
                Op::Length { to, list } => word!(to) = value!(list).as_list().len() as i64,
                Op::Equal { to, a, b } => {
                    word!(to) = check!(context!().same(value!(a), value!(b))).into()
                }
                Op::HasWord { to, list, word } => {
                    let items = value!(list).as_list().words();
                    word!(to) = lists::has_word(items, word!(word)).into();
                    check!(machine.budget.spend(items.len() / 16));
                }
                Op::GetWord { to, list, at } => word!(to) = item!(value!(list).as_list(), word, at),
                Op::GetValue { to, list, at } => {
                    match value!(list).as_list().borrow(as_size(word!(at))) {
                        Some(item) => copy!(register!(to), item),
                        None => {
                            let item = item!(value!(list).as_list(), get, at);
                            register!(to).replace(item);
                        }
                    }
                }
                Op::SetWord { list, at, from } => {
                    let list = check!(unshared(value_mut!(list), &mut machine.budget));
                    *item!(list.words_mut(), get_mut, at) = word!(from);
                }
                Op::GetInnerWord {
                    to,
                    list,
                    outer,
                    at,
                } => {
                    let inner = item!(
                        value!(list).as_list().values(),
                        get,
                        outer,
                        site!().operands[0]
                    );
                    word!(to) = item!(inner.as_list(), word, at);
                }
                Op::SetInnerWord {
                    list,
                    outer,
                    at,
                    from,
                } => {
                    let list = check!(unshared(value_mut!(list), &mut machine.budget));
                    let inner = check!(unshared(
                        item!(list.values_mut(), get_mut, outer, site!().operands[0]),
                        &mut machine.budget
                    ));
                    *item!(inner.words_mut(), get_mut, at) = word!(from);
                }
                Op::SetPath { list, path, from } => {
                    let item = std::mem::take(&mut register!(from));
                    cold_path();
                    let path = frame.chunk.paths[path as usize]
                        .iter()
                        .map(|&(at, span)| (word!(at), span));
                    check!(lists::set_path(
                        value_mut!(list),
                        path,
                        item,
                        &mut machine.budget
                    ));
                }

                Op::NewTuple { to, first, count } => {
                    cold_path();
                    let parts = new_tuple(
                        &mut machine.values[frame.base + first as usize..][..count as usize],
                    );
                    register!(to).replace(Value::Tuple(parts));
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
                            (map, check!(Key::of(key, &mut machine.budget)))
                        }
                    };
                    let map = check!(unshared_map(map, &mut machine.budget));
                    let word = word!(from);
                    match (
                        check!(map.entry(key, || Value::Int(0), &mut machine.budget)),
                        how,
                    ) {
                        (Value::Int(n), _) if kind == Scalar::Int => {
                            *n = check!(combined(*n, how, word))
                        }
                        (value, _) => value.replace_with_word(kind, word),
                    }
                }
                Op::GetPart { to, tuple, part } => {
                    give!(to, &value!(tuple).as_tuple()[part as usize])
                }
                Op::Pop { end, to, list } => {
                    let order = Order::on(machine.position.geometry());
                    let item = check!(lists::pop(
                        value_mut!(list),
                        end,
                        order,
                        &mut machine.budget
                    ));
                    whole!(machine.give(frame, to, item));
                }
                Op::Alter { to, alter } => {
                    check!(whole!(machine.alter(
                        world,
                        frame,
                        &frame.chunk.alters[alter as usize],
                        to
                    )))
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
                        next = target as usize;
                    }
                }
                Op::NumberIn { to, layer, cell } => {
                    word!(to) = check!(number(value!(layer).as_layer(), word!(cell)))
                }
                Op::NoKey { map, key } => break machine.no_key(world, frame, map, key).into(),
                Op::HasKey { to, map, key } => {
                    word!(to) = value!(map).as_map().get(key!(key)).is_some().into()
                }

                Op::CoverPiece { piece } => {
                    whole!(
                        machine
                            .sets
                            .push(Area::Holding(Kinds::of(Piece::unpack(word!(piece)))))
                    )
                }
                Op::CoverCell { cell } => {
                    whole!(
                        machine
                            .sets
                            .push(Area::of_cell(&machine.position, Cell::unpack(word!(cell))))
                    )
                }
                Op::Cover { value } => check!(whole!(machine.cover(frame, value))),
                Op::StoreSet { to } => check!(whole!(machine.store_set(frame.base + to as usize))),
                Op::DropSets { count } => {
                    whole!(machine.sets.truncate(machine.sets.len() - count as usize))
                }
                Op::Include { set } => check!(whole!(machine.change_set(frame, set, true))),
                Op::Exclude { set } => check!(whole!(machine.change_set(frame, set, false))),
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
                    word!(to) = (machine.position.piece_at(Cell::unpack(word!(cell)))
                        == Some(Piece::NONE))
                    .into()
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
                    word!(to) = whole!(machine.is_step_away(cell, dir)).into();
                }
                Op::IsReached { to, cell, dirs } => {
                    let cell = Cell::unpack(word!(cell));
                    word!(to) = whole!(machine.is_reached(cell, frame, dirs)).into();
                }

                Op::Words {
                    builtin,
                    to,
                    args: ref refs,
                } => {
                    let word = check!(whole!(machine.on_words(
                        world,
                        builtin,
                        Args { frame, refs },
                        next - 1
                    )));
                    word!(to) = word;
                }
                Op::Sets {
                    builtin,
                    args: ref refs,
                } => {
                    check!(whole!(machine.make_set(
                        world,
                        builtin,
                        Args { frame, refs }
                    )))
                }
                Op::Measure {
                    builtin,
                    to,
                    args: ref refs,
                } => {
                    let word = check!(whole!(machine.measure(builtin, Args { frame, refs })));
                    word!(to) = word;
                }
                Op::Data {
                    builtin,
                    to,
                    args: ref refs,
                } => match check!(context!().apply(builtin, |n| value!(refs[n]))) {
                    Value::Int(n) => register!(to).replace(Value::Int(n)),
                    Value::Text(text) => register!(to).replace(Value::Text(text)),
                    other => register!(to).replace(other),
                },

                Op::Spatial {
                    builtin,
                    to,
                    args: ref refs,
                } => {
                    let value = check!(context!().spatial(builtin, &|n| value!(refs[n])));
                    register!(to).replace(value);
                }

                Op::CheckPiece { piece } => {
                    if Piece::unpack(word!(piece)) == Piece::NONE {
                        break Problem::new(
                            Code::BadValue,
                            "this is `none`, which is not a piece; `clear` empties a cell",
                        )
                        .into();
                    }
                }
                Op::Make { command } => match &frame.chunk.commands[command as usize] {
                    command
                        if machine.in_rule
                            && let Verb::Operation { operation, has_set } = &command.verb =>
                    {
                        check!(whole!(
                            machine.operate(world, command, operation, *has_set, frame)
                        ));
                    }
                    command => top_level!(self.top.make(world, machine, command, frame)),
                },
                Op::Again => whole!(machine.go_again(world)),
                Op::Weight { from } => {
                    machine.weight =
                        Some((check!(super::chance::weight(word!(from))), site!().span))
                }
                Op::UnlessWriting { target } => {
                    next = if machine.is_writing {
                        next
                    } else {
                        target as usize
                    }
                }
                Op::Written { text } => {
                    let text = check!(super::rule::short_form(value!(text).as_str()));
                    whole!(machine.written.0 = Some(text))
                }
                Op::Stuck { to } => {
                    let stuck = top_level!(Evaluator::new(world, machine, &mut Sealed).is_stuck());
                    word!(to) = stuck.into();
                }
                Op::Candidate => match &mut machine.candidates {
                    Some(candidates) => {
                        check!(candidates.add(frame, words, &machine.values, &mut machine.budget))
                    }
                    None => return Ok(Exit::Yielded(next as u32)),
                },
                Op::Yield => return Ok(Exit::Yielded(next as u32)),
                Op::Took { holds } => whole!(
                    machine
                        .observer
                        .record(site!().span, Branch::Condition(holds))
                ),

                Op::IfShown { target } => {
                    if whole!(machine.shows_refusals()) {
                        next = target as usize;
                    }
                }
                Op::Refuse { by_slot } => {
                    let required = || Cause::Required {
                        message: None,
                        witnesses: Vec::new(),
                        repeats: false,
                    };
                    break machine.refuse(
                        || {
                            if by_slot {
                                Cause::NotAllowed(None)
                            } else {
                                required()
                            }
                        },
                        site!().span,
                    );
                }
                Op::RefuseValue {
                    expected,
                    value,
                    allowed,
                } => {
                    let (value, allowed, span) = (
                        value!(value).clone(),
                        value!(allowed).clone(),
                        site!().operands[0],
                    );
                    let reason = Box::new(OutOfDomain {
                        value,
                        expected,
                        span,
                        allowed,
                    });
                    break machine.refuse(|| Cause::NotAllowed(Some(reason)), site!().span);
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
                        site!().span,
                    );
                    if machine.in_rule {
                        break refused;
                    }
                    top_level!(Err(self.top.required(
                        world,
                        machine,
                        site!().operands[0],
                        reads_board
                    )))
                }
                Op::CountWitnesses { to } => word!(to) = machine.observer.witnesses.len() as i64,
                Op::Witness { value } => whole!(
                    machine
                        .observer
                        .witnesses
                        .push((site!().span, value!(value).clone()))
                ),
                Op::DropWitnesses { from, to } => {
                    cold_path();
                    let witnesses = &mut machine.observer.witnesses;
                    witnesses.drain(
                        word!(from) as usize..to.map_or(witnesses.len(), |to| word!(to) as usize),
                    );
                }

                Op::Request { request } => {
                    top_level!(self.top.request(
                        world,
                        machine,
                        &frame.chunk.requests[request as usize],
                        frame,
                        site!()
                    ));
                }
            }
        };
        machine.sets.truncate(depths.sets);
        match stop {
            Stop::Refused
                if callers.is_empty() && machine.observer.witnesses.len() == depths.witnesses =>
            {
                Err(stop)
            }
            _ => Err(self.unwind(
                stop,
                Caller {
                    frame,
                    next: next as u32,
                    result: 0,
                },
                &callers,
                &depths,
            )),
        }
    }

    /// Leaves the frames of a run that has stopped `here`, and places its error.
    #[cold]
    fn unwind(&mut self, stop: Stop, here: Caller, callers: &[Caller], depths: &Depths) -> Stop {
        let frames = || [&here].into_iter().chain(callers.iter().rev());
        for left in frames().take(callers.len()) {
            self.machine.release(left.frame);
        }
        self.machine.calls -= callers.len();
        self.machine.observer.witnesses.truncate(depths.witnesses);
        while self.machine.suspended.len() > depths.suspended {
            self.machine.resume();
        }
        stop.amend(|problem| {
            let mut sites = frames().map(|at| at.frame.chunk.sites[at.next as usize - 1]);
            // What befalls the run as a whole is no fault of one expression.
            let befalls = matches!(
                problem.code(),
                Code::OutOfBudget
                    | Code::Interrupted
                    | Code::Limit
                    | Code::Unreadable
                    | Code::Unwritable
            );
            match sites.find_map(|site| {
                if befalls {
                    site.statement
                } else {
                    Some(site.span)
                }
            }) {
                Some(span) => problem.at(span),
                None => problem,
            }
        })
    }
}

/// Keeps a branch a branch. As a conditional move it would make every later instruction wait for
/// its condition.
#[inline(always)]
fn taken(target: u32) -> usize {
    std::hint::black_box(());
    target as usize
}

#[cold]
pub(super) fn no_result(a: i64, b: i64) -> Problem {
    match b {
        0 => Problem::new(Code::DivisionByZero, format!("{a} is divided by zero")),
        _ => Problem::new(
            Code::Overflow,
            format!("the result for {a} and {b} does not fit in 64 bits"),
        ),
    }
}

#[cold]
fn too_deep() -> Problem {
    limits::CALL_DEPTH
        .exceeded()
        .help("look for a recursion that never ends, or write a loop")
}
