//! Makes code a value at a time. It folds constants, shares equal values, keeps track of the bits
//! that each can have, and lifts out of a loop what does not change in it.

use foldhash::HashMap;

use super::code::{Carried, Code, Definition, Loop, ONES, Op, Shape, Step, Value, ZERO};
use crate::lang::ir::Arithmetic;

#[derive(Clone, Copy)]
struct Facts {
    possible: u64,
    /// It is all bits or none.
    is_bool: bool,
}

/// A loop or a skipped stretch that is being made.
struct Block {
    number: u32,
    is_loop: bool,
    steps: Vec<Step>,
}

pub(super) struct Builder {
    code: Code,
    facts: Vec<Facts>,
    known: HashMap<(Op, [Value; 3]), Value>,
    tables: HashMap<Vec<u64>, u32>,
    /// The outermost first.
    open: Vec<Block>,
    blocks: u32,
}

/// All the bits up to the highest.
fn smeared(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

impl Builder {
    pub fn new(shape: Shape) -> Self {
        let mut builder = Self {
            code: Code {
                shape,
                values: Vec::new(),
                steps: Vec::new(),
                loops: Vec::new(),
                data: Vec::new(),
            },
            facts: Vec::new(),
            known: HashMap::default(),
            tables: HashMap::default(),
            open: vec![Block {
                number: 0,
                is_loop: false,
                steps: Vec::new(),
            }],
            blocks: 1,
        };
        builder.constant(0);
        builder.constant(!0);
        builder
    }

    pub fn finish(mut self) -> Code {
        self.code.steps = self.open.swap_remove(0).steps;
        self.code
    }

    pub fn shape(&self) -> Shape {
        self.code.shape
    }

    pub fn len(&self) -> usize {
        self.code.values.len()
    }

    pub fn possible(&self, value: Value) -> u64 {
        self.facts[value.index()].possible
    }

    fn is_bool(&self, value: Value) -> bool {
        self.facts[value.index()].is_bool
    }

    fn definition(&self, value: Value) -> (Op, [Value; 3]) {
        let Definition { op, operands, .. } = self.code.values[value.index()];
        (op, operands)
    }

    fn value(&self, value: Value) -> Option<u64> {
        if let (Op::Const(bits), _) = self.definition(value) {
            Some(bits)
        } else {
            None
        }
    }

    fn values(&self, a: Value, b: Value) -> Option<(u64, u64)> {
        self.value(a).zip(self.value(b))
    }

    /// With no simplification. It can have only the `possible` bits.
    pub fn apply(&mut self, op: Op, operands: &[Value], possible: u64) -> Value {
        if possible == 0 && op != Op::Const(0) {
            return ZERO;
        }
        let mut operands = std::array::from_fn(|n| operands.get(n).copied().unwrap_or(ZERO));
        if op.commutes() {
            operands[..2].sort();
        }
        let block_of = |value: &Value| self.code.values[value.index()].block;
        let is_open = |value: &Value| {
            self.open
                .iter()
                .any(|block| block.number == block_of(value))
        };
        if let Some(&known) = self
            .known
            .get(&(op, operands))
            .filter(|known| is_open(known))
        {
            return known;
        }
        // Whatever is inside a block has a number no less than its own.
        let stays = |block: &Block| {
            !block.is_loop
                || operands
                    .iter()
                    .any(|operand| block_of(operand) >= block.number)
        };
        let depth = self
            .open
            .iter()
            .rposition(stays)
            .filter(|_| !op.is_in_memory())
            .unwrap_or(0);
        let is_bool = match op {
            Op::Equal | Op::Greater | Op::Meets | Op::Const(0 | u64::MAX) => true,
            Op::And | Op::Or | Op::Xor | Op::NotAnd => {
                operands.iter().all(|&operand| self.is_bool(operand))
            }
            _ => false,
        };
        let value = self.define(op, operands, depth, Facts { possible, is_bool });
        self.known.insert((op, operands), value);
        value
    }

    fn define(&mut self, op: Op, operands: [Value; 3], depth: usize, facts: Facts) -> Value {
        let value = Value(self.len() as u32);
        let block = &mut self.open[depth];
        self.code.values.push(Definition {
            op,
            operands,
            block: block.number,
        });
        self.facts.push(facts);
        if op.arity() > 0 {
            block.steps.push(Step::Define(value));
        }
        value
    }

    pub fn constant(&mut self, bits: u64) -> Value {
        self.apply(Op::Const(bits), &[], bits)
    }

    pub fn bool_input(&mut self, op: Op) -> Value {
        let value = self.apply(op, &[], !0);
        self.facts[value.index()].is_bool = true;
        value
    }

    /// Gives the place of some words in the code's data.
    pub fn data(&mut self, words: &[u64]) -> u32 {
        let Code { data, shape, .. } = &mut self.code;
        *self.tables.entry(words.to_vec()).or_insert_with(|| {
            let at = data.len();
            data.extend(words);
            data.resize(data.len().next_multiple_of(shape.vector), 0);
            at as u32
        })
    }

    pub fn vector(&mut self, words: &[u64]) -> Value {
        let at = self.data(words);
        self.apply(Op::Vector(at), &[], !0)
    }

    /// What it is the opposite of.
    fn negated(&self, value: Value) -> Option<Value> {
        if let (Op::Xor, [ONES, inner, _]) = self.definition(value) {
            Some(inner)
        } else {
            None
        }
    }

    /// A value, and the constant that it has been masked with.
    fn unmasked(&self, value: Value) -> (Value, u64) {
        match self.definition(value) {
            (Op::And, [a, b, _]) if let Some(mask) = self.value(a) => (b, mask),
            (Op::And, [a, b, _]) if let Some(mask) = self.value(b) => (a, mask),
            _ => (value, !0),
        }
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.xor(a, ONES)
    }

    pub fn mask(&mut self, a: Value, mask: u64) -> Value {
        if let Some(bits) = self.value(a) {
            return self.constant(bits & mask);
        }
        if self.possible(a) & !mask == 0 {
            return a;
        }
        let (a, earlier) = self.unmasked(a);
        let possible = self.possible(a) & earlier & mask;
        let mask = self.constant(mask & earlier);
        self.and_as_is(a, mask, possible)
    }

    fn and_as_is(&mut self, a: Value, b: Value, possible: u64) -> Value {
        match (self.negated(a), self.negated(b)) {
            (Some(a), _) => self.apply(Op::NotAnd, &[a, b], possible),
            (_, Some(b)) => self.apply(Op::NotAnd, &[b, a], possible),
            _ => self.apply(Op::And, &[a, b], possible),
        }
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (self.value(a), self.value(b)) {
            (_, Some(mask)) => self.mask(a, mask),
            (Some(mask), _) => self.mask(b, mask),
            _ if a == b => a,
            _ => self.and_as_is(a, b, self.possible(a) & self.possible(b)),
        }
    }

    pub fn without(&mut self, a: Value, b: Value) -> Value {
        let others = self.not(b);
        self.and(a, others)
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (ZERO, other) | (other, ZERO) => other,
            (ONES, _) | (_, ONES) => ONES,
            _ if a == b => a,
            _ if let Some((a, b)) = self.values(a, b) => self.constant(a | b),
            _ => self.apply(Op::Or, &[a, b], self.possible(a) | self.possible(b)),
        }
    }

    pub fn xor(&mut self, a: Value, b: Value) -> Value {
        match (a, b) {
            (ZERO, other) | (other, ZERO) => other,
            _ if a == b => ZERO,
            _ if let Some((a, b)) = self.values(a, b) => self.constant(a ^ b),
            (ONES, other) | (other, ONES) if let Some(inner) = self.negated(other) => inner,
            _ => self.apply(Op::Xor, &[a, b], self.possible(a) | self.possible(b)),
        }
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        if then == otherwise {
            return then;
        }
        let then = self.and(condition, then);
        let otherwise = self.without(otherwise, condition);
        self.or(then, otherwise)
    }

    /// Whether it is not zero.
    pub fn any(&mut self, a: Value) -> Value {
        match self.definition(a) {
            _ if self.is_bool(a) => a,
            (Op::Const(_), _) => ONES,
            (Op::And, [a, b, _]) if self.shape().is_avx512() => self.apply(Op::Meets, &[a, b], !0),
            _ if self.shape().is_avx512() => self.apply(Op::Meets, &[a, a], !0),
            _ => {
                let none = self.apply(Op::Equal, &[a, ZERO], !0);
                self.not(none)
            }
        }
    }

    pub fn greater(&mut self, a: Value, b: Value) -> Value {
        self.apply(Op::Greater, &[a, b], !0)
    }

    /// Of a number without a sign, and one that is less than 2⁶³.
    pub fn at_most(&mut self, a: Value, most: u64) -> Value {
        if self.possible(a) <= most {
            return a;
        }
        let limit = self.constant(most);
        if self.shape().is_avx512() {
            return self.apply(Op::Least, &[a, limit], smeared(most));
        }
        let mut is_beyond = self.greater(a, limit);
        if self.possible(a) >> 63 != 0 {
            let is_negative = self.greater(ZERO, a);
            is_beyond = self.or(is_beyond, is_negative);
        }
        self.select(is_beyond, limit, a)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        match (self.possible(a), self.possible(b)) {
            (these, those) if these & those == 0 => self.or(a, b),
            _ if let Some((a, b)) = self.values(a, b) => self.constant(a.wrapping_add(b)),
            (these, those) => self.apply(Op::Add, &[a, b], smeared(these.saturating_add(those))),
        }
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        match self.value(b) {
            Some(b) => self.plus(a, b.wrapping_neg()),
            None => self.apply(Op::Subtract, &[a, b], !0),
        }
    }

    pub fn plus(&mut self, a: Value, more: u64) -> Value {
        let more = self.constant(more);
        self.add(a, more)
    }

    fn multiply(&mut self, a: Value, b: Value) -> Value {
        let possible = smeared(self.possible(a).saturating_mul(self.possible(b)));
        if self.shape().is_avx512() && (self.possible(a) | self.possible(b)) >> 32 != 0 {
            return self.apply(Op::Multiply, &[a, b], possible);
        }
        let low = self.apply(Op::MultiplyHalves, &[a, b], possible);
        [(a, b), (b, a)].into_iter().fold(low, |sum, (one, other)| {
            let high = self.right(one, 32);
            let cross = self.apply(
                Op::MultiplyHalves,
                &[high, other],
                if high == ZERO { 0 } else { !0 },
            );
            let cross = self.left(cross, 32);
            self.add(sum, cross)
        })
    }

    pub fn arithmetic(&mut self, op: Arithmetic, a: Value, b: Value) -> Value {
        match op {
            Arithmetic::Add => self.add(a, b),
            Arithmetic::Subtract => self.subtract(a, b),
            Arithmetic::Multiply => self.multiply(a, b),
            Arithmetic::And => self.and(a, b),
            Arithmetic::Or => self.or(a, b),
            Arithmetic::Divide | Arithmetic::Remainder => self.apply(Op::InTurn(op), &[a, b], !0),
        }
    }

    pub fn left(&mut self, a: Value, places: u32) -> Value {
        self.funnel(a, ZERO, places)
    }

    pub fn right(&mut self, a: Value, places: u32) -> Value {
        self.funnel(ZERO, a, 64 - places)
    }

    /// The high word, once two have been shifted left as one by at most 64 places.
    pub fn funnel(&mut self, high: Value, low: Value, places: u32) -> Value {
        let shifted = |high: u64, low: u64| {
            ((u128::from(high) << 64 | u128::from(low)) << places >> 64) as u64
        };
        match places {
            0 => return high,
            64 => return low,
            _ if let Some((high, low)) = self.values(high, low) => {
                return self.constant(shifted(high, low));
            }
            _ => {}
        }
        let high = if shifted(self.possible(high), 0) == 0 {
            ZERO
        } else {
            high
        };
        let low = if shifted(0, self.possible(low)) == 0 {
            ZERO
        } else {
            low
        };
        // A mask that comes after the shift can be joined with the next operation.
        let [(high, high_mask), (low, low_mask)] = [high, low].map(|word| self.unmasked(word));
        let possible = shifted(self.possible(high), self.possible(low));
        let moved = match (high, low) {
            (_, ZERO) => self.apply(Op::Left(places as u8), &[high], possible),
            (ZERO, _) => self.apply(Op::Right(64 - places as u8), &[low], possible),
            _ if self.shape().is_avx512() => {
                self.apply(Op::Funnel(places as u8), &[high, low], possible)
            }
            _ => {
                let high = self.left(high, places);
                let low = self.right(low, 64 - places);
                self.or(high, low)
            }
        };
        self.mask(moved, shifted(high_mask, low_mask))
    }

    pub fn left_by(&mut self, a: Value, places: Value) -> Value {
        self.apply(Op::LeftBy, &[a, places], if a == ZERO { 0 } else { !0 })
    }

    pub fn right_by(&mut self, a: Value, places: Value) -> Value {
        self.apply(Op::RightBy, &[a, places], smeared(self.possible(a)))
    }

    pub fn count(&mut self, a: Value) -> Value {
        if let Some(bits) = self.value(a) {
            return self.constant(bits.count_ones().into());
        }
        let possible = smeared(self.possible(a).count_ones().into());
        if self.shape().is_avx512() {
            return self.apply(Op::Count, &[a], possible);
        }
        let counts_from = |first: u8| {
            u64::from_le_bytes(std::array::from_fn(|n| {
                (first + n as u8).count_ones() as u8
            }))
        };
        let table = self.vector(&[0, 8, 0, 8].map(counts_from));
        let counts = [0, 4].map(|places| {
            let nibbles = self.right(a, places);
            let nibbles = self.mask(nibbles, 0x0f0f_0f0f_0f0f_0f0f);
            self.apply(Op::PermuteBytes, &[table, nibbles], !0)
        });
        let bytes = self.apply(Op::AddBytes, &counts, !0);
        self.apply(Op::SumBytes, &[bytes, ZERO], possible)
    }

    pub fn step(&mut self, step: Step) {
        let depth = self.open.len() - 1;
        self.open[depth].steps.push(step);
    }

    fn open(&mut self, is_loop: bool) {
        self.open.push(Block {
            number: self.blocks,
            is_loop,
            steps: Vec::new(),
        });
        self.blocks += 1;
    }

    fn close(&mut self, [start, end]: [Step; 2]) {
        let steps = self.open.pop().map(|block| block.steps).unwrap_or_default();
        let depth = self.open.len() - 1;
        self.open[depth]
            .steps
            .extend([start].into_iter().chain(steps).chain([end]));
    }

    pub fn open_skip(&mut self) {
        self.open(false);
    }

    pub fn close_skip(&mut self, condition: Value) {
        self.close([Step::Skip(condition), Step::Join]);
    }

    pub fn open_loop(&mut self) {
        self.open(true);
    }

    pub fn carried(&mut self) -> Value {
        self.define(
            Op::Carried,
            [ZERO; 3],
            self.open.len() - 1,
            Facts {
                possible: !0,
                is_bool: false,
            },
        )
    }

    /// Forgets the loop that is being made.
    pub fn abandon_loop(&mut self) {
        self.open.pop();
    }

    pub fn close_loop(&mut self, mut carried: Vec<Carried>, is_counted: bool) {
        for one in &mut carried {
            if one.next != one.value && self.definition(one.next).0 == Op::Carried {
                one.next = self.define(
                    Op::Copy,
                    [one.next, ZERO, ZERO],
                    self.open.len() - 1,
                    self.facts[one.next.index()],
                );
            }
        }
        let this = self.code.loops.len();
        self.code.loops.push(Loop {
            carried,
            is_counted,
        });
        self.close([Step::Enter(this), Step::Repeat(this)]);
    }
}
