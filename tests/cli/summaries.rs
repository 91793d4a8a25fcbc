//! Stored summaries never change an answer.

use std::fs;
use std::time::Duration;

use fastrand::Rng;
use vaisql::{ReportOptions, Store};

use crate::samples::files_in;
use crate::sandbox::{Sandbox, csv_lines};
use crate::synthetic::{process, steady};

pub(crate) const SUMMARIES: &str = "vaisql-data/.summaries";

/// The text and the exact rows, or the error.
pub(crate) fn answer(store: &Store, report: &str, options: &ReportOptions) -> String {
    let whole = |it: vaisql::Report| format!("{it}{:?}", Vec::from_iter(it.batches().iter().flat_map(csv_lines)));
    store.report(report, options).map_or_else(|error| error.to_string(), whole)
}

/// The same tables, and nothing that was derived from them.
pub(crate) fn bare_copy(sandbox: &Sandbox) -> Store {
    drop(fs::remove_dir_all(sandbox.path("bare")));
    let files = files_in(&sandbox.path("vaisql-data")).into_iter().filter(|(path, _)| !path.starts_with('.'));
    files.for_each(|(path, bytes)| sandbox.write(&format!("bare/{path}"), bytes));
    // Nothing can be kept in a folder.
    fs::create_dir(sandbox.path("bare/.summaries")).unwrap();
    Store::open(sandbox.path("bare")).unwrap()
}

/// One change, which may be refused or killed.
fn change(sandbox: &Sandbox, random: &mut Rng) {
    let ([run, other], model) = ([(); 2].map(|()| random.u8(..5)), random.u8(..2));
    let slowest = f64::from(random.u32(1..4)) * 1000.0;
    let capture =
        if run < 4 { process(random.u64(..), &[slowest, 400.0, 300.0]) } else { steady(8, &[random.u64(100..999)]) };
    sandbox.write("capture.json", capture);
    let line = match random.u8(..10) {
        0..5 => format!("ingest capture.json --run r{run} --model m{model} --replace"),
        5 => format!("tag r{run} model=m{model}"),
        6 => format!("tag r{run} night={other}"),
        7 => format!("merge r{run} r{other} --run r5 --replace"),
        _ => format!("rm r{}", random.u8(..6)),
    };
    for line in [line.as_str(), "report models"] {
        let mut child = sandbox.command(&Vec::from_iter(line.split(' '))).spawn().unwrap();
        if random.u8(..4) == 0 {
            std::thread::sleep(Duration::from_millis(random.u64(..200)));
            child.kill().unwrap();
        }
        child.wait_with_output().unwrap();
    }
}

#[test]
fn every_report_is_the_same_with_and_without_them_through_any_changes() {
    let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(18));
    for run in 0..4 {
        sandbox.write("capture.json", process(run, &[1000.0, 400.0, 300.0]));
        sandbox.ok(&format!("ingest capture.json --run r{run} --model m0"));
    }
    let names = Vec::from_iter(
        sandbox.ok("report --format csv").lines().skip(1).map(|it| it[..it.find(',').unwrap()].to_owned()),
    );
    let mut others = names.iter().map(String::as_str).cycle();
    for step in 0..names.len().div_ceil(2) {
        change(&sandbox, &mut random);
        sandbox.ok("check");
        let (setting, value) =
            random.choice([("min_change_pct", 5), ("min_change_pct", 500), ("outlier_pct", 0)]).unwrap();
        let [kept, bare] =
            [sandbox.store(), bare_copy(&sandbox)].map(|store| store.with_setting(setting, value).unwrap());
        let mut options = ReportOptions::default();
        options.model = (step % 3 == 2).then(|| "m0".to_owned());
        for report in ["runs", "history", "layers"].into_iter().chain(others.by_ref().take(2)) {
            let right = answer(&bare, report, &options);
            (0..2).for_each(|time| {
                assert_eq!(answer(&kept, report, &options), right, "step {step}, {report}, time {time}")
            });
        }
    }
}

#[test]
fn a_damaged_one_costs_only_time() {
    let (sandbox, mut random) = (Sandbox::with_capture(&[("p.json", &process(1, &[900.0, 400.0]))]), Rng::with_seed(3));
    let layers = || answer(&sandbox.store(), "layers", &ReportOptions::default());
    let (right, clean) = (layers(), fs::read(sandbox.path(SUMMARIES)).unwrap());
    for harm in 0..30 {
        let mut bytes = clean.clone();
        match harm {
            0 => bytes.fill(b'x'),
            1..5 => bytes.truncate(random.usize(..clean.len())),
            _ => (0..40).for_each(|_| bytes[random.usize(..clean.len())] ^= 1 << random.u8(..8)),
        }
        sandbox.write(SUMMARIES, bytes);
        assert_eq!(layers(), right, "harm {harm}");
    }
}

#[test]
fn a_removed_run_leaves_nothing_in_them() {
    let sandbox = Sandbox::new();
    ["secret-name", "other"].iter().zip(1..).for_each(|(name, seed)| sandbox.write(name, process(seed, &[900.0])));
    ["ingest secret-name other --model m", "report history", "report layers --run secret-name"]
        .iter()
        .for_each(|it| drop(sandbox.ok(it)));
    let is_named = || memchr::memmem::find(&fs::read(sandbox.path(SUMMARIES)).unwrap(), b"secret-name").is_some();
    assert!(is_named());
    sandbox.ok("rm secret-name");
    assert!(!is_named());
}

#[test]
fn a_session_that_changes_the_engine_neither_reads_nor_spoils_them() {
    let sandbox = Sandbox::with_capture(&[("p.json", &process(1, &[900.0]))]);
    for change in
        ["SET datafusion.sql_parser.parse_float_as_decimal = true", "RESET datafusion.sql_parser.default_null_ordering"]
    {
        sandbox.query(&format!("{change}; SELECT * FROM run_layers"), "csv");
    }
    assert!(!sandbox.path(SUMMARIES).exists());
    let outliers = "SELECT count(*) FROM inference_stats WHERE status = 'outlier';";
    sandbox.write("q.json", steady(9, &[1000]).replace("\"cycle\": 11045", "\"cycle\": 12045"));
    sandbox.ok("ingest q.json --run capture --replace");
    assert_eq!(
        sandbox.query(&format!("{outliers} SET vaisql.outlier_pct = 500; {outliers}"), "ndjson"),
        "{\"count(*)\":1}\n{\"count(*)\":0}\n"
    );
}

#[cfg(unix)]
#[test]
fn a_report_writes_through_no_link() {
    let sandbox = Sandbox::with_capture(&[("p.json", &process(1, &[900.0]))]);
    sandbox.write("mine", "");
    for name in ["vaisql-data/.index", SUMMARIES] {
        drop(fs::remove_file(sandbox.path(name)));
        std::os::unix::fs::symlink(sandbox.path("mine"), sandbox.path(name)).unwrap();
    }
    sandbox.ok("report layers");
    assert_eq!(sandbox.read("mine"), "");
}
