//! Cranelift's instructions, on 64-bit words alone, in a form that reads one step a line.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    AbiParam, AtomicRmwOp, Block, BlockArg, InstBuilder, MemFlagsData, SigRef, Signature, Value,
    types::I64,
};
use cranelift_frontend::FunctionBuilder;

/// A word that the code works out, or one that is known now.
#[derive(Clone, Copy)]
pub(super) enum Word {
    Computed(Value),
    Known(i64),
}

impl From<Value> for Word {
    fn from(value: Value) -> Self {
        Self::Computed(value)
    }
}

impl From<i64> for Word {
    fn from(word: i64) -> Self {
        Self::Known(word)
    }
}

/// A pointer, and some bytes further on.
#[derive(Clone, Copy)]
pub(super) struct Address(pub Value, pub i32);

impl Address {
    pub fn plus(self, bytes: impl TryInto<i32>) -> Self {
        Self(
            self.0,
            self.1
                + bytes
                    .try_into()
                    .unwrap_or_else(|_| unreachable!("no frame or field is so far away")),
        )
    }
}

pub(super) struct Builder<'b> {
    pub inner: FunctionBuilder<'b>,
    /// Of the functions that are called back, by how many words they take.
    signatures: [Option<SigRef>; 6],
}

macro_rules! binary {
    ($($name:ident $instruction:ident)*) => {$(
        pub fn $name(&mut self, a: impl Into<Word>, b: impl Into<Word>) -> Value {
            let a = self.value(a);
            let b = self.value(b);
            self.inner.ins().$instruction(a, b)
        }
    )*};
}

impl<'b> Builder<'b> {
    pub fn new(inner: FunctionBuilder<'b>) -> Self {
        Self {
            inner,
            signatures: [None; 6],
        }
    }

    pub fn value(&mut self, word: impl Into<Word>) -> Value {
        match word.into() {
            Word::Computed(value) => value,
            Word::Known(word) => self.inner.ins().iconst(I64, word),
        }
    }

    binary! {
        add iadd  subtract isub  multiply imul  divide udiv  least smin  greatest smax
        and band  or bor  xor bxor  without band_not  left ishl  right ushr  right_signed sshr
    }

    /// A condition, which is narrower than a word.
    pub fn test(&mut self, how: IntCC, a: impl Into<Word>, b: impl Into<Word>) -> Value {
        let a = self.value(a);
        let b = self.value(b);
        self.inner.ins().icmp(how, a, b)
    }

    pub fn equal(&mut self, a: impl Into<Word>, b: impl Into<Word>) -> Value {
        self.test(IntCC::Equal, a, b)
    }

    pub fn unequal(&mut self, a: impl Into<Word>, b: impl Into<Word>) -> Value {
        self.test(IntCC::NotEqual, a, b)
    }

    /// Whether it is from 0 up to, but not including, the end.
    pub fn below(&mut self, a: impl Into<Word>, end: impl Into<Word>) -> Value {
        self.test(IntCC::UnsignedLessThan, a, end)
    }

    /// A condition as 0 or 1.
    pub fn widen(&mut self, condition: Value) -> Value {
        self.inner.ins().uextend(I64, condition)
    }

    pub fn select(
        &mut self,
        condition: Value,
        then: impl Into<Word>,
        otherwise: impl Into<Word>,
    ) -> Value {
        let then = self.value(then);
        let otherwise = self.value(otherwise);
        self.inner.ins().select(condition, then, otherwise)
    }

    pub fn count_ones(&mut self, word: Value) -> Value {
        self.inner.ins().popcnt(word)
    }

    pub fn trailing_zeros(&mut self, word: Value) -> Value {
        self.inner.ins().ctz(word)
    }

    pub fn address<T>(&mut self, thing: *const T) -> Address {
        Address(self.value(thing.expose_provenance() as i64), 0)
    }

