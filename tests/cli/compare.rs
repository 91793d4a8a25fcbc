//! Comparing runs, and the gate.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_close, assert_contains};
use crate::synthetic::{ep_report, session_of, steady, timers, vaiml, vaiml_table};

const VERDICTS: &str = "SELECT layer, verdict FROM compare('a', 'b') ORDER BY layer";

fn with_runs(a: &[(&str, &str)], b: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (run, files) in [("a", a), ("b", b)] {
        files.iter().for_each(|(name, content)| sandbox.write(&format!("{run}/{name}"), content));
    }
    sandbox.ok("ingest a b");
    sandbox
}

fn with_times(a: &str, b: &str) -> Sandbox {
    with_runs(&[("t", a)], &[("t", b)])
}

#[track_caller]
pub(crate) fn check_gate(sandbox: &Sandbox, arguments: &str, status: i32, phrases: &[&str]) {
    let output = sandbox.run(&format!("compare {arguments} --fail-on-regression --format json"));
    assert_eq!(output.status, status, "{output:?}");
    assert_contains(&output.err, phrases);
}

#[test]
fn a_change_needs_significance_size_and_share() {
    // 20% slower; 4% slower; doubled, but under 0.1% of the total; 20% faster.
    let sandbox =
        with_times(&steady(12, &[100_000, 100_000, 100, 100_000]), &steady(12, &[120_000, 104_000, 200, 80_000]));
    sandbox.check(VERDICTS, "id_1,slower | id_2,same | id_3,same | id_4,faster");
    sandbox.check("SELECT verdict, change_us FROM (SELECT verdict, round(change_us, 6) AS change_us FROM compare_total('a', 'b'))", "same,4.1");
    sandbox.check(
        &format!("SET vaisql.min_change_pct = 3; SET vaisql.min_share_pct = 0; {VERDICTS}"),
        "id_1,slower | id_2,slower | id_3,slower | id_4,faster",
    );
    check_gate(&sandbox, "a b", 1, &["id_1 is slower"]);
    check_gate(&sandbox, "a b --gate total", 0, &["Gate passed"]);
    check_gate(&sandbox, "a b --min-change 25", 0, &[]);
    assert_eq!(sandbox.run("compare a b").status, 0);
}

#[test]
fn one_process_a_side_has_the_interval_of_its_kind_of_clock() {
    // Student's t for 3 degrees of freedom, times the deviation of a difference of two processes.
    let margin = |noise: f64| 100.0 * (3.182_446 * noise * 2_f64.sqrt()).exp_m1();
    let (cycles, host) = (vaiml_table((0..12).map(|_| vec![1000])), session_of(&[("c", "Conv", 500)]));
    for (file, noise) in [(cycles, 0.005), (host, 0.13)] {
        let sandbox = with_times(&file, &format!("{file} "));
        let row = &sandbox.rows("SELECT * FROM compare_total('a', 'b')")[0];
        assert_close(&row["change_high_pct"], margin(noise), 1e-3);
        assert_eq!(json!([row["p_value"], row["verdict"], row["change_pct"]]), json!([1.0, "same", 0.0]));
        assert_contains(&sandbox.ok("compare a b"), &[&format!("up to {:.1}% could have been missed", margin(noise))]);
    }
}

#[test]
fn an_assumed_clock_is_compared_in_cycles() {
    let run = |mhz: Value, cycles: u64| timers(json!({"clock_freq_MHz": mhz}), &vaiml(&[&[cycles][..]; 12]));
    let change = "SELECT round(change_pct, 6), verdict FROM compare_total('a', 'b')";
    let sandbox = with_times(&run(json!(1250), 5000), &run(json!(null), 5000));
    sandbox.check(change, "0.0,same");
    ["a", "b"].iter().for_each(|run| drop(sandbox.ok(&format!("tag {run} model=net"))));
    sandbox.check("SELECT abs(round(change_pct, 6)), verdict FROM history WHERE run_id = 'b'", "0.0,");
    with_times(&run(json!(800), 5000), &run(json!(null), 6000)).check(change, "20.0,slower");
    with_times(&run(json!(1250), 5000), &run(json!(1000), 5000)).check(change, "25.0,slower");
}

#[test]
fn five_samples_cannot_clear_one_of_fourteen_layers() {
    let mut layers = [100_000; 14];
    layers[3] = 20_000;
    let base = steady(5, &layers);
    layers[3] *= 2;
    let sandbox = with_times(&base, &steady(5, &layers));
    sandbox.check(
        "SELECT verdict, count(*), round(max(change_pct)) FROM compare('a', 'b') GROUP BY 1",
        "too_few_samples,14,100.0",
    );
    // With 7 a side the smallest p-value is 0.0022, and 14 times that is under 0.05. With 6 it is 0.0051.
    check_gate(&sandbox, "a b", 2, &["Gate undecided", "needs 7 steady inferences", "has 5"]);
}

