//! A model's runs over time.

use crate::sandbox::Sandbox;
use crate::synthetic::steady;

#[test]
fn history_follows_capture_order_marks_steps_and_filters_by_tag() {
    let sandbox = Sandbox::new();
    // Ingested out of order. The side branch is slow, and then main's second layer doubles.
    for (day, branch, layers) in
        [(4, "main", [8000, 4000]), (1, "main", [8000, 2000]), (2, "main", [8100, 2000]), (3, "side", [18_000, 2000])]
    {
        sandbox.write(&format!("d{day}"), steady(9, &layers).replace("1772359200000", &format!("177235920000{day}")));
        sandbox.ok(&format!("ingest d{day} --model net --tag branch={branch}"));
    }
    sandbox.check(
        "SELECT run_id, round(change_pct), step, layers FROM history ORDER BY ordinal",
        "d1,,, | d2,1.0,, | d3,98.0,slower,id_1 +9.90 µs | d4,-40.0,faster,id_1 -10.00 µs",
    );
    let main: Vec<serde_json::Value> =
        serde_json::from_str(&sandbox.ok("report history --tag branch=main --format json")).unwrap();
    assert_eq!(
        serde_json::json!([main.len(), main[2]["run_id"], main[2]["step"], main[2]["layers"]]),
        serde_json::json!([3, "d4", "slower", "id_2 +2.00 µs"])
    );
    sandbox.check("SELECT model, runs, run_id, median_us, top_finding FROM models", "net,4,d4,12.01,few_inferences");
}

#[test]
fn four_passes_count_once() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline --merge --run all --model demo");
    sandbox.check("SELECT run_id, change_pct FROM history", "all,");
}
