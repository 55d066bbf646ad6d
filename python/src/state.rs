//! A state, and its values as Python's.

use std::sync::OnceLock;

use lagno::{Kind, Step};
use numpy::PyArrayMethods;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use crate::arrays::{blank, with_type};
use crate::call::{call, call_to_play};
use crate::game::Game;

#[pyclass(module = "lagno._lagno")]
pub struct State {
    inner: lagno::State,
    game: Py<Game>,
    /// The legal moves, with their commands and weights, once they have been asked for.
    listed: OnceLock<Vec<(lagno::Move, String, u128)>>,
}

/// A command, a short form, an action, and a weight.
type MoveParts = (String, String, Option<u32>, u128);

impl State {
    pub fn new(inner: lagno::State, game: Py<Game>) -> Self {
        Self {
            inner,
            game,
            listed: OnceLock::new(),
        }
    }

    fn listed(&self, py: Python) -> PyResult<&[(lagno::Move, String, u128)]> {
        if let Some(listed) = self.listed.get() {
            return Ok(listed);
        }
        let moves = call(py, || {
            let chances = self.inner.chances()?;
            Ok(if chances.is_empty() {
                self.inner
                    .moves()?
                    .into_iter()
                    .map(|one| (one, 1))
                    .collect()
            } else {
                chances
            })
        })?;
        Ok(self.listed.get_or_init(|| {
            moves
                .into_iter()
                .map(|(one, weight)| (one.clone(), one.to_string(), weight))
                .collect()
        }))
    }

    fn parts(&self, one: &lagno::Move, weight: u128, is_numbered: bool) -> MoveParts {
        let action = is_numbered
            .then(|| self.inner.game().action(one).ok()?)
            .flatten();
        (one.to_string(), one.short(), action, weight)
    }

    fn change<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut lagno::State) -> Result<T, lagno::Error> + Send,
    ) -> PyResult<T> {
        self.listed.take();
        call_to_play(py, || work(&mut self.inner))
    }

    fn to_python<'py>(
        &self,
        value: &lagno::Value,
        is_numbered: bool,
        make_move: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = make_move.py();
        let items = || {
            value
                .items()
                .unwrap_or_default()
                .iter()
                .map(|item| self.to_python(item, is_numbered, make_move))
                .collect::<PyResult<Vec<_>>>()
        };
        match (value.kind(), value.as_move()) {
            (_, Some(one)) => {
                let chances = if self.inner.game().has_chance() {
                    call(py, || self.inner.chances())?
                } else {
                    Vec::new()
                };
                let weight = chances
                    .into_iter()
                    .find(|chance| chance.0 == one)
                    .map_or(1, |chance| chance.1);
                make_move.call1(self.parts(&one, weight, is_numbered))
            }
            (Kind::Nothing, _) => Ok(py.None().into_bound(py)),
            (Kind::Int, _) => value.as_int().into_bound_py_any(py),
            (Kind::Bool, _) => value.as_bool().into_bound_py_any(py),
            (Kind::List, _) => PyList::new(py, items()?)?.into_bound_py_any(py),
            (Kind::Tuple, _) => PyTuple::new(py, items()?)?.into_bound_py_any(py),
            (Kind::Map, _) => {
                let map = PyDict::new(py);
                for entry in items()? {
                    map.set_item(frozen(entry.get_item(0)?)?, entry.get_item(1)?)?;
                }
                map.into_bound_py_any(py)
            }
            _ => value.to_string().into_bound_py_any(py),
        }
    }
}

/// The same with tuples for lists, so that it can be a key.
fn frozen(value: Bound<PyAny>) -> PyResult<Bound<PyAny>> {
    if !value.is_instance_of::<PyList>() && !value.is_instance_of::<PyTuple>() {
        return Ok(value);
    }
    let items = value
        .try_iter()?
        .map(|item| frozen(item?))
        .collect::<PyResult<Vec<_>>>()?;
    Ok(PyTuple::new(value.py(), items)?.into_any())
}

#[pymethods]
impl State {
    fn copy(&self, py: Python) -> Self {
        Self::new(self.inner.clone(), self.game.clone_ref(py))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.inner == other.inner
    }

    fn __hash__(&self) -> u64 {
        std::hash::BuildHasher::hash_one(
            &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(),
            &self.inner,
        )
    }

