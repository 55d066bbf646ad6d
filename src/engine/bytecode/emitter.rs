//! Builds a chunk: registers, labels and sites.

use super::{Chunk, Op, Ref, Reg, Request, Site};
use crate::base::diagnostic::Span;
use crate::lang::ir::{Expr, Formula, Function, Stmt, Var};
use crate::model::value::{Scalar, Type, Value};

/// A place in the code, which may be jumped to before it is known.
#[derive(Clone, Copy)]
pub(super) struct Label(pub u32);

/// Where `break` and `continue` lead.
pub(super) struct LoopLabels {
    pub end: Label,
    pub next: Label,
    pub sets: u32,
}

#[derive(Default)]
pub(crate) struct Emitter {
    /// The frame ends with the code, so a result may take the values of its variables.
    pub(super) in_function: bool,
    pub(super) last_uses: Vec<super::passes::last_use::LastUse>,
    /// Tuples whose parts are in registers, from that one on.
    pub(super) split: Vec<(Var, Reg)>,
    pub(super) chunk: Chunk,
    /// Whether to record which way each `if` goes.
    pub(super) covering: bool,
    /// The frame is that of the top level, whose first registers are the global variables.
    pub(super) at_top: bool,
    /// The first register that is no variable, and the first that is free.
    first_temporary: Reg,
    pub(super) free: Reg,
    /// Temporaries whose values must be let go at the end of their scope, lest they make a change
    /// in place copy.
    held: Vec<Reg>,
    labels: Vec<u32>,
    pub(super) loops: Vec<LoopLabels>,
    /// How many sets this code has on the stack.
    pub(super) sets: u32,
    pub(super) statement: Option<Span>,
    /// The code is one of two copies, and must not be copied again.
    pub(super) is_copy: bool,
}

impl Emitter {
    pub fn new(covering: bool) -> Self {
        Self {
            covering,
            ..Self::default()
        }
    }

    pub(super) fn begin(&mut self, variables: usize, at_top: bool) {
        let Chunk {
            ops,
            sites,
            constants,
            commands,
            requests,
            paths,
            alters,
            holding,
            registers,
            ..
        } = &mut self.chunk;
        _ = (
            ops.clear(),
            sites.clear(),
            constants.clear(),
            commands.clear(),
            requests.clear(),
            paths.clear(),
            alters.clear(),
        );
        *holding = 0..0;
        *registers = variables;
        self.chunk.regions.clear();
        #[cfg(feature = "native")]
        std::mem::take(&mut self.chunk.native);
        self.at_top = at_top;
        self.first_temporary = variables as Reg;
        self.free = variables as Reg;
        self.labels.clear();
    }

    pub(super) fn finish(&mut self) -> &Chunk {
        for target in self.chunk.ops.iter_mut().filter_map(Op::target_mut) {
            *target = self.labels[*target as usize];
        }
        &self.chunk
    }

    pub(super) fn into_chunk(mut self) -> Chunk {
        self.finish();
        self.chunk
    }

    /// One statement of the top level. The emitter's storage serves again for the next.
    pub fn top_level(&mut self, statement: &Stmt, globals: usize) -> &Chunk {
        self.begin(globals, true);
        self.statement(statement);
        self.emit(Op::Return, statement.span);
        self.finish()
    }

    /// Code that leaves the value of a constant expression in register 0.
    pub fn constant_expression(mut self, expr: &Expr) -> Chunk {
        self.begin(1, false);
        self.value_to(expr, 0);
        self.emit(Op::Return, expr.span);
        self.into_chunk()
    }

    pub fn function(mut self, function: &Function) -> Chunk {
        self.begin(function.frame, false);
        for &parameter in &function.parameters {
            self.declare(parameter);
        }
        self.in_function = true;
        self.body_statements(&function.body, &function.parameters);
        match &function.body.value {
            Some(value) => self.give(value),
            None if function.result == Type::Nothing => self.emit(Op::Return, function.span),
            None => self.emit(Op::NoValue { of_function: true }, function.span),
        }
        self.into_chunk()
    }

    pub fn formula(mut self, formula: &Formula) -> Chunk {
        self.begin(formula.frame, false);
        self.statement = Some(formula.span);
        self.give(&formula.expr);
        self.into_chunk()
    }

