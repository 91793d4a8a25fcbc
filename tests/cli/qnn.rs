//! Synthetic QNN profiles, and setting them beside another vendor's.

use crate::samples::{ingested, text};
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{event, profile, session};

const CSV: &str = "qnn-csv/qnn_profile.csv";
const LAYERS: &str = "SELECT median_cycles, median_us FROM layer_stats ORDER BY ordinal";
/// The two steady calls do 20,000 cycles in 200 µs.
const STEADY: &str = "1000.0,10.0 | 15500.0,155.0 | 3500.0,35.0";

#[test]
fn cycles_stay_cycles_and_names_lead_to_nodes() {
    let sandbox = ingested(&["qnn-csv"]);
    sandbox.check(LAYERS, STEADY);
    sandbox.check("SELECT median_us, median_cycles, warmup_us FROM run_summary", "1050.0,20000.0,3000.0");
    sandbox.check(
        "SELECT op_type, kernel, origins, block FROM layers WHERE ordinal > 0 ORDER BY ordinal",
        "Conv2d,OpId_17,/body/Conv,/body | ElementWiseAdd,OpId_21,/head/Add_1,/head",
    );
    sandbox.check(
        "SELECT mean_us FROM host_stats WHERE stage = 'inference' ORDER BY 1",
        "50.0 | 100.0 | 100.0 | 200.0 | 600.0",
    );
    sandbox.check("SELECT count(*) FROM layer_boundness", "0");
    sandbox.check("SELECT count(level_cycles) FROM history_levels", "0");
    assert_contains(&sandbox.ok("report hexagon"), &["95.0%", "HVX"]);
    assert_contains(&sandbox.ok("report findings"), &["81% of QNN's call", "round trip"]);
}

#[test]
fn a_spreadsheet_s_copy_and_the_column_of_sources_give_the_same_times() {
    let csv = text(CSV);
    let quoted = String::from_iter(csv.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))));
    for saved in [
        csv.replace(',', ";").replace("000;", ".000;"),
        csv.replace(',', "\t").to_lowercase(),
        quoted,
        csv.replace("Add_1", "Add,1"),
    ] {
        Sandbox::with_capture(&[("p.csv", &saved)]).check(LAYERS, STEADY);
    }
    let listed = csv
        .replace('\n', ",\n")
        .replace("Identifier,", "Identifier,ONNX Source Ops")
        .replace("17 (cycles),", "17 (cycles),a;b");
    let sandbox = Sandbox::with_capture(&[("p.csv", &listed)]);
    sandbox.check(LAYERS, STEADY);
    sandbox.check("SELECT node FROM layer_nodes WHERE layer LIKE '%Conv%' ORDER BY 1", "a | b");
}

#[test]
fn appended_sessions_and_partitions_are_never_pooled() {
    let csv = text(CSV);
    let (rows, calls) = (csv.split_once('\n').unwrap().1, csv.split_once("(finalize) time\n").unwrap().1);
    let sandbox = Sandbox::with_capture(&[(
        "p.csv",
        &format!("{csv}{}{rows}0,BACKEND,5,US,BACKEND,ROOT,RPC (execute) time\n0,NO", calls.replace("body", "tail")),
    )]);
    sandbox.check("SELECT timeline, total_inferences FROM run_summary ORDER BY 1", "npu,3 | npu:1,3 | npu:2,3");
    sandbox.check_notes("file_cut_off | runs_joined | times_apportioned");
}

