//! Applies an operator to values that may depend on the unknowns.
//!
//! It has an encoding of its own; or is worked out for each case of an operand; or else is
//! deferred, and worked out for each candidate, which teaches the solver one case of it.

use std::sync::Arc;

use super::symbol::Sym;
use super::{Encoder, Encoding};
use crate::base::diagnostic::Span;
use crate::engine::bytecode::Emitter;
use crate::engine::constraints::circuit::{Lit, TRUE};
use crate::engine::constraints::sat::Sat;
use crate::engine::eval::{Eval, Evaluator, Stop};
use crate::engine::world::Routine;
use crate::lang::ir::{
    Alter, Alteration, Arithmetic, Block, Builtin, Comparison, Effects, Expr, ExprKind, Formula,
    If, Stmt, StmtKind, Var,
};
use crate::model::grid::{CellSet, Layer, Shared};
use crate::model::value::{Scalar, Type, Value};

/// The most cases that one operation is taken in.
const MOST_CASES: usize = 1 << 14;
/// The most operations that one deferred value is made of.
const MOST_DEFERRED: usize = 2000;

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Builtin(Builtin),
    Arithmetic(Arithmetic),
    Compare(Comparison),
    Call(u32),
    Template,
    Part(u32),
    /// Of a whole, so many steps of a path, and the operands. It gives the whole as it is left, and
    /// what was taken out.
    Alter {
        how: Alteration,
        steps: usize,
    },
    /// Of a condition and two values.
    Select,
}

#[derive(Clone)]
pub(super) struct Operation {
    pub operator: Operator,
    /// Of its operands.
    pub types: smallvec::SmallVec<[Type; 4]>,
    pub result: Type,
    pub span: Span,
}

pub(in crate::engine::constraints) struct Deferred {
    operation: Operation,
    operands: Vec<Sym>,
    size: usize,
}

impl Operation {
    /// `None` if that raises an error.
    pub fn apply(&self, evaluator: &mut Evaluator, values: Vec<Value>) -> Eval<Option<Value>> {
        let span = self.span;
        let constants = || {
            values
                .iter()
                .zip(&self.types)
                .map(|(value, &ty)| Expr::constant(value.clone(), ty, span))
        };
        let node = |kind| Expr {
            kind,
            ty: self.result,
            effects: Effects::CALLS,
            span,
        };
        let result = match self.operator {
            Operator::Arithmetic(op) => {
                return Ok(op
                    .apply(values[0].as_int(), values[1].as_int())
                    .map(Value::Int));
            }
            Operator::Compare(test) => {
                return Ok(Some(Value::Bool(
                    test.holds(values[0].as_int(), values[1].as_int()),
                )));
            }
            Operator::Part(n) => return Ok(Some(values[0].as_tuple()[n as usize].clone())),
            Operator::Select => {
                return Ok(Some(
                    values[if values[0] == Value::Bool(true) { 1 } else { 2 }].clone(),
                ));
            }
            Operator::Builtin(builtin) => {
                evaluator.constant(&node(ExprKind::Builtin(builtin, constants().collect())))
            }
            Operator::Call(function) => {
                evaluator.constant(&node(ExprKind::Call(function, constants().collect())))
            }
            Operator::Template => {
                evaluator.constant(&node(ExprKind::Template(constants().collect())))
            }
            Operator::Alter { how, steps } => {
                let formula = self.altering(how, steps, constants().collect());
                let code = Emitter::default().formula_of_value(&formula);
                evaluator.formula_value(
                    &Routine {
                        definition: Arc::new(formula),
                        code,
                    },
                    0,
                )
            }
        };
        match result {
            Err(Stop::Failed(problem)) if problem.is_cut_short() => Err(problem.into()),
            result => Ok(result.ok()),
        }
    }

