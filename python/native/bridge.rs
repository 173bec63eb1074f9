//! The ROS 2 bridge, over a transport that is written in Python.

use std::cell::RefCell;
use std::path::PathBuf;

use posetape::bridge::{self, Endpoint, Options, Transport};
use posetape::pipeline::Observer;
use posetape::{Error, Result};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::call::exception;
use crate::options::Setup;

#[derive(FromPyObject)]
pub struct Settings {
    robot: Option<String>,
    output: Option<PathBuf>,
    force: bool,
    speed: f64,
    wait: bool,
}

/// An object with the methods of [`Transport`], and `warn` and `should_stop`.
struct Peer<'a> {
    object: &'a Py<PyAny>,
    /// The first exception of any of them, which ends the match.
    raised: RefCell<Option<PyErr>>,
}

impl Peer<'_> {
    fn call<T>(&self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Result<T>
    where
        T: for<'a, 'py> FromPyObject<'a, 'py>,
    {
        let outcome =
            Python::attach(|py| self.object.call_method1(py, method, arguments)?.extract(py).map_err(Into::into));
        outcome.map_err(|raised: PyErr| {
            self.raised.borrow_mut().get_or_insert(raised);
            Error::new("the transport failed")
        })
    }
}

impl Transport for &Peer<'_> {
    fn open(&mut self, published: Vec<Endpoint>, subscribed: Vec<Endpoint>) -> Result<()> {
        self.call::<Option<bool>>("open", (published, subscribed)).map(drop)
    }

    fn publish(&mut self, messages: Vec<(usize, Vec<u8>)>) -> Result<()> {
        self.call::<Option<bool>>("publish", (messages,)).map(drop)
    }

    fn take(&mut self) -> Result<Vec<(usize, Vec<u8>)>> {
        self.call("take", ())
    }
}

impl Observer for &Peer<'_> {
    fn warn(&mut self, warning: &str) {
        drop(self.call::<Option<bool>>("warn", (warning.to_string(),)));
    }

    fn should_stop(&mut self) -> bool {
        self.call("should_stop", ()).unwrap_or(true)
    }
}

/// Returns the scores in words, and the digest.
#[pyfunction]
pub fn ros2(py: Python<'_>, setup: Setup, settings: Settings, transport: Py<PyAny>) -> PyResult<(String, String)> {
    let Settings { robot, output, force, speed, wait: waits } = settings;
    let options = Options { robot, output, force, speed, waits };
    py.detach(|| {
        let peer = Peer { object: &transport, raised: RefCell::default() };
        let outcome = setup.open().and_then(|scenario| bridge::run(scenario, &options, &mut &peer, &mut &peer));
        peer.raised.take().map_or(Ok(()), Err)?;
        let (scores, digest) = outcome.map_err(exception)?;
        Ok((scores, digest.to_string()))
    })
}
