//! vaitrace, QNN, TensorRT, and other providers of ONNX Runtime. The answers were worked out from the raw files.

use crate::sandbox::{Sandbox, assert_close, assert_contains};

/// Each row's cells are within a share of the numbers that a line of `answers` has, or NULL for `-`.
#[track_caller]
fn check_near(sandbox: &Sandbox, sql: &str, answers: &str, share: f64) {
    let found = sandbox.query(sql, "csv");
    assert_eq!(found.lines().count() - 1, answers.trim().lines().count(), "{found}");
    for (row, answer) in found.lines().skip(1).zip(answers.trim().lines()) {
        assert_eq!(row.split(',').count(), answer.split_whitespace().count(), "{row}");
        for (cell, expected) in row.split(',').zip(answer.split_whitespace()) {
            match (cell.parse::<f64>(), expected.parse::<f64>()) {
                (Ok(number), Ok(expected)) => {
                    assert!((number - expected).abs() <= share * expected, "{row} is not {answer}")
                }
                _ => assert_eq!(cell, expected.trim_matches('-'), "{row}"),
            }
        }
    }
}

/// The runs are named `r10`, `r11` and so on.
fn each(folder: &str, paths: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    (10..)
        .zip(paths.split_whitespace())
        .for_each(|(at, path)| _ = sandbox.ok(&format!("ingest %{folder}/{path} --run r{at}")));
    sandbox
}

#[test]
#[ignore = "needs the corpus"]
fn vaitrace_s_rows_are_in_true_units_and_cores_are_averaged() {
    let sandbox = each("vaitrace", "fp-1core fp-3cores hyper-1lane hyper-3cores");
    let rows = "SELECT right(core, 1) AS core, right(name, 2) AS ends, hardware_ns / 1000 AS hw, software_ns / 1000 AS sw, macs, bytes, efficiency_pct
                FROM dpu_times WHERE NOT is_function ORDER BY run_id, 1, 2";
    let answers = "
        1 11 4103 4477 2256000000 6917456 89.5
        1 11 4298 5734 2256000000 6917456 85.4
        2 11 4347 5780 2256000000 6917456 84.5
        3 11 4776 6430 2256000000 6917456 76.9
        1 33 33508 35845 19877500000 22876783 96.6
        2 35 828 975 137500000 4980736 27.1
        3 41 720 847 88000000 3254780 19.9
        1 33 33560 36368 19877500000 22876783 96.4
        1 35 760 1102 137500000 4980736 29.5
        1 41 621 1375 88000000 3254780 23.1
        2 33 33616 36252 19877500000 22876783 96.2
        2 35 997 1518 137500000 4980736 22.5
        2 41 727 1553 88000000 3254780 19.7
        3 33 34080 36790 19877500000 22876783 94.9
        3 35 2152 2741 137500000 4980736 10.4
        3 41 885 1665 88000000 3254780 16.2";
    check_near(&sandbox, rows, answers, 1e-6);
    let whole = "SELECT layer_sum_us, 2 * peak_gmacs FROM run_summary JOIN run_devices USING (run_id) ORDER BY run_id";
    check_near(&sandbox, whole, "4103 1229 \n 4474 1229 \n 35056 1228 \n 35799 1229", 6e-4);
    let rates = "SELECT 2 * gmacs_per_s, bytes / median_us * 1e6 / 1048576, of_roofline_pct FROM efficiency WHERE run_id IN ('r10', 'r12') ORDER BY run_id, layer";
    check_near(
        &sandbox,
        rates,
        "1099.7 1607.8 89.5 \n 1186.4 651.1 96.6 \n 332.1 5736.7 27.1 \n 244.4 4311.1 19.9",
        3e-3,
    );
}

#[test]
#[ignore = "needs the corpus"]
fn qnn_s_calls_and_cycles_are_those_of_the_files() {
    let sandbox = each(
        "qnn",
        "ort-basic/compiled_basic.csv ort-basic/context_basic.csv ort-matmul-2024/npu_quant_io_profile.csv ort-matmul-2024/npu_quant_profile.csv
         ort-resnet50 viewer-matmul/profile.csv viewer-matmul/w8a16.csv viewer-matmul/w8a8.csv viewer-text",
    );
    let sql = "WITH accelerator AS (
            SELECT run_id, median(value::DOUBLE) AS us FROM qnn_events JOIN steady_inferences USING (run_id, inference)
            WHERE event = 'Accelerator (execute) time' GROUP BY 1),
        top AS (
            SELECT run_id, count(*) AS layers, first_value(kernel ORDER BY mean_us DESC) AS id, max(median_cycles) AS cycles
            FROM layer_stats JOIN layers USING (run_id, layer) GROUP BY 1)
        SELECT total_inferences, coalesce(warmup_us, median_us) AS first, median_us, us, median_cycles, layers, id, cycles
        FROM run_summary JOIN accelerator USING (run_id) LEFT JOIN top USING (run_id) ORDER BY run_id";
    let answers = "
        5 1689 105 34 - - - -
        5 1153 102.5 31.5 - - - -
        1 67117 67117 10353 18173387 4 OpId_23 10697422
        1 99091 99091 26024 51117377 6 OpId_22 32129948
        5 9308 5646.5 959.5 3374363 79 OpId_24 656283
        20 5524 3876 2344 91395 6 OpId_18 26342
        5 5115 1187.5 128.5 29909.5 4 OpId_20 15581
        5 4777 1117 80 12129.5 4 OpId_20 7326.5
        3 3907 2439.5 35.5 40332 12 OpId_18 13887";
    check_near(&sandbox, sql, answers, 0.0);
    sandbox.check("SELECT count(*), max(cycles) FROM qnn_ops", "10,671293");
    sandbox.check("SELECT round(busy_pct, 2) FROM qnn_units WHERE unit = 'HMX'", "83.49");
    each("qnn", "ort-resnet50/qhas_resnet50.json").check("SELECT median_us FROM run_summary", "1343.0");
}

