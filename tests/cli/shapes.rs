//! Inferences of different input shapes, and sessions in another order.

use crate::compare::check_gate;
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{Call, event, profile, session, session_of, session_with};

fn call(inputs: String, us: i64) -> Call {
    (inputs, vec![("in".to_owned(), us - 1)])
}

/// An inference for each length, which takes `us(length)`.
fn traffic(lengths: &[i64], us: impl Fn(i64) -> i64) -> String {
    session_with(lengths.iter().map(|length| call(format!(r#"{{"float":[1,{length},8]}}"#), us(*length))))
}

fn with_runs(runs: &[(&str, String)]) -> Sandbox {
    let sandbox = Sandbox::new();
    runs.iter().for_each(|(name, content)| sandbox.write(name, content));
    sandbox.ok(&format!("ingest {} --model net", Vec::from_iter(runs.iter().map(|run| run.0)).join(" ")));
    sandbox
}

#[test]
fn each_shape_has_its_own_warmup_statistics_and_outliers() {
    let mut lengths = [16, 256].repeat(16);
    lengths.sort_unstable();
    let sandbox = with_runs(&[("a", traffic(&lengths, |length| 10 * length))]);
    sandbox.check(
        "SELECT shapes, inferences, median_us, p95_us, warmup_us FROM shape_stats ORDER BY median_us",
        r#""float[1,16,8]",15,160.0,160.0,160.0 | "float[1,256,8]",15,2560.0,2560.0,2560.0"#,
    );
    sandbox.check("SELECT status, count(*) FROM inference_stats GROUP BY 1 ORDER BY 1", "steady,30 | warmup,2");
    sandbox.check("SELECT drift_pct FROM latency_drift", "0.0 | 0.0");
    sandbox.check("SELECT code FROM findings", "");
    assert_contains(&sandbox.ok("report summary"), &["Input shapes", "float[1,256,8]", "2.56 ms"]);
}

#[test]
fn runs_compare_at_the_shapes_that_both_have() {
    let (even, usual) = ([16, 32, 256].repeat(8), |length| 10 * length);
    let sandbox = with_runs(&[
        ("a", traffic(&even, usual)),
        ("short", traffic(&[16, 16, 16, 16, 256].repeat(6), usual)),
        ("slow", traffic(&even, |length| if length == 256 { 30 * length } else { 10 * length })),
        ("other", traffic(&[64; 9], usual)),
    ]);
    let totals = |run| format!("SELECT change_pct, verdict FROM compare_total('a', '{run}') ORDER BY base_us");
    sandbox.check(&totals("slow"), "0.0,same | 0.0,same | 200.0,slower");
    check_gate(&sandbox, "a slow", 1, &["200% slower for float[1,256,8]"]);
    sandbox.check(&totals("short"), "0.0,same | 0.0,same");
    check_gate(&sandbox, "short a", 0, &["only a has: float[1,32,8]"]);
    check_gate(&sandbox, "a other", 2, &["share no input shape", "--ignore-shapes"]);
    check_gate(&sandbox, "a other --ignore-shapes", 2, &["looks 100% slower"]);
    sandbox.check(
        "SELECT run_id, change_pct, verdict FROM history ORDER BY ordinal",
        "a,, | short,0.0, | slow,200.0,slower | other,,",
    );
}

#[test]
fn shapes_that_are_each_too_rare_are_judged_together() {
    let lengths = Vec::from_iter((2..14).map(|at| 7 * at));
    let run = |factor: i64| traffic(&lengths, |length| factor * length);
    let sandbox = with_runs(&[("a", run(10)), ("same", run(10) + " "), ("slow", run(30))]);
    sandbox.check(
        "SELECT shapes, base_samples, round(change_pct), verdict FROM compare_total('a', 'slow')",
        "other shapes,12,200.0,slower",
    );
    check_gate(&sandbox, "a same", 0, &[]);
}

#[test]
fn captures_merge_in_any_order_of_shapes_and_work_is_set_against_its_own_time() {
    // A [length, 8] by [8, 8] product has 64 MACs a row, and takes 1 µs a row.
    let run = |lengths: &[i64]| {
        let inference = |(at, length): (i64, &i64)| {
            let tensor = format!(r#"{{"float":[{length},8]}}"#);
            let args = format!(
                r#""op_name" : "MatMul","provider" : "CPUExecutionProvider","input_type_shape" : [{tensor},{{"float":[8,8]}}],"output_type_shape" : [{tensor}]"#
            );
            [
                event("Node", "m_kernel_time", 1, 1000 * at + 1, *length, &args),
                session("model_run", 1, 1000 * at, length + 2),
            ]
        };
        profile(&Vec::from_iter((0..).zip(lengths).flat_map(inference)))
    };
    let sandbox = with_runs(&[
        ("up", run(&[10, 10, 10, 500, 500])),
        ("down", run(&[500, 500, 10, 10, 10])),
        ("ten", run(&[10; 3])),
        ("many", run(&[500; 3])),
    ]);
    sandbox.ok("merge up down ten --run all");
    sandbox.check("SELECT DISTINCT round(gmacs_per_s, 4) FROM efficiency", "0.064");
    sandbox.check("SELECT samples, macs FROM layer_shape_stats WHERE run_id = 'all' ORDER BY 2", "6,640 | 2,32000");
    sandbox.fails("merge ten many", &["float[10,8] in ten and float[500,8] in many"]);
}

#[test]
fn a_language_model_has_a_time_to_its_first_token_and_one_per_later_token() {
    let inference = |tokens: i64, past: i64| {
        let nodes = [("embed", 9), ("attend", if past == 0 { 8989 } else { 89 + past })];
        let (ids, cache) = (format!(r#"{{"int64":[1,{tokens}]}}"#), format!(r#"{{"float":[1,2,{past},4]}}"#));
        (format!("{ids},{cache}"), nodes.map(|(name, us)| (name.to_owned(), us)).to_vec())
    };
    let answer =
        |prompt: i64| [inference(prompt, 0)].into_iter().chain((0..6).map(move |at| inference(1, prompt + at)));
    let sandbox = with_runs(&[("a", session_with(answer(20))), ("b", session_with(answer(30)))]);
    // The steps' caches are 20 to 25 long, and the first step is their warm-up.
    sandbox.check(
        "SELECT phase, shapes, inferences, median_us FROM shape_stats WHERE run_id = 'a' ORDER BY 1",
        r#"first token,"int64[1,20]",1,9000.0 | later token,"float[1,2,*,4], int64[1,1]",5,123.0"#,
    );
    sandbox.ok("merge a b --run both");
    sandbox.check("SELECT inferences FROM shape_stats WHERE run_id = 'both' AND phase = 'later token'", "10");
}

#[test]
fn sessions_pair_by_their_layers() {
    let sandbox = Sandbox::new();
    let (encoder, decoder) =
        (|us| session_of(&[("e", "Conv", us)]), |us| session_of(&[("d", "Gemm", us), ("f", "Add", 9)]));
    for (run, first, second) in [("a", encoder(99), decoder(899)), ("b", decoder(901), encoder(100))] {
        sandbox.write(&format!("{run}/x_2026-03-02_10-00-10.json"), first);
        sandbox.write(&format!("{run}/y_2026-03-02_10-00-11.json"), second);
    }
    sandbox.write("c/y_2026-03-02_10-00-12.json", decoder(900));
    sandbox.ok("ingest a b c --model net");
    sandbox.check("SELECT timeline, change_us FROM compare_total('a', 'b') ORDER BY 1", "host,1.0 | host:1,2.0");
    sandbox.check("SELECT count(verdict) FROM history", "0");
    check_gate(&sandbox, "a b", 0, &[]);
    check_gate(&sandbox, "a c", 2, &["no session like host of the base"]);
    sandbox.ok("merge a b --run both");
    sandbox.check(
        "SELECT timeline, layer, samples, median_us FROM layer_stats WHERE run_id = 'both' ORDER BY 2",
        "host:1,d,22,900.0 | host,e,22,99.5 | host:1,f,22,9.0",
    );
}

#[test]
fn history_does_not_join_runs_of_other_shapes() {
    let runs = [("a", 128, 0), ("b", 128, 1), ("c", 64, 0), ("d", 64, 1)]
        .map(|(run, length, more)| (run, traffic(&[length; 5], |it| it * 10 + more)));
    let sandbox = with_runs(&runs);
    let told = sandbox.ok("report history --format csv");
    assert_eq!(
        Vec::from_iter(told.lines().map(|it| it.contains("No earlier run has"))),
        [false, false, false, true, false]
    );
    let charts = crate::server::Server::start(sandbox, &[]).get("/runs").panel("latency_history");
    assert_contains(&charts, &["net for [1,128,8]", "net for [1,64,8]"]);
}

#[test]
fn a_run_of_another_precision_has_the_base_that_history_gives_it() {
    let run = |length| traffic(&[length; 5], |it| it * 10);
    let sandbox = with_runs(&[("a", run(128)), ("b", run(64)), ("c", run(128).replace("float", "float16"))]);
    sandbox.check("SELECT previous_run_id FROM history WHERE run_id = 'c'", "a");
    assert_contains(&sandbox.ok("compare previous c"), &["c is the same as a"]);
}
