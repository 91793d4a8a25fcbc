//! Naming, replacing, labelling, selecting and removing runs; publishing whole or not at all.

use std::fs;

use crate::samples::files_in;
use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{small_profile, vaiml_file};

const RUNS: &str = "SELECT run_id, cycles FROM inferences ORDER BY run_id";

/// `1.json`, `2.json` and so on, each one inference of that many cycles.
fn with_files(count: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    (1..=count).for_each(|number| sandbox.write(&format!("{number}.json"), vaiml_file(&[&[number]])));
    sandbox
}

#[test]
fn the_same_ingest_changes_nothing_and_a_taken_default_name_gets_a_suffix() {
    let sandbox = with_files(1);
    sandbox.ok("ingest 1.json");
    assert_contains(&sandbox.ok("ingest 1.json"), &["Already ingested as 1", "nothing changed"]);
    sandbox.ok("ingest 1.json --frequency 500");
    sandbox.write("1.json", vaiml_file(&[&[7]]));
    sandbox.ok("ingest 1.json");
    sandbox.check(RUNS, "1,1 | 1-2,7");
}

#[test]
fn a_chosen_name_is_overwritten_only_with_replace() {
    let sandbox = with_files(2);
    sandbox.ok("ingest 1.json --run a");
    assert_contains(&sandbox.ok("ingest 1.json --run a"), &["nothing changed"]);
    sandbox.fails("ingest 2.json --run a", &["--replace"]);
    sandbox.fails("ingest 2.json --run A --replace", &["only in case"]);
    sandbox.fails("ingest 2.json --run ../a", &["cannot be a run's name"]);
    sandbox.write("empty.json", "");
    sandbox.fails("ingest empty.json --run a --replace", &["empty"]);
    sandbox.check(RUNS, "a,1");
    sandbox.ok("ingest 2.json --run a --replace");
    sandbox.check(RUNS, "a,2");
}

#[test]
fn selectors_pick_the_newest_match() {
    let sandbox = with_files(4);
    sandbox.ok("ingest 1.json 2.json --model resnet --tag baseline=yes");
    sandbox.ok("ingest 3.json --model yolo --tag flags=a,b");
    sandbox.ok("ingest 4.json --model resnet");
    let selected = |selector: &str| sandbox.ok(&format!("rm --dry-run {selector}")).replace("Would remove ", "");
    assert_eq!(
        ["latest", "previous", "model=resnet,baseline=yes", "flags=a,b"].map(selected),
        ["4\n", "2\n", "2\n", "3\n"]
    );

    assert_eq!(sandbox.ok("tag 2 baseline= model=other note=it's"), "2: model=other, note=it's\n");
    assert_eq!(["previous", "baseline=yes"].map(selected), ["1\n", "1\n"]);
    sandbox.check(
        "SELECT ingested_at < (SELECT ingested_at FROM runs WHERE run_id = '3') FROM runs WHERE run_id = '2'",
        "true",
    );
    sandbox.fails("report layers --run model=none", &["no run matches"]);
}

#[test]
fn selectors_follow_the_tables_when_the_index_is_stale_damaged_or_gone() {
    let sandbox = with_files(3);
    sandbox.ok("ingest 1.json 2.json --model old");
    let stale = fs::read(sandbox.path("vaisql-data/.index")).unwrap();
    ["ingest 3.json", "rm 1", "tag 2 model=renamed"].iter().for_each(|command| drop(sandbox.ok(command)));
    for index in [Some(&stale[..]), Some(&stale[..stale.len() / 2]), None] {
        match index {
            Some(index) => sandbox.write("vaisql-data/.index", index),
            None => fs::remove_file(sandbox.path("vaisql-data/.index")).unwrap(),
        }
        assert_eq!(sandbox.ok("rm --dry-run latest model=renamed"), "Would remove 2\nWould remove 3\n");
        sandbox.fails("rm --dry-run model=old", &["no run matches"]);
    }
}

#[test]
fn rm_takes_all_of_its_runs_or_none() {
    let sandbox = with_files(3);
    sandbox.ok("ingest 1.json 2.json 3.json");
    sandbox.fails("rm 1 nine", &["no run named nine"]);
    assert_eq!(sandbox.ok("rm --older-than 1h"), "");
    assert_eq!(sandbox.ok("rm 2"), "Removed 2\n");
    sandbox.check(RUNS, "1,1 | 3,3");
    sandbox.ok("rm --older-than 0s");
    for table in fs::read_dir(sandbox.path("vaisql-data")).unwrap().flatten().filter(|entry| entry.path().is_dir()) {
        assert_eq!(Vec::from_iter(files_in(&table.path()).into_keys()), ["(empty).parquet"], "{table:?}");
    }
}

