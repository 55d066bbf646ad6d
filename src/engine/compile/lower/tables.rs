//! What does not look at the position is worked out by the evaluator: once if its arguments are
//! constants, and for each value if one of them is a cell or a small int.

use foldhash::HashMap;

use super::statement::list;
use super::{CellSym, Interval, Lowered, Lowering, Set, Sym, no_form};
use crate::base::diagnostic::Span;
use crate::engine::compile::graph::{LaneOp, NONE, Node, TRUE, UNKNOWN, int_word, word_of};
use crate::engine::compile::{MOST_WORDS, Word};
use crate::engine::eval::{Evaluator, Sealed};
use crate::engine::world::World;
use crate::lang::ir::{
    Arithmetic, Builtin, Effects, Expr, ExprKind, Reads, Stmt, StmtKind, Visitor,
};
use crate::lang::ir::{Spatial, Var};
use crate::model::grid::{Cell, CellSet, Dir, Index};
use crate::model::value::{Type, Value};

/// The longest table for an int. One that could be any size is taken to be in `USUAL_INTS`, or else
/// is unsure.
const MOST_INTS: u64 = 512;
const USUAL_INTS: [i64; 2] = [-16, 47];
/// For one value.
const MOST_STEPS: u64 = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Function(u32),
    Builtin(Builtin),
}

#[derive(Clone, Copy)]
pub(super) struct PureCall<'c> {
    pub callee: Callee,
    /// Of the arguments, where they are known.
    pub types: &'c [Type],
    pub result: Type,
    pub span: Span,
}

/// Shared by all the code of one game.
#[derive(Default)]
pub(in crate::engine::compile) struct Known {
    /// For each side of a cell, the cells on that side or level with it.
    pub(super) half_planes: [Option<crate::engine::compile::op::Table>; 4],
    /// By the player to move. `None` is an error.
    values: HashMap<(Callee, u8, Vec<Value>), Option<Value>>,
    functions: HashMap<u32, Footprint>,
}

/// Of a function and those that it calls.
#[derive(Clone, Default)]
pub(in crate::engine::compile) struct Footprint {
    pub reads_position: bool,
    reads_order: bool,
    pub loops: bool,
    pub has_regions: bool,
    pub variables: Vec<Var>,
    calls: Vec<u32>,
}

impl Footprint {
    pub fn of(expr: &Expr, world: &World) -> Self {
        let mut footprint = Self::default();
        expr.walk(&mut footprint);
        footprint.with_callees(world)
    }

    pub fn with_callees(mut self, world: &World) -> Self {
        let mut done = 0;
        while let Some(&function) = self.calls.get(done) {
            world.functions[function as usize].body.walk(&mut self);
            done += 1;
        }
        self.reads_position |= self.reads_order && world.has_outs();
        self
    }
}

impl Visitor for Footprint {
    fn statement(&mut self, statement: &Stmt) {
        use StmtKind::{Action, Again, Command, For, Repeat, Require, Weight, While};
        self.loops |= matches!(statement.kind, For(_) | While(_) | Repeat(_));
        self.reads_position |= matches!(
            statement.kind,
            Require(_) | Again | Weight(_) | Command(_) | Action(_)
        );
    }

    fn expr(&mut self, expr: &Expr) {
        use ExprKind::{After, Comprehension, Layer, Legal, Solve, State, Taken, ValueState};
        self.loops |= matches!(expr.kind, Comprehension(_));
        self.has_regions |= expr.args_of(Spatial::Regions).is_some();
        if let ExprKind::Var(var) = expr.kind {
            self.variables.push(var);
        }
        self.reads_position |= match (&expr.kind, expr.as_builtin()) {
            (_, Some((builtin, args))) => match builtin.reads() {
                Reads::Nothing | Reads::Shape | Reads::Turn => false,
                Reads::Covered => args
                    .iter()
                    .any(|arg| !matches!(arg.ty.leaf(), Type::Cell | Type::Cells)),
                Reads::Order => {
                    self.reads_order = true;
                    false
                }
                Reads::Result
                | Reads::Line
                | Reads::Pieces
                | Reads::Record
                | Reads::Moves
                | Reads::Game
                | Reads::Luck
                | Reads::Outside => true,
            },
            (kind, None) => {
                matches!(
                    kind,
                    State(_) | ValueState(_) | Taken(_) | Layer(_) | Legal(_) | After(_) | Solve(_)
                )
            }
        };
        if let ExprKind::Call(function, _) = expr.kind
            && !self.calls.contains(&function)
        {
            self.calls.push(function);
        }
    }
}

