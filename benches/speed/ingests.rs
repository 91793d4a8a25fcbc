//! Reading large captures.

use std::path::Path;

use serde_json::json;

use crate::answers::{self, assert_agree, number};
use crate::generator::versal::PASSES;
use crate::inputs::{self, ready};
use crate::measure::{Process, ROUNDS, Target, in_turn};
use crate::tools::{self, duckdb, query, vaisql};

fn ingest(input: &str) -> Process {
    vaisql("store", &["ingest", ready(input)]).without(&["store"])
}

pub(crate) fn profile() {
    for (input, work, ratio, mib) in [
        ("transformer", "Ingest a transformer's profile, on 8 threads", 0.15, None),
        ("profile", "Ingest an ONNX Runtime profile", 0.125, Some(150.0)),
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
        let sized = format!("{work}: {before:.0} MB in, {:.1}% out", 100.0 * after / before);
        Target { against: "DuckDB's `COPY`", ratio: Some(ratio), mib }.print(&sized, costs);
        if mib.is_some() {
            let load = "import json, sys, pandas; print(len(pandas.DataFrame(json.load(open(sys.argv[1])))))";
            let pandas = Process::new(tools::python(), &["-c", load, input]).run();
            Target::none("`json.load` into pandas").print("The same", [costs[0], pandas]);
        }
    }
    let (ours, theirs) = (vaisql("store", &["report", "layers", "--format", "json"]), answers::layers("store"));
    assert_agree(&ours.rows(), &theirs.rows());
    let [first, again, theirs] = in_turn(ROUNDS, [&ours.clone().afresh("store"), &ours, &theirs]);
    Target::within(0.25, "DuckDB, same SQL").print("`report layers` on that profile", [again, theirs]);
    Target::none("DuckDB, same SQL").print("The same, the first time", [first, theirs]);
}

pub(crate) fn trace() {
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
    Target { against: "DuckDB rewriting `aie_events`", ratio: Some(0.35), mib: Some(300.0) }.print(&work, costs);
}

fn profile_report(design: &str) -> Process {
    let archives = PASSES.map(|pass| format!("{}/{pass}.zip", ready(design)));
    let options = ["profile", "--generate-profile-report", "--out", "reports", "--run", "all", design];
    vaisql("store", &[&options[..], &archives.each_ref().map(String::as_str)].concat()).without(&["store", "reports"])
}

pub(crate) fn dtrace() {
    for (design, form, ratio) in [("dtrace-python", "Python", 5.0), ("dtrace-json", "JSON", 3.0)] {
        let costs =
            in_turn(ROUNDS, [&profile_report(design), &Process::new("unzip", &["-tq", &format!("{design}/*.zip")])]);
        let bounds = "SELECT bound, count(*) AS layers FROM layer_boundness WHERE run_id = 'all' GROUP BY 1 ORDER BY 1";
        let truth = [("compute", 4), ("weights", 1)]
            .map(|(bound, fifths)| json!({"bound": bound, "layers": inputs::LAYERS / 5 * fifths}));
        assert_agree(&query("store", bounds).rows(), &truth);
        let work = format!("`profile` on four passes of dtrace, {form} form");
        Target { against: "`unzip -t`", ratio: Some(ratio), mib: Some(500.0) }.print(&work, costs);
    }
}

pub(crate) fn scale() {
    for input in ["trace", "dtrace-python", "dtrace-json", "profile"] {
        let run = if input.starts_with("dtrace") { profile_report } else { ingest };
        let [usual, large] = [input, &format!("{input}-x10")].map(run);
        let [_, usual, large] = [&large, &usual, &large].map(Process::run);
        // Flat means within half as much again.
        let mib = if input == "profile" { Some(200.0) } else { (input == "trace").then_some(usual.peak_mib * 1.5) };
        Target { against: "the usual size", ratio: Some(12.0), mib }
            .print(&format!("Ten times the {input}"), [large, usual]);
    }
    let limited = |arguments: &[&str]| {
        vaisql("store", &[arguments, &["--memory-limit", "1G", "--format", "json"]].concat()).afresh("store")
    };
    let (ours, theirs) = (limited(&["report", "layers"]), answers::layers("store"));
    let ((ours, found), (theirs, expected)) = (ours.timed_rows(), theirs.timed_rows());
    assert_agree(&found, &expected);
    Target::none("DuckDB, same SQL").print("`report layers` on that profile in 1 GB, the first time", [ours, theirs]);

    let second = vaisql("store", &["ingest", "profile-x10", "--run", "again"]).run();
    let (cost, rows) = limited(&["compare", "profile-x10", "again"]).timed_rows();
    assert!(rows.len() == expected.len() && rows.iter().all(|row| row["verdict"] == "same" && row["change_us"] == 0.0));
    Target::none("ingesting one side").print("`compare` of two such in 1 GB, the first time", [cost, second]);
}

fn megabytes(path: &Path) -> f64 {
    let of_file = || path.metadata().unwrap().len() as f64 / 1e6;
    path.read_dir().map_or_else(|_| of_file(), |entries| entries.map(|entry| megabytes(&entry.unwrap().path())).sum())
}