#[test]
fn a_table_has_a_file_for_each_run_with_rows_in_it_or_else_one_with_none() {
    let sandbox = with_files(2);
    sandbox.write("profile.json", small_profile("a", 5));
    let check = |timers: &[&str], events: &[&str]| {
        for (table, runs) in [("timer_records", timers), ("ort_events", events), ("aie_events", &["(empty)"])] {
            let files = files_in(&sandbox.path(&format!("vaisql-data/{table}")));
            assert!(
                files.keys().map(|name| name.strip_suffix(".parquet").unwrap()).eq(runs.iter().copied()),
                "{table}"
            );
        }
        sandbox.ok("check");
    };
    sandbox.ok("ingest 1.json 2.json");
    check(&["1", "2"], &["(empty)"]);
    sandbox.ok("ingest profile.json --run 1 --replace");
    check(&["2"], &["1"]);
    sandbox.ok("rm 2");
    check(&["(empty)"], &["1"]);

    let tagged = |tag| {
        sandbox.ok(&format!("tag 1 {tag}"));
        sandbox.path("vaisql-data/run_properties/1.parquet").exists()
    };
    assert_eq!(["a=b", "a="].map(tagged), [true, false]);
    fs::copy(sandbox.path("vaisql-data/layers/1.parquet"), sandbox.path("vaisql-data/aie_events/1.parquet")).unwrap();
    assert_contains(&sandbox.run("check --format csv").out, &["1,aie_events/1.parquet,is not among the run's files"]);
}

#[test]
fn reading_makes_no_store_and_a_foreign_or_newer_one_is_refused() {
    let sandbox = with_files(1);
    assert_eq!(sandbox.ok("runs --format json"), "[]\n");
    sandbox.fails("report layers", &["holds no runs"]);
    assert!(!sandbox.path("vaisql-data").exists());
    sandbox.fails("ingest 1.json --store .", &["not a vaisql store"]);
    sandbox.write("future/vaisql.json", r#"{"format_version": 3}"#);
    sandbox.fails("runs --store future", &["newer vaisql"]);
}

#[test]
fn no_run_name_escapes_the_store_or_shares_a_file() {
    let sandbox = with_files(3);
    for name in ["../out", "/tmp/out", "a/b", "a\\b", "C:out", "..", ".lock", "NUL", "aux.v2", "COM1", "a."] {
        sandbox.fails(&format!("ingest 1.json --run {name}"), &["cannot be a run's name"]);
    }
    // Names that come from paths are mended, not refused.
    for (number, path) in [(1, "x/(con).json"), (2, "x/Net.json"), (3, "y/nET.json")] {
        sandbox.write(path, vaiml_file(&[&[number]]));
    }
    sandbox.ok("ingest x/(con).json x/Net.json y/nET.json");
    sandbox.check(RUNS, "Net,2 | nET-2,3 | run-con,1");
    for command in
        ["merge Net nET-2 --run ../out", "merge Net nET-2 --run RUN-CON --replace", "rm ../../1", "tag ../runs/Net a=b"]
    {
        sandbox.fails(command, &[]);
    }
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 6, "three files, two folders and the store");
}

#[test]
fn captures_that_are_read_side_by_side_arrive_in_order_and_failures_leave_no_store() {
    let sandbox = with_files(6);
    ["a.txt", "b.txt", "c.txt"].iter().for_each(|name| sandbox.write(name, "no capture"));
    sandbox.fails("ingest a.txt b.txt c.txt", &["a.txt", "b.txt", "c.txt"]);
    assert!(!sandbox.path("vaisql-data").exists());
    sandbox.write("again/5.json", vaiml_file(&[&[50]]));
    sandbox.fails("ingest 5.json again/5.json 3.json b.txt 6.json 1.json", &["b.txt"]);
    sandbox.check("SELECT run_id FROM runs ORDER BY ingested_at", "5 | 5-2 | 3 | 6 | 1");
}

