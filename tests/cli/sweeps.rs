//! One model under several settings, and what its threads do.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{event, profile, session};

/// Twelve inferences of one node. Its caller runs for 100 µs, and waits for the rest but 10.
fn setting(us: i64) -> String {
    let pool = format!(
        r#"{{"main_thread": {{"Distribution": 4, "DistributionEnqueue": 0, "Run": 100, "Wait": {}, "WaitRevoke": 0}}, "sub_threads": {{"9": {{"num_run": 1}}}}}}"#,
        us - 110
    );
    let args = format!(
        r#""op_name" : "Conv","provider" : "CPUExecutionProvider","input_type_shape" : [{{"float":[1,8]}}],"output_type_shape" : [{{"float":[1,8]}}],"thread_scheduling_stats" : {pool}"#
    );
    let inference = |n: i64| {
        [event("Node", "conv_kernel_time", 1, 10 + n * 9000, us, &args), session("model_run", 1, 10 + n * 9000, us)]
    };
    profile(&Vec::from_iter(
        [session("session_initialization", 1, 0, 5)].into_iter().chain((0..12).flat_map(inference)),
    ))
}

fn sweep() -> Sandbox {
    let sandbox = Sandbox::new();
    for (second, (name, us)) in [("slow", 3000), ("best", 120), ("near", 125), ("best", 122)].into_iter().enumerate() {
        sandbox.write(&format!("sweep/{name}_2026-09-01_10-00-0{second}.json"), setting(us));
    }
    sandbox
}

#[test]
fn two_commands_name_the_best_setting_and_those_tied_with_it() {
    let sandbox = sweep();
    assert_contains(&sandbox.ok("ingest sweep --split"), &["Next: vaisql compare near slow best"]);
    let ranking = sandbox.ok("compare near slow best");
    assert_contains(&ranking, &["best is the fastest, at 121.00 µs; these captures cannot tell it from near\n"]);
    assert!(
        ranking.lines().any(|line| line.starts_with("3 ") && line.contains("slow ") && line.contains("slower")),
        "{ranking}"
    );
    sandbox.ok("ingest sweep --split");
    sandbox.check("SELECT count(*) FROM runs", "5");
    sandbox.fails("ingest @fixtures/samples/graph --split", &["cannot be split", "no whole session"]);
}

#[test]
fn sessions_keep_their_names_and_ingest_suggests_a_split() {
    let sandbox = sweep();
    let output = sandbox.run("ingest sweep");
    assert_contains(&(output.out + &output.err), &["host:2 (near):", "--split"]);
    assert_contains(&sandbox.ok("report layers"), &["host is slow, host:1 is best"]);
}

#[test]
fn a_caller_that_mostly_waits_for_its_pool_is_a_finding() {
    let sandbox = sweep();
    sandbox.ok("ingest sweep --split");
    sandbox.check(
        "SELECT running_us, waiting_us, handing_out_us, serial_us FROM thread_stats WHERE run_id = 'slow'",
        "100.0,2890.0,4.0,6.0",
    );
    sandbox.check("SELECT run_id FROM findings WHERE code = 'threads_wait'", "slow");
}

#[test]
fn a_slower_whole_opens_with_the_slower_layers_and_says_how_much_they_hold() {
    let sandbox = Sandbox::new();
    for (name, cycles) in [("a", [900_000, 100_000, 100_000, 100_000]), ("b", [400_000, 500_000, 500_000, 500_000])] {
        sandbox.write(&format!("{name}.json"), crate::synthetic::steady(12, &cycles));
    }
    sandbox.ok("ingest a.json b.json --frequency 1000");
    let text = sandbox.ok("compare a b");
    let table = text.split_once("Changed, by").unwrap().1;
    assert!(table.find("id_4") < table.find("id_1"), "{table}");
    assert_contains(table, &["lost 1.20 ms, and the whole inference lost 700"]);
}

#[test]
fn the_typical_latency_counts_each_process_once() {
    let sandbox = Sandbox::new();
    // This process has fewer inferences, so the median of them all would be 122.
    for (name, count, us) in [("short.json", 4, 300), ("long.json", 12, 122)] {
        let inference =
            |n: i64| [crate::synthetic::node("conv", 1, n * 9000, us), session("model_run", 1, n * 9000, us)];
        sandbox.write(name, profile(&Vec::from_iter((0..count).flat_map(inference))));
    }
    sandbox.ok("ingest short.json long.json --merge --run both");
    sandbox.check(
        "SELECT median_us, latency_us FROM run_summary JOIN typical_latencies USING (run_id) WHERE captures = 2",
        "122.0,211.0",
    );
}
