//! Bad input gets a cause and a remedy, and leaves the store as it was.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::synthetic::{gzip, profile, session, small_profile, timers, vaiml_file, zip};

#[test]
fn each_kind_of_bad_input_is_explained_and_makes_no_store() {
    let good = vaiml_file(&[&[10]]);
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    let cases: [(&str, Vec<u8>, &[&str]); 10] = [
        ("empty.json", Vec::new(), &["is empty", "exit normally"]),
        ("cut.zip", zip(&[("t.json", &good)])[..100].to_vec(), &["broken zip"]),
        ("page.zip", b"<html>".to_vec(), &["not a zip"]),
        ("lfs.zip", pointer.into(), &["Git LFS", "git lfs pull"]),
        ("lfs/renamed.json", pointer.into(), &["Git LFS", "git lfs pull"]),
        (
            "other.zip",
            zip(&[("a.txt", "a"), ("b.txt", "b")]),
            &["no profiling data", "2 files", "ai_analyzer_profiling"],
        ),
        ("none.json", timers(json!({}), &[]).into(), &["no records"]),
        ("typo.json", good.replace("110", "1x0").into(), &["not valid JSON", "line"]),
        ("load.json", profile(&[session("model_loading_uri", 1, 0, 5)]).into(), &["no inference"]),
        ("cut.gz", gzip(&good)[..12].to_vec(), &["cannot be read"]),
    ];
    let sandbox = Sandbox::new();
    for (path, content, phrases) in cases {
        sandbox.write(path, content);
        let given = path.split('/').next().unwrap();
        sandbox.fails(&format!("ingest {given}"), &[&[given], phrases].concat());
    }
    sandbox.write("good.json", good);
    sandbox.fails("ingest good.json missing.zip", &["missing.zip"]);
    sandbox.fails("ingest good.json --design missing", &["missing"]);
    sandbox.fails("ingest good.json --names page.zip", &["page.zip", "--names takes"]);
    assert!(!sandbox.path("vaisql-data").exists());
}

#[test]
fn one_damaged_file_gives_an_error_note_or_with_strict_a_refusal() {
    let sandbox = Sandbox::new();
    sandbox.write("capture/record_timer_ts.json", "{\"record_timer_ts\": [{\"id\": -1}]}");
    sandbox.write("capture/p.json", small_profile("a", 5));
    sandbox.fails("ingest capture --strict", &["record_timer_ts.json", "--strict"]);
    assert!(!sandbox.path("vaisql-data").exists());
    sandbox.ok("ingest capture");
    sandbox.check("SELECT severity, file FROM ingest_notes", "error,record_timer_ts.json");
    sandbox.check("SELECT status FROM source_files ORDER BY path", "taken | damaged");
    sandbox.fails("ingest capture --strict", &["--strict"]);
}

#[test]
fn a_cut_timer_file_keeps_its_whole_records() {
    let text = vaiml_file(&[&[10, 20], &[30, 40]]);
    let sandbox = Sandbox::with_capture(&[("t.json", &text[..text.len() - 20])]);
    sandbox.check("SELECT cycles, is_complete FROM inferences ORDER BY inference", "30,true | 30,false");
    sandbox.check("SELECT code FROM ingest_notes WHERE severity = 'error'", "file_cut_off");
}

#[test]
fn compiler_files_alone_are_a_run_that_says_what_is_missing() {
    let context = json!({"metaDef": [], "config": {"onnxPath": "C:\\Users\\me\\resnet50.onnx"}});
    let sandbox = Sandbox::with_capture(&[("context.json", &context.to_string())]);
    sandbox.check("SELECT code, remedy LIKE '%ai_analyzer_profiling%' FROM ingest_notes", "no_timers,true");
    sandbox.check("SELECT model FROM runs", "resnet50");
}

#[test]
fn a_bad_capture_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "");
    sandbox.write("b.json", vaiml_file(&[&[10]]));
    sandbox.fails("ingest a.json b.json", &["a.json"]);
    sandbox.check("SELECT run_id FROM runs", "b");
}
