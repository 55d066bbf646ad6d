//! A set of values, given by its limits.

use crate::model::grid::{Cell, CellSet, Geometry};
use crate::model::value::{Order, Value};

/// More values than this are given by their limits alone.
pub(super) const MOST_VALUES: usize = 64;

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Bound {
    /// One of these. With none, control never gets here.
    Values(Vec<Value>),
    /// The least and the greatest, of an int or of a layer's numbers.
    Ints([i64; 2]),
    /// A cell that is among these or is `outside`; or a set within them.
    Cells(CellSet),
    List(Box<ListBound>),
    /// Of its keys, and of its values.
    Map(Box<[Bound; 2]>),
    Tuple(Vec<Bound>),
    Any,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) struct ListBound {
    pub items: Bound,
    pub lengths: [i64; 2],
    /// It is this list, less some items.
    pub within: Option<Vec<Value>>,
}

impl ListBound {
    pub fn of_any_length(items: Bound) -> Self {
        Self {
            items,
            lengths: [0, i64::MAX],
            within: None,
        }
    }

    /// What is left once items are taken out.
    pub fn shortened(self) -> Self {
        Self {
            lengths: [0, self.lengths[1]],
            ..self
        }
    }

    fn join(&self, other: &Self, geometry: Geometry) -> Self {
        let within = match (&self.within, &other.within) {
            (Some(a), Some(b)) if is_sublist(b, a) => Some(a.clone()),
            (Some(a), Some(b)) if is_sublist(a, b) => Some(b.clone()),
            _ => None,
        };
        Self {
            items: self.items.join(&other.items, geometry),
            lengths: hull(self.lengths, other.lengths),
            within,
        }
    }
}

impl From<ListBound> for Bound {
    fn from(list: ListBound) -> Self {
        Self::List(Box::new(list))
    }
}

fn is_sublist(part: &[Value], whole: &[Value]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|item| rest.any(|other| other == item))
}

