//! The short forms of instructions on sets. On a small board the top of the stack of sets is kept
//! as words in the routine's own frame, and the machine is given those only when it needs them.

use cranelift_codegen::ir::{
    InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value, types::I64,
};

use super::builder::{Address, Word};
use super::layout::{PAYLOAD, SHARED};
use super::runtime;
use super::translate::Translator;
use crate::engine::bytecode::{Op, Ref, Reg};
use crate::lang::ir::{Measure, Sets};
use crate::model::grid::{CellSet, Dir, Geometry, Kinds, Plane, border, reach};
use crate::model::position::offsets;
use crate::model::value::{self, Packed};

/// Steps that take more shifts of a word than this are called back.
const MOST_SHIFTS: usize = 96;
/// And so are sets of more kinds of piece.
const MOST_KINDS: usize = 16;

/// The cells that a step moves, and by how many places.
type Shift = (CellSet, i64);

impl Translator<'_> {
    /// The board, if the instruction at a place may work on words.
    fn small_board(&self, place: usize) -> Option<Geometry> {
        let is_region = self
            .routine
            .chunk
            .regions
            .iter()
            .any(|region| region.contains(&(place as u32)));
        self.unit
            .geometry
            .filter(|&board| CellSet::is_small(board) && !is_region)
    }

    pub(super) fn on_sets(&mut self, op: Op) -> Option<()> {
        let board = self.small_board(self.place)?;
        if let Some((_, shifts)) = self.constant_steps(self.place) {
            let from = self.pop_set(board);
            let reached = self.shifted(&from, &shifts);
            self.push_set(&reached);
            if let Op::IsReached { to, cell, .. } | Op::IsStepAway { to, cell, .. } = op {
                self.contains(board, to, cell);
            }
            return Some(());
        }
        match op {
            Op::CoverPiece { piece } => {
                let piece = self.word(piece);
                let words = self.holding(board, piece);
                let words: Vec<Value> = words
                    .into_iter()
                    .map(|word| self.b.select(piece, word, 0))
                    .collect();
                self.push_set(&words);
            }
            Op::CoverCell { cell } => {
                let place = self.place_of(board, cell);
                let one = self.b.widen(place.is_on_board);
                let bit = self.b.left(one, place.index);
                let whole = self.b.right(place.index, 6);
                let word = |n| {
                    let is_here = self.b.equal(whole, n as i64);
                    self.b.select(is_here, bit, 0)
                };
                let words: Vec<Value> = (0..board.words()).map(word).collect();
                self.push_set(&words);
            }
            Op::Cover { value } => self.cover(board, value),
            Op::Sets { builtin, args } => self.make_set(board, builtin, args)?,
            _ if self.sets.is_empty() => return None,
            Op::Measure { builtin, to, args } => self.measure(board, builtin, to, args)?,
            Op::StoreSet { to } => {
                let slot = self.pop_slot();
                let words = self.padded(slot, board);
                let to = self.offset_of(to);
                self.b.call(
                    runtime::store_set as _,
                    &[self.machine.0, to, words].map(Word::from),
                );
                self.forget();
            }
            Op::Include { set } => self.change_set(board, set, true),
            Op::Exclude { set } => self.change_set(board, set, false),
            _ => return None,
        }
        Some(())
    }

    fn make_set(&mut self, board: Geometry, builtin: Sets, args: [Ref; 3]) -> Option<()> {
        let world = self.unit.world;
        let constant = self.constant(args[0].register() as Reg);
        let players = world.players.iter();
        let words = match builtin {
            Sets::Union | Sets::Intersection | Sets::Difference if !self.sets.is_empty() => {
                let right = self.pop_set(board);
                let left = self.pop_set(board);
                let combine = |(a, b)| match builtin {
                    Sets::Union => self.b.or(a, b),
                    Sets::Intersection => self.b.and(a, b),
                    _ => self.b.without(a, b),
                };
                left.into_iter().zip(right).map(combine).collect()
            }
            Sets::Empty => {
                let none = self.b.value(0);
                self.holding(board, none)
            }
            Sets::Mine => {
                self.holding_by_turn(board, players.map(|player| player.kinds).collect())?
            }
            Sets::Ours => self.holding_by_turn(
                board,
                players.map(|player| world.allied(player.team)).collect(),
            )?,
            Sets::Theirs => self.holding_by_turn(
                board,
                players.map(|player| world.opposing(player.piece)).collect(),
            )?,
            Sets::All => self.words_of(&CellSet::all(board)),
            Sets::Nowhere => self.words_of(&CellSet::new(board)),
            Sets::Rim => self.words_of(&border::rim(board)),
            Sets::Corners => self.words_of(&border::corners(board)),
            Sets::Row => self.words_of(&reach::row(board, constant?)),
            Sets::Column => self.words_of(&reach::column(board, constant?)),
            Sets::Edge => self.words_of(&border::edge(board, Dir::unpack(constant?))),
            _ => return None,
        };
        self.push_set(&words);
        Some(())
    }

    fn measure(
        &mut self,
        board: Geometry,
        builtin: Measure,
        to: Reg,
        args: [Ref; 3],
    ) -> Option<()> {
        match builtin {
            Measure::Contains => self.contains(board, to, args[0].register() as Reg),
            Measure::Count => {
                let words = self.pop_set(board);
                let none = self.b.value(0);
                let count = words.into_iter().fold(none, |count, word| {
                    let more = self.b.count_ones(word);
                    self.b.add(count, more)
                });
                self.set_word(to, count);
            }
            Measure::Any => {
                let words = self.pop_set(board);
                let all = self.united(words);
                let is_any = self.b.unequal(all, 0);
                self.set_truth(to, is_any);
            }
            Measure::Subset | Measure::Same => {
                let right = self.pop_set(board);
                let left = self.pop_set(board);
                let differ = |(a, b)| {
                    if builtin == Measure::Same {
                        self.b.xor(a, b)
                    } else {
                        self.b.without(a, b)
                    }
                };
                let differences = left.into_iter().zip(right).map(differ).collect();
                let all = self.united(differences);
                let holds = self.b.equal(all, 0);
                self.set_truth(to, holds);
            }
            Measure::First => {
                let exit = self.exit();
                let words = self.pop_set(board);
                let all = self.united(words.clone());
                self.b.jump_unless(all, exit);
                let mut index = self.b.value(0);
                for (n, word) in words.into_iter().enumerate().rev() {
                    let passed = self.b.trailing_zeros(word);
                    let here = self.b.add(passed, 64 * n as i64);
                    index = self.b.select(word, here, index);
                }
                let cell = self.cell_at(board, index);
                self.set_word(to, cell);
            }
            _ => return None,
        }
        Some(())
    }

    fn contains(&mut self, board: Geometry, to: Reg, cell: Reg) {
        let slot = self.pop_slot();
        let words = self.slot_address(slot);
        self.set_if_in(board, to, cell, words);
    }

    fn cover(&mut self, board: Geometry, value: Ref) {
        let words = match self.constant_value(value) {
            Some(value::Value::Cells(set)) => self.words_of(&set.carried_to(board)),
            Some(value::Value::Mark(mark)) => {
                let mark = self.b.value(mark.pack());
                let words = self.mark_words(mark);
                self.load_set(board, words)
            }
            _ => {
                let slot = self.new_slot();
                let [other, rest] = [(); 2].map(|()| self.b.block());
                let set = self.small_set(board, value, other);
                let words = self.load_set(board, set.plus(CellSet::CONTENTS));
                self.store_words(slot, &words);
                self.b.jump(rest);
                self.b.resume(other);
                self.call_step();
                self.fetch(slot);
                self.b.jump(rest);
                self.b.resume(rest);
                return self.sets.push(slot);
            }
        };
        self.push_set(&words);
    }

    fn change_set(&mut self, board: Geometry, value: Ref, include: bool) {
        let slot = self.pop_slot();
        let other = self.b.cold_block();
        let rest = self.b.block();
        let set = self.small_set(board, value, other);
        let is_unshared = self.is_unshared(set.0);
        self.b.jump_unless(is_unshared, other);
        let cells = self.slot_address(slot);
        let own = set.plus(CellSet::CONTENTS);
        for (n, more) in self.load_set(board, cells).into_iter().enumerate() {
            let word = self.b.load(own.plus(8 * n));
            let word = if include {
                self.b.or(word, more)
            } else {
                self.b.without(word, more)
            };
            self.b.store(own.plus(8 * n), word);
        }
        self.b.jump(rest);
        self.b.resume(other);
        self.hand_over(slot, board);
        self.call_step();
        self.b.jump(rest);
        self.b.resume(rest);
    }

    /// The set that a value is. Jumps if it is none, or is of another board.
    fn small_set(
        &mut self,
        board: Geometry,
        value: Ref,
        other: cranelift_codegen::ir::Block,
    ) -> Address {
        let value = self.value(value);
        let tag = self.b.load(value);
        let is_set = self.b.equal(tag, self.unit.layout.cells);
        self.b.jump_unless(is_set, other);
        let set = self.b.follow(value.plus(PAYLOAD)).plus(SHARED);
        let is_of_board = self.is_geometry(set.plus(CellSet::GEOMETRY), board);
        self.b.jump_unless(is_of_board, other);
        set
    }

    /// The cells of one kind of piece, or the empty ones.
    fn holding(&mut self, board: Geometry, piece: Value) -> Vec<Value> {
        let census = self.element(
            self.position(offsets::KINDS),
            piece,
            offsets::CENSUS_SIZE as i64,
        );
        let words = self.elements(census.plus(offsets::CENSUS_PLANE + Plane::WORDS));
        self.load_set(board, words)
    }

    /// Those of the mover's kinds, given some for each player.
    fn holding_by_turn(&mut self, board: Geometry, kinds: Vec<Kinds>) -> Option<Vec<Value>> {
        let all = kinds
            .iter()
            .fold(Kinds::default(), |all, &kinds| all.with(kinds));
        if all.0 >> MOST_KINDS != 0 {
            return None;
        }
        let own = self.for_mover(kinds.iter().map(|kinds| kinds.0 as i64).collect());
        let mut words = self.words_of(&CellSet::new(board));
        for piece in all.iter() {
            let moved = self.b.left(own, 63 - piece.pack());
            let mask = self.b.right_signed(moved, 63);
            let piece = self.b.value(piece.pack());
            for (word, more) in words.iter_mut().zip(self.holding(board, piece)) {
                let more = self.b.and(more, mask);
                *word = self.b.or(*word, more);
            }
        }
        Some(words)
    }

    /// If the instruction at a place takes a few known steps from the top set: its list of them, if
    /// it has one, and their shifts.
    pub(super) fn constant_steps(&self, place: usize) -> Option<(Option<Ref>, Vec<Shift>)> {
        let board = self.small_board(place)?;
        let one = |dir: Reg| self.constant(dir).map(|dir| (None, vec![Dir::unpack(dir)]));
        let (list, dirs) = match self.routine.chunk.ops[place] {
            Op::Sets {
                builtin: Sets::Step,
                args,
            } => one(args[1].register() as Reg)?,
            Op::IsStepAway { dir, .. } => one(dir)?,
            Op::Sets {
                builtin: Sets::Spread,
                args: [_, dirs, _],
            }
            | Op::IsReached { dirs, .. } => (Some(dirs), self.directions(board, dirs, place)?),
            _ => return None,
        };
        // Longer lists are paid for in steps.
        if dirs.len() > 16 {
            return None;
        }
        let shifts: Vec<Shift> = dirs.into_iter().flat_map(|dir| board.shifts(dir)).collect();
        (shifts.len() * board.words() <= MOST_SHIFTS).then_some((list, shifts))
    }

    fn shifted(&mut self, from: &[Value], shifts: &[Shift]) -> Vec<Value> {
        let mut reached = vec![self.b.value(0); from.len()];
        for (starts, distance) in shifts {
            let masks = self.words_of(starts);
            let bits = distance.rem_euclid(64);
            for (n, (&word, mask)) in (distance.div_euclid(64)..).zip(from.iter().zip(masks)) {
                let moving = self.b.and(word, mask);
                let mut add = |b: &mut super::builder::Builder, n: i64, part: Value| {
                    if let Some(word) = usize::try_from(n).ok().and_then(|n| reached.get_mut(n)) {
                        *word = b.or(*word, part);
                    }
                };
                let low = self.b.left(moving, bits);
                add(&mut self.b, n, low);
                if bits > 0 {
                    let high = self.b.right(moving, 64 - bits);
                    add(&mut self.b, n + 1, high);
                }
            }
        }
        reached
    }

    fn united(&mut self, words: Vec<Value>) -> Value {
        let none = self.b.value(0);
        words
            .into_iter()
            .fold(none, |all, word| self.b.or(all, word))
    }

    fn words_of(&mut self, set: &CellSet) -> Vec<Value> {
        let words = set
            .small_words()
            .into_iter()
            .flatten()
            .take(set.geometry().words());
        words.map(|&word| self.b.value(word as i64)).collect()
    }

    fn load_set(&mut self, board: Geometry, words: Address) -> Vec<Value> {
        (0..board.words())
            .map(|n| self.b.load(words.plus(8 * n)))
            .collect()
    }

    fn new_slot(&mut self) -> StackSlot {
        let room = StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            8 * CellSet::INLINE_WORDS as u32,
            3,
        );
        self.spare_sets
            .pop()
            .unwrap_or_else(|| self.b.inner.create_sized_stack_slot(room))
    }

    fn slot_address(&mut self, slot: StackSlot) -> Address {
        Address(self.b.inner.ins().stack_addr(I64, slot, 0), 0)
    }

    fn store_words(&mut self, slot: StackSlot, words: &[Value]) {
        let address = self.slot_address(slot);
        for (n, &word) in words.iter().enumerate() {
            self.b.store(address.plus(8 * n), word);
        }
    }

    fn push_set(&mut self, words: &[Value]) {
        let slot = self.new_slot();
        self.store_words(slot, words);
        self.sets.push(slot);
    }

    /// That of the top set, which lasts until the next is pushed.
    fn pop_slot(&mut self) -> StackSlot {
        let slot = self.sets.pop().unwrap_or_else(|| {
            let slot = self.new_slot();
            self.fetch(slot);
            slot
        });
        self.spare_sets.push(slot);
        slot
    }

    fn pop_set(&mut self, board: Geometry) -> Vec<Value> {
        let slot = self.pop_slot();
        let words = self.slot_address(slot);
        self.load_set(board, words)
    }

    /// Takes the machine's top set.
    fn fetch(&mut self, slot: StackSlot) {
        let words = self.slot_address(slot).0;
        self.b.call(
            runtime::pop_set as _,
            &[self.machine.0, words].map(Word::from),
        );
        self.forget();
    }

    /// A slot's address, with zeros after the board's words.
    fn padded(&mut self, slot: StackSlot, board: Geometry) -> Value {
        let address = self.slot_address(slot);
        for n in board.words()..CellSet::INLINE_WORDS {
            self.b.store(address.plus(8 * n), 0);
        }
        address.0
    }

    fn hand_over(&mut self, slot: StackSlot, board: Geometry) {
        let words = self.padded(slot, board);
        self.b.call(
            runtime::push_set as _,
            &[self.machine.0, words].map(Word::from),
        );
        self.forget();
    }

    /// Gives the machine all the sets that are kept here.
    pub(super) fn hand_over_sets(&mut self) {
        let Some(board) = self.unit.geometry else {
            return;
        };
        for slot in std::mem::take(&mut self.sets) {
            self.hand_over(slot, board);
            self.spare_sets.push(slot);
        }
    }
}
