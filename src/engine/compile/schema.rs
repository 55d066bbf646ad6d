//! How a state's value is laid out: as a fixed row of atoms, each of which is one register.

use std::sync::Arc;

use super::graph::{int_word, word_of};
use super::{MOST_WORDS, Word, ones};
use crate::engine::bounds::Bound;
use crate::model::grid::Fence;
use crate::model::grid::{Cell, CellSet, Dir, Geometry, Index, Mark, Piece, Shared};
use crate::model::notation::Legend;
use crate::model::value::{Order, Type, Value};

/// An int in a state is taken to stay within this, either side of zero; a game in which it does not
/// is run again on the evaluator. That is what lets arithmetic on it go unchecked.
pub(super) const STATE_RANGE: i64 = 1 << 30;

/// How many items of a [`Schema::Sublist`] share one int.
pub(super) const ITEMS_PER_INT: usize = 30;

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Primitive {
    /// With the least and the greatest that it can be.
    Int([i64; 2]),
    Bool,
    Cell,
    Cells,
    /// Held as its place among these.
    OneOf(Arc<[Value]>),
}

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Schema {
    Atom(Primitive),
    /// No rule changes it, so it takes no room.
    Fixed(Value),
    Tuple(Vec<Schema>),
    /// A value for each of these keys, in order.
    Map(Vec<Value>, Box<Schema>),
    /// Some of these items, in their order, as a bit for each.
    Sublist(Vec<Value>),
    /// Its length, if that varies; then as many items as there can be, blank beyond its length.
    List {
        item: Box<Schema>,
        shortest: usize,
        longest: usize,
    },
}

/// Chooses schemas.
pub(super) struct Planner<'p> {
    pub legend: &'p Legend,
    pub geometry: Geometry,
    /// How long a list may grow, where nothing bounds it.
    pub items: usize,
    /// Whether a list has been held to that.
    pub has_guessed: bool,
}

impl Planner<'_> {
    /// `samples` are the values that it has now. The error says what cannot be laid out.
    pub fn schema(
        &mut self,
        ty: Type,
        bound: &Bound,
        samples: &[Value],
    ) -> Result<Schema, &'static str> {
        let geometry = self.geometry;
        let one_of = |values: Vec<Value>| Schema::Atom(Primitive::OneOf(values.into()));
        Ok(match (ty, bound) {
            (Type::Int, _) => Schema::Atom(Primitive::Int(
                bound
                    .range(geometry)
                    .map(|end| end.clamp(-STATE_RANGE, STATE_RANGE)),
            )),
            (Type::Bool, _) => Schema::Atom(Primitive::Bool),
            (Type::Cell, _) => Schema::Atom(Primitive::Cell),
            (Type::Cells, _) => Schema::Atom(Primitive::Cells),
            (
                Type::Dir | Type::Piece | Type::Mark | Type::Fence | Type::Text,
                Bound::Values(values),
            ) if !values.is_empty() => one_of(values.clone()),
            (Type::Dir, _) => one_of(
                [Dir::ZERO]
                    .into_iter()
                    .chain(Dir::AROUND)
                    .map(Value::Dir)
                    .collect(),
            ),
            (Type::Piece, _) => one_of(
                [Piece::NONE]
                    .into_iter()
                    .chain(self.legend.each_piece())
                    .map(Value::Piece)
                    .collect(),
            ),
            (Type::Fence, _) => one_of(
                (0..self.legend.fences.len() as u8)
                    .map(|n| Value::Fence(Fence(n)))
                    .collect(),
            ),
            (Type::Mark, _) => one_of(
                (0..self.legend.marks.len() as u8)
                    .map(|n| Value::Mark(Mark(n)))
                    .collect(),
            ),
            (Type::Text, _) => return Err("a text that the rules build"),
            (Type::Tuple(types), _) => {
                let part = |(n, &ty): (usize, &Type)| {
                    let samples: Vec<Value> = samples
                        .iter()
                        .map(|tuple| tuple.as_tuple()[n].clone())
                        .collect();
                    self.schema(ty, &bound.part(n, geometry), &samples)
                };
                Schema::Tuple(
                    types
                        .iter()
                        .enumerate()
                        .map(part)
                        .collect::<Result<_, _>>()?,
                )
            }
            (Type::Map(&[_, value]), _) => self.map(value, bound, samples)?,
            (Type::List(&item), _) => self.list(item, bound, samples)?,
            (Type::Layer, _) => return Err("a copy of a layer"),
            _ => return Err("a value of an unknown type"),
        })
    }

    fn map(&mut self, ty: Type, bound: &Bound, samples: &[Value]) -> Result<Schema, &'static str> {
        let entries = samples
            .first()
            .into_iter()
            .flat_map(|map| map.as_map().sorted(Order::on(self.geometry)));
        let keys: Vec<Value> = entries.map(|entry| entry.0).collect();
        let [key_bound, value_bound] = bound.entries(self.geometry);
        if keys.is_empty() || matches!(key_bound, Bound::Values(all) if all.len() > keys.len()) {
            return Err("a map whose keys change");
        }
        let values = samples
            .iter()
            .flat_map(|map| map.as_map().unordered())
            .map(|entry| entry.1.clone());
        Ok(Schema::Map(
            keys,
            Box::new(self.schema(ty, &value_bound, &values.collect::<Vec<_>>())?),
        ))
    }

    fn list(&mut self, ty: Type, bound: &Bound, samples: &[Value]) -> Result<Schema, &'static str> {
        let bound = bound.list(self.geometry);
        if let Some(all) = bound.within
            && all.iter().collect::<foldhash::HashSet<_>>().len() == all.len()
        {
            return Ok(Schema::Sublist(all));
        }
        let present = samples
            .iter()
            .map(|list| list.as_list().len())
            .max()
            .unwrap_or(0);
        let [shortest, longest] = bound.lengths.map(crate::base::limits::as_size);
        let room = self.items.max(present);
        self.has_guessed |= longest > room;
        let items: Vec<Value> = samples
            .iter()
            .flat_map(|list| list.as_list().iter())
            .collect();
        let item = Box::new(self.schema(ty, &bound.items, &items)?);
        Ok(Schema::List {
            item,
            shortest,
            longest: longest.min(room),
        })
    }
}