#[test]
fn a_profile_and_a_csv_make_one_run() {
    let fused = r#""op_name" : "QNN_7_1","provider" : "QNNExecutionProvider""#;
    let call = |at: i64| {
        [
            event("Node", "QNNExecutionProvider_QNN_7_1_0_kernel_time", 1, at, 1200, fused),
            session("model_run", 1, at, 1250),
        ]
    };
    let host = profile(&[0, 2000, 4000].map(call).concat());
    let sandbox = Sandbox::with_capture(&[("ort.json", &host)]);
    assert_contains(&sandbox.ok("report findings"), &["QNN calls take 1.20 ms", "profiling_file_path"]);
    let sandbox = Sandbox::with_capture(&[("ort.json", &host), ("qnn.csv", &text(CSV))]);
    sandbox.check("SELECT timeline, median_us FROM run_summary ORDER BY 1", "host,1250.0 | npu,1050.0");
    sandbox.check("SELECT timeline FROM main_timelines", "host");
}

#[test]
fn a_binary_log_names_the_viewer() {
    let sandbox = Sandbox::new();
    sandbox.write("out/qnn-profiling-data_0.log", [7, 0, 0, 200]);
    sandbox.fails("ingest out", &["qnn-profile-viewer"]);
}

#[test]
fn another_vendor_s_run_is_set_beside_it_and_never_judged() {
    let sandbox = ingested(&["qnn-csv", "trtexec", "vaitrace-csv"]);
    sandbox.check(
        "SELECT block, base_cycles, base_share_pct, candidate_us FROM compare_devices('qnn-csv', 'trtexec') WHERE block <> '/(rest)'",
        "/body,15500.0,77.5,70.0 | /head,3500.0,17.5,30.0",
    );
    assert_contains(
        &sandbox.ok("compare qnn-csv trtexec"),
        &["no verdict", "1.05 ms (QNN's call", "85.00 µs (the engine, with any copies"],
    );
    // Both of these have a timeline named npu, with samples.
    sandbox.check("SELECT count(*) FROM compare_total('qnn-csv', 'vaitrace-csv')", "0");
    sandbox.check("SELECT DISTINCT outcome FROM compare_gate('qnn-csv', 'vaitrace-csv')", "undecided");
    sandbox.check("SELECT count(*) FROM compare_tools('trtexec', 'trtexec')", "0");
}

#[test]
fn partitions_that_run_in_turn_add_up_and_the_newest_session_leads() {
    let csv = text(CSV);
    let (head, calls) = csv.split_at(csv.find("0,BACKEND,2950").unwrap());
    let twice = String::from_iter(
        calls.split_inclusive("QNN (execute) time\n").map(|call| call.to_owned() + &call.replace("body", "tail")),
    );
    let sandbox = Sandbox::with_capture(&[("p.csv", &format!("{head}{twice}"))]);
    sandbox.check("SELECT timeline, median_us, median_cycles FROM run_summary", "npu,2100.0,40000.0");

    sandbox.write("once.csv", &csv);
    sandbox.write("again.csv", csv.clone() + &csv.split_once('\n').unwrap().1.replace(",1100,", ",1300,"));
    sandbox.ok("ingest once.csv again.csv");
    sandbox.check("SELECT median_us FROM main_timelines WHERE run_id = 'again'", "1150.0");
    sandbox.check(
        "SELECT DISTINCT outcome, reason LIKE '%appended%' FROM compare_gate('once', 'again')",
        "undecided,true",
    );
}

#[test]
fn the_viewer_s_averages_are_averages() {
    let rows = [
        "NetRun: 910 us",
        "Backend (Accelerator (execute) time (cycles)): 400 cycles",
        "  a:OpId_9 (cycles): 400  cycles",
        "Backend (Accelerator (execute) time): 80 us",
        "Backend (QNN (execute) time): 900 us",
    ]
    .join("\n  ");
    let text = format!(
        "Execute Stats (Average):\n---\nGraph 0 (net):\n  {rows}\n\nExecute Stats (Min):\n  {}\n",
        rows.replace("900", "700")
    );
    let sandbox = Sandbox::with_capture(&[("v.txt", &text)]);
    sandbox.check("SELECT basis, mean_us, layer_sum_us FROM run_summary", "average,900.0,80.0");
    sandbox.check("SELECT layer, cycles FROM layer_executions", "a,400");
}
