//! Every timed answer is checked against DuckDB's or the generator's.

use serde_json::Value;

use crate::measure::Process;
use crate::tools::duckdb;

/// Each column of `theirs` must be in `ours`, with the same value.
pub(crate) fn assert_agree(ours: &[Value], theirs: &[Value]) {
    assert!(!ours.is_empty() && ours.len() == theirs.len(), "{} rows against {}", ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        for (column, expected) in theirs.as_object().unwrap() {
            let is_close = |expected: f64| (number(&ours[column]) - expected).abs() <= expected.abs() * 1e-6;
            assert!(expected.as_f64().map_or(ours[column] == *expected, is_close), "{column}: {ours} against {theirs}");
        }
    }
}

pub(crate) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

/// A query of DuckDB's, in which `layer_stats` is that view over a store's files.
pub(crate) fn with_layer_stats(store: &str, sql: &str) -> Process {
    duckdb(&format!("WITH layer_stats AS (\n{}) {sql}", include_str!("layer_stats.sql").replace("STORE", store)))
}

/// The rows of `report layers`.
pub(crate) fn layers(store: &str) -> Process {
    let columns = "layer, op_type, device, samples, median_us, mean_us, p95_us, share_pct";
    with_layer_stats(store, &format!("SELECT {columns} FROM layer_stats ORDER BY timeline, mean_us DESC, ordinal"))
}
