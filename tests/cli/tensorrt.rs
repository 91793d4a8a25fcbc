//! Synthetic files of trtexec.

use crate::samples::{ingested, text};
use crate::sandbox::{Sandbox, assert_contains};

const LOG: &str = "trtexec-log/trtexec.log";

#[test]
fn the_three_files_make_one_run_without_its_warm_up() {
    let sandbox = ingested(&["trtexec"]);
    sandbox.check(
        "SELECT timeline, inferences, median_us, layer_sum_us FROM run_summary ORDER BY 1",
        "gpu,3,60.0,100.0 | host,3,85.0,",
    );
    // 108 weights at each of 8 x 8 places; 192 + 112 + 256 numbers of two bytes.
    sandbox.check(
        "SELECT op_type, block, macs, bytes, mean_us FROM layer_work WHERE timeline = 'gpu' ORDER BY ordinal",
        "Reformat,/body,,,10.0 | CaskConvolution,/body,6912,1120,60.0 | kgen,/head,,,30.0",
    );
    assert_contains(&sandbox.ok("report findings"), &["TensorRT waits for it"]);
}

#[test]
fn the_wait_for_a_dla_is_the_dla_s_and_the_gpu_s_foreign_node_is_not() {
    let sandbox = ingested(&["trtexec-log"]);
    sandbox.check("SELECT device, mean_us FROM layer_stats ORDER BY ordinal", "GPU,50.0 | DLA,2100.0 | GPU,350.0");
    sandbox.check("SELECT model, device FROM runs", "net,Xavier");
    sandbox.check("SELECT count(*) FROM findings WHERE code = 'data_movement'", "0");
}

#[test]
fn a_name_may_hold_quotes_and_a_profile_alone_has_a_history() {
    let (sandbox, profile) = (Sandbox::new(), text("trtexec/profile.json"));
    sandbox.write("a.json", profile.replace("__myl", r#"say "a\b" "#));
    sandbox.write("b.json", profile.replace("\"timeMs\" : 12,", "\"timeMs\" : 32,"));
    sandbox.ok("ingest a.json b.json --model net");
    sandbox.check(r#"SELECT mean_us FROM layer_stats WHERE starts_with(layer, 'say "a')"#, "30.0");
    sandbox.check("SELECT base_us, candidate_us, verdict FROM compare_total('a', 'b')", "100.0,200.0,too_few_samples");
    sandbox.check("SELECT run_id, median_us FROM history ORDER BY 1", "a,100.0 | b,200.0");
}

#[test]
fn a_log_that_is_cut_or_failed_says_so() {
    let log = text(LOG);
    let without_a_row = String::from_iter(log.split_inclusive('\n').filter(|line| !line.contains("350.00")));
    for damaged in [&log[..log.find("   Total").unwrap()], &without_a_row] {
        Sandbox::with_capture(&[("t.log", damaged)]).check_notes("dla_time_moved | file_cut_off");
    }
    let failed = format!(
        "{}\n[09/01/2026-10:00:00] [E] Engine creation failed\n&&&& FAILED TensorRT.trtexec\n",
        log.lines().next().unwrap()
    );
    assert_contains(
        &Sandbox::with_capture(&[("t.log", &failed)]).ok("report findings"),
        &["trtexec failed: Engine creation failed"],
    );
}

#[test]
fn the_wait_can_lie_in_the_next_layer_s_copy_or_in_the_dla_s_own_row() {
    for (own, copy, expected) in [(0.25, 3.0, "3250.0"), (3.0, 0.25, "3000.0")] {
        let rows = [("{a,b}", own), ("x copy finish", 0.01), ("prob input reformatter 0", copy), ("prob", 0.01)];
        let rows = String::from_iter(rows.map(|(name, ms)| format!(r#",{{"name":"{name}","timeMs":{ms}}}"#)));
        let sandbox = Sandbox::with_capture(&[("p.json", &format!(r#"[{{"count":1}}{rows}]"#))]);
        sandbox.check("SELECT mean_us FROM layer_stats WHERE device = 'DLA'", expected);
    }
}
