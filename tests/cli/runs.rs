//! Finding, renaming and labelling runs, and looking at one layer.

use crate::samples::{files_in, ingested};
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{session_of, steady};

fn nightly() -> Sandbox {
    let sandbox = Sandbox::new();
    for (run, us) in [("mon", 300), ("tue-a", 500), ("tue-b", 700)] {
        sandbox.write(
            &format!("{run}/p.json"),
            session_of(&[("/a/Conv", "Conv", us), ("/a/Relu", "Relu", 50), ("/b/Conv", "Conv", 150)]),
        );
        sandbox.ok(&format!("ingest {run} --model net --tag day={}", &run[..3]));
    }
    sandbox
}

#[test]
fn a_renamed_run_has_every_row_that_it_had() {
    let sandbox = ingested(&["graph", "dtrace-json", "vaitrace-csv"]);
    let tables = || {
        let files = files_in(&sandbox.path("vaisql-data")).into_keys().filter(|path| path.ends_with(".parquet"));
        let tables =
            std::collections::BTreeSet::from_iter(files.filter_map(|path| Some(path.split_once('/')?.0.to_owned())));
        let rows = |table: String| {
            let mut rows = Vec::from_iter(
                sandbox.rows(&format!("FROM {table}")).iter().map(|row| row.to_string().replace("\"new ", "\"")),
            );
            rows.sort();
            rows
        };
        Vec::from_iter(tables.into_iter().filter(|table| table != "stored_files").map(rows))
    };
    let before = tables();
    for run in ["graph", "dtrace-json", "vaitrace-csv"] {
        assert_eq!(sandbox.store().rename(run, &format!("new {run}")).unwrap(), run);
    }
    assert_eq!(tables(), before);
    sandbox.check("SELECT count(*) FROM run_members WHERE run_id LIKE 'new %' AND member_id = run_id", "3");
    sandbox.ok("check");
    assert_contains(&sandbox.ok("ingest @fixtures/samples/graph"), &["new graph", "nothing changed"]);
}

#[test]
fn a_rename_overwrites_nothing_and_members_are_folded() {
    let sandbox = Sandbox::new();
    (1..=3).for_each(|n| sandbox.write(&format!("p{n}"), steady(4, &[1000 + n])));
    sandbox.ok("ingest p1 p2 --merge --run both");
    sandbox.ok("ingest p3");
    sandbox.fails("mv p3 BOTH", &["already a run named both"]);
    sandbox.fails("mv p1 first", &["member of the merged run both"]);
    sandbox.ok("mv both pair");
    sandbox.check("SELECT inferences FROM run_summary WHERE run_id = 'pair'", "8");
    assert!(!sandbox.ok("runs").contains("p1") && sandbox.ok("runs --all").contains("p1"));
    assert_contains(&sandbox.ok("runs --format csv"), &["p1"]);
    sandbox.fails("ingest vaisql-data", &["is a vaisql store"]);
}

#[test]
fn a_prefix_serves_to_look_and_never_to_change_or_gate() {
    let sandbox = nightly();
    assert_contains(&sandbox.ok("report layers --run m"), &["Layers of mon"]);
    assert_eq!(sandbox.ok("tag mo"), "mon: model=net, day=mon\n");
    sandbox.fails("report layers --run tue", &["tue-a, tue-b"]);
    for line in ["rm mo", "mv mo x", "tag mo a=b", "compare mo tue-a --fail-on-regression"] {
        sandbox.fails(line, &["no run named mo"]);
    }
}

#[test]
fn all_takes_every_match_and_lists_them() {
    let sandbox = nightly();
    assert_eq!(sandbox.ok("tag day=tue --all owner=me").matches("owner=me").count(), 2);
    assert!(!sandbox.ok("runs --tag owner=me").contains("mon"));
    assert_eq!(sandbox.ok("rm owner=me --all"), "Removed tue-a\nRemoved tue-b\n");
    sandbox.check("SELECT run_id FROM runs", "mon");
}

#[test]
fn layers_can_be_filtered_and_one_shown_in_full() {
    let sandbox = nightly();
    let last_cells = |line: &str| {
        Vec::from_iter(sandbox.ok(line).lines().skip(1).map(|row| row.rsplit(',').next().unwrap().to_owned()))
    };
    assert_eq!(last_cells("report layers --run mon --format csv"), ["60.0", "90.0", "100.0"]);
    assert_eq!(last_cells("report layers --run mon --format csv --op conv --match /B/"), ["30.0"]);
    assert_contains(
        &sandbox.ok("report layer"),
        &["/a/Conv", "after", "/b/Conv", "In the model's runs", "300.00 µs", "500.00 µs"],
    );
    assert_contains(&sandbox.ok("report layer relu"), &["/a/Relu", "before"]);
    sandbox.fails("report layer conv", &["2 layers have conv"]);
    sandbox.fails("report summary --op Conv", &["takes no op"]);
}

#[test]
fn a_user_s_report_may_take_a_layer_and_no_run() {
    let sandbox = nightly();
    sandbox.write("vaisql-data/sql/reports/across.sql", "SELECT count(*) AS runs FROM layers WHERE layer = $layer");
    assert_eq!(sandbox.ok("report across /a/Conv --format csv"), "runs\n3\n");
}

#[test]
fn push_and_pull_copy_runs_with_their_members_and_tags_and_overwrite_none() {
    let sandbox = Sandbox::new();
    (1..=4).for_each(|number| sandbox.write(&format!("{number}.json"), crate::synthetic::steady(3, &[number * 1000])));
    sandbox.ok("ingest 1.json 2.json 3.json --store lab");
    sandbox.ok("merge 1 2 --run both --tag night=1 --store lab");
    assert_contains(&sandbox.ok("pull lab night=1"), &["Copied 3 runs"]);
    sandbox.check("SELECT run_id, inferences FROM run_summary ORDER BY 1", "1,3 | 2,3 | both,6");

    sandbox.ok("ingest 4.json --run 3");
    sandbox.ok("tag both night=mine owner=me");
    sandbox.fails("push lab", &["has another run named 3", "vaisql mv"]);
    assert_eq!(
        sandbox.ok("query FROM\"run_tags\" --format csv --store lab"),
        "run_id,tags\nboth,\"night=1,owner=me\"\n"
    );
    sandbox.fails("pull nowhere", &["there is no store at nowhere"]);
    sandbox.write("lab/inferences/3.parquet", "damaged");
    sandbox.fails("push third --store lab", &["3.parquet"]);
    sandbox.ok("check --store third");
    assert_contains(&sandbox.ok("push third both --store lab"), &["Copied 0 runs", "it had 3 runs already"]);
}

#[test]
fn an_address_never_becomes_a_local_folder() {
    let sandbox = Sandbox::new();
    sandbox.ok("ingest @fixtures/onnxruntime/convnet.json");
    sandbox.fails("push s3:/lab/store", &["not of the form s3://BUCKET/PREFIX"]);
    for line in ["export parquet --out s3://lab/x", "ingest s3://lab/x.zip"] {
        sandbox.fails(line, &["only a store can be on S3"]);
    }
    let copy = sandbox.run_with_input(&["query", "COPY (SELECT 1) TO 's3://lab/x.csv'"], "");
    assert!(copy.err.contains("only a store can be on S3") && !sandbox.path("s3:").exists(), "{copy:?}");
}
