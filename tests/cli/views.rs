//! The statistics, on inputs small enough to work out by hand.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::synthetic::vaiml_file;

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
