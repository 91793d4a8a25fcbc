//! What is timed, against what, and how the answers are checked.

use std::path::Path;

use serde_json::{Value, json};

use crate::generator::versal::PASSES;
use crate::inputs::{self, ready};
use crate::measure::{Process, Target, in_turn, remove};
use crate::tools::{self, duckdb, query, vaisql};

pub(crate) const ALL: [(&str, fn()); 6] = [
    ("profile", profile),
    ("trace", trace),
    ("dtrace", dtrace),
    ("reports", reports),
    ("store", store),
    ("scale", scale),
];

const ROUNDS: usize = 5;
const QUICK_ROUNDS: usize = 21;
const MANY_RUNS: usize = 1000;

fn ingest(input: &str) -> Process {
    vaisql("store", &["ingest", ready(input)]).without(&["store"])
}

fn profile() {
    for (input, work, ratio) in [
        ("profile-with-thread-pool", "Ingest a profile with thread-pool statistics", None),
        ("profile", "Ingest an ONNX Runtime profile", Some(0.25)),
    ] {
        let copy =
            format!("COPY (SELECT cat, pid, tid, ts, dur, name, args FROM read_json('{input}')) TO 'copy.parquet'");
        let costs = in_turn(ROUNDS, [&ingest(input), &duckdb(&copy).without(&["copy.parquet"])]);
        let totals = |ts: &str, dur: &str, table: &str| {
            let sums = format!("count(*) AS events, sum({ts})::BIGINT AS starts, sum({dur})::BIGINT AS length");
            format!("SELECT name, {sums} FROM {table} GROUP BY name ORDER BY name")
        };
        let ours = query("store", &totals("ts_us", "dur_us", "ort_events")).rows();
        assert_agree(&ours, &duckdb(&totals("ts", "dur", "'copy.parquet'")).rows());
        let [before, after] = [input, "store"].map(|name| megabytes(&tools::folder().join(name)));
        let work = format!("{work}: {before:.0} MB in, {:.1}% out", 100.0 * after / before);
        Target { against: "DuckDB's `COPY`", ratio, mib: ratio.map(|_| 200.0) }.print(&work, costs);
    }
    layer_stats("store", "`layer_stats` over that profile");
}

fn trace() {
    let rewrite = duckdb("COPY (FROM 'store/aie_events/*.parquet') TO 'copy.parquet'").without(&["copy.parquet"]);
    let costs = in_turn(ROUNDS, [&ingest("trace"), &rewrite]);
    let ((intervals, cycles), totals) = (inputs::trace_truth(), "SELECT count(*) AS n, sum(cycles)::BIGINT AS cycles");
    for answer in
        [query("store", &format!("{totals} FROM aie_events")), duckdb(&format!("{totals} FROM 'copy.parquet'"))]
    {
        assert_agree(&answer.rows(), &[json!({"n": intervals, "cycles": cycles})]);
    }
    let text =
        query("store", "SELECT sum(size_bytes) / 1e6 AS mb FROM source_files WHERE path LIKE 'aie_trace%'").rows();
    let work = format!(
        "Ingest a zipped trace: {:.0} MB, {:.1} million intervals",
        number(&text[0]["mb"]),
        intervals as f64 / 1e6
    );
    Target { against: "DuckDB rewriting `aie_events`", ratio: Some(2.0), mib: Some(300.0) }.print(&work, costs);
}

fn profile_report(design: &str) -> Process {
    let archives = PASSES.map(|pass| format!("{}/{pass}.zip", ready(design)));
    let options = ["profile", "--generate-profile-report", "--out", "reports", "--run", "all", design];
    vaisql("store", &[&options[..], &archives.each_ref().map(String::as_str)].concat()).without(&["store", "reports"])
}

fn dtrace() {
    for (design, form) in [("dtrace-python", "Python"), ("dtrace-json", "JSON")] {
        let costs =
            in_turn(ROUNDS, [&profile_report(design), &Process::new("unzip", &["-tq", &format!("{design}/*.zip")])]);
        let bounds = "SELECT bound, count(*) AS layers FROM layer_boundness WHERE run_id = 'all' GROUP BY 1 ORDER BY 1";
        let truth = [("compute", 4), ("weights", 1)]
            .map(|(bound, fifths)| json!({"bound": bound, "layers": inputs::LAYERS / 5 * fifths}));
        assert_agree(&query("store", bounds).rows(), &truth);
        let work = format!("`profile` on four passes of dtrace, {form} form");
        Target { against: "`unzip -t`", ratio: Some(5.0), mib: Some(500.0) }.print(&work, costs);
    }
}

/// The real capture of the `reports` and `store` cases.
fn capture() -> String {
    let given = std::env::var("VAISQL_BENCH_CAPTURE").map(|path| std::path::absolute(path).unwrap());
    given.map_or(tools::project_file("fixtures/onnxruntime/convnet.json"), |path| path.display().to_string())
}

