//! Runs the constraints on symbols for the unknowns, and notes what each `require` then asks.
//!
//! There are no jumps: both sides of an `if` run, each under a *guard*, and an assignment chooses
//! between the new value and the old by that guard.

mod builtin;
mod lists;
mod numbers;
mod operation;
mod sets;
mod statement;
mod symbol;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use foldhash::HashMap;

use super::circuit::{Circuit, FALSE, Gate, Lit, TRUE};
use super::sat::Sat;
use super::unknowns::{Entry, Reads};
use crate::base::diagnostic::Span;
use crate::engine::compile::Declined;
use crate::engine::eval::{Eval, Evaluator, Frame};
use crate::engine::tree::Goal;
use crate::lang::ir::{Builtin, Effects, Expr, ExprKind, Question, Sought, Var};
use crate::model::grid::{Geometry, Index};
use crate::model::position::Field;
use crate::model::value::Value;
use operation::{Deferred, Operation, Operator};
use statement::Exits;
use symbol::Sym;

/// Beyond so many, what is left is only tested on candidates.
const MOST_GATES: usize = 4_000_000;
const MOST_CALLS: usize = 256;
const MOST_RECURSIONS: usize = 20_000;

pub(super) struct Requirement {
    pub condition: Lit,
    /// Control gets there.
    pub guard: Lit,
    /// An error has been raised before that.
    pub failed: Lit,
    /// Of the statement, if it is one.
    pub span: Option<Span>,
}

pub(super) struct Encoding {
    pub circuit: Circuit,
    /// For each entry and each value of its range, whether it has that.
    pub entries: Vec<Vec<Lit>>,
    pub requirements: Vec<Requirement>,
    /// An error is raised.
    pub failed: Lit,
    pub untranslated: Vec<Declined>,
    deferred: Vec<(Lit, Arc<Deferred>)>,
}

struct Encoder<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    geometry: Geometry,
    circuit: Circuit,
    /// The unknown marks and fences that are not constants.
    flags: HashMap<(Field, Index), Lit>,
    layers: HashMap<u16, Sym>,
    /// The sets of those, once they have been asked for.
    planes: HashMap<Field, Sym>,
    diagrams: numbers::Diagrams,
    requirements: Vec<Requirement>,
    failed: Lit,
    untranslated: Vec<Declined>,
    deferred: Vec<(Lit, Arc<Deferred>)>,

    guard: Lit,
    exits: Exits,
    /// Each variable, with the guard under which it was declared.
    variables: Vec<(Var, Sym, Lit)>,
    /// Where the present function's begin.
    frame: usize,
    calls: Vec<u32>,
    /// How many calls there have been of a function that was already running.
    recursions: usize,
    /// Whether each function can be left to the evaluator, when its arguments are constants.
    is_plain: HashMap<u32, bool>,
    /// In a goal, the frame that asks.
    asker: Option<Frame<'e>>,

    /// Of the operation in hand: where it is, the cases that it is being taken in, and how many
    /// there are of those.
    place: Span,
    cases_taken: Vec<Lit>,
    splits: usize,
    /// Not yet taken from the budget.
    work: usize,
}

