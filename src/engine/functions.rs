//! The few functions that the views need and DataFusion lacks.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, Float64Array, StringArray};
use arrow::datatypes::{DataType, Float64Type, Int64Type};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{ColumnarValue, ScalarUDF, Volatility, create_udf};

use crate::model::{block, multiplies};
use crate::wording::{count, duration};

pub(super) fn all() -> Vec<ScalarUDF> {
    vec![
        // For sentences: `percent(12.34)` is `12.3%`, `duration(1500)` is `1.50 ms`, and `amount(3, 'layer')` is `3 layers`.
        of_a_number("percent", DataType::Utf8, |numbers| {
            as_text(numbers, |n| format!("{}%", (n * 10.0).round() / 10.0))
        }),
        of_a_number("duration", DataType::Utf8, |numbers| as_text(numbers, duration)),
        function("amount", vec![DataType::Int64, DataType::Utf8], DataType::Utf8, |arrays| {
            let pairs = arrays[0].as_primitive::<Int64Type>().iter().zip(arrays[1].as_string::<i32>());
            Arc::new(pairs.map(|(n, noun)| Some(count(usize::try_from(n?).ok()?, noun?))).collect::<StringArray>())
        }),
        // A timeline's name in a merged run, given `run_members.renamed_timelines`.
        function("renamed", vec![DataType::Utf8; 2], DataType::Utf8, renamed),
        // Whether an operator type has MACs.
        function("multiplies", vec![DataType::Utf8], DataType::Boolean, |arrays| {
            Arc::new(BooleanArray::from_iter(
                arrays[0].as_string::<i32>().iter().map(|op| Some(op.is_some_and(multiplies))),
            ))
        }),
        // The innermost block that holds two others.
        function("block_around", vec![DataType::Utf8; 2], DataType::Utf8, |arrays| {
            let pairs = arrays[0].as_string::<i32>().iter().zip(arrays[1].as_string::<i32>());
            Arc::new(StringArray::from_iter(pairs.map(|(a, b)| block::around(a?, b?))))
        }),
        // The block at a depth that holds this one: `block_at('/a/b', 1)` is `/a`, and at 3 it is `/a/b/(rest)`.
        function("block_at", vec![DataType::Utf8, DataType::Int64], DataType::Utf8, |arrays| {
            let pairs = arrays[0].as_string::<i32>().iter().zip(arrays[1].as_primitive::<Int64Type>());
            Arc::new(StringArray::from_iter(
                pairs.map(|(own, depth)| Some(block::at_depth(own, depth?.try_into().ok()?))),
            ))
        }),
        function("joined_names", vec![DataType::Utf8], DataType::Utf8, |arrays| {
            Arc::new(StringArray::from_iter(arrays[0].as_string::<i32>().iter().map(|lines| lines.map(joined_names))))
        }),
        of_a_number("erfc", DataType::Float64, |numbers| Arc::new(numbers.unary::<_, Float64Type>(libm::erfc))),
    ]
}

/// A name for a group of layers, one to a line: `/ffn/up/MatMul + Add`.
fn joined_names(lines: &str) -> String {
    let (first, others) = lines.split_once('\n').unwrap_or((lines, ""));
    let scope = first.rfind('/').map_or("", |end| &first[..=end]);
    match Vec::from_iter(others.lines().map(|name| name.strip_prefix(scope).unwrap_or(name)))[..] {
        [] => first.to_owned(),
        [only] if only.len() <= 24 => format!("{first} + {only}"),
        ref more => format!("{first} + {} more", more.len()),
    }
}

fn renamed(arrays: &[ArrayRef]) -> ArrayRef {
    if arrays[1].null_count() == arrays[1].len() {
        return Arc::clone(&arrays[0]);
    }
    let rename = |(name, names): (Option<&str>, Option<&str>)| {
        let names: serde_json::Value = names.and_then(|names| serde_json::from_str(names).ok()).unwrap_or_default();
        name.map(|name| names[name].as_str().unwrap_or(name).to_owned())
    };
    Arc::new(StringArray::from_iter(arrays[0].as_string::<i32>().iter().zip(arrays[1].as_string::<i32>()).map(rename)))
}

fn of_a_number(name: &str, result: DataType, apply: fn(&Float64Array) -> ArrayRef) -> ScalarUDF {
    function(name, vec![DataType::Float64], result, move |arrays| apply(arrays[0].as_primitive()))
}

fn function(
    name: &str,
    takes: Vec<DataType>,
    result: DataType,
    apply: impl Fn(&[ArrayRef]) -> ArrayRef + Send + Sync + 'static,
) -> ScalarUDF {
    let body = move |arguments: &[ColumnarValue]| {
        let result = apply(&ColumnarValue::values_to_arrays(arguments)?);
        let is_constant = arguments.iter().all(|argument| matches!(argument, ColumnarValue::Scalar(_)));
        Ok(if is_constant {
            ColumnarValue::Scalar(ScalarValue::try_from_array(&result, 0)?)
        } else {
            ColumnarValue::Array(result)
        })
    };
    create_udf(name, takes, result, Volatility::Immutable, Arc::new(body))
}

fn as_text(numbers: &Float64Array, write: impl Fn(f64) -> String) -> ArrayRef {
    Arc::new(numbers.iter().map(|number| number.map(&write)).collect::<StringArray>())
}
