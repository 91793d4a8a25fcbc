//! The corpus's made-up Versal captures, which were written without vaisql's own generator.

use serde_json::json;

use super::read_json;
use crate::sandbox::{Sandbox, assert_close};

#[test]
#[ignore = "needs the corpus"]
fn every_value_of_the_truth_holds_merged_and_for_the_first_pass() {
    for set in ["trace", "dtrace-py", "dtrace-json"] {
        let (sandbox, truth) = (Sandbox::new(), read_json(&format!("ve2-synthetic/{set}/truth.json")));
        let passes = truth["cycle_totals_by_pass"].as_object().unwrap();
        let archives: Vec<String> =
            passes.keys().map(|pass| format!("%ve2-synthetic/{set}/{pass}/vai_profile.zip")).collect();
        sandbox.ok(&format!("ingest {} --design %ve2-synthetic/{set}/design --merge --run all", archives.join(" ")));
        sandbox.check_notes("model_unnamed | timer_segments");

        let totals = sandbox.rows(
            "SELECT layer_cycles, sum(cycles) FILTER (WHERE counter = 'ddr_wait') AS ddr_wait, sum(cycles) FILTER (WHERE counter = 'running') AS ddr_running
             FROM layer_counters JOIN (SELECT run_id, sum(cycles) AS layer_cycles FROM layer_executions GROUP BY run_id) USING (run_id)
             GROUP BY run_id, layer_cycles ORDER BY run_id",
        );
        assert_eq!(totals.iter().collect::<Vec<_>>(), passes.values().collect::<Vec<_>>(), "{set}");
        let sizes = format!("{},{}", truth["inferences"], truth["columns"]);
        sandbox.check("SELECT count(DISTINCT inference), count(DISTINCT tile_col) FROM layer_counters", &sizes);

        let rows =
            sandbox.rows("SELECT * FROM layer_boundness WHERE run_id IN ('all', 'read_ch0') ORDER BY ordinal, run_id");
        let layers = truth["layers"].as_array().unwrap();
        assert_eq!(rows.len(), 2 * layers.len());
        for (pair, expected) in rows.chunks(2).zip(layers) {
            let (merged, alone) = (&pair[0], &pair[1]);
            ["layer", "bound", "level"]
                .iter()
                .for_each(|key| assert_eq!(merged[key], expected[key], "{set}: {merged}"));
            assert_eq!(json!([alone["bound"], alone["level"]]), expected["read_ch0_alone"], "{set}: {alone}");
            let [cycles, stall_share] = ["cycles", "stall_share"].map(|key| expected[key].as_f64().unwrap());
            for row in pair {
                assert_close(&row["cycles"], cycles, cycles * 0.01);
                assert_close(&row["stall_pct"], stall_share * 100.0, stall_share);
            }
        }
    }
}
