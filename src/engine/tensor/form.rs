//! How the value of a state is laid out in planes.

use super::paint::{Number, Unfit, number};
use super::{Plane, place_name, place_of};
use crate::base::limits::as_size;
use crate::engine::bounds::{Bound, BoundsAnalysis};
use crate::engine::world::World;
use crate::model::grid::{Cell, Dir, Fence, Geometry, Mark, Piece};
use crate::model::notation::Printer;
use crate::model::value::{Order, Type, Value};

/// A list that nothing bounds has room for so many items, or for one on each cell.
const ITEMS: usize = 64;
/// A state that would take more is spelled instead.
const MOST_PLANES: usize = 1024;
const SPELLED_BYTES: usize = 4096;

/// What the plane of a map's key holds, where it is not 0.
const PRESENT: i64 = 1;
const HIDDEN: i64 = 2;

pub(super) enum Form {
    /// An int or a bool, on every cell.
    Number([i64; 2]),
    /// A cell or a set.
    Cells,
    Layer([i64; 2]),
    /// A plane for each, of which one is all ones.
    OneOf(Vec<Value>),
    Tuple(Vec<Form>),
    /// Its length, and room for so many items.
    List(usize, Box<Form>),
    /// For each key, whether it is there, and its value. If the keys are the players, they are
    /// counted from the viewer.
    Map {
        keys: Vec<Value>,
        is_by_player: bool,
        value: Box<Form>,
    },
    /// A map from cells to numbers: which keys are there, and their values.
    ByCell([i64; 2]),
    /// The bytes of the value as it is printed, a cell for each.
    Spelled,
    /// No rule changes it, so it takes no plane.
    Fixed(Value),
}

/// For whom a value is painted.
#[derive(Clone, Copy)]
pub(super) struct Sight<'s> {
    pub world: &'s World,
    pub geometry: Geometry,
    pub viewer: u8,
    /// Of a map.
    pub hidden_keys: Option<&'s foldhash::HashSet<Value>>,
}

impl Form {
    pub fn of_state(
        world: &World,
        analysis: &mut BoundsAnalysis,
        slot: usize,
        start: Value,
        geometry: Geometry,
    ) -> Self {
        let ty = world.states[slot].ty;
        let is_plain = start.scalar().is_some() || ty == Type::Cells;
        let bound = match analysis.state(slot).cloned() {
            Some(_) if ty == Type::Int => {
                Bound::Ints(analysis.range_of_state(slot, start.as_int()))
            }
            Some(bound) => bound,
            None if is_plain || !world.hides.is_empty() => Bound::exactly(start),
            None => return Self::Fixed(start),
        };
        Self::of(world, ty, &bound, geometry)
            .filter(|form| form.planes(geometry) <= MOST_PLANES)
            .unwrap_or(Self::Spelled)
    }

    fn of(world: &World, ty: Type, bound: &Bound, geometry: Geometry) -> Option<Self> {
        let part = |ty: Type, bound: &Bound| Self::of(world, ty, bound, geometry);
        Some(match ty {
            Type::Int => Self::Number(bound.range(geometry)),
            Type::Bool => Self::Number([0, 1]),
            Type::Cell | Type::Cells => Self::Cells,
            Type::Layer => Self::Layer(bound.range(geometry)),
            Type::Tuple(types) => Self::Tuple(
                types
                    .iter()
                    .enumerate()
                    .map(|(n, &ty)| part(ty, &bound.part(n, geometry)))
                    .collect::<Option<_>>()?,
            ),
            Type::List(&item) => {
                let list = bound.list(geometry);
                let longest = match as_size(list.lengths[1]) {
                    longest @ ..=MOST_PLANES => longest,
                    _ => ITEMS.max(geometry.size()),
                };
                Self::List(longest, Box::new(part(item, &list.items)?))
            }
            Type::Map(&[key, value]) => {
                let [key_bound, value_bound] = bound.entries(geometry);
                match (key, part(value, &value_bound)?) {
                    (Type::Cell, Self::Number(range)) => Self::ByCell(range),
                    (_, value) => {
                        let players: Vec<Value> = world
                            .players
                            .iter()
                            .map(|player| Value::Piece(player.piece))
                            .collect();
                        let keys = choices(world, key, &key_bound, geometry)?;
                        let is_by_player = keys.len() == players.len()
                            && players.iter().all(|player| keys.contains(player));
                        Self::Map {
                            keys: if is_by_player { players } else { keys },
                            is_by_player,
                            value: Box::new(value),
                        }
                    }
                }
            }
            _ => Self::OneOf(choices(world, ty, bound, geometry)?),
        })
    }

