//! A program as vector instructions, for x86-64 with AVX2 or AVX-512. Cranelift has no vectors of
//! that size.
//!
//! 1. `trace` runs the program on values that only note what is done to them. `builder` folds
//!    and shares those, so a word that is always zero costs nothing, and a bool costs one.
//! 2. `passes` drops what is not needed, and joins bitwise operations.
//! 3. `allocate` gives the values the processor's registers.
//! 4. `x86` writes the bytes, which go through the lanes a vector at a time.
#![allow(unsafe_code)]

mod allocate;
mod builder;
mod code;
mod passes;
mod tables;
#[cfg(test)]
mod tests;
mod trace;
mod traced;
mod x86;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use memmap2::{Mmap, MmapMut};

use super::{Bits, Isa, Program};
use code::Shape;

/// So many runs take about as long as compiling. Tests want to see the machine code.
const WARM_UP: u32 = if cfg!(test) { 0 } else { 24 };

/// The position, the registers, the spare room and the lanes. Says whether its loops ended.
type Entry = unsafe extern "sysv64" fn(*const u64, *mut u64, *mut u64, u64) -> bool;

struct Native {
    memory: Mmap,
    /// How many vectors of spare room it needs.
    spare: usize,
}

/// A program's machine code, which all threads share. A copy of a program has none.
#[derive(Default)]
pub(super) struct Versions {
    runs: AtomicU32,
    known: Mutex<Vec<(Shape, Option<Arc<Native>>)>>,
}

impl Clone for Versions {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Versions {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Versions").finish_non_exhaustive()
    }
}

impl Versions {
    /// `None` if the program is too long, or the system gives no memory that can be run.
    fn get(&self, program: &Program, shape: Shape) -> Option<Arc<Native>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, native)) = known.iter().find(|version| version.0 == shape) {
            return native.clone();
        }
        let native = compile(program, shape).map(Arc::new);
        known.push((shape, native.clone()));
        native
    }
}

fn compile(program: &Program, shape: Shape) -> Option<Native> {
    let mut code = trace::trace(program, shape)?;
    passes::drop_unused(&mut code);
    if shape.is_avx512() {
        passes::join_logic(&mut code);
    }
    passes::drop_unused(&mut code);
    let allocated = allocate::allocate(&code);
    let bytes = x86::assemble(&code, &allocated);
    let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
    memory.copy_from_slice(&bytes);
    Some(Native {
        memory: memory.make_exec().ok()?,
        spare: x86::RESERVED + allocated.slot_count,
    })
}

/// How one runner runs its program.
#[derive(Default)]
pub(super) struct Tier(Stage);

#[derive(Default)]
enum Stage {
    #[default]
    WarmingUp,
    Interpreted,
    Native(Arc<Native>, Vec<Bits<1, 8>>),
}

impl Tier {
    /// Says whether it has run to its end. If not, the program is to be interpreted. It is always
    /// given the same one, and the same registers.
    #[inline(always)]
    pub fn run<const W: usize, const L: usize>(
        &mut self,
        program: &Program,
        isa: Isa,
        position: &[Bits<W, L>],
        registers: &mut [Bits<W, L>],
        lanes: u64,
    ) -> bool {
        const { assert!(L.is_multiple_of(8) && L <= 64) };
        if let Stage::WarmingUp = self.0 {
            self.warm_up(program, isa, W, L);
            if let Stage::Native(..) = self.0 {
                // The code never writes a word that is always zero.
                registers[..position.len()].fill(Bits::ZERO);
                for register in program
                    .code
                    .iter()
                    .flat_map(|instruction| trace::written(program, instruction))
                {
                    registers[register] = Bits::ZERO;
                }
            }
        }
        let Stage::Native(native, spare) = &mut self.0 else {
            return false;
        };
        assert!(
            registers.len() == program.registers && [0, program.position].contains(&position.len())
        );
        let registers = registers.as_mut_ptr().cast::<u64>();
        let position = if position.is_empty() {
            registers
        } else {
            position.as_ptr().cast()
        };
        // SAFETY: the code starts with such a function, and uses only instructions that `Isa` saw.
        // It was made for registers of this size, of which it touches only the program's, in those
        // lanes. It masks every index into its tables.
        let has_ended = unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(native.memory.as_ptr());
            entry(
                position,
                registers,
                spare.as_mut_ptr().cast(),
                lanes & (!0 >> (64 - L)),
            )
        };
        // It counts the rounds of a whole vector, so only the interpreter can say whether one lane
        // has had too many. That will use the registers.
        if !has_ended {
            self.0 = Stage::WarmingUp;
        }
        has_ended
    }

    #[cold]
    fn warm_up(&mut self, program: &Program, isa: Isa, words: usize, lanes: usize) {
        let Some(vector) = isa.vector() else {
            self.0 = Stage::Interpreted;
            return;
        };
        let count = |runs: u32| WARM_UP.checked_sub(runs + 1).map(|_| runs + 1);
        if program
            .native
            .runs
            .fetch_update(Relaxed, Relaxed, count)
            .is_ok()
        {
            return;
        }
        self.0 = match program.native.get(
            program,
            Shape {
                words,
                lanes,
                vector,
            },
        ) {
            Some(native) => {
                let spare = vec![Bits::ZERO; native.spare];
                Stage::Native(native, spare)
            }
            None => Stage::Interpreted,
        };
    }
}
