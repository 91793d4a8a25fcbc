//! The few functions that the views need and DataFusion lacks.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Float64Array, StringArray};
use arrow::datatypes::{DataType, Float64Type};
use datafusion::logical_expr::{ColumnarValue, ScalarUDF, Volatility, create_udf};

pub(super) fn all() -> Vec<ScalarUDF> {
    vec![
        // `percent(12.34)` is `12.3%`, for a sentence.
        of_a_number("percent", DataType::Utf8, |numbers| {
            as_text(numbers, |n| format!("{}%", (n * 10.0).round() / 10.0))
        }),
    ]
}

fn of_a_number(name: &str, result: DataType, apply: fn(&Float64Array) -> ArrayRef) -> ScalarUDF {
    let body = move |arguments: &[ColumnarValue]| {
        let arrays = ColumnarValue::values_to_arrays(arguments)?;
        let result = apply(arrays[0].as_primitive::<Float64Type>());
        Ok(match arguments[0] {
            ColumnarValue::Scalar(_) => {
                ColumnarValue::Scalar(datafusion::common::ScalarValue::try_from_array(&result, 0)?)
            }
            ColumnarValue::Array(_) => ColumnarValue::Array(result),
        })
    };
    create_udf(name, vec![DataType::Float64], result, Volatility::Immutable, Arc::new(body))
}

fn as_text(numbers: &Float64Array, write: impl Fn(f64) -> String) -> ArrayRef {
    Arc::new(numbers.iter().map(|number| number.map(&write)).collect::<StringArray>())
}
