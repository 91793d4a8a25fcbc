//! The statistics, on inputs small enough to work out by hand.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_close};
use crate::synthetic::{node, profile, session, vaiml_file};

#[test]
fn statistics_are_exact_and_leave_out_the_warmup() {
    let timers = vaiml_file(&[&[99_000, 4000], &[1000, 4000], &[2000, 4000], &[3000, 4000], &[10_000, 4000]]);
    let sandbox =
        Sandbox::with_capture(&[("t.json", &timers), ("layer_names.csv", "id,name,op_type\n1,a,Conv\n2,b,Conv\n")]);
    // Samples 1, 2, 3 and 10: the 95th percentile lies 0.85 of the way from 3 to 10.
    let a = &sandbox.rows("SELECT * FROM layer_stats WHERE layer = 'a'")[0];
    let expected = [
        ("samples", 4.0),
        ("median_us", 2.5),
        ("mean_us", 4.0),
        ("p95_us", 8.95),
        ("stddev_us", (50.0_f64 / 3.0).sqrt()),
        ("share_pct", 50.0),
    ];
    expected.iter().for_each(|(column, value)| assert_close(&a[column], *value, 1e-4));
    sandbox.check("SELECT op_type, device, layers, mean_us, share_pct FROM op_stats", "Conv,NPU,2,8.0,100.0");
    sandbox.check(
        "SELECT inferences, median_us, round(p95_us, 2), min_us, max_us, warmup_us, unattributed_us FROM run_summary",
        "4,6.5,12.95,5.0,14.0,103.0,0.0",
    );
}

#[test]
fn a_skipped_layer_gives_no_sample_and_counts_as_zero_in_the_mean() {
    let inference = |start: i64, trips: i64| {
        let body = (0..trips).map(move |trip| node("body", 1, start + 2 + trip * 10, 6));
        body.chain([node("loop", 1, start + 1, 40), session("model_run", 1, start, 50)])
    };
    let events: Vec<String> =
        [(0, 1), (100, 2), (200, 0)].into_iter().flat_map(|(start, trips)| inference(start, trips)).collect();
    let sandbox = Sandbox::with_capture(&[("p.json", &profile(&events))]);
    sandbox.check(
        "SELECT layer, samples, median_us, mean_us, share_pct FROM layer_stats ORDER BY ordinal",
        "loop,2,34.0,34.0,85.0 | body,1,12.0,6.0,15.0",
    );
    sandbox.check(
        "SELECT part, total_us, share_pct FROM host_stats ORDER BY part",
        "CPU nodes,80.0,80.0 | outside all nodes,20.0,20.0",
    );
}

#[test]
fn drift_and_outliers_name_the_change_and_the_layer() {
    let first_layer = [1000, 1000, 1000, 1000, 1010, 1010, 1010, 1020, 1020, 1020];
    let mut inferences = first_layer.map(|length| [length, 1000]);
    inferences[5][1] = 1500;
    let sandbox = Sandbox::with_capture(&[("t.json", &vaiml_file(&inferences.each_ref().map(|lengths| &lengths[..])))]);
    sandbox.check(
        "SELECT outliers, first_third_us, last_third_us, round(drift_pct, 6) FROM latency_drift",
        "1,2.0,2.02,1.0",
    );
    let outliers: serde_json::Value = serde_json::from_str(&sandbox.ok("report outliers --format json")).unwrap();
    assert_eq!(
        json!([outliers[0]["inference"], outliers[0]["layer"], outliers[0]["layer_change_us"]]),
        json!([5, "id_2", 0.5])
    );
    assert_eq!(sandbox.ok("report outliers --format json --set outlier_pct=30"), "[]\n");
    sandbox.check("SET vaisql.outlier_pct = 30; SELECT outliers FROM latency_drift", "0");
}

#[test]
fn a_large_store_is_taken_in_parts_and_each_run_counts_once() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (1..=70).map(|cycles| format!("{cycles}.json")).collect();
    (1..).zip(&names).for_each(|(cycles, name)| sandbox.write(name, vaiml_file(&[&[cycles, 1000]])));
    sandbox.ok(&format!("ingest {} --model m", names.join(" ")));
    // In order of name, these two fall into different parts.
    sandbox.ok("merge 1 9 --run 5-merged");
    let first_layers = "SELECT count(*), sum(samples), sum(median_cycles) FROM layer_stats WHERE ordinal = 0";
    sandbox.check(first_layers, &format!("71,72,{}.0", 70 * 71 / 2 + (1 + 9) / 2));
    assert_eq!(sandbox.ok("report history --model m --format csv").lines().count(), 1 + 69);
}