    /// Of the item at an index, where each takes so many bytes.
    pub fn item(&mut self, first: Address, index: impl Into<Word>, size: i64) -> Address {
        let bytes = self.multiply(index, size);
        Address(self.add(first.0, bytes), first.1)
    }

    pub fn load(&mut self, from: Address) -> Value {
        self.inner
            .ins()
            .load(I64, MemFlagsData::trusted(), from.0, from.1)
    }

    /// Where the pointer at an address points.
    pub fn follow(&mut self, pointer: Address) -> Address {
        Address(self.load(pointer), 0)
    }

    pub fn load_byte(&mut self, from: Address) -> Value {
        self.inner
            .ins()
            .uload8(I64, MemFlagsData::trusted(), from.0, from.1)
    }

    pub fn store(&mut self, to: Address, word: impl Into<Word>) {
        let word = self.value(word);
        self.inner
            .ins()
            .store(MemFlagsData::trusted(), word, to.0, to.1);
    }

    pub fn store_byte(&mut self, to: Address, word: impl Into<Word>) {
        let word = self.value(word);
        self.inner
            .ins()
            .istore8(MemFlagsData::trusted(), word, to.0, to.1);
    }

    pub fn owners(&mut self, shared: Value) -> Value {
        self.inner
            .ins()
            .atomic_load(I64, MemFlagsData::trusted(), shared)
    }

    pub fn add_owner(&mut self, shared: Value) {
        let one = self.value(1);
        self.inner
            .ins()
            .atomic_rmw(I64, MemFlagsData::trusted(), AtomicRmwOp::Add, shared, one);
    }

    /// One bit of some words, as 0 or 1.
    pub fn bit(&mut self, words: Address, index: Value) -> Value {
        let whole = self.right(index, 6);
        let word = self.item(words, whole, 8);
        let word = self.load(word);
        let moved = self.right(word, index);
        self.and(moved, 1)
    }

    /// The result means nothing if the function gives none.
    pub fn call(&mut self, function: *const (), arguments: &[Word]) -> Value {
        let signature = *self.signatures[arguments.len()].get_or_insert_with(|| {
            let mut signature = Signature::new(self.inner.func.signature.call_conv);
            signature.params.resize(arguments.len(), AbiParam::new(I64));
            signature.returns.push(AbiParam::new(I64));
            self.inner.import_signature(signature)
        });
        let function = self.address(function).0;
        let arguments: Vec<Value> = arguments.iter().map(|&word| self.value(word)).collect();
        let call = self
            .inner
            .ins()
            .call_indirect(signature, function, &arguments);
        self.inner.inst_results(call)[0]
    }

    pub fn block(&mut self) -> Block {
        self.inner.create_block()
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.inner.set_cold_block(block);
        block
    }

    /// A block that takes a word, and that word.
    pub fn block_with_word(&mut self) -> (Block, Value) {
        let block = self.block();
        (block, self.inner.append_block_param(block, I64))
    }

    pub fn resume(&mut self, block: Block) {
        self.inner.switch_to_block(block);
    }

    pub fn jump(&mut self, block: Block) {
        self.inner.ins().jump(block, &[]);
    }

    pub fn jump_with(&mut self, block: Block, word: Value) {
        self.inner.ins().jump(block, &[BlockArg::Value(word)]);
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.inner.ins().brif(condition, then, &[], otherwise, &[]);
    }

    /// Goes to the block if the condition holds, and otherwise on.
    pub fn jump_if(&mut self, condition: Value, block: Block) {
        let rest = self.block();
        self.branch(condition, block, rest);
        self.resume(rest);
    }

    pub fn jump_unless(&mut self, condition: Value, block: Block) {
        let rest = self.block();
        self.branch(condition, rest, block);
        self.resume(rest);
    }

    pub fn give(&mut self, status: impl Into<Word>) {
        let status = self.value(status);
        self.inner.ins().return_(&[status]);
    }
}
