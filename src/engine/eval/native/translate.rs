//! Translates one chunk, an instruction at a time.
//!
//! Outside a tight loop every word is written to its register at once, so nothing has to be saved
//! before a call or before leaving. Within a run of instructions that nothing jumps into, it is not
//! read back.

use std::mem::offset_of;

use cranelift_codegen::ir::{Block, Function, StackSlot, Value, types::I64};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use foldhash::HashMap;

use super::super::Machine;
use super::builder::{Address, Builder, Word};
use super::layout::{Layout, VALUE};
use super::loops::{TightLoops, ends};
use super::plan::{MOST_INLINED, Plan, Routine, runs_code};
use super::runtime;
use crate::engine::bytecode::{Op, Ref, Reg, Storage};
use crate::engine::world::World;
use crate::model::grid::Geometry;

/// What the routines that are compiled together share.
pub(super) struct Unit<'u> {
    pub world: &'u World,
    pub plan: &'u Plan<'u>,
    /// Without one, all that reads the board is called back.
    pub geometry: Option<Geometry>,
    pub layout: &'u Layout,
    pub functions: &'u [FuncId],
}

/// What the code of an instruction ends in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    GoesOn,
    Ends,
}

/// A routine whose code is being put in the place of a call of it.
#[derive(Clone, Copy)]
pub(super) struct Inlined {
    /// Where it goes with its result, and with any other status.
    pub returned: Block,
    pub unfinished: Block,
}

/// How the routine being translated lies in the one that is really called.
#[derive(Clone, Copy)]
pub(super) struct Nesting {
    pub inlined: Option<Inlined>,
    /// How many inlined calls it is inside. The machine does not count those.
    pub depth: usize,
    /// How many more there may be.
    pub levels: usize,
    /// The register at which its frame starts.
    pub first: Reg,
}

pub(super) struct Translator<'t> {
    pub nesting: Nesting,
    pub b: Builder<'t>,
    pub unit: &'t Unit<'t>,
    pub routine: &'t Routine<'t>,
    pub module: &'t mut JITModule,
    tables: &'t mut Vec<Box<[i64]>>,
    /// Of the instruction being translated.
    pub place: usize,
    pub machine: Address,
    /// The bytes of words before those of the outermost frame.
    offset: Value,
    /// Where the frame's words are. They move when room is made for more.
    words: Variable,
    labels: Vec<Option<Block>>,
    pub loops: TightLoops,
    known: HashMap<Reg, Word>,
    values: Option<Value>,
    /// The top of the stack of sets, which the machine has not been given.
    pub sets: Vec<StackSlot>,
    pub spare_sets: Vec<StackSlot>,
    /// This instruction's way out to bytecode, and its way to `step`, once they are needed.
    exit: Option<Block>,
    slow: Option<Block>,
    /// Blocks that are yet to be filled: each gives the machine some sets, and ends with a status.
    exits: Vec<(Block, Vec<StackSlot>, i64)>,
}

impl<'t> Translator<'t> {
    pub fn translate(
        unit: &'t Unit,
        routine: &'t Routine,
        module: &'t mut JITModule,
        tables: &'t mut Vec<Box<[i64]>>,
        function: &'t mut Function,
        scratch: &'t mut FunctionBuilderContext,
    ) {
        let mut b = Builder::new(FunctionBuilder::new(function, scratch));
        let start = b.block();
        b.inner.append_block_params_for_function_params(start);
        b.resume(start);
        let &[machine, offset, entry] = b.inner.block_params(start) else {
            unreachable!("a routine takes three words")
        };
        let mut this = Self {
            labels: routine
                .labels
                .iter()
                .zip(&routine.entries)
                .map(|(label, entry)| (label | entry).then(|| b.block()))
                .collect(),
            nesting: Nesting {
                inlined: None,
                depth: 0,
                levels: MOST_INLINED,
                first: 0,
            },
            words: b.inner.declare_var(I64),
            b,
            unit,
            routine,
            module,
            tables,
            place: 0,
            machine: Address(machine, 0),
            offset,
            loops: TightLoops::default(),
            known: HashMap::default(),
            values: None,
            sets: Vec::new(),
            spare_sets: Vec::new(),
            exit: None,
            slow: None,
            exits: Vec::new(),
        };
        this.find_words();
        this.loops = this.find_tight_loops(routine);
        this.enter(entry);
        this.body(Flow::Ends);
        this.b.inner.seal_all_blocks();
        this.b.inner.finalize(this.module.target_config());
    }

