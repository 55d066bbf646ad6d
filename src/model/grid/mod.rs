//! Geometry, cells, directions, sets of cells and layers. Knows no game.

pub(crate) mod border;
mod cell;
mod dir;
pub(crate) mod distances;
mod geometry;
mod lattice;
mod layer;
mod piece;
pub(super) mod plane;
pub(crate) mod reach;
mod set;
pub(crate) mod shapes;
mod topology;

pub(crate) use cell::{Cell, column_name};
pub(crate) use dir::Dir;
pub(crate) use geometry::{Geometry, Index};
pub(crate) use lattice::{Lattice, Side};
pub(crate) use layer::{Bounds, Layer};
pub(crate) use piece::{Fence, Kinds, Mark, Piece};
#[cfg(feature = "native")]
pub(crate) use plane::Plane;
pub(crate) use set::CellSet;
pub(crate) use topology::{BadPath, Outline, Topology};

/// A counted reference with no weak count, so that asking whether it is the only one is a plain
/// load.
pub(crate) type Shared<T> = triomphe::Arc<T>;
