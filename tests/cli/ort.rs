//! ONNX Runtime profiles, for the cases that no real file shows.

use crate::sandbox::{Sandbox, project};
use crate::synthetic::{encodings, event, gzip, node, profile, session};

const EXECUTIONS: &str =
    "SELECT inference, layer, self_ns / 1000, parent_id FROM layer_executions ORDER BY execution_id";

fn ingest(events: &[String]) -> Sandbox {
    Sandbox::with_capture(&[("p.json", &profile(events))])
}

#[test]
fn nesting_tells_a_child_from_a_neighbour_in_the_same_microsecond() {
    let sandbox = ingest(&[
        node("before", 1, 10, 0),
        node("body", 1, 12, 3),
        // It seems to start as its parent ends, and to end after it.
        node("late", 1, 20, 1),
        session("SequentialExecutor::Execute", 1, 11, 10),
        node("loop", 1, 10, 10),
        node("body", 1, 21, 0),
        session("model_run", 1, 9, 13),
    ]);
    sandbox.check(EXECUTIONS, "0,before,0, | 0,loop,6, | 0,body,3,1 | 0,late,1,1 | 0,body#2,0,");
    sandbox.check("SELECT unattributed_ns FROM inferences", "3000");
}

#[test]
fn overlapping_workers_leave_the_union_s_remainder_unattributed() {
    let sandbox = ingest(&[node("a", 2, 10, 20), node("b", 3, 20, 20), session("model_run", 1, 0, 50)]);
    sandbox.check(EXECUTIONS, "0,a,20, | 0,b,20,");
    sandbox.check("SELECT unattributed_ns FROM inferences", "20000");
}

#[test]
fn workers_under_two_callers_are_not_guessed_at() {
    let sandbox = ingest(&[node("a", 3, 20, 5), session("model_run", 1, 0, 50), session("model_run", 2, 10, 50)]);
    sandbox.check("SELECT count(*), bool_or(is_complete) FROM inferences", "3,false");
    sandbox.check_notes("inferences_undecided | no_complete_inference");
}

#[test]
fn failed_inferences_are_found_even_when_they_are_most() {
    let failed = |start| [node("a", 1, start + 1, 2), session("model_run", 1, start, 5)];
    let good = [node("a", 1, 101, 2), node("b", 1, 104, 2), session("model_run", 1, 100, 9)];
    let sandbox = ingest(&[&failed(0)[..], &failed(10), &good, &failed(200)].concat());
    sandbox.check("SELECT inference FROM inferences WHERE is_complete", "2");
}

