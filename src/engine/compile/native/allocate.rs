//! Gives values the processor's registers, in one pass.
//!
//! When none is free, the value that is next wanted latest gives up its own. A value that is ever
//! evicted is stored where it is defined, so its slot is right on every path.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::code::{Carried, Code, Op, Step, TRUTHS, Value, compose};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Place {
    Register(u8),
    /// Where that value is from the start, or else its slot.
    Memory(Value),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    /// The result's register, an operand's, and the last operand. [`Op::Logic`] has its first in the
    /// result's, and an operation with only one has it twice.
    Apply(Op, u8, u8, Place),
    Move(u8, Place),
    /// In a value's slot, if it has one.
    Spill(Value, u8),
    Store(u32, u8),
    Skip(u8),
    Join,
    Enter,
    Leave(u8),
    Repeat {
        is_counted: bool,
    },
}

pub(super) struct Allocated {
    pub instructions: Vec<Instruction>,
    /// Of each value.
    pub slots: Vec<Option<u32>>,
    pub slot_count: usize,
    /// A register that holds no value.
    pub scratch: u8,
}

/// What each register holds.
type Holders = [Option<Value>; 32];

struct OpenLoop {
    /// Its first and its last step.
    start: usize,
    end: usize,
    at_the_head: Holders,
    at_the_exit: Option<Holders>,
}

struct Allocator<'c> {
    code: &'c Code,
    instructions: Vec<Instruction>,
    scratch: u8,
    holders: Holders,
    /// Those that the present step needs, as bits.
    pinned: u32,
    now: usize,
    /// For each value, the step that defines it, those that read it, and whether it needs a slot.
    defined: Vec<usize>,
    uses: Vec<SmallVec<[u32; 4]>>,
    is_spilt: Vec<bool>,
    /// For the next value of a loop, the register that it should end up in.
    hints: foldhash::HashMap<Value, u8>,
    skips: Vec<(usize, Holders)>,
    loops: Vec<OpenLoop>,
}

pub(super) fn allocate(code: &Code) -> Allocated {
    let mut allocator = Allocator {
        code,
        instructions: Vec::new(),
        scratch: if code.shape.is_avx512() { 31 } else { 15 },
        holders: [None; 32],
        pinned: 0,
        now: 0,
        defined: vec![0; code.values.len()],
        uses: vec![SmallVec::new(); code.values.len()],
        is_spilt: vec![false; code.values.len()],
        hints: Default::default(),
        skips: Vec::new(),
        loops: Vec::new(),
    };
    let ends = allocator.survey();
    for (now, &step) in (1..).zip(&code.steps) {
        allocator.now = now;
        allocator.pinned = 0;
        allocator.step(step, &ends);
    }
    allocator.finish()
}

