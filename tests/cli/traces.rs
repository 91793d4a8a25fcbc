//! Traces: event names, wake-ups, clipping and alignment. The decoder has tests of its own.

use serde_json::{Value, json};

use crate::generator::trace_encoder::{Interval, packets, segment, text};
use crate::generator::versal::{Form, Load};
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{timers, versal};

/// The trace of one unit, which starts when its timer reads 1000 and stops 1000 cycles later.
fn trace(col: u32, row: u32, kind: u32, intervals: &[Interval]) -> String {
    text(&packets(&[(col, row, kind, segment(1000, intervals, Some(1000)))]))
}

fn config(lists: Value) -> String {
    json!({"EventTraceConfigs": [{"TraceConfig": lists}]}).to_string()
}

fn with_events(events: &str, intervals: &[Interval]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t", trace(1, 2, 0, intervals));
    sandbox.ok(&format!("ingest t --events core={events}"));
    sandbox
}

#[test]
fn a_unit_in_event_pc_mode_gives_program_counters_and_no_intervals() {
    let sandbox = Sandbox::new();
    // The frames are C4 04 01 00 and C4 08 02 00: one slot's bit, and then the counter.
    sandbox.ok("ingest @fixtures/samples/trace-pc");
    sandbox.check("SELECT tile_col, tile_row, slot, pc FROM aie_pc_events ORDER BY sequence", "1,2,0,256 | 1,2,1,512");
    sandbox.check("SELECT count(*) FROM aie_events", "0");
}

#[test]
fn a_stall_is_woken_by_the_latest_burst_within_16_cycles() {
    let stalls = [(0, 1, 100), (0, 110, 200), (0, 210, 300), (0, 395, 410), (0, 900, 1001)];
    let bursts = [(1, 50, 84), (1, 150, 190), (2, 150, 195), (1, 250, 283), (1, 390, 405), (2, 990, 996)];
    let sandbox = with_events("LOCK_STALL,PORT_RUNNING_0,PORT_RUNNING_1", &[&stalls[..], &bursts].concat());
    // Just in time; the later of two; a cycle too early; too short; never seen to end.
    sandbox.check(
        "SELECT woken_by, is_clipped FROM aie_events WHERE slot = 0 ORDER BY start_cycle",
        "PORT_RUNNING_0,false | PORT_RUNNING_1,false | ,false | ,false | ,true",
    );
    // With no config the ports' roles are unknown.
    sandbox.check("SELECT bound, ifm_wait_pct, cycles FROM layer_boundness", "data,,1000.0");
}

#[test]
fn stalls_are_a_union_and_a_partial_set_cannot_show_compute() {
    let intervals = [(0, 1, 101), (1, 51, 151)];
    with_events("MEMORY_STALL,LOCK_STALL", &intervals)
        .check("SELECT bound, stall_cycles, compute_cycles FROM layer_boundness", "unknown,150.0,850.0");
    with_events("23,26,24,25", &intervals).check("SELECT bound, stall_cycles FROM layer_boundness", "compute,150.0");
    with_events("GROUP_STALL", &intervals).check("SELECT bound, stall_cycles FROM layer_boundness", "compute,100.0");
    with_events("GROUP_STALL", &[(0, 1, 501)])
        .check("SELECT bound, stall_cycles FROM layer_boundness", "unknown,500.0");
    assert_contains(&Sandbox::new().run("ingest t --events core=LOCK_STAL").err, &["did you mean LOCK_STALL?"]);
}

#[test]
fn with_no_names_the_slots_are_still_there() {
    let sandbox = Sandbox::with_capture(&[("t", &trace(1, 2, 0, &[(5, 3, 9)]))]);
    sandbox.check("SELECT module, slot, event, start_cycle, cycles, layer FROM aie_events", "core,5,,3,6,trace");
    sandbox.check("SELECT start_timer, cycles, is_stopped FROM aie_segments", "1000,1000,true");
    sandbox.check_notes("clock_assumed | events_unnamed | trace_without_timers");
}

#[test]
fn edge_pulses_become_the_stall_they_stand_for() {
    let memtile = json!({"column": 0, "row": 1, "event_trace_name": "input_channels_stalls", "traced_events": [21, 13, 14, 0, 0, 0, 0, 0],
        "SelTraceConfig": {"s2mm_channels": [3, -1], "s2mm_names": ["", "unused"]}});
    // The writer drops empty strings, and the packets come from the next column.
    let config = config(json!({"MemTileTraceConfig": [memtile]})).replace("\"\",", " ,");
    let pulses = [(2, 10, 11), (1, 20, 21), (2, 50, 51), (1, 990, 991)];
    let sandbox = Sandbox::with_capture(&[
        ("aie_trace_0.txt", &trace(1, 1, 3, &pulses)),
        ("c.json", &config),
        ("aie_trace_1.txt", "\n"),
    ]);
    sandbox.check("SELECT DISTINCT event, channel FROM aie_events", "DMA_S2MM_SEL0_STREAM_STARVATION,s2mm3");
    sandbox.check(
        "SELECT start_cycle, cycles, is_clipped FROM aie_events ORDER BY 1",
        "1,9,true | 20,30,false | 990,11,true",
    );
    sandbox.check_notes("clock_assumed | columns_shifted | generation_assumed | trace_without_timers");
}

