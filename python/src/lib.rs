//! The compiled part of the Python package: a thin layer over lagno's public API. It is private,
//! and `python/lagno/` gives it its names and its documentation.

mod arrays;
mod batch;
mod call;
mod game;
mod memory;
mod state;

use pyo3::prelude::*;

#[pymodule]
mod _lagno {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{batch::Batch, game::Game, state::State};

    /// The `lagno` program.
    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>) -> u8 {
        py.detach(|| {
            let status = lagno::main(words);
            _ = std::io::stdout().flush();
            status
        })
    }
}
