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

/// What sort of thing a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `none`, `outside`, or what a statement gives.
    Nothing,
    /// See [`Value::as_int`].
    Int,
    /// See [`Value::as_bool`].
    Bool,
    /// A text; or a cell, a direction, a piece, a mark or a fence, which `Display` names.
    Name,
    /// A list, a set of cells, or the rows of a layer. See [`Value::items`], as for the next two.
    List,
    /// A tuple.
    Tuple,
    /// A map.
    Map,
    /// See [`Value::as_move`].
    Move,
}

impl Value {
    /// Which of the other methods will give something.
    pub fn kind(&self) -> Kind {
        use model::value::Value as V;
        match self.value {
            V::Nothing | V::Piece(model::grid::Piece::NONE) | V::Cell(Cell::OUTSIDE) => {
                Kind::Nothing
            }
            V::Int(_) => Kind::Int,
            V::Bool(_) => Kind::Bool,
            V::Text(_) | V::Cell(_) | V::Dir(_) | V::Piece(_) | V::Mark(_) | V::Fence(_) => {
                Kind::Name
            }
            V::List(_) | V::Cells(_) | V::Layer(_) => Kind::List,
            V::Tuple(_) => Kind::Tuple,
            V::Map(_) => Kind::Map,
            V::Move(_) => Kind::Move,
        }
    }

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

    /// The items of a list, the parts of a tuple, the cells of a set in reading order, a map's
    /// `(key, value)` tuples, or a layer's rows from the top.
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
            model::value::Value::Layer(layer) => {
                let rows = layer.numbers().chunks(layer.geometry().width as usize);
                Some(
                    rows.map(|row| {
                        item(model::value::Value::list(
                            row.iter().map(|&n| model::value::Value::Int(n)),
                        ))
                    })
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
