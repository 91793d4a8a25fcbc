//! Timer files: order, versions, segments, names, and the VAIML and DynamicDispatch flows.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::synthetic::{timers, vaiml, vaiml_file};

const TIMERS: &str = "record_timer_ts.json";
const EXECUTIONS: &str = "SELECT inference, layer, cycles FROM layer_executions ORDER BY execution_id";
const INFERENCES: &str = "SELECT cycles, is_complete, is_warmup FROM inferences ORDER BY inference";

#[test]
fn a_gap_belongs_to_the_later_id_and_unnamed_layers_are_usable() {
    let sandbox = Sandbox::with_capture(&[(TIMERS, &vaiml_file(&[&[10, 20], &[30, 40], &[50]]))]);
    sandbox.check(EXECUTIONS, "0,id_1,10 | 0,id_2,20 | 1,id_1,30 | 1,id_2,40 | 2,id_1,50");
    sandbox.check(INFERENCES, "30,true,true | 70,true,false | 50,false,false");
    sandbox.check("SELECT layer, samples, median_us FROM layer_stats ORDER BY ordinal", "id_1,1,0.03 | id_2,1,0.04");
    sandbox.check_notes("inferences_incomplete | layers_unnamed");
}

#[test]
fn a_wrapped_ring_is_put_in_order_and_has_no_warmup() {
    // Twelve records into seven slots: the last seven survive, and the ring is at slot 5.
    let mut records = vaiml(&[&[1, 2], &[3, 4], &[5, 6], &[7, 8]]).split_off(5);
    records.rotate_right(5);
    let sandbox = Sandbox::with_capture(&[(TIMERS, &timers(json!({"buffer_size": 7 * 12}), &records))]);
    sandbox.check(INFERENCES, "0,false,false | 11,true,false | 15,true,false");
    sandbox.check("SELECT position FROM timer_records WHERE sequence = 0", "5");
    sandbox.check_notes("inferences_cut | layers_unnamed | ring_wrapped");
}

#[test]
fn a_32_bit_counter_is_unwrapped() {
    let header =
        json!({"schema_version": {"major": 1, "minor": 0, "patch": 0}, "cycle_size": null, "buffer_size": null});
    let records = [(0, (1 << 32) - 30), (1, (1 << 32) - 10), (2, 15)];
    let sandbox = Sandbox::with_capture(&[(TIMERS, &timers(header, &records))]);
    sandbox.check(EXECUTIONS, "0,id_1,20 | 0,id_2,25");
    sandbox.check_notes("counter_overflow | layers_unnamed");
}

#[test]
fn an_unexplained_fall_spoils_only_the_inference_that_spans_it() {
    let records = [(0, 100), (1, 110), (0, 200), (1, 5), (0, 300), (1, 330)];
    let sandbox = Sandbox::with_capture(&[(TIMERS, &timers(json!({}), &records))]);
    sandbox.check(EXECUTIONS, "0,id_1,10 | 2,id_1,30");
    sandbox.check("SELECT inference FROM inferences WHERE NOT is_complete", "1");
}

#[test]
fn the_clock_comes_from_the_option_the_header_or_an_assumption() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", timers(json!({"clock_freq_MHz": 1250}), &vaiml(&[&[2500]])));
    sandbox.write("b.json", timers(json!({"clock_freq_MHz": null, "hw_context_name": 12}), &vaiml(&[&[2500]])));
    sandbox.ok("ingest a.json b.json");
    sandbox.ok("ingest b.json --run c --frequency 500");
    sandbox.check(
        "SELECT clock_mhz, clock_source, duration_ns FROM runs JOIN inferences USING (run_id) ORDER BY run_id",
        "1250.0,header,2000 | 1000.0,assumed,2500 | 500.0,option,5000",
    );
    sandbox.check("SELECT run_id FROM ingest_notes WHERE code = 'clock_assumed'", "b");
    sandbox.check("SELECT DISTINCT value FROM run_properties WHERE key = 'hw_context_name'", "12");
}

#[test]
fn segments_are_split_unwrapped_and_cleared_of_repeats() {
    // Four slots each. The first has wrapped, so the writer outputs the second twice.
    let first = [(0, 300), (1, 330), (0, 200), (1, 220)];
    let second = [(0, 103), (1, 113)];
    let header = json!({"schema_version": {"major": 1, "minor": 2, "patch": 0}, "buffer_size": 3 * 4 * 12, "num_buffer_segments": 3});
    let records = [&first[..], &second, &second, &[(0, 104)]].concat();
    let sandbox = Sandbox::with_capture(&[(TIMERS, &timers(header, &records))]);
    sandbox.check(EXECUTIONS, "0,id_1,20 | 1,id_1,30");
    sandbox.check(
        "SELECT segment, count(*), min(cycle) FROM timer_records GROUP BY 1 ORDER BY 1",
        "0,4,200 | 1,2,103 | 2,1,104",
    );
    sandbox.check("SELECT device FROM runs", "VE2");
}

#[test]
fn numbered_files_are_timelines_in_numeric_order() {
    let sandbox = Sandbox::with_capture(&[
        ("record_timer_ts_10.json", &vaiml_file(&[&[30]])),
        ("record_timer_ts_2.json", &vaiml_file(&[&[20]])),
        (TIMERS, &vaiml_file(&[&[10]])),
    ]);
    sandbox.check(
        "SELECT timeline, cycles, execution_id FROM layer_executions ORDER BY 1",
        "npu,10,0 | npu:1,20,1 | npu:2,30,2",
    );
}

