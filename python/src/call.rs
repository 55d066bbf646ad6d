//! A call into the engine: the lock is released, Ctrl-C is heeded, and an error is an exception.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// To look for a signal takes the lock, for which another thread may make us wait.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

thread_local! {
    /// This is a thread of Python's, and not one that the engine started.
    static IS_CALLER: Cell<bool> = const { Cell::new(false) };
    static LAST_LOOK: Cell<Option<Instant>> = const { Cell::new(None) };
    /// What a signal's handler has raised during the call.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

pub fn call<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T, lagno::Error> + Send,
) -> PyResult<T> {
    run(py, work, lagno::Diagnostic::is_refusal)
}

/// The same for making a move, where what is no move at all is refused too.
pub fn call_to_play<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T, lagno::Error> + Send,
) -> PyResult<T> {
    run(py, work, |first| {
        first.is_refusal() || ["bad_move", "ambiguous"].contains(&first.code())
    })
}

fn run<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T, lagno::Error> + Send,
    is_refusal: fn(&lagno::Diagnostic) -> bool,
) -> PyResult<T> {
    IS_CALLER.set(true);
    let result = py.detach(work);
    if let Some(raised) = RAISED.take() {
        return Err(raised);
    }
    result.or_else(|error| {
        let first = error.first();
        let class = py.import("lagno._errors")?.getattr(if is_refusal(first) {
            "Refused"
        } else {
            "Error"
        })?;
        let place = (first.file(), first.line(), first.column());
        Err(PyErr::from_value(class.call1((
            error.to_string().trim_end(),
            first.code(),
            first.message(),
            place,
            first.cells(),
        ))?))
    })
}

/// Runs Python's signal handlers now and then, and says whether one has raised.
pub fn should_stop() -> bool {
    if !IS_CALLER.get() {
        return false;
    }
    if LAST_LOOK
        .get()
        .is_none_or(|last| last.elapsed() > BETWEEN_LOOKS)
    {
        if let Some(Err(raised)) = Python::try_attach(|py| py.check_signals()) {
            RAISED.set(Some(raised));
        }
        LAST_LOOK.set(Some(Instant::now()));
    }
    RAISED.with_borrow(Option::is_some)
}
