//! A year of a nightly job: 25 models, each with one step in its 400 runs.

use serde_json::{Value, json};

use crate::answers::assert_agree;
use crate::measure::{Process, QUICK_ROUNDS, Target, in_turn, remove};
use crate::sessions::{CULPRIT, Capture};
use crate::tools::{self, Server, duckdb, vaisql};

const MODELS: usize = 25;
const NIGHTS: usize = 400;

fn capture(model: usize, night: usize) -> Capture {
    Capture { seed: (model * 1000 + night) as u64, is_slower: night >= step_of(model), ..Capture::USUAL }
}

fn step_of(model: usize) -> usize {
    100 + 10 * model
}

fn name(model: usize, night: usize) -> String {
    format!("m{model:02}-night{night:03}")
}

fn ingest(store: &str, model: usize, nights: std::ops::Range<usize>) -> Process {
    nights.for_each(|night| capture(model, night).write(&tools::folder().join("nights").join(name(model, night))));
    let folder = match std::fs::read_dir(tools::folder().join("nights")).unwrap().count() {
        1 => format!("nights/{}", name(model, NIGHTS)),
        _ => "nights".to_owned(),
    };
    vaisql(store, &["ingest", &folder, "--model", &format!("m{model:02}"), "--tag", "job=nightly"])
}

fn make(store: &str) {
    for model in 0..MODELS {
        remove("nights");
        ingest(store, model, 0..NIGHTS).run();
    }
}

pub(crate) fn store() {
    let year = "year";
    if !tools::folder().join(format!("{year}/runs/{}.parquet", name(MODELS - 1, NIGHTS - 1))).exists() {
        make(year);
    }
    let rows = |arguments: &[&str]| vaisql(year, &[arguments, &["--format", "json"]].concat());
    let (first, models) = rows(&["report", "models"]).afresh(year).timed_rows();
    check(&rows(&["runs"]).rows(), &rows(&["report", "history", "--model", "m03"]).rows(), &models);

    let (server, select) = (Server::start(year), duckdb("SELECT 1"));
    assert!(server.get("runs").output().contains(&name(MODELS - 1, NIGHTS - 1)));
    let spanning = [
        ("`runs`", vaisql(year, &["runs"])),
        ("`history --model`", vaisql(year, &["report", "history", "--model", "m03"])),
        ("`models`", vaisql(year, &["report", "models"])),
        ("The Runs page", server.get("runs")),
    ];
    let target = Target::within(5.0, "DuckDB's `SELECT 1`");
    for (work, process) in &spanning {
        target.print(&format!("{work} at 10,000 runs"), in_turn(QUICK_ROUNDS, [process, &select]));
    }

    ["store", "nights"].into_iter().for_each(remove);
    let [many, one] = [year, "store"].map(|store| {
        let (ingest, undo) = (ingest(store, 3, NIGHTS..NIGHTS + 1), vaisql(store, &["rm", &name(3, NIGHTS)]));
        ingest.run();
        ingest.after(move || drop(undo.output()))
    });
    let after_an_ingest = |(work, process): &(&str, Process)| {
        let many = many.clone();
        let costs = in_turn(3, [&process.clone().after(move || drop(many.output())), &select]);
        Target::none(target.against).print(&format!("{work}, the first time after an ingest"), costs);
    };
    spanning.iter().for_each(after_an_ingest);
    Target::none(target.against).print("`models` with no summaries", [first, select.run()]);

    let target = Target::within(1.5, "a store of one");
    for report in ["notes", "summary"] {
        let [many, one] = [year, "store"].map(|store| vaisql(store, &["report", report]));
        assert_eq!(many.output(), one.output());
        target.print(&format!("`report {report}` among 10,000 runs"), in_turn(QUICK_ROUNDS, [&many, &one]));
    }
    capture(3, 0).write(&tools::folder().join("nights/first"));
    vaisql("store", &["ingest", "nights/first"]).run();
    target.print("One more ingest among 10,000 runs", in_turn(QUICK_ROUNDS, [&many, &one]));
    vaisql(year, &["rm", &name(3, NIGHTS)]).run();
}

fn check(runs: &[Value], history: &[Value], models: &[Value]) {
    let run = |model, night| json!({"run_id": name(model, night), "median_us": capture(model, night).median_us()});
    assert_agree(runs, &Vec::from_iter((0..MODELS * NIGHTS).map(|at| run(at / NIGHTS, at % NIGHTS))));
    assert_agree(history, &Vec::from_iter((0..NIGHTS).map(|night| run(3, night))));
    assert_agree(history, &Vec::from_iter((0..NIGHTS).map(|night| json!({"is_step": night == step_of(3)}))));
    assert!(history[step_of(3)]["changed_layers"].as_str().unwrap().starts_with(CULPRIT));
    assert_agree(models, &Vec::from_iter((0..MODELS).map(|model| run(model, NIGHTS - 1))));
    let step = |model| json!({"runs": NIGHTS, "last_step": name(model, step_of(model))});
    assert_agree(models, &Vec::from_iter((0..MODELS).map(step)));
}