impl Primitive {
    /// What it holds where a list has no item.
    pub fn blank(&self, geometry: Geometry) -> Value {
        match self {
            &Self::Int([low, high]) => Value::Int(0.clamp(low, high)),
            Self::Bool => Value::Bool(false),
            Self::Cell => Value::Cell(Cell::OUTSIDE),
            Self::Cells => Value::Cells(Shared::new(CellSet::new(geometry))),
            Self::OneOf(values) => values[0].clone(),
        }
    }

    /// `None` if the value does not fit.
    pub fn encode(&self, value: &Value, geometry: Geometry) -> Option<Word> {
        match (self, value) {
            (&Self::Int([low, high]), &Value::Int(n)) => {
                (low..=high).contains(&n).then(|| int_word(n))
            }
            (Self::Bool, &Value::Bool(holds)) => {
                Some([u64::from(holds).wrapping_neg(); MOST_WORDS])
            }
            (Self::Cell, &Value::Cell(cell))
                if cell == Cell::OUTSIDE || geometry.contains(cell) =>
            {
                Some(word_of(&CellSet::of_cells(geometry, [cell])))
            }
            (Self::Cells, Value::Cells(set)) => (set.geometry() == geometry).then(|| word_of(set)),
            (Self::OneOf(values), _) => values
                .iter()
                .position(|known| known == value)
                .map(|n| int_word(n as i64)),
            _ => None,
        }
    }

    #[inline]
    pub fn decode(&self, word: &[u64], geometry: Geometry) -> Value {
        match self {
            Self::Int(_) => Value::Int(word[0] as i64),
            Self::Bool => Value::Bool(word[0] != 0),
            Self::Cell => {
                let first =
                    (0..geometry.words()).find_map(|w| Some(w * 64 + ones(word[w]).next()?));
                Value::Cell(first.map_or(Cell::OUTSIDE, |index| geometry.cell(index as Index)))
            }
            Self::Cells => Value::Cells(Shared::new(CellSet::from_words(geometry, |w| word[w]))),
            Self::OneOf(values) => values[word[0] as usize].clone(),
        }
    }
}