    /// Code that leaves the value in the first register after the formula's variables.
    pub fn formula_of_value(mut self, formula: &Formula) -> Chunk {
        self.begin(formula.frame + 1, false);
        self.statement = Some(formula.span);
        self.value_to(&formula.expr, formula.frame as Reg);
        self.emit(Op::Return, formula.span);
        self.into_chunk()
    }

    pub(super) fn emit(&mut self, op: Op, span: Span) {
        self.emit_with(op, span, [span; 2]);
    }

    pub(super) fn emit_with(&mut self, op: Op, span: Span, operands: [Span; 2]) {
        self.chunk.ops.push(op);
        self.chunk.sites.push(Site {
            span,
            operands,
            statement: self.statement,
            in_use: self.free,
        });
    }

    pub(super) fn request(&mut self, request: Request, span: Span) {
        self.request_with(request, span, [span; 2]);
    }

    pub(super) fn request_with(&mut self, request: Request, span: Span, operands: [Span; 2]) {
        self.chunk.requests.push(request);
        self.emit_with(
            Op::Request {
                request: self.chunk.requests.len() as u32 - 1,
            },
            span,
            operands,
        );
    }

    pub(super) fn here(&self) -> u32 {
        self.chunk.ops.len() as u32
    }

    pub(super) fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as u32 - 1)
    }

    pub(super) fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here();
    }

    pub(super) fn jump(&mut self, label: Label, span: Span) {
        self.emit(Op::Jump { target: label.0 }, span);
    }

    /// Code that is jumped over, for the top level to run in this frame when it chooses. Says where
    /// it starts.
    pub(super) fn thunk(&mut self, span: Span, emit: impl FnOnce(&mut Self)) -> u32 {
        let after = self.label();
        self.jump(after, span);
        let entry = self.here();
        emit(self);
        self.place(after);
        entry
    }

    pub(super) fn constant(&mut self, value: Value) -> Ref {
        self.chunk.constants.push(value);
        Ref::constant(self.chunk.constants.len() - 1)
    }

    pub(super) fn temporary(&mut self) -> Reg {
        self.temporaries(1)
    }

    /// The first of so many in a row.
    pub(super) fn temporaries(&mut self, count: u32) -> Reg {
        self.free += count;
        self.chunk.registers = self.chunk.registers.max(self.free as usize);
        self.free - count
    }

    /// Notes that a register will hold a value, which the end of the frame must let go.
    pub(super) fn will_hold(&mut self, register: Reg) {
        let holding = &mut self.chunk.holding;
        let at = register as usize;
        if !self.at_top || register >= self.first_temporary {
            *holding = if holding.start == holding.end {
                at..at + 1
            } else {
                holding.start.min(at)..holding.end.max(at + 1)
            };
        }
    }

    pub(super) fn declare(&mut self, var: Var) {
        if var.scalar.is_none() {
            self.will_hold(var.slot);
        }
    }

    /// Has the end of the scope let go of a temporary's value.
    pub(super) fn hold(&mut self, register: Reg, ty: Type) -> Ref {
        if Scalar::of(ty).is_none() {
            self.held.push(register);
        }
        Ref::local(register)
    }

    /// Runs `emit`, and then frees the temporaries that it took.
    pub(super) fn scoped<T>(&mut self, span: Span, emit: impl FnOnce(&mut Self) -> T) -> T {
        let free = self.free;
        let held = self.held.len();
        let result = emit(self);
        while self.held.len() > held
            && let Some(register) = self.held.pop()
        {
            self.emit(
                Op::Drop {
                    value: Ref::local(register),
                },
                span,
            );
        }
        self.free = free;
        result
    }

    /// The same, but for the register that `emit` gives.
    pub(super) fn scoped_word(&mut self, span: Span, emit: impl FnOnce(&mut Self) -> Reg) -> Reg {
        let word = self.scoped(span, emit);
        self.free = self.free.max(word + 1);
        word
    }

    pub(super) fn is_local(&self, var: Var) -> bool {
        self.at_top || !var.global
    }

    /// Where the value of a variable that is no word is kept.
    pub(super) fn reference(&self, var: Var) -> Ref {
        if self.is_local(var) {
            Ref::local(var.slot)
        } else {
            Ref::global(var.slot)
        }
    }

    /// A temporary, as a variable of the frame.
    pub(super) fn as_variable(&self, slot: Reg, scalar: Option<Scalar>) -> Var {
        Var {
            slot,
            global: false,
            scalar,
        }
    }
}