    fn planes(&self, geometry: Geometry) -> usize {
        match self {
            Self::Number(_) | Self::Cells | Self::Layer(_) => 1,
            Self::OneOf(values) => values.len(),
            Self::Tuple(parts) => parts
                .iter()
                .map(|part| part.planes(geometry))
                .fold(0, usize::saturating_add),
            Self::List(longest, item) => longest
                .saturating_mul(item.planes(geometry))
                .saturating_add(1),
            Self::Map { keys, value, .. } => keys
                .len()
                .saturating_mul(value.planes(geometry).saturating_add(1)),
            Self::ByCell(_) => 2,
            Self::Spelled => SPELLED_BYTES.div_ceil(geometry.size()),
            Self::Fixed(_) => 0,
        }
    }

    pub fn add_planes(
        &self,
        name: &str,
        world: &World,
        geometry: Geometry,
        planes: &mut Vec<Plane>,
    ) {
        let brief = |value: &Value| Printer::new(&world.legend, geometry).brief(value);
        match self {
            Self::Number(range) | Self::Layer(range) => {
                planes.push(Plane::new(name.into(), *range))
            }
            Self::Cells => planes.push(Plane::new(name.into(), [0, 1])),
            Self::OneOf(values) => {
                let first = planes.len();
                for value in values {
                    let heading = if let Value::Dir(dir) = value {
                        Some((first, *dir))
                    } else {
                        None
                    };
                    planes.push(Plane {
                        heading,
                        ..Plane::new(format!("{name} == {}", brief(value)), [0, 1])
                    });
                }
            }
            Self::Tuple(parts) => {
                for (n, part) in parts.iter().enumerate() {
                    part.add_planes(&format!("{name}[{n}]"), world, geometry, planes);
                }
            }
            Self::List(longest, item) => {
                planes.push(Plane::new(format!("count({name})"), [0, *longest as i64]));
                for n in 0..*longest {
                    item.add_planes(&format!("{name}[{n}]"), world, geometry, planes);
                }
            }
            Self::Map {
                keys,
                is_by_player,
                value,
            } => {
                for (n, key) in keys.iter().enumerate() {
                    let key = if *is_by_player {
                        place_name(world, n as u8)
                    } else {
                        brief(key)
                    };
                    planes.push(Plane::new(format!("{key} in {name}"), [0, HIDDEN]));
                    value.add_planes(&format!("{name}[{key}]"), world, geometry, planes);
                }
            }
            Self::ByCell(range) => planes.extend([
                Plane::new(format!("keys({name})"), [0, HIDDEN]),
                Plane::new(name.into(), *range),
            ]),
            Self::Spelled => planes.extend(
                (1..=self.planes(geometry))
                    .map(|n| Plane::new(format!("{name}, spelled {n}"), [0, u8::MAX.into()])),
            ),
            Self::Fixed(_) => {}
        }
    }

