//! A game, and the files that it may read.

use std::collections::BTreeMap;
use std::io;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use numpy::{PyArray1, PyArrayDescr};
use pyo3::prelude::*;

use crate::arrays::{Dtype, indices, with_type};
use crate::batch::Batch;
use crate::call::{call, should_stop};
use crate::state::State;

#[pyclass(frozen, eq, hash, module = "lagno._lagno")]
pub struct Game {
    pub inner: lagno::Game,
    /// As they are drawn.
    #[pyo3(get)]
    warnings: Vec<String>,
    format: OnceLock<Format>,
}

/// Of an observation.
#[derive(Clone, Copy)]
pub struct Format {
    pub dtype: Dtype,
    pub shape: [usize; 3],
}

#[derive(FromPyObject)]
struct Limits {
    timeout: Option<f64>,
    max_steps: Option<u64>,
    max_memory: u64,
    threads: usize,
}

/// A name, a text, settings, and files.
type Parts = (
    String,
    String,
    BTreeMap<String, String>,
    BTreeMap<PathBuf, Vec<u8>>,
);
/// A name, where each entry and each action comes from, how many positions were tried, and whether
/// it keeps the start.
type Symmetry<'py> = (
    String,
    Bound<'py, PyArray1<i64>>,
    Bound<'py, PyArray1<i64>>,
    usize,
    bool,
);

#[pymethods]
impl Game {
    #[new]
    fn new(
        py: Python,
        name: &str,
        source: &[u8],
        settings: BTreeMap<String, String>,
        files: BTreeMap<PathBuf, Vec<u8>>,
        folder: Option<PathBuf>,
        limits: Limits,
    ) -> PyResult<Self> {
        let mut script = lagno::Script::decode(name, source.into());
        script.settings = settings;
        script.files = files;
        let mut options = lagno::Options::default();
        options.timeout = limits
            .timeout
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        options.max_steps = limits.max_steps;
        options.max_memory = limits.max_memory;
        options.threads = Some(limits.threads);
        options.memory_meter = Some(crate::memory::in_use);
        options.should_stop = Some(should_stop);
        let mut host = Folder {
            folder,
            warnings: Vec::new(),
        };
        let inner = call(py, || lagno::Game::load(script, &options, &mut host))?;
        Ok(Self {
            inner,
            warnings: host.warnings,
            format: OnceLock::new(),
        })
    }

    fn parts(&self) -> Parts {
        let script = self.inner.script().clone();
        (script.name, script.source, script.settings, script.files)
    }

    fn players(&self) -> Vec<&str> {
        self.inner.players()
    }

    fn teams(&self) -> Vec<Vec<&str>> {
        self.inner.teams()
    }

    /// Whether it has chance, secrets, and a payoff.
    fn traits(&self) -> (bool, bool, bool) {
        (
            self.inner.has_chance(),
            self.inner.has_secrets(),
            self.inner.has_payoff(),
        )
    }

    pub fn action_count(&self, py: Python) -> PyResult<u32> {
        call(py, || self.inner.action_count())
    }

    fn planes(&self, py: Python) -> PyResult<Vec<(String, i64, i64)>> {
        let planes = call(py, || self.inner.planes())?;
        Ok(planes
            .into_iter()
            .map(|plane| (plane.name, *plane.range.start(), *plane.range.end()))
            .collect())
    }

    fn shape(&self, py: Python) -> PyResult<(usize, usize, usize)> {
        Ok(self.format(py)?.shape.into())
    }

    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDescr>> {
        Ok(with_type!(self.format(py)?.dtype, |T| numpy::dtype::<T>(
            py
        )))
    }

    fn symmetries<'py>(&self, py: Python<'py>) -> PyResult<Vec<Symmetry<'py>>> {
        let found = call(py, || self.inner.symmetries())?.into_iter();
        Ok(found
            .map(|one| {
                (
                    one.name,
                    indices(py, one.observations),
                    indices(py, one.actions),
                    one.positions,
                    one.keeps_start,
                )
            })
            .collect())
    }

    fn start(this: Bound<Self>) -> State {
        State::new(this.get().inner.start(), this.unbind())
    }

    fn batch(
        this: Bound<Self>,
        count: usize,
        seed: u64,
        threads: NonZeroUsize,
        max_moves: Option<NonZeroU32>,
    ) -> PyResult<Batch> {
        let game = &this.get().inner;
        let mut batch = call(this.py(), || game.batch_on(count, seed, threads))?;
        batch.limit_moves(max_moves.unwrap_or(NonZeroU32::MAX));
        Ok(Batch::new(batch, this.unbind()))
    }
}

impl Game {
    pub fn format(&self, py: Python) -> PyResult<Format> {
        if let Some(&format) = self.format.get() {
            return Ok(format);
        }
        let planes = call(py, || self.inner.planes())?;
        let (width, height) = call(py, || self.inner.plane_size())?;
        Ok(*self.format.get_or_init(|| Format {
            dtype: Dtype::of(&planes),
            shape: [planes.len(), height as usize, width as usize],
        }))
    }
}

impl PartialEq for Game {
    fn eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }
}

impl std::hash::Hash for Game {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.inner.hash(hasher);
    }
}

/// Gives a script the scripts that lie under its own folder, and nothing else.
struct Folder {
    /// With its links followed.
    folder: Option<PathBuf>,
    warnings: Vec<String>,
}

impl lagno::Host for Folder {
    fn print(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn warn(&mut self, warning: lagno::Diagnostic) {
        self.warnings.push(warning.to_string());
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let denied = |why: &str| io::Error::new(io::ErrorKind::PermissionDenied, why);
        let folder = self.folder.as_ref().ok_or_else(|| {
            denied("only a script that `lagno.load` was given as a file may read others")
        })?;
        // Whether a file elsewhere exists is not told either.
        let is_allowed = |real: &PathBuf| {
            real.starts_with(folder)
                && real
                    .extension()
                    .is_some_and(|extension| extension == "grid")
                && real.is_file()
        };
        let real = path.canonicalize().ok().filter(is_allowed);
        std::fs::read(real.ok_or_else(|| {
            denied("it is no `.grid` file under the script's own folder, and in Python a script reads no others")
        })?)
    }
}
