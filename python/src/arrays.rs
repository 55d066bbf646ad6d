//! NumPy's arrays, in and out.

use numpy::{
    PyArray1, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

/// What an observation is made of.
#[derive(Clone, Copy)]
pub enum Dtype {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    I64,
}

/// Runs some code with `$T` as the Rust type of a [`Dtype`].
macro_rules! with_type {
    ($dtype:expr, |$T:ident| $work:expr) => {
        with_type!($dtype, $T, $work, U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64)
    };
    ($dtype:expr, $T:ident, $work:expr, $($name:ident $type:ty),*) => {
        match $dtype {
            $($crate::arrays::Dtype::$name => {
                type $T = $type;
                $work
            })*
        }
    };
}
pub(crate) use with_type;

impl Dtype {
    /// The smallest that holds every value.
    pub fn of(planes: &[lagno::Plane]) -> Self {
        let ends = || {
            planes
                .iter()
                .flat_map(|plane| [*plane.range.start(), *plane.range.end()])
        };
        let holds = |dtype: &Self| {
            with_type!(dtype, |T| ends().all(|end| (i128::from(T::MIN)
                ..=T::MAX.into())
                .contains(&end.into())))
        };
        [
            Self::U8,
            Self::I8,
            Self::U16,
            Self::I16,
            Self::U32,
            Self::I32,
        ]
        .into_iter()
        .find(holds)
        .unwrap_or(Self::I64)
    }
}

/// One whose entries are all about to be written. NumPy makes it, so want of memory is a
/// `MemoryError`.
pub fn blank<'py, T: numpy::Element>(
    py: Python<'py>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(EMPTY
        .import(py, "numpy", "empty")?
        .call1((shape, numpy::dtype::<T>(py)))?
        .cast_into()?)
}

/// From any sequence or array of ints.
pub fn actions(given: &Bound<PyAny>) -> PyResult<Vec<u32>> {
    if let Ok(array) = given.cast::<PyArray1<i64>>()
        && array.is_aligned()
    {
        let array = array.try_readonly()?;
        let array = array.as_array();
        if let Some(game) = array
            .iter()
            .position(|&action| u32::try_from(action).is_err())
        {
            let message = format!(
                "game {game} of the batch: there is no action {}",
                array[game]
            );
            return Err(PyErr::from_value(
                given
                    .py()
                    .import("lagno._errors")?
                    .call_method1("refusal", ("not_allowed", message))?,
            ));
        }
        return Ok(array.iter().map(|&action| action as u32).collect());
    }
    let array = given
        .py()
        .import("numpy")?
        .call_method1("asarray", (given,))?
        .cast_into::<PyUntypedArray>()?;
    if array.ndim() != 1 {
        return Err(PyValueError::new_err(format!(
            "actions must have one dimension, not the shape {}",
            array.getattr("shape")?
        )));
    }
    if !b"iu".contains(&array.dtype().kind()) && !array.is_empty() {
        return Err(PyTypeError::new_err(format!(
            "actions must be ints, not {}",
            array.dtype()
        )));
    }
    actions(&array.call_method1("astype", ("int64",))?)
}

pub fn indices<'py>(
    py: Python<'py>,
    numbers: impl IntoIterator<Item = u32>,
) -> Bound<'py, PyArray1<i64>> {
    PyArray1::from_iter(py, numbers.into_iter().map(i64::from))
}
