//! OpenVINO reports and Intel NPU task traces. The answers are those of `vendors/SOURCES.md`.

use crate::sandbox::{Sandbox, assert_contains};

/// Each file becomes a run that is named after its place in the list.
pub(super) fn each_alone(files: impl IntoIterator<Item = String>) -> Sandbox {
    let sandbox = Sandbox::new();
    let copy = |(at, file): (usize, String)| {
        sandbox.write(&format!("r{at:02}"), std::fs::read(super::path(&format!("vendors/{file}"))).unwrap());
        format!("r{at:02}")
    };
    sandbox.ok(&format!("ingest {}", files.into_iter().enumerate().map(copy).collect::<Vec<_>>().join(" ")));
    sandbox
}

/// The query's first column is `run_id`, which is left out.
#[track_caller]
pub(super) fn check_each<'a>(sandbox: &Sandbox, sql: &str, answers: impl IntoIterator<Item = &'a str>) {
    let rows = sandbox.query(sql, "csv");
    let rows: Vec<(&str, &str)> = rows.lines().skip(1).filter_map(|line| line.split_once(',')).collect();
    let per_run =
        rows.chunk_by(|a, b| a.0 == b.0).map(|rows| rows.iter().map(|row| row.1).collect::<Vec<_>>().join(" / "));
    assert_eq!(per_run.collect::<Vec<_>>(), Vec::from_iter(answers));
}

#[test]
#[ignore = "needs the corpus"]
fn every_counter_file_has_its_rows_sum_and_top_layer() {
    const EXPAND: &str = "/backbone/block1/expand/Conv";
    let answers = [
        (
            "openvino/cpp-cpu-resnet50/benchmark_detailed_counters_report.csv",
            "127,58,123231,/layer4/layer4.0/conv2/Conv/WithoutBiases,3463",
        ),
        (
            "openvino/py2019-myriad-resnet50/tf_resnet50_imagenet_224_224_6.97G_avg_cnt_rep.csv",
            "132,91,45500,resnet_v1_50/conv1/Conv2D,1777",
        ),
        ("openvino/py2019-myriad-small/benchmark_average_counters_report.csv", "23,15,314,<Extra>,73"),
        (
            "openvino/py2021-cpu-yolov3tiny/benchmark_average_counters_report.csv",
            "95,65,35635,detector/yolo-v3-tiny/Conv_6/BatchNorm/FusedBatchNorm/variance/Fused_Add_,9370",
        ),
        ("generated/py-2023.3.0-detailed/benchmark_detailed_counters_report.csv", "16,11,1337,EXPAND,593"),
        ("generated/py-2024.6.0-average/benchmark_average_counters_report.csv", "17,10,1575,EXPAND,449"),
        ("generated/py-2026.5.1-average/benchmark_average_counters_report.csv", "17,12,1438,EXPAND,574"),
        (
            "generated/py-2026.5.1-detailed/benchmark_detailed_counters_report.csv",
            "17,10,1748,EXPAND,577 / 17,12,24132,/stem/conv/Conv/WithoutBiases,6712",
        ),
        ("generated/py-2026.5.1-oddnames/benchmark_average_counters_report.csv", "17,12,1748,卷积 layer,672"),
        ("generated/py-2026.5.1-sorted/benchmark_detailed_counters_report.csv", "17,12,1494,EXPAND,437"),
        ("generated/py-2026.5.1-sorted/benchmark_sorted_report.csv", "17,12,1494,EXPAND,437"),
    ];
    let sandbox = each_alone(answers.map(|(file, _)| file.to_owned()));
    let expected = answers.map(|(_, answer)| answer.replace("EXPAND", EXPAND));
    let sql = "SELECT run_id, count(*), count(*) FILTER (WHERE status = 'EXECUTED') AS executed, sum(real_ns) / 1000,
                      first_value(layer ORDER BY real_ns DESC), max(real_ns) / 1000
               FROM openvino_counters GROUP BY run_id, request ORDER BY run_id, request";
    check_each(&sandbox, sql, expected.iter().map(String::as_str));
    // No stated total differs, and the two requests are averaged.
    sandbox.check_notes("");
    sandbox.check(
        "SELECT round(sum(mean_us)), max(samples), count(median_us) FROM layer_stats WHERE run_id = 'r07'",
        "12940.0,0,0",
    );
    sandbox.check("SELECT device FROM runs WHERE run_id < 'r04' ORDER BY run_id", "CPU | MYRIAD | MYRIAD | CPU");
    sandbox.check("SELECT mean_us FROM layer_stats WHERE run_id = 'r08' AND layer = 'Total'", "35.0");
}

