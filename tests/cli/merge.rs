//! Merged runs.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{session_of, vaiml_file};

fn config(settings: &str) -> String {
    format!(r#"{{"passes": [{{"vaiml_config": {{{settings}}}}}]}} // by hand"#)
}

/// Two repeat captures, `a` and `b`, which were profiled with different settings.
fn repeats() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a/t.json", vaiml_file(&[&[9000], &[1000], &[2000]]));
    sandbox.write("a/c.json", config(r#""optimize_level": 2, "profiling_runtime_config": {"x": 0}"#));
    sandbox.write("b/t.json", vaiml_file(&[&[7000], &[6000]]));
    sandbox.write("b/c.json", config(r#""optimize_level": 2, "ai_analyzer_profiling": true"#));
    sandbox.ok("ingest a b --model net --tag branch=main");
    sandbox
}

#[test]
fn repeats_add_samples_and_count_once_for_selectors() {
    let sandbox = repeats();
    sandbox.ok("merge a b");
    sandbox.check("SELECT samples, median_us, mean_us FROM layer_stats WHERE run_id = 'net-merged'", "3,2.0,3.0");
    sandbox.check("SELECT inferences, warmup_us FROM run_summary WHERE run_id = 'net-merged'", "3,8.0");
    assert_contains(&sandbox.ok("merge b a"), &["Already merged as net-merged"]);
    assert_eq!(sandbox.ok("rm --dry-run branch=main"), "Would remove net-merged\n");
    sandbox.fails("report layers --run previous", &["no run matches"]);
}

/// DataFusion's physical filter pushdown would apply this filter to the members' `run_id`.
#[test]
fn a_filter_on_the_merged_run_s_name_keeps_its_members_rows() {
    let sandbox = repeats();
    sandbox.ok("merge a b --run both");
    let grouped = "SELECT m.run_id FROM run_members m JOIN inferences i ON i.run_id = m.member_id
                   LEFT JOIN timelines t ON t.run_id = i.run_id LEFT JOIN layers l ON l.run_id = i.run_id GROUP BY m.run_id, i.duration_ns";
    let sql = format!(
        "WITH g AS ({grouped}) SELECT count(*) FROM (SELECT 1 AS n, * FROM g UNION ALL BY NAME SELECT 2 AS n, * FROM g) WHERE run_id = 'both'"
    );
    sandbox.check(&sql, "10");
}

#[test]
fn a_member_stays_until_its_merged_run_goes() {
    let sandbox = repeats();
    sandbox.ok("merge a b --run both");
    sandbox.fails("rm a", &["member of the merged run both"]);
    sandbox.fails("ingest b --run a --replace", &["member of the merged run both"]);
    sandbox.fails("merge a b --run a --replace", &["one of the captures"]);
    sandbox.ok("rm both a");
    sandbox.check("SELECT run_id FROM runs", "b");
}

#[test]
fn other_builds_are_refused_with_how_they_differ() {
    let sandbox = repeats();
    sandbox.write("layers.json", vaiml_file(&[&[1, 2]]));
    sandbox.write("settings/t.json", vaiml_file(&[&[1]]));
    sandbox.write("settings/c.json", config(r#""optimize_level": 3"#));
    sandbox.ok("ingest layers.json settings");
    sandbox.ok("ingest a --model other --run model");
    sandbox.fails("merge a layers", &["only layers has 1 layer: id_2"]);
    sandbox.fails("merge a settings", &["vaiml_config.optimize_level is 2 in a and 3 in settings"]);
    sandbox.fails("merge a model", &["the model is net in a and other in model"]);
    sandbox.fails("merge a a", &["only one capture"]);
    sandbox.check("SELECT count(*) FROM runs WHERE kind = 'merged'", "0");
}

#[test]
fn a_folder_of_archives_is_a_run_per_archive() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/demo/baseline");
    sandbox.check(
        "SELECT run_id FROM layers WHERE layer = 'stem_conv' ORDER BY 1",
        "read_ch0 | read_ch1 | write_ch0 | write_ch1",
    );
}

#[test]
fn a_folder_and_its_own_zip_are_not_merged() {
    let (sandbox, timers) = (Sandbox::new(), crate::synthetic::steady(3, &[1000]));
    sandbox.write("a/record_timer_ts.json", &timers);
    sandbox.write("b.zip", crate::synthetic::zip(&[("a/record_timer_ts.json", &timers)]));
    sandbox.fails("ingest a b.zip --merge", &["a and b are one capture"]);
}

#[test]
fn nodes_that_each_process_numbers_anew_merge_compare_and_keep_their_history() {
    let sandbox = Sandbox::new();
    let names = [["R", "R_token_5"], ["R_token_5", "R"], ["R_token_9", "R"], ["R", "R_token_5"]];
    for (at, [short, long]) in (0..).zip(names) {
        let nodes = [
            ("c", "Conv", 500 + at),
            (short, "Reorder", 100),
            ("d", "Gemm", 500),
            (long, "Reorder", 400),
            ("e", "Relu", 1),
        ];
        sandbox.write(&format!("p{at}"), session_of(&nodes[..if at < 3 { 4 } else { 5 }]));
    }
    sandbox.ok("ingest p0 p1 p2 p3 --model net");
    sandbox.check("SELECT count(verdict) FROM history", "0");
    sandbox.check("SELECT layer, verdict FROM compare('p1', 'p3') WHERE verdict <> 'same'", "e,added");
    sandbox.ok("merge p0 p1 p2 --run all");
    sandbox.check(
        "SELECT l.layer, samples, min_us, max_us FROM run_layers l LEFT JOIN layer_stats USING (run_id, layer)
         WHERE l.run_id = 'all' AND stem = 'R' ORDER BY 1",
        "R,33,100.0,100.0 | R_token_5,33,400.0,400.0",
    );
}
