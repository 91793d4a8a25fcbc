//! Errors as the exceptions of `vaisql.errors`.

use pyo3::prelude::*;
use vaisql::Error;

pub(crate) fn raise(py: Python, error: &Error) -> PyErr {
    let made = py.import("vaisql.errors").and_then(|errors| {
        errors.call_method1("_of_kind", (format!("{:?}", error.kind()), error.in_full(), error.remedy()))
    });
    made.map_or_else(|failure| failure, PyErr::from_value)
}

pub(crate) fn warn(py: Python, error: &Error) -> PyResult<()> {
    py.import("vaisql.errors")?.call_method1("_warn", (error.in_full(),)).map(drop)
}
