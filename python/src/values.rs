//! Python's values as parameters, and Arrow's as Python's.

use std::time::{Duration, SystemTime};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use vaisql::Parameter;
use vaisql::arrow::array::{Array, ArrayRef, AsArray};
use vaisql::arrow::compute::cast;
use vaisql::arrow::datatypes::{DataType, Float64Type, Int64Type, TimeUnit, UInt64Type};

/// The package has made it one of these plain types, or a time with a zone.
pub(crate) fn parameter(value: &Bound<PyAny>) -> PyResult<Parameter> {
    Ok(if value.is_none() {
        None::<bool>.into()
    } else if value.is_instance_of::<PyBool>() {
        value.extract::<bool>()?.into()
    } else if value.is_instance_of::<PyInt>() {
        value.extract::<i64>()?.into()
    } else if value.is_instance_of::<PyFloat>() {
        value.extract::<f64>()?.into()
    } else if value.is_instance_of::<PyString>() {
        value.extract::<String>()?.into()
    } else if let Ok(items) = value.cast::<PyList>() {
        items.iter().map(|item| parameter(&item)).collect::<PyResult<Vec<_>>>()?.into()
    } else {
        let us = (value.call_method0("timestamp")?.extract::<f64>()? * 1e6).round() as i64;
        let since = Duration::from_micros(us.unsigned_abs());
        if us < 0 { SystemTime::UNIX_EPOCH - since } else { SystemTime::UNIX_EPOCH + since }.into()
    })
}

pub(crate) fn to_python<'py>(py: Python<'py>, column: &ArrayRef) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let convert = |column: &ArrayRef, to: DataType| {
        cast(column, &to).map_err(|cause| PyTypeError::new_err(format!("{cause}; cast the column, or use .arrow()")))
    };
    let each = |value: &dyn Fn(usize) -> PyResult<Bound<'py, PyAny>>| {
        let nulls = column.logical_nulls();
        let is_null = |at| nulls.as_ref().is_some_and(|nulls| nulls.is_null(at));
        (0..column.len()).map(|at| if is_null(at) { Ok(py.None().into_bound(py)) } else { value(at) }).collect()
    };
    // The function of that name in `vaisql._values` makes each value from a plainer one.
    let made_by = |function: &str, plain: ArrayRef| {
        let (make, plain) = (py.import("vaisql._values")?.getattr(function)?, to_python(py, &plain)?);
        each(&|at| make.call1((&plain[at],)))
    };
    let in_us = |kind: DataType| convert(&convert(column, kind)?, DataType::Int64);
    match column.data_type() {
        DataType::Boolean => each(&|at| column.as_boolean().value(at).into_bound_py_any(py)),
        DataType::Int64 => each(&|at| column.as_primitive::<Int64Type>().value(at).into_bound_py_any(py)),
        DataType::UInt64 => each(&|at| column.as_primitive::<UInt64Type>().value(at).into_bound_py_any(py)),
        DataType::Float64 => each(&|at| column.as_primitive::<Float64Type>().value(at).into_bound_py_any(py)),
        DataType::Utf8 => each(&|at| column.as_string::<i32>().value(at).into_bound_py_any(py)),
        DataType::Binary => each(&|at| column.as_binary::<i32>().value(at).into_bound_py_any(py)),
        DataType::List(_) => each(&|at| to_python(py, &column.as_list::<i32>().value(at))?.into_bound_py_any(py)),
        DataType::Struct(fields) => {
            let parts =
                column.as_struct().columns().iter().map(|it| to_python(py, it)).collect::<PyResult<Vec<_>>>()?;
            each(&|at| {
                let record = PyDict::new(py);
                fields.iter().zip(&parts).try_for_each(|(field, part)| record.set_item(field.name(), &part[at]))?;
                Ok(record.into_any())
            })
        }
        DataType::Timestamp(_, zone) => {
            let function = if zone.is_some() { "moment" } else { "local_time" };
            made_by(function, in_us(DataType::Timestamp(TimeUnit::Microsecond, zone.clone()))?)
        }
        DataType::Date32 | DataType::Date64 => made_by("day", in_us(DataType::Timestamp(TimeUnit::Microsecond, None))?),
        DataType::Duration(_) => made_by("length", in_us(DataType::Duration(TimeUnit::Microsecond))?),
        DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            to_python(py, &convert(column, DataType::List(item.clone()))?)
        }
        DataType::Dictionary(_, values) => to_python(py, &convert(column, (**values).clone())?),
        DataType::LargeBinary | DataType::BinaryView => to_python(py, &convert(column, DataType::Binary)?),
        kind if kind.is_integer() => to_python(py, &convert(column, DataType::Int64)?),
        kind if kind.is_floating() => to_python(py, &convert(column, DataType::Float64)?),
        kind if kind.is_numeric() => made_by("Decimal", convert(column, DataType::Utf8)?),
        _ => to_python(py, &convert(column, DataType::Utf8)?),
    }
}
