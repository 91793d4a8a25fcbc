//! What only the crate's own tests can see: the made-up reader, and the list of readers.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::*;
use crate::ingest::Readers;
use crate::readers::READERS;
use crate::render::Page;
use crate::store::TABLES;

/// Twelve inferences of three layers, each up to two nanoseconds slower than the fastest.
fn made_up_file(folder: &Path, name: &str, conv_ns: u32) -> PathBuf {
    let (mut text, mut now) = ("MADE-UP PROFILE\n".to_owned(), 0);
    for inference in 0..12 {
        for (layer, ns) in [("conv Conv", conv_ns), ("relu Relu", 1000), ("pool MaxPool", 3000)] {
            let start = now;
            now = start + ns + inference % 3;
            writeln!(text, "{inference} {layer} {start} {now}").unwrap();
        }
    }
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join(name), text).map(|()| folder.join(name)).unwrap()
}

fn cells(rows: Rows, columns: &[&str]) -> Vec<String> {
    let page = Page::read(rows).unwrap();
    page.rows.iter().map(|row| Vec::from_iter(columns.iter().map(|it| page.get(row, it).to_text())).join(" ")).collect()
}

#[test]
fn every_report_works_on_a_format_that_only_its_reader_knows() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("store")).unwrap();
    for (name, conv_ns) in [("before", 6000), ("after", 16_000)] {
        store.ingest(made_up_file(folder.path(), name, conv_ns), &IngestOptions::default().model("net")).unwrap();
    }
    let of_before = ReportOptions { run: Some("before".to_owned()), ..ReportOptions::default() };
    let report = |name: &str, columns: &[&str]| cells(store.report(name, &of_before).unwrap().rows.rows(), columns);

    // The warm-up is left out. Of the other eleven, three have no excess, and four each have 1 ns and 2 ns a layer.
    assert_eq!(report("summary", &["timeline", "median_us", "inferences"]), ["gpu 10.003 11"]);
    assert_eq!(report("layers", &["layer", "median_us"]), ["conv 6.001", "pool 3.001", "relu 1.001"]);
    assert_eq!(report("ops", &["op_type"]), ["Conv", "MaxPool", "Relu"]);
    assert_eq!(report("breakdown", &["part"]), ["other nodes", "unattributed"]);
    assert_eq!(report("inferences", &["status"]).len(), 12);
    assert_eq!(
        report("runs", &["run_id", "device", "median_us"]),
        ["before Made-up 1 10.003", "after Made-up 1 20.003"]
    );
    assert_eq!(report("history", &["run_id", "verdict"]), ["before ", "after slower"]);
    assert_eq!(report("offload", &["source", "nodes"]), ["made_up 3"]);
    for file in &store.engines().unwrap().library().reports {
        assert!(store.report(file.name, &of_before).unwrap().to_string().lines().count() > 1, "{}", file.name);
    }

    let gated = CompareOptions { gate: Some(Gate::Layers), ..CompareOptions::default() };
    let comparison = store.compare("before", &["after"], &gated).unwrap();
    assert_eq!(cells(comparison.report.rows.rows(), &["layer", "verdict"]), ["conv slower", "pool same", "relu same"]);
    assert_eq!(comparison.outcome, Some(GateOutcome::Fail));
}

#[test]
fn a_timeline_that_spans_the_inference_is_the_main_one_whatever_the_alphabet_says() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("store")).unwrap();
    let paths = [made_up_file(folder.path(), "kernels", 6000), "fixtures/onnxruntime/convnet.json".into()];
    store.ingest_all(&paths, &IngestOptions::default().run_name("both")).unwrap().remove(0).unwrap();
    let engine = store.session().unwrap().engine;
    let timelines = |view: &str| {
        cells(engine.query(&format!("SELECT * FROM {view} ORDER BY timeline"), &[]).unwrap(), &["timeline", "kind"])
    };
    assert_eq!(timelines("run_timelines")[..2], ["gpu gpu", "host host"]);
    assert_eq!(timelines("main_timelines"), ["host host"]);
}

#[test]
fn the_order_of_the_readers_changes_no_row() {
    let folder = tempfile::tempdir().unwrap();
    let paths = [
        "fixtures/samples".into(),
        "fixtures/onnxruntime/convnet.json".into(),
        made_up_file(folder.path(), "kernels", 6000),
    ];
    let rows_with = |seed: u64| {
        let (store, mut readers) = (Store::open(folder.path().join(seed.to_string())).unwrap(), READERS.to_vec());
        fastrand::Rng::with_seed(seed).shuffle(&mut readers);
        let mut options = IngestOptions::default().run_name("all").all_files(true);
        options.options.readers = Readers::new(readers);
        store.ingest_all(&paths, &options).unwrap().remove(0).unwrap();
        // The list of files holds the hash of `runs`, which holds the time of ingest.
        let tables = TABLES.iter().map(|table| table.name).filter(|name| *name != "stored_files");
        let columns = |table| if table == "runs" { "* EXCLUDE (ingested_at)" } else { "*" };
        Vec::from_iter(
            tables.map(|table| (table, store.query(&format!("SELECT {} FROM {table}", columns(table))).unwrap())),
        )
    };
    let first = rows_with(0);
    for table in ["timer_records", "ort_events", "openvino_counters", "ipu_tiles"] {
        assert!(first.iter().any(|(name, rows)| *name == table && rows.num_rows() > 0), "{table}");
    }
    (1..5).for_each(|seed| assert!(rows_with(seed) == first, "seed {seed}"));
}
