//! VTune's reports and result folders. The answers are those of `vendors/SOURCES.md`.

use super::openvino::{check_each, each_alone};
use crate::sandbox::{Sandbox, assert_contains};

#[test]
#[ignore = "needs the corpus"]
fn every_report_has_its_shape_sum_and_top_row() {
    const RETIRED: &str = "Hardware Event Count:INST_RETIRED.ANY";
    const TOTAL: &str = "Computing Task:Total Time";
    let answers = [
        ("hotspots-fn", "CPU Time", "475,19,19,56142.54968,buildLocalMapCounter,31090.513078"),
        ("hotspots-pkg", "CPU Time", "4,15,15,56142.5497,package_0,30101.698438"),
        ("hw-events-fn", RETIRED, "573,70,70,106948491982740.0,buildLocalMapCounter,38333168316360.0"),
        ("hw-events-pkg", RETIRED, "4,110,110,106948491982740.0,package_0,47254137811560.0"),
        ("cpu-top-down/vtune", "CPU Time:Self", "63,3,3,0.168572,alloc::vec::Vec<u8>::truncate<u8>,0.03058"),
        ("gpu-mtl-cl-gemm/host_api", "Task Time", "12,11,9,0.619231,clFinish,0.298401"),
        ("gpu-mtl-gaussian/device_metrics", TOTAL, "5,39,39,1.112048,Fan2,1.070996"),
        ("gpu-mtl-ze-gemm/device_timing", TOTAL, "5,41,39,0.301035,GEMM,0.251456"),
    ];
    let folder = |file: &str| if file.contains('/') { "" } else { "cpu-memory-access/grappolo-friendster-t192-dram-" };
    let sandbox = each_alone(answers.map(|(file, ..)| format!("vtune/{}{file}.csv", folder(file))));
    let wanted: Vec<String> =
        answers.iter().enumerate().map(|(at, (_, metric, _))| format!("('r{at:02}', '{metric}')")).collect();
    let sql = format!(
        "SELECT m.run_id, row_count, column_count, count(DISTINCT metric) + 1,
                CASE WHEN max(value) FILTER (WHERE metric = wanted) > 1e9 THEN sum(value) FILTER (WHERE metric = wanted)
                     ELSE round(sum(value) FILTER (WHERE metric = wanted), 6) END AS total,
                first_value(name ORDER BY value DESC NULLS LAST) FILTER (WHERE metric = wanted), max(value) FILTER (WHERE metric = wanted)
         FROM (VALUES {}) w(run_id, wanted) JOIN vtune_metrics m USING (run_id) JOIN vtune_tables USING (run_id)
         GROUP BY m.run_id, row_count, column_count ORDER BY m.run_id",
        wanted.join(", ")
    );
    check_each(&sandbox, &sql, answers.map(|(.., answer)| answer));
    sandbox.check_notes("");
    sandbox.check(
        "SELECT timeline, round(sum(mean_us)) FROM layer_stats GROUP BY run_id, timeline ORDER BY run_id",
        "cpu,56142549680.0 | cpu,168572.0 | api,619231.0 | gpu,1112048.0 | gpu,301035.0",
    );
    sandbox.check("SELECT depth FROM vtune_rows WHERE name = 'std::panicking::try::do_call<closure,i32>'", "8");
    // The copy has two rows: (0.6 × 0.031675 + 40.2 × 0.017110) / 0.048785 is 14.49.
    sandbox.check(
        "SELECT calls, round(active_pct, 2), round(l3_read_gb_per_s, 1) FROM gpu_kernels WHERE run_id = 'r07' ORDER BY total_us DESC LIMIT 2",
        "128,47.9,49.3 | 384,14.49,63.1",
    );
    assert_contains(&sandbox.ok("report gpu --run r06"), &["Fan2", "72.8%", "L3 reads 157.71", "Memory reads 6.27"]);
    assert_contains(&sandbox.ok("report hotspots --run r00"), &["buildLocalMapCounter", "55.4%"]);
    sandbox.fails(
        "ingest %vendors/vtune/cpu-top-down/end-before-header.csv",
        &["before any header", "Column filter is ON"],
    );
}

