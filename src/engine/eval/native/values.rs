//! The short forms of instructions on values, lists and tuples.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::condcodes::IntCC;

use super::builder::{Address, Word};
use super::layout::{PAYLOAD, SHARED, VALUE, tag_of};
use super::runtime;
use super::translate::Translator;
use crate::engine::bytecode::{Op, Ref, Reg, Storage};
use crate::model::value::{self, End, List, Packed, Scalar};

/// A constant list of up to so many words is searched without a loop.
const MOST_COMPARED: usize = 12;

/// A list's vector of words or of values, and the size of an item there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Items(usize, i64);

const WORDS: Items = Items(List::WORDS, 8);
const VALUES: Items = Items(List::VALUES, VALUE);

impl<'t> Translator<'t> {
    pub(super) fn on_values(&mut self, op: Op) -> Option<()> {
        match op {
            Op::Clone { to, from } => {
                let from = self.value(from);
                self.copy(to, from);
            }
            Op::Move { to, from } => {
                let from = self.value(Ref::local(from));
                let halves = self.take(from);
                self.replace(to, halves);
            }
            Op::Drop { value } => self.replace(value, [Word::Known(0); 2]),
            Op::Box { kind, to, from } => {
                let word = self.word(from);
                self.replace(to, [tag_of(&kind.boxed(0)).into(), word.into()]);
            }
            Op::Unbox { to, from } => {
                let from = self.value(from);
                let word = self.unbox(from);
                self.set_word(to, word);
            }
            Op::NewTuple { to, first, count } => {
                let tuple = self.b.call(
                    runtime::blank_tuple as _,
                    &[self.machine.0.into(), Word::Known(count.into())],
                );
                self.forget();
                for part in 0..count {
                    let from = self.value(Ref::local(first + part));
                    let [tag, payload] = self.take(from);
                    let own = self.part(tuple, part);
                    self.b.store(own, tag);
                    self.b.store(own.plus(PAYLOAD), payload);
                }
                self.replace(
                    Ref::local(to),
                    [self.unit.layout.tuple.into(), tuple.into()],
                );
            }
            Op::NewList { to } => {
                let to = self.offset_of(to);
                self.b.call(
                    runtime::new_list as _,
                    &[self.machine.0, to].map(Word::from),
                );
                self.forget();
            }
            Op::GetPartWord { to, tuple, part } => {
                let tuple = self.value(tuple);
                let tuple = self.tuple(tuple, part + 1);
                let word = self.unbox(self.part(tuple, part));
                self.set_word(to, word);
            }
            Op::HasWord { to, list, word } => {
                let items: Vec<i64> = match self.constant_value(list) {
                    Some(list) => list.as_list().words().into(),
                    None => self
                        .directions(self.unit.geometry?, list, self.place)?
                        .into_iter()
                        .map(Packed::pack)
                        .collect(),
                };
                if items.len() > MOST_COMPARED {
                    return None;
                }
                let word = self.word(word);
                let never = self.b.equal(0, 1);
                let found = items.iter().fold(never, |found, &item| {
                    let is_same = self.b.equal(word, item);
                    self.b.or(found, is_same)
                });
                self.set_truth(to, found);
            }
            _ => return self.on_lists(op),
        }
        Some(())
    }