impl Allocator<'_> {
    /// Finds where each value is defined and read, counting steps from 1. What a loop reads from
    /// outside is wanted again at its end. Gives each loop's last step.
    fn survey(&mut self) -> Vec<usize> {
        let code = self.code;
        let mut ends = vec![0; code.loops.len()];
        let mut starts = Vec::new();
        for (now, &step) in (1..).zip(&code.steps) {
            let mut read = code.reads(step);
            match step {
                Step::Define(value) => self.defined[value.index()] = now,
                Step::Enter(this) => {
                    starts.push(now);
                    for one in &code.loops[this].carried {
                        self.defined[one.value.index()] = now;
                    }
                }
                Step::Repeat(this) => {
                    let start = starts.pop().unwrap_or(0);
                    let inside = code.steps[start..now - 1]
                        .iter()
                        .flat_map(|&step| code.reads(step));
                    read.extend(inside.filter(|value| self.defined[value.index()] < start));
                    ends[this] = now;
                }
                _ => {}
            }
            for value in read {
                let uses = &mut self.uses[value.index()];
                if uses.last() != Some(&(now as u32)) {
                    uses.push(now as u32);
                }
            }
        }
        ends
    }

    /// The first step from that one on that reads it.
    fn next_use(&self, value: Value, from: usize) -> Option<usize> {
        let uses = &self.uses[value.index()];
        uses.get(uses.partition_point(|&step| (step as usize) < from))
            .map(|&step| step as usize)
    }

    /// Once the present step is done. Past a loop's exit, what is defined in it is not wanted for
    /// what follows the loop.
    fn is_dead(&self, value: Value) -> bool {
        let is_only_for_later = |next: usize| {
            self.loops.last().is_some_and(|this| {
                this.at_the_exit.is_some()
                    && next > this.end
                    && self.defined[value.index()] >= this.start
            })
        };
        self.next_use(value, self.now + 1)
            .is_none_or(is_only_for_later)
    }

    fn free_dead(&mut self) {
        self.holders = self
            .holders
            .map(|holder| holder.filter(|&value| !self.is_dead(value)));
    }

    fn free_if_dead(&mut self, value: Value) {
        if let Place::Register(register) = self.place(value)
            && self.is_dead(value)
        {
            self.holders[usize::from(register)] = None;
        }
    }

    fn place(&self, value: Value) -> Place {
        let register = self
            .holders
            .iter()
            .position(|&holder| holder == Some(value));
        register.map_or(Place::Memory(value), |register| {
            Place::Register(register as u8)
        })
    }

    /// Keeps it where it is for the present step.
    fn pin(&mut self, value: Value) -> Place {
        let place = self.place(value);
        if let Place::Register(register) = place {
            self.pinned |= 1 << register;
        }
        place
    }

    fn evict(&mut self, register: u8) {
        if let Some(value) = self.holders[usize::from(register)].take() {
            self.is_spilt[value.index()] = true;
        }
    }

    fn vacate(&mut self, hint: Option<u8>) -> u8 {
        let holder = |register: u8| self.holders[usize::from(register)];
        let free = hint
            .into_iter()
            .chain(0..self.scratch)
            .find(|&register| holder(register).is_none());
        let register = free.unwrap_or_else(|| {
            let wanted = |&register: &u8| {
                holder(register)
                    .and_then(|value| self.next_use(value, self.now))
                    .unwrap_or(usize::MAX)
            };
            (0..self.scratch)
                .filter(|register| self.pinned >> register & 1 == 0)
                .max_by_key(wanted)
                .unwrap_or(0)
        });
        self.evict(register);
        self.pinned |= 1 << register;
        register
    }

    fn load(&mut self, value: Value) -> u8 {
        match self.pin(value) {
            Place::Register(register) => register,
            memory => {
                let register = self.vacate(None);
                self.instructions.push(Instruction::Move(register, memory));
                self.holders[usize::from(register)] = Some(value);
                register
            }
        }
    }

    /// A register with a value in it, which may be written over. The value is in its own if it is
    /// not to be `kept`.
    fn copy(&mut self, value: Value, is_kept: bool, hint: Option<u8>) -> u8 {
        match self.pin(value) {
            Place::Register(register) if !is_kept => register,
            place => {
                let register = self.vacate(hint);
                self.instructions.push(Instruction::Move(register, place));
                register
            }
        }
    }

    /// Of a value that is read, and perhaps for the last time.
    fn read(&mut self, value: Value) -> u8 {
        let register = self.load(value);
        self.free_if_dead(value);
        register
    }

    fn step(&mut self, step: Step, ends: &[usize]) {
        let instruction = match step {
            Step::Define(value) => self.define(value),
            Step::Store(place, value) => Instruction::Store(place, self.read(value)),
            Step::Skip(condition) => {
                let register = self.read(condition);
                self.skips.push((self.now, self.holders));
                Instruction::Skip(register)
            }
            Step::Join => {
                let (start, before) = self.skips.pop().unwrap_or_default();
                for (holder, before) in self.holders.iter_mut().zip(before) {
                    holder.take_if(|value| {
                        Some(*value) != before && self.defined[value.index()] < start
                    });
                }
                Instruction::Join
            }
            Step::Enter(this) => return self.enter(&self.code.loops[this].carried, ends[this]),
            Step::Leave(condition) => {
                let register = self.read(condition);
                if let Some(this) = self.loops.last_mut() {
                    this.at_the_exit = Some(self.holders);
                }
                self.free_dead();
                Instruction::Leave(register)
            }
            Step::Repeat(this) => {
                self.repeat(&self.code.loops[this].carried);
                Instruction::Repeat {
                    is_counted: self.code.loops[this].is_counted,
                }
            }
        };
        self.instructions.push(instruction);
    }

    /// Gives the instruction that stores it.
    fn define(&mut self, value: Value) -> Instruction {
        let definition = self.code.values[value.index()];
        let [mut a, mut b, _] = definition.operands;
        let hint = self.hints.get(&value).copied();
        for &operand in definition.operands() {
            self.pin(operand);
        }
        let result = match definition.op {
            Op::Logic(table) => self.logic(table, definition.operands, hint),
            Op::Copy => self.copy(a, !self.is_dead(a), hint),
            op => {
                if op.commutes()
                    && self.place(a) == Place::Memory(a)
                    && (self.place(b) != Place::Memory(b) || a < b)
                {
                    (a, b) = (b, a);
                }
                let first = self.load(a);
                let last = match op {
                    Op::InTurn(_) => Place::Register(self.load(b)),
                    _ if op.arity() == 1 => Place::Register(first),
                    _ => self.place(b),
                };
                // A gather cannot write over its indices.
                if !matches!(op, Op::Gather(_)) {
                    definition
                        .operands()
                        .iter()
                        .for_each(|&operand| self.free_if_dead(operand));
                }
                if let Op::InTurn(_) = op {
                    (0..self.scratch).for_each(|register| self.evict(register));
                }
                let result = self.vacate(hint);
                self.instructions
                    .push(Instruction::Apply(op, result, first, last));
                result
            }
        };
        definition
            .operands()
            .iter()
            .for_each(|&operand| self.free_if_dead(operand));
        self.holders[usize::from(result)] = Some(value);
        Instruction::Spill(value, result)
    }

    /// The instruction writes over one operand, and can read only one from memory.
    fn logic(&mut self, table: u8, operands: [Value; 3], hint: Option<u8>) -> u8 {
        let mut order = [0, 1, 2];
        order.sort_by_key(|&n| match self.place(operands[n]) {
            Place::Register(register) if self.is_dead(operands[n]) => {
                u8::from(Some(register) != hint)
            }
            Place::Register(_) => 2,
            Place::Memory(_) => 3,
        });
        let [a, b, _] = order.map(|n| operands[n]);
        // One that has to be loaded anyway may as well be the one that is written over.
        if !self.is_dead(a) && self.place(b) == Place::Memory(b) {
            order.swap(0, 1);
        }
        let [a, b, c] = order.map(|n| operands[n]);
        let second = self.load(b);
        let last = self.place(c);
        let result = self.copy(a, !self.is_dead(a), hint);
        let mut truths = [0; 3];
        for (n, truth) in order.into_iter().zip(TRUTHS) {
            truths[n] = truth;
        }
        self.instructions.push(Instruction::Apply(
            Op::Logic(compose(table, truths)),
            result,
            second,
            last,
        ));
        result
    }

    fn store_carried(&mut self, carried: Value, from: Place) {
        let register = match from {
            Place::Register(register) => register,
            memory => {
                self.instructions
                    .push(Instruction::Move(self.scratch, memory));
                self.scratch
            }
        };
        self.instructions
            .push(Instruction::Spill(carried, register));
    }

    /// Carried values stay in registers, but for those that would leave too few.
    fn enter(&mut self, carried: &[Carried], end: usize) {
        let (held, stored) = carried.split_at(carried.len().min(usize::from(self.scratch) * 2 / 3));
        for one in stored {
            self.is_spilt[one.value.index()] = true;
            self.store_carried(one.value, self.place(one.first));
        }
        let mut registers = Vec::new();
        for (n, one) in held.iter().enumerate() {
            self.pinned = registers
                .iter()
                .fold(0, |all, &register: &u8| all | 1 << register);
            let is_kept = !self.is_dead(one.first)
                || held[n + 1..].iter().any(|other| other.first == one.first);
            let register = self.copy(one.first, is_kept, None);
            self.holders[usize::from(register)] = Some(one.value);
            self.hints.insert(one.next, register);
            registers.push(register);
        }
        carried.iter().for_each(|one| self.free_if_dead(one.first));
        self.loops.push(OpenLoop {
            start: self.now,
            end,
            at_the_head: self.holders,
            at_the_exit: None,
        });
        self.instructions.push(Instruction::Enter);
        self.instructions.extend(
            held.iter()
                .zip(registers)
                .map(|(one, register)| Instruction::Spill(one.value, register)),
        );
    }

    /// Puts things back as they were at the head of the loop, and goes on from its exit.
    fn repeat(&mut self, carried: &[Carried]) {
        let Some(OpenLoop {
            at_the_head,
            at_the_exit: Some(mut at_the_exit),
            ..
        }) = self.loops.pop()
        else {
            unreachable!("every loop has an exit")
        };
        for one in carried
            .iter()
            .filter(|one| !at_the_head.contains(&Some(one.value)))
        {
            self.store_carried(one.value, self.place(one.next));
        }
        let mut moves = Vec::new();
        for (register, value) in (0..)
            .zip(at_the_head)
            .filter_map(|(register, holder)| Some((register, holder?)))
        {
            match carried.iter().find(|one| one.value == value) {
                Some(one) => moves.push((register, self.place(one.next))),
                None if self.next_use(value, self.now) == Some(self.now) => {
                    moves.push((register, self.place(value)))
                }
                None => {
                    _ = at_the_exit[usize::from(register)].take_if(|held| {
                        *held == value && self.holders[usize::from(register)] != Some(value)
                    })
                }
            }
        }
        self.move_all(moves);
        self.holders = at_the_exit;
        self.free_dead();
    }

    /// As if at once.
    fn move_all(&mut self, mut moves: Vec<(u8, Place)>) {
        moves.retain(|&(to, from)| from != Place::Register(to));
        while let Some(&(first, _)) = moves.first() {
            let is_read = |to: u8| moves.iter().any(|other| other.1 == Place::Register(to));
            if let Some(at) = moves.iter().position(|&(to, _)| !is_read(to)) {
                let (to, from) = moves.swap_remove(at);
                self.instructions.push(Instruction::Move(to, from));
                continue;
            }
            self.instructions
                .push(Instruction::Move(self.scratch, Place::Register(first)));
            for (_, from) in moves
                .iter_mut()
                .filter(|other| other.1 == Place::Register(first))
            {
                *from = Place::Register(self.scratch);
            }
        }
    }

    /// Gives out slots. One is used again once its value is dead.
    fn finish(self) -> Allocated {
        let code = self.code;
        let mut ends: Vec<usize> = self
            .uses
            .iter()
            .map(|uses| uses.last().map_or(0, |&last| last as usize))
            .collect();
        for (now, step) in (1..).zip(&code.steps) {
            if let &Step::Repeat(this) = step {
                for one in &code.loops[this].carried {
                    ends[one.value.index()] = ends[one.value.index()].max(now);
                }
            }
        }
        let mut spilt: Vec<usize> = (0..code.values.len())
            .filter(|&n| self.is_spilt[n] && !code.values[n].op.is_in_memory())
            .collect();
        spilt.sort_by_key(|&n| self.defined[n]);
        let mut slots = vec![None; code.values.len()];
        let mut taken = BinaryHeap::<Reverse<(usize, u32)>>::new();
        for n in spilt {
            let is_free = taken
                .peek()
                .is_some_and(|Reverse((end, _))| *end < self.defined[n]);
            let fresh = taken.len() as u32;
            let slot = is_free
                .then(|| taken.pop())
                .flatten()
                .map_or(fresh, |Reverse((_, slot))| slot);
            taken.push(Reverse((ends[n].max(self.defined[n]), slot)));
            slots[n] = Some(slot);
        }
        Allocated {
            instructions: self.instructions,
            slots,
            slot_count: taken.len(),
            scratch: self.scratch,
        }
    }
}