#[test]
#[ignore = "needs the corpus"]
fn summaries_keep_their_figures_and_tables() {
    let files = [
        "cpu-summary-tsv/vtune_summary.csv",
        "gpu-hotspots-summary/console.txt",
        "gpu-offload-summary/console.txt",
        "npu-exploration-summary/console.txt",
    ];
    let sandbox = each_alone(files.map(|file| format!("vtune/{file}")));
    check_each(
        &sandbox,
        "SELECT run_id, value FROM vtune_metrics
         WHERE metric IN ('Elapsed Time', 'GPU Time', 'GPU Time, % of Elapsed time', 'NPU DDR Data Transferred')
            OR (run_id, metric) IN (('r00', 'Logical CPU Count'), ('r01', 'XVE Array Stalled/Idle'))
         ORDER BY run_id, metric",
        ["0.620616 / 40.0", "70.963 / 67.423 / 83.3", "69.411 / 67.139 / 96.7", "68.938 / 1100000000000.0"],
    );
    check_each(
        &sandbox,
        "SELECT run_id, grouped_by, row_count FROM vtune_tables ORDER BY run_id, table_id",
        [
            "Function,0",
            "Computing Task,0 / Computing Task,0",
            "GPU Engine,1 / Function,6 / Host Task,6 / Computing Task,3",
            "Device,1 / Computing Task (NPU),2 / Task Type,5",
        ],
    );
    sandbox.check("SELECT max(total_us) FROM gpu_kernels", "65881000.0");
    sandbox.check("SELECT total_ns, calls FROM vtune_rows WHERE name = 'zeAppendGraphExecute'", "110736000000,69689");
    assert_contains(&sandbox.ok("report metrics --run r03"), &["Intel(R) AI Boost", "1.1 TB"]);
    // Empty tables of flagged kernels are healthy.
    sandbox.check("SELECT code FROM findings", "");
}

#[test]
#[ignore = "needs the corpus"]
fn result_folders_say_why_a_view_is_empty_and_raise_no_false_alarm() {
    let sandbox = Sandbox::new();
    let sets = ["gpu-hotspots-ok", "gpu-no-permission", "no-gpu", "paused"];
    sandbox.ok(&format!("ingest %vendors/vtune/resultdir-{}", sets.join(" %vendors/vtune/resultdir-")));
    let settings =
        |filter: &str| format!("SELECT run_id, text FROM vtune_metrics WHERE {filter} ORDER BY run_id, metric");
    check_each(
        &sandbox,
        &settings("metric IN ('at', 'product') OR (metric = 'targetType' AND file LIKE '%collection.cfg')"),
        [
            "gh / Intel® VTune™ Profiler 2023.0.0 / launch",
            "ps / Intel® VTune™ Profiler 2025.0.1 / launch",
            "hs / Intel® VTune™ Profiler 2023.1.0 pre-release / launch",
            "hs / Intel® VTune™ Profiler 2022.0.0 / launch",
        ],
    );
    check_each(
        &sandbox,
        &settings("metric IN ('areGpuHardwareMetricsAvailableList', 'collectGpuOpenCl', 'isGpuBusynessAvailable')"),
        [
            "0:0:2.0|true; / 0:0:2.0|true / \"i915TracepointsConfigOff,notAccessible\"",
            "0:0:2.0|InsufficientPermissions; / 0:0:2.0|false / \"i915TracepointsConfigOff,notAccessible\"",
            " / unsupportedHardware",
            " / unsupportedHardware",
        ],
    );
    sandbox.check(
        "SELECT count(*) FROM vtune_metrics WHERE file LIKE '%context_values.cfg' GROUP BY run_id ORDER BY run_id",
        "419 | 370 | 358 | 354",
    );
    check_each(
        &sandbox,
        "SELECT run_id, severity_code, count(*) FROM vtune_messages GROUP BY 1, 2 ORDER BY 1, 2",
        ["1,3 / 2,34 / 16,11", "1,5 / 16,11", "1,3 / 2,10 / 16,11", "1,6 / 2,3 / 16,11"],
    );
    sandbox.check(
        "SELECT substr(run_id, 11), code FROM findings ORDER BY run_id, rank",
        "gpu-no-permission,gpu_no_permission | gpu-no-permission,gpu_tracing_off | no-gpu,gpu_unsupported | paused,gpu_unsupported",
    );
}
