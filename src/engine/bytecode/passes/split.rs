//! A tuple of words that is only ever taken apart is never built: its parts stay in registers.

use crate::engine::bytecode::{Emitter, Op, Reg};
use crate::lang::ir::Mentions;
use crate::lang::ir::{Block, Expr, ExprKind, StmtKind, Var};
use crate::model::value::{Scalar, Type};

/// Each variable of a block costs a walk through it.
const MOST_VARIABLES: usize = 16;

/// How many parts it has, if it is a tuple of words.
pub(super) fn word_parts(ty: Type) -> Option<u32> {
    let Type::Tuple(parts) = ty else {
        return None;
    };
    parts
        .iter()
        .all(|&part| Scalar::of(part).is_some())
        .then_some(parts.len() as u32)
}

/// Whether code assigns to a variable just so often, and otherwise only reads its parts.
pub(in crate::engine::bytecode) fn is_only_taken_apart(
    var: Var,
    assignments: usize,
    walk: impl FnOnce(&mut Mentions),
) -> bool {
    if var.scalar.is_some() {
        return false;
    }
    let mentions = Mentions::of(var, walk);
    mentions.uses == mentions.parts && mentions.assignments == assignments
}

impl Emitter {
    /// Emits a block with those of its variables split that can be.
    pub(in crate::engine::bytecode) fn with_split_tuples(
        &mut self,
        block: &Block,
        emit: impl FnOnce(&mut Self),
    ) {
        let outer = self.split.len();
        let free = self.free;
        for statement in block
            .statements
            .iter()
            .filter(|_| (1..=MOST_VARIABLES).contains(&block.holders.len()))
        {
            if let StmtKind::Set(var, value) = &statement.kind
                && matches!(value.kind, ExprKind::Tuple(_) | ExprKind::If(_))
                && block.holders.contains(var)
                && let Some(count) = word_parts(value.ty)
                && is_only_taken_apart(*var, 1, |visitor| block.walk(visitor))
            {
                let first = self.temporaries(count);
                self.split.push((*var, first));
            }
        }
        emit(self);
        self.split.truncate(outer);
        self.free = free;
    }

    /// The register of a split variable's first part.
    pub(in crate::engine::bytecode) fn parts_of(&self, var: Var) -> Option<Reg> {
        self.split
            .iter()
            .find(|split| split.0 == var)
            .map(|split| split.1)
    }

    /// Puts the parts of a tuple of words in registers that are `stride` apart.
    pub(in crate::engine::bytecode) fn parts_to(&mut self, tuple: &Expr, first: Reg, stride: u32) {
        let registers = (first..).step_by(stride as usize);
        self.scoped(tuple.span, |this| match &tuple.kind {
            ExprKind::Tuple(parts) => {
                for (part, to) in parts.iter().zip(registers) {
                    this.word_to(part, to);
                }
            }
            ExprKind::If(choice)
                if choice.blocks().all(|block| {
                    block
                        .value
                        .as_ref()
                        .is_some_and(|value| value.ty == tuple.ty)
                }) =>
            {
                this.choice(choice, |this, block| {
                    this.statements(&block.statements);
                    if let Some(value) = &block.value {
                        this.parts_to(value, first, stride);
                    }
                    this.let_go(block);
                })
            }
            _ => {
                let whole = this.value(tuple);
                for (part, to) in (0..tuple.ty.parts().len() as u32).zip(registers) {
                    this.emit(
                        Op::GetPartWord {
                            to,
                            tuple: whole,
                            part,
                        },
                        tuple.span,
                    );
                }
            }
        });
    }
}
