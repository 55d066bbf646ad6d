//! What a game is made of: boards, values, positions, and how they are written. It runs no script.

pub(crate) mod grid;
pub(crate) mod notation;
pub(crate) mod ops;
pub(crate) mod position;
pub(crate) mod value;