fn hull(a: [i64; 2], b: [i64; 2]) -> [i64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// An end that has moved goes as far as it can.
fn widened_range(old: [i64; 2], new: [i64; 2]) -> [i64; 2] {
    let low = if new[0] < old[0] { i64::MIN } else { old[0] };
    let high = if new[1] > old[1] { i64::MAX } else { old[1] };
    [low, high]
}

impl Bound {
    pub const NEVER: Self = Self::Values(Vec::new());

    pub fn exactly(value: Value) -> Self {
        Self::Values(vec![value])
    }

    pub fn exact(&self) -> Option<&Value> {
        match self {
            Self::Values(values) if values.len() == 1 => values.first(),
            _ => None,
        }
    }

    pub fn union(bounds: impl IntoIterator<Item = Self>, geometry: Geometry) -> Self {
        bounds
            .into_iter()
            .fold(Self::NEVER, |all, bound| all.join(&bound, geometry))
    }

    /// The least that holds both.
    pub fn join(&self, other: &Self, geometry: Geometry) -> Self {
        if self == other || *other == Self::NEVER {
            return self.clone();
        }
        if *self == Self::NEVER {
            return other.clone();
        }
        if let (Self::Values(these), Self::Values(those)) = (self, other)
            && matches!(these[0], Value::Text(_)) | these[0].scalar().is_some()
        {
            let new = those.iter().filter(|value| !these.contains(value));
            let values: Vec<Value> = these.iter().chain(new).cloned().collect();
            if values.len() <= MOST_VALUES {
                return Self::Values(values);
            }
        }
        match (self.limits(geometry), other.limits(geometry)) {
            (Self::Ints(a), Self::Ints(b)) => Self::Ints(hull(a, b)),
            (Self::Cells(mut a), Self::Cells(b)) => {
                a.unite(&b);
                Self::Cells(a)
            }
            (Self::List(a), Self::List(b)) => a.join(&b, geometry).into(),
            (Self::Map(a), Self::Map(b)) => {
                Self::Map(Box::new([0, 1].map(|n| a[n].join(&b[n], geometry))))
            }
            (Self::Tuple(a), Self::Tuple(b)) => {
                Self::Tuple(a.iter().zip(&b).map(|(a, b)| a.join(b, geometry)).collect())
            }
            _ => Self::Any,
        }
    }

    /// A bound that holds `grown`, which holds this one, and can grow only a few more times.
    pub fn widened(&self, grown: &Self, geometry: Geometry) -> Self {
        if self == grown || *self == Self::NEVER {
            return grown.clone();
        }
        match (self.limits(geometry), grown.limits(geometry)) {
            (Self::Ints(old), Self::Ints(new)) => Self::Ints(widened_range(old, new)),
            (Self::List(old), Self::List(new)) => {
                let items = old.items.widened(&new.items, geometry);
                let [shortest, longest] = widened_range(old.lengths, new.lengths);
                ListBound {
                    items,
                    lengths: [shortest.max(0), longest],
                    within: new.within,
                }
                .into()
            }
            (Self::Map(old), Self::Map(new)) => {
                Self::Map(Box::new([0, 1].map(|n| old[n].widened(&new[n], geometry))))
            }
            (Self::Tuple(old), Self::Tuple(new)) => Self::Tuple(
                old.iter()
                    .zip(&new)
                    .map(|(old, new)| old.widened(new, geometry))
                    .collect(),
            ),
            _ => Self::Any,
        }
    }

    /// The same without any list of values, but for those of its parts.
    pub fn limits(&self, geometry: Geometry) -> Self {
        match self {
            Self::Values(values) => Self::union(
                values.iter().map(|value| Self::limits_of(value, geometry)),
                geometry,
            ),
            _ => self.clone(),
        }
    }

    fn limits_of(value: &Value, geometry: Geometry) -> Self {
        let among = |values: &mut dyn Iterator<Item = Value>| {
            Self::union(values.map(Self::exactly), geometry)
        };
        match value {
            &Value::Int(n) => Self::Ints([n, n]),
            &Value::Cell(cell) if cell == Cell::OUTSIDE || geometry.contains(cell) => {
                Self::Cells(CellSet::of_cells(geometry, [cell]))
            }
            Value::Cells(set) => Self::Cells(set.carried_to(geometry)),
            Value::Layer(layer) => Self::union(
                layer.numbers().iter().map(|&n| Self::Ints([n, n])),
                geometry,
            ),
            Value::List(list) => {
                let within = Some(list.iter().collect());
                ListBound {
                    items: among(&mut list.iter()),
                    lengths: [list.len() as i64; 2],
                    within,
                }
                .into()
            }
            Value::Map(map) => {
                let entries: Vec<(Value, &Value)> = map.sorted(Order::on(geometry)).collect();
                let keys = among(&mut entries.iter().map(|entry| entry.0.clone()));
                let values = among(&mut entries.iter().map(|entry| entry.1.clone()));
                Self::Map(Box::new([keys, values]))
            }
            Value::Tuple(parts) => Self::Tuple(parts.iter().cloned().map(Self::exactly).collect()),
            _ => Self::Any,
        }
    }

    /// The least and the greatest that an int can be.
    pub fn range(&self, geometry: Geometry) -> [i64; 2] {
        match self.limits(geometry) {
            Self::Ints(range) => range,
            _ => [i64::MIN, i64::MAX],
        }
    }

    /// Of a list.
    pub fn list(&self, geometry: Geometry) -> ListBound {
        match self.limits(geometry) {
            Self::List(list) => *list,
            Self::Cells(cells) => ListBound::of_any_length(Self::Cells(cells)),
            Self::Values(_) => ListBound::of_any_length(Self::NEVER),
            _ => ListBound::of_any_length(Self::Any),
        }
    }

    /// Of a map's keys, and of its values.
    pub fn entries(&self, geometry: Geometry) -> [Self; 2] {
        match self.limits(geometry) {
            Self::Map(entries) => *entries,
            _ => [Self::Any, Self::Any],
        }
    }

    /// Of a part of a tuple.
    pub fn part(&self, n: usize, geometry: Geometry) -> Self {
        match self.limits(geometry) {
            Self::Tuple(mut parts) => parts.swap_remove(n),
            _ => Self::Any,
        }
    }

    /// The cells of the board that a cell, a set or a list of either can hold.
    pub fn cells(&self, geometry: Geometry) -> CellSet {
        match self.limits(geometry) {
            Self::Cells(cells) => cells,
            Self::List(list) => list.items.cells(geometry),
            Self::Values(_) => CellSet::new(geometry),
            _ => CellSet::from_words(geometry, |_| !0),
        }
    }
}
