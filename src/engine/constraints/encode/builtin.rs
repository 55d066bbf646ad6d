//! Which operations have an encoding of their own. Any other is taken case by case, or deferred.

use super::Encoder;
use super::numbers::Sum;
use super::operation::{Operation, Operator};
use super::symbol::Sym;
use crate::engine::constraints::circuit::{FALSE, Lit, TRUE};
use crate::engine::eval::Eval;
use crate::lang::ir::{Builtin, Comparison, Data, Measure, Sets, Spatial, Words};
use crate::model::value::{Type, Value};

impl Encoder<'_, '_> {
    /// Whether it reads the unknowns of the position itself, whatever its operands are.
    pub fn reads_unknown(&self, operation: &Operation, operands: &[Sym]) -> bool {
        match operation.operator {
            Operator::Builtin(Builtin::Data(Data::Diagram) | Builtin::Words(Words::Score)) => true,
            Operator::Builtin(Builtin::Sets(_) | Builtin::Spatial(_)) => operands
                .iter()
                .filter_map(Sym::as_const)
                .any(|value| self.is_sought(value)),
            _ => false,
        }
    }

    pub fn encoded(&mut self, operation: &Operation, operands: &[Sym]) -> Eval<Option<Sym>> {
        Ok(match (operation.operator, operands) {
            (Operator::Arithmetic(op), [a, b]) => self.arithmetic(op, a, b),
            (Operator::Compare(comparison), [a, b]) => {
                self.compare(comparison, a, b).map(Sym::truth)
            }
            (Operator::Part(n), [Sym::Tuple(parts)]) => Some(parts[n as usize].clone()),
            (Operator::Builtin(Builtin::Words(builtin)), _) => self.of_words(builtin, operands),
            (Operator::Builtin(Builtin::Sets(builtin)), _) => self.of_sets(builtin, operands),
            (Operator::Builtin(Builtin::Measure(builtin)), _) => self.measure(builtin, operands),
            (Operator::Builtin(Builtin::Spatial(builtin)), _) => self.spatial(builtin, operands),
            (Operator::Builtin(Builtin::Data(Data::Range)), [low, high]) => self
                .range(low, high)?
                .map(|items| Sym::list(items.iter().cloned())),
            (Operator::Builtin(Builtin::Data(builtin)), _) => {
                match self.rearranged(builtin, operation, operands)? {
                    None => self.of_data(builtin, operands),
                    rearranged => rearranged,
                }
            }
            _ => None,
        })
    }

    fn of_words(&mut self, builtin: Words, operands: &[Sym]) -> Option<Sym> {
        match (builtin, operands) {
            (Words::InRange, [n, low, high]) => {
                let bounds = [
                    self.compare(Comparison::AT_LEAST, n, low)?,
                    self.compare(Comparison::AT_MOST, n, high)?,
                ];
                Some(Sym::truth(self.circuit.all(bounds)))
            }
            (Words::Least | Words::Greatest, [a, b]) => self.extreme(
                &[(TRUE, a.clone()), (TRUE, b.clone())],
                builtin == Words::Greatest,
            ),
            _ => None,
        }
    }

