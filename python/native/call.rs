//! Calls the library without the GIL, and turns its errors and warnings into Python's.

use std::time::{Duration, Instant};

use posetape::pipeline::Observer;
use pyo3::prelude::*;

const SIGNAL_POLL: Duration = Duration::from_millis(50);

/// Stops the work when a signal's handler raises, as Ctrl-C's does.
struct Caller {
    warnings: Vec<String>,
    last_poll: Instant,
    raised: Option<PyErr>,
}

impl Observer for Caller {
    fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.into());
    }

    fn should_stop(&mut self) -> bool {
        if self.raised.is_none() && self.last_poll.elapsed() >= SIGNAL_POLL {
            self.raised = Python::try_attach(|py| py.check_signals().err()).flatten();
            self.last_poll = Instant::now();
        }
        self.raised.is_some()
    }
}

pub fn call<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut dyn Observer) -> posetape::Result<T> + Send,
) -> PyResult<T> {
    let mut caller = Caller { warnings: Vec::new(), last_poll: Instant::now(), raised: None };
    let outcome = py.detach(|| work(&mut caller));
    if let Some(raised) = caller.raised {
        return Err(raised);
    }
    for warning in caller.warnings {
        py.import("posetape._errors")?.call_method1("warn", (warning,))?;
    }
    outcome.map_err(exception)
}

pub fn exception(error: posetape::Error) -> PyErr {
    Python::attach(|py| {
        let parts = (format!("{:?}", error.kind()), error.message(), error.help(), error.remedy().to_vec());
        let made = py.import("posetape._errors").and_then(|errors| errors.call_method1("exception", parts));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}
