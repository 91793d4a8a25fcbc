//! Ryzen AI captures.

use serde_json::{Value, json};

use super::{read, read_json};
use crate::sandbox::Sandbox;
use crate::synthetic::zip;

#[test]
#[ignore = "needs the corpus"]
fn the_clean_capture_gives_what_ai_analyzer_shows() {
    let sandbox = Sandbox::new();
    let [timers, map] =
        ["record_timer_ts.json", "dpu_timestamp_info.json"].map(|name| read(&format!("timers/yolov8m-clean/{name}")));
    sandbox.write("zipped.zip", zip(&[("a/b/one", &timers), ("a/b/two", &map)]));
    sandbox.ok("ingest %timers/yolov8m-clean zipped.zip");
    sandbox.check(
        "SELECT cycles, duration_ns, is_warmup FROM inferences WHERE inference = 0",
        "203467978,203467978,true | 203467978,203467978,true",
    );
    sandbox.check("SELECT count(*) FROM inferences GROUP BY run_id", "20 | 20");
    sandbox.check(
        "SELECT op_type, cycles, count(*) FROM layer_executions WHERE inference = 0 AND layer IN
         ('subgraph_(blob.44_vaip_18)', 'subgraph_(blob.52_vaip_21)', 'subgraph_(onnx::Concat_484_vaip_341)') GROUP BY ALL ORDER BY 2 DESC",
        "conv2d-fix,2273334,2 | conv2d-fix,2245332,2 | eltwise-fix,615025,2",
    );
    sandbox.check_notes("batch_assumed");
}

#[test]
#[ignore = "needs the corpus"]
fn every_answer_holds() {
    for set in ["yolov8m-clean", "yolov8n-wrapped-a", "yolov8n-wrapped-b"] {
        let (sandbox, answers) = (Sandbox::new(), read_json(&format!("timers/answers/{set}.json")));
        sandbox.ok(&format!("ingest %timers/{set}"));
        check_totals(&sandbox, &answers);
        check_inferences(&sandbox, &answers);
        check_layers(&sandbox, &answers);
    }
}

fn check_totals(sandbox: &Sandbox, answers: &Value) {
    let totals = sandbox.rows(
        "SELECT count(*) AS records, nullif(min(position) FILTER (WHERE sequence = 0), 0) AS wrap_index,
                count(DISTINCT inference) FILTER (WHERE is_complete) AS complete_inferences,
                count(*) FILTER (WHERE NOT is_complete) AS records_outside_complete_inferences,
                count(*) FILTER (WHERE inference = 1) AS records_per_inference,
                count(*) FILTER (WHERE inference = 1 AND id = 10485760) AS runs_per_inference,
                (SELECT count(*) FROM layer_stats) AS timed_layers, (SELECT count(*) AS n FROM layers) AS map_layers
         FROM timer_records JOIN inferences USING (inference)",
    );
    for (name, value) in totals[0].as_object().unwrap() {
        assert_eq!(value, &answers[name], "{name}");
    }
    let shifted = answers["shift_by_pdi"].as_object().unwrap().iter().filter(|(_, shift)| **shift == 1);
    let shifted = shifted.map(|(pdi, _)| pdi.as_str()).collect::<Vec<_>>().join(", ");
    sandbox.check_notes(if shifted.is_empty() {
        "batch_assumed"
    } else {
        "inferences_cut | map_shifted | ring_wrapped"
    });
    sandbox.check(
        &format!("SELECT code FROM ingest_notes WHERE code = 'map_shifted' AND message NOT LIKE '%PDI {shifted}:%'"),
        "",
    );

    let gaps = sandbox.rows(
        "SELECT min(gap) AS least, max(gap) AS most FROM (SELECT id, cycle - lag(cycle) OVER (ORDER BY sequence) AS gap FROM timer_records)
         WHERE id = 10485760",
    );
    for gap in answers["gap_between_runs_cycles"].as_array().unwrap() {
        assert!((gaps[0]["least"].as_i64()..=gaps[0]["most"].as_i64()).contains(&gap.as_i64()));
    }
}

fn check_inferences(sandbox: &Sandbox, answers: &Value) {
    let inferences = sandbox.rows(
        "WITH records AS (
             SELECT inference, min(cycle) AS first_cycle,
                    sum(CASE id >> 20 WHEN 11 THEN cycle WHEN 10 THEN -cycle ELSE 0 END) AS run_cycles,
                    sum(CASE id >> 20 WHEN 4 THEN cycle WHEN 5 THEN -cycle ELSE 0 END) AS kind45_cycles
             FROM timer_records GROUP BY inference
         ), sums AS (SELECT inference, sum(cycles) AS layer_sum_cycles FROM layer_executions GROUP BY inference)
         SELECT first_cycle, run_cycles, cycles AS layer_span_cycles, layer_sum_cycles, kind45_cycles
         FROM inferences i JOIN records r ON r.inference = i.inference JOIN sums s ON s.inference = i.inference
         WHERE is_complete ORDER BY i.inference",
    );
    assert_eq!(json!(inferences), answers["inferences"]);
}

fn check_layers(sandbox: &Sandbox, answers: &Value) {
    let layers = sandbox.rows(
        "SELECT timer_id AS start_id, l.layer AS corrected_name, l.op_type AS corrected_op_type, count(*) AS count,
                sum(e.cycles) AS total_cycles, min(e.cycles) AS min_cycles, max(e.cycles) AS max_cycles
         FROM layers l JOIN layer_executions e ON e.layer = l.layer JOIN inferences i ON i.inference = e.inference
         WHERE is_complete GROUP BY 1, 2, 3",
    );
    let expected = answers["layers"].as_array().unwrap();
    assert_eq!(layers.len(), expected.len());
    for layer in &layers {
        let expected = expected.iter().find(|expected| expected["start_id"] == layer["start_id"]).unwrap();
        layer
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| assert_eq!(value, &expected[name], "{name} of {layer}"));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn with_no_map_or_another_model_s_the_times_are_the_same() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8n-wrapped-a/record_timer_ts.json");
    sandbox.ok("ingest %timers/yolov8n-wrapped-a/record_timer_ts.json %timers/yolov8m-clean/dpu_timestamp_info.json --run mixed");
    sandbox.check(
        "SELECT run_id, count(DISTINCT inference), count(DISTINCT layer), sum(e.cycles) FROM layer_executions e
         JOIN inferences USING (run_id, inference) WHERE is_complete AND layer LIKE 'id\\_%' GROUP BY run_id ORDER BY run_id",
        "mixed,69,108,1292233248 | yolov8n-wrapped-a,69,108,1292233248",
    );
    sandbox.check("SELECT run_id FROM ingest_notes WHERE code = 'map_mismatch'", "mixed");
}

#[test]
#[ignore = "needs the corpus"]
fn a_compiler_cache_is_a_run_with_no_times() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/cache-mobilenet-2024 %timers/cache-retinaface-2023 %timers/vaiml-configs");
    sandbox.check(
        "SELECT code, count(*) FROM ingest_notes GROUP BY code ORDER BY code",
        "batch_assumed,1 | builds_ambiguous,1 | no_timers,3",
    );
    sandbox.check("SELECT count(*) FROM source_files WHERE status <> 'taken'", "0");
}
