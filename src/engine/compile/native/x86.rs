//! Writes instructions as the bytes of x86-64, with the VEX prefix for AVX2 and EVEX for AVX-512.
//!
//! The function's arguments stay where System V puts them, and the data follows the code.

use foldhash::HashMap;

use super::allocate::{Allocated, Instruction, Place};
use super::code::{Code, Op};
use crate::engine::compile::bits::in_turn;
use crate::engine::compile::vm::MOST_ROUNDS;
use crate::lang::ir::Arithmetic;

/// The first vectors of the spare room are the two operands of a call, and the lanes in use.
pub(super) const RESERVED: usize = 3;
const IN_USE: usize = 2 * 64;

// The general registers that hold addresses. `rcx` has the lanes, and `r8` the rounds left.
const DATA: u8 = 0;
const SPARE: u8 = 2;
const OWN: u8 = 6;
const POSITION: u8 = 7;

// The mask registers.
const COMPARED: u8 = 1;
const LANES: u8 = 7;

/// The map, the implied prefix, the W bit, and the byte.
#[derive(Clone, Copy)]
struct Opcode(u8, u8, u8, u8);

const LOAD: Opcode = Opcode(1, 1, 1, 0x6f);
const STORE: Opcode = Opcode(1, 1, 1, 0x7f);
const AND: Opcode = Opcode(1, 1, 1, 0xdb);
const SHIFT: Opcode = Opcode(1, 1, 1, 0x73);
const EQUAL: Opcode = Opcode(2, 1, 1, 0x29);
const TEST_EACH: Opcode = Opcode(2, 1, 1, 0x27);
const FROM_MASK: Opcode = Opcode(2, 2, 1, 0x38);
const TEST: Opcode = Opcode(2, 1, 0, 0x17);

const JUMP: &[u8] = &[0xe9];
const JUMP_IF_ZERO: &[u8] = &[0x0f, 0x84];
const JUMP_UNLESS_ZERO: &[u8] = &[0x0f, 0x85];
const ZERO_UPPER: &[u8] = &[0xc5, 0xf8, 0x77];

#[derive(Clone, Copy)]
enum Operand {
    Register(u8),
    /// A general register, and an offset.
    Vector(u8, usize),
    /// Of the data: one word for every lane.
    Broadcast(usize),
    /// Of the data: a table, and a register of indices.
    Gathered(usize, u8),
}

struct Assembler<'c> {
    code: &'c Code,
    allocated: &'c Allocated,
    is_avx512: bool,
    bytes: Vec<u8>,
    data: Vec<u64>,
    constants: HashMap<u64, usize>,
    /// The places of jumps that have yet to land, and the heads of loops.
    pending: Vec<usize>,
    failures: Vec<usize>,
}

extern "sysv64" fn divide(operands: &mut [[u64; 8]; 2]) {
    operands[0] = in_turn(Arithmetic::Divide, &operands[0], &operands[1]).map(|n| n as u64);
}

extern "sysv64" fn remainder(operands: &mut [[u64; 8]; 2]) {
    operands[0] = in_turn(Arithmetic::Remainder, &operands[0], &operands[1]).map(|n| n as u64);
}

pub(super) fn assemble(code: &Code, allocated: &Allocated) -> Vec<u8> {
    let mut assembler = Assembler {
        code,
        allocated,
        is_avx512: code.shape.is_avx512(),
        bytes: Vec::new(),
        data: code.data.clone(),
        constants: HashMap::default(),
        pending: Vec::new(),
        failures: Vec::new(),
    };
    assembler.function();
    assembler.bytes
}

