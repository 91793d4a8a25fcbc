//! DuckDB reads the store's files with no help, and computes the same statistics.

use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_close};

const LAYER_STATS: &str = "
    WITH steady AS (
        SELECT run_id, timeline, inference, count(*) OVER (PARTITION BY run_id, timeline) AS inferences
        FROM 'vaisql-data/inferences/*.parquet' WHERE is_complete AND NOT is_warmup
    ), samples AS (
        SELECT run_id, timeline, layer, op_type, inferences, inference, sum(self_ns) / 1000 AS us
        FROM 'vaisql-data/layer_executions/*.parquet' JOIN steady USING (run_id, timeline, inference) GROUP BY ALL
    )
    SELECT run_id, timeline, layer, op_type, count(*) AS samples, median(us) AS median_us, sum(us) / inferences AS mean_us,
           quantile_cont(us, 0.95) AS p95_us, stddev_samp(us) AS stddev_us,
           100 * sum(us) / sum(sum(us)) OVER (PARTITION BY run_id, timeline) AS share_pct
    FROM samples GROUP BY run_id, timeline, layer, op_type, inferences ORDER BY run_id, timeline, layer";

fn check_layer_stats(sandbox: &Sandbox) {
    let output = Command::new("duckdb")
        .args(["-json", "-c", LAYER_STATS])
        .current_dir(sandbox.path(""))
        .output()
        .expect("duckdb is on the path");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let ours = sandbox.rows("SELECT * FROM layer_stats ORDER BY run_id, timeline, layer");
    assert_eq!(ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        for (column, expected) in theirs.as_object().unwrap() {
            match expected.as_f64() {
                Some(number) => assert_close(&ours[column], number, number.abs() * 1e-5),
                None => assert_eq!(&ours[column], expected),
            }
        }
    }
}

#[test]
#[ignore = "needs duckdb"]
fn duckdb_agrees_on_the_fixtures() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline @fixtures/onnxruntime/convnet.json");
    check_layer_stats(&sandbox);
}

#[test]
#[ignore = "needs duckdb and the corpus"]
fn duckdb_agrees_on_the_corpus() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8m-clean %timers/yolov8n-wrapped-a");
    sandbox.ok("ingest %ort/generated/ort-1.32.0 %ort/generated/ort-1.4.0 %ort/public --all-files");
    check_layer_stats(&sandbox);
}