impl Encoding {
    /// The entries that are not `open` are as they have been given.
    pub fn of<'e>(
        evaluator: &'e mut Evaluator,
        entries: &[Entry],
        open: &[bool],
        goal: Option<Goal<'e>>,
    ) -> Eval<Self> {
        let world = evaluator.world;
        let places = world.constraints.iter().map(|constraint| constraint.span);
        let Some(place) = places
            .chain(world.unknowns.iter().map(|unknown| unknown.domain.span))
            .next()
        else {
            unreachable!("it is a puzzle of constraints")
        };
        let mut encoder = Encoder {
            geometry: evaluator.machine.position.geometry(),
            evaluator,
            circuit: Circuit::default(),
            flags: HashMap::default(),
            layers: HashMap::default(),
            planes: HashMap::default(),
            diagrams: HashMap::default(),
            requirements: Vec::new(),
            failed: FALSE,
            untranslated: Vec::new(),
            deferred: Vec::new(),
            guard: TRUE,
            exits: Exits::NONE,
            variables: Vec::new(),
            frame: 0,
            calls: Vec::new(),
            recursions: 0,
            is_plain: HashMap::default(),
            asker: None,
            place,
            cases_taken: Vec::new(),
            splits: 1,
            work: 0,
        };
        let entries = encoder.declare(entries, open)?;
        for constraint in &world.constraints {
            encoder.body(&constraint.body, Vec::new())?;
        }
        if let Some(goal) = goal {
            encoder.asker = Some(goal.frame);
            let holds = encoder.condition(&goal.code.condition)?;
            encoder.require(holds, None);
        }
        let Encoder {
            circuit,
            requirements,
            failed,
            untranslated,
            deferred,
            ..
        } = encoder;
        Ok(Self {
            circuit,
            entries,
            requirements,
            failed,
            untranslated,
            deferred,
        })
    }

    /// Whether the solver's clauses can hold with those, and with the deferred conditions as they
    /// really are.
    pub fn solve(
        &self,
        sat: &mut Sat,
        evaluator: &mut Evaluator,
        assumed: &[Lit],
        conflicts: &Arc<AtomicU64>,
    ) -> Eval<bool> {
        while sat.solve(
            &self.circuit,
            assumed,
            &mut evaluator.machine.budget,
            conflicts,
        )? {
            if !self.correct(sat, evaluator)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Encoder<'_, '_> {
    fn declare(&mut self, entries: &[Entry], open: &[bool]) -> Eval<Vec<Vec<Lit>>> {
        let mut layers: HashMap<u16, Vec<Sym>> = HashMap::default();
        let mut all = Vec::new();
        for (entry, &is_open) in entries.iter().zip(open) {
            let position = &self.evaluator.machine.position;
            let values = entry.range[0]..=entry.range[1];
            let lits: Vec<Lit> = match entry.field {
                _ if !is_open => values
                    .map(|value| Lit::of(entry.given(position) == Some(value)))
                    .collect(),
                Field::Layer(layer) => {
                    let numbers = layers.entry(layer).or_insert_with(|| {
                        position
                            .layer(layer)
                            .numbers()
                            .iter()
                            .map(|&n| Sym::int(n))
                            .collect()
                    });
                    let cases: Vec<(Lit, i64)> = values
                        .map(|value| (self.circuit.input(Gate::Unknown(entry.index)), value))
                        .collect();
                    numbers[entry.index as usize] = Self::int_of(&cases);
                    let lits: Vec<Lit> = cases.iter().map(|case| case.0).collect();
                    let has_one = [
                        self.circuit.any(lits.iter().copied()),
                        self.circuit.at_most_one(&lits),
                    ];
                    has_one
                        .into_iter()
                        .for_each(|condition| self.require(condition, None));
                    lits
                }
                field => {
                    let lit = self.circuit.input(Gate::Unknown(entry.index));
                    self.flags.insert((field, entry.index), lit);
                    if let Some(other) = entry.seen_from_beyond(self.geometry) {
                        self.flags.insert((other.field, other.index), lit);
                    }
                    vec![!lit, lit]
                }
            };
            self.work += lits.len();
            self.spend()?;
            all.push(lits);
        }
        self.layers = layers
            .into_iter()
            .map(|(layer, numbers)| (layer, Sym::Layer(numbers.into())))
            .collect();
        Ok(all)
    }

    fn spend(&mut self) -> Eval<()> {
        Ok(self
            .evaluator
            .machine
            .budget
            .spend(4 + std::mem::take(&mut self.work))?)
    }

    fn has_room(&self) -> bool {
        self.circuit.len() < MOST_GATES
    }

    fn require(&mut self, condition: Lit, span: Option<Span>) {
        if condition != TRUE {
            self.requirements.push(Requirement {
                condition,
                guard: self.guard,
                failed: self.failed,
                span,
            });
        }
    }

    /// Notes that the evaluator raises an error here, if a condition holds.
    fn fails_if(&mut self, condition: Lit) {
        let here = self.circuit.all(
            self.cases_taken
                .iter()
                .copied()
                .chain([self.guard, condition]),
        );
        self.failed = self.circuit.or(self.failed, here);
    }

    fn give_up(&mut self, span: Span, reason: &str) -> Sym {
        if self
            .untranslated
            .iter()
            .all(|known| known.span != Some(span))
        {
            self.untranslated.push(Declined {
                reason: format!("{reason}, so it is tested on candidates"),
                advice: "",
                span: Some(span),
            });
        }
        Sym::Opaque
    }

    fn condition(&mut self, expr: &Expr) -> Eval<Lit> {
        self.expr(expr).map(|value| self.truth(&value))
    }

    fn exprs(&mut self, exprs: &[Expr]) -> Eval<Vec<Sym>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&mut self, expr: &Expr) -> Eval<Sym> {
        if self.guard == FALSE {
            return Ok(Sym::Void);
        }
        crate::base::budget::deeper(|| self.evaluate(expr))
    }

    fn evaluate(&mut self, expr: &Expr) -> Eval<Sym> {
        let world = self.evaluator.world;
        let position = &self.evaluator.machine.position;
        let (operator, operands): (Operator, &[Expr]) =
            match &expr.kind {
                ExprKind::Const(value) => return Ok(Sym::Const(value.clone())),
                ExprKind::Var(var) => return Ok(self.variable(*var)),
                ExprKind::State(slot) | ExprKind::ValueState(slot) | ExprKind::Taken(slot) => {
                    return Ok(Sym::Const(world.state(position, *slot)));
                }
                ExprKind::Layer(layer) => {
                    return Ok(self.layers.get(layer).cloned().unwrap_or_else(|| {
                        Sym::Const(Value::Layer(position.layer(*layer).clone()))
                    }));
                }
                ExprKind::Not(operand) => return Ok(Sym::truth(!self.condition(operand)?)),
                ExprKind::And(pair) | ExprKind::Or(pair) => {
                    let turned = |lit: Lit| {
                        if matches!(expr.kind, ExprKind::Or(_)) {
                            !lit
                        } else {
                            lit
                        }
                    };
                    let first = turned(self.condition(&pair[0])?);
                    let second = turned(self.under(first, |this| this.condition(&pair[1]))?);
                    return Ok(Sym::truth(turned(self.circuit.and(first, second))));
                }
                ExprKind::List(items) => {
                    return Ok(Sym::list(
                        self.exprs(items)?.into_iter().map(|item| (TRUE, item)),
                    ));
                }
                ExprKind::Tuple(parts) => return Ok(Sym::tuple(self.exprs(parts)?)),
                ExprKind::If(choice) => return self.choice(choice),
                ExprKind::Comprehension(comprehension) => {
                    return self.comprehension(comprehension, expr.span);
                }
                ExprKind::Alter(alter) => return self.alter(alter, expr),
                ExprKind::Call(function, args) => return self.call(*function, args, expr),
                // A goal is asked only where the constraints hold.
                ExprKind::Builtin(Builtin::Question(Question::Solved), _) => {
                    return Ok(Sym::truth(TRUE));
                }
                ExprKind::Builtin(Builtin::Question(_) | Builtin::Io(_), _)
                | ExprKind::Legal(_)
                | ExprKind::After(_)
                | ExprKind::Solve(_) => {
                    return Ok(self.give_up(expr.span, "it is a question"));
                }
                ExprKind::Builtin(builtin, args) => (Operator::Builtin(*builtin), args),
                ExprKind::Convert(conversion, operand) => (
                    Operator::Builtin(conversion.builtin()),
                    std::slice::from_ref(operand),
                ),
                ExprKind::Arithmetic(op, pair) => (Operator::Arithmetic(*op), &pair[..]),
                ExprKind::Compare(comparison, pair) => (Operator::Compare(*comparison), &pair[..]),
                ExprKind::Template(parts) => (Operator::Template, parts),
                ExprKind::Part(tuple, n) => (Operator::Part(*n), std::slice::from_ref(tuple)),
            };
        let values = self.exprs(operands)?;
        self.operate(
            &Operation {
                operator,
                types: operands.iter().map(|operand| operand.ty).collect(),
                result: expr.ty,
                span: expr.span,
            },
            values,
        )
    }

    fn call(&mut self, index: u32, args: &[Expr], call: &Expr) -> Eval<Sym> {
        let world = self.evaluator.world;
        let function = &world.functions[index as usize];
        let values = self.exprs(args)?;
        let is_plain = *self.is_plain.entry(index).or_insert_with(|| {
            let bare = Expr {
                kind: ExprKind::Call(index, Box::default()),
                ..call.clone()
            };
            !world.has_stale_effects
                && !function
                    .effects
                    .meets(Effects::REQUIRES.with(Effects::ASKS))
                && !Reads::an_unknown(world, &bare)
        });
        let operation = Operation {
            operator: Operator::Call(index),
            types: args.iter().map(|arg| arg.ty).collect(),
            result: call.ty,
            span: call.span,
        };
        if is_plain
            && let Some(values) = values
                .iter()
                .map(|value| value.as_const().cloned())
                .collect()
        {
            return self.fold(&operation, values);
        }
        // A function of a few numbers is a table.
        let few = |value: &Sym| match value {
            Sym::Const(_) => Some(1),
            Sym::Cases(cases) => Some(cases.len()),
            _ => None,
        };
        if is_plain
            && values
                .iter()
                .try_fold(1_usize, |all, value| all.checked_mul(few(value)?))
                .is_some_and(|all| all <= 1024)
        {
            return self.operate(&operation, values);
        }
        // Recursion that only the unknowns can end would go on for ever.
        let is_recursive = self.calls.contains(&index);
        self.recursions += usize::from(is_recursive);
        if is_recursive && (self.calls.len() >= MOST_CALLS || self.recursions > MOST_RECURSIONS) {
            return Ok(self.give_up(call.span, "it calls itself too often"));
        }
        self.calls.push(index);
        let result = self.body(
            &function.body,
            function.parameters.iter().copied().zip(values).collect(),
        );
        self.calls.pop();
        result
    }

    /// Whether a mark or a fence is among those to be found.
    fn is_sought(&self, value: &Value) -> bool {
        let world = self.evaluator.world;
        match value {
            &Value::Mark(mark) => world.seeks(Sought::Mark(mark)),
            &Value::Fence(fence) => world.seeks(Sought::Fence(fence)),
            Value::Tuple(parts) => parts.iter().any(|part| self.is_sought(part)),
            Value::List(items) if matches!(items.get(0), Some(Value::Mark(_))) => {
                items.iter().any(|item| self.is_sought(&item))
            }
            _ => false,
        }
    }
}
