//! Each rule fires on a run that has its fault, and on no other.

use serde_json::{Value, json};

use crate::generator::versal::{Capture, Form, Load};
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{ep_report, node, profile, session, session_of, steady, vaiml_table, versal};

/// A run's name, its files, and the codes of its findings in order.
type Case<'a> = (&'a str, &'a [(&'a str, &'a str)], &'a str);

fn check(cases: &[Case]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (run, files, _) in cases {
        files.iter().for_each(|(name, content)| sandbox.write(&format!("{run}/{name}"), content));
    }
    sandbox.ok(&format!("ingest {}", cases.iter().map(|case| case.0).collect::<Vec<_>>().join(" ")));
    let findings = sandbox.rows("SELECT * FROM findings ORDER BY rank");
    for (run, _, expected) in cases {
        let codes: Vec<&str> =
            findings.iter().filter(|row| row["run_id"] == *run).map(|row| row["code"].as_str().unwrap()).collect();
        assert_eq!(codes.join(" "), *expected, "{run}");
        // A report leaves out the rules that need a table in which the run has no rows.
        let report: Vec<Value> =
            serde_json::from_str(&sandbox.ok(&format!("report findings --run {run} --format json"))).unwrap();
        assert_eq!(Vec::from_iter(report.iter().map(|row| row["code"].as_str().unwrap())), codes, "{run}");
    }
    sandbox
}

#[test]
fn where_the_model_runs() {
    let on_cpu = session_of(&[("c", "Conv", 500)]);
    let (config, leftover) = (r#"{"passes": [{"vaiml_config": {}}]}"#, on_cpu.replace("CPUExec", "VitisAIExec"));
    let split = session_of(&[("a", "npu", 300), ("s", "Softmax", 200), ("d", "Cast", 1), ("b", "npu", 300)]);
    let sandbox = check(&[
        ("cpu", &[("p", &on_cpu)], ""),
        ("configured", &[("p", &on_cpu), ("c", config)], "no_npu"),
        ("leftover", &[("p", &leftover)], "no_npu"),
        ("fell-back", &[("p", &on_cpu), ("r", &ep_report(&[("x", "Conv", "NPU", &[])], &[], 1))], "no_npu"),
        ("refused", &[("r", &ep_report(&[("x", "Conv", "CPU", &[])], &[], 0))], "no_npu data_lost"),
        ("untimed", &[("c", config)], "data_lost"),
        ("split", &[("p", &split)], "cpu_nodes cpu_split not_captured"),
        ("overhead", &[("p", &session_of(&[("a", "npu", 100)])), ("t", &steady(11, &[50_000]))], "host_overhead"),
    ]);
    assert_contains(
        &sandbox.ok("report summary --run split"),
        &["Findings", "Softmax runs on the CPU", "2 NPU subgraphs", "200.00 µs"],
    );
}

#[test]
fn how_the_latency_behaves() {
    let lengths = |length: &dyn Fn(u64) -> u64| vaiml_table((0..31).map(|at| vec![length(at)]));
    let tiny =
        (0..12).flat_map(|at| [node("a", 1, 2_000_000 + at * 20, 3), session("model_run", 1, 2_000_000 + at * 20, 10)]);
    let tiny =
        profile(&[session("session_initialization", 1, 0, 1_500_000)].into_iter().chain(tiny).collect::<Vec<_>>());
    let runner = json!([{"ExecuteRunner execution": [{"duration": "10 us", "sections": {"Kernel Execution": "6 us", "Input Sync": "3 us"}}]}]).to_string();
    let sandbox = check(&[
        ("stairs", &[("t", &lengths(&|at| [1240, 1120, 1000][at as usize / 11]))], "latency_drift"),
        ("warming", &[("t", &lengths(&|at| if at < 8 { 1200 } else { 1000 }))], "latency_drift"),
        ("healthy", &[("t", &lengths(&|at| 1_000_000 + at))], ""),
        ("cold", &[("t", &lengths(&|at| if at == 0 { 3_000_000 } else { 1_000_000 }))], "slow_warmup"),
        ("jumpy", &[("t", &lengths(&|at| if at % 5 == 1 { 1500 } else { 1000 }))], "unstable_latency"),
        ("heating", &[("t", &lengths(&|at| 1000 + at * 8))], "latency_drift"),
        ("short", &[("t", &steady(3, &[1000]))], "few_inferences"),
        ("tiny", &[("p", &tiny)], "profiler_overhead slow_initialisation"),
        ("damaged", &[("t", &steady(12, &[1000])), ("record_timer_ts_1.json", "")], "data_lost"),
        ("runner", &[("h", &runner)], "host_overhead"),
    ]);
    sandbox.check(
        "SELECT run_id, left(advice, 22) FROM findings WHERE code = 'latency_drift' ORDER BY 1",
        "heating,Check the temperature  | stairs,Suspect the power mode | warming,Warm up for longer bef",
    );
}

#[test]
fn what_the_layers_do() {
    let names = |ops: &[&str]| {
        (1..).zip(ops).fold("id,name,op_type\n".to_owned(), |all, (id, op)| format!("{all}{id},n{id},{op}\n"))
    };
    let placement = (1..=5).fold("Node, Type, Subgraph/CustomOp, Status\n".to_owned(), |all, id| {
        format!("{all}n{id},Conv,vaiml_par_0,\n")
    });
    let work = (1..=5).fold("Node,OPs,Note\n".to_owned(), |all, id| format!("{all}n{id},2000000,\n"));
    let sandbox = check(&[
        ("moving", &[("t", &steady(11, &[6994, 2994])), ("n", &names(&["Conv", "Transpose4dAdf"]))], "data_movement"),
        (
            "idle",
            &[
                ("t", &steady(11, &[994, 994, 9994, 994, 994])),
                ("n", &names(&["Conv"; 5])),
                ("p", &placement),
                ("w", &work),
            ],
            "low_efficiency",
        ),
    ]);
    sandbox.check("SELECT layer, round(impact_us, 6) FROM findings ORDER BY 1", "n2,3.0 | n3,9.0");

    let calm = Load { ddr_wait: [4; 4], running: [30; 4], ..Load::default() };
    let loads = [Load { weights: 50, running: [10, 90, 30, 30], ..calm }, Load { ifm: 30, ..calm }];
    Capture { inferences: 11, ..versal(Form::DtraceJson, &loads) }.write_passes(&sandbox.path("passes"), 2);
    sandbox.ok("ingest passes --merge --run all");
    sandbox
        .check("SELECT code, layer FROM findings WHERE run_id = 'all' ORDER BY rank", "ddr_bound,l0 | uneven_ddr,l0");
    sandbox.check(
        "SELECT code, advice LIKE '%read_bandwidth:1%' FROM findings WHERE run_id = 'read_ch0'",
        "not_captured,true",
    );
}
