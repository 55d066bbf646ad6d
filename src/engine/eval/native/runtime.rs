//! The way into native code, and the functions that it calls back.
//!
//! Each of those is given the machine that [`enter`] was, and chunks that the code was compiled
//! from, which live as long as it suits the world. A frame is named by the bytes of words before
//! it.

#![allow(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};

use cranelift_jit::JITModule;

use super::super::dispatch::{Exit, placed};
use super::super::tiering::Ahead;
use super::super::{Eval, Evaluator, Frame, Machine, Stop, TopLevel, step};
use super::plan::MOST_INLINED;
use crate::base::{budget, limits};
use crate::engine::bytecode::{Chunk, Op, Version};
use crate::engine::world::World;
use crate::model::grid::CellSet;
use crate::model::position::Area;
use crate::model::value::Value;

/// What a routine gives, if not the place where bytecode is to go on: it has returned the machine's
/// `result`; or, less the place where that happened, it has stopped.
pub(super) const RETURNED: i64 = -1;
pub(super) const STOPPED: i64 = -2;
/// What a function here gives, if not 0.
pub(super) const JUMPS: i64 = 1;
pub(super) const FAILS: i64 = 2;

/// So many calls may go on the native stack before bytecode makes one, and sees to more room.
const MOST_CALLS: usize = 128;

struct Context<'c> {
    world: &'c World,
    top: &'c mut dyn TopLevel,
    stop: Option<Stop>,
    /// A panic cannot unwind through native code, so it is carried past.
    panic: Option<Box<dyn Any + Send>>,
}

/// The version must suit the world, the board and the frame's chunk, and have an entry at the
/// place.
#[inline(always)]
pub(in crate::engine::eval) fn enter(
    version: &Version,
    world: &World,
    machine: &mut Machine,
    top: &mut dyn TopLevel,
    frame: Frame,
    place: usize,
) -> Ahead {
    let most_calls = limits::CALL_DEPTH.most - MOST_INLINED;
    if machine.calls > most_calls
        || machine
            .make_room(version.globals.max(frame.end() + version.slack))
            .is_err()
    {
        return Ahead::Reached(place);
    }
    assert!(machine.words.len() == machine.values.len());
    let mut context = Context {
        world,
        top,
        stop: None,
        panic: None,
    };
    let outer = machine.link;
    machine.link.context = std::ptr::from_mut(&mut context).expose_provenance();
    machine.link.call_limit = most_calls.min(machine.calls + MOST_CALLS);
    // SAFETY: the address is of a routine with this signature, which the version keeps alive. It
    // stays within the registers that were checked above, and checks all else before it reads or
    // writes.
    let status = unsafe {
        let routine: extern "C" fn(*mut Machine, usize, usize) -> i64 =
            std::mem::transmute(std::ptr::with_exposed_provenance::<u8>(version.address));
        routine(machine, 8 * frame.base, place)
    };
    let result = std::mem::replace(&mut machine.link, outer).result;
    match status {
        0.. => Ahead::Reached(status as usize),
        RETURNED => {
            // It holds nothing.
            std::mem::forget(context);
            Ahead::Returned(result)
        }
        _ => Ahead::Stopped(context.take_stop(), (STOPPED - status) as usize),
    }
}

impl Context<'_> {
    fn take_stop(&mut self) -> Stop {
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
        self.stop
            .take()
            .unwrap_or_else(|| unreachable!("native code stops only when it is told to"))
    }
}

#[inline(always)]
fn in_context(
    machine: &mut Machine,
    work: impl FnOnce(&mut Context, &mut Machine) -> Eval<i64>,
) -> i64 {
    // SAFETY: only native code calls back, and the innermost `enter` has lent its context to that.
    let context =
        unsafe { &mut *std::ptr::with_exposed_provenance_mut::<Context>(machine.link.context) };
    match catch_unwind(AssertUnwindSafe(
        #[inline(always)]
        || work(context, machine),
    )) {
        Ok(Ok(status)) => return status,
        Ok(Err(stop)) => context.stop = Some(stop),
        Err(panic) => context.panic = Some(panic),
    }
    FAILS
}

pub(super) extern "C" fn step(
    machine: &mut Machine,
    chunk: &Chunk,
    offset: usize,
    place: usize,
) -> i64 {
    in_context(
        machine,
        #[inline(always)]
        |context, machine| {
            let jump = step::step(
                context.world,
                machine,
                context.top,
                Frame {
                    chunk,
                    base: offset / 8,
                },
                place,
            )?;
            Ok(if jump.is_some() { JUMPS } else { 0 })
        },
    )
}

// These are as `step`, for instructions that do little but call on, and so need none of its stack.

pub(super) extern "C" fn make(
    machine: &mut Machine,
    chunk: &Chunk,
    offset: usize,
    command: usize,
) -> i64 {
    in_context(
        machine,
        #[inline(always)]
        |context, machine| {
            let frame = Frame {
                chunk,
                base: offset / 8,
            };
            step::make(context.world, machine, context.top, frame, command as u32).map(|()| 0)
        },
    )
}

