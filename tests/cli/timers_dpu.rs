//! The DPU flow, on made-up files. The real ones are under `corpus`.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::synthetic::timers;

const UNTIMED: u64 = 1023;
const LAYERS: &str = "SELECT l.layer, sum(e.cycles) FROM layers l LEFT JOIN layer_executions e USING (layer)
                      GROUP BY l.layer, l.ordinal ORDER BY l.ordinal";

/// Each PDI's hash, and its layers' index, name and type.
type Pdi<'a> = (u64, &'a [(u64, &'a str, &'a str)]);

fn map(pdis: &[Pdi]) -> String {
    let mut events = Vec::new();
    for (hash, layers) in pdis {
        let mut pair = |start_id: u64, name: &str, op_type: &str, level: &str| {
            for (id, start) in [(start_id, true), (start_id - (1 << 20), false)] {
                events.push(json!({"id": id, "name": name, "op_type": op_type, "start": start, "type": level}));
            }
        };
        pair(1 << 20 | hash << 10, "pdi_subgraph_0", "PDI", "pdi_graph");
        layers.iter().for_each(|(index, name, op_type)| pair(3 << 20 | hash << 10 | index, name, op_type, "layer"));
    }
    json!({"events": events}).to_string()
}

/// One NPU run per item, of one PDI with these layer lengths. Other records are a cycle apart.
fn records(runs: &[(u64, &[u64])]) -> Vec<(u64, u64)> {
    let mut steps: Vec<(u64, u64)> = Vec::new();
    for (hash, lengths) in runs {
        let recorded_hash = 0x5c000 | hash;
        steps.extend([(10 << 20, 1), (1 << 20 | recorded_hash, 1)]);
        for (index, length) in (0..).zip(*lengths) {
            steps.extend([(3 << 20 | hash << 10 | index, 1), (2 << 20 | hash << 10 | index, *length)]);
        }
        steps.extend([(recorded_hash, 1), (11 << 20, 1)]);
    }
    (1..steps.len()).for_each(|at| steps[at].1 += steps[at - 1].1);
    steps
}

fn ingest(records: &[(u64, u64)], pdis: &[Pdi]) -> Sandbox {
    let (timers, map) = (timers(json!({}), records), map(pdis));
    let files = [("record_timer_ts.json", timers.as_str()), ("dpu_timestamp_info.json", &map)];
    Sandbox::with_capture(&files[..if pdis.is_empty() { 1 } else { 2 }])
}

#[test]
fn untimed_layers_share_an_id_and_get_no_time() {
    let layers =
        [(UNTIMED, "in", "upload"), (0, "a", "conv2d-fix"), (UNTIMED, "cat", "concat-fix"), (1, "b", "conv2d-fix")];
    let sandbox = ingest(&records(&[(5, &[10, 20])]), &[(5, &layers)]);
    sandbox.check(LAYERS, "in, | a,10 | cat, | b,20");
    sandbox.check("SELECT cycles, unattributed_ns FROM inferences", "31,1");
    sandbox.check_notes("");
}

#[test]
fn a_map_that_counts_an_untimed_upload_is_shifted() {
    let sandbox = ingest(
        &records(&[(5, &[10, 20])]),
        &[(5, &[(0, "in", "upload"), (1, "a", "conv2d-fix"), (2, "b", "conv2d-fix")])],
    );
    sandbox.check(LAYERS, "in, | a,10 | b,20");
    sandbox.check_notes("map_shifted");
}

#[test]
fn any_other_misfit_is_not_guessed_at() {
    let one_too_many: Pdi = (5, &[(0, "a", "conv2d-fix"), (1, "b", "conv2d-fix")]);
    let another_model: Pdi = (6, &[(0, "a", "conv2d-fix")]);
    for pdi in [one_too_many, another_model] {
        let sandbox = ingest(&records(&[(5, &[10])]), &[pdi]);
        sandbox.check(LAYERS, &format!("id_{},10", 3 << 20 | 5 << 10));
        sandbox.check_notes("layers_unnamed | map_mismatch");
    }
}

#[test]
fn two_runs_are_one_inference_even_when_their_hashes_collide() {
    let runs = records(&[(5, &[10]), (5, &[20]), (5, &[11]), (5, &[21])]);
    let sandbox = ingest(&runs, &[(5, &[(0, "a", "conv2d-fix")]), (5, &[(0, "b", "conv2d-fix")])]);
    sandbox.check(LAYERS, "a,21 | b,41");
    // Five cycles lie between the two layers: four markers, and the second layer's start.
    sandbox.check("SELECT cycles FROM inferences ORDER BY inference", "35 | 37");
}

#[test]
fn with_no_map_a_wrapped_file_s_last_run_ends_an_inference() {
    let mut runs = records(&[(6, &[20]), (5, &[10]), (6, &[21]), (5, &[11]), (6, &[22])]);
    runs.rotate_left(9);
    let sandbox = ingest(&runs, &[]);
    sandbox.check("SELECT cycles, is_complete FROM inferences ORDER BY inference", "20,false | 36,true | 38,true");
}

#[test]
fn a_pdi_that_was_never_recorded_keeps_the_gate_from_passing() {
    let (sandbox, pdis) = (Sandbox::new(), map(&[(5, &[(0, "a", "conv2d-fix")]), (6, &[(0, "b", "conv2d-fix")])]));
    let runs: [(u64, &[u64]); 2] = [(5, &[1000]), (6, &[3000])];
    for (run, inference) in [("whole", &runs[..]), ("short", &runs[..1])] {
        sandbox.write(&format!("{run}/record_timer_ts.json"), timers(json!({}), &records(&inference.repeat(12))));
        sandbox.write(&format!("{run}/dpu_timestamp_info.json"), &pdis);
    }
    sandbox.ok("ingest whole short");
    sandbox.check("SELECT run_id FROM ingest_notes WHERE code = 'pdi_unrecorded'", "short");
    sandbox.check("SELECT DISTINCT outcome FROM compare_gate('whole', 'short')", "undecided");
}

#[test]
fn contexts_that_ran_unequally_often_have_lost_no_pdi() {
    let map = map(&[(5, &[(0, "a", "conv2d-fix")]), (6, &[(0, "b", "conv2d-fix")])]);
    let file = |hash, runs| timers(json!({}), &records(&vec![(hash, &[10_u64][..]); runs]));
    // One more run is an inference that was cut short. Several more are another program's doing.
    for (first_runs, complete) in [(4, "npu,3"), (6, "npu,6 | npu:1,3")] {
        let sandbox = Sandbox::with_capture(&[
            ("record_timer_ts.json", &file(5, first_runs)),
            ("record_timer_ts_1.json", &file(6, 3)),
            ("dpu_timestamp_info.json", &map),
        ]);
        sandbox.check("SELECT timeline, count(*) FROM inferences WHERE is_complete GROUP BY 1 ORDER BY 1", complete);
        sandbox.check("SELECT count(*) FROM ingest_notes WHERE code = 'pdi_unrecorded'", "0");
    }
}