#[test]
fn replace_with_no_name_spares_another_capture_of_the_same_default_name() {
    let sandbox = Sandbox::new();
    let cycles = "SELECT run_id, cycles FROM layer_executions ORDER BY 1";
    sandbox.write("a/net.json", vaiml_file(&[&[1]]));
    sandbox.write("b/net.json", vaiml_file(&[&[2]]));
    sandbox.ok("ingest a/net.json b/net.json --replace");
    sandbox.check(cycles, "net,1 | net-2,2");
    sandbox.write("b/net.json", vaiml_file(&[&[3]]));
    sandbox.ok("ingest b/net.json --replace");
    sandbox.check(cycles, "net,1 | net-2,3");
    sandbox.write("c/net.json", vaiml_file(&[&[4]]));
    sandbox.ok("ingest c/net.json --replace");
    sandbox.check(cycles, "net,1 | net-2,3 | net-3,4");

    // A path is the same however it is spelled, and another from another folder.
    sandbox.write("c/net.json", vaiml_file(&[&[5]]));
    sandbox.write("d/a/net.json", vaiml_file(&[&[6]]));
    sandbox.ok("ingest ./a/../c/net.json --replace");
    let mut elsewhere = sandbox.command(&["ingest", "a/net.json", "--replace", "--store", "../vaisql-data"]);
    assert!(elsewhere.current_dir(sandbox.path("d")).output().unwrap().status.success());
    sandbox.check(cycles, "net,1 | net-2,3 | net-3,5 | net-4,6");

    // It stays the same when it moves with the store.
    fs::create_dir(sandbox.path("moved")).unwrap();
    for folder in ["b", "vaisql-data"] {
        fs::rename(sandbox.path(folder), sandbox.path(&format!("moved/{folder}"))).unwrap();
    }
    sandbox.write("moved/b/net.json", vaiml_file(&[&[7]]));
    assert_contains(&sandbox.ok("ingest moved/b/net.json --replace --store moved/vaisql-data"), &["Replaced net-2"]);
}

#[test]
fn a_run_with_a_table_of_a_later_release_is_read_and_not_changed() {
    let sandbox = Sandbox::with_capture(&[("t.json", &vaiml_file(&[&[7]]))]);
    let listed = "SELECT * FROM stored_files UNION ALL SELECT 'capture', 'later', 0, ''";
    sandbox.query(&format!("COPY ({listed}) TO 'listed.parquet'"), "csv");
    std::fs::rename(sandbox.path("listed.parquet"), sandbox.path("vaisql-data/stored_files/capture.parquet")).unwrap();
    sandbox.write("vaisql-data/later/capture.parquet", "");
    for change in ["rm capture", "tag capture a=b", "ingest capture --replace"] {
        sandbox.fails(change, &["newer vaisql", "later"]);
    }
    sandbox.check("SELECT cycles FROM layer_executions", "7");
}

#[test]
fn a_zip_with_no_capture_among_others_is_noted() {
    let sandbox = Sandbox::new();
    sandbox.write("passes/a.zip", crate::synthetic::zip(&[("t.json", &vaiml_file(&[&[7]]))]));
    sandbox.write("passes/b.zip", crate::synthetic::zip(&[("readme", "nothing")]));
    sandbox.ok("ingest passes");
    sandbox
        .check("SELECT severity, file LIKE '%b.zip' FROM ingest_notes WHERE code = 'archive_skipped'", "warning,true");
}

#[test]
fn a_broken_zip_among_others_stops_only_itself() {
    let (sandbox, zip) = (Sandbox::new(), crate::synthetic::zip(&[("t.json", &vaiml_file(&[&[7]]))]));
    sandbox.write("passes/a.zip", &zip[..zip.len() / 2]);
    sandbox.write("passes/b.zip", &zip);
    sandbox.fails("ingest passes", &["a.zip"]);
    sandbox.check(RUNS, "b,7");
    sandbox.fails("ingest passes --run all", &["a.zip"]);
}

#[test]
fn removing_old_runs_keeps_baselines_and_each_model_s_latest() {
    let sandbox = with_files(6);
    sandbox.ok("ingest 1.json 2.json 3.json 4.json --model net");
    sandbox.ok("ingest 5.json 6.json --model other --merge --run both");
    ["tag 1 baseline=yes", "tag 2 baseline=no"].iter().for_each(|command| drop(sandbox.ok(command)));
    assert_eq!(sandbox.ok("rm --older-than 0s"), "Removed 2\nRemoved 3\n");
}

#[test]
fn a_folder_that_only_looks_like_a_leftover_stays() {
    let sandbox = with_files(1);
    let files = ["vaisql-data/.staging-area/owner", "vaisql-data/.staging-backup/notes.txt"];
    files.iter().for_each(|file| sandbox.write(file, "mine"));
    ["runs", "ingest 1.json", "runs"].iter().for_each(|command| drop(sandbox.ok(command)));
    assert_eq!(files.map(|file| sandbox.read(file)), ["mine"; 2]);
}