pub(super) extern "C" fn ask(
    machine: &mut Machine,
    chunk: &Chunk,
    offset: usize,
    request: usize,
    place: usize,
) -> i64 {
    in_context(
        machine,
        #[inline(always)]
        |context, machine| {
            let frame = Frame {
                chunk,
                base: offset / 8,
            };
            step::ask(
                context.world,
                machine,
                context.top,
                frame,
                request as u32,
                place,
            )
            .map(|()| 0)
        },
    )
}

/// Refuses the move, unless anyone will want to know why.
pub(super) extern "C" fn refuse(machine: &mut Machine) -> i64 {
    in_context(machine, |_, machine| {
        if machine.notes_refusals() {
            Ok(0)
        } else {
            Err(Stop::Refused)
        }
    })
}

/// Gives [`JUMPS`] if candidates are not being listed, so that this one is to be visited.
pub(super) extern "C" fn add_candidate(machine: &mut Machine, chunk: &Chunk, offset: usize) -> i64 {
    in_context(machine, |_, machine| {
        let frame = Frame {
            chunk,
            base: offset / 8,
        };
        let Some(candidates) = &mut machine.candidates else {
            return Ok(JUMPS);
        };
        candidates.add(
            frame,
            &machine.words,
            &machine.values,
            None,
            &mut machine.budget,
        )?;
        Ok(0)
    })
}

/// Ends a call whose routine gave a status other than [`RETURNED`].
pub(super) extern "C" fn finish_call(
    machine: &mut Machine,
    chunk: &Chunk,
    offset: usize,
    place: usize,
    status: i64,
) -> i64 {
    in_context(machine, |context, machine| {
        let Op::Call { function, args, to } = chunk.ops[place] else {
            unreachable!("only a call is finished")
        };
        let base = offset / 8;
        let callee = Frame {
            chunk: &context.world.functions[function as usize].code,
            base: base + args as usize,
        };
        let exit = match usize::try_from(status) {
            Ok(place) if let Op::ReturnValue { from } = callee.chunk.ops[place] => {
                Ok(Exit::Gave(from))
            }
            Ok(place) => budget::deeper(|| {
                Evaluator::new(context.world, machine, context.top).run(callee, place as u32)
            }),
            Err(_) => Err(placed(
                context.take_stop(),
                callee.chunk,
                (STOPPED - status) as usize,
            )),
        };
        let value = if let Ok(Exit::Gave(from)) = exit {
            Some(machine.take(callee, from))
        } else {
            None
        };
        machine.release(callee);

        match value {
            Some(value) => machine.values[base + to as usize].replace(value),
            None => machine.words[base + to as usize] = exit?.word(),
        }
        Ok(0)
    })
}

pub(super) extern "C" fn release(machine: &mut Machine, chunk: &Chunk, offset: usize) {
    machine.release(Frame {
        chunk,
        base: offset / 8,
    });
}

#[repr(C)]
struct Halves(u64, *mut u8);

/// Of a value that has been taken from its place.
pub(super) unsafe extern "C" fn drop_value(machine: &mut Machine, tag: u64, pointer: *mut u8) {
    // SAFETY: these are the two words of a shared value, which nothing else now owns.
    machine
        .spares
        .keep(unsafe { std::mem::transmute::<Halves, Value>(Halves(tag, pointer)) });
}

/// The pointer of a new tuple, whose parts own nothing and may be written over.
pub(super) extern "C" fn blank_tuple(machine: &mut Machine, count: usize) -> *mut u8 {
    let tuple = Value::Tuple(machine.spares.blank_tuple(count));
    // SAFETY: these are the two words of a shared value, which the caller now owns.
    unsafe { std::mem::transmute::<Value, Halves>(tuple) }.1
}

pub(super) extern "C" fn new_list(machine: &mut Machine, to: usize) {
    machine.values[to / 8].replace(machine.spares.list());
}

/// A set of a small board.
type Words = [u64; CellSet::INLINE_WORDS];

pub(super) extern "C" fn push_set(machine: &mut Machine, words: &Words) {
    machine.sets.push(Area::Set(CellSet::of_small(
        machine.position.geometry(),
        *words,
    )));
}

pub(super) extern "C" fn pop_set(machine: &mut Machine, words: &mut Words) {
    *words = machine
        .pop_set()
        .as_set(&machine.position)
        .small_words()
        .copied()
        .unwrap_or_default();
}

/// `to` is a register, named as a frame is.
pub(super) extern "C" fn store_set(machine: &mut Machine, to: usize, words: &Words) {
    let set = CellSet::of_small(machine.position.geometry(), *words);
    machine.values[to / 8].replace(Value::Cells(machine.spares.set(set)));
}

/// A version's code, and the tables that it points to.
pub(super) struct Memory {
    module: Mutex<Option<JITModule>>,
    tables: Vec<Box<[i64]>>,
}

impl Memory {
    pub fn new(module: JITModule) -> Self {
        Self {
            module: Mutex::new(Some(module)),
            tables: Vec::new(),
        }
    }

    pub fn parts(&mut self) -> (&mut JITModule, &mut Vec<Box<[i64]>>) {
        let module = self
            .module
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .as_mut();
        (
            module.unwrap_or_else(|| unreachable!("it is there until it is dropped")),
            &mut self.tables,
        )
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self
            .module
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
        {
            // SAFETY: the code runs only while `enter` borrows the version that owns this.
            unsafe { module.free_memory() };
        }
    }
}
