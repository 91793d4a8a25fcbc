//! DuckDB, pandas, polars and fastparquet get vaisql's own rows from every table and every exported view.

use std::process::Command;

use crate::sandbox::{Sandbox, assert_contains, project};

#[test]
#[ignore = "needs Python with DuckDB, pandas, polars and fastparquet, and the corpus"]
fn other_readers_agree_on_a_store_of_the_corpus() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline --merge --run baseline --model demo");
    sandbox.ok("ingest %timers/yolov8n-wrapped-a %ort/generated/ort-1.4.0 %../cases/wide-deltas");
    sandbox.ok("export parquet --out views");
    let output = Command::new("python")
        .arg(project("tests/cli/peers/readers.py"))
        .args([env!("CARGO_BIN_EXE_vaisql"), "vaisql-data", "views", "duckdb", "pandas", "polars", "fastparquet"])
        .current_dir(sandbox.path(""))
        .output()
        .expect("python is on the path");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_contains(&String::from_utf8_lossy(&output.stdout), &["duckdb: ", "pandas: ", "polars: ", "fastparquet: "]);
}
