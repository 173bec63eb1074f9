//! A recording's sensor readings, as lists of Python's own values.

use posetape::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::arrays::About;

/// The robot, the device, its kind, the times, and each variable's values.
type Table<'py> = (String, String, String, Vec<f64>, Vec<(String, Vec<Bound<'py, PyAny>>)>);

#[pyfunction]
pub fn readings<'py>(py: Python<'py>, about: &About) -> PyResult<Vec<Table<'py>>> {
    let to_python = |value: Option<&Value>| match value {
        Some(Value::Integer(integer)) => integer.into_bound_py_any(py),
        Some(Value::Real(real)) => real.into_bound_py_any(py),
        Some(Value::Bool(flag)) => flag.into_bound_py_any(py),
        Some(Value::Text(text)) => text.into_bound_py_any(py),
        Some(Value::Bytes(bytes)) => bytes.into_bound_py_any(py),
        _ => Ok(py.None().into_bound(py)),
    };
    let mut tables = Vec::new();
    for ((robot, device), readings) in about.0.readings() {
        let mut columns = Vec::new();
        for (name, values) in readings.columns {
            columns.push((name.into(), values.into_iter().map(to_python).collect::<PyResult<_>>()?));
        }
        tables.push((robot.into(), device.into(), readings.kind.into(), readings.times_s, columns));
    }
    Ok(tables)
}
