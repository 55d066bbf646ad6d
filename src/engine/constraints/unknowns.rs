//! What is to be found in the position at hand, and whether it has been.

use crate::base::diagnostic::Code;
use crate::base::diagnostic::Problem;
use crate::base::limits;
use crate::engine::eval::{Eval, Evaluator, Stop};
use crate::engine::world::World;
use crate::lang::ir::{Builtin, Data, Expr, ExprKind, Sought, Stmt, Visitor, Words};
use crate::model::grid::Geometry;
use crate::model::grid::Index;
use crate::model::position::{Field, Position};
use crate::model::value::{Move, Type, Value};

/// One mark, one fence or one number that is unknown, whether or not it has been given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Entry {
    pub field: Field,
    pub index: Index,
    /// The least and the greatest that it may be. A mark or a fence is 0 or 1.
    pub range: [i64; 2],
    /// That which sets it.
    rule: usize,
}

impl Entry {
    pub fn is_number(&self) -> bool {
        matches!(self.field, Field::Layer(_))
    }

    /// Its value, unless it is blank or bare.
    pub fn given(&self, position: &Position) -> Option<i64> {
        let least = if self.is_number() { self.range[0] } else { 1 };
        Some(position.get(self.field, self.index))
            .filter(|value| (least..=self.range[1]).contains(value))
    }

    pub fn write(&self, position: &mut Position, value: i64) {
        match self.field {
            Field::Fence(fence, side) => position.set_fence(self.index, fence, side, value != 0),
            field => position.set(field, self.index, value),
        }
    }

    /// The `set` that gives it a value, unless it has that.
    pub fn change(&self, world: &World, position: &Position, value: i64) -> Option<Move> {
        (position.get(self.field, self.index) != value)
            .then(|| self.setting(world, position.geometry(), value))
    }

    /// A fence's, as the cell on its other side has it.
    pub fn seen_from_beyond(&self, geometry: Geometry) -> Option<Self> {
        let Field::Fence(fence, side) = self.field else {
            return None;
        };
        Some(Self {
            field: Field::Fence(fence, side.opposite()),
            index: geometry.step(self.index, side.dir())?,
            ..*self
        })
    }

    pub fn setting(&self, world: &World, geometry: Geometry, value: i64) -> Move {
        let cell = Value::Cell(geometry.cell(self.index));
        let values = match self.field {
            Field::Layer(_) => vec![cell, Value::Int(value)],
            Field::Fence(_, side) => vec![cell, Value::Dir(side.dir())],
            _ => vec![cell],
        };
        Move::of(&world.rules[self.rule].phrase, &values)
    }
}

/// Why a puzzle of constraints is not solved.
pub(crate) enum Fault {
    Blank(Entry),
    /// If the evaluator is explaining, its observer has the reason.
    Broken,
}

