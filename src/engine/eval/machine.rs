//! The state that running changes.

use super::Tiering;
use super::observer::{Attention, Branch, Cause, Observer, Refused};
use super::spares::Spares;
use super::{Candidates, Stop};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Problem, Span};
use crate::engine::bytecode::{Chunk, Operand, Ref, Reg, Storage};
use crate::lang::ir::Var;
use crate::model::grid::Shared;
use crate::model::position::{Area, Checkpoint, Position};
use crate::model::value::List;
use crate::model::value::Noting;
use crate::model::value::{Packed, Value, Written};

#[derive(Clone)]
pub(crate) struct Machine {
    pub position: Position,
    pub budget: Budget,
    pub observer: Observer,
    /// The two halves of each register. The global variables come first, and then each frame.
    pub(super) words: Vec<i64>,
    pub(super) values: Vec<Value>,
    /// Where a new frame starts.
    pub(super) top: usize,
    pub(super) sets: Vec<Area>,
    /// For each `after` and `score` under way: the position, and the start of the rule, to go back
    /// to.
    pub(super) suspended: Vec<(Checkpoint, Option<u64>)>,
    pub(super) calls: usize,
    pub(super) in_rule: bool,
    /// What runs as a rule is an ending or the like, and no part of a move.
    pub(super) in_formula: bool,
    pub(super) again: bool,
    /// The last `weight` of the body being run, and where it stands.
    pub(super) weight: Option<(u64, Span)>,
    /// Whether `written` is worked out, and what it gave in the body being run.
    pub(super) noting: Noting,
    pub(super) written: Written,
    /// While the endings are tested, who is to move next.
    pub(super) next_mover: Option<u8>,
    /// The states whose old values the body being run has put in the journal.
    pub(super) journalled: Vec<u16>,
    /// Nothing will go back to before the command that is being made.
    pub is_final: bool,
    /// If this is there, candidates are listed in it, and not visited one by one.
    pub(super) candidates: Option<Candidates>,
    pub(super) spares: Spares,
    /// The last long list that a slot went through, and its distinct items.
    pub(super) choices: Option<(Shared<List>, Value)>,
    pub tiering: Tiering,
    #[cfg(feature = "native")]
    pub(super) link: Link,
}

/// What native code shares with the machine while it runs.
#[cfg(feature = "native")]
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// The address of what the functions that it calls back need.
    pub context: usize,
    /// It makes no call once there are so many.
    pub call_limit: usize,
    /// The word that a routine has returned.
    pub result: i64,
}

/// Some code, and where its registers start.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'c> {
    pub chunk: &'c Chunk,
    pub(super) base: usize,
}

impl<'c> Frame<'c> {
    #[inline(always)]
    pub(super) fn end(self) -> usize {
        self.base + self.chunk.registers
    }

    #[inline(always)]
    pub(super) fn borrow<'v>(self, values: &'v [Value], value: Ref) -> &'v Value
    where
        'c: 'v,
    {
        match value.place() {
            Storage::Local(at) => &values[self.base + at],
            Storage::Global(at) => &values[at],
            Storage::Constant(at) => &self.chunk.constants[at],
        }
    }

    /// One value to change, and another to read.
    #[inline(always)]
    pub(super) fn borrow_both<'v>(
        self,
        values: &'v mut [Value],
        changed: Ref,
        read: Ref,
    ) -> (&'v mut Value, &'v Value)
    where
        'c: 'v,
    {
        let index = |value: Ref| match value.place() {
            Storage::Local(at) => Ok(self.base + at),
            Storage::Global(at) => Ok(at),
            Storage::Constant(at) => Err(at),
        };
        match (index(changed), index(read)) {
            (Ok(changed), Err(constant)) => (&mut values[changed], &self.chunk.constants[constant]),
            (Ok(changed), Ok(read)) => values.get_disjoint_mut([changed, read]).map_or_else(
                |_| unreachable!("they differ in type"),
                |[changed, read]| (changed, &*read),
            ),
            (Err(_), _) => unreachable!("no instruction changes a constant"),
        }
    }

    #[inline(always)]
    pub(super) fn borrow_mut(self, values: &mut [Value], value: Ref) -> &mut Value {
        match value.place() {
            Storage::Local(at) => &mut values[self.base + at],
            Storage::Global(at) => &mut values[at],
            Storage::Constant(_) => unreachable!("no instruction changes a constant"),
        }
    }
}

/// The arguments of a built-in.
#[derive(Clone, Copy)]
pub(crate) struct Args<'c> {
    pub frame: Frame<'c>,
    pub refs: &'c [Ref; 3],
}

/// How many global variables there were, and both halves of some.
#[derive(Clone)]
pub(crate) struct SavedGlobals {
    count: usize,
    saved: Vec<(usize, i64, Value)>,
}

/// What [`Machine::end_speculation`] puts back.
pub(crate) struct Speculation(Checkpoint, Attention);

impl Machine {
    pub fn new(budget: Budget) -> Self {
        let (position, observer, words, values, sets, suspended) = Default::default();
        Self {
            position,
            budget,
            observer,
            words,
            values,
            top: 0,
            sets,
            suspended,
            calls: 0,
            in_rule: false,
            in_formula: false,
            again: false,
            weight: None,
            noting: Noting::Nothing,
            written: Written::default(),
            next_mover: None,
            journalled: Vec::new(),
            is_final: false,
            candidates: None,
            spares: Spares::default(),
            choices: None,
            tiering: Tiering::default(),
            #[cfg(feature = "native")]
            link: Link::default(),
        }
    }

