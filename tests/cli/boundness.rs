//! The rule, on captures with a bottleneck planted in each layer.

use crate::generator::versal::{Capture, Form, Load};
use crate::sandbox::{Sandbox, assert_close, assert_contains};
use crate::synthetic::{vaiml_file, versal};

/// Each load, its verdict with all four passes, and its verdict with the first alone.
fn cases() -> Vec<(Load, &'static str, &'static str)> {
    let calm = Load { memory: 2, ifm: 3, ddr_wait: [4; 4], running: [20; 4], ..Load::default() };
    vec![
        (Load { ddr_wait: [60; 4], ..calm }, "compute,", "compute,"),
        (Load { memory: 30, ifm: 25, ..calm }, "l1_conflict,", "l1_conflict,"),
        (Load { stream: 30, ..calm }, "stream,", "stream,"),
        (Load { cascade: 30, ..calm }, "cascade,", "cascade,"),
        (Load { ifm: 40, ..calm }, "ifm,L2-L1", "ifm,"),
        (Load { ifm: 40, ddr_wait: [30, 4, 4, 4], ..calm }, "ifm,L3-L2", "ifm,L3-L2"),
        (Load { weights: 40, ddr_wait: [4, 4, 50, 4], ..calm }, "weights,L2-L1", "weights,"),
        (Load { weights: 40, running: [20, 85, 20, 20], ..calm }, "weights,L3-L2", "weights,"),
        (Load { other_lock: 40, ddr_wait: [4, 4, 4, 30], ..calm }, "ofm,L3-L2", "data,"),
        (Load { other_lock: 40, ddr_wait: [4, 30, 4, 4], ..calm }, "data,L3-L2", "data,"),
        (Load { other_lock: 40, ..calm }, "data,", "data,"),
    ]
}

fn merged(form: Form, columns: u32, inferences: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let loads: Vec<Load> = cases().iter().map(|case| case.0).collect();
    Capture { columns, inferences, ..versal(form, &loads) }.write_passes(&sandbox.path("passes"), 2);
    sandbox.ok("ingest passes --merge --run all");
    sandbox
}

#[test]
fn a_flow_with_no_setting_for_counters_is_not_told_to_change_one() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/samples/dispatch @fixtures/samples/dpu @fixtures/samples/vaiml");
    sandbox.check(
        "SELECT run_id, bool_and(setting LIKE 'a trace of%') FROM counter_coverage GROUP BY 1 ORDER BY 1",
        "dispatch,true | dpu,true | vaiml,false",
    );
}

#[test]
fn every_row_of_the_rule_holds_in_every_form_and_size() {
    for (form, columns, inferences) in [(Form::Trace, 3, 2), (Form::DtracePython, 9, 5), (Form::DtraceJson, 1, 1)] {
        let (sandbox, cases) = (merged(form, columns, inferences), cases());
        let expected = cases.iter().map(|case| case.1).chain(cases.iter().map(|case| case.2));
        sandbox.check(
            "SELECT bound, level FROM layer_boundness WHERE run_id IN ('all', 'read_ch0') ORDER BY run_id, ordinal",
            &expected.collect::<Vec<_>>().join(" | "),
        );
        sandbox.check_notes("timer_segments");

        // 42% stalls. Each shim runs 20% of the time in the last column and 10% in the others,
        // moving 8 bytes a cycle at 1250 MHz.
        let layer = &sandbox.rows("SELECT *, stall_cycles / cycles AS s, compute_cycles / cycles AS c FROM layer_boundness WHERE run_id = 'all' AND layer = 'l4'")[0];
        [("stall_pct", 42.0), ("ifm_wait_pct", 40.0), ("weights_wait_pct", 0.0), ("s", 0.42), ("c", 0.58)]
            .iter()
            .for_each(|(name, value)| assert_close(&layer[name], *value, 0.005));
        let channel = &sandbox
            .rows("SELECT * FROM ddr_bandwidth WHERE run_id = 'all' AND layer = 'l4' AND channel = 'write1'")[0];
        assert_close(&channel["gb_per_s"], f64::from(columns + 1), 0.01);
        let nominal_bytes = 0.8 * f64::from(columns + 1) * if inferences == 1 { 444_400.0 } else { 404_000.0 };
        assert_close(&channel["bytes"], nominal_bytes, nominal_bytes * 0.006);
    }
}

