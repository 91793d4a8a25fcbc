//! Profiles written by real ONNX Runtime releases.

use serde_json::{Value, json};

use super::read_json;
use crate::sandbox::Sandbox;

const TOTALS: &str = "
    WITH events AS (
        SELECT run_id, count(*) AS total_events, count(*) FILTER (WHERE cat = 'Node' AND layer IS NULL) AS fence_events,
               count(*) FILTER (WHERE name = 'model_run') AS model_runs
        FROM ort_events GROUP BY run_id
    ), calls AS (
        SELECT run_id, sum(duration_ns) / 1000 AS model_run_dur_us
        FROM inferences JOIN ort_events USING (run_id, inference) WHERE name = 'model_run' GROUP BY run_id
    ), nodes AS (
        SELECT run_id, count(*) AS kernel_events, sum(duration_ns) / 1000 AS kernel_dur_us,
               count(*) FILTER (WHERE parent_id IS NULL) AS outermost_kernel_events, sum(self_ns) / 1000 AS outermost_kernel_dur_us
        FROM layer_executions GROUP BY run_id
    ), ops AS (
        SELECT DISTINCT ON (run_id) run_id, op_type AS top_op, us AS top_op_dur_us
        FROM (SELECT run_id, op_type, sum(duration_ns) / 1000 AS us FROM layer_executions GROUP BY ALL) ORDER BY run_id, us DESC
    )
    SELECT e.*, c.* EXCLUDE (run_id), n.* EXCLUDE (run_id), o.* EXCLUDE (run_id)
    FROM events e JOIN calls c ON c.run_id = e.run_id JOIN nodes n ON n.run_id = e.run_id JOIN ops o ON o.run_id = e.run_id";

#[test]
#[ignore = "needs the corpus"]
fn every_profile_gives_its_counts_and_sums_or_a_clear_error() {
    let (sandbox, expected) = (Sandbox::new(), read_json("ort/expected.json"));
    let files: Vec<(&String, &Value)> = expected.as_object().unwrap().iter().collect();
    for (number, (path, answers)) in files.iter().enumerate() {
        let line = format!("ingest %ort/{path} --run {number}");
        match (answers["total_events"].as_i64(), answers["model_runs"].as_i64()) {
            (Some(0), _) => sandbox.fails(&line, &["is empty"]),
            (_, Some(0)) => sandbox.fails(&line, &["no inference"]),
            _ => drop(sandbox.ok(&line)),
        }
    }
    let totals = sandbox.rows(TOTALS);
    let providers = sandbox.rows(
        "SELECT run_id, provider, count(*) AS events, sum(duration_ns) / 1000 AS dur_us
         FROM layer_executions JOIN layers USING (run_id, layer) GROUP BY run_id, provider",
    );
    let repairs = sandbox.rows(
        "SELECT run_id, message FROM ingest_notes WHERE code IN ('names_repaired', 'json_repaired', 'file_cut_off')",
    );
    assert_eq!(totals.len(), files.iter().filter(|(_, answers)| answers["model_runs"] != 0).count());
    for row in &totals {
        let (path, answers) = files[row["run_id"].as_str().unwrap().parse::<usize>().unwrap()];
        for (name, value) in row.as_object().unwrap().iter().filter(|(name, _)| *name != "run_id") {
            assert_eq!(value, &answers[name], "{name} of {path}");
        }
        let is_own = |other: &&Value| other["run_id"] == row["run_id"];
        let by_provider = providers
            .iter()
            .filter(is_own)
            .map(|it| (it["provider"].as_str().unwrap(), json!({"events": it["events"], "dur_us": it["dur_us"]})));
        assert_eq!(by_provider.collect::<Value>(), answers["by_provider"], "{path}");
        let repair = repairs.iter().find(is_own).map(|note| note["message"].as_str().unwrap());
        assert_eq!(repair.is_none(), answers["strict_json"], "{path}");
        assert!(
            answers["repaired_events"] == 0
                || repair.unwrap().starts_with(&format!("{} events", answers["repaired_events"])),
            "{path}"
        );
    }
}

fn ingest(names: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let paths = names.split(' ').map(|name| format!("%ort/generated/ort-{name}.json"));
    sandbox.ok(&format!("ingest {}", paths.collect::<Vec<_>>().join(" ")));
    sandbox
}

#[test]
#[ignore = "needs the corpus"]
fn each_node_finds_its_inference() {
    let sandbox = ingest(
        "1.32.0/threads4 1.32.0/parallel_mode 1.4.0/branches 1.20.1/control_flow 1.32.0/failed_runs 1.32.0/event_cap_tail 1.32.0/truncated_64k",
    );
    sandbox.check(
        "SELECT run_id, is_complete, nodes, count(*) FROM (
             SELECT run_id, inference, is_complete, count(*) AS nodes FROM layer_executions JOIN inferences USING (run_id, inference) GROUP BY ALL
         ) GROUP BY ALL ORDER BY 1, 2, 3",
        "branches,true,9,30 | control_flow,true,21,30 | \
         event_cap_tail,false,6,1 | event_cap_tail,false,14,1 | event_cap_tail,true,500,1 | \
         failed_runs,false,2,10 | failed_runs,true,3,20 | parallel_mode,true,9,30 | threads4,true,13,120 | \
         truncated_64k,false,10,1 | truncated_64k,true,13,7",
    );
    sandbox.check("SELECT run_id FROM ingest_notes WHERE code = 'event_cap'", "event_cap_tail");
    sandbox.check("SELECT count(*) FROM inferences WHERE run_id = 'event_cap_tail' AND is_warmup", "0");
    sandbox.check(
        "SELECT layer, parent_layer FROM layers WHERE layer LIKE 'shared%' ORDER BY 1",
        "shared_name,outer_loop | shared_name#2,",
    );
}

#[test]
#[ignore = "needs the corpus"]
fn repaired_names_equal_those_of_a_release_that_escapes() {
    let sandbox = ingest("1.23.2/names_escapes 1.32.0/names_escapes");
    sandbox.check("SELECT count(*), count(DISTINCT layer) FROM layers", "20,10");
    sandbox.check(r"SELECT count(*) FROM layers WHERE layer = 'C:\temp\new'", "2");
}

#[test]
#[ignore = "needs the corpus"]
fn nameless_nodes_per_run_files_and_the_npu_node() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %ort/public/mkldnn-2019 %ort/public/vitisai-ryzen-conv");
    sandbox.ok(
        "ingest %ort/generated/ort-1.32.0/run_level_0.json %ort/generated/ort-1.32.0/run_level_1.json --run per-run",
    );
    sandbox
        .check("SELECT count(*), min(samples), max(samples) FROM layer_stats WHERE run_id = 'mkldnn-2019'", "32,20,20");
    sandbox
        .check("SELECT timeline, warmup_us, median_us FROM run_summary WHERE run_id = 'per-run'", "host,656.0,254.0");
    sandbox
        .check("SELECT device, count(*) FROM layers WHERE run_id LIKE 'vitis%' GROUP BY 1 ORDER BY 1", "CPU,3 | NPU,1");
}
