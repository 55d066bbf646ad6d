//! Runs rules: the evaluator on one position, and compiled code on many in lanes.

pub(crate) mod actions;
pub(crate) mod batch;
pub(crate) mod bounds;
pub(crate) mod bytecode;
pub(crate) mod cache;
pub(crate) mod compile;
pub(crate) mod constraints;
pub(crate) mod eval;
pub(crate) mod lanes;
pub(crate) mod symmetry;
pub(crate) mod tensor;
pub(crate) mod tree;
pub(crate) mod view;
pub(crate) mod world;
