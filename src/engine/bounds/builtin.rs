//! The bounds of what built-ins give. One that has no rule here can give anything of its type.

use super::bound::MOST_VALUES;
use super::{Bound, BoundsAnalysis, ListBound};
use crate::engine::eval::{Evaluator, Sealed};
use crate::lang::ir::Spatial;
use crate::lang::ir::{
    Arithmetic, Builtin, Data, Effects, Expr, ExprKind, Measure, Reads, Sets, Words,
};
use crate::model::grid::{CellSet, Geometry, Shared};
use crate::model::value::{Type, Value};

/// For one value.
const MOST_STEPS: u64 = 50_000;

pub(super) struct BuiltinCall<'e> {
    pub builtin: Builtin,
    pub args: &'e [Expr],
    pub expr: &'e Expr,
}

impl BuiltinCall<'_> {
    pub fn bound(&self, analysis: &mut BoundsAnalysis, args: &[Bound]) -> Bound {
        let exact = self
            .is_constant(analysis)
            .then(|| self.for_each_choice(analysis, args))
            .flatten();
        exact
            .or_else(|| self.by_limits(analysis, args))
            .unwrap_or(Bound::Any)
    }

    /// Whether it does not look at what is on the board.
    fn is_constant(&self, analysis: &BoundsAnalysis) -> bool {
        match self.builtin.reads() {
            Reads::Nothing | Reads::Shape | Reads::Turn => self.builtin != Data::Range.into(),
            Reads::Covered => self.takes_cells(),
            Reads::Order => !analysis.world.has_outs(),
            Reads::Result
            | Reads::Line
            | Reads::Pieces
            | Reads::Record
            | Reads::Moves
            | Reads::Game
            | Reads::Luck
            | Reads::Outside => false,
        }
    }

    fn takes_cells(&self) -> bool {
        matches!(self.args[0].ty.leaf(), Type::Cell | Type::Cells)
    }

    /// Its results for every choice of arguments, if there are few.
    fn for_each_choice(&self, analysis: &mut BoundsAnalysis, args: &[Bound]) -> Option<Bound> {
        let mut choices = vec![Vec::new()];
        for arg in args {
            let Bound::Values(values) = arg else {
                return None;
            };
            if choices.len() * values.len() > MOST_VALUES {
                return None;
            }
            let extend = |choice: &Vec<Value>, value: &Value| {
                [choice.as_slice(), std::slice::from_ref(value)].concat()
            };
            choices = choices
                .iter()
                .flat_map(|choice| values.iter().map(move |value| extend(choice, value)))
                .collect();
        }
        let results = choices
            .into_iter()
            .map(|choice| self.evaluate(analysis, choice).map(Bound::exactly));
        Some(Bound::union(
            results.collect::<Option<Vec<_>>>()?,
            analysis.geometry,
        ))
    }

    fn evaluate(&self, analysis: &mut BoundsAnalysis, values: Vec<Value>) -> Option<Value> {
        let BoundsAnalysis {
            world,
            machine,
            turn,
            ..
        } = analysis;
        let args = values
            .into_iter()
            .zip(self.args)
            .map(|(value, arg)| Expr::constant(value, arg.ty, arg.span));
        let expr = Expr {
            kind: ExprKind::Builtin(self.builtin, args.collect()),
            effects: Effects::NONE,
            ..*self.expr
        };
        let outer_trial = machine.budget.begin_trial(MOST_STEPS);
        let outer_turn = std::mem::replace(&mut machine.position.turn, *turn);
        let value = Evaluator::new(world, machine, &mut Sealed)
            .constant(&expr)
            .ok();
        machine.position.turn = outer_turn;
        machine.budget.end_trial(outer_trial);
        value
    }

    /// For one whose result only grows with its sets and its lists of directions.
    fn with_most(&self, analysis: &mut BoundsAnalysis, args: &[Bound]) -> Option<Bound> {
        let geometry = analysis.geometry;
        let most = |(bound, arg): (&Bound, &Expr)| match (arg.ty, bound.list(geometry).items) {
            (Type::Cells, _) => Bound::exactly(Value::Cells(Shared::new(bound.cells(geometry)))),
            (Type::List(Type::Dir), Bound::Values(dirs)) => Bound::exactly(Value::list(dirs)),
            _ => bound.clone(),
        };
        let args: Vec<Bound> = args.iter().zip(self.args).map(most).collect();
        Some(Bound::Cells(
            self.for_each_choice(analysis, &args)?.cells(geometry),
        ))
    }

    fn by_limits(&self, analysis: &mut BoundsAnalysis, args: &[Bound]) -> Option<Bound> {
        let geometry = analysis.geometry;
        let cells = |n: usize| args[n].cells(geometry);
        let range = |n: usize| args[n].range(geometry);
        let longest_side = geometry.width.max(geometry.height).into();
        Some(match self.builtin {
            Builtin::Data(builtin) => return self.on_data(builtin, args, geometry),
            Builtin::Sets(Sets::Cells) if self.takes_cells() => Bound::Cells(cells(0)),
            Builtin::Sets(Sets::Difference) => {
                Bound::Cells(difference(cells(0), &args[1], geometry))
            }
            Builtin::Sets(
                Sets::Union
                | Sets::Intersection
                | Sets::Step
                | Sets::Spread
                | Sets::Ray
                | Sets::Sight
                | Sets::Flood,
            ) => return self.with_most(analysis, args),
            Builtin::Measure(Measure::First | Measure::Last | Measure::Nth | Measure::Only) => {
                Bound::Cells(cells(0))
            }
            Builtin::Spatial(Spatial::Placements) => {
                let most = [args[0].clone(), Bound::exactly(Value::cells(cells(1)))];
                self.for_each_choice(analysis, &most)?
                    .list(geometry)
                    .shortened()
                    .into()
            }
            Builtin::Measure(Measure::Count) => Bound::Ints([0, cells(0).count() as i64]),
            Builtin::Words(Words::ColOf | Words::RowOf)
                if matches!(args[0].limits(geometry), Bound::Cells(_)) =>
            {
                Bound::Ints([1, longest_side])
            }
            Builtin::Words(Words::Least) => {
                Bound::Ints([0, 1].map(|end| range(0)[end].min(range(1)[end])))
            }
            Builtin::Words(Words::Greatest) => {
                Bound::Ints([0, 1].map(|end| range(0)[end].max(range(1)[end])))
            }
            Builtin::Words(Words::Abs) => Bound::Ints([
                0,
                range(0)[0]
                    .saturating_abs()
                    .max(range(0)[1].saturating_abs()),
            ]),
            _ => return None,
        })
    }

    fn on_data(&self, builtin: Data, args: &[Bound], geometry: Geometry) -> Option<Bound> {
        if self.args.first()?.ty == Type::Text {
            return None;
        }
        let list = || args[0].list(geometry);
        let entries = || args[0].entries(geometry);
        Some(match builtin {
            Data::Range => range(&args[0], &args[1], geometry).into(),
            Data::Concat => concatenated(&args[0], &args[1], geometry),
            Data::Without | Data::Slice | Data::Choices | Data::Distinct | Data::ListCells => {
                list().shortened().into()
            }
            Data::Sort | Data::Reverse => ListBound {
                within: None,
                ..list()
            }
            .into(),
            Data::Pick => ListBound {
                items: list().items,
                within: None,
                ..args[1].list(geometry)
            }
            .into(),
            Data::Item
            | Data::First
            | Data::Last
            | Data::Min
            | Data::Max
            | Data::LeastItem
            | Data::GreatestItem => list().items,
            Data::Length => Bound::Ints(list().lengths),
            Data::Number => args[0].limits(geometry),
            Data::Numbers => ListBound::of_any_length(args[0].limits(geometry)).into(),
            Data::MapOf => Bound::Map(Box::new(
                [0, 1].map(|part| list().items.part(part, geometry)),
            )),
            Data::Lookup => entries()[1].clone(),
            Data::Get => entries()[1].join(&args[2], geometry),
            Data::Keys => ListBound::of_any_length(entries()[0].clone()).into(),
            Data::Values => ListBound::of_any_length(entries()[1].clone()).into(),
            Data::Entries => ListBound::of_any_length(Bound::Tuple(entries().into())).into(),
            _ => return None,
        })
    }
}

