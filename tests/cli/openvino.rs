//! OpenVINO's benchmark_app, on made-up files in the forms of which no real one is public.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_contains};

const HEADER: &str = "layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms)";
const MEANS: &str = "SELECT layer, device, mean_us FROM layer_stats ORDER BY timeline, ordinal";

fn counters(conv_ms: f64) -> String {
    let total = conv_ms + 0.5;
    format!(
        "{HEADER}\na;b;Status.EXECUTED;Convolution;jit_avx2_f32;{conv_ms:.3};{conv_ms:.3}\nrelu;Status.NOT_RUN;Relu;undef;0.000;0.000\nTotal;Status.EXECUTED;Add;jit_avx2_f32;0.500;0.500\nTotal;;;;{total:.3};{total:.3}\n\n"
    )
}

fn report(device: &str, median_ms: f64) -> String {
    format!(
        "Command line parameters\n-m;nets/tiny.xml\n\nConfiguration setup\ntarget device;{device}\n\nExecution results\ntotal number of iterations;40\nlatency (ms);{median_ms}\nthroughput;400.00\n"
    )
}

#[test]
fn requests_are_averaged_and_nothing_poses_as_a_sample() {
    let sandbox =
        Sandbox::with_capture(&[("c.csv", &(counters(1.0) + &counters(2.0))), ("r.csv", &report("CPU", 2.5))]);
    sandbox.check_notes("");
    sandbox.check(
        "SELECT layer, basis, samples, median_us, stddev_us, mean_us, share_pct FROM layer_stats ORDER BY ordinal",
        "a;b,average,0,,,1500.0,75.0 | Total,average,0,,,500.0,25.0",
    );
    sandbox.check("SELECT count(*), count(start_ns), count(inference) FROM layer_executions", "2,0,0");
    sandbox.check("SELECT count(*) FROM inferences UNION ALL SELECT count(*) FROM trace_slices", "0 | 0");
    sandbox.check("SELECT basis, median_us, layer_sum_us, unattributed_us FROM run_summary", "average,2500.0,2000.0,");
    sandbox.check("SELECT model, device FROM runs", "tiny,CPU");
}

#[test]
fn each_writer_s_units_and_each_device_s_kernels_are_understood() {
    let node = json!({"name": "n", "status": "EXECUTED", "node_type": "Relu", "exec_type": "Shave", "real_time": 0.25, "cpu_time": 0.5});
    let sorted_2022 = "LayerName,ExecStatus,LayerType,ExecType,RealTime (ms),CPUTime (ms),Proportion(%) \nn,EXECUTED,Relu,jit_x,250,250,100%\nTotal time cost: 1";
    let table = |row: &str| format!("[ INFO ] Performance counts for 0-th infer request\n{row}\nTotal time: 1\n");
    for (text, expected, notes) in [
        (
            format!("{HEADER};\nn;EXECUTED;Conv;convolution_gpu_bfyx_f16;0.250000;0.010000;\nTotal;;;;0.25;0.01;\n"),
            "n,GPU,250.0",
            "",
        ),
        (format!("{HEADER}; %;\nn;EXECUTED;Conv;DPU;0.250;0.400;100;\nTotal;;;;0.25;0.4;100;\n"), "n,NPU,250.0", ""),
        (
            format!("{HEADER}\nn;Status.EXECUTED;Conv;jit_x;0:00:00.000003;0:00:00\nTotal;;;;0:00:00.000003;0:00:00\n"),
            "n,CPU,3000.0",
            "times_coarse",
        ),
        (sorted_2022.to_owned(), "n,CPU,250.0", "unit_assumed"),
        (
            json!({"report_type": "detailed", "detailed_performance": [{"nodes": [node], "total_real_time": 0.25}]})
                .to_string(),
            "n,NPU,250.0",
            "",
        ),
        (table("n   EXECUTED   layerType: Relu   realTime: 250   cpu: 250   execType: jit_x"), "n,CPU,250.0", ""),
        (
            table("n   Status.EXECUTEDlayerType: Relu   realTime: 0:00:00.000250cpu: 0:00:00.000250   execType: jit_x"),
            "n,CPU,250.0",
            "",
        ),
        (
            table("n   Status.EXECUTED layerType: Relu   realTime: 0.25   cpu: 0.25   execType: jit_x"),
            "n,CPU,250.0",
            "",
        ),
    ] {
        let sandbox = Sandbox::with_capture(&[("file", &text)]);
        sandbox.check(MEANS, expected);
        sandbox.check_notes(notes);
    }
}

