//! The instructions that take any number of registers. What they gather stays in the processor's
//! own.

use super::register::Register;
use crate::lang::ir::Arithmetic::{Add, Subtract};

/// See [`super::op::LaneOp::Union`].
#[inline(always)]
pub(super) fn union<R: Register>(
    registers: &[R],
    operands: &[u32],
    [plain, ands, and_nots, _]: [u8; 4],
) -> R {
    let (plain, rest) = operands.split_at(plain.into());
    let (ands, rest) = rest.split_at(2 * usize::from(ands));
    let (and_nots, meets) = rest.split_at(2 * usize::from(and_nots));
    let mut all = registers[0].nothing();
    for &a in plain {
        all = all | registers[a as usize];
    }
    for &[a, b] in ands.as_chunks().0 {
        all = all | registers[a as usize] & registers[b as usize];
    }
    for &[a, b] in and_nots.as_chunks().0 {
        all = all | registers[a as usize] & !registers[b as usize];
    }
    for &[a, b, c] in meets.as_chunks().0 {
        all = all | (registers[a as usize] & registers[b as usize]).any() & registers[c as usize];
    }
    all
}

#[inline(always)]
pub(super) fn intersection<R: Register>(registers: &[R], operands: &[u32], plain: u8) -> R {
    let (plain, negated) = operands.split_at(plain.into());
    let mut all = !registers[0].nothing();
    for &a in plain {
        all = all & registers[a as usize];
    }
    for &a in negated {
        all = all & !registers[a as usize];
    }
    all
}

/// The lowest digit's plane comes first, and the last is the sign.
#[inline(always)]
pub(super) fn total<'p, R: Register + 'p>(
    cells: &R,
    mut planes: impl DoubleEndedIterator<Item = &'p R>,
) -> R {
    let Some(sign) = planes.next_back() else {
        return cells.nothing();
    };
    let mut sum = cells
        .nothing()
        .arithmetic(Subtract, &(*sign & *cells).size());
    for plane in planes.rev() {
        let ones = (*plane & *cells).size();
        sum = sum.arithmetic(Add, &sum).arithmetic(Add, &ones);
    }
    sum
}

/// The list holds `count` planes, those to add to the lowest of them, and `count` for the sum.
/// Gives where that overflows.
#[inline(always)]
pub(super) fn add<R: Register>(registers: &mut [R], list: &[u32], count: usize) -> R {
    let (planes, rest) = list.split_at(count);
    let (added, sums) = rest.split_at(rest.len() - count);
    let last = count - 1;
    let mut carry = registers[0].nothing();
    for n in 0..added.len().min(last) {
        let a = registers[planes[n] as usize];
        let b = registers[added[n] as usize];
        registers[sums[n] as usize] = a ^ b ^ carry;
        carry = a & b | (a ^ b) & carry;
    }
    for n in added.len()..last {
        let a = registers[planes[n] as usize];
        registers[sums[n] as usize] = a ^ carry;
        carry = a & carry;
    }
    let a = registers[planes[last] as usize];
    let b = added
        .get(last)
        .map_or(a.nothing(), |&b| registers[b as usize]);
    let sign = a ^ b ^ carry;
    let overflow = !(a ^ b) & (a ^ carry);
    registers[sums[last] as usize] = sign;
    overflow
}
