//! Geometry, cells, directions, sets of cells and layers. Knows no game.

mod cell;
mod dir;
pub(crate) mod distances;
mod geometry;
mod layer;
mod piece;
pub(super) mod plane;
pub(crate) mod reach;
mod set;

pub(crate) use cell::{Cell, column_name};
pub(crate) use dir::Dir;
pub(crate) use geometry::{Band, Geometry, Index};
pub(crate) use layer::{Bounds, Layer};
pub(crate) use piece::{Kinds, Mark, Piece};
pub(crate) use set::CellSet;

/// A counted reference with no weak count, so that asking whether it is the only one is a plain
/// load.
pub(crate) type Shared<T> = triomphe::Arc<T>;