    fn of_sets(&mut self, builtin: Sets, operands: &[Sym]) -> Option<Sym> {
        match (builtin, operands) {
            (Sets::Cells, [value]) => self.covered(value),
            (Sets::Union, [a, b]) => {
                let both = [self.members(a)?, self.members(b)?];
                Some(self.set(both.concat()))
            }
            (Sets::Intersection, [a @ Sym::Const(_), b @ Sym::Cells(_)])
                if a.as_const()?.as_set().count() > self.members(b)?.len() =>
            {
                self.kept(b, a, true)
            }
            (Sets::Intersection, [a @ Sym::Cells(members), b @ Sym::Const(set)])
                if set.as_set().count() < members.len() =>
            {
                self.kept(b, a, true)
            }
            (Sets::Intersection | Sets::Difference, [a, b]) => {
                self.kept(a, b, builtin == Sets::Intersection)
            }
            (Sets::Step, [set, Sym::Const(dir)]) => self.spread(set, &[dir.as_dir()]),
            (Sets::Spread, [set, dirs]) => self.spread(set, &directions(dirs)?),
            (Sets::Compared, [Sym::Layer(numbers), n, Sym::Const(bits)]) => {
                let comparison = Comparison::from_bits(bits.as_int());
                let geometry = self.geometry;
                let member = |index| {
                    Some((
                        index,
                        self.compare(comparison, &numbers[index as usize], n)?,
                    ))
                };
                let members = geometry.indices().map(member).collect::<Option<Vec<_>>>()?;
                Some(self.set(members))
            }
            (Sets::Ray, [from @ Sym::Const(_), dirs, through]) => {
                let from = self.covered(from)?;
                self.sight(&from, &directions(dirs)?, through, None, false)
            }
            (Sets::Sight, [from, dirs, through]) => {
                self.sight(from, &directions(dirs)?, through, None, true)
            }
            (Sets::Flood, [from, dirs, through]) => {
                self.flood(from, &directions(dirs)?, through, None)
            }
            _ => None,
        }
    }

    fn measure(&mut self, builtin: Measure, operands: &[Sym]) -> Option<Sym> {
        let holds = match (builtin, operands) {
            (Measure::Contains, [Sym::Const(cell), set]) => self
                .geometry
                .index(cell.as_cell())
                .map_or(Some(FALSE), |index| self.has(set, index))?,
            (Measure::ContainsAll, [list, set]) => {
                self.for_every(list, |this, cell| this.has_cell(set, cell))?
            }
            (Measure::Subset, [a, b]) => {
                let rest = self.kept(a, b, false)?;
                !self.any_of(&rest)?
            }
            (Measure::Same, [a, b]) => self.equal(a, b)?,
            (Measure::Stays, [set, Sym::Const(dir)]) => {
                let members = self.members(set)?;
                let leaving = members
                    .iter()
                    .filter(|member| self.geometry.step(member.0, dir.as_dir()).is_none());
                !self
                    .circuit
                    .any(leaving.map(|member| member.1).collect::<Vec<_>>())
            }
            (Measure::Any, [set]) => self.any_of(set)?,
            (Measure::Line, [set, Sym::Const(length), dirs]) => {
                self.has_line(set, length.as_int(), &directions(dirs)?)?
            }
            (Measure::Count, [set]) => {
                return Some(
                    Sum::count(self.members(set)?.iter().map(|member| member.1)).into_sym(),
                );
            }
            (Measure::First | Measure::Last, [set]) => {
                let cells = self.listed(set)?;
                return self.of_data(
                    if builtin == Measure::First {
                        Data::First
                    } else {
                        Data::Last
                    },
                    &[cells],
                );
            }
            (Measure::Nth, [set, place]) => {
                let cells = self.listed(set)?;
                return self.of_data(Data::Item, &[cells, place.clone()]);
            }
            (Measure::Only, [set]) => {
                let lits: Vec<Lit> = self.members(set)?.iter().map(|member| member.1).collect();
                let is_alone = self.circuit.at_most_one(&lits);
                self.fails_if(!is_alone);
                return self.measure(Measure::First, operands);
            }
            (Measure::Slide, [Sym::Const(from), Sym::Const(dir), through]) => {
                return self.slide(from, dir.as_dir(), through, None);
            }
            _ => return None,
        };
        Some(Sym::truth(holds))
    }

