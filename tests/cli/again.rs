//! Ingesting a capture that the store already has.

use std::fs;

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{steady, vaiml_file};

const LABELS: &str = "SELECT run_id, model, tags FROM runs LEFT JOIN run_tags USING (run_id) ORDER BY ingested_at";

#[test]
fn a_tag_a_model_a_clock_or_a_new_file_updates_the_run_and_its_merges() {
    let sandbox = Sandbox::new();
    sandbox.write("a/t", steady(4, &[1000]));
    sandbox.write("b/t", steady(4, &[1002]));
    sandbox.ok("ingest a b --merge --run both");
    assert_contains(&sandbox.ok("ingest a --tag x=1 --model net"), &["Updated a"]);
    sandbox.ok("ingest a b --frequency 500");
    // The clock holds until another is given.
    sandbox.write("a/layer_names.csv", "id,name\n1,conv\n");
    sandbox.write("b/layer_names.csv", "id,name\n1,conv\n");
    sandbox.ok("ingest a b");
    sandbox.check(LABELS, "a,net,x=1 | b,, | both,net,");
    sandbox.check(
        "SELECT run_id, layer, round(median_us, 3) FROM layer_stats ORDER BY 1",
        "a,conv,2.005 | b,conv,2.009 | both,conv,2.007",
    );
    sandbox.ok("check");
    sandbox.fails("ingest a --frequency 1.25", &["MHz"]);
}

#[test]
fn a_copy_is_the_same_run_unless_its_files_or_labels_say_otherwise() {
    let sandbox = Sandbox::new();
    ["a", "copy", "named", "other"]
        .iter()
        .for_each(|folder| sandbox.write(&format!("{folder}/t"), vaiml_file(&[&[5]])));
    sandbox.write("named/layer_names.csv", "id,name\n1,conv\n");
    for arguments in ["a --model net", "copy --tag x=1", "named", "other --model yolo"] {
        sandbox.ok(&format!("ingest {arguments}"));
    }
    sandbox.check(LABELS, "a,net,x=1 | named,, | other,yolo,");
}

#[test]
fn it_is_not_read_again_with_less_than_it_had() {
    let sandbox = Sandbox::new();
    sandbox.write("t", vaiml_file(&[&[5]]));
    sandbox.write("names.csv", "id,name\n1,conv\n");
    ["ingest t --names names.csv", "ingest t --tag x=1"].iter().for_each(|command| drop(sandbox.ok(command)));
    sandbox.fails("ingest t --frequency 500", &["--names"]);
    sandbox.check("SELECT layer FROM layers", "conv");
}

#[test]
fn a_run_that_lost_any_file_is_repaired() {
    let sandbox = Sandbox::new();
    sandbox.write("a", vaiml_file(&[&[5]]));
    sandbox.write("b", vaiml_file(&[&[6]]));
    sandbox.ok("ingest a b --model net --tag x=1 --frequency 500");
    for table in ["layer_executions", "runs", "stored_files"] {
        fs::remove_file(sandbox.path(&format!("vaisql-data/{table}/a.parquet"))).unwrap();
        sandbox.ok("ingest a");
        sandbox.ok("check");
        sandbox.check(LABELS, "a,net,x=1 | b,net,x=1");
        sandbox.check("SELECT duration_ns FROM inferences ORDER BY run_id", "10 | 12");
    }
}

#[test]
fn a_replaced_baseline_keeps_its_labels_and_does_not_become_the_latest() {
    let sandbox = Sandbox::new();
    (1..=3).for_each(|cycles| sandbox.write(&format!("t{cycles}"), vaiml_file(&[&[cycles]])));
    sandbox.ok("ingest t1 --run base --model net --tag baseline=yes");
    sandbox.ok("ingest t2 --model net");
    sandbox.ok("ingest t3 --run base --replace");
    sandbox.check(LABELS, "base,net,baseline=yes | t2,net,");
    sandbox.check("SELECT cycles FROM inferences WHERE run_id = 'base'", "3");
}
