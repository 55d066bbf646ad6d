//! Where a variable can let go of its value early, so that `xs = f(xs)` changes the list in place
//! and does not copy it.

use std::ptr;

use crate::engine::bytecode::Op;
use crate::engine::bytecode::emitter::Emitter;
use crate::lang::ir::Mentions;
use crate::lang::ir::{Block, Data, Effects, Expr, ExprKind, Stmt, StmtKind, Var};

/// A variable that nothing reads once the arguments of a call, or the operands of a `+`, have been
/// worked out.
pub(in crate::engine::bytecode) struct LastUse {
    within: *const Expr,
    var: Var,
    /// The function that runs while a top-level variable has no value.
    callee: Option<u32>,
}

impl Emitter {
    /// Emits a value after which the `dead` variables are not read before they are assigned.
    pub(in crate::engine::bytecode) fn with_last_uses(
        &mut self,
        value: &Expr,
        dead: &dyn Fn(Var) -> bool,
        emit: impl FnOnce(&mut Self),
    ) {
        let outer = self.last_uses.len();
        self.find_last_uses(value, dead, None);
        emit(self);
        self.last_uses.truncate(outer);
    }

    fn find_last_uses(
        &mut self,
        expr: &Expr,
        dead: &dyn Fn(Var) -> bool,
        outer_callee: Option<u32>,
    ) {
        let (args, given, callee) = match (&expr.kind, expr.args_of(Data::Concat)) {
            (ExprKind::Call(function, args), _) => (&args[..], args.len(), Some(*function)),
            (_, Some(operands)) => (operands, 1, None),
            _ => return,
        };
        let dead =
            |var: Var| dead(var) && !(var.global && callee.is_some() && outer_callee.is_some());
        let callee = callee.or(outer_callee);
        for (n, arg) in args[..given].iter().enumerate() {
            match arg.kind {
                ExprKind::Var(var) if var.scalar.is_none() && dead(var) => {
                    self.last_uses.push(LastUse {
                        within: expr,
                        var,
                        callee,
                    })
                }
                _ => {
                    let stays_dead =
                        |var| dead(var) && !args[n + 1..].iter().any(|later| may_need(later, var));
                    self.find_last_uses(arg, &stays_dead, callee);
                }
            }
        }
    }

    pub(in crate::engine::bytecode) fn has_last_use(&self, within: &Expr) -> bool {
        self.last_uses
            .iter()
            .any(|last| ptr::eq(last.within, within))
    }

    pub(in crate::engine::bytecode) fn end_last_uses(&mut self, within: &Expr) {
        let ended = self
            .last_uses
            .iter()
            .filter(|last| ptr::eq(last.within, within));
        let ops: Vec<Op> = ended
            .map(|last| match (self.reference(last.var), last.callee) {
                (value, Some(function)) if last.var.global => Op::DropUnseen { value, function },
                (value, _) => Op::Drop { value },
            })
            .collect();
        for op in ops {
            self.emit(op, within.span);
        }
    }

    /// The statements of a function's body. After `var ys = xs`, a parameter that is not named
    /// again lets go.
    pub(in crate::engine::bytecode) fn body_statements(
        &mut self,
        body: &Block,
        parameters: &[Var],
    ) {
        let last_mention = |var: Var| {
            let in_value = body
                .value
                .as_ref()
                .is_some_and(|value| mentions(var, |visitor| value.walk(visitor)));
            let is_in = |statement: &Stmt| mentions(var, |visitor| statement.walk(visitor));
            body.statements
                .iter()
                .rposition(is_in)
                .filter(|_| !in_value)
        };
        let boxed = parameters
            .iter()
            .filter(|parameter| parameter.scalar.is_none());
        let ends: Vec<(usize, Var)> = boxed
            .filter_map(|&var| Some((last_mention(var)?, var)))
            .collect();
        for (n, statement) in body.statements.iter().enumerate() {
            let is_dead = |var| ends.contains(&(n, var));
            let StmtKind::Set(_, value) = &statement.kind else {
                self.statements(std::slice::from_ref(statement));
                continue;
            };
            self.with_last_uses(value, &is_dead, |this| {
                this.statements(std::slice::from_ref(statement))
            });
            if let ExprKind::Var(var) = value.kind
                && is_dead(var)
            {
                self.emit(
                    Op::Drop {
                        value: self.reference(var),
                    },
                    statement.span,
                );
            }
        }
    }
}

fn may_need(expr: &Expr, var: Var) -> bool {
    let may_leave = Effects::JUMPS
        .with(Effects::CALLS)
        .with(Effects::COMMANDS)
        .with(Effects::OPERATES);
    expr.effects.meets(if var.global {
        may_leave.with(Effects::REQUIRES)
    } else {
        Effects::JUMPS
    }) || mentions(var, |visitor| expr.walk(visitor))
}

fn mentions(var: Var, walk: impl FnOnce(&mut Mentions)) -> bool {
    Mentions::of(var, walk).uses > 0
}