    fn enter(&mut self, entry: Value) {
        let start = self.label(0);
        let others: Vec<usize> = (1..self.labels.len())
            .filter(|&place| self.routine.entries[place])
            .collect();
        if others.is_empty() {
            return self.b.jump(start);
        }
        self.b.jump_unless(entry, start);
        let mut switch = Switch::new();
        for place in others {
            switch.set_entry(place as u128, self.label(place as u32));
        }
        switch.emit(&mut self.b.inner, entry, start);
    }

    /// Translates a routine here, as part of the present one.
    pub fn inline(&mut self, routine: &'t Routine, nesting: Nesting) {
        let labels = routine
            .labels
            .iter()
            .map(|&is_label| is_label.then(|| self.b.block()))
            .collect();
        let outer = (self.routine, self.nesting, self.place);
        let outer_labels = std::mem::replace(&mut self.labels, labels);
        let outer_exits = std::mem::take(&mut self.exits);
        let loops = self.find_tight_loops(routine);
        let outer_loops = std::mem::replace(&mut self.loops, loops);
        self.routine = routine;
        self.nesting = nesting;
        self.body(Flow::GoesOn);
        (self.routine, self.nesting, self.place) = outer;
        self.labels = outer_labels;
        self.loops = outer_loops;
        self.exits = outer_exits;
        self.exit = None;
    }

    /// Ends the routine with a status other than that it has returned.
    pub fn give(&mut self, status: i64) {
        let status = self.b.value(status);
        match self.nesting.inlined {
            Some(inlined) => self.b.jump_with(inlined.unfinished, status),
            None => self.b.give(status),
        }
    }

    fn body(&mut self, mut flow: Flow) {
        for (place, &op) in self.routine.chunk.ops.iter().enumerate() {
            self.place = place;
            if let Some(label) = self.labels[place] {
                if flow == Flow::GoesOn {
                    self.hand_over_sets();
                    let way = self.label(place as u32);
                    self.b.jump(way);
                }
                self.b.resume(label);
                self.loops.present = self.loops.at(place);
                self.sets.clear();
                self.forget_all();
            } else if flow == Flow::Ends {
                continue;
            }
            self.exit = None;
            self.go_into(self.loops.at(place).filter(|_| !ends(op)));
            flow = self.control(op).unwrap_or_else(|| {
                let short_form = self
                    .on_words(op)
                    .or_else(|| self.on_values(op))
                    .or_else(|| self.on_board(op))
                    .or_else(|| self.on_sets(op));
                if short_form.is_none() {
                    self.step();
                }
                Flow::GoesOn
            });
            if let Some(slow) = self.slow.take() {
                let rest = self.b.block();
                self.b.jump(rest);
                self.b.resume(slow);
                self.step();
                self.b.jump(rest);
                self.b.resume(rest);
                self.forget_all();
            }
        }
        self.fill_crossings();
        for (block, sets, status) in std::mem::take(&mut self.exits) {
            self.b.resume(block);
            self.sets = sets;
            self.hand_over_sets();
            self.give(status);
        }
        // The same set may have been handed over on several ways out.
        self.spare_sets.sort_unstable();
        self.spare_sets.dedup();
        self.sets.clear();
    }

