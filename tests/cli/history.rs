//! A model's runs over time.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{process, session_of, steady};

#[test]
fn history_follows_capture_order_marks_steps_and_filters_by_tag() {
    let sandbox = Sandbox::new();
    // Ingested out of order. The side branch is slow, and then main's second layer doubles.
    for (day, branch, layers) in
        [(4, "main", [8000, 4000]), (1, "main", [8000, 2000]), (2, "main", [8100, 2000]), (3, "side", [18_000, 2000])]
    {
        sandbox.write(&format!("d{day}"), steady(9, &layers).replace("1772359200000", &format!("177235920000{day}")));
        sandbox.ok(&format!("ingest d{day} --model net --tag branch={branch}"));
    }
    sandbox.check(
        "SELECT run_id, round(change_pct), verdict, changed_layers FROM history ORDER BY ordinal",
        "d1,,, | d2,1.0,, | d3,98.0,slower,id_1 +9.90 µs | d4,-40.0,faster,\"id_1 -10.00 µs, id_2 +2.00 µs\"",
    );
    let main: Vec<serde_json::Value> =
        serde_json::from_str(&sandbox.ok("report history --tag branch=main --format json")).unwrap();
    assert_eq!(
        serde_json::json!([main.len(), main[2]["run_id"], main[2]["verdict"], main[2]["changed_layers"]]),
        serde_json::json!([3, "d4", "slower", "id_2 +2.00 µs"])
    );
    sandbox.check("SELECT model, runs, run_id, median_us, top_finding FROM models", "net,4,d4,12.01,few_inferences");
}

#[test]
fn four_passes_count_once() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline --merge --run all --model demo");
    sandbox.check("SELECT run_id, change_pct FROM history", "all,");
}

#[test]
fn a_step_is_found_on_any_timeline_that_two_runs_share() {
    let sandbox = Sandbox::new();
    for (run, first, second) in [("a", 1000, 5000), ("b", 1000, 15_000), ("c", 3000, 15_000)] {
        sandbox.write(&format!("{run}/record_timer_ts.json"), steady(11, &[first]));
        sandbox.write(&format!("{run}/record_timer_ts_1.json"), steady(11, &[second]));
    }
    sandbox.write("c/profile.json", session_of(&[("call", "npu", 30)]));
    ["a", "b", "c"].iter().for_each(|run| drop(sandbox.ok(&format!("ingest {run} --model net"))));
    sandbox.check(
        "SELECT run_id, timeline, previous_run_id, compared_on, verdict, changed_layers FROM history ORDER BY ordinal",
        "a,npu,,,, | b,npu,a,npu:1,slower,id_1 +10.00 µs | c,host,b,npu,slower,id_1 +2.00 µs",
    );
    assert_contains(&sandbox.ok("report history"), &["Compared on npu:1"]);
    assert_contains(&sandbox.ok("report breakdown --run a"), &["only the first of 2 NPU timelines"]);
}

#[test]
fn members_that_become_runs_again_are_announced() {
    let sandbox = Sandbox::new();
    (1..=4).for_each(|at| sandbox.write(&format!("p{at}"), steady(3, &[1000 + at])));
    assert!(!sandbox.run("ingest p1 p2 --merge --run ci").err.contains("vaisql rm"));
    assert_contains(&sandbox.run("ingest p3 p4 --merge --run ci --replace").err, &["`vaisql rm p1 p2`"]);
    assert_contains(&sandbox.run("rm ci").err, &["`vaisql rm p3 p4`"]);
}

/// Twenty-four runs of eight layers on a host. `factor` takes a run and a layer.
fn host_history(factor: impl Fn(u64, usize) -> f64) -> Sandbox {
    let (sandbox, names) = (Sandbox::new(), Vec::from_iter((0..24).map(|run| format!("r{run:02}"))));
    for (run, name) in (0..).zip(&names) {
        let luck = 1.0 + 0.08 * fastrand::Rng::with_seed(100 + run).f64();
        sandbox.write(name, process(run, &Vec::from_iter((0..8).map(|layer| 1000.0 * luck * factor(run, layer)))));
    }
    sandbox.ok(&format!("ingest {} --model net --format csv", names.join(" ")));
    sandbox
}

#[test]
fn a_layer_that_doubles_is_one_step_and_a_slow_process_is_none() {
    let sandbox = host_history(|run, layer| match (run, layer) {
        (5, _) => 1.35,
        (12.., 3) => 2.0,
        _ => 1.0,
    });
    sandbox.check(
        "SELECT run_id, is_step, verdict, split_part(changed_layers, ' ', 1), step_pct BETWEEN 9 AND 17 FROM history WHERE is_step OR verdict IS NOT NULL",
        "r12,true,slower,n3,true",
    );
    sandbox.check("SELECT run_id, verdict, last_step, creep_pct FROM models", "r23,,r12,");
}

#[test]
fn a_step_of_everything_names_no_layer_and_the_last_run_is_no_step_yet() {
    let sandbox =
        host_history(|run, layer| if run >= 10 { 1.3 } else { 1.0 } * if (run, layer) == (23, 0) { 2.0 } else { 1.0 });
    sandbox.check(
        "SELECT run_id, is_step, verdict, left(changed_layers, 2) FROM history WHERE verdict IS NOT NULL ORDER BY 1",
        "r10,true,slower, | r23,false,slower,n0",
    );
    assert_contains(&sandbox.ok("report history"), &["A step of +", "no layer stands out", "A jump of +"]);
}

#[test]
fn a_slow_creep_is_reported_and_is_no_step() {
    let sandbox = host_history(|run, _| 1.015_f64.powi(run as i32));
    sandbox.check("SELECT count(*) FROM history WHERE is_step", "0");
    // 1.015^23 is 1.41.
    sandbox.check("SELECT creep_pct BETWEEN 33 AND 49 FROM models", "true");
    assert_eq!(sandbox.ok("report history").matches("A slow creep of +").count(), 1);
}
