//! dtrace dumps: their forms, and when they get layers.

use serde_json::json;

use crate::generator::versal::{Capture, Form, Load};
use crate::sandbox::Sandbox;
use crate::synthetic::{timers, versal};

const COUNTERS: &str =
    "SELECT layer, channel, counter, cycles, window_cycles FROM layer_counters ORDER BY sample, channel, counter";
const METADATA: &str = r#"
  # COUNTER_METADATA_BEGIN
  # {"0": [{"col": 0, "row": 0, "dir": "o"}, {"col": 0, "row": 0, "dir": "o"}, {"col": 0, "row": 3, "dir": null, "event": "lock_stall"}]}
  # COUNTER_METADATA_END
"#;

fn python(samples: &[(u32, [u32; 3])]) -> String {
    let lines = samples.iter().map(|(time, readings)| {
        format!("  ts_0 = {time}\n{}", readings.map(|reading| format!("  _ = {reading}\n")).concat())
    });
    format!("import sys\nif __name__ == '__main__':\n  ts_start = 0{METADATA}{}", lines.collect::<String>())
}

fn records(cycles: &[u64]) -> String {
    timers(json!({}), &(0..).zip(cycles.iter().copied()).collect::<Vec<_>>())
}

#[test]
fn readings_wrap_at_32_bits_and_python_is_never_run() {
    let dump = python(&[(u32::MAX - 9, [u32::MAX, 0, 5]), (90, [9, 20, 35])]) + "  open('ran', 'w')\n";
    let sandbox = Sandbox::with_capture(&[("d", &dump), ("t", &records(&[500, 600]))]);
    sandbox.check(
        COUNTERS,
        "id_1,write0,running,10,100 | id_1,write1,running,20,100 | id_1,,lock_stall,30,100 | id_1,,stall,30,100",
    );
    sandbox.check("SELECT counter FROM layer_counters WHERE is_partial", "stall");
    sandbox.check_notes("dtrace_ignored | generation_assumed | layers_unnamed");
    sandbox.check("SELECT count(bytes) FROM layer_counters", "0");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_probe_that_did_not_fire_costs_only_the_layers_that_end_on_it() {
    for unfired in [0xFBAD_CAFE, 0] {
        let dump =
            python(&[(10, [1, 0, 0]), (20, [3, 0, 0]), (unfired, [unfired; 3]), (40, [10, 0, 0]), (50, [15, 0, 0])]);
        let (timers, running) = (
            records(&[10, 20, 30, 40, 50]),
            "SELECT layer, cycles FROM layer_counters WHERE channel = 'write0' ORDER BY sample",
        );
        let sandbox = Sandbox::with_capture(&[("d", &dump), ("t", &timers)]);
        sandbox.check(running, "id_1,2 | id_4,5");
        sandbox.check_notes("generation_assumed | layers_unnamed | probes_unfired");
        let names = "id,name\n1,a\n2,b\n3,b\n4,c\n";
        Sandbox::with_capture(&[("d", &dump), ("t", &timers), ("layer_names.csv", names)])
            .check(running, "a,2 | b,7 | c,5");
    }
}

#[test]
fn samples_that_do_not_follow_the_timers_get_no_layer() {
    let dump = python(&[(0, [1, 0, 0]), (100_000, [3, 0, 0])]);
    for timers in [records(&[0, 50_000, 100_000]), records(&[0, 110_000]), String::new()] {
        let sandbox = Sandbox::with_capture(&[("d", &dump), ("t", &timers)]);
        sandbox.check("SELECT layer, inference, sample, cycles FROM layer_counters WHERE channel = 'write0'", ",,1,2");
        sandbox.check("SELECT count(*) FROM ingest_notes WHERE code = 'counters_unaligned'", "1");
    }
}

#[test]
fn a_json_dump_needs_its_script_and_says_which() {
    let probes = json!({"begin:uc0": {"ts_start": 0},
        "jprobe:aie_runtime_control0.asm:uc0:line10": {"ts_0": 110, "_2": 9, "_1": 5, "_0": 3},
        "jprobe:aie_runtime_control0.asm:uc0:line8": {"ts_0": 10, "_0": 1, "_1": 1, "_2": 1}});
    let (dump, timers) = (
        ("dtrace_dump_ctx_2_run_5_2026-09-01_10-00-00-000001.json", &*probes.to_string()),
        ("t", &*records(&[0, 100])),
    );
    let sandbox = Sandbox::with_capture(&[dump, timers, ("aie_dtrace_ctx_2_run_5.ct", METADATA)]);
    sandbox.check("SELECT cycles FROM layer_counters ORDER BY cycles", "2 | 4 | 8 | 8");
    let sandbox = Sandbox::with_capture(&[dump, timers, ("aie_dtrace_ctx_2_run_4.ct", METADATA)]);
    sandbox.check("SELECT code FROM ingest_notes WHERE message LIKE '%aie_dtrace_ctx_2_run_5.ct%'", "script_missing");
    sandbox.check(COUNTERS, "");
}

#[test]
fn the_dumps_of_an_execution_a_moment_earlier_are_skipped() {
    for (form, skipped) in [(Form::DtracePython, 3), (Form::DtraceJson, 1)] {
        let newest = versal(form, &[Load { ifm: 30, ..Load::default() }]);
        let earlier = Capture { seed: 9, ..versal(form, &[Load { ifm: 70, ..Load::default() }]) }.files();
        let earlier = earlier
            .into_iter()
            .map(|(name, text)| (name.replace("_10-00-00-", "_09-59-58-"), text.replace("_10-00-00-", "_09-59-58-")));
        let sandbox = Sandbox::with_files(&earlier.chain(newest.files()).collect::<Vec<_>>());
        sandbox.check("SELECT count(*) FROM source_files WHERE status = 'skipped'", &skipped.to_string());
        sandbox.check("SELECT round(ifm_wait_pct) FROM layer_boundness", "30.0");
        sandbox.check_notes("layers_unnamed | older_files_skipped | timer_segments");
    }
}

#[test]
fn a_json_dump_may_be_saved_again_with_sorted_keys_and_hold_other_things() {
    let mut files = versal(Form::DtraceJson, &[Load { ifm: 70, ..Load::default() }; 3]).files();
    let as_written = Sandbox::with_files(&files).rows(COUNTERS);
    let (_, text) = files.iter_mut().find(|(name, _)| name.starts_with("dtrace_dump")).unwrap();
    let mut dump: serde_json::Value = serde_json::from_str(text).unwrap();
    let probes = dump.as_object_mut().unwrap().values_mut().next().unwrap();
    for (at, other) in
        [json!([1, {"a": 2}]), json!("text"), json!(null), json!(1.5), json!({"mine": [3]})].into_iter().enumerate()
    {
        probes[format!("jprobe:mine{at}")] = other;
    }
    *text = dump.to_string();
    let sandbox = Sandbox::with_files(&files);
    assert_eq!(sandbox.rows(COUNTERS), as_written);
    sandbox.check("SELECT message LIKE '%6 statements%' FROM ingest_notes WHERE code = 'dtrace_ignored'", "true");
}

#[test]
fn an_early_writer_s_channels_are_those_that_its_script_selects_or_unknown() {
    let metadata = r#"
  # COUNTER_METADATA_BEGIN
  # {"0": [{"col": 1, "row": 0, "ch": 0, "dir": "i", "event": "r"}, {"col": 1, "row": 0, "ch": 0, "dir": "i", "event": "s"},
  #        {"col": 1, "row": 0, "ch": 1, "dir": "i", "event": "r"}]}
  # COUNTER_METADATA_END
"#;
    let dump = python(&[(10, [0, 0, 0]), (110, [90, 5, 7])]).replace(METADATA, metadata);
    let files = [("dtrace_dump_ctx_1_run_0.py", dump.as_str()), ("t", &records(&[0, 100]))];
    let watched = "SELECT channel, cycles FROM layer_counters WHERE counter LIKE '%running' ORDER BY 2";
    let sandbox = Sandbox::with_capture(&files);
    sandbox.check(watched, ",7 | ,90");
    sandbox.check("SELECT bound, level FROM layer_boundness", "unknown,");

    // Column 1's first monitor watches master port 5, which is a write, and its second watches no DMA's port.
    let script = format!("begin\n{{\n  write_reg(0x0203ff00, 0x00000225)\n{metadata}}}\n");
    Sandbox::with_capture(&[files[0], files[1], ("aie_dtrace_ctx_1_run_0.ct", &script)])
        .check(watched, ",7 | write1,90");
}