#[test]
fn the_cpp_app_s_median_is_whatever_percentile_was_asked_for() {
    let report = |percentile: u8| {
        let results =
            json!({"latency_median": 7.5, "percentile_boundary": percentile, "latency_avg": 6, "iterations_num": 20});
        json!({"cmd_options": {"d": "GPU"}, "configuration_setup": {"iterations_num": 0}, "execution_results": results})
            .to_string()
    };
    let sandbox = Sandbox::with_capture(&[("a.json", &report(50)), ("b.json", &report(95))]);
    sandbox.check(
        "SELECT inferences, median_us, p95_us, mean_us FROM run_summary ORDER BY timeline",
        "20,7500.0,,6000.0 | 20,,7500.0,6000.0",
    );
}

#[test]
fn a_report_from_another_device_is_not_paired_and_a_cut_request_is_left_out() {
    let cut = counters(1.0) + &counters(3.0)[..HEADER.len() + 70];
    let sandbox = Sandbox::with_capture(&[("c.csv", &cut), ("r.csv", &report("NPU", 9.0))]);
    sandbox.check_notes("file_cut_off | runs_joined | siblings_differ");
    sandbox.check(
        "SELECT device, median_us, layer_sum_us FROM run_summary ORDER BY timeline",
        "CPU,,1500.0 | NPU,9000.0,",
    );
    Sandbox::with_capture(&[("c.csv", &counters(1.0).replace(";;;;1.500", ";;;;2.500"))]).check_notes("total_mismatch");
}

#[test]
fn a_failed_run_is_a_finding_even_with_strict() {
    let sandbox = Sandbox::new();
    sandbox.write("r.csv", "Command line parameters\n-d;NPU\n\nExecution results\nerror;No device;\nnamed NPU\n");
    sandbox.ok("ingest r.csv --strict");
    sandbox.check("SELECT severity, evidence FROM findings", "error,benchmark_app failed on NPU: No device named NPU");
}

#[test]
fn one_report_a_side_shows_changes_and_merged_repeats_can_fail_the_gate() {
    let sandbox = Sandbox::new();
    for (side, ms) in [("old", 1.0), ("new", 2.0)] {
        for repeat in 0..5 {
            let ms = ms + f64::from(repeat) / 100.0;
            sandbox.write(&format!("{side}{repeat}/c.csv"), counters(ms));
            sandbox.write(&format!("{side}{repeat}/r.csv"), report("CPU", ms + 0.5));
        }
        sandbox.ok(&format!("ingest {side}0 {side}1 {side}2 {side}3 {side}4 --merge --run {side}"));
    }
    let verdicts = |runs| {
        format!(
            "SELECT layer, base_samples, base_averages, round(change_pct), verdict FROM compare({runs}) ORDER BY layer"
        )
    };
    sandbox.check(&verdicts("'old0', 'new0'"), "Total,0,1,0.0,too_few_samples | a;b,0,1,100.0,too_few_samples");
    let single = sandbox.run("compare old0 new0 --fail-on-regression");
    assert_eq!(single.status, 2);
    assert_contains(&(single.out + &single.err), &["1.50 ms → 2.50 ms", "one average per capture"]);
    // The medians are 1.02 and 2.02 ms.
    sandbox.check(&verdicts("'old', 'new'"), "Total,0,5,0.0,same | a;b,0,5,98.0,slower");
    assert_eq!(sandbox.run("compare old new --fail-on-regression").status, 1);
    sandbox.check("SELECT verdict, changed_layers FROM history WHERE run_id = 'new'", "slower,a;b +1.00 ms");
}

/// One request, in which a convolution of 1 ms and a softmax of 0.5 ms ran with these kernels.
fn with_kernels(conv: &str, softmax: &str) -> String {
    format!("{HEADER}\nc;EXECUTED;Conv;{conv};1.000;0\ns;EXECUTED;Softmax;{softmax};0.500;0\nTotal;;;;1.500;0\n")
}

fn ingest(sandbox: &Sandbox, run: &str, counters: &str, report: &str) {
    sandbox.write(&format!("{run}/c.csv"), counters);
    sandbox.write(&format!("{run}/r.csv"), report);
    sandbox.ok(&format!("ingest {run}"));
}

#[test]
fn a_layer_that_falls_back_to_the_cpu_fails_the_gate_and_is_a_finding() {
    let sandbox = Sandbox::new();
    ingest(&sandbox, "old", &with_kernels("DPU", "Shave"), &report("HETERO:NPU,CPU", 1.5));
    ingest(&sandbox, "new", &with_kernels("DPU", "ref_f32"), &report("HETERO:NPU,CPU", 1.5));
    sandbox.check("SELECT name, from_device, to_device FROM compare_moves('old', 'new')", "s,NPU,CPU");
    assert_eq!(sandbox.run("compare old new --fail-on-regression").status, 1);
    sandbox.check("SELECT run_id, code, layer, impact_us FROM findings", "new,cpu_layers,s,500.0");
}