    /// A machine in the same position, for another thread of a search.
    pub fn fork(&self, budget: Budget) -> Self {
        self.fork_at(self.position.snapshot(), budget)
    }

    /// A machine with the same variables, in another position.
    pub fn fork_at(&self, position: Position, budget: Budget) -> Self {
        let words = self.words[..self.top].to_vec();
        let values = self.values[..self.top].to_vec();
        Self {
            position,
            words,
            values,
            top: self.top,
            tiering: self.tiering,
            ..Self::new(budget)
        }
    }

    /// Says how many global variables there are. Those beyond are let go.
    pub fn set_globals(&mut self, count: usize) {
        self.words.resize(count.max(self.words.len()), 0);
        self.values
            .resize(count.max(self.values.len()), Value::Nothing);
        self.values[count..self.top.max(count)].fill(Value::Nothing);
        self.top = count;
    }

    /// Between statements of the top level, how many global variables there are.
    pub fn globals(&self) -> usize {
        self.top
    }

    pub fn save_globals(&self, slots: impl Iterator<Item = u32>) -> SavedGlobals {
        let save = |slot: u32| {
            (
                slot as usize,
                self.words[slot as usize],
                self.values[slot as usize].clone(),
            )
        };
        SavedGlobals {
            count: self.top,
            saved: slots.map(save).collect(),
        }
    }

    pub fn restore_globals(&mut self, SavedGlobals { count, saved }: SavedGlobals) {
        self.set_globals(count);
        for (slot, word, value) in saved {
            self.words[slot] = word;
            self.values[slot] = value;
        }
    }

    /// Lets go of global variables that will not be read again.
    pub fn release_globals(&mut self, slots: std::ops::Range<usize>) {
        self.values[slots].fill(Value::Nothing);
    }

    /// A global variable, or one of the frame.
    pub fn variable(&self, var: Var, frame: Option<Frame>) -> Value {
        let at = var.slot as usize + frame.filter(|_| !var.global).map_or(0, |frame| frame.base);
        var.scalar.map_or_else(
            || self.values[at].clone(),
            |kind| kind.boxed(self.words[at]),
        )
    }

    #[inline(always)]
    pub fn word<T: Packed>(&self, frame: Frame, register: Reg) -> T {
        T::unpack(self.words[frame.base + register as usize])
    }

    #[inline(always)]
    pub fn operand<T: Packed>(&self, frame: Frame, operand: Operand) -> T {
        match operand {
            Operand::Register(register) => self.word(frame, register),
            Operand::Constant(word) => T::unpack(word),
        }
    }

    /// The `n`th argument, which is a scalar.
    #[inline(always)]
    pub fn argument<T: Packed>(&self, args: Args, n: usize) -> T {
        T::unpack(self.words[args.frame.base + args.refs[n].register()])
    }

    #[inline(always)]
    pub fn value<'v>(&'v self, frame: Frame<'v>, value: Ref) -> &'v Value {
        frame.borrow(&self.values, value)
    }

    #[inline(always)]
    pub(super) fn take(&mut self, frame: Frame, register: Reg) -> Value {
        std::mem::take(&mut self.values[frame.base + register as usize])
    }

    #[inline(always)]
    pub fn give_word(&mut self, frame: Frame, register: Reg, word: i64) {
        self.words[frame.base + register as usize] = word;
    }

    /// Puts a result in both halves of a register, since the code may have been checked while its
    /// type was unknown.
    #[inline(always)]
    pub fn give(&mut self, frame: Frame, register: Reg, result: Value) {
        let at = frame.base + register as usize;
        match result.scalar() {
            Some(kind) => {
                self.words[at] = result.word();
                self.values[at].replace_with_word(kind, result.word());
                std::mem::forget(result);
            }
            None => self.values[at].replace(result),
        }
    }

    #[inline(always)]
    pub(super) fn make_room(&mut self, registers: usize) -> Result<(), Problem> {
        if registers > self.words.len() {
            self.add_registers(registers)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn add_registers(&mut self, registers: usize) -> Result<(), Problem> {
        let more = registers - self.words.len() + 64;
        self.budget.grow(&mut self.words, more)?;
        self.budget.grow(&mut self.values, more)?;
        self.words.resize(registers + 64, 0);
        self.values.resize(registers + 64, Value::Nothing);
        Ok(())
    }

    /// Lets go of the values of a frame that has ended.
    #[inline(always)]
    pub(super) fn release(&mut self, frame: Frame) {
        for at in frame.chunk.holding.clone() {
            self.spares
                .replace(&mut self.values[frame.base + at], Value::Nothing);
        }
    }

    #[inline]
    pub(super) fn refuse(&mut self, cause: impl FnOnce() -> Cause, span: Span) -> Stop {
        if self.notes_refusals() {
            let cause = cause();
            self.observer.record(span, Branch::Refused(cause.code()));
            self.observer.refused = Some(Refused { cause, span });
        }
        Stop::Refused
    }

    #[inline(always)]
    pub(super) fn notes_refusals(&self) -> bool {
        self.shows_refusals() || self.observer.is_covering()
    }

    /// Whether a refusal now would be put into words.
    #[inline(always)]
    pub(super) fn shows_refusals(&self) -> bool {
        self.observer.is_explaining() || !self.in_rule
    }

    #[inline]
    pub fn begin_speculation(&mut self) -> Speculation {
        Speculation(
            self.position.checkpoint(),
            self.observer.attend(Attention::None),
        )
    }

    #[inline]
    pub fn end_speculation(&mut self, Speculation(checkpoint, attention): Speculation) {
        self.position.rewind(checkpoint);
        self.observer.attend(attention);
    }
}
