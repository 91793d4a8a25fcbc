//! `vaisql check`, and what a damaged run does to the others.

use std::fs;

use crate::sandbox::{Sandbox, assert_contains};
use crate::server::Server;
use crate::synthetic::steady;

fn with_runs() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, cycles) in [("good", 100), ("also", 200), ("bad", 300)] {
        sandbox.write(name, steady(5, &[cycles]));
    }
    sandbox.ok("ingest good also bad --model m");
    sandbox
}

#[test]
fn each_kind_of_damage_is_named_spares_the_others_and_can_be_removed() {
    type Harm = fn(Vec<u8>) -> Option<Vec<u8>>;
    let flip: Harm = |mut bytes| {
        bytes[30] ^= 1;
        Some(bytes)
    };
    let cases: [(&str, Harm, &str); 5] = [
        ("layer_executions", flip, "has changed since it was written"),
        ("inferences", |bytes| Some(bytes[..50].to_vec()), "has 50 bytes"),
        ("inferences", |_| None, "is missing"),
        ("runs", |_| None, "is missing"),
        ("stored_files", |_| Some(b"junk".to_vec()), "is damaged"),
    ];
    for (table, harm, problem) in cases {
        let sandbox = with_runs();
        let file = format!("{table}/bad.parquet");
        let path = sandbox.path("vaisql-data").join(&file);
        match harm(fs::read(&path).unwrap()) {
            Some(bytes) => fs::write(&path, bytes).unwrap(),
            None => fs::remove_file(&path).unwrap(),
        }
        let output = sandbox.run("check --format csv");
        assert_eq!((output.status, output.out.lines().count()), (2, 2), "{output:#?}");
        assert_contains(&output.out, &[&format!("bad,{file},"), problem]);
        assert_contains(&output.err, &["vaisql rm bad"]);

        assert_contains(&sandbox.ok("report layers --run good"), &["id_1"]);
        assert_contains(&sandbox.ok("runs"), &["good", "also"]);
        sandbox.ok("rm bad");
        assert_eq!(sandbox.ok("check --format json"), "[]\n");
    }
}

#[test]
fn what_spans_the_store_leaves_a_damaged_run_out_and_says_so_but_a_query_fails() {
    let sandbox = with_runs();
    fs::remove_file(sandbox.path("vaisql-data/inferences/bad.parquet")).unwrap();
    for command in ["runs", "report history --format csv", "report models"] {
        let output = sandbox.run(command);
        assert_eq!(
            (output.status, output.out.contains("also"), output.out.contains("bad")),
            (0, true, false),
            "{output:#?}"
        );
        assert_contains(&output.err, &["left out 1 damaged run: bad", "vaisql check"]);
    }
    sandbox.ok("compare good also");
    sandbox.fails("report layers --run bad", &["bad.parquet is missing"]);
    assert_contains(
        &sandbox.run_with_input(&["query"], "SELECT count(*) FROM inferences").err,
        &["bad.parquet is missing"],
    );
    assert_contains(&Server::start(sandbox, &[]).get("/runs").body, &["left out 1 damaged run", "also"]);
}

#[test]
fn a_tagged_run_is_sound_and_a_lost_member_or_a_stray_file_is_not() {
    let sandbox = with_runs();
    sandbox.fails("check --store elsewhere", &["no store"]);
    ["tag good a=b", "merge also bad --run both", "check"].iter().for_each(|command| drop(sandbox.ok(command)));
    sandbox.write("vaisql-data/layers/notes.txt", "");
    sandbox.write("vaisql-data/layers/bad.parquet", fs::read(sandbox.path("vaisql-data/layers/good.parquet")).unwrap());
    let output = sandbox.run("check --format csv");
    assert_contains(
        &output.out,
        &["bad,layers/bad.parquet", "both,run_members/both.parquet", ",layers/notes.txt,belongs to no run"],
    );
    assert_contains(&output.err, &["vaisql rm bad both"]);
}

#[test]
fn a_query_that_a_damaged_page_stops_names_the_file() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    let path = sandbox.path("vaisql-data/layer_executions/convnet.parquet");
    let (clean, mut refusals) = (fs::read(&path).unwrap(), 0);
    // These bytes hold the first pages, with their headers and the levels that say where the NULLs are.
    for at in (4..700).step_by(6) {
        let mut bytes = clean.clone();
        bytes[at] = 173;
        fs::write(&path, bytes).unwrap();
        let output = sandbox.run_with_input(&["query", "--format", "csv"], "SELECT * FROM layer_executions");
        if output.status != 0 {
            refusals += 1;
            assert!(
                output.err.contains("layer_executions/convnet.parquet") && !output.err.contains("panicked"),
                "{at}: {output:?}"
            );
        }
    }
    assert!(refusals > 10);
}