    /// Its `result` is the type of what is taken out.
    fn altering(&self, how: Alteration, steps: usize, mut constants: Vec<Expr>) -> Formula {
        let span = self.span;
        let node = |kind, ty| Expr {
            kind,
            ty,
            effects: Effects::ASSIGNS,
            span,
        };
        let statement = |kind| Stmt { kind, span };
        let operands = constants.split_off(1 + steps);
        let path = constants.split_off(1);
        let ty = self.types[0];
        let var = Var {
            slot: 0,
            global: false,
            scalar: None,
        };
        let alter = Alter {
            var,
            in_map: matches!(ty, Type::Map(_)),
            path,
            how,
            operands,
        };
        let alter = Box::new(node(ExprKind::Alter(Box::new(alter)), self.result));
        let item = Var {
            slot: 1,
            global: false,
            scalar: Scalar::of(self.result),
        };
        let (change, taken) = match how {
            Alteration::Pop(_) => (
                StmtKind::Set(item, alter),
                Expr::variable(item, self.result, span),
            ),
            _ => (
                StmtKind::Discard(alter),
                Expr::constant(Value::Int(0), Type::Int, span),
            ),
        };
        let both = Type::tuple(vec![ty, taken.ty]);
        let block = Block {
            statements: vec![
                statement(StmtKind::Set(var, Box::new(constants.remove(0)))),
                statement(change),
            ],
            value: Some(node(
                ExprKind::Tuple(Box::new([Expr::variable(var, ty, span), taken])),
                both,
            )),
            holders: Vec::new(),
        };
        Formula {
            frame: 2,
            expr: node(
                ExprKind::If(Box::new(If {
                    arms: Vec::new(),
                    otherwise: block,
                })),
                both,
            ),
            span,
        }
    }
}

impl Encoder<'_, '_> {
    pub fn operate(&mut self, operation: &Operation, operands: Vec<Sym>) -> Eval<Sym> {
        self.spend()?;
        self.place = operation.span;
        if operands.iter().any(|operand| matches!(operand, Sym::Void)) {
            return Ok(Sym::Void);
        }
        let values: Option<Vec<Value>> = operands
            .iter()
            .map(|operand| operand.as_const().cloned())
            .collect();
        let reads_unknown = self.reads_unknown(operation, &operands);
        if let Some(values) = values.filter(|_| !reads_unknown) {
            return self.fold(operation, values);
        }
        if self.has_room()
            && let Some(result) = self.encoded(operation, &operands)?
        {
            return Ok(result);
        }
        // One that is in cases already may be all that keeps the rest from being encoded.
        let mut order: Vec<usize> = (0..operands.len())
            .filter(|&n| operands[n].as_const().is_none())
            .collect();
        order.sort_by_key(|&n| !matches!(operands[n], Sym::Cases(_) | Sym::Bool(_) | Sym::Sum(_)));
        if let Some(&n) = order.first().filter(|_| self.has_room())
            && let Some(cases) = self
                .cases(&operands[n])
                .filter(|cases| self.splits * cases.len() <= MOST_CASES)
        {
            let outer = self.splits;
            self.splits *= cases.len().max(1);
            let mut results = Vec::new();
            for (lit, value) in cases.iter() {
                let mut operands = operands.clone();
                operands[n] = Sym::Const(value.clone());
                self.cases_taken.push(*lit);
                results.push((*lit, self.operate(operation, operands)?));
                self.cases_taken.pop();
            }
            self.splits = outer;
            return Ok(self.one_of(results));
        }
        let may_read = reads_unknown
            || operation.types.iter().zip(&operands).any(|(ty, operand)| {
                operand.as_const().is_none()
                    && ty.holds(&|part| matches!(part, Type::Mark | Type::Fence))
            });
        if may_read {
            return Ok(self.give_up(operation.span, "it has no encoding"));
        }
        Ok(self.defer(operation.clone(), operands))
    }

    pub fn fold(&mut self, operation: &Operation, values: Vec<Value>) -> Eval<Sym> {
        Ok(match operation.apply(self.evaluator, values)? {
            Some(value) => Sym::Const(value),
            None => {
                self.fails_if(TRUE);
                Sym::Void
            }
        })
    }

    /// For an operator that needs no types.
    pub fn deferred_call(&mut self, operator: Operator, operands: Vec<Sym>) -> Sym {
        self.defer(
            Operation {
                operator,
                types: Default::default(),
                result: Type::Nothing,
                span: self.place,
            },
            operands,
        )
    }

    fn defer(&mut self, operation: Operation, operands: Vec<Sym>) -> Sym {
        let sizes: Option<usize> = operands.iter().map(deferred_size).sum();
        // Only the first that is deferred is to blame.
        if sizes == Some(0) {
            self.give_up(
                operation.span,
                if self.has_room() {
                    "it has no encoding for so many cases"
                } else {
                    "the encoding has grown too large"
                },
            );
        }
        match sizes {
            Some(size @ ..MOST_DEFERRED) => Sym::Deferred(Arc::new(Deferred {
                operation,
                operands,
                size: size + 1,
            })),
            _ => Sym::Opaque,
        }
    }
}

/// `None` if part of it is opaque.
fn deferred_size(value: &Sym) -> Option<usize> {
    match value {
        Sym::Deferred(deferred) => Some(deferred.size),
        Sym::List(items) => items.iter().map(|item| deferred_size(&item.1)).sum(),
        Sym::Tuple(parts) | Sym::Layer(parts) => parts.iter().map(deferred_size).sum(),
        Sym::Opaque | Sym::Void => None,
        _ => Some(0),
    }
}

