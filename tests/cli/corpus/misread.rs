//! Small inputs in the shape of real files and public bug reports, which lie beside the corpus with their answers.

use crate::compare::check_gate;
use crate::sandbox::{Sandbox, assert_contains};

const PLACEMENT: &str = "SELECT npu_nodes, cpu_nodes, npu_subgraphs FROM partition_summary ORDER BY run_id";
const LATENCY: &str = "SELECT round(median_us, -1) FROM run_summary ORDER BY timeline";

fn case(paths: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&paths.split(' ').fold("ingest".to_owned(), |line, path| format!("{line} %../cases/{path}")));
    sandbox
}

impl Sandbox {
    #[track_caller]
    fn finds(&self, code: &str, phrases: &[&str]) {
        assert_contains(&self.query(&format!("SELECT * FROM findings WHERE code = '{code}'"), "csv"), phrases);
    }

    #[track_caller]
    fn notes(&self, code: &str, phrases: &[&str]) {
        assert_contains(&self.query(&format!("SELECT * FROM ingest_notes WHERE code = '{code}'"), "csv"), phrases);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn vaiml_reports_place_each_node_where_it_runs() {
    case("vaiml-trace-header").check(PLACEMENT, "3,2,1");
    let sandbox = case("vaiml-fell-back/after vaiml-fell-back/before");
    sandbox.check(PLACEMENT, "14,13,7 | 18,9,9");
    sandbox.check("SELECT count(npu_macs_pct) FROM partition_summary", "0");
    check_gate(&sandbox, "before after", 1, &["moved off the NPU"]);
    case("vaiml-preliminary/dropped").finds("no_npu", &["GOPs threshold"]);
    case("vaiml-preliminary/renamed").check("SELECT format FROM source_files", "preliminary_pass_summary");
}

#[test]
#[ignore = "needs the corpus"]
fn what_the_compiler_did_not_offload_is_found() {
    case("dod-called-cpu").check("SELECT npu_nodes FROM partition_summary", "3");
    case("compile-error-unreported").finds("subgraph_fell_back", &["1 subgraph failed to compile"]);
    case("compile-error-hidden").check(PLACEMENT, "0,3,0");
    case("mostly-cpu-silent").finds("mostly_cpu", &["39 of 40 nodes"]);
}

#[test]
#[ignore = "needs the corpus"]
fn onnx_runtime_profiles_of_other_providers_and_layouts() {
    let sandbox = case("ryzenai-light/npu.json ryzenai-light/cpu.json");
    sandbox.check("SELECT npu_nodes, round(npu_time_pct, 1) FROM partition_summary WHERE run_id = 'npu'", "2,59.8");
    check_gate(&sandbox, "npu cpu", 1, &["moved off the NPU"]);
    case("time-outside-executor").finds("time_outside_nodes", &["68.1%"]);
    case("last-node-fails").check("SELECT count(*), count(*) FILTER (WHERE is_complete) FROM inferences", "8,4");
    case("encoder-and-decoder").check(
        "SELECT count(*), bool_and(is_complete) FROM inferences GROUP BY timeline ORDER BY 1",
        "3,true | 9,true",
    );
    let sandbox = case("dml-no-args");
    sandbox.check(LATENCY, "28580.0");
    sandbox.check("SELECT is_complete, npu_time_pct FROM inferences, partition_summary", "true,");
    case("cuda-graph").check(LATENCY, "500.0");
    case("web-console").check("SELECT count(*) FROM inferences", "5");
}

#[test]
#[ignore = "needs the corpus"]
fn traces_that_lack_their_start_their_zeros_or_any_packet() {
    let sandbox = case("trace-no-start");
    sandbox.check("SELECT cycles FROM inferences", "12309");
    sandbox.check("SELECT sum(cycles) FROM aie_events WHERE slot = 7", "12279");
    sandbox.notes("trace_start_assumed", &["no Start frame"]);
    let sandbox = case("zero-words-removed/stripped.txt");
    sandbox.check("SELECT cycles FROM inferences", "261");
    sandbox.notes("trace_zeros_restored", &["words of zero"]);
    Sandbox::new().fails("ingest %../cases/zero-trace-not-explained", &["only zeros", "no packet arrived"]);
}

#[test]
#[ignore = "needs the corpus"]
fn each_hardware_context_has_its_own_files() {
    let sandbox = case("two-contexts-false-loss");
    sandbox.check(LATENCY, "600.0");
    sandbox.check_notes("files_joined");
    case("two-trace-contexts")
        .check("SELECT DISTINCT timeline, event FROM aie_events ORDER BY 1", "npu,LOCK_STALL | npu:1,MEMORY_STALL");
}

#[test]
#[ignore = "needs the corpus"]
fn advice_on_counters_fits_the_runtime() {
    let reason = "SELECT reason FROM layer_boundness";
    assert_contains(&case("xdp-no-operand-counters").query(reason, "csv"), &["cannot tell input from weights"]);
    assert_contains(&case("xdp-release-branch").query(reason, "csv"), &["vai_6.2", "only DDR bandwidth"]);
    let sandbox = case("flat-ddr-counters");
    sandbox.notes("counters_flat", &["probably not watched"]);
    sandbox.check("SELECT count(*) FROM ddr_bandwidth", "0");
}

#[test]
#[ignore = "needs the corpus"]
fn intel_s_tools() {
    case("npu-shave").check("SELECT round(busy_pct) FROM npu_engines WHERE engine = 'SW'", "90.0");
    case("ov-log-stopped").finds("run_failed", &["never finished"]);
    case("ov-all-zero").notes("layers_untimed", &["no layer ran", "counters were on"]);
    case("ov-groups").check("SELECT value FROM run_properties WHERE key LIKE 'group%median%' ORDER BY 1", "2.0 | 8.0");
    let sandbox = case("ov-pasted-rows");
    sandbox.check("SELECT mean_us FROM layer_stats WHERE mean_us > 0 ORDER BY 1", "250.0 | 4000.0");
    sandbox.check("SELECT format, status FROM source_files", "openvino_console,taken");
    case("vtune-total-row").check("SELECT sum(total_us) FROM gpu_kernels", "4000000.0");
    assert_contains(&case("vtune-waits").ok("report hotspots"), &["poll_gpu", "5.90 s"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_folder_of_captures_is_a_run_for_each() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers --strict");
    sandbox.check("SELECT count(*) FROM runs WHERE run_id LIKE 'yolo%'", "3");
    // It has no compiler's files of its own.
    sandbox.check("SELECT count(*) FROM graph_nodes WHERE run_id = 'yolov8n-wrapped-b'", "0");

    sandbox.ok("ingest %timers/yolov8n-wrapped-b --design %timers/cache-mobilenet-2024 --run mixed");
    sandbox.check("SELECT count(*) FROM graph_nodes WHERE run_id = 'mixed'", "0");
    sandbox.notes("graph_foreign", &["mixed"]);
}

#[test]
#[ignore = "needs the corpus"]
fn advice_for_a_dpu_capture_is_given_once_and_names_no_vaiml_setting() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %timers/yolov8m-clean");
    let report = sandbox.ok("report boundness --format markdown");
    assert!(!report.contains("compute_io_bound"), "{report}");
    assert_contains(&sandbox.ok("report summary"), &["on the NPU"]);
}
