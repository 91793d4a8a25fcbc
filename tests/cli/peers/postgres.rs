//! Real PostgreSQL clients against `vaisql serve`.

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{assert_contains, project};
use crate::server::Server;

impl Server {
    fn for_postgres() -> Self {
        Self::of_the_demonstration(&["--pg-port", "0"])
    }

    /// The rows, or the error.
    fn psql(&self, commands: &[&str]) -> Result<String, String> {
        psql(&self.addresses[1], commands)
    }
}

fn psql(url: &str, commands: &[&str]) -> Result<String, String> {
    let mut psql = Command::new("psql");
    psql.args([url, "--no-psqlrc", "--no-password", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]);
    let output =
        psql.args(commands.iter().flat_map(|command| ["--command", command])).output().expect("psql is on the path");
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

#[test]
#[ignore = "needs psql"]
fn psql_lists_and_queries_the_views() {
    let server = Server::for_postgres();
    assert_contains(&server.psql(&["\\dv"]).unwrap(), &["layer_stats", "layer_boundness"]);
    assert_contains(&server.psql(&["\\dt"]).unwrap(), &["layer_executions"]);
    let slower = "SELECT layer FROM compare('baseline', 'candidate') WHERE verdict = 'slower'";
    assert_eq!(server.psql(&[slower]).unwrap(), "head_gemm");

    // A setting is one client's own.
    let threshold = "SELECT setting('stall_pct')::INT";
    assert_eq!(server.psql(&["SET vaisql.stall_pct = 55", threshold]).unwrap(), "55");
    assert_eq!(server.psql(&[threshold]).unwrap(), "20");

    server.sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    assert_eq!(server.psql(&["SELECT count(*) FROM runs WHERE run_id = 'convnet'"]).unwrap(), "1");
}

#[test]
#[ignore = "needs psql"]
fn a_wrong_password_and_everything_but_reading_the_store_are_refused() {
    let server = Server::for_postgres();
    assert_contains(
        &psql(&server.addresses[1].replace('@', "x@"), &["SELECT 1"]).unwrap_err().to_lowercase(),
        &["password"],
    );
    server.sandbox.write("secret.csv", "word\nhidden\n");
    for statement in [
        "COPY runs TO 'out.csv'",
        "COPY (SELECT 1) TO 'out.csv'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO 'out.csv'",
        "CREATE EXTERNAL TABLE t STORED AS CSV LOCATION 'secret.csv'",
        "SELECT * FROM 'secret.csv'",
        "CREATE VIEW v AS SELECT 1",
        "SELECT 1 INTO t",
        "DROP VIEW layer_stats",
        "DELETE FROM runs",
        "SET datafusion.runtime.temp_directory = 'elsewhere'",
    ] {
        assert_contains(&server.psql(&[statement]).expect_err(statement), &["ERROR"]);
    }
    assert!(!server.sandbox.path("out.csv").exists());
    assert_eq!(server.psql(&["SELECT count(*) FROM layer_stats WHERE run_id = 'baseline'"]).unwrap(), "5");
}

#[test]
#[ignore = "needs Python with SQLAlchemy and psycopg"]
fn sqlalchemy_lists_the_views_and_queries_with_parameters() {
    let server = Server::for_postgres();
    let output = Command::new("python")
        .arg(project("tests/cli/peers/sqlalchemy_client.py"))
        .arg(&server.addresses[1])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(found["views"].as_array().unwrap().contains(&json!("layer_stats")));
    assert!(found["columns"].as_array().unwrap().contains(&json!("median_us")));
    assert_eq!(found["rows"].as_array().unwrap().len(), 3);
    assert_contains(&found["rows"].to_string(), &["stem_conv", "backbone_conv", "neck_transpose"]);
}

#[test]
#[ignore = "needs Python with psycopg and asyncpg"]
fn statements_parameters_and_settings_mean_the_same_on_both_protocols() {
    let server = Server::for_postgres();
    for check in ["protocols", "parameters", "settings", "prepared"] {
        let output = Command::new("python")
            .arg(project("tests/cli/peers/port_client.py"))
            .args([env!("CARGO_BIN_EXE_vaisql"), &server.addresses[1], check])
            .current_dir(server.sandbox.path(""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{check}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
#[ignore = "needs psql"]
fn memory_is_limited_while_a_query_is_planned() {
    let server = Server::of_the_demonstration(&["--pg-port", "0", "--memory-limit", "200MB"]);
    assert_contains(&server.psql(&["SELECT cardinality(range(200000000))"]).unwrap_err(), &["--memory-limit"]);
    assert_eq!(server.psql(&["SELECT cardinality(range(2000))"]).unwrap(), "2000");
}

#[test]
#[ignore = "needs psql"]
fn a_query_that_is_still_running_holds_up_no_writer() {
    let server = Server::of_the_demonstration(&["--pg-port", "0", "--query-timeout", "1h"]);
    let endless = "SELECT sum(value % 7 + ordinal) FROM layers, range(1000000000000000)";
    let mut client = Command::new("psql");
    client.args([&server.addresses[1], "--no-psqlrc", "--command", endless]).stderr(std::process::Stdio::null());
    let mut client = client.spawn().unwrap();
    assert_eq!(server.psql(&["SELECT count(*) FROM layer_stats WHERE run_id = 'baseline'"]).unwrap(), "5");
    server.sandbox.ok("tag baseline a=b");
    server.sandbox.ok("rm candidate");
    assert!(client.try_wait().unwrap().is_none());
    client.kill().and_then(|()| client.wait()).unwrap();
}

#[test]
#[ignore = "needs psql"]
fn a_query_that_runs_too_long_is_stopped_and_lets_go_of_the_store() {
    let server = Server::of_the_demonstration(&["--pg-port", "0", "--query-timeout", "1s"]);
    let endless = "SELECT sum(value % 7) FROM range(1000000000000000)";
    assert_contains(&server.psql(&[endless]).unwrap_err(), &["--query-timeout"]);
    server.sandbox.ok("tag baseline a=b");
}