/// Works out deferred values in a candidate, and notes what they were worked out from.
struct Candidate<'c, 'a> {
    evaluator: &'c mut Evaluator<'a>,
    sat: &'c Sat,
    /// Each of these holds.
    read: Vec<Lit>,
}

impl Candidate<'_, '_> {
    fn holds(&mut self, lit: Lit) -> bool {
        let holds = self.sat.holds(lit);
        self.read.push(if holds { lit } else { !lit });
        holds
    }

    fn values<'s>(&mut self, values: impl Iterator<Item = &'s Sym>) -> Eval<Option<Vec<Value>>> {
        values.map(|value| self.value(value)).collect()
    }

    /// `None` if that raises an error.
    fn value(&mut self, value: &Sym) -> Eval<Option<Value>> {
        let geometry = self.evaluator.machine.position.geometry();
        Ok(match value {
            Sym::Const(value) => Some(value.clone()),
            Sym::Bool(lit) => Some(Value::Bool(self.holds(*lit))),
            Sym::Cases(cases) => cases
                .iter()
                .find(|case| self.holds(case.0))
                .map(|case| case.1.clone()),
            Sym::Sum(sum) => Some(Value::Int(sum.value(&mut |lit| self.holds(lit)))),
            Sym::Cells(members) => Some(Value::cells(CellSet::of(
                geometry,
                members
                    .iter()
                    .filter(|member| self.holds(member.1))
                    .map(|member| member.0),
            ))),
            Sym::List(items) => {
                let there: Vec<&Sym> = items
                    .iter()
                    .filter(|item| self.holds(item.0))
                    .map(|item| &item.1)
                    .collect();
                self.values(there.into_iter())?.map(Value::list)
            }
            Sym::Runs(line) => {
                let line: Vec<bool> = line.iter().map(|&lit| self.holds(lit)).collect();
                Some(Value::list(
                    line.split(|is_in| !is_in)
                        .filter(|run| !run.is_empty())
                        .map(|run| Value::Int(run.len() as i64)),
                ))
            }
            Sym::Tuple(parts) => self.values(parts.iter())?.map(Value::tuple),
            Sym::Layer(numbers) => {
                let layer = |numbers: Vec<Value>| {
                    Layer::new(geometry, numbers.iter().map(Value::as_int).collect())
                };
                self.values(numbers.iter())?
                    .map(|numbers| Value::Layer(Shared::new(layer(numbers))))
            }
            Sym::Deferred(deferred) => crate::base::budget::deeper(|| self.deferred(deferred))?,
            Sym::Opaque | Sym::Void => None,
        })
    }

    fn deferred(
        &mut self,
        Deferred {
            operation,
            operands,
            ..
        }: &Deferred,
    ) -> Eval<Option<Value>> {
        if let (Operator::Select, [Sym::Bool(test), then, otherwise]) =
            (operation.operator, &operands[..])
        {
            let chosen = if self.holds(*test) { then } else { otherwise };
            return self.value(chosen);
        }
        self.values(operands.iter())?
            .map_or(Ok(None), |values| operation.apply(self.evaluator, values))
    }
}

impl Encoding {
    /// Has the solver learn each deferred condition that its solution has wrong. Says whether there
    /// was any.
    pub(super) fn correct(&self, sat: &mut Sat, evaluator: &mut Evaluator) -> Eval<bool> {
        let mut lessons = Vec::new();
        let mut unread = Vec::new();
        for (lit, deferred) in self.deferred.iter().filter(|deferred| sat.has(deferred.0)) {
            let mut candidate = Candidate {
                evaluator,
                sat,
                read: Vec::new(),
            };
            let value = candidate.deferred(deferred)?;
            if !candidate.read.iter().all(|&read| sat.has(read)) {
                unread.extend(candidate.read);
            } else if let Some(Value::Bool(holds)) = value
                && holds != sat.holds(*lit)
            {
                let unless = candidate.read.into_iter().map(|read| !read);
                lessons.push(Vec::from_iter(unless.chain([if holds {
                    *lit
                } else {
                    !*lit
                }])));
            }
        }
        let has_erred = !lessons.is_empty() || !unread.is_empty();
        unread.into_iter().for_each(|lit| sat.introduce(lit, true));
        lessons.into_iter().for_each(|lesson| sat.clause(lesson));
        Ok(has_erred)
    }
}
