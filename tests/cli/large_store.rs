//! A store with so many runs that they are taken in parts, and the index is taken on trust.

use std::fs;

use vaisql::{IngestOptions, ReportOptions};

use crate::sandbox::{Sandbox, assert_contains};
use crate::summaries::{answer, bare_copy};
use crate::synthetic::{steady, vaiml_table};

const RUNS: u64 = 222;

/// Run `n` is of model `n % 3`, and takes 100,000 + `n` cycles at 1000 MHz. Model 1 takes twice that from run 100 on.
fn cycles(run: u64) -> u64 {
    (100_000 + run) * if run % 3 == 1 && run >= 100 { 2 } else { 1 }
}

fn large() -> Sandbox {
    let sandbox = Sandbox::new();
    for run in 0..RUNS {
        sandbox.write(&format!("m{}/r{run:03}.json", run % 3), vaiml_table((0..6).map(|_| vec![cycles(run)])));
    }
    for model in ["m0", "m1", "m2"] {
        let mut paths = Vec::from_iter(fs::read_dir(sandbox.path(model)).unwrap().map(|entry| entry.unwrap().path()));
        paths.sort();
        let outcomes = sandbox.store().ingest_all(&paths, &IngestOptions::default().model(model)).unwrap();
        assert!(outcomes.iter().all(Result::is_ok));
    }
    sandbox
}

#[test]
fn its_reports_are_right_and_follow_every_change() {
    let sandbox = large();
    let models = "SELECT model, runs, run_id, median_us, last_step FROM models ORDER BY 1";
    sandbox.check(models, "m0,74,r219,100.219, | m1,74,r220,200.44,r100 | m2,74,r221,100.221,");
    let all = (0..RUNS).map(cycles).sum::<u64>();
    sandbox.check(
        "SELECT count(*), round(sum(median_us) * 1000)::BIGINT FROM history JOIN runs USING (run_id)",
        &format!("{RUNS},{all}"),
    );
    sandbox.check("SELECT count(*), min(previous_run_id) FROM history WHERE model = 'm1'", "74,r001");
    sandbox.check("SELECT ordinal, previous_run_id FROM history WHERE run_id = 'r100'", "33,r097");

    sandbox.write("new.json", steady(5, &[7000]));
    // The merged run has another model than one of its members.
    for line in [
        "rm r219",
        "tag r221 model=m0",
        "merge r003 r006 --run both",
        "tag r006 model=m2",
        "ingest new.json --run r218 --replace",
        "tag r007 a=b",
    ] {
        sandbox.ok(line);
    }
    sandbox.check(models, "m0,73,both,100.0045, | m1,74,r220,200.44,r100 | m2,73,r218,7.003,");
    sandbox.check("SELECT count(*), count(DISTINCT run_id) FROM runs", "222,222");
    let (bare, options) = (bare_copy(&sandbox), ReportOptions::default());
    for report in ["runs", "history", "models"] {
        assert_eq!(answer(&sandbox.store(), report, &options), answer(&bare, report, &options), "{report}");
    }

    // Once they have summaries, reports on many runs open none of their large files. Nor does a report that fails.
    fs::remove_file(sandbox.path("vaisql-data/layer_executions/r050.parquet")).unwrap();
    assert_eq!(sandbox.run("report models").err, "");
    sandbox.write("vaisql-data/sql/reports/wrong.sql", "SELECT 1 / (count(*) - count(*)) FROM runs");
    assert!(!sandbox.run("report wrong").err.contains("damaged"));

    // An ingest and a report on one run look at no other, so they miss what a report on all finds.
    sandbox.write("vaisql-data/runs/r010.parquet", "overwritten");
    sandbox.write("last.json", steady(5, &[8000]));
    ["ingest last.json", "report layers --run a=b"].iter().for_each(|line| drop(sandbox.ok(line)));
    assert_contains(&sandbox.ok("report summary"), &["Summary of last"]);
    assert_contains(&sandbox.run("runs").err, &["damaged run", "r010"]);
    sandbox.fails("report summary", &["r010 is damaged"]);
    sandbox.ok("rm r010 r050");

    // A run whose files were put there by other means is seen at once.
    let other = Sandbox::with_capture(&[("t.json", &steady(5, &[9000]))]);
    let files = crate::samples::files_in(&other.path("vaisql-data")).into_iter();
    files
        .filter(|(path, _)| path.ends_with("/capture.parquet"))
        .for_each(|(path, it)| sandbox.write(&format!("vaisql-data/{path}"), it));
    assert_contains(&sandbox.ok("report summary"), &["Summary of capture"]);
}