#[test]
#[ignore = "needs the corpus"]
fn tensorrt_s_layers_and_times_are_those_of_the_files() {
    let dla = ["dla_mark_at_-1", "dla_mark_at_10", "gpu_transition_at_-1", "gpu_transition_at_53"]
        .map(|it| format!("xavier-dla/googlenet_{it}.profile"));
    let sandbox = each(
        "tensorrt",
        &format!(
            "jetson-7 {} trex-a100-fp16 resnet50-log resnet50-log/infer.log orin-gpu detr cookbook",
            dla.join(" ")
        ),
    );
    let sql = "SELECT max(iterations) AS count, count(*) AS rows, count(*) FILTER (WHERE average_ns = 0) AS zeros, sum(average_ns) / 1e6 AS sum, max(average_ns) / 1e6 AS most
               FROM tensorrt_layers WHERE timeline = 'gpu' GROUP BY run_id ORDER BY run_id";
    let answers = "
        1013 58 0 3.0319 0.18455
        11313 6 0 3.5530 3.33194
        11296 8 0 3.5989 3.35052
        12485 84 0 1.9349 0.125523
        11803 41 0 2.5530 1.55889
        1 36 11 1.0168 0.111616
        1941 62 1 1.4510 0.105465
        1941 61 0 1.4510 0.1055
        43345 5 0 0.0390 0.0110
        641 840 340 4.1616 0.0497839
        18362 15 0 0.0833 0.0114";
    check_near(&sandbox, sql, answers, 6e-5);
    let every_row = "SELECT count(*), median(duration_ns::DOUBLE) / 1e6 FROM layer_executions WHERE timeline = 'host' AND layer = 'GPU compute' GROUP BY run_id ORDER BY run_id";
    check_near(&sandbox, every_row, "1013 3.03979 \n 3698 0.862183", 1e-6);
    // Without the warm-up, the medians are the ones that the tool printed.
    check_near(
        &sandbox,
        "SELECT median_us FROM layer_stats WHERE run_id = 'r10' AND timeline = 'host' AND ordinal = 1",
        "3039.19",
        1e-5,
    );
    check_near(&sandbox, "SELECT median_us FROM run_summary WHERE run_id = 'r18'", "17.9443", 1e-4);
    check_near(
        &sandbox,
        "SELECT mean_us FROM layer_stats WHERE device = 'DLA' AND run_id IN ('r11', 'r14') ORDER BY run_id",
        "3489.55 \n 1563.81",
        1e-5,
    );
    sandbox
        .check("SELECT count(*) FROM findings WHERE code = 'data_movement' AND run_id IN ('r11', 'r12', 'r14')", "0");
    // ResNet-50's convolutions, by its paper's layout.
    assert_close(&sandbox.rows("SELECT sum(macs) AS macs FROM layers WHERE run_id = 'r16'")[0]["macs"], 4.09e9, 1e7);
}

#[test]
#[ignore = "needs the corpus"]
fn the_cases_of_other_accelerators_are_read_rightly() {
    let sandbox = each(
        "../cases",
        "cuda-kernels cuda-kernels-slower cuda-no-kernels webgpu-own-clock qnn-fallback openvino-ep-csv vaitrace-csv",
    );
    sandbox.check(
        "SELECT run_id, layer, median_us FROM layer_stats WHERE timeline = 'gpu' AND share_pct > 90 ORDER BY 1",
        "r10,big_matmul,9000.0 | r11,big_matmul,13000.0 | r13,big_matmul,9000.0",
    );
    assert_contains(&sandbox.ok("compare r10 r11"), &["r11 is slower", "big_matmul made it"]);
    sandbox.check("SELECT run_id FROM ingest_notes WHERE code = 'launch_times'", "r12");
    assert_contains(
        &sandbox.ok("report findings --run r14"),
        &["CPU nodes take 76.6%", "QNN has 23.1%", "between QNN nodes"],
    );
    sandbox.check(
        "SELECT layer, mean_us FROM layer_stats WHERE run_id = 'r15' ORDER BY ordinal",
        "stem,1501.0 | soft,501.0",
    );
    sandbox.check(
        "SELECT layer, median_us, macs, bytes FROM layer_work WHERE run_id = 'r16'",
        "stem,1200.0,500000000,1572864",
    );
    sandbox.check("SELECT hardware_ns, efficiency_pct FROM dpu_times", "1000000,81.38");
}