fn ingest_capture(store: &str, number: usize) -> Process {
    let (run, tag) = (format!("run{number}"), format!("number={number}"));
    vaisql(store, &["ingest", &capture(), "--run", &run, "--tag", &tag, "--model", "model"])
}

fn reports() {
    ingest_capture("store", 0).without(&["store"]).run();
    let time = |report: &Value| {
        let name = report["report"].as_str().unwrap().to_owned();
        (in_turn(QUICK_ROUNDS, [&vaisql("store", &["report", &name]), &duckdb("SELECT 1")]), name)
    };
    let mut all: Vec<_> = vaisql("store", &["report", "--format", "json"]).rows().iter().map(time).collect();
    all.sort_by(|([a, _], _), ([b, _], _)| b.seconds.total_cmp(&a.seconds));
    let target = Target { against: "DuckDB's `SELECT 1`", ratio: Some(2.0), mib: None };
    let over = all.iter().filter(|([ours, theirs], _)| ours.seconds > 2.0 * theirs.seconds).count();
    for (costs, name) in &all[..over.max(1)] {
        target.print(&format!("`report {name}`"), *costs);
    }
    let (costs, name) = &all[all.len() / 2];
    target.print(&format!("`report {name}`, the median of {} reports", all.len()), *costs);
}

fn store() {
    ["store", "many"].into_iter().for_each(remove);
    ingest_capture("store", 0).run();
    (0..MANY_RUNS).for_each(|number| drop(ingest_capture("many", number).output()));
    let target = Target { against: "a store of one", ratio: Some(2.0), mib: None };
    for report in ["notes", "layers", "summary"] {
        let [many, one] = ["many", "store"].map(|store| vaisql(store, &["report", report]));
        target.print(&format!("`report {report}` among 1,000 runs"), in_turn(QUICK_ROUNDS, [&many, &one]));
    }
    let undo = |store| vaisql(store, &["rm", &format!("run{MANY_RUNS}")]);
    let [many, one] = ["many", "store"].map(|store| {
        ingest_capture(store, MANY_RUNS).run();
        ingest_capture(store, MANY_RUNS).after(move || drop(undo(store).output()))
    });
    target.print("One more ingest among 1,000 runs", in_turn(QUICK_ROUNDS, [&many, &one]));
    undo("many").run();
    layer_stats("many", "`layer_stats` across 1,000 runs");
}

/// Timed with a sum over every column in place of the rows, so that printing plays no part.
fn layer_stats(store: &str, work: &str) {
    const NUMBERS: [&str; 11] = [
        "samples",
        "median_us",
        "mean_us",
        "p95_us",
        "stddev_us",
        "share_pct",
        "min_us",
        "max_us",
        "median_cycles",
        "executions",
        "ordinal",
    ];
    let sums = NUMBERS.map(|column| format!("sum({column})::DOUBLE AS {column}")).join(", ");
    let totals = |rows: &str| {
        format!("SELECT op_type, device, count(layer) AS n, {sums} FROM {rows} GROUP BY 1, 2 ORDER BY 1, 2")
    };
    let ours = query(store, &totals("layer_stats"));
    let theirs = duckdb(&totals(&format!("(\n{})", include_str!("layer_stats.sql").replace("STORE", store))));
    assert_agree(&ours.rows(), &theirs.rows());
    Target { against: "DuckDB, same SQL", ratio: Some(1.0), mib: None }.print(work, in_turn(ROUNDS, [&ours, &theirs]));
}

fn scale() {
    for input in ["profile", "trace", "dtrace-python", "dtrace-json"] {
        let run = if input.starts_with("dtrace") { profile_report } else { ingest };
        let costs = in_turn(1, [&run(&format!("{input}-x10")), &run(input)]);
        // Flat means within half as much again.
        let mib = (input == "trace").then_some(costs[1].peak_mib * 1.5);
        Target { against: "the usual size", ratio: Some(12.0), mib }.print(&format!("Ten times the {input}"), costs);
    }
}

fn assert_agree(ours: &[Value], theirs: &[Value]) {
    assert!(!ours.is_empty() && ours.len() == theirs.len(), "{} rows against {}", ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        for (column, expected) in theirs.as_object().unwrap() {
            let is_close = |expected: f64| (number(&ours[column]) - expected).abs() <= expected.abs() * 1e-6;
            assert!(expected.as_f64().map_or(ours[column] == *expected, is_close), "{column}: {ours} against {theirs}");
        }
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

fn megabytes(path: &Path) -> f64 {
    let of_file = || path.metadata().unwrap().len() as f64 / 1e6;
    path.read_dir().map_or_else(|_| of_file(), |entries| entries.map(|entry| megabytes(&entry.unwrap().path())).sum())
}