#[test]
fn neighbours_with_one_name_are_one_layer_and_others_get_a_suffix() {
    let names = "id,name,op_type\n1,conv,Conv\n2,conv,Conv\n3,add,Add\n4,conv,Conv\n";
    let sandbox = Sandbox::with_capture(&[(TIMERS, &vaiml_file(&[&[1, 2, 4, 8, 16]])), ("layer_names.csv", names)]);
    sandbox.check(EXECUTIONS, "0,conv,3 | 0,add,4 | 0,conv#2,8 | 0,id_5,16");

    sandbox.write("mine.txt", "id;name\n5;tail\n");
    sandbox.ok("ingest capture --names mine.txt --replace");
    sandbox.check("SELECT layer FROM layers WHERE is_named", "tail");
}

fn with_design(timer_entries: serde_json::Value) -> Sandbox {
    let names = json!({"a": {"b": [{"local_layer_id": 7, "user_friendly_name": "conv"}, {"local_layer_id": 8, "user_friendly_name": "gemm"}]}});
    let sandbox = Sandbox::new();
    sandbox.write(TIMERS, vaiml_file(&[&[1, 2, 4]]));
    sandbox.write(
        "resnet/key/vaiml_par_0/0/aie_record_timer.json",
        json!({"any": {"nesting": timer_entries}}).to_string(),
    );
    sandbox.write("resnet/key/vaiml_par_0/0/layer_name_map.json", names.to_string());
    sandbox.ok("ingest record_timer_ts.json --design resnet");
    sandbox
}

#[test]
fn the_design_folder_names_layers_when_there_is_one_reading() {
    let in_a_field = json!([{"n": 1, "layer_id": 7}, {"n": 2, "layer_id": 7}, {"n": 3, "layer_id": 8}]);
    let as_keys = json!({"1": {"layer_id": 7}, "2": {"layer_id": "7"}, "3": {"layer_id": 8}});
    for entries in [in_a_field, as_keys] {
        let sandbox = with_design(entries);
        sandbox.check(EXECUTIONS, "0,conv,3 | 0,gemm,4");
        sandbox.check_notes("names_heuristic");
        sandbox.check("SELECT model FROM runs", "resnet");
    }
}

#[test]
fn an_ambiguous_or_partial_design_names_nothing() {
    let ambiguous =
        json!([{"n": 1, "m": 3, "layer_id": 7}, {"n": 2, "m": 2, "layer_id": 7}, {"n": 3, "m": 1, "layer_id": 8}]);
    let partial = json!([{"n": 1, "layer_id": 7}, {"n": 2, "layer_id": 8}]);
    for entries in [ambiguous, partial] {
        let sandbox = with_design(entries);
        sandbox.check(EXECUTIONS, "0,id_1,1 | 0,id_2,2 | 0,id_3,4");
        sandbox.check_notes("layers_unnamed | map_mismatch");
    }
}

/// Events numbered from 100. A name that begins with `/` ends the scope.
fn dispatch_map(scopes: &[(&str, &str)]) -> String {
    let events = (100..).zip(scopes).map(|(id, (level, name))| {
        let properties = json!([{"name": "shape", "value": "1x8_8x4"}, {"name": "dtype", "value": "bfloat16_uint8"}]);
        json!({"id": id, "type": level, "name": name.trim_start_matches('/'), "op_type": "MatMul", "start": !name.starts_with('/'), "properties": properties})
    });
    json!({"events": events.collect::<Vec<_>>()}).to_string()
}

#[test]
fn dynamic_dispatch_times_the_innermost_scopes_across_subgraphs() {
    let subgraph = [
        ("subgraph", "g"),
        ("pdi_partition", "p"),
        ("layer", "mm"),
        ("layer", "/mm"),
        ("pdi_partition", "/p"),
        ("subgraph", "/g"),
    ];
    // Two whole inferences of twelve records and a cut one, with a record every ten cycles.
    let records: Vec<(u64, u64)> = (0..27).map(|at| (100 + at % 12, 10 + 10 * at)).collect();
    let map = dispatch_map(&[subgraph, subgraph].concat());
    let sandbox = Sandbox::with_capture(&[(TIMERS, &timers(json!({}), &records)), ("renamed.json", &map)]);
    sandbox.check(EXECUTIONS, "0,mm,10 | 0,mm#2,10 | 1,mm,10 | 1,mm#2,10");
    sandbox.check(INFERENCES, "70,true,true | 70,true,false | 20,false,false");
    sandbox.check("SELECT DISTINCT shapes FROM layers", "\"bfloat16[1,8], uint8[8,4]\"");
}

#[test]
fn dynamic_dispatch_at_level_1_has_subgraphs_for_layers() {
    let map = dispatch_map(&[("subgraph", "g"), ("subgraph", "/g")]);
    let sandbox = Sandbox::with_capture(&[
        (TIMERS, &timers(json!({}), &[(100, 5), (101, 12)])),
        ("dd_timestamp_info.json", &map),
    ]);
    sandbox.check(EXECUTIONS, "0,g,7");
    sandbox.check_notes("layers_coarse");
}

#[test]
fn one_extra_record_does_not_condemn_the_other_inferences() {
    let file = crate::synthetic::vaiml_table((0..20).map(|at| vec![100; if at == 7 { 4 } else { 3 }]));
    Sandbox::with_capture(&[("t", &file)]).check("SELECT inferences, median_cycles FROM run_summary", "19,300.0");
}

#[test]
fn two_inferences_that_lost_the_record_between_them_are_left_out() {
    let mut records = vaiml(&[&[100, 200][..]; 8]);
    records.remove(9);
    let sandbox = Sandbox::with_capture(&[("t", &timers(json!({}), &records))]);
    sandbox.check("SELECT inferences, max_us, incomplete_inferences FROM run_summary", "5,0.3,1");
    sandbox.check("SELECT count(*) FROM ingest_notes WHERE code = 'inferences_cut'", "1");
}