fn difference(mut cells: CellSet, taken: &Bound, geometry: Geometry) -> CellSet {
    if let Some(Value::Cells(taken)) = taken.exact() {
        cells.subtract(&taken.carried_to(geometry));
    }
    cells
}

pub(super) fn range(first: &Bound, last: &Bound, geometry: Geometry) -> ListBound {
    let [low, latest_start] = first.range(geometry);
    let [earliest_end, high] = last.range(geometry);
    let length = |first: i64, last: i64| last.saturating_sub(first).saturating_add(1).max(0);
    let lengths = [length(latest_start, earliest_end), length(low, high)];
    let items = if low > high {
        Bound::NEVER
    } else {
        Bound::Ints([low, high])
    };
    let within = (lengths[1] <= MOST_VALUES as i64).then(|| (low..=high).map(Value::Int).collect());
    ListBound {
        items,
        lengths,
        within,
    }
}

/// Of two lists. Of texts it is any text.
pub(super) fn concatenated(first: &Bound, second: &Bound, geometry: Geometry) -> Bound {
    let (Bound::List(first), Bound::List(second)) =
        (first.limits(geometry), second.limits(geometry))
    else {
        return Bound::Any;
    };
    let lengths = [0, 1].map(|end| first.lengths[end].saturating_add(second.lengths[end]));
    ListBound {
        items: first.items.join(&second.items, geometry),
        lengths,
        within: None,
    }
    .into()
}

/// A result that does not fit is an error, so the ends may saturate.
pub(super) fn arithmetic(op: Arithmetic, a: &Bound, b: &Bound, geometry: Geometry) -> Bound {
    if let (Bound::Values(these), Bound::Values(those)) = (a, b)
        && these.len() * those.len() <= MOST_VALUES
    {
        let results = these.iter().flat_map(|a| {
            those
                .iter()
                .filter_map(|b| op.apply(a.as_int(), b.as_int()))
        });
        return Bound::union(results.map(|n| Bound::exactly(Value::Int(n))), geometry);
    }
    let [a_low, a_high] = a.range(geometry);
    let [b_low, b_high] = b.range(geometry);
    let corners = |op: fn(i64, i64) -> i64| {
        let corners = [
            op(a_low, b_low),
            op(a_low, b_high),
            op(a_high, b_low),
            op(a_high, b_high),
        ];
        Bound::union(corners.map(|n| Bound::Ints([n, n])), geometry)
    };
    match op {
        Arithmetic::Add => corners(i64::saturating_add),
        Arithmetic::Subtract => corners(i64::saturating_sub),
        Arithmetic::Multiply => corners(i64::saturating_mul),
        Arithmetic::Divide if b_low > 0 => corners(i64::div_euclid),
        Arithmetic::Remainder if b_low >= 0 => Bound::Ints([0, (b_high - 1).max(0)]),
        Arithmetic::And if b_low >= 0 => Bound::Ints([0, b_high]),
        Arithmetic::Divide | Arithmetic::Remainder | Arithmetic::And | Arithmetic::Or => Bound::Any,
    }
}