    /// Has the machine carry out this instruction.
    pub fn step(&mut self) {
        let op = self.routine.chunk.ops[self.place];
        let runs_code = runs_code(op);
        if runs_code || op.target().is_some() || op.uses_sets() {
            self.hand_over_sets();
        }
        let status = self.call_step();
        if let Some(target) = op.target() {
            let target = self.label(target);
            self.b.jump_if(status, target);
        }
        if runs_code {
            self.find_words();
            self.check_board();
        }
    }

    /// The same, with no thought for jumps or sets.
    pub fn call_step(&mut self) -> Value {
        let tight = self.go_into(None);
        let place = Word::Known(self.place as i64);
        let status = match self.routine.chunk.ops[self.place] {
            Op::Make { command } => {
                self.call_back(runtime::make as _, &[Word::Known(command.into())])
            }
            Op::Request { request } => {
                self.call_back(runtime::ask as _, &[Word::Known(request.into()), place])
            }
            _ => self.call_back(runtime::step as _, &[place]),
        };
        self.go_into(tight);
        self.forget_all();
        status
    }

    /// Calls a function with the machine, the frame and more. Stops if it fails.
    pub fn call_back(&mut self, function: *const (), more: &[Word]) -> Value {
        let status = self.call_in_frame(function, more);
        self.stop_if_failed(status)
    }

    pub fn call_in_frame(&mut self, function: *const (), more: &[Word]) -> Value {
        let chunk = self.b.address(self.routine.chunk).0;
        let frame = [self.machine.0, chunk, self.offset_of(0)].map(Word::from);
        self.forget();
        self.b.call(function, &[&frame, more].concat())
    }

    /// The bytes of words before a register's, by which those functions are told of it.
    pub fn offset_of(&mut self, register: Reg) -> Value {
        self.b
            .add(self.offset, 8 * i64::from(self.nesting.first + register))
    }

    pub fn stop_if_failed(&mut self, status: Value) -> Value {
        let fails = self.b.equal(status, runtime::FAILS);
        let stopped = self.b.cold_block();
        self.exits
            .push((stopped, Vec::new(), runtime::STOPPED - self.place as i64));
        self.b.jump_if(fails, stopped);
        status
    }

    /// After other code has run, which may have replaced the board.
    pub fn check_board(&mut self) {
        if let Some(geometry) = self.unit.geometry {
            let is_same = self.is_geometry(
                self.position(crate::model::position::offsets::GEOMETRY),
                geometry,
            );
            let exit = self.exit_to(self.place + 1);
            self.b.jump_unless(is_same, exit);
        }
    }

    /// Lets go of all that would have to be kept over a call.
    pub fn forget(&mut self) {
        self.known.retain(|_, word| matches!(word, Word::Known(_)));
        self.values = None;
    }

    pub fn forget_all(&mut self) {
        self.known.clear();
        self.values = None;
    }

    pub fn find_words(&mut self) {
        let all = self.elements(self.machine.plus(offset_of!(Machine, words)));
        let own = self.b.add(all.0, self.offset);
        self.b.inner.def_var(self.words, own);
    }

    pub fn is_label(&self, place: usize) -> bool {
        self.labels[place].is_some()
    }

    /// The code of a place, or else a way out to bytecode there.
    pub fn label(&mut self, place: u32) -> Block {
        let place = place as usize;
        match self.labels[place] {
            Some(label) => self.way_to(label, self.loops.at(place), place),
            None => self.exit_to(place),
        }
    }

    fn exit_to(&mut self, place: usize) -> Block {
        let block = self.b.cold_block();
        self.exits.push((block, self.sets.clone(), place as i64));
        self.way_to(block, None, place)
    }

    /// Has bytecode carry out this instruction, which must not yet have changed anything.
    pub fn exit(&mut self) -> Block {
        let exit = self.exit.unwrap_or_else(|| self.exit_to(self.place));
        *self.exit.insert(exit)
    }

    /// Leaves unless the condition holds. For what is rare.
    pub fn require(&mut self, condition: Value) {
        let exit = self.exit();
        self.b.jump_unless(condition, exit);
    }