#[test]
fn requests_on_different_devices_are_noted() {
    let both = with_kernels("DPU", "Shave") + &with_kernels("jit_x", "ref_f32");
    let sandbox = Sandbox::with_capture(&[("c.csv", &both), ("r.csv", &report("MULTI:NPU,CPU", 1.5))]);
    sandbox.check_notes("devices_mixed");
    sandbox.check(MEANS, "c,,1000.0 | s,,500.0");
}

#[test]
fn devices_compare_by_operator_and_have_their_own_histories() {
    let sandbox = Sandbox::new();
    ingest(&sandbox, "cpu", &with_kernels("jit_x", "ref_f32"), &report("CPU", 2.0));
    ingest(&sandbox, "npu", &with_kernels("DPU", "Shave"), &report("NPU", 1.6));
    ingest(&sandbox, "later", &with_kernels("jit_x", "ref_f32"), &report("CPU", 3.0));
    sandbox.check("SELECT op_type, change_us FROM compare_ops('cpu', 'npu') ORDER BY 1", "Conv,0.0 | Softmax,0.0");
    sandbox.check(
        "SELECT run_id, device, previous_run_id, change_pct FROM history ORDER BY ordinal",
        "cpu,CPU,, | npu,NPU,, | later,CPU,cpu,50.0",
    );
}

#[test]
fn what_averages_cannot_do_is_explained() {
    let sandbox = Sandbox::new();
    for batch in [1, 8] {
        let report = report("CPU", 2.0).replace("target device", &format!("batch size;{batch}\ntarget device"));
        ingest(&sandbox, &format!("b{batch}"), &counters(f64::from(batch)), &report);
    }
    sandbox.fails("merge b1 b8 --run both", &["batch size is 1 in b1 and 8 in b8"]);
    sandbox.ok("ingest b1/c.csv --run again");
    sandbox.fails("merge b1 again --run both", &["one capture"]);
    sandbox.fails("export perfetto --run b8 --out t.json", &["nothing in run b8 has a start time"]);
    sandbox.write("failed.csv", "Command line parameters\n-d;NPU\n\nExecution results\nerror;No device\n");
    sandbox.ok("ingest failed.csv");
    let gate = sandbox.run("compare b1 failed --fail-on-regression");
    assert_eq!(gate.status, 2);
    assert_contains(&(gate.out + &gate.err), &["the benchmark failed in failed"]);
}

#[test]
fn the_latencies_of_shape_groups_are_kept() {
    let csv = report("CPU", 2.0) + "\nGroup Latencies;\nData shape;Median;Average;Min;Max;\nx[1,3];4.5;5;3;7;\n";
    let group = json!({"data_shape": "x[1,3]", "latency_median": 4.5, "latency_average": 5, "latency_min": 3, "latency_max": 7});
    let json = json!({"cmd_options": {}, "execution_results": {"latency_median": 2}, "group_latencies": [group]});
    for text in [csv, json.to_string()] {
        let sandbox = Sandbox::with_capture(&[("r", &text)]);
        sandbox
            .check("SELECT value FROM run_properties WHERE key LIKE 'group x[1,3] %' ORDER BY key", "5 | 7 | 4.5 | 3");
        sandbox.check("SELECT median_us, min_us FROM run_summary", "2000.0,");
    }
}

#[test]
fn a_log_may_lack_its_start_or_come_from_a_ci_server() {
    let lines = [
        "[Step 10/11] Measuring performance",
        "[ INFO ] Count: 8 iterations",
        "[ INFO ]    Median: 2.50 ms",
        "[ INFO ] Throughput: 400 FPS",
    ];
    for stamp in ["", "2026-03-01T10:00:00.1234567Z ", "[2026-03-01T10:00:00.123Z] ", "10:00:00  "] {
        let log = lines.map(|line| format!("{stamp}{line}\n")).concat();
        Sandbox::with_capture(&[("log", &log)]).check("SELECT inferences, median_us FROM run_summary", "8,2500.0");
    }
}

#[test]
fn a_log_that_stops_while_it_compiles_or_before_its_results_is_a_failed_run() {
    for rest in [
        "[Step 7/11] Loading the model\nSegmentation fault\n",
        "[ INFO ] First inference took 2.00 ms\n[Step 11/11] Dumping\n",
    ] {
        let sandbox = Sandbox::with_capture(&[("log", &format!("[Step 1/11] Parsing\n{rest}"))]);
        sandbox.check("SELECT evidence LIKE '%never finished%' FROM findings WHERE code = 'run_failed'", "true");
    }
}
