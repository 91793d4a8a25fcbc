//! The runtime's host-side timers. No real file is public, so these follow AMD's readers.

use serde_json::json;

use crate::sandbox::Sandbox;

const PARTS: &str = "SELECT stage, part, calls, total_us FROM host_stats ORDER BY source, stage, part";

#[test]
fn sections_are_taken_out_of_their_phase_and_waiting_is_not_counted_again() {
    let occurrence = json!({"start": "1000 ns", "end": "11000 ns", "duration": "10 us",
        "sections": {"Kernel Execution": [{"duration": "0.007 ms"}], "Input Sync": [{"duration": 1000}]}});
    let cpu =
        |duration| json!([{"start": "0 ns", "end": "1 ns", "duration": duration, "sections": {"Softmax": "1000 ns"}}]);
    let runner = json!([{"ExecuteRunner execution": [occurrence, occurrence], "version": "1"}, {"CPU Op Execution": cpu("3000 ns")}]);
    let waiting = json!([{"CPU Op Execution": cpu("99000 ns")}]);
    let sandbox = Sandbox::with_capture(&[
        ("record_timer_inference_0.json", &runner.to_string()),
        ("renamed.json", &waiting.to_string()),
    ]);
    sandbox.check(
        PARTS,
        "inference,CPU Op Execution,1,2.0 | inference,CPU Op Execution: Softmax,1,1.0 | inference,ExecuteRunner execution,2,4.0 | \
         inference,ExecuteRunner execution: Input Sync,2,2.0 | inference,ExecuteRunner execution: Kernel Execution,2,14.0",
    );
    sandbox.check_notes("host_time_repeated | unit_assumed");
}

#[test]
fn a_recording_held_twice_is_read_once() {
    let copy = |schema, duration, executions| json!({"schema": schema, "context_init": [{"duration": duration, "subgraph_path": "C:\\cache\\vaiml_par_0"}], "execution": executions});
    let wanted = copy("3.0", "5 us", json!([{"b": 1, "a": 2}]));
    for content in [json!([copy("2.0", "9 us", json!([])), wanted]), wanted] {
        let sandbox = Sandbox::with_capture(&[("record_timer_subgraph_cpu_ts.json", &content.to_string())]);
        sandbox.check(PARTS, "setup,context_init: vaiml_par_0,1,5.0");
        sandbox.check("SELECT args, duration_ns FROM host_timers WHERE phase = 'execution'", r#""{""a"":2,""b"":1}","#);
    }
}

#[test]
fn a_partition_s_bare_numbers_are_milliseconds() {
    let calls = json!([{"duration": 1.5}, {"other": 1}, {"duration": "500 us"}]);
    let sandbox = Sandbox::with_capture(&[("record_timer_vaip_vaiml_par_1.json", &calls.to_string())]);
    sandbox.check(PARTS, "inference,partition call: vaiml_par_1,2,2000.0");
}

#[test]
fn a_partition_s_timers_are_known_under_another_name() {
    let sandbox = Sandbox::with_capture(&[("renamed", &json!([{"duration": 1.5}, {"duration": 0.5}]).to_string())]);
    sandbox.check("SELECT count(*), sum(duration_ns) FROM host_timers", "2,2000000");
}