impl Schema {
    /// How many atoms it has.
    pub fn width(&self) -> usize {
        match self {
            Self::Atom(_) => 1,
            Self::Fixed(_) => 0,
            Self::Tuple(parts) => parts.iter().map(Self::width).fold(0, usize::saturating_add),
            Self::Map(keys, value) => keys.len().saturating_mul(value.width()),
            Self::Sublist(all) => all.len().div_ceil(ITEMS_PER_INT),
            Self::List {
                item,
                shortest,
                longest,
            } => longest
                .saturating_mul(item.width())
                .saturating_add(usize::from(shortest < longest)),
        }
    }

    pub fn atoms(&self) -> Vec<Primitive> {
        let repeated = |part: &Self, count: usize| vec![part.atoms(); count].concat();
        match self {
            Self::Atom(atom) => vec![atom.clone()],
            Self::Fixed(_) => Vec::new(),
            Self::Tuple(parts) => parts.iter().flat_map(Self::atoms).collect(),
            Self::Map(keys, value) => repeated(value, keys.len()),
            Self::Sublist(all) => all
                .chunks(ITEMS_PER_INT)
                .map(|some| Primitive::Int([0, (1 << some.len()) - 1]))
                .collect(),
            Self::List {
                item,
                shortest,
                longest,
            } => {
                let length = (shortest < longest)
                    .then_some(Primitive::Int([*shortest as i64, *longest as i64]));
                length.into_iter().chain(repeated(item, *longest)).collect()
            }
        }
    }

    /// Appends the values of its atoms. `None` if the value has another shape.
    pub fn split(&self, value: &Value, geometry: Geometry, atoms: &mut Vec<Value>) -> Option<()> {
        match self {
            Self::Atom(_) => atoms.push(value.clone()),
            Self::Fixed(fixed) => (fixed == value).then_some(())?,
            Self::Tuple(parts) => {
                for (part, value) in parts.iter().zip(value.as_tuple()) {
                    part.split(value, geometry, atoms)?;
                }
            }
            Self::Map(keys, schema) => {
                let entries: Vec<(Value, &Value)> =
                    value.as_map().sorted(Order::on(geometry)).collect();
                entries
                    .iter()
                    .map(|entry| &entry.0)
                    .eq(keys)
                    .then_some(())?;
                for (_, value) in entries {
                    schema.split(value, geometry, atoms)?;
                }
            }
            Self::Sublist(all) => {
                let mut items = value.as_list().iter().peekable();
                for some in all.chunks(ITEMS_PER_INT) {
                    let bit = |(n, item): (usize, &Value)| {
                        i64::from(items.next_if_eq(item).is_some()) << n
                    };
                    atoms.push(Value::Int(some.iter().enumerate().map(bit).sum()));
                }
                items.next().is_none().then_some(())?;
            }
            Self::List {
                item,
                shortest,
                longest,
            } => {
                let list = value.as_list();
                (*shortest..=*longest).contains(&list.len()).then_some(())?;
                if shortest < longest {
                    atoms.push(Value::Int(list.len() as i64));
                }
                for value in list.iter() {
                    item.split(&value, geometry, atoms)?;
                }
                for _ in list.len()..*longest {
                    atoms.extend(item.atoms().iter().map(|atom| atom.blank(geometry)));
                }
            }
        }
        Some(())
    }

    /// The value whose atoms come next.
    pub fn join(&self, atoms: &mut dyn Iterator<Item = Value>) -> Value {
        let mut next = || {
            atoms
                .next()
                .unwrap_or_else(|| unreachable!("there is a value for each atom"))
        };
        match self {
            Self::Atom(_) => next(),
            Self::Fixed(value) => value.clone(),
            Self::Tuple(parts) => Value::tuple(parts.iter().map(|part| part.join(atoms))),
            Self::Map(keys, value) => {
                Value::map(keys.iter().map(|key| (key.clone(), value.join(atoms))))
            }
            Self::Sublist(all) => {
                let mut items = Vec::new();
                for some in all.chunks(ITEMS_PER_INT) {
                    let bits = next().as_int();
                    items.extend(
                        some.iter()
                            .enumerate()
                            .filter(|(n, _)| bits >> n & 1 != 0)
                            .map(|(_, item)| item.clone()),
                    );
                }
                Value::list(items)
            }
            Self::List {
                item,
                shortest,
                longest,
            } => {
                let length = if shortest < longest {
                    next().as_int() as usize
                } else {
                    *longest
                };
                let mut items: Vec<Value> = (0..*longest).map(|_| item.join(atoms)).collect();
                items.truncate(length);
                Value::list(items)
            }
        }
    }
}