#[test]
fn what_is_missing_is_named_and_never_shown_as_zero() {
    let sandbox = merged(Form::DtraceJson, 2, 3);
    let rows = sandbox.rows(
        "SELECT * FROM layer_boundness WHERE layer IN ('l4', 'l7') AND run_id LIKE 'read%' ORDER BY run_id, ordinal",
    );
    let reason = |at: usize| rows[at]["reason"].as_str().unwrap();
    assert_contains(reason(0), &["42%", "40%", "detailed_ddr_read_bandwidth:1", "vitisai_config.json"]);
    assert_contains(reason(2), &["compute_io_bound"]);
    assert_contains(reason(3), &["read1 is busy 85%", "compute_io_bound"]);
    assert_eq!([&rows[2]["bound"], &rows[3]["bound"], &rows[3]["level"]], ["unknown", "data", "L3-L2"]);
    assert!(rows[2]["stall_cycles"].is_null() && rows[2]["compute_cycles"].is_null());

    sandbox.check("SELECT run_id, count(covered_pct), round(min(covered_pct)) FROM counter_coverage WHERE run_id < 'read_ch1' GROUP BY 1 ORDER BY 1", "all,15,100.0 | read_ch0,9,100.0");
    sandbox.check(
        "SELECT cause, layers FROM performance_summary WHERE run_id = 'read_ch0' AND ordinal < 4 ORDER BY ordinal",
        "ifm on L2-L1, | ifm on L3-L2,1 | weights on L2-L1, | weights on L3-L2,",
    );
    sandbox.check(
        "SELECT sum(layers), round(sum(share_pct), 6) FROM performance_summary WHERE run_id = 'all'",
        "11,100.0",
    );
    sandbox.check("SELECT tile_row, round(lock_stall_pct) IS NULL, ifm_wait_pct IS NULL FROM tile_stalls WHERE run_id = 'all' ORDER BY 1", "3,false,true | 4,true,false");
}

#[test]
fn thresholds_can_be_set_on_the_command_line_and_in_sql() {
    let sandbox = merged(Form::DtraceJson, 2, 2);
    let level = "SELECT level FROM layer_boundness WHERE run_id = 'all' AND layer IN ('l5', 'l7') ORDER BY ordinal";
    sandbox.check(&format!("SET vaisql.ddr_wait_pct = 35; {level}"), "L2-L1 | L3-L2");
    let output = sandbox.run_with_input(&["query", "--format", "csv", "--set", "ddr_running_pct=90", level], "");
    assert_eq!(output.out, "level\nL3-L2\nL2-L1\n");
    sandbox.fails("report boundness --set ddr_wait_pct=120", &["from 0 to 100"]);
}

#[test]
fn timers_alone_give_unknown() {
    Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[10]]))])
        .check("SELECT bound, level, cycles, stall_cycles FROM layer_boundness", "unknown,,10.0,");
}

#[test]
fn counters_of_the_warm_up_alone_are_not_blamed_on_the_configuration() {
    let mut files = versal(Form::Trace, &[cases()[4].0]).files();
    // As if the buffer had filled after the first inference.
    files.retain(|(name, _)| !name.contains("_inf_") || name.contains("_inf_0_"));
    let sandbox = Sandbox::with_files(&files);
    sandbox.check(
        "SELECT bound, reason LIKE '%only the warm-up%', reason LIKE '%aie_tile%' FROM layer_boundness",
        "unknown,true,false",
    );
}

#[test]
fn the_totals_are_the_counters_of_the_steady_inferences_added_up() {
    const KEYS: &str = "layer, tile_col, tile_row, channel, counter";
    for form in [Form::Trace, Form::DtraceJson] {
        let sandbox = Sandbox::with_files(&versal(form, &[cases()[1].0, cases()[4].0]).files());
        let added = sandbox.rows(&format!(
            "SELECT {KEYS}, count(*) AS executions, sum(cycles) AS cycles, sum(window_cycles) AS window_cycles, sum(bytes) AS bytes
             FROM layer_counters WHERE inference > 0 GROUP BY {KEYS} ORDER BY {KEYS}"
        ));
        let totals =
            format!("SELECT {KEYS}, executions, cycles, window_cycles, bytes FROM counter_totals ORDER BY {KEYS}");
        assert!(added.len() > 20 && added[0]["executions"] == 2);
        assert_eq!(sandbox.rows(&totals), added);
    }
}