    fn turn(&self) -> Option<&str> {
        self.inner.mover()
    }

    fn is_chance(&self, py: Python) -> PyResult<bool> {
        Ok(self.inner.game().has_chance() && call(py, || self.inner.is_chance())?)
    }

    fn is_over(&self, py: Python) -> PyResult<bool> {
        Ok(call(py, || self.inner.outcome())?.is_some())
    }

    fn winners(&self, py: Python) -> PyResult<Vec<&str>> {
        call(py, || self.inner.winners())
    }

    fn payoffs(&self, py: Python) -> PyResult<Vec<i64>> {
        call(py, || self.inner.payoffs())
    }

    fn moves(&self, py: Python, is_numbered: bool) -> PyResult<Vec<MoveParts>> {
        Ok(self
            .listed(py)?
            .iter()
            .map(|(one, _, weight)| self.parts(one, *weight, is_numbered))
            .collect())
    }

    fn think(
        &self,
        py: Python,
        playouts: u64,
        seed: u64,
        is_numbered: bool,
    ) -> PyResult<Option<MoveParts>> {
        Ok(call(py, || self.inner.think(playouts, seed))?
            .map(|one| self.parts(&one, 1, is_numbered)))
    }

    fn eval<'py>(
        &self,
        expression: &str,
        is_numbered: bool,
        make_move: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.to_python(
            &call(make_move.py(), || self.inner.eval(expression))?,
            is_numbered,
            make_move,
        )
    }

    fn play_text(&mut self, py: Python, moves: &str) -> PyResult<()> {
        self.change(py, |state| state.play_text(moves))
    }

    fn play_action(&mut self, py: Python, action: u32) -> PyResult<()> {
        self.change(py, |state| state.play_action(action))
    }

    /// Says whether a legal move has that command.
    fn play_command(&mut self, py: Python, command: &str) -> PyResult<bool> {
        let Some((one, ..)) = self
            .listed(py)?
            .iter()
            .find(|listed| listed.1 == command)
            .cloned()
        else {
            return Ok(false);
        };
        self.change(py, |state| state.play(&one)).map(|()| true)
    }

    fn run(&mut self, py: Python, statements: &str) -> PyResult<String> {
        self.listed.take();
        call(py, || self.inner.run(statements))
    }

    fn undo(&mut self, py: Python) -> PyResult<()> {
        self.change(py, lagno::State::undo)
    }

    fn history(&self) -> Vec<(&str, &str)> {
        let parts = self.inner.history().iter().map(|step| match step {
            Step::Move(command) => ("move", &**command),
            Step::Play(moves) => ("play", &**moves),
            Step::Run(statements) => ("run", &**statements),
            _ => ("undo", ""),
        });
        parts.collect()
    }

    /// Makes it the state that has such a history.
    fn replay(&mut self, py: Python, history: Vec<(String, String)>) -> PyResult<()> {
        let step = |(kind, text): (String, String)| match &*kind {
            "move" => Step::Move(text),
            "play" => Step::Play(text),
            "run" => Step::Run(text),
            _ => Step::Undo,
        };
        let history: Vec<Step> = history.into_iter().map(step).collect();
        self.change(py, |state| {
            state
                .game()
                .replay(&history)
                .map(|replayed| *state = replayed)
        })
    }

    fn observation<'py>(&self, py: Python<'py>, viewer: usize) -> PyResult<Bound<'py, PyAny>> {
        let format = self.game.get().format(py)?;
        with_type!(format.dtype, |T| {
            let array = blank::<T>(py, &format.shape)?;
            let mut entries = array.try_readwrite()?;
            let entries = entries.as_slice_mut()?;
            call(py, || self.inner.observe(viewer, entries))?;
            Ok(array.into_any())
        })
    }

    fn action_mask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, numpy::PyArray1<bool>>> {
        let mut mask = vec![false; self.game.get().action_count(py)? as usize];
        for action in call(py, || self.inner.actions())? {
            mask[action as usize] = true;
        }
        Ok(numpy::PyArray1::from_vec(py, mask))
    }

    fn text(&self, py: Python) -> PyResult<String> {
        call(py, || Ok(self.inner.to_string()))
    }

    fn svg(&self, py: Python) -> PyResult<String> {
        call(py, || self.inner.svg())
    }
}
