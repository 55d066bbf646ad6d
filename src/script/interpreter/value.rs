//! A script's values, as an embedder sees them.

use std::fmt;
use std::sync::Arc;

use crate::model;
use crate::model::grid::{Cell, Geometry};
use crate::model::notation::Legend;

/// The value of an expression. `Display` writes it as `print` does: `d3`, `RT`, `place B at d3`.
#[derive(Clone, Debug)]
pub struct Value {
    pub(super) value: model::value::Value,
    pub(super) legend: Arc<Legend>,
    pub(super) geometry: Geometry,
}

impl Value {
    /// The number, if it is an int.
    pub fn as_int(&self) -> Option<i64> {
        matches!(self.value, model::value::Value::Int(_)).then(|| self.value.as_int())
    }

    /// The truth, if it is a bool.
    pub fn as_bool(&self) -> Option<bool> {
        matches!(self.value, model::value::Value::Bool(_)).then(|| self.value.word() != 0)
    }

    /// The column and the row, both from 1, if it is a cell other than `outside`.
    pub fn as_cell(&self) -> Option<(u32, u32)> {
        match self.value {
            model::value::Value::Cell(cell) if cell != Cell::OUTSIDE => Some((cell.col, cell.row)),
            _ => None,
        }
    }

    /// The move, if it is one, such as `best()` gives.
    pub fn as_move(&self) -> Option<super::Move> {
        let model::value::Value::Move(one) = &self.value else {
            return None;
        };
        Some(super::Move {
            one: model::value::Move::clone(one),
            legend: self.legend.clone(),
        })
    }

    /// The items of a list, the parts of a tuple, the cells of a set in reading order, or a map's
    /// `(key, value)` tuples.
    pub fn items(&self) -> Option<Vec<Self>> {
        let item = |value| Self {
            value,
            legend: self.legend.clone(),
            geometry: self.geometry,
        };
        match &self.value {
            model::value::Value::List(items) => Some(items.iter().map(item).collect()),
            model::value::Value::Tuple(parts) => Some(parts.iter().cloned().map(item).collect()),
            model::value::Value::Map(map) => {
                let entries = map.sorted(model::value::Order::on(self.geometry));
                Some(
                    entries
                        .map(|(key, value)| item(model::value::Value::tuple([key, value.clone()])))
                        .collect(),
                )
            }
            model::value::Value::Cells(set) => Some(
                set.cells()
                    .map(model::value::Value::Cell)
                    .map(item)
                    .collect(),
            ),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        model::notation::Printer::new(&self.legend, self.geometry).write(
            &self.value,
            &mut text,
            usize::MAX,
        );
        f.pad(&text)
    }
}
