//! A batch, whose results are new arrays each time.

use std::sync::{Mutex, PoisonError};

use numpy::{PyArray1, PyArray2, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;

use crate::arrays::{self, Dtype, blank, with_type};
use crate::call::call_to_play;
use crate::game::Game;
use crate::state::State;

#[pyclass(module = "lagno._lagno")]
pub struct Batch {
    /// Python's own check of borrows keeps two threads out, so this is never waited for.
    inner: Mutex<lagno::Batch>,
    game: Py<Game>,
}

/// Observations and masks, each if it was asked for.
type Sights<'py> = (
    Option<Bound<'py, PyAny>>,
    Option<Bound<'py, PyArrayDyn<bool>>>,
);
/// Rewards, and which games have ended and been cut short.
type Results<'py> = (
    Bound<'py, PyArray2<f64>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<bool>>,
);

/// What is done with the arrays.
enum Work<'w> {
    Step(&'w [u32]),
    Observe,
    ObserveEnded,
}

impl Batch {
    pub fn new(inner: lagno::Batch, game: Py<Game>) -> Self {
        Self {
            inner: Mutex::new(inner),
            game,
        }
    }

    fn inner(&mut self) -> &mut lagno::Batch {
        self.inner.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn work<'py>(
        &mut self,
        py: Python<'py>,
        work: Work,
        observes: bool,
        masks: bool,
    ) -> PyResult<(Vec<lagno::Ended>, Sights<'py>)> {
        let count = self.inner().len();
        let game = self.game.get();
        let format = observes.then(|| game.format(py)).transpose()?;
        let masks = masks
            .then(|| blank::<bool>(py, &[count, game.action_count(py)? as usize]))
            .transpose()?;
        let mut mask_entries = masks
            .as_ref()
            .map(PyArrayMethods::try_readwrite)
            .transpose()?;
        let mask_entries = mask_entries
            .as_mut()
            .map(|entries| entries.as_slice_mut())
            .transpose()?;
        let batch = self.inner();
        let (ended, observations) =
            with_type!(format.map_or(Dtype::U8, |format| format.dtype), |T| {
                let observations = format
                    .map(|format| blank::<T>(py, &[&[count], &format.shape[..]].concat()))
                    .transpose()?;
                let mut entries = observations
                    .as_ref()
                    .map(PyArrayMethods::try_readwrite)
                    .transpose()?;
                let mut entries = entries
                    .as_mut()
                    .map(|entries| entries.as_slice_mut())
                    .transpose()?;
                let ended = call_to_play(py, || {
                    if let Work::Step(actions) = work {
                        return batch.step_and_observe(actions, entries, mask_entries);
                    }
                    batch.observe(entries.as_deref_mut(), mask_entries)?;
                    if let (Work::ObserveEnded, Some(entries)) = (work, entries) {
                        batch.observe_ended(entries)?;
                    }
                    Ok(Vec::new())
                })?;
                (ended, observations.clone().map(Bound::into_any))
            });
        Ok((ended, (observations, masks.clone())))
    }
}

#[pymethods]
impl Batch {
    fn step<'py>(
        &mut self,
        actions: &Bound<'py, PyAny>,
        observations: bool,
        masks: bool,
    ) -> PyResult<(Results<'py>, Sights<'py>)> {
        let py = actions.py();
        let (ended, sights) = self.work(
            py,
            Work::Step(&arrays::actions(actions)?),
            observations,
            masks,
        )?;
        let count = self.inner().len();
        let players = self.game.get().inner.players().len().max(1);
        let mut rewards = numpy::ndarray::Array2::zeros([count, players]);
        let mut terminated = vec![false; count];
        let mut truncated = vec![false; count];
        for ended in ended {
            terminated[ended.game] = ended.outcome.is_some();
            truncated[ended.game] = ended.outcome.is_none();
            for (player, payoff) in ended.payoffs.into_iter().enumerate() {
                rewards[[ended.game, player]] = payoff as f64;
            }
        }
        Ok((
            (
                PyArray2::from_owned_array(py, rewards),
                PyArray1::from_vec(py, terminated),
                PyArray1::from_vec(py, truncated),
            ),
            sights,
        ))
    }

    fn observe<'py>(
        &mut self,
        py: Python<'py>,
        observations: bool,
        masks: bool,
    ) -> PyResult<Sights<'py>> {
        Ok(self.work(py, Work::Observe, observations, masks)?.1)
    }

    fn final_observations<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.work(py, Work::ObserveEnded, true, false)?.1.0)
    }

    fn movers<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let batch = self.inner();
        arrays::indices(py, (0..batch.len()).map(|game| batch.mover(game) as u32))
    }

    fn random_actions<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        arrays::indices(py, self.inner().random_actions())
    }

    fn state(&mut self, py: Python, number: usize) -> PyResult<State> {
        let batch = self.inner();
        let state = call_to_play(py, move || batch.state(number))?;
        Ok(State::new(state, self.game.clone_ref(py)))
    }
}
