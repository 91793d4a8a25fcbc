//! Where Windows differs, and whether every system stores the same bytes. `.ci/platforms` runs these under wine and qemu.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use vaisql::{IngestOptions, Store};

use crate::samples::files_in;
use crate::sandbox::{Sandbox, assert_contains, csv_lines, project};
use crate::synthetic::vaiml_file;

fn with_two_captures() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", vaiml_file(&[&[10]]));
    sandbox.write("b.json", vaiml_file(&[&[20]]));
    sandbox
}

#[test]
fn a_run_is_found_only_under_its_own_letter_case() {
    let sandbox = with_two_captures();
    sandbox.ok("ingest a.json --run net");
    for line in ["report layers --run NET", "tag NET a=b", "rm NET", "ingest b.json --run NET --replace"] {
        sandbox.fails(line, &["net"]);
    }
    sandbox.check("SELECT run_id, cycles FROM layer_executions", "net,10");
    sandbox.check("SELECT count(*) FROM layer_stats WHERE run_id = 'NET'", "0");
    sandbox.check("SELECT count(*) FROM layer_executions WHERE run_id IN ('net', 'NET')", "1");
}

#[test]
fn paths_of_over_260_characters_work() {
    let (sandbox, deep) = (Sandbox::new(), vec!["d".repeat(60); 5].join("/"));
    sandbox.write(&format!("{deep}/t.json"), vaiml_file(&[&[10]]));
    let ok = |line: String| sandbox.ok(&format!("{line} --store {deep}/store"));
    ok(format!("ingest {deep}/t.json --run {}", "n".repeat(120)));
    ok(format!("export parquet --out {deep}/views"));
    assert_contains(&ok("report layers".to_owned()), &["0.01 µs"]);
    assert!(sandbox.path(&format!("{deep}/views/layer_stats.parquet")).is_file());
}

#[cfg(windows)]
#[test]
fn wildcards_are_expanded_unless_they_are_in_quotes() {
    let sandbox = with_two_captures();
    sandbox.ok("ingest *.json");
    sandbox.check("SELECT run_id FROM runs ORDER BY 1", "a | b");
    let output = sandbox.run_with_input(&["query", "SELECT * FROM (SELECT 2 * 3 AS n)", "--format", "csv"], "");
    assert_eq!(output.out, "n\n6\n");
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_holds_stops_a_change_before_it_begins_and_a_brief_hold_does_not() {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READING: u32 = 1;
    let sandbox = with_two_captures();
    sandbox.ok("ingest a.json --run net");
    let path = sandbox.path("vaisql-data/layers/net.parquet");
    let held = fs::OpenOptions::new().read(true).share_mode(SHARE_READING).open(path).unwrap();
    for line in ["ingest b.json --run net --replace", "rm net"] {
        sandbox.fails(line, &["net.parquet", "close any program"]);
    }
    sandbox.ok("tag net a=b");
    sandbox.check("SELECT cycles FROM layer_executions", "10");

    std::thread::spawn(|| (std::thread::sleep(std::time::Duration::from_millis(300)), drop(held)));
    assert_eq!(sandbox.store().remove(&["net"]).unwrap(), ["net"]);
}

#[cfg(windows)]
#[test]
fn bench_runs_its_command_in_cmd() {
    let sandbox = with_two_captures();
    let [a, b] = ["a.json", "b.json"].map(|name| sandbox.path(name).display().to_string());
    let command = format!(r#"if exist "{a}" (move "{a}" t.json) else (move "{b}" t.json)"#);
    let output = sandbox.run_with_input(&["bench", &command, "--repeats", "2"], "");
    assert_eq!(output.status, 0, "{output:?}");
    sandbox.check("SELECT run_id, cycles FROM layer_executions ORDER BY 1", "bench.1,10 | bench.2,20");
}

/// Each system leaves a store and its answers in the folder `VAISQL_EXCHANGE`, and checks all that are there.
#[test]
#[ignore = "needs the corpus"]
fn stores_of_the_corpus_are_the_same_on_every_system() {
    let sandbox = Sandbox::new();
    let exchange = std::env::var_os("VAISQL_EXCHANGE").map_or(sandbox.path(""), PathBuf::from);
    let own = exchange.join(format!("{OS}-{ARCH}"));
    if !own.exists() {
        let store = Store::open(&own).unwrap();
        let groups =
            ["aie", "ort/public", "timers", "ve2-synthetic", "vendors/openvino", "vendors/popvision", "vendors/vtune"];
        let folders = groups.map(crate::corpus::path).into_iter().chain([project("fixtures/samples")]);
        let mut paths = Vec::from_iter(folders.flat_map(|it| fs::read_dir(it).unwrap()).map(|it| it.unwrap().path()));
        paths.sort();
        // Some are notes and answers, and no captures.
        assert!(store.ingest_all(&paths, &IngestOptions::default()).unwrap().into_iter().flatten().count() > 40);
        fs::write(own.with_extension("csv"), answers(&own)).unwrap();
    }
    let expected = fs::read_to_string(own.with_extension("csv")).unwrap();
    let stores = fs::read_dir(&exchange).unwrap().map(|entry| entry.unwrap().path());
    for other in stores.filter(|path| path.is_dir() && *path != own) {
        // These tell of the paths and the time of the ingest.
        let is_local = |name: &str| ["runs/", "stored_files/", "."].iter().any(|it| name.starts_with(it));
        let [ours, theirs] = [&own, &other].map(|store| files_in(store));
        let names = ours.keys().chain(theirs.keys()).filter(|name| !is_local(name));
        assert_eq!(Vec::from_iter(names.filter(|name| ours.get(*name) != theirs.get(*name))), [""; 0], "{other:?}");
        let found = answers(&other);
        assert_eq!(found.lines().zip(expected.lines()).find(|(a, b)| a != b), None, "{other:?}");
        assert_eq!(found.len(), expected.len());
    }
}

/// Sums of floats depend on the order of the rows, so those are rounded.
fn answers(store: &Path) -> String {
    let store = Store::open(store).unwrap();
    let queries = [
        "SELECT run_id, model, device, captured_at, clock_mhz, content_hash FROM runs",
        "SELECT run_id, timeline, inferences, median_us, round(mean_us, 3) FROM run_summary",
        "SELECT run_id, timeline, layer, median_us, round(share_pct, 3) FROM layer_stats",
        "SELECT run_id, layer, bound, round(stall_pct, 3) FROM layer_boundness",
        "SELECT run_id, code, layer, evidence FROM findings",
    ];
    let mut lines = Vec::from_iter(queries.iter().flat_map(|sql| csv_lines(&store.query(sql).unwrap())));
    lines.sort();
    lines.join("\n")
}