#[test]
fn missing_layers_or_no_common_timeline_never_pass() {
    let (names, full) = (("layer_names.csv", "id,name\n1,x\n2,y\n"), steady(12, &[9000, 1000]));
    let sandbox = with_runs(&[("t", &full), names], &[("t", &steady(12, &[9000])), names]);
    sandbox.check(VERDICTS, "x,same | y,removed");
    check_gate(&sandbox, "a b", 2, &["10.1% of the time", "--gate total"]);
    check_gate(&sandbox, "a b --gate total", 0, &[]);
    check_gate(&with_times(&full, &session_of(&[("x", "Relu", 5)])), "a b --gate total", 2, &["share no timeline"]);
    // Bare ids match only if both runs recorded the same ones.
    with_times(&full, &steady(12, &[9000])).check("SELECT count(matched_by), count(*) FROM compare('a', 'b')", "0,3");
}

#[test]
fn layers_match_by_position_then_name_then_node_then_order() {
    let matches = |a: &str, b: &str, expected: &str| {
        let files = |rows: &str| {
            (
                steady(1, &vec![1000; rows.split(' ').count()]),
                (1..)
                    .zip(rows.split(' '))
                    .fold("id,name,op_type\n".to_owned(), |all, (id, row)| format!("{all}{id},{row}\n")),
            )
        };
        let (a, b) = (files(a), files(b));
        let sandbox = with_runs(&[("t", &a.0), ("n", &a.1)], &[("t", &b.0), ("n", &b.1)]);
        sandbox.check("SELECT layer, candidate_layer, matched_by FROM compare('a', 'b') ORDER BY layer", expected);
    };
    matches("p,Conv q,Add", "x,Conv y,Add", "p,x,position | q,y,position");
    matches("p,Conv q,Conv", "q,Conv p,Conv", "p,p,name | q,q,name");
    matches(
        "p,Conv subgraph_(t_vaip_1),Conv u,Add v,Pool w,Pool",
        "new,Mul subgraph_(t_vaip_9),Conv p,Conv x,Add y,Pool",
        "new,new, | p,p,name | subgraph_(t_vaip_1),subgraph_(t_vaip_9),node | u,x,order | v,, | w,, | y,y,",
    );
}

#[test]
fn operator_types_survive_a_recompile() {
    let names = |rows: &str| format!("id,name,op_type\n{rows}");
    let (a, b) = (steady(9, &[4000, 4000, 2000]), steady(9, &[7900, 3000]));
    let sandbox = with_runs(
        &[("t", &a), ("n", &names("1,p,Conv\n2,q,Conv\n3,r,Add\n"))],
        &[("t", &b), ("n", &names("1,x,Conv\n2,y,Add\n"))],
    );
    let output = sandbox.ok("compare a b --by op --format csv");
    assert_eq!(output, sandbox.query("SELECT * FROM compare_ops('a', 'b') ORDER BY op_type", "csv"));
    sandbox.check(
        "SELECT op_type, base_us, verdict FROM compare_ops('a', 'b') ORDER BY 1",
        "Add,2.005,slower | Conv,8.01,same",
    );
}

#[test]
fn work_that_leaves_the_npu_fails_the_gate_even_if_nothing_is_slower() {
    let (whole, split) =
        (session_of(&[("call", "npu", 1000)]), session_of(&[("call", "npu", 900), ("soft", "Softmax", 99)]));
    let sandbox = with_times(&whole, &split);
    check_gate(&sandbox, "a b", 1, &["work moved off the NPU: Softmax"]);
    check_gate(&sandbox, "a b --gate total", 0, &[]);
    sandbox.check("SELECT name, from_device, to_device FROM compare_moves('b', 'a')", "soft,CPU,NPU");
    check_gate(&with_times(&whole, &session_of(&[("c", "Conv", 500)])), "a b", 1, &["moved off the NPU"]);

    let (report, times) = (
        |device| ep_report(&[("x", "Conv", "NPU", &[]), ("y", "Softmax", device, &["x"])], &[], 1),
        steady(9, &[1000]),
    );
    check_gate(
        &with_runs(&[("t", &times), ("r", &report("NPU"))], &[("t", &times), ("r", &report("CPU"))]),
        "a b",
        1,
        &["Softmax"],
    );
}

#[test]
fn differences_in_conditions_are_warned_about() {
    let run = |changes: Value| timers(changes, &vaiml(&[&[1000]]));
    let sandbox = with_times(
        &run(json!({"clock_freq_MHz": 1250, "power_mode": "turbo"})),
        &run(json!({"clock_freq_MHz": null, "power_mode": "balanced"})),
    );
    sandbox.ok("tag b branch=x");
    sandbox.check("SELECT key, base, candidate, warning IS NOT NULL FROM compare_properties('a', 'b') ORDER BY key", "branch,,x,false | clock_mhz,1250.0,1000.0,false | clock_source,header,assumed,true | power_mode,turbo,balanced,true");
    assert_contains(&sandbox.run("compare a b --format csv").err, &["power modes differ", "clock was assumed"]);
}