#[test]
fn an_ambiguous_column_shift_is_left_to_the_user_and_the_generation_decides_the_names() {
    let shim = |column, event| json!({"column": column, "row": 0, "traced_events": [event], "PortTraceConfig": {"traced_port_ids": [1], "master_str": ["true"]}});
    let config = config(json!({"ShimTraceConfig": [shim(0, 36), shim(1, 78)]}));
    let sandbox = Sandbox::with_capture(&[("t", &trace(5, 0, 4, &[(0, 1, 11)])), ("c.json", &config)]);
    sandbox.check(
        "SELECT event IS NULL, code FROM aie_events, ingest_notes WHERE code LIKE 'config%'",
        "true,config_mismatch",
    );
    let counters = "SELECT channel, counter, cycles, bytes FROM layer_counters";
    sandbox.ok("ingest capture --replace --column-shift 5");
    sandbox.check(counters, "read0,ddr_wait,10,");
    sandbox.ok("ingest capture --replace --column-shift 4 --generation aie2");
    sandbox.check(counters, "write1,running,10,40");
}

#[test]
fn intervals_are_clipped_to_layers_only_when_the_clocks_agree() {
    let sandbox = Sandbox::new();
    // The trace is cut off at cycle 1700, in the second layer, and never reaches the third.
    sandbox.write("c/t", text(&packets(&[(1, 2, 0, segment(1000, &[(0, 50, 150), (0, 450, 700)], None))])));
    let records = |shift: u64| [(0, 1100 + shift), (1, 1500 + shift), (2, 1900 + shift), (3, 2000 + shift)];
    let counters =
        "SELECT layer, cycles, window_cycles FROM layer_counters WHERE counter = 'lock_stall' ORDER BY layer";
    let clipped = "id_1,100,400 | id_2,200,200";

    sandbox.write("c/timers", timers(json!({}), &records(0)));
    sandbox.ok("ingest c --events core=LOCK_STALL");
    sandbox.check(counters, clipped);
    sandbox.check("SELECT layer, start_cycle FROM aie_events ORDER BY 2", ",-50 | id_1,350");

    sandbox.write("c/timers", timers(json!({}), &records(90_000)));
    assert_contains(
        &sandbox.run("ingest c --events core=LOCK_STALL --replace").err,
        &["counters_unaligned", "--trace-offset"],
    );
    sandbox.check(counters, ",350,699");
    sandbox.check("SELECT count(layer), count(inference), count(*) FROM aie_events", "0,0,2");
    sandbox.ok("ingest c --events core=LOCK_STALL --replace --trace-offset 90000");
    sandbox.check(counters, clipped);
}

#[test]
fn a_stream_goes_on_across_files_but_not_across_a_missing_one() {
    let intervals: Vec<Interval> = (1..60).map(|at| (at as usize % 8, at * 10, at * 10 + 3)).collect();
    let words = packets(&[(1, 2, 0, segment(0, &intervals, Some(600)))]);
    let file =
        |inference: u32, words: &[u32]| (format!("aie_trace_ctx_1_run_0_inf_{inference}_strm_0.txt"), text(words));
    let joined = Sandbox::with_files(&[file(9, &words[..16]), file(10, &words[16..])]);
    joined.check("SELECT count(*), sum(cycles), max(start_cycle) FROM aie_events", "59,177,590");
    let apart = Sandbox::with_files(&[file(0, &words[..16]), file(2, &words[16..])]);
    apart.check(
        "SELECT code FROM ingest_notes WHERE code LIKE 'trace%' ORDER BY 1",
        "trace_cut_off | trace_file_missing | trace_no_start | trace_without_timers",
    );
}

#[test]
fn the_traces_of_an_earlier_longer_execution_are_skipped() {
    let newest = versal(Form::Trace, &[Load { ifm: 30, ..Load::default() }]);
    let earlier = crate::generator::versal::Capture { inferences: 5, seed: 9, ..newest.clone() };
    let sandbox = Sandbox::with_files(&[earlier.files(), newest.files()].concat());
    sandbox.check("SELECT count(*) FROM source_files WHERE status = 'skipped'", "2");
    sandbox.check("SELECT count(*), count(layer) FROM aie_events WHERE event = 'LOCK_STALL'", "6,6");
}

#[test]
fn a_small_file_that_stands_for_billions_of_intervals_is_refused() {
    // Eight slots after a gap of one, and then nothing but the longest Repeat.
    let payload = [0xF000_0000, 0, 0xCFF1_FEFE].into_iter().chain(std::iter::repeat_n(0xDBFF_DBFF, 70_000)).collect();
    let sandbox = Sandbox::new();
    sandbox.write("t", text(&packets(&[(1, 2, 0, payload)])));
    sandbox.fails("ingest t", &["too large to decode"]);
}

#[test]
fn a_note_names_the_damaged_file_of_a_stream_and_the_one_after_a_gap() {
    let whole = |start| text(&packets(&[(1, 2, 0, segment(start, &[(0, 1, 100)], Some(1000)))]));
    let (sandbox, last) = (Sandbox::new(), whole(9000));
    let cut: Vec<&str> = last.lines().take(3).collect();
    for (inference, content) in [(0, whole(1000)), (2, whole(5000)), (3, cut.join("\n"))] {
        sandbox.write(&format!("c/aie_trace_ctx_1_run_0_inf_{inference}_strm_0.txt"), content);
    }
    sandbox.ok("ingest c");
    sandbox.check(
        "SELECT code, split_part(file, '_', 8) FROM ingest_notes WHERE code IN ('trace_file_missing', 'trace_short_packet') ORDER BY 1",
        "trace_file_missing,2 | trace_short_packet,3",
    );
}
