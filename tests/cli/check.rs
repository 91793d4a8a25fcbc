//! `vaisql check`, and what a damaged run does to the others.

use std::fs;
use std::path::MAIN_SEPARATOR;

use crate::sandbox::{Sandbox, assert_contains};
use crate::server::Server;
use crate::synthetic::{steady, vaiml_table};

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
    ["runs", "inferences"].into_iter().for_each(check_lost_file);
}

fn check_lost_file(table: &str) {
    let sandbox = with_runs();
    fs::remove_file(sandbox.path(&format!("vaisql-data/{table}/bad.parquet"))).unwrap();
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
    sandbox.fails("report layers --run bad", &["bad.parquet"]);
    assert_contains(
        &sandbox.run_with_input(&["query"], &format!("SELECT count(*) FROM {table}")).err,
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
fn a_flipped_bit_in_a_large_file_is_found_too() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    sandbox.write("t.json", vaiml_table((0..600).map(|_| (0..50).map(|_| random.u64(1..1 << 24)).collect())));
    sandbox.ok("ingest t.json");
    let path = sandbox.path("vaisql-data/layer_executions/t.parquet");
    let mut bytes = fs::read(&path).unwrap();
    assert!(bytes.len() > 256 << 10);
    bytes[200_000] ^= 1;
    fs::write(&path, bytes).unwrap();
    sandbox.fails("report layers", &[&format!("layer_executions{MAIN_SEPARATOR}t.parquet")]);
}

#[test]
fn a_run_that_cannot_be_read_never_changes_what_a_selector_means() {
    for (file, selectors) in [("runs", &["latest", "previous", "model=m"][..]), ("run_properties", &["a=b"])] {
        for content in [Some("cut"), None] {
            let sandbox = with_runs();
            ["good", "bad"].iter().for_each(|run| drop(sandbox.ok(&format!("tag {run} a=b"))));
            let path = sandbox.path(&format!("vaisql-data/{file}/bad.parquet"));
            content.map_or_else(|| fs::remove_file(&path), |content| fs::write(&path, content)).unwrap();
            selectors.iter().for_each(|selector| sandbox.fails(&format!("rm {selector}"), &["bad.parquet"]));
            sandbox
                .fails(&format!("compare --each-model good {} --fail-on-regression", selectors[0]), &["bad.parquet"]);
            assert_contains(&sandbox.ok("report layers --run also"), &["id_1"]);
        }
    }
}

#[test]
fn a_flipped_bit_a_cut_or_a_deletion_gives_the_right_answer_or_names_the_file() {
    let (sandbox, mut random) = (with_runs(), fastrand::Rng::with_seed(15));
    let commands = ["report layers --format csv", "report inferences --run bad --format csv", "rm --dry-run previous"];
    let right = commands.map(|command| sandbox.ok(command));
    for table in ["runs", "run_members", "inferences", "layers", "layer_executions", "timelines", "stored_files"] {
        let path = sandbox.path(&format!("vaisql-data/{table}/bad.parquet"));
        let clean = fs::read(&path).unwrap();
        for harm in 0..6 {
            let (mut bytes, at) = (clean.clone(), random.usize(..clean.len()));
            bytes[at] ^= 1 << random.u8(..8);
            match harm {
                0 => fs::remove_file(&path).unwrap(),
                1 => fs::write(&path, &clean[..at]).unwrap(),
                _ => fs::write(&path, bytes).unwrap(),
            }
            for (command, right) in commands.iter().zip(&right) {
                let output = sandbox.run(command);
                let is_named =
                    output.status == 2 && output.err.contains(&format!("{table}{MAIN_SEPARATOR}bad.parquet"));
                assert!(is_named || (output.status, &output.out) == (0, right), "{table} {harm} {command}: {output:?}");
            }
        }
        fs::write(&path, clean).unwrap();
    }
}
