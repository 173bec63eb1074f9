//! Validation. A report comes back as its JSON and its text.

use std::path::PathBuf;

use posetape::background::{self, duration};
use posetape::lsl::Inlet;
use posetape::validate::{self, Options, Report};
use pyo3::prelude::*;

use crate::arrays::Lent;
use crate::call::call;
use crate::options::{Flags, Identity, reading};

#[derive(FromPyObject, Clone, Copy)]
#[pyo3(from_item_all)]
pub struct Check {
    duration_s: Option<f64>,
    calibration: bool,
    strict: bool,
}

impl Check {
    fn options(self) -> posetape::Result<Options> {
        self.duration_s.map(|duration_s| duration("--duration", duration_s)).transpose()?;
        let mut options = Options::default();
        (options.duration_s, options.calibration) = (self.duration_s, self.calibration);
        Ok(options)
    }

    fn words(self, report: Report) -> (String, String) {
        (report.to_json(self.strict), report.to_text(self.strict, false))
    }
}

#[pyfunction]
pub fn validate_file(py: Python<'_>, path: PathBuf, flags: Flags, check: Check) -> PyResult<(String, String)> {
    let report = call(py, |caller| {
        background::run(move |observer| validate::file(path, &reading(&flags)?, check.options()?, observer), caller)
    })?;
    Ok(check.words(report))
}

#[pyfunction]
pub fn validate_stream(py: Python<'_>, stream: Lent<'_>, check: Check) -> PyResult<(String, String)> {
    let stream = stream.stream()?;
    Ok(check.words(call(py, |caller| stream.validate(check.options()?, caller))?))
}

#[pyfunction]
pub fn validate_live(py: Python<'_>, identity: Identity, timeout_s: f64, check: Check) -> PyResult<(String, String)> {
    let report = call(py, |caller| {
        let (options, timeout) = (check.options()?, duration("--timeout", timeout_s)?);
        background::run(
            move |observer| {
                validate::live(&mut Inlet::open(identity.into(), timeout)?, &Default::default(), options, observer)
            },
            caller,
        )
    })?;
    Ok(check.words(report))
}