    fn on_lists(&mut self, op: Op) -> Option<()> {
        match op {
            Op::Length { to, list } => {
                let list = self.list(list, false);
                let start = self.plain_start(list);
                let [words, values] = [WORDS, VALUES].map(|items| self.length(list.plus(items.0)));
                let all = self.b.add(words, values);
                let length = self.b.subtract(all, start);
                self.set_word(to, length);
            }
            Op::GetWord { to, list, at } => self.get_word(to, list, &[at]),
            Op::GetPathWord { to, list, path } => self.get_word(to, list, &self.path(path)),
            Op::SetWord { list, at, from } => self.store_word(list, &[at], from),
            Op::SetPathWord { list, path, from } => self.store_word(list, &self.path(path), from),
            Op::GetValue { to, list, at } => {
                let item = self.item_of(list, VALUES, at, false);
                self.copy(Ref::local(to), item);
            }
            Op::PushWord { kind, list, from } => {
                let word = self.word(from);
                let (list, end) = self.add_item(list, WORDS);
                self.b.store_byte(list.plus(List::KIND), kind as i64);
                self.b.store(end, word);
            }
            Op::PushValue { list, from } => {
                let from = self.value(Ref::local(from));
                let tag = self.b.load(from);
                let is_shared = self.is_shared(tag);
                self.expect(is_shared);
                let (_, end) = self.add_item(list, VALUES);
                let [tag, pointer] = self.take(from);
                self.b.store(end, tag);
                self.b.store(end.plus(PAYLOAD), pointer);
            }
            Op::Pop {
                end: end @ (End::First | End::Last),
                to,
                list,
            } => self.pop(end, to, list),
            Op::NextWord {
                var,
                list,
                cursor,
                target,
            } => {
                let list = self.list(list, false);
                self.next_item(list, WORDS, cursor, target, |this, item| {
                    let word = this.b.load(item);
                    this.set_word(var, word);
                });
            }
            Op::NextParts {
                count,
                first,
                list,
                cursor,
                target,
            } => {
                let list = self.list(list, false);
                self.next_item(list, VALUES, cursor, target, |this, item| {
                    let tuple = this.tuple(item, count.into());
                    let words: Vec<Value> = (0..count.into())
                        .map(|part| this.unbox(this.part(tuple, part)))
                        .collect();
                    for (register, word) in (first..).zip(words) {
                        this.set_word(register, word);
                    }
                });
            }
            Op::NextValue {
                var,
                list,
                cursor,
                target,
            } => {
                let list = self.list(list, false);
                let words = self.length(list.plus(List::WORDS));
                let has_none = self.b.equal(words, 0);
                self.expect(has_none);
                self.next_item(list, VALUES, cursor, target, |this, item| {
                    this.copy(Ref::local(var), item)
                });
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn constant_value(&self, value: Ref) -> Option<&'t value::Value> {
        if let Storage::Constant(at) = value.place() {
            Some(&self.routine.chunk.constants[at])
        } else {
            None
        }
    }

    /// The pointer of one that must have at least so many parts.
    fn tuple(&mut self, value: Address, parts: u32) -> Value {
        let tuple = self.pointer(value, self.unit.layout.tuple);
        let count = self.b.load(Address(tuple, self.unit.layout.part_count));
        let has_them = self.b.below(i64::from(parts) - 1, count);
        self.require(has_them);
        tuple
    }

    fn part(&self, tuple: Value, part: u32) -> Address {
        Address(tuple, self.unit.layout.parts).plus(VALUE * i64::from(part))
    }

    fn is_shared(&mut self, tag: Value) -> Value {
        self.b.test(
            IntCC::UnsignedGreaterThanOrEqual,
            tag,
            self.unit.layout.first_shared,
        )
    }

    /// Leaves nothing in a value's place, and gives its two words.
    fn take(&mut self, from: Address) -> [Word; 2] {
        let halves = [from, from.plus(PAYLOAD)].map(|half| self.b.load(half).into());
        self.b.store(from, 0);
        halves
    }

    fn copy(&mut self, to: Ref, from: Address) {
        let [tag, payload] = [from, from.plus(PAYLOAD)].map(|half| self.b.load(half));
        let rest = self.b.block();
        let is_shared = self.is_shared(tag);
        self.b.jump_unless(is_shared, rest);
        self.b.add_owner(payload);
        self.b.jump(rest);
        self.b.resume(rest);
        self.replace(to, [tag, payload].map(Word::from));
    }

    /// Puts a value's two words in a place, and drops what was there.
    fn replace(&mut self, to: Ref, [tag, payload]: [Word; 2]) {
        let to = self.value(to);
        let old = [to, to.plus(PAYLOAD)].map(|half| self.b.load(half));
        self.b.store(to, tag);
        self.b.store(to.plus(PAYLOAD), payload);
        let rest = self.b.block();
        let is_shared = self.is_shared(old[0]);
        // What a tight loop holds is then saved only on the way to the call.
        let drops = if self.loops.present.is_some() {
            self.b.cold_block()
        } else {
            self.b.block()
        };
        self.b.branch(is_shared, drops, rest);
        self.b.resume(drops);
        self.b.call(
            runtime::drop_value as _,
            &[self.machine.0, old[0], old[1]].map(Word::from),
        );
        self.b.jump(rest);
        self.b.resume(rest);
        self.forget();
    }

    fn unbox(&mut self, value: Address) -> Value {
        let tag = self.b.load(value);
        let kind = self.b.subtract(tag, 1);
        let is_scalar = self.b.below(kind, self.unit.layout.first_shared - 1);
        self.require(is_scalar);
        // The others take a byte, and leave the rest of the word as it was.
        let wide = [Scalar::Int, Scalar::Cell, Scalar::Dir]
            .iter()
            .fold(0, |tags, kind| tags | 1_i64 << tag_of(&kind.boxed(0)));
        let moved = self.b.right(wide, tag);
        let is_wide = self.b.and(moved, 1);
        let payload = self.b.load(value.plus(PAYLOAD));
        let byte = self.b.and(payload, 0xff);
        self.b.select(is_wide, payload, byte)
    }

    /// That of a shared value, which must have the tag.
    pub(super) fn pointer(&mut self, value: Address, wanted: i64) -> Value {
        let tag = self.b.load(value);
        let is_wanted = self.b.equal(tag, wanted);
        self.require(is_wanted);
        self.b.load(value.plus(PAYLOAD))
    }

    pub(super) fn is_unshared(&mut self, pointer: Value) -> Value {
        let owners = self.b.owners(pointer);
        self.b.equal(owners, 1)
    }

    fn list(&mut self, list: Ref, will_change: bool) -> Address {
        let value = self.value(list);
        self.list_at(value, will_change)
    }

    fn list_at(&mut self, value: Address, will_change: bool) -> Address {
        let pointer = self.pointer(value, self.unit.layout.list);
        if will_change {
            let is_unshared = self.is_unshared(pointer);
            self.require(is_unshared);
        }
        Address(pointer, SHARED)
    }

    /// How many items have been taken from the front of a list that is no heap.
    fn plain_start(&mut self, list: Address) -> Value {
        let start = self.b.load(list.plus(List::START));
        let is_plain = self.b.test(IntCC::SignedGreaterThanOrEqual, start, 0);
        self.expect(is_plain);
        start
    }

    fn item(&mut self, list: Address, items: Items, at: Reg) -> Address {
        let at = self.word(at);
        let start = self.b.load(list.plus(List::START));
        let either = self.b.or(at, start);
        let is_neither_negative = self.b.test(IntCC::SignedGreaterThanOrEqual, either, 0);
        self.require(is_neither_negative);
        let index = self.b.add(at, start);
        self.element(list.plus(items.0), index, items.1)
    }

    fn path(&self, path: u32) -> Vec<Reg> {
        self.routine.chunk.paths[path as usize]
            .iter()
            .map(|step| step.0)
            .collect()
    }

    /// Where a list's items start, how many can be read, and how many written. Those are none, if it
    /// is no plain list.
    pub(super) fn bounds(&mut self, list: Ref, items: Items) -> [Value; 3] {
        let value = self.value(list);
        let [tag, pointer] = [value, value.plus(PAYLOAD)].map(|half| self.b.load(half));
        let is_list = self.b.equal(tag, self.unit.layout.list);
        let zeros = self.table(vec![0; (SHARED as usize + size_of::<List>()) / 8]);
        let list = Address(self.b.select(is_list, pointer, zeros.0), SHARED);
        let start = self.b.load(list.plus(List::START));
        let length = self.length(list.plus(items.0));
        let has_any = self.b.below(start, length);
        let count = self.b.subtract(length, start);
        let readable = self.b.select(has_any, count, 0);
        let is_unshared = self.is_unshared(list.0);
        let writable = self.b.select(is_unshared, readable, 0);
        let elements = self.elements(list.plus(items.0));
        [self.b.item(elements, start, items.1).0, readable, writable]
    }

    fn item_of(&mut self, list: Ref, items: Items, at: Reg, will_change: bool) -> Address {
        let Some([first, readable, writable]) = self.kept_bounds(list, items) else {
            let list = self.list(list, will_change);
            return self.item(list, items, at);
        };
        let [first, count] = [first, if will_change { writable } else { readable }]
            .map(|bound| self.b.inner.use_var(bound));
        let at = self.word(at);
        let is_there = self.b.below(at, count);
        self.require(is_there);
        self.b.item(Address(first, 0), at, items.1)
    }

    fn word_at(&mut self, root: Ref, path: &[Reg], will_change: bool) -> Address {
        let items = |n: usize| if n + 1 == path.len() { WORDS } else { VALUES };
        let mut place = self.item_of(root, items(0), path[0], will_change);
        for (n, &at) in path.iter().enumerate().skip(1) {
            let list = self.list_at(place, will_change);
            place = self.item(list, items(n), at);
        }
        place
    }

    fn get_word(&mut self, to: Reg, root: Ref, path: &[Reg]) {
        let item = self.word_at(root, path, false);
        let word = self.b.load(item);
        self.set_word(to, word);
    }

    fn store_word(&mut self, root: Ref, path: &[Reg], from: Reg) {
        let item = self.word_at(root, path, true);
        let word = self.word(from);
        self.b.store(item, word);
    }

    /// Makes a list one longer, if it has room. Gives it, and the place of the new item.
    fn add_item(&mut self, list: Ref, items: Items) -> (Address, Address) {
        let list = self.list(list, false);
        let is_unshared = self.is_unshared(list.0);
        self.expect(is_unshared);
        self.plain_start(list);
        let vector = list.plus(items.0);
        let length = self.length(vector);
        let capacity = self.b.load(vector.plus(self.unit.layout.capacity));
        let has_room = self.b.below(length, capacity);
        self.expect(has_room);
        let longer = self.b.add(length, 1);
        self.b.store(vector.plus(self.unit.layout.length), longer);
        let first = self.elements(vector);
        (list, self.b.item(first, length, items.1))
    }

    fn pop(&mut self, end: End, to: Reg, list: Ref) {
        let list = self.list(list, false);
        let is_unshared = self.is_unshared(list.0);
        self.expect(is_unshared);
        let start = self.plain_start(list);
        let lengths = [WORDS, VALUES].map(|items| self.length(list.plus(items.0)));
        let length = self.b.add(lengths[0], lengths[1]);
        let is_any = self.b.below(start, length);
        self.expect(is_any);
        let index = if end == End::First {
            start
        } else {
            self.b.subtract(length, 1)
        };
        if end == End::First {
            let twice = self.b.add(start, start);
            let limit = self.b.add(length, List::GAP as i64 - 1);
            let is_gap_short = self.b.below(twice, limit);
            self.expect(is_gap_short);
            let next = self.b.add(start, 1);
            self.b.store(list.plus(List::START), next);
        }
        let [of_words, of_values, rest] = [(); 3].map(|()| self.b.block());
        self.b.branch(lengths[0], of_words, of_values);
        for (block, items) in [(of_words, WORDS), (of_values, VALUES)] {
            self.b.resume(block);
            self.forget_all();
            let vector = list.plus(items.0);
            if end == End::Last {
                self.b.store(vector.plus(self.unit.layout.length), index);
            }
            let first = self.elements(vector);
            let item = self.b.item(first, index, items.1);
            let halves = if block == of_values {
                self.take(item)
            } else {
                let word = self.b.load(item);
                self.set_word(to, word);
                let kind = self.b.load_byte(list.plus(List::KIND));
                [self.b.add(kind, 1), word].map(Word::from)
            };
            self.replace(Ref::local(to), halves);
            self.b.jump(rest);
        }
        self.b.resume(rest);
        self.forget_all();
    }

    fn next_item(
        &mut self,
        list: Address,
        items: Items,
        cursor: Reg,
        target: u32,
        take: impl FnOnce(&mut Self, Address),
    ) {
        let start = self.plain_start(list);
        let at = self.word(cursor);
        let index = self.b.add(at, start);
        let length = self.length(list.plus(items.0));
        let goes_on = self.b.below(index, length);
        self.go_round(goes_on, target, |this| {
            let first = this.elements(list.plus(items.0));
            let item = this.b.item(first, index, items.1);
            // It may leave, so the cursor moves last.
            take(this, item);
            let next = this.b.add(at, 1);
            this.set_word(cursor, next);
        });
    }
}