    fn spatial(&mut self, builtin: Spatial, operands: &[Sym]) -> Option<Sym> {
        let (fence, operands) = match operands {
            [rest @ .., Sym::Const(Value::Fence(fence))] => (Some(*fence), rest),
            _ => (None, operands),
        };
        match (builtin, operands) {
            (Spatial::Fenced, [Sym::Const(fence), Sym::Const(dir)]) => {
                match self.geometry.lattice().side(dir.as_dir()) {
                    Some(side) => Some(
                        self.plane(crate::model::position::Field::Fence(fence.as_fence(), side)),
                    ),
                    None => Some(self.raise()),
                }
            }
            (_, [_, dirs, ..]) if fence.is_some() && self.crosses_no_side(dirs) => {
                Some(self.raise())
            }
            (Spatial::FencedRay, [from @ Sym::Const(_), dirs, through]) => {
                let from = self.covered(from)?;
                self.sight(&from, &directions(dirs)?, through, fence, false)
            }
            (Spatial::FencedSight, [from, dirs, through]) => {
                self.sight(from, &directions(dirs)?, through, fence, true)
            }
            (Spatial::FencedFlood, [from, dirs, through]) => {
                self.flood(from, &directions(dirs)?, through, fence)
            }
            (Spatial::FencedSlide, [Sym::Const(from), Sym::Const(dir), through]) => {
                self.slide(from, dir.as_dir(), through, fence)
            }
            (Spatial::Connected | Spatial::FencedConnected, [set, dirs]) => self
                .is_connected(set, &directions(dirs)?, fence)
                .map(Sym::truth),
            (Spatial::Regions | Spatial::FencedRegions, [set, dirs]) => {
                self.regions(set, None, &directions(dirs)?, fence)
            }
            (Spatial::Zones | Spatial::FencedZones, [layer, dirs]) => {
                let all = self.set(self.geometry.indices().map(|index| (index, TRUE)));
                self.regions(&all, Some(&self.numbers(layer)?), &directions(dirs)?, fence)
            }
            (Spatial::Neighbours, [set, dirs]) => self.neighbours(set, &directions(dirs)?),
            (Spatial::Runs, [set, Sym::Const(along)]) => {
                let line = along
                    .as_list()
                    .iter()
                    .map(|cell| self.has_cell(set, &Sym::Const(cell)));
                Some(Sym::Runs(line.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    fn crosses_no_side(&self, dirs: &Sym) -> bool {
        let dirs = if let Sym::Const(Value::Dir(dir)) = dirs {
            Some(vec![*dir])
        } else {
            directions(dirs)
        };
        dirs.into_iter()
            .flatten()
            .any(|dir| self.geometry.lattice().side(dir).is_none())
    }

    pub fn raise(&mut self) -> Sym {
        self.fails_if(TRUE);
        Sym::Void
    }

    /// What only picks among a list's items is worked out on their places.
    fn rearranged(
        &mut self,
        builtin: Data,
        operation: &Operation,
        operands: &[Sym],
    ) -> Eval<Option<Sym>> {
        let result = match builtin {
            Data::Item => Type::Int,
            Data::Slice | Data::Pick => Type::Int.list(),
            Data::Combinations => Type::Int.list().list(),
            _ => return Ok(None),
        };
        let (Sym::List(items), rest) = (&operands[0], &operands[1..]) else {
            return Ok(None);
        };
        let Some(rest) = rest
            .iter()
            .map(|operand| operand.as_const().cloned())
            .collect::<Option<Vec<_>>>()
            .filter(|_| items.iter().all(|item| item.0 == TRUE))
        else {
            return Ok(None);
        };
        if let (Data::Item, [Value::Int(place)]) = (builtin, &rest[..])
            && let Some(item) = items.get(crate::base::limits::as_size(*place))
        {
            return Ok(Some(item.1.clone()));
        }
        let mut on_places = Operation {
            result,
            ..operation.clone()
        };
        on_places.types[0] = Type::Int.list();
        let places = Value::list((0..items.len() as i64).map(Value::Int));
        fn picked(places: &Value, items: &[(Lit, Sym)]) -> Sym {
            match places {
                Value::List(places) => {
                    Sym::list(places.iter().map(|place| (TRUE, picked(&place, items))))
                }
                place => items[place.as_int() as usize].1.clone(),
            }
        }
        let places = self.fold(&on_places, [places].into_iter().chain(rest).collect())?;
        Ok(Some(
            places
                .as_const()
                .map_or(Sym::Void, |places| picked(places, items)),
        ))
    }
}

fn directions(dirs: &Sym) -> Option<Vec<crate::model::grid::Dir>> {
    Some(
        dirs.as_const()?
            .as_list()
            .iter()
            .map(|dir| dir.as_dir())
            .collect(),
    )
}
