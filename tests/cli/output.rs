//! Formats, reports and the shell.

use std::io::Read;

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{small_profile, vaiml_file};

#[test]
fn each_format_keeps_null_apart_and_has_every_column() {
    let sandbox = Sandbox::new();
    let sql = "SELECT * FROM (VALUES ('a|b', -1.5), (NULL, 20.0)) AS t(name, n)";
    assert_eq!(sandbox.query(sql, "csv"), "name,n\na|b,-1.5\n,20.0\n");
    assert_eq!(sandbox.query(sql, "json"), "[{\"name\":\"a|b\",\"n\":-1.5},{\"name\":null,\"n\":20.0}]\n");
    assert_eq!(sandbox.query(sql, "ndjson"), "{\"name\":\"a|b\",\"n\":-1.5}\n{\"name\":null,\"n\":20.0}\n");
    assert_eq!(sandbox.query(sql, "markdown"), "| name | n |\n| --- | ---: |\n| a\\|b | -1.5 |\n| NULL | 20.0 |\n");
    assert_eq!(sandbox.query(sql, "table"), "name     n\n────  ────\na|b   -1.5\nNULL  20.0\n");
    assert_eq!(sandbox.query("SELECT * FROM op_stats", "json"), "[]\n");
}

#[test]
fn text_from_a_capture_stays_text() {
    let sandbox = Sandbox::with_capture(&[("p.json", &small_profile(r"=1+1'<b>\u001b[2J\u009b", 5))]);
    assert_eq!(sandbox.rows("SELECT layer FROM layers")[0]["layer"], "=1+1'<b>\u{1b}[2J\u{9b}");
    assert_eq!(sandbox.query("SELECT layer FROM layers", "csv").lines().nth(1), Some(r"'=1+1'<b>\u{1b}[2J\u{9b}"));
    for format in ["table", "csv", "json", "ndjson", "markdown"] {
        let output = sandbox.run(&format!("report layers --format {format}"));
        assert!(!output.out.contains(['\u{1b}', '\u{9b}']), "{output:?}");
    }
    assert_contains(&sandbox.ok("report layers --format markdown"), &["&lt;b&gt;"]);
    assert!(!sandbox.run("ingest capture --replace").err.contains('\u{1b}'));
}

#[test]
fn a_report_has_units_and_bars_and_fits_the_terminal() {
    let names = format!("id,name\n1,start{}end\n2,b\n", "-".repeat(200));
    let sandbox = Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[3_000_000, 1500]])), ("layer_names.csv", &names)]);
    let output = sandbox.command(&["report", "layers"]).env("COLUMNS", "80").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_contains(&text, &["3.00 ms", "1.50 µs", "100.0%", "██████████", "start-", "…", "-end"]);
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn a_wide_result_fits_the_terminal_and_names_the_columns_left_out() {
    let sandbox = Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[3000, 1500]]))]);
    let output = sandbox.command(&["query", "SELECT * FROM layer_stats"]).env("COLUMNS", "80").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    let header = sandbox.query("SELECT * FROM layer_stats", "csv");
    assert_contains(&text, &header.lines().next().unwrap().split(',').collect::<Vec<_>>());
    assert_contains(&text, &["no room for"]);
}

#[test]
fn ingest_says_what_it_found_and_what_to_try() {
    let sandbox = Sandbox::new();
    sandbox.write("net.json", vaiml_file(&[&[9000], &[2000]]));
    let output = sandbox.run("ingest net.json");
    assert_contains(
        &output.out,
        &["Ingested net", "1 layer, 2 inferences, median 2.00 µs", "vaisql report layers --run net"],
    );
    assert_contains(&output.err, &["layers_unnamed", "--names"]);
    let rows: serde_json::Value = serde_json::from_str(&sandbox.ok("ingest net.json --format json")).unwrap();
    assert_eq!((&rows[0]["run_id"], &rows[0]["median_us"]), (&"net".into(), &2.0.into()));
}

#[test]
fn mistakes_get_a_suggestion() {
    let sandbox = Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[1]]))]);
    sandbox.fails("report layerss", &["did you mean layers?"]);
    sandbox.fails("report layers --run captrue", &["did you mean capture?"]);
    sandbox.fails("runs --set outlier=1", &["did you mean outlier_pct?"]);
    let error = |sql| sandbox.run_with_input(&["query", sql], "").err;
    assert_contains(&error("SELECT * FROM layer_stat"), &["did you mean layer_stats?"]);
    assert_contains(&error("SELECT 1 +"), &["does not parse"]);
    assert_contains(&error("DROP TABLE runs"), &["error"]);
    sandbox.check("SELECT count(*) FROM runs", "1");
}

#[test]
fn the_shell_runs_piped_input_as_a_script() {
    let sandbox = Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[7]]))]);
    let script = "-- it's a comment\n.mode csv\nCREATE VIEW mine AS\n  SELECT cycles, 'a;\n.b' AS t FROM inferences;\nSELECT * FROM mine;\n.describe runs\nSELECT 2 AS last";
    let output = sandbox.run_with_input(&[], script);
    assert!(
        output.out.starts_with("cycles,t\n7,\"a;\n.b\"\ncolumn,type,meaning\nrun_id,")
            && output.out.ends_with("last\n2\n"),
        "{output:?}"
    );

    let output = sandbox.run_with_input(&["shell"], "SELECT nothing;\nSELECT 1;");
    assert_eq!((output.status, output.out.as_str()), (2, ""));
}

#[test]
fn a_closed_pipe_is_success() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(&["query", "--format", "csv", "SELECT * FROM range(100000)"]).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
