//! Real PostgreSQL clients against `vaisql serve`.

use std::process::Command;

use crate::sandbox::{assert_contains, project};
use crate::server::Server;

impl Server {
    fn for_postgres() -> Self {
        Self::of_the_demonstration(&["--pg-port", "0"])
    }

    fn check_with(&self, script: &str, checks: &[&str]) {
        for check in checks {
            let mut python = Command::new("python");
            python.arg(project("tests/cli/peers").join(script)).args([
                env!("CARGO_BIN_EXE_vaisql"),
                &self.addresses[1],
                check,
            ]);
            let output = python.current_dir(self.sandbox.path("")).output().unwrap();
            assert!(output.status.success(), "{check}: {}", String::from_utf8_lossy(&output.stderr));
        }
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
#[ignore = "needs psql"]
fn psql_describes_and_copies() {
    let server = Server::for_postgres();
    assert_contains(
        &server.psql(&["\\d+ runs"]).unwrap(),
        &["captured_at|timestamp with time zone", "When the run entered"],
    );
    assert_contains(&server.psql(&["\\d+ layer_stats"]).unwrap(), &["median_us|double precision"]);
    assert_contains(
        &server.psql(&["\\l", "\\dn+", "\\dt+ run*", "\\du", "\\di", "\\df", "\\dx"]).unwrap(),
        &["vaisql|", "One row per run."],
    );
    let copied = server.psql(&["\\copy run_members (run_id, ordinal) to stdout csv header"]).unwrap();
    assert_contains(&copied, &["run_id,ordinal\n", "\nbaseline,3"]);
}

#[test]
#[ignore = "needs Python with SQLAlchemy, psycopg, psycopg2, asyncpg and ADBC"]
fn drivers_reflect_the_views_and_the_forms_of_other_tools_queries_are_answered() {
    Server::for_postgres().check_with("drivers.py", &["reflection", "pool", "arrow", "forms"]);
}

#[test]
#[ignore = "needs Python with psycopg and asyncpg"]
fn statements_parameters_and_settings_mean_the_same_on_both_protocols() {
    Server::for_postgres().check_with("port_client.py", &["protocols", "parameters", "settings", "prepared"]);
}

#[test]
#[ignore = "needs Debian's PostgreSQL, and Python with psycopg"]
fn dates_types_copies_and_errors_are_those_of_a_real_postgresql() {
    Server::for_postgres().check_with("real_postgres.py", &["all"]);
}

#[test]
#[ignore = "needs Python with DuckDB, psycopg and psycopg2"]
fn seeded_queries_agree_in_the_shell_on_both_protocols_and_in_duckdb() {
    Server::for_postgres().check_with("agreement.py", &["300"]);
}

#[test]
#[ignore = "needs Java, and Debian's JDBC driver"]
fn jdbc_lists_tables_columns_keys_and_types() {
    let (server, mut java) = (Server::for_postgres(), Command::new("java"));
    java.args(["-cp", "/usr/share/java/postgresql.jar"])
        .arg(project("tests/cli/peers/JdbcClient.java"))
        .arg(&server.addresses[1]);
    let output = java.output().expect("java is on the path");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_contains(
        &String::from_utf8_lossy(&output.stdout),
        &[
            "tables [TABLE, One row per run.]",
            "columns [run_id, text, member_id, text, ordinal, int4, renamed_timelines, text]",
            "primary []\nimported []\nexported []\nindexes []",
            "timestamptz",
            "limits 32 63",
            "rows 1 [stem_conv, {0}, backbone_conv, {1}, neck_transpose, {2}]",
            "rows 7 [stem_conv, {\"0\"}, backbone_conv,",
        ],
    );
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