/// What chooses among a table's values.
#[derive(Clone, Copy)]
pub(super) enum Selector {
    Index(Node),
    /// There is a value for each.
    Anchor,
}

impl Lowering<'_> {
    pub(super) fn survey(&mut self, function: u32) -> &Footprint {
        self.effort
            .known
            .functions
            .entry(function)
            .or_insert_with(|| {
                Footprint {
                    calls: vec![function],
                    ..Footprint::default()
                }
                .with_callees(self.world)
            })
    }

    /// `None` if it raises an error, or takes too long.
    pub(super) fn fold(&mut self, call: PureCall, values: Vec<Value>) -> Lowered<Option<Value>> {
        let key = (call.callee, self.turn, values);
        if let Some(known) = self.effort.known.values.get(&key) {
            return Ok(known.clone());
        }
        let typed = |(n, value): (usize, &Value)| {
            let plain = match value {
                Value::Cells(_) => Type::Cells,
                Value::Layer(_) => Type::Layer,
                _ => value.scalar().map_or(Type::Nothing, |scalar| scalar.ty()),
            };
            Expr::constant(
                value.clone(),
                call.types.get(n).copied().unwrap_or(plain),
                call.span,
            )
        };
        let args = key.2.iter().enumerate().map(typed).collect();
        let (kind, effects) = match call.callee {
            Callee::Function(function) => (ExprKind::Call(function, args), Effects::CALLS),
            Callee::Builtin(builtin) => (ExprKind::Builtin(builtin, args), Effects::NONE),
        };
        let start = self.machine.budget.steps();
        let outer = self.machine.budget.begin_trial(MOST_STEPS);
        let turn = std::mem::replace(&mut self.machine.position.turn, self.turn);
        let expr = Expr {
            kind,
            ty: call.result,
            effects,
            span: call.span,
        };
        let value = Evaluator::new(self.world, self.machine, &mut Sealed)
            .constant(&expr)
            .ok();
        self.machine.position.turn = turn;
        self.machine.budget.end_trial(outer);
        self.spend(4 + (self.machine.budget.steps() - start) as usize / 8)?;
        self.effort.known.values.insert(key, value.clone());
        Ok(value)
    }

    pub(super) fn tabulate(&mut self, call: PureCall, args: &[Sym]) -> Lowered<Sym> {
        if let Some(merged) = self.for_each_option(args, |this, args| this.tabulate(call, args))? {
            return Ok(merged);
        }
        let varying: Vec<usize> = (0..args.len())
            .filter(|&at| !matches!(args[at], Sym::Const(_)))
            .collect();
        let (key, domains) = match varying[..] {
            [] => (Selector::Index(NONE), vec![vec![Value::Nothing]]),
            [at] if !matches!(&args[at], Sym::Cell(CellSym::Fixed(cell)) if self.looked_up.get(cell).is_some_and(|known| known.0 != UNKNOWN)) => {
                self.key(&args[at])
                    .map(|(key, domain)| (key, vec![domain]))?
            }
            _ => self.common_key(varying.iter().map(|&at| &args[at]))?,
        };
        let mut results = Vec::new();
        for n in 0..domains[0].len() {
            let mut values = domains.iter().map(|domain| &domain[n]);
            let given = args.iter().filter_map(|arg| match arg {
                Sym::Const(constant) => Some(constant),
                _ => values.next(),
            });
            results.push(self.fold(call, given.cloned().collect())?);
        }
        let Some(stand_in) = results.iter().flatten().next().cloned() else {
            return super::may_raise();
        };
        let fails = self.mask(key, results.iter().map(Option::is_none));
        self.may_fail_if(fails);
        self.look_up(
            key,
            &results
                .into_iter()
                .map(|result| result.unwrap_or(stand_in.clone()))
                .collect::<Vec<_>>(),
        )
    }

    /// For cells that all follow from one, as `c` and `centre_of(c)` do: the values of each.
    fn common_key<'s>(
        &mut self,
        cells: impl Iterator<Item = &'s Sym>,
    ) -> Lowered<(Selector, Vec<Vec<Value>>)> {
        let mut common = None;
        let mut domains = Vec::new();
        for cell in cells {
            let Sym::Cell(CellSym::Fixed(node)) = cell else {
                return no_form();
            };
            let (index, values) = match self.looked_up.get(node).cloned() {
                Some(known) => known,
                None if let (Selector::Index(index), values) = self.key(cell)? => (index, values),
                None => return no_form(),
            };
            if index == UNKNOWN
                || *common.get_or_insert((index, values.len())) != (index, values.len())
            {
                return no_form();
            }
            domains.push(values);
        }
        common.map_or_else(no_form, |(index, _)| Ok((Selector::Index(index), domains)))
    }

    /// With the values that it can have.
    pub(super) fn key(&mut self, sym: &Sym) -> Lowered<(Selector, Vec<Value>)> {
        let geometry = self.graph.geometry;
        let indices = 0..geometry.size() as Index;
        Ok(match *sym {
            Sym::Cell(CellSym::Fixed(cell)) => {
                let name = |index| {
                    if geometry.has(index) {
                        geometry.cell(index)
                    } else {
                        Cell::OUTSIDE
                    }
                };
                let cells = indices.map(name).chain([Cell::OUTSIDE]);
                (
                    Selector::Index(self.graph.of_set(LaneOp::Index, cell)),
                    cells.map(Value::Cell).collect(),
                )
            }
            Sym::Cell(CellSym::Near(offset, there))
                if let Some(there) = self.graph.value(there) =>
            {
                let is_there =
                    |anchor: Index| there[anchor as usize / 64] >> (anchor % 64) & 1 != 0;
                let cell = |anchor| geometry.step(anchor, offset).filter(|_| is_there(anchor));
                let value = |anchor| {
                    Value::Cell(cell(anchor).map_or(Cell::OUTSIDE, |index| geometry.cell(index)))
                };
                (Selector::Anchor, indices.map(value).collect())
            }
            Sym::Int(n) => {
                let Interval { low, high, .. } = if n.high.abs_diff(n.low) < MOST_INTS {
                    n
                } else {
                    self.narrow(n, USUAL_INTS)
                };
                let start = self.graph.int(low);
                let index = if low == 0 {
                    n.node
                } else {
                    self.graph.apply(
                        LaneOp::Arithmetic(Arithmetic::Subtract),
                        [n.node, start, NONE],
                    )
                };
                (
                    Selector::Index(index),
                    (low..=high).map(Value::Int).collect(),
                )
            }
            Sym::Bool(holds) if self.graph.is_uniform(holds) => (
                Selector::Index(holds),
                [false, true].map(Value::Bool).into(),
            ),
            _ => return no_form(),
        })
    }

    fn mask(&mut self, key: Selector, holds: impl Iterator<Item = bool>) -> Node {
        match key {
            Selector::Index(index) => self.graph.table(
                holds
                    .map(|holds| [u64::from(holds).wrapping_neg(); MOST_WORDS])
                    .collect(),
                index,
            ),
            Selector::Anchor => {
                let geometry = self.graph.geometry;
                let anchors = (0..)
                    .zip(holds)
                    .filter(|&(index, holds)| holds && geometry.has(index));
                self.graph
                    .cells(&CellSet::of(geometry, anchors.map(|found| found.0)))
            }
        }
    }

    pub(super) fn look_up(&mut self, key: Selector, values: &[Value]) -> Lowered<Sym> {
        self.spend(values.len() / 4)?;
        let each = |part: &dyn Fn(&Value) -> Value| values.iter().map(part).collect::<Vec<_>>();
        Ok(match &values[0] {
            first if values.iter().all(|value| value == first) => Sym::Const(first.clone()),
            Value::Bool(_) => {
                Sym::Bool(self.mask(key, values.iter().map(|value| *value == Value::Bool(true))))
            }
            Value::Int(_) => {
                let ints = || values.iter().map(Value::as_int);
                let range = Interval::new(
                    UNKNOWN,
                    ints().min().unwrap_or(0),
                    ints().max().unwrap_or(0),
                );
                Sym::Int(match key {
                    Selector::Index(index) => Interval {
                        node: self.graph.table(ints().map(int_word).collect(), index),
                        ..range
                    },
                    Selector::Anchor => {
                        let digits = (0..range.width())
                            .map(|digit| self.mask(key, ints().map(|n| n >> digit & 1 != 0)));
                        let digits = digits.collect();
                        self.of_digits(digits, range)
                    }
                })
            }
            Value::Cell(_) => {
                values
                    .iter()
                    .try_for_each(|cell| self.spot(&Sym::Const(cell.clone())).map(drop))?;
                let set = self.set_at(key, values);
                if let Selector::Index(index) = key {
                    self.looked_up.insert(set.base, (index, values.to_vec()));
                }
                Sym::Cell(self.spot_in(&set))
            }
            Value::Cells(_) => Sym::Cells(self.set_at(key, values)),
            Value::Tuple(parts) => {
                let part = |n: usize| {
                    each(&|tuple| {
                        if let Value::Tuple(parts) = tuple {
                            parts[n].clone()
                        } else {
                            Value::Nothing
                        }
                    })
                };
                Sym::Tuple(
                    (0..parts.len())
                        .map(|n| self.look_up(key, &part(n)))
                        .collect::<Lowered<_>>()?,
                )
            }
            Value::List(_) => {
                let mut items = Vec::new();
                while let Some(stand_in) = values
                    .iter()
                    .find_map(|list| list.as_list().get(items.len()))
                {
                    let n = items.len();
                    let present =
                        self.mask(key, values.iter().map(|list| list.as_list().len() > n));
                    items.push((
                        present,
                        self.look_up(
                            key,
                            &each(&|list| list.as_list().get(n).unwrap_or(stand_in.clone())),
                        )?,
                    ));
                }
                list(items)
            }
            _ => {
                let distinct = values
                    .iter()
                    .enumerate()
                    .filter(|&(n, value)| !values[..n].contains(value));
                let option = |(_, option): (_, &Value)| {
                    (
                        self.mask(key, values.iter().map(|value| value == option)),
                        option.clone(),
                    )
                };
                Sym::OneOf(distinct.map(option).collect())
            }
        })
    }

    /// The values are cells or sets.
    fn set_at(&mut self, key: Selector, values: &[Value]) -> Set {
        let geometry = self.graph.geometry;
        let sets = values.iter().map(|value| match value {
            Value::Cells(set) => set.carried_to(geometry),
            cell => CellSet::of_cells(geometry, [cell.as_cell()]),
        });
        if let Selector::Index(index) = key {
            return Set::fixed(
                self.graph
                    .table(sets.map(|set| word_of(&set)).collect(), index),
            );
        }
        let mut points = Vec::<(Dir, Word)>::new();
        for (anchor, set) in sets
            .enumerate()
            .filter(|&(anchor, _)| geometry.has(anchor as Index))
        {
            for cell in set.cells() {
                let Some(offset) = geometry.between(geometry.cell(anchor as Index), cell) else {
                    return Set::fixed(UNKNOWN);
                };
                let offset = self.normal(offset);
                let at = points
                    .iter()
                    .position(|point| point.0 == offset)
                    .unwrap_or(points.len());
                if at == points.len() {
                    points.push((offset, Word::default()));
                }
                points[at].1[anchor / 64] |= 1 << (anchor % 64);
            }
        }
        Set {
            base: NONE,
            points: points
                .into_iter()
                .map(|(offset, anchors)| (offset, self.graph.constant(anchors)))
                .collect(),
        }
    }

    /// Notes that the evaluator is to judge where an int is outside the bounds.
    pub fn narrow(&mut self, n: Interval, [low, high]: [i64; 2]) -> Interval {
        let inside = self.in_range(
            &Sym::Int(n),
            &Sym::Const(Value::Int(low)),
            &Sym::Const(Value::Int(high)),
        );
        self.unless(inside);
        if inside == TRUE {
            n
        } else {
            Interval {
                low: n.low.clamp(low, high),
                high: n.high.clamp(low, high),
                ..n
            }
        }
    }
}
