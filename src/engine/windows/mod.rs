//! Window functions that see a whole partition at once. They bring `crate::evidence` into SQL.

mod changes;
mod pairs;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, BooleanArray, Float64Array, Int64Array, StructArray};
use arrow::datatypes::{DataType, Field, FieldRef, Fields, Float64Type};
use datafusion::common::Result;
use datafusion::logical_expr::function::{PartitionEvaluatorArgs, WindowUDFFieldArgs};
use datafusion::logical_expr::{PartitionEvaluator, Signature, Volatility, WindowUDF, WindowUDFImpl};

use crate::evidence::levels::{self, Point};
use crate::evidence::statistics::weighted_quantile;

pub(super) fn all() -> Vec<WindowUDF> {
    vec![
        changes::function(),
        pairs::sessions(),
        pairs::shapes(),
        pairs::layers(),
        level_change(),
        number_among(),
        weighted_median(),
    ]
}

/// From the columns of a partition's arguments, a value for each of its rows.
type Apply = fn(&[ArrayRef]) -> Result<ArrayRef>;

fn function(name: &'static str, takes: Vec<DataType>, result: DataType, apply: Apply) -> WindowUDF {
    OverPartition { name, signature: Signature::exact(takes, Volatility::Immutable), result, apply }.into()
}

fn numbers(column: &ArrayRef) -> impl Iterator<Item = Option<f64>> {
    column.as_primitive::<Float64Type>().iter().map(|number| number.filter(|number| number.is_finite()))
}

/// An argument that is the same in every row.
fn constant(column: &ArrayRef) -> f64 {
    numbers(column).next().flatten().unwrap_or_default()
}

fn as_percent(logarithm: f64) -> f64 {
    100.0 * logarithm.exp_m1()
}

/// `level_change(ln_time, noise_pct, least_pct, series) OVER (PARTITION BY ... ORDER BY ...)`. A NULL time is passed over.
fn level_change() -> WindowUDF {
    fn fields() -> Fields {
        let columns =
            [("change_pct", DataType::Float64), ("is_step", DataType::Boolean), ("creep_pct", DataType::Float64)];
        columns.into_iter().map(|(name, kind)| Field::new(name, kind, true)).collect()
    }
    function("level_change", vec![DataType::Float64; 4], DataType::Struct(fields()), |columns| {
        let point = |(value, noise): (Option<f64>, Option<f64>)| Some(Point { value: value?, noise: noise? / 100.0 });
        let points = Vec::from_iter(numbers(&columns[0]).zip(numbers(&columns[1])).map(point));
        let least = (constant(&columns[2]) / 100.0).ln_1p();
        let present = Vec::from_iter(points.iter().flatten().copied());
        let mut found = levels::movements(&present, least, constant(&columns[3])).into_iter();
        let rows = Vec::from_iter(points.iter().map(|point| point.and_then(|_| found.next()).unwrap_or_default()));
        let columns: Vec<ArrayRef> = vec![
            Arc::new(Float64Array::from_iter(rows.iter().map(|row| row.change.map(as_percent)))),
            Arc::new(BooleanArray::from_iter(rows.iter().map(|row| Some(row.is_step)))),
            Arc::new(Float64Array::from_iter(rows.iter().map(|row| row.creep.map(as_percent)))),
        ];
        Ok(Arc::new(StructArray::try_new(fields(), columns, None)?))
    })
}

/// `number_among(key) OVER (PARTITION BY run_id ORDER BY ...)` is `row_number()` with the key in the partition
/// too. DataFusion takes microseconds for each partition, which adds up where a layer is one.
fn number_among() -> WindowUDF {
    function("number_among", vec![DataType::Utf8], DataType::Int64, |columns| {
        let mut seen = foldhash::HashMap::default();
        let numbers =
            columns[0].as_string::<i32>().iter().map(|key| *seen.entry(key).and_modify(|it| *it += 1).or_insert(1));
        Ok(Arc::new(Int64Array::from_iter_values(numbers)))
    })
}

/// `weighted_median(value, weight) OVER (PARTITION BY ...)`.
fn weighted_median() -> WindowUDF {
    function("weighted_median", vec![DataType::Float64; 2], DataType::Float64, |columns| {
        let weighted = numbers(&columns[0]).zip(numbers(&columns[1])).filter_map(|(value, weight)| value.zip(weight));
        Ok(Arc::new(Float64Array::from(vec![weighted_quantile(weighted, 0.5); columns[0].len()])))
    })
}

#[derive(Debug, Clone)]
struct OverPartition {
    name: &'static str,
    signature: Signature,
    result: DataType,
    apply: Apply,
}

impl PartialEq for OverPartition {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for OverPartition {}

impl Hash for OverPartition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl WindowUDFImpl for OverPartition {
    fn name(&self) -> &str {
        self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn partition_evaluator(&self, _: PartitionEvaluatorArgs) -> Result<Box<dyn PartitionEvaluator>> {
        Ok(Box::new(self.clone()))
    }

    fn field(&self, call: WindowUDFFieldArgs) -> Result<FieldRef> {
        Ok(Arc::new(Field::new(call.name(), self.result.clone(), true)))
    }
}

impl PartitionEvaluator for OverPartition {
    fn evaluate_all(&mut self, columns: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        (self.apply)(columns)
    }
}