impl Evaluator<'_> {
    /// By declaration, and then in reading order.
    pub fn entries(&mut self) -> Eval<Vec<Entry>> {
        let geometry = self.machine.position.geometry();
        let mut entries = Vec::new();
        let mut values = 0_usize;
        for unknown in &self.world.unknowns {
            let domain = self.formula_value(&unknown.domain, 0)?;
            let [cells, least, most] = domain.as_tuple() else {
                unreachable!("the checker makes a domain of three")
            };
            let cells = cells.as_set().carried_to(geometry);
            let range = [least.as_int(), most.as_int()];
            let each = limits::as_size(range[1].saturating_sub(range[0]).saturating_add(1).max(0));
            values = values.saturating_add(cells.count().saturating_mul(each));
            limits::UNKNOWN_VALUES
                .check(values)
                .map_err(|problem| problem.at(unknown.domain.span))?;
            self.machine.budget.reserve(cells.count() * 128)?;
            for index in cells.iter() {
                let entry = |field| Entry {
                    field,
                    index,
                    range,
                    rule: unknown.rule,
                };
                match unknown.what {
                    Sought::Mark(mark) => entries.push(entry(Field::Mark(mark))),
                    Sought::Layer(layer) => entries.push(entry(Field::Layer(layer))),
                    Sought::Fence(fence) => {
                        // A side between two of the cells belongs to the first.
                        let is_taken = |other: Index, side| {
                            cells.contains(other)
                                && (other, side) < (index, crate::model::grid::Side::opposite(side))
                        };
                        let sides = geometry.lattice().sides().filter(|side| {
                            !geometry
                                .step(index, side.dir())
                                .is_some_and(|other| is_taken(other, side.opposite()))
                        });
                        entries.extend(sides.map(|side| entry(Field::Fence(fence, side))));
                    }
                }
            }
        }
        Ok(entries)
    }

    /// A layer that is declared with a number of its range has no blank, and would pass for solved in one way.
    pub(super) fn check_for_blanks(&self, entries: &[Entry]) -> Result<(), Problem> {
        let position = &self.machine.position;
        for unknown in &self.world.unknowns {
            let Sought::Layer(layer) = unknown.what else {
                continue;
            };
            let declared = position.declared_number(layer);
            let own: Vec<&Entry> = entries
                .iter()
                .filter(|entry| entry.field == Field::Layer(layer))
                .collect();
            if own.iter().all(|entry| entry.given(position).is_some())
                && own
                    .iter()
                    .any(|entry| entry.given(position) == Some(declared))
            {
                let name = self.world.legend.layer_name(layer);
                let message = format!(
                    "`{name}` has no blank: it is declared as {declared}, which is in its range, and so is a given"
                );
                let help = format!(
                    "declare it as `layer {name} = {}`",
                    own[0].range[0].saturating_sub(1)
                );
                return Err(Problem::new(Code::BadValue, message)
                    .at(unknown.domain.span)
                    .help(help));
            }
        }
        Ok(())
    }

    /// `None` if the puzzle is solved.
    pub fn fault(&mut self) -> Eval<Option<Fault>> {
        let is_blank = |entry: &Entry, position: &Position| {
            entry.is_number() && entry.given(position).is_none()
        };
        if let Some(blank) = self
            .entries()?
            .into_iter()
            .find(|entry| is_blank(entry, &self.machine.position))
        {
            return Ok(Some(Fault::Blank(blank)));
        }
        Ok((!self.constraints_hold()?).then_some(Fault::Broken))
    }

    /// The value of `solved`, in any game.
    pub fn is_solved(&mut self) -> Eval<bool> {
        if self.world.has_constraints() {
            Ok(self.fault()?.is_none())
        } else {
            Ok(self.world.is_solved(self.outcome()?))
        }
    }

    pub(super) fn constraints_hold(&mut self) -> Eval<bool> {
        for constraint in &self.world.constraints {
            match self.run_body(constraint) {
                Err(Stop::Refused) => return Ok(false),
                done => done?,
            }
        }
        Ok(true)
    }
}

/// Finds whether code, or any that it calls, may read an unknown.
pub(crate) struct Reads<'w> {
    world: &'w World,
    called: foldhash::HashSet<u32>,
    found: bool,
}

impl<'w> Reads<'w> {
    pub fn an_unknown(world: &'w World, expr: &Expr) -> bool {
        let mut reads = Self {
            world,
            called: Default::default(),
            found: false,
        };
        expr.walk(&mut reads);
        reads.found
    }

    /// An unknown's cells and range must stay as they are while it is filled in.
    pub fn check_domains(world: &'w World) -> Result<(), Problem> {
        let reader = world
            .unknowns
            .iter()
            .find(|unknown| Self::an_unknown(world, &unknown.domain.expr));
        reader.map_or(Ok(()), |unknown| {
            let problem = Problem::new(
                crate::base::diagnostic::Code::Impure,
                "the cells and the range of an `unknown` cannot read an unknown",
            );
            Err(problem
                .at(unknown.domain.span)
                .help("say it in a `constraint`"))
        })
    }
}

impl Visitor for Reads<'_> {
    fn statement(&mut self, _: &Stmt) {}

    fn expr(&mut self, expr: &Expr) {
        let world = self.world;
        let may_be = |part: Type| {
            world.unknowns.iter().any(|unknown| {
                matches!(
                    (unknown.what, part),
                    (Sought::Mark(_), Type::Mark) | (Sought::Fence(_), Type::Fence)
                )
            })
        };
        self.found |= match &expr.kind {
            &ExprKind::Layer(layer) => world.seeks(Sought::Layer(layer)),
            &ExprKind::Const(Value::Mark(mark)) => world.seeks(Sought::Mark(mark)),
            &ExprKind::Const(Value::Fence(fence)) => world.seeks(Sought::Fence(fence)),
            ExprKind::Builtin(Builtin::Data(Data::Diagram) | Builtin::Words(Words::Score), _) => {
                true
            }
            _ => expr.ty.holds(&may_be),
        };
        if let ExprKind::Call(function, _) = expr.kind
            && self.called.insert(function)
        {
            crate::base::budget::deeper(|| world.functions[function as usize].body.walk(self));
        }
    }
}