    /// Calls `step` in place of the rest of the short form, unless the condition holds. For what
    /// may be common.
    pub fn expect(&mut self, condition: Value) {
        let slow = *self.slow.get_or_insert_with(|| self.b.cold_block());
        self.b.jump_unless(condition, slow);
    }

    pub fn word_address(&mut self, register: Reg) -> Address {
        Address(self.b.inner.use_var(self.words), 0).plus(8 * (self.nesting.first + register))
    }

    pub fn word(&mut self, register: Reg) -> Value {
        let word = self
            .known
            .get(&(self.nesting.first + register))
            .copied()
            .unwrap_or_else(|| {
                if let Some(variable) = self.variable(register, false) {
                    return self.b.inner.use_var(variable).into();
                }
                let address = self.word_address(register);
                self.b.load(address).into()
            });
        self.known.insert(self.nesting.first + register, word);
        self.b.value(word)
    }

    pub fn constant(&self, register: Reg) -> Option<i64> {
        if let Some(&Word::Known(word)) = self.known.get(&(self.nesting.first + register)) {
            Some(word)
        } else {
            None
        }
    }

    pub fn set_word(&mut self, register: Reg, word: impl Into<Word> + Copy) {
        if let Some(variable) = self.variable(register, true) {
            let word = self.b.value(word);
            self.b.inner.def_var(variable, word);
        } else {
            let address = self.word_address(register);
            self.b.store(address, word);
        }
        self.known
            .insert(self.nesting.first + register, word.into());
    }

    pub fn set_truth(&mut self, register: Reg, condition: Value) {
        let word = self.b.widen(condition);
        self.set_word(register, word);
    }

    /// Of one of a row of registers, from 0, which may then be written to.
    pub fn in_row(&mut self, first: Reg, room: u8, at: Value) -> Address {
        let start = self.nesting.first + first;
        self.known
            .retain(|register, _| !(start..start + u32::from(room)).contains(register));
        let first = self.word_address(first);
        self.b.item(first, at, 8)
    }

    pub fn value(&mut self, value: Ref) -> Address {
        let all = self.machine.plus(offset_of!(Machine, values));
        match value.place() {
            Storage::Local(at) => {
                let own = self.values.unwrap_or_else(|| {
                    let all = self.elements(all);
                    self.b.item(all, self.offset, VALUE / 8).0
                });
                Address(*self.values.insert(own), 0)
                    .plus(VALUE * (at as i64 + i64::from(self.nesting.first)))
            }
            Storage::Global(at) => {
                assert!(
                    at < self.unit.plan.globals,
                    "the plan has missed a global variable"
                );
                self.elements(all).plus(VALUE * at as i64)
            }
            Storage::Constant(at) => self.b.address(&self.routine.chunk.constants[at]),
        }
    }

    /// Of a `Vec`.
    pub fn elements(&mut self, vector: Address) -> Address {
        self.b.follow(vector.plus(self.unit.layout.pointer))
    }

    pub fn length(&mut self, vector: Address) -> Value {
        self.b.load(vector.plus(self.unit.layout.length))
    }

    /// One of a `Vec`, whose elements take so many bytes. Leaves if there is none.
    pub fn element(
        &mut self,
        vector: Address,
        index: impl Into<Word> + Copy,
        size: i64,
    ) -> Address {
        let length = self.length(vector);
        let is_there = self.b.below(index, length);
        self.require(is_there);
        let first = self.elements(vector);
        self.b.item(first, index, size)
    }

    pub fn position(&self, field: usize) -> Address {
        self.machine.plus(offset_of!(Machine, position) + field)
    }

    /// Words that last as long as the code.
    pub fn table(&mut self, words: impl IntoIterator<Item = i64>) -> Address {
        let words: Box<[i64]> = words.into_iter().collect();
        let at = self
            .tables
            .iter()
            .position(|known| *known == words)
            .unwrap_or_else(|| {
                self.tables.push(words);
                self.tables.len() - 1
            });
        self.b.address(self.tables[at].as_ptr())
    }
}