#[test]
#[ignore = "needs the corpus"]
fn json_counters_graphs_and_console_tables_have_their_rows() {
    let answers = [
        ("average-json/benchmark_average_counters_report.json", "1,0"),
        ("detailed-json/benchmark_detailed_counters_report.json", "17,5314 / 17,1575"),
        ("sorted-json/benchmark_detailed_counters_report.json", "17,1876"),
        ("sorted-json/benchmark_sorted_report.json", "12,1876"),
        ("detailed/exec_graph.xml", "26,1748"),
        ("nocounters/exec_graph.xml", "26,1177"),
        ("oddnames/exec_graph.xml", "26,1776"),
        ("../py-2023.3.0-detailed/exec_graph.xml", "22,1337"),
        ("../py-2023.3.0-detailed/console.log", "16,1337"),
        ("../py-2024.6.0-average/console.log", "17,1575"),
        ("detailed/console.log", "17,1748 / 17,24132"),
        ("oddnames/console.log", "17,1748"),
        ("sorted/console.log", "17,1494"),
        ("sorted-json/console.log", "12,1876"),
    ];
    let path = |file: &str| {
        format!("generated/{}", file.strip_prefix("../").map_or(format!("py-2026.5.1-{file}"), str::to_owned))
    };
    let sandbox = each_alone(answers.map(|(file, _)| path(file)));
    let sql = "SELECT run_id, count(*), sum(real_ns) / 1000 FROM openvino_counters GROUP BY run_id, request ORDER BY run_id, request";
    check_each(&sandbox, sql, answers.map(|(_, answer)| answer));
    sandbox.check("SELECT count(*) FROM layer_edges GROUP BY run_id ORDER BY run_id", "26 | 26 | 26 | 22");
    sandbox.check("SELECT code FROM ingest_notes WHERE run_id = 'r00'", "counters_incomplete");
    sandbox
        .check("SELECT node FROM layer_nodes WHERE run_id = 'r06' AND layer LIKE 'pool%'", r#""pool, ""2x2"" <max>""#);
}

#[test]
#[ignore = "needs the corpus"]
fn reports_and_consoles_give_the_latency_and_the_throughput() {
    let answers = [
        ("2023.3.0-detailed", "CPU,1080.0,389.02"),
        ("2024.6.0-average", "CPU,2750.0,313.01"),
        ("2026.5.1-average", "CPU,1900.0,662.17"),
        ("2026.5.1-average-json", "CPU,2810.0,360.22"),
        ("2026.5.1-detailed", "CPU,980.0,720.93"),
        ("2026.5.1-detailed-json", "CPU,1260.0,528.11"),
        ("2026.5.1-nocounters", "CPU,960.0,556.59"),
        ("2026.5.1-npu-missing", "NPU,,"),
        // It reports the 90th percentile, which is no median.
        ("2026.5.1-oddnames", "CPU,,371.7"),
        ("2026.5.1-sorted", "CPU,2350.0,379.11"),
        ("2026.5.1-sorted-json", "CPU,1140.0,450.97"),
    ];
    let sql = "SELECT run_id, device, median_us, frames_per_s FROM run_summary ORDER BY run_id, timeline";
    let report = |set: &str| {
        format!("generated/py-{set}/benchmark_report.{}", if set.ends_with("json") { "json" } else { "csv" })
    };
    let reports = each_alone(answers.map(|(set, _)| report(set)));
    check_each(&reports, sql, answers.map(|(_, answer)| answer));
    reports.check("SELECT value FROM run_properties WHERE key = 'latency (90 percentile) (ms)'", "5.30");
    let consoles = each_alone(answers.map(|(set, _)| format!("generated/py-{set}/console.log")));
    check_each(&consoles, sql, answers.map(|(_, answer)| answer));
    consoles
        .check("SELECT run_id FROM run_summary WHERE layer_sum_us IS NULL ORDER BY 1", "r02 | r03 | r05 | r06 | r07");
    for sandbox in [reports, consoles] {
        let failure = "SELECT run_id FROM findings WHERE code = 'run_failed' AND evidence LIKE '%: Exception from src/inference/src/cpp/core.cpp:117:%cross compilation.'";
        sandbox.check(failure, "r07");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_files_of_a_folder_are_paired_unless_they_contradict_each_other() {
    let sandbox = Sandbox::new();
    let sets = ["cpp-cpu-resnet50", "py2019-myriad-small", "py2021-cpu-yolov3tiny", "py2024-console-cpu-gpu-npu"];
    sandbox.ok(&format!(
        "ingest %vendors/openvino/{} %vendors/generated/py-2026.5.1-sorted",
        sets.join(" %vendors/openvino/")
    ));
    check_each(
        &sandbox,
        "SELECT run_id, device, median_us, layer_sum_us, frames_per_s FROM run_summary ORDER BY run_id, timeline",
        [
            "CPU,129497.4,123231.0,40.49752",
            "CPU,2350.0,1494.0,379.11",
            "MYRIAD,1620.0,314.0,618.94",
            "CPU,,35635.0, / MYRIAD,,,",
            "CPU,20760.0,,166.09 / GPU.0,10730.0,,356.54 / NPU.3720,42830.0,,92.51",
        ],
    );
    assert_contains(
        &sandbox.ok("report findings --run py2021-cpu-yolov3tiny --format json"),
        &["run_failed", "AssertionFailed: checkStrides(child->desc(), parent->strides(), child->requiredStrides())"],
    );
}

#[test]
#[ignore = "needs the corpus"]
fn two_reports_compare_with_changes_and_too_few_samples() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest %vendors/generated/py-2026.5.1-average %vendors/generated/py-2026.5.1-sorted");
    let compared = "compare('py-2026.5.1-average', 'py-2026.5.1-sorted')";
    sandbox
        .check(&format!("SELECT verdict, count(*), count(p_value) FROM {compared} GROUP BY 1"), "too_few_samples,12,0");
    // 0.437 / 0.574.
    sandbox.check(
        &format!("SELECT base_us, candidate_us, round(change_pct, 1) FROM {compared} WHERE layer LIKE '%expand/Conv'"),
        "574.0,437.0,-23.9",
    );
    let gate = sandbox.run("compare previous latest --fail-on-regression");
    assert_eq!(gate.status, 2);
    assert_contains(&(gate.out + &gate.err), &["1.90 ms → 2.35 ms", "one average per capture"]);
}

#[test]
#[ignore = "needs the corpus"]
fn task_traces_agree_with_their_own_statistics() {
    let sets = ["npu37xx-mvn-verbose", "npu37xx", "npu40xx-verbose", "npu40xx"];
    let sandbox = each_alone(sets.map(|set| format!("openvino/{set}/profiling.json")));
    sandbox.check_notes("");
    check_each(
        &sandbox,
        "SELECT run_id, engine, count(*), sum(duration_ns) FROM npu_tasks GROUP BY run_id, engine, is_variant ORDER BY run_id, engine, is_variant",
        [
            "DMA,16,7753 / SW,28,115844",
            "DMA,30,32669 / DPU,10,61854 / SW,8,47079",
            "DPU,30,46219 / DPU,36,46278 / SW,12,116245",
            "DPU,30,46219 / SW,12,116245",
        ],
    );
    check_each(
        &sandbox,
        "SELECT s.run_id, count(*), round(sum(s.mean_us), 3), first_value(layer ORDER BY s.mean_us DESC), max(s.mean_us), max(t.median_us), max(clock_mhz)
         FROM layer_stats s JOIN run_summary t USING (run_id) JOIN runs USING (run_id) GROUP BY s.run_id ORDER BY s.run_id",
        [
            "8,57.263,converted_to_f16,19.531,61.432,1300.0",
            "5,127.945,conv1/WithoutBiases,42.583,85.703,1300.0",
            "4,47.084,relu2,32.544,47.132,1850.0",
            "4,47.084,relu2,32.544,47.132,1850.0",
        ],
    );
    // The compiler's own unions and overlaps.
    let engines = sandbox.rows("SELECT * FROM npu_engines");
    for (at, set) in sets.iter().enumerate() {
        let stated = &super::read_json(&format!("vendors/openvino/{set}/profiling.json"))["taskStatistics"];
        for (key, engine, column) in [
            ("DMA duration", "DMA", "busy_us"),
            ("DPU duration", "DPU", "busy_us"),
            ("SW duration", "SW", "busy_us"),
            ("all tasks union", "any", "busy_us"),
            ("DMA-DPU overlap", "DMA", "with_dpu_us"),
            ("DMA-SW overlap", "SW", "with_dma_us"),
            ("SW-DPU overlap", "DPU", "with_sw_us"),
            ("DMA duration without overlaps", "DMA", "alone_us"),
            ("Sum of SW task durations", "SW", "task_us"),
        ] {
            let row = engines.iter().find(|row| row["run_id"] == format!("r{at:02}") && row["engine"] == engine);
            let own = row.and_then(|row| row[column].as_f64()).unwrap_or(0.0);
            assert!((own - stated[key].as_f64().unwrap()).abs() < 1e-6, "{set}: {key} is {own}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_text_form_agrees_with_the_json_form() {
    let sandbox = each_alone(
        ["npu37xx/profiling.txt", "npu40xx/profiling.txt", "npu37xx/profiling.json"]
            .map(|file| format!("openvino/{file}")),
    );
    sandbox.check_notes("");
    // Each task is rounded to 10 ns, so a sum is good to about a tenth of a microsecond.
    check_each(
        &sandbox,
        "SELECT e.run_id, tasks, abs(task_us - CASE tasks WHEN 48 THEN 141.60 ELSE 162.46 END) < 0.1, round(median_us, 1), (SELECT count(*) FROM layers l WHERE l.run_id = e.run_id)
         FROM npu_engines e JOIN run_summary USING (run_id) WHERE engine = 'any' AND e.run_id < 'r02' ORDER BY 1",
        ["48,true,85.7,5", "42,true,47.1,4"],
    );
    sandbox.check(
        "SELECT count(*), max(abs(change_us)) < 0.015 FROM compare('r00', 'r02') WHERE matched_by IS NOT NULL",
        "5,true",
    );
}