impl Assembler<'_> {
    fn put(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// An instruction that ends in a distance. Gives its end.
    fn jump(&mut self, opcode: &[u8]) -> usize {
        self.put(opcode);
        self.put(&[0; 4]);
        self.bytes.len()
    }

    fn aim(&mut self, jump: usize, target: usize) {
        self.bytes[jump - 4..jump].copy_from_slice(&(target as i32 - jump as i32).to_le_bytes());
    }

    fn land(&mut self, jump: usize) {
        self.aim(jump, self.bytes.len());
    }

    fn function(&mut self) {
        let vector = self.code.shape.vector as u8;
        let data = self.jump(&[0x48, 0x8d, 0x05]); // lea rax, [rip + data]
        let top = self.bytes.len();
        self.put(&[0xf6, 0xc1, !0 >> (8 - vector)]); // test cl, lanes
        let idle = self.jump(JUMP_IF_ZERO);
        let instructions = &self.allocated.instructions;
        if instructions
            .iter()
            .any(|instruction| matches!(instruction, Instruction::Skip(_) | Instruction::Enter))
        {
            self.prepare_to_jump();
        }
        for &instruction in instructions {
            self.instruction(instruction);
        }
        self.land(idle);
        self.put(&[0x48, 0x83, 0xc7, 8 * vector]); // add rdi, bytes
        self.put(&[0x48, 0x83, 0xc6, 8 * vector]); // add rsi, bytes
        self.put(&[0x48, 0xc1, 0xe9, vector]); // shr rcx, lanes
        let again = self.jump(JUMP_UNLESS_ZERO);
        self.aim(again, top);
        self.finish(true);
        for failure in std::mem::take(&mut self.failures) {
            self.land(failure);
        }
        self.finish(false);
        self.bytes
            .resize(self.bytes.len().next_multiple_of(64), 0xcc);
        self.land(data);
        self.bytes
            .extend(self.data.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn finish(&mut self, has_ended: bool) {
        self.put(ZERO_UPPER);
        self.put(&[0xb8, has_ended.into(), 0, 0, 0, 0xc3]); // mov eax, result; ret
    }

    fn prepare_to_jump(&mut self) {
        self.put(&[0x41, 0xb8]); // mov r8d, rounds
        self.put(&(MOST_ROUNDS + 1).to_le_bytes());
        if self.is_avx512 {
            return self.mask_lanes();
        }
        let bits = 8 * self.data.len();
        self.data.extend([1, 2, 4, 8]);
        self.put(&[0xc5, 0xf9, 0x6e, 0xc1]); // vmovd xmm0, ecx
        self.encode(Opcode(2, 1, 0, 0x59), 0, 0, Operand::Register(0), 0); // vpbroadcastq
        self.encode(AND, 0, 0, Operand::Vector(DATA, bits), 0);
        self.encode(STORE, 0, 0, Operand::Vector(SPARE, IN_USE), 0);
    }

    fn mask_lanes(&mut self) {
        self.put(&[0xc5, 0xf9, 0x92, 0xc1 | LANES << 3]); // kmovb k7, ecx
    }

    /// If it is zero in every lane that is in use. For AVX2 it must be a bool.
    fn jump_unless(&mut self, condition: u8) {
        if self.is_avx512 {
            self.encode(
                TEST_EACH,
                COMPARED,
                condition,
                Operand::Register(condition),
                LANES,
            );
            self.put(&[0xc5, 0xf9, 0x98, 0xc0 | COMPARED << 3 | COMPARED]); // kortestb k1, k1
        } else {
            self.encode(TEST, condition, 0, Operand::Vector(SPARE, IN_USE), 0);
        }
        let jump = self.jump(JUMP_IF_ZERO);
        self.pending.push(jump);
    }

    fn instruction(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Apply(op, result, first, last) => self.apply(op, result, first, last),
            Instruction::Move(to, from) => match self.operand(from) {
                constant @ Operand::Broadcast(_) => self.broadcast(to, constant),
                from => self.encode(LOAD, to, 0, from, 0),
            },
            Instruction::Spill(value, from) if self.allocated.slots[value.index()].is_some() => {
                let slot = self.operand(Place::Memory(value));
                self.encode(STORE, from, 0, slot, 0);
            }
            Instruction::Spill(..) => {}
            Instruction::Store(word, from) => self.encode(STORE, from, 0, self.word(OWN, word), 0),
            Instruction::Skip(condition) | Instruction::Leave(condition) => {
                self.jump_unless(condition)
            }
            Instruction::Enter => self.pending.push(self.bytes.len()),
            Instruction::Join => {
                let skip = self.pending.pop().unwrap_or(0);
                self.land(skip);
            }
            Instruction::Repeat { is_counted } => {
                let exit = self.pending.pop().unwrap_or(0);
                let head = self.pending.pop().unwrap_or(0);
                if is_counted {
                    self.put(&[0x41, 0xff, 0xc8]); // dec r8d
                }
                let back = self.jump(if is_counted { JUMP_UNLESS_ZERO } else { JUMP });
                self.aim(back, head);
                if is_counted {
                    let failure = self.jump(JUMP);
                    self.failures.push(failure);
                }
                self.land(exit);
            }
        }
    }

    /// Its own instruction takes no flag to broadcast.
    fn broadcast(&mut self, to: u8, constant: Operand) {
        let start = self.bytes.len();
        self.encode(Opcode(2, 1, 1, 0x59), to, 0, constant, 0);
        self.bytes[start + 3] &= !0x10;
    }

    fn apply(&mut self, op: Op, result: u8, first: u8, last: Place) {
        let last = self.operand(last);
        let (opcode, immediate) = match op {
            Op::And => (AND, None),
            Op::Or => (Opcode(1, 1, 1, 0xeb), None),
            Op::Xor => (Opcode(1, 1, 1, 0xef), None),
            Op::NotAnd => (Opcode(1, 1, 1, 0xdf), None),
            Op::Add => (Opcode(1, 1, 1, 0xd4), None),
            Op::Subtract => (Opcode(1, 1, 1, 0xfb), None),
            Op::MultiplyHalves => (Opcode(1, 1, 1, 0xf4), None),
            Op::Multiply => (Opcode(2, 1, 1, 0x40), None),
            Op::LeftBy => (Opcode(2, 1, 1, 0x47), None),
            Op::RightBy => (Opcode(2, 1, 1, 0x45), None),
            Op::Least => (Opcode(2, 1, 1, 0x3b), None),
            Op::Permute => (Opcode(2, 1, self.is_avx512.into(), 0x36), None),
            Op::PermuteBytes => (Opcode(2, 1, 0, 0x00), None),
            Op::AddBytes => (Opcode(1, 1, 0, 0xfc), None),
            Op::SumBytes => (Opcode(1, 1, 0, 0xf6), None),
            Op::Logic(table) => (Opcode(3, 1, 1, 0x25), Some(table)),
            Op::Funnel(places) => (Opcode(3, 1, 1, 0x71), Some(places)),
            Op::Equal => (EQUAL, None),
            Op::Greater => (Opcode(2, 1, 1, 0x37), None),
            Op::Meets => (TEST_EACH, None),
            Op::Count => return self.encode(Opcode(2, 1, 1, 0x55), result, 0, last, 0),
            Op::Left(places) | Op::Right(places) => {
                self.encode(
                    SHIFT,
                    if let Op::Left(_) = op { 6 } else { 2 },
                    result,
                    last,
                    0,
                );
                return self.put(&[places]);
            }
            Op::Gather(table) => {
                return self.gather(result, Operand::Gathered(8 * table as usize, first));
            }
            Op::InTurn(op) => return self.call(op, result, first, last),
            Op::Const(_)
            | Op::Vector(_)
            | Op::Position(_)
            | Op::Own(_)
            | Op::Carried
            | Op::Copy => unreachable!("these are moves at most"),
        };
        if self.is_avx512 && matches!(op, Op::Equal | Op::Greater | Op::Meets) {
            self.encode(opcode, COMPARED, first, last, 0);
            return self.encode(FROM_MASK, result, 0, Operand::Register(COMPARED), 0);
        }
        self.encode(opcode, result, first, last, 0);
        self.bytes.extend(immediate);
    }

    fn gather(&mut self, result: u8, entries: Operand) {
        let gather = Opcode(2, 1, 1, 0x91);
        let scratch = self.allocated.scratch;
        // Or it would wait for what the register held.
        self.encode(
            Opcode(1, 1, 1, 0xef),
            result,
            result,
            Operand::Register(result),
            0,
        );
        if self.is_avx512 {
            self.put(&[0xc5, 0xfd, 0x46, 0xc0 | COMPARED << 3]); // kxnorb k1, k0, k0
            self.encode(gather, result, 0, entries, COMPARED);
        } else {
            self.encode(EQUAL, scratch, scratch, Operand::Register(scratch), 0);
            self.encode(gather, result, scratch, entries, 0);
        }
    }

    /// No vector register outlasts it.
    fn call(&mut self, op: Arithmetic, result: u8, first: u8, last: Operand) {
        let Operand::Register(last) = last else {
            unreachable!("a call's operands are loaded")
        };
        let function: extern "sysv64" fn(&mut [[u64; 8]; 2]) = if op == Arithmetic::Divide {
            divide
        } else {
            remainder
        };
        self.encode(STORE, first, 0, Operand::Vector(SPARE, 0), 0);
        self.encode(STORE, last, 0, Operand::Vector(SPARE, 64), 0);
        self.put(ZERO_UPPER);
        // The first is pushed twice, which aligns the stack.
        self.put(&[0x50, 0x50, 0x51, 0x52, 0x56, 0x57, 0x41, 0x50]); // push rax, rax, rcx, rdx, rsi, rdi, r8
        self.put(&[0x48, 0x89, 0xd7, 0x48, 0xb8]); // mov rdi, rdx; mov rax, function
        self.put(&(function as usize as u64).to_le_bytes());
        self.put(&[0xff, 0xd0]); // call rax
        self.put(&[0x41, 0x58, 0x5f, 0x5e, 0x5a, 0x59, 0x58, 0x58]); // pop them
        if self.is_avx512 {
            self.mask_lanes();
        }
        self.encode(LOAD, result, 0, Operand::Vector(SPARE, 0), 0);
    }

    fn word(&self, base: u8, word: u32) -> Operand {
        Operand::Vector(base, word as usize * self.code.shape.lanes * 8)
    }

    fn operand(&mut self, place: Place) -> Operand {
        let value = match place {
            Place::Register(register) => return Operand::Register(register),
            Place::Memory(value) => value,
        };
        match (
            self.code.values[value.index()].op,
            self.allocated.slots[value.index()],
        ) {
            (Op::Const(bits), _) => {
                let at = *self.constants.entry(bits).or_insert(8 * self.data.len());
                if at == 8 * self.data.len() {
                    self.data.extend(std::iter::repeat_n(
                        bits,
                        if self.is_avx512 { 1 } else { 4 },
                    ));
                }
                if self.is_avx512 {
                    Operand::Broadcast(at)
                } else {
                    Operand::Vector(DATA, at)
                }
            }
            (Op::Vector(at), _) => Operand::Vector(DATA, 8 * at as usize),
            (Op::Position(word), _) => self.word(POSITION, word),
            (Op::Own(word), _) => self.word(OWN, word),
            (_, Some(slot)) => Operand::Vector(
                SPARE,
                64 * RESERVED + slot as usize * 8 * self.code.shape.vector,
            ),
            (_, None) => unreachable!("a value that is in no register has a slot"),
        }
    }

    /// Its three registers are those that Intel calls reg, vvvv and r/m. A mask of 0 is none.
    fn encode(
        &mut self,
        Opcode(map, prefix, wide, byte): Opcode,
        register: u8,
        other: u8,
        operand: Operand,
        mask: u8,
    ) {
        let bit = |register: u8, n: u8| register >> n & 1;
        // The bits that Intel calls B, X and V'.
        let (base, index, high) = match operand {
            Operand::Register(own) => (bit(own, 3), bit(own, 4), bit(other, 4)),
            Operand::Gathered(_, indices) => (0, bit(indices, 3), bit(indices, 4)),
            Operand::Vector(..) | Operand::Broadcast(_) => (0, 0, bit(other, 4)),
        };
        let extensions = !(bit(register, 3) << 7 | index << 6 | base << 5) & 0xe0;
        let fields = (!other & 15) << 3 | 4 | prefix;
        if self.is_avx512 {
            let broadcasts = u8::from(matches!(operand, Operand::Broadcast(_)));
            self.put(&[
                0x62,
                extensions | (1 - bit(register, 4)) << 4 | map,
                wide << 7 | fields,
                0x40 | broadcasts << 4 | (1 - high) << 3 | mask,
            ]);
        } else if map == 1 && base == 0 {
            self.put(&[0xc5, extensions & 0x80 | fields]);
        } else {
            self.put(&[0xc4, extensions | map, wide << 7 | fields]);
        }
        let register = (register & 7) << 3;
        // A short offset counts in these.
        let (base, offset, unit) = match operand {
            Operand::Register(own) => return self.put(&[byte, 0xc0 | register | own & 7]),
            Operand::Gathered(offset, indices) => {
                self.put(&[byte, 0x84 | register, 0xc0 | (indices & 7) << 3 | DATA]);
                return self.put(&(offset as u32).to_le_bytes());
            }
            Operand::Vector(base, offset) => (base, offset, if self.is_avx512 { 64 } else { 1 }),
            Operand::Broadcast(offset) => (DATA, offset, 8),
        };
        if offset / unit < 128 {
            self.put(&[byte, 0x40 | register | base, (offset / unit) as u8]);
        } else {
            self.put(&[byte, 0x80 | register | base]);
            self.put(&(offset as u32).to_le_bytes());
        }
    }
}