    /// Fills its planes, which are zero.
    pub fn paint<T: Number>(
        &self,
        value: &Value,
        sight: Sight,
        planes: &mut [T],
    ) -> Result<(), Unfit> {
        let Sight {
            world, geometry, ..
        } = sight;
        let size = geometry.size();
        let inner = Sight {
            hidden_keys: None,
            ..sight
        };
        let is_hidden = |key: &Value| sight.hidden_keys.is_some_and(|keys| keys.contains(key));
        let index = |cell: Cell| {
            geometry
                .index(cell)
                .map(|index| index as usize)
                .ok_or(Unfit)
        };
        match (self, value) {
            (Self::Number(_), _) => planes.fill(number(value.word())?),
            (Self::Cells, Value::Cell(Cell::OUTSIDE)) => {}
            (Self::Cells, Value::Cell(cell)) => planes[index(*cell)?] = true.into(),
            (Self::Cells, _) => {
                for cell in value.as_set().cells() {
                    planes[index(cell)?] = true.into();
                }
            }
            (Self::Layer(_), _) if value.as_layer().geometry() != geometry => return Err(Unfit),
            (Self::Layer(_), _) => {
                for index in geometry.indices().map(|index| index as usize) {
                    planes[index] = number(value.as_layer().numbers()[index])?;
                }
            }
            (Self::OneOf(values), _) => {
                let n = values
                    .iter()
                    .position(|known| known == value)
                    .ok_or(Unfit)?;
                planes[n * size..][..size].fill(true.into());
            }
            (Self::Tuple(parts), _) => {
                let mut rest = planes;
                for (part, value) in parts.iter().zip(value.as_tuple()) {
                    part.paint(
                        value,
                        inner,
                        rest.split_off_mut(..part.planes(geometry) * size)
                            .ok_or(Unfit)?,
                    )?;
                }
            }
            (Self::List(longest, _), _) if value.as_list().len() > *longest => return Err(Unfit),
            (Self::List(_, item), _) => {
                let (length, items) = planes.split_at_mut(size);
                length.fill(number(value.as_list().len() as i64)?);
                let each = item.planes(geometry) * size;
                for (n, value) in value.as_list().iter().enumerate() {
                    item.paint(&value, inner, &mut items[n * each..][..each])?;
                }
            }
            (
                Self::Map {
                    keys,
                    is_by_player,
                    value: form,
                },
                _,
            ) => {
                let each = (1 + form.planes(geometry)) * size;
                for (key, value) in value.as_map().unordered() {
                    let n = keys.iter().position(|known| *known == key).ok_or(Unfit)?;
                    let n = if *is_by_player {
                        place_of(world, sight.viewer, n as u8).into()
                    } else {
                        n
                    };
                    let (presence, planes) = planes[n * each..][..each].split_at_mut(size);
                    presence.fill(number(if is_hidden(&key) { HIDDEN } else { PRESENT })?);
                    if !is_hidden(&key) {
                        form.paint(value, inner, planes)?;
                    }
                }
            }
            (Self::ByCell(_), _) => {
                for (key, value) in value.as_map().unordered() {
                    let at = index(key.as_cell())?;
                    let [presence, value] = if is_hidden(&key) {
                        [HIDDEN, 0]
                    } else {
                        [PRESENT, value.word()]
                    };
                    planes[at] = number(presence)?;
                    planes[size + at] = number(value)?;
                }
            }
            (Self::Spelled, _) => {
                let text = spelled(value, sight);
                let room = planes.get_mut(..text.len()).ok_or(Unfit)?;
                for (place, byte) in room.iter_mut().zip(text.bytes()) {
                    *place = number(byte.into())?;
                }
            }
            (Self::Fixed(fixed), _) => (fixed == value).then_some(()).ok_or(Unfit)?,
        }
        Ok(())
    }
}

/// Every value that a bound allows, ascending, if they are few.
fn choices(world: &World, ty: Type, bound: &Bound, geometry: Geometry) -> Option<Vec<Value>> {
    let legend = &world.legend;
    let mut values: Vec<Value> = match (ty, bound) {
        (_, Bound::Values(values)) => values.clone(),
        (Type::Int, &Bound::Ints([least, most])) if most.abs_diff(least) < ITEMS as u64 => {
            (least..=most).map(Value::Int).collect()
        }
        (Type::Bool, _) => [false, true].map(Value::Bool).into(),
        (Type::Cell, _) => bound
            .cells(geometry)
            .cells()
            .chain([Cell::OUTSIDE])
            .map(Value::Cell)
            .collect(),
        (Type::Dir, _) => Dir::AROUND
            .into_iter()
            .chain([Dir::ZERO])
            .map(Value::Dir)
            .collect(),
        (Type::Piece, _) => legend
            .each_piece()
            .chain([Piece::NONE])
            .map(Value::Piece)
            .collect(),
        (Type::Mark, _) => (0..legend.marks.len() as u8)
            .map(|n| Value::Mark(Mark(n)))
            .collect(),
        (Type::Fence, _) => (0..legend.fences.len() as u8)
            .map(|n| Value::Fence(Fence(n)))
            .collect(),
        _ => return None,
    };
    values.sort_by(|a, b| Order::on(geometry).compare(a, b));
    Some(values)
}

/// With the keys that are hidden after it.
fn spelled(value: &Value, sight: Sight) -> String {
    let printer = Printer::new(&sight.world.legend, sight.geometry);
    let mut text = String::new();
    printer.literal(value, &mut text, usize::MAX);
    if let Some(keys) = sight.hidden_keys {
        let mut keys: Vec<Value> = keys.iter().cloned().collect();
        keys.sort_by(|a, b| Order::on(sight.geometry).compare(a, b));
        printer.literal(&Value::list(keys), &mut text, usize::MAX);
    }
    text
}
