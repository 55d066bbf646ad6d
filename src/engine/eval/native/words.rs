//! The short forms of instructions on words that do not depend on the board.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::super::Machine;
use super::translate::Translator;
use crate::engine::bytecode::{Op, Ref, Reg};
use crate::lang::ir::{Arithmetic, Comparison, Words};
use crate::model::position::offsets;
use crate::model::value::Packed;

pub(super) fn condition(test: Comparison) -> IntCC {
    match test {
        Comparison::LESS => IntCC::SignedLessThan,
        Comparison::AT_MOST => IntCC::SignedLessThanOrEqual,
        Comparison::GREATER => IntCC::SignedGreaterThan,
        Comparison::AT_LEAST => IntCC::SignedGreaterThanOrEqual,
        Comparison::EQUAL => IntCC::Equal,
        Comparison::UNEQUAL => IntCC::NotEqual,
        _ => unreachable!("there are six comparisons"),
    }
}

impl Translator<'_> {
    /// `None` if it has emitted nothing, here and in its like.
    pub(super) fn on_words(&mut self, op: Op) -> Option<()> {
        let all_words = self.machine.plus(offset_of!(Machine, words));
        match op {
            Op::Load { to, word } => self.set_word(to, word),
            Op::Copy { to, from } if let Some(word) = self.constant(from) => {
                self.set_word(to, word)
            }
            Op::Copy { to, from } => {
                let word = self.word(from);
                self.set_word(to, word);
            }
            Op::GetGlobal { to, global } => {
                let address = self.elements(all_words).plus(8 * global);
                let word = self.b.load(address);
                self.set_word(to, word);
            }
            Op::SetGlobal { global, from } => {
                let word = self.word(from);
                let address = self.elements(all_words).plus(8 * global);
                self.b.store(address, word);
            }
            Op::GetState { to, state } => {
                let address = self.element(self.position(offsets::STATES), i64::from(state), 8);
                let word = self.b.load(address);
                self.set_word(to, word);
            }
            Op::Add { to, a, b } => self.arithmetic(Arithmetic::Add, to, [a, b]),
            Op::Subtract { to, a, b } if let Some(k @ 0..) = self.constant(b) => {
                let a = self.word(a);
                let rest = self.b.subtract(a, k);
                let fits = self.b.test(IntCC::SignedLessThanOrEqual, rest, a);
                self.require(fits);
                self.set_word(to, rest);
            }
            Op::Subtract { to, a, b } => self.arithmetic(Arithmetic::Subtract, to, [a, b]),
            Op::Multiply { to, a, b } => self.arithmetic(Arithmetic::Multiply, to, [a, b]),
            Op::Divide { to, a, b } => self.arithmetic(Arithmetic::Divide, to, [a, b]),
            Op::Remainder { to, a, b } => self.arithmetic(Arithmetic::Remainder, to, [a, b]),
            Op::Both { to, a, b } => self.arithmetic(Arithmetic::And, to, [a, b]),
            Op::Either { to, a, b } => self.arithmetic(Arithmetic::Or, to, [a, b]),
            Op::AddK { to, a, k } => {
                let a = self.word(a);
                let sum = self.b.add(a, i64::from(k));
                let fits = self.b.test(IntCC::SignedGreaterThanOrEqual, sum, a);
                self.require(fits);
                self.set_word(to, sum);
            }
            Op::Compare { test, to, a, b } => {
                let [a, b] = [a, b].map(|register| self.word(register));
                let holds = self.b.test(condition(test), a, b);
                self.set_truth(to, holds);
            }
            Op::GetInRow {
                to,
                first,
                room,
                at,
            } => {
                let at = self.place_in_row(at, room);
                let address = self.in_row(first, room, at);
                let word = self.b.load(address);
                self.set_word(to, word);
            }
            Op::SetInRow {
                first,
                room,
                at,
                from,
            } => {
                let word = self.word(from);
                let at = self.place_in_row(at, room);
                let address = self.in_row(first, room, at);
                self.b.store(address, word);
            }
            Op::CheckPiece { piece } => {
                let piece = self.word(piece);
                self.require(piece);
            }
            Op::Words { builtin, to, args } => {
                let word = self.builtin(builtin, args)?;
                self.set_word(to, word);
            }
            _ => return None,
        }
        Some(())
    }

    fn place_in_row(&mut self, at: Reg, room: u8) -> Value {
        let at = self.word(at);
        let at = self.b.subtract(at, 1);
        let is_there = self.b.below(at, i64::from(room));
        self.require(is_there);
        at
    }

    fn arithmetic(&mut self, op: Arithmetic, to: Reg, operands: [Reg; 2]) {
        let divisor = self.constant(operands[1]);
        let [a, b] = operands.map(|register| self.word(register));
        let result = match op {
            Arithmetic::And => self.b.and(a, b),
            Arithmetic::Or => self.b.or(a, b),
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => {
                let (result, overflows) = match op {
                    Arithmetic::Add => self.b.inner.ins().sadd_overflow(a, b),
                    Arithmetic::Subtract => self.b.inner.ins().ssub_overflow(a, b),
                    _ => self.b.inner.ins().smul_overflow(a, b),
                };
                let exit = self.exit();
                self.b.jump_if(overflows, exit);
                result
            }
            Arithmetic::Divide | Arithmetic::Remainder => {
                if divisor.is_none_or(|divisor| divisor <= 0) {
                    let is_positive = self.b.test(IntCC::SignedGreaterThan, b, 0);
                    self.require(is_positive);
                }
                // To round down, a negative number is divided with its bits turned over.
                let sign = self.b.right_signed(a, 63);
                let size = self.b.xor(a, sign);
                let quotient = self.b.divide(size, b);
                let quotient = self.b.xor(quotient, sign);
                let whole = self.b.multiply(quotient, b);
                if op == Arithmetic::Divide {
                    quotient
                } else {
                    self.b.subtract(a, whole)
                }
            }
        };
        self.set_word(to, result);
    }

    pub(super) fn arguments<const N: usize>(&mut self, args: [Ref; 3]) -> [Value; N] {
        std::array::from_fn(|n| self.word(args[n].register() as Reg))
    }

    fn builtin(&mut self, builtin: Words, args: [Ref; 3]) -> Option<Value> {
        let world = self.unit.world;
        let piece_of = |turn: u8| world.players[usize::from(turn)].piece.pack();
        let turns = 0..world.players.len() as u8;
        Some(match builtin {
            Words::Least | Words::Greatest | Words::Xor => {
                let [a, b] = self.arguments(args);
                match builtin {
                    Words::Least => self.b.least(a, b),
                    Words::Greatest => self.b.greatest(a, b),
                    _ => self.b.xor(a, b),
                }
            }
            Words::InRange => {
                let [n, low, high] = self.arguments(args);
                let is_high_enough = self.b.test(IntCC::SignedGreaterThanOrEqual, n, low);
                let is_low_enough = self.b.test(IntCC::SignedLessThanOrEqual, n, high);
                let holds = self.b.and(is_high_enough, is_low_enough);
                self.b.widen(holds)
            }
            Words::Abs => {
                let [n] = self.arguments(args);
                let fits = self.b.unequal(n, i64::MIN);
                self.require(fits);
                self.b.inner.ins().iabs(n)
            }
            Words::ColOf | Words::RowOf => {
                let [cell] = self.arguments(args);
                self.require(cell);
                self.halves(cell)[usize::from(builtin == Words::RowOf)]
            }
            Words::AddDirs => {
                let [one, other] = self.arguments(args).map(|dir| self.signed_halves(dir));
                let sums = [0, 1].map(|n| self.b.add(one[n], other[n]));
                self.direction(sums)
            }
            Words::ScaleDir => {
                let [dir, times] = self.arguments(args);
                self.require_small(times);
                let products = self
                    .signed_halves(dir)
                    .map(|part| self.b.multiply(part, times));
                self.direction(products)
            }
            Words::Me => self.for_mover(turns.map(piece_of).collect()),
            Words::Foe if world.order.is_none() => {
                self.for_mover(turns.map(|turn| piece_of(world.next_turn(turn))).collect())
            }
            _ => return None,
        })
    }

    /// The mover's, of a word for each player.
    pub(super) fn for_mover(&mut self, words: Vec<i64>) -> Value {
        let turn = self.b.load_byte(self.position(offsets::TURN));
        let is_player = self.b.below(turn, words.len() as i64);
        self.require(is_player);
        let table = self.table(words);
        let address = self.b.item(table, turn, 8);
        self.b.load(address)
    }

    /// A cell's column and row.
    pub(super) fn halves(&mut self, word: Value) -> [Value; 2] {
        [self.b.and(word, 0xffff_ffff), self.b.right(word, 32)]
    }

    /// How far a direction goes right and up.
    pub(super) fn signed_halves(&mut self, word: Value) -> [Value; 2] {
        let low = self.b.left(word, 32);
        [low, word].map(|half| self.b.right_signed(half, 32))
    }

    pub(super) fn joined(&mut self, [low, high]: [Value; 2]) -> Value {
        let low = self.b.and(low, 0xffff_ffff);
        let high = self.b.left(high, 32);
        self.b.or(low, high)
    }

    fn direction(&mut self, parts: [Value; 2]) -> Value {
        for part in parts {
            self.require_small(part);
        }
        self.joined(parts)
    }

    /// That it and its opposite fit in 32 bits.
    fn require_small(&mut self, n: Value) {
        let raised = self.b.add(n, i64::from(i32::MAX));
        let fits = self.b.below(raised, i64::from(u32::MAX));
        self.require(fits);
    }
}
