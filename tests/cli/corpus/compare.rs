//! Real repeat captures, and real regressions.

use serde_json::{Value, json};

use super::{read, read_json};
use crate::sandbox::{Sandbox, assert_close};

const FLAGGED: &str = "WHERE verdict <> 'same'";

/// `yolov8n-wrapped-b` with its records changed, as the run `name`.
fn ingest_changed(sandbox: &Sandbox, name: &str, change: impl Fn(&mut Vec<Value>)) {
    let mut file = read_json("timers/yolov8n-wrapped-b/record_timer_ts.json");
    let records = file["record_timer_ts"].as_array_mut().unwrap();
    records.rotate_left(read_json("timers/answers/yolov8n-wrapped-b.json")["wrap_index"].as_u64().unwrap() as usize);
    change(records);
    sandbox.write(&format!("{name}/t.json"), file.to_string());
    sandbox.write(&format!("{name}/map.json"), read("timers/yolov8n-wrapped-b/dpu_timestamp_info.json"));
    sandbox.ok(&format!("ingest {name} --replace"));
}

#[test]
#[ignore = "needs the corpus"]
fn repeat_captures_flag_nothing_and_a_lost_subgraph_does_not_pass() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8n-wrapped-a --run a");
    sandbox.ok("ingest %timers/yolov8n-wrapped-b --run b");
    for runs in ["'a', 'b'", "'b', 'a'"] {
        sandbox.check(&format!("SELECT count(*), count(*) FILTER ({FLAGGED}) FROM compare({runs})"), "108,0");
    }
    sandbox.check("SELECT outcome, inferences_needed FROM compare_gate('a', 'b') WHERE gate = 'layers'", "pass,9");

    // The second NPU run of each inference begins with PDI 134.
    ingest_changed(&sandbox, "lost", |records| {
        let id = |record: &Value| record["id"].as_u64().unwrap();
        let runs = records.split_inclusive(|record| id(record) >> 20 == 11).filter(|run| id(&run[1]) & 1023 != 134);
        *records = runs.flatten().cloned().collect();
    });
    assert_eq!(sandbox.run("compare a lost --fail-on-regression").status, 2);
}

#[test]
#[ignore = "needs the corpus"]
fn a_tenth_more_on_any_large_layer_flags_it_alone() {
    let (sandbox, answers) = (Sandbox::new(), read_json("timers/answers/yolov8n-wrapped-a.json"));
    sandbox.ok("ingest %timers/yolov8n-wrapped-a --run a");
    let (layers, cycles) =
        (answers["layers"].as_array().unwrap(), |layer: &Value| layer["total_cycles"].as_f64().unwrap());
    let total: f64 = layers.iter().map(cycles).sum();
    for layer in layers.iter().filter(|layer| cycles(layer) > total * 0.011) {
        ingest_changed(&sandbox, "b", |records| {
            let (mut delay, mut started_at) = (0, None);
            for record in records {
                let cycle = record["cycle"].as_u64().unwrap();
                delay += started_at.map_or(0, |start| (cycle - start) / 10);
                started_at = (record["id"] == layer["start_id"]).then_some(cycle);
                record["cycle"] = json!(cycle + delay);
            }
        });
        assert_eq!(
            sandbox.rows(&format!("SELECT layer, verdict FROM compare('a', 'b') {FLAGGED}")),
            [json!({"layer": layer["corrected_name"], "verdict": "slower"})]
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn outliers_do_not_hide_or_fake_a_regression() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %ort/generated/ort-1.32.0/ab_a1.json %ort/generated/ort-1.32.0/ab_a2.json %ort/generated/ort-1.32.0/ab_b_conv3_2x.json");
    sandbox.check(&format!("SELECT layer FROM compare('ab_a1', 'ab_a2') {FLAGGED}"), "");
    sandbox.ok("compare ab_a1 ab_a2 --fail-on-regression");
    let flagged = sandbox.rows(&format!("SELECT * FROM compare('ab_a1', 'ab_b_conv3_2x') {FLAGGED}"));
    assert_eq!(json!([flagged.len(), flagged[0]["layer"], flagged[0]["verdict"]]), json!([1, "conv3", "slower"]));
    assert_close(&flagged[0]["change_pct"], 99.0, 1.0);
    assert_eq!(sandbox.run("compare ab_a1 ab_b_conv3_2x --fail-on-regression").status, 1);
}

#[test]
#[ignore = "needs the corpus"]
fn shuffled_names_pair_by_position() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %ort/public/edge-cpu/onnxruntime_profile__2026-01-08_21-21-00.json --run a");
    sandbox.ok("ingest %ort/public/edge-cpu/onnxruntime_profile__2026-01-08_22-22-32.json --run b");
    sandbox.check(
        "SELECT matched_by, verdict, count(*), count(*) FILTER (WHERE c.layer <> candidate_layer) FROM compare('a', 'b') c
         JOIN layers a ON a.run_id = 'a' AND a.layer = c.layer
         JOIN layers b ON b.run_id = 'b' AND b.layer = c.candidate_layer AND b.ordinal = a.ordinal GROUP BY 1, 2",
        "position,too_few_samples,300,64",
    );
    sandbox.ok("merge a b --run both");
    sandbox.check("SELECT count(*) FROM run_layers WHERE run_id = 'both'", "300");
}
