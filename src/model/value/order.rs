//! The order of values, for sorting, heaps and the keys of maps.

use std::cmp::Ordering;

use super::{Move, Packed, Scalar, Value};
use crate::model::grid::{Cell, CellSet, Dir, Geometry};

/// Cells go in a board's reading order, so the order depends on which way its rows run.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Order {
    rows_down: bool,
}

impl Order {
    #[inline]
    pub fn on(geometry: Geometry) -> Self {
        Self {
            rows_down: geometry.rows_down,
        }
    }

    /// A number that sorts as the scalar does.
    #[inline]
    pub fn rank_of_word(self, kind: Scalar, word: i64) -> i64 {
        match kind {
            Scalar::Cell => match Cell::unpack(word) {
                Cell::OUTSIDE => i64::MAX,
                Cell { .. } if self.rows_down => word,
                Cell { col, row } => (-i64::from(row) << 32) + i64::from(col),
            },
            Scalar::Dir => {
                (-i64::from(Dir::unpack(word).up) << 32) + i64::from(Dir::unpack(word).right)
            }
            Scalar::Int | Scalar::Bool | Scalar::Piece | Scalar::Mark | Scalar::Fence => word,
        }
    }

    /// A number that settles most comparisons: of two values, one of a lower rank is the lesser.
    #[inline]
    fn rank(self, value: &Value) -> i64 {
        match value {
            _ if let Some(kind) = value.scalar() => self.rank_of_word(kind, value.word()),
            Value::Tuple(parts) => self.rank(&parts[0]),
            Value::Text(text) => {
                let start = std::array::from_fn(|at| {
                    text.as_str().as_bytes().get(at).copied().unwrap_or(0)
                });
                i64::from_be_bytes(start) ^ i64::MIN
            }
            _ => 0,
        }
    }

    #[inline]
    pub fn ranked(self, value: Value) -> Ranked {
        Ranked {
            rank: self.rank(&value),
            order: self,
            value,
        }
    }

    /// The two must be of one type.
    #[inline]
    pub fn compare(self, a: &Value, b: &Value) -> Ordering {
        match a.scalar() {
            Some(kind) => self
                .rank_of_word(kind, a.word())
                .cmp(&self.rank_of_word(kind, b.word())),
            None => self.compare_parts(a, b),
        }
    }

    fn compare_parts(self, a: &Value, b: &Value) -> Ordering {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) => a.as_str().cmp(b.as_str()),
            (Value::Tuple(a), Value::Tuple(b)) => self.compare_items(a, b),
            (Value::List(a), Value::List(b)) if a.words().is_empty() && b.words().is_empty() => {
                self.compare_items(a.values(), b.values())
            }
            (Value::List(a), Value::List(b)) => a
                .iter()
                .map(|x| self.rank(&x))
                .cmp(b.iter().map(|y| self.rank(&y))),
            (Value::Cells(a), Value::Cells(b)) => self.ranks(a).cmp(&self.ranks(b)),
            // The checker lets no script sort the rest, unless it learns too late what an empty
            // list holds.
            _ => self.compare_items(&self.contents(a), &self.contents(b)),
        }
    }

    #[inline]
    fn compare_items(self, a: &[Value], b: &[Value]) -> Ordering {
        let differing = a
            .iter()
            .zip(b)
            .map(|(a, b)| self.compare(a, b))
            .find(|ordering| ordering.is_ne());
        differing.unwrap_or_else(|| a.len().cmp(&b.len()))
    }

    /// A set may be of a board whose rows ran the other way.
    fn ranks(self, set: &CellSet) -> Vec<i64> {
        let mut ranks: Vec<i64> = set
            .cells()
            .map(|cell| self.rank_of_word(Scalar::Cell, cell.pack()))
            .collect();
        ranks.sort_unstable();
        ranks
    }

    fn contents(self, value: &Value) -> Vec<Value> {
        match value {
            Value::Map(map) => map
                .sorted(self)
                .flat_map(|(key, value)| [key, value.clone()])
                .collect(),
            Value::Move(one) if let Move::Rule(phrase, values, _) = &**one => {
                [Value::text(phrase.to_string())]
                    .into_iter()
                    .chain(values.iter().cloned())
                    .collect()
            }
            Value::Layer(layer) => [layer.geometry().width.into()]
                .iter()
                .chain(layer.rows_for(true).flatten())
                .map(|&n| Value::Int(n))
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// A value that the standard library can sort.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Ranked {
    rank: i64,
    order: Order,
    pub value: Value,
}

impl Ord for Ranked {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank
            .cmp(&other.rank)
            .then_with(|| self.order.compare(&self.value, &other.value))
    }
}

impl PartialOrd for Ranked {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
