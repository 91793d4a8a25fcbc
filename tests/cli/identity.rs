//! What ties runs together or keeps them apart: their model, their time and their conditions.

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{event, profile, session, session_of, vaiml_file};

#[test]
fn a_folder_called_design_names_no_model() {
    let sandbox = Sandbox::new();
    for (net, cycles) in [("a", 5), ("b", 6)] {
        sandbox.write(&format!("{net}/design/layer_names.csv"), format!("id,name\n1,{net}_conv\n"));
        sandbox.write(&format!("{net}.json"), vaiml_file(&[&[cycles]]));
        sandbox.ok(&format!("ingest {net}.json --design {net}/design"));
    }
    sandbox.check("SELECT count(*) FROM runs a JOIN runs b ON a.model = b.model AND a.run_id < b.run_id", "0");
}

#[test]
fn with_no_model_previous_is_a_run_of_the_same_layers() {
    let sandbox = Sandbox::new();
    for (run, layer, us) in [("one", "conv", 5), ("other", "attention", 6), ("two", "conv", 7)] {
        sandbox.write(run, session_of(&[(layer, "Conv", us)]));
    }
    sandbox.ok("ingest one other");
    sandbox.fails("rm previous", &["no run matches previous"]);
    sandbox.ok("ingest two");
    assert_eq!(sandbox.ok("rm --dry-run previous"), "Would remove one\n");
}

#[test]
fn a_selector_that_matches_many_says_so_and_a_mistyped_store_is_an_error() {
    let sandbox = Sandbox::new();
    (1..=3).for_each(|cycles| sandbox.write(&format!("t{cycles}"), vaiml_file(&[&[cycles]])));
    sandbox.ok("ingest t1 t2 t3 --model x");
    for command in ["tag model=x owner=y", "rm model=x"] {
        assert_contains(&sandbox.run(command).err, &["t1", "t2"]);
    }
    for command in ["runs", "report layers", "compare a b"] {
        sandbox.fails(&format!("{command} --store vaisql-dta"), &["no store"]);
    }
}

#[test]
fn a_profile_s_time_does_not_depend_on_the_ingesting_machine_s_zone() {
    let sandbox = Sandbox::new();
    let file = "onnxruntime_profile__2026-03-04_05-06-07.json";
    sandbox.write(file, session_of(&[("c", "Conv", 5)]));
    for (run, zone) in [("east", "JST-9"), ("west", "PST8")] {
        assert!(sandbox.command(&["ingest", file, "--run", run]).env("TZ", zone).output().unwrap().status.success());
    }
    sandbox.check("SELECT DISTINCT captured_at FROM runs", "2026-03-04T05:06:07Z");
}

#[test]
fn profiles_of_different_thread_counts_differ_and_do_not_merge() {
    let sandbox = Sandbox::new();
    for (run, workers) in [("one", ""), ("two", r#""9": {"num_run": 1, "core": 1}"#)] {
        let args = format!(
            r#""op_name" : "Relu","provider" : "CPUExecutionProvider","thread_scheduling_stats" : {{"main_thread": {{"thread_pool_name": "session-1-intra-op"}}, "sub_threads": {{{workers}}}}}"#
        );
        let args =
            if workers.is_empty() { r#""op_name" : "Relu","thread_scheduling_stats" : """#.to_owned() } else { args };
        sandbox.write(run, profile(&[event("Node", "a_kernel_time", 1, 1, 5, &args), session("model_run", 1, 0, 9)]));
    }
    sandbox.ok("ingest one two");
    sandbox.check("SELECT base, candidate FROM compare_properties('one', 'two') WHERE key = 'intra_op_threads'", "1,2");
    sandbox.fails("merge one two --run both", &["threads"]);
}
