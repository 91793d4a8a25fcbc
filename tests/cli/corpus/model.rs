//! Real profiles of a small encoder with its models, and real captures against their devices' peaks.

use crate::sandbox::{Sandbox, assert_close};

const CASE: &str = "%../cases/tiny-encoder";

#[test]
#[ignore = "needs the corpus"]
fn an_encoder_has_the_same_work_and_parts_in_each_form_and_runtime() {
    // The first finds a model beside each capture, and the second has none.
    for paths in [CASE.to_owned(), ["fp32", "int8", "ort", "ov"].map(|run| format!("{CASE}/{run}")).join(" ")] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("ingest {paths}"));
        sandbox.check("SELECT macs FROM partition_summary WHERE run_id IN ('fp32', 'int8')", "20971520 | 20971520");
        for (runs, block, base_us, candidate_us) in
            [("'fp32', 'int8'", "/ffn/up", 104.5, 47.0), ("'ort', 'ov'", "/ffn/down", 91.0, 103.0)]
        {
            for rows in [
                format!("compare({runs}) WHERE layer LIKE '{block}/%'"),
                format!("compare_blocks({runs}) WHERE block = '{block}'"),
            ] {
                let rows = sandbox.rows(&format!("SELECT * FROM {rows}"));
                assert_eq!(rows.len(), 1, "{rows:?}");
                // The answers add up medians, and a group has the median of its sums.
                assert_close(&rows[0]["base_us"], base_us, 0.5);
                assert_close(&rows[0]["candidate_us"], candidate_us, 0.5);
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn each_input_length_has_its_own_work() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("ingest {CASE}/base --onnx {CASE}/tiny.onnx"));
    let expected = [16, 32, 64, 128, 256].map(|tokens| {
        format!("{},{}", 2 * tokens * 128 * 512 + 2 * tokens * tokens * 128, 4 * (2 * 128 * 512 + 512 + 128))
    });
    sandbox.check(
        "SELECT sum(macs), sum(weight_bytes) FROM layer_shapes GROUP BY shapes ORDER BY 1",
        &expected.join(" | "),
    );
}

#[test]
#[ignore = "needs the corpus"]
fn no_real_layer_is_above_its_roof() {
    let sandbox = Sandbox::new();
    for device in ["phoenix", "hawk-point", "strix", "strix:1"] {
        sandbox.ok(&format!("ingest %timers/yolov8m-clean %timers/yolov8n-wrapped-a --device {device}"));
        sandbox.check("SELECT count(DISTINCT run_id), bool_and(is_peak_known), max(of_roof_pct) <= 100 FROM roofline WHERE macs > 0", "2,true,true");
    }
    // Its best layer does 1,123 MACs a cycle, and one column can do 1,024.
    sandbox.ok("tag yolov8n-wrapped-a device=phoenix:1");
    sandbox.check("SELECT run_id FROM findings WHERE code = 'above_roof'", "yolov8n-wrapped-a");
}