#[test]
fn the_demonstration_reads_well_in_a_terminal_and_a_pull_request() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline --merge --run baseline --model demo");
    sandbox.ok("ingest @fixtures/demo/candidate --merge --run candidate --model demo");
    let output = sandbox.run("compare previous latest --fail-on-regression");
    assert!(
        output.status == 1 && output.out.starts_with("candidate is slower than baseline: 2.78 ms → 3.13 ms"),
        "{output:?}"
    );
    assert_contains(
        &output.out,
        &["1 slower, 4 the same", "is now weights on L3-L2", "optimize_level", "head_gemm made it", "Gate failed"],
    );
    assert_contains(
        &sandbox.ok("compare baseline candidate --format markdown"),
        &["**candidate is slower", "\n\n### Changed", "\n| head_gemm | GemmBfp16 | slower |"],
    );
}

#[test]
fn a_sweep_has_a_column_per_candidate_and_a_nightly_job_a_row_per_model() {
    let sandbox = Sandbox::new();
    let runs = [
        ("n0", "net", 10_000),
        ("n1", "net", 10_001),
        ("y0", "yolo", 10_000),
        ("y1", "yolo", 15_000),
        ("z1", "zoo", 10_000),
    ];
    for (run, model, cycles) in runs {
        sandbox.write(run, steady(9, &[cycles]));
        sandbox.ok(&format!(
            "ingest {run} --model {model} --tag baseline={}",
            if run.ends_with('0') { "yes" } else { "no" }
        ));
    }
    let table = sandbox.ok("compare n0 n1 y1 --format markdown");
    assert_contains(&table, &["| layer | base | n1 | y1 |", "| id_1 | 10.01 µs | 0.0% | +50.0% slower |"]);

    let nightly = || {
        let output = sandbox.run("compare --each-model baseline=yes latest --fail-on-regression --format json");
        let rows: Vec<Value> = serde_json::from_str(&output.out).unwrap();
        (
            output.status,
            rows.iter()
                .map(|row| format!("{} {}", row["model"], row["outcome"]).replace('"', ""))
                .collect::<Vec<_>>()
                .join(", "),
        )
    };
    assert_eq!(nightly(), (1, "net pass, yolo fail, zoo undecided".to_owned()));
    sandbox.ok("rm y1");
    assert_eq!(nightly(), (2, "net pass, yolo undecided, zoo undecided".to_owned()));
    sandbox.ok("rm y0 z1");
    assert_eq!(nightly(), (0, "net pass".to_owned()));
}

#[test]
fn a_missing_npu_subgraph_never_passes_for_a_gain() {
    let (first, second) = (steady(9, &[1000]), steady(9, &[5000]));
    let sandbox = with_runs(
        &[("record_timer_ts.json", &first), ("record_timer_ts_1.json", &second)],
        &[("record_timer_ts.json", &first)],
    );
    check_gate(&sandbox, "a b --gate total", 2, &["no times for the timeline npu:1"]);
    check_gate(&sandbox, "b a --gate total", 0, &[]);

    let nodes = [("cast", "Cast", 10), ("first", "npu", 500), ("second", "npu", 400)];
    let sandbox = with_times(&session_of(&nodes), &session_of(&nodes[..2]));
    check_gate(&sandbox, "a b", 2, &["no node took their place"]);
    check_gate(&sandbox, "a b --gate total", 0, &[]);
}

#[test]
fn failed_inferences_keep_the_gate_from_deciding() {
    let table = |fails: bool| vaiml_table((0..30).map(|at| vec![1000 + at; if fails && at % 3 > 0 { 2 } else { 3 }]));
    let sandbox = with_times(&table(false), &table(true));
    sandbox
        .check("SELECT key, base, candidate FROM compare_properties('a', 'b')", "failed_inferences,,20 of 30 on npu");
    check_gate(&sandbox, "a b", 2, &["did not run to the end", "b is damaged"]);
}

#[test]
fn a_profile_that_was_cut_short_never_passes_or_fails() {
    let whole = session_of(&[("c", "Conv", 500)]);
    for other in [whole.clone(), session_of(&[("c", "Conv", 5000)])] {
        let sandbox = with_times(&whole, &other[..other.len() * 9 / 10]);
        for arguments in ["a b", "b a --gate total"] {
            check_gate(&sandbox, arguments, 2, &["b is damaged", "ends early"]);
        }
        sandbox.fails("ingest b --strict --run again", &["--strict"]);
    }
}

#[test]
fn a_node_that_moved_from_the_gpu_to_the_cpu_is_listed() {
    let on = |provider: &str| session_of(&[("pick", "TopK", 100)]).replace("CPUExec", &format!("{provider}Exec"));
    assert_contains(
        &with_times(&on("CUDA"), &on("CPU")).ok("compare a b --format markdown"),
        &["| pick | TopK | GPU | CPU |"],
    );
}