#[test]
fn only_a_fused_vitis_node_is_npu_time_and_provider_events_are_no_layers() {
    let vitis = |name: &str, op: &str, ts| {
        event(
            "Node",
            &format!("{name}_kernel_time"),
            1,
            ts,
            5,
            &format!(r#""op_name" : "{op}","provider" : "VitisAIExecutionProvider""#),
        )
    };
    let sandbox = ingest(&[
        vitis("q", "QuantizeLinear", 10),
        vitis("VitisAIExecutionProvider_vitis_ai_ep_3_0", "vitis_ai_ep_3", 20),
        session("model_run", 1, 0, 30),
        event("Kernel", "x_kernel_time", -1, -4, 3, r#""kernel_idx" : "1","flow_type" : "a""#),
    ]);
    sandbox.check("SELECT op_type, device FROM layers ORDER BY ordinal", "QuantizeLinear,CPU | vitis_ai_ep_3,NPU");
    let raw = sandbox.rows("SELECT ts_us, args FROM ort_events WHERE cat = 'Kernel'");
    assert_eq!(raw, [serde_json::json!({"ts_us": -4, "args": r#"{"flow_type":"a","kernel_idx":"1"}"#})]);
}

#[test]
fn one_invalid_name_shows_that_no_name_is_escaped() {
    let names = [r"C:\temp\new", "say \"hi\"", "two\nlines"];
    let nodes = (1..).zip(names).map(|(at, name)| node(name, 1, at * 10, 5));
    let text = profile(&nodes.chain([session("model_run", 1, 0, 50)]).collect::<Vec<_>>());
    for text in [text.replace('\n', "\r\n"), text] {
        let sandbox = Sandbox::with_capture(&[("p.json", &text)]);
        let layers = sandbox.rows("SELECT layer FROM layers ORDER BY ordinal");
        assert_eq!(layers.iter().map(|row| row["layer"].as_str().unwrap()).collect::<Vec<_>>(), names);
        sandbox.check_notes("names_repaired");
    }
}

#[test]
fn a_mangled_record_is_an_error_note_and_the_rest_is_kept() {
    let sandbox =
        ingest(&[node("a", 1, 1, 2), node("b", 1, 4, 2).replace(":4,", ":x,"), session("model_run", 1, 0, 9)]);
    sandbox.check(EXECUTIONS, "0,a,2,");
    sandbox.check("SELECT severity, code FROM ingest_notes", "error,records_unreadable");
}

#[test]
fn every_way_of_saving_a_profile_gives_the_same_rows() {
    let text = std::fs::read_to_string(project("fixtures/onnxruntime/convnet.json")).unwrap();
    let mut value: serde_json::Value = serde_json::from_str(&text).unwrap();
    value.sort_all_objects();
    let resaved = [
        format!("{value:#}"),
        value.to_string(),
        text.replace('\n', ""),
        regex::Regex::new(r#"" :(\d+),"#).unwrap().replace_all(&text, r#"" :"$1.0","#).into_owned(),
        format!(r#"{{"otherData": [], "traceEvents": {value}}}"#),
    ];
    let variants = [text.clone().into_bytes(), gzip(&text)]
        .into_iter()
        .chain(encodings(&text))
        .chain(resaved.map(String::into_bytes));

    let sandbox = Sandbox::new();
    for (number, bytes) in variants.enumerate() {
        sandbox.write("p", bytes);
        sandbox.ok(&format!("ingest p --run r{number}"));
    }
    // Twelve inferences of six nodes, an executor pass and a call; two events of setup.
    sandbox.check(
        "SELECT count(*), min(n), max(n) FROM (SELECT * EXCLUDE (run_id), count(*) AS n FROM ort_events GROUP BY ALL)",
        "98,10,10",
    );
    sandbox.check("SELECT count(*) FROM ingest_notes", "0");
}

#[test]
fn a_profile_of_several_chunks_is_read_in_order_in_either_layout() {
    let padding = format!(r#""op_name" : "Relu","note" : "{}""#, "x".repeat(2000));
    let inference = |at: i64| {
        [event("Node", "a_kernel_time", 1, at * 5000 + 1, at, &padding), session("model_run", 1, at * 5000, 4000)]
    };
    let text = profile(&(0..3000).flat_map(inference).collect::<Vec<_>>());
    for (text, whole) in
        [(text.clone(), 3000), (text.replace('\n', ""), 3000), (text[..text.len() - 200].to_owned(), 2999)]
    {
        let sandbox = Sandbox::with_capture(&[("p.json", &text)]);
        let sql = "SELECT count(*) FROM ort_events WHERE layer = 'a' AND dur_us = inference AND length(args) = 2011";
        sandbox.check(sql, &whole.to_string());
        sandbox.check_notes(if whole == 3000 { "" } else { "file_cut_off" });
    }
}

#[test]
fn padded_channels_and_prepacked_weights_give_no_figure() {
    let conv = |name: &str, op: &str, inputs: &str, ts| {
        let args = format!(
            r#""op_name" : "{op}","provider" : "CPUExecutionProvider","parameter_size" : "15","input_type_shape" : [{inputs}],"output_type_shape" : [{{"float":[1,24,8,8]}}]"#
        );
        event("Node", &format!("{name}_kernel_time"), 1, ts, 5, &args)
    };
    let floats = r#"{"float":[1,3,8,8]},{"float":[24,3,3,3]}"#;
    let sandbox = ingest(&[
        conv("plain", "Conv", floats, 10),
        conv("y_nchwc", "Conv", floats, 20),
        conv("packed", "QLinearConv", r#"{"uint8":[1,3,8,8]},{"float":[]},{"uint8":[]},{"float":[]},{"int8":[]}"#, 30),
        session("model_run", 1, 0, 50),
    ]);
    sandbox.check("SELECT macs FROM layers ORDER BY ordinal", &format!("{} | \"\" | \"\"", 24 * 64 * 27));
    sandbox.check("SELECT weight_bytes IS NULL FROM layers WHERE layer = 'packed'", "true");
}

/// Three inferences of 3 ms, whose only node starts late and has these arguments.
fn lone_node(op: &str, more: &str) -> Vec<String> {
    let args = format!(r#""op_name" : "{op}","provider" : "CPUExecutionProvider",{more}"#);
    let inference =
        |start| [event("Node", "n_kernel_time", 1, start + 2700, 290, &args), session("model_run", 1, start, 3000)];
    [session("session_initialization", 1, 0, 5)]
        .into_iter()
        .chain([10, 4000, 8000].into_iter().flat_map(inference))
        .collect()
}

#[test]
fn inferences_that_all_end_with_no_output_have_failed_unless_the_node_makes_no_tensor() {
    for (op, complete) in [("Reshape", "0"), ("ZipMap", "3")] {
        let sandbox = ingest(&lone_node(op, r#""output_type_shape" : [],"output_size" : "0""#));
        sandbox.check("SELECT count(*) FROM inferences WHERE is_complete", complete);
    }
}

#[test]
fn time_before_the_first_node_is_a_finding() {
    ingest(&lone_node("Relu", r#""node_index" : "0""#)).check(
        "SELECT impact_us FROM findings WHERE code = 'time_outside_nodes' AND evidence LIKE '90%first node.'",
        "2700.0",
    );
}

#[test]
fn a_recurrent_node_whose_weights_were_repacked_has_no_weight_bytes() {
    // Eight units: the input, then W and R unless they were repacked, then the bias.
    for (weights, bytes) in [("", "true"), (r#"{"float":[1,32,4]},{"float":[1,32,8]},"#, "false")] {
        let args = format!(
            r#""parameter_size" : "256","input_type_shape" : [{{"float":[5,1,4]}},{weights}{{"float":[1,64]}}],"output_type_shape" : [{{"float":[5,1,1,8]}}]"#
        );
        ingest(&lone_node("LSTM", &args)).check("SELECT weight_bytes IS NULL FROM graph_nodes", bytes);
    }
}

#[test]
fn each_session_in_a_browser_s_console_is_read_wherever_the_script_s_name_stands() {
    let sessions = profile(&lone_node("Relu", r#""node_index" : "0""#)).repeat(2);
    for (before, after) in
        [("ort.js:12 ", ""), ("", " ort.js:12:3"), ("[INFO:CONSOLE(12)] \"", "\", source: ort.js (12)")]
    {
        let log = String::from_iter(sessions.lines().map(|line| format!("{before}{line}{after}\n")));
        let sandbox = Sandbox::with_capture(&[("console.log", &log)]);
        sandbox.check("SELECT timeline, count(*) FROM inferences GROUP BY 1 ORDER BY 1", "host,3 | host:1,3");
        sandbox.check("SELECT count(*) FROM ingest_notes WHERE severity = 'error'", "0");
    }
}
