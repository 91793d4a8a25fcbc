//! A store on a real S3 service. `s3.py` starts one, and holds the checks.

use std::process::Command;

use crate::sandbox::{Sandbox, project};

#[expect(clippy::print_stderr, reason = "--nocapture shows the counts")]
fn check(names: &[&str]) {
    let (sandbox, mut python) = (Sandbox::new(), Command::new("python"));
    python.arg(project("tests/cli/peers/s3.py")).arg(env!("CARGO_BIN_EXE_vaisql")).args(names);
    let output = python
        .current_dir(sandbox.path(""))
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .env_remove("VAISQL_STORE")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    eprint!("{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
#[ignore = "needs SeaweedFS, and Python with pyarrow and DuckDB"]
fn every_report_and_change_is_as_in_a_folder_and_each_fault_has_a_clear_error() {
    check(&["changes", "same_rows", "refusals"]);
}

#[test]
#[ignore = "needs SeaweedFS, and Python with pyarrow and DuckDB"]
fn eight_writers_lose_nothing_to_kills_and_a_bad_network() {
    check(&["writers"]);
}

#[test]
#[ignore = "needs SeaweedFS, and Python with pyarrow and DuckDB"]
fn a_thousand_runs_take_few_requests() {
    check(&["many_runs"]);
}
