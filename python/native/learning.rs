//! Tasks, episodes and batches of them. Packets cross as their lines on the link.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use numpy::ndarray::Ix3;
use numpy::{IntoPyArray, PyArray1, PyArray3, PyArrayMethods, PyReadonlyArray1};
use posetape::learning::{self, PICTURE_HEIGHT, PICTURE_WIDTH};
use posetape::{Digest, Packet};
use pyo3::prelude::*;

use crate::call::{call, exception};
use crate::options::Setup;

type Vector<'py, T> = Bound<'py, PyArray1<T>>;

/// Only without the GIL, since whoever holds the lock may be waiting for that.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn lines(packets: &[Packet]) -> Vec<String> {
    packets.iter().map(Packet::to_string).collect()
}

fn image(py: Python<'_>, pixels: Vec<u8>) -> PyResult<Bound<'_, PyArray3<u8>>> {
    pixels.into_pyarray(py).reshape(Ix3(PICTURE_HEIGHT, PICTURE_WIDTH, 3))
}

#[pyclass(frozen, module = "posetape._native")]
pub struct Task(Arc<learning::Task>);

#[pymethods]
impl Task {
    #[new]
    fn new(py: Python<'_>, setup: Setup, robot: Option<String>, step_s: f64) -> PyResult<Self> {
        Ok(Self(call(py, |caller| learning::Task::new(setup.open()?, robot, step_s, caller))?.into()))
    }

    fn choose(&self, actions: Option<Vec<String>>, observations: Option<Vec<String>>) -> PyResult<Self> {
        Ok(Self(self.0.choose(actions, observations).map_err(exception)?.into()))
    }

    #[getter]
    fn action_names(&self) -> Vec<String> {
        self.0.action_names()
    }

    #[getter]
    fn observation_sizes(&self) -> Vec<(String, usize)> {
        self.0.observation_sizes()
    }

    #[getter]
    fn dt(&self) -> f64 {
        self.0.dt_s()
    }

    fn commands(&self, action: Vec<f64>) -> PyResult<Vec<String>> {
        Ok(lines(&self.0.commands(&action).map_err(exception)?))
    }

    fn start(&self, py: Python<'_>, seed: u64, record: Option<PathBuf>, force: bool) -> PyResult<Episode> {
        let episode = call(py, |caller| self.0.start(seed, record.as_deref(), force, caller))?;
        Ok(Episode(episode.into(), Arc::clone(&self.0)))
    }
}

#[pyclass(frozen, module = "posetape._native")]
pub struct Episode(Mutex<learning::Episode>, Arc<learning::Task>);

impl Episode {
    fn with<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut learning::Episode) -> T + Send) -> T {
        py.detach(|| work(&mut lock(&self.0)))
    }
}

#[pymethods]
impl Episode {
    fn send(&self, py: Python<'_>, line: &str) -> PyResult<()> {
        call(py, |_| line.parse().map(|packet| lock(&self.0).send(packet)))
    }

    fn advance(&self, py: Python<'_>, ticks: u64) -> PyResult<()> {
        call(py, |caller| lock(&self.0).advance(ticks, caller))
    }

    fn act(&self, py: Python<'_>, action: Vec<f64>) -> PyResult<f64> {
        call(py, |caller| self.1.step(&mut lock(&self.0), &action, caller))
    }

    fn observe<'py>(&self, py: Python<'py>) -> Vector<'py, f32> {
        self.with(py, |episode| self.1.observe(episode)).into_pyarray(py)
    }

    fn clock(&self, py: Python<'_>) -> (u64, f64, f64, Option<String>) {
        let (clock, digest) = self.with(py, |episode| (episode.clock(), episode.digest()));
        (clock.tick, clock.time_s, clock.score, digest.as_ref().map(Digest::to_string))
    }

    fn time_left(&self, py: Python<'_>) -> f64 {
        self.with(py, |episode| episode.time_left_s())
    }

    fn devices(&self, py: Python<'_>) -> Vec<String> {
        self.with(py, |episode| lines(&episode.devices()))
    }

    fn readings(&self, py: Python<'_>) -> Vec<String> {
        self.with(py, |episode| episode.with_readings(lines))
    }

    fn truth(&self, py: Python<'_>) -> String {
        self.with(py, |episode| episode.truth().to_string())
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<u8>>> {
        image(py, self.with(py, learning::Episode::picture))
    }
}

#[pyclass(frozen, module = "posetape._native")]
pub struct Batch(Mutex<learning::Batch>);

type Outcome<'py> = (Vector<'py, f32>, Vector<'py, f64>, Vector<'py, f64>, Vector<'py, f64>, Vec<Option<String>>);

#[pymethods]
impl Batch {
    #[new]
    fn new(count: usize, threads: Option<usize>) -> PyResult<Self> {
        Ok(Self(learning::Batch::new(count, threads).map_err(exception)?.into()))
    }

    fn advance<'py>(
        &self,
        py: Python<'py>,
        task: &Task,
        seeds: Vec<Option<u64>>,
        actions: Option<PyReadonlyArray1<'_, f64>>,
    ) -> PyResult<Outcome<'py>> {
        let actions = actions.as_ref().map(|actions| actions.as_slice()).transpose()?;
        let outcome = call(py, |caller| lock(&self.0).advance(&task.0, &seeds, actions, caller))?;
        let digests = outcome.digests.iter().map(|digest| digest.as_ref().map(Digest::to_string)).collect();
        let [rewards, scores, times] =
            [outcome.rewards, outcome.scores, outcome.times_s].map(|own| own.into_pyarray(py));
        Ok((outcome.observations.into_pyarray(py), rewards, scores, times, digests))
    }

    fn pictures<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyArray3<u8>>>> {
        py.detach(|| lock(&self.0).pictures()).into_iter().map(|pixels| image(py, pixels)).collect()
    }
}
